//! Does without a variable, or gives it a simpler home.

use hlslsmith_hlsl::source::Span;
use hlslsmith_hlsl::syntax::ast::*;
use hlslsmith_hlsl::syntax::build;

use super::values::{filled, is_resource};
use crate::tree::{Edit, Role, Step, View};

/// Puts what was stored in a place where the place is read.
pub(super) fn forward(view: &View) -> Vec<Step> {
    let mut steps = Vec::new();
    for (variable, _) in view.variables.iter().filter(|(_, role)| !matches!(role, Role::Parameter)) {
        let (Some(value), references) = (&variable.initializer, view.references(&variable.name)) else { continue };
        if !references.is_empty() && (references.len() == 1 || view.text(value.span).len() < 40) {
            let is_place = !matches!(value.kind, ExprKind::Literal(_) | ExprKind::Cast(..) | ExprKind::List(_));
            if is_place || !references.iter().any(|reference| view.is_written(reference)) {
                let uses = references.iter().map(|reference| Edit::Expr(reference.span, value.clone()));
                steps.push([Edit::Remove(variable.name.span)].into_iter().chain(uses).collect());
            }
        }
    }
    for block in &view.blocks {
        for (index, stmt) in block.iter().enumerate() {
            let StmtKind::Expr(Expr { kind: ExprKind::Assign(None, place, value), .. }) = &stmt.kind else { continue };
            let rest = block[index + 1..].iter().fold(Span::default(), |rest, later| rest.to(later.span));
            let reads = view
                .exprs_in(rest)
                .filter(|expr| view.text(expr.span) == view.text(place.span) && !view.is_written(expr));
            let reads: Vec<Edit> = reads.map(|read| Edit::Expr(read.span, (**value).clone())).collect();
            if !reads.is_empty() {
                steps.push([Edit::Stmt(stmt.span, Vec::new())].into_iter().chain(reads).collect());
            }
            steps.extend(join(&block[..index], stmt, place, value));
            steps.extend(build_in_place(view, stmt, place, value));
        }
    }
    steps
}

/// `x.m = 1; place = x;` becomes `place.m = 1;`.
fn build_in_place(view: &View, stmt: &Stmt, place: &Expr, value: &Expr) -> Option<Step> {
    let ExprKind::Path(path) = &value.kind else { return None };
    let symbol = view.symbols.get(&path.last().name);
    let (variable, _) = view.variables.iter().find(|(variable, _)| view.symbols.get(&variable.name) == symbol)?;
    let others = view.references(&variable.name).iter().filter(|other| !stmt.span.contains(other.span));
    let edits = [Edit::Stmt(stmt.span, Vec::new()), Edit::Remove(variable.name.span)];
    Some(edits.into_iter().chain(others.map(|other| Edit::Expr(other.span, place.clone()))).collect())
}

/// `T x; ... x = value;` becomes `T x = value;`.
fn join(earlier: &[Stmt], stmt: &Stmt, place: &Expr, value: &Expr) -> Option<Step> {
    let ExprKind::Path(path) = &place.kind else { return None };
    earlier.iter().rev().find_map(|declaration| match &declaration.kind {
        StmtKind::Item(Item::Variable(variable)) if path.as_name() == Some(&variable.name.text) => {
            let joined = Variable { initializer: Some(value.clone()), ..(**variable).clone() };
            Some(vec![Edit::Stmt(stmt.span, vec![joined.into()]), Edit::Stmt(declaration.span, Vec::new())])
        }
        _ => None,
    })
}

/// From a buffer or group memory to `static`, and from there to a local.
pub(super) fn simpler_spaces(view: &View) -> Vec<Step> {
    let mut steps = Vec::new();
    for (item, _) in view.items.iter().filter(|(_, role)| matches!(role, Role::Global)) {
        match item {
            Item::ConstantBlock(block) => {
                let member = |member: &Item| {
                    if let Item::Variable(it) = member { as_static(it, it.ty.clone()).into() } else { member.clone() }
                };
                steps.push(vec![Edit::Items(block.name.span, block.members.iter().map(member).collect())]);
            }
            Item::Variable(variable) => {
                let ty = held_type(variable);
                steps.extend(as_local(view, variable, &ty));
                if !variable.modifiers.contains(&Modifier::Static) {
                    steps.push(vec![Edit::Items(variable.name.span, vec![as_static(variable, ty).into()])]);
                }
            }
            _ => {}
        }
    }
    steps
}

