//! The inexact functions of one or two floats, each with the error that Vulkan's specification allows it.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use hlslsmith_hlsl::program::Inexact::{self, *};
use hlslsmith_hlsl::types::Scalar;

use super::bounds::{Bounds, Precision};
use super::estimate::Estimate;

/// Vulkan promises nothing of a sine beyond π. Up to this angle, Direct3D promises this error.
const FAR_ANGLE: (f64, f64) = (100.0 * PI, 0.0008);

#[derive(Clone, Copy)]
struct Errors {
    precision: Precision,
    is_half: bool,
}

pub fn of_one(function: Inexact, x: Estimate) -> Estimate {
    let likely = match function {
        Sqrt => f64::sqrt,
        InverseSqrt => |x: f64| x.sqrt().recip(),
        Exp => f64::exp,
        Exp2 => f64::exp2,
        Log => f64::ln,
        Log2 => f64::log2,
        Sin => f64::sin,
        Cos => f64::cos,
        Tan => f64::tan,
        Asin => f64::asin,
        Acos => f64::acos,
        Atan => f64::atan,
        Sinh => f64::sinh,
        Cosh => f64::cosh,
        Tanh => f64::tanh,
        Radians => f64::to_radians,
        Degrees => f64::to_degrees,
        _ => unreachable!("the others take several numbers"),
    };
    let (errors, bounds) = (Errors::of(x.scalar), x.bounds());
    let result = match function {
        _ if !bounds.is_bounded() => Bounds::ANY,
        // It may be the reciprocal of the inverse square root.
        Sqrt => errors.in_proportion(bounds.map(likely), 4.5),
        InverseSqrt => errors.in_last_places(bounds.map(likely), 2.0),
        Exp | Exp2 => errors.exponential(bounds, likely),
        Log | Log2 => errors.logarithm(bounds, likely),
        Sin => errors.sine(bounds, 0.0),
        Cos => errors.sine(bounds, FRAC_PI_2),
        Tan => errors.quotient(errors.sine(bounds, 0.0), errors.sine(bounds, FRAC_PI_2)),
        // These take the square root of `1 - x * x`, which has the effect of a slightly different `x`.
        Asin | Acos if bounds.magnitude() > 1.0 => Bounds::ANY,
        Asin | Acos => errors.angle(errors.in_proportion(bounds, 8.0).map(|x| likely(x.clamp(-1.0, 1.0)))),
        Atan => errors.angle(bounds.map(likely)),
        Sinh => errors.hyperbolic(bounds, -1.0),
        Cosh => errors.hyperbolic(bounds, 1.0),
        Tanh => errors.quotient(errors.hyperbolic(bounds, -1.0), errors.hyperbolic(bounds, 1.0)),
        _ => errors.in_proportion(bounds.map(likely), 1.0),
    };
    Estimate::new(x.scalar, likely(x.likely), result)
}

pub fn power(x: Estimate, y: Estimate) -> Estimate {
    let (errors, base, exponent) = (Errors::of(x.scalar), x.bounds(), y.bounds());
    let of = |base: Bounds| {
        let logarithm = errors.logarithm(base, f64::log2).rounded(errors.precision);
        errors.exponential(logarithm.with(exponent, |a, b| a * b).rounded(errors.precision), f64::exp2)
    };
    let bounds = match base.low == 0.0 && exponent.low > 0.0 {
        true if base.is_point() => base,
        true => of(Bounds::point(base.high)).hull(Bounds::point(0.0)),
        false => of(base),
    };
    Estimate::new(x.scalar, x.likely.powf(y.likely), bounds)
}

pub fn arctangent(y: Estimate, x: Estimate) -> Estimate {
    let (rise, run) = (y.bounds(), x.bounds());
    let may_jump = rise.contains(0.0) && run.low <= 0.0;
    let bounds = if may_jump { Bounds::ANY } else { Errors::of(x.scalar).angle(rise.with(run, f64::atan2)) };
    Estimate::new(x.scalar, y.likely.atan2(x.likely), bounds)
}

impl Errors {
    fn of(scalar: Scalar) -> Errors {
        Errors { precision: Precision::of(scalar), is_half: scalar == Scalar::F16 }
    }

    fn in_last_places(self, bounds: Bounds, count: f64) -> Bounds {
        bounds.widened(|end| count * self.precision.last_place(end))
    }

    /// For last places that are those of some other number on the way.
    fn in_proportion(self, bounds: Bounds, count: f64) -> Bounds {
        bounds.widened(|end| count * self.precision.epsilon * end.abs())
    }

    fn exponential(self, x: Bounds, function: fn(f64) -> f64) -> Bounds {
        let count = if self.is_half { 1.0 } else { 3.0 } + 2.0 * x.magnitude();
        self.in_last_places(x.map(function), count).map(|end| end.max(0.0))
    }

    fn logarithm(self, x: Bounds, function: fn(f64) -> f64) -> Bounds {
        let near_one = 0.5f64.powi(if self.is_half { 7 } else { 21 });
        let least = if x.low <= 2.0 && x.high >= 0.5 { near_one } else { 0.0 };
        x.map(function).widened(|end| least.max(3.0 * self.precision.last_place(end)))
    }

    /// Of `x + phase`.
    fn sine(self, x: Bounds, phase: f64) -> Bounds {
        let near = 0.5f64.powi(if self.is_half { 7 } else { 11 });
        let error = match x.magnitude() {
            ..=PI => near,
            far if far <= FAR_ANGLE.0 => near.max(FAR_ANGLE.1) + far * self.precision.epsilon,
            _ => return Bounds::ANY,
        };
        let reaches = |angle: f64| ((x.high + phase - angle) / TAU).floor() >= ((x.low + phase - angle) / TAU).ceil();
        let peaks =
            [(FRAC_PI_2, 1.0), (-FRAC_PI_2, -1.0)].into_iter().filter(|peak| reaches(peak.0)).map(|peak| peak.1);
        Bounds::around([x.low, x.high].map(|end| (end + phase).sin()).into_iter().chain(peaks)).widened(|_| error)
    }

    fn angle(self, angle: Bounds) -> Bounds {
        self.in_last_places(angle, if self.is_half { 5.0 } else { 4096.0 })
    }

    fn quotient(self, dividend: Bounds, divisor: Bounds) -> Bounds {
        let size = divisor.abs();
        let is_promised = size.low >= self.precision.least_normal && size.high <= self.precision.least_normal.recip();
        if is_promised { self.in_proportion(dividend.with(divisor, |a, b| a / b), 3.5) } else { Bounds::ANY }
    }

    /// Half of `exp(x) + sign * exp(-x)`.
    fn hyperbolic(self, x: Bounds, sign: f64) -> Bounds {
        let [up, down] = [x, x.map(|x| -x)].map(|x| self.exponential(x, f64::exp).rounded(self.precision));
        up.with(down, |up, down| up + sign * down).rounded(self.precision).map(|sum| sum / 2.0)
    }
}
