//! Replaces types by plainer ones.

use hlslsmith_hlsl::syntax::ast::*;
use hlslsmith_hlsl::syntax::walk::VisitMut;
use hlslsmith_hlsl::syntax::{build, numeric_type_name};
use hlslsmith_hlsl::types::Shape;

use crate::tree::{Edit, Step, View};

pub(super) fn aliases(view: &View) -> Vec<Step> {
    view.items.iter().filter_map(|(item, _)| written_out(view, item)).collect()
}

/// Replaces an alias by what it stands for, and an enum by numbers.
pub(crate) fn written_out(view: &View, item: &Item) -> Option<Step> {
    let (name, ty, values) = match item {
        Item::Alias(alias) if alias.template.is_none() => (&alias.name, alias.ty.clone(), &[][..]),
        Item::Enum(item) => (&item.name, item.underlying.clone().unwrap_or_else(|| build::ty("int")), &item.values[..]),
        _ => return None,
    };
    let mut step = vec![Edit::Remove(name.span)];
    step.extend(view.uses(name).map(|path| Edit::Path(path.span(), ty.clone())));
    for (index, (name, value)) in values.iter().enumerate() {
        let value = value.clone().unwrap_or_else(|| build::int(index as i64));
        step.extend(view.references(name).iter().map(|reference| Edit::Expr(reference.span, value.clone())));
    }
    Some(step)
}

fn plainer(name: &str) -> Vec<String> {
    let Some((scalar, shape)) = numeric_type_name(name) else { return Vec::new() };
    let suffix = &name[scalar.len()..];
    let mut names = vec!["int".into(), scalar.into(), format!("int{suffix}")];
    names.extend(
        matches!(shape, Shape::Matrix(..)).then(|| format!("float{suffix}")).filter(|it| it.len() < name.len()),
    );
    names.dedup();
    names.retain(|other| other != name);
    names
}

/// Types that must agree change together; then each use of a type changes alone.
pub(super) fn simpler(view: &View) -> Vec<Step> {
    let mut names: Vec<&str> = view.paths.iter().filter_map(|path| path.as_name()).collect();
    names.sort_unstable();
    names.dedup();
    let mut steps: Vec<Step> = Vec::new();
    for name in names {
        steps.extend(plainer(name).iter().map(|new| everywhere(view, name, new)));
    }
    for path in &view.paths {
        let segment = path.last();
        let options = match (segment.name.text.as_str(), segment.arguments.as_deref()) {
            ("vector" | "matrix", Some([TemplateArgument::Type(scalar), sizes @ ..])) => {
                let size = |size: &TemplateArgument| {
                    if let TemplateArgument::Value(size) = size { size.to_string() } else { String::new() }
                };
                vec![format!("{scalar}{}", sizes.iter().map(size).collect::<Vec<_>>().join("x"))]
            }
            ("RWStructuredBuffer" | "StructuredBuffer" | "ConstantBuffer" | "RWBuffer" | "Buffer", _) => Vec::new(),
            (name, Some([_])) if name.starts_with("Texture") => vec![name.into()],
            (name, _) if view.struct_named(path).is_some() && !name.is_empty() => vec!["int".into()],
            (name, _) => plainer(name),
        };
        steps.extend(options.iter().map(|new| vec![Edit::Path(path.span(), build::ty(new))]));
    }
    steps
}

/// Where a vector or a matrix becomes a scalar, its constructors and subscripts go too.
fn everywhere(view: &View, old: &str, new: &str) -> Step {
    let is_old = |path: &Path| path.as_name() == Some(old);
    let mut step: Step =
        view.paths.iter().filter(|path| is_old(path)).map(|path| Edit::Path(path.span(), build::ty(new))).collect();
    let is_scalar = |name| matches!(numeric_type_name(name), Some((_, Shape::Scalar)));
    if is_scalar(old) || !is_scalar(new) {
        return step;
    }
    let has_old_type = |expr: &Expr| view.type_of(expr).is_some_and(|(ty, types)| types.name(ty) == old);
    for expr in &view.exprs {
        let part = match &expr.kind {
            ExprKind::Call(callee, arguments) if matches!(&callee.kind, ExprKind::Path(path) if is_old(path)) => {
                arguments.first()
            }
            ExprKind::List(elements) if has_old_type(expr) => elements.first(),
            ExprKind::Member(object, _) | ExprKind::Index(object, _) if has_old_type(object) => Some(&**object),
            _ => None,
        };
        step.extend(part.map(|part| Edit::Expr(expr.span, part.clone())));
    }
    step
}

/// Writes out each use of an alias template.
pub(super) fn alias_templates(view: &View) -> Vec<Step> {
    let mut steps = Vec::new();
    for (item, _) in &view.items {
        let Item::Alias(alias) = item else { continue };
        let Some(parameters) = &alias.template else { continue };
        let instance = |path: &Path| {
            let mut ty = alias.ty.clone();
            Binder { parameters, arguments: path.last().arguments.as_deref().unwrap_or_default() }.type_name(&mut ty);
            Edit::Path(path.span(), ty)
        };
        steps.push([Edit::Remove(alias.name.span)].into_iter().chain(view.uses(&alias.name).map(instance)).collect());
    }
    steps
}

/// Puts template arguments in the place of their parameters.
struct Binder<'a> {
    parameters: &'a [TemplateParameter],
    arguments: &'a [TemplateArgument],
}

impl<'a> Binder<'a> {
    fn argument(&self, path: &Path) -> Option<&'a TemplateArgument> {
        let index = self.parameters.iter().position(|parameter| path.as_name() == Some(&parameter.name.text))?;
        self.arguments.get(index).or(self.parameters[index].default.as_ref())
    }
}

impl VisitMut for Binder<'_> {
    fn type_name(&mut self, ty: &mut TypeName) {
        let Some(TemplateArgument::Type(given)) = self.argument(&ty.path) else { return self.walk_type_name(ty) };
        ty.dimensions.iter_mut().for_each(|dimension| self.walk_optional(dimension));
        ty.path.clone_from(&given.path);
        ty.dimensions.extend_from_slice(&given.dimensions);
    }

    fn expr(&mut self, expr: &mut Expr) {
        match &expr.kind {
            ExprKind::Path(path) if let Some(TemplateArgument::Value(given)) = self.argument(path) => {
                expr.clone_from(given)
            }
            _ => self.walk_expr(expr),
        }
    }
}
