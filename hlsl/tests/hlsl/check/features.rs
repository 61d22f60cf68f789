//! Which features a program is seen to use.

use hlslsmith_hlsl::features::{Feature, FeatureSet, Profile, Role};

use super::{Snippet, program, shader};

const CONSTANTS: &str = "struct S { uint a; uint f() { return a; } }; [[vk::binding(1)]] ConstantBuffer<S> c;";

const SNIPPETS: &[(Snippet, &str)] = &[
    (("", "int a = 1; result[result[1]] = a * 2u;"), ""),
    (("", "result[0] = result[1] << (result[2] & 31u);"), "shift"),
    (("", "result[0] = result[1] << result[2];"), "shift, wide-shift"),
    (("", "result[0] = result[1] ? result[2] : 1u;"), "conditional"),
    (("", "uint a = 0; result[0] = result[1] && (a = 1);"), "conditional, short-circuit"),
    (("", "switch (result[0]) { case 0: result[1] = 1; break; default: result[2] = 1; }"), "switch"),
    (("", "switch (result[0]) { case 0: result[1] = 1; default: result[2] = 1; }"), "switch, fall-through"),
    (("struct S { uint a, b; };", "S s = { 1, 2 };"), "struct, initializer-list"),
    (("struct S { uint a[2]; };", "S s = { 1, 2 };"), "array, struct, initializer-list, flat-initializer"),
    (("struct S { uint a, b; };", "S s = (S)5;"), "struct, splat-cast"),
    (("void f(inout uint a, inout uint b) {}", "f(result[0], result[1]);"), "function, out-parameter"),
    (("void f(inout uint a, inout uint b) {}", "f(result[0], result[0]);"), "function, out-parameter, out-alias"),
    (
        ("struct S { uint a; void f() { a = 1; } }; groupshared S s;", "s.f();"),
        "struct, method, mutating-method, group-method, groupshared",
    ),
    (
        ("[[vk::binding(1)]] RWStructuredBuffer<uint> many[2];", "many[result[0]][0] = 1;"),
        "dynamic-index, resource-array",
    ),
    (("", "float2x2 m = 1; m[0] += m[1];"), "float, vector, matrix, compound-assignment"),
    (("", "float2x2 m = 1; m = m + m;"), "float, vector, matrix, matrix-operator"),
    (("struct S { uint a; uint f(S other) { return a; } };", ""), "struct, method, own-type"),
    (("", "RWStructuredBuffer<uint> b = result; b[0] = 1;"), "resource-variable"),
    (("", "RWStructuredBuffer<uint> b = result; if (b[0]) b = result;"), "branch, resource-variable, resource-choice"),
    (("", "uint a[32]; uint2 b[16];"), "vector, array"),
    (("", "uint a[33];"), "array, long-array"),
    (("void f(uint a[33]) {}", ""), "array, long-array, function"),
    (("groupshared uint a[64];", "a[0] = 1;"), "array, groupshared"),
    (("groupshared uint a[64], b[64];", "a = b;"), "array, long-array, aggregate-copy, groupshared"),
    (("", "result[0] = mad(result[0], 2, 3);"), "intrinsic, integer-mad"),
    (("", "result[0] = mad(result[0], 2.0f, 3);"), "float, intrinsic"),
    (("", "int2x2 m = 1; m = m * m;"), "float, vector, matrix, int-matrix, matrix-operator"),
    (("", "int2x2 m = 1; m = m & m;"), "float, vector, matrix, int-matrix, matrix-operator, matrix-bits"),
    (("", "int2x2 m = 1; m = ~m;"), "float, vector, matrix, int-matrix, matrix-operator, matrix-bits"),
    (("", "float2x2 m = 1; m = m / m;"), "float, vector, matrix, matrix-operator, division"),
    (("", "uint a[2]; uint2 v = (uint2)a;"), "vector, array, aggregate-copy, flat-cast"),
    (("", "uint a[3]; uint2 v = (uint2)a;"), "vector, array, aggregate-copy, flat-cast, truncation, lossy-flat-cast"),
    ((CONSTANTS, "result[0] = c.a;"), "struct, method, constant-buffer"),
    ((CONSTANTS, "S s = c;"), "struct, method, aggregate-copy, constant-buffer, whole-constant-buffer"),
    ((CONSTANTS, "c.f();"), "struct, method, read-only-method, constant-buffer, whole-constant-buffer"),
    (
        ("[[vk::binding(1)]] RWBuffer<uint> b; void f(out uint a) { a = 1; }", "f(b[0]);"),
        "function, out-parameter, typed-buffer, texel-argument",
    ),
];

#[test]
fn a_program_uses_exactly_the_features_that_it_shows() {
    for &(snippet, expected) in SNIPPETS {
        assert_eq!(program(&shader(snippet)).features.to_string(), expected, "{snippet:?}");
    }
}

#[test]
fn names_are_distinct() {
    assert!(Feature::all().all(|feature| Feature::named(feature.name()) == Some(feature)));
}

#[test]
fn every_profile_has_what_its_features_need() {
    for profile in Profile::ALL {
        assert_eq!(profile.features().without_unmet(), profile.features(), "{profile:?}");
    }
    let only_method: FeatureSet = [Feature::Method].into_iter().collect();
    assert!(only_method.without_unmet().is_empty());
}

#[test]
fn the_address_spaces_keep_the_order_in_which_files_store_them() {
    let names: Vec<&str> = Feature::spaces().iter().map(|space| space.name()).collect();
    let stored = "static static-const groupshared cbuffer constant-buffer push-constant structured-buffer buffer-struct \
        byte-address typed-buffer texture buffer-pointer raw-buffer builtin-input builtin-output";
    assert!(names.join(" ").starts_with(stored), "{names:?}");
}

#[test]
fn format_1_has_all_that_its_features_need_and_no_later_feature() {
    let old = FeatureSet::of_format_1();
    assert_eq!((old.iter().count(), old.with_needs()), (150, old));
    assert!(old.contains(Feature::RawBuffer) && !old.contains(Feature::LongArray));
}

#[test]
fn a_role_has_the_features_whose_rows_list_it() {
    assert_eq!(Role::Plain.features().to_string(), "initializer-list, splat-cast, static, implicit-binding");
    assert!(Role::Incidental.features().contains(Feature::Static));
    assert!(Role::Plumbing.features().intersection(Role::Incidental.features()).is_empty());
    assert!(Role::Unavoidable.features().iter().all(|feature| feature.needs().len() == 2));
}

#[test]
fn a_set_holds_each_feature_apart() {
    for feature in Feature::all() {
        assert_eq!(FeatureSet::of(&[feature]).iter().collect::<Vec<_>>(), [feature]);
    }
}
