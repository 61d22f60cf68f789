//! Parsing what was printed gives the tree back, and no text makes the parser panic.

use hlslsmith_hlsl::source::{Sources, Span};
use hlslsmith_hlsl::syntax::ast::*;
use hlslsmith_hlsl::syntax::walk::VisitMut;
use hlslsmith_hlsl::syntax::{Style, build, print_with};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::parse;

fn literal() -> impl Strategy<Value = Expr> {
    let int_suffix =
        select(&[IntSuffix::None, IntSuffix::U, IntSuffix::L, IntSuffix::UL, IntSuffix::LL, IntSuffix::ULL][..]);
    let float_suffix = select(&[FloatSuffix::None, FloatSuffix::H, FloatSuffix::F, FloatSuffix::L][..]);
    let int = |(value, suffix, is_decimal)| ExprKind::Literal(Literal::Int { value, suffix, is_decimal }).into();
    prop_oneof![
        (any::<u64>(), int_suffix, any::<bool>()).prop_map(int),
        (any::<f64>(), float_suffix).prop_map(|(value, suffix)| build::float(value, suffix)),
        vec(any::<char>(), 0..4).prop_map(|text| build::string(&String::from_iter(text))),
    ]
}

fn expr() -> impl Strategy<Value = Expr> {
    use BinaryOp::*;
    use UnaryOp::*;
    const UNARY: &[UnaryOp] =
        &[Plus, Negate, Not, Complement, PreIncrement, PreDecrement, PostIncrement, PostDecrement];
    const ARITHMETIC: &[BinaryOp] =
        &[Add, Subtract, Multiply, Divide, Remainder, ShiftLeft, ShiftRight, BitAnd, BitOr, BitXor];
    const OTHERS: &[BinaryOp] =
        &[Equal, NotEqual, Less, LessEqual, Greater, GreaterEqual, LogicalAnd, LogicalOr, Comma];
    let leaf = prop_oneof![literal(), select(&["a", "sample"][..]).prop_map(build::name)];
    leaf.prop_recursive(5, 24, 3, |inner| {
        let two = || (inner.clone(), inner.clone());
        let sized = |size| build::template("vector", vec![TemplateArgument::Type(build::ty("int")), TemplateArgument::Value(size)]);
        prop_oneof![
            2 => (select(UNARY), inner.clone()).prop_map(|(op, operand)| build::unary(op, operand)),
            6 => (select([ARITHMETIC, OTHERS].concat()), two()).prop_map(|(op, (left, right))| build::binary(op, left, right)),
            1 => (select(ARITHMETIC), two()).prop_map(|(op, (place, value))| build::assign_with(op, place, value)),
            1 => (inner.clone(), two()).prop_map(|(condition, (then, otherwise))| build::conditional(condition, then, otherwise)),
            2 => inner.clone().prop_map(|object| build::member(object, "x")),
            1 => two().prop_map(|(object, index)| build::index(object, index)),
            1 => vec(inner.clone(), 0..3).prop_map(|arguments| build::call("f", arguments)),
            1 => two().prop_map(move |(size, value)| build::cast(sized(size).into(), value)),
        ]
    })
}

fn stmt() -> impl Strategy<Value = Stmt> {
    let declaration = |value| build::variable(build::array(build::ty("float2"), 2), "v", Some(value)).into();
    let leaf = prop_oneof![expr().prop_map(Stmt::from), expr().prop_map(declaration), Just(StmtKind::Break.into())];
    leaf.prop_recursive(3, 10, 2, |inner| {
        let block = || vec(inner.clone(), 0..3);
        let switch =
            |(selector, body)| StmtKind::Switch { selector, cases: vec![SwitchCase { labels: vec![None], body }] };
        let kind = prop_oneof![
            block().prop_map(StmtKind::Block),
            (expr(), block(), block()).prop_map(|(condition, then, otherwise)| StmtKind::If {
                condition,
                then,
                otherwise
            }),
            (block(), expr()).prop_map(|(body, condition)| StmtKind::DoWhile { body, condition }),
            (expr(), block()).prop_map(|(init, body)| StmtKind::For {
                init: vec![init.into()],
                condition: None,
                step: None,
                body
            }),
            (expr(), block()).prop_map(switch),
        ];
        kind.prop_map(Stmt::from)
    })
}

struct Unplace;

impl VisitMut for Unplace {
    fn span(&mut self, span: &mut Span) {
        *span = Span::default();
    }
}

const PIECES: &str = "struct template typename enum operator cbuffer using namespace typedef unsigned const int vector S a \
    sizeof for if else switch case register packoffset :: < > >> ( ) [ ] { } ; : , = . ... - 1 1. \" ' é /* # ## \\ \n \
    \n#define \n#if \n#endif defined __VA_ARGS__ _Pragma";

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_printed_tree_parses_to_itself(body in vec(stmt(), 1..3), style in select(&[Style::Spacious, Style::Compact][..])) {
        let parameters = ["a", "sample"].map(|name| build::variable(build::ty("int"), name, None)).into();
        let file = File { items: vec![build::function(build::ty("void"), "main", parameters, body).into()] };
        let text = print_with(&file, style).text;
        let mut parsed = parse(&text).map_err(|error| TestCaseError::fail(format!("{}\n{text}", error.message)))?;
        Unplace.file(&mut parsed);
        prop_assert!(parsed == file, "{text}");
    }

    #[test]
    fn any_text_gives_a_tree_that_prints_or_a_located_error(
        start in select(&["", "void f() { ", "int a = ", "#define a(S, ...) "][..]),
        pieces in vec(select(PIECES.split(' ').collect::<Vec<_>>()), 1..12),
    ) {
        let text = format!("{start}{}", pieces.join(" "));
        match parse(&text) {
            Ok(file) => prop_assert!(parse(&print_with(&file, Style::Spacious).text).is_ok()),
            Err(error) => prop_assert!(error.render(&Sources::new("f", text), false).starts_with("f:")),
        }
    }
}
