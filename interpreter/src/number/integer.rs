//! Integers and bools.

use hlslsmith_hlsl::program::BinaryOp;
use hlslsmith_hlsl::types::Scalar;

use super::{Binary, Unary, compare};
use crate::cell::{Cell, Ledger};
use crate::{Avoided, Stop, Undefined};

/// The bits that a `scalar` uses.
#[inline]
pub fn mask(scalar: Scalar) -> u64 {
    match scalar {
        Scalar::Bool => 1,
        Scalar::I16 | Scalar::U16 | Scalar::F16 => u16::MAX.into(),
        Scalar::I32 | Scalar::U32 | Scalar::F32 => u32::MAX.into(),
        Scalar::I64 | Scalar::U64 | Scalar::F64 => u64::MAX,
    }
}

#[inline]
pub fn value(scalar: Scalar, bits: u64) -> i128 {
    match scalar {
        Scalar::I16 => (bits as i16).into(),
        Scalar::I32 => (bits as i32).into(),
        Scalar::I64 => (bits as i64).into(),
        _ => bits.into(),
    }
}

/// The low bits of `number`. Where a signed type cannot hold it, that is noted as `kind`.
#[inline]
fn wrap(ledger: &mut Ledger, scalar: Scalar, number: i128, kind: Avoided) -> u64 {
    let bits = number as u64 & mask(scalar);
    if value(scalar, bits) != number && scalar.is_signed() {
        ledger.avoid(kind);
    }
    bits
}

pub fn unary(ledger: &mut Ledger, op: Unary, scalar: Scalar, bits: u64) -> u64 {
    let number = value(scalar, bits);
    let position = |found: Option<u32>| found.unwrap_or(u32::MAX).into();
    match op {
        Unary::Negate => wrap(ledger, scalar, -number, Avoided::SignedOverflow),
        Unary::Abs => wrap(ledger, scalar, number.abs(), Avoided::SignedOverflow),
        Unary::Complement => !bits & mask(scalar),
        Unary::Sign => number.signum() as u64 & mask(Scalar::I32),
        Unary::CountBits => bits.count_ones().into(),
        Unary::FirstBitLow => position((bits != 0).then(|| bits.trailing_zeros())),
        Unary::FirstBitHigh => position(if number < 0 { !number } else { number }.checked_ilog2()),
        Unary::ReverseBits => bits.reverse_bits() >> (64 - scalar.bits()),
        Unary::Convert(Scalar::Bool) => (bits != 0).into(),
        Unary::Convert(to) => wrap(ledger, to, number, Avoided::WrappingConversion),
        Unary::IsNan | Unary::IsInf | Unary::Fract => 0,
        Unary::Floor | Unary::Ceil | Unary::Trunc | Unary::RoundEven | Unary::Exp2 | Unary::Bitcast(_) => bits,
        Unary::Settle | Unary::Function(_) => bits,
    }
}

#[inline]
pub fn binary(ledger: &mut Ledger, op: Binary, scalar: Scalar, left: u64, right: u64) -> Result<Cell, Stop> {
    let (a, b) = (value(scalar, left), value(scalar, right));
    let op = match op {
        Binary::Operator(op) | Binary::Precise(op) => op,
        Binary::Power | Binary::Arctangent => unreachable!("these take floats"),
        Binary::Min => return Ok(Cell::new(if a < b { left } else { right })),
        Binary::Max => return Ok(Cell::new(if a > b { left } else { right })),
        Binary::AtMost if a <= b => return Ok(Cell::new(left)),
        Binary::AtMost => return Ok(ledger.unspecified(Undefined::BadOperand, "an operand is above its upper bound")),
    };
    Ok(Cell::new(match op {
        BinaryOp::Add => wrap(ledger, scalar, a + b, Avoided::SignedOverflow),
        BinaryOp::Subtract => wrap(ledger, scalar, a - b, Avoided::SignedOverflow),
        BinaryOp::Multiply => wrap(ledger, scalar, a.wrapping_mul(b), Avoided::SignedOverflow),
        BinaryOp::Divide | BinaryOp::Remainder => return divide(ledger, op, scalar, a, b),
        BinaryOp::ShiftLeft => left << shift_count(ledger, scalar, right) & mask(scalar),
        BinaryOp::ShiftRight => (a >> shift_count(ledger, scalar, right)) as u64 & mask(scalar),
        BinaryOp::And => left & right,
        BinaryOp::Or => left | right,
        BinaryOp::Xor => left ^ right,
        _ => (compare(op, a, b) == Some(true)).into(),
    }))
}

fn shift_count(ledger: &mut Ledger, scalar: Scalar, count: u64) -> u64 {
    let width = u64::from(scalar.bits());
    if count >= width {
        ledger.avoid(Avoided::OversizedShift);
    }
    count & (width - 1)
}

fn divide(ledger: &mut Ledger, op: BinaryOp, scalar: Scalar, left: i128, right: i128) -> Result<Cell, Stop> {
    if right == 0 {
        return Err(ledger.stop(Undefined::BadDivision, "the divisor is zero"));
    }
    let quotient = left / right;
    let bits = quotient as u64 & mask(scalar);
    if value(scalar, bits) != quotient {
        return Err(ledger.stop(Undefined::BadDivision, format!("{left} divided by -1 overflows")));
    }
    Ok(match op {
        BinaryOp::Divide => Cell::new(bits),
        _ if left < 0 || right < 0 => ledger
            .unspecified(Undefined::NegativeRemainder, "Vulkan defines `%` only for operands that are not negative"),
        _ => Cell::new((left - quotient * right) as u64),
    })
}
