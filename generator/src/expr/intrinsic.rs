//! The intrinsics whose results are exact.

use hlslsmith_hlsl::features::Feature;
use hlslsmith_hlsl::syntax::ast::BinaryOp;
use hlslsmith_hlsl::syntax::build;
use hlslsmith_hlsl::types::{Scalar, Shape};

use super::{Value, Want, constant};
use crate::place::Usage;
use crate::range::Range;
use crate::state::{Generator, Row, row};
use crate::types::{Num, Ty};

const INTRINSICS: &[Row<Want, Value>] = &[
    row(&[], 4, Generator::extremum),
    row(&[], 2, Generator::clamp),
    row(&[], 2, Generator::abs),
    row(&[], 2, Generator::multiply_add),
    row(&[], 1, Generator::sign),
    row(&[], 3, Generator::bitcast),
    row(&[Feature::Float], 6, Generator::rounding),
    row(&[Feature::Float], 2, Generator::step_or_lerp),
    row(&[Feature::Float], 1, Generator::classification),
    row(&[Feature::Float64], 2, Generator::fused),
    row(&[Feature::PackedIntrinsic], 20, Generator::packed),
    row(&[Feature::Vector], 3, Generator::dot),
    row(&[Feature::Vector], 3, Generator::cross),
    row(&[Feature::Vector], 8, Generator::all_or_any),
];

pub(super) fn call(name: &str, operands: impl IntoIterator<Item = Value>, num: Num) -> Option<Value> {
    Some(Value { expr: build::call(name, operands.into_iter().map(|operand| operand.expr).collect()), num })
}

/// The range of a sum of `terms` products.
fn sum_of_products(left: &Value, right: &Value, terms: u8) -> Range {
    left.num.range.times(right.num.range).times(Range::up_to(terms.into()))
}

impl Generator {
    pub(super) fn intrinsic(&mut self, want: &Want) -> Option<Value> {
        let is_allowed = !want.num.is_matrix() || self.has(Feature::MatrixIntrinsic);
        is_allowed.then(|| self.choose(INTRINSICS, want)).flatten()
    }

    fn modest_operand(&mut self, want: &Want, shape: Shape) -> Value {
        let operand = self.operand(&Want { num: want.num.shaped(shape), ..*want });
        let fraction = if want.num.scalar == Scalar::F16 { 0 } else { 2 };
        self.fit(
            operand,
            Range { fraction: fraction * u8::from(want.num.scalar.is_float()), ..Range::modest(want.num.scalar) },
        )
    }

    fn extremum(&mut self, want: &Want) -> Option<Value> {
        let [left, right] = (want.num.scalar != Scalar::Bool).then(|| self.comparable_operands(want))?;
        let num = want.num.within(left.num.range.hull(right.num.range));
        call(self.dice.pick(&["min", "max"]), [left, right], num)
    }

    fn clamp(&mut self, want: &Want) -> Option<Value> {
        let [operand] = (want.num.scalar != Scalar::Bool).then(|| self.comparable_operands(want))?;
        let (least, most) = (self.dice.below(20).into(), self.dice.between(20, 200).into());
        let num = want.num.within(operand.num.range.hull(Range::up_to(most)));
        call("clamp", [operand, constant(num.scalar, least), constant(num.scalar, most)], num)
    }

    fn abs(&mut self, want: &Want) -> Option<Value> {
        if want.num.is_unsigned() {
            let operand = self.operand(want);
            let num = operand.num;
            return call("abs", [operand], num);
        }
        let is_signed = want.num.scalar.is_signed() || want.num.scalar.is_float();
        let operand = is_signed.then(|| self.modest_operand(want, want.num.shape))?;
        let num = want.num.within(Range { lo: 0, hi: operand.num.range.magnitude(), ..operand.num.range });
        call("abs", [operand], num)
    }

    fn multiply_add(&mut self, want: &Want) -> Option<Value> {
        (want.num.scalar.is_float() || self.has(Feature::IntegerMad)).then_some(())?;
        (want.num.scalar != Scalar::Bool).then(|| self.product_plus("mad", want))?
    }

    fn fused(&mut self, want: &Want) -> Option<Value> {
        (want.num.scalar == Scalar::F64).then(|| self.product_plus("fma", want))?
    }

    /// A call of `name`, which computes `a * b + c`.
    fn product_plus(&mut self, name: &'static str, want: &Want) -> Option<Value> {
        let [a, b, c] = [(); 3].map(|()| self.modest_operand(want, want.num.shape));
        let num = want.num.within(a.num.range.times(b.num.range).plus(c.num.range));
        call(name, [a, b, c], num)
    }

