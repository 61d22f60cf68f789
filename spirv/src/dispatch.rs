//! What goes into a run and what comes out, alike for the executor and the Vulkan runner.
//!
//! All memory is little-endian bytes. Nothing here knows an HLSL type: packing is the caller's job.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Sampler, Texels, Trap};

/// One run of one entry point.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dispatch {
    /// The entry point's name. Without one, the module's first entry point runs.
    pub entry: Option<String>,
    /// Workgroup counts. Vertex and fragment entry points run once, whatever these are.
    pub groups: [u32; 3],
    /// Resources that the module does not declare are allowed, and come back unchanged.
    pub resources: Vec<Resource>,
    pub push_constants: Vec<u8>,
    /// Memory reached by device address: region `i` starts at [`device_address`]`(i)`.
    pub device_memory: Vec<Vec<u8>>,
    /// Every place that holds a device address at the start. Only the Vulkan runner reads this, to relocate them.
    pub addresses: Vec<AddressSite>,
    /// Vertex and fragment inputs. One that is not listed reads as zero.
    pub inputs: Vec<StageValue>,
    /// The inputs that differ in the other fragments of the quad, which are helpers: right, below, and diagonal.
    pub neighbours: [Vec<StageValue>; 3],
    /// Lanes in a subgroup: a power of two from 4 to 128.
    pub wave_size: u32,
    /// The id of a specialisation constant, with its bits.
    pub specializations: Vec<(u32, u64)>,
}

impl Default for Dispatch {
    fn default() -> Self {
        Self {
            entry: None,
            groups: [1; 3],
            resources: Vec::new(),
            push_constants: Vec::new(),
            device_memory: Vec::new(),
            addresses: Vec::new(),
            inputs: Vec::new(),
            neighbours: Default::default(),
            wave_size: 32,
            specializations: Vec::new(),
        }
    }
}

impl Dispatch {
    /// The bits of one scalar of an input, in one lane of the quad.
    pub(crate) fn input(&self, lane: usize, slot: Option<StageSlot>, index: usize) -> u64 {
        let own = lane.checked_sub(1).and_then(|at| self.neighbours.get(at));
        let given = own.into_iter().flatten().chain(&self.inputs).find(|input| Some(input.slot) == slot);
        given.and_then(|input| input.scalars.get(index)).copied().unwrap_or(0)
    }
}

/// The address at which a region of [`Dispatch::device_memory`] starts.
pub const fn device_address(region: usize) -> u64 {
    (region as u64 + 1) << 32
}

/// Where a descriptor is bound.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Slot {
    pub set: u32,
    pub binding: u32,
    /// The element of a descriptor array, counted row by row if it has several dimensions; otherwise 0.
    pub index: u32,
}

/// A sampler, or a buffer or an image with its contents.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Resource {
    pub slot: Slot,
    pub shape: Shape,
    pub usage: Usage,
    pub bytes: Vec<u8>,
}

/// How a resource's bytes are read. The module says whether it is uniform or storage, and an image's dimensions.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Shape {
    Buffer,
    Texels(Texels),
    /// It has no bytes. That of a combined image and sampler is in the image's slot.
    Sampler(Sampler),
}

/// What the source may do with a resource. It tells apart those of one shape in one slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Usage {
    Uniform,
    ReadOnly,
    Writable,
}

/// One run of bytes in a [`Dispatch`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Region {
    /// An index into [`Dispatch::resources`].
    Resource(usize),
    PushConstants,
    /// An index into [`Dispatch::device_memory`].
    Device(usize),
}

/// Eight bytes that hold a device address, or null.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AddressSite {
    pub region: Region,
    pub offset: usize,
}

/// Names a stage input or output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum StageSlot {
    /// One scalar or vector. Each array element, matrix column and struct member has a location of its own.
    Location(u32),
    /// A builtin, by its SPIR-V number, with all its scalars.
    BuiltIn(u32),
}

/// A stage input: the bits of each scalar, zero-extended; 0 or 1 for a bool.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StageValue {
    pub slot: StageSlot,
    pub scalars: Vec<u64>,
}

/// A stage output: the bits of each scalar, or `None` where it is undefined or was never written.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StageOutput {
    pub slot: StageSlot,
    pub scalars: Vec<Option<u64>>,
}

impl StageOutput {
    /// From scalars, each with its slot and its index there. Sorted by slot.
    pub(crate) fn gather(all: impl Iterator<Item = (StageSlot, usize, Option<u64>)>) -> Vec<Self> {
        let mut by_slot = BTreeMap::<StageSlot, Vec<Option<u64>>>::new();
        for (slot, index, bits) in all {
            let scalars = by_slot.entry(slot).or_default();
            scalars.resize(scalars.len().max(index + 1), None);
            scalars[index] = bits;
        }
        by_slot.into_iter().map(|(slot, scalars)| Self { slot, scalars }).collect()
    }
}

/// Memory after a run.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Memory {
    pub bytes: Vec<u8>,
    /// As long as `bytes`: a set bit marks the same bit there as undefined. A driver never sets one.
    pub undefined: Vec<u8>,
}

/// What a run left behind.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outcome {
    /// In the order of [`Dispatch::resources`].
    pub resources: Vec<Memory>,
    /// In the order of [`Dispatch::device_memory`].
    pub device_memory: Vec<Memory>,
    /// Sorted by slot.
    pub outputs: Vec<StageOutput>,
    /// Whether the fragment was killed or demoted.
    pub discarded: bool,
    /// A load that raced with a store, or in a lenient run a store. That explains undefined bits in the memory.
    pub racing_read: Option<String>,
    /// The first that a lenient run went on from.
    #[serde(skip)]
    pub trap: Option<Box<Trap>>,
}

/// Up to eight bytes of memory.
#[inline]
pub(crate) fn number(bytes: &[u8]) -> u64 {
    match *bytes {
        [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
        _ => bytes.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte)),
    }
}
