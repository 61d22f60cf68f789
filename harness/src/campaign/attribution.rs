//! Which finding a failure belongs to, when its signature would have to come from its reduced case.
//!
//! Reducing every such failure would leave no time to fuzz. So one whose case has all that a finding of its class
//! needs is put down to that finding. The guess can be wrong, and would then hide a bug: the first few hits on each
//! finding are reduced all the same, and after them one more each time that its hits double.

use std::collections::BTreeMap;

use hlslsmith_hlsl::features::FeatureSet;

use crate::findings::{Finding, Id, Run, Standing, Store, key_features};
use crate::verdict::{Judgement, Verdict};

/// The finding that a case with `features` most likely shows, given its provisional `judgement` on a `kind` of target.
pub(super) fn guess(store: &Store, kind: &str, judgement: &Judgement, features: FeatureSet) -> Option<Id> {
    let is_of_class = |finding: &&Finding| {
        finding.kind == kind
            && finding.class.as_ref() == Some(&judgement.signature)
            && (finding.verdict == judgement.verdict || finding.standing == Standing::Disagreement)
    };
    let candidates =
        store.entries().filter(|entry| entry.head.is_none()).map(|entry| &entry.finding).filter(is_of_class);
    let matches =
        candidates.map(|finding| (finding, marks(finding))).filter(|(_, marks)| marks.difference(features).is_empty());
    let best = matches.max_by_key(|(finding, marks)| {
        (!finding.is_catch_all(), finding.standing == Standing::Bug, marks.iter().count())
    });
    best.map(|(finding, _)| finding.id.clone())
}

/// What a case must have to be taken for a hit on `finding`.
fn marks(finding: &Finding) -> FeatureSet {
    let needed = if finding.standing == Standing::Disagreement { finding.used() } else { finding.needed() };
    match key_features(needed) {
        _ if finding.is_catch_all() => FeatureSet::default(),
        key if key.is_empty() => needed,
        key => key,
    }
}

/// How far a guess at a finding can be relied on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Trust {
    /// No case of this run has been reduced to it, so this build may not even have the bug.
    None,
    /// It is time to check a guess, if that can be afforded.
    Due,
    Full,
}

pub(super) fn trust(store: &Store, run: &Run, id: &Id) -> Trust {
    let sum =
        |counts: &BTreeMap<Id, u64>| store.family(id).filter_map(|entry| counts.get(&entry.finding.id)).sum::<u64>();
    let doublings = u64::from((sum(&run.hits) + 1).ilog2());
    // Each step in reducing a hang costs a time-out.
    let is_hang = store.get(id).is_some_and(|entry| entry.finding.verdict == Verdict::Hang);
    match sum(&run.reductions) {
        0 => Trust::None,
        reductions if reductions < if is_hang { doublings / 3 } else { doublings + 2 } => Trust::Due,
        _ => Trust::Full,
    }
}
