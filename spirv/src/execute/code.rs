//! The form in which a module runs: flat operations on one file of registers.
//!
//! SPIR-V has no recursion, so every value and every local variable has registers of its own for the whole run.
//! The decoder guarantees that each register named here exists; only pointers need checking at run time.

use std::ops::Range;

use rspirv::spirv::BuiltIn;

use super::cell::{Cell, Lane, Widths};
use super::progress::Block;
use crate::module::{Class, Image, Numeric, StagePart};
use crate::{ExecutionError, Scalar, Slot};

/// An index into an invocation's registers. Register 0 always holds zero.
pub(super) type Register = u32;

/// An index into [`Program::operations`].
pub(super) type Address = u32;

/// The components of an operand: `step` is 0 for a scalar that stands for all of them.
#[derive(Clone, Copy, Default)]
pub(super) struct Source {
    pub first: Register,
    pub step: u32,
}

impl Source {
    pub fn scalar(first: Register) -> Self {
        Self { first, step: 0 }
    }

    pub fn dense(first: Register) -> Self {
        Self { first, step: 1 }
    }

    #[inline]
    pub fn at(self, component: u32) -> usize {
        (self.first + component * self.step) as usize
    }
}

/// An operation that touches only registers and cannot fail.
pub(super) enum Pure {
    Copy {
        to: Register,
        from: Register,
        count: u32,
    },
    Undefine {
        to: Register,
        count: u32,
    },
    Lanes {
        to: Register,
        count: u32,
        sources: [Source; 4],
        widths: Widths,
        lane: Lane,
    },
    /// The sum of products of floats.
    Dot {
        to: Register,
        a: Source,
        b: Source,
        count: u32,
        width: u32,
    },
    /// The same bits as `count` scalars of another width.
    Repack {
        to: Register,
        from: Register,
        count: u32,
        widths: Widths,
    },
    Extract {
        to: Register,
        vector: Register,
        count: u32,
        index: Register,
    },
    /// Changes one component of the vector at `to`.
    Insert {
        to: Register,
        count: u32,
        value: Register,
        index: Register,
    },
}

/// Which objects a pointer numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Space {
    /// One object, the invocation's registers.
    Registers,
    /// The group's variables, in cells.
    Shared,
    /// [`Program::bindings`], in bytes.
    Bindings,
    /// The regions of device memory, in bytes.
    Device,
}

/// A load or a store.
pub(super) struct Access {
    pub pointer: Register,
    pub value: Register,
    pub space: Space,
    pub count: u32,
    /// For a space of bytes: where [`Program::scalars`] starts to place the value's cells.
    pub scalars: u32,
    /// What the module promises of a device address.
    pub alignment: u32,
}

