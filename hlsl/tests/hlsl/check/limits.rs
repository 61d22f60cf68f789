//! Sources that would expand without bound are refused, with the name of the limit.

use hlslsmith_hlsl::diagnostic::Code;
use hlslsmith_hlsl::limits;

use super::{analyze, shader};

fn chain(first: &str, length: usize, link: impl Fn(usize, usize) -> String) -> String {
    (1..=length).map(|n| link(n, n - 1)).fold(first.to_string(), |text, line| text + "\n" + &line)
}

#[test]
fn each_limit_is_named() {
    let cases = [
        ("static uint a[2000000000];".to_string(), "", "scalars in one type"),
        ("static uint a[60000][60000];".to_string(), "", "scalars in one type"),
        (chain("struct S0 {};", 60, |n, m| format!("struct S{n} {{ S{m} a, b; }};")), "", "scalars in one type"),
        (chain("struct S0 {};", 500, |n, m| format!("struct S{n} {{ S{m} a; }};")), "", "types inside one another"),
        (chain("void f0() {}", 500, |n, m| format!("void f{n}() {{ f{m}(); }}")), "", "calls inside one another"),
        ("template <uint N> void f() { f<N + 1>(); }".into(), "f<0>();", "templates and calls inside one another"),
        ("template <uint N> struct S { S<N + 1> a; };".into(), "S<0> s;", "templates and calls inside one another"),
        (
            "template <uint N, uint M> struct S { typedef S<N - 1, M * 2> A; typedef S<N - 1, M * 2 + 1> B; A a; B b; };\n\
             template <uint M> struct S<0, M> {};"
                .into(),
            "S<30, 1> s;",
            "after template expansion",
        ),
    ];
    let run = move || {
        for (declarations, statements, limit) in cases {
            let error = analyze(&shader((&declarations, statements))).1.unwrap_err().errors.remove(0);
            assert!(error.code == Code::Limit && error.message.contains(limit), "{limit}: {error:?}");
        }
    };
    std::thread::Builder::new().stack_size(limits::STACK_BYTES).spawn(run).unwrap().join().unwrap();
}
