//! From the case's objects to cells, and back.

use hlslsmith_hlsl::case::{Home, Object, Stored, region_layout};
use hlslsmith_hlsl::types::Scalar;

use super::Machine;
use crate::cell::{Cell, Mark};
use crate::code::RawScalar;
use crate::map::raw_scalars;
use crate::{Final, Stop, Undefined};

impl Machine<'_> {
    /// Where each scalar of a raw object lies.
    fn raw_scalars(&self, object: &Object) -> impl Iterator<Item = RawScalar> + use<> {
        let (layout, stride) = region_layout(&self.case.program, object.ty);
        let scalars = raw_scalars(&self.case.program.types, object.ty, &layout);
        (0..object.initial.len()).map(move |index| {
            let (element, scalar) = ((index / scalars.len()) as u32, scalars[index % scalars.len()]);
            RawScalar { offset: element * stride + scalar.offset, used: u64::MAX, ..scalar }
        })
    }

    pub(super) fn initialise(&mut self) -> Result<(), Stop> {
        for (at, (object, block)) in self.case.objects.iter().zip(&self.map.blocks).enumerate() {
            let cell = |index: usize| match object.addresses.binary_search(&index) {
                // Each pointer that is given has an origin of its own.
                Ok(_) => Cell {
                    history: block.start + index as u32 + 1,
                    ..Cell::marked(object.initial[index], Mark::ADDRESS)
                },
                Err(_) => Cell::new(object.initial[index]),
            };
            match object.home {
                Home::Global(_) if object.writable => {}
                _ if block.is_raw => {
                    for (index, scalar) in self.raw_scalars(object).enumerate() {
                        let spot = self.spot((at as u64) << 32, &scalar)?;
                        self.write_raw(spot, &scalar, cell(index));
                    }
                }
                _ => {
                    let cells = &mut self.cells[block.start as usize..][..block.cells as usize];
                    cells.iter_mut().zip(&object.initial).for_each(|(cell, &bits)| *cell = Cell::new(bits));
                    object.addresses.iter().for_each(|&index| cells[index] = cell(index));
                }
            }
        }
        Ok(())
    }

    pub(super) fn finals(&mut self) -> Result<Vec<Vec<Final>>, Stop> {
        (0..self.case.objects.len()).map(|at| self.finals_of(at)).collect()
    }

    fn finals_of(&mut self, at: usize) -> Result<Vec<Final>, Stop> {
        let (object, block) = (&self.case.objects[at], self.map.blocks[at]);
        let mut raw = block.is_raw.then(|| self.raw_scalars(object));
        let is_dropped = self.discarded && object.writable && matches!(object.home, Home::Global(_));
        let mut finals = Vec::with_capacity(object.initial.len());
        for (index, stored) in (0..object.initial.len()).zip(object.stored(&self.case.program.types)) {
            let (cell, unset) = match raw.as_mut().and_then(Iterator::next) {
                _ if is_dropped => (Cell::new(0), u64::MAX),
                Some(scalar) => self.gather(self.spot((at as u64) << 32, &scalar)?, stored.scalar),
                None => {
                    let cell = self.cells[block.start as usize + index];
                    (cell, if cell.mark.is_clean() { 0 } else { self.ledger.unset_bits(cell.mark) })
                }
            };
            if !cell.mark.is_clean() {
                self.check_output(at, index, stored, cell.mark)?;
            }
            let meaningful = stored.fields.unwrap_or(u64::MAX >> (64 - stored.scalar.bits())) & !unset;
            finals.push(Final { bits: cell.bits & meaningful, meaningful, is_address: cell.mark == Mark::ADDRESS });
        }
        Ok(finals)
    }

    /// An output may hold a whole address, but no part of one and no unspecified value.
    fn check_output(&self, at: usize, index: usize, stored: Stored, mark: Mark) -> Result<(), Stop> {
        let object = &self.case.objects[at];
        let is_whole = matches!(stored.scalar, Scalar::U64 | Scalar::I64)
            || (self.map.blocks[at].is_raw && matches!(object.home, Home::Descriptor(..)));
        let mut stop = match self.ledger.reason(mark) {
            Some(stop) => stop.clone(),
            None if mark == Mark::ADDRESS && !is_whole => Stop::new(
                Undefined::AddressBits,
                self.declaration(object),
                "a part of an address depends on the driver",
            ),
            None => return Ok(()),
        };
        let place = object.place(&self.case.program.types, index);
        stop.diagnostic.message += &format!("; the value reaches `{place}`");
        Err(stop)
    }

    fn declaration(&self, object: &Object) -> hlslsmith_hlsl::source::Span {
        match object.home {
            Home::Descriptor(id, _) => self.case.program.descriptors[id].span,
            Home::Global(id) => self.case.program.globals[id].span,
            Home::Region(index) => self.case.header.regions[index as usize].span,
        }
    }
}
