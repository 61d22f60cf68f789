//! Calls: of the user's functions and methods, of intrinsics, of the methods of resources, and of inline SPIR-V.

mod atomics;
mod composed;
mod inline;
mod intrinsics;
mod library;
mod meaning;
mod overload;
mod resources;
mod textures;
mod vk;

pub(super) use self::vk::VkFunction;
use super::body::Receiver;
use super::declare::{Callee, DeclarationId, TemplateValue, name_in_vk};
use super::expr::Term;
use super::faults::CallSite;
use super::scope::{Symbol, suggestion};
use super::{Checker, Result, attributes, error};
use crate::features::Feature;
use crate::program::{Argument, Direction, Expr, ExprKind, Place, PlaceKind};
use crate::source::Span;
use crate::syntax::ast;
use crate::types::{Resource, Space, StructId, Type};

/// A call of something built in, with its arguments checked but not yet converted.
struct Call<'n> {
    name: &'n str,
    template_values: Vec<TemplateValue>,
    arguments: Vec<Term>,
    span: Span,
}

impl Call<'_> {
    fn exactly<const N: usize>(self) -> Result<[Term; N]> {
        let given = self.arguments.len();
        self.arguments
            .try_into()
            .or_else(|_| error(self.span, format!("`{}` takes {N} argument(s), not {given}", self.name)))
    }
}

impl<'a> Checker<'a> {
    pub(super) fn call(&mut self, callee: &'a ast::Expr, arguments: &'a [ast::Expr], span: Span) -> Result<Term> {
        match &callee.kind {
            ast::ExprKind::Path(path) => self.call_path(path, callee, arguments, span),
            ast::ExprKind::Member(object, path) => {
                let (object, arguments) = (self.term(object)?, self.terms(arguments)?);
                self.call_member(object, path, arguments, span)
            }
            _ => {
                let (object, arguments) = (self.term(callee)?, self.terms(arguments)?);
                self.call_operator("()", object, arguments, span)
            }
        }
    }

