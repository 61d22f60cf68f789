//! Intrinsics that are said in terms of other operations.

use super::Call;
use super::intrinsics::Domain;
use crate::check::expr::Term;
use crate::check::{Checker, Result, error};
use crate::program::{BinaryOp, Expr, Inexact, Intrinsic, Place, UnaryOp};
use crate::source::Span;
use crate::types::{Scalar, Shape, Type};

#[derive(Clone, Copy)]
pub(super) enum Composed {
    /// `and` and `or`.
    Logical(BinaryOp),
    Fmod,
    Rcp,
    Log10,
    SinCos,
    Modf,
    IsFinite,
    IsNormal,
    AsDouble,
    AddUint64,
    Dst,
    ColorToBytes,
    Dot2Add,
    /// The accumulator's scalar says whether the bytes are signed.
    Dot4Add(Scalar),
    Unpack(Scalar),
    /// Clamps to this range first, if there is one.
    Pack(Option<(i16, i16)>),
}

impl Composed {
    pub fn named(name: &str) -> Option<Composed> {
        Some(match name {
            "and" => Self::Logical(BinaryOp::And),
            "or" => Self::Logical(BinaryOp::Or),
            "fmod" => Self::Fmod,
            "rcp" => Self::Rcp,
            "log10" => Self::Log10,
            "sincos" => Self::SinCos,
            "modf" => Self::Modf,
            "isfinite" => Self::IsFinite,
            "isnormal" => Self::IsNormal,
            "asdouble" => Self::AsDouble,
            "AddUint64" => Self::AddUint64,
            "dst" => Self::Dst,
            "D3DCOLORtoUBYTE4" => Self::ColorToBytes,
            "dot2add" => Self::Dot2Add,
            "dot4add_u8packed" => Self::Dot4Add(Scalar::U32),
            "dot4add_i8packed" => Self::Dot4Add(Scalar::I32),
            "unpack_u8u32" => Self::Unpack(Scalar::U32),
            "unpack_s8s32" => Self::Unpack(Scalar::I32),
            "unpack_u8u16" => Self::Unpack(Scalar::U16),
            "unpack_s8s16" => Self::Unpack(Scalar::I16),
            "pack_u8" | "pack_s8" => Self::Pack(None),
            "pack_clamp_u8" => Self::Pack(Some((0, 255))),
            "pack_clamp_s8" => Self::Pack(Some((-128, 127))),
            _ => return None,
        })
    }
}

fn vector(scalar: Scalar, length: u8) -> Type {
    Type::Numeric(scalar, Shape::Vector(length))
}

fn uint4(values: [u32; 4], span: Span) -> Expr {
    Expr::construct(values.map(|value| Expr::uint(value, span)).into(), vector(Scalar::U32, 4), span)
}

fn apply(intrinsic: Intrinsic, operand: Expr) -> Expr {
    let ty = operand.ty;
    Expr::intrinsic(intrinsic, vec![operand], ty)
}

fn test(intrinsic: Intrinsic, operand: Expr) -> Expr {
    let ty = operand.ty.with_scalar(Scalar::Bool);
    Expr::intrinsic(intrinsic, vec![operand], ty)
}

fn bitcast(operand: Expr, scalar: Scalar) -> Expr {
    let ty = operand.ty.with_scalar(scalar);
    if operand.ty == ty { operand } else { Expr::intrinsic(Intrinsic::Bitcast, vec![operand], ty) }
}

fn dot(left: Expr, right: Expr) -> Expr {
    let ty = left.ty.with_shape(Shape::Scalar);
    Expr::intrinsic(Intrinsic::Dot, vec![left, right], ty)
}

/// The four bytes of a `uint`, lowest first, extended as `scalar` is.
fn bytes_of(word: Expr, scalar: Scalar) -> Expr {
    let span = word.span;
    let on_top = Expr::binary(BinaryOp::ShiftLeft, word.converted(vector(Scalar::U32, 4)), uint4([24, 16, 8, 0], span));
    let wide = if scalar.is_signed() { Scalar::I32 } else { Scalar::U32 };
    bitcast(on_top, wide).with_number(BinaryOp::ShiftRight, 24.0).each_to(scalar)
}

