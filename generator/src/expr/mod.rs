//! Expressions with no side effect. Each comes with the range of its value; where that is too wide for its use, the
//! expression is wrapped in a mask.

mod aggregate;
mod convert;
mod intrinsic;
mod operator;
mod packed;

use hlslsmith_hlsl::features::Feature::{self, *};
use hlslsmith_hlsl::syntax::ast::Expr;
use hlslsmith_hlsl::syntax::build;
use hlslsmith_hlsl::types::{Scalar, Shape};

pub use convert::{bare, constant};
pub use operator::{arithmetic_range, combine};

use crate::place::{Step, Usage, apply};
use crate::range::Range;
use crate::state::{Generator, Row, row};
use crate::types::{Num, Ty, numeric_name, vector_or_scalar};

/// An expression of exactly this type.
#[derive(Clone)]
pub struct Value {
    pub expr: Expr,
    pub num: Num,
}

/// The scalar and the shape are binding. The range is a wish.
#[derive(Clone, Copy)]
pub struct Want {
    pub num: Num,
    /// How deep the operands may be.
    pub depth: u32,
}

const LEAVES: &[Row<Want, Value>] = &[
    row(&[], 12, Generator::loaded),
    row(&[], 9, Generator::loaded_and_converted),
    row(&[], 2, Generator::literal),
    row(&[Vector], 3, Generator::constructed),
];

const OPERATIONS: &[Row<Want, Value>] = &[
    row(&[], 24, Generator::arithmetic),
    row(&[], 10, Generator::bitwise),
    row(&[], 40, Generator::comparison),
    row(&[], 4, Generator::unary),
    row(&[], 5, Generator::converted),
    row(&[], 3, Generator::on_literals),
    row(&[Division], 4, Generator::division),
    row(&[Shift], 5, Generator::shift),
    row(&[Conditional], 5, Generator::conditional),
    row(&[Conditional], 14, Generator::logical),
    row(&[Select], 4, Generator::select),
    row(&[Vector], 8, Generator::constructed),
    row(&[Vector], 2, Generator::splat),
    row(&[Vector], 4, Generator::part_of_value),
    row(&[Truncation], 3, Generator::truncated),
    row(&[FlatCast], 4, Generator::flattened),
    row(&[Intrinsic], 12, Generator::intrinsic),
    row(&[BitIntrinsic], 3, Generator::bit_intrinsic),
    row(&[WideBitIntrinsic], 4, Generator::wide_bit_intrinsic),
    row(&[HalfPacking], 2, Generator::half_packing),
    row(&[MatrixIntrinsic, Intrinsic], 10, Generator::linear_algebra),
    row(&[Function], 7, Generator::called),
    row(&[Method], 9, Generator::method_called),
    row(&[Instruction], 2, Generator::instruction),
    row(&[Instruction], 1, Generator::extended_instruction),
    row(&[PointerArithmetic], 8, Generator::pointer_comparison),
    row(&[ImageOperand], 2, Generator::image_size),
    row(&[Bool], 3, Generator::equivalence),
    row(&[SpelledType], 3, Generator::through_spelled_type),
    row(&[], 30, Generator::library_value),
];

/// What a compiler is likely to work out by itself.
const FOLDABLE: &[Row<Want, Value>] = &[
    row(&[], 2, Generator::arithmetic),
    row(&[], 2, Generator::bitwise),
    row(&[], 1, Generator::unary),
    row(&[], 12, Generator::comparison),
    row(&[Division], 3, Generator::division),
    row(&[Shift], 3, Generator::shift),
];

impl Generator {
    /// A value within the range of `num`.
    pub fn value(&mut self, num: Num, depth: u32) -> Value {
        let value = self.any(num, depth);
        self.fit(value, num.range)
    }

