//! The tables that say what each instruction on numbers does.

use hlslsmith_hlsl::program::BinaryOp::{self, *};
use hlslsmith_hlsl::program::{Inexact, Intrinsic};
use hlslsmith_hlsl::types::{Scalar, Type};
use spirv::{GlslStd450Op as Glsl, Op as Spv};

use crate::number::Unary;

/// How an instruction reads the bits of its operands.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reads {
    Signed,
    Unsigned,
    Float,
    Bool,
}

impl Reads {
    /// The scalar that an operand of this type is read as, if it is of the right class.
    pub(super) fn view(self, ty: Type) -> Option<Scalar> {
        let scalar = ty.numeric()?.0;
        let width = scalar.bytes() as usize / 4;
        match self {
            Reads::Signed if scalar.is_integer() => Some([Scalar::I16, Scalar::I32, Scalar::I64][width]),
            Reads::Unsigned if scalar.is_integer() => Some([Scalar::U16, Scalar::U32, Scalar::U64][width]),
            Reads::Float if scalar.is_float() => Some(scalar),
            Reads::Bool if scalar == Scalar::Bool => Some(scalar),
            _ => None,
        }
    }
}

/// What an instruction on numbers does.
#[derive(Clone, Copy)]
pub(super) enum Meaning {
    Operator(BinaryOp),
    /// True where this comparison is false, and so for a NaN.
    Unless(BinaryOp),
    OrderedNotEqual,
    UnorderedEqual,
    Shift(BinaryOp),
    Unary(Unary),
    /// The operation, whose `uint` or `int` result is then converted to the result's type.
    Counting(Unary, Scalar),
    Convert(Reads),
    /// With this many operands of one shape, and a result of the same.
    Like(Intrinsic, usize),
    /// With this many operands of one shape, and a scalar result.
    Reducing(Intrinsic, usize),
}

pub(super) fn core_meaning(op: Spv) -> Option<(Reads, Meaning)> {
    use Meaning::*;
    use Reads::*;
    Some(match op {
        Spv::IAdd => (Unsigned, Operator(Add)),
        Spv::ISub => (Unsigned, Operator(Subtract)),
        Spv::IMul => (Unsigned, Operator(Multiply)),
        Spv::UDiv => (Unsigned, Operator(Divide)),
        Spv::SDiv => (Signed, Operator(Divide)),
        Spv::UMod => (Unsigned, Operator(Remainder)),
        Spv::SRem | Spv::SMod => (Signed, Operator(Remainder)),
        Spv::SNegate => (Unsigned, Unary(self::Unary::Negate)),
        Spv::FAdd => (Float, Operator(Add)),
        Spv::FSub => (Float, Operator(Subtract)),
        Spv::FMul => (Float, Operator(Multiply)),
        Spv::FDiv => (Float, Operator(Divide)),
        Spv::FRem => (Float, Operator(Remainder)),
        Spv::FNegate => (Float, Unary(self::Unary::Negate)),
        Spv::Dot => (Float, Reducing(Intrinsic::Dot, 2)),
        Spv::IsNan => (Float, Unary(self::Unary::IsNan)),
        Spv::IsInf => (Float, Unary(self::Unary::IsInf)),
        Spv::BitwiseAnd => (Unsigned, Operator(And)),
        Spv::BitwiseOr => (Unsigned, Operator(Or)),
        Spv::BitwiseXor => (Unsigned, Operator(Xor)),
        Spv::Not => (Unsigned, Unary(self::Unary::Complement)),
        Spv::ShiftLeftLogical => (Unsigned, Shift(ShiftLeft)),
        Spv::ShiftRightLogical => (Unsigned, Shift(ShiftRight)),
        Spv::ShiftRightArithmetic => (Signed, Shift(ShiftRight)),
        Spv::BitReverse => (Unsigned, Unary(self::Unary::ReverseBits)),
        Spv::BitCount => (Unsigned, Counting(self::Unary::CountBits, Scalar::I32)),
        Spv::LogicalAnd => (Bool, Operator(And)),
        Spv::LogicalOr => (Bool, Operator(Or)),
        Spv::LogicalNot => (Bool, Unary(self::Unary::Complement)),
        Spv::All => (Bool, Reducing(Intrinsic::All, 1)),
        Spv::Any => (Bool, Reducing(Intrinsic::Any, 1)),
        Spv::ConvertFToU => (Float, Convert(Unsigned)),
        Spv::ConvertFToS => (Float, Convert(Signed)),
        Spv::ConvertUToF => (Unsigned, Convert(Float)),
        Spv::ConvertSToF => (Signed, Convert(Float)),
        Spv::UConvert => (Unsigned, Convert(Unsigned)),
        Spv::SConvert => (Signed, Convert(Unsigned)),
        Spv::FConvert => (Float, Convert(Float)),
        _ => return comparison(op),
    })
}

