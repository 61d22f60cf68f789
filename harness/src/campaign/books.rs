//! The bookkeeping of a running campaign: what is counted, stored, and waiting to be reduced.
//!
//! Cases are entered in order of their numbers, and each is entered whole. So the ledger always describes a prefix of
//! the campaign, and nothing in it depends on which thread was faster.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::attribution::{Trust, guess, trust};
use super::investigate::Investigation;
use super::lineup::{Failure, Tested, standing};
use super::steering::{Hit, Steering, hides_others};
use super::{CampaignError, Context, Event, Recipe};
use crate::findings::{Draft, Id, Run, Standing, Store, StoreError, TurnedDown, Waiting};
use crate::verdict::Verdict;

/// How many reasons for `unsupported` are counted by name.
const MOST_REASONS: usize = 64;

/// How many unreduced findings a start takes up before it meets them again.
const MOST_TAKEN_UP: usize = 50;

/// A failure to reduce.
pub(super) struct Job {
    pub failure: Arc<Failure>,
    pub state: JobState,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum JobState {
    /// An earlier failure of its class may yet explain it.
    Held,
    Ready,
    Busy,
}

impl Job {
    /// Whether the failure is put down to no finding yet. If it is, the job only improves that finding's case.
    fn is_unattributed(&self) -> bool {
        self.failure.judgement.provisional
    }
}

pub(super) struct Books<'a> {
    context: &'a Context<'a>,
    store: &'a mut Store,
    pub run: &'a mut Run,
    pub recipe: Arc<Recipe>,
    /// One for each target, or none if the campaign does not steer.
    steering: Vec<Steering>,
    /// The number of the next case to generate.
    pub next: u64,
    /// Cases that were tested before an earlier one.
    pub early: BTreeMap<u64, Tested>,
    pub jobs: Vec<Job>,
    /// The findings that have had a job to improve them.
    improved: BTreeSet<Id>,
    /// Whether there is time to check guesses.
    pub may_audit: bool,
    pub events: Vec<Event>,
}

impl<'a> Books<'a> {
    /// Takes up what `run` left unfinished, and enters the probes' failures.
    pub fn open(context: &'a Context<'a>, store: &'a mut Store, run: &'a mut Run) -> Result<Self, CampaignError> {
        let next = run.shard.first_from(run.numbers.end);
        let mut steering = Vec::new();
        for judge in context.lineup.targets.iter().filter(|_| run.limit.is_none()) {
            steering.push(Steering::new(judge.support()?.broken, next / run.shard.count()));
        }
        let recipe = Recipe::new(context.plan.selection, &context.lineup.targets)?;
        let recipe = Arc::new(recipe.weighted(steering.iter().map(Steering::weights)));
        let (early, jobs, improved, events) = Default::default();
        let mut books =
            Books { context, store, run, recipe, steering, next, early, jobs, improved, may_audit: true, events };
        // All that can be interrupted comes before the first change to the run.
        let unreduced = books.unreduced()?;
        let waiting = books.run.waiting.iter().filter(|waiting| waiting.target < context.lineup.targets.len());
        let retry = |waiting: &Waiting| {
            Ok((waiting.verdict, context.lineup.retry(waiting.target, waiting.number, waiting.text.clone())?))
        };
        let waiting = waiting.map(retry).collect::<Result<Vec<_>, CampaignError>>()?;
        let probes = if books.run.probed { Vec::new() } else { context.lineup.failed_probes()? };

        unreduced.into_iter().for_each(|failure| books.improve_later(failure));
        for (verdict, failure) in waiting {
            books.recount(&failure, verdict, failure.judgement.verdict);
            books.enter_failure(failure)?;
        }
        probes.into_iter().try_for_each(|failure| books.enter_failure(failure))?;
        books.run.probed = true;
        books.reach(next);
        books.triage();
        Ok(books)
    }

