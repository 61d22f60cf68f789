//! Makes structs and arrays smaller, with the initialiser lists that fill them.

use hlslsmith_hlsl::syntax::ast::*;
use hlslsmith_hlsl::syntax::build;
use hlslsmith_hlsl::types::{Type, Types};

use crate::tree::{Edit, Role, Step, View};

pub(super) fn data_members(item: &Struct) -> impl Iterator<Item = &Variable> {
    let variables = item
        .members
        .iter()
        .flatten()
        .filter_map(|member| if let Item::Variable(it) = member { Some(&**it) } else { None });
    variables.filter(|variable| !variable.modifiers.contains(&Modifier::Static))
}

/// The references to a variable. Of a member, those are left out whose object is known to be another struct.
pub(super) fn references<'a>(view: &View<'a>, variable: &Variable, role: Role) -> Vec<&'a Expr> {
    let is_own = |reference: &&Expr| match (&reference.kind, role) {
        (ExprKind::Member(object, _), Role::Member(_)) => match view.type_of(object) {
            Some((Type::Struct(id), types)) => {
                let namesake =
                    types[id].members.iter().find(|it| it.name == variable.name.text && it.bit_fields.is_empty());
                namesake.is_none_or(|member| member.span.contains(variable.name.span))
            }
            Some((Type::Numeric(..), _)) => false,
            _ => true,
        },
        (ExprKind::Member(..), _) => false,
        _ => true,
    };
    view.references(&variable.name).iter().copied().filter(is_own).collect()
}

/// Drops a data member, a member of a cbuffer, a base or a value of an enum.
pub(super) fn drop(view: &View) -> Vec<Step> {
    let mut steps = Vec::new();
    for &(variable, role) in view.variables.iter().filter(|(_, role)| matches!(role, Role::Member(_) | Role::Constant))
    {
        let is_used = || references(view, variable, role).iter().any(|it| matches!(it.kind, ExprKind::Member(..)));
        if view.draft.is_checked() || !is_used() {
            steps.push(
                [Edit::Remove(variable.name.span)].into_iter().chain(trim_lists(view, variable, role, 0)).collect(),
            );
        }
    }
    for (item, _) in &view.items {
        if let Item::Enum(item) = item {
            steps.extend(item.values.iter().map(|(name, _)| vec![Edit::Remove(name.span)]));
        }
    }
    steps
}

/// Copies a base into the struct that derives from it, and replaces a struct of one member by that member's type.
pub(super) fn flatten(view: &View) -> Vec<Step> {
    let mut steps = Vec::new();
    for item in view.structs().filter(|item| item.members.is_some()) {
        let base = item.base.as_ref().and_then(|base| view.struct_named(&base.path));
        if item.base.is_some() {
            steps.push(vec![Edit::structure(item, |item| item.base = None)]);
        }
        if let Some(base) = base.cloned() {
            if item.members.as_ref().is_some_and(Vec::is_empty) {
                steps.push(replace_type(view, item, &build::ty(&base.name.text)));
            }
            steps.push(vec![Edit::structure(item, move |item| {
                item.base.clone_from(&base.base);
                item.members = Some(base.members.iter().chain(&item.members).flatten().cloned().collect());
            })]);
        } else if let [only] = data_members(item).collect::<Vec<_>>()[..] {
            let mut step = replace_type(view, item, &only.ty);
            for reference in references(view, only, Role::Member(item)) {
                step.extend(if let ExprKind::Member(object, _) = &reference.kind {
                    Some(Edit::Expr(reference.span, (**object).clone()))
                } else {
                    None
                });
            }
            steps.push(step);
        }
    }
    steps
}

fn replace_type(view: &View, item: &Struct, ty: &TypeName) -> Step {
    let uses = view.uses(&item.name).map(|path| Edit::Path(path.span(), ty.clone()));
    [Edit::Remove(item.name.span)].into_iter().chain(uses).collect()
}

fn length(dimension: &Option<Expr>) -> Option<u64> {
    if let ExprKind::Literal(Literal::Int { value, .. }) = dimension.as_ref()?.kind { Some(value) } else { None }
}

