//! The operand and result types of arithmetic, bitwise, logical and conversion instructions.

use rspirv::spirv::{AddressingModel, Capability, Op, StorageClass};

use super::Checked;
use crate::module::{Class, Id, Instruction, Module, Numeric, Type};

fn describe(class: Class) -> &'static str {
    match class {
        Class::Bool => "a bool",
        Class::Int => "an integer",
        Class::Float => "a float",
    }
}

#[inline]
pub(super) fn result(at: Instruction, class: Class) -> Checked<Numeric> {
    match at.module.numeric_of(at.ty, class) {
        Some(numeric) => Ok(numeric),
        None => refuse!(at, OperandType, "the result must be {} scalar or vector", describe(class)),
    }
}

/// An operand of this class with `count` components.
#[inline]
pub(super) fn operand(at: Instruction, index: usize, class: Class, count: u32) -> Checked<Numeric> {
    match at.module.numeric_of(at.arg_type(index), class) {
        Some(numeric) if numeric.count == count => Ok(numeric),
        _ => refuse!(at, OperandType, "%{} must be {} with {count} components", at.arg(index), describe(class)),
    }
}

/// The operands in this range have the type `ty`.
#[inline]
pub(super) fn have_type(at: Instruction, range: std::ops::Range<usize>, ty: Id) -> Checked {
    for index in range {
        ensure!(at, OperandType, at.arg_type(index) == ty, "%{} must have the type %{ty}", at.arg(index));
    }
    Ok(())
}

/// The operands in this range are like `model`, whatever their signedness.
#[inline]
pub(super) fn are_like(at: Instruction, range: std::ops::Range<usize>, model: Numeric) -> Checked {
    for index in range {
        let width = operand(at, index, model.class, model.count)?.width;
        ensure!(at, OperandType, width == model.width, "%{} must have {} bits", at.arg(index), model.width);
    }
    Ok(())
}

fn unsigned_result(at: Instruction) -> Checked<Numeric> {
    let numeric = result(at, Class::Int)?;
    ensure!(at, OperandType, !numeric.signed, "the result must be unsigned");
    Ok(numeric)
}

pub(super) fn check(at: Instruction) -> Checked {
    use Op::*;
    let all = 0..at.args.len();
    match at.op {
        IAdd | ISub | IMul | SDiv | SRem | SMod | SNegate | BitwiseAnd | BitwiseOr | BitwiseXor | Not => {
            are_like(at, all, result(at, Class::Int)?)
        }
        UDiv | UMod => unsigned_result(at).and_then(|_| have_type(at, all, at.ty)),
        FAdd | FSub | FMul | FDiv | FRem | FMod | FNegate | FmaKHR | QuantizeToF16 | DPdx | DPdy | Fwidth => {
            result(at, Class::Float).and_then(|_| have_type(at, all, at.ty))
        }
        LogicalAnd | LogicalOr | LogicalEqual | LogicalNotEqual | LogicalNot => {
            result(at, Class::Bool).and_then(|_| have_type(at, all, at.ty))
        }
        ShiftLeftLogical | ShiftRightLogical | ShiftRightArithmetic => {
            let numeric = result(at, Class::Int)?;
            are_like(at, 0..1, numeric)?;
            operand(at, 1, Class::Int, numeric.count).map(drop)
        }
        IEqual | INotEqual | ULessThan | ULessThanEqual | UGreaterThan | UGreaterThanEqual | SLessThan
        | SLessThanEqual | SGreaterThan | SGreaterThanEqual => {
            are_like(at, 1..2, operand(at, 0, Class::Int, result(at, Class::Bool)?.count)?)
        }
        FOrdEqual
        | FOrdNotEqual
        | FOrdLessThan
        | FOrdLessThanEqual
        | FOrdGreaterThan
        | FOrdGreaterThanEqual
        | FUnordEqual
        | FUnordNotEqual
        | FUnordLessThan
        | FUnordLessThanEqual
        | FUnordGreaterThan
        | FUnordGreaterThanEqual
        | IsNan
        | IsInf => {
            operand(at, 0, Class::Float, result(at, Class::Bool)?.count)?;
            have_type(at, all, at.arg_type(0))
        }
        Any | All => {
            let vector = at.module.numeric_of(at.arg_type(0), Class::Bool).is_some_and(|each| each.count > 1);
            ensure!(at, OperandType, vector && at.module.ty(at.ty) == Type::Bool, "it takes a bool vector to a bool");
            Ok(())
        }
        BitFieldInsert | BitFieldSExtract | BitFieldUExtract | BitReverse | BitCount => check_bits(at),
        IAddCarry | ISubBorrow | UMulExtended | SMulExtended => check_extended(at),
        ConvertFToU | ConvertFToS | ConvertSToF | ConvertUToF | UConvert | SConvert | FConvert => check_conversion(at),
        Bitcast => check_bitcast(at),
        ConvertPtrToU => check_address_conversion(at, at.arg_type(0), at.ty),
        ConvertUToPtr => check_address_conversion(at, at.ty, at.arg_type(0)),
        Dot | VectorTimesScalar | MatrixTimesScalar | VectorTimesMatrix | MatrixTimesVector | MatrixTimesMatrix
        | OuterProduct => {
            ensure!(at, OperandType, product_fits(at).unwrap_or(false), "the operands and the result do not fit");
            Ok(())
        }
        SDot | UDot | SUDot | SDotAccSat | UDotAccSat | SUDotAccSat => check_integer_dot(at),
        Undef => {
            ensure!(at, OperandType, at.module.ty(at.ty) != Type::Void, "void has no values");
            Ok(())
        }
        _ => Ok(()),
    }
}

