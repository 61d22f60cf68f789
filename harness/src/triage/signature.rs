//! The line that names a failure, and the hashes of it.

use std::fmt;

use hlslsmith_hlsl::features::{FeatureSet, Role};
use serde::{Deserialize, Serialize};

use crate::model::{Breach, Evaluation, Failure, Invalidity, Outcome, Refinement, Site, Stage, Verdict};
use crate::system::digest;

/// One line that is the same for every case that meets the same bug, on any build.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Signature {
    /// Empty for a plain pass.
    pub text: String,
    /// What format 1 called the same failure, where that differs. Users' lists of known bugs hold these.
    pub(crate) former: Option<String>,
    /// Tells apart two checks that read alike.
    pub site: Option<Site>,
    /// The features that a reduced case needs, where the text names them.
    pub(crate) needed: FeatureSet,
}

impl Signature {
    pub fn of(evaluation: &Evaluation) -> Signature {
        let (Outcome::Failed(failure) | Outcome::Disputed(failure)) = &evaluation.outcome else {
            return Signature { text: evaluation.outcome.reason().into(), ..Signature::default() };
        };
        let site = if let Failure::Crash(crash) = failure { crash.site.clone() } else { None };
        let (text, former, needed) = match (failure, &evaluation.refinement) {
            (Failure::Invalid(Invalidity::Breach(Breach { rule, opcode, .. })), _) => {
                (failure.to_string(), Some(format!("{}: {opcode}", rule.name())), FeatureSet::EMPTY)
            }
            (_, Some(Refinement { stage, features })) => {
                let [now, then] = [*features, features.intersection(FeatureSet::of_format_1())].map(telling_features);
                (refined(failure, stage, now), Some(refined(failure, stage, then)), now)
            }
            _ => (failure.to_string(), None, FeatureSet::EMPTY),
        };
        Signature { former: former.filter(|former| *former != text), text, site, needed }
    }

    /// Every way in which a list of known bugs may name it, the most exact first.
    pub fn spellings(&self) -> Vec<String> {
        let located = self.site.as_ref().map(|site| located(&self.text, site));
        located.into_iter().chain([self.text.clone()]).chain(self.former.clone()).collect()
    }
}

pub(crate) fn located(signature: &str, site: &Site) -> String {
    format!("{signature} ({site})")
}

/// Adds what is to blame and what the case needs to a failure that only names a class.
fn refined(failure: &Failure, stage: &Option<Stage>, needed: FeatureSet) -> String {
    let place = match stage {
        Some(Stage::AfterPass(pass)) => format!(" after {pass}"),
        Some(Stage::AtLevel(level)) => format!(" at {}", level.flag()),
        None => String::new(),
    };
    let implied: FeatureSet = needed.iter().flat_map(|feature| feature.needs().iter().copied()).collect();
    let named = needed.difference(implied.with_needs());
    if named.is_empty() { format!("{failure}{place}") } else { format!("{failure}{place} with {named}") }
}

/// Those of `features` that tell one bug from another.
pub(crate) fn key_features(features: FeatureSet) -> FeatureSet {
    features.difference(Role::Plumbing.features())
}

/// The same, or all of them where there are none.
fn telling_features(features: FeatureSet) -> FeatureSet {
    Some(key_features(features)).filter(|key| !key.is_empty()).unwrap_or(features)
}

/// A hash of the target's kind, the verdict and the signature.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Id(String);

impl Id {
    pub(crate) fn of(kind: &str, verdict: Verdict, signature: &str) -> Id {
        Id(digest(&[kind, verdict.name(), signature]))
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// What a record is filed and counted under: its id, with the site if it has one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Key(Id);

impl Key {
    pub fn of(id: &Id, site: Option<&Site>) -> Key {
        Key(site.map_or_else(|| id.clone(), |site| Id(digest(&[&id.0, &site.to_string()]))))
    }

    /// For where an id alone would stand for two bugs.
    pub fn as_id(&self) -> &Id {
        &self.0
    }
}