    /// Every number is finite, so the answer is no.
    fn classification(&mut self, want: &Want) -> Option<Value> {
        let applies = want.num.scalar == Scalar::Bool && !want.num.is_matrix();
        let operand = applies.then(|| self.operand(&Want { num: Num::full(Scalar::F32, want.num.shape), ..*want }))?;
        call(self.dice.pick(&["isnan", "isinf"]), [operand], Num::full(Scalar::Bool, want.num.shape))
    }

    fn sign(&mut self, want: &Want) -> Option<Value> {
        let shape = Some(want.num.shape).filter(|_| want.num.scalar == Scalar::I32)?;
        let scalar = self.draw_scalar(shape, |scalar| matches!(scalar, Scalar::I32 | Scalar::U32 | Scalar::F32))?;
        let operand = self.operand(&Want { num: Num::full(scalar, shape), ..*want });
        call("sign", [operand], want.num.within(Range { lo: -1, ..Range::BIT }))
    }

    fn bitcast(&mut self, want: &Want) -> Option<Value> {
        let (name, other) = match want.num.scalar {
            Scalar::U32 => ("asuint", Scalar::I32),
            Scalar::I32 => ("asint", Scalar::U32),
            Scalar::F32 if !want.num.is_matrix() => {
                let float = self.positive_float(Scalar::F32, want.num.shape, want.depth);
                let num = float.num;
                return call("asfloat", call("asuint", [float], Num::uint()), num);
            }
            _ => return None,
        };
        let operand = match self.allows(Scalar::F32, want.num.shape) && !want.num.is_matrix() && self.dice.chance(40) {
            true => self.positive_float(Scalar::F32, want.num.shape, want.depth),
            false => self.operand(&Want { num: Num::full(other, want.num.shape), ..*want }),
        };
        call(name, [operand], Num::full(want.num.scalar, want.num.shape))
    }

    /// Never zero, whose sign no compiler promises.
    pub(super) fn positive_float(&mut self, scalar: Scalar, shape: Shape, depth: u32) -> Value {
        let value = self.value(Num { scalar, shape, range: Range::BYTE }, depth);
        self.calculate(BinaryOp::Add, value, constant(scalar, 1))
    }

    fn rounding(&mut self, want: &Want) -> Option<Value> {
        let operand = matches!(want.num.scalar, Scalar::F16 | Scalar::F32).then(|| self.operand(want))?;
        let (name, range) =
            (self.dice.pick(&["floor", "ceil", "trunc", "round", "frac", "saturate"]), operand.num.range);
        let range = if matches!(name, "frac" | "saturate") {
            Range { lo: range.lo.max(-1), hi: 1, ..range }
        } else {
            range.whole()
        };
        call(name, [operand], want.num.within(range))
    }

    fn step_or_lerp(&mut self, want: &Want) -> Option<Value> {
        let [a, b] =
            (want.num.scalar == Scalar::F32).then(|| [(); 2].map(|()| self.modest_operand(want, want.num.shape)))?;
        if self.dice.chance(50) {
            return call("step", [a, b], want.num.within(Range::BIT));
        }
        let weight = self.value(want.num.within(Range { fraction: 2, ..Range::BIT }), 0);
        let range = a.num.range.plus(b.num.range.minus(a.num.range).times(weight.num.range));
        call("lerp", [a, b, weight], want.num.within(range))
    }

    fn dot(&mut self, want: &Want) -> Option<Value> {
        if want.num.shape != Shape::Scalar || matches!(want.num.scalar, Scalar::Bool | Scalar::F64) {
            return None;
        }
        let length = if self.wants(Feature::ThinShape, 40) { 1 } else { self.dice.between(2, 4) as u8 };
        let [left, right] = [(); 2].map(|()| self.modest_operand(want, Shape::Vector(length)));
        let num = want.num.within(sum_of_products(&left, &right, length));
        call("dot", [left, right], num)
    }

    fn cross(&mut self, want: &Want) -> Option<Value> {
        let applies = (want.num.scalar, want.num.shape) == (Scalar::F32, Shape::Vector(3));
        let [left, right] = applies.then(|| [(); 2].map(|()| self.modest_operand(want, want.num.shape)))?;
        let product = left.num.range.times(right.num.range);
        call("cross", [left, right], want.num.within(product.minus(product)))
    }

    fn all_or_any(&mut self, want: &Want) -> Option<Value> {
        if (want.num.scalar, want.num.shape) != (Scalar::Bool, Shape::Scalar) {
            return None;
        }
        let matrix = self.wants(Feature::BoolMatrix, 25) && self.has(Feature::MatrixIntrinsic);
        let shape = if matrix { self.matrix_shape() } else { Shape::Vector(self.dice.between(2, 4) as u8) };
        let operand = self.any(want.num.shaped(shape), 1);
        call(self.dice.pick(&["all", "any"]), [operand], want.num)
    }

