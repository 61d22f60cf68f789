//! The stages and the library that are checked but not run, and the interface that is read from them.

use hlslsmith_hlsl::features::Feature;
use hlslsmith_hlsl::library::Point;
use hlslsmith_hlsl::options::{Options, Stage};
use hlslsmith_hlsl::program::{Program, Slot};

use super::{analyze, analyze_with, program, shader};

fn checked(stage: Stage, text: &str) -> Result<Program, String> {
    analyze_with(text, &Options { stage, ..Options::default() }).1.map_err(|it| it.errors[0].message.clone())
}

fn locations(program: &Program) -> Vec<(&str, Point, u32)> {
    let ports = program.entry_points[0].ports.iter();
    let located = ports.filter_map(|port| match port.slot {
        Slot::Location { location, .. } => Some((port.semantic.as_str(), port.point, location?)),
        Slot::BuiltIn(_) => None,
    });
    located.collect()
}

#[test]
fn each_row_of_a_matrix_and_each_element_takes_a_location() {
    let text = "float4 main(float3x2 m : M, double4 d : D, float a[2] : A, int i : I) : SV_Position { return 0; }";
    let numbers = Vec::from_iter(locations(&checked(Stage::Vertex, text).unwrap()).iter().map(|it| it.2));
    assert_eq!(numbers, [0, 3, 5, 7]);
}

