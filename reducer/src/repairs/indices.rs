//! Puts a constant in the place of a computed index, or indexes a local copy.

use hlslsmith_hlsl::syntax::ast::*;
use hlslsmith_hlsl::syntax::build;
use hlslsmith_hlsl::types::{Space, Type};

use super::copies::{is_only_read, through_copy};
use super::words::{is_marked, kind, space_name};
use super::{Aspect, Construct, Site};
use crate::passes::instructions::ACCESS_CHAINS;
use crate::passes::values::is_plain;
use crate::tree::{Edit, View};

pub(super) fn computed(view: &View) -> Vec<Site> {
    let observations = view.draft.observe();
    let constant = |index: &Expr| {
        let seen = observations.as_ref()?.value(index.span)?;
        let is_integer = matches!(seen.ty, Type::Numeric(scalar, _) if !scalar.is_float());
        let &[value] = &seen.scalars[..] else { return None };
        is_integer.then(|| vec![Edit::Expr(index.span, build::int(value as i64))])
    };
    let is_computed =
        |index: &&Expr| !is_plain(index) && kind(view, index) == Some("a scalar") && !is_marked(view, index);
    let mut sites = Vec::new();
    for &expr in &view.exprs {
        if let ExprKind::Index(whole, index) = &expr.kind
            && is_computed(&&**index)
        {
            let within = view.space_of(expr).and_then(home);
            let can_copy = within.is_some() && kind(view, whole).is_some() && is_only_read(view, whole);
            let copy = can_copy.then(|| through_copy(view, whole, false)).flatten();
            sites.push(construct(within).by(constant(index).into_iter().chain(copy)));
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

/// A compiler indexes constant buffers and push constants alike.
fn home(space: Space) -> Option<&'static str> {
    if matches!(space, Space::Uniform | Space::PushConstant) { Some("uniform data") } else { space_name(space) }
}

/// In the thread's own memory a computed index only keeps an optimiser from hiding any of many bugs.
fn construct(within: Option<&'static str>) -> Construct {
    Construct { is_telling: within.is_some(), ..Construct::new(Aspect::Access, "a computed index").within(within) }
}
