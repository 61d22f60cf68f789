//! The features that findings of format 1 can name. That format is released, so this list never changes.

use super::Feature::*;
use super::FeatureSet;

#[rustfmt::skip]
pub(super) const FEATURES: FeatureSet = FeatureSet::of(&[
    Bool, Float, Int16, Float16, Int64, Float64, Vector, Matrix, IntMatrix, BoolMatrix, MatrixOperator, ThinShape,
    Orientation, Array, NestedArray, Struct, NestedStruct, Class, Inheritance, BitField, Enum, Alias, Using, Namespace,
    Function, Overload, DefaultArgument, FunctionTemplate, StructTemplate, AliasTemplate, OutParameter, OutConversion,
    OutReshape, OutAlias, OutComponent, Method, MutatingMethod, ConstMethod, ImplicitThis, OwnType, StaticMember,
    Operator, GroupMethod, BufferMethod, ReadOnlyMethod, ConstantMethod, Branch, Loop, Switch, FallThrough, Jump,
    Conditional, AggregateConditional, ShortCircuit, CompoundAssignment, Division, Shift, WideShift, Intrinsic,
    BitIntrinsic, WideBitIntrinsic, WideFirstBit, MatrixIntrinsic, InexactIntrinsic, HalfPacking, Select, DynamicIndex,
    ComponentIndex, Swizzle, SwizzleStore, SwizzleIndex, RowSwizzle, MatrixSwizzle, MatrixSwizzlePart, AggregateCopy,
    InitializerList, FlatInitializer, BaseInitializer, BitFieldInitializer, SplatCast, FlatCast, Truncation, Static,
    StaticConst, StaticLocal, ImplicitZero, GroupShared, CBuffer, ConstantBuffer, LooseUniform, PushConstant,
    StructuredBuffer, BufferStruct, BufferMatrix, BufferIntMatrix, ColumnIntMatrix, BufferBool, ByteAddress,
    TemplatedLoad, TypedBuffer, Texture, TexelPart, ResourceArray, ResourceVariable, ResourceParameter, ResourceMember,
    ResourceChoice, Dimensions, Register, ImplicitBinding, PackOffset, ExplicitOffset, Threads, Barrier, Atomic,
    ThisAtomic, ComponentAtomic, ImageAtomic, Atomic64, FloatAtomic, SystemValue, NarrowBuiltin, RepeatedBuiltin,
    StageStruct, BuiltinInput, BuiltinOutput, Vertex, Pixel, Discard, DepthOutput, Instruction, Reference,
    SpelledPointer, SpelledType, LaidOutPointer, AddrOf, TypeId, Decorate, ManualChain, PointerVariable,
    PointerParameter, PointerChoice, PointerArithmetic, TexelPointer, ImageOperand, BufferPointer, PointerCast,
    AliasedPointer, LinkedStruct, RawBuffer,
]);
