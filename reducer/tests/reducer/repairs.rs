//! A shader in, each of its constructs and the shader without it out.

use hlslsmith_reducer::{Construct, Repair, neighbours, repairs};

use super::{defined, run};

fn shader(declarations: &str, body: &str) -> String {
    format!(
        "RWStructuredBuffer<int> o;\n{declarations}\n[numthreads(2, 1, 1)] void main(uint id : SV_GroupIndex) {{ {body} }}"
    )
}

/// Asserts that the shader has `construct`, and that its repair has `plain` in it.
#[track_caller]
fn is_repaired(declarations: &str, body: &str, construct: &str, plain: &str) {
    let all = repairs(&shader(declarations, body), &defined());
    let name = |Construct { what, within, .. }: &Construct| within.map_or(what.clone(), |it| format!("{what} in {it}"));
    let found = all.iter().find(|repair| name(&repair.construct) == construct);
    let Some(Repair { repaired: Some(repaired), .. }) = found else { panic!("no repair of {construct} in {all:#?}") };
    let text = Vec::from_iter(repaired.text.split_whitespace()).join(" ");
    assert!(repaired.is_whole && text.contains(plain), "{text}");
}

#[test]
fn a_value_in_no_variable_gets_one() {
    is_repaired(
        "",
        "o[id] = ((int2x2)3)[1][0];",
        "a subscript of a cast to a matrix",
        "int2x2 t = (int2x2)3; o[id] = t[1][0];",
    );
    is_repaired(
        "",
        "o[id] = min(o.Load(id), 2);",
        "the result of `Load` as an operand",
        "int t = o.Load(id); o[id] = min(t, 2);",
    );
}

#[test]
fn a_place_that_is_hard_to_reach_is_copied_there_and_back() {
    let body = "int2 v = 0; v.yx[0] = 1; o[id] = v.y;";
    is_repaired("", body, "a store to a subscript of a swizzle", "int2 t = v.yx; t[0] = 1; v.yx = t;");
    let by_address = "a by-reference argument in a buffer";
    is_repaired("void f(inout int p) { p++; }", "f(o[id]);", by_address, "int t = o[id]; f(t); o[id] = t;");
    let declarations = "struct S { int m; int f() { return m; } }; StructuredBuffer<S> b;";
    is_repaired(declarations, "o[id] = b[0].f();", by_address, "S t = b[0]; o[id] = t.f(); }");
}

#[test]
fn a_computed_index_chooses_among_the_elements_or_indexes_a_copy() {
    let (declarations, construct) =
        ("// hlslsmith: input C = [4, 5]\ncbuffer C { int a[2]; };", "a computed index in uniform data");
    is_repaired(declarations, "int i = 1; o[id] = a[i];", construct, "o[id] = i == 0 ? a[0] : a[1];");
    is_repaired("", "o[id] = 1;", "a computed index in a buffer", "else");
    let long = format!("// hlslsmith: input C = {:?}\ncbuffer C {{ int a[40]; }};", Vec::from_iter(0..40));
    is_repaired(&long, "o[id] = a[id * 39];", construct, "int t[40] = a; o[id] = t[id * 39];");
    let declarations = "// hlslsmith: input b[1] = [4]\nstruct S { int m; }; ConstantBuffer<S> b[2];";
    is_repaired(declarations, "o[id] = b[id].m;", construct, "o[id] = id == 0 ? b[0].m : b[1].m;");
}

#[test]
fn a_matrix_is_taken_as_its_rows() {
    is_repaired("", "int2x2 m = 1; m = abs(m);", "`abs` on a matrix", "m = int2x2(abs(t[0]), abs(t[1]));");
    let declarations = "struct S { row_major float2x3 m; }; StructuredBuffer<S> b;";
    is_repaired(declarations, "o[id] = b[0].m._m01 + b[0].m[1][2];", "a matrix in a buffer", "{ float3 m[2]; }");
}

#[test]
fn a_type_becomes_the_plainest_of_its_kind() {
    let indirect = "an enum behind an alias or a template parameter";
    is_repaired("enum E { X }; typedef E F;", "F v = X;", indirect, "typedef int F;");
    is_repaired("enum E { X };", "E v = X;", "an enum", "int v = 0;");
    is_repaired("typedef int I; struct S { I m : 2; };", "S v;", "a bit-field whose type is an alias", "int m : 2;");
    is_repaired("class S { bool2 m; };", "S v;", "a bool", "uint2 m;");
    let declarations = "struct S { int m; }; struct R : S { int n; }; [[vk::push_constant]] R b;";
    is_repaired(declarations, "o[id] = b.m;", "a derived struct", "struct R { int m; int n; };");
    is_repaired(declarations, "o[id] = b.m;", "a push constant", "}; ConstantBuffer<R> b;");
    is_repaired(
        "namespace A { struct Texture2D { int m; }; }",
        "A::Texture2D v;",
        "a struct named like a built-in class",
        "A::S v;",
    );
}

#[test]
fn a_copy_that_would_change_the_results_is_no_repair() {
    let text = shader("int f() { o[2] = 1; return 0; }", "if (id == 0) o[0] = o[1] && (f() + 1);");
    let all = repairs(&text, &defined());
    let hoisted = all.iter().find(|repair| repair.construct.what == "an operator on a scalar that a function returns");
    assert!(hoisted.expect("it is a construct").repaired.is_none());
}

#[test]
fn no_neighbour_does_nothing() {
    let found = neighbours(&shader("void f(bool p) {}", "f(true);"), &defined());
    assert!(!found.is_empty() && found.iter().all(|it| it.text.contains("f(true)")), "{found:#?}");
}

#[test]
fn inline_spirv_that_the_bug_does_not_need_becomes_plain_hlsl() {
    let declarations =
        "template <typename T> using P = vk::SpirvOpaqueType<32, vk::Literal<vk::integral_constant<uint, 7> >, T>;
        [[vk::ext_instruction(83)]] P<int2> address([[vk::ext_reference]] int2 place);
        [[vk::ext_instruction(65)]] P<int> chain(P<int2> base, int index);
        [[vk::ext_instruction(62)]] void store(P<int> pointer, int value);";
    let text = shader(declarations, "int2 v = 0; store(chain(address(v), 1), 77); o[id] = v.y;");
    let reduced = run(&text, &defined(), |text| super::computes(text, 77)).reduced.text;
    assert!(!reduced.contains("vk::"), "{reduced}");
}
