//! Floating-point operations on one component.
//!
//! Each is computed in `f64` and rounded once to its width. For the basic operations on narrower types that equals
//! rounding the exact result, because `f64` has more than twice their precision.

use half::f16;
use rspirv::spirv::{GlslStd450Op as Glsl, Op};

use super::cell::{Cell, Lane, Widths, strict};
use crate::module::{mask, sign_extend};

pub(super) const ADD: Lane = |c, w| real(c, w, |a, b, _| a + b);
pub(super) const SUBTRACT: Lane = |c, w| real(c, w, |a, b, _| a - b);
pub(super) const MULTIPLY: Lane = |c, w| real(c, w, |a, b, _| a * b);
pub(super) const DIVIDE: Lane = |c, w| real(c, w, |a, b, _| a / b);
pub(super) const MIN: Lane = |c, w| real(c, w, |a, b, _| a.min(b));
pub(super) const MAX: Lane = |c, w| real(c, w, |a, b, _| a.max(b));
pub(super) const SQUARE_ROOT: Lane = |c, w| real(c, w, |a, _, _| a.sqrt());
pub(super) const CONVERT: Lane = |c, w| real(c, w, |a, _, _| a);

/// The fraction and the whole part of `Modf`.
pub(super) const MODF: [Lane; 2] = [
    |c, w| real(c, w, |a, _, _| if a.is_infinite() { 0.0 } else { a.fract() }.copysign(a)),
    |c, w| real(c, w, |a, _, _| a.trunc()),
];

/// The significand and the exponent of `Frexp`.
pub(super) const FREXP: [Lane; 2] = [
    |c, w| strict(c, |a, _, _| split(decode(a, w.a)).map(|(significand, _)| encode(significand, w.result))),
    |c, w| strict(c, |a, _, _| split(decode(a, w.a)).map(|(_, exponent)| exponent as u64)),
];

#[inline]
pub(super) fn decode(bits: u64, width: u32) -> f64 {
    match width {
        16 => f16::from_bits(bits as u16).to_f64(),
        32 => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits),
    }
}

#[inline]
pub(super) fn encode(value: f64, width: u32) -> u64 {
    match width {
        16 => f16::from_f32(round_to_odd(value)).to_bits().into(),
        32 => (value as f32).to_bits().into(),
        _ => value.to_bits(),
    }
}

/// Narrows so that a second rounding, to half precision, gives what one rounding would.
fn round_to_odd(value: f64) -> f32 {
    let nearest = value as f32;
    if !nearest.is_finite() || f64::from(nearest) == value {
        return nearest;
    }
    let toward_zero = nearest.to_bits() - u32::from(f64::from(nearest).abs() > value.abs());
    f32::from_bits(toward_zero | 1)
}

#[inline]
pub(super) fn real(cells: &[Cell; 4], widths: Widths, compute: impl FnOnce(f64, f64, f64) -> f64) -> Cell {
    let value = |bits| decode(bits, widths.a);
    strict(cells, |a, b, c| Some(encode(compute(value(a), value(b), value(c)), widths.result)))
}

#[inline]
fn test(cells: &[Cell; 4], widths: Widths, holds: impl FnOnce(f64, f64) -> bool) -> Cell {
    strict(cells, |a, b, _| Some(holds(decode(a, widths.a), decode(b, widths.a)).into()))
}

fn unordered(a: f64, b: f64) -> bool {
    a.is_nan() || b.is_nan()
}

