//! The table itself: one row for each feature.

use super::Chance::{self, *};
use super::Profile;
use super::Role::{self, *};
use crate::options::Vulkan::{self, *};

pub(super) struct Row {
    pub name: &'static str,
    pub summary: &'static str,
    /// The features that it cannot appear without.
    pub needs: &'static [Feature],
    /// The profiles that are about it.
    pub profiles: &'static [Profile],
    pub roles: &'static [Role],
    /// For an address space, its position in [`Feature::spaces`]. Files store counts by it, so it never changes.
    pub space: Option<usize>,
    pub chance: Chance,
    /// What the generator needs, beyond `needs`, to have a use for it.
    pub companions: &'static [Feature],
    pub vulkan: Vulkan,
}

/// The columns that a row leaves out.
const DEFAULTS: Row = Row {
    name: "",
    summary: "",
    needs: &[],
    profiles: &[],
    roles: &[],
    space: None,
    chance: Usual,
    companions: &[],
    vulkan: V1_0,
};

macro_rules! features {
    ($(
        $variant:ident $name:literal [$($need:ident)*] [$($profile:ident)*] $summary:literal
        $(, $column:ident: $value:expr)*;
    )*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum Feature {
            $(#[doc = $summary] $variant,)*
        }

        impl Feature {
            pub fn named(name: &str) -> Option<Feature> {
                match name {
                    $($name => Some(Feature::$variant),)*
                    _ => None,
                }
            }
        }

        pub(super) const FEATURES: &[Feature] = &[$(Feature::$variant),*];

        pub(super) const ROWS: &[Row] = {
            use Feature::*;
            &[$(Row {
                name: $name,
                summary: $summary,
                needs: &[$($need),*],
                profiles: &[$(Profile::$profile),*],
                $($column: $value,)*
                ..DEFAULTS
            }),*]
        };
    };
}

// A row: the variant, its name, its needs, its profiles and what it is; then, by name, any other column of `Row`.
// With no feature at all a program has `int` and `uint` locals, arithmetic, and `RWStructuredBuffer`s.
features! {
    Bool "bool" [] [Core] "a variable, member or parameter of bools";
    Float "float" [] [Core] "32-bit floats",
        roles: &[Plumbing], chance: Foundation;
    Int16 "int16" [] [] "16-bit integers",
        chance: Seldom;
    Float16 "float16" [Float] [] "16-bit floats",
        chance: Seldom;
    Int64 "int64" [] [] "64-bit integers",
        roles: &[Incidental];
    Float64 "float64" [Float] [] "doubles",
        chance: Seldom;
    Vector "vector" [] [Core AccessChains] "vectors",
        roles: &[Plumbing], chance: Foundation;
    Matrix "matrix" [Vector Float] [Core AccessChains] "matrices",
        chance: Gate;
    IntMatrix "int-matrix" [Matrix] [AccessChains AddressSpaces] "matrices of integers";
    BoolMatrix "bool-matrix" [Matrix Bool] [] "matrices of bools";
    MatrixOperator "matrix-operator" [Matrix] [Core] "an operator on a whole matrix, or its conversion to another scalar";
    MatrixBits "matrix-bits" [MatrixOperator] [AccessChains AddressSpaces] "`&`, `<<`, `~`, `%` and the like on a whole matrix of integers",
        chance: Rider(0.1), companions: &[IntMatrix];
    ThinShape "thin-shape" [Vector] [AccessChains] "a vector of one component, or a matrix of one row or column",
        chance: Seldom;
    Orientation "orientation" [Matrix] [AccessChains AddressSpaces] "`row_major` or `column_major`",
        companions: &[Struct];
    Array "array" [] [Core AccessChains] "arrays",
        roles: &[Plumbing], chance: Foundation;
    NestedArray "nested-array" [Array] [Core AccessChains] "arrays of arrays",
        roles: &[Plumbing];
    LongArray "long-array" [Array] [Core] "an array of over 32 scalars that a thread holds or copies, which a compiler may not take apart",
        chance: Rider(0.1), companions: &[InitializerList, AggregateCopy];
    Struct "struct" [] [Core AccessChains AddressSpaces Pointers] "structs",
        roles: &[Plumbing], chance: Foundation;
    NestedStruct "nested-struct" [Struct] [Core AccessChains] "a struct inside a struct",
        roles: &[Plumbing], chance: Gate;
    Class "class" [Struct] [Core] "the keyword `class`",
        roles: &[Plumbing], chance: Seldom;
    Inheritance "inheritance" [Struct] [AccessChains] "a struct with a base";
    BitField "bit-field" [Struct] [AccessChains] "bit-fields";
    Enum "enum" [] [] "enums";
    Alias "alias" [] [Pointers] "`typedef`",
        roles: &[Plumbing];
    Using "using" [] [Pointers] "`using`, for an alias or a name",
        roles: &[Plumbing];
    Namespace "namespace" [] [] "namespaces";

    Function "function" [] [Core] "a function other than the entry point",
        roles: &[Plumbing], chance: Foundation;
    Overload "overload" [Function] [] "functions that share a name";
    DefaultArgument "default-argument" [Function] [] "a parameter with a default";
    FunctionTemplate "function-template" [Function] [Pointers] "function templates";
    StructTemplate "struct-template" [Struct] [] "struct templates";
    AliasTemplate "alias-template" [Using] [Pointers] "alias templates";
    OutParameter "out-parameter" [Function] [Core AddressSpaces] "`out` and `inout` parameters",
        chance: Gate;
    OutConversion "out-conversion" [OutParameter] [AccessChains] "an `out` argument of another scalar type";
    OutReshape "out-reshape" [OutParameter Vector] [AccessChains] "an `out` argument of another shape";
    OutAlias "out-alias" [OutParameter] [AccessChains] "one variable in two `out` or `inout` arguments of a call";
    OutComponent "out-component" [OutParameter Vector] [Core AccessChains] "part of a vector or matrix as an `out` argument";
    Method "method" [Struct] [Core AddressSpaces] "methods",
        chance: Gate, companions: &[Function];
    MutatingMethod "mutating-method" [Method] [Core AddressSpaces] "a method that stores through `this`";
    ConstMethod "const-method" [Method] [AddressSpaces] "a method declared `const`",
        chance: RareBeside(ReadOnlyMethod);
    ImplicitThis "implicit-this" [Method] [Core] "a method that calls another without `this.`";
    OwnType "own-type" [Method] [Core] "a method that names its own struct",
        chance: Seldom, companions: &[AggregateCopy];
    StaticMember "static-member" [Struct] [] "a static method or data member",
        companions: &[StaticConst];
    Operator "operator" [Method] [] "overloaded operators";
    GroupMethod "group-method" [Method GroupShared] [Core AddressSpaces] "a method called on `groupshared` memory",
        companions: &[MutatingMethod];
    BufferMethod "buffer-method" [Method] [Core AddressSpaces] "a method called on a writable buffer",
        companions: &[BufferStruct, MutatingMethod];
    ReadOnlyMethod "read-only-method" [Method] [Core AddressSpaces] "a method not declared `const`, called on a read-only object",
        companions: &[ConstantBuffer];
    ConstantMethod "constant-method" [Method StaticConst] [Core AddressSpaces] "a method called on a `static const` variable, or on a value in no variable",
        companions: &[ReadOnlyMethod];

    Branch "branch" [] [Core] "`if`",
        roles: &[Plumbing], chance: Foundation;
    Loop "loop" [] [Core] "`for`, `while` and `do`",
        roles: &[Plumbing], chance: Gate;
    Switch "switch" [] [Core] "`switch`";
    FallThrough "fall-through" [Switch] [Core] "a case that runs on into the next";
    Jump "jump" [] [Core] "`break` from a loop, `continue`, or `return` from inside a branch or loop",
        companions: &[Branch, Loop];
    Conditional "conditional" [] [Core] "`?:`, `&&` and `||`";
    AggregateConditional "aggregate-conditional" [Conditional Struct] [] "`?:` on structs or arrays",
        chance: Rare, companions: &[AggregateCopy];
    ShortCircuit "short-circuit" [Conditional] [Core] "a side effect in an operand that `?:`, `&&` or `||` may skip";
    CompoundAssignment "compound-assignment" [] [Core] "`+=`, `++` and the like",
        roles: &[Plumbing];
    Division "division" [] [Core] "`/` and `%`";
    Shift "shift" [] [Core] "`<<` and `>>`";
    WideShift "wide-shift" [Shift] [] "a shift whose count is not visibly below the width";
    Intrinsic "intrinsic" [] [Core] "`min`, `abs`, `dot`, `asuint` and the like";
    IntegerMad "integer-mad" [] [Core] "`mad` on integers",
        chance: Rider(0.1), companions: &[Intrinsic];
    BitIntrinsic "bit-intrinsic" [] [Core] "`countbits`, `reversebits`, `firstbitlow` and `firstbithigh`";
    WideBitIntrinsic "wide-bit-intrinsic" [BitIntrinsic] [] "one of those on a signed, 16-bit or 64-bit integer";
    WideFirstBit "wide-first-bit" [WideBitIntrinsic] [] "`firstbitlow` or `firstbithigh` on 16 or 64 bits",
        companions: &[Int64];
    MatrixIntrinsic "matrix-intrinsic" [Matrix] [Core] "`mul`, `transpose`, `determinant`, or any intrinsic on a matrix",
        companions: &[Intrinsic];
    InexactIntrinsic "inexact-intrinsic" [Intrinsic Float] [] "`sqrt`, `sin`, `length` and the like";
    HalfPacking "half-packing" [Float] [] "`f32tof16` and `f16tof32`";
    Select "select" [] [] "`select`, `and` and `or`";

    DynamicIndex "dynamic-index" [] [Core AccessChains] "a computed index into an array",
        roles: &[Plumbing], chance: Foundation;
    ComponentIndex "component-index" [Vector] [Core AccessChains] "a computed index into a vector or matrix";
    Swizzle "swizzle" [Vector] [Core AccessChains] "a swizzle of several components",
        chance: Gate;
    SwizzleStore "swizzle-store" [Swizzle] [Core AccessChains] "a store to such a swizzle";
    SwizzleIndex "swizzle-index" [Swizzle] [AccessChains] "a subscript of such a swizzle";
    RowSwizzle "row-swizzle" [Matrix] [Core AccessChains] "`.x` or `.zy` on a row of a matrix",
        chance: Gate;
    MatrixSwizzle "matrix-swizzle" [Matrix] [AccessChains] "`_m01` and `_12_21`";
    MatrixSwizzlePart "matrix-swizzle-part" [MatrixSwizzle Swizzle] [AccessChains] "a subscript or a swizzle of `_12_21`";
    AggregateCopy "aggregate-copy" [] [Core AddressSpaces] "a load or store of a whole struct or array",
        roles: &[Incidental], chance: Foundation;
    InitializerList "initializer-list" [] [Core] "braces",
        roles: &[Plumbing, Plain], chance: Foundation;
    FlatInitializer "flat-initializer" [InitializerList] [Core] "braces that do not follow the shape of the type";
    BaseInitializer "base-initializer" [InitializerList Inheritance] [AccessChains] "braces for a struct that has a base",
        roles: &[Unavoidable];
    BitFieldInitializer "bit-field-initializer" [InitializerList BitField] [AccessChains] "braces for a struct that has bit-fields",
        roles: &[Unavoidable];
    SplatCast "splat-cast" [] [Core] "a scalar cast to a struct or an array",
        roles: &[Incidental, Plain];
    FlatCast "flat-cast" [] [Core] "a flattening cast from or to a struct or an array, or between vector and matrix";
    Truncation "truncation" [Vector] [Core] "a conversion that drops components",
        roles: &[Incidental];
    LossyFlatCast "lossy-flat-cast" [FlatCast Truncation] [Core] "a cast from or to a struct or an array that leaves scalars over",
        chance: Rider(0.2), companions: &[Array, AggregateCopy];

    Static "static" [] [Core AddressSpaces] "`static` variables",
        roles: &[Incidental, Plain], space: Some(0);
    StaticConst "static-const" [] [Core AddressSpaces] "`static const` variables",
        roles: &[Plumbing], space: Some(1);
    StaticLocal "static-local" [Static] [AddressSpaces] "a `static` variable inside a function";
    ImplicitZero "implicit-zero" [Static] [] "a `static` variable with no initialiser";
    GroupShared "groupshared" [] [Core AddressSpaces] "`groupshared` variables",
        space: Some(2);
    CBuffer "cbuffer" [] [Core AddressSpaces] "`cbuffer` blocks",
        space: Some(3);
    ConstantBuffer "constant-buffer" [Struct] [Core AddressSpaces] "`ConstantBuffer<T>`",
        space: Some(4);
    WholeConstantBuffer "whole-constant-buffer" [ConstantBuffer] [Core] "a `ConstantBuffer<T>` as a `T`: a value, or the object of a method",
        chance: Rider(0.25), companions: &[AggregateCopy];
    LooseUniform "loose-uniform" [ImplicitBinding] [] "a uniform variable outside any block";
    PushConstant "push-constant" [Struct] [Core AddressSpaces] "push constants",
        space: Some(5);
    StructuredBuffer "structured-buffer" [] [Core AddressSpaces] "read-only `StructuredBuffer<T>`",
        roles: &[Plumbing], space: Some(6);
    BufferStruct "buffer-struct" [Struct] [Core AddressSpaces] "a struct as the element of a structured buffer",
        roles: &[Plumbing], space: Some(7), chance: Foundation;
    BufferMatrix "buffer-matrix" [Matrix] [Core AddressSpaces] "a matrix in memory that has a layout",
        chance: Gate;
    BufferIntMatrix "buffer-int-matrix" [BufferMatrix] [AddressSpaces] "a matrix of integers or bools there",
        companions: &[IntMatrix, Orientation, BufferStruct];
    ColumnIntMatrix "column-int-matrix" [BufferIntMatrix] [] "such a matrix that is column-major, but for in a byte-address buffer",
        companions: &[BufferStruct];
    BufferBool "buffer-bool" [Bool] [Core AddressSpaces] "a bool in memory that has a layout";
    ByteAddress "byte-address" [] [AddressSpaces] "`(RW)ByteAddressBuffer`",
        space: Some(8);
    TemplatedLoad "templated-load" [ByteAddress] [AddressSpaces] "`Load<T>` and `Store<T>`";
    TypedBuffer "typed-buffer" [] [AddressSpaces Pointers] "`(RW)Buffer<T>`",
        space: Some(9);
    Texture "texture" [Vector] [AddressSpaces Pointers] "`RWTexture1D`, `2D` and `3D`",
        space: Some(10);
    TexelPart "texel-part" [Vector] [AddressSpaces] "a store to some components of a texel",
        companions: &[Texture];
    TexelArgument "texel-argument" [OutParameter] [AddressSpaces Pointers] "a texel as an `out` argument",
        chance: Rider(0.25), companions: &[TypedBuffer];
    ResourceArray "resource-array" [] [AddressSpaces] "an array of descriptors";
    ResourceVariable "resource-variable" [] [AddressSpaces] "a resource in a local, a static or a result";
    ResourceParameter "resource-parameter" [Function] [AddressSpaces] "a resource as a parameter";
    ResourceMember "resource-member" [Struct] [AddressSpaces] "a resource in a struct",
        companions: &[ResourceVariable];
    ResourceChoice "resource-choice" [ResourceVariable] [AddressSpaces] "a resource chosen among descriptors at run time",
        companions: &[ResourceArray, Branch];
    Dimensions "dimensions" [] [] "`GetDimensions`";
    Register "register" [] [] "a binding given by `register` alone";
    ImplicitBinding "implicit-binding" [] [] "a resource with no binding",
        roles: &[Plumbing, Plain];
    PackOffset "packoffset" [CBuffer] [] "`packoffset`";
    ExplicitOffset "explicit-offset" [Struct] [] "`[[vk::offset]]`";

    Threads "threads" [SystemValue] [Core Builtins] "several threads in a group",
        roles: &[Plumbing], companions: &[Barrier];
    Barrier "barrier" [] [Core] "barriers",
        roles: &[Plumbing], chance: Gate;
    Atomic "atomic" [] [Core AddressSpaces Pointers] "atomics",
        chance: Gate;
    ThisAtomic "this-atomic" [Atomic Method] [Core AddressSpaces] "`Interlocked` functions through `this`",
        companions: &[MutatingMethod, BufferMethod, GroupMethod];
    ComponentAtomic "component-atomic" [Atomic Vector] [Core AccessChains] "an atomic on a component of a vector";
    ImageAtomic "image-atomic" [Atomic] [Pointers] "an atomic on a texel",
        companions: &[Texture];
    Atomic64 "atomic64" [Atomic Int64] [] "64-bit atomics";
    FloatAtomic "float-atomic" [Atomic Float] [Pointers] "atomics on floats",
        companions: &[Reference];

    SystemValue "system-value" [] [Core Builtins] "a parameter with an `SV_` semantic",
        roles: &[Plumbing], chance: Gate;
    NarrowBuiltin "narrow-builtin" [SystemValue] [Core Builtins] "such a parameter with fewer components than its builtin",
        roles: &[Plumbing];
    RepeatedBuiltin "repeated-builtin" [SystemValue] [Builtins] "a builtin that is reached in several ways";
    StageStruct "stage-struct" [Struct] [Builtins] "stage inputs or outputs gathered in a struct";
    BuiltinInput "builtin-input" [] [Builtins] "`[[vk::ext_builtin_input]]`",
        space: Some(13);
    BuiltinOutput "builtin-output" [] [Builtins] "`[[vk::ext_builtin_output]]`",
        space: Some(14), chance: Rider(0.7);
    Vertex "vertex" [Vector Float SystemValue] [Builtins] "a vertex shader",
        roles: &[Incidental], chance: Stage;
    Pixel "pixel" [Vector Float] [Builtins] "a pixel shader",
        roles: &[Incidental], chance: Stage;
    Discard "discard" [Pixel] [Builtins] "`discard` and `clip`",
        chance: Rider(0.7);
    DepthOutput "depth-output" [Pixel SystemValue] [Builtins] "`SV_Depth`",
        chance: Rider(0.3), companions: &[OutParameter];

    Instruction "instruction" [] [Pointers] "`[[vk::ext_instruction]]`";
    Reference "reference" [Instruction] [Pointers AccessChains] "`[[vk::ext_reference]]`",
        chance: Gate;
    SpelledPointer "spelled-pointer" [Instruction] [Pointers] "a pointer type spelled in inline SPIR-V",
        chance: Gate, companions: &[Reference];
    SpelledType "spelled-type" [Instruction] [Pointers] "any other type spelled in inline SPIR-V";
    LaidOutPointer "laid-out-pointer" [SpelledPointer] [Pointers] "a spelled pointer to an aggregate in memory that has a layout",
        companions: &[BufferStruct, ManualChain];
    AddrOf "addrof" [Instruction] [Pointers] "`vk::addrof`, an extension of ours",
        companions: &[FunctionTemplate];
    TypeId "type-id" [Instruction] [Pointers] "`vk::type_id`, an extension of ours";
    Decorate "decorate" [] [Pointers] "`[[vk::ext_decorate]]`";
    ManualChain "manual-chain" [SpelledPointer] [Pointers AccessChains] "an access chain built by hand";
    PointerVariable "pointer-variable" [SpelledPointer] [Pointers] "a logical pointer in a variable";
    PointerParameter "pointer-parameter" [SpelledPointer Function] [Pointers] "a logical pointer into or out of a function";
    PointerChoice "pointer-choice" [PointerVariable] [Pointers] "a logical pointer chosen at run time",
        companions: &[Branch];
    PointerArithmetic "pointer-arithmetic" [Instruction] [Pointers] "`OpPtrAccessChain`, `OpPtrDiff` and comparisons of logical pointers",
        companions: &[ManualChain, GroupShared, Array];
    TexelPointer "texel-pointer" [SpelledPointer Reference ImageAtomic] [Pointers] "`OpImageTexelPointer`";
    ImageOperand "image-operand" [Instruction] [Pointers] "an image as the operand of an instruction that is no copy",
        companions: &[Texture];
    BufferPointer "buffer-pointer" [Int64] [Pointers AddressSpaces] "`vk::BufferPointer`",
        space: Some(11);
    PointerCast "pointer-cast" [BufferPointer] [Pointers] "`vk::static_pointer_cast` and `vk::reinterpret_pointer_cast`";
    AliasedPointer "aliased-pointer" [BufferPointer] [Pointers] "`[[vk::aliased_pointer]]`";
    LinkedStruct "linked-struct" [BufferPointer Struct] [Pointers] "a struct that points to its own type";
    RawBuffer "raw-buffer" [Int64] [Pointers AddressSpaces] "`vk::RawBufferLoad` and `vk::RawBufferStore`",
        space: Some(12);

    Prototype "prototype" [Function] [] "a function that is declared before it is defined";
    EntryPrototype "entry-prototype" [Prototype] [] "the same for the entry point", chance: Seldom;
    OutOfLine "out-of-line" [Method] [] "a method that is defined outside its struct";
    StatementAttribute "statement-attribute" [] [Core] "`[unroll]`, `[branch]` and the like",
        companions: &[Branch, Loop];
    VoidCast "void-cast" [] [] "`(void)x`";
    EmptyStruct "empty-struct" [Struct] [] "a struct or a cbuffer with no data",
        chance: Seldom, companions: &[AggregateCopy];
    Precise "precise" [Float] [] "`precise`";
    Coherent "coherent" [] [AddressSpaces] "`globallycoherent`";
    NonUniform "non-uniform" [ResourceArray DynamicIndex] [AddressSpaces] "`NonUniformResourceIndex`",
        chance: Gate, companions: &[Threads];
    Interpolation "interpolation" [Pixel] [Builtins] "`noperspective`, `centroid` and the like on floats",
        chance: Rider(0.8);
    ExplicitLocation "explicit-location" [Vector Float] [Builtins] "`[[vk::location]]`",
        companions: &[Pixel];
    EarlyDepth "early-depth" [Pixel] [Builtins] "`[earlydepthstencil]`",
        chance: Rider(0.2);

    WideStageData "wide-stage-data" [Vector Float] [Builtins] "a matrix, an array, a whole struct or a 16-bit or 64-bit number as an input or output",
        chance: Gate, companions: &[Vertex];
    StageData64 "stage-data64" [WideStageData] [] "a 64-bit number as an input or output",
        companions: &[Vertex, Int64];
    ClipDistance "clip-distance" [SystemValue Vector Float] [Builtins] "`SV_ClipDistance` and `SV_CullDistance`",
        chance: Gate, companions: &[Vertex, OutParameter];
    SpecConstant "spec-constant" [] [] "`[[vk::constant_id]]`";
    DecoratedBuiltin "decorated-builtin" [BuiltinInput Decorate] [Builtins] "a builtin input declared by its decoration and storage class",
        chance: Rider(0.3);
    Specialization "specialization" [StructTemplate] [] "a specialisation of a struct template";
    StaticDefinition "static-definition" [StaticMember] [] "a static data member that is defined outside its struct",
        companions: &[StaticConst];
    BuiltinName "builtin-name" [Namespace Struct] [] "a struct with the name of a built-in class", chance: Seldom;
    HandleInitializer "handle-initializer" [InitializerList] [AddressSpaces Pointers] "a resource or a device pointer in braces",
        companions: &[ResourceMember, Array];
    LiteralChoice "literal-choice" [Conditional] [] "`?:` between two numbers without a suffix";
    PackedIntrinsic "packed-intrinsic" [Intrinsic Vector] [] "`pack_u8`, `dot4add_u8packed`, `asdouble` and the like",
        chance: Seldom, companions: &[Float64];
    BufferLoad "buffer-load" [] [Core AddressSpaces] "`Load` on a structured buffer", companions: &[StructuredBuffer];
    Macro "macro" [] [] "`#define`", roles: &[Plumbing], chance: Seldom;
    DebugInfo "debug-info" [] [] "`-fspv-debug` or `-Zi`", chance: Rider(0.16);

    // These lie beyond the core language.
    Geometry "geometry" [] [Builtins] "a geometry shader",
        roles: &[Unrun], chance: Stage;
    Patch "patch" [] [Builtins] "`InputPatch` and `OutputPatch`",
        roles: &[Unrun], chance: Foundation, companions: &[Hull];
    Hull "hull" [Patch] [Builtins] "a hull shader",
        roles: &[Unrun], chance: Stage;
    Domain "domain" [Patch] [Builtins] "a domain shader",
        roles: &[Unrun], chance: Stage;
    Mesh "mesh" [] [Builtins] "a mesh shader",
        roles: &[Unrun], chance: Stage, vulkan: V1_1Spirv1_4;
    Amplification "amplification" [GroupShared] [Builtins] "an amplification shader",
        roles: &[Unrun], chance: Stage, vulkan: V1_1Spirv1_4;
    Acceleration "acceleration" [] [Builtins] "`RaytracingAccelerationStructure`",
        roles: &[Unrun], chance: Foundation, companions: &[RayQuery], vulkan: V1_1Spirv1_4;
    RayTracing "ray-tracing" [Acceleration] [Builtins] "a shader of a ray-tracing stage",
        roles: &[Unrun], chance: Stage, vulkan: V1_1Spirv1_4;
    Library "library" [RayTracing] [Builtins] "a library that is more than one ray-tracing shader",
        roles: &[Unrun], chance: Rider(0.4), vulkan: V1_1Spirv1_4;
    Export "export" [Library Function] [] "an exported function",
        roles: &[Unrun], chance: Rider(0.3), vulkan: V1_1Spirv1_4;
    RayQuery "ray-query" [Acceleration] [Builtins] "`RayQuery`",
        roles: &[Unrun], chance: Seldom, vulkan: V1_1Spirv1_4;
    ShaderRecord "shader-record" [RayTracing] [Builtins] "`[[vk::shader_record_ext]]`",
        roles: &[Unrun], chance: Rider(0.5), companions: &[ConstantBuffer, CBuffer];
    OtherSystemValue "other-system-value" [] [Builtins] "`SV_Barycentrics`, `SV_ShadingRate`, conservative depth, `vk::index` and the like",
        roles: &[Unrun], companions: &[Pixel], vulkan: V1_1;
    SampledTexture "sampled-texture" [] [] "a read-only texture",
        roles: &[Extended], chance: Gate;
    Sampling "sampling" [SampledTexture] [] "samplers, and `Sample` in all its forms",
        roles: &[Extended], chance: Gate;
    Gather "gather" [Sampling] [] "`Gather` in all its forms",
        roles: &[Extended];
    ResourceGrid "resource-grid" [ResourceArray SampledTexture] [] "an array of arrays of such resources", roles: &[Extended];
    Multisample "multisample" [] [] "`Texture2DMS` and its array",
        roles: &[Extended], chance: Seldom;
    CombinedSampler "combined-sampler" [Sampling] [] "`vk::SampledTexture2D` and the like",
        roles: &[Extended], chance: Seldom;
    LayeredImage "layered-image" [] [] "`RWTexture1DArray` and `RWTexture2DArray`",
        roles: &[Extended];
    Residency "residency" [] [] "the status of a load from a sparse resource",
        roles: &[Unrun], chance: Seldom, companions: &[Sampling];
    ImageFormat "image-format" [] [] "`[[vk::image_format]]` that converts, `unorm` and `snorm`",
        roles: &[Extended], companions: &[LayeredImage];
    Subpass "subpass" [Pixel] [] "`SubpassInput`",
        roles: &[Extended], chance: Rider(0.4);
    RasterizerOrdered "rasterizer-ordered" [Pixel] [] "a rasterizer-ordered view",
        roles: &[Unrun], chance: Rider(0.3);
    Counter "counter" [] [] "`IncrementCounter` and `DecrementCounter`",
        roles: &[Extended];
    AppendConsume "append-consume" [] [] "append and consume buffers",
        roles: &[Extended];
    TextureBuffer "tbuffer" [CBuffer] [] "`tbuffer` and `TextureBuffer<T>`",
        roles: &[Unrun];
    DescriptorHeap "descriptor-heap" [ResourceVariable] [] "`ResourceDescriptorHeap` and `SamplerDescriptorHeap`",
        roles: &[Extended], chance: Seldom, companions: &[Sampling];
    Wave "wave" [] [] "wave intrinsics",
        roles: &[Extended], vulkan: V1_1;
    WavePartition "wave-partition" [Wave] [] "`WaveMatch` and `WaveMultiPrefixSum` and the like",
        roles: &[Extended], vulkan: V1_1;
    WaveMatrix "wave-matrix" [Wave Matrix] [] "a wave or quad intrinsic on a matrix", roles: &[Extended], vulkan: V1_1;
    Quad "quad" [Wave] [] "quad intrinsics",
        roles: &[Extended], companions: &[Pixel], vulkan: V1_1;
    Derivative "derivative" [] [] "`ddx` and the like", roles: &[Extended], chance: Gate, companions: &[Pixel, Float16];
    OtherIntrinsic "other-intrinsic" [] [] "`refract`, `lit`, `EvaluateAttributeAtSample` and others, and any intrinsic on any value",
        roles: &[Extended], chance: Gate, companions: &[InexactIntrinsic, MatrixIntrinsic, BoolMatrix, Select, PackedIntrinsic];
    Printf "printf" [] [] "`printf` and `string`", roles: &[Unrun], chance: Seldom;
    ResultAsPlace "result-as-place" [] [] "a store to the result of an assignment, or of a cast to a base",
        roles: &[Unrun], companions: &[CompoundAssignment];
    MinPrecision "min-precision" [] [] "`min16float` and the like, without 16-bit types",
        roles: &[Unrun];
    OtherInlineSpirv "other-inline-spirv" [] [] "`vk::ext_execution_mode`, `ext_decorate_id`, `ext_type_def`, or a storage class of the shader's own choice",
        roles: &[Unrun], chance: Seldom;
}
