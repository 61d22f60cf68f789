//! Sizes types, hands out registers, finds operands and emits operations.

use super::{Decoded, Decoder, Meaning, Value, View, unsupported};
use crate::execute::cell::{Cell, Lane, Widths};
use crate::execute::code::{Operation, Pure, Register, Source};
use crate::module::{Class, Id, Instruction, Numeric, Type};

impl Decoder<'_> {
    #[inline]
    pub(super) fn meaning(&self, id: Id) -> Decoded<Meaning> {
        match self.module.index_of(id).map_or(Meaning::None, |index| self.meanings[index]) {
            Meaning::Failed(failure) => Err(Box::new(self.failures[failure].clone())),
            meaning => Ok(meaning),
        }
    }

    #[inline]
    pub(super) fn value(&mut self, id: Id) -> Decoded<Value> {
        let (Meaning::Value(value), Some(index)) = (self.meaning(id)?, self.module.index_of(id)) else {
            return self.malformed("an operand is not a value");
        };
        self.program.used[index] = true;
        Ok(value)
    }

    /// The first register of a value of `count` cells.
    #[inline]
    pub(super) fn operand(&mut self, id: Id, count: u32) -> Decoded<Register> {
        let value = self.value(id)?;
        self.expect(value.count == count, "an operand has the wrong size")?;
        Ok(value.first)
    }

    pub(super) fn constant_value(&self, id: Id) -> Option<u64> {
        match self.meaning(id) {
            Ok(Meaning::Value(Value { first, count: 1, constant: true, .. })) => {
                self.program.registers[first as usize].defined()
            }
            _ => None,
        }
    }

    #[inline]
    pub(super) fn cells(&self, ty: Id) -> Decoded<u64> {
        match self.meaning(ty)? {
            Meaning::Type { cells, .. } => Ok(cells),
            // A device address may be a member before its type is defined.
            _ if self.module.pointer(ty).is_some() => Ok(1),
            _ => self.malformed("an operand is not a type"),
        }
    }

    pub(super) fn measure_type(&mut self, ty: Instruction) -> Decoded {
        let (members, mut elements) = (self.member_starts.len(), 1);
        let cells = match self.module.ty(ty.id) {
            Type::Void | Type::Function { .. } | Type::RuntimeArray { .. } => 0,
            Type::Int { width: width @ (8 | 16 | 32 | 64), .. } | Type::Float { width: width @ (16 | 32 | 64) } => {
                self.program.has_narrow_scalars |= width < 32;
                1
            }
            Type::Int { width, .. } | Type::Float { width } => return unsupported(format!("{width}-bit numbers")),
            Type::Vector { component: part, count: count @ 2..=4 }
            | Type::Matrix { column: part, count: count @ 2..=4 } => self.cells(part)?.saturating_mul(count.into()),
            Type::Array { element, length } => {
                self.meaning(length)?;
                let Some(length) = self.constant_value(length) else { return self.malformed("the length is unknown") };
                elements = self.descriptors_in(element).saturating_mul(length);
                self.cells(element)?.saturating_mul(length)
            }
            Type::Struct(members) => members.iter().try_fold(0_u64, |start, &member| {
                self.member_starts.push(start);
                self.cells(member).map(|cells| start.saturating_add(cells))
            })?,
            Type::Bool | Type::Pointer { .. } | Type::Image(_) | Type::Sampler | Type::SampledImage { .. } => 1,
            Type::Vector { .. } | Type::Matrix { .. } => return unsupported("long vectors"),
            Type::Other | Type::None => return unsupported(ty.opcode_name()),
        };
        self.meanings[ty.index] = Meaning::Type { cells, members, elements };
        Ok(())
    }

    /// A scalar or vector type that the executor can compute with.
    #[inline]
    pub(super) fn numeric(&self, ty: Id) -> Decoded<Numeric> {
        self.cells(ty)?;
        match self.module.numeric(ty) {
            Some(numeric) => Ok(numeric),
            None if self.module.pointer(ty).is_some() => {
                Ok(Numeric { class: Class::Int, width: 64, signed: false, count: 1, component: ty })
            }
            None => self.malformed("a scalar or vector is needed"),
        }
    }

    /// A scalar or vector operand.
    #[inline]
    pub(super) fn numbers(&mut self, id: Id) -> Decoded<(Register, Numeric)> {
        self.meaning(id)?;
        let numeric = self.numeric(self.module.type_of(id))?;
        Ok((self.operand(id, numeric.count)?, numeric))
    }

    #[inline]
    pub(super) fn allocate(&mut self, count: u64) -> Decoded<Register> {
        self.charge(count, size_of::<Cell>())?;
        let first = self.program.registers.len();
        self.program.registers.resize(first + count as usize, Cell::UNDEFINED);
        Ok(first as Register)
    }

    pub(super) fn allocate_constant(&mut self, cell: Cell) -> Decoded<Value> {
        let first = self.allocate(1)?;
        self.program.registers[first as usize] = cell;
        Ok(Value { first, count: 1, constant: true, view: View::default() })
    }

    /// Fresh registers for a value of this type.
    #[inline]
    pub(super) fn allocate_value(&mut self, ty: Id) -> Decoded<Value> {
        let count = self.cells(ty)?;
        Ok(Value { first: self.allocate(count)?, count: count as u32, constant: self.folding, view: View::default() })
    }

    /// Gives an instruction fresh registers for its result.
    #[inline]
    pub(super) fn result(&mut self, instruction: Instruction) -> Decoded<Value> {
        let value = self.allocate_value(instruction.ty)?;
        self.meanings[instruction.index] = Meaning::Value(value);
        Ok(value)
    }

    /// Makes registers that already exist an instruction's result.
    #[inline]
    pub(super) fn define(&mut self, instruction: Instruction, value: Value) -> Decoded {
        self.expect(self.cells(instruction.ty)? == value.count.into(), "the result has the wrong size")?;
        self.meanings[instruction.index] = Meaning::Value(value);
        Ok(())
    }

    /// Makes `count` computed registers an instruction's result.
    #[inline]
    pub(super) fn define_registers(&mut self, instruction: Instruction, first: Register, count: u32) -> Decoded {
        self.define(instruction, Value { first, count, constant: self.folding, view: View::default() })
    }

    #[inline]
    pub(super) fn emit(&mut self, operation: Operation) {
        self.program.operations.push(operation);
        self.program.origins.push(self.current as u32);
    }

    #[inline]
    pub(super) fn emit_pure(&mut self, pure: Pure) {
        if self.folding {
            pure.run(&mut self.program.registers);
        } else {
            self.emit(Operation::Pure(pure));
        }
    }

    #[inline]
    pub(super) fn copy(&mut self, to: Register, from: Register, count: u32) {
        self.emit_pure(Pure::Copy { to, from, count });
    }

    #[inline]
    pub(super) fn lanes_into(&mut self, to: Register, lane: Lane, widths: Widths, count: u32, operands: &[Source]) {
        let mut sources = [Source::default(); 4];
        sources[..operands.len()].copy_from_slice(operands);
        self.emit_pure(Pure::Lanes { to, count, sources, widths, lane });
    }

    /// Applies an operation to each of `count` components, into fresh registers.
    #[inline]
    pub(super) fn lanes(&mut self, lane: Lane, widths: Widths, count: u32, operands: &[Source]) -> Decoded<Register> {
        let to = self.allocate(count.into())?;
        self.lanes_into(to, lane, widths, count, operands);
        Ok(to)
    }
}
