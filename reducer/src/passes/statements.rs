//! Drops statements, and the control flow round them.

use hlslsmith_hlsl::syntax::ast::*;
use hlslsmith_hlsl::syntax::build;
use rustc_hash::FxHashMap;

use super::values::{filled, is_plain};
use crate::tree::{Edit, Step, View, item_span};

/// What cannot be deleted, a declaration that is used or a function's last `return`, loses its value instead.
pub(super) fn delete(view: &View) -> Vec<Step> {
    let last_return = |(function, _): (&'_ Function, _)| match function.body.as_ref()?.last()? {
        Stmt { kind: StmtKind::Return(Some(_)), span, .. } => Some((*span, function.result.clone())),
        _ => None,
    };
    let results: FxHashMap<_, _> = view.functions().filter_map(last_return).collect();
    let zero = |value: &Expr, ty: &TypeName| (!is_plain(value)).then(|| vec![Edit::Expr(value.span, filled(ty, 0))]);
    let mut steps = Vec::new();
    for stmt in &view.stmts {
        match &stmt.kind {
            StmtKind::Return(Some(value)) if let Some(ty) = results.get(&stmt.span) => steps.extend(zero(value, ty)),
            StmtKind::Item(item) => {
                steps.push(vec![Edit::Remove(item_span(item))]);
                if let Item::Variable(variable) = item {
                    steps.extend(variable.initializer.as_ref().and_then(|value| zero(value, &variable.ty)));
                }
            }
            _ => steps.push(vec![Edit::Stmt(stmt.span, Vec::new())]),
        }
    }
    steps
}

/// Replaces a branch, a loop or a block by what is inside it.
pub(super) fn unwrap(view: &View) -> Vec<Step> {
    let steps = |stmt: &Stmt| {
        let span = stmt.span;
        insides(stmt).into_iter().filter(|inside| !inside.is_empty()).map(move |inside| vec![Edit::Stmt(span, inside)])
    };
    view.stmts.iter().flat_map(|stmt| steps(stmt)).collect()
}

fn insides(stmt: &Stmt) -> Vec<Vec<Stmt>> {
    let alone =
        |expr: &Expr| if matches!(expr.kind, ExprKind::Literal(_)) { Vec::new() } else { vec![expr.clone().into()] };
    match &stmt.kind {
        StmtKind::Block(block) => vec![block.clone()],
        StmtKind::If { condition, then, otherwise } => {
            let mut options = vec![then.clone(), otherwise.clone(), alone(condition)];
            if then.is_empty() {
                let condition = build::unary(UnaryOp::Not, condition.clone());
                options.push(vec![StmtKind::If { condition, then: otherwise.clone(), otherwise: Vec::new() }.into()]);
            }
            options
        }
        StmtKind::For { init, condition, body, .. } => {
            let mut options = vec![[init.clone(), without_jumps(body)].concat()];
            options.extend(condition.iter().map(|condition| [init.clone(), alone(condition)].concat()));
            options
        }
        StmtKind::While { condition, body } | StmtKind::DoWhile { body, condition } => {
            vec![without_jumps(body), alone(condition)]
        }
        StmtKind::Switch { selector, cases } => {
            let with =
                |cases| vec![Stmt { kind: StmtKind::Switch { selector: selector.clone(), cases }, ..stmt.clone() }];
            let mut options: Vec<_> = cases.iter().map(|case| without_jumps(&case.body)).collect();
            options.push(alone(selector));
            for (index, case) in cases.iter().enumerate() {
                options.push(with([&cases[..index], &cases[index + 1..]].concat()));
                for label in case.labels.iter().filter(|_| case.labels.len() > 1) {
                    let mut fewer = cases.clone();
                    fewer[index].labels.retain(|other| other != label);
                    options.push(with(fewer));
                }
            }
            options
        }
        StmtKind::Item(Item::Variable(variable)) => {
            variable.initializer.iter().filter(|value| !matches!(value.kind, ExprKind::List(_))).map(alone).collect()
        }
        _ => Vec::new(),
    }
}

/// `body` without the jumps that need the loop or switch round it.
fn without_jumps(body: &[Stmt]) -> Vec<Stmt> {
    let strip = |stmt: &Stmt| {
        let kind = match &stmt.kind {
            StmtKind::Break | StmtKind::Continue => return None,
            StmtKind::Block(block) => StmtKind::Block(without_jumps(block)),
            StmtKind::If { condition, then, otherwise } => StmtKind::If {
                condition: condition.clone(),
                then: without_jumps(then),
                otherwise: without_jumps(otherwise),
            },
            other => other.clone(),
        };
        Some(Stmt { attributes: stmt.attributes.clone(), kind, span: stmt.span })
    };
    body.iter().filter_map(strip).collect()
}
