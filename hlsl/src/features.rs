//! The table of named features. It drives the generator's swarm, `--enable` and `--disable`, the profiles, the probing
//! of targets, signatures and statistics. The checker records which features a program uses.

use std::fmt;

/// A named set of features for the generator.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Profile {
    #[default]
    All,
    /// What every compiler should have: no inline SPIR-V, no templates, 32-bit types.
    Core,
    Pointers,
    AccessChains,
    AddressSpaces,
    Builtins,
}

impl Profile {
    pub const ALL: [Profile; 6] =
        [Self::All, Self::Core, Self::Pointers, Self::AccessChains, Self::AddressSpaces, Self::Builtins];

    pub fn name(self) -> &'static str {
        match self {
            Self::All => "all",
            Self::Core => "core",
            Self::Pointers => "pointers",
            Self::AccessChains => "access-chains",
            Self::AddressSpaces => "address-spaces",
            Self::Builtins => "builtins",
        }
    }

    /// The features that the profile is about, which most of its cases use.
    pub fn focus(self) -> FeatureSet {
        Feature::all().filter(|feature| feature.row().profiles.contains(&self)).collect()
    }

    /// The features that its cases may use: the core, the focus, and what those need.
    pub fn features(self) -> FeatureSet {
        match self {
            Self::All => Feature::all().collect(),
            _ => self.focus().union(Self::Core.focus()).with_needs(),
        }
    }
}

struct Row {
    name: &'static str,
    summary: &'static str,
    needs: &'static [Feature],
    profiles: &'static [Profile],
}

