//! Replaces an expression by a part of it, or by a plainer spelling.

use hlslsmith_hlsl::syntax::ast::*;
use hlslsmith_hlsl::syntax::{build, numeric_type_name};
use rustc_hash::FxHashSet;

use super::values::is_plain;
use crate::tree::{Edit, Step, View, children};

/// The operands that are values; of a method call, the object too.
fn values(expr: &Expr) -> Vec<&Expr> {
    match &expr.kind {
        ExprKind::Call(callee, arguments) => children(callee).into_iter().chain(arguments).collect(),
        _ => children(expr),
    }
}

/// An operand may have the wrong type where one further down has the right one, so those are offered too.
pub(super) fn operands(view: &View) -> Vec<Step> {
    let statement = |stmt: &&Stmt| if let StmtKind::Expr(expr) = &stmt.kind { Some(expr.span) } else { None };
    let statements: FxHashSet<_> = view.stmts.iter().filter_map(statement).collect();
    let ty = |expr| view.type_of(expr).map(|(ty, _)| ty);
    let mut steps = Vec::new();
    for &expr in view.exprs.iter().filter(|expr| !view.is_callee(expr)) {
        let mut parts = values(expr);
        let deeper: Vec<_> = parts.iter().filter(|part| ty(part) != ty(expr)).flat_map(|part| values(part)).collect();
        parts.extend(deeper.into_iter().filter(|part| ty(part) == ty(expr)));
        if statements.contains(&expr.span) {
            parts.retain(|part| !children(part).is_empty() && !is_plain(part));
        } else if view.is_written(expr) {
            parts.retain(|part| !is_plain(part));
        }
        steps.extend(parts.into_iter().map(|part| vec![Edit::Expr(expr.span, part.clone())]));
    }
    steps
}

pub(super) fn respell(view: &View) -> Vec<Step> {
    let steps = |expr: &Expr| plainer(view, expr).map(|plainer| vec![Edit::Expr(expr.span, plainer)]);
    view.exprs.iter().filter_map(|expr| steps(expr)).collect()
}

/// Whether `callee` is a function without a body. One with two operands may be `OpStore`.
fn is_instruction(view: &View, callee: &Path) -> bool {
    view.functions()
        .any(|(function, _)| function.body.is_none() && function.name.last().name.text == callee.last().name.text)
}

fn plainer(view: &View, expr: &Expr) -> Option<Expr> {
    let is_in_attribute = || view.attributes.iter().flat_map(|it| &it.arguments).any(|it| it.span == expr.span);
    Some(match &expr.kind {
        ExprKind::Literal(Literal::Int { value, suffix, is_decimal }) if *suffix != IntSuffix::None || !is_decimal => {
            build::suffixed(*value, IntSuffix::None)
        }
        ExprKind::Literal(Literal::Float { value, .. }) if value.fract() == 0.0 && *value < 1e6 => {
            build::int(*value as i64)
        }
        ExprKind::Literal(Literal::Float { value, suffix }) if *suffix != FloatSuffix::None => {
            build::float(*value, FloatSuffix::None)
        }
        ExprKind::Literal(Literal::String(text)) if !text.is_empty() && !is_in_attribute() => build::string(""),
        ExprKind::Assign(Some(_), place, value) => build::assign((**place).clone(), (**value).clone()),
        ExprKind::Member(object, member) if object.kind == ExprKind::This => build::name(member.clone()),
        ExprKind::Member(object, member) => {
            let swizzle = member
                .as_name()
                .filter(|name| name.len() > 1 && name.chars().all(|letter| "xyzwrgba".contains(letter)))?;
            build::member((**object).clone(), &swizzle[..swizzle.len() - 1])
        }
        ExprKind::Call(callee, arguments) if arguments.len() > 1 => match &callee.kind {
            ExprKind::Path(path) if path.as_name().and_then(numeric_type_name).is_some() => build::cast(
                path.clone().into(),
                arguments.iter().find(|it| !is_plain(it)).unwrap_or(&arguments[0]).clone(),
            ),
            ExprKind::Path(path)
                if let [place, value] = &arguments[..]
                    && is_instruction(view, path) =>
            {
                build::assign(place.clone(), value.clone())
            }
            // Intrinsics often take an optional last argument.
            ExprKind::Path(path) | ExprKind::Member(_, path) if view.symbols.get(&path.last().name).is_none() => {
                ExprKind::Call(callee.clone(), arguments[..arguments.len() - 1].to_vec()).into()
            }
            _ => return None,
        },
        ExprKind::List(elements) if elements.iter().any(|element| matches!(element.kind, ExprKind::List(_))) => {
            let flat = |element: &Expr| {
                if let ExprKind::List(inner) = &element.kind { inner.clone() } else { vec![element.clone()] }
            };
            build::list(elements.iter().flat_map(flat).collect())
        }
        _ => return None,
    })
}
