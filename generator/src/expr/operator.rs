//! Operators. Both operands have one scalar type, so no rule of promotion matters.

use hlslsmith_hlsl::features::Feature;
use hlslsmith_hlsl::syntax::ast::{BinaryOp, Expr, UnaryOp};
use hlslsmith_hlsl::syntax::build;
use hlslsmith_hlsl::types::{Scalar, Shape};

use super::{Value, Want, bare, constant};
use crate::range::Range;
use crate::state::Generator;
use crate::types::{Num, Ty};

const COMPARISONS: [BinaryOp; 4] = [BinaryOp::Less, BinaryOp::LessEqual, BinaryOp::Greater, BinaryOp::GreaterEqual];

/// `left op right`, of the type of `left`, which the caller knows to lie in `range`.
pub fn combine(op: BinaryOp, left: Value, right: Value, range: Range) -> Value {
    typed(build::binary(op, left.expr, bare(right.expr)), left.num.within(range))
}

/// Some compilers promote 16-bit integers to `int`, so the result of an operator on them is cast back.
fn typed(expr: Expr, num: Num) -> Value {
    let may_be_promoted = num.scalar.is_integer() && num.scalar.bytes() == 2 && num.shape == Shape::Scalar;
    Value { expr: if may_be_promoted { build::cast(Ty::Num(num).name(), expr) } else { expr }, num }
}

pub fn arithmetic_range(op: BinaryOp, left: Range, right: Range) -> Range {
    match op {
        BinaryOp::Add => left.plus(right),
        BinaryOp::Subtract => left.minus(right),
        _ => left.times(right),
    }
}

impl Generator {
    pub fn has_operators(&self, num: Num) -> bool {
        !num.is_matrix() || self.has(Feature::MatrixOperator)
    }

    /// The right operand of a vector or matrix may be a scalar.
    fn right_operand(&mut self, want: &Want) -> Value {
        let shape = if self.dice.chance(25) { Shape::Scalar } else { want.num.shape };
        self.operand(&Want { num: want.num.shaped(shape), ..*want })
    }

    pub(super) fn arithmetic(&mut self, want: &Want) -> Option<Value> {
        if want.num.scalar == Scalar::Bool || !self.has_operators(want.num) {
            return None;
        }
        let op = self.dice.pick(&[BinaryOp::Add, BinaryOp::Add, BinaryOp::Subtract, BinaryOp::Multiply]);
        let (left, right) = (self.operand(want), self.right_operand(want));
        Some(self.calculate(op, left, right))
    }

    /// `+`, `-` or `*`, with the operands masked if the result could overflow or round.
    pub fn calculate(&mut self, op: BinaryOp, mut left: Value, mut right: Value) -> Value {
        let scalar = left.num.scalar;
        // A product of 16-bit integers that were promoted could overflow an `int`.
        let may_wrap = left.num.is_unsigned() && (scalar.bytes() > 2 || op != BinaryOp::Multiply);
        let is_safe = |left: &Value, right: &Value| {
            may_wrap || arithmetic_range(op, left.num.range, right.num.range).fits(scalar)
        };
        if !is_safe(&left, &right) && left.num.range.magnitude() >= right.num.range.magnitude() {
            left = self.fit(left, Range::modest(scalar));
        }
        if !is_safe(&left, &right) {
            right = self.fit(right, Range::modest(scalar));
        }
        if !is_safe(&left, &right) {
            left = self.fit(left, Range::modest(scalar));
        }
        let range = arithmetic_range(op, left.num.range, right.num.range);
        combine(op, left, right, if range.fits(scalar) { range } else { Range::of(scalar) })
    }

    /// The scalar of `want`, if the operators for integers are to be applied to it.
    fn integer_of(&mut self, want: &Want) -> Option<Scalar> {
        Some(want.num.scalar)
            .filter(|scalar| scalar.is_integer() && (!want.num.is_matrix() || self.wants_matrix_bits()))
    }

