//! The failures that wait to be reduced: to be put down to a record, or to improve one.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use hlslsmith_hlsl::features::FeatureSet;

use super::CampaignError;
use super::investigate::{Conclusion, Investigation, Suspect};
use super::state::CampaignState;
use super::targets::FailingCase;
use crate::model::{Standing, Verdict};
use crate::store::{Draft, Finding, StoreError};
use crate::triage::{self, Clues, Fingerprint, Key, Trust};

/// How many unreduced records a start takes up before it meets them again.
const MOST_TAKEN_UP: usize = 50;
/// With so many of its class waiting before it, a failure is settled by a guess.
const MOST_AHEAD: usize = 4;

pub(super) struct Job {
    pub failure: Arc<FailingCase>,
    /// Of the record that it improves, or else of its class.
    key: Key,
    pub state: JobState,
    /// Of an unattributed failure, in a campaign that steers.
    fingerprint: Option<Fingerprint>,
    /// A trigger foresaw it, and it is to show whether that was right.
    is_audit: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum JobState {
    /// An earlier failure of its class may yet explain it.
    Held,
    Ready,
    Busy,
}

impl Job {
    /// Whether the failure is put down to no record yet. If it is, the job only improves that record's case.
    pub fn is_unattributed(&self) -> bool {
        self.failure.evaluation.is_provisional()
    }
}

impl CampaignState<'_> {
    fn push(&mut self, failure: FailingCase, state: JobState) {
        let learner = self.learners.get(failure.target).filter(|_| failure.evaluation.is_provisional());
        let fingerprint = learner.map(|learner| learner.fingerprint(&failure.text));
        self.jobs.push(Job {
            key: self.key(&failure),
            failure: Arc::new(failure),
            state,
            fingerprint,
            is_audit: false,
        });
    }

    pub fn attribute_later(&mut self, failure: FailingCase) {
        self.push(failure, JobState::Held);
    }

    /// The cases of the records that an earlier start had no time to reduce: this run's own, or with time to spend, any.
    pub fn unreduced(&self) -> Result<Vec<FailingCase>, CampaignError> {
        let is_ours = |key: &Key| self.run.limit.is_none() || self.run.hit_keys().any(|hit| hit == key);
        let entries = self.store.entries().filter(|entry| self.is_improvable(entry.key()) && is_ours(entry.key()));
        let mut failures = Vec::new();
        for entry in entries.take(MOST_TAKEN_UP) {
            let target = self.context.targets.tested.iter().position(|target| target.name() == entry.finding.target);
            if let (Some(target), Ok(case), Ok(original)) = (target, entry.case(), entry.original()) {
                let (number, smaller) =
                    (entry.finding.place.map(|place| place.number), (case != original).then(|| case.clone()));
                let failure = FailingCase {
                    text: original,
                    smaller,
                    lineage: entry.finding.lineage.clone(),
                    ..self.context.targets.retry(target, number, case)?
                };
                failures.extend((self.key(&failure) == *entry.key()).then_some(failure));
            }
        }
        Ok(failures)
    }

    fn is_improvable(&self, key: &Key) -> bool {
        let is_raw =
            |finding: &Finding| !finding.reduced && finding.class.is_none() && finding.standing == Standing::Bug;
        self.context.plan.reduce
            && !self.improved.contains(key)
            && self.store.get(key).is_some_and(|entry| is_raw(&entry.finding))
    }

    /// Puts a well-formed case in the place of a record's that is not, to be reduced anew.
    pub fn restart_from(&mut self, failure: &FailingCase) -> Result<(), StoreError> {
        let key = self.key(failure);
        self.store.improve(self.context.draft_as_met(failure))?;
        self.jobs.retain(|job| job.key != key || job.state == JobState::Busy);
        self.improved.remove(&key);
        self.regroup();
        Ok(())
    }

    pub fn improve_later(&mut self, failure: FailingCase) {
        let key = self.key(&failure);
        // A refusal that only counts beside the baseline comes as its probe, which is small.
        if self.is_improvable(&key) && !failure.is_lost_feature() {
            self.improved.insert(key);
            return self.push(failure, JobState::Ready);
        }
        // The smallest case of a bug is the quickest to reduce.
        let can_start_smaller = |job: &&mut Job| {
            job.key == key
                && job.state == JobState::Ready
                && self.context.is_first_round(&job.failure)
                && job.failure.text.len() > failure.text.len()
                && job.failure.evaluation.form >= failure.evaluation.form
        };
        if let Some(job) = self.jobs.iter_mut().find(can_start_smaller) {
            job.failure = Arc::new(failure);
        }
    }

