//! What values a number may have. Every variable, member and expression has a [`Range`], and a store never leaves it.
//! That is how overflow, inexact floats and bad indices are ruled out with no knowledge of control flow.

use hlslsmith_hlsl::types::Scalar;

use crate::dice::Dice;

/// The multiples of `2^-fraction` from `lo` to `hi`. It always holds zero, and holds -0.0 only if `lo` is negative.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    pub lo: i128,
    pub hi: i128,
    pub fraction: u8,
}

impl Range {
    pub const ZERO: Range = Range::up_to(0);
    pub const BIT: Range = Range::up_to(1);
    /// Every type but `bool` holds these, so they pass through any conversion.
    pub const BYTE: Range = Range::up_to(255);
    pub const ANY: Range = Range { lo: i128::MIN, hi: i128::MAX, fraction: u8::MAX };

    pub const fn up_to(hi: i128) -> Range {
        Range { lo: 0, hi, fraction: 0 }
    }

    /// Two's complement numbers of this many bits.
    pub const fn signed(bits: u32) -> Range {
        Range { lo: -(1 << (bits - 1)), hi: (1 << (bits - 1)) - 1, fraction: 0 }
    }

    pub const fn unsigned(bits: u32) -> Range {
        Range::up_to((1 << bits) - 1)
    }

    /// The whole numbers that are safe in a `scalar`. Floats keep bits in reserve, so that they stay exact when a
    /// driver reassociates or distributes. Doubles promise only single precision.
    pub fn of(scalar: Scalar) -> Range {
        match scalar {
            Scalar::Bool => Range::BIT,
            Scalar::F16 => Range { lo: -1024, hi: 1024, fraction: 0 },
            Scalar::F32 | Scalar::F64 => Range { lo: -(1 << 22), hi: 1 << 22, fraction: 0 },
            _ if scalar.is_signed() => Range::signed(scalar.bits()),
            _ => Range::unsigned(scalar.bits()),
        }
    }

    /// Operands from which a sum of four products is safe in a `scalar`.
    pub fn modest(scalar: Scalar) -> Range {
        match (scalar.bytes(), scalar.is_signed() || scalar.is_float()) {
            (2, _) => Range::up_to(15),
            (_, true) => Range { lo: -256, hi: 255, fraction: 0 },
            (_, false) => Range::BYTE,
        }
    }

    pub fn fits(self, scalar: Scalar) -> bool {
        let limit = Range::of(scalar);
        if scalar.is_float() {
            self.fraction <= 8 && self.magnitude().saturating_mul(1 << self.fraction) <= limit.hi
        } else {
            limit.contains(self)
        }
    }

    pub fn contains(self, other: Range) -> bool {
        self.lo <= other.lo && other.hi <= self.hi && other.fraction <= self.fraction
    }

    pub fn hull(self, other: Range) -> Range {
        Range { lo: self.lo.min(other.lo), hi: self.hi.max(other.hi), fraction: self.fraction.max(other.fraction) }
    }

    pub fn meet(self, other: Range) -> Range {
        Range { lo: self.lo.max(other.lo), hi: self.hi.min(other.hi), fraction: self.fraction.min(other.fraction) }
    }

    pub fn whole(self) -> Range {
        Range { fraction: 0, ..self }
    }

    pub fn magnitude(self) -> i128 {
        self.hi.max(self.lo.saturating_neg())
    }

    pub fn negated(self) -> Range {
        Range { lo: (-self.hi).min(-1), hi: -self.lo, ..self }
    }

    pub fn plus(self, other: Range) -> Range {
        Range { lo: self.lo.saturating_add(other.lo), hi: self.hi.saturating_add(other.hi), ..self.hull(other) }
    }

    pub fn minus(self, other: Range) -> Range {
        self.plus(other.negated())
    }

    pub fn times(self, other: Range) -> Range {
        let product = i128::saturating_mul;
        let sign = self.lo.min(other.lo).max(-1);
        Range {
            lo: product(self.lo, other.hi).min(product(self.hi, other.lo)).min(sign),
            hi: product(self.hi, other.hi).max(product(self.lo, other.lo)),
            fraction: self.fraction + other.fraction,
        }
    }

    /// The smallest range around this one that `&`, `|` and `^` cannot leave.
    pub fn bitwise(self) -> Range {
        let bits = 128 - self.hi.max(-self.lo - 1).leading_zeros();
        if self.lo < 0 { Range::signed(bits + 1) } else { Range::unsigned(bits) }
    }

    /// A member, in units of `2^-fraction`: often small, sometimes at an end, else anywhere.
    pub fn draw(self, dice: &mut Dice) -> i128 {
        // The lowest `int` has no literal.
        let (lo, hi) = ((self.lo << self.fraction) + i128::from(self.lo < 0), self.hi << self.fraction);
        let (lo, hi) = match dice.below(20) {
            0 => return hi,
            1 => return lo,
            2..=9 => (lo.max(-40), hi.min(80)),
            _ => (lo, hi),
        };
        lo + i128::from(dice.bits()) % (hi - lo + 1)
    }

    /// The number that `units` from [`Range::draw`] stand for.
    pub fn real(self, units: i128) -> f64 {
        units as f64 / f64::from(1 << self.fraction)
    }
}

/// The largest run of low bits that is at most `limit`.
pub fn mask_within(limit: i128) -> i128 {
    (1 << (limit + 1).ilog2()) - 1
}
