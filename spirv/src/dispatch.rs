//! What goes into a run and what comes out, alike for the executor and the Vulkan runner.
//!
//! All memory is little-endian bytes. Nothing here knows an HLSL type: packing is the caller's job.

use serde::{Deserialize, Serialize};

/// One run of one entry point.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
        }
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

/// A buffer or an image with its contents.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Resource {
    pub slot: Slot,
    pub shape: Shape,
    pub bytes: Vec<u8>,
}

/// How a resource's bytes are read. The module says whether it is uniform or storage, and an image's dimensions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Shape {
    Buffer,
    Texels(Texels),
}

/// A texel buffer or an image. Texels are dense: component first, then x, y and z.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Texels {
    /// Width, height and depth; 1 for a dimension that it lacks. The layers of an arrayed image take the next one.
    pub extent: [u32; 3],
    pub component: Component,
    /// 1 to 4.
    pub components: u32,
}

/// The type in which one component of a texel is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Component {
    I16,
    U16,
    F16,
    I32,
    U32,
    F32,
    I64,
    U64,
    F64,
}

impl Component {
    /// Its size in bytes.
    pub fn size(self) -> usize {
        match self {
            Self::I16 | Self::U16 | Self::F16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }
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
    /// A load that raced with a store. That is harmless in itself, but explains undefined bits in the memory.
    pub racing_read: Option<String>,
}
