//! Functions and methods: their declarations, their signatures, and the checking of each copy of a body.

use std::rc::Rc;

use super::{Bindings, TemplateValue};
use crate::check::body::{Body, Instance, Receiver};
use crate::check::expr::Term;
use crate::check::scope::{Horizon, ScopeId, ScopeKind, Symbol};
use crate::check::{Checker, Result, attributes, error, past_limit, unsupported};
use crate::diagnostic::{Code, Diagnostic};
use crate::features::Feature;
use crate::program::{Direction, FunctionId, Parameter};
use crate::source::Span;
use crate::syntax::ast::{self, Modifier};
use crate::types::{Space, StructId, Type};
use crate::{Handle, limits};

pub(in crate::check) type DeclarationId = Handle<Declaration<'static>>;

/// One overload of a name.
pub(in crate::check) struct Declaration<'a> {
    /// The first declaration, which has the default arguments.
    pub syntax: &'a ast::Function,
    /// The declaration with the body, and what that body can see.
    pub definition: Option<(&'a ast::Function, Horizon)>,
    pub scope: ScopeId,
    /// The struct of a method that is not static.
    pub owner: Option<StructId>,
    /// From when it can be called.
    pub since: Horizon,
    /// Absent for a template.
    signature: Option<Rc<Signature>>,
    specializations: Vec<DeclarationId>,
    pub(super) is_checked: bool,
}

#[derive(PartialEq)]
pub(in crate::check) struct Signature {
    pub parameters: Vec<(Type, Direction)>,
    pub result: Type,
}

/// A function whose template arguments, if it has any, are known.
#[derive(Clone)]
pub(in crate::check) struct Callee {
    pub declaration: DeclarationId,
    /// Binds the template's parameters.
    pub scope: ScopeId,
    pub signature: Rc<Signature>,
}

fn direction(modifiers: &[Modifier]) -> Direction {
    let has = |modifier| modifiers.contains(&modifier);
    match (has(Modifier::In), has(Modifier::Out)) {
        _ if has(Modifier::InOut) => Direction::InOut,
        (true, true) => Direction::InOut,
        (false, true) => Direction::Out,
        (_, false) => Direction::In,
    }
}

impl<'a> Checker<'a> {
    /// `member_of` is the struct in whose braces the declaration stands.
    pub(super) fn declare_function(&mut self, syntax: &'a ast::Function, member_of: Option<StructId>) -> Result<()> {
        let name = &syntax.name.last().name;
        self.note_function(syntax, member_of.is_some());
        let qualifier = match syntax.template.as_deref() {
            Some([_, ..]) if syntax.name.segments.len() > 1 => {
                return unsupported(name.span, "a template that is defined outside its struct or namespace");
            }
            _ => self.qualifier(&syntax.name)?,
        };
        self.refuse_shadowing(syntax)?;
        let scope = qualifier.unwrap_or(self.scope);
        let is_template = syntax.template.as_ref().is_some_and(|parameters| !parameters.is_empty());
        let signature = (!is_template).then(|| self.within(scope, |checker| checker.signature(syntax))).transpose()?;
        let overloads = match self.own_symbol(scope, &name.text) {
            Some(Symbol::Functions(overloads)) => overloads.clone(),
            _ => Vec::new(),
        };
        self.weigh(overloads.len(), name.span)?;
        let now = self.tick();
        let is_specialization = syntax.template.is_some()
            && !is_template
            && (qualifier.is_none() || syntax.name.last().arguments.is_some());
        let earlier = overloads.iter().copied().find(|&id| self.redeclares(id, syntax, signature.as_deref()));
        if let Some(earlier) = earlier.filter(|_| !is_specialization) {
            return self.redeclare(earlier, syntax, signature.as_deref(), now);
        }
        let owner = member_of.filter(|_| !syntax.modifiers.contains(&Modifier::Static));
        let id = self.declarations.functions.push(Declaration {
            syntax,
            definition: None,
            scope,
            owner,
            since: if member_of.is_some() { Horizon::default() } else { now },
            signature,
            specializations: Vec::new(),
            is_checked: false,
        });
        if is_specialization {
            self.add_specialization(id, &overloads, name)?;
        } else if qualifier.is_some() {
            return error(name.span, format!("this matches no declaration of `{}`", name.text));
        } else if let Some(Symbol::Functions(overloads)) = self.own_symbol(scope, &name.text) {
            overloads.push(id);
            self.uses(Feature::Overload);
        } else {
            self.define(name, Symbol::Functions(vec![id]))?;
        }
        self.declarations.functions[id].definition = syntax.body.as_ref().map(|_| (syntax, self.clock));
        Ok(())
    }

