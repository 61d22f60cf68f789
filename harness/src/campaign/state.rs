//! A running campaign: what is counted and stored.
//!
//! Cases are entered in order of their numbers, and each is entered whole. So the ledger always describes a prefix of
//! the campaign, and nothing in it depends on which thread was faster.

use hlslsmith_generator::Weights;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::corpus::Corpus;
use super::lessons::Learner;
use super::mix::{Mix, Order};
use super::queue::Job;
use super::steering::Steering;
use super::targets::{FailingCase, Tested, label};
use super::{CampaignError, Cases, Context, Coverage, Event, replay};
use crate::model::{Form, Standing, Verdict};
use crate::report::without_local_folders;
use crate::store::{Draft, Retest, Run, Store, StoreError, Waiting};
use crate::triage::{Groups, Key};

/// How many reasons for `unsupported` are counted by name.
const MOST_REASONS: usize = 64;

pub(super) struct CampaignState<'a> {
    pub context: &'a Context<'a>,
    pub store: &'a mut Store,
    /// Of the store as it is.
    pub groups: Groups,
    pub run: &'a mut Run,
    pub cases: Arc<dyn Cases>,
    pub mix: Mix,
    /// One for each target, or none if edges are not counted. `None` for a target that is not instrumented.
    pub corpora: Vec<Option<Corpus>>,
    /// One for each target, or none if the campaign does not steer.
    pub learners: Vec<Learner>,
    /// The number of the next case to draw.
    pub next: u64,
    /// Cases that were tested before an earlier one.
    pub early: BTreeMap<u64, (Order, Tested)>,
    pub jobs: Vec<Job>,
    /// The records that have had a job to improve them.
    pub improved: BTreeSet<Key>,
    /// Those that counted as fixed and were hit again, with the target, until the store has been told.
    returned: BTreeMap<Key, usize>,
    /// How many failures a trigger has foreseen for each record.
    pub foreseen_hits: BTreeMap<Key, u64>,
    /// Whether there is time to check guesses.
    pub may_audit: bool,
    pub events: Vec<Event>,
}

impl<'a> CampaignState<'a> {
    /// Takes up what `run` left unfinished, and enters the probes' failures.
    pub fn open(context: &'a Context<'a>, store: &'a mut Store, run: &'a mut Run) -> Result<Self, CampaignError> {
        let (targets, next) = (context.targets, run.shard.first_from(run.numbers.end));
        replay::all(store, targets)?.into_iter().try_for_each(|replay| replay.enter(store))?;
        let mut learners = Vec::new();
        for (name, target) in targets.by_stored_name() {
            let support = target.support()?;
            let steering = run.limit.is_none().then(|| Steering::new(support.broken, next / run.shard.count()));
            learners.extend(steering.map(|steering| Learner::open(name, target, steering, store)));
            let off: Vec<String> = support.lacking.iter().map(|(feature, _)| feature.name().into()).collect();
            run.features_off.extend((!off.is_empty()).then(|| (label(target).into(), off)));
        }
        let cases = context.plan.source.open(&targets.tested)?;
        let (mix, corpora) = context.open_feedback(next)?;
        let (groups, early, jobs, improved, events) = Default::default();
        let mut state = CampaignState {
            context,
            store,
            groups,
            run,
            cases,
            mix,
            corpora,
            learners,
            next,
            early,
            jobs,
            improved,
            returned: BTreeMap::new(),
            foreseen_hits: BTreeMap::new(),
            may_audit: true,
            events,
        };
        state.regroup();
        state.reweigh();
        state.note_lessons();
        // All that can be interrupted comes before the first change to the counts.
        let unreduced = state.unreduced()?;
        let waiting = state.run.waiting.iter().filter(|waiting| waiting.target < targets.tested.len());
        let retry = |waiting: &Waiting| {
            let failure = targets.retry(waiting.target, waiting.number, waiting.text.clone())?;
            Ok((waiting.verdict, FailingCase { lineage: waiting.lineage.clone(), ..failure }))
        };
        let waiting = waiting.map(retry).collect::<Result<Vec<_>, CampaignError>>()?;
        let probes = if state.run.probed { Vec::new() } else { targets.failed_probes()? };

        unreduced.into_iter().for_each(|failure| state.improve_later(failure));
        for (verdict, failure) in waiting {
            state.recount(&failure, verdict, failure.evaluation.verdict());
            state.enter_failure(failure)?;
        }
        probes.into_iter().try_for_each(|failure| state.enter_failure(failure))?;
        state.run.probed = true;
        state.reach(next);
        state.settle_guesses();
        Ok(state)
    }

