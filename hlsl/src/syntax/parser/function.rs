//! Functions, methods and operators.

use super::declaration::Specifiers;
use super::item::Place;
use super::path::Context;
use super::scope::{Kind, Meaning, ScopeId};
use super::{Parser, Result, name_of};
use crate::syntax::ast::*;

/// How many declarations are searched for a static member, which keeps parsing linear.
const STRUCT_REACH: usize = 1024;

impl Parser<'_> {
    /// A function from its name on.
    pub(super) fn function(
        &mut self,
        place: Place,
        specifiers: Specifiers,
        result: Path,
        items: &mut Vec<Item>,
    ) -> Result<()> {
        let name = self.path(Context::Type)?;
        let is_template = specifiers.template.is_some();
        if name.path.segments.len() == 1 {
            self.scopes.declare_in(specifiers.home, name.word, Meaning { is_template, ..Meaning::of(Kind::Value) });
        }
        if is_template && place == Place::Struct {
            self.member_templates.insert(name.word);
        }
        if !self.at("(") && name.path.segments.len() > 1 {
            return self.static_member(&name.path, specifiers.template.as_deref(), items);
        }
        items.push(self.function_after_name(specifiers, result, name.path, name.owner)?.into());
        Ok(())
    }

    /// `T S::member = value;` gives its value to the declaration in `S`, which must be among `items`, and name its template
    /// parameters alike.
    fn static_member(&mut self, path: &Path, template: Option<&[TemplateParameter]>, items: &mut [Item]) -> Result<()> {
        let unsupported = self.unsupported("this way of defining a static member outside its struct is");
        let [Segment { name: owner, .. }, Segment { name, .. }] = &path.segments[..] else {
            return Err(unsupported);
        };
        let names = |template: Option<&[TemplateParameter]>| {
            template.map(|all| Vec::from_iter(all.iter().map(|it| it.name.text.clone())))
        };
        let members = items.iter_mut().rev().take(STRUCT_REACH).find_map(|item| match item {
            Item::Struct(item)
                if item.name.text == owner.text
                    && item.specialization.is_none()
                    && names(item.template.as_deref()) == names(template) =>
            {
                item.members.as_mut()
            }
            _ => None,
        });
        let member = members.into_iter().flatten().take(STRUCT_REACH).find_map(|member| match member {
            Item::Variable(it) if it.name.text == name.text && it.modifiers.contains(&Modifier::Static) => Some(it),
            _ => None,
        });
        let member = member.ok_or(unsupported)?;
        self.dimensions()?;
        member.is_defined_outside = member.initializer.is_none();
        if member.is_defined_outside && self.eat("=") {
            member.initializer = Some(self.nested(Self::initializer)?);
        }
        self.expect(";")
    }

    /// `operator T() { ... }`.
    pub(super) fn conversion(&mut self, specifiers: Specifiers, items: &mut Vec<Item>) -> Result<()> {
        let name = Path::from(name_of(self.advance()));
        let result = self.type_path()?.path;
        items.push(self.function_after_name(specifiers, result, name, None)?.into());
        Ok(())
    }

    fn function_after_name(
        &mut self,
        specifiers: Specifiers,
        result: Path,
        name: Path,
        owner: Option<ScopeId>,
    ) -> Result<Function> {
        let Specifiers { template, attributes, modifiers, .. } = specifiers;
        let scope = self.scopes.create();
        self.scopes.import(scope, owner);
        self.expect("(")?;
        self.scoped(scope, |parser| {
            if parser.at("void") && parser.ahead(1).is(")") {
                parser.advance();
            }
            let parameters = parser.list(")", Self::parameter)?;
            let result = parser.with_dimensions(result)?;
            let is_const = parser.eat("const");
            let semantic = parser.eat(":").then(|| parser.name_token()).transpose()?.map(name_of);
            let body = if parser.eat(";") { None } else { Some(parser.braced_statements()?) };
            Ok(Function { template, attributes, modifiers, result, name, parameters, is_const, semantic, body })
        })
    }

    pub(super) fn parameter(&mut self) -> Result<Variable> {
        let mut specifiers = Specifiers::new(self.position, self.scopes.current(), self.attributes()?);
        let path = self.qualified_path(&mut specifiers)?.path;
        if self.at("&") || self.at("*") {
            return Err(self.unsupported("references and pointers are"));
        }
        let name = self.optional_name();
        let Specifiers { attributes, modifiers, .. } = specifiers;
        let ty = self.with_dimensions(path)?;
        let mut parameter = Variable { attributes, modifiers, ty, name: name_of(name), ..Variable::default() };
        self.variable_suffix(&mut parameter)?;
        self.scopes.declare(name.text, Meaning::of(Kind::Value));
        Ok(parameter)
    }
}
