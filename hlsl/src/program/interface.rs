//! What an application and the neighbouring stages see of each entry point.

use spirv::{BuiltIn, ExecutionMode};

use crate::library::Point;
use crate::stage::Stage;

#[derive(Clone, Debug)]
pub struct EntryPoint {
    pub name: String,
    pub stage: Stage,
    /// `numthreads`.
    pub threads: Option<[u32; 3]>,
    /// What its attributes and parameters ask for, each with its operand if it has one.
    pub modes: Vec<(ExecutionMode, Option<u32>)>,
    pub ports: Vec<Port>,
}

/// An input or output that is no struct.
#[derive(Clone, Debug)]
pub struct Port {
    /// As it is written. A member that inherits one has its own index at the end.
    pub semantic: String,
    /// Its semantic is that of a struct around it. Compilers differ in how they count on from there.
    pub is_inherited: bool,
    pub point: Point,
    pub slot: Slot,
    pub interpolation: Interpolation,
    pub is_precise: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    BuiltIn(BuiltIn),
    Location {
        /// `None` where DXC documents no rule.
        location: Option<u32>,
        /// The source gives the number, so that every compiler must use it.
        is_written: bool,
        /// `[[vk::index]]`.
        index: u32,
    },
}

/// It only has a meaning for an input of a pixel shader.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Interpolation {
    pub is_flat: bool,
    pub no_perspective: bool,
    pub at_centroid: bool,
    pub at_sample: bool,
}
