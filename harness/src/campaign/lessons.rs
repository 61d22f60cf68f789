//! What a campaign that steers learns from its cases, and hands on to the next one in its folder.

use std::collections::BTreeMap;
use std::sync::Arc;

use hlslsmith_hlsl::options::Options;

use super::filter::Filter;
use super::state::CampaignState;
use super::steering::{Hit, Steering, Turned, hides_others};
use super::targets::{FailingCase, Tested, guarded};
use crate::model::{Standing, Verdict};
use crate::probe::ProbedTarget;
use crate::report::TurnedDown;
use crate::store::{Entry, Lessons, Store};
use crate::triage::{Fingerprint, Id, Key, Trigger, Triggers};

/// A trigger with more facts than this is still most of one case, and not worth storing.
const MOST_STORED_FACTS: usize = 300;

/// Of one target. It keeps away from the cause of a bug, and turns down a whole feature only where that fails.
pub(super) struct Learner {
    /// What its lessons are stored under.
    name: String,
    pub steering: Steering,
    pub triggers: Triggers,
    options: Options,
    /// `None` once the triggers have changed.
    filter: Option<Arc<Filter>>,
    /// How many cases were passed over for each record.
    skipped: BTreeMap<Key, u64>,
}

impl Learner {
    /// Starts with what the runs in `store` have learned. Where they ran on another build, it is less sure.
    pub fn open(name: String, target: &ProbedTarget, mut steering: Steering, store: &Store) -> Learner {
        let is_live =
            |entry: &&Entry| is_avoidable(entry) && entry.finding.kind == target.kind() && !entry.finding.is_fixed();
        let mut triggers = Triggers::default();
        for lessons in store.runs().filter_map(|run| run.lessons.get(&name)) {
            let is_same_build = lessons.build == target.evaluator.build();
            steering.adopt(&lessons.weights, is_same_build);
            for (key, trigger) in lessons.triggers.iter().filter(|(key, _)| store.get(key).filter(is_live).is_some()) {
                let trigger = trigger.clone();
                triggers.adopt(key, if is_same_build { trigger } else { Trigger { hits: 1, misses: 0, ..trigger } });
            }
        }
        let options = target.evaluator.options();
        let mut learner = Learner { name, steering, triggers, options, filter: None, skipped: BTreeMap::new() };
        for entry in store.entries().filter(is_live).filter(|entry| entry.finding.reduced) {
            if let (false, Ok(original)) = (learner.triggers.has_any_for(entry.key()), entry.original()) {
                learner.triggers.see_hit(entry.key(), &learner.fingerprint(&original));
                learner.see_record(entry.key(), entry);
            }
        }
        learner
    }

    /// Empty where our front end panics, which the evaluation of the case reports.
    pub fn fingerprint(&self, text: &str) -> Fingerprint {
        guarded("the checker", || Fingerprint::of(text, &self.options)).unwrap_or_default()
    }

    /// Narrows the triggers of `head` down to a record's reduced case, and then to what a telling cure takes out of that.
    fn see_record(&mut self, head: &Key, entry: &Entry) {
        let Some(reduced) = entry.finding.reduced.then(|| entry.case().ok()).flatten() else { return };
        let reduced = self.fingerprint(&reduced);
        self.triggers.narrow_down(head, &reduced);
        let cured = entry.finding.evidence.passing.as_ref().filter(|_| entry.clues.cures().any(|cure| cure.is_telling));
        if let Some(cured) = cured.map(|cured| self.fingerprint(cured)) {
            self.triggers.narrow_down(head, &reduced.without(&cured));
        }
        self.filter = None;
    }
}

fn is_avoidable(entry: &Entry) -> bool {
    entry.finding.standing == Standing::Bug && !entry.clues.is_catch_all()
}

