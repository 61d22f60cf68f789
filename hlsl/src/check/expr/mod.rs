//! Expressions. Checking one gives a [`Term`], which becomes a value only when its use is known.

mod access;
mod build;
mod constant;
mod construct;
mod convert;
mod literal;
mod operators;
mod swizzle;

pub(super) use self::access::Descriptors;
pub(super) use self::convert::{Cost, Operand, common_scalar, common_shape};
pub(super) use self::literal::Literal;
use super::declare::TemplateValue;
use super::scope::Symbol;
use super::{Checker, Result, error};
use crate::features::Feature;
use crate::layout::{Layout, Memory};
use crate::program::{Expr, Place, PlaceKind};
use crate::source::Span;
use crate::syntax::ast::{self, ExprKind};
use crate::types::{Resource, Space, Type};

#[derive(Clone)]
pub(super) enum Term {
    Value(Expr),
    Place(Place),
    /// A number without a suffix in HLSL 2021, which takes its type from its use.
    Literal(Literal, Span),
    /// Several resources of one array of descriptors.
    Descriptors(Descriptors),
    /// `vk::type_id<T>()`, which passes for a `uint` until it reaches an instruction.
    TypeId(Type, Span),
}

impl Term {
    pub fn ty(&self) -> Type {
        match self {
            Term::Value(value) => value.ty,
            Term::Place(place) => place.ty,
            Term::Literal(literal, _) => Type::scalar(literal.default_scalar()),
            Term::Descriptors(descriptors) => descriptors.ty,
            Term::TypeId(..) => Type::UINT,
        }
    }

    pub fn span(&self) -> Span {
        match self {
            Term::Value(Expr { span, .. })
            | Term::Place(Place { span, .. })
            | Term::Descriptors(Descriptors { span, .. })
            | Term::Literal(_, span)
            | Term::TypeId(_, span) => *span,
        }
    }

    /// The same term, as written at `to`.
    fn at(mut self, to: Span) -> Term {
        match &mut self {
            Term::Value(Expr { span, .. })
            | Term::Place(Place { span, .. })
            | Term::Descriptors(Descriptors { span, .. })
            | Term::Literal(_, span)
            | Term::TypeId(_, span) => *span = to,
        }
        self
    }
}

/// What a path can stand for, functions aside.
pub(super) enum Named {
    Type(Type),
    Term(Term),
}

impl<'a> Checker<'a> {
    pub(super) fn term(&mut self, expr: &'a ast::Expr) -> Result<Term> {
        let term = self.nested(expr.span, |checker| checker.term_of_kind(expr))?;
        // Names of variables were noted when they were declared; arrays of descriptors must not count as arrays.
        if let Term::Value(Expr { ty: ty @ Type::Numeric(..), .. })
        | Term::Place(Place { ty: ty @ Type::Numeric(..), .. }) = term
        {
            self.note_type(ty);
        }
        Ok(term.at(expr.span))
    }

