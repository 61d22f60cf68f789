//! The table itself: one row for each feature.

use super::Chance::{self, *};
use super::Profile;
use super::Role::{self, *};
use crate::options::Vulkan::{self, *};

pub(super) struct Row {
    pub name: &'static str,
    pub summary: &'static str,
    /// What a title calls one use of it, where the summary is no short noun in the singular.
    pub noun: Option<&'static str>,
    /// Another spelling of the same thing, which it counts as when failing cases are compared.
    pub kin: Option<Feature>,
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
    noun: None,
    kin: None,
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
    Bool "bool" [] [Core] "a variable, member or parameter of bools", noun: Some("a bool");
    Float "float" [] [Core] "32-bit floats",
        roles: &[Plumbing], chance: Foundation, noun: Some("a float");
    Int16 "int16" [] [] "16-bit integers",
        chance: Seldom, noun: Some("a 16-bit integer");
    Float16 "float16" [Float] [] "16-bit floats",
        chance: Seldom, noun: Some("a 16-bit float");
    Int64 "int64" [] [] "64-bit integers",
        roles: &[Incidental], noun: Some("a 64-bit integer");
    Float64 "float64" [Float] [] "doubles",
        chance: Seldom, noun: Some("a double");
    Vector "vector" [] [Core AccessChains] "vectors",
        roles: &[Plumbing], chance: Foundation, noun: Some("a vector");
    Matrix "matrix" [Vector Float] [Core AccessChains] "matrices",
        chance: Gate, noun: Some("a matrix");
    IntMatrix "int-matrix" [Matrix] [AccessChains AddressSpaces] "matrices of integers",
        noun: Some("an integer matrix");
    BoolMatrix "bool-matrix" [Matrix Bool] [] "matrices of bools", noun: Some("a bool matrix");
    MatrixOperator "matrix-operator" [Matrix] [Core] "an operator on a whole matrix, or its conversion to another scalar",
        noun: Some("an operation on a whole matrix");
    MatrixBits "matrix-bits" [MatrixOperator] [AccessChains AddressSpaces] "`&`, `<<`, `~`, `%` and the like on a whole matrix of integers",
        chance: Rider(0.1), companions: &[IntMatrix], noun: Some("a bit operator on a matrix");
    ThinShape "thin-shape" [Vector] [AccessChains] "a vector of one component, or a matrix of one row or column",
        chance: Seldom, noun: Some("a one-wide vector or matrix");
    Orientation "orientation" [Matrix] [AccessChains AddressSpaces] "`row_major` or `column_major`",
        companions: &[Struct];
    Array "array" [] [Core AccessChains] "arrays",
        roles: &[Plumbing], chance: Foundation, noun: Some("an array");
    NestedArray "nested-array" [Array] [Core AccessChains] "arrays of arrays",
        roles: &[Plumbing], noun: Some("a nested array");
    LongArray "long-array" [Array] [Core] "an array of over 32 scalars that a thread holds or copies, which a compiler may not take apart",
        chance: Rider(0.1), companions: &[InitializerList, AggregateCopy], noun: Some("a long array");
    Struct "struct" [] [Core AccessChains AddressSpaces Pointers] "structs",
        roles: &[Plumbing], chance: Foundation, noun: Some("a struct");
    NestedStruct "nested-struct" [Struct] [Core AccessChains] "a struct inside a struct",
        roles: &[Plumbing], chance: Gate, noun: Some("a nested struct");
    Class "class" [Struct] [Core] "the keyword `class`",
        roles: &[Plumbing], chance: Seldom, noun: Some("a `class`");
    Inheritance "inheritance" [Struct] [AccessChains] "a struct with a base", noun: Some("a derived struct");
    BitField "bit-field" [Struct] [AccessChains] "bit-fields", noun: Some("a bit-field");
    Enum "enum" [] [] "enums", noun: Some("an enum");
    Alias "alias" [] [Pointers] "`typedef`",
        roles: &[Plumbing], noun: Some("a `typedef`");
    Using "using" [] [Pointers] "`using`, for an alias or a name",
        roles: &[Plumbing], noun: Some("a `using` alias");
    Namespace "namespace" [] [] "namespaces", noun: Some("a type in a namespace");

