//! Exact floats. A result stays exact where no rounding mode, fusing, reassociation or distribution could change it.

use half::f16;
use hlslsmith_hlsl::program::BinaryOp;
use hlslsmith_hlsl::types::Scalar;

use super::bounds::Bounds;
use super::estimate::Estimate;
use super::{Binary, Unary, compare, inexact, integer};
use crate::cell::{Cell, Ledger};
use crate::{Avoided, Stop, Undefined};

/// Keeps the exponent of [`Terms`] positive in a cell, where 0 says that the value was not computed.
const BIAS: i32 = 1 << 14;

pub fn decode(scalar: Scalar, bits: u64) -> f64 {
    match scalar {
        Scalar::F16 => f16::from_bits(bits as u16).into(),
        Scalar::F32 => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits),
    }
}

/// Rounds to the nearest.
pub fn encode(scalar: Scalar, number: f64) -> u64 {
    match scalar {
        Scalar::F16 => f16::from_f64(number).to_bits().into(),
        Scalar::F32 => (number as f32).to_bits().into(),
        _ => number.to_bits(),
    }
}

/// The bits of precision, the least normal number and the greatest finite one.
fn format(scalar: Scalar) -> (u32, f64, f64) {
    match scalar {
        Scalar::F16 => (f16::MANTISSA_DIGITS, f16::MIN_POSITIVE.into(), f16::MAX.into()),
        Scalar::F32 => (f32::MANTISSA_DIGITS, f32::MIN_POSITIVE.into(), f32::MAX.into()),
        _ => (f64::MANTISSA_DIGITS, f64::MIN_POSITIVE, f64::MAX),
    }
}

/// A zero that came out of arithmetic, whose sign a driver is free to choose.
pub fn is_computed_zero(scalar: Scalar, cell: Cell) -> bool {
    cell.exponent != 0 && decode(scalar, cell.bits) == 0.0
}

pub fn computed_zero(bits: u64) -> Cell {
    Terms { units: 0.0, exponent: 0 }.cell(bits)
}

/// Of a computed value; `None` for one that was given.
pub fn magnitude_of_terms(cell: Cell) -> Option<f64> {
    (cell.exponent != 0).then(|| Terms::of(cell, 0.0)).map(|terms| terms.units * 2f64.powi(terms.exponent))
}

/// A value multiplied out into a sum of products: each is a multiple of `2^exponent`, and their magnitudes add up to
/// `units` such multiples. While `units` fits the significand, every order of evaluation is exact.
#[derive(Clone, Copy)]
struct Terms {
    units: f64,
    exponent: i32,
}

impl Terms {
    fn of(cell: Cell, number: f64) -> Terms {
        if cell.exponent != 0 {
            return Terms { units: f32::from_bits(cell.history).into(), exponent: i32::from(cell.exponent) - BIAS };
        }
        let (fraction, exponent) = (number.to_bits() & ((1 << 52) - 1), (number.to_bits() >> 52 & 0x7ff) as i32);
        let significand = if exponent == 0 { fraction } else { fraction | 1 << 52 };
        let zeros = significand.trailing_zeros().min(63);
        Terms { units: (significand >> zeros) as f64, exponent: exponent.max(1) - 1075 + zeros as i32 }
    }

    fn plus(self, other: Terms) -> Terms {
        if self.units == 0.0 || other.units == 0.0 {
            return if self.units == 0.0 { other } else { self };
        }
        let exponent = self.exponent.min(other.exponent);
        let scaled = |terms: Terms| terms.units * 2f64.powi(terms.exponent - exponent);
        Terms { units: scaled(self) + scaled(other), exponent }
    }

    fn times(self, other: Terms) -> Terms {
        let units = if self.units == 0.0 || other.units == 0.0 { 0.0 } else { self.units * other.units };
        Terms { units, exponent: self.exponent + other.exponent }
    }

    fn fit(self, scalar: Scalar) -> bool {
        let (precision, _, greatest) = format(scalar);
        self.units == 0.0
            || (self.units <= (1u64 << precision) as f64 && self.units * 2f64.powi(self.exponent) <= greatest)
    }