    fn term_of_kind(&mut self, expr: &'a ast::Expr) -> Result<Term> {
        let span = expr.span;
        match &expr.kind {
            ExprKind::Literal(literal) => self.literal(literal, span),
            ExprKind::Path(path) => match self.named(path)? {
                Named::Term(term) => Ok(term),
                Named::Type(ty) => error(span, format!("{} is a type, not a value", self.quote(ty))),
            },
            ExprKind::This => self.this(span).map(Term::Place),
            ExprKind::Member(object, path) => {
                let object = self.term(object)?;
                self.member(object, path)
            }
            ExprKind::Index(base, second)
                if let ExprKind::Index(slices, first) = &base.kind
                    && let ExprKind::Member(object, path) = &slices.kind
                    && let Some(name @ ("mips" | "sample")) = path.as_name() =>
            {
                let (object, first, second) = (self.term(object)?, self.term(first)?, self.term(second)?);
                if matches!(object.ty(), Type::Resource(Resource::Object { .. })) {
                    return self.index_twice(object, name, [first, second], span);
                }
                let slices = self.member(object, path)?.at(slices.span);
                let slice = self.index(slices, first, base.span)?;
                self.index(slice, second, span)
            }
            ExprKind::Index(base, index) => {
                let (base, index) = (self.term(base)?, self.term(index)?);
                self.index(base, index, span)
            }
            ExprKind::Call(callee, arguments) => self.call(callee, arguments, span),
            ExprKind::Cast(ty, operand) => {
                let (ty, operand) = (self.type_name(ty)?, self.term(operand)?);
                self.cast(operand, ty, span).map(Term::Value)
            }
            ExprKind::SizeOf(operand) => self.size_of(operand, span),
            ExprKind::Unary(op, operand) => self.unary(*op, operand, span),
            ExprKind::Binary(op, left, right) => self.binary(*op, left, right, span),
            ExprKind::Assign(op, place, value) => self.assignment(*op, place, value, span),
            ExprKind::Conditional(condition, then, otherwise) => self.conditional(condition, then, otherwise, span),
            ExprKind::List(_) => error(span, "braces can only initialise a variable"),
        }
    }

    pub(super) fn terms(&mut self, exprs: &'a [ast::Expr]) -> Result<Vec<Term>> {
        exprs.iter().map(|expr| self.term(expr)).collect()
    }

    pub(super) fn this(&self, span: Span) -> Result<Place> {
        match self.body.receiver {
            Some(receiver) => {
                Ok(Place { kind: PlaceKind::This, ty: Type::Struct(receiver.owner), space: receiver.space, span })
            }
            None => error(span, "there is no `this` here: only a method that is not static has one"),
        }
    }

    pub(super) fn named(&mut self, path: &'a ast::Path) -> Result<Named> {
        let (segment, span) = (path.last(), path.span());
        let name = &segment.name;
        if let Some(ty) = self.library_type_in_vk(path)? {
            return Ok(Named::Type(ty));
        }
        let term = match self.resolve(path)? {
            Some(Symbol::Term(term)) => term,
            Some(Symbol::Local(term, body)) if body == self.body.number => term,
            Some(Symbol::Local(..)) => return error(span, format!("`{}` is a local of another function", name.text)),
            Some(Symbol::Field) => self.member(Term::Place(self.this(span)?), path)?,
            Some(Symbol::Functions(_) | Symbol::VkFunction(_)) => {
                return error(span, format!("`{}` is a function, and must be called", name.text));
            }
            Some(symbol) => return Ok(Named::Type(self.type_of_symbol(symbol, segment)?.ty)),
            None if let Some(value) = self.library_value(&name.text, span) => value,
            None => return self.built_in_type(segment)?.map(Named::Type).ok_or_else(|| self.undeclared(name)),
        };
        if segment.arguments.is_some() {
            return error(span, format!("`{}` is not a template", name.text));
        }
        if let Term::Place(Place { kind: PlaceKind::Global(global), space, .. }) = &term {
            if let Some(misuse) = self.declarations.foreign_builtins.get(global) {
                self.fault(misuse.clone().with_note(span, "it is used here"));
            }
            if *space == Space::Workgroup {
                self.require_compute(span, "group memory");
            }
        }
        Ok(Named::Term(term.at(span)))
    }

    pub(super) fn value(&mut self, term: Term) -> Result<Expr> {
        match term {
            Term::Value(value) => Ok(value),
            Term::Place(Place { kind: PlaceKind::Temporary(value), .. }) => Ok(*value),
            Term::Place(place) => {
                if matches!(place.root().kind, PlaceKind::Local(local) if self.body.write_only.contains(&local)) {
                    return error(place.span, "an output of a mesh shader cannot be read");
                }
                self.note_copy(place.ty);
                Ok(Expr::load(place))
            }
            Term::Literal(literal, span) => {
                let scalar = literal.default_scalar();
                Ok(self.typed_literal(literal, scalar, span))
            }
            Term::Descriptors(descriptors) => self.gather(descriptors),
            Term::TypeId(_, span) => error(span, "`vk::type_id` can only be an argument of a `vk::ext_instruction`"),
        }
    }

