//! Strips what is written round a declaration: attributes, modifiers, registers, widths and initialisers.

use hlslsmith_hlsl::syntax::ast::*;
use hlslsmith_hlsl::syntax::build;

use crate::tree::{Edit, Step, View};

pub(super) fn strip(view: &View) -> Vec<Step> {
    let mut steps: Vec<Step> = Vec::new();
    for attribute in &view.attributes {
        match (attribute.name.text.as_str(), &attribute.arguments[..]) {
            // A compiler may crash before it misses this, but the shader would be no shader.
            ("numthreads", counts) => {
                let many = counts.iter().filter(|count| view.text(count.span) != "1");
                steps.extend(many.map(|count| vec![Edit::Expr(count.span, build::int(1))]));
            }
            _ => steps.push(vec![Edit::Remove(attribute.name.span)]),
        }
    }
    let mut edits: Vec<Edit> = view.variables.iter().flat_map(|(variable, _)| of_variable(view, variable)).collect();
    for (item, _) in &view.items {
        match item {
            Item::Function(function) => {
                for &modifier in &function.modifiers {
                    edits.push(Edit::function(function, move |it| it.modifiers.retain(|other| *other != modifier)));
                }
                edits.extend(function.is_const.then(|| Edit::function(function, |it| it.is_const = false)));
            }
            Item::Struct(item) if item.is_class => edits.push(Edit::structure(item, |it| it.is_class = false)),
            Item::ConstantBlock(block) if block.register.is_some() => {
                let bare = ConstantBlock { register: None, ..(**block).clone() };
                edits.push(Edit::Items(block.name.span, vec![bare.into()]));
            }
            Item::Enum(item) if item.is_scoped || item.underlying.is_some() => {
                let bare = Enum { is_scoped: false, underlying: None, ..(**item).clone() };
                edits.push(Edit::Items(item.name.span, vec![bare.into()]));
            }
            _ => {}
        }
    }
    steps.extend(edits.into_iter().map(|edit| vec![edit]));
    // All or none: HLSL does not say where the other members of a block go when only some have an offset.
    let packed = view.variables.iter().filter(|(variable, _)| variable.pack_offset.is_some());
    let unpack: Step = packed.map(|(variable, _)| Edit::variable(variable, |it| it.pack_offset = None)).collect();
    steps.extend((!unpack.is_empty()).then_some(unpack));
    steps
}

fn of_variable(view: &View, variable: &Variable) -> Vec<Edit> {
    let mut edits = Vec::new();
    // Without `static` a global is a uniform, whose initialiser means nothing.
    let is_initialized_global = variable.initializer.is_some() && view.symbols.local(&variable.name).is_none();
    for &modifier in variable.modifiers.iter().filter(|it| **it != Modifier::Static || !is_initialized_global) {
        edits.push(Edit::variable(variable, move |it| it.modifiers.retain(|other| *other != modifier)));
        if modifier == Modifier::InOut {
            let to_out = |it: &mut Variable| {
                it.modifiers.iter_mut().filter(|it| **it == Modifier::InOut).for_each(|it| *it = Modifier::Out)
            };
            edits.push(Edit::variable(variable, to_out));
        }
    }
    let mut offer =
        |is_present: bool, clear: fn(&mut Variable)| edits.extend(is_present.then(|| Edit::variable(variable, clear)));
    offer(variable.register.is_some(), |it| it.register = None);

    offer(variable.bit_width.is_some(), |it| it.bit_width = None);
    offer(variable.initializer.is_some(), |it| it.initializer = None);
    // Only the checker can tell whether a stage needs the semantic.
    offer(variable.semantic.is_some() && view.draft.is_checked(), |it| it.semantic = None);
    edits
}