/// The type of a plain variable that is used as `variable` is.
fn held_type(variable: &Variable) -> TypeName {
    let segment = variable.ty.path.last();
    let mut ty = match (segment.name.text.as_str(), segment.arguments.as_deref()) {
        ("ConstantBuffer", Some([TemplateArgument::Type(element)])) => element.clone(),
        (name, Some([TemplateArgument::Type(element)])) if name.ends_with("Buffer") => build::array(element.clone(), 2),
        _ => return variable.ty.clone(),
    };
    ty.dimensions.splice(0..0, variable.ty.dimensions.iter().cloned());
    ty
}

fn as_static(variable: &Variable, ty: TypeName) -> Variable {
    let initializer = variable.initializer.clone().or_else(|| Some(filled(&ty, 1)));
    Variable { modifiers: vec![Modifier::Static], ty, name: variable.name.clone(), initializer, ..Variable::default() }
}

/// Moves a global into the one function that uses it, or else into the entry point.
fn as_local(view: &View, variable: &Variable, ty: &TypeName) -> Option<Step> {
    let references = view.references(&variable.name);
    let holds_all = |function: &&Function| {
        let extent = function.body.iter().flatten().fold(Span::default(), |extent, stmt| extent.to(stmt.span));
        if references.is_empty() {
            view.is_entry(function)
        } else {
            references.iter().all(|it| extent.contains(it.span))
        }
    };
    let function = view.functions().map(|(function, _)| function).find(holds_all)?;
    let local = Stmt::from(Variable { modifiers: Vec::new(), ..as_static(variable, ty.clone()) });
    let insert = move |function: &mut Function| function.body.iter_mut().for_each(|body| body.insert(0, local.clone()));
    (!is_resource(ty)).then(|| vec![Edit::Items(variable.name.span, Vec::new()), Edit::function(function, insert)])
}

/// Uses an earlier variable of the same type, or an earlier struct, in the place of another.
pub(super) fn merge(view: &View) -> Vec<Step> {
    /// How far back a twin is looked for.
    const REACH: usize = 4;
    let mut steps = Vec::new();
    let variables: Vec<_> = view
        .variables
        .iter()
        .map(|&(variable, role)| (variable, matches!(role, Role::Member(_)), variable.ty.to_string()))
        .collect();
    for (index, (variable, is_member, ty)) in variables.iter().enumerate() {
        let is_twin = |other: &&(&Variable, bool, String)| {
            other.1 == *is_member && other.2.trim_start_matches("RW") == ty.trim_start_matches("RW")
        };
        for (twin, ..) in variables[..index].iter().rev().filter(is_twin).take(REACH) {
            steps.extend([redirect(view, variable, twin), redirect(view, twin, variable)]);
        }
    }
    let structs: Vec<_> = view.structs().collect();
    for (index, item) in structs.iter().enumerate() {
        for twin in structs[..index].iter().rev().take(REACH) {
            let uses = view.uses(&item.name).map(|path| Edit::Path(path.span(), build::ty(&twin.name.text)));
            steps.push([Edit::Remove(item.name.span)].into_iter().chain(uses).collect());
        }
    }
    steps
}

fn redirect(view: &View, from: &Variable, to: &Variable) -> Step {
    let path = Path::from(to.name.clone());
    let edit = |reference: &&Expr| match &reference.kind {
        ExprKind::Member(object, _) => Edit::Expr(reference.span, build::member((**object).clone(), path.clone())),
        _ => Edit::Expr(reference.span, build::name(path.clone())),
    };
    [Edit::Remove(from.name.span)].into_iter().chain(view.references(&from.name).iter().map(edit)).collect()
}
