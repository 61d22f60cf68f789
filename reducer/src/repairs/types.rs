//! Puts the plainest type of its kind in the place of another.

use hlslsmith_hlsl::library::ClassId;
use hlslsmith_hlsl::syntax::ast::*;
use hlslsmith_hlsl::syntax::{build, numeric_type_name};

use super::{Aspect, Construct, Site};
use crate::passes::rename::Namer;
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
                // A reduced case keeps a function template only if the bug needs it, and its arguments may be deduced.
                let has_template = view.functions().any(|(function, _)| function.template.is_some());
                match has_template || view.items.iter().any(is_aliased) || arguments.any(is_argument) {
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

/// What compilers store in another form than they compute with, bases, and the keyword `class`.
pub(super) fn members(view: &View) -> Vec<Site> {
    let as_words = |path: &&Path| {
        let shape = path.as_name().filter(|name| numeric_type_name(name).is_some())?.strip_prefix("bool")?;
        Some(Edit::Path(path.span(), build::ty(&format!("uint{shape}"))))
    };
    let fields = view.variables.iter().filter(|(variable, _)| variable.bit_width.is_some());
    let classes = view.structs().filter(|item| item.is_class);
    let steps: [(&str, Step); 4] = [
        ("a derived struct", view.structs().filter_map(|item| without_base(view, item)).collect()),
        ("a bool", view.paths.iter().filter_map(as_words).collect()),
        ("a bit-field", fields.map(|(variable, _)| Edit::variable(variable, |it| it.bit_width = None)).collect()),
        ("a `class`", classes.map(|item| Edit::structure(item, |it| it.is_class = false)).collect()),
    ];
    let present = steps.into_iter().filter(|(_, step)| !step.is_empty());
    present.map(|(what, step)| Construct::new(Aspect::Type, what).by([step])).collect()
}

/// The data members of all its bases become its own.
fn without_base(view: &View, item: &Struct) -> Option<Edit> {
    let bases = std::iter::successors(Some(item), |derived| view.struct_named(&derived.base.as_ref()?.path));
    let bases = Vec::from_iter(bases.skip(1).take(view.items.len()));
    let inherited = Vec::from_iter(bases.iter().rev().flat_map(|base| base.members.iter().flatten()).cloned());
    let change = move |it: &mut Struct| {
        it.base = None;
        it.members.get_or_insert_default().splice(0..0, inherited.iter().cloned());
    };
    (!bases.is_empty()).then(|| Edit::structure(item, change))
}

/// A compiler may take a struct for the built-in class that has its name.
pub(super) fn borrowed_names(view: &View) -> Vec<Site> {
    let site = |item: &Struct| {
        let rename =
            Edit::Rename(view.symbols.get(&item.name)?, item.name.clone(), Namer::new(&view.draft.code).next("SRQ"));
        Some(Construct::telling(Aspect::Type, "a struct named like a built-in class").by([vec![rename]]))
    };
    view.structs().filter(|item| ClassId::named(&item.name.text).is_some()).filter_map(site).collect()
}

/// Push constants become a constant buffer.
pub(super) fn push_constants(view: &View) -> Vec<Site> {
    let site = |(variable, _): &(&Variable, _)| {
        let attribute = variable.attributes.iter().find(|it| it.name.text == "vk::push_constant")?;
        let change = |it: &mut Variable| {
            if it.ty.path.last().name.text != "ConstantBuffer" {
                it.ty = build::template("ConstantBuffer", vec![TemplateArgument::Type(it.ty.clone())]).into();
            }
        };
        let step = vec![Edit::Remove(attribute.name.span), Edit::variable(variable, change)];
        Some(Construct::new(Aspect::Access, "a push constant").by([step]))
    };
    view.variables.iter().filter_map(site).collect()
}
