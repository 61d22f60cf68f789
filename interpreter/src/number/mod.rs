//! What operators, intrinsics and conversions do to one scalar.

mod bounds;
mod estimate;
mod float;
mod function;
mod inexact;
mod integer;

pub use bounds::{Bounds, Precision};
pub use estimate::Estimate;
pub use float::{computed_zero, decode, is_computed_zero};
use hlslsmith_hlsl::program::{BinaryOp, Inexact};
use hlslsmith_hlsl::types::Scalar;
pub use inexact::kept;
pub use integer::{mask, value as integer_value};

use crate::cell::{Cell, Ledger, Mark};
use crate::{Avoided, Stop};

/// The alignment that every region of device memory has, wherever it lies.
const REGION_ALIGNMENT: u64 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    Negate,
    /// Also the negation of a bool.
    Complement,
    Abs,
    /// To an `int`.
    Sign,
    Floor,
    Ceil,
    Trunc,
    RoundEven,
    Fract,
    /// Exact for a whole exponent.
    Exp2,
    /// Of one float.
    Function(Inexact),
    /// The same float, which no later sum or product is regrouped with.
    Settle,
    IsNan,
    IsInf,
    CountBits,
    FirstBitLow,
    FirstBitHigh,
    ReverseBits,
    /// By value.
    Convert(Scalar),
    /// To a type of the same width, or between a 16-bit float and the low half of a word.
    Bitcast(Scalar),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Operator(BinaryOp),
    /// A sum, difference or product that is rounded once, in its place.
    Precise(BinaryOp),
    Power,
    /// Of the left operand over the right one.
    Arctangent,
    Min,
    Max,
    /// The left operand, where it is at most the right one; else unspecified. It guards the bounds of a clamp, and
    /// the count of a shift instruction.
    AtMost,
}

pub fn unary(ledger: &mut Ledger, op: Unary, scalar: Scalar, operand: Cell) -> Result<Cell, Stop> {
    if let Some(float) = operand.mark.float() {
        return match op {
            Unary::Bitcast(to) if to == float || !to.is_float() && to.bits() >= float.bits() => Ok(operand),
            Unary::Convert(to) if scalar.is_integer() && to.is_integer() && to.bits() == scalar.bits() => Ok(operand),
            _ if scalar == float && !matches!(op, Unary::Bitcast(_)) => inexact::unary(ledger, op, scalar, operand),
            _ => unary(ledger, op, scalar, ledger.pinned(operand)),
        };
    } else if !operand.mark.is_clean() {
        return Ok(match op {
            Unary::Bitcast(to) if !to.is_float() => operand,
            Unary::Convert(to) if to.is_integer() && to.bits() == scalar.bits() => operand,
            Unary::Convert(Scalar::Bool) if operand.mark == Mark::ADDRESS && scalar.bits() == 64 => Cell::new(1),
            _ => ledger.derived(operand.mark),
        });
    }
    match op {
        Unary::Bitcast(to) => {
            if scalar.is_float() && is_computed_zero(scalar, operand) {
                ledger.avoid(Avoided::SignedZero);
            }
            Ok(Cell::new(operand.bits & mask(to)))
        }
        _ if scalar.is_float() => float::unary(ledger, op, scalar, operand),
        Unary::Convert(to) if to.is_float() => {
            Ok(float::from_integer(ledger, integer::value(scalar, operand.bits), to))
        }
        _ => Ok(Cell::new(integer::unary(ledger, op, scalar, operand.bits))),
    }
}

#[inline]
pub fn binary(ledger: &mut Ledger, op: Binary, scalar: Scalar, left: Cell, right: Cell) -> Result<Cell, Stop> {
    if !(left.mark.is_clean() && right.mark.is_clean()) {
        marked_binary(ledger, op, scalar, left, right)
    } else if scalar.is_float() {
        Ok(float::binary(ledger, op, scalar, left, right))
    } else {
        integer::binary(ledger, op, scalar, left.bits, right.bits)
    }
}