macro_rules! features {
    ($($variant:ident $name:literal [$($need:ident)*] [$($profile:ident)*] $summary:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum Feature {
            $(#[doc = $summary] $variant,)*
        }

        const FEATURES: &[Feature] = &[$(Feature::$variant),*];

        const ROWS: &[Row] = &[$(Row {
            name: $name,
            summary: $summary,
            needs: &[$(Feature::$need),*],
            profiles: &[$(Profile::$profile),*],
        }),*];
    };
}

// A row: the variant, its name, the features that it cannot appear without, the profiles about it, and what it is.
// With no feature at all a program has `int` and `uint` locals, arithmetic, and `RWStructuredBuffer`s.
features! {
    Bool "bool" [] [Core] "a variable, member or parameter of bools";
    Float "float" [] [Core] "32-bit floats";
    Int16 "int16" [] [] "16-bit integers";
    Float16 "float16" [Float] [] "16-bit floats";
    Int64 "int64" [] [] "64-bit integers";
    Float64 "float64" [Float] [] "doubles";
    Vector "vector" [] [Core AccessChains] "vectors";
    Matrix "matrix" [Vector Float] [Core AccessChains] "matrices";
    IntMatrix "int-matrix" [Matrix] [AccessChains AddressSpaces] "matrices of integers";
    BoolMatrix "bool-matrix" [Matrix Bool] [] "matrices of bools";
    MatrixOperator "matrix-operator" [Matrix] [Core] "an operator on a whole matrix, or its conversion to another scalar";
    ThinShape "thin-shape" [Vector] [AccessChains] "a vector of one component, or a matrix of one row or column";
    Orientation "orientation" [Matrix] [AccessChains AddressSpaces] "`row_major` or `column_major`";
    Array "array" [] [Core AccessChains] "arrays";
    NestedArray "nested-array" [Array] [Core AccessChains] "arrays of arrays";
    Struct "struct" [] [Core AccessChains AddressSpaces Pointers] "structs";
    NestedStruct "nested-struct" [Struct] [Core AccessChains] "a struct inside a struct";
    Class "class" [Struct] [Core] "the keyword `class`";
    Inheritance "inheritance" [Struct] [AccessChains] "a struct with a base";
    BitField "bit-field" [Struct] [AccessChains] "bit-fields";
    Enum "enum" [] [] "enums";
    Alias "alias" [] [Pointers] "`typedef`";
    Using "using" [] [Pointers] "`using`, for an alias or a name";
    Namespace "namespace" [] [] "namespaces";

    Function "function" [] [Core] "a function other than the entry point";
    Overload "overload" [Function] [] "functions that share a name";
    DefaultArgument "default-argument" [Function] [] "a parameter with a default";
    FunctionTemplate "function-template" [Function] [Pointers] "function templates";
    StructTemplate "struct-template" [Struct] [] "struct templates";
    AliasTemplate "alias-template" [Using] [Pointers] "alias templates";
    OutParameter "out-parameter" [Function] [Core AddressSpaces] "`out` and `inout` parameters";
    OutConversion "out-conversion" [OutParameter] [AccessChains] "an `out` argument of another scalar type";
    OutReshape "out-reshape" [OutParameter Vector] [AccessChains] "an `out` argument of another shape";
    OutAlias "out-alias" [OutParameter] [AccessChains] "one variable in two `out` or `inout` arguments of a call";
    OutComponent "out-component" [OutParameter Vector] [Core AccessChains] "part of a vector or matrix as an `out` argument";
    Method "method" [Struct] [Core AddressSpaces] "methods";
    MutatingMethod "mutating-method" [Method] [Core AddressSpaces] "a method that stores through `this`";
    ConstMethod "const-method" [Method] [AddressSpaces] "a method declared `const`";
    ImplicitThis "implicit-this" [Method] [Core] "a method that calls another without `this.`";
    OwnType "own-type" [Method] [Core] "a method that names its own struct";
    StaticMember "static-member" [Struct] [] "a static method or data member";
    Operator "operator" [Method] [] "overloaded operators";
    GroupMethod "group-method" [Method GroupShared] [Core AddressSpaces] "a method called on `groupshared` memory";
    BufferMethod "buffer-method" [Method] [Core AddressSpaces] "a method called on a writable buffer";
    ReadOnlyMethod "read-only-method" [Method] [Core AddressSpaces] "a method not declared `const`, called on a read-only object";
    ConstantMethod "constant-method" [Method StaticConst] [Core AddressSpaces] "a method called on a `static const` variable, or on a value in no variable";

    Branch "branch" [] [Core] "`if`";
    Loop "loop" [] [Core] "`for`, `while` and `do`";
    Switch "switch" [] [Core] "`switch`";
    FallThrough "fall-through" [Switch] [Core] "a case that runs on into the next";
    Jump "jump" [] [Core] "`break` from a loop, `continue`, or `return` from inside a branch or loop";
    Conditional "conditional" [] [Core] "`?:`, `&&` and `||`";
    AggregateConditional "aggregate-conditional" [Conditional Struct] [] "`?:` on structs or arrays";
    ShortCircuit "short-circuit" [Conditional] [Core] "a side effect in an operand that `?:`, `&&` or `||` may skip";
    CompoundAssignment "compound-assignment" [] [Core] "`+=`, `++` and the like";
    Division "division" [] [Core] "`/` and `%`";
    Shift "shift" [] [Core] "`<<` and `>>`";
    WideShift "wide-shift" [Shift] [] "a shift whose count is not visibly below the width";
    Intrinsic "intrinsic" [] [Core] "`min`, `abs`, `dot`, `asuint` and the like";
    BitIntrinsic "bit-intrinsic" [] [Core] "`countbits`, `reversebits`, `firstbitlow` and `firstbithigh`";
    WideBitIntrinsic "wide-bit-intrinsic" [BitIntrinsic] [] "one of those on a signed, 16-bit or 64-bit integer";
    WideFirstBit "wide-first-bit" [WideBitIntrinsic] [] "`firstbitlow` or `firstbithigh` on 16 or 64 bits";
    MatrixIntrinsic "matrix-intrinsic" [Matrix] [Core] "`mul`, `transpose`, `determinant`, or any intrinsic on a matrix";
    InexactIntrinsic "inexact-intrinsic" [Intrinsic Float] [] "`sqrt`, `sin`, `length` and the like";
    HalfPacking "half-packing" [Float] [] "`f32tof16` and `f16tof32`";
    Select "select" [] [] "`select`, `and` and `or`";

    DynamicIndex "dynamic-index" [] [Core AccessChains] "a computed index into an array";
    ComponentIndex "component-index" [Vector] [Core AccessChains] "a computed index into a vector or matrix";
    Swizzle "swizzle" [Vector] [Core AccessChains] "a swizzle of several components";
    SwizzleStore "swizzle-store" [Swizzle] [Core AccessChains] "a store to such a swizzle";
    SwizzleIndex "swizzle-index" [Swizzle] [AccessChains] "a subscript of such a swizzle";
    RowSwizzle "row-swizzle" [Matrix] [Core AccessChains] "`.x` or `.zy` on a row of a matrix";
    MatrixSwizzle "matrix-swizzle" [Matrix] [AccessChains] "`_m01` and `_12_21`";
    MatrixSwizzlePart "matrix-swizzle-part" [MatrixSwizzle Swizzle] [AccessChains] "a subscript or a swizzle of `_12_21`";
    AggregateCopy "aggregate-copy" [] [Core AddressSpaces] "a load or store of a whole struct or array";
    InitializerList "initializer-list" [] [Core] "braces";
    FlatInitializer "flat-initializer" [InitializerList] [Core] "braces that do not follow the shape of the type";
    BaseInitializer "base-initializer" [InitializerList Inheritance] [AccessChains] "braces for a struct that has a base";
    BitFieldInitializer "bit-field-initializer" [InitializerList BitField] [AccessChains] "braces for a struct that has bit-fields";
    SplatCast "splat-cast" [] [Core] "a scalar cast to a struct or an array";
    FlatCast "flat-cast" [] [Core] "a flattening cast from or to a struct or an array, or between vector and matrix";
    Truncation "truncation" [Vector] [Core] "a conversion that drops components";

    Static "static" [] [Core AddressSpaces] "`static` variables";
    StaticConst "static-const" [] [Core AddressSpaces] "`static const` variables";
    StaticLocal "static-local" [Static] [AddressSpaces] "a `static` variable inside a function";
    ImplicitZero "implicit-zero" [Static] [] "a `static` variable with no initialiser";
    GroupShared "groupshared" [] [Core AddressSpaces] "`groupshared` variables";
    CBuffer "cbuffer" [] [Core AddressSpaces] "`cbuffer` blocks";
    ConstantBuffer "constant-buffer" [Struct] [Core AddressSpaces] "`ConstantBuffer<T>`";
    LooseUniform "loose-uniform" [ImplicitBinding] [] "a uniform variable outside any block";
    PushConstant "push-constant" [Struct] [Core AddressSpaces] "push constants";
    StructuredBuffer "structured-buffer" [] [Core AddressSpaces] "read-only `StructuredBuffer<T>`";
    BufferStruct "buffer-struct" [Struct] [Core AddressSpaces] "a struct as the element of a structured buffer";
    BufferMatrix "buffer-matrix" [Matrix] [Core AddressSpaces] "a matrix in memory that has a layout";
    BufferIntMatrix "buffer-int-matrix" [BufferMatrix] [AddressSpaces] "a matrix of integers or bools there";
    ColumnIntMatrix "column-int-matrix" [BufferIntMatrix] [] "such a matrix that is column-major, but for in a byte-address buffer";
    BufferBool "buffer-bool" [Bool] [Core AddressSpaces] "a bool in memory that has a layout";
    ByteAddress "byte-address" [] [AddressSpaces] "`(RW)ByteAddressBuffer`";
    TemplatedLoad "templated-load" [ByteAddress] [AddressSpaces] "`Load<T>` and `Store<T>`";
    TypedBuffer "typed-buffer" [] [AddressSpaces Pointers] "`(RW)Buffer<T>`";
    Texture "texture" [Vector] [AddressSpaces Pointers] "`RWTexture1D`, `2D` and `3D`";
    TexelPart "texel-part" [Vector] [AddressSpaces] "a store to some components of a texel";
    ResourceArray "resource-array" [] [AddressSpaces] "an array of descriptors";
    ResourceVariable "resource-variable" [] [AddressSpaces] "a resource in a local, a static or a result";
    ResourceParameter "resource-parameter" [Function] [AddressSpaces] "a resource as a parameter";
    ResourceMember "resource-member" [Struct] [AddressSpaces] "a resource in a struct";
    ResourceChoice "resource-choice" [ResourceVariable] [AddressSpaces] "a resource chosen among descriptors at run time";
    Dimensions "dimensions" [] [] "`GetDimensions`";
    Register "register" [] [] "a binding given by `register` alone";
    ImplicitBinding "implicit-binding" [] [] "a resource with no binding";
    PackOffset "packoffset" [CBuffer] [] "`packoffset`";
    ExplicitOffset "explicit-offset" [Struct] [] "`[[vk::offset]]`";

    Threads "threads" [SystemValue] [Core Builtins] "several threads in a group";
    Barrier "barrier" [] [Core] "barriers";
    Atomic "atomic" [] [Core AddressSpaces Pointers] "atomics";
    ThisAtomic "this-atomic" [Atomic Method] [Core AddressSpaces] "`Interlocked` functions through `this`";
    ComponentAtomic "component-atomic" [Atomic Vector] [Core AccessChains] "an atomic on a component of a vector";
    ImageAtomic "image-atomic" [Atomic] [Pointers] "an atomic on a texel";
    Atomic64 "atomic64" [Atomic Int64] [] "64-bit atomics";
    FloatAtomic "float-atomic" [Atomic Float] [Pointers] "atomics on floats";

    SystemValue "system-value" [] [Core Builtins] "a parameter with an `SV_` semantic";
    NarrowBuiltin "narrow-builtin" [SystemValue] [Core Builtins] "such a parameter with fewer components than its builtin";
    RepeatedBuiltin "repeated-builtin" [SystemValue] [Builtins] "a builtin that is reached in several ways";
    StageStruct "stage-struct" [Struct] [Builtins] "stage inputs or outputs gathered in a struct";
    BuiltinInput "builtin-input" [] [Builtins] "`[[vk::ext_builtin_input]]`";
    BuiltinOutput "builtin-output" [] [Builtins] "`[[vk::ext_builtin_output]]`";
    Vertex "vertex" [Vector Float SystemValue] [Builtins] "a vertex shader";
    Pixel "pixel" [Vector Float] [Builtins] "a pixel shader";
    Discard "discard" [Pixel] [Builtins] "`discard` and `clip`";
    DepthOutput "depth-output" [Pixel SystemValue] [Builtins] "`SV_Depth`";

    Instruction "instruction" [] [Pointers] "`[[vk::ext_instruction]]`";
    Reference "reference" [Instruction] [Pointers AccessChains] "`[[vk::ext_reference]]`";
    SpelledPointer "spelled-pointer" [Instruction] [Pointers] "a pointer type spelled in inline SPIR-V";
    SpelledType "spelled-type" [Instruction] [Pointers] "any other type spelled in inline SPIR-V";
    LaidOutPointer "laid-out-pointer" [SpelledPointer] [Pointers] "a spelled pointer to an aggregate in memory that has a layout";
    AddrOf "addrof" [Instruction] [Pointers] "`vk::addrof`, an extension of ours";
    TypeId "type-id" [Instruction] [Pointers] "`vk::type_id`, an extension of ours";
    Decorate "decorate" [] [Pointers] "`[[vk::ext_decorate]]`";
    ManualChain "manual-chain" [SpelledPointer] [Pointers AccessChains] "an access chain built by hand";
    PointerVariable "pointer-variable" [SpelledPointer] [Pointers] "a logical pointer in a variable";
    PointerParameter "pointer-parameter" [SpelledPointer Function] [Pointers] "a logical pointer into or out of a function";
    PointerChoice "pointer-choice" [PointerVariable] [Pointers] "a logical pointer chosen at run time";
    PointerArithmetic "pointer-arithmetic" [Instruction] [Pointers] "`OpPtrAccessChain`, `OpPtrDiff` and comparisons of logical pointers";
    TexelPointer "texel-pointer" [SpelledPointer Reference ImageAtomic] [Pointers] "`OpImageTexelPointer`";
    ImageOperand "image-operand" [Instruction] [Pointers] "an image as the operand of an instruction that is no copy";
    BufferPointer "buffer-pointer" [Int64] [Pointers AddressSpaces] "`vk::BufferPointer`";
    PointerCast "pointer-cast" [BufferPointer] [Pointers] "`vk::static_pointer_cast` and `vk::reinterpret_pointer_cast`";
    AliasedPointer "aliased-pointer" [BufferPointer] [Pointers] "`[[vk::aliased_pointer]]`";
    LinkedStruct "linked-struct" [BufferPointer Struct] [Pointers] "a struct that points to its own type";
    RawBuffer "raw-buffer" [Int64] [Pointers AddressSpaces] "`vk::RawBufferLoad` and `vk::RawBufferStore`";
}

impl Feature {
    pub const COUNT: usize = FEATURES.len();

    pub fn all() -> impl DoubleEndedIterator<Item = Feature> + Clone {
        FEATURES.iter().copied()
    }

    pub fn named(name: &str) -> Option<Feature> {
        Self::all().find(|feature| feature.name() == name)
    }

    pub fn name(self) -> &'static str {
        self.row().name
    }

    pub fn summary(self) -> &'static str {
        self.row().summary
    }

    /// The features that this one cannot appear without, directly.
    pub fn needs(self) -> &'static [Feature] {
        self.row().needs
    }

    fn row(self) -> &'static Row {
        &ROWS[self as usize]
    }
}