    /// The place that a term names, or a temporary for its value. A constant buffer stands for its contents.
    pub(super) fn place(&mut self, term: Term) -> Result<Place> {
        self.uses_if(matches!(term.ty(), Type::Resource(Resource::Constant(_))), Feature::WholeConstantBuffer);
        self.member_holder(term)
    }

    /// As [`Checker::place`], for a term of which only a data member is wanted.
    pub(super) fn member_holder(&mut self, term: Term) -> Result<Place> {
        let span = term.span();
        match (term.ty(), term) {
            (Type::Resource(Resource::Constant(id)), term) => {
                let kind = PlaceKind::Constants(Box::new(self.value(term)?));
                Ok(Place { kind, ty: Type::Struct(id), space: Space::Uniform, span })
            }
            (_, Term::Place(place)) => Ok(place),
            (_, term) => Ok(Place::temporary(self.value(term)?)),
        }
    }

    /// A term that is about to be stored to.
    pub(super) fn target(&mut self, term: Term, span: Span) -> Result<Place> {
        let place = match term {
            Term::Place(place) => place,
            term => self.place(term)?,
        };
        self.check_store(&place, span)?;
        Ok(place)
    }

    /// Evaluates a term for its side effects. Naming a place does not read it.
    pub(super) fn effects_of(&mut self, term: Term) -> Result<Expr> {
        match term {
            Term::Place(place)
                if place.steps().all(|step| {
                    matches!(step.kind, PlaceKind::Local(_) | PlaceKind::Global(_) | PlaceKind::Member(..))
                }) =>
            {
                Ok(Expr::uint(0, place.span))
            }
            term => self.value(term),
        }
    }

    pub(super) fn condition(&mut self, expr: &'a ast::Expr) -> Result<Expr> {
        let term = self.term(expr)?;
        match term.ty() {
            Type::Numeric(_, shape) if shape.components() > 1 => {
                error(expr.span, format!("a condition must be a scalar, not {}", self.quote(term.ty())))
            }
            Type::DevicePointer(..) => self.cast(term, Type::BOOL, expr.span),
            _ => self.convert(term, Type::BOOL),
        }
    }

    fn size_of(&mut self, operand: &'a ast::TemplateArgument, span: Span) -> Result<Term> {
        let ty = match operand {
            ast::TemplateArgument::Value(value) if !matches!(value.kind, ExprKind::Path(_)) => self.term(value)?.ty(),
            ast::TemplateArgument::Value(ast::Expr { kind: ExprKind::Path(path), .. }) => self.type_of_path(path)?,
            ast::TemplateArgument::Type(name) if name.dimensions.is_empty() => self.type_of_path(&name.path)?,
            other => match self.template_value(other)? {
                TemplateValue::Type(ty) => ty,
                TemplateValue::Integer(_) => Type::INT,
                _ => return error(span, "a template needs its arguments here"),
            },
        };
        self.require_complete(ty, span)?;
        if !self.contents(ty).has_layout() {
            return error(span, format!("{} has no size", self.quote(ty)));
        }
        let has_offsets =
            |ty| matches!(ty, Type::Struct(id) if self.types[id].members.iter().any(|it| it.offset.is_some()));
        if self.types.contains(ty, &has_offsets) {
            return super::unsupported(span, "the size of a struct with written offsets");
        }
        Ok(Term::Value(Expr::uint(Layout::of(&self.types, ty, Memory::ByteAddress, self.options).size, span)))
    }

    fn type_of_path(&mut self, path: &'a ast::Path) -> Result<Type> {
        Ok(match self.named(path)? {
            Named::Type(ty) => ty,
            Named::Term(term) => term.ty(),
        })
    }
}
