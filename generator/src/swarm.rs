//! The features and the flags of one case.

use hlslsmith_hlsl::features::Feature::{self, *};
use hlslsmith_hlsl::features::{Chance, FeatureSet, Profile, Role};
use hlslsmith_hlsl::layout::LayoutRules;
use hlslsmith_hlsl::options::{BindingShift, Language, Options, Stage, Vulkan};
use hlslsmith_hlsl::stage::Stages;
use hlslsmith_hlsl::types::Orientation;

use crate::Config;
use crate::dice::{Dice, Entropy};

/// How often a case is to have an error. A few have the makings of none, which leaves about one in twenty.
const ERROR_PERCENT: u32 = 6;
/// The errors of methods need several features at once.
const STORE_THROUGH_THIS: &[Feature] = &[MutatingMethod, ReadOnlyMethod, CBuffer, StructuredBuffer, BufferStruct];
/// How many cases in a hundred may use the features that are only checked. The values of such a case are not compared.
const UNRUN_PERCENT: u32 = 45;

/// What those features take for granted.
const UNRUN_BASE: FeatureSet =
    FeatureSet::of(&[Bool, Float, Vector, Array, Struct, AggregateCopy, SystemValue, StageStruct, Function, Intrinsic]);

/// A case has at most one of these features.
const STAGES: [(Feature, Stages); 8] = [
    (Vertex, Stages::of(&[Stage::Vertex])),
    (Pixel, Stages::of(&[Stage::Pixel])),
    (Geometry, Stages::of(&[Stage::Geometry])),
    (Hull, Stages::of(&[Stage::Hull])),
    (Domain, Stages::of(&[Stage::Domain])),
    (Mesh, Stages::of(&[Stage::Mesh])),
    (Amplification, Stages::of(&[Stage::Amplification])),
    (RayTracing, Stages::RAY),
];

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
        // The user may have named an older Vulkan.
        let too_new = allowed.iter().filter(|feature| feature.vulkan() > config.options.vulkan).collect();
        let allowed = allowed.difference(too_new).without_unmet();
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
        let unrun = Role::Unrun.features();
        // The calls of such a case crowd out what is forced.
        let percent = if forced.is_empty() { UNRUN_PERCENT } else { UNRUN_PERCENT / 3 };
        let is_unrun = dice.chance(percent) && !has_error || !forced.intersection(unrun).is_empty();
        let has_error = has_error && !is_unrun;
        if is_unrun && UNRUN_BASE.difference(allowed).is_empty() && !allowed.intersection(unrun).is_empty() {
            features = features.union(UNRUN_BASE);
            // Other stages are what such cases are mostly for.
            let stages = STAGES.iter().map(|&(feature, _)| feature).filter(|&it| unsteered.contains(it));
            features = features.union(
                dice.pick_from(stages)
                    .filter(|_| dice.chance(75))
                    .into_iter()
                    .collect::<FeatureSet>()
                    .with_needs()
                    .intersection(unsteered),
            );
        } else {
            features = features.difference(unrun);
        }
        let stages = |set: FeatureSet| STAGES.iter().map(|&(feature, _)| feature).filter(move |&it| set.contains(it));
        // What is forced may need a compute shader, so another attempt must be able to give one.
        let drawn = if forced.is_empty() || dice.chance(50) { features.without_unmet() } else { FeatureSet::default() };
        let stage = [forced.with_needs(), forced_with_companions, drawn]
            .into_iter()
            .find_map(|set| dice.pick_from(stages(set.intersection(features))));
        features = features.difference(stages(features).filter(|&other| Some(other) != stage).collect());
        if stage.is_some_and(|stage| ![Mesh, Amplification].contains(&stage)) {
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
        options.stage = match STAGES.iter().find(|(feature, _)| has(*feature)) {
            Some((_, stages)) => dice.pick_from(stages.iter()).unwrap_or_default(),
            None => Stage::Compute,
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
        let suits_all = self.features.iter().all(|feature| feature.vulkan() <= version);
        if dice.chance(25) && may_be_older && suits_all && (version >= Vulkan::V1_1Spirv1_4 || !has(PointerArithmetic))
        {
            options.vulkan = version;
        }
        if dice.chance(30) && drawn.shifts && has(Register) && options.binding_shifts.is_empty() {
            let shift = |letter| BindingShift {
                letter,
                amount: dice.between(0, 40),
                space: dice.pick(&[None, Some(0), Some(2)]),
            };
            options.binding_shifts = ['b', 't', 'u', 's'].map(shift).into();
            options.binding_shifts.retain(|_| dice.chance(60));
        }
        if dice.chance(4) && drawn.default_set && options.default_set == 0 {
            options.default_set = 3;
        }
        let is_unrun = !self.features.intersection(Role::Unrun.features()).is_empty();
        if dice.chance(if is_unrun { 50 } else { 5 }) && drawn.later_models && !has(RayTracing) {
            options.model = dice.pick(&[7, 8, 8]);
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
