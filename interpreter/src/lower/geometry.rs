//! The inexact intrinsics. Those of vectors are spelled out as the formulas that Vulkan gives their precision by.

use hlslsmith_hlsl::program::BinaryOp::{Add, Divide, Less, Multiply, Subtract};
use hlslsmith_hlsl::program::Inexact;

use super::intrinsic::Formula;
use crate::code::Lanes;
use crate::number::{Binary, Unary};

impl Formula<'_, '_> {
    pub fn inexact(&mut self, function: Inexact, [a, b, c]: [Lanes; 3]) -> Lanes {
        let count = self.count;
        match function {
            Inexact::Pow => self.binary(Binary::Power, a, b),
            Inexact::Atan2 => self.binary(Binary::Arctangent, a, b),
            Inexact::SmoothStep => self.smooth_step(a, b, c),
            Inexact::Length => self.of_square(Inexact::Sqrt, a),
            Inexact::Distance => {
                let difference = self.operator(Subtract, a, b);
                self.of_square(Inexact::Sqrt, difference)
            }
            Inexact::Normalize => {
                let scale = self.of_square(Inexact::InverseSqrt, a);
                self.with(self.scalar, count).operator(Multiply, a, scale)
            }
            Inexact::Reflect => {
                let [incident, normal] = [a, b].map(|vector| self.unary(Unary::Settle, vector));
                let along = self.splat_dot(normal, incident);
                let twice = self.operator(Add, along, along);
                let away = self.with(self.scalar, count).operator(Multiply, Lanes::splat(twice.start), normal);
                self.operator(Subtract, incident, away)
            }
            Inexact::FaceForward => {
                let (turned, facing, zero) = (self.unary(Unary::Negate, a), self.splat_dot(c, b), self.number(0));
                let is_behind = self.operator(Less, facing, zero);
                self.with(self.scalar, count).select(Lanes::splat(is_behind.start), a, turned)
            }
            Inexact::Refract => self.refract(a, b, Lanes::splat(c.start)),
            _ => self.unary(Unary::Function(function), a),
        }
    }

    /// Leaves the formula on scalars.
    fn splat_dot(&mut self, left: Lanes, right: Lanes) -> Lanes {
        Lanes::splat(self.dot(left, right, self.count).start)
    }

    /// `function` of a vector's product with itself, which is never negative.
    fn of_square(&mut self, function: Inexact, vector: Lanes) -> Lanes {
        let sizes = self.unary(Unary::Abs, vector);
        let (square, zero) = (self.splat_dot(sizes, sizes), self.number(0));
        let square = self.binary(Binary::Max, square, zero);
        Lanes::splat(self.unary(Unary::Function(function), square).start)
    }

    fn smooth_step(&mut self, low: Lanes, high: Lanes, x: Lanes) -> Lanes {
        let [zero, one, two, three] = [0, 1, 2, 3].map(|number| self.number(number));
        let (part, whole) = (self.operator(Subtract, x, low), self.operator(Subtract, high, low));
        let share = self.operator(Divide, part, whole);
        let share = self.clamp(share, zero, one);
        let (square, twice) = (self.operator(Multiply, share, share), self.operator(Multiply, two, share));
        let rest = self.operator(Subtract, three, twice);
        self.operator(Multiply, square, rest)
    }

    fn refract(&mut self, incident: Lanes, normal: Lanes, ratio: Lanes) -> Lanes {
        let (count, [incident, normal]) =
            (self.count, [incident, normal].map(|vector| self.unary(Unary::Settle, vector)));
        let (along, zero, one) = (self.splat_dot(normal, incident), self.number(0), self.number(1));
        let [along_squared, ratio_squared] = [along, ratio].map(|x| self.operator(Multiply, x, x));
        let across = self.operator(Subtract, one, along_squared);
        let bent = self.operator(Multiply, ratio_squared, across);
        let left = self.operator(Subtract, one, bent);
        let (is_reflected, root) = (self.operator(Less, left, zero), self.unary(Unary::Function(Inexact::Sqrt), left));
        let scaled = self.operator(Multiply, ratio, along);
        let depth = Lanes::splat(self.operator(Add, scaled, root).start);
        self.with(self.scalar, count);
        let (kept, taken) = (self.operator(Multiply, ratio, incident), self.operator(Multiply, depth, normal));
        let result = self.operator(Subtract, kept, taken);
        self.select(Lanes::splat(is_reflected.start), zero, result)
    }
}
