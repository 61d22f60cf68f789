//! The memory that invocations share: buffers, images, device memory and group variables.

use super::cell::Cell;
use super::code::{Ordered, Program, Space};
use super::race::{Conflict, History, Moment, Touch};
use super::{Halt, trap};
use crate::dispatch::number;
use crate::module::Module;
use crate::{Dispatch, ExecutionError, Memory, Sampler, Shape, TrapKind};

/// Races are tracked in this many units of memory in all, which bounds the cost; further buffers go unwatched.
const MAX_WATCHED_UNITS: usize = 1 << 21;

/// Where a checked pointer leads.
#[derive(Clone, Copy)]
pub(super) enum Place {
    /// A cell of a group variable that ends before the cell `end`.
    Shared {
        cell: usize,
        end: usize,
    },
    Bytes {
        buffer: usize,
        offset: usize,
        watched: bool,
    },
}

impl Place {
    /// Further on, in the place's own unit.
    #[inline]
    pub fn advanced(self, by: u32) -> Self {
        match self {
            Self::Shared { cell, end } => Self::Shared { cell: cell + by as usize, end },
            Self::Bytes { buffer, offset, watched } => Self::Bytes { buffer, offset: offset + by as usize, watched },
        }
    }
}

pub(super) struct Storage<'a> {
    module: &'a Module,
    program: &'a Program,
    pub dispatch: &'a Dispatch,
    /// The resources, the push constants, then device memory.
    pub buffers: Vec<Memory>,
    /// By buffer; empty until it is first watched.
    histories: Vec<Vec<History>>,
    units_left: usize,
    /// The smallest unit that is accessed alone is `1 << unit_shift` bytes.
    unit_shift: u32,
    shared: Vec<Cell>,
    shared_history: Vec<History>,
    group: u32,
    pub invocation: u32,
    shared_barriers: u32,
    buffer_barriers: u32,
    /// Off for a lone invocation, and once atomics and fences may have ordered accesses in ways that are not tracked.
    pub watching: bool,
    /// Whether two writes that race leave an undefined value, and do not end the run.
    pub is_lenient: bool,
    /// The gravest conflict that did not end the run, since it was last taken.
    pub conflict: Conflict,
}

impl<'a> Storage<'a> {
    pub fn new(module: &'a Module, program: &'a Program, dispatch: &'a Dispatch, watching: bool) -> Self {
        let contents = dispatch.resources.iter().map(|resource| &resource.bytes);
        let contents = contents.chain([&dispatch.push_constants]).chain(&dispatch.device_memory);
        let buffers: Vec<_> =
            contents.map(|bytes| Memory { bytes: bytes.clone(), undefined: vec![0; bytes.len()] }).collect();
        let narrow_texels = |shape| matches!(shape, Shape::Texels(texels) if texels.component.size() < 4);
        let narrow = program.has_narrow_scalars || dispatch.resources.iter().any(|each| narrow_texels(each.shape));
        Self {
            module,
            program,
            dispatch,
            histories: vec![Vec::new(); buffers.len()],
            buffers,
            units_left: MAX_WATCHED_UNITS,
            unit_shift: if narrow { 0 } else { 2 },
            shared: Vec::new(),
            shared_history: Vec::new(),
            group: 0,
            invocation: 0,
            shared_barriers: 0,
            buffer_barriers: 0,
            watching,
            is_lenient: false,
            conflict: Conflict::None,
        }
    }

    pub fn start_group(&mut self) {
        self.group = (self.group + 1) % (1 << 31);
        self.shared.clone_from(&self.program.shared);
        self.shared_history.clear();
        self.shared_history.resize(self.shared.len(), History::EMPTY);
    }

    pub fn pass_barrier(&mut self, ordered: Ordered) {
        self.shared_barriers = self.shared_barriers.wrapping_add(ordered.shared.into());
        self.buffer_barriers = self.buffer_barriers.wrapping_add(ordered.buffers.into());
    }

    /// The index of the object that a pointer numbers, and the offset into it.
    #[inline]
    pub fn follow(&self, pointer: Cell) -> Result<(usize, usize), Halt> {
        match pointer.defined() {
            Some(bits) if bits >> 32 != 0 => Ok(((bits >> 32) as usize - 1, bits as u32 as usize)),
            _ => Err(self.unusable(pointer)),
        }
    }

    #[cold]
    fn unusable(&self, pointer: Cell) -> Halt {
        match pointer.strayed_at().filter(|&(chain, _)| chain < self.module.len()) {
            Some((chain, index)) => {
                trap(TrapKind::OutOfBounds, format!("index {index} is out of bounds in {}", self.module.at(chain)))
            }
            None if pointer.undefined != 0 => trap(TrapKind::UndefinedValue, "the address is undefined"),
            None => trap(TrapKind::BadAddress, format!("the address {:#x} is null or next to it", pointer.bits)),
        }
    }

