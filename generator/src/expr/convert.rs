//! Literals, conversions that keep to defined values, and masks that bring a value into a range.

use hlslsmith_hlsl::features::Feature;
use hlslsmith_hlsl::syntax::ast::{BinaryOp, Expr, ExprKind, FloatSuffix, IntSuffix, UnaryOp};
use hlslsmith_hlsl::syntax::build;
use hlslsmith_hlsl::types::{Scalar, Shape};

use super::{Value, combine};
use crate::range::{Range, mask_within};
use crate::state::Generator;
use crate::types::{Num, Ty, numeric_name};

/// A whole number of exactly this type.
pub fn constant(scalar: Scalar, value: i128) -> Value {
    literal(scalar, Range::ZERO, value)
}

/// So many `units` of `range`.
pub(super) fn literal(scalar: Scalar, range: Range, units: i128) -> Value {
    let real = range.real(units);
    let integer = |suffix| {
        let magnitude = build::suffixed(units.unsigned_abs() as u64, suffix);
        if units < 0 { build::unary(UnaryOp::Negate, magnitude) } else { magnitude }
    };
    let expr = match scalar {
        Scalar::Bool => build::boolean(units != 0),
        Scalar::I16 | Scalar::U16 | Scalar::I32 => build::call(scalar.name(), vec![integer(IntSuffix::None)]),
        Scalar::U32 => integer(IntSuffix::U),
        Scalar::I64 => integer(IntSuffix::LL),
        Scalar::U64 => integer(IntSuffix::ULL),
        Scalar::F16 => build::float(real, FloatSuffix::H),
        Scalar::F32 => build::float(real, FloatSuffix::F),
        Scalar::F64 => build::float(real, FloatSuffix::L),
    };
    let (below, above) = (units >> range.fraction, -(-units >> range.fraction));
    let range = Range { lo: below.min(0), hi: above.max(0), fraction: range.fraction };
    Value { expr, num: Num { scalar, shape: Shape::Scalar, range } }
}

pub(super) fn is_literal(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Unary(UnaryOp::Negate, operand) => is_literal(operand),
        kind => matches!(kind, ExprKind::Literal(_)),
    }
}

/// `5` for `int(5)`, where the context gives the literal its type.
pub fn bare(mut expr: Expr) -> Expr {
    if let ExprKind::Call(callee, arguments) = &mut expr.kind
        && matches!(&callee.kind, ExprKind::Path(path) if path.last().name.text == "int")
        && matches!(arguments.as_slice(), [only] if is_unsuffixed(only))
    {
        return arguments.remove(0);
    }
    expr
}

fn is_unsuffixed(expr: &Expr) -> bool {
    use hlslsmith_hlsl::syntax::ast::Literal;
    match &expr.kind {
        ExprKind::Unary(UnaryOp::Negate, operand) => is_unsuffixed(operand),
        kind => matches!(kind, ExprKind::Literal(Literal::Int { suffix: IntSuffix::None, .. })),
    }
}

impl Generator {
    /// `value` as the scalar of `to`. If it has to be masked on the way, the mask is for the range of `to`.
    pub fn convert(&mut self, value: Value, to: Num) -> Value {
        let (from, range) = (value.num.scalar, value.num.range);
        if from == to.scalar {
            return value;
        }
        if value.num.is_matrix() && !self.has(Feature::MatrixOperator) {
            return self.row_by_row(&value, |g, row| g.convert(row, to));
        }
        let limit = Range::of(to.scalar);
        let arriving = if to.scalar.is_float() { range } else { range.whole() };
        match to.scalar {
            Scalar::Bool => self.cast(value, Scalar::Bool, Range::BIT),
            _ if arriving.fits(to.scalar) => self.cast(value, to.scalar, arriving),
            _ if to.is_unsigned() && from.is_integer() => self.cast(value, to.scalar, limit),
            _ if from.is_float() && to.scalar.is_integer() => {
                let whole = self.cast(value, Scalar::I32, arriving);
                self.convert(whole, to)
            }
            _ => {
                let room = if to.range == limit { Range::modest(to.scalar) } else { to.range.whole().meet(limit) };
                let fitted = self.fit(value, room.meet(Range::of(from)));
                let range = fitted.num.range;
                self.cast(fitted, to.scalar, range)
            }
        }
    }

