//! The linear code that a program is lowered to, so that a thread is only a position and a stack of returns.
//!
//! No function is recursive, so every variable and intermediate value has a fixed slot in its thread's area. Jumps are
//! relative to the next operation.

use std::ops::Range;

use hlslsmith_hlsl::program::{AtomicOp, Barrier, BuiltIn, Derivative, TextureOp, TextureOperands, Wave};
use hlslsmith_hlsl::source::Span;
use hlslsmith_hlsl::types::{Bits, Scalar, Texture, Type};

use crate::cell::Cell;
use crate::number::{Binary, Unary};
use crate::{Stop, StopKind};

/// A cell in the area of the running thread.
pub type Slot = u32;

/// The logical pointer that leads to no cell.
pub const NULL: u64 = u64::MAX;

#[derive(Default)]
pub struct Code<'a> {
    pub ops: Vec<Op>,
    /// One for each operation.
    pub spans: Vec<Span>,
    pub entry: u32,
    /// Where each function starts, and after those each copy of a method that has a layout of its own for `this`.
    pub entries: Vec<u32>,
    /// What a thread's area starts with: the constant statics, the other statics, the builtins.
    pub statics: Vec<Cell>,
    /// How many of `statics` are constant.
    pub constants: u32,
    pub builtins: Vec<(Slot, BuiltIn, u32)>,
    /// Cells in a thread's area: the statics, then a frame for each function, callees first.
    pub thread_cells: u32,
    pub group_cells: u32,
    /// In order of position.
    pub thread_variables: Vec<Variable<'a>>,
    pub group_variables: Vec<Variable<'a>>,
    /// The loops in which threads may wait for each other, with the slot that counts their rounds. Inner ones come first.
    pub waiting_loops: Vec<(Range<u32>, Slot)>,
    /// The same of switches, with the slot of the selector.
    pub waiting_switches: Vec<(Range<u32>, Slot)>,
    pub waits: bool,
    /// Whether a pixel needs the others of its quad.
    pub has_quads: bool,
    /// Whether anything needs to know when the life of a local ends.
    pub has_lifetimes: bool,
}

pub struct Variable<'a> {
    pub start: u32,
    pub name: &'a str,
    pub ty: Type,
}

#[derive(Clone, Copy, Debug)]
pub enum Base {
    Thread,
    Group,
    /// The memory of the case's objects.
    Objects,
    /// A slot holds the index of a cell; or for raw memory an object in its high word and a byte in its low one.
    Held(Slot),
}

#[derive(Clone, Copy, Debug)]
pub struct Address {
    pub base: Base,
    pub offset: u32,
}

impl Address {
    pub fn slot(offset: Slot) -> Address {
        Address { base: Base::Thread, offset }
    }

    pub fn held(slot: Slot) -> Address {
        Address { base: Base::Held(slot), offset: 0 }
    }

    pub fn plus(self, offset: u32) -> Address {
        Address { offset: self.offset.saturating_add(offset), ..self }
    }
}

/// What a load or a store reaches.
#[derive(Clone, Debug)]
pub struct Reference {
    pub address: Address,
    pub part: Part,
}

#[derive(Clone, Debug)]
pub enum Part {
    /// This many cells.
    Run(u32),
    /// The cells at the first so many of these offsets.
    Picks([u8; 4], u8),
    Field(Field),
    /// Scalars in memory that has a layout and no type: a byte-address buffer or a region.
    Raw(Box<Raw>),
}

