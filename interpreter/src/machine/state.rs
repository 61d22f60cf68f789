//! From the case's objects to cells, and back.

use std::ops::Range;

use hlslsmith_hlsl::case::{Home, Object, Stored, region_layout};
use hlslsmith_hlsl::library::Channel;
use hlslsmith_hlsl::options::Stage;
use hlslsmith_hlsl::types::Scalar;

use super::Machine;
use crate::cell::{Cell, Mark};
use crate::code::RawScalar;
use crate::map::raw_scalars;
use crate::number::{Bounds, Estimate, Precision, decode};
use crate::{Final, Gap, Interval, Promise, Stop, StopKind, Undefined};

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
                    if let Channel::Unorm(_) | Channel::Snorm(_) = object.channel {
                        cells.iter_mut().for_each(|cell| *cell = normalised(*cell));
                    }
                }
            }
        }
        Ok(())
    }

    pub(super) fn finals(&mut self) -> Result<Vec<Vec<Final>>, Stop> {
        let is_open = self.case.program.options.stage == Stage::Pixel && self.open.has(0);
        self.open.coverage.leaves_discard_open = is_open;
        self.open.coverage.compared += usize::from(self.discarded && !is_open);
        (0..self.case.objects.len()).map(|at| self.finals_of(at)).collect()
    }

    fn finals_of(&mut self, at: usize) -> Result<Vec<Final>, Stop> {
        let (object, block) = (&self.case.objects[at], self.map.blocks[at]);
        let mut raw = block.is_raw.then(|| self.raw_scalars(object));
        let is_dropped = self.discarded && object.writable && matches!(object.home, Home::Global(_));
        let mut finals = Vec::with_capacity(object.initial.len());
        for (index, stored) in (0..object.initial.len()).zip(object.stored(&self.case.program.types)) {
            let (position, (cell, unset)) = match raw.as_mut().and_then(Iterator::next) {
                Some(scalar) => {
                    let spot = self.spot((at as u64) << 32, &scalar)?;
                    (spot.start..spot.start + spot.cells, self.gather(spot, stored.scalar))
                }
                None => {
                    let position = block.start + index as u32;
                    let cell = if is_dropped { Cell::UNSET } else { self.cells[position as usize] };
                    (
                        position..position + 1,
                        (cell, if cell.mark.is_clean() { 0 } else { self.ledger.unset_bits(cell.mark) }),
                    )
                }
            };
            let meaningful = stored.fields.unwrap_or(u64::MAX >> (64 - stored.scalar.bits())) & !unset;
            let (bits, is_address) = (cell.bits & meaningful, cell.mark == Mark::ADDRESS);
            let mut last = Final { bits, meaningful, is_address, interval: None, promise: Promise::Specification };
            if object.writable && !is_dropped {
                self.qualify(&mut last, (at, index, stored), cell, position)?;
            } else if let Some(float) = cell.mark.float() {
                last.interval = Some(Interval::new(float, Estimate::of(float, cell).bounds()));
            }
            finals.push(last);
        }
        Ok(finals)
    }

    /// Says how sure `last` is, which is the scalar at `index` of the object `at`, and lies in `cell` at `position`.
    fn qualify(
        &mut self,
        last: &mut Final,
        (at, index, stored): (usize, usize, Stored),
        cell: Cell,
        mut position: Range<u32>,
    ) -> Result<(), Stop> {
        let (object, is_written) = (&self.case.objects[at], position.clone().any(|cell| self.was_written(cell)));
        let (mut is_sure, mut gap) = (!position.any(|cell| self.is_unsure(cell)), None);
        if let Some(float) = cell.mark.float() {
            let interval = Interval::new(float, Estimate::of(float, cell).bounds());
            last.interval = Some(interval).filter(|interval| interval.bounds().is_bounded());
            is_sure &= last.interval.is_some();
            gap = (!interval.is_telling()).then(|| (Gap::Interval, self.declaration(object)));
        } else if !cell.mark.is_clean()
            && let Err(stop) = self.check_output(at, index, stored, cell.mark)
        {
            match stop.kind {
                StopKind::Undefined(kind) if !is_sure || self.case.header.allows_undefined => {
                    (is_sure, gap) = (false, Some((Gap::Undefined(kind), stop.diagnostic.span)));
                }
                _ => return Err(stop),
            }
        }
        if !is_sure {
            let expected = object.expected.get(index).filter(|_| cell.mark.is_number());
            last.promise = match expected.filter(|&&bits| last.meets(stored, bits, object.tolerance)) {
                Some(&bits) => {
                    last.interval = expected_interval(*last, stored, bits, object);
                    gap = None;
                    Promise::Expectation
                }
                None => Promise::Nobody,
            };
        }
        let coverage = &mut self.open.coverage;
        coverage.gap = coverage.gap.or(gap);
        *if gap.is_some() || last.promise == Promise::Nobody {
            &mut coverage.uncompared
        } else {
            &mut coverage.compared
        } += usize::from(is_written);
        Ok(())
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

/// A device turns a fixed-point component into a float by a division, or by a product.
fn normalised(cell: Cell) -> Cell {
    let (number, precision) = (decode(Scalar::F32, cell.bits), Precision::of(Scalar::F32));
    let error = if number.fract() == 0.0 { 0.0 } else { precision.last_place(number) };
    Estimate::new(Scalar::F32, number, Bounds::point(number).widened(|_| error)).cell()
}

/// What passes for a float that only its `expect` line, with these bits, vouches for.
fn expected_interval(last: Final, stored: Stored, bits: u64, object: &Object) -> Option<Interval> {
    let band = stored.scalar.is_float().then(|| Bounds::around(object.tolerance.around(stored.scalar, bits)));
    match band.filter(|band| band.is_bounded() && !band.is_point()) {
        Some(band) => Some(Interval::new(stored.scalar, last.interval.map_or(band, |own| own.bounds().hull(band)))),
        None => last.interval,
    }
}