/// Shortens one dimension, and pulls the constant indices into it back within bounds.
pub(super) fn shrink_arrays(view: &View) -> Vec<Step> {
    let mut steps = Vec::new();
    for &(variable, role) in &view.variables {
        for (depth, dimension) in variable.ty.dimensions.iter().enumerate() {
            let (Some(old), Some(size)) = (length(dimension), dimension) else { continue };
            let mut lengths = vec![1, 2, old / 2, old.saturating_sub(1)];
            lengths.sort_unstable();
            lengths.dedup();
            for new in lengths.into_iter().filter(|&new| (1..old).contains(&new) && (new + 1 < old || old <= 8)) {
                let mut step = vec![Edit::Expr(size.span, build::int(new as i64))];
                for reference in references(view, variable, role) {
                    let access =
                        std::iter::successors(view.access_of(reference), |inner| view.access_of(inner)).nth(depth);
                    if let Some(Expr { kind: ExprKind::Index(_, index), .. }) = access
                        && length(&Some((**index).clone())).is_some_and(|index| index >= new)
                    {
                        step.push(Edit::Expr(index.span, build::int(new as i64 - 1)));
                    }
                }
                step.extend(if depth == 0 { trim_lists(view, variable, role, new as usize) } else { Vec::new() });
                steps.push(step);
            }
        }
    }
    // Arrays that are copied or passed whole must shrink together.
    let sizes = view.type_names.iter().flat_map(|ty| &ty.dimensions);
    for new in [1, 2] {
        let larger = sizes.clone().filter(|size| length(size).is_some_and(|old| old > new)).flatten();
        steps.push(larger.map(|size| Edit::Expr(size.span, build::int(new as i64))).collect());
    }
    steps.retain(|step| !step.is_empty());
    steps
}

/// Removes from initialiser lists what filled `variable` past its first `kept` elements.
pub(super) fn trim_lists(view: &View, variable: &Variable, role: Role, kept: usize) -> Vec<Edit> {
    let is_list = |expr: &Expr| matches!(expr.kind, ExprKind::List(_));
    let mut edits = Vec::new();
    for list in view.exprs.iter().filter(|expr| is_list(expr) && !view.parent(expr).is_some_and(is_list)) {
        let Some((ty, types)) = view.type_of(list) else { continue };
        let mut mask = Mask { types, variable, kept, is_member: matches!(role, Role::Member(_)), keeps: Vec::new() };
        match variable.initializer.as_ref().is_some_and(|own| own.span == list.span) {
            true => mask.cut(ty),
            false => mask.add(ty),
        }
        remove_masked(view, list, &mut mask.keeps.as_slice(), &mut edits);
    }
    edits
}

fn remove_masked(view: &View, element: &Expr, keeps: &mut &[bool], edits: &mut Vec<Edit>) {
    if let ExprKind::List(inner) = &element.kind {
        return inner.iter().for_each(|inner| remove_masked(view, inner, keeps, edits));
    }
    let count = view.type_of(element).map_or(1, |(ty, types)| flattened(types, ty));
    if keeps.split_off(..count).is_some_and(|own| !own.is_empty() && !own.contains(&true)) {
        edits.push(Edit::Remove(element.span));
    }
}

fn flattened(types: &Types, ty: Type) -> usize {
    match ty {
        Type::Array(element, length) => flattened(types, types[element]) * length as usize,
        Type::Struct(id) => types[id].members.iter().map(|it| flattened(types, it.ty).max(it.bit_fields.len())).sum(),
        _ => types.stored_scalars(ty) as usize,
    }
}

/// For each flattened scalar of a type, whether it stays.
struct Mask<'a> {
    types: &'a Types,
    variable: &'a Variable,
    is_member: bool,
    kept: usize,
    keeps: Vec<bool>,
}

impl Mask<'_> {
    /// Adds the scalars of the variable itself, whose type is `ty`.
    fn cut(&mut self, ty: Type) {
        let element = if let Type::Array(element, _) = ty { flattened(self.types, self.types[element]) } else { 1 };
        self.keeps.extend((0..flattened(self.types, ty)).map(|index| index < self.kept * element));
    }

    fn add(&mut self, ty: Type) {
        let (types, name) = (self.types, &self.variable.name);
        match ty {
            Type::Array(element, length) => (0..length).for_each(|_| self.add(types[element])),
            Type::Struct(id) if self.is_member => {
                for member in &types[id].members {
                    match member.bit_fields.as_slice() {
                        [] if !member.is_base && member.span.contains(name.span) => self.cut(member.ty),
                        [] => self.add(member.ty),
                        fields => self.keeps.extend(fields.iter().map(|field| field.name != name.text)),
                    }
                }
            }
            _ => self.keeps.extend(std::iter::repeat_n(true, flattened(types, ty))),
        }
    }
}