/// One computed index of an access chain.
pub(super) struct Step {
    pub index: Register,
    pub width: u32,
    pub stride: u32,
    pub allowed: Range<i64>,
    /// Whether it picks among descriptors rather than within one.
    pub across_objects: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Update {
    Load,
    Store,
    Exchange,
    CompareExchange { comparator: Register },
    Combine(Lane),
}

pub(super) struct Atomic {
    pub to: Register,
    pub pointer: Register,
    pub space: Space,
    pub value: Register,
    pub width: u32,
    pub update: Update,
}

/// One texel of an image, and the scalars that the module sees it as.
pub(super) struct Texel {
    pub image: Register,
    pub shape: Image,
    pub coordinate: Register,
    pub coordinate_width: u32,
    /// The level of detail or the sample.
    pub level: Register,
    pub class: Class,
    pub width: u32,
}

/// A use of an image with a sampler. Its operands have 32 bits.
pub(super) struct Lookup {
    pub to: Register,
    pub result: Numeric,
    pub image: Register,
    pub shape: Image,
    pub filtering: Filtering,
    pub coordinate: Register,
    pub coordinates: u32,
    pub reference: Option<Register>,
    pub bias: Option<Register>,
    pub level: Option<Register>,
    pub least: Option<Register>,
    pub gradients: Option<[Register; 2]>,
    pub offset: Option<Register>,
}

#[derive(Clone, Copy)]
pub(super) enum Filtering {
    Sample,
    /// Of this component.
    Gather(Register),
    Detail,
}

/// An operation of several lanes on `count` components of `value`, which gives each lane `results` components.
#[derive(Clone, Copy)]
pub(super) struct Collective {
    pub action: Action,
    pub is_of_quad: bool,
    pub to: Register,
    pub results: u32,
    pub value: Register,
    pub count: u32,
    pub width: u32,
    /// A lane, a distance, a cluster's size or a partition.
    pub other: Register,
}

#[derive(Clone, Copy)]
pub(super) enum Action {
    Elect,
    Ballot,
    /// Like the next, with the test for equality.
    AllEqual(Lane),
    Partition(Lane),
    Read(Target),
    Combine {
        lane: Lane,
        identity: u64,
        scan: Scan,
        is_partitioned: bool,
    },
    Count(Count),
    Derivative {
        step: u32,
        is_fine: bool,
    },
}

/// The lane that is read.
#[derive(Clone, Copy)]
pub(super) enum Target {
    First,
    Lane,
    Xor,
    Up,
    Down,
    InQuad,
}

#[derive(Clone, Copy)]
pub(super) enum Scan {
    Reduce,
    Inclusive,
    Exclusive,
}

/// What is asked of a ballot.
#[derive(Clone, Copy)]
pub(super) enum Count {
    Own,
    Bit,
    Ones(Scan),
    Lowest,
    Highest,
}

/// Which memory a barrier orders.
#[derive(Clone, Copy, Default)]
pub(super) struct Ordered {
    pub shared: bool,
    pub buffers: bool,
}

pub(super) enum Operation {
    Pure(Pure),
    Chain {
        to: Register,
        base: Register,
        offset: u32,
        steps: Range<u32>,
    },
    Load(Access),
    Store(Access),
    Atomic(Atomic),
    ArrayLength {
        to: Register,
        pointer: Register,
        offset: u32,
        stride: u32,
    },
    ImageRead {
        to: Register,
        count: u32,
        texel: Box<Texel>,
    },
    ImageWrite {
        from: Register,
        count: u32,
        texel: Box<Texel>,
    },
    TexelPointer {
        to: Register,
        texel: Box<Texel>,
    },
    ImageSize {
        to: Register,
        count: u32,
        image: Register,
        shape: Image,
        level: Register,
    },
    ImageLevels {
        to: Register,
        image: Register,
        shape: Image,
    },
    Lookup(Box<Lookup>),
    Collective(Box<Collective>),
    /// Starts a block, in a module that has collective operations.
    Enter(Block),
    Jump(Address),
    Branch {
        condition: Register,
        then: Address,
        otherwise: Address,
    },
    /// `cases` is a sorted range of [`Program::cases`].
    Switch {
        selector: Register,
        default: Address,
        cases: Range<u32>,
    },
    Call(Address),
    /// Ends the invocation if nothing called.
    Return,
    Barrier(Ordered),
    Kill,
    Demote,
    IsHelper {
        to: Register,
    },
    Unreachable,
    /// Stands for an instruction that could not be decoded, which matters only if it runs.
    Fail(Box<Failure>),
}

/// Why an instruction cannot run.
#[derive(Clone)]
pub(super) enum Failure {
    Error(ExecutionError),
    ReadOnlyStore,
}

/// One descriptor, or the push constants.
pub(super) struct Binding {
    pub slot: Slot,
    /// An index into the dispatch's resources, or their count for the push constants. `None` if it has none that fits.
    pub buffer: Option<usize>,
    /// An index into the dispatch's resources.
    pub sampler: Option<usize>,
    pub read_only: bool,
}

#[derive(Default)]
pub(super) struct Program {
    pub operations: Vec<Operation>,
    /// The instruction that each operation came from.
    pub origins: Vec<u32>,
    /// Where an invocation starts.
    pub start: Address,
    /// What registers hold at first. Those of constants never change.
    pub registers: Vec<Cell>,
    pub steps: Vec<Step>,
    pub cases: Vec<(u64, Address)>,
    pub scalars: Vec<Scalar>,
    pub bindings: Vec<Binding>,
    /// What group memory holds at first, and each variable's part of it.
    pub shared: Vec<Cell>,
    pub shared_variables: Vec<Range<usize>>,
    /// Variables that tell an invocation where it is, each with its number of components.
    pub builtins: Vec<(BuiltIn, Register, u32)>,
    pub inputs: Vec<(Register, Vec<StagePart>)>,
    pub outputs: Vec<(Register, Vec<StagePart>)>,
    pub is_fragment: bool,
    pub has_collectives: bool,
    /// Whether a fragment needs its helpers.
    pub has_quads: bool,
    /// Whether a quad is two rows of a compute group.
    pub has_square_quads: bool,
    /// `None` outside the compute stage.
    pub local_size: Option<[u32; 3]>,
    /// By instruction: whether anything reads its result.
    pub used: Vec<bool>,
    /// Whether the module can order memory through atomics, which needs a fence or an ordered atomic.
    pub has_fences: bool,
    /// Whether it has scalars narrower than 32 bits.
    pub has_narrow_scalars: bool,
}
