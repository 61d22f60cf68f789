//! Template arguments: binding them, deducing them, and making instances of struct and alias templates.

use super::{Declared, StructTemplateId, VkType};
use crate::check::expr::Term;
use crate::check::scope::{ScopeId, ScopeKind, Symbol};
use crate::check::{Checker, Result, error, numeric_type};
use crate::features::Feature;
use crate::program::Expr;
use crate::source::Span;
use crate::syntax::ast::{self, TemplateArgument, TemplateParameter};
use crate::types::{Resource, Shape, Space, Type, TypeOperand};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::check) enum TemplateValue {
    Type(Type),
    Integer(i128),
    StructTemplate(StructTemplateId),
    /// By its place among those that have been arguments.
    AliasTemplate(usize),
}

/// The parameters of a template, and what is known so far of their values.
pub(in crate::check) struct Bindings<'a> {
    parameters: &'a [TemplateParameter],
    values: Vec<Option<TemplateValue>>,
    /// How many were written out. Deduction leaves those alone.
    explicit: usize,
}

impl<'a> Bindings<'a> {
    /// `None` if there are too many values.
    pub fn new(parameters: &'a [TemplateParameter], explicit: &[TemplateValue]) -> Option<Self> {
        let values = (0..parameters.len()).map(|index| explicit.get(index).copied()).collect();
        (explicit.len() <= parameters.len()).then_some(Bindings { parameters, values, explicit: explicit.len() })
    }

    fn position(&self, path: &ast::Path) -> Option<usize> {
        let [ast::Segment { name, arguments: None }] = &path.segments[..] else { return None };
        self.parameters.iter().position(|parameter| parameter.name.text == name.text)
    }

    /// False if the parameter was deduced otherwise before.
    fn deduce(&mut self, position: usize, value: TemplateValue) -> bool {
        position < self.explicit || *self.values[position].get_or_insert(value) == value
    }
}

pub(in crate::check) struct StructTemplate<'a> {
    syntax: &'a ast::Struct,
    /// The first declaration, which has the defaults.
    parameters: &'a [TemplateParameter],
    scope: ScopeId,
    specializations: Vec<&'a ast::Struct>,
}

fn parameters_of(template: &Option<Vec<TemplateParameter>>) -> &[TemplateParameter] {
    template.as_deref().unwrap_or_default()
}

/// The path that an argument consists of, whichever way it was filed.
fn bare_path(argument: &TemplateArgument) -> Option<&ast::Path> {
    match argument {
        TemplateArgument::Type(name) if name.dimensions.is_empty() => Some(&name.path),
        TemplateArgument::Value(ast::Expr { kind: ast::ExprKind::Path(path), .. }) => Some(path),
        _ => None,
    }
}

impl<'a> Checker<'a> {
    pub(in crate::check) fn template_values(
        &mut self,
        arguments: &'a [TemplateArgument],
    ) -> Result<Vec<TemplateValue>> {
        arguments.iter().map(|argument| self.template_value(argument)).collect()
    }

    pub(in crate::check) fn template_value(&mut self, argument: &'a TemplateArgument) -> Result<TemplateValue> {
        match (bare_path(argument), argument) {
            (Some(path), _) if let Some(template) = self.template_named(path) => Ok(template),
            (Some(path), _) => self.nested(path.span(), |checker| match checker.named(path)? {
                crate::check::expr::Named::Type(ty) => Ok(TemplateValue::Type(ty)),
                crate::check::expr::Named::Term(term) => checker.constant_term(term).map(TemplateValue::Integer),
            }),
            (None, TemplateArgument::Type(name)) => self.type_name(name).map(TemplateValue::Type),
            (None, TemplateArgument::Value(value)) => self.constant_integer(value).map(TemplateValue::Integer),
        }
    }

    /// `None` unless `path` is a template without arguments.
    fn template_named(&mut self, path: &'a ast::Path) -> Option<TemplateValue> {
        path.last().arguments.is_none().then_some(())?;
        match self.nested(path.span(), |checker| checker.resolve(path)).ok()?? {
            Symbol::StructTemplate(id) => Some(TemplateValue::StructTemplate(id)),
            Symbol::AliasTemplate(alias, scope) => {
                let passed = &mut self.declarations.passed_aliases;
                let known = passed.iter().position(|known| std::ptr::eq(known.0, alias) && known.1 == scope);
                passed.extend(known.is_none().then_some((alias, scope)));
                Some(TemplateValue::AliasTemplate(known.unwrap_or(passed.len() - 1)))
            }
            _ => None,
        }
    }