    Function "function" [] [Core] "a function other than the entry point",
        roles: &[Plumbing], chance: Foundation, noun: Some("a function");
    Overload "overload" [Function] [] "functions that share a name", noun: Some("an overload");
    DefaultArgument "default-argument" [Function] [] "a parameter with a default", noun: Some("a default argument");
    FunctionTemplate "function-template" [Function] [Pointers] "function templates",
        noun: Some("a function template");
    StructTemplate "struct-template" [Struct] [] "struct templates", noun: Some("a struct template");
    AliasTemplate "alias-template" [Using] [Pointers] "alias templates", noun: Some("an alias template");
    OutParameter "out-parameter" [Function] [Core AddressSpaces] "`out` and `inout` parameters",
        chance: Gate, noun: Some("an `out` parameter");
    OutConversion "out-conversion" [OutParameter] [AccessChains] "an `out` argument of another scalar type",
        noun: Some("a converted `out` argument");
    OutReshape "out-reshape" [OutParameter Vector] [AccessChains] "an `out` argument of another shape";
    OutAlias "out-alias" [OutParameter] [AccessChains] "one variable in two `out` or `inout` arguments of a call",
        noun: Some("one variable in two `out` arguments");
    OutComponent "out-component" [OutParameter Vector] [Core AccessChains] "part of a vector or matrix as an `out` argument",
        noun: Some("a component as an `out` argument");
    Method "method" [Struct] [Core AddressSpaces] "methods",
        chance: Gate, companions: &[Function], noun: Some("a method");
    MutatingMethod "mutating-method" [Method] [Core AddressSpaces] "a method that stores through `this`",
        noun: Some("a store through `this`");
    ConstMethod "const-method" [Method] [AddressSpaces] "a method declared `const`",
        chance: RareBeside(ReadOnlyMethod), noun: Some("a `const` method");
    ImplicitThis "implicit-this" [Method] [Core] "a method that calls another without `this.`",
        noun: Some("a call on implicit `this`");
    OwnType "own-type" [Method] [Core] "a method that names its own struct",
        chance: Seldom, companions: &[AggregateCopy];
    StaticMember "static-member" [Struct] [] "a static method or data member",
        companions: &[StaticConst], noun: Some("a static member");
    Operator "operator" [Method] [] "overloaded operators", noun: Some("an overloaded operator");
    GroupMethod "group-method" [Method GroupShared] [Core AddressSpaces] "a method called on `groupshared` memory",
        companions: &[MutatingMethod], noun: Some("a method call on `groupshared` memory");
    BufferMethod "buffer-method" [Method] [Core AddressSpaces] "a method called on a writable buffer",
        companions: &[BufferStruct, MutatingMethod], noun: Some("a method call on a buffer element");
    ReadOnlyMethod "read-only-method" [Method] [Core AddressSpaces] "a method not declared `const`, called on a read-only object",
        companions: &[ConstantBuffer], noun: Some("a method call on a read-only object");
    ConstantMethod "constant-method" [Method StaticConst] [Core AddressSpaces] "a method called on a `static const` variable, or on a value in no variable",
        companions: &[ReadOnlyMethod], noun: Some("a method call on a constant");

    Branch "branch" [] [Core] "`if`",
        roles: &[Plumbing], chance: Foundation, noun: Some("an `if`");
    Loop "loop" [] [Core] "`for`, `while` and `do`",
        roles: &[Plumbing], chance: Gate, noun: Some("a loop");
    Switch "switch" [] [Core] "`switch`", noun: Some("a `switch`");
    FallThrough "fall-through" [Switch] [Core] "a case that runs on into the next",
        noun: Some("a case that falls through");
    Jump "jump" [] [Core] "`break` from a loop, `continue`, or `return` from inside a branch or loop",
        companions: &[Branch, Loop], noun: Some("an early exit");
    Conditional "conditional" [] [Core] "`?:`, `&&` and `||`", noun: Some("a conditional operator");
    AggregateConditional "aggregate-conditional" [Conditional Struct] [] "`?:` on structs or arrays",
        chance: Rare, companions: &[AggregateCopy], noun: Some("`?:` on an aggregate");
    ShortCircuit "short-circuit" [Conditional] [Core] "a side effect in an operand that `?:`, `&&` or `||` may skip",
        noun: Some("a short-circuited side effect");
    CompoundAssignment "compound-assignment" [] [Core] "`+=`, `++` and the like",
        roles: &[Plumbing], noun: Some("a compound assignment");
    Division "division" [] [Core] "`/` and `%`", noun: Some("a division");
    Shift "shift" [] [Core] "`<<` and `>>`", noun: Some("a shift");
    WideShift "wide-shift" [Shift] [] "a shift whose count is not visibly below the width",
        noun: Some("a shift by a large count");
    Intrinsic "intrinsic" [] [Core] "`min`, `abs`, `dot`, `asuint` and the like", noun: Some("an intrinsic"),
        roles: &[Called];
    IntegerMad "integer-mad" [] [Core] "`mad` on integers",
        chance: Rider(0.1), companions: &[Intrinsic], roles: &[Called];
    BitIntrinsic "bit-intrinsic" [] [Core] "`countbits`, `reversebits`, `firstbitlow` and `firstbithigh`",
        noun: Some("a bit intrinsic"), roles: &[Called];
    WideBitIntrinsic "wide-bit-intrinsic" [BitIntrinsic] [] "one of those on a signed, 16-bit or 64-bit integer",
        noun: Some("an operand other than `uint`");
    WideFirstBit "wide-first-bit" [WideBitIntrinsic] [] "`firstbitlow` or `firstbithigh` on 16 or 64 bits",
        companions: &[Int64], noun: Some("a 16-bit or 64-bit operand");
    MatrixIntrinsic "matrix-intrinsic" [Matrix] [Core] "`mul`, `transpose`, `determinant`, or any intrinsic on a matrix",
        companions: &[Intrinsic], noun: Some("a matrix operand");
    InexactIntrinsic "inexact-intrinsic" [Intrinsic Float] [] "`sqrt`, `sin`, `length` and the like",
        noun: Some("a math intrinsic"), roles: &[Called];
    HalfPacking "half-packing" [Float] [] "`f32tof16` and `f16tof32`", noun: Some("packing of halves"),
        roles: &[Called];
    Select "select" [] [] "`select`, `and` and `or`", noun: Some("an intrinsic on bools"), roles: &[Called];

