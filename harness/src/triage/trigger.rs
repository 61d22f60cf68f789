//! What a case must have to hit a bug, as far as the cases so far show.
//!
//! A trigger starts as all that one hit has, which no other case matches. It is widened to what that hit shares with the
//! reduced case, with what a cure took out of that, and with each further hit, as long as few passing cases match the result.
//! A reduced case still has facts that are only its frame, so a case is matched by the trigger's rare facts alone where no
//! more passing cases have those. Either way the neighbours of a bug, which differ in a rare fact, stay outside it.

use std::collections::{BTreeMap, VecDeque};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::fingerprint::Fact;
use super::{Fingerprint, Key};

/// How many of the latest passing cases a wider trigger is tried on.
const WINDOW: usize = 1_000;
/// After each so many of them, it is decided anew which facts are rare.
const REVIEW_PERIOD: u64 = 100;
/// The shares of passing cases below which a fact may count as rare, the strictest first.
const RARITIES: [f32; 3] = [0.03, 0.15, 0.5];
/// A trigger may match so many passing cases for each hit.
const MISSES_PER_HIT: u32 = 2;
/// One signature can have several causes.
const MOST_PER_RECORD: usize = 4;
/// The chance that a matching case is still tested, after one hit and at the least.
const FIRST_CHANCE: f32 = 0.05;
const LEAST_CHANCE: f32 = 0.005;

/// It is stored, so a new key needs a default.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Trigger {
    pub facts: Fingerprint,
    /// Those that a case is matched by, if not all.
    pub rare: Option<Fingerprint>,
    pub hits: u32,
    /// Cases that matched, and passed.
    pub misses: u32,
}

impl Trigger {
    pub fn of_one_hit(facts: Fingerprint) -> Trigger {
        Trigger { facts, rare: None, hits: 1, misses: 0 }
    }

    /// What a case must have to match.
    pub fn pattern(&self) -> &Fingerprint {
        self.rare.as_ref().filter(|rare| rare.len() > 0).unwrap_or(&self.facts)
    }

    pub fn matches(&self, case: &Fingerprint) -> bool {
        self.pattern().is_within(case)
    }

    /// That a case which matches is tested all the same. Those cases find out if the trigger is wrong, or the bug is gone.
    pub fn chance(&self) -> f32 {
        (FIRST_CHANCE * (1.0 + self.misses as f32) / self.hits as f32).clamp(LEAST_CHANCE, 1.0)
    }

    fn holds(&self) -> bool {
        self.facts.len() > 0 && self.hits > 0 && self.misses <= self.hits.saturating_mul(MISSES_PER_HIT)
    }

    /// `None` if too many of `passes` would match.
    fn widened(&self, by: &Fingerprint, new_hits: u32, passes: &Passes) -> Option<Trigger> {
        let facts = self.facts.shared_with(by);
        let (hits, misses) = (self.hits.saturating_add(new_hits), passes.with(&facts));
        Some(Trigger { rare: passes.rare_among(&facts), facts, hits, misses }).filter(Trigger::holds)
    }
}

/// The latest cases that passed.
#[derive(Default)]
struct Passes {
    cases: VecDeque<Fingerprint>,
    /// How many of them have each fact.
    counts: FxHashMap<Fact, u32>,
    ever: u64,
}

impl Passes {
    fn push(&mut self, case: Fingerprint) {
        case.facts().for_each(|fact| *self.counts.entry(fact).or_default() += 1);
        self.cases.push_front(case);
        self.ever += 1;
        let oldest = (self.cases.len() > WINDOW).then(|| self.cases.pop_back()).flatten();
        for fact in oldest.iter().flat_map(Fingerprint::facts) {
            if *self.counts.entry(fact).and_modify(|count| *count -= 1).or_default() == 0 {
                self.counts.remove(&fact);
            }
        }
    }

    fn with(&self, facts: &Fingerprint) -> u32 {
        self.cases.iter().filter(|case| facts.is_within(case)).count() as u32
    }

    /// The rare ones of `facts`, if no more cases have those than have all.
    fn rare_among(&self, facts: &Fingerprint) -> Option<Fingerprint> {
        let with_all = (self.ever >= REVIEW_PERIOD).then(|| self.with(facts))?;
        let share = |fact: &Fact| *self.counts.get(fact).unwrap_or(&0) as f32 / self.cases.len() as f32;
        let mut choices = RARITIES.into_iter().map(|most| facts.facts().filter(|fact| share(fact) <= most).collect());
        choices.find(|rare| self.with(rare) == with_all)
    }
}

/// Those of one target, by the record that each leads to.
#[derive(Default)]
pub(crate) struct Triggers {
    by_record: BTreeMap<Key, Vec<Trigger>>,
    passes: Passes,
}

impl Triggers {
    pub fn all(&self) -> impl Iterator<Item = (&Key, &Trigger)> {
        self.by_record.iter().flat_map(|(key, triggers)| triggers.iter().map(move |trigger| (key, trigger)))
    }

    pub fn has_any_for(&self, record: &Key) -> bool {
        self.by_record.get(record).is_some_and(|triggers| !triggers.is_empty())
    }

    /// Takes one that was learned earlier.
    pub fn adopt(&mut self, record: &Key, trigger: Trigger) {
        let triggers = self.by_record.entry(record.clone()).or_default();
        if trigger.holds() && !triggers.iter().any(|known| known.facts.is_within(&trigger.facts)) {
            triggers.retain(|known| !trigger.facts.is_within(&known.facts));
            // The one with the fewest hits makes room.
            triggers.truncate(MOST_PER_RECORD - 1);
            triggers.insert(triggers.partition_point(|known| known.hits > trigger.hits), trigger);
        }
    }

