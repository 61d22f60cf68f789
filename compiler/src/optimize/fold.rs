//! Folding: an instruction's result as a value that exists already. Floats are left to the device, and so is every
//! operation whose result would be undefined.

use hlslsmith_hlsl::types::Scalar;
use rspirv::spirv::Op;
use rustc_hash::FxHashMap;

use crate::ir::{Indices, Instruction, Module, Operand, Ty, Value};

#[derive(Default)]
pub(super) struct Folder {
    /// The parts of each composite that was built from them, one operand each.
    parts: FxHashMap<Value, Indices>,
}

impl Folder {
    pub fn fold(&mut self, module: &mut Module, instruction: &Instruction) -> Option<Value> {
        let result = instruction.result.filter(|_| !instruction.has_effect)?;
        let ty = module.values.ty(result);
        if let (Op::CompositeExtract, [Operand::Value(whole), indices @ ..]) =
            (instruction.op, &instruction.operands[..])
        {
            return indices.iter().try_fold(*whole, |whole, index| {
                let &Operand::Literal(index) = index else { return None };
                self.parts.get(&whole).map(|parts| parts[index as usize]).or_else(|| module.constant_part(whole, index))
            });
        }
        let operands = instruction.operands.iter().map(|operand| match *operand {
            Operand::Value(value) => Some(value),
            _ => None,
        });
        let operands: Indices = operands.collect::<Option<_>>()?;
        match (instruction.op, &operands[..], &module.types[ty]) {
            (Op::CompositeConstruct, ..) => {
                let constant = module.values.composite(ty, &operands);
                self.parts.insert(result, operands);
                constant
            }
            (Op::Select, &[condition, then, otherwise], _) => {
                module.values.bits(condition).map(|bits| if bits == 0 { otherwise } else { then })
            }
            (op, &[first, ..], &Ty::Scalar(scalar)) if !scalar.is_float() => {
                let Ty::Scalar(from) = module.types[module.values.ty(first)] else { return None };
                let (left, right) = (module.values.bits(first)?, module.values.bits(*operands.last()?)?);
                evaluate(op, from, left, right).map(|bits| module.scalar(scalar, bits))
            }
            _ => None,
        }
    }
}

/// The result, not yet cut to its width, of an operation on the bits of `scalar`s. One operand is given twice.
fn evaluate(op: Op, scalar: Scalar, left: u64, right: u64) -> Option<u64> {
    let spare = 64 - scalar.bits();
    let [signed_left, signed_right] = [left, right].map(|bits| (bits << spare) as i64 >> spare);
    let count = || u32::try_from(right).ok().filter(|&count| count < scalar.bits());
    Some(match op {
        Op::Bitcast | Op::UConvert => left,
        Op::SConvert => signed_left as u64,
        Op::SNegate => left.wrapping_neg(),
        Op::Not => !left,
        Op::LogicalNot => (left == 0).into(),
        Op::IAdd => left.wrapping_add(right),
        Op::ISub => left.wrapping_sub(right),
        Op::IMul => left.wrapping_mul(right),
        Op::UDiv => left.checked_div(right)?,
        Op::UMod => left.checked_rem(right)?,
        Op::ShiftLeftLogical => left << count()?,
        Op::ShiftRightLogical => left >> count()?,
        Op::ShiftRightArithmetic => (signed_left >> count()?) as u64,
        Op::BitwiseAnd | Op::LogicalAnd => left & right,
        Op::BitwiseOr | Op::LogicalOr => left | right,
        Op::BitwiseXor => left ^ right,
        Op::IEqual | Op::LogicalEqual => (left == right).into(),
        Op::INotEqual | Op::LogicalNotEqual => (left != right).into(),
        Op::ULessThan => (left < right).into(),
        Op::ULessThanEqual => (left <= right).into(),
        Op::UGreaterThan => (left > right).into(),
        Op::UGreaterThanEqual => (left >= right).into(),
        Op::SLessThan => (signed_left < signed_right).into(),
        Op::SLessThanEqual => (signed_left <= signed_right).into(),
        Op::SGreaterThan => (signed_left > signed_right).into(),
        Op::SGreaterThanEqual => (signed_left >= signed_right).into(),
        _ => return None,
    })
}