impl CampaignState<'_> {
    /// One for each target that steers. A compiler in this process is as quick as a filter, so it gets none before it fails.
    pub fn filters(&mut self) -> Vec<Option<Arc<Filter>>> {
        let filter = |(learner, target): (&mut Learner, &ProbedTarget)| {
            let Learner { filter, triggers, options, .. } = learner;
            let is_worthwhile = target.evaluator.program().is_some() || triggers.all().next().is_some();
            is_worthwhile
                .then(|| filter.get_or_insert_with(|| Arc::new(Filter::new(triggers, options.clone()))).clone())
        };
        self.learners.iter_mut().zip(&self.context.targets.tested).map(filter).collect()
    }

    pub fn learn_from_case(&mut self, tested: &mut Tested) {
        let filtered = std::mem::take(&mut tested.filtered);
        if let Some(learner) = self.learners.get_mut(tested.target) {
            filtered.skipped.into_iter().for_each(|key| *learner.skipped.entry(key).or_default() += 1);
        }
        for (learner, verdict) in self.learners.iter_mut().zip(&tested.verdicts) {
            if verdict.is_good() && filtered.fingerprint.clone().is_some_and(|case| learner.triggers.see_pass(case)) {
                learner.filter = None;
            }
        }
        for (target, name) in &tested.lacked_names {
            if let Some(learner) = self.learners.get_mut(*target) {
                let reason = Key::of(&Id::of("", Verdict::Unsupported, name), None);
                learner.triggers.see_decline(&reason, &Fingerprint::of_word(name));
                learner.filter = None;
            }
        }
        let fixed = self.context.plan.source.fixed();
        let steered = self.learners.iter_mut().zip(&tested.verdicts).filter(|_| tested.descent.is_none());
        if steered.fold(false, |any, (it, &verdict)| it.steering.see_case(tested.features, verdict, fixed) | any) {
            self.reweigh();
        }
    }

    /// `failure` is a hit on the record with `key`. Unless that `is_sure`, it is only a guess, and says nothing of a cause.
    pub fn learn_from_hit(&mut self, key: &Key, failure: &FailingCase, is_sure: bool) {
        let (Some(learner), Some(entry), Some(head)) =
            (self.learners.get_mut(failure.target), self.store.get(key), self.store.get(self.groups.head_of(key)))
        else {
            return;
        };
        if is_sure && is_avoidable(entry) {
            learner.filter = None;
            if learner.triggers.see_hit(head.key(), &learner.fingerprint(&failure.text)) {
                return;
            }
            learner.see_record(head.key(), entry);
        }
        let Some(number) = failure.number else {
            return learner.steering.see_probe(head.key(), failure.evaluation.features);
        };
        if !hides_others(head.finding.verdict) || failure.lineage.is_some() {
            return;
        }
        let hit = Hit {
            finding: head.key(),
            needs: head.finding.reduced.then(|| head.finding.used()),
            features: failure.evaluation.features,
            position: number / self.run.shard.count(),
            drawn: self.next / self.run.shard.count(),
        };
        if learner.steering.see_hit(&hit, self.context.plan.source.fixed()) {
            self.reweigh();
        }
    }

    /// The record with `key` has been reduced, and may have joined a group.
    pub fn learn_from_record(&mut self, key: &Key, target: usize) {
        if let (Some(learner), Some(entry)) = (self.learners.get_mut(target), self.store.get(key)) {
            learner.see_record(key, entry);
        }
    }

    /// Puts all that has been learned into the run.
    pub fn note_lessons(&mut self) {
        for (learner, target) in self.learners.iter().zip(&self.context.targets.tested) {
            let is_kept = |(key, trigger): &(&Key, &Trigger)| {
                self.store.get(key).is_some() && trigger.facts.len() <= MOST_STORED_FACTS
            };
            let triggers = learner.triggers.all().filter(is_kept);
            let lessons = Lessons {
                build: target.evaluator.build().into(),
                weights: learner.steering.lowered(),
                triggers: triggers.map(|(key, trigger)| (key.clone(), trigger.clone())).collect(),
            };
            self.run.lessons.insert(learner.name.clone(), lessons);
        }
    }

    pub fn turned_down(&self) -> Vec<Turned> {
        let mut rows = Vec::new();
        for (learner, target) in self.learners.iter().zip(&self.context.targets.tested) {
            rows.extend(learner.steering.turned_down(target.name()));
            for (key, &skipped) in &learner.skipped {
                let triggers = learner.triggers.all().filter(|(record, _)| *record == key);
                let (Some((_, trigger)), Some(entry)) = (triggers.max_by_key(|(_, it)| it.hits), self.store.get(key))
                else {
                    continue;
                };
                let features = entry.finding.used().iter().filter(|&it| trigger.facts.has_feature(it)).collect();
                let row = TurnedDown {
                    target: target.name().into(),
                    feature: learner.steering.rarest(features).map_or(TurnedDown::CAUSE, |feature| feature.name()),
                    weight: trigger.chance(),
                    findings: Vec::new(),
                    skipped: Some(skipped),
                };
                rows.push(Turned { row, causes: [key.clone()].into() });
            }
        }
        rows
    }
}
