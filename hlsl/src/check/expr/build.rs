//! Constructors for typed expressions. They check nothing.

use crate::program::{BinaryOp, Expr, ExprKind, Intrinsic, Place, PlaceKind, UnaryOp};
use crate::source::Span;
use crate::types::{Scalar, Shape, Space, Type};

impl Expr {
    pub(in crate::check) fn constant(bits: u64, ty: Type, span: Span) -> Expr {
        Expr { kind: ExprKind::Constant(bits), ty, span }
    }

    pub(in crate::check) fn uint(value: u32, span: Span) -> Expr {
        Expr::constant(value.into(), Type::UINT, span)
    }

    pub(in crate::check) fn load(place: Place) -> Expr {
        Expr { ty: place.ty, span: place.span, kind: ExprKind::Load(Box::new(place)) }
    }

    pub(in crate::check) fn assign(place: Place, value: Expr) -> Expr {
        Expr { ty: place.ty, span: place.span, kind: ExprKind::Assign(Box::new(place), Box::new(value)) }
    }

    pub(in crate::check) fn unary(op: UnaryOp, operand: Expr) -> Expr {
        Expr { ty: operand.ty, span: operand.span, kind: ExprKind::Unary(op, Box::new(operand)) }
    }

    pub(in crate::check) fn binary(op: BinaryOp, left: Expr, right: Expr) -> Expr {
        let ty = if op.is_comparison() { left.ty.with_scalar(Scalar::Bool) } else { left.ty };
        Expr { ty, span: left.span, kind: ExprKind::Binary(op, Box::new(left), Box::new(right)) }
    }

    pub(in crate::check) fn conditional(condition: Expr, then: Expr, otherwise: Expr) -> Expr {
        let (ty, span) = (then.ty, condition.span);
        Expr { kind: ExprKind::Conditional(Box::new(condition), Box::new(then), Box::new(otherwise)), ty, span }
    }

    pub(in crate::check) fn construct(operands: Vec<Expr>, ty: Type, span: Span) -> Expr {
        Expr { kind: ExprKind::Construct { operands, ordered: false }, ty, span }
    }

    pub(in crate::check) fn intrinsic(intrinsic: Intrinsic, operands: Vec<Expr>, ty: Type) -> Expr {
        Expr { span: operands[0].span, kind: ExprKind::Intrinsic(intrinsic, operands), ty }
    }

    /// `steps` in order, and then this.
    pub(in crate::check) fn after(self, steps: Vec<Expr>) -> Expr {
        steps.into_iter().rev().fold(self, |rest, step| Expr {
            ty: rest.ty,
            span: rest.span,
            kind: ExprKind::Sequence(Box::new(step), Box::new(rest)),
        })
    }

    pub(in crate::check) fn converted(self, ty: Type) -> Expr {
        if self.ty == ty { self } else { Expr { span: self.span, kind: ExprKind::Convert(Box::new(self)), ty } }
    }

    /// Converted to the same shape of another scalar.
    pub(in crate::check) fn each_to(self, scalar: Scalar) -> Expr {
        let ty = self.ty.with_scalar(scalar);
        self.converted(ty)
    }

    /// `self op number`, with the number in every component.
    pub(in crate::check) fn with_number(self, op: BinaryOp, number: f64) -> Expr {
        let number = Expr::filled(number, self.ty, self.span);
        Expr::binary(op, self, number)
    }

    /// A numeric `ty` with `number` in every component.
    pub(in crate::check) fn filled(number: f64, ty: Type, span: Span) -> Expr {
        let scalar = ty.numeric().map_or(Scalar::I32, |(scalar, _)| scalar);
        Expr::constant(scalar.nearest(number), Type::scalar(scalar), span).converted(ty)
    }

    /// One component of a vector.
    pub(in crate::check) fn component(self, index: u32) -> Expr {
        let ty = self.ty.with_shape(Shape::Scalar);
        Expr::load(Place::temporary(self).at_index(index, ty))
    }
}

impl Place {
    pub(in crate::check) fn temporary(value: Expr) -> Place {
        Place { ty: value.ty, space: Space::Function, span: value.span, kind: PlaceKind::Temporary(Box::new(value)) }
    }

    /// A part of this place.
    pub(in crate::check) fn step(self, ty: Type, kind: impl FnOnce(Box<Place>) -> PlaceKind) -> Place {
        Place { ty, space: self.space, span: self.span, kind: kind(Box::new(self)) }
    }

    pub(in crate::check) fn at_index(self, index: u32, ty: Type) -> Place {
        let index = Box::new(Expr::uint(index, self.span));
        self.step(ty, |base| PlaceKind::Index(base, index))
    }

    /// Looks through an address that was taken on the spot, so that a bad store through it can be reported.
    fn direct(&self) -> &Place {
        match &self.kind {
            PlaceKind::Deref(pointer) if let ExprKind::AddressOf(place) = &pointer.kind => place.direct(),
            _ => self,
        }
    }

    /// This place, the one that it is a part of, and so on to the root.
    pub(in crate::check) fn steps(&self) -> impl Iterator<Item = &Place> {
        std::iter::successors(Some(self.direct()), |place| match &place.kind {
            PlaceKind::Member(base, _)
            | PlaceKind::BitField(base, _)
            | PlaceKind::Index(base, _)
            | PlaceKind::Swizzle(base, _) => Some(base.direct()),
            _ => None,
        })
    }

    pub(in crate::check) fn root(&self) -> &Place {
        self.steps().last().unwrap_or(self)
    }
}

impl Type {
    /// The same shape of another scalar.
    pub(in crate::check) fn with_scalar(self, scalar: Scalar) -> Type {
        Type::Numeric(scalar, self.numeric().map_or(Shape::Scalar, |(_, shape)| shape))
    }

    /// Another shape of the same scalar.
    pub(in crate::check) fn with_shape(self, shape: Shape) -> Type {
        self.numeric().map_or(self, |(scalar, _)| Type::Numeric(scalar, shape))
    }
}