    /// Follows a pointer that is not in [`Space::Registers`].
    #[inline]
    pub fn locate(&self, pointer: Cell, space: Space, writing: bool) -> Result<Place, Halt> {
        let (object, offset) = self.follow(pointer)?;
        let place = match space {
            Space::Registers => None,
            Space::Shared => (self.program.shared_variables.get(object))
                .map(|variable| Place::Shared { cell: variable.start + offset, end: variable.end }),
            Space::Device => (object < self.dispatch.device_memory.len()).then(|| Place::Bytes {
                buffer: self.dispatch.resources.len() + 1 + object,
                offset,
                watched: true,
            }),
            Space::Bindings => match self.program.bindings.get(object) {
                Some(binding) if binding.read_only && writing => {
                    return Err(trap(TrapKind::ReadOnlyStore, "the resource is read-only"));
                }
                Some(binding) => {
                    let buffer = binding.buffer.ok_or_else(|| missing(binding.slot))?;
                    Some(Place::Bytes { buffer, offset, watched: !binding.read_only })
                }
                None => None,
            },
        };
        place.ok_or_else(|| trap(TrapKind::BadAddress, format!("no memory lies at {:#x}", pointer.bits)))
    }

    /// The one that the handle of a sampled image names.
    pub fn sampler(&self, handle: Cell) -> Result<Sampler, Halt> {
        let (image, own) = self.follow(handle)?;
        let binding = self.program.bindings.get(own.checked_sub(1).unwrap_or(image));
        let binding = binding.ok_or_else(|| trap(TrapKind::BadAddress, "the handle has no sampler"))?;
        match binding.sampler.map(|index| self.dispatch.resources[index].shape) {
            Some(Shape::Sampler(sampler)) => Ok(sampler),
            _ => Err(missing(binding.slot)),
        }
    }

    /// Reads a scalar of `size` bytes, which is undefined if another invocation may be writing it.
    #[inline]
    pub fn read(&mut self, place: Place, size: usize, touch: Touch) -> Result<Cell, Halt> {
        if self.touch(place, size, touch)? == Conflict::ReadWritten {
            return Ok(Cell::UNDEFINED);
        }
        Ok(match place {
            Place::Shared { cell, .. } => self.shared[cell],
            Place::Bytes { buffer, offset, .. } => {
                let Memory { bytes, undefined } = &self.buffers[buffer];
                Cell {
                    bits: number(&bytes[offset..offset + size]),
                    undefined: number(&undefined[offset..offset + size]),
                }
            }
        })
    }

    #[inline]
    pub fn write(&mut self, place: Place, size: usize, mut value: Cell, touch: Touch) -> Result<(), Halt> {
        if self.touch(place, size, touch)? == Conflict::TwoWrites {
            if !self.is_lenient {
                return Err(trap(
                    TrapKind::DataRace,
                    "another invocation writes the same memory, and nothing orders them",
                ));
            }
            value = Cell::UNDEFINED;
        }
        match place {
            Place::Shared { cell, .. } => self.shared[cell] = value,
            Place::Bytes { buffer, offset, .. } => {
                let Memory { bytes, undefined } = &mut self.buffers[buffer];
                bytes[offset..offset + size].copy_from_slice(&value.bits.to_le_bytes()[..size]);
                undefined[offset..offset + size].copy_from_slice(&value.undefined.to_le_bytes()[..size]);
            }
        }
        Ok(())
    }

    /// Checks the bounds of an access and enters it in the history.
    #[inline]
    fn touch(&mut self, place: Place, size: usize, touch: Touch) -> Result<Conflict, Halt> {
        let at = |barriers| Moment { group: self.group, invocation: self.invocation, barriers };
        let conflict = match place {
            Place::Shared { cell, end } if cell >= end => {
                return Err(trap(TrapKind::OutOfBounds, "the access lies outside its group variable"));
            }
            Place::Bytes { buffer, offset, .. } if offset + size > self.buffers[buffer].bytes.len() => {
                return Err(past_end(offset, size, self.buffers[buffer].bytes.len()));
            }
            Place::Shared { cell, .. } if self.watching => {
                let now = at(self.shared_barriers);
                self.shared_history[cell].record(touch, now)
            }
            Place::Bytes { buffer, offset, watched: true } if self.watching => {
                let now = at(self.buffer_barriers);
                let units = offset >> self.unit_shift..((offset + size - 1) >> self.unit_shift) + 1;
                let units = self.history(buffer).get_mut(units).unwrap_or_default();
                units.iter_mut().fold(Conflict::None, |gravest, unit| gravest.max(unit.record(touch, now)))
            }
            _ => Conflict::None,
        };
        self.conflict = self.conflict.max(conflict);
        Ok(conflict)
    }

    #[inline]
    fn history(&mut self, buffer: usize) -> &mut [History] {
        let units = (self.buffers[buffer].bytes.len() >> self.unit_shift) + 1;
        if self.histories[buffer].is_empty() && units <= self.units_left {
            self.units_left -= units;
            self.histories[buffer] = vec![History::EMPTY; units];
        }
        &mut self.histories[buffer]
    }
}

#[cold]
fn past_end(offset: usize, size: usize, length: usize) -> Halt {
    trap(TrapKind::OutOfBounds, format!("{size} bytes at offset {offset} lie outside a buffer of {length} bytes"))
}

#[cold]
fn missing(slot: crate::Slot) -> Halt {
    let crate::Slot { set, binding, index } = slot;
    ExecutionError::Mismatch(format!(
        "no resource of the right shape is at set {set}, binding {binding}, index {index}"
    ))
    .into()
}
