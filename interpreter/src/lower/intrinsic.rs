//! Intrinsics, each spelled out as its defining formula.

use hlslsmith_hlsl::program::BinaryOp::{self, Add, And, Less, Multiply, Or, Subtract};
use hlslsmith_hlsl::program::{Expr, Intrinsic};
use hlslsmith_hlsl::source::Span;
use hlslsmith_hlsl::types::{Scalar, Shape, Type};

use super::Lowerer;
use super::expr::lanes_of;
use crate::code::{Lanes, Op, Slot};
use crate::number::{self, Binary, Unary};

/// Emits component-wise operations on one numeric type.
pub(super) struct Formula<'l, 'a> {
    pub lowerer: &'l mut Lowerer<'a>,
    pub scalar: Scalar,
    pub count: u32,
    pub span: Span,
}

impl Formula<'_, '_> {
    pub fn unary(&mut self, op: Unary, operand: Lanes) -> Lanes {
        Lanes::each(self.lowerer.unary(op, self.scalar, operand.start, self.count, self.span))
    }

    pub fn binary(&mut self, op: Binary, left: Lanes, right: Lanes) -> Lanes {
        Lanes::each(self.lowerer.binary(op, self.scalar, (left, right), self.count, self.span))
    }

    pub fn operator(&mut self, op: BinaryOp, left: Lanes, right: Lanes) -> Lanes {
        self.binary(Binary::Operator(op), left, right)
    }

    pub fn number(&mut self, number: u8) -> Lanes {
        Lanes::splat(self.lowerer.constant(number::constant(self.scalar, number), self.span))
    }

    pub fn select(&mut self, condition: Lanes, then: Lanes, otherwise: Lanes) -> Lanes {
        let (dst, count) = (self.lowerer.allocate(self.count), self.count);
        self.lowerer.emit(Op::Select { dst, condition, then, otherwise, count }, self.span);
        Lanes::each(dst)
    }

    pub fn with(&mut self, scalar: Scalar, count: u32) -> &mut Self {
        (self.scalar, self.count) = (scalar, count);
        self
    }

    pub fn clamp(&mut self, value: Lanes, low: Lanes, high: Lanes) -> Lanes {
        let low = self.binary(Binary::AtMost, low, high);
        let raised = self.binary(Binary::Max, value, low);
        self.binary(Binary::Min, raised, high)
    }

    /// Folds the first `length` components of `operand` into one.
    fn reduce(&mut self, op: BinaryOp, operand: Lanes, length: u32) -> Lanes {
        self.count = 1;
        (1..length).fold(operand, |all, lane| self.operator(op, all, Lanes::each(operand.at(lane))))
    }

    pub fn dot(&mut self, left: Lanes, right: Lanes, length: u32) -> Lanes {
        self.count = length;
        let products = self.operator(Multiply, left, right);
        self.reduce(Add, products, length)
    }

    /// A new value, each of whose `count` scalars `component` makes.
    pub fn gather(&mut self, count: u32, mut component: impl FnMut(&mut Self, u32) -> Slot) -> Lanes {
        let dst = self.lowerer.allocate(count);
        for index in 0..count {
            let src = component(self, index);
            self.lowerer.copy(dst + index, src, 1, self.span);
        }
        Lanes::each(dst)
    }

    /// The product of a `rows` by `inner` matrix and an `inner` by `columns` one.
    pub fn product(&mut self, left: Lanes, right: Lanes, [rows, inner, columns]: [u32; 3]) -> Lanes {
        self.gather(rows * columns, |formula, index| {
            let row = Lanes::each(left.at(index / columns * inner));
            formula.dot(row, Lanes { start: right.at(index % columns), step: columns }, inner).start
        })
    }

    /// By expansion along `row`, of the part of a square matrix that has these columns and as many last rows.
    fn determinant(&mut self, row: Slot, width: u32, columns: &[u32]) -> Lanes {
        let mut total = Lanes::each(row + columns[0]);
        for (position, column) in columns.iter().enumerate().filter(|_| columns.len() > 1) {
            let others: Vec<u32> = columns.iter().copied().filter(|other| other != column).collect();
            let minor = self.determinant(row + width, width, &others);
            let term = self.operator(Multiply, Lanes::each(row + column), minor);
            total = if position == 0 { term } else { self.operator([Add, Subtract][position % 2], total, term) };
        }
        total
    }

    fn cross(&mut self, left: Lanes, right: Lanes) -> Lanes {
        let [(a, b), (c, d)] = [(1, 2), (2, 1)].map(|(first, second)| {
            (
                self.gather(3, |_, lane| left.at((lane + first) % 3)),
                self.gather(3, |_, lane| right.at((lane + second) % 3)),
            )
        });
        let (plus, minus) = (self.operator(Multiply, a, b), self.operator(Multiply, c, d));
        self.operator(Subtract, plus, minus)
    }

    pub fn bitcast(&mut self, operand: Lanes, (to, count): (Scalar, u32)) -> Lanes {
        if self.scalar.bits() == to.bits() {
            return self.unary(Unary::Bitcast(to), operand);
        }
        let (dst, from) = (self.lowerer.allocate(count), self.scalar);
        self.lowerer.emit(Op::Regroup { dst, src: operand.start, from, to, bits: to.bits() * count }, self.span);
        Lanes::each(dst)
    }

