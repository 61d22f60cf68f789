//! Making whole features rarer, for the bugs that stay common though cases with their triggers are passed over.
//!
//! A bug needs all of its features, so one at a time is turned down: the one that is most surely in its hits and least
//! often in other cases. If the bug stays common, that happens again. No feature is ever turned off.
//!
//! A compiler with dozens of bugs fails most cases though none of its bugs is common. So cases also shrink while too many
//! of them fail, and grow back as they pass. A small case meets fewer bugs at once, and is quicker to reduce.

use std::collections::{BTreeMap, BTreeSet};

use hlslsmith_generator::Weights;
use hlslsmith_hlsl::features::{Feature, FeatureSet};

use crate::model::Verdict;
use crate::report::{Summary, TurnedDown};
use crate::triage::{Key, key_features};

/// A bug is left alone while fewer of the cases than this hit it.
const TOLERATED_SHARE: f32 = 0.004;
/// Hits to go by: to choose among the features of a reduced case, to choose among all, and to settle for a feature
/// that only some of the hits have.
const HITS_WITH_NEEDS: u32 = 8;
const HITS_WITHOUT_NEEDS: u32 = 12;
const MOST_HITS: u32 = 20;
const STEP: f32 = 0.25;
const LOWEST_WEIGHT: f32 = 0.01;
/// About how many of the latest cases tell how common a feature is.
const MEMORY: f32 = 200.0;

/// The factors on the size of cases for one that fails and for one that passes. They balance where one in sixteen fails.
const SHRINK: f32 = 0.93;
const GROW: f32 = 1.005;
const LEAST_SIZE: f32 = 0.1;
/// A feature whose probe fails is turned down further once it has been in this many cases, and most have failed.
const USES_OF_BROKEN: u32 = 3;
/// It comes back by this factor with each that passes, while few fail.
const RECOVERY: f32 = 1.3;

/// The steering of one target.
pub(super) struct Steering {
    weights: Weights,
    causes: BTreeMap<Feature, BTreeSet<Key>>,
    /// The share of recent cases with each feature.
    shares: [f32; Feature::COUNT],
    cases: f32,
    /// How many cases had been drawn when the steering began.
    start: u64,
    watches: BTreeMap<Key, Watch>,
    /// For each feature whose probe fails, the cases that have used it, and those of them that failed.
    broken: BTreeMap<Feature, (u32, u32)>,
}

/// The hits on one finding since it last changed the weights.
struct Watch {
    since: u64,
    hits: u32,
    with_feature: [u32; Feature::COUNT],
}

impl Watch {
    fn since(since: u64) -> Watch {
        Watch { since, hits: 0, with_feature: [0; Feature::COUNT] }
    }
}

/// A hit on a finding that no trigger foresaw. Cases are counted in the order in which they are drawn.
pub(super) struct Hit<'a> {
    pub finding: &'a Key,
    /// What the finding's case uses, once it is reduced.
    pub needs: Option<FeatureSet>,
    pub features: FeatureSet,
    pub position: u64,
    /// How many cases have been drawn by now. New weights reach only later ones.
    pub drawn: u64,
}

/// Ill-formed cases are few, and hide nothing.
pub(super) fn hides_others(verdict: Verdict) -> bool {
    verdict.is_finding() && !matches!(verdict, Verdict::AcceptsInvalid | Verdict::BadDiagnostic)
}

fn turn_down(weights: &mut Weights, feature: Feature) {
    weights.set(feature, (weights.get(feature) * STEP).max(LOWEST_WEIGHT));
}

impl Steering {
    /// Features whose probes fail start low enough that most cases have none of them.
    pub fn new(broken: FeatureSet, start: u64) -> Steering {
        let mut weights = Weights::default();
        let weight = STEP.min(1.0 / broken.iter().count() as f32);
        broken.iter().for_each(|feature| weights.set(feature, weight));
        let causes = broken.iter().map(|feature| (feature, BTreeSet::new())).collect();
        let broken = broken.iter().map(|feature| (feature, (0, 0))).collect();
        Steering { weights, causes, shares: [0.0; Feature::COUNT], cases: 0.0, start, watches: BTreeMap::new(), broken }
    }

    pub fn weights(&self) -> &Weights {
        &self.weights
    }

    /// The size, and each feature that is or was turned down, by name.
    pub fn lowered(&self) -> BTreeMap<String, f32> {
        let features = self.causes.keys().map(|&feature| (feature.name().into(), self.weights.get(feature)));
        features.chain([(TurnedDown::SIZE.into(), self.weights.size)]).collect()
    }