    /// The cases of the findings that an earlier start had no time to reduce: this run's own, or with time to spend, any.
    fn unreduced(&self) -> Result<Vec<Failure>, CampaignError> {
        let is_ours = |id: &Id| self.run.limit.is_none() || self.run.hit_ids().any(|hit| hit == id);
        let entries =
            self.store.entries().filter(|entry| self.is_improvable(&entry.finding.id) && is_ours(&entry.finding.id));
        let mut failures = Vec::new();
        for entry in entries.take(MOST_TAKEN_UP) {
            let targets = &self.context.lineup.targets;
            if let Some(target) = targets.iter().position(|judge| judge.name() == entry.finding.target) {
                let number = entry.finding.place.map(|place| place.number);
                let (case, original) = (entry.case()?, entry.original()?);
                let smaller = (case != original).then(|| case.clone());
                let failure = Failure { text: original, smaller, ..self.context.lineup.retry(target, number, case)? };
                failures.extend((self.context.id(&failure) == entry.finding.id).then_some(failure));
            }
        }
        Ok(failures)
    }

    fn reach(&mut self, number: u64) {
        self.run.numbers.end = number.min(self.run.limit.unwrap_or(u64::MAX));
    }

    pub fn enter_case(&mut self, number: u64, tested: Tested) -> Result<(), StoreError> {
        self.early.insert(number, tested);
        loop {
            let number = self.run.shard.first_from(self.run.numbers.end);
            let Some(tested) = self.early.remove(&number) else { return Ok(()) };
            self.count(&tested);
            self.reach(number + self.run.shard.count());
            if !tested.failures.is_empty() {
                tested.failures.into_iter().try_for_each(|failure| self.enter_failure(failure))?;
                self.triage();
            }
        }
    }

    fn count(&mut self, tested: &Tested) {
        let run = &mut *self.run;
        run.cases += 1;
        run.compiles += tested.compiles;
        run.inherited += tested.inherited;
        run.crossings.count(tested.features);
        tested.verdicts.iter().for_each(|&verdict| *run.verdicts.entry(verdict).or_default() += 1);
        for reason in &tested.unsupported {
            let is_named = run.unsupported.len() < MOST_REASONS || run.unsupported.contains_key(reason);
            *run.unsupported.entry(if is_named { reason.clone() } else { "other reasons".into() }).or_default() += 1;
        }
        let fixed = self.context.plan.selection.enabled.with_needs();
        let steered = self.steering.iter_mut().zip(&tested.verdicts);
        if steered.fold(false, |any, (steering, &verdict)| steering.see_case(tested.features, verdict, fixed) | any) {
            self.reweigh();
        }
    }

    fn reweigh(&mut self) {
        self.recipe = Arc::new(self.recipe.weighted(self.steering.iter().map(Steering::weights)));
    }

    /// Corrects the count for a case whose verdict turned out to be another.
    fn recount(&mut self, failure: &Failure, old: Verdict, new: Verdict) {
        if failure.number.is_some() {
            self.run.verdicts.entry(old).and_modify(|count| *count = count.saturating_sub(1));
            *self.run.verdicts.entry(new).or_default() += 1;
        }
    }

    fn enter_failure(&mut self, mut failure: Failure) -> Result<(), StoreError> {
        let Some(standing) = standing(&failure.judgement) else { return Ok(()) };
        failure.judgement.provisional &= standing == Standing::Bug;
        if failure.judgement.provisional {
            self.jobs.push(Job { failure: Arc::new(failure), state: JobState::Held });
            return Ok(());
        }
        let id = self.context.id(&failure);
        if self.store.get(&id).is_none() {
            self.add(&self.context.draft_as_met(&failure))?;
        }
        self.hit(&id, &failure);
        self.improve_later(failure);
        Ok(())
    }

    fn is_improvable(&self, id: &Id) -> bool {
        let is_raw = |finding: &crate::findings::Finding| {
            !finding.reduced && finding.class.is_none() && finding.standing == Standing::Bug
        };
        self.context.plan.reduce
            && !self.improved.contains(id)
            && self.store.get(id).is_some_and(|entry| is_raw(&entry.finding))
    }

    fn improve_later(&mut self, failure: Failure) {
        let id = self.context.id(&failure);
        // A refusal that only counts beside the baseline comes as its probe, which is small.
        if self.is_improvable(&id) && failure.judgement.lacking.is_empty() {
            self.improved.insert(id);
            self.jobs.push(Job { failure: Arc::new(failure), state: JobState::Ready });
            return;
        }
        // The smallest case of a bug is the quickest to reduce.
        let can_start_smaller = |job: &&mut Job| {
            job.state == JobState::Ready
                && self.context.is_first_round(&job.failure)
                && job.failure.text.len() > failure.text.len()
                && self.context.id(&job.failure) == id
        };
        if let Some(job) = self.jobs.iter_mut().find(can_start_smaller) {
            job.failure = Arc::new(failure);
        }
    }

