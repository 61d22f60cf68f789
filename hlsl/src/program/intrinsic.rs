//! The built-in operations that are not operators.

use super::TextureOp;

/// Unless noted, the operands and the result have one numeric type, of any shape, and the operation goes component by
/// component. Intrinsics that other expressions can say (`and`, `or`, `asuint` with `out` arguments) are not here.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Intrinsic {
    /// Integers or floats, as are the next four.
    Abs,
    Min,
    Max,
    Clamp,
    Mad,
    /// Integers or floats, to `int`s.
    Sign,
    /// Floats, as are all down to `Ldexp`.
    Floor,
    Ceil,
    Trunc,
    /// Halves go to the even neighbour.
    Round,
    Frac,
    Saturate,
    /// `step(edge, x)`.
    Step,
    Lerp,
    Fma,
    /// `x * exp2(e)`.
    Ldexp,
    /// Floats, to bools.
    IsNan,
    IsInf,
    /// Integers of any width, to `uint`s, as are the next two.
    CountBits,
    /// All ones where no bit is set.
    FirstBitLow,
    /// Counted from bit 0. For a negative number, the highest clear bit. All ones where there is none.
    FirstBitHigh,
    /// Integers of any width.
    ReverseBits,
    /// Bools of any shape, to one bool.
    All,
    Any,
    /// Bools, then two values of the result's type and the same shape. All three are evaluated.
    Select,
    /// Two vectors of one type, integer or float, to their scalar.
    Dot,
    /// Two `float3`s, or 3-vectors of another float.
    Cross,
    /// The linear-algebra product, of one scalar type: vector by matrix, matrix by vector, or matrix by matrix.
    Mul,
    Transpose,
    /// A square matrix of floats, to its scalar.
    Determinant,
    /// The same bits as another type. Either the shapes and widths match, or one side is a 64-bit scalar and the
    /// other a `uint2`, low word first.
    Bitcast,
    /// `uint`s whose low halves are 16-bit floats, to `float`s.
    F16ToF32,
    /// The reverse, with the high halves zero.
    F32ToF16,
    /// Its operand, an index that may differ between threads.
    NonUniform,
    /// Its operand, a constant, unless the application gives another value for this id.
    Specialized(u32),
    /// Floats. Vulkan promises the result only to within some error.
    Inexact(Inexact),
    Wave(Wave),
    /// Floats: the difference between neighbours in a quad.
    Derivative(Derivative),
    Texture(TextureOp),
    /// A structured buffer, to the `RWStructuredBuffer<int>` whose one element is its counter.
    Counter,
}

/// What the lanes of a wave do together. Only those that are active take part.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Wave {
    /// No operand, to a `uint`, as is the next.
    LaneIndex,
    LaneCount,
    /// No operand, to a bool, as is the next.
    IsHelper,
    IsFirstLane,
    /// A bool, to the `uint4` of the lanes in which it holds.
    Ballot,
    /// To bools.
    AllEqual,
    /// To the `uint4` of the lanes that have the same value in every component.
    Match,
    ReadFirst,
    /// The second operand is the lane, a `uint`, as in the next.
    ReadLane,
    ReadQuadLane,
    /// From the lane whose index in the quad differs in these bits.
    ReadAcross(u8),
    Combine(Combination, Among),
}

impl Wave {
    pub fn is_of_quad(self) -> bool {
        matches!(self, Wave::ReadQuadLane | Wave::ReadAcross(_))
    }
}

/// The last three take integers and bools, the others integers and floats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Combination {
    Sum,
    Product,
    Min,
    Max,
    And,
    Or,
    Xor,
}

/// The lanes whose values are combined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Among {
    All,
    /// Those before this one.
    Lower,
    /// Those before this one that are in the second operand, a `uint4`.
    LowerInPartition,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Derivative {
    pub is_vertical: bool,
    pub grain: Grain,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Grain {
    /// In the lane's own row or column.
    Fine,
    /// In either row or column.
    Coarse,
    Either,
}

/// Each has the meaning of the GLSL.std.450 instruction of the same name, on scalars and vectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Inexact {
    Sqrt,
    InverseSqrt,
    Exp,
    Exp2,
    Log,
    Log2,
    Pow,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Atan2,
    Sinh,
    Cosh,
    Tanh,
    Radians,
    Degrees,
    SmoothStep,
    Normalize,
    Reflect,
    FaceForward,
    /// Its last operand is a scalar.
    Refract,
    /// To a scalar, as is the next.
    Length,
    Distance,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AtomicOp {
    Load,
    Store,
    Exchange,
    /// Of integers only.
    CompareExchange,
    /// Of integers or floats.
    Add,
    Subtract,
    And,
    Or,
    Xor,
    /// These four read the bits as the name says, whatever the place's signedness.
    SignedMin,
    SignedMax,
    UnsignedMin,
    UnsignedMax,
    FloatMin,
    FloatMax,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Barrier {
    /// Orders accesses to `groupshared` memory.
    pub group_memory: bool,
    /// Orders accesses to buffers, images and device memory.
    pub device_memory: bool,
    /// Waits for the whole workgroup.
    pub sync: bool,
}
