//! Where a campaign's cases come from.

use std::sync::Arc;

use hlslsmith_generator::Weights;
use hlslsmith_hlsl::features::FeatureSet;

use super::descent::Descent;
use crate::model::Error;
use crate::probe::ProbedTarget;

/// The user's choice of cases, before any target is known.
pub trait CaseSource: Send + Sync {
    /// Differs for any two sources that give different cases. It is stored, and says which earlier run goes on.
    fn identity(&self) -> String;

    /// The features that the user wants in every case, which steering leaves alone.
    fn fixed(&self) -> FeatureSet {
        FeatureSet::EMPTY
    }

    /// The cases for these builds. With no target it only checks the choice.
    fn open(&self, targets: &[ProbedTarget]) -> Result<Arc<dyn Cases>, Error>;
}

pub trait Cases: Send + Sync {
    /// Depends on nothing but its arguments and `self`.
    fn draw(&self, seed: u64, number: u64) -> Drawn;

    /// The same cases with these weights, one for each target; `None` where they cannot be steered.
    fn steered(&self, _weights: &[&Weights]) -> Option<Arc<dyn Cases>> {
        None
    }
}

pub struct Drawn {
    pub text: String,
    /// The index of a target that supports the case.
    pub target: usize,
    /// `None` for a generated case.
    pub descent: Option<Descent>,
}