    /// Goes on from what an earlier campaign had [`Self::lowered`]. Another build may have lost a bug, so there each
    /// feature is a step higher.
    pub fn adopt(&mut self, lowered: &BTreeMap<String, f32>, is_same_build: bool) {
        for (name, &weight) in lowered {
            if name == TurnedDown::SIZE {
                self.weights.size = weight.clamp(LEAST_SIZE, 1.0);
            } else if let Some(feature) = Feature::named(name) {
                self.weights.set(feature, if is_same_build { weight } else { weight / STEP }.clamp(LOWEST_WEIGHT, 1.0));
                self.causes.entry(feature).or_default();
            }
        }
    }

    /// The one of `features` that tells most of a case.
    pub fn rarest(&self, features: FeatureSet) -> Option<Feature> {
        key_features(features).iter().min_by(|&a, &b| self.shares[a as usize].total_cmp(&self.shares[b as usize]))
    }

    /// Returns whether the weights changed. A feature in `fixed` is never turned down.
    pub fn see_case(&mut self, features: FeatureSet, verdict: Verdict, fixed: FeatureSet) -> bool {
        self.cases = (self.cases + 1.0).min(MEMORY);
        for (share, feature) in self.shares.iter_mut().zip(Feature::all()) {
            *share += (f32::from(features.contains(feature)) - *share) / self.cases;
        }
        let fails = hides_others(verdict);
        if !fails && !verdict.is_good() {
            return false;
        }
        let (before, mut has_recovered) = (self.weights.size, false);
        self.weights.size = (before * if fails { SHRINK } else { GROW }).clamp(LEAST_SIZE, 1.0);
        // A feature that corrupts the compiler's memory fails in another way each time, so no one finding is common.
        for (&feature, (uses, failures)) in self.broken.iter_mut().filter(|(feature, _)| features.contains(**feature)) {
            (*uses, *failures) = (*uses + 1, *failures + u32::from(fails));
            if fails && *uses >= USES_OF_BROKEN && *failures * 3 >= *uses * 2 && !fixed.contains(feature) {
                turn_down(&mut self.weights, feature);
            } else if !fails && *uses >= USES_OF_BROKEN && *failures * 3 < *uses && self.weights.get(feature) < 1.0 {
                self.weights.set(feature, (self.weights.get(feature) * RECOVERY).min(1.0));
                has_recovered = true;
            }
        }
        fails || has_recovered || self.weights.size != before
    }

    /// Notes a probe's finding as the reason why those of its `features` that are broken start low.
    pub fn see_probe(&mut self, finding: &Key, features: FeatureSet) {
        for feature in features.iter().filter(|feature| self.broken.contains_key(feature)) {
            self.causes.entry(feature).or_default().insert(finding.clone());
        }
    }

    /// Returns whether the weights changed. A feature in `fixed` is never turned down.
    pub fn see_hit(&mut self, hit: &Hit, fixed: FeatureSet) -> bool {
        let watch = self.watches.entry(hit.finding.clone()).or_insert_with(|| Watch::since(self.start));
        let Some(span) = hit.position.checked_sub(watch.since) else { return false };
        watch.hits += 1;
        hit.features.iter().for_each(|feature| watch.with_feature[feature as usize] += 1);
        let watch = &self.watches[hit.finding];
        // One signature can have several causes, of which the reduced case shows one.
        let choices = [(HITS_WITH_NEEDS, hit.needs), (HITS_WITHOUT_NEEDS, Some(Feature::all().collect()))];
        let is_common = watch.hits as f32 > TOLERATED_SHARE * span as f32;
        let mut choices = choices.into_iter().filter(|&(enough, _)| is_common && watch.hits >= enough);
        let lever = choices.find_map(|(_, candidates)| self.best_lever(watch, candidates?.difference(fixed)));
        let lever = lever.or_else(|| self.partial_lever(watch, fixed).filter(|_| is_common && watch.hits >= MOST_HITS));
        if lever.is_some() || watch.hits >= MOST_HITS {
            self.watches.insert(hit.finding.clone(), Watch::since(hit.drawn));
        }
        let Some(feature) = lever else { return false };
        turn_down(&mut self.weights, feature);
        self.causes.entry(feature).or_default().insert(hit.finding.clone());
        true
    }