    fn add(&mut self, draft: &Draft) -> Result<(), StoreError> {
        let finding = &draft.finding;
        let was_there = self.store.get(&finding.id).is_some();
        self.store.add(draft)?;
        if !was_there && self.store.head_of(&finding.id) == &finding.id {
            let (target, verdict, signature) = (finding.target.clone(), finding.verdict, finding.signature.clone());
            self.events.push(Event::Found { standing: finding.standing, target, verdict, signature });
        }
        Ok(())
    }

    fn hit(&mut self, id: &Id, failure: &Failure) {
        let hits = if failure.number.is_some() { &mut self.run.hits } else { &mut self.run.probe_hits };
        *hits.entry(id.clone()).or_default() += 1;
        if let Some(verdict) = self.store.get(id).map(|entry| entry.finding.verdict) {
            self.recount(failure, failure.judgement.verdict, verdict);
        }
        self.steer(id, failure);
    }

    fn steer(&mut self, id: &Id, failure: &Failure) {
        let head = self.store.get(self.store.head_of(id)).map(|entry| &entry.finding);
        let (Some(steering), Some(finding)) = (self.steering.get_mut(failure.target), head) else { return };
        let Some(number) = failure.number else { return steering.see_probe(&finding.id, failure.judgement.features) };
        if !hides_others(finding.verdict) {
            return;
        }
        let hit = Hit {
            finding: &finding.id,
            triggers: finding.reduced.then(|| finding.used()),
            features: failure.judgement.features,
            position: number / self.run.shard.count(),
            drawn: self.next / self.run.shard.count(),
        };
        if steering.see_hit(&hit, self.context.plan.selection.enabled.with_needs()) {
            self.reweigh();
        }
    }

    fn guess(&self, failure: &Failure) -> Option<Id> {
        let kind = self.context.lineup.targets[failure.target].kind();
        guess(self.store, kind, &failure.judgement, failure.judgement.features)
    }

    /// Whether a guess at this finding would only spare a reduction that is likely to tell more.
    fn is_last_resort(&self, id: &Id) -> bool {
        self.store.get(id).is_some_and(|entry| entry.finding.is_catch_all() && entry.finding.verdict != Verdict::Hang)
    }

    /// Settles the failures that a guess explains, and marks those that are to be reduced next. In a campaign of so
    /// many cases each waits for all earlier ones of its class, so that the outcome is the same for any `--jobs`.
    pub fn triage(&mut self) {
        let is_exact = self.run.limit.is_some();
        let most_at_once = if is_exact { 1 } else { self.context.plan.jobs.div_ceil(2) };
        let mut under_way: BTreeMap<Id, usize> = BTreeMap::new();
        for mut job in std::mem::take(&mut self.jobs) {
            if job.is_unattributed() {
                let ahead = under_way.entry(self.context.id(&job.failure)).or_default();
                if job.state != JobState::Busy {
                    let is_trusted = |id: &Id| match trust(self.store, self.run, id) {
                        Trust::None => false,
                        _ if self.context.plan.reduce && self.is_last_resort(id) => false,
                        Trust::Due => !is_exact && (*ahead > 0 || !self.may_audit),
                        Trust::Full => true,
                    };
                    let guess = (!is_exact || *ahead == 0).then(|| self.guess(&job.failure)).flatten();
                    if let Some(id) = guess.filter(is_trusted) {
                        self.hit(&id, &job.failure);
                        continue;
                    }
                    job.state = if *ahead < most_at_once { JobState::Ready } else { JobState::Held };
                }
                *ahead += 1;
            }
            self.jobs.push(job);
        }
    }

    /// Takes the most urgent job. Until a failure is attributed, its bug is not even reported. Of the others, findings
    /// come before their variants and first rounds before second ones, and the bug that is hit most gains most from
    /// being steered around.
    pub fn start_job(&mut self) -> Option<Arc<Failure>> {
        let urgency = |job: &Job| {
            let id = self.context.id(&job.failure);
            let is_head = *self.store.head_of(&id) == id;
            (!job.is_unattributed())
                .then(|| Reverse((is_head, self.context.is_first_round(&job.failure), self.run.hits.get(&id))))
        };
        let ready = self.jobs.iter().enumerate().filter(|(_, job)| job.state == JobState::Ready);
        let (index, _) = ready.min_by_key(|(_, job)| urgency(job))?;
        self.jobs[index].state = JobState::Busy;
        Some(self.jobs[index].failure.clone())
    }