impl Checker<'_> {
    pub(super) fn composed(&mut self, composed: Composed, call: Call) -> Result<Expr> {
        let (name, span) = (call.name, call.span);
        let mut steps = Vec::new();
        let result = match composed {
            Composed::Logical(op) => {
                let [left, right] = self.unify(call.exactly()?, Domain::Only(Scalar::Bool), name)?;
                Expr::binary(op, left, right)
            }
            Composed::Fmod => {
                let [left, right] = self.unify(call.exactly()?, Domain::Floats, name)?;
                Expr::binary(BinaryOp::Remainder, left, right)
            }
            Composed::Rcp | Composed::Log10 | Composed::IsFinite | Composed::IsNormal => {
                let [x] = self.unify(call.exactly()?, Domain::Floats, name)?;
                self.of_one_float(composed, x, &mut steps)
            }
            Composed::SinCos => {
                let [x, sine, cosine] = call.exactly()?;
                let x = self.held_float(x, name, &mut steps)?;
                let results = [Inexact::Sin, Inexact::Cos].map(|op| apply(Intrinsic::Inexact(op), x.clone()));
                let places = self.out_arguments([sine, cosine])?;
                return self.store_results(places, results, steps, span);
            }
            Composed::Modf => {
                let [x, whole] = call.exactly()?;
                let x = self.held_float(x, name, &mut steps)?;
                steps.push(self.store_result(whole, apply(Intrinsic::Trunc, x.clone()))?);
                Expr::binary(BinaryOp::Subtract, x.clone(), apply(Intrinsic::Trunc, x))
            }
            Composed::AsDouble => {
                let [low, high] = self.unify(call.exactly()?, Domain::Only(Scalar::U32), name)?;
                let high = high.each_to(Scalar::U64).with_number(BinaryOp::ShiftLeft, 32.0);
                bitcast(Expr::binary(BinaryOp::Or, low.each_to(Scalar::U64), high), Scalar::F64)
            }
            Composed::AddUint64 => self.add_uint64(call, &mut steps)?,
            Composed::Dst | Composed::ColorToBytes => self.of_float4s(composed, call, &mut steps)?,
            Composed::Dot2Add => {
                let half = if self.options.enable_16bit_types { Scalar::F16 } else { Scalar::F32 };
                let [a, b, sum] = self.converted_to(call, [vector(half, 2), vector(half, 2), Type::FLOAT])?;
                Expr::binary(BinaryOp::Add, dot(a, b).converted(Type::FLOAT), sum)
            }
            Composed::Dot4Add(scalar) => {
                let [a, b, sum] = self.converted_to(call, [Type::UINT, Type::UINT, Type::scalar(scalar)])?;
                Expr::binary(BinaryOp::Add, dot(bytes_of(a, scalar), bytes_of(b, scalar)), sum)
            }
            Composed::Unpack(scalar) => {
                let [word] = self.converted_to(call, [Type::UINT])?;
                bytes_of(word, scalar)
            }
            Composed::Pack(range) => {
                let [mut values] =
                    self.converted_to(call, [vector(if range.is_some() { Scalar::I32 } else { Scalar::U32 }, 4)])?;
                if let Some((low, high)) = range {
                    let ty = values.ty;
                    let [low, high] = [low, high].map(|bound| Expr::filled(bound.into(), ty, span));
                    values = bitcast(Expr::intrinsic(Intrinsic::Clamp, vec![values, low, high], ty), Scalar::U32);
                }
                dot(values.with_number(BinaryOp::And, 255.0), uint4([1, 1 << 8, 1 << 16, 1 << 24], span))
            }
        };
        Ok(result.after(steps))
    }

    pub(super) fn converted_to<const N: usize>(&mut self, call: Call, types: [Type; N]) -> Result<[Expr; N]> {
        let terms: [Term; N] = call.exactly()?;
        let values =
            terms.into_iter().zip(types).map(|(term, ty)| self.convert(term, ty)).collect::<Result<Vec<_>>>()?;
        Ok(values.try_into().expect("one value for each term"))
    }

    /// Stores into an `out` argument of something built in.
    pub(super) fn store_result(&mut self, target: Term, value: Expr) -> Result<Expr> {
        let place = self.out_argument(target)?;
        let value = self.convert(Term::Value(value), place.ty)?;
        Ok(Expr::assign(place, value))
    }

    pub(super) fn out_arguments(&mut self, terms: impl IntoIterator<Item = Term>) -> Result<Vec<Place>> {
        terms.into_iter().map(|term| self.out_argument(term)).collect()
    }

    fn out_argument(&mut self, term: Term) -> Result<Place> {
        let span = term.span();
        self.target(term, span)
    }

    fn held_float(&mut self, term: Term, name: &str, steps: &mut Vec<Expr>) -> Result<Expr> {
        let [value] = self.unify([term], Domain::Floats, name)?;
        Ok(self.hold(steps, value))
    }

    fn of_one_float(&mut self, composed: Composed, x: Expr, steps: &mut Vec<Expr>) -> Expr {
        match composed {
            Composed::Rcp => Expr::binary(BinaryOp::Divide, Expr::filled(1.0, x.ty, x.span), x),
            Composed::Log10 => {
                apply(Intrinsic::Inexact(Inexact::Log2), x).with_number(BinaryOp::Multiply, std::f64::consts::LOG10_2)
            }
            Composed::IsFinite => {
                let x = self.hold(steps, x);
                Expr::unary(
                    UnaryOp::Not,
                    Expr::binary(BinaryOp::Or, test(Intrinsic::IsNan, x.clone()), test(Intrinsic::IsInf, x)),
                )
            }
            _ => {
                let (bits, fraction, exponent) = match x.ty.numeric() {
                    Some((Scalar::F16, _)) => (Scalar::U16, 10.0, 31.0),
                    Some((Scalar::F64, _)) => (Scalar::U64, 52.0, 2047.0),
                    _ => (Scalar::U32, 23.0, 255.0),
                };
                let field =
                    bitcast(x, bits).with_number(BinaryOp::ShiftRight, fraction).with_number(BinaryOp::And, exponent);
                let field = self.hold(steps, field);
                let is_not_zero = field.clone().with_number(BinaryOp::NotEqual, 0.0);
                Expr::binary(BinaryOp::And, is_not_zero, field.with_number(BinaryOp::NotEqual, exponent))
            }
        }
    }

    fn of_float4s(&mut self, composed: Composed, call: Call, steps: &mut Vec<Expr>) -> Result<Expr> {
        let (name, span) = (call.name, call.span);
        if let Composed::ColorToBytes = composed {
            // The factor is Direct3D's: it rounds by truncation.
            let [color] = self.converted_to(call, [vector(Scalar::F32, 4)])?;
            let scaled = self.hold(steps, color.with_number(BinaryOp::Multiply, 255.001953));
            return Ok(Expr::construct(
                [2, 1, 0, 3].map(|at| scaled.clone().component(at)).into(),
                vector(Scalar::I32, 4),
                span,
            ));
        }
        let [a, b] = self.unify(call.exactly()?, Domain::Numbers, name)?;
        let ty = a.ty.with_shape(Shape::Vector(4));
        let [a, b] =
            [self.convert(Term::Value(a), ty)?, self.convert(Term::Value(b), ty)?].map(|value| self.hold(steps, value));
        let product = Expr::binary(BinaryOp::Multiply, a.clone().component(1), b.clone().component(1));
        Ok(Expr::construct(
            vec![Expr::filled(1.0, product.ty, span), product, a.component(2), b.component(3)],
            ty,
            span,
        ))
    }

    /// Adds 64-bit numbers held as pairs of words, low word first.
    fn add_uint64(&mut self, call: Call, steps: &mut Vec<Expr>) -> Result<Expr> {
        let (name, span) = (call.name, call.span);
        let [a, b] = self.unify(call.exactly()?, Domain::Only(Scalar::U32), name)?;
        let Type::Numeric(_, Shape::Vector(length @ (2 | 4))) = a.ty else {
            return error(span, "`AddUint64` takes `uint2` or `uint4`");
        };
        let a = self.hold(steps, a);
        let sum = self.hold(steps, Expr::binary(BinaryOp::Add, a.clone(), b));
        let carry_into = |at: u32| match at % 2 {
            0 => Expr::uint(0, span),
            _ => Expr::binary(BinaryOp::Less, sum.clone().component(at - 1), a.clone().component(at - 1)),
        };
        let carries = Expr::construct((0..length.into()).map(carry_into).collect(), sum.ty, span);
        Ok(Expr::binary(BinaryOp::Add, sum, carries))
    }

    /// `asuint(value, out low, out high)`.
    pub(super) fn split_double(&mut self, call: Call) -> Result<Expr> {
        let [value, low, high] = call.exactly()?;
        let [value] = self.unify([value], Domain::Only(Scalar::F64), "asuint")?;
        let mut steps = Vec::new();
        let bits = self.hold(&mut steps, bitcast(value, Scalar::U64));
        let (span, places) = (bits.span, self.out_arguments([low, high])?);
        let words = [bits.clone(), bits.with_number(BinaryOp::ShiftRight, 32.0)].map(|bits| bits.each_to(Scalar::U32));
        self.store_results(places, words, steps, span)
    }

    /// The condition on which `clip` discards.
    pub(in crate::check) fn any_negative(&mut self, term: Term) -> Result<Expr> {
        let [value] = self.unify([term], Domain::Floats, "clip")?;
        Ok(Expr::intrinsic(Intrinsic::Any, vec![value.with_number(BinaryOp::Less, 0.0)], Type::BOOL))
    }
}
