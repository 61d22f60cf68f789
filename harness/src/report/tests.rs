//! Whole reports, as snapshots.

use hlslsmith_hlsl::features::{Feature, FeatureSet};
use serde_json::{Value, json};

use super::markdown::markdown;
use super::title::title;
use crate::reduce::Effect;
use crate::store::Finding;
use crate::triage::{Clues, Experiments, Ingredients, Repair, Words};

const CASE: &str = "RWStructuredBuffer<uint> b;\n[numthreads(1, 1, 1)]\nvoid main() { b[0] = 7; }\n";

fn report(kind: &str, verdict: &str, signature: &str, detail: &str, evidence: Value) -> String {
    markdown(&finding(kind, verdict, signature, detail, evidence), CASE)
}

fn finding(kind: &str, verdict: &str, signature: &str, detail: &str, mut evidence: Value) -> Finding {
    (evidence["host"], evidence["hlslsmith"]) = (json!("linux (x86_64)"), json!("0.1.0"));
    evidence["replay"] = json!(format!("hlslsmith check case.hlsl --target {kind}"));
    serde_json::from_value(json!({
        "format": 1, "id": "0123456789ab", "target": kind, "kind": kind, "verdict": verdict, "signature": signature,
        "class": (verdict == "wrong-code").then_some("values differ"), "needs": [], "detail": detail, "standing": "bug", "origin": "generated", "hits": 1, "found": "",
        "reduced": true, "features": [], "case_digest": "", "flags": [], "reproduce": "", "version": "1.2.3",
        "build": "", "evidence": evidence,
    }))
    .unwrap()
}

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

#[test]
fn a_crash() {
    let signature = "assertion `depth < 4` in Emitter::store";
    let evidence = json!({
        "command": words("dxc -T cs_6_6 -spirv -O0 case.hlsl -Fo case.spv"),
        "level": "-O0",
        "component": "front end",
        "output": "dxc: Emit.cpp:812: bool Emitter::store(int): Assertion `depth < 4' failed.",
        "frames": ["Emitter::store", "Emitter::assign"],
        "passing": CASE.replace("= 7", "= 0"),
        "others": [{ "target": "slang", "version": "2026.1", "verdict": "pass" }],
    });
    insta::assert_snapshot!(report("dxc", "crash", signature, signature, evidence));
}

#[test]
fn an_invalid_module() {
    let evidence = json!({
        "command": words("clang -T cs_6_6 -spirv -Xclang -include -Xclang prelude.hlsli case.hlsl -Fo case.spv"),
        "validation": words("spirv-val --target-env vulkan1.3 case.spv"),
        "companion": { "name": "prelude.hlsli", "text": "typedef unsigned int uint;\n" },
        "pass": "instcombine",
        "spirv_val": "error: line 20: OpStore Pointer <id> '9[%9]' is not a logical pointer.",
        "spirv": ["%9 = OpConstant %uint 7", "OpStore %9 %9"],
        "notes": ["This build has no `hlsl.h`, so a prelude stands in."],
    });
    let signature = "load-store: OpStore: %integer is not a pointer";
    insta::assert_snapshot!(report("clang", "invalid", signature, "OpStore: %9 is not a pointer", evidence));
}

#[test]
fn wrong_code() {
    let evidence = json!({
        "command": words("slangc case.hlsl -target spirv -O3 -o case.spv"),
        "level": "-O3",
        "confirmation": "On llvmpipe, b[0]: expected 7, got 0",
        "rewritten": CASE.replace("void main", "[shader(\"compute\")] void main"),
        "code": ["OpStore %8 %uint_0"],
        "test": "#--- source.hlsl\n",
    });
    insta::assert_snapshot!(report("slang", "wrong-code", "values differ at -O3", "b[0]: expected 7, got 0", evidence));
}

#[test]
fn a_refusal_by_an_unknown_compiler_whose_output_is_markup() {
    let evidence = json!({ "output": "case.hlsl:3:1: error: ```\n<b>no</b>\n::error::no" });
    insta::assert_snapshot!(report("mine", "rejects-valid", "no `_`", "line 3: no `b`", evidence));
}

#[test]
fn a_title_names_what_the_failure_needs() {
    let titled = |features: &[Feature], text: &str, cures: &[(&str, bool, bool)]| {
        let features = FeatureSet::of(features);
        let repair = |&(construct, is_of_type, is_telling): &(&str, bool, bool)| Repair {
            construct: construct.into(),
            within: None,
            is_of_type,
            is_telling,
            effect: Effect::Cures,
        };
        let clues = Clues {
            is_reduced: true,
            ingredients: Ingredients::new(features, features, Words::of(text)),
            experiments: Some(Experiments { repairs: cures.iter().map(repair).collect(), ..Default::default() }),
            ..Clues::default()
        };
        title(&finding("dxc", "hang", "hang", "", json!({})), &clues).replace(" makes the compiler hang", "")
    };
    assert_eq!(
        titled(&[Feature::Hull], "", &[("a computed index", false, false), ("a derived struct", true, false)]),
        "[SPIR-V] Derived struct with a computed index in a hull shader"
    );
    assert_eq!(
        titled(&[], "", &[("a store to a matrix swizzle", false, true), ("a bool", true, false)]),
        "[SPIR-V] Store to a matrix swizzle with a bool"
    );
    assert_eq!(
        titled(&[Feature::BitField, Feature::Derivative], "void main() { ddx(0); }", &[]),
        "[SPIR-V] Bit-field with `ddx`"
    );
    assert_eq!(
        titled(&[Feature::SystemValue], "void main(uint p : SV_IsFrontFace) {}", &[]),
        "[SPIR-V] `SV_IsFrontFace`"
    );
}