    pub(super) fn bitwise(&mut self, want: &Want) -> Option<Value> {
        self.integer_of(want)?;
        let op = self.dice.pick(&[BinaryOp::BitXor, BinaryOp::BitXor, BinaryOp::BitOr, BinaryOp::BitAnd]);
        let (left, right) = (self.operand(want), self.right_operand(want));
        let range = left.num.range.hull(right.num.range).bitwise();
        Some(combine(op, left, right, range))
    }

    /// The divisor is positive, and so is the dividend of `%`.
    pub(super) fn division(&mut self, want: &Want) -> Option<Value> {
        let scalar = self.integer_of(want)?;
        let op = self.dice.pick(&[BinaryOp::Divide, BinaryOp::Remainder]);
        let mut left = self.operand(want);
        if op == BinaryOp::Remainder {
            left = self.fit(left, Range::up_to(Range::of(scalar).hi));
        }
        let divisor = if self.dice.chance(40) {
            constant(scalar, self.dice.between(2, 11).into())
        } else {
            let any = self.right_operand(want);
            let small = self.fit(any, Range::up_to(15));
            combine(BinaryOp::BitOr, small, constant(scalar, 1), Range::up_to(15))
        };
        let range = left.num.range;
        Some(combine(op, left, divisor, range))
    }

    pub(super) fn shift(&mut self, want: &Want) -> Option<Value> {
        let scalar = self.integer_of(want)?;
        let (mut left, mut count) = (self.operand(want), self.right_operand(want));
        let may_wrap = want.num.is_unsigned() && scalar.bytes() > 2;
        let is_right = self.dice.chance(50);
        // Only a long shift brings copies of the sign down to the low bits, which are all that a mask keeps.
        let spreads_sign = is_right && scalar.is_signed() && scalar.bytes() > 2;
        if !may_wrap || !self.wants(Feature::WideShift, 40) {
            let is_long = (may_wrap && self.dice.chance(30)) || (spreads_sign && self.dice.chance(70));
            let most = if is_long { scalar.bits() - 1 } else { 7 };
            let mask = constant(scalar, most.into());
            count = match self.dice.chance(40) {
                true => constant(scalar, self.dice.between(1, most).into()),
                false => combine(BinaryOp::BitAnd, count, mask, Range::up_to(most.into())),
            };
        }
        if is_right {
            let range = left.num.range;
            return Some(combine(BinaryOp::ShiftRight, left, count, range));
        }
        if !may_wrap {
            left = self.fit(left, Range::BYTE);
        }
        Some(combine(BinaryOp::ShiftLeft, left, count, if may_wrap { Range::of(scalar) } else { Range::unsigned(15) }))
    }

    pub(super) fn unary(&mut self, want: &Want) -> Option<Value> {
        let scalar = self.has_operators(want.num).then_some(want.num.scalar)?;
        if want.num.is_unsigned() {
            self.integer_of(want)?;
        }
        let mut operand = self.operand(want);
        let (op, range) = match scalar {
            Scalar::Bool => (UnaryOp::Not, Range::BIT),
            _ if want.num.is_unsigned() => (UnaryOp::Complement, Range::of(scalar)),
            _ if self.integer_of(want).is_some() && self.dice.chance(40) => {
                let Range { lo, hi, .. } = operand.num.range;
                (UnaryOp::Complement, Range { lo: !hi, ..Range::up_to((!lo).max(0)) })
            }
            _ => {
                if !operand.num.range.negated().fits(scalar) {
                    operand = self.fit(operand, Range::modest(scalar));
                }
                (UnaryOp::Negate, operand.num.range.negated())
            }
        };
        Some(typed(build::unary(op, operand.expr), operand.num.within(range)))
    }