    fn refuse_shadowing(&self, syntax: &ast::Function) -> Result<()> {
        let is_taken = |name: &str| {
            self.enclosing_scopes()
                .any(|scope| self.scopes[scope].kind == ScopeKind::Template && self.find_in(scope, name).is_some())
        };
        match syntax.template.iter().flatten().find(|parameter| is_taken(&parameter.name.text)) {
            Some(parameter) => error(
                parameter.name.span,
                format!("`{}` is a parameter of the enclosing template", parameter.name.text),
            ),
            None => Ok(()),
        }
    }

    fn note_function(&mut self, syntax: &ast::Function, is_member: bool) {
        let name = &syntax.name.last().name.text;
        let is_static = syntax.modifiers.contains(&Modifier::Static);
        let is_operator = name
            .strip_prefix("operator")
            .is_some_and(|rest| !rest.starts_with(|c: char| c == '_' || c.is_alphanumeric()));
        let is_instruction = attributes::find(&syntax.attributes, "vk::ext_instruction").is_some();
        if attributes::find(&syntax.attributes, "vk::ext_type_def").is_some() {
            return;
        }
        self.uses_if(
            !is_member && !is_instruction && syntax.name.segments.len() == 1 && *name != self.options.entry,
            Feature::Function,
        );
        self.uses_if(is_instruction, Feature::Instruction);
        let is_prototype = syntax.body.is_none() && !is_instruction;
        self.uses_if(is_prototype, if is_member { Feature::OutOfLine } else { Feature::Prototype });
        self.uses_if(is_prototype && !is_member && *name == self.options.entry, Feature::EntryPrototype);
        self.uses_if(syntax.template.is_some(), Feature::FunctionTemplate);
        self.uses_if(is_member, if is_static { Feature::StaticMember } else { Feature::Method });
        self.uses_if(is_operator, Feature::Operator);
        self.uses_if(syntax.is_const, Feature::ConstMethod);
        self.uses_if(
            syntax.parameters.iter().any(|parameter| parameter.initializer.is_some()),
            Feature::DefaultArgument,
        );
    }