    pub(super) fn bit_intrinsic(&mut self, want: &Want) -> Option<Value> {
        let operand = (want.num.scalar == Scalar::U32 && !want.num.is_matrix()).then(|| self.operand(want))?;
        let name = self.dice.pick(&["countbits", "reversebits", "firstbitlow", "firstbithigh"]);
        call(
            name,
            [operand],
            want.num.within(if name == "countbits" { Range::up_to(32) } else { Range::of(Scalar::U32) }),
        )
    }

    /// Compilers differ on whether a count is signed, so it is cast. A negative 16-bit number may be widened first.
    pub(super) fn wide_bit_intrinsic(&mut self, want: &Want) -> Option<Value> {
        let Num { scalar, shape, .. } = Some(want.num).filter(|num| !num.is_matrix())?;
        let (name, from) = match scalar {
            Scalar::U16 | Scalar::U64 => ("reversebits", scalar),
            Scalar::U32 => {
                let name = self.dice.pick(&["countbits", "firstbitlow", "firstbithigh"]);
                let takes_any = name == "countbits" || self.has(Feature::WideFirstBit);
                let is_wide = |scalar| {
                    scalar == Scalar::I32 || takes_any && matches!(scalar, Scalar::U16 | Scalar::U64 | Scalar::I64)
                };
                (name, self.draw_scalar(shape, is_wide)?)
            }
            _ => return None,
        };
        let (operand, num) = (self.operand(&Want { num: Num::full(from, shape), ..*want }), Num::full(scalar, shape));
        let operand = build::cast(Ty::Num(operand.num).name(), operand.expr);
        Some(Value { expr: build::cast(Ty::Num(num).name(), build::call(name, vec![operand])), num })
    }

    /// Of a number that a half holds exactly.
    pub(super) fn half_packing(&mut self, want: &Want) -> Option<Value> {
        let Num { scalar, shape, .. } = want.num;
        let applies = matches!(scalar, Scalar::U32 | Scalar::F32) && !want.num.is_matrix() && !want.num.is_thin();
        let float = applies.then(|| self.positive_float(Scalar::F32, want.num.shape, want.depth))?;
        let num = float.num;
        let packed = call("f32tof16", [float], Num::full(Scalar::U32, shape).within(Range::unsigned(15)));
        if scalar == Scalar::U32 { packed } else { call("f16tof32", packed, num) }
    }

    /// The shape of some matrix in scope, if there is one.
    fn matrix_shape(&mut self) -> Shape {
        let found = self.find(Usage::Read, |ty| ty.num().is_some_and(|num| num.is_matrix() && !num.is_thin()));
        found.as_ref().and_then(|place| Ty::num(&place.ty)).map_or(Shape::Matrix(2, 2), |num| num.shape)
    }

    /// `mul`, `transpose` and `determinant`.
    pub(super) fn linear_algebra(&mut self, want: &Want) -> Option<Value> {
        let scalar = want.num.scalar;
        let Shape::Matrix(near_rows, near_columns) = self.matrix_shape() else { return None };
        if scalar == Scalar::Bool || want.num.is_thin() || !self.allows(scalar, Shape::Matrix(2, 2)) {
            return None;
        }
        let (left, right, terms) = match want.num.shape {
            Shape::Scalar => return self.determinant(want, near_rows),
            Shape::Matrix(rows, columns) if self.dice.chance(50) => {
                let operand = self.operand(&Want { num: want.num.shaped(Shape::Matrix(columns, rows)), ..*want });
                let num = operand.num.shaped(want.num.shape);
                return call("transpose", [operand], num);
            }
            Shape::Matrix(rows, columns) => {
                (Shape::Matrix(rows, near_rows), Shape::Matrix(near_rows, columns), near_rows)
            }
            Shape::Vector(length) if length == near_columns => {
                (Shape::Vector(near_rows), Shape::Matrix(near_rows, length), near_rows)
            }
            Shape::Vector(length) => (Shape::Matrix(length, near_columns), Shape::Vector(near_columns), near_columns),
        };
        let [left, right] = [left, right].map(|shape| self.modest_operand(want, shape));
        let num = want.num.within(sum_of_products(&left, &right, terms));
        call("mul", [left, right], num)
    }

    fn determinant(&mut self, want: &Want, side: u8) -> Option<Value> {
        let side = if self.wants(Feature::ThinShape, 25) { 1 } else { side.min(3) };
        let entries = Num { scalar: Scalar::F32, shape: Shape::Matrix(side, side), range: Range::up_to(15) };
        let operand = (want.num.scalar == Scalar::F32).then(|| self.value(entries, 0))?;
        let bound = 6 * 15 * 15 * 15;
        call("determinant", [operand], want.num.within(Range { lo: -bound, ..Range::up_to(bound) }))
    }
}
