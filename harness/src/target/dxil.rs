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
    dialect: Dialect {
        differs: DIALECT.differs,
        rewrite: DIALECT.rewrite,
        blames_undefined: DIALECT.blames_undefined,
        ..clang::DESCRIPTOR.dialect
    },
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

/// What a shader may do under Vulkan and not here. DXC's validator enforces most of them, beside its checks of the compiler.
const RULES_OF_DIRECT3D: &[(&str, &str)] = &[
    (
        r"more than one unbounded resource|^resource \S+ could not be allocated",
        "in Direct3D an unbounded array takes the rest of its space",
    ),
    (r"(?i)^resource \S+ .* overlaps? with (other )?resource", "in Direct3D each element of an array takes a register"),
    ("coherent cannot be used (on buffer with counter|with append)", "Direct3D has no coherent buffer with a counter"),
    ("may increment or decrement their counters", "in Direct3D a counter only goes one way"),
    (
        r"^SV_\w+ must be \w+|^rows for system value|^only 'float3' type is allowed",
        "Direct3D has one type for each system value",
    ),
    (
        r"has overlapping semantic index|^Semantic '\w+' overlap at|appears more than once in the same",
        "in Direct3D each row of a signature has a semantic of its own",
    ),
    (
        r"^Semantic '\w+' is invalid as|semantic index exceeds maximum|InnerCoverage .*mutually exclusive|one type of depth",
        "Direct3D has other rules for system values",
    ),
    (
        "^ClipDistance and CullDistance|^Failed to allocate all|signatures are taking up|^Declared output vertex count|^Total number of scalars",
        "Direct3D limits the size of a signature",
    ),
    (
        "^(Invalid i|I)nterpolation mode (for|on)|pull-model evaluation|must have nointerpolation mode",
        "Direct3D has other rules for interpolation",
    ),
    (
        "^Instructions marked precise may not refer to minprecision",
        "Direct3D has no precise value of minimum precision",
    ),
    ("^Pixel shader output registers are not indexable", "Direct3D cannot index a pixel's outputs"),
    (
        "^Total Thread Group Shared|^Declared Thread Group|^CBuffer size is|^structured buffer element|size (.* )?is greater than (maximum|\\d)",
        "Direct3D limits that size",
    ),
    (
        "^bias amount|^offset texture instructions|^Offsets to texture access|^sample_\\* instructions require",
        "Direct3D has other rules for sampling",
    ),
    (
        "not valid in shader model|should only be used in '|^(Entry f|F)unction (calls|performs|uses|requires)|^Thread Group Shared Memory not",
        "Direct3D lacks it in this stage or shader model",
    ),
    (
        "SetMeshO[uU]tputCounts (call|cannot)|DispatchMesh (must|call)|^Multiple GS output streams|^Hull Shader declared with",
        "Direct3D has other rules for this stage",
    ),
    ("^Loop must have break", "Direct3D has no endless loop"),
    (
        "^Explicit template arguments on intrinsic Load are not supported",
        "DXIL loads no array from a byte-address buffer",
    ),
    (
        "^local resource not guaranteed to map to unique global resource",
        "DXIL cannot choose between resources at run time",
    ),
];

const DIALECT: Dialect = Dialect {
    differs: &[(ONLY_FOR_VULKAN, "it is only for Vulkan")],
    limits: RULES_OF_DIRECT3D,
    blames_undefined: Some(
        "undefined values|uninitialized|out.of.bound|^Not all elements|^No indefinite|division by zero|^Race condition",
    ),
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