    fn redeclares(&self, earlier: DeclarationId, syntax: &ast::Function, signature: Option<&Signature>) -> bool {
        let earlier = &self.declarations.functions[earlier];
        let is_conversion = syntax.name.last().name.text == "operator";
        match (earlier.signature.as_deref(), signature) {
            _ if earlier.syntax.is_const != syntax.is_const => false,
            (Some(old), Some(new)) => old.parameters == new.parameters && (!is_conversion || old.result == new.result),
            // Types cannot be compared before substitution, so a template's definition is known by its spelling.
            (None, None) => {
                let spelling = |function: &'_ ast::Function| -> Vec<String> {
                    function.parameters.iter().map(|parameter| parameter.ty.path.last().name.text.to_string()).collect()
                };
                earlier.definition.is_none() && syntax.body.is_some() && spelling(earlier.syntax) == spelling(syntax)
            }
            _ => false,
        }
    }

    fn redeclare(
        &mut self,
        id: DeclarationId,
        syntax: &'a ast::Function,
        signature: Option<&Signature>,
        now: Horizon,
    ) -> Result<()> {
        let earlier = &mut self.declarations.functions[id];
        let name = &syntax.name.last().name;
        let problem = if earlier.signature.as_deref() != signature {
            "differs from an earlier declaration only in its result"
        } else if syntax.body.is_some() && earlier.definition.replace((syntax, now)).is_some() {
            "is defined twice"
        } else {
            return Ok(());
        };
        let diagnostic = Diagnostic::new(Code::Type, name.span, format!("`{}` {problem}", name.text));
        Err(diagnostic.with_note(earlier.syntax.name.span(), "first declared here"))
    }

    /// Offers an explicit specialisation to every template of its name; an instance takes it if it fits.
    fn add_specialization(&mut self, id: DeclarationId, overloads: &[DeclarationId], name: &ast::Name) -> Result<()> {
        let functions = &mut self.declarations.functions;
        let templates: Vec<_> =
            overloads.iter().copied().filter(|&other| functions[other].signature.is_none()).collect();
        let Some(&first) = templates.first() else {
            return error(name.span, format!("`{}` is not a template", name.text));
        };
        functions[id].owner = functions[first].owner;
        templates.into_iter().for_each(|template| functions[template].specializations.push(id));
        Ok(())
    }

    fn signature(&mut self, syntax: &'a ast::Function) -> Result<Rc<Signature>> {
        let scope = self.new_scope(ScopeKind::Block, self.scope, None);
        self.within(scope, |checker| checker.signature_types(syntax))
    }

    fn signature_types(&mut self, syntax: &'a ast::Function) -> Result<Rc<Signature>> {
        let result = self.declared_type(&syntax.result, &syntax.modifiers)?.ty;
        let parameters = syntax.parameters.iter().map(|parameter| {
            if parameter.modifiers.contains(&Modifier::GroupShared) {
                return unsupported(parameter.name.span, "a `groupshared` parameter");
            }
            match self.declared_type(&parameter.ty, &parameter.modifiers)?.ty {
                Type::Void => error(parameter.ty.path.span(), "a parameter cannot be `void`"),
                ty => Ok((ty, direction(&parameter.modifiers))),
            }
        });
        Ok(Rc::new(Signature { parameters: parameters.collect::<Result<_>>()?, result }))
    }

    /// The declaration as a callee, if it is no template.
    pub(in crate::check) fn plain_callee(&self, declaration: DeclarationId) -> Option<Callee> {
        let Declaration { scope, signature, .. } = &self.declarations.functions[declaration];
        Some(Callee { declaration, scope: *scope, signature: signature.clone()? })
    }

    /// The instance of a function template, or the explicit specialisation that replaces it.
    pub(in crate::check) fn template_callee(
        &mut self,
        declaration: DeclarationId,
        bindings: Bindings<'a>,
        span: Span,
    ) -> Result<Callee> {
        let Declaration { syntax, scope: parent, .. } = self.declarations.functions[declaration];
        let (scope, values) = self.instantiation(span, |checker| checker.bind(bindings, parent, span))?;
        let key = (declaration, values);
        let (scope, signature) = match self.declarations.function_instances.get(&key) {
            Some(known) => known.clone(),
            None => {
                let signature = self.within_template(scope, |checker| checker.signature(syntax))?;
                self.declarations.function_instances.insert(key.clone(), (scope, signature.clone()));
                (scope, signature)
            }
        };
        let specializations = self.declarations.functions[declaration].specializations.clone();
        let special = specializations.into_iter().find_map(|id| self.specialization_for(id, &signature, &key.1));
        Ok(special.unwrap_or(Callee { declaration, scope, signature }))
    }

    fn specialization_for(
        &mut self,
        id: DeclarationId,
        signature: &Signature,
        values: &[TemplateValue],
    ) -> Option<Callee> {
        let callee = self.plain_callee(id).filter(|callee| *callee.signature == *signature)?;
        let written = self.declarations.functions[id].syntax.name.last().arguments.as_deref().unwrap_or_default();
        let written = self.within_template(callee.scope, |checker| checker.template_values(written)).ok()?;
        values.starts_with(&written).then_some(callee)
    }

    pub(in crate::check) fn plain_function(&mut self, declaration: DeclarationId, span: Span) -> Result<FunctionId> {
        match self.plain_callee(declaration) {
            Some(callee) => self.function_for(&callee, None, span),
            None => error(span, "this function is a template"),
        }
    }

    /// The copy of a function for this receiver. Its body is checked the first time.
    pub(in crate::check) fn function_for(
        &mut self,
        callee: &Callee,
        receiver: Option<Receiver>,
        call: Span,
    ) -> Result<FunctionId> {
        let instance = Instance(callee.scope, callee.declaration);
        let declaration = &mut self.declarations.functions[callee.declaration];
        let name = &declaration.syntax.name.last().name;
        let failure =
            |message: String| Diagnostic::new(Code::Type, call, message).with_note(name.span, "declared here");
        match self.declarations.bodies.get(&(instance, receiver)) {
            Some(&Some(function)) => return Ok(function),
            Some(None) => return Err(failure(format!("`{}` calls itself, and HLSL has no recursion", name.text))),
            None => {}
        }
        let Some((syntax, horizon)) = declaration.definition else {
            let is_early = self.entry_body.is_none() && !self.declarations.is_complete;
            return match is_early {
                true => unsupported(call, "a call outside functions of one that is defined later"),
                false => Err(failure(format!("`{}` has no body", name.text))),
            };
        };
        declaration.is_checked = true;
        let is_template = declaration.signature.is_none();
        let horizon = if is_template { Horizon::ALL } else { horizon };
        self.declarations.bodies.insert((instance, receiver), None);

        let number = self.declarations.bodies.len() as u32;
        let body = Body::new(number, Some(instance), receiver, callee.signature.result);
        let scope = self.new_scope(ScopeKind::Block, callee.scope, None);
        let outer_horizon = std::mem::replace(&mut self.horizon, horizon);
        let (body, checked) = self.in_body(body, |checker| {
            checker.instantiation(call, |checker| checker.within(scope, |checker| checker.check_body(syntax, callee)))
        });
        self.horizon = outer_horizon;

        let (parameters, statements) =
            checked.map_err(|diagnostic| match is_template && diagnostic.notes.len() < 4 {
                true => diagnostic.with_note(call, "in the instance of the template that is called here"),
                false => diagnostic,
            })?;
        if body.facts.height >= limits::CALL_DEPTH {
            return past_limit(name.span, limits::CALL_DEPTH, "calls inside one another");
        }
        let qualified = format!("{}{}", self.scopes[callee.scope].prefix, name.text);
        let function = self.add_function(body, qualified, parameters, statements, syntax.name.span());
        self.declarations.bodies.insert((instance, receiver), Some(function));
        Ok(function)
    }

    fn check_body(
        &mut self,
        syntax: &'a ast::Function,
        callee: &Callee,
    ) -> Result<(Vec<Parameter>, Vec<crate::program::Stmt>)> {
        self.apply_attributes(&syntax.attributes)?;
        let result = callee.signature.result;
        if result != Type::Void {
            self.require_complete(result, syntax.result.path.span())?;
        }
        self.uses_if(self.contents(result).resources, Feature::ResourceVariable);
        self.uses_if(self.contents(result).logical_pointers, Feature::PointerParameter);
        let is_entry = callee.scope == self.root && syntax.name.last().name.text == self.options.entry
            || attributes::find(&syntax.attributes, "shader").is_some();
        self.doubt_function(syntax, is_entry);
        let mut parameters = Vec::new();
        for (variable, &(ty, direction)) in syntax.parameters.iter().zip(&callee.signature.parameters) {
            self.doubt_placement(variable, super::placement::Site::Parameter);
            self.require_complete(ty, variable.name.span)?;
            self.apply_attributes(&variable.attributes)?;
            self.note_stored(ty);
            self.note_held(ty);
            self.uses_if(direction != Direction::In && !is_entry, Feature::OutParameter);
            self.uses_if(self.contents(ty).resources, Feature::ResourceParameter);
            self.uses_if(self.contents(ty).logical_pointers, Feature::PointerParameter);
            let (local, place) = self.body.local(&variable.name.text, ty, variable.name.span);
            self.body.locals[local].is_aliased = super::variables::is_aliased(variable);
            if variable.modifiers.contains(&Modifier::Const) {
                self.body.read_only.insert(local);
            }
            if !variable.name.text.is_empty() {
                self.define(&variable.name, Symbol::Local(Term::Place(place), self.body.number))?;
            }
            if [Modifier::Vertices, Modifier::Primitives, Modifier::Indices]
                .iter()
                .any(|it| variable.modifiers.contains(it))
            {
                self.body.write_only.insert(local);
            }
            self.body.parameters += 1;
            parameters.push(Parameter { local, direction });
        }
        let mut statements = Vec::new();
        self.statements(syntax.body.as_deref().unwrap_or_default(), &mut statements)?;
        Ok((parameters, statements))
    }

    /// Checks the functions and methods that nothing has called, since any compiler would. Templates are not.
    pub(in crate::check) fn check_remaining_bodies(&mut self) -> Result<()> {
        // Functions go first, so that a method that one of them calls is only checked for the spaces that it needs.
        for methods in [false, true] {
            let mut next = 0;
            // Bodies may declare further structs, with methods.
            while let Some((id, declaration)) = self.declarations.functions.get(next) {
                next += 1;
                let Declaration { owner, is_checked, definition, scope, .. } = *declaration;
                let (Some((syntax, _)), Some(callee)) = (definition, self.plain_callee(id)) else { continue };
                if is_checked || owner.is_some() != methods || self.is_in_template(scope) {
                    continue;
                }
                let receiver = owner.map(|owner| Receiver { owner, space: Space::Function, is_writable: true });
                match self.function_for(&callee, receiver, syntax.name.span()) {
                    // A pointer into `this` has the right type only in the space that the method was written for.
                    Err(diagnostic) if methods && diagnostic.code == Code::LogicalPointer => {
                        self.declarations.bodies.retain(|_, function| function.is_some());
                        self.declarations.functions[id].is_checked = false;
                    }
                    other => drop(other?),
                }
            }
        }
        self.check_default_arguments()
    }

    /// A call checks only the defaults that it uses.
    fn check_default_arguments(&mut self) -> Result<()> {
        let mut next = 0;
        while let Some((id, &Declaration { syntax, scope, .. })) = self.declarations.functions.get(next) {
            next += 1;
            let has_defaults = syntax.parameters.iter().any(|parameter| parameter.initializer.is_some());
            let Some(callee) = self.plain_callee(id).filter(|_| has_defaults && !self.is_in_template(scope)) else {
                continue;
            };
            for (parameter, &(ty, _)) in syntax.parameters.iter().zip(&callee.signature.parameters) {
                let Some(default) = &parameter.initializer else { continue };
                let check = |checker: &mut Self| checker.term(default).and_then(|term| checker.convert(term, ty));
                self.in_body(Body::of_entry(), |checker| checker.within(scope, check)).1?;
            }
        }
        Ok(())
    }

    pub(in crate::check) fn is_in_template(&self, scope: ScopeId) -> bool {
        let mut scopes = std::iter::successors(Some(scope), |&scope| self.scopes[scope].parent);
        scopes.any(|scope| self.scopes[scope].kind == ScopeKind::Template)
    }
}