fn comparison(op: Spv) -> Option<(Reads, Meaning)> {
    use Meaning::*;
    use Reads::*;
    Some(match op {
        Spv::LogicalEqual => (Bool, Operator(Equal)),
        Spv::LogicalNotEqual => (Bool, Operator(NotEqual)),
        Spv::IEqual => (Unsigned, Operator(Equal)),
        Spv::INotEqual => (Unsigned, Operator(NotEqual)),
        Spv::ULessThan => (Unsigned, Operator(Less)),
        Spv::ULessThanEqual => (Unsigned, Operator(LessEqual)),
        Spv::UGreaterThan => (Unsigned, Operator(Greater)),
        Spv::UGreaterThanEqual => (Unsigned, Operator(GreaterEqual)),
        Spv::SLessThan => (Signed, Operator(Less)),
        Spv::SLessThanEqual => (Signed, Operator(LessEqual)),
        Spv::SGreaterThan => (Signed, Operator(Greater)),
        Spv::SGreaterThanEqual => (Signed, Operator(GreaterEqual)),
        Spv::FOrdEqual => (Float, Operator(Equal)),
        Spv::FOrdNotEqual => (Float, OrderedNotEqual),
        Spv::FOrdLessThan => (Float, Operator(Less)),
        Spv::FOrdLessThanEqual => (Float, Operator(LessEqual)),
        Spv::FOrdGreaterThan => (Float, Operator(Greater)),
        Spv::FOrdGreaterThanEqual => (Float, Operator(GreaterEqual)),
        Spv::FUnordEqual => (Float, UnorderedEqual),
        Spv::FUnordNotEqual => (Float, Operator(NotEqual)),
        Spv::FUnordLessThan => (Float, Unless(GreaterEqual)),
        Spv::FUnordLessThanEqual => (Float, Unless(Greater)),
        Spv::FUnordGreaterThan => (Float, Unless(LessEqual)),
        Spv::FUnordGreaterThanEqual => (Float, Unless(Less)),
        _ => return None,
    })
}

pub(super) fn glsl_meaning(op: Glsl) -> Option<(Reads, Meaning)> {
    use Meaning::{Counting, Like};
    use Reads::*;
    Some(match op {
        Glsl::FAbs => (Float, Like(Intrinsic::Abs, 1)),
        Glsl::SAbs => (Signed, Like(Intrinsic::Abs, 1)),
        Glsl::FSign => (Float, Counting(Unary::Sign, Scalar::I32)),
        Glsl::SSign => (Signed, Counting(Unary::Sign, Scalar::I32)),
        Glsl::Floor => (Float, Like(Intrinsic::Floor, 1)),
        Glsl::Ceil => (Float, Like(Intrinsic::Ceil, 1)),
        Glsl::Trunc => (Float, Like(Intrinsic::Trunc, 1)),
        Glsl::RoundEven => (Float, Like(Intrinsic::Round, 1)),
        Glsl::Fract => (Float, Like(Intrinsic::Frac, 1)),
        Glsl::FMin | Glsl::NMin => (Float, Like(Intrinsic::Min, 2)),
        Glsl::UMin => (Unsigned, Like(Intrinsic::Min, 2)),
        Glsl::SMin => (Signed, Like(Intrinsic::Min, 2)),
        Glsl::FMax | Glsl::NMax => (Float, Like(Intrinsic::Max, 2)),
        Glsl::UMax => (Unsigned, Like(Intrinsic::Max, 2)),
        Glsl::SMax => (Signed, Like(Intrinsic::Max, 2)),
        Glsl::FClamp | Glsl::NClamp => (Float, Like(Intrinsic::Clamp, 3)),
        Glsl::UClamp => (Unsigned, Like(Intrinsic::Clamp, 3)),
        Glsl::SClamp => (Signed, Like(Intrinsic::Clamp, 3)),
        Glsl::FMix => (Float, Like(Intrinsic::Lerp, 3)),
        Glsl::Step => (Float, Like(Intrinsic::Step, 2)),
        Glsl::Fma => (Float, Like(Intrinsic::Fma, 3)),
        Glsl::FindILsb => (Unsigned, Counting(Unary::FirstBitLow, Scalar::I32)),
        Glsl::FindUMsb => (Unsigned, Counting(Unary::FirstBitHigh, Scalar::I32)),
        Glsl::FindSMsb => (Signed, Counting(Unary::FirstBitHigh, Scalar::I32)),
        Glsl::Sqrt => (Float, Like(Intrinsic::Inexact(Inexact::Sqrt), 1)),
        Glsl::InverseSqrt => (Float, Like(Intrinsic::Inexact(Inexact::InverseSqrt), 1)),
        Glsl::Sin => (Float, Like(Intrinsic::Inexact(Inexact::Sin), 1)),
        Glsl::Cos => (Float, Like(Intrinsic::Inexact(Inexact::Cos), 1)),
        Glsl::Exp2 => (Float, Like(Intrinsic::Inexact(Inexact::Exp2), 1)),
        Glsl::Log2 => (Float, Like(Intrinsic::Inexact(Inexact::Log2), 1)),
        _ => return None,
    })
}