    fn cast(&mut self, value: Value, scalar: Scalar, range: Range) -> Value {
        let num = Num { scalar, shape: value.num.shape, range };
        let expr = match num.is_matrix() || self.dice.chance(65) {
            true => build::cast(Ty::Num(num).name(), value.expr),
            false => build::call(numeric_name(num).as_str(), vec![value.expr]),
        };
        Value { expr, num }
    }

    /// `value`, or as many of its low bits as stay within `range`.
    pub fn fit(&mut self, value: Value, range: Range) -> Value {
        let scalar = value.num.scalar;
        if range.contains(value.num.range) || scalar == Scalar::Bool {
            return value;
        }
        if value.num.is_matrix() && !self.wants_matrix_bits() {
            return self.row_by_row(&value, |g, row| g.fit(row, range));
        }
        if scalar.is_integer() {
            return self.fit_integer(value, range.meet(Range::of(scalar)));
        }
        let whole = value.num.range.whole();
        let whole = self.cast(value, Scalar::I32, whole);
        let whole = self.fit(whole, range.whole());
        let fitted = whole.num.range;
        let fitted = self.cast(whole, scalar, fitted);
        if range.fraction == 0 || self.dice.chance(60) {
            return fitted;
        }
        let step = Range { fraction: range.fraction.min(2), ..Range::ZERO };
        let range = Range { fraction: step.fraction, ..fitted.num.range };
        combine(BinaryOp::Multiply, fitted, literal(scalar, step, 1), range)
    }

    /// A matrix made of what `change` makes of each row of `matrix`, which is repeated and so must have no effect.
    fn row_by_row(&mut self, matrix: &Value, change: impl Fn(&mut Self, Value) -> Value) -> Value {
        let Shape::Matrix(count, columns) = matrix.num.shape else { unreachable!("only a matrix has rows") };
        let row = |at: u8| Value {
            expr: build::index(matrix.expr.clone(), build::int(at.into())),
            num: matrix.num.shaped(Shape::Vector(columns)),
        };
        let rows: Vec<Value> = (0..count).map(|at| change(self, row(at))).collect();
        let range = rows.iter().fold(Range::ZERO, |all, row| all.hull(row.num.range));
        let num = Num { shape: matrix.num.shape, range, ..rows[0].num };
        Value { expr: build::call(numeric_name(num).as_str(), rows.into_iter().map(|row| row.expr).collect()), num }
    }

    /// Whether to apply a bitwise operator to a whole matrix.
    pub fn wants_matrix_bits(&mut self) -> bool {
        self.has_all(&[Feature::IntMatrix, Feature::MatrixBits])
    }

    fn fit_integer(&mut self, value: Value, range: Range) -> Value {
        let scalar = value.num.scalar;
        if range.lo < 0 && (value.num.range.lo < 0 || self.dice.chance(50)) {
            let mask = mask_within((range.hi - range.lo).min(Range::of(scalar).hi));
            let masked = combine(BinaryOp::BitAnd, value, constant(scalar, mask), Range::up_to(mask));
            let shifted = Range { lo: range.lo, ..Range::up_to((range.lo + mask).max(0)) };
            return combine(BinaryOp::Subtract, masked, constant(scalar, -range.lo), shifted);
        }
        let mask = mask_within(range.hi);
        if mask < range.hi && value.num.range.lo == 0 && self.has(Feature::Division) && !value.num.is_matrix() {
            return combine(BinaryOp::Remainder, value, constant(scalar, range.hi + 1), Range::up_to(range.hi));
        }
        combine(BinaryOp::BitAnd, value, constant(scalar, mask), Range::up_to(mask))
    }

    /// A scalar's value as a `uint`, with nothing lost below the binary point.
    pub fn bits_of(&mut self, mut value: Value) -> Value {
        let Num { scalar, range, .. } = value.num;
        if scalar.is_float() && range.fraction > 0 {
            let scale = 1 << range.fraction;
            let scaled = Range { lo: range.lo * scale, hi: range.hi * scale, fraction: 0 };
            value = combine(BinaryOp::Multiply, value, constant(scalar, scale), scaled);
        }
        let shape = value.num.shape;
        self.convert(value, Num::uint().shaped(shape))
    }
}
