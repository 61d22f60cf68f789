//! What is known of a record that bears on which bug it shows.

use hlslsmith_hlsl::features::FeatureSet;

use super::{Experiments, Ingredients, Key, Priority, Repair, Symptom};
use crate::model::{Site, Standing, Verdict};
use crate::reduce::Effect;

#[derive(Clone, Debug, Default)]
pub(crate) struct Clues {
    pub key: Key,
    pub kind: String,
    pub verdict: Verdict,
    pub standing: Standing,
    /// As the case failed when it was last tried, on the build with this `version`.
    pub signature: String,
    pub site: Option<Site>,
    pub version: String,
    pub is_reduced: bool,
    pub symptom: Symptom,
    /// The part of the compiler, and the pass, in which the module first goes wrong.
    pub component: Option<String>,
    pub pass: Option<String>,
    /// The lowest optimisation level that fails.
    pub level: Option<String>,
    pub class: Option<Class>,
    pub ingredients: Ingredients,
    pub experiments: Option<Experiments>,
    pub priority: Priority,
}

/// For a failure that only its reduced case tells from others.
#[derive(Clone, Debug, Default)]
pub(crate) struct Class {
    /// The signature before reduction.
    pub name: String,
    pub needed: FeatureSet,
    pub used: FeatureSet,
}

impl Clues {
    /// Whether it stands for every failure of its class that could not be told apart.
    pub fn is_catch_all(&self) -> bool {
        self.is_of_class(&self.signature)
    }

    pub fn is_of_class(&self, name: &str) -> bool {
        self.class.as_ref().is_some_and(|class| class.name == name)
    }

    /// The repairs that end its failure, if only to bare a second bug.
    pub(super) fn endings(&self) -> impl Iterator<Item = &Repair> {
        let repairs = self.experiments.iter().flat_map(|experiments| &experiments.repairs);
        repairs.filter(|repair| matches!(repair.effect, Effect::Cures | Effect::Shifts))
    }

    /// The repairs that make its case pass, the most telling first.
    pub fn cures(&self) -> impl Iterator<Item = &Repair> + Clone {
        self.experiments.iter().flat_map(Experiments::cures)
    }
}
