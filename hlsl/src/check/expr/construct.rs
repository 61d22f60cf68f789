//! Constructors and initialiser lists, which both flatten their operands.

use smallvec::SmallVec;

use super::Term;
use crate::check::{Checker, Result, error};
use crate::features::Feature;
use crate::library::Content;
use crate::program::{Expr, ExprKind};
use crate::source::Span;
use crate::syntax::ast;
use crate::types::{Member, Resource, Shape, Type};

/// The types of the scalars of a value.
type Flat = SmallVec<[Type; 16]>;

/// A checked initialiser, with its braces.
enum Braced {
    Term(Term),
    List(Vec<Braced>),
}

impl Braced {
    fn flatten_into(self, terms: &mut Vec<Term>) {
        match self {
            Braced::Term(term) => terms.push(term),
            Braced::List(items) => items.into_iter().for_each(|item| item.flatten_into(terms)),
        }
    }
}

impl<'a> Checker<'a> {
    pub(in crate::check) fn initializer(&mut self, ty: Type, expr: &'a ast::Expr) -> Result<Expr> {
        match self.braced(expr)? {
            Braced::Term(term) => self.convert(term, ty),
            list => self.initializer_list(ty, list, expr.span),
        }
    }

    /// For `T name[] = ...`.
    pub(in crate::check) fn unsized_initializer(&mut self, element: Type, expr: &'a ast::Expr) -> Result<Expr> {
        let braced = match self.braced(expr)? {
            Braced::Term(term) => {
                return match term.ty() {
                    Type::Array(inner, _) if self.types[inner] == element => self.value(term),
                    _ => error(expr.span, "an array without a size needs a list in braces"),
                };
            }
            list => list,
        };
        let (given, each) = (self.scalars_in(&braced), u64::from(self.extent(element).scalars));
        if each == 0 || given % each != 0 {
            return error(expr.span, format!("{given} scalars do not make a whole number of {}", self.quote(element)));
        }
        let ty = self.array_of(element, (given / each).into(), expr.span)?;
        self.initializer_list(ty, braced, expr.span)
    }

    fn braced(&mut self, expr: &'a ast::Expr) -> Result<Braced> {
        match &expr.kind {
            ast::ExprKind::List(items) => self.nested(expr.span, |checker| {
                items.iter().map(|item| checker.braced(item)).collect::<Result<_>>().map(Braced::List)
            }),
            _ => self.term(expr).map(Braced::Term),
        }
    }

    fn scalars_in(&self, braced: &Braced) -> u64 {
        match braced {
            Braced::Term(term) => self.extent(term.ty()).scalars.into(),
            Braced::List(items) => items.iter().map(|item| self.scalars_in(item)).sum(),
        }
    }

    fn initializer_list(&mut self, ty: Type, list: Braced, span: Span) -> Result<Expr> {
        self.uses(Feature::InitializerList);
        self.uses_if(!self.follows_shape(&list, ty), Feature::FlatInitializer);
        self.note_braced_members(&list, ty);
        self.uses_if(!self.contents(ty).is_numeric(), Feature::HandleInitializer);
        let mut terms = Vec::new();
        list.flatten_into(&mut terms);
        let operands = self.flat_operands(terms, ty, span)?;
        Ok(Expr { kind: ExprKind::Construct { operands, ordered: true }, ty, span })
    }

    /// Records the braces that stand for a struct with a base or with bit-fields.
    fn note_braced_members(&mut self, braced: &Braced, ty: Type) {
        let Braced::List(items) = braced else { return };
        let parts: Vec<Type> = match ty {
            Type::Array(element, _) => vec![self.types[element]; items.len()],
            Type::Struct(id) => {
                let members = &self.types[id].members;
                let has_base = members.iter().any(|member| member.is_base);
                let has_bits = members.iter().any(|member| !member.bit_fields.is_empty());
                let parts = initialised_parts(members).take(items.len()).collect();
                self.uses_if(has_base, Feature::BaseInitializer);
                self.uses_if(has_bits, Feature::BitFieldInitializer);
                parts
            }
            _ => Vec::new(),
        };
        parts.into_iter().zip(items).for_each(|(part, item)| self.note_braced_members(item, part));
    }

