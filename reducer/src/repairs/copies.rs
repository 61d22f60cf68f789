//! Works on a local copy, in the place of a value that is in no variable or a place that is hard to reach.

use hlslsmith_hlsl::syntax::ast::*;
use hlslsmith_hlsl::syntax::{build, numeric_type_name};
use hlslsmith_hlsl::types::{Type, Types};

use super::words::{built_in, is_marked, kind, memory, unaddressable};
use super::{Aspect, Construct, Site};
use crate::passes::rename::Namer;
use crate::passes::values::is_plain;
use crate::tree::{Edit, Step, Use, View};

pub(super) const TEMPORARIES: &str = "tsr";

fn declared(ty: Type, types: &Types) -> TypeName {
    match ty {
        Type::Array(element, length) => build::array(declared(types[element], types), length),
        _ => build::ty(&types.name(ty)),
    }
}

/// A copy of `expr` that the edits of `expr` do not reach.
pub(super) fn detached(expr: &Expr) -> Expr {
    expr.kind.clone().into()
}

/// `T name = expr;`
pub(super) fn declaration(view: &View, expr: &Expr, name: &str) -> Option<Stmt> {
    let (ty, types) = view.type_of(expr)?;
    Some(build::variable(declared(ty, types), name, Some(detached(expr))).into())
}

/// `T t = expr;` before the statement, and `t` in it. With `is_stored`, `expr = t;` follows.
pub(super) fn through_copy(view: &View, expr: &Expr, is_stored: bool) -> Option<Step> {
    let (home, name) = (view.home_of(expr)?, Namer::new(&view.draft.code).next(TEMPORARIES));
    let mut stmts = vec![declaration(view, expr, &name)?, home.clone()];
    stmts.extend(is_stored.then(|| build::assign(detached(expr), build::name(name.as_str())).into()));
    Some(vec![Edit::Stmt(home.span, stmts), Edit::Expr(expr.span, build::name(name.as_str()))])
}

/// Whether only the value of `expr` matters.
pub(super) fn is_only_read(view: &View, expr: &Expr) -> bool {
    view.use_of(expr).is_none() && view.access_of(expr).is_none_or(|access| is_only_read(view, access))
}

fn is_constructor(expr: &Expr) -> bool {
    matches!(&expr.kind, ExprKind::Call(callee, _)
        if matches!(&callee.kind, ExprKind::Path(path) if path.as_name().and_then(numeric_type_name).is_some()))
}

/// Operands that are in no variable of the thread's own.
pub(super) fn values(view: &View) -> Vec<Site> {
    let site = |&expr: &&Expr| {
        let (kind, parent) = (kind(view, expr)?, view.parent(expr)?);
        let is_free =
            !view.is_callee(expr) && !view.is_callee(parent) && is_only_read(view, expr) && !is_marked(view, expr);
        is_free.then_some(())?;
        let construct = match (&expr.kind, built_in(view, expr)) {
            (_, Some("Get")) if view.access_of(expr).is_some() => return None,
            (_, Some("Get")) => in_setting(view, expr, kind)?.within(memory(view, expr)),
            (_, Some(name)) => Construct::telling(Aspect::Access, format!("the result of `{name}` as an operand")),
            (ExprKind::Cast(..), _) => in_setting(view, expr, &format!("a cast to {kind}"))?,
            (ExprKind::Call(..), _) if is_constructor(expr) => in_setting(view, expr, &format!("{kind} constructor"))?,
            (ExprKind::Call(..), _) => in_setting(view, expr, &format!("{kind} that a function returns"))?,
            (ExprKind::Assign(..), _) => in_setting(view, expr, "an assignment")?,
            (ExprKind::Conditional(..), _) => in_setting(view, expr, &format!("`?:` on {kind}"))?,
            (ExprKind::Unary(..) | ExprKind::Binary(..), _) if !is_plain(expr) => {
                in_setting(view, expr, &format!("arithmetic on {kind}"))?
            }
            _ if let Some(thing) = unaddressable(view, expr) => in_setting(view, expr, thing)?,
            _ if view.access_of(expr).is_none() => in_setting(view, expr, kind)?.within(Some(memory(view, expr)?)),
            _ => return None,
        };
        Some(construct.by(through_copy(view, expr, false)))
    };
    view.exprs.iter().filter_map(site).collect()
}

/// `value`, which is what `expr` is called, with what is done to it.
fn in_setting(view: &View, expr: &Expr, value: &str) -> Option<Construct> {
    let parent = view.parent(expr)?;
    let what = match &parent.kind {
        ExprKind::Index(object, _) if object.span == expr.span => format!("a subscript of {value}"),
        ExprKind::Index(..) => format!("{value} as an index"),
        ExprKind::Member(..) => format!("a part of {value}"),
        ExprKind::Call(..) if let Some(name) = built_in(view, parent) => format!("`{name}` of {value}"),
        ExprKind::Call(..) if is_constructor(parent) => format!("{value} passed to a constructor"),
        ExprKind::Call(..) => format!("passing {value}"),
        ExprKind::Cast(..) => format!("a cast of {value}"),
        ExprKind::List(_) => format!("an initializer list with {value}"),
        ExprKind::Assign(..) => format!("assigning {value}"),
        _ => format!("an operator on {value}"),
    };
    Some(Construct::telling(Aspect::Access, what))
}

/// `out` arguments and the objects of methods.
pub(super) fn arguments(view: &View) -> Vec<Site> {
    let site = |&expr: &&Expr| {
        let (kind, parent) = (kind(view, expr)?, view.parent(expr)?);
        let is_argument = matches!(parent.kind, ExprKind::Call(..));
        (view.use_of(expr)? == Use::Passed || view.use_of(expr)? == Use::Stored && is_argument).then_some(())?;
        let construct = match (unaddressable(view, expr), built_in(view, parent)) {
            (Some(thing), Some(name)) => {
                Construct::telling(Aspect::Access, format!("{thing} as an output of `{name}`"))
            }
            (Some(thing), None) => Construct::telling(Aspect::Access, format!("{thing} as an `out` argument")),
            (None, Some(name)) => Construct::telling(Aspect::Access, format!("an output of `{name}` to {kind}"))
                .within(Some(memory(view, expr)?)),
            (None, None) => Construct::new(Aspect::Access, "a by-reference argument").within(Some(memory(view, expr)?)),
        };
        Some(construct.by([true, false].into_iter().filter_map(|is_stored| through_copy(view, expr, is_stored))))
    };
    view.exprs.iter().filter_map(site).collect()
}

/// Stores to a part of something, where either has no address.
pub(super) fn parts(view: &View) -> Vec<Site> {
    let site = |&place: &&Expr| {
        let (ExprKind::Index(whole, _) | ExprKind::Member(whole, _)) = &place.kind else { return None };
        (view.use_of(place) == Some(Use::Stored) && view.is_written(place)).then_some(())?;
        let plain = if matches!(place.kind, ExprKind::Index(..)) { "a subscript" } else { "a component" };
        let (what, within) = match (unaddressable(view, place), unaddressable(view, whole)) {
            (part, Some(whole)) => (format!("a store to {} of {whole}", part.unwrap_or(plain)), None),
            (Some(part), None) => (format!("a store to {part}"), Some(memory(view, whole)?)),
            (None, None) => return None,
        };
        Some(Construct::telling(Aspect::Access, what).within(within).by(through_copy(view, whole, true)))
    };
    view.exprs.iter().filter_map(site).collect()
}
