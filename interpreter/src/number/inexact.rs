//! Operations on floats of which one is inexact, or whose result is.

use hlslsmith_hlsl::library::Channel;
use hlslsmith_hlsl::program::{BinaryOp, Inexact};
use hlslsmith_hlsl::types::Scalar;

use super::bounds::{Bounds, Precision};
use super::estimate::Estimate;
use super::{Binary, Unary, compare, float, function, integer};
use crate::cell::{Cell, Ledger};
use crate::{Gap, Stop, Undefined};

/// What a function that only rises or only falls gives. If the bounds leave that open, the thread takes the likely way.
fn decided<T: PartialEq>(ledger: &Ledger, x: Estimate, function: impl Fn(f64) -> T) -> T {
    let bounds = x.bounds();
    if !bounds.is_bounded() || function(bounds.low) != function(bounds.high) {
        ledger.open(Gap::Rounding);
    }
    function(x.likely)
}

pub fn unary(ledger: &mut Ledger, op: Unary, scalar: Scalar, operand: Cell) -> Result<Cell, Stop> {
    let x = Estimate::settled(scalar, operand);
    let sign = |ledger| decided(ledger, x, |x| i32::from(x > 0.0) - i32::from(x < 0.0));
    let result = match op {
        Unary::Negate => Estimate::of(scalar, operand).negated(),
        Unary::Settle => x,
        Unary::Abs => Estimate::new(scalar, x.likely.abs(), x.bounds().abs()),
        Unary::Floor => x.map(f64::floor),
        Unary::Ceil => x.map(f64::ceil),
        Unary::Trunc => x.map(f64::trunc),
        Unary::RoundEven => x.map(f64::round_ties_even),
        Unary::Fract if x.bounds().map(f64::floor).is_point() => x.map(|x| x - x.floor()),
        Unary::Fract => {
            let all = if x.bounds().is_bounded() { Bounds::around([0.0, 1.0]) } else { Bounds::ANY };
            Estimate::new(scalar, x.likely - x.likely.floor(), all)
        }
        Unary::Exp2 => function::of_one(Inexact::Exp2, x),
        Unary::Function(function) => function::of_one(function, x),
        Unary::Convert(to) if to.is_float() => Estimate::new(to, x.likely, x.bounds()),
        Unary::Sign => return Ok(Cell::new(sign(ledger) as u32 as u64)),
        Unary::Convert(Scalar::Bool) => return Ok(Cell::new((sign(ledger) != 0 || x.likely.is_nan()).into())),
        Unary::Convert(to) => {
            let whole = decided(ledger, x, f64::trunc);
            return float::to_integer(ledger, whole, to);
        }
        Unary::IsNan => return Ok(Cell::new(decided(ledger, x, f64::is_nan).into())),
        Unary::IsInf => return Ok(Cell::new(decided(ledger, x, f64::is_infinite).into())),
        _ => return Ok(ledger.unspecified(Undefined::BadOperand, "a bitwise operation on a float")),
    };
    Ok(result.cell())
}

pub fn binary(ledger: &mut Ledger, op: Binary, scalar: Scalar, left: Cell, right: Cell) -> Cell {
    let terms = || [left, right].map(|cell| Estimate::of(scalar, cell));
    let values = || [left, right].map(|cell| Estimate::settled(scalar, cell));
    let apply = |[a, b]: [Estimate; 2], operation: fn(Estimate, Estimate) -> Estimate| operation(a, b).cell();
    match op {
        Binary::Operator(BinaryOp::Add) => apply(terms(), Estimate::plus),
        Binary::Operator(BinaryOp::Subtract) => apply(terms(), |a, b| a.plus(b.negated())),
        Binary::Operator(BinaryOp::Multiply) => apply(terms(), Estimate::times),
        Binary::Operator(BinaryOp::Divide) => apply([terms()[0], values()[1]], Estimate::over),
        Binary::Operator(BinaryOp::Remainder) => remainder(ledger, scalar, left, right),
        Binary::Precise(BinaryOp::Add) => apply(values(), precise_sum),
        Binary::Precise(BinaryOp::Subtract) => apply(values(), |a, b| precise_sum(a, b.negated())),
        Binary::Precise(_) => apply(values(), |a, b| a.with(b, |a, b| a * b)),
        Binary::Min => apply(values(), |a, b| a.with(b, f64::min)),
        Binary::Max => apply(values(), |a, b| a.with(b, f64::max)),
        Binary::Power => apply(values(), function::power),
        Binary::Arctangent => apply(values(), function::arctangent),
        Binary::AtMost if values()[0].bounds().low > values()[1].bounds().high => {
            ledger.unspecified(Undefined::BadOperand, "an operand is above its upper bound")
        }
        Binary::AtMost => left,
        Binary::Operator(op) => comparison(ledger, op, values()),
    }
}