impl fmt::Display for Feature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FeatureSet([u64; Feature::COUNT.div_ceil(64)]);

impl FeatureSet {
    pub fn contains(self, feature: Feature) -> bool {
        self.0[feature as usize / 64] >> (feature as usize % 64) & 1 == 1
    }

    pub fn insert(&mut self, feature: Feature) {
        self.0[feature as usize / 64] |= 1 << (feature as usize % 64);
    }

    pub fn remove(&mut self, feature: Feature) {
        self.0[feature as usize / 64] &= !(1 << (feature as usize % 64));
    }

    pub fn is_empty(self) -> bool {
        self == FeatureSet::default()
    }

    pub fn iter(self) -> impl Iterator<Item = Feature> {
        self.0.into_iter().enumerate().flat_map(|(index, word)| {
            let without_lowest = |&rest: &u64| Some(rest & rest.checked_sub(1)?);
            let rests = std::iter::successors(Some(word), without_lowest).take_while(|&rest| rest != 0);
            rests.map(move |rest| FEATURES[64 * index + rest.trailing_zeros() as usize])
        })
    }

    pub fn union(self, other: Self) -> Self {
        FeatureSet(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    pub fn intersection(self, other: Self) -> Self {
        FeatureSet(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }

    pub fn difference(self, other: Self) -> Self {
        FeatureSet(std::array::from_fn(|word| self.0[word] & !other.0[word]))
    }

    /// The set, and everything that its features need.
    pub fn with_needs(self) -> Self {
        let grown = self.union(self.iter().flat_map(|feature| feature.needs().iter().copied()).collect());
        if grown == self { self } else { grown.with_needs() }
    }

    /// The set without the features that need one that it lacks.
    pub fn without_unmet(self) -> Self {
        let kept: Self =
            self.iter().filter(|feature| feature.needs().iter().all(|&need| self.contains(need))).collect();
        if kept == self { self } else { kept.without_unmet() }
    }
}

impl FromIterator<Feature> for FeatureSet {
    fn from_iter<I: IntoIterator<Item = Feature>>(features: I) -> Self {
        let mut set = FeatureSet::default();
        features.into_iter().for_each(|feature| set.insert(feature));
        set
    }
}

/// The names, in the table's order, separated by commas.
impl fmt::Display for FeatureSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.iter().map(Feature::name).collect::<Vec<_>>().join(", "))
    }
}

impl fmt::Debug for FeatureSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{{{self}}}")
    }
}