    DynamicIndex "dynamic-index" [] [Core AccessChains] "a computed index into an array",
        roles: &[Plumbing], chance: Foundation, noun: Some("a computed index");
    ComponentIndex "component-index" [Vector] [Core AccessChains] "a computed index into a vector or matrix",
        noun: Some("a computed component index");
    Swizzle "swizzle" [Vector] [Core AccessChains] "a swizzle of several components",
        chance: Gate, noun: Some("a swizzle");
    SwizzleStore "swizzle-store" [Swizzle] [Core AccessChains] "a store to such a swizzle",
        noun: Some("a store to a swizzle");
    SwizzleIndex "swizzle-index" [Swizzle] [AccessChains] "a subscript of such a swizzle",
        noun: Some("a subscript of a swizzle");
    RowSwizzle "row-swizzle" [Matrix] [Core AccessChains] "`.x` or `.zy` on a row of a matrix",
        chance: Gate, noun: Some("a swizzle of a matrix row");
    MatrixSwizzle "matrix-swizzle" [Matrix] [AccessChains] "`_m01` and `_12_21`", noun: Some("a matrix swizzle");
    MatrixSwizzlePart "matrix-swizzle-part" [MatrixSwizzle Swizzle] [AccessChains] "a subscript or a swizzle of `_12_21`",
        noun: Some("a part of a matrix swizzle");
    AggregateCopy "aggregate-copy" [] [Core AddressSpaces] "a load or store of a whole struct or array",
        roles: &[Incidental], chance: Foundation, noun: Some("an aggregate copy");
    InitializerList "initializer-list" [] [Core] "braces",
        roles: &[Plumbing, Plain], chance: Foundation, noun: Some("an initializer list");
    FlatInitializer "flat-initializer" [InitializerList] [Core] "braces that do not follow the shape of the type",
        noun: Some("a flattening initializer list");
    BaseInitializer "base-initializer" [InitializerList Inheritance] [AccessChains] "braces for a struct that has a base",
        roles: &[Unavoidable], noun: Some("an initializer list for a derived struct");
    BitFieldInitializer "bit-field-initializer" [InitializerList BitField] [AccessChains] "braces for a struct that has bit-fields",
        roles: &[Unavoidable], noun: Some("an initializer list for bit-fields");
    SplatCast "splat-cast" [] [Core] "a scalar cast to a struct or an array",
        roles: &[Incidental, Plain], noun: Some("a splat cast");
    FlatCast "flat-cast" [] [Core] "a flattening cast from or to a struct or an array, or between vector and matrix",
        noun: Some("a flattening cast");
    Truncation "truncation" [Vector] [Core] "a conversion that drops components",
        roles: &[Incidental], noun: Some("a truncation");
    LossyFlatCast "lossy-flat-cast" [FlatCast Truncation] [Core] "a cast from or to a struct or an array that leaves scalars over",
        chance: Rider(0.2), companions: &[Array, AggregateCopy], noun: Some("a truncating cast of a struct or array");

