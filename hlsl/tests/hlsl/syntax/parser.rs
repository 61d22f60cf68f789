//! What people write, and how it is read.

use hlslsmith_hlsl::diagnostic::Code;
use hlslsmith_hlsl::options::Options;
use hlslsmith_hlsl::source::Sources;
use hlslsmith_hlsl::syntax;
use hlslsmith_hlsl::syntax::ast::*;

use super::{one_line, parse, refusal, reprint};

#[test]
fn declarations_print_as_they_were_written() {
    for text in [
        "[[vk::binding(0, 1)]] globallycoherent RWStructuredBuffer<vector<uint, 2> > b[2][] : register(u3, space1);",
        "cbuffer C : register(b0) { row_major float2x3 m : packoffset(c1); float f : packoffset(c4.w); };",
        "struct D : B { uint a : 3; static const int n = 2; int operator[](int i) const { return i; } operator float(); };",
        "template <typename T, int N = 2> struct A { T v[N]; }; template <typename T> struct A<T, 0> {};",
        "template <> int f<int>(int a = 1); template <typename T> using P = vk::BufferPointer<T, 8>;",
        "namespace a { enum class E : uint { X = 1, Y }; } using namespace a; using a::E; typedef const a::E Es[2];",
        "[numthreads(1, 1, 1)] void main(uint3 id : SV_DispatchThreadID, [[vk::location(0)]] inout float sample : A) {}",
        "struct S { static const int a; }; const int S::a = 6;",
        "float S::get(uint)[2] { return ::x; } _Static_assert(sizeof(int) == 4, \"a \\\"word\\\"\");",
        "void f() { for (int i = 0, j[2] = {1, 2}; i < 2; i++, j[0]--) { continue; } do {} while (a); [unroll] for (;;) {} }",
        "void f() { switch (a) { case 1: case E::X: break; default: discard; } if (a) {} else if (b) { return; } }",
    ] {
        assert_eq!(reprint(text), text);
    }
}

#[test]
fn other_spellings_come_to_one() {
    for (text, plain) in [
        (
            "unsigned int a, b[2]; unsigned c; unsigned int3 d; int const e = 1;",
            "uint a; uint b[2]; uint c; uint3 d; const int e = 1;",
        ),
        (
            "static struct { int a; } s = {1,}; typedef struct T { int a; } U;",
            "struct _Unnamed1 { int a; }; static _Unnamed1 s = {1}; struct T { int a; }; typedef T U;",
        ),
        ("void f() { if (int a = g()) h(a); }", "void f() { { int a = g(); if (a) { h(a); } } }"),
        (
            "void f() { while (int a = g()) h(); }",
            "void f() { { for (;;) { int a = g(); if (a) { h(); } else { break; } } } }",
        ),
        ("struct S; struct S f(void);;", "struct S; S f();"),
        ("[[a::b]] template <class T> [[c::d]] T f();", "template <typename T> [[a::b]] [[c::d]] T f();"),
        (
            "Buffer<vector<int, (8 >> 1)>> b; vector<int, 2>v=1;",
            "Buffer<vector<int, (8 >> 1)> > b; vector<int, 2> v = 1;",
        ),
        ("namespace a::b { int c; }", "namespace a { namespace b { int c; } }"),
        (
            "float a[] = {010, 0XFFu, 1ULL, 'A', .5f, 1., 1e+2H, 2.5L, 1.#INF};",
            "float a[] = {0x8, 0xffu, 1ull, 65, 0.5f, 1.0, 100.0h, 2.5l, 1.#INF};",
        ),
        ("float3 a = 1.xxx + 2.0.rrr + 3.f.xxx + 4u.xxx;", "float3 a = (1).xxx + (2.0).rrr + (3.0f).xxx + (4u).xxx;"),
        ("void f() { if (a) if (b) c(); else d(); }", "void f() { if (a) { if (b) { c(); } else { d(); } } }"),
        (
            "void f() { int linear = 1, point; sample = linear; }",
            "void f() { int linear = 1; int point; sample = linear; }",
        ),
    ] {
        assert_eq!(reprint(text), plain);
    }
}

