//! Drops whole declarations.

use hlslsmith_hlsl::syntax::ast::*;
use rustc_hash::FxHashMap;

use crate::tree::{Edit, Role, Step, View, item_span};

fn declared_name(item: &Item) -> Option<&Name> {
    match item {
        Item::Variable(variable) => Some(&variable.name),
        Item::Function(function) => Some(&function.name.last().name),
        Item::Struct(item) => Some(&item.name),
        Item::Enum(item) => Some(&item.name),
        Item::Alias(alias) => Some(&alias.name),
        Item::ConstantBlock(block) => Some(&block.name),
        Item::Namespace(_) | Item::UsingNamespace(_) | Item::Using(_) | Item::StaticAssert(..) => None,
    }
}

/// Those that nothing names, and those of which names cannot tell: overloads, prototypes, operators, `using`.
pub(super) fn unused(view: &View) -> Vec<Step> {
    let is_data =
        |item: &Item, role: &Role| matches!((item, role), (Item::Variable(_), Role::Member(_) | Role::Constant));
    let items = view.items.iter().filter(|(item, role)| !is_data(item, role) && !matches!(role, Role::Local));
    let mut counts = FxHashMap::<&str, u32>::default();
    items
        .clone()
        .filter_map(|(item, _)| declared_name(item))
        .for_each(|name| *counts.entry(&name.text).or_default() += 1);
    let may_go = |item: &Item| match (item, declared_name(item)) {
        (Item::Namespace(namespace), _) => namespace.items.is_empty(),
        (Item::Variable(variable), _)
            if view.references(&variable.name).is_empty() && view.uses(&variable.name).next().is_none() =>
        {
            true
        }
        (_, Some(name)) => {
            let is_unused = view.symbols.get(name).is_some_and(|symbol| view.sweeper.is_unused(symbol));
            is_unused || counts[name.text.as_str()] > 1 || name.text.starts_with("operator")
        }
        (_, None) => true,
    };
    items.filter(|(item, _)| may_go(item)).map(|(item, _)| vec![Edit::Remove(item_span(item))]).collect()
}

/// Moves what a namespace holds out of it.
pub(super) fn namespaces(view: &View) -> Vec<Step> {
    let all = || view.items.iter().filter_map(|(item, _)| if let Item::Namespace(it) = item { Some(it) } else { None });
    let dissolve = |namespace: &Namespace| {
        let name = &namespace.name.text;
        let parts = all().filter(|part| part.name.text == *name);
        let mut step: Step = parts.map(|part| Edit::Items(part.name.span, part.items.clone())).collect();
        let owners = view.functions().map(|(function, _)| &function.name);
        for path in
            view.paths.iter().copied().chain(owners).filter(|path| path.segments.iter().any(|it| it.name.text == *name))
        {
            let mut shorter = path.clone();
            shorter.segments.retain(|segment| segment.name.text != *name);
            let is_empty = shorter.segments.is_empty();
            let is_using =
                || view.items.iter().any(|(item, _)| matches!(item, Item::Using(used) if used.span() == path.span()));
            step.push(if is_empty || is_using() {
                Edit::Remove(path.span())
            } else {
                Edit::Path(path.span(), shorter.into())
            });
        }
        step
    };
    all().map(dissolve).collect()
}
