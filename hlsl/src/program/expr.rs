//! Typed expressions and places.
//!
//! The *flattened scalars* of a value are its numbers depth first: base, then members; matrices row by row; each
//! bit-field on its own. An enum is its number; a pointer or a resource is one scalar, of its own type.

use super::{AtomicOp, Barrier, DescriptorId, FunctionId, GlobalId, Intrinsic, LocalId};
use crate::source::Span;
use crate::types::{Bits, Space, Type};

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    pub span: Span,
}

/// Operands are unsequenced, unless a variant says otherwise.
#[derive(Clone, Debug)]
pub enum ExprKind {
    /// A scalar or an enum, as its bits, zero-extended. A bool is 0 or 1.
    Constant(u64),
    Load(Box<Place>),
    /// A resource. An array of descriptors has an index, a `uint`.
    Descriptor(DescriptorId, Option<Box<Expr>>),
    /// Component by component; the operand has the result's type.
    Unary(UnaryOp, Box<Expr>),
    /// Component by component. The operands have one numeric type, which is the result's but for comparisons.
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// Evaluates a scalar bool, then one of two values of the result's type, which may be any. Also `&&` and `||`.
    Conditional(Box<Expr>, Box<Expr>, Box<Expr>),
    /// The first, discarded, and then the second.
    Sequence(Box<Expr>, Box<Expr>),
    /// Every conversion. The first rule that fits applies:
    /// - to `void`, the value is dropped;
    /// - between device pointers, or one and `uint64_t`, the address is kept;
    /// - a numeric operand with one component fills every flattened scalar of the result;
    /// - a matrix gives a matrix with no more rows and no more columns its top-left corner;
    /// - else the result takes the operand's leading flattened scalars.
    ///
    /// Each scalar is converted by value, and cut to the width of a bit-field.
    Convert(Box<Expr>),
    /// A constructor or an initialiser list. The operands have exactly as many flattened scalars as the result; each
    /// is converted as in [`ExprKind::Convert`]. `ordered` is for braces, which evaluate from left to right.
    Construct {
        operands: Vec<Expr>,
        ordered: bool,
    },
    /// Stores a value of the place's type, and yields what the place then holds.
    Assign(Box<Place>, Box<Expr>),
    /// `+=`, `++` and the like: evaluates the place once, converts what it holds to the operand's type, applies the
    /// operator, converts back and stores. Has the place's type.
    Update {
        op: BinaryOp,
        place: Box<Place>,
        operand: Box<Expr>,
        yields_old: bool,
    },
    /// `this` is present for a method, and has the type and space that the function names. It is a reference.
    Call {
        function: FunctionId,
        this: Option<Box<Place>>,
        arguments: Vec<Argument>,
    },
    Intrinsic(Intrinsic, Vec<Expr>),
    /// Yields the old value, of the place's type. Where the source wants it in an `out` argument, this stands inside
    /// an [`ExprKind::Assign`].
    Atomic(Box<Atomic>),
    Barrier(Barrier),
    /// A [`Type::Pointer`] in the place's space, or a [`Type::DevicePointer`]. The place is no swizzle and no
    /// bit-field.
    AddressOf(Box<Place>),
    /// Of a resource, as `uint`s: a structured buffer's elements, a byte-address buffer's bytes, an image's extent.
    Size(Box<Expr>),
    /// Inline SPIR-V. Loads, stores, copies, access chains, texel pointers and atomics never appear as this: the
    /// checker turns them into places, [`ExprKind::AddressOf`] and [`ExprKind::Atomic`].
    Instruction(Box<Instruction>),
    /// A call that is only type-checked, with any object first.
    Unrun(Vec<Argument>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    /// Of integers and floats.
    Negate,
    /// Of bools.
    Not,
    /// Of integers.
    Complement,
}

/// Bools have only the bitwise operators, `Equal` and `NotEqual`; floats have no bitwise operators and no shifts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    /// The count is taken modulo the width.
    ShiftLeft,
    ShiftRight,
    And,
    Or,
    Xor,
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
}

impl BinaryOp {
    pub fn is_comparison(self) -> bool {
        use BinaryOp::*;
        matches!(self, Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual)
    }
}

#[derive(Clone, Debug)]
pub enum Argument {
    /// Has the parameter's type.
    Value(Expr),
    /// For `out` and `inout`. The place is evaluated once, before the call. Where its type is not the parameter's,
    /// each copy converts as [`ExprKind::Convert`] does.
    Place(Place),
}

#[derive(Clone, Debug)]
pub struct Atomic {
    pub op: AtomicOp,
    /// An integer or a float scalar in Workgroup, StorageBuffer, Device or Image; never a swizzle or a bit-field.
    pub place: Place,
    /// Of the place's type; absent for [`AtomicOp::Load`].
    pub value: Option<Expr>,
    /// Of the place's type, for [`AtomicOp::CompareExchange`].
    pub comparand: Option<Expr>,
    /// The scope and the memory semantics, where inline SPIR-V gave them.
    pub ordering: Option<(u32, u32)>,
}

#[derive(Clone, Debug)]
pub struct Instruction {
    pub opcode: u32,
    /// The extended instruction set that the opcode belongs to.
    pub set: Option<String>,
    pub operands: Vec<Operand>,
}

#[derive(Clone, Debug)]
pub enum Operand {
    /// An id. A scalar that is a constant expression has been folded to [`ExprKind::Constant`].
    Value(Expr),
    Literal(u32),
    /// `vk::type_id<T>()`.
    Type(Type),
}

#[derive(Clone, Debug)]
pub struct Place {
    pub kind: PlaceKind,
    pub ty: Type,
    pub space: Space,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum PlaceKind {
    Local(LocalId),
    Global(GlobalId),
    This,
    /// A value, given a home in Function so that its parts can be named or a method called on it.
    Temporary(Box<Expr>),
    /// By position in [`crate::types::Struct::members`].
    Member(Box<Place>, u32),
    /// Bits of an integer word. A store truncates; a load of a signed type extends the sign.
    BitField(Box<Place>, Bits),
    /// An element of an array, a component of a vector or a row of a matrix (always a vector, if of length 1). The
    /// index is an integer scalar of any type. The base may be a swizzle.
    Index(Box<Place>, Box<Expr>),
    /// Two to four components of a scalar, vector or matrix, by flattened position. A single named component is an
    /// [`PlaceKind::Index`] instead, and the base is never itself a swizzle. Stored to only if none repeats.
    Swizzle(Box<Place>, Vec<u8>),
    /// The struct in a constant buffer.
    Constants(Box<Expr>),
    /// An element of a structured buffer, by `uint`.
    Element {
        buffer: Box<Expr>,
        index: Box<Expr>,
    },
    /// A value at a `uint` offset in a byte-address buffer, laid out by [`crate::layout::Memory::ByteAddress`]. It is
    /// only loaded whole, stored whole or the target of an atomic.
    Bytes {
        buffer: Box<Expr>,
        offset: Box<Expr>,
    },
    /// The coordinate is a `uint` or a vector of them.
    Texel {
        image: Box<Expr>,
        coordinate: Box<Expr>,
    },
    /// What a [`Type::Pointer`] or a [`Type::DevicePointer`] points to.
    Deref(Box<Expr>),
}
