//! The features and the flags of one case.

use hlslsmith_hlsl::features::Feature::{self, *};
use hlslsmith_hlsl::features::{Chance, FeatureSet, Profile, Role};
use hlslsmith_hlsl::layout::LayoutRules;
use hlslsmith_hlsl::options::{Language, Options, Stage, Vulkan};
use hlslsmith_hlsl::types::Orientation;

use crate::Config;
use crate::dice::{Dice, Entropy};

/// How often a case is to have an error. A few have the makings of none, which leaves about one in twenty.
const ERROR_PERCENT: u32 = 6;
/// The errors of methods need several features at once.
const STORE_THROUGH_THIS: &[Feature] = &[MutatingMethod, ReadOnlyMethod, CBuffer, StructuredBuffer, BufferStruct];
/// The share of drawn features that bring along what they need.
const EAGERNESS: f32 = 0.4;
/// So few favoured features can each be favoured strongly.
pub const FEW: usize = 8;

pub struct Swarm {
    pub features: FeatureSet,
    /// Chosen more often than the rest, by a factor of `favour`.
    pub favoured: FeatureSet,
    pub favour: u32,
    /// Whether the case is to be ill-formed.
    pub has_error: bool,
}

/// `features`, with all that they need and all that goes with them.
fn with_companions(features: FeatureSet) -> FeatureSet {
    let brought = features.iter().flat_map(|feature| feature.needs().iter().chain(feature.companions()));
    let grown = features.union(brought.copied().collect());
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
        let mut eager = rolled_below(&|feature| match feature.chance() {
            Chance::Rider(_) => 0.0,
            _ => chance(feature) * EAGERNESS,
        });
        let has_error = dice.chance(ERROR_PERCENT) && config.plant_errors;
        if dice.chance(60) && has_error {
            eager = eager.union(FeatureSet::of(STORE_THROUGH_THIS));
        }
        let unsteered = rolled_below(&|_| 1.0);
        let brought = with_companions(eager).intersection(unsteered);
        let mut features = rolled_below(&chance).union(brought).union(forced_with_companions);
        if features.contains(Vertex) && features.contains(Pixel) {
            let [vertex, pixel] = [Vertex, Pixel].map(|stage| forced_with_companions.contains(stage));
            let is_vertex = if vertex == pixel { dice.chance(50) } else { vertex };
            features.remove(if is_vertex { Pixel } else { Vertex });
        }
        if features.contains(Vertex) || features.contains(Pixel) {
            features.remove(GroupShared);
        }
        let tolerated = unsteered.union(forced_with_companions);
        for unavoidable in Role::Unavoidable.features().iter() {
            let &[one, other] = unavoidable.needs() else { continue };
            if !features.contains(one) || !features.contains(other) {
                continue;
            } else if tolerated.contains(unavoidable) {
                features.insert(unavoidable);
            } else {
                let is_one_kept =
                    forced_with_companions.contains(one) || !forced_with_companions.contains(other) && dice.chance(50);
                features.remove(if is_one_kept { other } else { one });
            }
        }
        let core = Profile::Core.focus();
        let favoured = forced.union(focus.union(forced_with_companions).difference(core));
        let favour = if favoured.iter().count() <= FEW { 8 } else { 3 };
        Swarm { features: features.without_unmet(), favoured, favour, has_error }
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
    match feature.chance() {
        Chance::Rider(share) => share,
        Chance::RareBeside(other) if !allowed.contains(other) => 0.8,
        Chance::Rare | Chance::RareBeside(_) => 0.04,
        Chance::Stage if focus.contains(feature) => 0.3,
        Chance::Stage => 0.06,
        Chance::Foundation => 0.94,
        _ if focus.contains(feature) => 0.85,
        Chance::Gate => 0.35 + density,
        Chance::Seldom => density / 2.0,
        Chance::Usual => density,
    }
}

/// The flags that put `options` in force, as far as they change what a generated case means.
pub fn flags(options: &Options) -> Vec<String> {
    let environment = options.vulkan.flag();
    let switches = [
        (options.orientation == Orientation::RowMajor, "-Zpr"),
        (options.language == Language::Hlsl202x, "-HV 202x"),
        (options.enable_16bit_types, "-enable-16bit-types"),
        (options.legacy_buffer_matrix_order, "-fspv-use-legacy-buffer-matrix-order"),
        (options.vulkan != Vulkan::default(), &environment),
    ];
    let switches = switches.into_iter().filter(|(is_on, _)| *is_on).flat_map(|(_, words)| words.split(' '));
    options.layout.flag().into_iter().chain(switches).map(String::from).collect()
}