    fn built_in_call(&mut self, segment: &'a ast::Segment, arguments: Vec<Term>, span: Span) -> Result<Call<'a>> {
        let template_values = self.template_values(segment.arguments.as_deref().unwrap_or_default())?;
        Ok(Call { name: &segment.name.text, template_values, arguments, span })
    }

    fn call_path(
        &mut self,
        path: &'a ast::Path,
        callee: &'a ast::Expr,
        arguments: &'a [ast::Expr],
        span: Span,
    ) -> Result<Term> {
        let segment = path.last();
        if let Some(name) = name_in_vk(path).filter(|name| library::has(name, None)) {
            let call = Call { name: &name, template_values: Vec::new(), arguments: self.terms(arguments)?, span };
            return self.call_library(None, call).map(Term::Value);
        }
        let (symbol, arguments) = (self.resolve(path)?, self.terms(arguments)?);
        let is_intrinsic = intrinsics::is_intrinsic(&segment.name.text) || segment.name.text == "printf";
        let ty = match symbol {
            Some(Symbol::Functions(overloads)) => {
                let explicit = segment.arguments.as_deref().map(|written| self.template_values(written)).transpose()?;
                match self.choose(&overloads, explicit.as_deref(), &arguments, None, span) {
                    Ok(callee) => return self.call_function(&callee, None, arguments, span).map(Term::Value),
                    // The user has overloaded an intrinsic for other types.
                    Err(_) if is_intrinsic => None,
                    Err(diagnostic) => return Err(diagnostic),
                }
            }
            Some(Symbol::VkFunction(function)) => {
                let call = self.built_in_call(segment, arguments, span)?;
                return self.call_vk(function, call);
            }
            Some(Symbol::Term(_) | Symbol::Local(..) | Symbol::Field) => {
                let object = self.term(callee)?;
                return self.call_operator("()", object, arguments, span);
            }
            Some(symbol) => Some(self.type_of_symbol(symbol, segment)?.ty),
            None if is_intrinsic => None,
            None => match self.built_in_type(segment)? {
                None => return Err(self.unknown_function(&segment.name)),
                known => known,
            },
        };
        let value = match ty {
            Some(ty) => self.constructor(ty, arguments, span)?,
            None => {
                let call = self.built_in_call(segment, arguments, span)?;
                self.call_intrinsic(call)?
            }
        };
        Ok(Term::Value(value))
    }

    fn call_member(&mut self, object: Term, path: &'a ast::Path, arguments: Vec<Term>, span: Span) -> Result<Term> {
        let segment = path.last();
        let name = &segment.name;
        let (Type::Struct(id) | Type::Resource(Resource::Constant(id))) = object.ty() else {
            let call = self.built_in_call(segment, arguments, span)?;
            return self.call_built_in_method(object, call);
        };
        let owner = self.named_base(id, path)?;
        let scope = self.declarations.structs[owner.index()].scope;
        match self.find_in(scope, &name.text).cloned() {
            Some(Symbol::Functions(overloads)) => {
                let explicit = segment.arguments.as_deref().map(|written| self.template_values(written)).transpose()?;
                self.call_method(object, &overloads, explicit.as_deref(), arguments, span).map(Term::Value)
            }
            Some(Symbol::Field) => {
                let object = self.member_holder(object)?;
                let field = self.field(object, name)?;
                self.call_operator("()", Term::Place(field), arguments, span)
            }
            _ => {
                let hint = suggestion(&name.text, self.names_in(scope));
                error(name.span, format!("{} has no method `{}`{hint}", self.quote(object.ty()), name.text))
            }
        }
    }

    fn methods_named(&self, ty: Type, name: &str) -> Option<&[DeclarationId]> {
        let (Type::Struct(id) | Type::Resource(Resource::Constant(id))) = ty else { return None };
        match self.find_in(self.declarations.structs[id.index()].scope, name)? {
            Symbol::Functions(overloads) => Some(overloads),
            _ => None,
        }
    }

    /// A member of the first operand, or else a free function.
    pub(super) fn call_operator(&mut self, symbol: &str, first: Term, mut rest: Vec<Term>, span: Span) -> Result<Term> {
        let name = format!("operator{symbol}");
        if let Some(overloads) = self.methods_named(first.ty(), &name).map(<[_]>::to_vec) {
            return self.call_method(first, &overloads, None, rest, span).map(Term::Value);
        }
        let Some(Symbol::Functions(overloads)) = self.find_in(self.root, &name).cloned() else {
            return error(span, format!("{} has no `{name}`", self.quote(first.ty())));
        };
        rest.insert(0, first);
        let callee = self.choose(&overloads, None, &rest, None, span)?;
        self.call_function(&callee, None, rest, span).map(Term::Value)
    }

    pub(super) fn conversion_operator(&self, from: Type, to: Type) -> Option<DeclarationId> {
        let mut operators = self.methods_named(from, "operator")?.iter().copied();
        operators.find(|&id| self.plain_callee(id).is_some_and(|callee| callee.signature.result == to))
    }

    pub(super) fn call_method(
        &mut self,
        object: Term,
        overloads: &[DeclarationId],
        explicit: Option<&[TemplateValue]>,
        arguments: Vec<Term>,
        span: Span,
    ) -> Result<Expr> {
        let object = self.place(object)?;
        let callee = self.choose(overloads, explicit, &arguments, Some(&object), span)?;
        self.call_function(&callee, Some(object), arguments, span)
    }

    /// A method without an `object` is called on `this`.
    fn call_function(
        &mut self,
        callee: &Callee,
        object: Option<Place>,
        mut terms: Vec<Term>,
        span: Span,
    ) -> Result<Expr> {
        let declaration = &self.declarations.functions[callee.declaration];
        let (syntax, owner) = (declaration.syntax, declaration.owner);
        for default in syntax.parameters[terms.len()..].iter().filter_map(|parameter| parameter.initializer.as_ref()) {
            terms.push(self.within(callee.scope, |checker| checker.term(default))?);
        }
        if let Some(attribute) = attributes::find(&syntax.attributes, "vk::ext_instruction") {
            return self.call_instruction(callee, attribute, terms, span);
        }
        if attributes::find(&syntax.attributes, "vk::ext_type_def").is_some() {
            self.apply_attributes(&syntax.attributes)?;
            let kind = ExprKind::Unrun(self.arguments(callee, terms)?);
            return Ok(Expr { kind, ty: callee.signature.result, span });
        }
        let this = owner.map(|owner| self.receiver_place(owner, object, span)).transpose()?;
        let receiver = owner.zip(this.as_ref()).map(|(owner, place)| self.receiver(owner, place, syntax.is_const));
        let arguments = self.arguments(callee, terms)?;
        let function = self.function_for(callee, receiver, span)?;

        let facts = &self.facts[function.index()];
        let (height, has_effects, writes_object) = (facts.height + 1, facts.has_effects, facts.writes_object);
        let is_on_local = this.as_ref().is_some_and(|place| matches!(place.root().kind, PlaceKind::Local(_)));
        let is_on_own_object = this.as_ref().is_some_and(|place| matches!(place.root().kind, PlaceKind::This));
        self.body.facts.writes_object |= writes_object && is_on_own_object;
        let object = this.as_ref().map(|place| self.origin(place));
        self.body.facts.calls.push(CallSite { callee: function, span, object });
        self.body.facts.height = self.body.facts.height.max(height);
        self.body.facts.has_effects |= has_effects || writes_object && !is_on_local && !is_on_own_object;
        self.body.effects += u32::from(has_effects || writes_object);
        let kind = ExprKind::Call { function, this: this.map(Box::new), arguments };
        Ok(Expr { kind, ty: callee.signature.result, span })
    }

    fn receiver_place(&mut self, owner: StructId, object: Option<Place>, span: Span) -> Result<Place> {
        self.uses_if(object.is_none(), Feature::ImplicitThis);
        let object = object.map_or_else(|| self.this(span), Ok)?;
        match object.ty {
            Type::Struct(id) if self.steps_to_base(id, owner).is_some() => Ok(self.base_part(object, owner)),
            _ => error(span, format!("this method needs an object of `{}`", self.types[owner].name)),
        }
    }

    /// The copy of a method that this object needs (pointer rule 10).
    fn receiver(&mut self, owner: StructId, object: &Place, is_const: bool) -> Receiver {
        let (space, is_writable) = (object.space, self.is_writable(object));
        if !matches!(object.root().kind, PlaceKind::This) {
            self.uses_if(space == Space::Workgroup, Feature::GroupMethod);
            self.uses_if(is_writable && matches!(space, Space::StorageBuffer | Space::Device), Feature::BufferMethod);
        }
        self.uses_if(!is_writable && !is_const, Feature::ReadOnlyMethod);
        let is_constant = match object.root().kind {
            PlaceKind::Temporary(_) => true,
            PlaceKind::Global(_) => space == Space::Private && !is_writable,
            _ => false,
        };
        self.uses_if(is_constant, Feature::ConstantMethod);
        Receiver { owner, space, is_writable: is_writable && !is_const }
    }

    fn arguments(&mut self, callee: &Callee, terms: Vec<Term>) -> Result<Vec<Argument>> {
        let mut arguments: Vec<Argument> = Vec::new();
        for (term, &(ty, direction)) in terms.into_iter().zip(&callee.signature.parameters) {
            if direction == Direction::In {
                arguments.push(Argument::Value(self.convert(term, ty)?));
                continue;
            }
            let span = term.span();
            let place = self.target(term, span)?;

            if let (Some((scalar, shape)), Some((wanted_scalar, wanted_shape))) = (place.ty.numeric(), ty.numeric()) {
                self.uses_if(scalar != wanted_scalar, Feature::OutConversion);
                self.uses_if(shape != wanted_shape, Feature::OutReshape);
            }
            self.uses_if(place.steps().skip(1).any(|whole| whole.ty.numeric().is_some()), Feature::OutComponent);
            self.uses_if(matches!(place.root().kind, PlaceKind::Texel { .. }), Feature::TexelArgument);
            let aliases = |other: &Argument| matches!(other, Argument::Place(other) if self.may_overlap(other, &place));
            self.uses_if(arguments.iter().any(aliases), Feature::OutAlias);
            arguments.push(Argument::Place(place));
        }
        Ok(arguments)
    }

    /// Whether two places are in one variable, and their chains do not visibly part.
    fn may_overlap(&self, a: &Place, b: &Place) -> bool {
        let may_match = |a: &Expr, b: &Expr| self.evaluate(a).zip(self.evaluate(b)).is_none_or(|(a, b)| a == b);
        let same_buffer = |a: &Expr, b: &Expr| matches!((&a.kind, &b.kind), (ExprKind::Descriptor(a, _), ExprKind::Descriptor(b, _)) if a == b);
        let (a, b): (Vec<_>, Vec<_>) = (a.steps().collect(), b.steps().collect());
        a.iter().rev().zip(b.iter().rev()).all(|(a, b)| match (&a.kind, &b.kind) {
            (PlaceKind::Local(a), PlaceKind::Local(b)) => a == b,
            (PlaceKind::Global(a), PlaceKind::Global(b)) => a == b,
            (PlaceKind::Member(_, a), PlaceKind::Member(_, b)) => a == b,
            (PlaceKind::Index(_, a), PlaceKind::Index(_, b)) => may_match(a, b),
            (PlaceKind::Element { buffer: a, index: i }, PlaceKind::Element { buffer: b, index: j }) => {
                same_buffer(a, b) && may_match(i, j)
            }
            (PlaceKind::This, PlaceKind::This) => true,
            (PlaceKind::Swizzle(..) | PlaceKind::BitField(..), _) | (_, PlaceKind::Swizzle(..)) => true,
            _ => false,
        })
    }
}
