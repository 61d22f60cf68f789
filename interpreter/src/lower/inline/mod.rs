//! Inline SPIR-V instructions on plain values. An instruction reads its operands as it says, whatever their types.

mod composite;
mod meaning;
mod numbers;
mod pointers;

use hlslsmith_hlsl::program::BinaryOp::Multiply;
use hlslsmith_hlsl::program::{Barrier, Expr, ExprKind, Instruction, Operand};
use hlslsmith_hlsl::source::Span;
use hlslsmith_hlsl::types::{Scalar, Type};
use meaning::{Reads, core_meaning, glsl_meaning};
use spirv::{GlslStd450Op as Glsl, MemorySemantics, Op as Spv};

use super::Lowerer;
use super::expr::lanes_of;
use super::intrinsic::Formula;
use crate::Undefined;
use crate::code::{Lanes, NULL, Op, Slot};
use crate::number::Binary;

/// An evaluated operand that is an id.
#[derive(Clone, Copy)]
struct Value {
    slot: Slot,
    ty: Type,
    constant: Option<u64>,
}

/// An instruction with its operands evaluated.
struct Applied {
    values: Vec<Value>,
    literals: Vec<u32>,
    result: Type,
    span: Span,
}

impl Lowerer<'_> {
    pub(super) fn instruction(&mut self, instruction: &Instruction, result: Type, span: Span) -> Slot {
        let (mut exprs, mut literals) = (Vec::<&Expr>::new(), Vec::new());
        for operand in &instruction.operands {
            match operand {
                Operand::Value(expr) => exprs.push(expr),
                Operand::Literal(literal) => literals.push(*literal),
                Operand::Type(_) => {}
            }
        }
        let slots = self.unsequenced(exprs.iter().copied(), span);
        let value = |(slot, expr): (Slot, &Expr)| {
            let constant = if let ExprKind::Constant(bits) = expr.kind { Some(bits) } else { None };
            Value { slot, ty: expr.ty, constant }
        };
        let applied = Applied { values: slots.into_iter().zip(exprs).map(value).collect(), literals, result, span };
        let (opcode, set) = (instruction.opcode, instruction.set.as_deref());
        let slot = match (set, Spv::from_u32(opcode)) {
            (None, Some(op)) => match core_meaning(op) {
                Some(meaning) => self.on_numbers(meaning, &applied),
                None => self
                    .structural(op, &applied)
                    .or_else(|| self.on_handles(op, &applied))
                    .or_else(|| self.on_composites(op, &applied)),
            },
            (Some("GLSL.std.450"), _) => {
                Glsl::from_u32(opcode).and_then(glsl_meaning).and_then(|meaning| self.on_numbers(meaning, &applied))
            }
            _ => None,
        };
        slot.unwrap_or_else(|| {
            let name = match (set, Spv::from_u32(opcode)) {
                (None, Some(op)) => format!("Op{op:?}"),
                _ => format!("instruction {opcode} of {}", set.unwrap_or("SPIR-V")),
            };
            self.unsupported(result, span, format!("the interpreter cannot run {name} on these operands"))
        })
    }

    /// The instructions that compute nothing, or keep bits as they are.
    fn structural(&mut self, op: Spv, applied: &Applied) -> Option<Slot> {
        let (result, span, size) = (applied.result, applied.span, self.size(applied.result));
        let is_bits =
            |ty: Type| matches!(ty, Type::DevicePointer(..)) || ty.numeric().is_some_and(|n| n.0 != Scalar::Bool);
        let bits = |ty: Type| lanes_of(ty).0.bits() * lanes_of(ty).1;
        Some(match (op, applied.values.as_slice()) {
            (Spv::Nop | Spv::Decorate | Spv::MemberDecorate | Spv::DecorateId | Spv::DecorateString, _)
                if size == 0 =>
            {
                0
            }
            (Spv::MemberDecorateString | Spv::Name | Spv::MemberName | Spv::AssumeTrueKHR, _) if size == 0 => 0,
            (Spv::SourceExtension | Spv::ModuleProcessed, _) if size == 0 => 0,
            (Spv::CopyObject | Spv::ExpectKHR, [value, ..]) if value.ty == result => value.slot,
            (Spv::CopyLogical, [value])
                if self.size(value.ty) == size && matches!(result, Type::Struct(_) | Type::Array(..)) =>
            {
                self.convert(value.slot, value.ty, result, span)
            }
            (Spv::ConstantNull, []) if result.numeric().is_some() || matches!(result, Type::Pointer(..)) => {
                let (dst, bits) = (self.allocate(size), if result.numeric().is_some() { 0 } else { NULL });
                (dst..dst + size).for_each(|dst| _ = self.emit(Op::Constant { dst, bits }, span));
                dst
            }
            (Spv::Undef, []) => self.undefined(size, "OpUndef has no value", span),
            (Spv::Bitcast | Spv::ConvertPtrToU | Spv::ConvertUToPtr, &[Value { slot, ty, .. }])
                if is_bits(ty) && is_bits(result) && bits(ty) == bits(result) =>
            {
                let (scalar, count) = lanes_of(ty);
                Formula { lowerer: self, scalar, count, span }.bitcast(Lanes::each(slot), lanes_of(result)).start
            }
            (Spv::Select, [condition, then, otherwise]) if then.ty == result && otherwise.ty == result => {
                let (scalar, count) = (Reads::Bool.view(condition.ty)?, lanes_of(condition.ty).1);
                let condition = (count == 1 || count == size)
                    .then_some(Lanes { start: condition.slot, step: (count > 1).into() })?;
                let formula = &mut Formula { lowerer: self, scalar, count: size, span };
                formula.select(condition, Lanes::each(then.slot), Lanes::each(otherwise.slot)).start
            }
            (Spv::VectorTimesScalar | Spv::MatrixTimesScalar, [left, right]) if left.ty == result => {
                let scalar = Reads::Float.view(result).filter(|&scalar| right.ty == Type::scalar(scalar))?;
                self.binary(
                    Binary::Operator(Multiply),
                    scalar,
                    (Lanes::each(left.slot), Lanes::splat(right.slot)),
                    size,
                    span,
                )
            }
            (Spv::ControlBarrier, [execution, scope, semantics]) if size == 0 => {
                (execution.constant? == spirv::Scope::Workgroup as u64).then_some(())?;
                self.barrier(fence(scope.constant?, semantics.constant?, true), span)
            }
            (Spv::MemoryBarrier, [scope, semantics]) if size == 0 => {
                self.barrier(fence(scope.constant?, semantics.constant?, false), span)
            }
            _ => return None,
        })
    }

    fn undefined(&mut self, count: u32, detail: &str, span: Span) -> Slot {
        let (dst, kind) = (self.allocate(count), Undefined::Uninitialised.into());
        self.emit(Op::Unspecified { dst, count, kind, detail: detail.into() }, span);
        dst
    }
}

/// What a barrier with this memory scope and these semantics orders within a workgroup.
fn fence(scope: u64, semantics: u64, sync: bool) -> Barrier {
    let semantics = MemorySemantics::from_bits_truncate(semantics as u32);
    let orders = semantics.intersects(MemorySemantics::ACQUIRE_RELEASE | MemorySemantics::SEQUENTIALLY_CONSISTENT)
        && ![spirv::Scope::Subgroup as u64, spirv::Scope::Invocation as u64].contains(&scope);
    Barrier {
        group_memory: orders && semantics.contains(MemorySemantics::WORKGROUP_MEMORY),
        device_memory: orders && semantics.intersects(MemorySemantics::UNIFORM_MEMORY | MemorySemantics::IMAGE_MEMORY),
        sync,
    }
}