impl Part {
    pub fn scalars(&self) -> u32 {
        match self {
            Part::Run(count) => *count,
            Part::Picks(_, count) => (*count).into(),
            Part::Field(_) => 1,
            Part::Raw(raw) => raw.scalars.len() as u32,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub bits: Bits,
    pub scalar: Scalar,
    /// The bits of all the fields in its word.
    pub word: u64,
}

#[derive(Clone, Debug)]
pub struct Raw {
    pub scalars: Vec<RawScalar>,
    pub via: Option<Via>,
}

#[derive(Clone, Copy, Debug)]
pub struct RawScalar {
    pub offset: u32,
    pub scalar: Scalar,
    /// All of its bits, or those of its bit-fields.
    pub used: u64,
}

/// The pointer variable through which device memory is reached.
#[derive(Clone, Copy, Debug)]
pub struct Via {
    pub variable: Slot,
    pub is_aliased: bool,
}

/// An argument that the callee has a copy of.
#[derive(Clone, Debug)]
pub struct Lent {
    pub place: Reference,
    pub is_out: bool,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Atomic {
    pub op: AtomicOp,
    pub scalar: Scalar,
    pub place: Reference,
    pub value: Slot,
    pub comparand: Slot,
    pub dst: Slot,
    /// Nobody looks at the old value.
    pub is_blind: bool,
    pub scope: Scope,
}

/// The threads with which an atomic is atomic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Device,
    Group,
    Thread,
}

/// An operation that waits for the other lanes of a wave or a quad.
#[derive(Clone, Copy, Debug)]
pub struct Collective {
    pub action: Together,
    /// Of each of the `count` components of `value`.
    pub scalar: Scalar,
    pub count: u32,
    pub dst: Slot,
    pub value: Slot,
    /// A lane, or a mask of lanes.
    pub other: Slot,
}

#[derive(Clone, Copy, Debug)]
pub enum Together {
    Wave(Wave),
    Derivative(Derivative),
}

/// Where the operation takes derivatives, they are its gradients.
#[derive(Clone, Debug)]
pub struct TextureCall {
    pub op: TextureOp,
    pub texture: Texture,
    pub operands: TextureOperands<Slot>,
    pub dst: Slot,
    pub count: u32,
}

/// An operand of a component-wise operation. A scalar that stands for every component has the step 0.
#[derive(Clone, Copy, Debug)]
pub struct Lanes {
    pub start: Slot,
    pub step: u32,
}

impl Lanes {
    pub fn each(start: Slot) -> Lanes {
        Lanes { start, step: 1 }
    }

    pub fn splat(start: Slot) -> Lanes {
        Lanes { start, step: 0 }
    }

    #[inline]
    pub fn at(self, lane: u32) -> Slot {
        self.start + lane * self.step
    }
}

#[derive(Clone, Debug)]
pub enum Op {
    Constant {
        dst: Slot,
        bits: u64,
    },
    Copy {
        dst: Slot,
        src: Lanes,
        count: u32,
    },
    /// Makes cells uninitialised.
    Clear {
        dst: Slot,
        count: u32,
    },
    /// Ends the life of variables, so that pointers to them dangle.
    Expire {
        start: Slot,
        count: u32,
    },
    Unspecified {
        dst: Slot,
        count: u32,
        kind: StopKind,
        detail: Box<str>,
    },
    Unary {
        op: Unary,
        scalar: Scalar,
        dst: Slot,
        src: Slot,
        count: u32,
    },
    Binary {
        op: Binary,
        scalar: Scalar,
        dst: Slot,
        left: Lanes,
        right: Lanes,
        count: u32,
    },
    Select {
        dst: Slot,
        condition: Lanes,
        then: Lanes,
        otherwise: Lanes,
        count: u32,
    },
    /// The same bits, cut into scalars of another width, the low bits first.
    Regroup {
        dst: Slot,
        src: Slot,
        from: Scalar,
        to: Scalar,
        bits: u32,
    },

    Load {
        dst: Slot,
        place: Reference,
    },
    Store {
        src: Slot,
        place: Reference,
    },
    Atomic(Box<Atomic>),
    Collective(Collective),
    Texture(Box<TextureCall>),
    /// Changes a texel that was just stored to what its image's format keeps of it.
    Keep {
        address: Address,
        count: u32,
    },
    /// Counts as a write of these cells for races, and for nothing else.
    Claim {
        address: Address,
        count: u32,
    },
    /// Checks that a pointer leads to memory that may be written.
    Writable(Address),

    /// The rest of this group compute an address, or a resource, into `dst`.
    Index {
        dst: Slot,
        base: Address,
        index: Slot,
        scalar: Scalar,
        length: u32,
        stride: u32,
    },
    Pick {
        dst: Slot,
        base: Address,
        index: Slot,
        scalar: Scalar,
        offsets: Box<[u32]>,
    },
    Descriptor {
        dst: Slot,
        first: u32,
        count: u32,
        index: Slot,
    },
    /// The coordinates at `index` name an element or a texel. With rank 0 there is just one.
    Element {
        dst: Slot,
        resource: Slot,
        index: Slot,
        rank: u8,
        stride: u32,
        /// Under `allow undefined`, what stands in for an element that does not exist.
        spare: Option<Slot>,
    },
    Counter {
        dst: Slot,
        resource: Slot,
    },
    Bytes {
        dst: Slot,
        resource: Slot,
        offset: Slot,
        alignment: u32,
    },
    This {
        dst: Slot,
        address: Address,
    },
    Pointer {
        dst: Slot,
        address: Address,
    },
    /// The pointer to what lies `distance` elements past a `ty` in its array.
    Neighbour {
        dst: Slot,
        pointer: Slot,
        ty: Type,
        distance: Slot,
        scalar: Scalar,
    },
    /// By how many elements the first of two pointers into one array of `ty` is ahead.
    Distance {
        dst: Slot,
        pointers: [Slot; 2],
        ty: Type,
        scalar: Scalar,
    },
    /// As `Follow`, but the pointer may be null.
    Identify {
        dst: Slot,
        pointer: Slot,
        count: u32,
    },
    Follow {
        dst: Slot,
        pointer: Slot,
        count: u32,
    },
    DevicePointer {
        dst: Slot,
        address: Address,
        via: Option<Slot>,
    },
    FollowDevice {
        dst: Slot,
        pointer: Slot,
        alignment: u32,
    },
    /// A pointer made from an integer, which is based on no other pointer.
    FreshPointer {
        dst: Slot,
        src: Slot,
    },
    Size {
        dst: Slot,
        resource: Slot,
        count: u32,
    },
    /// Notes whether the threads of a group differ in this index.
    Uniform(Slot),

    /// These three stand before, between and after operands that are unsequenced. Cells from the statics' end up to
    /// `frame` belong to callees.
    Fork {
        frame: Slot,
    },
    Next,
    Join,
    /// Checks that a store does not meet a postfix increment that may still be pending.
    Distinct(Box<[Reference; 2]>),
    /// Forbids the callee other routes to these arguments, until `Reclaim`.
    Lend(Box<[Lent]>),
    Reclaim,
    /// Checks that the callee has written all of an `out` parameter.
    Written {
        start: Slot,
        count: u32,
    },
    /// Makes the cells of `dst` unspecified where they differ from `src`.
    Agree {
        dst: Slot,
        src: Slot,
        count: u32,
    },

    Jump(i32),
    JumpUnless {
        condition: Slot,
        by: i32,
    },
    /// The cases are sorted.
    Switch {
        selector: Slot,
        cases: Box<[(u64, i32)]>,
        default: i32,
    },
    CountRound(Slot),
    /// By position in [`Code::entries`].
    Call(u32),
    Return,
    Discard,
    Barrier(Barrier),
    Trap(Stop),
    Observe {
        src: Slot,
        ty: Type,
        count: u32,
    },
}