    /// A value with the scalar and shape of `num`, in any range.
    pub fn any(&mut self, num: Num, depth: u32) -> Value {
        // Fitting a matrix may repeat it for each row, so it stays small.
        let depth = if num.is_matrix() { depth.min(1) } else { depth };
        let operation = (depth > 0).then(|| self.choose(OPERATIONS, &Want { num, depth: depth - 1 })).flatten();
        operation.or_else(|| self.choose(LEAVES, &Want { num, depth: 0 })).expect("a literal or a constructor applies")
    }

    /// An operand for an operation that gives `want`.
    fn operand(&mut self, want: &Want) -> Value {
        if self.frame.takes_literals && want.num.scalar.is_integer() && want.num.shape == Shape::Scalar {
            let is_negative = want.num.scalar.is_signed() && self.dice.chance(40);
            let magnitude = self.dice.pick(&[1, 2, 2, 7]);
            return constant(want.num.scalar, if is_negative { -magnitude } else { magnitude });
        }
        let depth = if self.dice.chance(45) { want.depth } else { 0 };
        self.any(Num::full(want.num.scalar, want.num.shape), depth)
    }

    /// An operator on a few small integers, so that its operands are often equal or of opposite signs.
    fn on_literals(&mut self, want: &Want) -> Option<Value> {
        (want.num.shape == Shape::Scalar && !want.num.scalar.is_float()).then_some(())?;
        let outer = std::mem::replace(&mut self.frame.takes_literals, true);
        let value = self.choose(FOLDABLE, &Want { depth: 0, ..*want });
        self.frame.takes_literals = outer;
        value
    }

    /// A scalar `bool`.
    pub fn condition(&mut self) -> Expr {
        let depth = self.dice.between(1, 2);
        self.steering(|g| g.any(Num::full(Scalar::Bool, Shape::Scalar), depth)).expr
    }

    fn loaded(&mut self, want: &Want) -> Option<Value> {
        let Num { scalar, shape, .. } = want.num;
        let place =
            self.find(Usage::Read, |ty| ty.leaf().is_some_and(|it| it.scalar == scalar && it.shape == shape))?;
        Some(self.load_number(&place))
    }

    fn loaded_and_converted(&mut self, want: &Want) -> Option<Value> {
        let place = self.find(Usage::Read, |ty| ty.leaf().is_some_and(|num| num.shape == want.num.shape))?;
        let value = self.load_number(&place);
        Some(self.convert(value, want.num))
    }

    fn literal(&mut self, want: &Want) -> Option<Value> {
        (want.num.shape == Shape::Scalar).then(|| self.draw_literal(want.num))
    }

    pub fn draw_literal(&mut self, num: Num) -> Value {
        let usual = match num.scalar {
            Scalar::F16 => Range::up_to(15),
            Scalar::F32 | Scalar::F64 => Range { lo: -64, hi: 64, fraction: self.dice.below(3) as u8 },
            scalar if scalar.is_signed() && self.dice.chance(90) => Range::signed(9),
            scalar => Range::of(scalar),
        };
        let is_free = num.range == Range::of(num.scalar);
        let range = if is_free { usual } else { usual.meet(num.range) };
        let units = range.draw(&mut self.dice);
        convert::literal(num.scalar, range, units)
    }

    /// `float4(a, b.xy, c)`.
    fn constructed(&mut self, want: &Want) -> Option<Value> {
        let mut left = if want.num.shape == Shape::Scalar { return None } else { want.num.shape.components() };
        let (mut operands, mut range) = (Vec::new(), Range::ZERO);
        let wanted = if want.num.range == Range::of(want.num.scalar) { self.storable(want.num) } else { want.num };
        while left > 0 {
            let length = match want.num.shape {
                Shape::Matrix(2.., columns @ 2..) if self.frame.views.len() > 1 => columns.into(),
                Shape::Vector(length @ 3..) => self.dice.pick(&[1, 1, 2, 3]).min(left).min(u32::from(length) - 1),
                _ => 1,
            };
            let depth = if self.dice.chance(30) { want.depth } else { 0 };
            let part = self.value(wanted.shaped(vector_or_scalar(length)), depth);
            range = range.hull(part.num.range);
            operands.push(bare(part.expr));
            left -= length;
        }
        Some(Value { expr: build::call(numeric_name(want.num).as_str(), operands), num: want.num.within(range) })
    }