/// The outermost kind of the last expression statement in the last function.
#[track_caller]
fn reading(text: &str) -> &'static str {
    let file = parse(text).expect("it parses");
    let Some(Item::Function(function)) = file.items.last() else { panic!("no function") };
    match &function.body.as_ref().and_then(|body| body.last()).expect("a statement").kind {
        StmtKind::Item(_) => "declaration",
        StmtKind::Expr(Expr { kind: ExprKind::Cast(..), .. }) => "cast",
        StmtKind::Expr(Expr { kind: ExprKind::Binary(op, ..), .. }) => op.symbol(),
        StmtKind::Expr(Expr { kind: ExprKind::Call(_, arguments), .. }) => {
            ["call", "call of 1", "call of 2"][arguments.len()]
        }
        _ => "other",
    }
}

#[test]
fn names_in_scope_settle_what_is_ambiguous() {
    for (text, expected) in [
        ("struct S {}; void f() { (S)-1; }", "cast"),
        ("struct S {}; void f(int S) { (S)-1; }", "-"),
        ("struct S {}; void f() { { int S; } (S)-1; }", "cast"),
        ("template <typename T> void f() { (T)-1; }", "cast"),
        ("template <int T> void f() { (T)-1; }", "-"),
        ("namespace n { typedef int T; } int T; void f() { (n::T)+1; }", "cast"),
        ("namespace n { typedef int T; } using namespace n; void f() { (T)+1; }", "cast"),
        ("struct B { typedef int T; }; struct D : B {}; void D::f() { (T)+1; }", "cast"),
        ("enum E { A }; void f() { (E::A)+1; }", "+"),
        ("void f() { (float2(1, 2)) + 1; }", "+"),
        ("void f() { (const float[2])0; }", "cast"),
        ("void f() { (Foreign)x; }", "cast"),
        ("template <int A, int B> int g(int); void f() { h(g<1, 2>(3)); }", "call of 1"),
        ("int g; void f() { h(g < 1, 2 > (3)); }", "call of 2"),
        ("void f() { h(v.x < 1, 2 > (3)); }", "call of 2"),
        ("void f() { b.Load<vector<int, 2>>(0); }", "call of 1"),
        ("void f() { b.template Load<T>(0); }", "call of 1"),
        ("void f() { v.x < 8 >> (1); }", "<"),
        ("void f(int vector) { vector < 1; }", "<"),
        ("void f() { Foreign<A | B, 2> q; }", "declaration"),
        ("template <typename T> void f() { typename T::U u; }", "declaration"),
    ] {
        assert_eq!(reading(text), expected, "{text}");
    }
}

#[test]
fn errors_say_where_and_what() {
    for (text, expected) in [
        ("int a\nint b;", ":1:6: expected `;`, found `int`"),
        ("struct S { int a; }\nvoid f() {}", ":1:20: expected `;`, found `void`"),
        ("void f() {\n  a = ;\n}", ":2:7: expected an expression, found `;`"),
        ("void f() {", ":1:11: expected `}`, found the end of the file"),
        ("int a = 99999999999999999999;", ":1:9: this integer does not fit in 64 bits"),
        ("int a = 09;", ":1:9: this integer has an invalid digit or suffix"),
        ("int a; /* b", ":1:8: this comment has no `*/`"),
        ("int a = \"b;", ":1:9: expected an expression, found a string with no end"),
    ] {
        assert_eq!(refusal(text), (Code::Syntax, expected.into()));
    }
}

#[test]
fn the_rest_of_hlsl_is_unsupported_and_kept_where_it_can_be() {
    let foreign = "reordercoherent RWTexture2D<unorm float4> t; void f(triangle V v[3], out vertices V w[3]) {}";
    let file = syntax::parse_foreign(&mut Sources::new("", foreign), &Options::default());
    assert_eq!(file.as_ref().map(one_line).as_deref(), Ok(foreign));
    for text in [foreign, "interface I {};", "SamplerState s { Filter = X; };", "void f() { switch (a) b(); }"] {
        assert_eq!(refusal(text).0, Code::Unsupported, "{text}");
    }
}

#[test]
fn the_corpus_prints_to_a_fixed_point() {
    let corpus = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../corpus")).expect("the corpus is there");
    let paths =
        corpus.flatten().map(|entry| entry.path()).filter(|path| path.extension().is_some_and(|it| it == "hlsl"));
    let texts: Vec<String> = paths.map(|path| Sources::read(path).expect("it is text").text().into()).collect();
    assert!(texts.len() >= 29);
    for text in texts {
        let printed = reprint(&text);
        assert_eq!(reprint(&printed), printed);
    }
}
