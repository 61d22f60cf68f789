//! What a caller decides about the cases.

use hlslsmith_hlsl::features::{Feature, FeatureSet, Profile};
use hlslsmith_hlsl::options::{Options, Vulkan};

/// With the same bytes, the same `Config` gives the same case.
#[derive(Clone, Debug)]
pub struct Config {
    /// No case uses a feature outside this set, nor one that needs such a feature.
    pub allowed: FeatureSet,
    /// In every case's swarm, with what they need, as far as they are allowed. Cases try hard to use them.
    pub forced: FeatureSet,
    /// Its focus is favoured. It forbids nothing: [`Config::of_profile`] narrows `allowed` as well.
    pub profile: Profile,
    pub weights: Weights,
    /// What the user's flags put in force. The stage and the entry point are ignored. A case's header repeats
    /// whatever changes its meaning, so that the file stands alone.
    pub options: Options,
    pub drawn_flags: DrawnFlags,
    /// Whether about one case in twenty is ill-formed, with `expect error at`.
    pub plant_errors: bool,
}

impl Config {
    /// Everything that the profile may use, under default options, with planted errors.
    pub fn of_profile(profile: Profile) -> Config {
        Config {
            allowed: profile.features(),
            forced: FeatureSet::default(),
            profile,
            weights: Weights::default(),
            options: Options::default(),
            drawn_flags: DrawnFlags::ALL,
            plant_errors: true,
        }
    }
}

impl Default for Config {
    fn default() -> Self {
        Config::of_profile(Profile::All)
    }
}

/// The header flags that a case may choose for itself. It never overrides an option that is not the default.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DrawnFlags {
    /// `-fvk-use-gl-layout`.
    pub gl_layout: bool,
    /// `-fvk-use-dx-layout`.
    pub dx_layout: bool,
    /// `-fvk-use-scalar-layout`.
    pub scalar_layout: bool,
    /// `-Zpr`.
    pub row_major: bool,
    /// `-HV 202x`.
    pub hlsl_202x: bool,
    /// `-enable-16bit-types`. Without it, here or in the options, no case has 16-bit types.
    pub types_16bit: bool,
    /// `-fspv-target-env`, for this version and each later one.
    pub oldest_vulkan: Vulkan,
    /// `-fvk-u-shift` and the like.
    pub shifts: bool,
    /// `-auto-binding-space`.
    pub default_set: bool,
    /// Shader models 6.7 and 6.8.
    pub later_models: bool,
    /// Bit *n* allows row *n* of [`crate::OTHER_FLAGS`].
    pub others: u64,
}

impl DrawnFlags {
    pub const ALL: DrawnFlags = DrawnFlags::each(true);
    pub const NONE: DrawnFlags = DrawnFlags::each(false);

    const fn each(on: bool) -> DrawnFlags {
        let oldest_vulkan = if on { Vulkan::V1_0 } else { Vulkan::V1_3 };
        DrawnFlags {
            gl_layout: on,
            dx_layout: on,
            scalar_layout: on,
            row_major: on,
            hlsl_202x: on,
            types_16bit: on,
            oldest_vulkan,
            shifts: on,
            default_set: on,
            later_models: on,
            others: if on { u64::MAX } else { 0 },
        }
    }
}

/// Factors, which all start at 1.
#[derive(Clone, Debug, PartialEq)]
pub struct Weights {
    /// On each feature's chance of being in a case's swarm.
    features: [f32; Feature::COUNT],
    /// On the number of a case's objects and statements.
    pub size: f32,
}

impl Weights {
    pub fn get(&self, feature: Feature) -> f32 {
        self.features[feature as usize]
    }

    pub fn set(&mut self, feature: Feature, weight: f32) {
        self.features[feature as usize] = weight.max(0.0);
    }
}

impl Default for Weights {
    fn default() -> Self {
        Weights { features: [1.0; Feature::COUNT], size: 1.0 }
    }
}
