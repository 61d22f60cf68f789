//! Loads and stores of raw memory, where a scalar of any type may lie at any aligned byte.

use hlslsmith_hlsl::types::Scalar;

use super::Machine;
use super::race::Access;
use crate::cell::{Cell, Mark};
use crate::code::{Raw, RawScalar, Slot, Via};
use crate::number::{self};
use crate::{Avoided, Stop, Undefined};

/// The cells that one scalar lies in.
#[derive(Clone, Copy)]
pub(super) struct Spot {
    pub start: u32,
    pub cells: u32,
    /// The bits in a cell.
    width: u32,
    /// For a scalar narrower than its cell, the bit at which it starts.
    shift: u32,
}

/// The last access to a cell through a pointer variable.
#[derive(Clone, Copy)]
pub(super) struct Grant {
    /// The variable's cell, and which of its lives this was.
    variable: (u32, u32),
    origin: u32,
    is_aliased: bool,
    wrote: bool,
    op: u32,
}

fn sign_bit(scalar: Scalar) -> u64 {
    1 << (scalar.bits() - 1)
}

impl Machine<'_> {
    pub(super) fn spot(&self, address: u64, scalar: &RawScalar) -> Result<Spot, Stop> {
        let (object, bytes) = ((address >> 32) as usize, scalar.scalar.bytes());
        let offset = u64::from(address as u32) + u64::from(scalar.offset);
        let Some(&block) = self.map.blocks.get(object).filter(|block| block.granule != 0) else {
            return Err(self.ledger.stop(Undefined::OutOfBounds, "the address lies outside its memory"));
        };
        let size = u64::from(block.cells) * u64::from(block.granule);
        if offset + u64::from(bytes) > size {
            let name = &self.case.objects[object].name;
            let detail = format!("{bytes} bytes at offset {offset} are not inside `{name}`, which has {size}");
            return Err(self.ledger.stop(Undefined::OutOfBounds, detail));
        }
        self.require_aligned(offset, bytes)?;
        let (offset, granule) = (offset as u32, block.granule);
        let (start, cells) = (block.start + offset / granule, bytes.div_ceil(granule));
        Ok(Spot { start, cells, width: granule * 8, shift: offset % granule * 8 })
    }

    /// The cell of a word in a byte-address buffer.
    pub(super) fn word(&self, address: u64) -> Result<u32, Stop> {
        Ok(self.spot(address, &RawScalar { offset: 0, scalar: Scalar::U32, used: 0 })?.start)
    }

    /// The scalar at `spot` as it lies there, and which of its bits hold no value.
    pub(super) fn gather(&mut self, spot: Spot, scalar: Scalar) -> (Cell, u64) {
        let all = u64::MAX >> (64 - scalar.bits());
        let first = self.cells[spot.start as usize];
        let (mut bits, mut unset, mut marks) = (0, 0, (Mark::ADDRESS, Mark::CLEAN));
        for piece in 0..spot.cells {
            let cell = self.cells[(spot.start + piece) as usize];
            let place = |bits: u64| (bits & u64::MAX >> (64 - spot.width)) >> spot.shift << (piece * spot.width) & all;
            let holes = if cell.mark.is_clean() { 0 } else { self.ledger.unset_bits(cell.mark) };
            let mark = if holes == 0 { cell.mark } else { Mark::CLEAN };
            (bits, unset) = (bits | place(cell.bits), unset | place(holes));
            marks = (marks.0.min(mark), marks.1.max(mark));
        }
        let cell = match marks {
            (Mark::CLEAN, Mark::ADDRESS) => self.ledger.derived(Mark::ADDRESS),
            (_, mark) if scalar.bits() < spot.width => Cell::marked(bits, mark),
            (_, mark) => Cell { bits, mark, exponent: if scalar.is_float() { first.exponent } else { 0 }, ..first },
        };
        (cell, unset)
    }

    pub(super) fn read_raw(&mut self, spot: Spot, scalar: &RawScalar) -> Result<Cell, Stop> {
        let (cell, unset) = self.gather(spot, scalar.scalar);
        match unset & scalar.used {
            0 if scalar.scalar == Scalar::Bool && cell.mark.is_clean() => Ok(Cell::new((cell.bits != 0).into())),
            0 => Ok(Cell { bits: cell.bits & scalar.used, ..cell }),
            unset if scalar.scalar.is_float() && unset == sign_bit(scalar.scalar) && cell.bits & !unset == 0 => {
                Ok(number::computed_zero(cell.bits))
            }
            // Only the store of a computed zero leaves nothing but the top bit of a 16-bit piece without a value.
            unset if unset & !0x8000_8000_8000_8000 == 0 => {
                self.ledger.avoid(Avoided::SignedZero);
                Ok(cell)
            }
            _ => Err(self.unset(spot.start)),
        }
    }

    pub(super) fn write_raw(&mut self, spot: Spot, scalar: &RawScalar, value: Cell) {
        let all = u64::MAX >> (64 - scalar.scalar.bits());
        let is_loose =
            scalar.scalar.is_float() && value.mark.is_clean() && number::is_computed_zero(scalar.scalar, value);
        let unset = if is_loose { sign_bit(scalar.scalar) } else { all & !scalar.used };
        let whole = u64::MAX >> (64 - spot.width);
        for piece in 0..spot.cells {
            let place = |bits: u64| bits >> (piece * spot.width) << spot.shift & whole;
            let (index, kept) = ((spot.start + piece) as usize, whole & !place(all));
            let old = self.cells[index];
            let mark = match (value.mark, old.mark) {
                (_, Mark::ADDRESS) | (Mark::ADDRESS, _) if kept != 0 => self.ledger.derived(Mark::ADDRESS).mark,
                (Mark::CLEAN, old) if kept != 0 && self.ledger.reason(old).is_some() => old,
                (Mark::CLEAN, old) => self.ledger.partial(self.ledger.unset_bits(old) & kept | place(unset)),
                (mark, _) => mark,
            };
            let value = if kept == 0 { value } else { Cell::new(value.bits) };
            self.cells[index] = Cell { bits: old.bits & kept | place(value.bits), mark, ..value };
        }
    }

    pub(super) fn load_raw(&mut self, dst: Slot, address: u64, raw: &Raw) -> Result<(), Stop> {
        for (dst, scalar) in (dst..).zip(&raw.scalars) {
            let spot = self.reach(address, scalar, raw.via, Access::Read)?;
            let cell = self.read_raw(spot, scalar)?;
            self.set(dst, cell);
        }
        Ok(())
    }

    pub(super) fn store_raw(&mut self, src: Slot, address: u64, raw: &Raw) -> Result<(), Stop> {
        for (src, scalar) in (src..).zip(&raw.scalars) {
            let spot = self.reach(address, scalar, raw.via, Access::Write)?;
            self.write_raw(spot, scalar, self.get(src));
        }
        Ok(())
    }

    /// Finds a scalar, and holds the access to every rule.
    pub(super) fn reach(
        &mut self,
        address: u64,
        scalar: &RawScalar,
        via: Option<Via>,
        access: Access,
    ) -> Result<Spot, Stop> {
        self.steps += 2;
        let spot = self.spot(address, scalar)?;
        self.touch(spot.start, spot.cells, access)?;
        if let Some(via) = via {
            (spot.start..spot.start + spot.cells).try_for_each(|cell| self.restrict(cell, via, access.writes()))?;
        }
        Ok(spot)
    }

    /// Two live pointer variables, neither based on the other, may not reach one cell if either writes it.
    fn restrict(&mut self, cell: u32, via: Via, wrote: bool) -> Result<(), Stop> {
        let variable = self.thread.area + via.variable;
        let (variable, origin) = ((variable, self.lives_at(variable)), self.cells[variable as usize].history);
        let mut grant = Grant { variable, origin, is_aliased: via.is_aliased, wrote, op: self.ledger.at };
        if let Some(&last) = self.thread.restricted.get(&cell)
            && self.lives_at(last.variable.0) == last.variable.1
        {
            if last.variable == variable {
                grant.wrote |= last.wrote;
            } else if last.origin != origin && (last.wrote || wrote) && !(last.is_aliased && via.is_aliased) {
                let [first, second, place] = [last.variable.0, variable.0, cell].map(|cell| self.name(cell));
                let detail = format!("{second} and {first} both reach {place}, and they are not `vk::aliased_pointer`");
                let stop = self.ledger.stop(Undefined::RestrictOverlap, detail);
                return Err(stop.with_note(self.ledger.span_of(last.op), "the other access is here"));
            }
        }
        self.thread.restricted.insert(cell, grant);
        Ok(())
    }
}
