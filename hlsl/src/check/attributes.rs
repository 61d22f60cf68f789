//! Reading attributes, and recording what those of inline SPIR-V ask of the module.

use super::{Checker, Result, error, unsupported};
use crate::features::Feature;
use crate::program::Decoration;
use crate::syntax::ast;

/// The `vk::` attributes that have a meaning here. Any other would change the module in a way that we cannot follow.
const KNOWN: &[&str] = &[
    "aliased_pointer",
    "binding",
    "builtin",
    "constant_id",
    "counter_binding",
    "ext_builtin_input",
    "ext_builtin_output",
    "ext_capability",
    "ext_decorate",
    "ext_decorate_string",
    "ext_extension",
    "ext_instruction",
    "ext_literal",
    "ext_reference",
    "ext_storage_class",
    "image_format",
    "input_attachment_index",
    "location",
    "offset",
    "push_constant",
    "spvexecutionmode",
];

/// Attributes outside `vk::` ignore case.
pub(super) fn find<'a>(attributes: &'a [ast::Attribute], name: &str) -> Option<&'a ast::Attribute> {
    attributes.iter().find(|attribute| attribute.name.text.eq_ignore_ascii_case(name))
}

pub(super) fn string(attribute: &ast::Attribute, index: usize) -> Result<&str> {
    match attribute.arguments.get(index).map(|argument| &argument.kind) {
        Some(ast::ExprKind::Literal(ast::Literal::String(text))) => Ok(text),
        _ => {
            error(attribute.name.span, format!("argument {} of `{}` must be a string", index + 1, attribute.name.text))
        }
    }
}

impl<'a> Checker<'a> {
    pub(super) fn attribute_number(&mut self, attribute: &'a ast::Attribute, index: usize) -> Result<u32> {
        match attribute.arguments.get(index) {
            Some(argument) => self.constant_u32(argument),
            None => error(attribute.name.span, format!("`{}` needs {} argument(s)", attribute.name.text, index + 1)),
        }
    }

    /// The first argument of the attribute with this name.
    pub(super) fn number_of(&mut self, attributes: &'a [ast::Attribute], name: &str) -> Result<Option<u32>> {
        find(attributes, name).map(|attribute| self.attribute_number(attribute, 0)).transpose()
    }

    pub(super) fn attribute_numbers(&mut self, attribute: &'a ast::Attribute) -> Result<Vec<u32>> {
        (0..attribute.arguments.len().max(1)).map(|index| self.attribute_number(attribute, index)).collect()
    }

    /// Records capabilities and extensions, refuses what is unknown, and gives the decorations.
    pub(super) fn apply_attributes(&mut self, attributes: &'a [ast::Attribute]) -> Result<Vec<Decoration>> {
        let mut decorations = Vec::new();
        for attribute in attributes {
            let Some(name) = attribute.name.text.strip_prefix("vk::") else { continue };
            let span = attribute.name.span;
            match name {
                "ext_capability" => {
                    let capability = self.attribute_number(attribute, 0)?;
                    add_once(&mut self.requirements.capabilities, capability);
                }
                "ext_extension" => add_once(&mut self.requirements.extensions, string(attribute, 0)?.into()),
                "ext_decorate" => {
                    let mut literals = self.attribute_numbers(attribute)?;
                    decorations.push(Decoration { number: literals.remove(0), literals, strings: Vec::new() });
                }
                "ext_decorate_string" => {
                    let strings = (1..attribute.arguments.len()).map(|index| Ok(string(attribute, index)?.into()));
                    let strings = strings.collect::<Result<_>>()?;
                    let number = self.attribute_number(attribute, 0)?;
                    decorations.push(Decoration { number, literals: Vec::new(), strings });
                }
                "shader_record_ext" | "shader_record_nv" => self.only_checks(Feature::ShaderRecord, span),
                "ext_decorate_id" | "ext_type_def" => self.only_checks(Feature::OtherInlineSpirv, span),
                "combinedImageSampler" => self.uses_at(Feature::CombinedSampler, span),

                "index" | "early_and_late_tests" | "post_depth_coverage" | "depth_unchanged" => {
                    self.only_checks(Feature::OtherSystemValue, span)
                }
                _ if name.starts_with("stencil_ref_") => self.only_checks(Feature::OtherSystemValue, span),
                "aliased_pointer" => self.uses(Feature::AliasedPointer),
                _ if KNOWN.contains(&name) => {}
                _ => return unsupported(attribute.name.span, format!("the attribute `vk::{name}`")),
            }
        }
        self.uses_if(!decorations.is_empty(), Feature::Decorate);
        Ok(decorations)
    }
}

pub(super) fn add_once<T: PartialEq>(list: &mut Vec<T>, value: T) {
    if !list.contains(&value) {
        list.push(value);
    }
}