    Static "static" [] [Core AddressSpaces] "`static` variables",
        roles: &[Incidental, Plain], space: Some(0), noun: Some("a `static` variable");
    StaticConst "static-const" [] [Core AddressSpaces] "`static const` variables",
        roles: &[Plumbing], space: Some(1), noun: Some("a `static const` variable");
    StaticLocal "static-local" [Static] [AddressSpaces] "a `static` variable inside a function",
        noun: Some("a `static` local");
    ImplicitZero "implicit-zero" [Static] [] "a `static` variable with no initialiser",
        noun: Some("an uninitialized `static`");
    GroupShared "groupshared" [] [Core AddressSpaces] "`groupshared` variables",
        space: Some(2), noun: Some("a `groupshared` variable");
    CBuffer "cbuffer" [] [Core AddressSpaces] "`cbuffer` blocks",
        space: Some(3), noun: Some("a `cbuffer`");
    ConstantBuffer "constant-buffer" [Struct] [Core AddressSpaces] "`ConstantBuffer<T>`",
        space: Some(4), noun: Some("a `ConstantBuffer`"), kin: Some(CBuffer);
    WholeConstantBuffer "whole-constant-buffer" [ConstantBuffer] [Core] "a `ConstantBuffer<T>` as a `T`: a value, or the object of a method",
        chance: Rider(0.25), companions: &[AggregateCopy], noun: Some("a `ConstantBuffer<T>` used as a `T`");
    LooseUniform "loose-uniform" [ImplicitBinding] [] "a uniform variable outside any block",
        noun: Some("a uniform in `$Globals`"), kin: Some(CBuffer);
    PushConstant "push-constant" [Struct] [Core AddressSpaces] "push constants",
        space: Some(5), noun: Some("a push constant");
    StructuredBuffer "structured-buffer" [] [Core AddressSpaces] "read-only `StructuredBuffer<T>`",
        roles: &[Plumbing], space: Some(6), noun: Some("a `StructuredBuffer`");
    BufferStruct "buffer-struct" [Struct] [Core AddressSpaces] "a struct as the element of a structured buffer",
        roles: &[Plumbing], space: Some(7), chance: Foundation, noun: Some("a struct in a buffer");
    BufferMatrix "buffer-matrix" [Matrix] [Core AddressSpaces] "a matrix in memory that has a layout",
        chance: Gate, noun: Some("a matrix in a buffer");
    BufferIntMatrix "buffer-int-matrix" [BufferMatrix] [AddressSpaces] "a matrix of integers or bools there",
        companions: &[IntMatrix, Orientation, BufferStruct], noun: Some("a non-float matrix in a buffer");
    ColumnIntMatrix "column-int-matrix" [BufferIntMatrix] [] "such a matrix that is column-major, but for in a byte-address buffer",
        companions: &[BufferStruct], noun: Some("a column-major integer matrix");
    BufferBool "buffer-bool" [Bool] [Core AddressSpaces] "a bool in memory that has a layout",
        noun: Some("a bool in a buffer");
    ByteAddress "byte-address" [] [AddressSpaces] "`(RW)ByteAddressBuffer`",
        space: Some(8), noun: Some("a byte-address buffer");
    TemplatedLoad "templated-load" [ByteAddress] [AddressSpaces] "`Load<T>` and `Store<T>`",
        noun: Some("a templated load or store");
    TypedBuffer "typed-buffer" [] [AddressSpaces Pointers] "`(RW)Buffer<T>`",
        space: Some(9), noun: Some("a typed buffer");
    Texture "texture" [Vector] [AddressSpaces Pointers] "`RWTexture1D`, `2D` and `3D`",
        space: Some(10), noun: Some("an `RWTexture`"), kin: Some(TypedBuffer);
    TexelPart "texel-part" [Vector] [AddressSpaces] "a store to some components of a texel",
        companions: &[Texture], noun: Some("a store to part of a texel");
    TexelArgument "texel-argument" [OutParameter] [AddressSpaces Pointers] "a texel as an `out` argument",
        chance: Rider(0.25), companions: &[TypedBuffer];
    ResourceArray "resource-array" [] [AddressSpaces] "an array of descriptors", noun: Some("a resource array");
    ResourceVariable "resource-variable" [] [AddressSpaces] "a resource in a local, a static or a result",
        noun: Some("a local resource variable");
    ResourceParameter "resource-parameter" [Function] [AddressSpaces] "a resource as a parameter",
        noun: Some("a resource parameter");
    ResourceMember "resource-member" [Struct] [AddressSpaces] "a resource in a struct",
        companions: &[ResourceVariable];
    ResourceChoice "resource-choice" [ResourceVariable] [AddressSpaces] "a resource chosen among descriptors at run time",
        companions: &[ResourceArray, Branch], noun: Some("a run-time choice of resource");
    Dimensions "dimensions" [] [] "`GetDimensions`", roles: &[Called];
    Register "register" [] [] "a binding given by `register` alone", noun: Some("a `register` binding");
    ImplicitBinding "implicit-binding" [] [] "a resource with no binding",
        roles: &[Plumbing, Plain], noun: Some("an implicit binding");
    PackOffset "packoffset" [CBuffer] [] "`packoffset`";
    ExplicitOffset "explicit-offset" [Struct] [] "`[[vk::offset]]`";

