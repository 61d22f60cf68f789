//! Which features a program is seen to use.

use hlslsmith_hlsl::features::{Feature, FeatureSet, Profile};

use super::{Snippet, program, shader};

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
