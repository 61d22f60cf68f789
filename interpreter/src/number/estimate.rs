//! Floats that are known only to within the error that Vulkan allows.
//!
//! A driver may regroup and multiply out sums and products at will. So each value is kept as the bounds that exact
//! arithmetic would give, the magnitudes of all its terms together, and the number of roundings. However the terms are
//! grouped, no rounding can add more than one last place of that magnitude.

use hlslsmith_hlsl::types::Scalar;

use super::bounds::{Bounds, Precision};
use super::float::{self, computed_zero, decode, encode};
use crate::cell::{Cell, Mark};

/// An exact sum or product does not count its operations. Regrouped with inexact terms, it is taken to have so many.
const ROUNDINGS_OF_EXACT: u16 = 4;
const DIVISION_ERROR: f64 = 2.5;

#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    pub scalar: Scalar,
    /// What rounding each operation to the nearest gives.
    pub likely: f64,
    unrounded: Bounds,
    magnitude: f64,
    roundings: u16,
}

impl Estimate {
    /// A value that takes no part in any regrouping. `bounds` are rounded out to the type.
    pub fn new(scalar: Scalar, likely: f64, bounds: Bounds) -> Estimate {
        let likely = decode(scalar, encode(scalar, likely));
        let unrounded = bounds.hull(Bounds::point(likely)).rounded(Precision::of(scalar));
        Estimate { scalar, likely, unrounded, magnitude: unrounded.magnitude(), roundings: 0 }
    }

    pub fn exact(scalar: Scalar, number: f64) -> Estimate {
        Estimate::new(scalar, number, Bounds::point(number))
    }

    /// `cell` is a number of this type.
    pub fn of(scalar: Scalar, cell: Cell) -> Estimate {
        let likely = decode(scalar, cell.bits);
        if cell.mark.float().is_some() {
            let ([low, high], magnitude) = (cell.bounds.map(f64::from), f32::from_bits(cell.history).into());
            return Estimate { scalar, likely, unrounded: Bounds { low, high }, magnitude, roundings: cell.exponent };
        }
        let exact = Estimate::exact(scalar, likely);
        match float::magnitude_of_terms(cell).filter(|&magnitude| magnitude > 0.0) {
            Some(magnitude) => Estimate { magnitude, roundings: ROUNDINGS_OF_EXACT, ..exact },
            None => exact,
        }
    }

    /// As [`Estimate::of`], for an operation that sees only the value.
    pub fn settled(scalar: Scalar, cell: Cell) -> Estimate {
        match cell.mark.float() {
            Some(_) => Estimate::of(scalar, cell).apart(),
            None => Estimate::exact(scalar, decode(scalar, cell.bits)),
        }
    }

    pub fn cell(self) -> Cell {
        let (bits, bounds) = (encode(self.scalar, self.likely), self.bounds());
        if bounds.is_point() {
            return if self.likely == 0.0 { computed_zero(bits) } else { Cell::new(bits) };
        }
        let single = Precision::of(Scalar::F32);
        let kept = if bounds.is_bounded() { self.unrounded.snapped(|end| single.last_place(end)) } else { Bounds::ANY };
        Cell {
            bits,
            history: (self.magnitude as f32).next_up().to_bits(),
            exponent: self.roundings,
            mark: Mark::inexact(self.scalar),
            bounds: [kept.low as f32, kept.high as f32],
        }
    }

    /// Every value that a device may have for it.
    pub fn bounds(self) -> Bounds {
        let precision = Precision::of(self.scalar);
        if self.roundings == 0 {
            return self.unrounded;
        } else if self.magnitude > precision.greatest || self.roundings == u16::MAX {
            return Bounds::ANY;
        }
        // Errors compound, which matters for many operations on halves.
        let share = f64::from(self.roundings) * precision.epsilon;
        let error = self.magnitude * if share < 0.01 { share * 1.01 } else { share.exp_m1() };
        self.unrounded.widened(|_| error).rounded(precision)
    }

    /// The same value, out of the reach of regrouping.
    pub fn apart(self) -> Estimate {
        Estimate::new(self.scalar, self.likely, self.bounds())
    }

    pub fn negated(self) -> Estimate {
        Estimate { likely: -self.likely, unrounded: self.unrounded.map(|end| -end), ..self }
    }

    fn joined(self, other: Estimate, operation: impl Fn(f64, f64) -> f64) -> Estimate {
        let (precision, exact) = (Precision::of(self.scalar), self.unrounded.with(other.unrounded, &operation));
        Estimate {
            scalar: self.scalar,
            likely: decode(self.scalar, encode(self.scalar, operation(self.likely, other.likely))),
            unrounded: if exact.abs().low < precision.least_normal { exact.rounded(precision) } else { exact },
            magnitude: if exact.is_bounded() { operation(self.magnitude, other.magnitude) } else { f64::INFINITY },
            roundings: self.roundings.saturating_add(other.roundings).saturating_add(1),
        }
    }

    pub fn plus(self, other: Estimate) -> Estimate {
        match (self.magnitude == 0.0, other.magnitude == 0.0) {
            (false, true) => self,
            (true, false) => other,
            _ => self.joined(other, |a, b| a + b),
        }
    }

    pub fn times(self, other: Estimate) -> Estimate {
        self.joined(other, |a, b| a * b)
    }

    /// A driver may multiply by the reciprocal, and so divide each term on its own.
    pub fn over(self, divisor: Estimate) -> Estimate {
        let (precision, bounds) = (Precision::of(self.scalar), divisor.bounds());
        let size = bounds.abs();
        let reciprocal = match size.low >= precision.least_normal && size.high <= precision.least_normal.recip() {
            true => bounds.map(f64::recip).widened(|end| DIVISION_ERROR * precision.epsilon * end.abs()),
            false => Bounds::ANY,
        };
        let quotient = self.times(Estimate::new(self.scalar, divisor.likely.recip(), reciprocal));
        Estimate { likely: decode(self.scalar, encode(self.scalar, self.likely / divisor.likely)), ..quotient }
    }

    /// Through an exact function that only rises or only falls.
    pub fn map(self, function: impl Fn(f64) -> f64) -> Estimate {
        Estimate::new(self.scalar, function(self.likely), self.bounds().map(function))
    }

    /// Through one correctly rounded operation whose extremes lie at the corners.
    pub fn with(self, other: Estimate, function: impl Fn(f64, f64) -> f64) -> Estimate {
        Estimate::new(self.scalar, function(self.likely, other.likely), self.bounds().with(other.bounds(), function))
    }

    pub fn hull(self, other: Estimate) -> Estimate {
        Estimate::new(self.scalar, self.likely, self.bounds().hull(other.bounds()))
    }
}