    Threads "threads" [SystemValue] [Core Builtins] "several threads in a group",
        roles: &[Plumbing], companions: &[Barrier], noun: Some("a group of threads");
    Barrier "barrier" [] [Core] "barriers",
        roles: &[Plumbing], chance: Gate, noun: Some("a barrier");
    Atomic "atomic" [] [Core AddressSpaces Pointers] "atomics",
        chance: Gate, noun: Some("an atomic"), roles: &[Called];
    ThisAtomic "this-atomic" [Atomic Method] [Core AddressSpaces] "`Interlocked` functions through `this`",
        companions: &[MutatingMethod, BufferMethod, GroupMethod], noun: Some("an atomic through `this`");
    ComponentAtomic "component-atomic" [Atomic Vector] [Core AccessChains] "an atomic on a component of a vector",
        noun: Some("an atomic on a component");
    ImageAtomic "image-atomic" [Atomic] [Pointers] "an atomic on a texel",
        companions: &[Texture];
    Atomic64 "atomic64" [Atomic Int64] [] "64-bit atomics", noun: Some("a 64-bit atomic");
    FloatAtomic "float-atomic" [Atomic Float] [Pointers] "atomics on floats",
        companions: &[Reference], noun: Some("a float atomic");

    SystemValue "system-value" [] [Core Builtins] "a parameter with an `SV_` semantic",
        roles: &[Plumbing], chance: Gate, noun: Some("a system value");
    NarrowBuiltin "narrow-builtin" [SystemValue] [Core Builtins] "such a parameter with fewer components than its builtin",
        roles: &[Plumbing], noun: Some("a narrowed system value");
    RepeatedBuiltin "repeated-builtin" [SystemValue] [Builtins] "a builtin that is reached in several ways",
        noun: Some("a repeated system value");
    StageStruct "stage-struct" [Struct] [Builtins] "stage inputs or outputs gathered in a struct",
        noun: Some("an I/O struct");
    BuiltinInput "builtin-input" [] [Builtins] "`[[vk::ext_builtin_input]]`",
        space: Some(13), noun: Some("`vk::ext_builtin_input`"), roles: &[Inline];
    BuiltinOutput "builtin-output" [] [Builtins] "`[[vk::ext_builtin_output]]`",
        space: Some(14), chance: Rider(0.7), noun: Some("`vk::ext_builtin_output`"), roles: &[Inline];
    Vertex "vertex" [Vector Float SystemValue] [Builtins] "a vertex shader",
        roles: &[Incidental], chance: Stage;
    Pixel "pixel" [Vector Float] [Builtins] "a pixel shader",
        roles: &[Incidental], chance: Stage;
    Discard "discard" [Pixel] [Builtins] "`discard` and `clip`",
        chance: Rider(0.7), noun: Some("`discard`");
    DepthOutput "depth-output" [Pixel SystemValue] [Builtins] "`SV_Depth`",
        chance: Rider(0.3), companions: &[OutParameter];

