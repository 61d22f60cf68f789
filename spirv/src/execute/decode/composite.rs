//! Decodes constants and the instructions that only move cells about.

use rspirv::spirv::{Decoration, Op};

use super::{Decoded, Decoder, Meaning, Value, unsupported};
use crate::execute::cell::{Cell, Widths};
use crate::execute::code::{Pure, Source};
use crate::execute::integer;
use crate::execute::pure::span;
use crate::module::{Id, Instruction, Type};

/// The shuffle index that leaves a component undefined.
const NO_COMPONENT: u32 = u32::MAX;

impl Decoder<'_> {
    pub(super) fn constant(&mut self, instruction: Instruction) -> Decoded {
        self.folding = true;
        let id = || self.module.decoration(instruction.id, Decoration::SpecId);
        let given = self.dispatch.specializations.iter().find(|given| Some(given.0) == id());
        let fill = match instruction.op {
            Op::SpecConstant | Op::SpecConstantFalse | Op::SpecConstantTrue if let Some(&(_, bits)) = given => {
                Some(Cell::new(bits).cut_to(self.numeric(instruction.ty)?.width))
            }
            Op::Undef => Some(Cell::UNDEFINED),
            Op::ConstantNull | Op::ConstantFalse | Op::SpecConstantFalse => Some(Cell::ZERO),
            Op::ConstantTrue | Op::SpecConstantTrue => Some(Cell::new(1)),
            Op::Constant | Op::SpecConstant => {
                Some(Cell::new(instruction.literal()).cut_to(self.numeric(instruction.ty)?.width))
            }
            _ => None,
        };
        match (fill, instruction.op) {
            (Some(cell), _) => {
                let value = self.result(instruction)?;
                self.program.registers[span(value.first, value.count)].fill(cell);
            }
            (_, Op::ConstantComposite | Op::SpecConstantComposite) => self.construct(instruction)?,
            (_, Op::ConstantCompositeReplicateEXT | Op::SpecConstantCompositeReplicateEXT) => {
                self.replicate(instruction)?;
            }
            (_, Op::SpecConstantOp) => {
                let op = Op::from_u32(instruction.arg(0)).unwrap_or(Op::Nop);
                let nested = Instruction { op, args: instruction.args_from(1), ..instruction };
                match op {
                    Op::CompositeExtract | Op::CompositeInsert | Op::VectorShuffle | Op::Select => {
                        self.composite_instruction(nested)?;
                    }
                    _ => self.arithmetic_instruction(nested)?,
                }
            }
            _ => return unsupported(instruction.opcode_name()),
        }
        self.folding = false;
        Ok(())
    }

    pub(super) fn composite_instruction(&mut self, instruction: Instruction) -> Decoded {
        match instruction.op {
            Op::CompositeConstruct => self.construct(instruction),
            Op::CompositeConstructReplicateEXT => self.replicate(instruction),
            Op::CompositeExtract => {
                let whole = self.value(instruction.arg(0))?;
                let (start, count) = self.part(instruction.arg_type(0), whole, instruction.args_from(1))?;
                self.define(instruction, Value { first: whole.first + start, count, ..whole })
            }
            Op::CompositeInsert => {
                let whole = self.value(instruction.arg(1))?;
                let (start, count) = self.part(instruction.arg_type(1), whole, instruction.args_from(2))?;
                let (part, to) = (self.operand(instruction.arg(0), count)?, self.allocate(whole.count.into())?);
                self.copy(to, whole.first, whole.count);
                self.copy(to + start, part, count);
                self.define_registers(instruction, to, whole.count)
            }
            Op::VectorShuffle => self.shuffle(instruction),
            Op::VectorExtractDynamic => {
                let (vector, index) = (self.value(instruction.arg(0))?, self.operand(instruction.arg(1), 1)?);
                let to = self.allocate(1)?;
                self.emit_pure(Pure::Extract { to, vector: vector.first, count: vector.count, index });
                self.define_registers(instruction, to, 1)
            }
            Op::VectorInsertDynamic => {
                let vector = self.value(instruction.arg(0))?;
                let (value, index) = (self.operand(instruction.arg(1), 1)?, self.operand(instruction.arg(2), 1)?);
                let to = self.allocate(vector.count.into())?;
                self.copy(to, vector.first, vector.count);
                self.emit_pure(Pure::Insert { to, count: vector.count, value, index });
                self.define_registers(instruction, to, vector.count)
            }
            Op::Select => self.select(instruction),
            // Layouts exist only in memory, so a logical copy changes nothing either.
            _ => {
                let value = self.value(instruction.arg(0))?;
                self.define(instruction, value)
            }
        }
    }

    /// The type of a member or element, and its first cell.
    pub(super) fn child(&self, ty: Id, index: u64) -> Decoded<(Id, u64)> {
        let (part, length) = match (self.module.ty(ty), self.meaning(ty)?) {
            (Type::Struct(types), Meaning::Type { members, .. }) if index < types.len() as u64 => {
                return Ok((types[index as usize], self.member_starts[members + index as usize]));
            }
            (Type::Vector { component: part, count } | Type::Matrix { column: part, count }, _) => (part, count.into()),
            (Type::Array { element, length }, _) => (element, self.constant_value(length).unwrap_or(0)),
            _ => (0, 0),
        };
        self.expect(index < length, "an index is out of range")?;
        Ok((part, self.cells(part)?.saturating_mul(index)))
    }

    /// The first cell and the size of the part of a value that literal indices pick.
    fn part(&self, mut ty: Id, whole: Value, indices: &[u32]) -> Decoded<(u32, u32)> {
        let mut start = 0_u64;
        for &index in indices {
            let (part, offset) = self.child(ty, index.into())?;
            (ty, start) = (part, start.saturating_add(offset));
        }
        let count = self.cells(ty)?;
        self.expect(start.saturating_add(count) <= whole.count.into(), "the part lies outside the composite")?;
        Ok((start as u32, count as u32))
    }

    fn construct(&mut self, instruction: Instruction) -> Decoded {
        let whole = self.allocate_value(instruction.ty)?;
        let mut filled = 0;
        for &id in instruction.args {
            let part = self.value(id)?;
            self.expect(part.count <= whole.count - filled, "there are too many constituents")?;
            self.copy(whole.first + filled, part.first, part.count);
            filled += part.count;
        }
        self.define(instruction, Value { count: filled, ..whole })
    }

    fn replicate(&mut self, instruction: Instruction) -> Decoded {
        let (part, whole) = (self.value(instruction.arg(0))?, self.result(instruction)?);
        self.expect(whole.count.is_multiple_of(part.count), "the constituent does not fit")?;
        let mut filled = part.count.min(whole.count);
        self.copy(whole.first, part.first, filled);
        while filled < whole.count {
            let more = filled.min(whole.count - filled);
            self.copy(whole.first + filled, whole.first, more);
            filled += more;
        }
        Ok(())
    }

    fn shuffle(&mut self, instruction: Instruction) -> Decoded {
        let (a, b) = (self.value(instruction.arg(0))?, self.value(instruction.arg(1))?);
        let picks = instruction.args_from(2);
        let first = self.allocate(picks.len() as u64)?;
        for (to, &pick) in (first..).zip(picks) {
            match pick {
                NO_COMPONENT => {}
                _ if pick < a.count => self.copy(to, a.first + pick, 1),
                _ if pick - a.count < b.count => self.copy(to, b.first + (pick - a.count), 1),
                _ => return self.malformed("a component is out of range"),
            }
        }
        self.define_registers(instruction, first, picks.len() as u32)
    }

    fn select(&mut self, instruction: Instruction) -> Decoded {
        let (condition, a) = (self.value(instruction.arg(0))?, self.value(instruction.arg(1))?);
        let b = self.operand(instruction.arg(2), a.count)?;
        self.expect(condition.count == 1 || condition.count == a.count, "the condition has the wrong size")?;
        let condition = Source { first: condition.first, step: (condition.count != 1).into() };
        let sources = [condition, Source::dense(a.first), Source::dense(b)];
        let to = self.lanes(integer::SELECT, Widths::all(64), a.count, &sources)?;
        self.define_registers(instruction, to, a.count)
    }
}
