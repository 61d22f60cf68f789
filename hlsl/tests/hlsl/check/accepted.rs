//! What people write, and any compiler must take.

use super::{Snippet, analyze, dxc_disagrees, shader};
use hlslsmith_testing::needs;

const SNIPPETS: &[Snippet] = &[
    ("uint f(uint); uint g() { return f(1); } uint f(uint x) { return x; }", "result[0] = g();"),
    ("uint f(uint a, uint b = 2) { return a + b; }", "result[0] = f(1);"),
    (
        "struct S { uint a; uint get() { return later(); } uint later() { return a; } };",
        "S s = { 1 }; result[0] = s.get();",
    ),
    ("struct S { uint a; uint get(); }; uint S::get() { return a; }", "S s = { 1 }; result[0] = s.get();"),
    ("struct S { static const uint N = 3; uint a[N]; static uint f() { return N; } };", "result[S::N] = S::f();"),
    (
        "struct A { uint f() { return 1; } }; struct B : A { uint f() { return A::f() + 1; } };",
        "B b; result[0] = b.f() + b.A::f();",
    ),
    (
        "struct A { uint a; }; struct B : A { uint b; }; uint f(A x) { return x.a; }",
        "B b = { 1, 2 }; result[0] = f(b);",
    ),
    ("struct O { struct I { uint a; }; I i; };", "O::I i = { 1 }; O o; o.i = i;"),
    ("typedef struct { uint a; } S; typedef S Pair[2];", "Pair p = { 1, 2 }; result[0] = p[1].a;"),
    (
        "namespace a { namespace b { static const uint n = 2; } uint f() { return b::n; } } using namespace a;",
        "result[a::b::n] = f();",
    ),
    ("enum E { A, B = A + 4, C }; enum class F : uint { X = 7 };", "E e = C; result[e] = (uint)F::X + (F::X == F::X);"),
    ("enum E { A, B };", "E e = (E)result[0]; switch (e) { case A: break; case B: result[1] = 1; break; }"),
    ("template <typename T> T twice(T x) { return x + x; }", "result[0] = twice(2u) + twice<float2>(1).y;"),
    (
        "template <typename T, int N> T last(T a[N]) { return a[N - 1]; }",
        "uint a[] = { 1, 2, 3 }; result[0] = last(a);",
    ),
    ("template <typename T, int N> T first(vector<T, N> v) { return v.x; }", "result[0] = first(uint3(1, 2, 3));"),
    (
        "template <typename T> uint f(T x) { return 0; } template <> uint f<float>(float x) { return 1; }",
        "result[0] = f(1.0f);",
    ),
    (
        "template <typename T = uint, int N = 2> struct Box { T a[N]; T get() { return a[0]; } };",
        "Box<> b = { 1, 2 }; result[0] = b.get();",
    ),
    (
        "template <typename T> struct Box { T v; }; template <typename T> T open(Box<T> b) { return b.v; }",
        "Box<uint> b = { 1 }; result[0] = open(b);",
    ),
    (
        "template <uint N> struct F { static const uint v = N * F<N - 1>::v; }; template <> struct F<0> { static const uint v = 1; }; ",
        "uint a[F<3>::v] = { 1, 2, 3, 4, 5, 6 };",
    ),
    (
        "template <typename A, typename B> struct Same { static const bool v = false; }; template <typename A> struct Same<A, A> { static const bool v = true; };",
        "uint a[Same<int, int>::v + 2 * Same<int, uint>::v] = { 1 };",
    ),
    (
        "template <bool B, typename T> struct If {}; template <typename T> struct If<true, T> { using type = T; };\n\
         template <uint N> typename If<(N > 1), uint>::type f() { return 1; } template <uint N> typename If<(N <= 1), uint>::type f() { return 0; }",
        "result[0] = f<2>() + f<0>();",
    ),
    ("template <typename T> uint f(RWStructuredBuffer<T> b) { return b[0]; }", "result[1] = f(result);"),
    (
        "struct V { uint a; V operator+(V o) { V r = { a + o.a }; return r; } uint operator[](uint i) { return a + i; } uint operator()(uint i) { return i; } };",
        "V v = { 1 }; result[0] = (v + v)[2] + v(3);",
    ),
    ("struct S { uint a; }; S max(S a, S b) { return a; }", "S s = { 1 }; result[0] = max(s, s).a;"),
    (
        "uint f(int x) { return 1; } uint f(uint x) { return 2; } uint f(float x) { return 3; }",
        "result[0] = f((int)1) + f(1u) + f(1.0);",
    ),
    ("", "struct L { uint a; uint get() { return a; } }; L l = { 1 }; result[0] = l.get();"),
    ("", "const uint n = 2; uint a[n + 1]; a[n] = sizeof(float3);"),
    ("", "float4 v = 1; v.zx.y = 2; v.rg += v.ba; float3 w = v; float s = w; result[0] = s.xxx.z;"),
    ("", "float3x3 m = 1; float2x2 n = (float2x2)m; float4 v = (float4)n; m._11_22 = m._m00_m12; m[1].xy = v.zw;"),
    ("", "float2x3 m = { 1, 2, 3, float2(4, 5), 6 }; float3 v = mul(float2(1, 2), m); float2 w = mul(m, v);"),
    ("struct S { uint a; float2 b; };", "S s = (S)0; uint a[3] = (uint[3])s; float3 v = (float3)s;"),
    (
        "",
        "uint i = 0; for (uint j = 0, k = 1; j < 2; j++, k++) { uint i = j; } do i++; while (i < 2); [unroll] while (i) --i;",
    ),
    ("", "bool b = result[0]; b &= true; b |= 1; int i = b + b; i = -b; bool2 v = !int2(1, 0); v = and(v, true);"),
    ("", "uint a = 1, b = a ? 2 : 3; a = b = 4; (a, b); a <<= 1; float f = a % 2 ? 0.5 : 1;"),
    ("uint count() { static uint n = result[0]; return n++; }", "result[1] = count();"),
    (
        "cbuffer C : register(b1) { float4 a : packoffset(c0); float b : packoffset(c1.y); static const uint n = 1; }",
        "result[n] = a.x + b;",
    ),
    ("uint loose; float4 also;", "result[0] = loose + also.x;"),
    (
        "struct S { uint a; }; ConstantBuffer<S> c[2]; uint f(S s) { return s.a; }",
        "S s = c[0]; result[0] = f(c[1]) + c[1].a;",
    ),
    (
        "RWByteAddressBuffer b; struct S { float a; uint2 c; };",
        "uint n; b.GetDimensions(n); b.Store<S>(0, b.Load<S>(16)); b.Store2(0, b.Load2(8)); b.InterlockedAdd(0, 1);",
    ),
    (
        "RWTexture2D<float4> t; Buffer<uint> u;",
        "uint w, h; t.GetDimensions(w, h); t[uint2(w, h)].x = u.Load(0) + t.Load(int2(0, 0)).y;",
    ),
    ("groupshared int2 g;", "int old; InterlockedMin(g.x, 1, old); InterlockedCompareStore(g[1], 1, 2);"),
    (
        "struct N; typedef vk::BufferPointer<N> P; struct N { uint v; P next; }; struct R { P head; uint64_t at; }; [[vk::push_constant]] R r;",
        "P p = r.head.Get().next; if ((uint64_t)p != 0) p.Get().v = P(r.at).Get().v + vk::RawBufferLoad(r.at);",
    ),
    ("[[vk::ext_instruction(4, \"GLSL.std.450\")]] float absolute(float x);", "result[0] = absolute(-1);"),
];

#[test]
fn ordinary_hlsl_is_accepted() {
    let refusal = |&snippet: &Snippet| {
        let (sources, result) = analyze(&shader(snippet));
        Some(result.err()?.errors[0].render(&sources, false))
    };
    let refusals: Vec<String> = SNIPPETS.iter().filter_map(refusal).collect();
    assert!(refusals.is_empty(), "{}", refusals.join("\n"));
}

#[needs("dxc")]
fn dxc_accepts_the_same() {
    let others = dxc_disagrees(SNIPPETS.iter().copied(), true);
    assert!(others.is_empty(), "{}", others.join("\n"));
}