    pub fn regroup(&mut self) {
        self.groups = Groups::of(self.store.entries().map(|entry| &entry.clues));
    }

    /// Of the record that `failure` is a hit on as it is.
    pub fn key(&self, failure: &FailingCase) -> Key {
        self.store.record_for(failure.key(self.context.targets))
    }

    fn reach(&mut self, number: u64) {
        self.run.numbers.end = number.min(self.run.limit.unwrap_or(u64::MAX));
    }

    pub fn enter_case(&mut self, number: u64, order: Order, mut tested: Tested) -> Result<(), StoreError> {
        tested.new_edges = self.enter_edges(number, &mut tested)?;
        self.early.insert(number, (order, tested));
        loop {
            let number = self.run.shard.first_from(self.run.numbers.end);
            let Some((order, mut tested)) = self.early.remove(&number) else { return Ok(()) };
            self.count(&tested);
            self.learn_from_case(&mut tested);
            self.reach(number + self.run.shard.count());
            let groups = self.groups.all().len();
            if !tested.failures.is_empty() {
                std::mem::take(&mut tested.failures).into_iter().try_for_each(|failure| self.enter_failure(failure))?;
                self.settle_guesses();
            }
            self.learn(&order, &tested, self.groups.all().len().saturating_sub(groups));
        }
    }

    fn count(&mut self, tested: &Tested) {
        let run = &mut *self.run;
        run.cases += 1;
        run.compiles += tested.compiles;
        run.inherited += tested.inherited;
        run.feature_counts.count(tested.features);
        tested.verdicts.iter().for_each(|&verdict| *run.verdicts.entry(verdict).or_default() += 1);
        for reason in &tested.unsupported {
            let is_named = run.unsupported.len() < MOST_REASONS || run.unsupported.contains_key(reason);
            *run.unsupported.entry(if is_named { reason.clone() } else { "other reasons".into() }).or_default() += 1;
        }
        if let Some(descent) = &tested.descent {
            run.mutants += u64::from(descent.parent.is_some());
            run.well_formed_mutants += u64::from(descent.is_well_formed);
        }
    }

    pub fn reweigh(&mut self) {
        let mut weights: Vec<Weights> =
            self.learners.iter().map(|learner| learner.steering.weights().clone()).collect();
        if self.context.plan.coverage == Coverage::Follow {
            weights.resize(self.context.targets.tested.len(), Weights::default());
            weights.iter_mut().for_each(|weights| self.mix.favour(weights));
        }
        if let Some(steered) = self.cases.steered(&Vec::from_iter(&weights)) {
            self.cases = steered;
        }
    }

    /// Corrects the count for a case whose verdict turned out to be another.
    fn recount(&mut self, failure: &FailingCase, old: Verdict, new: Verdict) {
        if failure.number.is_some() {
            self.run.verdicts.entry(old).and_modify(|count| *count = count.saturating_sub(1));
            *self.run.verdicts.entry(new).or_default() += 1;
        }
    }

    fn enter_failure(&mut self, failure: FailingCase) -> Result<(), StoreError> {
        if failure.evaluation.is_provisional() {
            self.attribute_later(failure);
        } else if failure.evaluation.standing().is_some() {
            let key = self.key(&failure);
            match self.store.get(&key) {
                None => drop(self.add(self.context.draft_as_met(&failure))?),
                Some(entry) if entry.finding.flaw().is_some() && failure.evaluation.form == Form::WellFormed => {
                    self.restart_from(&failure)?
                }
                Some(_) => {}
            }
            self.put_down_to(&key, &failure, 0, true)?;
            self.improve_later(failure);
        }
        Ok(())
    }