    /// Whether there is one item for each part of `ty`, all the way down, as C would have it.
    fn follows_shape(&self, braced: &Braced, ty: Type) -> bool {
        let items = match braced {
            Braced::List(items) => items,
            Braced::Term(term) => {
                let shape = |ty: Type| ty.numeric().map(|(_, shape)| shape);
                return term.ty() == ty || shape(ty).is_some() && shape(term.ty()) == shape(ty);
            }
        };
        let each = |count: u32, part: Type| {
            items.len() == count as usize && items.iter().all(|item| self.follows_shape(item, part))
        };
        match ty {
            Type::Array(element, length) => each(length, self.types[element]),
            Type::Struct(id) => {
                let parts = initialised_parts(&self.types[id].members);
                parts.clone().count() == items.len()
                    && parts.zip(items).all(|(part, item)| self.follows_shape(item, part))
            }
            Type::Numeric(_, Shape::Matrix(rows, columns)) => each(rows.into(), ty.with_shape(Shape::Vector(columns))),
            Type::Numeric(_, Shape::Vector(length)) => each(length.into(), ty.with_shape(Shape::Scalar)),
            _ => false,
        }
    }

    /// `T(arguments)`.
    pub(in crate::check) fn constructor(&mut self, ty: Type, mut terms: Vec<Term>, span: Span) -> Result<Expr> {
        let is_single = terms.len() == 1;
        match ty {
            Type::Numeric(_, shape) => {
                if let Some(other) =
                    terms.iter().find(|term| !self.contents(term.ty()).is_numeric()).filter(|_| !is_single)
                {
                    return error(other.span(), format!("a constructor takes numbers, not {}", self.quote(other.ty())));
                }
                let given = terms.first().and_then(|term| term.ty().numeric()).map(|(_, shape)| shape);
                if is_single && (given.is_none() || given == Some(shape)) {
                    return self.cast(terms.remove(0), ty, span);
                }
                Ok(Expr::construct(self.flat_operands(terms, ty, span)?, ty, span))
            }
            _ if is_single => self.cast(terms.remove(0), ty, span),
            Type::Resource(Resource::Object { class, .. }) if class.content == Content::Flags && terms.is_empty() => {
                Ok(Expr { kind: ExprKind::Unrun(Vec::new()), ty, span })
            }
            _ => error(span, format!("{} has no constructor; use braces or a cast", self.quote(ty))),
        }
    }

    /// Checks that `terms` fill `ty` exactly, and gives each literal the type of the scalar that it lands in.
    fn flat_operands(&mut self, terms: Vec<Term>, ty: Type, span: Span) -> Result<Vec<Expr>> {
        let mut wanted = Flat::new();
        self.flatten_type(ty, &mut wanted);
        self.spend(wanted.len() / 16, span)?;
        let (mut operands, mut given) = (Vec::with_capacity(terms.len()), Flat::new());
        for mut term in terms {
            let start = given.len();
            if matches!(term.ty(), Type::Resource(Resource::Constant(_))) && wanted.get(start) != Some(&term.ty()) {
                term = Term::Place(self.place(term)?);
            }
            self.require_complete(term.ty(), term.span())?;
            if matches!(ty, Type::Numeric(_, Shape::Matrix(..)))
                && term.ty().with_shape(Shape::Scalar) != ty.with_shape(Shape::Scalar)
            {
                self.note_operator(term.ty());
            }
            self.flatten_type(term.ty(), &mut given);
            let Some(slots) = wanted.get(start..given.len()) else {
                return error(
                    term.span(),
                    format!("{} takes {} scalars, and this is one too many", self.quote(ty), wanted.len()),
                );
            };
            let fits = |from: Type, to: Type| {
                from.numeric().is_some() && to.numeric().is_some() || self.type_cost(from, to).is_some()
            };
            if let Some((&from, &to)) = given[start..].iter().zip(slots).find(|&(&from, &to)| !fits(from, to)) {
                return error(term.span(), format!("{} does not convert to {}", self.quote(from), self.quote(to)));
            }
            operands.push(match (&term, slots) {
                (Term::Literal(..), &[slot]) => self.apply_conversion(term, slot)?,
                _ => self.value(term)?,
            });
        }
        if given.len() < wanted.len() {
            return error(span, format!("{} takes {} scalars, not {}", self.quote(ty), wanted.len(), given.len()));
        }
        Ok(operands)
    }

    fn flatten_type(&self, ty: Type, scalars: &mut Flat) {
        match ty {
            Type::Numeric(scalar, shape) => {
                scalars.extend(std::iter::repeat_n(Type::scalar(scalar), shape.components() as usize))
            }
            Type::Array(element, length) => (0..length).for_each(|_| self.flatten_type(self.types[element], scalars)),
            Type::Struct(id) => {
                for member in &self.types[id].members {
                    match member.bit_fields.is_empty() {
                        true => self.flatten_type(member.ty, scalars),
                        false => scalars.extend(member.bit_fields.iter().map(|field| field.ty)),
                    }
                }
            }
            _ => scalars.push(ty),
        }
    }
}

/// What takes one item each in the braces for a struct with these members.
fn initialised_parts(members: &[Member]) -> impl Iterator<Item = Type> + Clone {
    members.iter().flat_map(|member| std::iter::repeat_n(member.ty, member.bit_fields.len().max(1)))
}