    Instruction "instruction" [] [Pointers] "`[[vk::ext_instruction]]`", noun: Some("`vk::ext_instruction`"),
        roles: &[Inline];
    Reference "reference" [Instruction] [Pointers AccessChains] "`[[vk::ext_reference]]`",
        chance: Gate, noun: Some("`vk::ext_reference`");
    SpelledPointer "spelled-pointer" [Instruction] [Pointers] "a pointer type spelled in inline SPIR-V",
        chance: Gate, companions: &[Reference], noun: Some("an inline SPIR-V pointer");
    SpelledType "spelled-type" [Instruction] [Pointers] "any other type spelled in inline SPIR-V",
        noun: Some("an inline SPIR-V type");
    LaidOutPointer "laid-out-pointer" [SpelledPointer] [Pointers] "a spelled pointer to an aggregate in memory that has a layout",
        companions: &[BufferStruct, ManualChain], noun: Some("an inline SPIR-V pointer into a buffer");
    AddrOf "addrof" [Instruction] [Pointers] "`vk::addrof`, an extension of ours",
        companions: &[FunctionTemplate], noun: Some("`vk::addrof`");
    TypeId "type-id" [Instruction] [Pointers] "`vk::type_id`, an extension of ours", noun: Some("`vk::type_id`");
    Decorate "decorate" [] [Pointers] "`[[vk::ext_decorate]]`", noun: Some("`vk::ext_decorate`"), roles: &[Inline];
    ManualChain "manual-chain" [SpelledPointer] [Pointers AccessChains] "an access chain built by hand",
        noun: Some("an inline `OpAccessChain`");
    PointerVariable "pointer-variable" [SpelledPointer] [Pointers] "a logical pointer in a variable",
        noun: Some("a pointer variable");
    PointerParameter "pointer-parameter" [SpelledPointer Function] [Pointers] "a logical pointer into or out of a function",
        noun: Some("a pointer parameter"), kin: Some(PointerVariable);
    PointerChoice "pointer-choice" [PointerVariable] [Pointers] "a logical pointer chosen at run time",
        companions: &[Branch], noun: Some("a run-time choice of pointer");
    PointerArithmetic "pointer-arithmetic" [Instruction] [Pointers] "`OpPtrAccessChain`, `OpPtrDiff` and comparisons of logical pointers",
        companions: &[ManualChain, GroupShared, Array], noun: Some("pointer arithmetic");
    TexelPointer "texel-pointer" [SpelledPointer Reference ImageAtomic] [Pointers] "`OpImageTexelPointer`",
        noun: Some("an inline `OpImageTexelPointer`");
    ImageOperand "image-operand" [Instruction] [Pointers] "an image as the operand of an instruction that is no copy",
        companions: &[Texture], noun: Some("an image in inline SPIR-V");
    BufferPointer "buffer-pointer" [Int64] [Pointers AddressSpaces] "`vk::BufferPointer`",
        space: Some(11);
    PointerCast "pointer-cast" [BufferPointer] [Pointers] "`vk::static_pointer_cast` and `vk::reinterpret_pointer_cast`",
        noun: Some("a cast of a `vk::BufferPointer`"), roles: &[Called];
    AliasedPointer "aliased-pointer" [BufferPointer] [Pointers] "`[[vk::aliased_pointer]]`";
    LinkedStruct "linked-struct" [BufferPointer Struct] [Pointers] "a struct that points to its own type",
        noun: Some("a self-referential `vk::BufferPointer`");
    RawBuffer "raw-buffer" [Int64] [Pointers AddressSpaces] "`vk::RawBufferLoad` and `vk::RawBufferStore`",
        space: Some(12), noun: Some("a raw buffer access"), roles: &[Called];

    Prototype "prototype" [Function] [] "a function that is declared before it is defined",
        noun: Some("a prototype");
    EntryPrototype "entry-prototype" [Prototype] [] "the same for the entry point", chance: Seldom,
        noun: Some("a prototype of the entry point");
    OutOfLine "out-of-line" [Method] [] "a method that is defined outside its struct",
        noun: Some("an out-of-line method");
    StatementAttribute "statement-attribute" [] [Core] "`[unroll]`, `[branch]` and the like",
        companions: &[Branch, Loop], noun: Some("a statement attribute");
    VoidCast "void-cast" [] [] "`(void)x`", noun: Some("a cast to `void`");
    EmptyStruct "empty-struct" [Struct] [] "a struct or a cbuffer with no data",
        chance: Seldom, companions: &[AggregateCopy], noun: Some("an empty struct");
    Precise "precise" [Float] [] "`precise`";
    Coherent "coherent" [] [AddressSpaces] "`globallycoherent`";
    NonUniform "non-uniform" [ResourceArray DynamicIndex] [AddressSpaces] "`NonUniformResourceIndex`",
        chance: Gate, companions: &[Threads];
    Interpolation "interpolation" [Pixel] [Builtins] "`noperspective`, `centroid` and the like on floats",
        chance: Rider(0.8), noun: Some("an interpolation modifier");
    ExplicitLocation "explicit-location" [Vector Float] [Builtins] "`[[vk::location]]`",
        companions: &[Pixel];
    EarlyDepth "early-depth" [Pixel] [Builtins] "`[earlydepthstencil]`",
        chance: Rider(0.2);