    /// Gives the key of its record, which may have been there before.
    pub fn add(&mut self, draft: Draft) -> Result<Key, StoreError> {
        let finding = &draft.finding;
        let (target, verdict, signature) = (finding.target.clone(), finding.verdict, finding.signature.clone());
        let found = Event::Found { standing: finding.standing, target, verdict, signature };
        let key = self.store.add(draft)?;
        if self.groups.around(&key).is_none() {
            self.regroup();
            self.events.extend(self.groups.around(&key).is_some_and(|group| group.members.len() == 1).then_some(found));
        }
        Ok(key)
    }

    /// Unless it `is_sure`, the failure is put down to the record by its features alone.
    pub fn hit(&mut self, key: &Key, failure: &FailingCase, is_sure: bool) {
        self.charge(key, failure.number.map_or(0, |_| failure.evaluation.compiles.into()), self.is_untouched(key));
        let hits = if failure.number.is_some() { &mut self.run.hits } else { &mut self.run.probe_hits };
        *hits.entry(key.clone()).or_default() += 1;
        if failure.lineage.is_some() {
            *self.run.seed_hits.entry(key.clone()).or_default() += 1;
        }
        if let Some(verdict) = self.store.get(key).map(|entry| entry.finding.verdict) {
            self.recount(failure, failure.evaluation.verdict(), verdict);
        }
        if self.store.get(key).is_some_and(|entry| entry.finding.is_fixed()) {
            self.returned.insert(key.clone(), failure.target);
        }
        self.learn_from_hit(key, failure, is_sure);
    }

    /// Whether the record is new, and has had no hit yet.
    pub fn is_untouched(&self, key: &Key) -> bool {
        self.store.is_new(key) && !self.run.hits.contains_key(key) && !self.run.probe_hits.contains_key(key)
    }

    /// Notes runs of the compiler that went to a record: to find and reduce it the `first` time, or to meet it again.
    pub fn charge(&mut self, key: &Key, compiles: u64, is_first: bool) {
        match is_first {
            true => *self.run.first_costs.entry(key.clone()).or_default() += compiles,
            false => self.run.later_costs += compiles,
        }
    }

    /// Writes the ledger.
    pub fn save(&mut self) -> Result<(), StoreError> {
        let waiting = self.jobs.iter().filter(|job| job.is_unattributed()).map(|Job { failure, .. }| Waiting {
            target: failure.target,
            number: failure.number,
            verdict: failure.evaluation.verdict(),
            text: failure.text.clone(),
            lineage: failure.lineage.clone(),
        });
        self.run.waiting = waiting.collect();
        for (key, target) in std::mem::take(&mut self.returned) {
            let evaluator = &self.context.targets.tested[target].evaluator;
            let retest = Retest::now(false, without_local_folders(evaluator.version()), evaluator.build());
            self.store.note(&key, |finding| finding.retest = Some(retest.clone()))?;
        }
        self.note_edges();
        self.note_repeats();
        self.store.record(self.run.clone())
    }

    /// Brings up to date the count of runs that went to bugs that the folder had already. Of the records of a new group, the
    /// dearest counts as its discovery.
    fn note_repeats(&mut self) {
        let repeats = self.groups.all().iter().map(|group| {
            let costs = group.members.iter().filter_map(|key| self.run.first_costs.get(key));
            let is_new = group.members.iter().all(|key| self.store.is_new(key));
            costs.clone().sum::<u64>() - costs.max().filter(|_| is_new).unwrap_or(&0)
        });
        self.run.repeat_compiles = self.run.later_costs + repeats.sum::<u64>();
    }

    pub fn publish_hits(&mut self) -> Result<(), StoreError> {
        self.note_lessons();
        self.store.publish_hits()
    }

    /// How many bugs this run has hit.
    pub fn findings(&self) -> usize {
        let is_bug = |key: &&Key| self.store.get(key).is_some_and(|entry| entry.finding.standing == Standing::Bug);
        self.run.hit_keys().map(|key| self.groups.head_of(key)).filter(is_bug).collect::<BTreeSet<_>>().len()
    }
}
