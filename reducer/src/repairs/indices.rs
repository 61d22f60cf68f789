//! Does without a computed index: chooses among the elements, or indexes a local copy. The index is still computed, or the
//! repair would cure every bug whose wrong value happens to be used as one.

use hlslsmith_hlsl::syntax::ast::*;
use hlslsmith_hlsl::syntax::build;
use hlslsmith_hlsl::types::{Space, Type};

use super::copies::{detached, is_only_read, through_copy};
use super::words::{is_marked, kind, space_name};
use super::{Aspect, Construct, Site};
use crate::passes::instructions::ACCESS_CHAINS;

use crate::tree::{Edit, Step, Use, View, substitute};

const MOST_CHOICES: i64 = 16;

pub(super) fn computed(view: &View) -> Vec<Site> {
    let observations = view.draft.observe();
    let constant = |index: &Expr| {
        let seen = observations.as_ref()?.value(index.span)?;
        let is_integer = matches!(seen.ty, Type::Numeric(scalar, _) if !scalar.is_float());
        let &[value] = &seen.scalars[..] else { return None };
        is_integer.then(|| vec![Edit::Expr(index.span, build::int(value as i64))])
    };
    let is_number = |index: &Expr| matches!(index.kind, ExprKind::Literal(Literal::Int { .. }));
    let is_computed =
        |index: &&Expr| !is_number(index) && kind(view, index) == Some("a scalar") && !is_marked(view, index);
    let mut sites = Vec::new();
    for &expr in &view.exprs {
        if let ExprKind::Index(whole, index) = &expr.kind
            && is_computed(&&**index)
        {
            // An index into an array of resources leads to where its data lies.
            let mut accesses = std::iter::successors(Some(expr), |inner| view.access_of(inner));
            let within = accesses.find_map(|access| home(view.space_of(access)?));
            let is_local =
                matches!(&whole.kind, ExprKind::Path(path) if view.symbols.local(&path.last().name).is_some());
            let can_copy = !is_local && kind(view, whole).is_some() && is_only_read(view, whole);
            let copy = can_copy.then(|| through_copy(view, whole, false)).flatten();
            sites.push(construct(within).by(chosen(view, expr).into_iter().chain(copy)));
        } else if matches!(expr.kind, ExprKind::Index(..)) && is_passed(view, expr) {
            // A compiler may hand such a place over as its indices, which the callee then sees as computed.
            sites.extend(view.space_of(expr).and_then(home).map(|within| construct(Some(within)).by([])));
        } else if let Some((opcode, [_, indices @ ..])) = view.instruction(expr)
            && ACCESS_CHAINS.contains(&opcode)
            && let Some((Type::Pointer(space, _), _)) = view.type_of(expr)
        {
            let within = home(space);
            sites.extend(indices.iter().filter(is_computed).map(|index| construct(within).by(constant(index))));
        }
    }
    sites
}

/// `i == 0 ? a[0].m : i == 1 ? a[1].m : ...` for the number `a[i].m`, and else a chain of `if`s for its statement. Each way
/// has one more choice, and is a repair if the index is never higher.
fn chosen(view: &View, subscript: &Expr) -> Vec<Step> {
    let ExprKind::Index(_, index) = &subscript.kind else { return Vec::new() };
    let at = |around: &Expr, value: i64| {
        let replace = |expr: &Expr| (expr.span == index.span).then(|| build::int(value));
        match substitute(&[detached(around).into()], &replace).remove(0).kind {
            StmtKind::Expr(constant) => constant,
            _ => unreachable!("an expression stays one"),
        }
    };
    let is = |value| build::binary(BinaryOp::Equal, (**index).clone(), build::int(value));
    let whole = std::iter::successors(Some(subscript), |inner| view.access_of(inner)).last().unwrap_or(subscript);
    let up_to = |last: i64| match view.home_of(subscript)? {
        _ if is_only_read(view, whole) && matches!(view.type_of(whole), Some((Type::Numeric(..), _))) => {
            let choice = |others, value| build::conditional(is(value), at(whole, value), others);
            Some(vec![Edit::Expr(whole.span, (0..last).rfold(at(whole, last), choice))])
        }
        Stmt { kind: StmtKind::Expr(all), span, .. } => {
            let branch = |otherwise, value| {
                vec![StmtKind::If { condition: is(value), then: vec![at(all, value).into()], otherwise }.into()]
            };
            Some(vec![Edit::Stmt(*span, (0..last).rfold(vec![at(all, last).into()], branch))])
        }
        _ => None,
    };
    (1..MOST_CHOICES).filter_map(up_to).collect()
}

fn is_passed(view: &View, place: &Expr) -> bool {
    view.use_of(place) == Some(Use::Passed) || view.access_of(place).is_some_and(|access| is_passed(view, access))
}

/// A compiler indexes constant buffers and push constants alike.
fn home(space: Space) -> Option<&'static str> {
    if matches!(space, Space::Uniform | Space::PushConstant) { Some("uniform data") } else { space_name(space) }
}

/// In the thread's own memory a computed index only keeps an optimiser from hiding any of many bugs.
fn construct(within: Option<&'static str>) -> Construct {
    Construct { is_telling: within.is_some(), ..Construct::new(Aspect::Access, "a computed index").within(within) }
}