    /// The intrinsics that go component by component, on the formula's type.
    fn component_wise(&mut self, intrinsic: Intrinsic, [a, b, c]: [Lanes; 3]) -> Option<Lanes> {
        Some(match intrinsic {
            Intrinsic::Min => self.binary(Binary::Min, a, b),
            Intrinsic::Max => self.binary(Binary::Max, a, b),
            Intrinsic::Clamp => self.clamp(a, b, c),
            Intrinsic::Saturate => {
                let (zero, one) = (self.number(0), self.number(1));
                self.clamp(a, zero, one)
            }
            Intrinsic::Mad | Intrinsic::Fma => {
                let product = self.operator(Multiply, a, b);
                self.operator(Add, product, c)
            }
            Intrinsic::Step => {
                let (is_below, zero, one) = (self.operator(Less, b, a), self.number(0), self.number(1));
                self.select(is_below, zero, one)
            }
            Intrinsic::Lerp => {
                // Multiplied out, this has the terms of the other usual formula too.
                let distance = self.operator(Subtract, b, a);
                let part = self.operator(Multiply, distance, c);
                self.operator(Add, a, part)
            }
            Intrinsic::Ldexp => {
                let scale = self.unary(Unary::Exp2, b);
                self.operator(Multiply, a, scale)
            }
            Intrinsic::F16ToF32 => {
                let half = self.unary(Unary::Bitcast(Scalar::F16), a);
                self.with(Scalar::F16, self.count).unary(Unary::Convert(Scalar::F32), half)
            }
            Intrinsic::F32ToF16 => {
                let half = self.unary(Unary::Convert(Scalar::F16), a);
                self.with(Scalar::F16, self.count).unary(Unary::Bitcast(Scalar::U32), half)
            }
            Intrinsic::Select => self.select(a, b, c),
            Intrinsic::NonUniform | Intrinsic::Specialized(_) => a,
            _ => self.unary(unary_of(intrinsic)?, a),
        })
    }

    /// `types` are those of the first two operands.
    pub fn intrinsic(&mut self, intrinsic: Intrinsic, operands: [Lanes; 3], types: [Type; 2], result: Type) -> Lanes {
        let ([a, b, _], count) = (operands, self.count);
        let matrix = |ty: Type| match ty {
            Type::Numeric(_, Shape::Matrix(rows, columns)) => Some((u32::from(rows), u32::from(columns))),
            _ => None,
        };
        let (rows, columns) = matrix(types[0]).unwrap_or((1, count));
        match intrinsic {
            Intrinsic::All => self.reduce(And, a, count),
            Intrinsic::Any => self.reduce(Or, a, count),
            Intrinsic::Dot => self.dot(a, b, count),
            Intrinsic::Cross => self.cross(a, b),
            Intrinsic::Mul => self.product(a, b, [rows, columns, matrix(types[1]).map_or(1, |(_, columns)| columns)]),
            Intrinsic::Transpose => self.gather(count, |_, index| a.at(index % rows * columns + index / rows)),
            Intrinsic::Determinant => {
                self.with(self.scalar, 1).determinant(a.start, rows, &[0, 1, 2, 3][..rows as usize])
            }
            Intrinsic::Bitcast => self.bitcast(a, lanes_of(result)),
            Intrinsic::Inexact(function) => self.inexact(function, operands),
            _ => self.component_wise(intrinsic, operands).expect("the others act on waves and resources"),
        }
    }
}

fn unary_of(intrinsic: Intrinsic) -> Option<Unary> {
    Some(match intrinsic {
        Intrinsic::Abs => Unary::Abs,
        Intrinsic::Sign => Unary::Sign,
        Intrinsic::Floor => Unary::Floor,
        Intrinsic::Ceil => Unary::Ceil,
        Intrinsic::Trunc => Unary::Trunc,
        Intrinsic::Round => Unary::RoundEven,
        Intrinsic::Frac => Unary::Fract,
        Intrinsic::IsNan => Unary::IsNan,
        Intrinsic::IsInf => Unary::IsInf,
        Intrinsic::CountBits => Unary::CountBits,
        Intrinsic::FirstBitLow => Unary::FirstBitLow,
        Intrinsic::FirstBitHigh => Unary::FirstBitHigh,
        Intrinsic::ReverseBits => Unary::ReverseBits,
        _ => return None,
    })
}

impl Lowerer<'_> {
    pub(super) fn intrinsic(&mut self, intrinsic: Intrinsic, operands: &[Expr], ty: Type, span: Span) -> Slot {
        let slots = self.unsequenced(operands, span);
        if let Some(slot) = self.library_call(intrinsic, (operands, &slots), ty, span) {
            return slot;
        }
        let lanes = [0, 1, 2].map(|index| Lanes::each(slots.get(index).copied().unwrap_or(0)));
        let types = [0, 1].map(|index| operands.get(index).map_or(ty, |operand| operand.ty));
        let (scalar, count) = lanes_of(types[0]);
        Formula { lowerer: self, scalar, count, span }.intrinsic(intrinsic, lanes, types, ty).start
    }
}
