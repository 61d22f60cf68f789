//! Finds the code that the check never looked at: templates that nothing instantiates.

use std::ptr;

use rustc_hash::FxHashSet;

use crate::check::Checker;
use crate::features::Feature;
use crate::source::Span;
use crate::syntax::ast::{self, Item};
use crate::syntax::walk::Visit;

impl Checker<'_> {
    /// The span of each such declaration, without those inside another.
    pub(in crate::check) fn unchecked(&self, file: &ast::File) -> Vec<Span> {
        let declarations = &self.declarations;
        let instantiated: FxHashSet<_> = declarations.function_instances.keys().map(|(id, _)| *id).collect();
        let (mut seen, mut skipped) = (FxHashSet::default(), FxHashSet::default());
        for (id, function) in declarations.functions.iter() {
            let is_checked = match function.definition {
                Some(_) => function.is_checked,
                None => self.plain_callee(id).is_some() || instantiated.contains(&id),
            };
            let syntaxes = [function.syntax].into_iter().chain(function.definition.map(|(syntax, _)| syntax));
            if is_checked { &mut seen } else { &mut skipped }.extend(syntaxes.map(ptr::from_ref));
        }
        // Each instance of a struct template declares its methods anew, and one check of a method is enough.
        skipped.retain(|function| !seen.contains(function));
        let has = |feature| self.features.contains(feature);
        if skipped.is_empty() && !has(Feature::StructTemplate) && !has(Feature::AliasTemplate) {
            return Vec::new();
        }
        let aliases = declarations.alias_instances.keys().map(|(alias, ..)| *alias).collect();
        let mut finder = Finder { skipped, aliases, structs: &declarations.defined_templates, found: Vec::new() };
        finder.file(file);
        finder.found
    }
}

struct Finder<'c> {
    skipped: FxHashSet<*const ast::Function>,
    /// The templates that have an instance.
    aliases: FxHashSet<*const ast::Alias>,
    structs: &'c FxHashSet<*const ast::Struct>,
    found: Vec<Span>,
}

impl<'a> Visit<'a> for Finder<'_> {
    fn item(&mut self, item: &'a Item) {
        let is_unchecked = match item {
            Item::Function(function) => self.skipped.contains(&ptr::from_ref(&**function)),
            Item::Alias(alias) => alias.template.is_some() && !self.aliases.contains(&ptr::from_ref(&**alias)),
            Item::Struct(it) => {
                it.template.is_some() && it.members.is_some() && !self.structs.contains(&ptr::from_ref(&**it))
            }
            _ => false,
        };
        if !is_unchecked {
            return self.walk_item(item);
        }
        let mut extent = Extent(Span::default());
        extent.item(item);
        self.found.push(extent.0);
    }

    fn expr(&mut self, _: &'a ast::Expr) {}
}

struct Extent(Span);

impl Visit<'_> for Extent {
    fn span(&mut self, span: &Span) {
        self.0 = self.0.to(*span);
    }
}