fn marked_binary(ledger: &mut Ledger, op: Binary, scalar: Scalar, left: Cell, right: Cell) -> Result<Cell, Stop> {
    let is_float = |cell: Cell| cell.mark.is_clean() || cell.mark.float() == Some(scalar);
    if is_float(left) && is_float(right) {
        return Ok(inexact::binary(ledger, op, scalar, left, right));
    } else if left.mark.float().or(right.mark.float()).is_some() {
        // Beside a value that is unspecified, an inexact one decides nothing.
        let exact = |cell: Cell, other: Cell| match ledger.reason(other.mark) {
            Some(_) if cell.mark.is_number() => Cell::new(cell.bits),
            _ => ledger.pinned(cell),
        };
        let (left, right) = (exact(left, right), exact(right, left));
        return binary(ledger, op, scalar, left, right);
    }
    let worst = left.mark.max(right.mark);
    if let (Binary::Operator(op), Mark::ADDRESS, 64) = (op, worst, scalar.bits())
        && let Some(result) = on_addresses(op, left, right)
    {
        return Ok(result);
    }
    if scalar.is_integer() && matches!(op, Binary::Operator(BinaryOp::Divide | BinaryOp::Remainder)) {
        integer::binary(ledger, op, scalar, 0, ledger.definite(right, "a divisor")?)?;
    }
    Ok(ledger.derived(worst))
}

/// The operations on addresses whose results do not depend on where regions lie.
fn on_addresses(op: BinaryOp, left: Cell, right: Cell) -> Option<Cell> {
    let is_address = |cell: Cell| cell.mark == Mark::ADDRESS;
    let (a, b) = (left.bits, right.bits);
    let plain = [left, right].into_iter().find(|&cell| !is_address(cell)).map(|cell| cell.bits);
    let origin = if is_address(left) { left } else { right };
    let same_region = plain.is_none() && a >> 32 == b >> 32;
    Some(match op {
        BinaryOp::Add if plain.is_some() => Cell { bits: a.wrapping_add(b), ..origin },
        BinaryOp::Subtract if !is_address(right) => Cell { bits: a.wrapping_sub(b), ..origin },
        BinaryOp::Subtract if same_region => Cell::new(a.wrapping_sub(b)),
        BinaryOp::And if plain? < REGION_ALIGNMENT => Cell::new(a & b),
        BinaryOp::Equal | BinaryOp::NotEqual if plain.is_none() => Cell::new(compare(op, a, b)?.into()),
        _ if same_region || plain == Some(0) => Cell::new(compare(op, a, b)?.into()),
        _ => return None,
    })
}

/// `None` where `op` is no comparison.
#[inline]
fn compare<T: PartialOrd>(op: BinaryOp, left: T, right: T) -> Option<bool> {
    Some(match op {
        BinaryOp::Equal => left == right,
        BinaryOp::NotEqual => left != right,
        BinaryOp::Less => left < right,
        BinaryOp::LessEqual => left <= right,
        BinaryOp::Greater => left > right,
        BinaryOp::GreaterEqual => left >= right,
        _ => return None,
    })
}

/// A float literal as the nearest float of another width, which is what every compiler folds it to.
pub fn fold_literal(from: Scalar, to: Scalar, bits: u64) -> u64 {
    float::encode(to, float::decode(from, bits))
}

/// The same bits of a `scalar`, or if it is an inexact float of another type, its likely ones.
pub fn read_as(ledger: &Ledger, scalar: Scalar, cell: Cell) -> Cell {
    if cell.mark.float() == Some(scalar) { cell } else { ledger.pinned(cell) }
}

/// The bits of a small whole number.
pub fn constant(scalar: Scalar, number: u8) -> u64 {
    if scalar.is_float() { float::encode(scalar, number.into()) } else { number.into() }
}