    /// Often of one bit, which is as likely to be set as not.
    pub(super) fn comparison(&mut self, want: &Want) -> Option<Value> {
        let shape = Some(want.num.shape).filter(|_| want.num.scalar == Scalar::Bool && self.has_operators(want.num))?;
        let scalar = self.draw_scalar(shape, |scalar| scalar != Scalar::Bool)?;
        let operands = Want { num: Num::full(scalar, shape), ..*want };
        let left = self.operand(&operands);
        let (op, left, right) = if self.integer_of(&operands).is_some() && self.dice.chance(45) {
            let (bit, range) = (constant(scalar, self.dice.pick(&[1, 2, 3, 4])), Range::up_to(7));
            let op = self.dice.pick(&[BinaryOp::NotEqual, BinaryOp::NotEqual, BinaryOp::Equal]);
            (op, combine(BinaryOp::BitAnd, left, bit, range), constant(scalar, 0))
        } else {
            let op = if self.dice.chance(85) { self.dice.pick(&COMPARISONS) } else { BinaryOp::NotEqual };
            (op, left, self.right_operand(&operands))
        };
        Some(Value { expr: build::binary(op, left.expr, bare(right.expr)), num: Num::full(Scalar::Bool, shape) })
    }

    pub(super) fn equivalence(&mut self, want: &Want) -> Option<Value> {
        (want.num.scalar == Scalar::Bool && !want.num.is_matrix()).then_some(())?;
        let (op, left) = (self.dice.pick(&[BinaryOp::Equal, BinaryOp::NotEqual]), self.comparison(want)?);
        Some(combine(op, left, self.operand(want), Range::BIT))
    }

    pub(super) fn logical(&mut self, want: &Want) -> Option<Value> {
        if (want.num.scalar, want.num.shape) != (Scalar::Bool, Shape::Scalar) {
            return None;
        }
        let op = self.dice.pick(&[BinaryOp::LogicalAnd, BinaryOp::LogicalOr]);
        let (left, right) = (self.comparison(&Want { depth: 0, ..*want })?, self.any(want.num, want.depth));
        Some(combine(op, left, right, Range::BIT))
    }

    pub(super) fn conditional(&mut self, want: &Want) -> Option<Value> {
        self.has_operators(want.num).then_some(())?;
        let condition =
            self.steering(|g| g.comparison(&Want { num: Num::full(Scalar::Bool, Shape::Scalar), depth: 0 }))?;
        let (then, otherwise, num) = self.alternatives(want);
        Some(Value { expr: build::conditional(condition.expr, then, otherwise), num })
    }

    /// `select`, `and` and `or`.
    pub(super) fn select(&mut self, want: &Want) -> Option<Value> {
        let bools = Some(Num::full(Scalar::Bool, want.num.shape)).filter(|it| self.allows(it.scalar, it.shape))?;
        if bools.is_matrix() && !self.has(Feature::MatrixIntrinsic) {
            return None;
        }
        let condition = self.comparison(&Want { num: bools, depth: 0 })?.expr;
        if want.num.scalar == Scalar::Bool && self.dice.chance(70) {
            let (name, right) = (self.dice.pick(&["and", "or"]), self.operand(want));
            return Some(Value { expr: build::call(name, vec![condition, right.expr]), num: bools });
        }
        let (then, otherwise, num) = self.alternatives(want);
        Some(Value { expr: build::call("select", vec![condition, then, otherwise]), num })
    }

    fn alternatives(&mut self, want: &Want) -> (Expr, Expr, Num) {
        let [then, otherwise] = self.comparable_operands(want);
        (then.expr, otherwise.expr, then.num.within(then.num.range.hull(otherwise.num.range)))
    }

    /// Operands such that the hull of their ranges is safe too.
    pub fn comparable_operands<const N: usize>(&mut self, want: &Want) -> [Value; N] {
        [(); N].map(|()| {
            let operand = self.operand(want);
            self.fit(operand, self.storable(want.num).range)
        })
    }
}