    /// `num` in a range that is safe whatever fraction its values have.
    pub fn storable(&self, num: Num) -> Num {
        match num.scalar {
            Scalar::F16 => num.within(Range { lo: -256, hi: 256, fraction: 2 }),
            Scalar::F32 | Scalar::F64 => num.within(Range { lo: -(1 << 17), hi: 1 << 17, fraction: 5 }),
            scalar => num.within(Range::of(scalar)),
        }
    }

    /// `(uint3)x`, or `x.xxx`.
    fn splat(&mut self, want: &Want) -> Option<Value> {
        if want.num.shape == Shape::Scalar {
            return None;
        }
        let scalar = self.any(want.num.shaped(Shape::Scalar), want.depth);
        let num = scalar.num.shaped(want.num.shape);
        let expr = match num.shape {
            Shape::Vector(length @ 2..) if !convert::is_literal(&scalar.expr) && self.wants(Feature::Swizzle, 40) => {
                build::member(scalar.expr, &"xxxx"[..length.into()])
            }
            _ => build::cast(Ty::Num(num).name(), scalar.expr),
        };
        Some(Value { expr, num })
    }

    /// `(a + b).zx`, `(m * n)[1]`.
    fn part_of_value(&mut self, want: &Want) -> Option<Value> {
        let count = want.num.shape.components();
        if want.num.is_matrix() || want.num.is_thin() || (count > 1 && !self.has(Feature::Swizzle)) {
            return None;
        }
        let length = self.dice.between(2, 4);
        let mut whole = self.any(want.num.shaped(vector_or_scalar(length)), 1);
        if self.has(Matrix) && !(self.has(RowSwizzle) && (self.has(MatrixSwizzlePart) || !self.has(MatrixSwizzle))) {
            // It may be a row, or a swizzle of a matrix.
            whole.expr = build::cast(Ty::Num(whole.num).name(), whole.expr);
        }
        let step = Step { from: whole.num.into(), kind: self.draw_swizzle(length, count, true) };
        Some(Value { expr: apply(whole.expr, &[step]), num: whole.num.shaped(want.num.shape) })
    }

    /// A cast that keeps the start of a vector, or the corner of a matrix.
    fn truncated(&mut self, want: &Want) -> Option<Value> {
        let is_larger = |from: Num| match (from.shape, want.num.shape) {
            (Shape::Vector(_) | Shape::Matrix(..), Shape::Scalar) => true,
            (Shape::Vector(from), Shape::Vector(to)) => from > to,
            (Shape::Matrix(rows, columns), Shape::Matrix(fewer, narrower)) => rows >= fewer && columns >= narrower,
            _ => false,
        };
        let whole = match want.num.shape {
            Shape::Matrix(rows @ 2.., columns @ 2..) if rows + columns < 8 && self.dice.chance(50) => {
                self.any(want.num.shaped(Shape::Matrix((rows + 1).min(4), (columns + 1).min(4))), 0)
            }
            _ => {
                let place = self.find(Usage::Read, |ty| ty.num().is_some_and(is_larger))?;
                self.load_number(&place)
            }
        };
        let num = whole.num.shaped(want.num.shape);
        Some(self.convert(Value { expr: build::cast(Ty::Num(num).name(), whole.expr), num }, want.num))
    }

    fn converted(&mut self, want: &Want) -> Option<Value> {
        let from = self.draw_scalar(want.num.shape, |scalar| scalar != want.num.scalar)?;
        let value = self.any(Num::full(from, want.num.shape), want.depth + u32::from(from == Scalar::Bool));
        Some(self.convert(value, want.num))
    }

    fn called(&mut self, want: &Want) -> Option<Value> {
        self.call_for_number(want.num, false)
    }

    fn method_called(&mut self, want: &Want) -> Option<Value> {
        self.call_for_number(want.num, true)
    }
}
