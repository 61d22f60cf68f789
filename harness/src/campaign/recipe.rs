//! What case *k* is: a function of the seed, the user's selection and the targets' probes.

use arbitrary::Unstructured;
use hlslsmith_generator::{Config, DrawnFlags, INPUT_BYTES, Weights, generate};
use hlslsmith_hlsl::features::{Feature, FeatureSet, Profile};
use hlslsmith_hlsl::options::Vulkan;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};

use super::CampaignError;
use crate::flags::ENVIRONMENT;
use crate::judge::{Judge, Support};

/// The features that the user asks for.
#[derive(Clone, Copy, Debug, Default)]
pub struct Selection {
    pub profile: Profile,
    /// In every case, whatever the profile.
    pub enabled: FeatureSet,
    /// In no case, nor is anything that needs them.
    pub disabled: FeatureSet,
}

impl Selection {
    fn config(self) -> Result<Config, CampaignError> {
        for feature in self.enabled.iter() {
            let needs = FeatureSet::from_iter([feature]).with_needs();
            if let Some(disabled) = needs.intersection(self.disabled).iter().last() {
                let why = if disabled == feature { "is".into() } else { format!("needs `{disabled}`, which is") };
                return Err(CampaignError::Selection(format!("`{feature}` is enabled, but {why} disabled")));
            }
        }
        let allowed =
            self.profile.features().union(self.enabled.with_needs()).difference(self.disabled).without_unmet();
        Ok(Config { allowed, forced: self.enabled, ..Config::of_profile(self.profile) })
    }
}

/// Makes the cases of a campaign.
#[derive(Clone, Debug)]
pub struct Recipe {
    /// One for each target.
    own: Vec<Config>,
    /// What several targets have in common. Half of the cases keep to it, so that the targets can be compared.
    shared: Option<Config>,
}

impl Recipe {
    /// Probes the targets, if need be. With none, cases may use all that the selection allows.
    pub fn new(selection: Selection, judges: &[Judge]) -> Result<Recipe, CampaignError> {
        let config = selection.config()?;
        let supports: Vec<&Support> = judges.iter().map(Judge::support).collect::<Result<_, _>>()?;
        let Some(first) = supports.first() else { return Ok(Recipe { own: vec![config], shared: None }) };
        let is_lacking = |&feature: &Feature| supports.iter().all(|support| !support.features.contains(feature));
        if let Some(feature) = selection.enabled.with_needs().iter().find(is_lacking) {
            let reason = first.lacking.iter().find(|(lacking, _)| *lacking == feature);
            let reason = reason.map_or_else(String::new, |(_, reason)| format!(": {reason}"));
            return Err(CampaignError::Selection(format!("`{}` lacks `{feature}`{reason}", judges[0].name())));
        }
        Ok(Recipe {
            own: supports.iter().map(|support| narrowed(&config, &[support])).collect(),
            shared: (supports.len() > 1).then(|| narrowed(&config, &supports)),
        })
    }

    /// The text of a case.
    pub fn case(&self, seed: u64, number: u64) -> String {
        self.draw(seed, number).0
    }

    /// A case, and the index of a target that supports it.
    pub(super) fn draw(&self, seed: u64, number: u64) -> (String, usize) {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        random.set_stream(number);
        let mut bytes = [0; INPUT_BYTES];
        random.fill_bytes(&mut bytes);
        let (target, is_shared) = (random.next_u32() as usize % self.own.len(), random.next_u32() % 2 == 0);
        let config = self.shared.as_ref().filter(|_| is_shared).unwrap_or(&self.own[target]);
        (generate(&mut Unstructured::new(&bytes), config), target)
    }

    /// The case that a coverage-guided fuzzer means by `bytes`, for the first target.
    pub fn case_from_bytes(&self, bytes: &[u8]) -> String {
        generate(&mut Unstructured::new(bytes), &self.own[0])
    }

    /// The same recipe with other weights for each target.
    pub(super) fn weighted<'a>(&self, weights: impl Iterator<Item = &'a Weights>) -> Recipe {
        let mut recipe = self.clone();
        recipe.own.iter_mut().zip(weights).for_each(|(config, weights)| config.weights = weights.clone());
        if let Some(shared) = &mut recipe.shared {
            shared.weights.size = recipe.own.iter().map(|config| config.weights.size).fold(1.0, f32::min);
            for feature in Feature::all() {
                let lowest = recipe.own.iter().map(|config| config.weights.get(feature)).fold(1.0, f32::min);
                shared.weights.set(feature, lowest);
            }
        }
        recipe
    }
}

/// `config`, kept to what all of `supports` take.
fn narrowed(config: &Config, supports: &[&Support]) -> Config {
    let allowed = supports.iter().fold(config.allowed, |allowed, support| allowed.intersection(support.features));
    let takes = |flag: &str| supports.iter().all(|support| support.drawn_flags.iter().any(|drawn| drawn == flag));
    let older = Vulkan::ALL.into_iter().rev().skip(1);
    let oldest = older.take_while(|version| takes(&format!("{ENVIRONMENT}{}", version.name()))).last();
    let drawn_flags = DrawnFlags {
        gl_layout: takes("-fvk-use-gl-layout"),
        dx_layout: takes("-fvk-use-dx-layout"),
        scalar_layout: takes("-fvk-use-scalar-layout"),
        row_major: takes("-Zpr"),
        hlsl_202x: takes("-HV 202x"),
        types_16bit: takes("-enable-16bit-types"),
        oldest_vulkan: oldest.unwrap_or_default(),
    };
    let options = &supports[0].options;
    let is_agreed = supports.iter().all(|support| support.options == *options);
    let options = if is_agreed { options.clone() } else { Default::default() };
    Config { allowed: allowed.without_unmet(), drawn_flags, options, ..config.clone() }
}