    fn best_lever(&self, watch: &Watch, candidates: FeatureSet) -> Option<Feature> {
        let key = key_features(candidates);
        let score = |feature: Feature| {
            let in_hits = watch.with_feature[feature as usize] as f32 / watch.hits as f32;
            // Much else goes when plumbing is turned down.
            let score = in_hits * (1.0 - self.shares[feature as usize]) * if key.contains(feature) { 1.0 } else { 0.4 };
            (in_hits >= 0.7 && in_hits > self.shares[feature as usize]).then_some((feature, score))
        };
        let scored = candidates.iter().filter(|&feature| self.weights.get(feature) > LOWEST_WEIGHT).filter_map(score);
        scored.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(feature, _)| feature)
    }

    /// For a bug with many unrelated triggers: the feature that its hits have most in excess of other cases.
    fn partial_lever(&self, watch: &Watch, fixed: FeatureSet) -> Option<Feature> {
        let excess = |feature: Feature| {
            watch.with_feature[feature as usize] as f32 / watch.hits as f32 - self.shares[feature as usize]
        };
        let is_free = |feature: &Feature| !fixed.contains(*feature) && self.weights.get(*feature) > LOWEST_WEIGHT;
        let best = Feature::all().filter(is_free).max_by(|&a, &b| excess(a).total_cmp(&excess(b)));
        best.filter(|&feature| excess(feature) > 0.1)
    }

    pub fn turned_down(&self, target: &str) -> Vec<Turned> {
        let row = |feature, weight, causes| Turned {
            row: TurnedDown { target: target.into(), feature, weight, findings: Vec::new(), skipped: None },
            causes,
        };
        let features =
            self.causes.iter().map(|(&feature, causes)| row(feature.name(), self.weights.get(feature), causes.clone()));
        let features = features.filter(|turned| turned.row.weight < 1.0);
        let size = self.weights.size;
        features.chain((size < SHRINK.powi(4)).then(|| row(TurnedDown::SIZE, size, BTreeSet::new()))).collect()
    }
}

/// A row of the summary, before the records that caused it are seen in their final groups.
pub(super) struct Turned {
    pub row: TurnedDown,
    pub causes: BTreeSet<Key>,
}

impl Turned {
    pub fn listed(self, summary: &Summary) -> TurnedDown {
        let findings: BTreeSet<_> = self.causes.iter().filter_map(|key| summary.id_of(key)).collect();
        TurnedDown { findings: findings.into_iter().cloned().collect(), ..self.row }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The weights after 2,000 cases, of which each `period`th hits a bug that needs structs and bit-fields.
    fn steer(period: u64, is_reduced: bool) -> Weights {
        let (mut steering, id) = (Steering::new(FeatureSet::default(), 0), Key::default());
        let triggers = FeatureSet::from_iter([Feature::Struct, Feature::BitField]);
        for position in 1..=2000 {
            let is_hit = position % period == 0 && steering.weights.get(Feature::BitField) == 1.0;
            let mut features = FeatureSet::from_iter([Feature::Struct, Feature::Shift]);
            features = if is_hit { features.union(triggers) } else { features };
            steering.see_case(features, if is_hit { Verdict::Crash } else { Verdict::Pass }, FeatureSet::default());
            if is_hit {
                let hit =
                    Hit { finding: &id, needs: is_reduced.then_some(triggers), features, position, drawn: position };
                steering.see_hit(&hit, FeatureSet::default());
            }
        }
        steering.weights
    }

    #[test]
    fn only_the_rarest_trigger_of_a_common_bug_is_turned_down() {
        let mut expected = Weights::default();
        expected.set(Feature::BitField, STEP);
        assert_eq!(steer(5, true), expected);
        assert_eq!(steer(5, false), expected);
    }

    #[test]
    fn cases_shrink_while_most_fail_and_grow_back() {
        let mut steering = Steering::new(FeatureSet::default(), 0);
        let mut size_after = |verdicts: &[Verdict]| {
            for &verdict in verdicts.iter().cycle().take(300) {
                steering.see_case(FeatureSet::default(), verdict, FeatureSet::default());
            }
            steering.weights.size
        };
        assert!(size_after(&[Verdict::Pass, Verdict::Crash]) < 0.2);
        assert!(size_after(&[Verdict::Unsupported, Verdict::AcceptsInvalid]) < 0.2);
        let few_fail = [[Verdict::Invalid].as_slice(), &[Verdict::Pass; 299]].concat();
        let sizes = [(); 2].map(|()| size_after(&few_fail));
        assert!(sizes[0] < 0.9 && sizes[1] > 0.9, "{sizes:?}");
    }

    #[test]
    fn a_broken_feature_goes_down_further_if_most_of_its_cases_fail_and_comes_back_if_few_do() {
        let weight_after = |verdicts: [Verdict; 2]| {
            let features = FeatureSet::from_iter([Feature::BitField]);
            let mut steering = Steering::new(features, 0);
            for verdict in [verdicts; 10].concat() {
                steering.see_case(features, verdict, FeatureSet::default());
            }
            steering.weights.get(Feature::BitField)
        };
        assert_eq!(weight_after([Verdict::Pass, Verdict::Crash]), STEP);
        assert_eq!(weight_after([Verdict::Pass, Verdict::Valid]), 1.0);
        assert_eq!(weight_after([Verdict::Invalid, Verdict::Crash]), LOWEST_WEIGHT);
    }

    #[test]
    fn a_rare_bug_is_left_alone() {
        assert_eq!(steer(300, true), Weights::default());
    }
}
