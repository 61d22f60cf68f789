//! Closed intervals of real numbers, and the grids of the float types that they are rounded out to.

use half::f16;
use hlslsmith_hlsl::types::Scalar;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub low: f64,
    pub high: f64,
}

/// What Vulkan promises of a float type. Doubles are promised no more than single precision.
#[derive(Clone, Copy)]
pub struct Precision {
    /// The most that one rounding, in either direction, changes a number in proportion.
    pub epsilon: f64,
    pub least_normal: f64,
    pub greatest: f64,
}

impl Precision {
    pub fn of(scalar: Scalar) -> Precision {
        match scalar {
            Scalar::F16 => Precision {
                epsilon: f16::EPSILON.into(),
                least_normal: f16::MIN_POSITIVE.into(),
                greatest: f16::MAX.into(),
            },
            _ => Precision {
                epsilon: f32::EPSILON.into(),
                least_normal: f32::MIN_POSITIVE.into(),
                greatest: f32::MAX.into(),
            },
        }
    }

    /// The distance between floats around `number`.
    pub fn last_place(self, number: f64) -> f64 {
        const EXPONENT: u64 = 0x7ff << 52;
        f64::from_bits(number.abs().max(self.least_normal).to_bits() & EXPONENT) * self.epsilon
    }
}

impl Bounds {
    /// Nothing is known, not even that it is a number.
    pub const ANY: Bounds = Bounds { low: f64::NEG_INFINITY, high: f64::INFINITY };

    pub fn point(number: f64) -> Bounds {
        Bounds::around([number])
    }

    pub fn around(numbers: impl IntoIterator<Item = f64>) -> Bounds {
        let none = Bounds { low: f64::INFINITY, high: f64::NEG_INFINITY };
        let with =
            |all: Bounds, one: f64| one.is_finite().then(|| Bounds { low: all.low.min(one), high: all.high.max(one) });
        numbers.into_iter().try_fold(none, with).unwrap_or(Bounds::ANY)
    }

    pub fn is_bounded(self) -> bool {
        self.low.is_finite() && self.high.is_finite()
    }

    pub fn is_point(self) -> bool {
        self.low == self.high
    }

    pub fn contains(self, number: f64) -> bool {
        self.low <= number && number <= self.high
    }

    pub fn magnitude(self) -> f64 {
        self.low.abs().max(self.high.abs())
    }

    pub fn width(self) -> f64 {
        self.high - self.low
    }

    pub fn hull(self, other: Bounds) -> Bounds {
        Bounds::around([self.low, self.high, other.low, other.high])
    }

    /// Through a function that only rises or only falls.
    pub fn map(self, function: impl Fn(f64) -> f64) -> Bounds {
        if self.is_bounded() { Bounds::around([self.low, self.high].map(function)) } else { Bounds::ANY }
    }

    /// Through a function whose extremes lie at the corners.
    pub fn with(self, other: Bounds, function: impl Fn(f64, f64) -> f64) -> Bounds {
        let [from_low, from_high] = [self.low, self.high].map(|own| other.map(|other| function(own, other)));
        if self.is_bounded() { from_low.hull(from_high) } else { Bounds::ANY }
    }

    pub fn abs(self) -> Bounds {
        let ends = self.map(f64::abs);
        if self.contains(0.0) { ends.hull(Bounds::point(0.0)) } else { ends }
    }

    /// Each end moves out by the error that a result there may have.
    pub fn widened(self, error: impl Fn(f64) -> f64) -> Bounds {
        Bounds::around([self.low - error(self.low), self.high + error(self.high)])
    }

    /// Out to multiples of `step` at each end.
    pub fn snapped(self, step: impl Fn(f64) -> f64) -> Bounds {
        let [low, high] = [self.low, self.high].map(step);
        Bounds::around([(self.low / low).floor() * low, (self.high / high).ceil() * high])
    }

    /// What a float may hold after a number in here is rounded either way, and perhaps flushed to zero.
    pub fn rounded(self, precision: Precision) -> Bounds {
        let rounded = self.snapped(|number| precision.last_place(number));
        match rounded {
            _ if rounded.magnitude() > precision.greatest => Bounds::ANY,
            _ if self.abs().low < precision.least_normal => rounded.hull(Bounds::point(0.0)),
            _ => rounded,
        }
    }
}
