//! Changes one expression.

use hlslsmith_hlsl::library::{Signature, signatures, signatures_named};
use hlslsmith_hlsl::syntax::ast::{BinaryOp, Expr, ExprKind, Variable};

use super::statements::{self, INTRINSICS};
use super::types::{SCALARS, SHAPES, any_type};
use crate::editor::{Editor, verbatim};
use crate::survey::Site;

pub(super) const OPERATORS: &[&str] =
    &["+", "-", "*", "/", "%", "<<", ">>", "&", "|", "^", "==", "!=", "<", ">=", "&&", "||", ","];
/// The first few of them.
pub(super) const COMPOUND_OPERATORS: usize = 10;

/// Whether `expr` is the name of `variable`, alone or after a dot.
pub(super) fn names(expr: &Expr, variable: &Variable) -> bool {
    matches!(&expr.kind, ExprKind::Path(path) | ExprKind::Member(_, path) if path.last().name.text == variable.name.text)
}

fn any_expr<'a>(editor: &mut Editor<'a>, fits: impl Fn(&ExprKind) -> bool) -> Option<Site<'a, Expr>> {
    editor.pick(editor.survey.exprs.iter().copied().filter(|(expr, _)| fits(&expr.kind)))
}

pub(super) fn operator(editor: &mut Editor) -> Option<()> {
    let has_operator =
        |kind: &ExprKind| matches!(kind, ExprKind::Binary(..) | ExprKind::Assign(..) | ExprKind::Unary(..));
    let (expr, _) = any_expr(editor, has_operator)?;
    let text = match &expr.kind {
        ExprKind::Binary(BinaryOp::Comma, left, right) => format!("({right}), ({left})"),
        ExprKind::Binary(_, left, right) => format!("({left}) {} ({right})", editor.one_of(OPERATORS)),
        ExprKind::Assign(_, left, right) => {
            format!("({left}) {}= ({right})", editor.one_of(&OPERATORS[..COMPOUND_OPERATORS]))
        }
        ExprKind::Unary(_, operand) => {
            editor.one_of(&["-$", "!$", "~$", "++$", "$--"]).replace('$', &format!("({operand})"))
        }
        _ => return None,
    };
    editor.replace_expr(expr, &text);
    Some(())
}

/// Calls another intrinsic or method with the same arguments.
pub(super) fn intrinsic(editor: &mut Editor) -> Option<()> {
    let (expr, _) = any_expr(editor, |kind| matches!(kind, ExprKind::Call(..)))?;
    let ExprKind::Call(callee, arguments) = &expr.kind else { return None };
    let (ExprKind::Path(path) | ExprKind::Member(_, path)) = &callee.kind else { return None };
    let old = path.last().name.text.as_str();
    let family = signatures_named(old).first().map(|signature| signature.feature);
    let is_kin = |other: &&Signature| Some(other.feature) == family && other.name.starts_with(char::is_alphabetic);
    let new = match editor.pick(signatures().iter().filter(is_kin)) {
        Some(kin) => kin.name,
        None if old.starts_with("Interlocked") => editor.one_of(statements::ATOMICS),
        None => editor.one_of(INTRINSICS.get(arguments.len().checked_sub(1)?)?),
    };
    editor.require_model(8);
    editor.change_paths(|other| {
        if other.span() == path.span() {
            *other = verbatim(new);
        }
    });
    Some(())
}

const LITERALS: &[&str] = &[
    "0",
    "1",
    "-1",
    "3",
    "31",
    "32",
    "1u",
    "0xffffffff",
    "0x80000000",
    "1ll",
    "4294967296",
    "0.5",
    "-0.0",
    "1e10",
    "1.0h",
    "1.0l",
    "true",
    "(1 ? 2 : 3)",
    "1.xx",
    "float2(1, 2)",
    "sizeof(int)",
];

/// Puts a literal, or something else that is in scope, in the place of an operand.
pub(super) fn operand(editor: &mut Editor) -> Option<()> {
    let is_operand = |kind: &ExprKind| {
        matches!(kind, ExprKind::Literal(_) | ExprKind::Path(_) | ExprKind::Member(..) | ExprKind::Index(..))
    };
    let (expr, context) = any_expr(editor, is_operand)?;
    let text = match editor.chance(35) {
        true => editor.one_of(LITERALS).into(),
        false => statements::any_place(editor, context, |_| true)?.0,
    };
    editor.replace_expr(expr, &text);
    Some(())
}

/// Takes a value through another type or shape.
pub(super) fn conversion(editor: &mut Editor) -> Option<()> {
    let (expr, context) = any_expr(editor, |kind| !matches!(kind, ExprKind::Assign(..) | ExprKind::List(_)))?;
    let text = match editor.rng.u32(..6) {
        0 => format!("({expr}).{}", editor.one_of(&["x", "xx", "yx", "xxxx", "zyx", "_m00", "_m00_m00", "_11_21"])),
        1 => format!("({expr})[0]"),
        2 => format!("({})({expr})", any_type(editor, context)),
        3 => format!("{} ? ({expr}) : ({expr})", statements::condition(editor, context)),
        _ => {
            let ty = format!("{}{}", editor.one_of(SCALARS), editor.one_of(SHAPES));
            editor.require_types(&ty);
            format!("({ty})({expr})")
        }
    };
    editor.replace_expr(expr, &text);
    Some(())
}