fn check_bits(at: Instruction) -> Checked {
    let base = operand(at, 0, Class::Int, result(at, Class::Int)?.count)?;
    ensure!(at, OperandType, base.width == 32, "Vulkan has this instruction for 32 bits only");
    let words = match at.op {
        Op::BitCount => return Ok(()),
        Op::BitFieldInsert => 2,
        _ => 1,
    };
    have_type(at, 0..words, at.ty)?;
    (words..at.args.len()).try_for_each(|index| operand(at, index, Class::Int, 1).map(drop))
}

fn check_extended(at: Instruction) -> Checked {
    let Type::Struct(&[low, high]) = at.module.ty(at.ty) else { refuse!(at, OperandType, "the result must be a pair") };
    let fits = at.module.numeric_of(low, Class::Int).is_some_and(|each| !each.signed || at.op == Op::SMulExtended);
    ensure!(at, OperandType, fits && low == high, "the result must be a pair of like integers");
    have_type(at, 0..2, low)
}

fn check_conversion(at: Instruction) -> Checked {
    let (from, to) = match at.op {
        Op::ConvertFToU => (Class::Float, unsigned_result(at)?),
        Op::ConvertFToS => (Class::Float, result(at, Class::Int)?),
        Op::UConvert => (Class::Int, unsigned_result(at)?),
        Op::SConvert => (Class::Int, result(at, Class::Int)?),
        Op::FConvert => (Class::Float, result(at, Class::Float)?),
        _ => (Class::Int, result(at, Class::Float)?),
    };
    let from = operand(at, 0, from, to.count)?;
    ensure!(at, OperandType, from.class != to.class || from.width != to.width, "the width must change");
    Ok(())
}

fn check_bitcast(at: Instruction) -> Checked {
    let module = at.module;
    let number = |ty| module.numeric(ty).filter(|numeric| numeric.class != Class::Bool);
    let is_pointer = |ty| module.pointer(ty).is_some();
    let holds_address = |ty| module.numeric_of(ty, Class::Int).is_some_and(|each| each.count == 1 || each.width == 32);
    let (from, to) = (at.arg_type(0), at.ty);
    let fits = match (number(from), number(to)) {
        (Some(from), Some(to)) => from.width * from.count == to.width * to.count,
        _ => (is_pointer(from) && (is_pointer(to) || holds_address(to))) || (is_pointer(to) && holds_address(from)),
    };
    ensure!(at, OperandType, fits, "a bitcast keeps the number of bits, between numbers and pointers");
    Ok(())
}

pub(super) fn has_logical_addressing(module: &Module) -> bool {
    module.addressing == Some(AddressingModel::Logical)
}

fn check_address_conversion(at: Instruction, pointer: Id, integer: Id) -> Checked {
    let module = at.module;
    let Some((class, _)) = module.pointer(pointer) else { refuse!(at, OperandType, "it needs a pointer") };
    let physical = class == StorageClass::PhysicalStorageBuffer && !has_logical_addressing(module);
    ensure!(at, LogicalPointer, physical, "a logical pointer has no address");
    let wide = matches!(module.ty(integer), Type::Int { width: 64, signed } if !signed || at.op == Op::ConvertUToPtr);
    ensure!(at, PhysicalPointer, wide, "an address is a 64-bit unsigned integer");
    Ok(())
}

fn product_fits(at: Instruction) -> Option<bool> {
    let module = at.module;
    let vector = |ty| module.numeric_of(ty, Class::Float).filter(|numeric| numeric.count > 1);
    let (a, b) = (at.arg_type(0), at.arg_type(1));
    Some(match at.op {
        Op::Dot => a == b && vector(a)?.component == at.ty,
        Op::VectorTimesScalar => a == at.ty && vector(a)?.component == b,
        Op::MatrixTimesScalar => a == at.ty && module.matrix(a)?.0.component == b,
        Op::VectorTimesMatrix => {
            let (column, columns) = module.matrix(b)?;
            vector(a)? == column && vector(at.ty)? == Numeric { count: columns, ..column }
        }
        Op::MatrixTimesVector => {
            let (column, columns) = module.matrix(a)?;
            vector(at.ty)? == column && vector(b)? == Numeric { count: columns, ..column }
        }
        Op::MatrixTimesMatrix => {
            let ((left, inner), (right, columns)) = (module.matrix(a)?, module.matrix(b)?);
            module.matrix(at.ty)? == (left, columns) && right == Numeric { count: inner, ..left }
        }
        _ => {
            let (column, columns) = module.matrix(at.ty)?;
            vector(a)? == column && vector(b)? == Numeric { count: columns, ..column }
        }
    })
}

fn check_integer_dot(at: Instruction) -> Checked {
    let sum = if matches!(at.op, Op::UDot | Op::UDotAccSat) { unsigned_result(at)? } else { result(at, Class::Int)? };
    let Some(first) = at.module.numeric_of(at.arg_type(0), Class::Int) else {
        refuse!(at, OperandType, "the operands must be integers")
    };
    ensure!(at, OperandType, sum.count == 1, "the result must be a scalar");
    are_like(at, 1..2, first)?;
    let packed = Capability::DotProductInput4x8BitPacked;
    ensure!(at, Capability, first.count > 1 || at.module.has(packed), "scalars need the capability {packed:?}");
    if matches!(at.op, Op::SDotAccSat | Op::UDotAccSat | Op::SUDotAccSat) { have_type(at, 2..3, at.ty) } else { Ok(()) }
}
