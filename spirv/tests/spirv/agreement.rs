//! The validator and `spirv-val` say the same of real modules and of spoiled ones.

use std::collections::BTreeSet;

use hlslsmith_spirv::spoil::spoil;
use hlslsmith_spirv::{BlockLayout, Environment, Rule, validate};
use hlslsmith_testing::needs;

use crate::{samples, tools};

#[needs("glslang", "spirv-as", "spirv-opt")]
fn real_modules_are_valid() {
    let samples = samples::all();
    for sample in samples {
        assert_eq!(validate(&sample.module, &sample.environment), Ok(()), "{} {}", sample.name, sample.variant);
    }
}

/// `SPOILED_MODULES` asks for a longer run.
#[needs("glslang", "spirv-as", "spirv-opt", "spirv-val")]
fn spoiled_modules_get_the_verdict_of_spirv_val() {
    let (samples, tool) = (samples::all(), tools::find("spirv-val"));
    let count = std::env::var("SPOILED_MODULES").map_or(1500, |count| count.parse().unwrap());
    let (mut disagreements, mut aimed_at, mut refused) = (Vec::new(), BTreeSet::new(), 0);
    for (seed, sample) in (0..count).zip(samples.iter().cycle()) {
        let spoiled = spoil(&sample.module, seed).unwrap();
        let layout = if seed % 4 == 0 { BlockLayout::Scalar } else { BlockLayout::Relaxed };
        let environment = Environment { layout, ..sample.environment };
        let ours = validate(&spoiled.bytes, &environment);
        let Some(theirs) = tools::spirv_val(&tool, &spoiled.bytes, &environment) else { continue };
        if ours.is_ok() != theirs.is_ok() {
            let ours = ours.as_ref().map_err(ToString::to_string);
            disagreements
                .push(format!("{seed}, {} in {}: ours {ours:?}, theirs {theirs:?}", spoiled.kind, sample.name));
        }
        aimed_at.extend(ours.is_err().then_some(spoiled.aim));
        refused += u64::from(ours.is_err());
    }
    assert!(disagreements.is_empty(), "{} of {count}:\n{}", disagreements.len(), disagreements.join("\n"));
    assert_eq!(Vec::from_iter(aimed_at), Rule::ALL);
    assert!(refused > count / 2 && refused < count, "{refused} of {count} were refused");
}

#[needs("glslang", "spirv-as", "spirv-opt")]
fn every_rule_catches_some_spoiled_module() {
    let samples = samples::all();
    let caught = (0..8000).zip(samples.iter().cycle()).filter_map(|(seed, sample)| {
        validate(&spoil(&sample.module, seed)?.bytes, &sample.environment).err().map(|violation| violation.rule)
    });
    assert_eq!(Vec::from_iter(caught.collect::<BTreeSet<_>>()), Rule::ALL);
}

#[test]
fn the_manual_explains_every_rule() {
    let manual = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/validator.md")).unwrap();
    for rule in Rule::ALL {
        let row = format!("| `{}` | {} |", rule.name(), rule.explanation());
        assert!(manual.contains(&row), "docs/validator.md lacks the row {row}");
    }
}

#[needs("spirv-as", "spirv-val")]
fn the_sign_of_an_image_is_checked_at_each_access() {
    let tool = tools::find("spirv-val");
    let read = |operands| format!("%texel = OpImageRead %uint4 %loaded %zero {operands}");
    for (access, is_valid) in [(String::new(), true), (read("SignExtend"), true), (read(""), false)] {
        let text = format!(
            r#"OpCapability Shader
            OpCapability ImageBuffer
            OpMemoryModel Logical GLSL450
            OpEntryPoint GLCompute %main "main" %texels
            OpExecutionMode %main LocalSize 1 1 1
            OpDecorate %texels DescriptorSet 0
            OpDecorate %texels Binding 0
            %void = OpTypeVoid
            %uint = OpTypeInt 32 0
            %uint4 = OpTypeVector %uint 4
            %zero = OpConstant %uint 0
            %image = OpTypeImage %uint Buffer 2 0 0 2 R32i
            %pointer = OpTypePointer UniformConstant %image
            %texels = OpVariable %pointer UniformConstant
            %main_type = OpTypeFunction %void
            %main = OpFunction %void None %main_type
            %entry = OpLabel
            %loaded = OpLoad %image %texels
            {access}
            OpReturn
            OpFunctionEnd"#
        );
        let (module, environment) = (tools::assemble(&text), Environment::default());
        let theirs = tools::spirv_val(&tool, &module, &environment).unwrap();
        assert_eq!([validate(&module, &environment).is_ok(), theirs.is_ok()], [is_valid; 2], "{access}: {theirs:?}");
    }
}
