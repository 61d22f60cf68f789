//! What case *k* is: a function of the seed, the user's selection and the targets' probes.

use std::sync::Arc;

use arbitrary::Unstructured;
use hlslsmith_generator::{Config, DrawnFlags, INPUT_BYTES, OTHER_FLAGS, Weights, generate};
use hlslsmith_hlsl::features::{Feature, FeatureSet, Profile};
use hlslsmith_hlsl::options::Vulkan;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};

use super::{CaseSource, Cases, Drawn};
use crate::model::Error;
use crate::probe::{ProbedTarget, Support};

/// However far steering has shrunk the cases, one in so many has the full size, since some bugs need long code.
const FULL_SIZE_PERIOD: u32 = 16;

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
    fn config(self) -> Result<Config, Error> {
        for feature in self.enabled.iter() {
            let needs = FeatureSet::from_iter([feature]).with_needs();
            if let Some(disabled) = needs.intersection(self.disabled).iter().last() {
                let why = if disabled == feature { "is".into() } else { format!("needs `{disabled}`, which is") };
                return Err(Error::Failed(format!("`{feature}` is enabled, but {why} disabled")));
            }
        }
        let allowed =
            self.profile.features().union(self.enabled.with_needs()).difference(self.disabled).without_unmet();
        Ok(Config { allowed, forced: self.enabled, ..Config::of_profile(self.profile) })
    }
}

impl CaseSource for Selection {
    /// Stored runs are found by a hash of this, so its form never changes.
    fn identity(&self) -> String {
        let capitalised = |word: &str| word[..1].to_uppercase() + &word[1..];
        let profile: String = self.profile.name().split('-').map(capitalised).collect();
        format!("Selection {{ profile: {profile}, enabled: {{{}}}, disabled: {{{}}} }}", self.enabled, self.disabled)
    }

    fn fixed(&self) -> FeatureSet {
        self.enabled.with_needs()
    }

    fn open(&self, targets: &[ProbedTarget]) -> Result<Arc<dyn Cases>, Error> {
        Ok(Arc::new(Generated::new(*self, targets)?))
    }
}

/// The generator, set up for some targets.
#[derive(Clone, Debug)]
pub struct Generated {
    /// One for each target.
    own: Vec<Config>,
    /// What several targets have in common. Half of the cases keep to it, so that the targets can be compared.
    shared: Option<Config>,
}

impl Generated {
    /// Probes the targets, if need be. With none, cases may use all that the selection allows.
    pub fn new(selection: Selection, targets: &[ProbedTarget]) -> Result<Generated, Error> {
        let config = selection.config()?;
        let supports: Vec<&Support> = targets.iter().map(ProbedTarget::support).collect::<Result<_, _>>()?;
        let Some(first) = supports.first() else { return Ok(Generated { own: vec![config], shared: None }) };
        let is_lacking = |&feature: &Feature| supports.iter().all(|support| !support.features.contains(feature));
        if let Some(feature) = selection.enabled.with_needs().iter().find(is_lacking) {
            let reason = first.lacking.iter().find(|(lacking, _)| *lacking == feature);
            let reason = reason.map_or_else(String::new, |(_, reason)| format!(": {reason}"));
            return Err(Error::Failed(format!("`{}` lacks `{feature}`{reason}", targets[0].name())));
        }
        Ok(Generated {
            own: supports.iter().map(|support| narrowed(&config, &[support])).collect(),
            shared: (supports.len() > 1).then(|| narrowed(&config, &supports)),
        })
    }

    /// The case that a coverage-guided fuzzer means by `bytes`, for the first target.
    pub fn case_from_bytes(&self, bytes: &[u8]) -> String {
        generate(&mut Unstructured::new(bytes), &self.own[0])
    }
}

impl Cases for Generated {
    fn draw(&self, seed: u64, number: u64) -> Drawn {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        random.set_stream(number);
        let mut bytes = [0; INPUT_BYTES];
        random.fill_bytes(&mut bytes);
        let (target, is_shared) = (random.next_u32() as usize % self.own.len(), random.next_u32() % 2 == 0);
        let config = self.shared.as_ref().filter(|_| is_shared).unwrap_or(&self.own[target]);
        let whole = (config.weights.size < 1.0 && random.next_u32().is_multiple_of(FULL_SIZE_PERIOD)).then(|| {
            let mut config = config.clone();
            config.weights.size = 1.0;
            config
        });
        let config = whole.as_ref().unwrap_or(config);
        Drawn { text: generate(&mut Unstructured::new(&bytes), config), target, descent: None }
    }

    fn steered(&self, weights: &[&Weights]) -> Option<Arc<dyn Cases>> {
        let mut steered = self.clone();
        steered.own.iter_mut().zip(weights).for_each(|(config, &weights)| config.weights = weights.clone());
        if let Some(shared) = &mut steered.shared {
            shared.weights.size = steered.own.iter().map(|config| config.weights.size).fold(1.0, f32::min);
            for feature in Feature::all() {
                let lowest = steered.own.iter().map(|config| config.weights.get(feature)).fold(1.0, f32::min);
                shared.weights.set(feature, lowest);
            }
        }
        Some(Arc::new(steered))
    }
}

/// `config`, kept to what all of `supports` take.
fn narrowed(config: &Config, supports: &[&Support]) -> Config {
    let allowed = supports.iter().fold(config.allowed, |allowed, support| allowed.intersection(support.features));
    let takes = |flag: &str| supports.iter().all(|support| support.drawn_flags.iter().any(|drawn| drawn == flag));
    let older = Vulkan::ALL.into_iter().rev().skip(1);
    let oldest = older.take_while(|version| takes(&version.flag())).last();
    let drawn_flags = DrawnFlags {
        gl_layout: takes("-fvk-use-gl-layout"),
        dx_layout: takes("-fvk-use-dx-layout"),
        scalar_layout: takes("-fvk-use-scalar-layout"),
        row_major: takes("-Zpr"),
        hlsl_202x: takes("-HV 202x"),
        types_16bit: takes("-enable-16bit-types"),
        oldest_vulkan: oldest.unwrap_or_default(),
        shifts: takes("-fvk-u-shift 10 0"),
        default_set: takes("-auto-binding-space 1"),
        later_models: takes("-T cs_6_8"),
        others: OTHER_FLAGS.iter().enumerate().map(|(at, flag)| u64::from(takes(flag.words)) << at).sum(),
    };
    let options = &supports[0].options;
    let is_agreed = supports.iter().all(|support| support.options == *options);
    let options = if is_agreed { options.clone() } else { Default::default() };
    Config { allowed: allowed.without_unmet(), drawn_flags, options, ..config.clone() }
}
