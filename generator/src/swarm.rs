//! The features and the flags of one case.

use hlslsmith_hlsl::features::Feature::{self, *};
use hlslsmith_hlsl::features::{FeatureSet, Profile};
use hlslsmith_hlsl::layout::LayoutRules;
use hlslsmith_hlsl::options::{Language, Options, Stage, Vulkan};
use hlslsmith_hlsl::types::Orientation;

use crate::Config;
use crate::dice::{Dice, Entropy};

/// Most other features build on these, so a case seldom lacks one.
const FOUNDATION: &[Feature] =
    &[Float, Vector, Array, Struct, Function, AggregateCopy, InitializerList, DynamicIndex, BufferStruct, Branch];
/// Each is the gate to a family, whose members would be rare at the usual chance.
const GATES: &[Feature] = &[
    Matrix,
    BufferMatrix,
    NestedStruct,
    Method,
    OutParameter,
    Loop,
    Swizzle,
    RowSwizzle,
    Atomic,
    Barrier,
    SystemValue,
    Reference,
    SpelledPointer,
];

/// What the generator needs, beyond the feature table, to have a use for a feature.
const COMPANIONS: &[(Feature, &[Feature])] = &[
    (Method, &[Function]),
    (GroupMethod, &[MutatingMethod]),
    (BufferMethod, &[BufferStruct, MutatingMethod]),
    (ReadOnlyMethod, &[ConstantBuffer]),
    (ConstantMethod, &[ReadOnlyMethod]),
    (OwnType, &[AggregateCopy]),
    (StaticMember, &[StaticConst]),
    (ThisAtomic, &[MutatingMethod, BufferMethod, GroupMethod]),
    (Orientation, &[Struct]),
    (TexelPart, &[Texture]),
    (BufferIntMatrix, &[IntMatrix, Orientation, BufferStruct]),
    (MatrixIntrinsic, &[Intrinsic]),
    (AggregateConditional, &[AggregateCopy]),
    (Jump, &[Branch, Loop]),
    (LooseUniform, &[ImplicitBinding]),
    (ResourceMember, &[ResourceVariable]),
    (ResourceChoice, &[ResourceArray, Branch]),
    (ImageAtomic, &[Texture]),
    (FloatAtomic, &[Reference]),
    (SpelledPointer, &[Reference]),
    (AddrOf, &[FunctionTemplate]),
    (LaidOutPointer, &[BufferStruct, ManualChain]),
    (PointerChoice, &[Branch]),
    (PointerArithmetic, &[ManualChain, GroupShared, Array]),
    (WideFirstBit, &[Int64]),
    (ImageOperand, &[Texture]),
    (ColumnIntMatrix, &[BufferStruct]),
    (DepthOutput, &[OutParameter]),
    (Threads, &[Barrier]),
];

/// A case that has both of the features that one of these needs cannot keep away from it, since any variable may need
/// braces. Where it is not wanted, the case loses one of the two.
const CROSSINGS: &[Feature] = &[BaseInitializer, BitFieldInitializer];

/// How often a case is to have an error. A few have the makings of none, which leaves about one in twenty.
const ERROR_PERCENT: u32 = 6;
/// The errors of methods need several features at once.
const STORE_THROUGH_THIS: &[Feature] = &[MutatingMethod, ReadOnlyMethod, CBuffer, StructuredBuffer, BufferStruct];
/// The share of drawn features that bring along what they need.
const EAGERNESS: f32 = 0.4;
/// So few favoured features can each be favoured strongly.
pub const FEW: usize = 8;

/// A construct too small for a feature of its own, on which some compiler fails every time. Like a feature it is
/// drawn once for a case, so that it is tested and yet hides nothing else.
#[derive(Clone, Copy)]
pub enum Oddity {
    /// A `ConstantBuffer<T>` as a value, or as the object of a method.
    WholeConstantBuffer,
    /// A flattening cast that leaves scalars over.
    LossyFlatCast,
    IntegerMad,
    /// `&`, `<<`, `%` and the like on a whole matrix.
    MatrixBits,
    /// A texel as an `out` argument.
    TexelArgument,
    /// An array that is too long for a compiler to take apart element by element.
    LongArray,
}