    /// The record that `failure` is most likely a hit on, if its case has these features. Of each group, the first that has
    /// its verdict stands for the rest.
    fn guess(&self, failure: &FailingCase, features: FeatureSet) -> Option<&Clues> {
        let heads = self.groups.all().iter().filter_map(|group| {
            let mut members = group.members.iter().filter_map(|key| Some(&self.store.get(key)?.clues));
            let is_like = |clues: &&Clues| clues.class.is_some() && clues.verdict == failure.evaluation.verdict();
            members.clone().find(is_like).or(members.next())
        });
        triage::guess(heads, failure.kind(self.context.targets), failure.evaluation.failure()?, features)
    }

    /// A record of the failure's class, in a group whose trigger the case has.
    fn foreseen(&self, job: &Job) -> Option<&Clues> {
        let (case, class) = (job.fingerprint.as_ref()?, job.failure.evaluation.failure()?.to_string());
        let matching = self.learners[job.failure.target].triggers.all().filter(|(_, trigger)| trigger.matches(case));
        let members = matching.filter_map(|(key, _)| self.groups.around(key)).flat_map(|group| &group.members);
        let is_like = |clues: &&Clues| clues.is_of_class(&class) && !clues.is_catch_all();
        members.filter_map(|key| Some(&self.store.get(key)?.clues)).find(is_like)
    }

    fn trust(&self, head: &Clues) -> Trust {
        let members = self.groups.around(&head.key).map_or(&[][..], |group| &group.members);
        let sum = |counts: &BTreeMap<Key, u64>| members.iter().filter_map(|key| counts.get(key)).sum();
        Trust::after(head.verdict, sum(&self.run.hits), sum(&self.run.reductions))
    }

    /// Counts `job` as a hit if a trigger or a guess explains it, and says whether. So many of its class are `ahead` of it.
    fn settle(&mut self, job: &mut Job, ahead: usize) -> bool {
        let (is_exact, reduces) = (self.run.limit.is_some(), self.context.plan.reduce);
        if let Some((key, verdict)) = self.foreseen(job).map(|record| (record.key.clone(), record.verdict)) {
            let count = self.foreseen_hits.entry(key.clone()).or_default();
            *count += 1;
            job.is_audit = reduces && triage::audits_foreseen(verdict, *count);
            if !job.is_audit {
                self.hit(&key, &job.failure, true);
            }
            return !job.is_audit;
        }
        let is_trusted = |head: &&Clues| match self.trust(head) {
            Trust::None => false,
            _ if reduces && is_last_resort(head) => false,
            trust if is_exact => trust == Trust::Full,
            // No trigger foresaw it, so it may well be another bug.
            _ => ahead >= MOST_AHEAD || !self.may_audit,
        };
        let guess = (!is_exact || ahead == 0).then(|| self.guess(&job.failure, job.failure.evaluation.features));
        let key = guess.flatten().filter(is_trusted).map(|head| head.key.clone());
        key.inspect(|key| self.hit(key, &job.failure, false)).is_some()
    }

    /// Settles the failures that a guess explains, and marks those that are to be reduced next. In a campaign of so
    /// many cases each waits for all earlier ones of its class, so that the outcome is the same for any `--jobs`.
    pub fn settle_guesses(&mut self) {
        let most_at_once = if self.run.limit.is_some() { 1 } else { self.context.plan.jobs.div_ceil(2) };
        let mut under_way: BTreeMap<Key, usize> = BTreeMap::new();
        for mut job in std::mem::take(&mut self.jobs) {
            if job.is_unattributed() {
                let ahead = under_way.entry(job.key.clone()).or_default();
                if job.state != JobState::Busy {
                    if !job.is_audit && self.settle(&mut job, *ahead) {
                        continue;
                    }
                    job.state = if *ahead < most_at_once { JobState::Ready } else { JobState::Held };
                }
                *ahead += 1;
            }
            self.jobs.push(job);
        }
    }

    /// Takes the most urgent job. Until a failure is attributed, its bug is not even reported. Of the others, the head of
    /// a group comes before its other members, first rounds before second ones and well-formed cases before the rest, and
    /// the bug that is hit most gains most from being steered around.
    pub fn start_job(&mut self) -> Option<Arc<FailingCase>> {
        let urgency = |job: &Job| {
            let is_head = *self.groups.head_of(&job.key) == job.key;
            let (is_first_round, form) =
                (self.context.is_first_round(&job.failure), Reverse(job.failure.evaluation.form));
            (!job.is_unattributed()).then(|| Reverse((is_head, is_first_round, form, self.run.hits.get(&job.key))))
        };
        let ready = self.jobs.iter().enumerate().filter(|(_, job)| job.state == JobState::Ready);
        let (index, _) = ready.min_by_key(|(_, job)| urgency(job))?;
        self.jobs[index].state = JobState::Busy;
        Some(self.jobs[index].failure.clone())
    }

