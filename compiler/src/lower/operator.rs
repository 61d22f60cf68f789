//! Unary and binary operators.

use hlslsmith_hlsl::program::{BinaryOp, UnaryOp};
use hlslsmith_hlsl::types::{Scalar, Type};
use rspirv::spirv::Op;

use super::Lowerer;
use super::types::full_matrix;
use crate::ir::Value;

/// The one of three things that suits a scalar type.
pub(super) fn by_kind<T>(scalar: Scalar, float: T, signed: T, unsigned: T) -> T {
    match scalar {
        _ if scalar.is_float() => float,
        _ if scalar.is_signed() => signed,
        _ => unsigned,
    }
}

impl Lowerer<'_> {
    /// Applies an operation on scalars and vectors to operands that may be matrices, as `result` says.
    pub(super) fn by_rows(
        &mut self,
        operands: &[Value],
        result: Type,
        operation: impl Fn(&mut Self, &[Value]) -> Value,
    ) -> Value {
        let Some((rows, _)) = result.numeric().and_then(|(_, shape)| full_matrix(shape)) else {
            return operation(self, operands);
        };
        let rows = (0..rows.into()).map(|row| {
            let operands: Vec<Value> = operands.iter().map(|&operand| self.extract(operand, row)).collect();
            operation(self, &operands)
        });
        let (rows, ty) = (rows.collect::<Vec<_>>(), self.plain(result));
        self.construct(ty, &rows)
    }

    pub(super) fn unary(&mut self, op: UnaryOp, operand: Value, result: Type) -> Value {
        // A texel offset must be a constant of the module at every level.
        if let (UnaryOp::Negate, Type::INT, Some(bits)) = (op, result, self.module.values.bits(operand)) {
            return self.module.scalar(Scalar::I32, bits.wrapping_neg());
        }
        self.by_rows(&[operand], result, |this, operands| {
            let op = match op {
                UnaryOp::Negate => by_kind(this.lanes(operands[0]).0, Op::FNegate, Op::SNegate, Op::SNegate),
                UnaryOp::Not => Op::LogicalNot,
                UnaryOp::Complement => Op::Not,
            };
            this.same(op, operands)
        })
    }

    pub(super) fn binary(&mut self, op: BinaryOp, operands: [Value; 2], result: Type) -> Value {
        self.by_rows(&operands, result, |this, operands| this.apply(op, operands[0], operands[1]))
    }

    /// On two scalars or vectors of one type.
    pub(super) fn apply(&mut self, op: BinaryOp, left: Value, mut right: Value) -> Value {
        let scalar = self.lanes(left).0;
        if matches!(op, BinaryOp::ShiftLeft | BinaryOp::ShiftRight) {
            right = self.with_constant(Op::BitwiseAnd, right, (scalar.bits() - 1).into());
        }
        self.op_as(opcode(op, scalar), if op.is_comparison() { Scalar::Bool } else { scalar }, &[left, right])
    }
}

fn opcode(op: BinaryOp, scalar: Scalar) -> Op {
    let pick = |float, signed, unsigned| by_kind(scalar, float, signed, unsigned);
    let is_bool = scalar == Scalar::Bool;
    match op {
        BinaryOp::And if is_bool => Op::LogicalAnd,
        BinaryOp::Or if is_bool => Op::LogicalOr,
        BinaryOp::Equal if is_bool => Op::LogicalEqual,
        BinaryOp::Xor | BinaryOp::NotEqual if is_bool => Op::LogicalNotEqual,
        BinaryOp::Add => pick(Op::FAdd, Op::IAdd, Op::IAdd),
        BinaryOp::Subtract => pick(Op::FSub, Op::ISub, Op::ISub),
        BinaryOp::Multiply => pick(Op::FMul, Op::IMul, Op::IMul),
        BinaryOp::Divide => pick(Op::FDiv, Op::SDiv, Op::UDiv),
        BinaryOp::Remainder => pick(Op::FRem, Op::SRem, Op::UMod),
        BinaryOp::ShiftLeft => Op::ShiftLeftLogical,
        BinaryOp::ShiftRight if scalar.is_signed() => Op::ShiftRightArithmetic,
        BinaryOp::ShiftRight => Op::ShiftRightLogical,
        BinaryOp::And => Op::BitwiseAnd,
        BinaryOp::Or => Op::BitwiseOr,
        BinaryOp::Xor => Op::BitwiseXor,
        BinaryOp::Equal => pick(Op::FOrdEqual, Op::IEqual, Op::IEqual),
        BinaryOp::NotEqual => pick(Op::FUnordNotEqual, Op::INotEqual, Op::INotEqual),
        BinaryOp::Less => pick(Op::FOrdLessThan, Op::SLessThan, Op::ULessThan),
        BinaryOp::LessEqual => pick(Op::FOrdLessThanEqual, Op::SLessThanEqual, Op::ULessThanEqual),
        BinaryOp::Greater => pick(Op::FOrdGreaterThan, Op::SGreaterThan, Op::UGreaterThan),
        BinaryOp::GreaterEqual => pick(Op::FOrdGreaterThanEqual, Op::SGreaterThanEqual, Op::UGreaterThanEqual),
    }
}
