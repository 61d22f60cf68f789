//! Puts the plainest type of its kind in the place of another.

use hlslsmith_hlsl::syntax::ast::*;
use hlslsmith_hlsl::syntax::{build, numeric_type_name};

use super::{Aspect, Construct, Site};
use crate::passes::types::written_out;
use crate::tree::{Edit, Step, View};

/// Aliases and enums.
pub(super) fn names(view: &View) -> Vec<Site> {
    let is_named = |ty: &TypeName, name: &Name| ty.path.last().name.text == name.text;
    let site = |(item, _): &(&Item, _)| {
        let construct = match item {
            Item::Enum(item) => {
                let is_aliased =
                    |(other, _): &(&Item, _)| matches!(other, Item::Alias(it) if is_named(&it.ty, &item.name));
                let is_argument = |argument: &TemplateArgument| matches!(argument, TemplateArgument::Type(ty) if is_named(ty, &item.name));
                let mut arguments =
                    view.paths.iter().flat_map(|path| &path.segments).flat_map(|it| &it.arguments).flatten();
                match view.items.iter().any(is_aliased) || arguments.any(is_argument) {
                    true => Construct::telling(Aspect::Type, "an enum behind an alias or a template parameter"),
                    false => Construct::new(Aspect::Type, "an enum"),
                }
            }
            Item::Alias(alias) => {
                match view.variables.iter().any(|(it, _)| it.bit_width.is_some() && is_named(&it.ty, &alias.name)) {
                    true => Construct::telling(Aspect::Type, "a bit-field whose type is an alias"),
                    false => Construct::new(Aspect::Type, "an alias"),
                }
            }
            _ => return None,
        };
        Some(construct.by([written_out(view, item)?]))
    };
    view.items.iter().filter_map(site).collect()
}

/// What compilers store in another form than they compute with, and the keyword `class`.
pub(super) fn members(view: &View) -> Vec<Site> {
    let as_words = |path: &&Path| {
        let shape = path.as_name().filter(|name| numeric_type_name(name).is_some())?.strip_prefix("bool")?;
        Some(Edit::Path(path.span(), build::ty(&format!("uint{shape}"))))
    };
    let fields = view.variables.iter().filter(|(variable, _)| variable.bit_width.is_some());
    let classes = view.structs().filter(|item| item.is_class);
    let steps: [(&str, Step); 3] = [
        ("a bool", view.paths.iter().filter_map(as_words).collect()),
        ("a bit-field", fields.map(|(variable, _)| Edit::variable(variable, |it| it.bit_width = None)).collect()),
        ("a `class`", classes.map(|item| Edit::structure(item, |it| it.is_class = false)).collect()),
    ];
    let present = steps.into_iter().filter(|(_, step)| !step.is_empty());
    present.map(|(what, step)| Construct::new(Aspect::Type, what).by([step])).collect()
}
