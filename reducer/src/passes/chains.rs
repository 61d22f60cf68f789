//! Shortens access chains: a variable takes the type of the part of it that is used, and its uses lose that step.

use hlslsmith_hlsl::syntax::ast::*;
use hlslsmith_hlsl::syntax::{build, numeric_type_name};
use hlslsmith_hlsl::types::{Shape, Type};

use super::members::{data_members, references, trim_lists};
use super::values::filled;
use crate::tree::{Edit, Role, Step, View};

pub(super) fn shorten(view: &View) -> Vec<Step> {
    let mut steps = Vec::new();
    for &(variable, role) in &view.variables {
        let mut holders = references(view, variable, role);
        for depth in 0..variable.ty.dimensions.len() {
            steps.push(drop_dimension(view, variable, role, depth, &holders));
            holders = holders.iter().filter_map(|holder| view.access_of(holder)).collect();
        }
        let segment = variable.ty.path.last();
        let is_resource = segment.name.text.contains("Buffer") || segment.name.text.contains("Texture");
        match segment.arguments.as_deref() {
            Some([TemplateArgument::Type(element), ..]) if is_resource => {
                if segment.name.text != "ConstantBuffer" {
                    holders = holders.iter().filter_map(|holder| view.access_of(holder)).collect();
                }
                steps.extend(peel(view, &element.path, &holders).into_iter().map(|(step, _)| step));
            }
            _ => {
                for (mut step, part) in peel(view, &variable.ty.path, &holders) {
                    let ty = TypeName { dimensions: [&variable.ty.dimensions[..], &part.dimensions].concat(), ..part };
                    step.extend(variable.initializer.iter().map(|value| Edit::Expr(value.span, refill(value, &ty))));
                    steps.push(step);
                }
            }
        }
    }
    let mut sizes: Vec<_> =
        view.type_names.iter().filter_map(|ty| Some(ty.dimensions.first()?.as_ref()?.to_string())).collect();
    sizes.sort_unstable();
    sizes.dedup();
    steps.extend(sizes.iter().filter_map(|size| drop_everywhere(view, size.parse().ok()?)));
    steps
}

/// Arrays that are copied or passed whole must lose a dimension together: here, all those of one length.
fn drop_everywhere(view: &View, length: u32) -> Option<Step> {
    let sizes = view.type_names.iter().flat_map(|ty| &ty.dimensions).flatten();
    let mut step: Step =
        sizes.filter(|size| view.text(size.span) == length.to_string()).map(|size| Edit::Remove(size.span)).collect();
    let is_array = |expr: &Expr| matches!(view.type_of(expr), Some((Type::Array(_, own), _)) if own == length);
    let is_shared = step.len() > 1;
    for expr in &view.exprs {
        match &expr.kind {
            ExprKind::Index(array, _) if is_array(array) => step.push(Edit::Expr(expr.span, (**array).clone())),
            ExprKind::List(elements) if is_array(expr) && elements.len().is_multiple_of(length as usize) => {
                step.extend(elements[elements.len() / length as usize..].iter().map(|later| Edit::Remove(later.span)));
            }
            _ => {}
        }
    }
    is_shared.then_some(step)
}

/// An initialiser for a variable whose type has become `ty`.
fn refill(old: &Expr, ty: &TypeName) -> Expr {
    match &old.kind {
        ExprKind::Literal(_) => old.clone(),
        ExprKind::Cast(_, value) if matches!(value.kind, ExprKind::Literal(_)) => {
            build::cast(ty.clone(), (**value).clone())
        }
        _ => filled(ty, 1),
    }
}

/// Replaces the access after each of `holders` that `is_dropped` by the holder itself.
fn skip_accesses(view: &View, holders: &[&Expr], is_dropped: impl Fn(&ExprKind) -> bool) -> Vec<Edit> {
    let skip = |holder: &&Expr| {
        let access = view.access_of(holder).filter(|access| is_dropped(&access.kind))?;
        Some(Edit::Expr(access.span, (*holder).clone()))
    };
    holders.iter().filter_map(skip).collect()
}

fn drop_dimension(view: &View, variable: &Variable, role: Role, depth: usize, holders: &[&Expr]) -> Step {
    let dimension = variable.ty.dimensions[depth].clone();
    let mut step =
        vec![Edit::variable(variable, move |variable| variable.ty.dimensions.retain(|other| *other != dimension))];
    step.extend(skip_accesses(view, holders, |access| matches!(access, ExprKind::Index(..))));
    match &variable.initializer {
        Some(value) if depth > 0 || !matches!(value.kind, ExprKind::List(_)) => {
            let mut ty = variable.ty.clone();
            ty.dimensions.remove(depth);
            step.push(Edit::Expr(value.span, refill(value, &ty)));
        }
        _ if depth == 0 => step.extend(trim_lists(view, variable, role, 1)),
        _ => {}
    }
    step
}

/// The ways to replace the type `path`, which each of `holders` has, by a part of it; each with that part's type.
fn peel(view: &View, path: &Path, holders: &[&Expr]) -> Vec<(Step, TypeName)> {
    let option = |part: TypeName, skips: Vec<Edit>| {
        ([Edit::Path(path.span(), part.clone())].into_iter().chain(skips).collect(), part)
    };
    if let Some(item) = view.struct_named(path) {
        let member = |member: &Variable| {
            let is_named = |access: &ExprKind| matches!(access, ExprKind::Member(_, name) if name.last().name.text == member.name.text);
            let skips = skip_accesses(view, holders, is_named);
            (!skips.is_empty() || holders.is_empty()).then(|| option(member.ty.clone(), skips))
        };
        let base = item.base.iter().map(|base| option(base.clone(), Vec::new()));
        return data_members(item).filter_map(member).chain(base).collect();
    }
    match path.as_name().and_then(numeric_type_name) {
        Some((scalar, Shape::Vector(_))) => vec![option(build::ty(scalar), skip_accesses(view, holders, |_| true))],
        Some((scalar, Shape::Matrix(_, columns))) => {
            let rows = skip_accesses(view, holders, |access| matches!(access, ExprKind::Index(..)));
            let elements = skip_accesses(view, holders, |access| matches!(access, ExprKind::Member(..)));
            vec![option(build::ty(&format!("{scalar}{columns}")), rows), option(build::ty(scalar), elements)]
        }
        _ => Vec::new(),
    }
}
