//! Indices, resources and pointers: every address is checked where it is made.
//!
//! A resource is the index of its object. A logical pointer is the index of a cell, with the number of lives that had
//! ended there in its high word.

use hlslsmith_hlsl::case::{Extent, Home, region_address};
use hlslsmith_hlsl::types::Scalar;

use super::Machine;
use crate::cell::{Cell, Mark};
use crate::code::{NULL, Op, Slot};
use crate::number::{integer_value, mask};
use crate::{Stop, Undefined};

/// Sets the origins of pointers made from integers apart from those of pointers given as input.
const FRESH: u32 = 1 << 31;

/// Where definite indices into a resource lead.
enum Element {
    At(u64),
    Outside(Stop),
}

impl Machine<'_> {
    pub(super) fn compute_address(&mut self, op: &Op) -> Result<(), Stop> {
        let (dst, bits) = match *op {
            Op::Index { dst, base, index, scalar, length, stride } => {
                (dst, self.resolve(base) + self.bounded(index, scalar, length)? * u64::from(stride))
            }
            Op::Pick { dst, base, index, scalar, ref offsets } => {
                let index = self.bounded(index, scalar, offsets.len() as u32)?;
                (dst, self.resolve(base) + u64::from(offsets[index as usize]))
            }
            Op::Descriptor { dst, first, count, index } => {
                let overrun = &mut self.uses[first as usize].array_overrun;
                *overrun = overrun_of(*overrun, self.cells[(self.thread.area + index) as usize].bits, count);
                let object = u64::from(first) + self.bounded(index, Scalar::U32, count)?;
                self.uses[object as usize].is_picked = true;
                (dst, object)
            }
            Op::Element { dst, resource, index, rank, stride, spare } => {
                match (self.element(resource, index, rank, stride)?, spare) {
                    (Element::At(position), _) => (dst, position),
                    (Element::Outside(_), Some(spare)) => {
                        let nothing = self.out_of_bounds();
                        self.fill(spare, stride, nothing);
                        (dst, (self.thread.area + spare).into())
                    }
                    (Element::Outside(stop), None) => return Err(stop),
                }
            }
            Op::Counter { dst, resource } => {
                let Home::Descriptor(buffer, position) = self.case.objects[self.object(resource)?].home else {
                    unreachable!("a resource has a descriptor")
                };
                let counter = self.case.program.descriptors[buffer].counter.expect("each buffer of its type has one");
                (dst, (self.map.descriptors[counter.index()].0 + position).into())
            }
            Op::Bytes { dst, resource, offset, alignment } => {
                let offset = self.ledger.definite(self.get(offset), "an address")?;
                self.require_aligned(offset, alignment)?;
                let object = self.object(resource)?;
                // There may be as much as a 4x4 matrix at the offset.
                let (words, overrun) = (self.case.objects[object].initial.len(), &mut self.uses[object].overrun[0]);
                *overrun = overrun_of(*overrun, offset / 4 + 15, words as u32);
                (dst, (object as u64) << 32 | offset)
            }
            Op::This { dst, address } => (dst, self.resolve(address)),
            Op::Pointer { dst, address } => (dst, self.pointer_to(self.resolve(address) as u32)),
            Op::Identify { dst, pointer, .. } if self.ledger.definite(self.get(pointer), "an address")? == NULL => {
                (dst, u32::MAX.into())
            }
            Op::Follow { dst, pointer, count } | Op::Identify { dst, pointer, count } => {
                (dst, self.follow(pointer, count)?.into())
            }
            Op::Neighbour { dst, pointer, ty, distance, scalar } => {
                (dst, self.neighbour(pointer, ty, distance, scalar)?)
            }
            Op::Distance { dst, pointers, ty, scalar } => (dst, self.distance(pointers, ty)? as u64 & mask(scalar)),
            Op::FollowDevice { dst, pointer, alignment } => (dst, self.follow_device(pointer, alignment)?),
            Op::DevicePointer { dst, address, via } => {
                let (address, history) = (self.resolve(address), via.map_or(0, |via| self.get(via).history));
                let bits = region_address((address >> 32) as u32 - self.map.first_region) + u64::from(address as u32);
                self.set(dst, Cell { history, ..Cell::marked(bits, Mark::ADDRESS) });
                return Ok(());
            }
            Op::FreshPointer { dst, src } => {
                self.set(dst, Cell { history: FRESH | self.ledger.at, ..self.get(src) });
                return Ok(());
            }
            Op::Size { dst, resource, count } => return self.size(dst, resource, count),
            _ => unreachable!("the main loop runs every other operation"),
        };
        self.set(dst, Cell::new(bits));
        Ok(())
    }

    /// The bits of a pointer to the cell with this index, which say in which of its lives it was taken.
    pub(super) fn pointer_to(&self, index: u32) -> u64 {
        u64::from(index) | u64::from(self.lives_at(index)) << 32
    }

    pub(super) fn lives_at(&self, index: u32) -> u32 {
        self.lives.get(index as usize).copied().unwrap_or(0)
    }

    #[inline]
    fn bounded(&self, index: Slot, scalar: Scalar, length: u32) -> Result<u64, Stop> {
        let index = integer_value(scalar, self.ledger.definite(self.get(index), "an address")?);
        if index < 0 || index >= length.into() {
            let detail = format!("the index is {index}, and the length {length}");
            return Err(self.ledger.stop(Undefined::OutOfBounds, detail));
        }
        Ok(index as u64)
    }

    pub(super) fn object(&self, resource: Slot) -> Result<usize, Stop> {
        Ok(self.ledger.definite(self.get(resource), "which resource is used")? as usize)
    }

    pub(super) fn out_of_bounds(&mut self) -> Cell {
        self.ledger.unspecified(Undefined::OutOfBounds, "there is no such element")
    }

    /// What was loaded out of bounds may be any number. As an index it may well be in bounds, and so is an error.
    fn element(&mut self, resource: Slot, index: Slot, rank: u8, stride: u32) -> Result<Element, Stop> {
        let object = self.object(resource)?;
        let sides = sides(self.case.objects[object].extent);
        self.uses[object].is_read = true;
        for (axis, &side) in sides.iter().enumerate().take(rank.into()) {
            let index = self.ledger.definite(self.get(index + axis as u32), "an address")?;
            let overrun = &mut self.uses[object].overrun[axis];
            *overrun = overrun_of(*overrun, index, side);
        }
        let element = (0..rank).rev().try_fold(0, |element, axis| {
            let side = sides[usize::from(axis)];
            Ok(element * u64::from(side) + self.bounded(index + u32::from(axis), Scalar::U32, side)?)
        });
        let start = u64::from(self.map.blocks[object].start);
        Ok(element.map_or_else(Element::Outside, |element| Element::At(start + element * u64::from(stride))))
    }

    fn size(&mut self, dst: Slot, resource: Slot, count: u32) -> Result<(), Stop> {
        let object = self.object(resource)?;
        let unit = if self.map.blocks[object].is_raw { 4 } else { 1 };
        for (dst, side) in (dst..dst + count).zip(sides(self.case.objects[object].extent)) {
            self.set(dst, Cell::new((side * unit).into()));
        }
        Ok(())
    }

    pub(super) fn require_aligned(&self, offset: u64, alignment: u32) -> Result<(), Stop> {
        if offset.is_multiple_of(alignment.max(1).into()) {
            return Ok(());
        }
        Err(self.ledger.stop(Undefined::Misaligned, format!("the offset {offset} is not a multiple of {alignment}")))
    }

    pub(super) fn follow(&self, pointer: Slot, count: u32) -> Result<u32, Stop> {
        let pointer = self.ledger.definite(self.get(pointer), "an address")?;
        if pointer == NULL {
            return Err(self.ledger.stop(Undefined::BadAddress, "the pointer is null"));
        }
        let (index, lives) = (pointer as u32, (pointer >> 32) as u32);
        if index as usize + count as usize > self.cells.len() {
            return Err(self.ledger.stop(Undefined::OutOfBounds, "this pointer leads to a smaller value than it says"));
        }
        if count > 0 && self.lives_at(index) != lives {
            let detail = format!("the life of {} has ended since its address was taken", self.name(index));
            return Err(self.ledger.stop(Undefined::DanglingPointer, detail));
        }
        Ok(index)
    }

    fn follow_device(&self, pointer: Slot, alignment: u32) -> Result<u64, Stop> {
        let pointer = self.get(pointer);
        if pointer.mark != Mark::ADDRESS {
            let detail = match self.ledger.definite(pointer, "an address")? {
                0 => "the pointer is null".into(),
                bits => format!("{bits:#x} is not derived from the address of any `memory`"),
            };
            return Err(self.ledger.stop(Undefined::BadAddress, detail));
        }
        let (region, offset) = ((pointer.bits >> 32).wrapping_sub(1), pointer.bits & u64::from(u32::MAX));
        if region >= self.case.header.regions.len() as u64 {
            return Err(self.ledger.stop(Undefined::BadAddress, "the address lies outside every `memory`"));
        }
        self.require_aligned(offset, alignment)?;
        Ok((u64::from(self.map.first_region) + region) << 32 | offset)
    }
}

fn sides(extent: Extent) -> [u32; 3] {
    match extent {
        Extent::Single => [1; 3],
        Extent::Elements(count) => [count, 1, 1],
        Extent::Texels(grid) => grid.sides,
    }
}

/// The greater of `known` and `index`, if that is past `length` and is no negative number.
pub(super) fn overrun_of(known: u32, index: u64, length: u32) -> u32 {
    if (u64::from(length)..1 << 31).contains(&index) { known.max(index as u32) } else { known }
}
