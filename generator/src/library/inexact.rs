//! Floats that Vulkan promises only roughly. Operands stay inside each function's domain, and results go straight to a
//! sink, so that nothing is ever decided by a rounding.

use hlslsmith_hlsl::features::Feature::{self, InexactIntrinsic, OtherIntrinsic};
use hlslsmith_hlsl::syntax::ast::{BinaryOp, Expr, FloatSuffix};
use hlslsmith_hlsl::syntax::build;
use hlslsmith_hlsl::types::{Scalar, Shape};

use crate::expr::Value;
use crate::range::Range;
use crate::state::Generator;
use crate::types::{Num, vector_or_scalar};

/// The least and the greatest value of an operand.
pub type Domain = [f64; 2];

pub const POSITIVE: Domain = [0.3, 6.0];
const ANGLE: Domain = [-3.0, 3.0];
const UNIT: Domain = [-0.9, 0.9];
const SMALL: Domain = [0.1, 0.45];
/// What an operand is made from.
const SOURCE: Range = Range { lo: 0, hi: 7, fraction: 2 };

#[derive(Clone, Copy, PartialEq)]
enum Gives {
    /// For scalars and vectors.
    Each,
    /// For vectors only, as are the next.
    Vector,
    Scalar,
    /// Its last operand is a scalar.
    Refraction,
    /// Four components, from scalars.
    Lighting,
}

const FUNCTIONS: &[(&str, Feature, Gives, &[Domain])] = &[
    ("sqrt", InexactIntrinsic, Gives::Each, &[POSITIVE]),
    ("rsqrt", InexactIntrinsic, Gives::Each, &[POSITIVE]),
    ("rcp", InexactIntrinsic, Gives::Each, &[POSITIVE]),
    ("exp", InexactIntrinsic, Gives::Each, &[ANGLE]),
    ("exp2", InexactIntrinsic, Gives::Each, &[ANGLE]),
    ("log", InexactIntrinsic, Gives::Each, &[POSITIVE]),
    ("log2", InexactIntrinsic, Gives::Each, &[POSITIVE]),
    ("log10", InexactIntrinsic, Gives::Each, &[POSITIVE]),
    ("pow", InexactIntrinsic, Gives::Each, &[POSITIVE, ANGLE]),
    ("ldexp", InexactIntrinsic, Gives::Each, &[POSITIVE, ANGLE]),
    ("fmod", InexactIntrinsic, Gives::Each, &[[7.0, 20.0], [2.1, 6.0]]),
    ("sin", InexactIntrinsic, Gives::Each, &[ANGLE]),
    ("cos", InexactIntrinsic, Gives::Each, &[ANGLE]),
    ("tan", InexactIntrinsic, Gives::Each, &[UNIT]),
    ("asin", InexactIntrinsic, Gives::Each, &[UNIT]),
    ("acos", InexactIntrinsic, Gives::Each, &[UNIT]),
    ("atan", InexactIntrinsic, Gives::Each, &[ANGLE]),
    ("atan2", InexactIntrinsic, Gives::Each, &[POSITIVE, ANGLE]),
    ("sinh", InexactIntrinsic, Gives::Each, &[ANGLE]),
    ("cosh", InexactIntrinsic, Gives::Each, &[ANGLE]),
    ("tanh", InexactIntrinsic, Gives::Each, &[ANGLE]),
    ("radians", InexactIntrinsic, Gives::Each, &[POSITIVE]),
    ("degrees", InexactIntrinsic, Gives::Each, &[ANGLE]),
    ("smoothstep", InexactIntrinsic, Gives::Each, &[[-2.0, -1.0], [3.0, 5.0], [-0.5, 2.5]]),
    ("normalize", InexactIntrinsic, Gives::Vector, &[POSITIVE]),
    ("reflect", InexactIntrinsic, Gives::Vector, &[POSITIVE, UNIT]),
    ("length", InexactIntrinsic, Gives::Scalar, &[POSITIVE]),
    ("distance", InexactIntrinsic, Gives::Scalar, &[POSITIVE, [-4.0, -0.5]]),
    ("faceforward", OtherIntrinsic, Gives::Vector, &[ANGLE, POSITIVE, POSITIVE]),
    ("faceforward", OtherIntrinsic, Gives::Vector, &[ANGLE, POSITIVE, [-4.0, -0.5]]),
    ("refract", OtherIntrinsic, Gives::Refraction, &[SMALL, SMALL, [0.3, 0.9]]),
    ("lit", OtherIntrinsic, Gives::Lighting, &[POSITIVE, SMALL, POSITIVE]),
];

/// With three decimals.
pub fn real(number: f64) -> Expr {
    build::float((number * 1000.0).round() / 1000.0, FloatSuffix::F)
}

impl Generator {
    /// Whether a store to a sink happens at most once here, so that it need not be folded into an integer.
    pub fn can_write_reals(&self) -> bool {
        self.has_sinks() && self.frame.trips == 1 && self.frame.depth == 0
    }

    pub fn within(&mut self, shape: Shape, [least, most]: Domain) -> Expr {
        let depth = self.dice.below(2);
        let source = self.value(Num::full(Scalar::F32, shape).within(SOURCE), depth).expr;
        // A source is often 0, so where the domain starts is drawn too.
        let start = least + (most - least) * f64::from(self.dice.below(50)) / 100.0;
        build::binary(BinaryOp::Add, build::binary(BinaryOp::Multiply, source, real((most - start) / 8.0)), real(start))
    }

    fn draw_float_shape(&mut self, least: u32) -> Option<Shape> {
        let shape = vector_or_scalar(self.dice.between(least, 4));
        (self.can_write_reals() && self.allows(Scalar::F32, shape)).then_some(shape)
    }

    pub fn inexact_intrinsic(&mut self) -> Option<()> {
        let known = Vec::from_iter(FUNCTIONS.iter().filter(|row| self.has(row.1)));
        let favoured =
            Vec::from_iter(known.iter().copied().filter(|row| self.favours(row.1) && row.1 == OtherIntrinsic));
        let &(name, _, gives, domains) =
            self.dice.pick_from(if favoured.is_empty() { known } else { favoured }.into_iter())?;
        let shape = self.draw_float_shape(if gives == Gives::Each { 1 } else { 2 })?;
        let is_scalar = |at| gives == Gives::Lighting || gives == Gives::Refraction && at == 2;
        let operands = (0..)
            .zip(domains)
            .map(|(at, &domain)| self.within(if is_scalar(at) { Shape::Scalar } else { shape }, domain));
        let mut expr = build::call(name, operands.collect());
        let shape = match gives {
            Gives::Scalar => Shape::Scalar,
            Gives::Lighting => Shape::Vector(4),
            _ => shape,
        };
        if self.dice.chance(30) {
            expr =
                build::binary(self.dice.pick(&[BinaryOp::Add, BinaryOp::Multiply]), expr, self.within(shape, POSITIVE));
        }
        self.write_number(Value { expr, num: Num::full(Scalar::F32, shape) });
        Some(())
    }

    pub fn float_division(&mut self) -> Option<()> {
        let shape = self.draw_float_shape(1)?;
        let expr = build::binary(BinaryOp::Divide, self.within(shape, [-9.0, 20.0]), self.within(shape, POSITIVE));
        self.write_number(Value { expr, num: Num::full(Scalar::F32, shape) });
        Some(())
    }
}
