//! Which finding a failure belongs to, when its signature would have to come from its reduced case.
//!
//! Reducing every such failure would leave no time to fuzz. So one whose case has all that a finding of its class
//! needs is put down to that finding. The guess can be wrong, and would then hide a bug: the first few hits on each
//! finding are reduced all the same, and after them one more each time that its hits double.

use hlslsmith_hlsl::features::FeatureSet;

use super::{Class, Clues, key_features};
use crate::model::{Failure, Standing, Verdict};

/// The one of `records` that a case with `features` most likely shows, given its `failure` on a `kind` of target.
pub(crate) fn guess<'a>(
    records: impl Iterator<Item = &'a Clues>,
    kind: &str,
    failure: &Failure,
    features: FeatureSet,
) -> Option<&'a Clues> {
    let name = failure.to_string();
    let matching = |clues: &'a Clues| {
        let is_like =
            clues.kind == kind && (clues.verdict == failure.verdict() || clues.standing == Standing::Disagreement);
        let marks = marks(clues, clues.class.as_ref().filter(|_| is_like && clues.is_of_class(&name))?);
        marks.difference(features).is_empty().then_some((clues, marks))
    };
    let fit = |(clues, marks): &(&Clues, FeatureSet)| {
        (!clues.is_catch_all(), clues.standing == Standing::Bug, marks.iter().count())
    };
    records.filter_map(matching).max_by_key(fit).map(|(clues, _)| clues)
}

/// What a case must have to be taken for a hit on the record.
fn marks(clues: &Clues, class: &Class) -> FeatureSet {
    let needed = if clues.standing == Standing::Disagreement { class.used } else { class.needed };
    match key_features(needed) {
        _ if clues.is_catch_all() => FeatureSet::default(),
        key if key.is_empty() => needed,
        key => key,
    }
}

/// How far a guess at a finding can be relied on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Trust {
    /// No case of this run has been reduced to it, so this build may not even have the bug.
    None,
    /// It is time to check a guess, if that can be afforded.
    Due,
    Full,
}

impl Trust {
    /// In a finding that has had so many `hits` in this run, and of them so many by `reductions`.
    pub fn after(verdict: Verdict, hits: u64, reductions: u64) -> Trust {
        let doublings = u64::from((hits + 1).ilog2());
        // Each step in reducing a hang costs a time-out.
        let due = if verdict == Verdict::Hang { doublings / 3 } else { doublings + 2 };
        match reductions {
            0 => Trust::None,
            _ if reductions < due => Trust::Due,
            _ => Trust::Full,
        }
    }
}

/// Whether the `nth` failure that a trigger foresees for a finding is checked all the same. A second bug can have the
/// trigger of the first, and steering lets few such cases through, so a check is due each time that their number doubles.
pub(crate) fn audits_foreseen(verdict: Verdict, nth: u64) -> bool {
    nth.is_power_of_two() && nth >= if verdict == Verdict::Hang { 64 } else { 2 }
}
