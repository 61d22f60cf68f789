//! Ill-formed HLSL. What the checker lets through, a campaign would blame on the compilers that refuse it.

use hlslsmith_hlsl::diagnostic::Code;
use hlslsmith_testing::needs;

use super::{Snippet, analyze, dxc_disagrees, shader};

/// Each with a part of its message.
const SNIPPETS: &[(Snippet, &str)] = &[
    (("", "uint count = 1; result[0] = cuont;"), "did you mean `count`?"),
    (("uint f() { return later; } static uint later = 1;", ""), "`later` is not declared"),
    (("uint f() { return g(); } uint g() { return 1; }", ""), "`g` is not declared"),
    (
        ("uint f(uint x) { return 1; } uint g() { return f(1, 2); } uint f(uint x, uint y) { return 2; }", ""),
        "takes 1 argument",
    ),
    (("uint f(uint x) { return f(x); }", "f(1);"), "no recursion"),
    (("uint f();", "result[0] = f();"), "has no body"),
    (("void f() {} void f() {}", ""), "defined twice"),
    (("void f(); uint f();", ""), "only in its result"),
    (("", "uint a; uint a;"), "declared twice"),
    (("void f(uint a) { uint a; }", ""), "declared twice"),
    (("", "{ uint a; } a = 1;"), "`a` is not declared"),
    (("struct S { uint width; };", "S s; s.widht = 1;"), "did you mean `width`?"),
    (("struct S { S inner; };", ""), "not complete"),
    (("struct S { uint a; uint f() { return b; } };", ""), "`b` is not declared"),
    (("struct S { uint a; static uint f() { return a; } };", ""), "no `this`"),
    (("struct S { uint a; }; struct T { uint a; };", "S s; T t = s;"), "without a cast"),
    (("struct S { uint a; };", "S s = 0;"), "without a cast"),
    (("struct S { uint a, b; };", "S s = { 1 };"), "takes 2 scalars, not 1"),
    (("struct S { uint a, b; };", "S s = { 1, 2, 3 };"), "one too many"),
    (("struct S { uint a; }; struct T { uint a, b; };", "S s; T t = (T)s;"), "cannot be cast"),
    (("struct S { uint a, b; };", "S s = S(1, 2);"), "no constructor"),
    (("struct A { uint a; }; struct B : A { uint b; }; void f(inout A x) {}", "B b; f(b);"), "needs `A` here"),
    (("void f(int x) {} void f(uint x) {}", "f(1);"), "ambiguous"),
    (("struct S { uint a; };", "S s; if (s) {}"), "does not convert"),
    (("struct S { uint a; };", "S s; s == s;"), "no `operator==`"),
    (("struct S { uint a : 33; };", ""), "1 to 32"),
    (("struct S { float a : 3; };", ""), "must be an integer"),
    (("", "float2 v = 1; float3 w = v;"), "does not convert"),
    (("", "float3 v = float3(1);"), "takes 3 scalars, not 1"),
    (("", "float2 v = float2(float3(1, 2, 3));"), "one too many"),
    (("", "float2 v = 1; v.z = 1;"), "no swizzle"),
    (("", "float4 v = 1; v.xg = 1;"), "no swizzle"),
    (("", "float2 v = 1; v.xx = 1;"), "repeats a component"),
    (("", "float2 v = 1; v[2] = 1;"), "outside"),
    (("", "uint a[2]; a[2] = 1;"), "outside"),
    (("", "float2x2 m = 1; m._m00_11 = 1;"), "no swizzle"),
    (("", "float2x3 m = 1; float3x2 n = m;"), "does not convert"),
    (("", "bool2 b = true; b && b;"), "`and` and `or`"),
    (("", "bool2 b = true; result[0] = b ? 1 : 2;"), "must be a scalar"),
    (("", "float f = 1; f << 1;"), "need integers"),
    (("", "bool b = true; b++;"), "cannot be applied"),
    (("", "bool b = true; b += true;"), "cannot be applied"),
    (("", "1 = 2;"), "not a place"),
    (("", "const uint a = 1; a = 2;"), "`const`"),
    (("void f(out uint x) { x = 1; }", "f(1);"), "not a place"),
    (("void f(out uint x) { x = 1; }", "const uint a = 1; f(a);"), "`const`"),
    (("uint f(int2 x) { return 1; } uint f(int3 x) { return 2; }", "f(1);"), "ambiguous"),
    (("uint f() { return; }", ""), "must return"),
    (("void f() { return 1; }", ""), "does not convert"),
    (("", "uint n = result[0]; uint a[n];"), "constant integer"),
    (("", "uint a[-1];"), "at least one element"),
    (("", "break;"), "loop or a switch"),
    (("", "switch (1) { case 1: continue; }"), "must be in a loop"),
    (("", "switch (result[0]) { case 1: break; case 1: break; }"), "same label twice"),
    (("enum E { A };", "E e = 0;"), "without a cast"),
    (("enum class E { A };", "uint a = E::A;"), "without a cast"),
    (("template <typename T> T f(T a, T b) { return a; }", "f(1u, 1.0f);"), "contradicts"),
    (("template <typename T> T f() { return 0; }", "f();"), "`T` is missing"),
    (("template <typename T> uint f(T x) { return x.a; }", "f(1u);"), "no swizzle"),
    (("StructuredBuffer<uint> source;", "source[0] = 1;"), "read-only buffer"),
    (("ByteAddressBuffer source;", "source.Store(0, 1);"), "read-only buffer"),
    (("cbuffer C { uint a; }", "a = 1;"), "constant buffer"),
    (("groupshared float g;", "InterlockedAdd(g, 1);"), "needs an integer"),
    (("template <typename T> struct S { template <typename T> void f() {} };", "S<int> s;"), "enclosing template"),
    (("", "InterlockedAdd(0, 0);"), "not a place"),
    (("", "int16_t a;"), "-enable-16bit-types"),
    (("", "_Static_assert(1 == 2, \"no\");"), "static assertion failed"),
];

#[test]
fn each_mistake_has_a_located_message() {
    let mut wrong = Vec::new();
    for &(snippet, expected) in SNIPPETS {
        let (sources, result) = analyze(&shader(snippet));
        match result.err().map(|mut rejection| rejection.errors.remove(0)) {
            Some(error) if error.message.contains(expected) && sources.location(error.span).is_some() => {}
            other => wrong.push(format!("{snippet:?}: wanted {expected:?}, got {other:?}")),
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[needs("dxc")]
fn dxc_refuses_the_same() {
    let others = dxc_disagrees(SNIPPETS.iter().map(|&(snippet, _)| snippet), false);
    assert!(others.is_empty(), "{}", others.join("\n"));
}

#[test]
fn hlsl_outside_our_language_is_not_called_wrong() {
    for snippet in [
        ("FeedbackTexture2D<SAMPLER_FEEDBACK_MIN_MIP> t;", ""),
        ("", "result[0] = GetRenderTargetSampleCount();"),
        ("template <typename T> static const int size = 4;", ""),
        ("uint later(); static uint early = later(); uint later() { return 1; }", ""),
    ] {
        let error = analyze(&shader(snippet)).1.unwrap_err().errors.remove(0);
        assert_eq!(error.code, Code::Unsupported, "{snippet:?}: {}", error.message);
    }
}
