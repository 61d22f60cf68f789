//! The operand and result types of GLSL.std.450.

use rspirv::grammar::GLSL_STD_450_INSTRUCTION_TABLE;
use rspirv::spirv::GlslStd450Op as Glsl;

use super::Checked;
use super::operands::{are_like, have_type, operand, result};
use crate::module::{Class, Instruction, InstructionSet, Type};

/// The first operand follows the set and the instruction's number.
const FIRST: usize = 2;

pub(super) fn check(at: Instruction) -> Checked {
    use Glsl::*;
    if at.module.instruction_set(at.arg(0)) != InstructionSet::Glsl {
        return Ok(());
    }
    let (Some(op), Some(grammar)) = (at.glsl(), GLSL_STD_450_INSTRUCTION_TABLE.lookup_opcode(at.arg(1))) else {
        refuse!(at, BinaryForm, "GLSL.std.450 has no instruction {}", at.arg(1))
    };
    let (count, all) = (grammar.operands.len(), FIRST..at.args.len());
    ensure!(at, BinaryForm, all.len() == count, "{op:?} takes {count} operands");
    match op {
        Round | RoundEven | FAbs | Trunc | FSign | Floor | Ceil | Fract | Sqrt | InverseSqrt | FMin | FMax | FClamp
        | FMix | Step | SmoothStep | Fma | Normalize | FaceForward | Reflect | NMin | NMax | NClamp | Cross => {
            let count = result(at, Class::Float)?.count;
            ensure!(at, OperandType, op != Cross || count == 3, "a cross product has three components");
            have_type(at, all, at.ty)
        }
        Radians | Degrees | Sin | Cos | Tan | Asin | Acos | Atan | Sinh | Cosh | Tanh | Asinh | Acosh | Atanh | Exp
        | Exp2 | Log | Log2 | Atan2 | Pow => {
            ensure!(at, OperandType, result(at, Class::Float)?.width <= 32, "{op:?} has no 64-bit form");
            have_type(at, all, at.ty)
        }
        SAbs | SSign | UMin | SMin | UMax | SMax | UClamp | SClamp | FindILsb | FindUMsb | FindSMsb => {
            let numeric = result(at, Class::Int)?;
            let fits = numeric.width == 32 || !matches!(op, FindUMsb | FindSMsb);
            ensure!(at, OperandType, fits, "{op:?} works on 32 bits only");
            are_like(at, all, numeric)
        }
        Ldexp => {
            operand(at, FIRST + 1, Class::Int, result(at, Class::Float)?.count)?;
            have_type(at, FIRST..FIRST + 1, at.ty)
        }
        Refract => {
            result(at, Class::Float)?;
            operand(at, FIRST + 2, Class::Float, 1)?;
            have_type(at, FIRST..FIRST + 2, at.ty)
        }
        PackSnorm4x8 | PackUnorm4x8 => check_packing(at, at.ty, at.arg_type(FIRST), 4),
        PackSnorm2x16 | PackUnorm2x16 | PackHalf2x16 => check_packing(at, at.ty, at.arg_type(FIRST), 2),
        UnpackSnorm4x8 | UnpackUnorm4x8 => check_packing(at, at.arg_type(FIRST), at.ty, 4),
        UnpackSnorm2x16 | UnpackUnorm2x16 | UnpackHalf2x16 => check_packing(at, at.arg_type(FIRST), at.ty, 2),
        _ => {
            ensure!(at, OperandType, irregular_fits(at, op).unwrap_or(false), "the operands and the result do not fit");
            Ok(())
        }
    }
}

fn check_packing(at: Instruction, word: u32, vector: u32, count: u32) -> Checked {
    let floats = at.module.numeric_of(vector, Class::Float).is_some_and(|each| (each.width, each.count) == (32, count));
    let fits = floats && at.module.scalar_width(word, Class::Int) == Some(32);
    ensure!(at, OperandType, fits, "it converts between a 32-bit integer and {count} floats");
    Ok(())
}

fn irregular_fits(at: Instruction, op: Glsl) -> Option<bool> {
    let (module, x) = (at.module, at.arg_type(FIRST));
    let floats = |ty| module.numeric_of(ty, Class::Float);
    let exponents = |ty| Some(module.numeric_of(ty, Class::Int)?.count == floats(x)?.count);
    let pair = || if let Type::Struct(&[first, second]) = module.ty(at.ty) { Some((first, second)) } else { None };
    let pointee = || module.pointer(at.arg_type(FIRST + 1)).map(|pointer| pointer.1);
    Some(match op {
        Glsl::Length => floats(x)?.component == at.ty,
        Glsl::Distance => floats(x)?.component == at.ty && floats(x)? == floats(at.arg_type(FIRST + 1))?,
        Glsl::Determinant => {
            module.matrix(x).map(|(column, count)| column.component == at.ty && column.count == count)?
        }
        Glsl::MatrixInverse => module.matrix(x).map(|(column, count)| x == at.ty && column.count == count)?,
        Glsl::Modf => floats(x).is_some() && x == at.ty && pointee()? == x,
        Glsl::ModfStruct => floats(x).is_some() && pair()? == (x, x),
        Glsl::Frexp => x == at.ty && exponents(pointee()?)?,
        Glsl::FrexpStruct => pair()?.0 == x && exponents(pair()?.1)?,
        _ => true,
    })
}
