//! Decodes what needs other lanes: subgroup operations and derivatives.

use rspirv::spirv::{GlslStd450Op as Glsl, GroupOperation, Op, Scope};

use super::{Decoded, Decoder, unsupported};
use crate::execute::cell::{Cell, Lane, Widths};
use crate::execute::code::{Action, Collective, Count, Operation, Register, Scan, Source, Target};
use crate::execute::{float, integer};
use crate::module::{Class, Instruction, Numeric, mask};

/// Whether the instruction may wait for other lanes.
pub(super) fn is_collective(op: Op) -> bool {
    is_group(op)
        || is_derivative(op)
        || matches!(op, Op::ImageSampleImplicitLod | Op::ImageSampleDrefImplicitLod | Op::ImageQueryLod)
}

pub(super) fn is_group(op: Op) -> bool {
    (Op::GroupNonUniformElect as u32..=Op::GroupNonUniformQuadSwap as u32).contains(&(op as u32))
        || matches!(op, Op::GroupNonUniformPartitionEXT | Op::GroupNonUniformQuadAllKHR | Op::GroupNonUniformQuadAnyKHR)
}

pub(super) fn is_derivative(op: Op) -> bool {
    (Op::DPdx as u32..=Op::FwidthCoarse as u32).contains(&(op as u32))
}

/// What an arithmetic operation applies, and its identity.
fn combination(op: Op, width: u32) -> Option<(Lane, u64)> {
    use Op::*;
    let real = |number| float::encode(number, width);
    Some(match op {
        GroupNonUniformIAdd => (integer::ADD, 0),
        GroupNonUniformFAdd => (float::ADD, 0),
        GroupNonUniformIMul => (integer::MULTIPLY, 1),
        GroupNonUniformFMul => (float::MULTIPLY, real(1.0)),
        GroupNonUniformSMin => (integer::SIGNED_MIN, mask(width) >> 1),
        GroupNonUniformUMin => (integer::UNSIGNED_MIN, mask(width)),
        GroupNonUniformFMin => (float::MIN, real(f64::INFINITY)),
        GroupNonUniformSMax => (integer::SIGNED_MAX, 1 << (width - 1)),
        GroupNonUniformUMax => (integer::UNSIGNED_MAX, 0),
        GroupNonUniformFMax => (float::MAX, real(f64::NEG_INFINITY)),
        GroupNonUniformBitwiseAnd | GroupNonUniformLogicalAnd => (integer::AND, mask(width)),
        GroupNonUniformBitwiseOr | GroupNonUniformLogicalOr => (integer::OR, 0),
        GroupNonUniformBitwiseXor | GroupNonUniformLogicalXor => (integer::XOR, 0),
        _ => return None,
    })
}

/// False only for an arithmetic operation on another class of number than its own.
fn combines(op: Op, class: Class) -> bool {
    use Op::*;
    match op {
        GroupNonUniformFAdd | GroupNonUniformFMul | GroupNonUniformFMin | GroupNonUniformFMax => class == Class::Float,
        GroupNonUniformLogicalAnd | GroupNonUniformLogicalOr | GroupNonUniformLogicalXor => class == Class::Bool,
        _ => class == Class::Int || combination(op, 32).is_none(),
    }
}

/// With whether it has a partition.
fn scan(word: u32) -> (Scan, bool) {
    use GroupOperation::*;
    match GroupOperation::from_u32(word) {
        Some(InclusiveScan) => (Scan::Inclusive, false),
        Some(ExclusiveScan) => (Scan::Exclusive, false),
        Some(PartitionedReduceEXT) => (Scan::Reduce, true),
        Some(PartitionedInclusiveScanEXT) => (Scan::Inclusive, true),
        Some(PartitionedExclusiveScanEXT) => (Scan::Exclusive, true),
        _ => (Scan::Reduce, false),
    }
}