/// The percentage of cases with each.
const ODDITIES: [u32; 6] = [25, 20, 10, 10, 25, 10];

pub struct Swarm {
    pub features: FeatureSet,
    /// Chosen more often than the rest, by a factor of `favour`.
    pub favoured: FeatureSet,
    pub favour: u32,
    /// Whether the case is to be ill-formed.
    pub has_error: bool,
    oddities: [bool; ODDITIES.len()],
}

/// `features`, with all that they need and all that goes with them.
fn with_companions(features: FeatureSet) -> FeatureSet {
    let rows = COMPANIONS.iter().filter(|(feature, _)| features.contains(*feature));
    let grown = features.union(rows.flat_map(|(_, others)| others.iter().copied()).collect()).with_needs();
    if grown == features { features } else { with_companions(grown) }
}

impl Swarm {
    pub fn draw(config: &Config, entropy: &Entropy, dice: &mut Dice) -> Swarm {
        let mut allowed = config.allowed;
        if !config.options.enable_16bit_types && !config.drawn_flags.types_16bit {
            allowed.remove(Int16);
            allowed.remove(Float16);
        }
        let allowed = allowed.without_unmet();
        let mut forced = config.forced.intersection(allowed);
        if forced.contains(BuiltinOutput) && !forced.with_needs().contains(Pixel) {
            forced.insert(Vertex);
        }
        let forced_with_companions = with_companions(forced).intersection(allowed);
        let focus = match config.profile {
            Profile::All | Profile::Core => FeatureSet::default(),
            profile => profile.focus(),
        };
        let density = dice.pick(&[0.12, 0.25, 0.4, 0.6]);
        let rolled_below = |limit: &dyn Fn(Feature) -> f32| -> FeatureSet {
            let passes = |&feature: &Feature| entropy.roll_for(feature) < limit(feature) * config.weights.get(feature);
            allowed.iter().filter(passes).collect()
        };
        let chance = |feature| chance(feature, density, focus, allowed);
        // A feature that is drawn with room to spare brings along what it needs, unless steering keeps that out.
        let mut eager = rolled_below(&|feature| chance(feature) * EAGERNESS);
        eager.remove(Discard);
        eager.remove(DepthOutput);
        let has_error = dice.chance(ERROR_PERCENT) && config.plant_errors;
        if dice.chance(60) && has_error {
            eager = eager.union(STORE_THROUGH_THIS.iter().copied().collect());
        }
        let brought = with_companions(eager).intersection(rolled_below(&|_| 1.0));
        let mut features = rolled_below(&chance).union(brought).union(forced_with_companions);
        if features.contains(Vertex) && features.contains(Pixel) {
            let [vertex, pixel] = [Vertex, Pixel].map(|stage| forced_with_companions.contains(stage));
            let is_vertex = if vertex == pixel { dice.chance(50) } else { vertex };
            features.remove(if is_vertex { Pixel } else { Vertex });
        }
        if features.contains(Vertex) || features.contains(Pixel) {
            features.remove(GroupShared);
        }
        let tolerated = rolled_below(&|_| 1.0).union(forced_with_companions);
        for &crossing in CROSSINGS {
            let &[one, other] = crossing.needs() else { continue };
            if !features.contains(one) || !features.contains(other) {
                continue;
            } else if tolerated.contains(crossing) {
                features.insert(crossing);
            } else {
                let is_one_kept =
                    forced_with_companions.contains(one) || !forced_with_companions.contains(other) && dice.chance(50);
                features.remove(if is_one_kept { other } else { one });
            }
        }
        let core = Profile::Core.focus();
        let favoured = forced.union(focus.union(forced_with_companions).difference(core));
        let favour = if favoured.iter().count() <= FEW { 8 } else { 3 };
        let oddities = ODDITIES.map(|percent| dice.chance(percent));
        Swarm { features: features.without_unmet(), favoured, favour, has_error, oddities }
    }

