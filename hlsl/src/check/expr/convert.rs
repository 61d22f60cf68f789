//! Conversions: which are implicit and what each costs an overload, and which need a cast.

use super::{Literal, Term};
use crate::check::{Checker, Result, error, unsupported};
use crate::diagnostic::{Code, Diagnostic};
use crate::features::Feature;
use crate::library::ClassId;
use crate::program::{BinaryOp, Expr, ExprKind};
use crate::source::Span;
use crate::types::{Resource, Scalar, Shape, Type};

/// Summed over the arguments of a call. Each kind outweighs any number of the lighter ones, in DXC's order.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::check) struct Cost(u64);

impl Cost {
    const FREE: Cost = Cost(0);
    /// A literal becomes another type of its kind.
    const ADAPTATION: Cost = Cost(1);
    const SPLAT: Cost = Cost(1 << 8);
    const PROMOTION: Cost = Cost(1 << 16);
    const NARROWING: Cost = Cost(1 << 24);
    const SIGN: Cost = Cost(1 << 32);
    /// Between bools, integers and floats.
    const KIND: Cost = Cost(1 << 40);
    const TRUNCATION: Cost = Cost(1 << 48);

    /// Whether only changes of shape that lose nothing tell the two apart.
    pub fn is_near(self, other: Cost) -> bool {
        self.0 / Cost::PROMOTION.0 == other.0 / Cost::PROMOTION.0
    }
}

impl std::ops::Add for Cost {
    type Output = Cost;
    fn add(self, other: Cost) -> Cost {
        Cost(self.0.saturating_add(other.0))
    }
}

/// A numeric operand, as the usual arithmetic conversions see it.
#[derive(Clone, Copy)]
pub(in crate::check) struct Operand {
    pub scalar: Scalar,
    pub shape: Shape,
    pub is_literal: bool,
}

/// The scalar in which operands meet. As in DXC, and unlike in C, nothing widens to `int` first, and the result is
/// unsigned if any operand is, whatever its width.
pub(in crate::check) fn common_scalar(operands: &[Operand]) -> Scalar {
    let scalars = |literals| operands.iter().filter(move |o| o.is_literal == literals).map(|o| o.scalar);
    let has_float_literal = scalars(true).any(Scalar::is_float);
    let combine = |left: Scalar, right: Scalar| match (left.is_float(), right.is_float()) {
        _ if left == Scalar::Bool => right,
        _ if right == Scalar::Bool => left,
        (true, false) => left,
        (false, true) => right,
        (true, true) => left.max(right),
        (false, false) => match (left.bytes().max(right.bytes()), left.is_signed() && right.is_signed()) {
            (2, true) => Scalar::I16,
            (2, false) => Scalar::U16,
            (4, true) => Scalar::I32,
            (4, false) => Scalar::U32,
            (_, true) => Scalar::I64,
            (_, false) => Scalar::U64,
        },
    };
    match scalars(false).fold(Scalar::Bool, combine) {
        Scalar::Bool => scalars(true).fold(Scalar::Bool, combine),
        typed if has_float_literal && !typed.is_float() => Scalar::F32,
        typed => typed,
    }
}

/// The shape in which two operands meet: a single component is repeated, and the longer operand is cut.
pub(in crate::check) fn common_shape(left: Shape, right: Shape) -> Option<Shape> {
    let first_fit = || [(left, right), (right, left)].into_iter().find(|&(to, from)| shape_cost(from, to).is_some());
    match (left.components(), right.components()) {
        (1, 1) if left == Shape::Scalar => Some(right),
        (_, 1) => Some(left),
        (1, _) => Some(right),
        _ => first_fit().map(|(to, _)| to),
    }
}

fn shape_cost(from: Shape, to: Shape) -> Option<Cost> {
    let (has, needs) = (from.components(), to.components());
    let is_thin = |shape| matches!(shape, Shape::Vector(_) | Shape::Matrix(1, _) | Shape::Matrix(_, 1));
    match (from, to) {
        _ if from == to => Some(Cost::FREE),
        _ if has == 1 => Some(if needs == 1 { Cost::ADAPTATION } else { Cost::SPLAT }),
        _ if needs == 1 => Some(Cost::TRUNCATION),
        (Shape::Matrix(rows, columns), Shape::Matrix(to_rows, to_columns)) => {
            (to_rows <= rows && to_columns <= columns).then_some(Cost::TRUNCATION)
        }
        _ if has == needs => Some(Cost::SPLAT),
        _ => (has > needs && is_thin(from) && is_thin(to)).then_some(Cost::TRUNCATION),
    }
}

fn scalar_cost(from: Scalar, to: Scalar) -> Cost {
    let width = if to.bytes() >= from.bytes() { Cost::PROMOTION } else { Cost::NARROWING };
    match (from.is_float(), to.is_float()) {
        _ if from == to => Cost::FREE,
        _ if from == Scalar::Bool || to == Scalar::Bool => Cost::KIND + literal_cost(Scalar::I32, to),
        (true, true) => width,
        (false, false) if from.is_signed() == to.is_signed() => width,
        (false, false) if from.bytes() == to.bytes() => Cost::SIGN,
        (false, false) => Cost::SIGN + width,
        _ => Cost::KIND + Cost(to.bytes().abs_diff(from.bytes()).into()),
    }
}

