//! The DXIL back ends of DXC and Clang. They are the same programs with other flags, and their HLSL has no `vk::`.

use std::sync::Arc;

use hlslsmith_hlsl::features::Feature::{self, *};
use hlslsmith_hlsl::options::Options;
use hlslsmith_hlsl::program::Program;

use super::descriptor::{CommandLine, Descriptor, Explorer, Tracker};
use super::dialect::Dialect;
use super::{clang, dxc};
use crate::diagnose::Phrases;
use crate::model::{Artifact, SHADER};
use crate::system::tools::Tool;

const MODULE: &str = Artifact::Dxil.file();

pub(super) const DXC: Descriptor = Descriptor {
    name: "dxil",
    artifact: Artifact::Dxil,
    program: Some((Tool::Dxc, |executable| Arc::new(dxc::Dxc::new(executable, &DXC)))),
    dialect: DIALECT,
    command_line: CommandLine { makes_spirv: |_| false, ..dxc::DESCRIPTOR.command_line },
    phrases: Phrases { failed_validation: &["^validation errors$"], ..Phrases::NONE },
    tracker: Tracker::usual("DXC", ""),
    explorer: Some(Explorer { language: "hlsl", id: "dxc_trunk", supplied: &[&[SHADER], &["-Fo", MODULE]] }),
    ..dxc::DESCRIPTOR
};

pub(super) const CLANG: Descriptor = Descriptor {
    name: "clang-dxil",
    artifact: Artifact::Dxil,
    program: Some((Tool::Clang, |executable| Arc::new(clang::Clang::new(executable, &CLANG)))),
    dialect: Dialect { differs: DIALECT.differs, rewrite: DIALECT.rewrite, ..clang::DESCRIPTOR.dialect },
    command_line: CommandLine { makes_spirv: |_| false, ..clang::DESCRIPTOR.command_line },
    phrases: Phrases::NONE,
    tracker: Tracker::usual("Clang", "[HLSL][DirectX] "),
    explorer: None,
    ..clang::DESCRIPTOR
};

const ONLY_FOR_VULKAN: &[Feature] = &[
    Instruction,
    Decorate,
    OtherInlineSpirv,
    BuiltinInput,
    BuiltinOutput,
    DecoratedBuiltin,
    BufferPointer,
    RawBuffer,
    PushConstant,
    SpecConstant,
    ShaderRecord,
    Subpass,
    CombinedSampler,
    ExplicitOffset,
    ExplicitLocation,
    Printf,
];

const DIALECT: Dialect = Dialect {
    differs: &[(ONLY_FOR_VULKAN, "it is only for Vulkan")],
    limits: &[
        (
            "more than one unbounded resource|^resource \\S+ could not be allocated",
            "in Direct3D an unbounded array takes the rest of its space",
        ),
        (
            "(?i)^resource \\S+ .* overlaps? with (other )?resource",
            "in Direct3D each element of an array takes a register",
        ),
        (
            "^globallycoherent cannot be used on buffer with counter|^globallycoherent cannot be used with append",
            "Direct3D has no coherent buffer with a counter",
        ),
        ("^SV_\\w+ must be \\w+\\.", "Direct3D has one type for each system value"),
        ("has overlapping semantic index", "Direct3D lets a shader name each input only once"),
        ("SV_Coverage and SV_InnerCoverage are mutually exclusive", "Direct3D gives a pixel one kind of coverage"),
        (
            "^Interpolation mode for PS input position must be",
            "with a conservative depth, Direct3D wants the position at the centroid",
        ),
        (
            "^Explicit template arguments on intrinsic Load are not supported",
            "DXIL loads no array from a byte-address buffer",
        ),
        (
            "^local resource not guaranteed to map to unique global resource",
            "DXIL cannot choose between resources at run time",
        ),
    ],
    rewrite: without_vulkan_attributes,
    takes_dxc_flags: true,
    ..Dialect::PLAIN
};

/// They would only be warned about. Those of inline SPIR-V stay, since the shader makes no sense without them.
fn without_vulkan_attributes(_: &str, text: &str, _: &Options, _: Option<&Program>) -> Option<String> {
    let attribute = pattern!(r"\[\[vk::(\w+)[^\]\n]*\]\] ?");
    let rewritten = attribute.replace_all(text, |found: &regex::Captures| match found[1].starts_with("ext_") {
        true => found[0].to_owned(),
        false => String::new(),
    });
    (rewritten != text).then(|| rewritten.into())
}
