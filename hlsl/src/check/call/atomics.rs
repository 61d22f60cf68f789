//! The `Interlocked` functions and methods.

use super::Call;
use crate::check::expr::Term;
use crate::check::{Checker, Result, error, unsupported};
use crate::features::Feature;
use crate::program::{Atomic, AtomicOp, Expr, ExprKind, Place, PlaceKind};
use crate::source::Span;
use crate::types::{Scalar, Shape, Space, Type};

/// Whether a function has a last `out` parameter for the old value.
#[derive(PartialEq)]
enum Original {
    Never,
    Optional,
    Required,
}

impl Checker<'_> {
    pub(super) fn interlocked(&mut self, mut call: Call) -> Result<Expr> {
        if call.arguments.is_empty() {
            return error(call.span, format!("`{}` needs a destination", call.name));
        }
        let place = self.place(call.arguments.remove(0))?;
        self.uses_if(matches!(place.root().kind, PlaceKind::This), Feature::ThisAtomic);
        self.interlocked_on(place, call.name, call)
    }

    /// `buffer.InterlockedAdd(offset, value)`. The value says whether the word is signed.
    pub(super) fn interlocked_method(&mut self, buffer: Expr, mut call: Call) -> Result<Expr> {
        if call.arguments.len() < 2 {
            return error(call.span, format!("`{}` needs an offset and a value", call.name));
        }
        let offset = self.convert(call.arguments.remove(0), Type::UINT)?;
        let is_signed = call.arguments[0].ty().numeric().is_some_and(|(scalar, _)| scalar.is_signed());
        let is_signed = is_signed
            && (call.name.contains("Min")
                || call.name.contains("Max")
                || !matches!(call.arguments[0], Term::Literal(..)));
        let (name, scalar) = match (call.name.strip_suffix("64"), call.name.strip_suffix("Float")) {
            (Some(name), _) => (name, if is_signed { Scalar::I64 } else { Scalar::U64 }),
            (_, Some(name)) => (name, Scalar::F32),
            _ => (call.name, if is_signed { Scalar::I32 } else { Scalar::U32 }),
        };
        let kind = PlaceKind::Bytes { buffer: Box::new(buffer), offset: Box::new(offset) };
        self.note_type(Type::scalar(scalar));
        self.interlocked_on(
            Place { kind, ty: Type::scalar(scalar), space: Space::StorageBuffer, span: call.span },
            name,
            call,
        )
    }

    /// `call` holds the arguments after the destination.
    fn interlocked_on(&mut self, place: Place, name: &str, call: Call) -> Result<Expr> {
        let Call { mut arguments, span, .. } = call;
        let scalar = self.atomic_scalar(&place)?;
        let by_sign = |signed, unsigned| if scalar.is_signed() { signed } else { unsigned };
        let (op, original) = match name.trim_start_matches("Interlocked") {
            "Add" => (AtomicOp::Add, Original::Optional),
            "And" => (AtomicOp::And, Original::Optional),
            "Or" => (AtomicOp::Or, Original::Optional),
            "Xor" => (AtomicOp::Xor, Original::Optional),
            "Min" => (by_sign(AtomicOp::SignedMin, AtomicOp::UnsignedMin), Original::Optional),
            "Max" => (by_sign(AtomicOp::SignedMax, AtomicOp::UnsignedMax), Original::Optional),
            "Exchange" => (AtomicOp::Exchange, Original::Required),
            "CompareExchange" => (AtomicOp::CompareExchange, Original::Required),
            "CompareStore" => (AtomicOp::CompareExchange, Original::Never),
            _ => return unsupported(span, format!("`{}`", call.name)),
        };
        if scalar.is_float() && op != AtomicOp::Exchange {
            return error(place.span, format!("`{name}` needs an integer, not {}", self.quote(place.ty)));
        }
        let operands = 1 + usize::from(op == AtomicOp::CompareExchange);
        let original = match arguments.len().checked_sub(operands) {
            Some(0) if original != Original::Required => None,
            Some(1) if original != Original::Never => arguments.pop(),
            _ => return error(span, format!("`{}` has the wrong number of arguments", call.name)),
        };
        let value = arguments.pop().map(|term| self.convert(term, place.ty)).transpose()?;
        let comparand = arguments.pop().map(|term| self.convert(term, place.ty)).transpose()?;
        let atomic = self.atomic(Atomic { op, place, value, comparand, ordering: None }, span);
        Ok(match original {
            Some(target) => self.store_result(target, atomic)?,
            None => atomic,
        }
        .converted(Type::Void))
    }

    /// Checks that an atomic can act on something of this shape, wherever it is.
    pub(super) fn atomic_scalar(&self, place: &Place) -> Result<Scalar> {
        let is_part_of_texel = place.space == Space::Image && matches!(place.kind, PlaceKind::Index(..));
        match place.ty {
            _ if place.steps().any(|step| matches!(step.kind, PlaceKind::BitField(..) | PlaceKind::Swizzle(..))) => {
                error(place.span, "an atomic cannot act on a bit-field or a swizzle")
            }
            _ if matches!(place.root().kind, PlaceKind::Temporary(_)) => {
                error(place.span, "this is a value, not a place that an atomic can act on")
            }
            _ if is_part_of_texel => error(place.span, "an atomic on an image needs texels of one component"),
            Type::Numeric(scalar, Shape::Scalar) if scalar != Scalar::Bool && scalar.bytes() >= 4 => Ok(scalar),
            other => error(place.span, format!("an atomic needs a 32 or 64-bit number, not {}", self.quote(other))),
        }
    }

    pub(super) fn atomic(&mut self, atomic: Atomic, span: Span) -> Expr {
        let place = &atomic.place;
        self.check_atomic(place, atomic.op != AtomicOp::Load, span);
        self.uses(Feature::Atomic);
        self.uses_if(place.space == Space::Image, Feature::ImageAtomic);
        self.uses_if(place.steps().skip(1).any(|whole| whole.ty.numeric().is_some()), Feature::ComponentAtomic);
        if let Some((scalar, _)) = place.ty.numeric() {
            self.uses_if(scalar.is_float(), Feature::FloatAtomic);
            self.uses_if(scalar.bytes() == 8, Feature::Atomic64);
        }
        Expr { ty: place.ty, kind: ExprKind::Atomic(Box::new(atomic)), span }
    }
}
