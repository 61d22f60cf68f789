//! Loads and stores of memory that has a cell for each scalar.

use hlslsmith_hlsl::case::path;

use super::Machine;
use super::race::Access;
use crate::cell::{Cell, Mark};
use crate::code::{Address, Base, Field, Part, Reference, Slot, Variable};
use crate::map::RAW_BYTES;
use crate::number::mask;
use crate::{Avoided, Stop, Undefined};

impl Machine<'_> {
    /// The index of a cell; or for raw memory an object and a byte.
    #[inline(always)]
    pub(super) fn resolve(&self, address: Address) -> u64 {
        let start = match address.base {
            Base::Thread => self.thread.area.into(),
            Base::Group => self.thread.group_memory.into(),
            Base::Objects => 0,
            Base::Held(slot) => self.get(slot).bits,
        };
        start + u64::from(address.offset)
    }

    /// The first cell and the length of each run of cells that `place` reaches.
    pub(super) fn runs(&self, place: &Reference, mut each: impl FnMut(u32, u32)) {
        let address = self.resolve(place.address);
        match &place.part {
            Part::Run(count) => each(address as u32, *count),
            Part::Field(_) => each(address as u32, 1),
            Part::Picks(picks, count) => {
                picks[..usize::from(*count)].iter().for_each(|&pick| each(address as u32 + u32::from(pick), 1));
            }
            Part::Raw(raw) => {
                let spots = raw.scalars.iter().filter_map(|scalar| self.spot(address, scalar).ok());
                spots.for_each(|spot| each(spot.start, spot.cells));
            }
        }
    }

    /// Holds an access to every rule about who else may touch the same cells.
    #[inline(always)]
    pub(super) fn touch(&mut self, start: u32, count: u32, access: Access) -> Result<(), Stop> {
        self.check_race(start, count, access)?;
        if start < self.map.end && access.writes() {
            self.note_write(start, count, access);
        }
        if self.thread.sequence.is_watching() { self.watch(start, count, access.writes()) } else { Ok(()) }
    }

    /// What a cell holds, as a value in flight.
    #[inline(always)]
    pub(super) fn read(&mut self, index: u32, used: u64) -> Result<Cell, Stop> {
        let cell = self.cells[index as usize];
        if cell.mark.is_clean() { Ok(cell) } else { self.read_marked(index, used) }
    }

    #[cold]
    fn read_marked(&mut self, index: u32, used: u64) -> Result<Cell, Stop> {
        let cell = self.cells[index as usize];
        match self.ledger.unset_bits(cell.mark) {
            0 if cell.mark == Mark::ZEROED => self.ledger.avoid(Avoided::ImplicitZero),
            0 => return Ok(cell),
            unset if unset & used != 0 && self.tolerates_undefined() => return Ok(self.no_value()),
            unset if unset & used != 0 && !self.shared.contains(&index) => return Err(self.unset(index)),
            unset if unset & used != 0 && self.early_read.is_none() => {
                self.early_read = Some((index, self.unset(index)));
            }
            _ => {}
        }
        Ok(Cell::new(cell.bits))
    }

    pub(super) fn no_value(&mut self) -> Cell {
        self.ledger.unspecified(Undefined::Uninitialised, "this has not been given a value")
    }

    #[cold]
    pub(super) fn unset(&self, index: u32) -> Stop {
        self.ledger.stop(Undefined::Uninitialised, format!("{} has not been given a value", self.name(index)))
    }

    #[inline]
    pub(super) fn load(&mut self, dst: Slot, place: &Reference) -> Result<(), Stop> {
        let address = self.resolve(place.address);
        let start = address as u32;
        match &place.part {
            &Part::Run(count) => {
                self.touch(start, count, Access::Read)?;
                self.steps += u64::from(count / 4);
                for offset in 0..count {
                    let cell = self.read(start + offset, u64::MAX)?;
                    self.set(dst + offset, cell);
                }
            }
            Part::Picks(picks, count) => {
                for lane in 0..*count {
                    let index = start + u32::from(picks[usize::from(lane)]);
                    self.touch(index, 1, Access::Read)?;
                    let cell = self.read(index, u64::MAX)?;
                    self.set(dst + u32::from(lane), cell);
                }
            }
            &Part::Field(field) => {
                self.touch(start, 1, Access::Read)?;
                let word = self.read(start, field.bits.mask())?;
                let word = self.ledger.pinned(word);
                let cell =
                    if word.mark.is_clean() { extract(field, word.bits) } else { self.ledger.derived(word.mark) };
                self.set(dst, cell);
            }
            Part::Raw(raw) => self.load_raw(dst, address, raw)?,
        }
        Ok(())
    }

    #[inline]
    pub(super) fn store(&mut self, src: Slot, place: &Reference) -> Result<(), Stop> {
        let address = self.resolve(place.address);
        let start = address as u32;
        match &place.part {
            Part::Run(1) => {
                self.touch(start, 1, Access::Write)?;
                self.cells[start as usize] = self.get(src);
            }
            &Part::Run(count) => {
                self.touch(start, count, Access::Write)?;
                let from = self.slots(src, count);
                self.cells.copy_within(from, start as usize);
            }
            Part::Picks(picks, count) => {
                for lane in 0..*count {
                    let index = start + u32::from(picks[usize::from(lane)]);
                    self.touch(index, 1, Access::Write)?;
                    self.cells[index as usize] = self.get(src + u32::from(lane));
                }
            }
            &Part::Field(field) => {
                self.touch(start, 1, Access::Write)?;
                self.cells[start as usize] = self.insert(field, self.cells[start as usize], self.get(src));
            }
            Part::Raw(raw) => self.store_raw(src, address, raw)?,
        }
        Ok(())
    }

    /// A word counts as written once all its fields are, whatever its other bits hold.
    fn insert(&mut self, field: Field, word: Cell, value: Cell) -> Cell {
        let (mask, [word, value]) = (field.bits.mask(), [word, value].map(|cell| self.ledger.pinned(cell)));
        if !value.mark.is_clean() {
            return self.ledger.derived(value.mark);
        }
        if self.ledger.reason(word.mark).is_some() && mask != field.word {
            return word;
        }
        if word.mark == Mark::ZEROED && mask != field.word {
            self.ledger.avoid(Avoided::ImplicitZero);
        }
        let mark = self.ledger.partial(self.ledger.unset_bits(word.mark) & field.word & !mask);
        Cell::marked(word.bits & field.word & !mask | value.bits << field.bits.offset & mask, mark)
    }

    pub(super) fn written(&mut self, start: Slot, count: u32) -> Result<(), Stop> {
        let mut range = self.slots(start, count);
        let is_unset = |mark: Mark| !mark.is_clean() && self.ledger.unset_bits(mark) != 0;
        match range.find(|&index| is_unset(self.cells[index].mark)) {
            Some(index) => {
                let detail =
                    format!("the callee returns without writing {}, an `out` parameter", self.name(index as u32));
                Err(self.ledger.stop(Undefined::Uninitialised, detail))
            }
            None => Ok(()),
        }
    }

    pub(super) fn writable(&self, address: Address) -> Result<(), Stop> {
        let index = self.resolve(address) as u32;
        if index < self.map.writable_start || index.wrapping_sub(self.thread.area) < self.code.constants {
            let detail = format!("this pointer leads to {}", self.name(index));
            return Err(self.ledger.stop(Undefined::ReadOnlyStore, detail));
        }
        Ok(())
    }

    /// The place that a cell is, in backquotes.
    #[cold]
    pub(super) fn name(&self, index: u32) -> String {
        let types = &self.case.program.types;
        if let Some(at) = self.map.object_at(index) {
            let (object, block) = (&self.case.objects[at], self.map.blocks[at]);
            return match block.is_raw {
                false => format!("`{}`", object.place(types, (index - block.start) as usize)),
                true => format!("byte {} of `{}`", (index - block.start) * RAW_BYTES, object.name),
            };
        }
        match self.variable_at(index) {
            Some((known, offset)) => format!("`{}{}`", known.name, path(types, known.ty, offset)),
            None => "a temporary".into(),
        }
    }

    /// The variable of the running thread or its group that holds a cell, and how far into it that lies.
    pub(super) fn variable_at(&self, index: u32) -> Option<(&Variable<'_>, u32)> {
        let (variables, offset) = match index < self.threads_start {
            true => (&self.code.group_variables, index.wrapping_sub(self.thread.group_memory)),
            false => (&self.code.thread_variables, index.wrapping_sub(self.thread.area)),
        };
        let mut offsets = variables.iter().map(|known| (known, offset.wrapping_sub(known.start)));
        offsets.find(|(known, offset)| *offset < self.case.program.types.stored_scalars(known.ty))
    }
}

fn extract(field: Field, word: u64) -> Cell {
    let above = 64 - u32::from(field.bits.width);
    let raised = word >> field.bits.offset << above;
    let lowered = if field.scalar.is_signed() { (raised as i64 >> above) as u64 } else { raised >> above };
    Cell::new(lowered & mask(field.scalar))
}
