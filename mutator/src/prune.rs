//! Drops the functions that nothing names. A shader's includes bring hundreds, and a mutation in one would be wasted.

use hlslsmith_hlsl::options::Options;
use hlslsmith_hlsl::syntax::ast::{Expr, ExprKind, File, Item, Literal, Modifier, Name};
use hlslsmith_hlsl::syntax::walk::Visit;
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) fn unused_functions(file: &mut File, options: &Options) {
    let (mut optional, mut names) = (FxHashMap::<&str, Vec<&Item>>::default(), Names::default());
    names.add(&options.entry);
    for item in flattened(&file.items) {
        match optional_name(item) {
            Some(name) => optional.entry(name).or_default().push(item),
            None => names.item(item),
        }
    }
    while let Some(name) = names.unfollowed.pop() {
        optional.remove(name).into_iter().flatten().for_each(|item| names.item(item));
    }
    let unused = optional.into_keys().map(String::from).collect();
    remove(&mut file.items, &unused);
}

fn flattened<'a>(items: &'a [Item]) -> Vec<&'a Item> {
    let inside = |item: &'a Item| match item {
        Item::Namespace(namespace) => flattened(&namespace.items),
        _ => vec![item],
    };
    items.iter().flat_map(inside).collect()
}

/// The name of a function that is only needed if something names it.
fn optional_name(item: &Item) -> Option<&str> {
    let Item::Function(function) = item else { return None };
    let is_root = function.modifiers.contains(&Modifier::Export)
        || function.attributes.iter().any(|attribute| attribute.name.text.eq_ignore_ascii_case("shader"));
    let name = function.name.last().name.text.as_str();
    (!is_root && function.name.segments.len() == 1 && !name.starts_with("operator")).then_some(name)
}

fn remove(items: &mut Vec<Item>, unused: &FxHashSet<String>) {
    items.retain(|item| optional_name(item).is_none_or(|name| !unused.contains(name)));
    for item in items {
        if let Item::Namespace(namespace) = item {
            remove(&mut namespace.items, unused);
        }
    }
}

#[derive(Default)]
struct Names<'a> {
    seen: FxHashSet<&'a str>,
    unfollowed: Vec<&'a str>,
}

impl<'a> Names<'a> {
    fn add(&mut self, name: &'a str) {
        self.unfollowed.extend(self.seen.insert(name).then_some(name));
    }
}

impl<'a> Visit<'a> for Names<'a> {
    fn name(&mut self, name: &'a Name) {
        self.add(&name.text);
    }

    /// A hull shader names its patch function in a string.
    fn expr(&mut self, expr: &'a Expr) {
        match &expr.kind {
            ExprKind::Literal(Literal::String(text)) => self.add(text),
            _ => self.walk_expr(expr),
        }
    }
}
