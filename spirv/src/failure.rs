//! How a run is bounded, and the ways in which it can end without a result.

use std::fmt;

use serde::{Deserialize, Serialize};
use thiserror::Error;

/// An instruction of a module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Position {
    /// Counted from 0; indexes the result of [`disassemble`](crate::disassemble).
    pub index: usize,
    /// Such as `OpStore`.
    pub opcode: String,
    /// The instruction as assembly.
    pub text: String,
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "instruction {}: {}", self.index, self.text)
    }
}

/// The executor's limits and schedule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    /// Steps over all invocations. An instruction is one step, or one for every few scalars that it moves.
    pub max_steps: u64,
    /// Bytes of values, variables and tables.
    pub max_memory: u64,
    /// Runs groups and invocations last to first. A module free of races gives the same result either way.
    pub reverse: bool,
    /// Lets racing accesses happen in the order in which they run, for a source that has such races itself.
    pub ignore_races: bool,
    /// Goes on from undefined behaviour, for a source that may have some. A load that is out of bounds and a race give
    /// undefined values, a store that is out of bounds is dropped, and any other trap ends only its invocation.
    pub is_lenient: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { max_steps: 200_000_000, max_memory: 512 << 20, reverse: false, ignore_races: false, is_lenient: false }
    }
}

/// Why the executor gave no result.
#[derive(Clone, Debug, PartialEq, Eq, Error)]
pub enum ExecutionError {
    /// The module did something undefined.
    #[error("{0}")]
    Trap(Box<Trap>),
    /// The executor lacks the named instruction, type or builtin.
    #[error("the executor does not support {0}")]
    Unsupported(String),
    #[error("the module exceeds {0}")]
    Limit(Limit),
    /// The module makes no sense; [`validate`](crate::validate) usually says more.
    #[error("malformed module: {0}")]
    Malformed(String),
    /// The module uses a descriptor or an entry point that the dispatch lacks, or has in another shape.
    #[error("the dispatch does not fit the module: {0}")]
    Mismatch(String),
}

/// A limit of [`Options`], with its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Error)]
pub enum Limit {
    #[error("the step limit of {0}")]
    Steps(u64),
    #[error("the memory limit of {0} bytes")]
    Memory(u64),
}

/// Undefined behaviour, caught as it happened.
#[derive(Clone, Debug, PartialEq, Eq, Error)]
#[error("{}: {detail} (group {group:?}, invocation {invocation}, {position})", kind.name())]
pub struct Trap {
    pub kind: TrapKind,
    pub detail: String,
    pub position: Position,
    pub group: [u32; 3],
    /// The local invocation index.
    pub invocation: u32,
}

/// The kinds of undefined behaviour that the executor catches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TrapKind {
    OutOfBounds,
    /// An undefined value decided a branch, an address or an atomic.
    UndefinedValue,
    /// A null or wild pointer was used.
    BadAddress,
    /// An address is not aligned as its access says, or as its scalars need.
    Misaligned,
    ReadOnlyStore,
    DivergentBarrier,
    DataRace,
    Unreachable,
}

impl TrapKind {
    /// A stable name, fit for a signature.
    pub fn name(self) -> &'static str {
        match self {
            Self::OutOfBounds => "out-of-bounds",
            Self::UndefinedValue => "undefined-value",
            Self::BadAddress => "bad-address",
            Self::Misaligned => "misaligned",
            Self::ReadOnlyStore => "read-only-store",
            Self::DivergentBarrier => "divergent-barrier",
            Self::DataRace => "data-race",
            Self::Unreachable => "unreachable",
        }
    }
}

/// Why a driver gave no result.
#[derive(Clone, Debug, PartialEq, Eq, Error, Serialize, Deserialize)]
pub enum VulkanError {
    /// There is no loader or no device.
    #[error("Vulkan is not available: {0}")]
    Unavailable(String),
    /// The device or the runner lacks the named feature.
    #[error("the Vulkan runner does not support {0}")]
    Unsupported(String),
    /// The device's subgroups have this size, and cannot have the dispatch's.
    #[error("the device's waves have {0} lanes")]
    WaveSize(u32),
    /// The module is invalid, the dispatch does not fit it, or a call failed.
    #[error("the Vulkan run failed: {0}")]
    Failed(String),
}