impl Decoder<'_> {
    pub(super) fn group_instruction(&mut self, instruction: Instruction) -> Decoded {
        use Op::*;
        let (op, result) = (instruction.op, self.numeric(instruction.ty)?);
        let is_vote_of_quad = matches!(op, GroupNonUniformQuadAllKHR | GroupNonUniformQuadAnyKHR);
        let has_scope = !is_vote_of_quad && op != GroupNonUniformPartitionEXT;
        if has_scope && self.constant_value(instruction.arg(0)) != Some(Scope::Subgroup as u64) {
            return unsupported("group operations for other than the subgroup");
        }
        let (combined, (scan, is_partitioned)) = (combination(op, result.width), scan(instruction.arg(1)));
        let has_operation = combined.is_some() || op == GroupNonUniformBallotBitCount;
        let operands = instruction.args_from(usize::from(has_scope) + usize::from(has_operation));
        let (value, numeric) = operands.first().map_or(Ok((0, result)), |&id| self.numbers(id))?;
        let size = if combined.is_some() && is_partitioned { 4 } else { 1 };
        let other = match (op, operands.get(1)) {
            (GroupNonUniformQuadSwap, Some(&direction)) => {
                self.allocate_constant(Cell::new(self.constant_value(direction).unwrap_or(0) % 3 + 1))?.first
            }
            (_, Some(&id)) => self.operand(id, size)?,
            (_, None) if size == 1 => 0,
            (_, None) => return self.malformed("the partition is missing"),
        };
        let vote = |lane| Action::Combine { lane, identity: 0, scan: Scan::Reduce, is_partitioned: false };
        let compare = if numeric.class == Class::Float { float::lane(FOrdEqual) } else { integer::lane(IEqual) };
        let action = match (op, combined, compare) {
            (_, Some((lane, identity)), _) => Action::Combine { lane, identity, scan, is_partitioned },
            (GroupNonUniformElect, ..) => Action::Elect,
            (GroupNonUniformAll | GroupNonUniformQuadAllKHR, ..) => vote(integer::AND),
            (GroupNonUniformAny | GroupNonUniformQuadAnyKHR, ..) => vote(integer::OR),
            (GroupNonUniformAllEqual, _, Some(compare)) => Action::AllEqual(compare),
            (GroupNonUniformPartitionEXT, _, Some(compare)) => Action::Partition(compare),
            (GroupNonUniformBallot, ..) => Action::Ballot,
            (GroupNonUniformBroadcastFirst, ..) => Action::Read(Target::First),
            (GroupNonUniformBroadcast | GroupNonUniformShuffle, ..) => Action::Read(Target::Lane),
            (GroupNonUniformShuffleXor | GroupNonUniformQuadSwap, ..) => Action::Read(Target::Xor),
            (GroupNonUniformShuffleUp, ..) => Action::Read(Target::Up),
            (GroupNonUniformShuffleDown, ..) => Action::Read(Target::Down),
            (GroupNonUniformQuadBroadcast, ..) => Action::Read(Target::InQuad),
            (GroupNonUniformInverseBallot, ..) => Action::Count(Count::Own),
            (GroupNonUniformBallotBitExtract, ..) => Action::Count(Count::Bit),
            (GroupNonUniformBallotBitCount, ..) => Action::Count(Count::Ones(scan)),
            (GroupNonUniformBallotFindLSB, ..) => Action::Count(Count::Lowest),
            (GroupNonUniformBallotFindMSB, ..) => Action::Count(Count::Highest),
            _ => return unsupported(instruction.opcode_name()),
        };
        let fits = match action {
            Action::Count(_) => numeric.count == 4,
            Action::Read(_) | Action::Combine { .. } => numeric.count == result.count && !operands.is_empty(),
            Action::Elect => true,
            _ => !operands.is_empty(),
        };
        self.expect(fits, "an operand has the wrong size")?;
        let keeps_type = !matches!(action, Action::Read(_) | Action::Combine { .. }) || numeric == result;
        self.expect(keeps_type && combines(op, result.class), "the operation is for another type")?;
        let is_of_quad = is_vote_of_quad || matches!(op, GroupNonUniformQuadSwap | GroupNonUniformQuadBroadcast);
        let (to, results, Numeric { count, width, .. }) = (self.allocate(result.count.into())?, result.count, numeric);
        self.emit_collective(Collective { action, is_of_quad, to, results, value, count, width, other });
        self.define_registers(instruction, to, results)
    }

    fn emit_collective(&mut self, collective: Collective) {
        self.program.has_quads |= collective.is_of_quad;
        self.emit(Operation::Collective(Box::new(collective)));
    }

    /// `step` is the distance between the lanes of a row or of a column.
    pub(super) fn derivative(
        &mut self,
        (value, numeric): (Register, Numeric),
        step: u32,
        is_fine: bool,
    ) -> Decoded<Register> {
        let (Numeric { count, width, .. }, action) = (numeric, Action::Derivative { step, is_fine });
        let to = self.allocate(count.into())?;
        self.emit_collective(Collective {
            action,
            is_of_quad: true,
            to,
            results: count,
            value,
            count,
            width,
            other: 0,
        });
        Ok(to)
    }

    pub(super) fn derivative_instruction(&mut self, instruction: Instruction) -> Decoded {
        use Op::{DPdx, DPdxCoarse, DPdxFine, DPdyFine, Fwidth, FwidthCoarse, FwidthFine};
        let (op, value) = (instruction.op, self.numbers(instruction.arg(0))?);
        let (is_fine, Numeric { count, width, .. }) = (matches!(op, DPdxFine | DPdyFine | FwidthFine), value.1);
        let to = match (op, float::extended_lane(Glsl::FAbs)) {
            (Fwidth | FwidthFine | FwidthCoarse, Some(absolute)) => {
                let mut size = |step| {
                    let change = self.derivative(value, step, is_fine)?;
                    self.lanes(absolute, Widths::all(width), count, &[Source::dense(change)]).map(Source::dense)
                };
                let sizes = [size(1)?, size(2)?];
                self.lanes(float::ADD, Widths::all(width), count, &sizes)?
            }
            (DPdx | DPdxFine | DPdxCoarse, _) => self.derivative(value, 1, is_fine)?,
            _ => self.derivative(value, 2, is_fine)?,
        };
        self.define_registers(instruction, to, count)
    }
}
