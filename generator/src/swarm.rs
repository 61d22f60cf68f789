//! The features and the flags of one case.

use hlslsmith_hlsl::features::Feature::{self, *};
use hlslsmith_hlsl::features::{FeatureSet, Profile};
use hlslsmith_hlsl::layout::LayoutRules;
use hlslsmith_hlsl::options::{Language, Options, Stage};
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
    Atomic,
    Barrier,
    SystemValue,
    Reference,
    SpelledPointer,
];

pub struct Swarm {
    pub features: FeatureSet,
    /// Chosen more often than the rest.
    pub favoured: FeatureSet,
}

impl Swarm {
    pub fn draw(config: &Config, entropy: &Entropy, dice: &mut Dice) -> Swarm {
        let mut allowed = config.allowed;
        if !config.options.enable_16bit_types && !config.drawn_flags.types_16bit {
            allowed.remove(Int16);
            allowed.remove(Float16);
        }
        let allowed = allowed.without_unmet();
        let forced = config.forced.intersection(allowed);
        let focus = match config.profile {
            Profile::All | Profile::Core => FeatureSet::default(),
            profile => profile.focus(),
        };
        let density = dice.pick(&[0.3, 0.5, 0.7]);
        let is_drawn = |&feature: &Feature| {
            entropy.roll_for(feature) < chance(feature, density, focus) * config.weights.get(feature)
        };
        let drawn: FeatureSet = allowed.iter().filter(is_drawn).collect();
        let mut features = drawn.union(forced.with_needs());
        if features.contains(Vertex) && features.contains(Pixel) {
            let [vertex, pixel] = [Vertex, Pixel].map(|stage| forced.with_needs().contains(stage));
            let is_vertex = if vertex == pixel { dice.chance(50) } else { vertex };
            features.remove(if is_vertex { Pixel } else { Vertex });
        }
        if features.contains(Vertex) || features.contains(Pixel) {
            features.remove(GroupShared);
        }
        Swarm { features: features.without_unmet(), favoured: forced.union(focus.difference(Profile::Core.focus())) }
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
        options.enable_16bit_types |= has(Int16) || has(Float16);
        options
    }
}

fn chance(feature: Feature, density: f32, focus: FeatureSet) -> f32 {
    match feature {
        Vertex | Pixel if focus.contains(feature) => 0.3,
        Vertex | Pixel => 0.06,
        _ if FOUNDATION.contains(&feature) => 0.94,
        _ if focus.contains(feature) => 0.85,
        _ if GATES.contains(&feature) => 0.8,
        Int16 | Float16 | Float64 | ThinShape => density / 2.0,
        _ => density,
    }
}

/// The flags that put `options` in force, as far as they change what a generated case means.
pub fn flags(options: &Options) -> Vec<String> {
    let switches = [
        (options.layout == LayoutRules::Gl, "-fvk-use-gl-layout"),
        (options.layout == LayoutRules::DirectX, "-fvk-use-dx-layout"),
        (options.layout == LayoutRules::Scalar, "-fvk-use-scalar-layout"),
        (options.orientation == Orientation::RowMajor, "-Zpr"),
        (options.language == Language::Hlsl202x, "-HV 202x"),
        (options.enable_16bit_types, "-enable-16bit-types"),
        (options.legacy_buffer_matrix_order, "-fspv-use-legacy-buffer-matrix-order"),
    ];
    switches.iter().filter(|(is_on, _)| *is_on).flat_map(|(_, words)| words.split(' ')).map(String::from).collect()
}