    WideStageData "wide-stage-data" [Vector Float] [Builtins] "a matrix, an array, a whole struct or a 16-bit or 64-bit number as an input or output",
        chance: Gate, companions: &[Vertex], noun: Some("non-vector stage data");
    StageData64 "stage-data64" [WideStageData] [] "a 64-bit number as an input or output",
        companions: &[Vertex, Int64], noun: Some("64-bit stage data");
    ClipDistance "clip-distance" [SystemValue Vector Float] [Builtins] "`SV_ClipDistance` and `SV_CullDistance`",
        chance: Gate, companions: &[Vertex, OutParameter], noun: Some("a clip or cull distance");
    SpecConstant "spec-constant" [] [] "`[[vk::constant_id]]`", noun: Some("a specialization constant");
    DecoratedBuiltin "decorated-builtin" [BuiltinInput Decorate] [Builtins] "a builtin input declared by its decoration and storage class",
        chance: Rider(0.3), noun: Some("a builtin declared by `vk::ext_decorate`");
    Specialization "specialization" [StructTemplate] [] "a specialisation of a struct template",
        noun: Some("a template specialization");
    StaticDefinition "static-definition" [StaticMember] [] "a static data member that is defined outside its struct",
        companions: &[StaticConst], noun: Some("an out-of-line static member");
    BuiltinName "builtin-name" [Namespace Struct] [] "a struct with the name of a built-in class", chance: Seldom,
        noun: Some("a struct named like a built-in class");
    HandleInitializer "handle-initializer" [InitializerList] [AddressSpaces Pointers] "a resource or a device pointer in braces",
        companions: &[ResourceMember, Array], noun: Some("a handle in an initializer list");
    LiteralChoice "literal-choice" [Conditional] [] "`?:` between two numbers without a suffix",
        noun: Some("`?:` between literals");
    PackedIntrinsic "packed-intrinsic" [Intrinsic Vector] [] "`pack_u8`, `dot4add_u8packed`, `asdouble` and the like",
        chance: Seldom, companions: &[Float64], noun: Some("a packing intrinsic"), roles: &[Called];
    BufferLoad "buffer-load" [] [Core AddressSpaces] "`Load` on a structured buffer", companions: &[StructuredBuffer],
        noun: Some("a structured buffer");
    Macro "macro" [] [] "`#define`", roles: &[Plumbing], chance: Seldom, noun: Some("a macro");
    DebugInfo "debug-info" [] [] "`-fspv-debug` or `-Zi`", chance: Rider(0.16), noun: Some("debug information");