    fn cell(self, bits: u64) -> Cell {
        let exponent = (self.exponent + BIAS).clamp(1, 2 * BIAS) as u16;
        Cell { history: (self.units as f32).to_bits(), exponent, ..Cell::new(bits) }
    }
}

/// Notes a number that drivers need not handle as IEEE 754 does.
fn noted(ledger: &mut Ledger, scalar: Scalar, number: f64) -> f64 {
    if !number.is_finite() {
        ledger.avoid(Avoided::NonFinite);
    } else if number != 0.0 && number.abs() < format(scalar).1 {
        ledger.avoid(Avoided::Denormal);
    }
    number
}

/// `number` as a result that starts a history of its own. It is rounded unless the type holds it.
fn exact(ledger: &mut Ledger, scalar: Scalar, number: f64) -> Cell {
    let bits = encode(scalar, number);
    if decode(scalar, bits) == number || number.is_nan() {
        noted(ledger, scalar, number);
    }
    if number == 0.0 {
        computed_zero(bits)
    } else if decode(scalar, bits) == number || number.is_nan() {
        Cell::new(bits)
    } else {
        Estimate::exact(scalar, number).cell()
    }
}

pub fn from_integer(ledger: &mut Ledger, number: i128, to: Scalar) -> Cell {
    match number {
        0 => Cell::new(0),
        _ if number as f64 as i128 == number => exact(ledger, to, number as f64),
        _ => {
            let near = Bounds::point(number as f64).widened(|end| end.abs() * f64::EPSILON);
            let likely = if to == Scalar::F32 { (number as f32).into() } else { number as f64 };
            Estimate::new(to, likely, near).cell()
        }
    }
}

pub fn unary(ledger: &mut Ledger, op: Unary, scalar: Scalar, operand: Cell) -> Result<Cell, Stop> {
    match op {
        Unary::Function(_) => return inexact::unary(ledger, op, scalar, operand),
        Unary::Settle if decode(scalar, operand.bits) != 0.0 => return Ok(Cell::new(operand.bits)),
        Unary::Settle => return Ok(operand),
        _ => {}
    }
    let number = noted(ledger, scalar, decode(scalar, operand.bits));
    let sign = 1 << (scalar.bits() - 1);
    Ok(match op {
        Unary::Negate if number == 0.0 => Terms::of(operand, number).cell(operand.bits ^ sign),
        Unary::Negate => Cell { bits: operand.bits ^ sign, ..operand },
        Unary::Abs => exact(ledger, scalar, number.abs()),
        Unary::Sign => Cell::new((i32::from(number > 0.0) - i32::from(number < 0.0)) as u32 as u64),
        Unary::Floor => exact(ledger, scalar, number.floor()),
        Unary::Ceil => exact(ledger, scalar, number.ceil()),
        Unary::Trunc => exact(ledger, scalar, number.trunc()),
        Unary::RoundEven => exact(ledger, scalar, number.round_ties_even()),
        Unary::Fract if !number.is_finite() || is_exact_sum(number, -number.floor()) => {
            exact(ledger, scalar, number - number.floor())
        }
        Unary::Exp2 if number.fract() == 0.0 && number.abs() < 1023.0 => {
            exact(ledger, scalar, f64::from_bits(((number as i64 + 1023) as u64) << 52))
        }
        Unary::Fract | Unary::Exp2 | Unary::Function(_) | Unary::Settle => inexact::unary(ledger, op, scalar, operand)?,
        Unary::IsNan => Cell::new(number.is_nan().into()),
        Unary::IsInf => Cell::new(number.is_infinite().into()),
        Unary::Convert(Scalar::Bool) => Cell::new((number != 0.0).into()),
        Unary::Convert(to) if to.is_float() && number == 0.0 && operand.exponent == 0 => Cell::new(encode(to, number)),
        Unary::Convert(to) if to.is_float() => exact(ledger, to, number),
        Unary::Convert(to) => to_integer(ledger, number, to)?,
        Unary::Complement
        | Unary::CountBits
        | Unary::FirstBitLow
        | Unary::FirstBitHigh
        | Unary::ReverseBits
        | Unary::Bitcast(_) => ledger.unspecified(Undefined::BadOperand, "a bitwise operation on a float"),
    })
}

