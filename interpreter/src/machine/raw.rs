//! Loads and stores of raw memory, where a scalar of any type may lie at any aligned byte.

use hlslsmith_hlsl::types::Scalar;

use super::Machine;
use super::race::Access;
use crate::cell::{Cell, Mark};
use crate::code::{Raw, RawScalar, Slot, Via};
use crate::map::RAW_BYTES;
use crate::number::{self, Bounds, Estimate, mask};
use crate::{Avoided, Stop, Undefined};

const CELL_BITS: u32 = RAW_BYTES * 8;
const CELL_MASK: u64 = (1 << CELL_BITS) - 1;

/// The cells that one scalar lies in.
#[derive(Clone, Copy)]
pub(super) struct Spot {
    pub start: u32,
    pub cells: u32,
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
        let Some(&block) = self.map.blocks.get(object).filter(|block| block.is_raw) else {
            return Err(self.ledger.stop(Undefined::OutOfBounds, "the address lies outside its memory"));
        };
        let size = u64::from(block.cells) * u64::from(RAW_BYTES);
        if offset + u64::from(bytes) > size {
            let name = &self.case.objects[object].name;
            let detail = format!("{bytes} bytes at offset {offset} are not inside `{name}`, which has {size}");
            return Err(self.ledger.stop(Undefined::OutOfBounds, detail));
        }
        self.require_aligned(offset, bytes)?;
        Ok(Spot { start: block.start + offset as u32 / RAW_BYTES, cells: bytes / RAW_BYTES })
    }

    /// The scalar at `spot` as it lies there, and which of its bits hold no value.
    pub(super) fn gather(&mut self, spot: Spot, scalar: Scalar) -> (Cell, u64) {
        let first = self.cells[spot.start as usize];
        let (mut bits, mut unset, mut marks) = (0, 0, (Mark::ADDRESS, Mark::CLEAN));
        for piece in 0..spot.cells {
            let cell = self.cells[(spot.start + piece) as usize];
            let holes = if cell.mark.is_clean() { 0 } else { self.ledger.unset_bits(cell.mark) & CELL_MASK };
            let mark = if holes == 0 { cell.mark } else { Mark::CLEAN };
            bits |= cell.bits << (piece * CELL_BITS);
            unset |= holes << (piece * CELL_BITS);
            marks = (marks.0.min(mark), marks.1.max(mark));
        }
        let float = marks.1.float();
        let is_one_float = |float: Scalar| {
            let mut pieces = self.cells[spot.start as usize..][..spot.cells as usize].iter();
            float.bits() == scalar.bits()
                && pieces.all(|piece| (piece.mark, piece.bounds) == (first.mark, first.bounds))
                && Estimate::of(float, Cell { bits, ..first }).bounds().contains(number::decode(float, bits))
        };
        let cell = match marks {
            _ if float.is_some_and(is_one_float) => Cell { bits, ..first },
            // Parts of inexact floats are read as a float of which nothing is known.
            _ if float.is_some() => {
                let any = Estimate::new(Scalar::F64, 0.0, Bounds::ANY).cell();
                Cell {
                    bits,
                    mark: Mark::inexact([Scalar::F16, Scalar::F32, Scalar::F64][scalar.bytes() as usize / 4]),
                    ..any
                }
            }
            (Mark::CLEAN, Mark::ADDRESS) => self.ledger.derived(Mark::ADDRESS),
            (_, mark) => Cell { bits, mark, exponent: if scalar.is_float() { first.exponent } else { 0 }, ..first },
        };
        (cell, unset)
    }

    pub(super) fn read_raw(&mut self, spot: Spot, scalar: &RawScalar) -> Result<Cell, Stop> {
        let (mut cell, unset) = self.gather(spot, scalar.scalar);
        if scalar.scalar == Scalar::Bool || scalar.used & mask(scalar.scalar) != mask(scalar.scalar) {
            cell = self.ledger.pinned(cell);
        }
        match unset & scalar.used {
            0 if scalar.scalar == Scalar::Bool && cell.mark.is_clean() => Ok(Cell::new((cell.bits != 0).into())),
            0 => Ok(Cell { bits: cell.bits & scalar.used, ..cell }),
            unset if scalar.scalar.is_float() && unset == sign_bit(scalar.scalar) && cell.bits & !unset == 0 => {
                Ok(number::computed_zero(cell.bits))
            }
            // The sign of a computed zero that was stored as a float.
            unset if unset & !0x8000_8000_8000_8000 == 0 => {
                self.ledger.avoid(Avoided::SignedZero);
                Ok(cell)
            }
            _ if self.tolerates_undefined() => Ok(self.no_value()),
            _ => Err(self.unset(spot.start)),
        }
    }

    pub(super) fn write_raw(&mut self, spot: Spot, scalar: &RawScalar, value: Cell) {
        let all = u64::MAX >> (64 - scalar.scalar.bits());
        let is_loose =
            scalar.scalar.is_float() && value.mark.is_clean() && number::is_computed_zero(scalar.scalar, value);
        let unset = if is_loose { sign_bit(scalar.scalar) } else { all & !scalar.used };
        for piece in 0..spot.cells {
            let [bits, unset] = [value.bits, unset].map(|bits| bits >> (piece * CELL_BITS) & CELL_MASK);
            let mark = if value.mark.is_clean() { self.ledger.partial(unset) } else { value.mark };
            self.cells[(spot.start + piece) as usize] = Cell { bits, mark, ..value };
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
