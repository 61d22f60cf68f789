//! Runs access chains, loads, stores and atomics.

use super::cell::{Cell, Widths};
use super::code::{Access, Atomic, Register, Space, Step, Update};
use super::machine::Machine;
use super::memory::Place;
use super::pure::span;
use super::race::{Conflict, Touch};
use super::{Halt, trap};
use crate::TrapKind;
use crate::module::sign_extend;

/// A chain that leaves its bounds does not trap, since an optimiser may hoist it above the test that guards its use.
#[inline]
pub(super) fn chain(registers: &[Cell], base: Register, offset: u32, steps: &[Step], instruction: u32) -> Cell {
    let base = registers[base as usize];
    if base.undefined != 0 {
        return base;
    }
    let (mut object, mut offset) = (base.bits >> 32, i64::from(base.bits as u32) + i64::from(offset));
    let mut index = 0;
    for step in steps {
        let Some(bits) = registers[step.index as usize].defined() else { return Cell::UNDEFINED };
        index = sign_extend(bits, step.width);
        if index < step.allowed.start || index >= step.allowed.end {
            return Cell::strayed(instruction, index);
        }
        let distance = index.saturating_mul(step.stride.into());
        if step.across_objects {
            object = object.wrapping_add(distance as u64);
        } else {
            offset = offset.saturating_add(distance);
        }
    }
    u32::try_from(offset)
        .map_or(Cell::strayed(instruction, index), |offset| Cell::new(object << 32 | u64::from(offset)))
}

fn check_alignment(pointer: Cell, offset: u32, alignment: u32) -> Result<(), Halt> {
    let address = pointer.bits.wrapping_add(offset.into());
    if alignment > 1 && !address.is_multiple_of(alignment.into()) {
        return Err(trap(TrapKind::Misaligned, format!("the address {address:#x} is not aligned to {alignment}")));
    }
    Ok(())
}

impl Machine<'_> {
    /// The first register of the `count` that a pointer leads to.
    #[inline]
    fn local(&self, registers: &[Cell], pointer: Register, count: u32) -> Result<Register, Halt> {
        match self.storage.follow(registers[pointer as usize])? {
            (0, first) if first + count as usize <= registers.len() => Ok(first as Register),
            _ => Err(trap(TrapKind::BadAddress, "the pointer leads to no variable")),
        }
    }

    /// The place and the size of a value's cell.
    #[inline]
    fn place_of(&self, access: &Access, pointer: Cell, start: Place, cell: u32) -> Result<(Place, usize), Halt> {
        if access.space == Space::Shared {
            return Ok((start.advanced(cell), 1));
        }
        let scalar = self.program.scalars[(access.scalars + cell) as usize];
        if access.space == Space::Device {
            check_alignment(pointer, 0, access.alignment)?;
            check_alignment(pointer, scalar.offset, scalar.size)?;
        }
        Ok((start.advanced(scalar.offset), scalar.size as usize))
    }

    pub fn load(&mut self, registers: &mut [Cell], access: &Access) -> Result<(), Halt> {
        if access.space == Space::Registers {
            let from = self.local(registers, access.pointer, access.count)?;
            registers.copy_within(span(from, access.count), access.value as usize);
            return Ok(());
        }
        let pointer = registers[access.pointer as usize];
        let start = self.storage.locate(pointer, access.space, false)?;
        for cell in 0..access.count {
            let (place, size) = self.place_of(access, pointer, start, cell)?;
            registers[(access.value + cell) as usize] = self.storage.read(place, size, Touch::Read)?;
        }
        Ok(())
    }

    pub fn store(&mut self, registers: &mut [Cell], access: &Access) -> Result<(), Halt> {
        if access.space == Space::Registers {
            let to = self.local(registers, access.pointer, access.count)?;
            registers.copy_within(span(access.value, access.count), to as usize);
            return Ok(());
        }
        let pointer = registers[access.pointer as usize];
        let start = self.storage.locate(pointer, access.space, true)?;
        for cell in 0..access.count {
            let (place, size) = self.place_of(access, pointer, start, cell)?;
            self.storage.write(place, size, registers[(access.value + cell) as usize], Touch::Write)?;
        }
        Ok(())
    }

    /// `used` says whether anything reads the result.
    pub fn atomic(&mut self, registers: &mut [Cell], atomic: &Atomic, used: bool) -> Result<(), Halt> {
        let (pointer, value) = (registers[atomic.pointer as usize], registers[atomic.value as usize]);
        let place = self.storage.locate(pointer, atomic.space, !matches!(atomic.update, Update::Load))?;
        if atomic.space == Space::Device {
            check_alignment(pointer, 0, atomic.width / 8)?;
        }
        let size = atomic.width as usize / 8;
        let old = self.storage.read(place, size, Touch::AtomicRead)?;
        if self.storage.conflict == Conflict::Handshake && used && self.program.has_fences {
            self.storage.watching = false;
        }
        let new = match atomic.update {
            Update::Load => None,
            Update::Store | Update::Exchange => Some(value),
            Update::Combine(lane) => Some(lane(&[old, value, Cell::ZERO, Cell::ZERO], Widths::all(atomic.width))),
            Update::CompareExchange { comparator } => match (old.defined(), registers[comparator as usize].defined()) {
                (Some(old), Some(comparator)) => (old == comparator).then_some(value),
                _ => Some(Cell::UNDEFINED),
            },
        };
        if let Some(new) = new.map(|new| new.cut_to(atomic.width)) {
            self.storage.write(place, size, new, Touch::AtomicWrite)?;
        }
        registers[atomic.to as usize] = old;
        Ok(())
    }

    pub fn array_length(&self, pointer: Cell, start: u32, stride: u32) -> Result<Cell, Halt> {
        let Place::Bytes { buffer, offset, .. } = self.storage.locate(pointer, Space::Bindings, false)? else {
            return Ok(Cell::UNDEFINED);
        };
        let bytes = self.storage.buffers[buffer].bytes.len().saturating_sub(offset + start as usize);
        Ok(bytes.checked_div(stride as usize).map_or(Cell::UNDEFINED, |length| Cell::new(length as u64)))
    }
}