pub(super) fn lane(op: Op) -> Option<Lane> {
    Some(match op {
        Op::FAdd => ADD,
        Op::FSub => SUBTRACT,
        Op::FMul | Op::VectorTimesScalar => MULTIPLY,
        Op::FDiv => DIVIDE,
        Op::FRem => |c, w| real(c, w, |a, b, _| a % b),
        Op::FMod => |c, w| real(c, w, |a, b, _| if a % b != 0.0 && (a < 0.0) != (b < 0.0) { a % b + b } else { a % b }),
        Op::FNegate => |&[a, ..], w| Cell { bits: a.bits ^ 1 << (w.a - 1), ..a },
        Op::FmaKHR => |c, w| real(c, w, f64::mul_add),
        Op::FConvert => CONVERT,
        Op::QuantizeToF16 => |c, w| real(c, w, |a, _, _| quantize(a)),
        Op::ConvertFToS => |c, w| to_integer(c, w, -(1 << (w.result - 1))),
        Op::ConvertFToU => |c, w| to_integer(c, w, 0),
        Op::ConvertSToF => |c, w| strict(c, |a, _, _| Some(from_integer(sign_extend(a, w.a).into(), w.result))),
        Op::ConvertUToF => |c, w| strict(c, |a, _, _| Some(from_integer(a.into(), w.result))),
        Op::IsNan => |c, w| test(c, w, |a, _| a.is_nan()),
        Op::IsInf => |c, w| test(c, w, |a, _| a.is_infinite()),
        Op::FOrdEqual => |c, w| test(c, w, |a, b| a == b),
        Op::FOrdNotEqual => |c, w| test(c, w, |a, b| !unordered(a, b) && a != b),
        Op::FOrdLessThan => |c, w| test(c, w, |a, b| a < b),
        Op::FOrdLessThanEqual => |c, w| test(c, w, |a, b| a <= b),
        Op::FOrdGreaterThan => |c, w| test(c, w, |a, b| a > b),
        Op::FOrdGreaterThanEqual => |c, w| test(c, w, |a, b| a >= b),
        Op::FUnordEqual => |c, w| test(c, w, |a, b| unordered(a, b) || a == b),
        Op::FUnordNotEqual => |c, w| test(c, w, |a, b| a != b),
        Op::FUnordLessThan => |c, w| test(c, w, |a, b| unordered(a, b) || a < b),
        Op::FUnordLessThanEqual => |c, w| test(c, w, |a, b| unordered(a, b) || a <= b),
        Op::FUnordGreaterThan => |c, w| test(c, w, |a, b| unordered(a, b) || a > b),
        Op::FUnordGreaterThanEqual => |c, w| test(c, w, |a, b| unordered(a, b) || a >= b),
        _ => return None,
    })
}

pub(super) fn extended_lane(op: Glsl) -> Option<Lane> {
    macro_rules! unary {
        ($function:expr) => {
            |c, w| real(c, w, |a, _, _| $function(a))
        };
    }
    Some(match op {
        Glsl::Round | Glsl::RoundEven => unary!(f64::round_ties_even),
        Glsl::Trunc => unary!(f64::trunc),
        Glsl::Floor => unary!(f64::floor),
        Glsl::Ceil => unary!(f64::ceil),
        Glsl::Fract => |c, w| real(c, w, |a, _, _| a - a.floor()),
        Glsl::FAbs => |&[a, ..], w| a.map(|bits| bits & mask(w.a - 1)),
        Glsl::FSign => |c, w| real(c, w, |a, _, _| if a == 0.0 { a } else { a.signum() }),
        Glsl::FMin | Glsl::NMin => MIN,
        Glsl::FMax | Glsl::NMax => MAX,
        Glsl::FClamp | Glsl::NClamp => |c, w| real(c, w, |a, low, high| a.max(low).min(high)),
        Glsl::FMix => |c, w| real(c, w, |x, y, a| x * (1.0 - a) + y * a),
        Glsl::Step => |c, w| real(c, w, |edge, x, _| if x < edge { 0.0 } else { 1.0 }),
        Glsl::SmoothStep => |c, w| real(c, w, smooth_step),
        Glsl::Fma => |c, w| real(c, w, f64::mul_add),
        Glsl::Ldexp => |c, w| strict(c, |a, b, _| Some(encode(scale(decode(a, w.a), sign_extend(b, w.b)), w.result))),
        Glsl::Radians => unary!(f64::to_radians),
        Glsl::Degrees => unary!(f64::to_degrees),
        Glsl::Sin => unary!(f64::sin),
        Glsl::Cos => unary!(f64::cos),
        Glsl::Tan => unary!(f64::tan),
        Glsl::Asin => unary!(f64::asin),
        Glsl::Acos => unary!(f64::acos),
        Glsl::Atan => unary!(f64::atan),
        Glsl::Sinh => unary!(f64::sinh),
        Glsl::Cosh => unary!(f64::cosh),
        Glsl::Tanh => unary!(f64::tanh),
        Glsl::Asinh => unary!(f64::asinh),
        Glsl::Acosh => unary!(f64::acosh),
        Glsl::Atanh => unary!(f64::atanh),
        Glsl::Atan2 => |c, w| real(c, w, |y, x, _| y.atan2(x)),
        Glsl::Pow => |c, w| real(c, w, |a, b, _| a.powf(b)),
        Glsl::Exp => unary!(f64::exp),
        Glsl::Log => unary!(f64::ln),
        Glsl::Exp2 => unary!(f64::exp2),
        Glsl::Log2 => unary!(f64::log2),
        Glsl::Sqrt => SQUARE_ROOT,
        Glsl::InverseSqrt => |c, w| real(c, w, |a, _, _| a.sqrt().recip()),
        _ => return None,
    })
}

