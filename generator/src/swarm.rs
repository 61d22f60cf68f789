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
/// How many cases in a hundred are wild, and how many of the others tame.
const WILD_PERCENT: u32 = 34;
const TAME_PERCENT: u32 = 30;

/// What the extended features take for granted.
const EXTENDED_BASE: FeatureSet =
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
/// How often a stage is brought along. So many features go with one that few cases would have threads or group memory.
const BROUGHT_STAGE_PERCENT: u32 = 25;
/// So few favoured features can each be favoured strongly.
pub const FEW: usize = 8;

/// What a case makes of the features beyond the core language.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Core,
    /// It uses those that are run, and is defined.
    Tame,
    /// It uses any, with any values. If it can be run, only what is defined in it is compared.
    Wild,
}

pub struct Swarm {
    pub kind: Kind,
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
        let rolled_below = |limit: &dyn Fn(Feature) -> f32| {
            allowed.filter(|feature| entropy.roll_for(feature) < limit(feature) * config.weights.get(feature))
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
        let mut brought = with_companions(eager).intersection(unsteered);
        let by_the_way = brought.intersection(STAGES.iter().map(|&(stage, _)| stage).collect()).difference(focus);
        if !by_the_way.is_empty() && !dice.chance(BROUGHT_STAGE_PERCENT) {
            brought = brought.difference(by_the_way);
        }
        let mut features = rolled_below(&chance).union(brought).union(forced_with_companions);
        let (unrun, extended) = (Role::Unrun.features(), Role::Extended.features());
        // The calls of such a case crowd out what is forced.
        let is_free = forced.intersection(extended).is_empty();
        let share = |percent: u32| if forced.is_empty() { percent } else { percent / 3 };
        let [rolls_wild, rolls_tame] =
            [if is_free { share(WILD_PERCENT) } else { 50 }, share(TAME_PERCENT)].map(|it| dice.chance(it));
        let kind = match () {
            _ if has_error && is_free
                || !EXTENDED_BASE.difference(allowed).is_empty()
                || allowed.intersection(extended).is_empty() =>
            {
                Kind::Core
            }
            _ if !forced.intersection(unrun).is_empty() || rolls_wild && !allowed.intersection(unrun).is_empty() => {
                Kind::Wild
            }
            _ if rolls_tame || !is_free => Kind::Tame,
            _ => Kind::Core,
        };
        let has_error = has_error && is_free;
        if kind == Kind::Tame {
            // Pixel shaders are where most derivatives are taken.
            let pixel = FeatureSet::of(&[Pixel]).with_needs().intersection(unsteered);
            let some = rolled_below(&|feature| if extended.contains(feature) { 0.6 } else { 0.0 })
                .with_needs()
                .intersection(unsteered);
            features = features.union(EXTENDED_BASE).union(some).difference(unrun);
            features = if dice.chance(25) {
                features.union(pixel)
            } else {
                features.difference(FeatureSet::of(&[Pixel]).difference(forced_with_companions))
            };
        } else if kind == Kind::Wild {
            features = features.union(EXTENDED_BASE);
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
            features = features.difference(extended);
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
        Swarm { kind, features: features.without_unmet(), favoured, favour, has_error }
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
        if dice.chance(if self.kind == Kind::Core { 5 } else { 50 }) && drawn.later_models && !has(RayTracing) {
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