    /// Says whether a trigger may have changed.
    pub fn see_pass(&mut self, case: Fingerprint) -> bool {
        self.passes.push(case.clone());
        let is_review = self.passes.ever.is_multiple_of(REVIEW_PERIOD);
        let mut has_changed = false;
        for triggers in self.by_record.values_mut() {
            for trigger in triggers.iter_mut().filter(|trigger| is_review || trigger.matches(&case)) {
                trigger.misses = trigger.misses.saturating_add(trigger.facts.is_within(&case).into());
                (trigger.rare, has_changed) = (self.passes.rare_among(&trigger.facts), true);
            }
            triggers.retain(Trigger::holds);
        }
        has_changed
    }

    /// Says whether a trigger foresaw the hit.
    pub fn see_hit(&mut self, record: &Key, case: &Fingerprint) -> bool {
        let triggers = self.by_record.entry(record.clone()).or_default();
        if let Some(trigger) = triggers.iter_mut().find(|trigger| trigger.matches(case)) {
            let (hits, wider) = (trigger.hits.saturating_add(1), trigger.widened(case, 1, &self.passes));
            *trigger =
                wider.filter(|it| it.facts != trigger.facts).unwrap_or_else(|| Trigger { hits, ..trigger.clone() });
            return true;
        }
        let widened = triggers.iter().filter_map(|trigger| trigger.widened(case, 1, &self.passes));
        let trigger = widened.min_by_key(|it| it.misses);
        self.adopt(record, trigger.unwrap_or_else(|| Trigger::of_one_hit(case.clone())));
        false
    }

    /// The target has declined a case for these `facts`. They become a trigger unless it has passed cases with them.
    pub fn see_decline(&mut self, reason: &Key, facts: &Fingerprint) {
        if self.passes.with(facts) == 0 {
            self.see_hit(reason, facts);
        }
    }

    /// The bug is thought to need nothing but some of `facts`.
    pub fn narrow_down(&mut self, record: &Key, facts: &Fingerprint) {
        for trigger in self.by_record.remove(record).unwrap_or_default() {
            let is_wider = |wider: &Trigger| wider.facts.len() < trigger.facts.len();
            self.adopt(record, trigger.widened(facts, 0, &self.passes).filter(is_wider).unwrap_or(trigger));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn case<const N: usize>(facts: [u32; N]) -> Fingerprint {
        facts.into_iter().collect()
    }

    fn learned(triggers: &Triggers) -> Vec<(Fingerprint, u32)> {
        triggers.all().map(|(_, trigger)| (trigger.facts.clone(), trigger.hits)).collect()
    }

    #[test]
    fn a_trigger_is_what_the_hits_share_with_the_reduced_case() {
        let (mut triggers, record) = (Triggers::default(), Key::default());
        assert!(!triggers.see_hit(&record, &case([1, 2, 3, 4, 5])));
        triggers.narrow_down(&record, &case([1, 2, 3, 9]));
        assert!(!triggers.see_hit(&record, &case([1, 2, 4, 6])));
        assert!(triggers.see_hit(&record, &case([1, 2, 7])));
        assert_eq!(learned(&triggers), [(case([1, 2]), 3)]);
    }

    #[test]
    fn two_causes_of_one_signature_stay_apart_where_passing_cases_have_what_they_share() {
        let (mut triggers, record) = (Triggers::default(), Key::default());
        (10..20).for_each(|other| _ = triggers.see_pass(case([1, other])));
        triggers.see_hit(&record, &case([1, 2]));
        triggers.see_hit(&record, &case([1, 3]));
        assert_eq!(learned(&triggers), [(case([1, 3]), 1), (case([1, 2]), 1)]);
    }

    #[test]
    fn a_case_is_matched_by_the_rare_facts_until_one_with_only_those_passes() {
        let (mut triggers, record) = (Triggers::default(), Key::default());
        triggers.see_hit(&record, &case([1, 2]));
        (0..REVIEW_PERIOD as u32).for_each(|other| _ = triggers.see_pass(case([1, 10 + other])));
        let matches = |triggers: &Triggers| {
            [case([2, 3]), case([1, 3])].map(|it| triggers.all().any(|(_, one)| one.matches(&it)))
        };
        assert_eq!(matches(&triggers), [true, false]);
        triggers.see_pass(case([2, 4]));
        assert_eq!((matches(&triggers), learned(&triggers)), ([false, false], vec![(case([1, 2]), 1)]));
    }

    #[test]
    fn a_word_that_a_case_is_declined_for_is_a_trigger_unless_another_passed_with_it() {
        let (mut triggers, reason) = (Triggers::default(), Key::default());
        triggers.see_pass(case([1, 2]));
        [case([1]), case([3]), case([3])].iter().for_each(|word| triggers.see_decline(&reason, word));
        assert_eq!(learned(&triggers), [(case([3]), 2)]);
    }

    #[test]
    fn a_trigger_whose_cases_pass_lets_more_through_and_is_then_forgotten() {
        let (mut triggers, record) = (Triggers::default(), Key::default());
        triggers.see_hit(&record, &case([1, 2]));
        let chances = [3, 4, 5].map(|other| {
            assert!(triggers.see_pass(case([1, 2, other])));
            triggers.all().next().map(|(_, trigger)| (trigger.chance() * 20.0).round())
        });
        assert_eq!(chances, [Some(2.0), Some(3.0), None]);
    }
}