pub fn to_integer(ledger: &Ledger, number: f64, to: Scalar) -> Result<Cell, Stop> {
    let bits = number as i128 as u64 & integer::mask(to);
    if number.is_nan() || integer::value(to, bits) != number as i128 {
        return Err(ledger.stop(Undefined::BadFloatToInteger, format!("`{}` cannot hold {number:?}", to.name())));
    }
    Ok(Cell::new(bits))
}

pub fn binary(ledger: &mut Ledger, op: Binary, scalar: Scalar, left: Cell, right: Cell) -> Cell {
    use BinaryOp::{Add, Divide, Multiply, Remainder, Subtract};
    if matches!(op, Binary::Operator(Divide | Remainder) | Binary::Precise(_) | Binary::Power | Binary::Arctangent) {
        return inexact::binary(ledger, op, scalar, left, right);
    }
    let (a, b) = (noted(ledger, scalar, decode(scalar, left.bits)), noted(ledger, scalar, decode(scalar, right.bits)));
    match op {
        Binary::Min | Binary::Max if a == b && left.bits != right.bits => exact(ledger, scalar, 0.0),
        Binary::Min if a < b || b.is_nan() => left,
        Binary::Max if a > b || b.is_nan() => left,
        Binary::Min | Binary::Max => right,
        Binary::AtMost if a > b => ledger.unspecified(Undefined::BadOperand, "an operand is above its upper bound"),
        Binary::AtMost => left,
        Binary::Operator(operator @ (Add | Subtract | Multiply)) => {
            let b = if operator == Subtract { -b } else { b };
            arithmetic(ledger, operator == Multiply, scalar, (left, a), (right, b))
                .unwrap_or_else(|| inexact::binary(ledger, op, scalar, left, right))
        }
        Binary::Precise(_) | Binary::Power | Binary::Arctangent => unreachable!("these are never taken for exact"),
        Binary::Operator(op) => match compare(op, a, b) {
            Some(holds) => Cell::new(holds.into()),
            None => ledger.unspecified(Undefined::BadOperand, "a bitwise operation on a float"),
        },
    }
}

/// Taking either operand back off an exact sum gives the other; of a rounded sum, taking off the larger does not.
pub fn is_exact_sum(a: f64, b: f64) -> bool {
    let sum = a + b;
    sum - a == b && sum - b == a
}

/// A sum or a product, if it is exact in every order.
fn arithmetic(
    ledger: &mut Ledger,
    multiply: bool,
    scalar: Scalar,
    left: (Cell, f64),
    right: (Cell, f64),
) -> Option<Cell> {
    let (a, b) = (left.1, right.1);
    let result = if multiply { a * b } else { a + b };
    if !a.is_finite() || !b.is_finite() {
        return Some(exact(ledger, scalar, result));
    }
    let is_exact = match multiply {
        true => a.mul_add(b, -result) == 0.0 && (result != 0.0 || a == 0.0 || b == 0.0),
        false => is_exact_sum(a, b),
    };
    let bits = encode(scalar, result);
    if !is_exact || decode(scalar, bits) != result {
        return None;
    }
    noted(ledger, scalar, result);
    let (first, second) = (Terms::of(left.0, a), Terms::of(right.0, b));
    let terms = if multiply { first.times(second) } else { first.plus(second) };
    // One operation has no other order; and scaling by a power of two, or adding zero, adds no terms to reorder.
    let is_alone = left.0.exponent == 0 && right.0.exponent == 0;
    if !(terms.fit(scalar) || is_alone || terms.units <= first.units.max(second.units)) {
        return None;
    }
    if scalar == Scalar::F64 && !terms.fit(Scalar::F32) {
        ledger.avoid(Avoided::DoublePrecision);
    }
    // A product of single terms is a single term.
    Some(if multiply && is_alone && result != 0.0 { Cell::new(bits) } else { terms.cell(bits) })
}
