//! Versions, layouts, stages and descriptors.

use hlslsmith_hlsl::case::Header;
use rspirv::spirv::{Capability, Decoration, ExecutionMode, Op, StorageClass};

use crate::support::{corpus, module, shader};

const VERSIONS: [(&str, u8); 5] =
    [("vulkan1.0", 0), ("vulkan1.1", 3), ("vulkan1.1spirv1.4", 4), ("vulkan1.2", 5), ("vulkan1.3", 6)];

#[test]
fn every_well_formed_case_is_valid_in_every_version_and_layout() {
    let layouts = ["", "-fvk-use-gl-layout", "-fvk-use-dx-layout", "-fvk-use-scalar-layout", "-Zpr"];
    let cases = [
        "addrof",
        "buffer-chosen-at-run-time",
        "builtin-output",
        "byte-address-narrow-and-wide",
        "copy-across-layouts",
        "device-linked-list",
        "device-raw-struct",
        "integer-matrix-column-major",
        "nested-array-vector-straddle",
        "texel-float-atomic-3d",
        "this-every-space",
    ];
    for source in cases.map(corpus) {
        let header = Header::parse(&source).unwrap();
        let own = format!("-T {}_6_6 {}", header.stage.unwrap_or_default().prefix(), header.flags.join(" "));
        for ((version, minor), layout) in VERSIONS.into_iter().flat_map(|version| layouts.map(|each| (version, each))) {
            let module = module(&source, &format!("-O0 {own} -fspv-target-env={version} {layout}"));
            assert_eq!(module.parsed.header.unwrap().version(), (1, minor));
        }
    }
}

#[test]
fn an_extension_is_declared_only_before_the_version_that_has_it() {
    let declares = |name: &str| {
        VERSIONS.map(|(version, _)| {
            module(&corpus("device-linked-list"), &format!("-O0 -fspv-target-env={version}")).mentions(name)
        })
    };
    assert_eq!(declares("SPV_KHR_storage_buffer_storage_class"), [true, false, false, false, false]);
    assert_eq!(declares("SPV_KHR_physical_storage_buffer"), [true, true, true, false, false]);
}

#[test]
fn a_plain_shader_needs_only_the_shader_capability_and_its_own_descriptors() {
    let module = module(&shader("[[vk::binding(1)]] RWTexture1D<float> unused;", "io[0] = 1;"), "-O0");
    assert_eq!(module.only(Op::Capability).operands, [Capability::Shader.into()]);
    assert_eq!(module.only(Op::Variable).operands, [StorageClass::StorageBuffer.into()]);
}

#[test]
fn a_matrix_has_the_opposite_orientation_in_spirv() {
    let declarations =
        "struct S { row_major float2x4 r; column_major float2x4 c; }; [[vk::binding(1)]] StructuredBuffer<S> s;";
    let module = module(&shader(declarations, "io[0] = s[0].r[1][3];"), "-O0");
    let member = |decoration| module.decorations(decoration)[0].operands[1].unwrap_literal_bit32();
    assert_eq!([member(Decoration::ColMajor), member(Decoration::RowMajor)], [0, 1]);
    assert_eq!(module.literals(module.named("S")[0], Decoration::MatrixStride), [16, 8]);
    assert_eq!(module.decorations(Decoration::NonWritable).len(), 1);
}

#[test]
fn a_descriptor_index_is_non_uniform_only_where_it_may_be() {
    let marks = |body| {
        let module = module(&shader("[[vk::binding(1)]] RWStructuredBuffer<uint> many[4];", body), "-O0");
        let capabilities =
            [Capability::StorageBufferArrayDynamicIndexing, Capability::StorageBufferArrayNonUniformIndexing];
        (capabilities.map(|each| module.mentions(each)), module.decorations(Decoration::NonUniform).len())
    };
    assert_eq!(marks("many[1][0] = 1;"), ([false, false], 0));
    assert_eq!(marks("many[io[0]][0] = 1;"), ([true, false], 0));
    assert_eq!(marks("many[NonUniformResourceIndex(io[0])][0] = 1;"), ([true, true], 1));
    assert_eq!(marks("RWStructuredBuffer<uint> b = many[0]; if (io[0]) b = many[1]; b[0] = 1;"), ([true, true], 1));
}

#[test]
fn views_of_one_byte_address_buffer_are_aliased() {
    let module = module(&corpus("byte-address-narrow-and-wide"), "-enable-16bit-types -O0");
    assert_eq!(module.decorations(Decoration::Aliased).len(), 2);
    assert!(module.mentions(Capability::StorageBuffer16BitAccess) && module.mentions(Capability::Int64Atomics));
}

#[test]
fn a_pixel_shader_has_its_modes_and_flat_integers() {
    let source =
        "float4 main(uint id : SV_PrimitiveID, int n : N, float x : X, out float depth : SV_Depth) : SV_Target {
        depth = x; if (n < 0) discard; return id; }";
    for (version, stop) in [("vulkan1.2", Op::Kill), ("vulkan1.3", Op::TerminateInvocation)] {
        let module = module(source, &format!("-T ps_6_6 -O3 -fspv-target-env={version}"));
        assert!(module.mentions(ExecutionMode::OriginUpperLeft) && module.mentions(ExecutionMode::DepthReplacing));
        assert_eq!((module.decorations(Decoration::Flat).len(), module.count(stop)), (2, 1));
    }
}
