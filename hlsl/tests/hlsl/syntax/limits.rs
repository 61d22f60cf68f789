//! Input past a limit is refused by name; large but real input is not.

use hlslsmith_hlsl::diagnostic::Code;

use super::{parse, refusal, with_large_stack};

fn in_main(body: &str) -> String {
    format!("void main() {{ {body} }}")
}

#[test]
fn every_way_of_nesting_meets_the_limit() {
    with_large_stack(|| {
        let many = |text: &str| text.repeat(100_000);
        let bodies = [
            format!("a = {}1{};", many("("), many(")")),
            format!("a = 1{};", many(" + 1")),
            format!("a = b{};", many(".c")),
            format!("a = {}1;", many("-")),
            format!("a = {}1;", many("(int)")),
            format!("a = {}1;", many("b ? 1 : ")),
            format!("{}1;", many("a = ")),
            format!("int a = {}", many("{")),
            format!("{}int{} a;", many("vector<"), many(">")),
            many("{"),
            many("if (a) {} else "),
            many("struct S { "),
            // Each chain is short, but together they lean far to the left.
            format!("a = {}1{};", "(".repeat(100), format!("{})", " + 1".repeat(100)).repeat(100)),
        ];
        let others = [
            many("namespace a {"),
            format!("#if {}", many("(")),
            format!("#define F(x) x\n{}{}", many("F("), many(")")),
        ];
        for text in bodies.iter().map(|body| in_main(body)).chain(others) {
            let (code, message) = refusal(&text);
            assert!(code == Code::Limit && message.contains("past the limit of"), "{message}: {}", &text[..60]);
        }
    });
}

#[test]
fn long_sums_and_long_else_if_chains_are_accepted() {
    with_large_stack(|| {
        for body in [format!("a = 1{};", " + 1".repeat(1000)), format!("{};", "if (a) {} else ".repeat(1000))] {
            assert_eq!(parse(&in_main(&body)).map(|file| file.items.len()), Ok(1));
        }
    });
}

#[test]
fn macros_that_double_meet_the_limit() {
    let tower = |first: &str, step: &str, last: &str| {
        let level = |level: usize| {
            format!("#define {}\n", step.replace('N', &format!("M{level}")).replace('P', &format!("M{}", level - 1)))
        };
        format!("#define {first}\n{}{last}", (1..=60).map(level).collect::<String>())
    };
    let towers = [
        tower("M0 1", "N P + P", "int a = M60;"),
        tower("M0", "N P P", "M60"),
        tower("M0(x) x", "N(x) P(x x)", "M60(;)"),
        tower("M0(x) x", "N(x) P(x##x)", "int M60(a);"),
        tower("M0(x) x", "N(x) P(#x)", "M60(a)"),
    ];
    for text in towers {
        let (code, message) = refusal(&text);
        let is_named = |limit| message.ends_with(&format!("past the limit of {limit} tokens"));
        assert!(code == Code::Limit && (is_named(4 << 20) || is_named(64 << 20)), "{message}");
    }
}