/// A term may be too small to show in a double, and still decide which way the sum is rounded.
fn precise_sum(a: Estimate, b: Estimate) -> Estimate {
    let (sum, [own, others]) = (a.with(b, |a, b| a + b), [a, b].map(Estimate::bounds));
    let is_whole = float::is_exact_sum(own.low, others.low) && float::is_exact_sum(own.high, others.high);
    if is_whole {
        sum
    } else {
        Estimate::new(sum.scalar, sum.likely, sum.bounds().widened(|end| end.abs() * f64::EPSILON))
    }
}

fn comparison(ledger: &mut Ledger, op: BinaryOp, [a, b]: [Estimate; 2]) -> Cell {
    let Some(likely) = compare(op, a.likely, b.likely) else {
        return ledger.unspecified(Undefined::BadOperand, "a bitwise operation on a float");
    };
    let (own, others) = (a.bounds(), b.bounds());
    let is_decided = match op {
        _ if !(own.is_bounded() && others.is_bounded()) => false,
        BinaryOp::Equal | BinaryOp::NotEqual => own.high < others.low || others.high < own.low,
        _ => compare(op, own.low, others.high) == compare(op, own.high, others.low),
    };
    if !is_decided {
        ledger.open(Gap::Rounding);
    }
    Cell::new(likely.into())
}

/// `x - y * trunc(x / y)`, where the quotient may fall on either side of a whole number.
fn remainder(ledger: &mut Ledger, scalar: Scalar, left: Cell, right: Cell) -> Cell {
    let [x, y] = [left, right].map(|cell| Estimate::settled(scalar, cell));
    let quotient = Estimate::of(scalar, left).over(y).bounds().map(f64::trunc);
    let mut less = |times: f64| {
        let mut operate = |op, a: Cell, b: Cell| match a.mark.is_clean() && b.mark.is_clean() {
            true => float::binary(ledger, Binary::Operator(op), scalar, a, b),
            false => binary(ledger, Binary::Operator(op), scalar, a, b),
        };
        let taken = operate(BinaryOp::Multiply, right, Estimate::exact(scalar, times).cell());
        Estimate::settled(scalar, operate(BinaryOp::Subtract, left, taken)).bounds()
    };
    let bounds = if quotient.is_bounded() { less(quotient.low).hull(less(quotient.high)) } else { Bounds::ANY };
    Estimate::new(scalar, x.likely % y.likely, bounds).cell()
}

/// What an image whose components are kept in this way gives back for a `scalar` that is stored in it.
pub fn kept(ledger: &mut Ledger, channel: Channel, scalar: Scalar, value: Cell) -> Cell {
    let in_steps = |least: f64, bits: u8| {
        let (x, steps) = (Estimate::settled(scalar, value), f64::from((1u32 << bits) - 1));
        let bounds = x.bounds().map(|x| x.clamp(least, 1.0) * steps).snapped(|_| 1.0).map(|count| count / steps);
        let error = |end: f64| if end.fract() == 0.0 { 0.0 } else { Precision::of(scalar).last_place(end) };
        Estimate::new(scalar, (x.likely.clamp(least, 1.0) * steps).round() / steps, bounds.widened(error)).cell()
    };
    match channel {
        _ if !value.mark.is_number() => value,
        Channel::Whole => value,
        Channel::Half => {
            let x = Estimate::settled(scalar, value);
            let half = Estimate::new(Scalar::F16, x.likely, x.bounds());
            Estimate::new(scalar, half.likely, half.bounds()).cell()
        }
        Channel::Unorm(bits) => in_steps(0.0, bits),
        Channel::Snorm(bits) => in_steps(-1.0, bits - 1),
        Channel::Integer(bits) => {
            let value = ledger.pinned(value);
            let raised = integer::value(scalar, value.bits) + (i128::from(scalar.is_signed()) << (bits - 1));
            if raised >> bits == 0 {
                value
            } else {
                ledger.unspecified(Undefined::BadOperand, "the image's format cannot hold this")
            }
        }
    }
}