    /// For an unattributed failure in a campaign that steers: the records of its class that have a telling cure.
    pub fn suspects(&self, failure: &FailingCase) -> Vec<Suspect> {
        let is_open = !self.learners.is_empty() && self.context.plan.reduce && failure.evaluation.is_provisional();
        let Some(class) = failure.evaluation.failure().filter(|_| is_open).map(ToString::to_string) else {
            return Vec::new();
        };
        let is_like = |clues: &&Clues| {
            (clues.standing, clues.kind.as_str()) == (Standing::Bug, failure.kind(self.context.targets))
                && clues.is_of_class(&class)
        };
        let records = self.store.entries().map(|entry| &entry.clues).filter(is_like);
        records.filter_map(|it| Some((it.key.clone(), it.cures().find(|cure| cure.is_telling)?.clone()))).collect()
    }

    /// Whether all that is left to do is to check guesses.
    pub fn has_only_audits(&self) -> bool {
        let is_explained = |head: &Clues| self.trust(head) != Trust::None && !is_last_resort(head);
        let is_audit = |job: &Job| self.guess(&job.failure, job.failure.evaluation.features).is_some_and(is_explained);
        self.jobs.iter().all(|job| job.is_unattributed() && is_audit(job))
    }

    /// Enters the result of the job for `failure`.
    pub fn enter_investigation(&mut self, failure: &Arc<FailingCase>, result: Investigation) -> Result<(), StoreError> {
        let Investigation { conclusion, compiles } = result;
        self.run.reduction_compiles += compiles;
        match conclusion {
            Conclusion::HitOn(key) => self.put_down_to(&key, failure, compiles, true)?,
            Conclusion::Draft(draft) if failure.evaluation.is_provisional() => {
                let key = self.attribute(failure, *draft, compiles)?;
                *self.run.reductions.entry(key).or_default() += 1;
            }
            Conclusion::Draft(draft) => {
                if !draft.finding.reduced && self.context.is_first_round(failure) {
                    self.push(
                        FailingCase { smaller: Some(draft.case.clone()), ..FailingCase::clone(failure) },
                        JobState::Ready,
                    );
                }
                let key = self.key(failure);
                self.store.improve(*draft)?;
                self.regroup();
                self.charge(&key, compiles, true);
                self.learn_from_record(&key, failure.target);
            }
        }
        self.jobs.retain(|job| !Arc::ptr_eq(&job.failure, failure));
        self.settle_guesses();
        Ok(())
    }

    /// Counts `failure` for `draft`, or for a likely record if the draft could not be told from others of its class.
    fn attribute(&mut self, failure: &FailingCase, draft: Draft, compiles: u64) -> Result<Key, StoreError> {
        let is_untold = draft.finding.class.as_ref() == Some(&draft.finding.signature);
        let likely = is_untold.then(|| self.guess(failure, draft.finding.used())).flatten();
        let key = match likely.filter(|head| head.standing == Standing::Bug && self.trust(head) != Trust::None) {
            Some(head) => head.key.clone(),
            None => self.add(draft)?,
        };
        self.put_down_to(&key, failure, compiles, !is_untold).map(|()| key)
    }

    pub fn put_down_to(
        &mut self,
        key: &Key,
        failure: &FailingCase,
        compiles: u64,
        is_sure: bool,
    ) -> Result<(), StoreError> {
        self.charge(key, compiles, self.is_untouched(key));
        self.hit(key, failure, is_sure);
        failure.lineage.iter().try_for_each(|lineage| self.store.note_lineage(key, lineage))
    }

    /// Settles the waiting failures without running a compiler again.
    pub fn give_up_waiting(&mut self) -> Result<(), StoreError> {
        for job in std::mem::take(&mut self.jobs).into_iter().filter(Job::is_unattributed) {
            self.attribute(&job.failure, self.context.draft_as_met(&job.failure), 0)?;
        }
        Ok(())
    }
}

/// Whether a guess at this record would only spare a reduction that is likely to tell more.
fn is_last_resort(head: &Clues) -> bool {
    head.is_catch_all() && head.verdict != Verdict::Hang
}
