//! What a module declares: its entry points, its descriptors and where their scalars lie.

use crate::{StageSlot, Usage};

/// A module's interface.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reflection {
    pub entry_points: Vec<EntryPoint>,
    /// Descriptors and push constants, in the module's order.
    pub descriptors: Vec<Descriptor>,
    /// The layout of each struct that a device address points to, by the struct's debug name.
    pub device_structs: Vec<(String, Layout)>,
}

/// A shader stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Compute,
    Vertex,
    Fragment,
    Other,
}

/// One `OpEntryPoint`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EntryPoint {
    pub name: String,
    pub stage: Stage,
    /// The workgroup size; 1, 1, 1 where the stage has none.
    pub local_size: [u32; 3],
    pub inputs: Vec<StageVariable>,
    pub outputs: Vec<StageVariable>,
}

/// An Input or Output variable that has a location or is a builtin.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StageVariable {
    /// Its debug name; empty if it has none.
    pub name: String,
    pub slot: StageSlot,
}

/// What a descriptor binds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DescriptorKind {
    UniformBuffer,
    /// The StorageBuffer class, or Uniform with `BufferBlock`.
    StorageBuffer,
    /// Its set and binding are 0.
    PushConstants,
    UniformTexelBuffer,
    StorageTexelBuffer,
    StorageImage,
    SampledImage,
    Sampler,
    CombinedImageSampler,
    InputAttachment,
    /// Acceleration structures and the like.
    Other,
}

/// A resource variable.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Descriptor {
    /// The variable's debug name; empty if it has none, as with glslang's cbuffers.
    pub name: String,
    /// The debug name of its block type; empty if it has none.
    pub type_name: String,
    pub set: u32,
    pub binding: u32,
    pub kind: DescriptorKind,
    pub usage: Usage,
    /// How many descriptors it takes: 1 unless it is an array, `None` for a runtime array.
    pub count: Option<u32>,
    /// Empty for images.
    pub layout: Layout,
}

/// Where the scalars of a block lie.
///
/// Scalars come in the module's own order: members, then elements, matrices SPIR-V column by column (which is HLSL
/// row by row for DXC, glslang and Slang). Padding members, such as Clang's, are listed like any other.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Layout {
    /// All scalars; of a runtime array, those of its first element.
    pub scalars: Vec<Scalar>,
    /// The stride of the runtime array that ends the block.
    pub stride: Option<u32>,
    /// Whether `scalars` stops short, at 65,536.
    pub truncated: bool,
}

/// A scalar or a device address in a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Scalar {
    /// In bytes from the start of the block.
    pub offset: u32,
    /// In bytes.
    pub size: u32,
}