    /// Makes a scope inside `parent` in which the parameters have their values, or else their defaults.
    pub(in crate::check) fn bind(
        &mut self,
        bindings: Bindings<'a>,
        parent: ScopeId,
        span: Span,
    ) -> Result<(ScopeId, Vec<TemplateValue>)> {
        let scope = self.new_scope(ScopeKind::Template, parent, None);
        let bind_one = |checker: &mut Self, parameter: &'a TemplateParameter, known: Option<TemplateValue>| {
            let name = &parameter.name;
            let value = match (known, &parameter.default) {
                (Some(value), _) => value,
                (None, Some(default)) => checker.template_value(default)?,
                (None, None) => return error(span, format!("the template argument `{}` is missing", name.text)),
            };
            let symbol = match (value, &parameter.ty) {
                (TemplateValue::StructTemplate(id), _) if parameter.template.is_some() => Symbol::StructTemplate(id),
                (TemplateValue::AliasTemplate(at), _) if parameter.template.is_some() => {
                    let (alias, scope) = checker.declarations.passed_aliases[at];
                    Symbol::AliasTemplate(alias, scope)
                }
                _ if parameter.template.is_some() => {
                    return error(span, format!("the template argument `{}` must be a template", name.text));
                }

                (TemplateValue::Type(ty), None) => Symbol::Type(ty.into()),
                (TemplateValue::Integer(value), Some(ty)) => match checker.type_name(ty)? {
                    ty @ (Type::Numeric(scalar, Shape::Scalar) | Type::Enum(_, scalar)) if !scalar.is_float() => {
                        Symbol::Term(Term::Value(Expr::constant(scalar.wrap(value), ty, name.span)))
                    }
                    _ => return error(name.span, "a template's value must be an integer"),
                },
                (_, None) => return error(span, format!("the template argument `{}` must be a type", name.text)),
                (_, Some(_)) => return error(span, format!("the template argument `{}` must be a number", name.text)),
            };
            checker.define_in(scope, &name.text, name.span, symbol);
            Ok(value)
        };
        let pairs = bindings.parameters.iter().zip(bindings.values);
        let values = self.within_template(scope, |checker| {
            pairs.map(|(parameter, known)| bind_one(checker, parameter, known)).collect::<Result<_>>()
        })?;
        Ok((scope, values))
    }

    fn bind_written(
        &mut self,
        parameters: &'a [TemplateParameter],
        arguments: &'a [TemplateArgument],
        parent: ScopeId,
        span: Span,
    ) -> Result<(ScopeId, Vec<TemplateValue>)> {
        match Bindings::new(parameters, &self.template_values(arguments)?) {
            Some(bindings) => self.instantiation(span, |checker| checker.bind(bindings, parent, span)),
            None => error(span, "too many template arguments"),
        }
    }

    pub(super) fn alias_instance(
        &mut self,
        alias: &'a ast::Alias,
        parent: ScopeId,
        arguments: &'a [TemplateArgument],
        span: Span,
    ) -> Result<Declared> {
        let (scope, values) = self.bind_written(parameters_of(&alias.template), arguments, parent, span)?;
        let key = (std::ptr::from_ref(alias), parent, values);
        if let Some(&known) = self.declarations.alias_instances.get(&key) {
            return Ok(known);
        }
        let declared =
            self.instantiation(span, |checker| checker.within_template(scope, |checker| checker.aliased_type(alias)))?;
        self.declarations.alias_instances.insert(key, declared);
        Ok(declared)
    }

    pub(super) fn declare_struct_template(&mut self, syntax: &'a ast::Struct) -> Result<()> {
        self.uses(Feature::StructTemplate);
        let name = &syntax.name;
        let earlier = match self.own_symbol(self.scope, &name.text) {
            Some(&mut Symbol::StructTemplate(id)) => Some(&mut self.declarations.struct_templates[id]),
            _ => None,
        };
        match (earlier, &syntax.specialization) {
            (Some(template), Some(_)) => template.specializations.push(syntax),
            (None, Some(_)) => return error(name.span, format!("`{}` is not a struct template", name.text)),
            (Some(template), None) if template.syntax.members.is_none() => template.syntax = syntax,
            _ => {
                let parameters = parameters_of(&syntax.template);
                let template = StructTemplate { syntax, parameters, scope: self.scope, specializations: Vec::new() };
                let id = self.declarations.struct_templates.push(template);
                self.define(name, Symbol::StructTemplate(id))?;
            }
        }
        Ok(())
    }

    pub(super) fn struct_instance(
        &mut self,
        template: StructTemplateId,
        arguments: &'a [TemplateArgument],
        span: Span,
    ) -> Result<Type> {
        let StructTemplate { parameters, scope: parent, .. } = self.declarations.struct_templates[template];
        let (_, values) = self.bind_written(parameters, arguments, parent, span)?;
        if let Some(&known) = self.declarations.struct_instances.get(&(template, values.clone())) {
            return Ok(Type::Struct(known));
        }
        self.instantiation(span, |checker| {
            let (syntax, scope) = checker.best_specialization(template, &values, span)?;
            let name =
                format!("{}{}<{}>", checker.scopes[parent].prefix, syntax.name.text, checker.spell_values(&values));
            let id = checker.new_struct(name, scope, syntax.name.span);
            checker.define_in(scope, &syntax.name.text, syntax.name.span, Symbol::Type(Type::Struct(id).into()));
            checker.declarations.structs[id.index()].instance_of = Some((template, values.clone()));
            checker.declarations.struct_instances.insert((template, values), id);
            checker.declarations.defined_templates.insert(syntax);
            checker.within_template(scope, |checker| checker.define_struct(id, syntax))?;
            Ok(Type::Struct(id))
        })
    }

    /// Long lists are cut: names of nested instances would otherwise double at each level.
    pub(super) fn spell_values(&self, values: &[TemplateValue]) -> String {
        const LONGEST: usize = 200;
        let spell = |value: &TemplateValue| match *value {
            TemplateValue::Type(ty) => self.types.name(ty),
            TemplateValue::Integer(value) => value.to_string(),
            TemplateValue::StructTemplate(id) => self.declarations.struct_templates[id].syntax.name.text.to_string(),
            TemplateValue::AliasTemplate(at) => self.declarations.passed_aliases[at].0.name.text.to_string(),
        };
        let text = values.iter().map(spell).collect::<Vec<_>>().join(", ");
        if text.len() > LONGEST { "...".into() } else { text }
    }

    /// The definition that fits `values` with the fewest parameters of its own, and the scope that binds those.
    fn best_specialization(
        &mut self,
        template: StructTemplateId,
        values: &[TemplateValue],
        span: Span,
    ) -> Result<(&'a ast::Struct, ScopeId)> {
        let template = &self.declarations.struct_templates[template];
        let (primary, parent, mut candidates) = (template.syntax, template.scope, template.specializations.clone());
        candidates.sort_by_key(|syntax| parameters_of(&syntax.template).len());
        for syntax in candidates {
            let patterns = syntax.specialization.as_deref().unwrap_or_default();
            let Some(mut bindings) = Bindings::new(parameters_of(&syntax.template), &[]) else { continue };
            if self.within_template(parent, |checker| checker.deduce_each(&mut bindings, patterns, values))
                && let Ok((scope, _)) = self.bind(bindings, parent, span)
                && self
                    .within_template(scope, |checker| checker.template_values(patterns))
                    .is_ok_and(|spelled| values.starts_with(&spelled))
            {
                return Ok((syntax, scope));
            }
        }
        match Bindings::new(parameters_of(&primary.template), values) {
            Some(bindings) => Ok((primary, self.bind(bindings, parent, span)?.0)),
            None => error(span, "too many template arguments"),
        }
    }

    /// Learns what it can from `pattern` being `ty`. False only on a contradiction: whether the two really match is
    /// seen afterwards, by substitution.
    pub(in crate::check) fn deduce(
        &mut self,
        bindings: &mut Bindings<'a>,
        pattern: &'a ast::TypeName,
        mut ty: Type,
    ) -> bool {
        for size in &pattern.dimensions {
            let Type::Array(element, length) = ty else { return true };
            if let Some(ast::Expr { kind: ast::ExprKind::Path(path), .. }) = size
                && let Some(position) = bindings.position(path)
                && !bindings.deduce(position, TemplateValue::Integer(length.into()))
            {
                return false;
            }
            ty = self.types[element];
        }
        if let Some(position) = bindings.position(&pattern.path) {
            return bindings.deduce(position, TemplateValue::Type(ty));
        }
        let Some(patterns) = &pattern.path.last().arguments else { return true };
        if let ([segment], Type::Struct(id)) = (&pattern.path.segments[..], ty)
            && let Some(position) = bindings.parameters.iter().position(|it| it.name.text == segment.name.text)
            && let Some((template, values)) = self.declarations.structs[id.index()].instance_of.clone()
        {
            return bindings.deduce(position, TemplateValue::StructTemplate(template))
                && self.deduce_each(bindings, patterns, &values);
        }

        let found = self.nested(pattern.path.span(), |checker| Ok(checker.arguments_for(&pattern.path, ty)));
        self.deduce_each(bindings, patterns, &found.ok().flatten().unwrap_or_default())
    }

    fn deduce_each(
        &mut self,
        bindings: &mut Bindings<'a>,
        patterns: &'a [TemplateArgument],
        values: &[TemplateValue],
    ) -> bool {
        patterns.iter().zip(values).all(|(pattern, &value)| {
            match (bare_path(pattern).and_then(|path| bindings.position(path)), pattern, value) {
                (Some(position), ..) => bindings.deduce(position, value),
                (None, TemplateArgument::Type(pattern), TemplateValue::Type(ty)) => self.deduce(bindings, pattern, ty),
                _ => true,
            }
        })
    }

    /// The arguments with which the template named by `path` gives `ty`.
    fn arguments_for(&mut self, path: &'a ast::Path, ty: Type) -> Option<Vec<TemplateValue>> {
        use TemplateValue::{Integer, Type as Of};
        match (self.resolve(path).ok()?, ty) {
            (Some(Symbol::AliasTemplate(alias, scope)), _) => {
                let mut bindings = Bindings::new(parameters_of(&alias.template), &[])?;
                self.within_template(scope, |checker| checker.deduce(&mut bindings, &alias.ty, ty));
                Some(bindings.values.into_iter().map_while(|value| value).collect())
            }
            (Some(Symbol::VkType(kind)), _) => self.vk_arguments_for(kind, ty),
            (Some(_), Type::Struct(id)) => std::iter::successors(Some(id), |&id| self.base_of(id))
                .find_map(|id| Some(self.declarations.structs[id.index()].instance_of.clone()?.1)),
            (Some(_), _) => None,
            (None, _) if numeric_type(&path.last().name.text, self.options).is_some() => None,
            (None, Type::Numeric(scalar, shape)) => {
                let lengths = match shape {
                    Shape::Scalar => vec![],
                    Shape::Vector(length) => vec![length],
                    Shape::Matrix(rows, columns) => vec![rows, columns],
                };
                Some(
                    [Of(Type::scalar(scalar))]
                        .into_iter()
                        .chain(lengths.into_iter().map(|n| Integer(n.into())))
                        .collect(),
                )
            }
            (None, Type::Resource(Resource::Constant(id))) => Some(vec![Of(Type::Struct(id))]),
            (None, Type::Resource(Resource::Structured { element, .. } | Resource::Object { element, .. })) => {
                Some(vec![Of(self.types[element])])
            }
            (None, Type::Resource(Resource::Image(image))) => Some(vec![Of(image.texel())]),
            (None, _) => None,
        }
    }

    fn vk_arguments_for(&mut self, kind: VkType, ty: Type) -> Option<Vec<TemplateValue>> {
        use TemplateValue::{Integer, Type as Of};
        let pointer = |space: Space, target| {
            let operands =
                vec![TypeOperand::Literal(space.storage_class() as u32), TypeOperand::Type(self.types[target])];
            (spirv::Op::TypePointer as u32, operands, (8, 8))
        };
        let (opcode, operands, (size, alignment)) = match (kind, ty, self.as_operand(ty)) {
            (VkType::BufferPointer, Type::DevicePointer(target, alignment), _) => {
                return Some(vec![Of(self.types[target]), Integer(alignment.into())]);
            }
            (VkType::Literal, _, TypeOperand::Literal(word)) => {
                return Some(vec![
                    Of(self.operand_type(TypeOperand::Constant(crate::types::Scalar::U32, word.into()))),
                ]);
            }
            (VkType::IntegralConstant, _, TypeOperand::Constant(scalar, bits)) => {
                return Some(vec![Of(Type::scalar(scalar)), Integer(scalar.value(bits))]);
            }
            (VkType::Opaque | VkType::Sized, Type::Pointer(space, target), _) => pointer(space, target),
            (VkType::Opaque | VkType::Sized, Type::DevicePointer(target, _), _) => pointer(Space::Device, target),
            (VkType::Opaque | VkType::Sized, Type::Spirv(id), _) => {
                let spelled = &self.types.spirv[id];
                (spelled.opcode, spelled.operands.clone(), spelled.storage.unwrap_or_default())
            }
            _ => return None,
        };
        let numbers = if kind == VkType::Sized { vec![opcode, size, alignment] } else { vec![opcode] };
        let operands = operands.into_iter().map(|operand| Of(self.operand_type(operand)));
        Some(numbers.into_iter().map(|number| Integer(number.into())).chain(operands).collect())
    }
}