    pub fn has_oddity(&self, oddity: Oddity) -> bool {
        self.oddities[oddity as usize]
    }

    /// The user's options, with the stage and the flags that this case chooses.
    pub fn options(&self, config: &Config, dice: &mut Dice) -> Options {
        let (mut options, drawn) = (config.options.clone(), config.drawn_flags);
        let has = |feature| self.features.contains(feature);
        options.stage = match (has(Vertex), has(Pixel)) {
            (true, _) => Stage::Vertex,
            (_, true) => Stage::Pixel,
            _ => Stage::Compute,
        };
        let layouts = [
            (drawn.gl_layout, LayoutRules::Gl),
            (drawn.dx_layout, LayoutRules::DirectX),
            (drawn.scalar_layout, LayoutRules::Scalar),
        ];
        if let (LayoutRules::Relaxed, Some(&(true, rules))) = (options.layout, layouts.get(dice.below(7) as usize)) {
            options.layout = rules;
        }
        if dice.chance(20) && drawn.row_major && has(Matrix) {
            options.orientation = Orientation::RowMajor;
        }
        if dice.chance(15) && drawn.hlsl_202x {
            options.language = Language::Hlsl202x;
        }
        let version = dice.pick(&Vulkan::ALL);
        let may_be_older = options.vulkan == Vulkan::default() && version >= drawn.oldest_vulkan;
        // Pointers can be compared since SPIR-V 1.4.
        if dice.chance(25) && may_be_older && (version >= Vulkan::V1_1Spirv1_4 || !has(PointerArithmetic)) {
            options.vulkan = version;
        }
        options.enable_16bit_types |= has(Int16) || has(Float16);
        options
    }
}

fn chance(feature: Feature, density: f32, focus: FeatureSet, allowed: FeatureSet) -> f32 {
    match feature {
        Vertex | Pixel if focus.contains(feature) => 0.3,
        Vertex | Pixel => 0.06,
        // They have a use only in those stages.
        BuiltinOutput | Discard => 0.7,
        DepthOutput => 0.3,
        // DXC has neither, so they are rare, unless no other method may be called on a read-only object.
        ConstMethod if !allowed.contains(ReadOnlyMethod) => 0.8,
        ConstMethod | AggregateConditional => 0.04,
        _ if FOUNDATION.contains(&feature) => 0.94,
        _ if focus.contains(feature) => 0.85,
        _ if GATES.contains(&feature) => 0.35 + density,
        Int16 | Float16 | Float64 | ThinShape | Class | OwnType => density / 2.0,
        _ => density,
    }
}

/// The flags that put `options` in force, as far as they change what a generated case means.
pub fn flags(options: &Options) -> Vec<String> {
    let environment = format!("-fspv-target-env={}", options.vulkan.name());
    let switches = [
        (options.layout == LayoutRules::Gl, "-fvk-use-gl-layout"),
        (options.layout == LayoutRules::DirectX, "-fvk-use-dx-layout"),
        (options.layout == LayoutRules::Scalar, "-fvk-use-scalar-layout"),
        (options.orientation == Orientation::RowMajor, "-Zpr"),
        (options.language == Language::Hlsl202x, "-HV 202x"),
        (options.enable_16bit_types, "-enable-16bit-types"),
        (options.legacy_buffer_matrix_order, "-fspv-use-legacy-buffer-matrix-order"),
        (options.vulkan != Vulkan::default(), &environment),
    ];
    switches.iter().filter(|(is_on, _)| *is_on).flat_map(|(_, words)| words.split(' ')).map(String::from).collect()
}