/// As in DXC, a literal suits `int` and `uint` equally.
fn literal_cost(default: Scalar, to: Scalar) -> Cost {
    let width = if to.bytes() == default.bytes() { Cost::FREE } else { Cost::ADAPTATION };
    match to {
        Scalar::Bool => Cost::KIND + Cost::SPLAT,
        _ if default.is_float() == to.is_float() => width,
        _ => Cost::KIND + width,
    }
}

impl Checker<'_> {
    /// `None` for a term that is no number, vector, matrix or plain enum.
    pub(in crate::check) fn operand(&self, term: &Term) -> Option<Operand> {
        let (scalar, shape) = term.ty().numeric()?;
        Some(Operand { scalar, shape, is_literal: matches!(term, Term::Literal(..)) })
    }

    pub(in crate::check) fn numeric_operand(&self, term: &Term, user: &str) -> Result<Operand> {
        let problem = || error(term.span(), format!("{user} needs a number, not {}", self.quote(term.ty())));
        self.operand(term).map_or_else(problem, Ok)
    }

    /// The type of a term that must be one integer. A bool counts as an `int`.
    pub(in crate::check) fn integer_scalar(&self, term: &Term, user: &str) -> Result<Scalar> {
        match term.ty().numeric() {
            Some((Scalar::Bool, shape)) if shape.components() == 1 => Ok(Scalar::I32),
            Some((scalar, shape)) if scalar.is_integer() && shape.components() == 1 => Ok(scalar),
            _ => error(term.span(), format!("{user} needs an integer, not {}", self.quote(term.ty()))),
        }
    }

    /// `None` if there is no implicit conversion.
    pub(in crate::check) fn cost(&self, term: &Term, to: Type) -> Option<Cost> {
        match (term, to) {
            (Term::Literal(literal, _), Type::Numeric(scalar, shape)) => {
                Some(literal_cost(literal.default_scalar(), scalar) + shape_cost(Shape::Scalar, shape)?)
            }
            _ => self
                .type_cost(term.ty(), to)
                .or_else(|| self.conversion_operator(term.ty(), to).map(|_| Cost::TRUNCATION)),
        }
    }

    pub(in crate::check) fn type_cost(&self, from: Type, to: Type) -> Option<Cost> {
        match (from, to) {
            _ if from == to => Some(Cost::FREE),
            (Type::Numeric(scalar, shape), Type::Numeric(to_scalar, to_shape)) => {
                Some(scalar_cost(scalar, to_scalar) + shape_cost(shape, to_shape)?)
            }
            (Type::Enum(id, scalar), Type::Numeric(..)) if !self.declarations.enums[id.index()].is_scoped => {
                Some(Cost::ADAPTATION + self.type_cost(Type::scalar(scalar), to)?)
            }
            (Type::Struct(derived) | Type::Resource(Resource::Constant(derived)), Type::Struct(base)) => {
                self.steps_to_base(derived, base).map(|steps| Cost(Cost::PROMOTION.0 * steps as u64 + 1))
            }
            (Type::Resource(Resource::Object { class: ClassId::HEAP_ENTRY, .. }), Type::Resource(_)) => {
                Some(Cost::KIND)
            }
            (Type::DevicePointer(target, has), Type::DevicePointer(wanted, needs))
                if target == wanted && has >= needs =>
            {
                Some(Cost::ADAPTATION)
            }
            _ => None,
        }
    }

    /// Converts implicitly.
    pub(in crate::check) fn convert(&mut self, term: Term, to: Type) -> Result<Expr> {
        if self.cost(&term, to).is_some() {
            return self.apply_conversion(term, to);
        }
        let is_enum = |it: &Expr| matches!(&it.kind, ExprKind::Convert(operand) if operand.ty == to);
        if let (Type::Enum(..), Term::Value(Expr { kind: ExprKind::Binary(_, left, right), .. })) = (to, &term)
            && is_enum(left)
            && is_enum(right)
        {
            // DXC gives such arithmetic the enum's type, and C++ does not.
            let span = term.span();
            self.only_checks(Feature::Enum, span);
            self.doubts.push(span);
            return self.cast(term, to, span);
        }
        let is_pointer = |ty| matches!(ty, Type::Pointer(..));
        let code = if is_pointer(term.ty()) && is_pointer(to) { Code::LogicalPointer } else { Code::Type };
        let hint = if self.can_cast(term.ty(), to) { " without a cast" } else { "" };
        let message = format!("{} does not convert to {}{hint}", self.quote(term.ty()), self.quote(to));
        Err(Diagnostic::new(code, term.span(), message))
    }

    pub(in crate::check) fn cast(&mut self, term: Term, to: Type, span: Span) -> Result<Expr> {
        let from = term.ty();
        match (from, to) {
            (_, Type::Void) => {
                self.uses(Feature::VoidCast);
                Ok(self.effects_of(term)?.converted(to))
            }
            _ if self.cost(&term, to).is_some() => self.apply_conversion(term, to),
            (Type::DevicePointer(..), Type::BOOL) => {
                Ok(self.value(term)?.converted(Type::scalar(Scalar::U64)).with_number(BinaryOp::NotEqual, 0.0))
            }
            (Type::DevicePointer(..), Type::Numeric(scalar, Shape::Scalar)) if scalar.is_integer() => {
                Ok(self.value(term)?.converted(Type::scalar(Scalar::U64)).converted(to))
            }
            (Type::Numeric(scalar, Shape::Scalar), Type::DevicePointer(..)) if scalar.is_integer() => {
                Ok(self.convert(term, Type::scalar(Scalar::U64))?.converted(to))
            }
            (Type::Resource(Resource::Constant(_)), _) => {
                let contents = Term::Place(self.place(term)?);
                self.cast(contents, to, span)
            }
            _ if self.can_cast(from, to) => self.apply_conversion(term, to),
            (Type::DevicePointer(..), Type::Struct(_)) => unsupported(span, "a cast of a pointer to a struct"),
            _ => error(span, format!("{} cannot be cast to {}", self.quote(from), self.quote(to))),
        }
    }

    fn can_cast(&self, from: Type, to: Type) -> bool {
        let is_numeric = |ty| self.contents(ty).is_numeric() && self.require_complete(ty, Span::default()).is_ok();
        match (from.numeric(), to.numeric()) {
            (Some((_, from)), Some((_, to))) => shape_cost(from, to).is_some(),
            (Some((_, shape)), None) if shape.components() == 1 => is_numeric(to),
            _ => is_numeric(from) && is_numeric(to) && self.extent(from).scalars >= self.extent(to).scalars,
        }
    }

    /// Makes a conversion that is known to exist.
    pub(in crate::check) fn apply_conversion(&mut self, term: Term, to: Type) -> Result<Expr> {
        let from = term.ty();
        if let Term::Literal(literal, span) = term {
            // HLSL leaves the rounding open, and here alone DXC rounds towards zero.
            if to.numeric().is_none() && matches!(literal, Literal::Float(value) if f64::from(value as f32) != value) {
                self.only_checks(Feature::SplatCast, span);
            }
            self.note_conversion(from, to);
            let scalar = self.literal_scalar_for(&literal, to);
            return Ok(self.typed_literal(literal, scalar, span).converted(to));
        }
        if from == to {
            return self.value(term);
        }
        if let (Type::Resource(Resource::Object { class: ClassId::HEAP_ENTRY, .. }), Type::Resource(resource)) =
            (from, to)
        {
            let entry = self.value(term)?;
            return Ok(self.heap_entry(entry, resource));
        }
        if let (Type::Struct(derived) | Type::Resource(Resource::Constant(derived)), Type::Struct(base)) = (from, to)
            && self.steps_to_base(derived, base).is_some()
        {
            let place = self.place(term)?;
            let part = self.base_part(place, base);
            return self.value(Term::Place(part));
        }
        if let Some(operator) = self.conversion_operator(from, to) {
            let span = term.span();
            return self.call_method(term, &[operator], None, Vec::new(), span);
        }
        self.note_conversion(from, to);
        Ok(self.value(term)?.converted(to))
    }

    fn literal_scalar_for(&self, literal: &Literal, to: Type) -> Scalar {
        self.types.innermost(to).numeric().map_or(literal.default_scalar(), |(scalar, _)| scalar)
    }

    pub(in crate::check) fn note_conversion(&mut self, from: Type, to: Type) {
        let is_matrix = |shape| matches!(shape, Shape::Matrix(..));
        let is_aggregate = |ty| matches!(ty, Type::Struct(_) | Type::Array(..));
        match (from.numeric(), to.numeric()) {
            (Some((from_scalar, from)), Some((to_scalar, to))) => {
                self.uses_if(from_scalar != to_scalar && is_matrix(from) && is_matrix(to), Feature::MatrixOperator);
                let reshapes = from.components() > 1 && to.components() > 1 && is_matrix(from) != is_matrix(to);
                self.uses_if(reshapes, Feature::FlatCast);
                self.uses_if(from.components() > to.components(), Feature::Truncation);
            }
            _ if matches!(to, Type::Resource(_)) => {}
            (Some((_, shape)), None) if shape.components() == 1 => self.uses_if(is_aggregate(to), Feature::SplatCast),
            _ => {
                let flattens = is_aggregate(from) || is_aggregate(to);
                let drops_scalars = self.extent(from).scalars > self.extent(to).scalars;
                self.uses_if(flattens, Feature::FlatCast);
                self.uses_if(drops_scalars, Feature::Truncation);
                self.uses_if(flattens && drops_scalars, Feature::LossyFlatCast);
            }
        }
    }
}