    /// Whether all that is left to do is to check guesses.
    pub fn has_only_audits(&self) -> bool {
        let is_explained = |id: Id| trust(self.store, self.run, &id) != Trust::None && !self.is_last_resort(&id);
        self.jobs.iter().all(|job| job.is_unattributed() && self.guess(&job.failure).is_some_and(is_explained))
    }

    /// Enters the result of the job for `failure`.
    pub fn enter_investigation(&mut self, failure: &Arc<Failure>, result: Investigation) -> Result<(), StoreError> {
        self.run.reduction_compiles += result.compiles;
        if failure.judgement.provisional {
            let id = self.attribute(failure, &result.draft)?;
            *self.run.reductions.entry(id).or_default() += 1;
        } else {
            self.store.improve(&result.draft)?;
            if !self.context.plan.is_exact() {
                self.store.thin_out(&result.draft.finding.id)?;
            }
            if !result.draft.finding.reduced && self.context.is_first_round(failure) {
                let rest = Failure { smaller: Some(result.draft.case), ..Failure::clone(failure) };
                self.jobs.push(Job { failure: Arc::new(rest), state: JobState::Ready });
            }
        }
        self.jobs.retain(|job| !Arc::ptr_eq(&job.failure, failure));
        self.triage();
        Ok(())
    }

    /// Counts `failure` for `draft`, or for a likely finding if the draft could not be told from others of its class.
    fn attribute(&mut self, failure: &Failure, draft: &Draft) -> Result<Id, StoreError> {
        let kind = &draft.finding.kind;
        let likely =
            draft.finding.is_catch_all().then(|| guess(self.store, kind, &failure.judgement, draft.finding.used()));
        let likely = likely.flatten().filter(|id| trust(self.store, self.run, id) != Trust::None);
        let is_bug = |id: &Id| self.store.get(id).is_some_and(|entry| entry.finding.standing == Standing::Bug);
        let id = match likely.filter(is_bug) {
            Some(id) => id,
            None => self.add(draft).map(|()| draft.finding.id.clone())?,
        };
        self.hit(&id, failure);
        Ok(id)
    }

    /// Settles the waiting failures without running a compiler again.
    pub fn give_up_waiting(&mut self) -> Result<(), StoreError> {
        for job in std::mem::take(&mut self.jobs).into_iter().filter(Job::is_unattributed) {
            self.attribute(&job.failure, &self.context.draft_as_met(&job.failure))?;
        }
        Ok(())
    }

    /// Writes the ledger.
    pub fn save(&mut self) -> Result<(), StoreError> {
        let waiting = self.jobs.iter().filter(|job| job.is_unattributed()).map(|Job { failure, .. }| Waiting {
            target: failure.target,
            number: failure.number,
            verdict: failure.judgement.verdict,
            text: failure.text.clone(),
        });
        self.run.waiting = waiting.collect();
        self.store.record(self.run.clone())
    }

    pub fn publish_hits(&mut self) -> Result<(), StoreError> {
        self.store.publish_hits()
    }

    /// How many bugs this run has hit.
    pub fn findings(&self) -> usize {
        let heads = self.run.hit_ids().map(|id| self.store.head_of(id));
        let is_bug = |id: &&Id| self.store.get(id).is_some_and(|entry| entry.finding.standing == Standing::Bug);
        heads.filter(is_bug).collect::<BTreeSet<_>>().len()
    }

    pub fn turned_down(&self) -> Vec<TurnedDown> {
        let steered = self.steering.iter().zip(&self.context.lineup.targets);
        let mut rows: Vec<TurnedDown> =
            steered.flat_map(|(steering, judge)| steering.turned_down(judge.name())).collect();
        for row in &mut rows {
            let heads: BTreeSet<&Id> = row.findings.iter().map(|id| self.store.head_of(id)).collect();
            row.findings = heads.into_iter().cloned().collect();
        }
        rows
    }
}