    // These lie beyond the core language.
    Geometry "geometry" [] [Builtins] "a geometry shader",
        roles: &[Unrun], chance: Stage;
    Patch "patch" [] [Builtins] "`InputPatch` and `OutputPatch`",
        roles: &[Unrun], chance: Foundation, companions: &[Hull], noun: Some("a patch parameter");
    Hull "hull" [Patch] [Builtins] "a hull shader",
        roles: &[Unrun], chance: Stage;
    Domain "domain" [Patch] [Builtins] "a domain shader",
        roles: &[Unrun], chance: Stage;
    Mesh "mesh" [] [Builtins] "a mesh shader",
        roles: &[Unrun], chance: Stage, vulkan: V1_1Spirv1_4;
    Amplification "amplification" [GroupShared] [Builtins] "an amplification shader",
        roles: &[Unrun], chance: Stage, vulkan: V1_1Spirv1_4;
    Acceleration "acceleration" [] [Builtins] "`RaytracingAccelerationStructure`",
        roles: &[Unrun], chance: Foundation, companions: &[RayQuery], vulkan: V1_1Spirv1_4,
        noun: Some("an acceleration structure");
    RayTracing "ray-tracing" [Acceleration] [Builtins] "a shader of a ray-tracing stage",
        roles: &[Unrun], chance: Stage, vulkan: V1_1Spirv1_4, noun: Some("a ray-tracing shader");
    Library "library" [RayTracing] [Builtins] "a library that is more than one ray-tracing shader",
        roles: &[Unrun], chance: Rider(0.4), vulkan: V1_1Spirv1_4, noun: Some("a multi-entry library");
    Export "export" [Library Function] [] "an exported function",
        roles: &[Unrun], chance: Rider(0.3), vulkan: V1_1Spirv1_4;
    RayQuery "ray-query" [Acceleration] [Builtins] "`RayQuery`",
        roles: &[Unrun], chance: Seldom, vulkan: V1_1Spirv1_4;
    ShaderRecord "shader-record" [RayTracing] [Builtins] "`[[vk::shader_record_ext]]`",
        roles: &[Unrun], chance: Rider(0.5), companions: &[ConstantBuffer, CBuffer];
    OtherSystemValue "other-system-value" [] [Builtins] "`SV_Barycentrics`, `SV_ShadingRate`, conservative depth, `vk::index` and the like",
        roles: &[Unrun], companions: &[Pixel], vulkan: V1_1, noun: Some("a rare system value");
    SampledTexture "sampled-texture" [] [] "a read-only texture",
        roles: &[Extended], chance: Gate, noun: Some("a texture");
    Sampling "sampling" [SampledTexture] [] "samplers, and `Sample` in all its forms",
        roles: &[Called, Extended], chance: Gate, noun: Some("a sampler");
    Gather "gather" [Sampling] [] "`Gather` in all its forms",
        roles: &[Called, Extended], noun: Some("a gather");
    ResourceGrid "resource-grid" [ResourceArray SampledTexture] [] "an array of arrays of such resources", roles: &[Extended],
        noun: Some("a multidimensional resource array");
    Multisample "multisample" [] [] "`Texture2DMS` and its array",
        roles: &[Extended], chance: Seldom, noun: Some("a multisampled texture");
    CombinedSampler "combined-sampler" [Sampling] [] "`vk::SampledTexture2D` and the like",
        roles: &[Extended], chance: Seldom, noun: Some("a `vk::SampledTexture`");
    LayeredImage "layered-image" [] [] "`RWTexture1DArray` and `RWTexture2DArray`",
        roles: &[Extended], noun: Some("a writable texture array");
    Residency "residency" [] [] "the status of a load from a sparse resource",
        roles: &[Unrun], chance: Seldom, companions: &[Sampling], noun: Some("a residency status");
    ImageFormat "image-format" [] [] "`[[vk::image_format]]` that converts, `unorm` and `snorm`",
        roles: &[Extended], companions: &[LayeredImage], noun: Some("an image format");
    Subpass "subpass" [Pixel] [] "`SubpassInput`",
        roles: &[Extended], chance: Rider(0.4);
    RasterizerOrdered "rasterizer-ordered" [Pixel] [] "a rasterizer-ordered view",
        roles: &[Unrun], chance: Rider(0.3);
    Counter "counter" [] [] "`IncrementCounter` and `DecrementCounter`",
        roles: &[Called, Extended], noun: Some("a buffer counter");
    AppendConsume "append-consume" [] [] "append and consume buffers",
        roles: &[Extended], noun: Some("an append or consume buffer");
    TextureBuffer "tbuffer" [CBuffer] [] "`tbuffer` and `TextureBuffer<T>`",
        roles: &[Unrun], noun: Some("a texture buffer");
    DescriptorHeap "descriptor-heap" [ResourceVariable] [] "`ResourceDescriptorHeap` and `SamplerDescriptorHeap`",
        roles: &[Extended], chance: Seldom, companions: &[Sampling], noun: Some("a descriptor heap");
    Wave "wave" [] [] "wave intrinsics",
        roles: &[Called, Extended], vulkan: V1_1, noun: Some("a wave intrinsic");
    WavePartition "wave-partition" [Wave] [] "`WaveMatch` and `WaveMultiPrefixSum` and the like",
        roles: &[Called, Extended], vulkan: V1_1, noun: Some("a partitioned wave intrinsic");
    WaveMatrix "wave-matrix" [Wave Matrix] [] "a wave or quad intrinsic on a matrix", roles: &[Extended], vulkan: V1_1,
        noun: Some("a wave intrinsic on a matrix");
    WaveEquality "wave-equality" [Wave] [] "`WaveActiveAllEqual` of a vector or a matrix", roles: &[Extended],
        vulkan: V1_1, noun: Some("`WaveActiveAllEqual` of several components");
    Quad "quad" [Wave] [] "quad intrinsics",
        roles: &[Called, Extended], companions: &[Pixel], vulkan: V1_1, noun: Some("a quad intrinsic");
    Derivative "derivative" [] [] "`ddx` and the like", roles: &[Called, Extended], chance: Gate, companions: &[Pixel, Float16],
        noun: Some("a derivative");
    OtherIntrinsic "other-intrinsic" [] [] "`refract`, `lit`, `EvaluateAttributeAtSample` and others, and any intrinsic on any value",
        roles: &[Called, Extended], chance: Gate, companions: &[InexactIntrinsic, MatrixIntrinsic, BoolMatrix, Select, PackedIntrinsic],
        noun: Some("an intrinsic");
    Printf "printf" [] [] "`printf` and `string`", roles: &[Called, Unrun], chance: Seldom, noun: Some("`printf`");
    ResultAsPlace "result-as-place" [] [] "a store to the result of an assignment, or of a cast to a base",
        roles: &[Unrun], companions: &[CompoundAssignment], noun: Some("a store to the result of an expression");
    MinPrecision "min-precision" [] [] "`min16float` and the like, without 16-bit types",
        roles: &[Unrun], noun: Some("a minimum-precision type");
    OtherInlineSpirv "other-inline-spirv" [] [] "`vk::ext_execution_mode`, `ext_decorate_id`, `ext_type_def`, or a storage class of the shader's own choice",
        roles: &[Unrun, Inline], chance: Seldom, noun: Some("an inline SPIR-V attribute");
}