#[test]
fn what_a_hull_shader_hands_on_is_numbered_by_semantic() {
    let text = r#"struct P { float4 z : Z; float4 b : B; }; struct F { float f[2] : SV_TessFactor; float c : C; };
        F patch() { return (F)1; }
        [domain("isoline")] [partitioning("integer")] [outputtopology("line")] [outputcontrolpoints(2)]
        [patchconstantfunc("patch")] P main(InputPatch<P, 2> p, uint i : SV_OutputControlPointID) { return p[i]; }"#;
    let program = checked(Stage::Hull, text).unwrap();
    let (given, made) = (Point::HullPointIn, Point::HullPointOut);
    let expected = [("Z", given, 0), ("B", given, 1), ("Z", made, 2), ("B", made, 0), ("C", Point::PatchOut, 1)];
    assert_eq!(locations(&program), expected);
    assert!(program.doubts.is_empty() && program.require_run().is_err());
    assert!(!checked(Stage::Hull, &text.replace(r#""line""#, r#""triangle_cw""#)).unwrap().doubts.is_empty());
    assert!(!checked(Stage::Pixel, "float2x2 main() : SV_Target { return 0; }").unwrap().doubts.is_empty());
}

#[test]
fn an_attribute_may_be_repeated_as_it_was() {
    assert!(checked(Stage::Compute, "[numthreads(2, 1, 1)] [numthreads(1 + 1, 1, 1)] void main() {}").is_ok());
}

#[test]
fn a_stage_refuses_what_it_lacks() {
    for (stage, text, message) in [
        (Stage::Library, r#"[shader("miss")] void main() {}"#, "not the parameters and result of a miss shader"),
        (Stage::Library, r#"[shader("raygeneration")] void main() { HitKind(); }"#, "this stage has no `HitKind`"),
        (Stage::Mesh, r#"[outputtopology("line")] void main() {}"#, "a mesh shader needs `[numthreads"),
        (Stage::Compute, "[numthreads(1, 1, 1)] [NumThreads(2, 1, 1)] void main() {}", "a second `[NumThreads]`"),
        (Stage::Geometry, "void main() {}", "a geometry shader needs `[maxvertexcount]`"),
        (Stage::Pixel, "float main(float a : A, float b : A0) : SV_Target { return a; }", "of another variable"),
    ] {
        let error = checked(stage, text).unwrap_err();
        assert!(error.contains(message), "{text}: {error}");
    }
}

const TEXTURE: &str = "Texture2D<float4> t; SamplerState s;";

#[test]
fn some_constructs_are_typed_but_not_run() {
    for (snippet, feature) in [
        ((TEXTURE, "uint status; t.Load(int3(0, 0, 0), int2(0, 0), status);"), Feature::Residency),
        (("string text = \"%d\";", "printf(text, 1);"), Feature::Printf),
        (("", "(result[0] = 1) += 2;"), Feature::ResultAsPlace),
        (("StructuredBuffer<row_major float2x2> b;", "result[0] = b[0][1][1];"), Feature::Orientation),
        (("struct S { float f; };", "S s = (S)0.1;"), Feature::SplatCast),
        (("struct E {}; cbuffer B { E none[2]; int after; };", "result[0] = after;"), Feature::EmptyStruct),
    ] {
        let program = program(&shader(snippet));
        assert!(program.features.contains(feature) && program.require_run().is_err(), "{snippet:?}");
        assert!(program.doubts.is_empty(), "{snippet:?}");
    }
    for statement in ["t.SampleLevel(t, 0.5, 0);", "t.SampleLevel(s);", "t[uint2(0, 0)] = 1;", "printf(1);"] {
        assert!(analyze(&shader((TEXTURE, statement))).1.is_err(), "{statement}");
    }
}

#[test]
fn a_template_may_take_a_template() {
    let items = "template <class T> struct Box { T held; }; template <class T> using Same = Box<T>;
        template <template <class> class Wrap, class T> struct Twice { Wrap<T> first; Wrap<T> second; };";
    for (statement, is_accepted) in [
        ("Twice<Box, uint> two; two.second.held = 1;", true),
        ("Twice<Same, uint> two; Box<uint> one = two.first;", true),
        ("Twice<uint, uint> two;", false),
        ("Box<Box> box;", false),
    ] {
        assert_eq!(analyze(&shader((items, statement))).1.is_ok(), is_accepted, "{statement}");
    }
}

#[test]
fn a_rule_that_dxc_does_not_always_enforce_leaves_a_doubt() {
    for snippet in [
        (TEXTURE, "t.SampleLevel(s, 0.5, 0, int2(result[0], 0));"),
        ("Texture2D<uint> t; SamplerState s;", "t.SampleLevel(s, 0.5, 0);"),
        ("", "QuadAny(true);"),
        ("void f(float2x2 m) {} void f(float4 v) {}", "f((int4)0);"),
        ("RWStructuredBuffer<uint> other;", "other = result;"),
        ("[[vk::ext_instruction(124)]] uint64_t cast(uint);", "cast(1);"),
        ("", "auto x = 1.5f; x = x * 2;"),
        ("float u : register(c2);", ""),
        ("groupshared uint g = 0;", ""),
        ("", "switch (1.5f) { case 1: break; }"),
        ("enum E { A, B };", "E a = A; E e = a + a;"),
        ("Texture2D<bool> t; SamplerState s;", "t.Gather(s, 0.5);"),
        ("", "row_major float x = 0;"),
        ("globallycoherent StructuredBuffer<int> b;", ""),
        ("struct S { const int m; };", ""),
        ("[[vk::offset(16)]] static int x;", ""),
        ("[[vk::input_attachment_index(0)]] RWBuffer<int> b;", ""),
        ("RWTexture2D<int> t : register(t0);", ""),
        ("Texture2D<double4> t;", ""),
        ("[noinline] [[vk::depth_unchanged]] void f() {}", ""),
        ("", "result[uint2(0, 1)] = 1;"),
        ("", "ddx(1.0);"),
        ("", "Texture2D t = SamplerDescriptorHeap[0]; Texture2D u = ResourceDescriptorHeap[0];"),
        ("", "SamplerState s = ResourceDescriptorHeap[0]; SamplerState t = SamplerDescriptorHeap[0];"),
        ("", "int itself = itself;"),
        ("line int f() { return 0; }", ""),
        ("void f(triangle int corner) {}", ""),
        ("struct S { int m; }; ByteAddressBuffer b;", "b.Load<S>(0).m = 0;"),
        ("", "WaveActiveAllTrue(bool2(true, false));"),
        ("struct S { static const float half_ = 0.5; };", ""),
    ] {
        // A `switch` has one at its label too.
        let expected = 1 + usize::from(snippet.1.starts_with("switch"));
        assert_eq!(program(&shader(snippet)).doubts.len(), expected, "{snippet:?}");
    }
}

#[test]
fn a_group_without_quads_and_counts_beyond_a_meshs_arrays_leave_a_doubt() {
    let is_doubted = |stage, text: String| !checked(stage, &text).unwrap().doubts.is_empty();
    let library = |side| format!(r#"[shader("compute")] [numthreads({side}, 2, 1)] void main() {{ ddx(1.0); }}"#);
    assert_eq!([1, 2].map(|side| is_doubted(Stage::Library, library(side))), [true, false]);
    let mesh = |count| {
        format!(
            r#"struct V {{ float4 p : SV_Position; }}; [outputtopology("line")] [numthreads(1, 1, 1)]
            void main(out vertices V v[2], out indices uint2 i[1]) {{ SetMeshOutputCounts(2, {count}); }}"#
        )
    };
    assert_eq!([2, 1].map(|count| is_doubted(Stage::Mesh, mesh(count))), [true, false]);
}

#[test]
fn offsets_and_locations_that_no_module_can_have_are_refused() {
    for declarations in [
        "cbuffer C { int a : packoffset(c0); int b : packoffset(c0); };",
        "struct S { double a; [[vk::offset(4)]] int b; }; StructuredBuffer<S> s;",
        "struct I { int m; }; struct S { [[vk::offset(8)]] I i; }; ConstantBuffer<S> s;",
        "struct S { [[vk::offset(8)]] float3 v; }; StructuredBuffer<S> s;",
    ] {
        assert!(analyze(&shader((declarations, ""))).1.is_err(), "{declarations}");
    }
    program(&shader(("struct S { [[vk::offset(20)]] float3 v; [[vk::offset(0)]] int a; }; ConstantBuffer<S> s;", "")));

    let options = hlslsmith_hlsl::options::Options { stage: hlslsmith_hlsl::stage::Stage::Pixel, ..Default::default() };
    for (second, is_free) in [(1, false), (2, true)] {
        let text = format!("void main([[vk::location(0)]] double4 a : A, [[vk::location({second})]] int b : B) {{}}");
        assert_eq!(super::analyze_with(&text, &options).1.is_ok(), is_free);
    }
}