/// For a packing instruction: the width of each packed field, and what turns a float into one.
pub(super) fn packing(op: Glsl) -> Option<(u32, Lane)> {
    let signed: Lane = |c, w| normalise(c, w, -1.0, mask(w.result - 1));
    let unsigned: Lane = |c, w| normalise(c, w, 0.0, mask(w.result));
    Some(match op {
        Glsl::PackSnorm4x8 => (8, signed),
        Glsl::PackUnorm4x8 => (8, unsigned),
        Glsl::PackSnorm2x16 => (16, signed),
        Glsl::PackUnorm2x16 => (16, unsigned),
        Glsl::PackHalf2x16 => (16, CONVERT),
        _ => return None,
    })
}

/// For an unpacking instruction: the width of each packed field, and what turns one into a float.
pub(super) fn unpacking(op: Glsl) -> Option<(u32, Lane)> {
    let signed: Lane = |c, w| {
        strict(c, |a, _, _| Some(encode((sign_extend(a, w.a) as f64 / mask(w.a - 1) as f64).max(-1.0), w.result)))
    };
    let unsigned: Lane = |c, w| strict(c, |a, _, _| Some(encode(a as f64 / mask(w.a) as f64, w.result)));
    Some(match op {
        Glsl::UnpackSnorm4x8 => (8, signed),
        Glsl::UnpackUnorm4x8 => (8, unsigned),
        Glsl::UnpackSnorm2x16 => (16, signed),
        Glsl::UnpackUnorm2x16 => (16, unsigned),
        Glsl::UnpackHalf2x16 => (16, CONVERT),
        _ => return None,
    })
}

fn normalise(cells: &[Cell; 4], widths: Widths, least: f64, one: u64) -> Cell {
    strict(cells, |a, _, _| Some((decode(a, widths.a).clamp(least, 1.0) * one as f64).round_ties_even() as i64 as u64))
}

/// Undefined where the whole part is outside the range that starts at `least`.
fn to_integer(cells: &[Cell; 4], widths: Widths, least: i128) -> Cell {
    strict(cells, |a, _, _| {
        let value = decode(a, widths.a);
        let whole = value as i128;
        (!value.is_nan() && (least..least + (1 << widths.result)).contains(&whole)).then_some(whole as u64)
    })
}

fn from_integer(value: i128, width: u32) -> u64 {
    // Going through `f64` would round a 64-bit integer twice.
    if width == 32 { (value as f32).to_bits().into() } else { encode(value as f64, width) }
}

fn quantize(value: f64) -> f64 {
    let half = decode(encode(value, 16), 16);
    if half.abs() < f16::MIN_POSITIVE.to_f64() { 0.0_f64.copysign(value) } else { half }
}

fn smooth_step(low: f64, high: f64, x: f64) -> f64 {
    let t = ((x - low) / (high - low)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// Multiplies by a power of two that may itself be out of range.
fn scale(value: f64, exponent: i64) -> f64 {
    let exponent = exponent.clamp(-3000, 3000);
    let power = |exponent: i64| f64::from_bits(((exponent + 1023) as u64) << 52);
    value * power(exponent / 3) * power(exponent / 3) * power(exponent - exponent / 3 * 2)
}

/// A significand in [0.5, 1) and its exponent; `None` for an infinity or a NaN.
fn split(value: f64) -> Option<(f64, i64)> {
    if value == 0.0 {
        return Some((value, 0));
    }
    let lift = if value.is_normal() { 0 } else { 64 };
    let exponent = (scale(value, lift).to_bits() >> 52 & 0x7ff) as i64 - 1022 - lift;
    value.is_finite().then(|| (scale(value, -exponent), exponent))
}
