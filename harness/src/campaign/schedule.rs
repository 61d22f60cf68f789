//! The threads of a campaign. Each worker takes either the next case or a failure to reduce; the calling thread keeps
//! the time, reports progress and saves the ledger. Both queues are bounded, so memory stays flat.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::filter::{self, Filter};
use super::investigate::Suspect;
use super::mix::Order;
use super::queue::JobState;
use super::state::CampaignState;
use super::targets::{FailingCase, Tested, guarded};
use super::{CampaignError, Context, Event, Length, Progress};
use crate::system::{lock, platform};

const TICK: Duration = Duration::from_millis(100);
const TICKS_PER_SAVE: u32 = 10;
/// Counts in the findings' own files are a convenience, and cost a write each.
const TICKS_PER_PUBLICATION: u32 = 100;
const TICKS_PER_TRIM: u32 = 20;
/// No case is drawn while this many failures wait to be put down to a record, or this many cases wait for a slow one. Of
/// the other jobs there is at most one for each record.
const MOST_JOBS: usize = 100;
const MOST_EARLY: usize = 2_000;
/// While time is plenty half of the workers may reduce, and more may if less than the first of these shares of their time
/// has gone to that. Guesses are checked while it is less than the second.
const REDUCTION_SHARE: f64 = 0.45;
const AUDIT_SHARE: f64 = 0.25;

enum Work {
    Test(u64, Order, Vec<Option<Arc<Filter>>>),
    Investigate(Arc<FailingCase>, Vec<Suspect>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Phase {
    Fuzzing,
    /// The rest of the time is needed to reduce what has been found, which now comes first.
    Closing,
    /// The time is up. Reductions get a little longer.
    Draining,
    Stopped,
}

impl Phase {
    /// `backlog` is how long the waiting reductions would take all workers.
    fn at(elapsed: Duration, length: Length, backlog: Duration) -> Phase {
        let Length::Time(time) = length else { return Phase::Fuzzing };
        let grace = (time / 10).clamp(Duration::from_secs(3), Duration::from_secs(30));
        match elapsed.checked_sub(time) {
            Some(over) if over >= grace => Phase::Stopped,
            Some(_) => Phase::Draining,
            None if elapsed + backlog.min(time / 2) >= time => Phase::Closing,
            None => Phase::Fuzzing,
        }
    }
}

struct Shared<'a> {
    campaign: CampaignState<'a>,
    phase: Phase,
    /// Workers that have work.
    active: usize,
    /// Sums over the ticks so far, of the workers that had work and of those that were reducing.
    worked: usize,
    reduced: usize,
    /// Reductions that have been started.
    started: usize,
    error: Option<CampaignError>,
}

impl Shared<'_> {
    fn reducing_share(&self) -> f64 {
        self.reduced as f64 / self.worked.max(1) as f64
    }

    fn reducing(&self) -> usize {
        self.campaign.jobs.iter().filter(|job| job.state == JobState::Busy).count()
    }

    fn backlog(&self, workers: usize) -> Duration {
        TICK.mul_f64((self.reduced * self.campaign.jobs.len()) as f64 / (self.started.max(1) * workers) as f64)
    }

    /// Whether one more worker should reduce, though there are cases to test.
    fn can_afford_reducing(&self, workers: usize) -> bool {
        self.campaign.run.limit.is_some()
            || self.phase > Phase::Fuzzing
            || self.reducing() < workers / 2
            || self.worked > 0 && self.reducing_share() < REDUCTION_SHARE
    }

    fn take_work(&mut self, workers: usize) -> Option<Work> {
        let may_test = self.phase < Phase::Draining
            && self.campaign.run.limit.is_none_or(|limit| self.campaign.next < limit)
            && self.campaign.jobs.iter().filter(|job| job.is_unattributed()).count() < MOST_JOBS
            && self.campaign.early.len() < MOST_EARLY;
        if (!may_test || self.can_afford_reducing(workers))
            && let Some(failure) = self.campaign.start_job()
        {
            self.started += 1;
            let suspects = self.campaign.suspects(&failure);
            return Some(Work::Investigate(failure, suspects));
        }
        may_test.then(|| {
            let number = self.campaign.next;
            self.campaign.next = number.saturating_add(self.campaign.run.shard.count());
            Work::Test(number, self.campaign.mix.order(number, &self.campaign.cases), self.campaign.filters())
        })
    }

    fn fail(&mut self, error: CampaignError) {
        self.error.get_or_insert(error);
        self.phase = Phase::Stopped;
    }

    fn progress(&self) -> Progress {
        let run = &self.campaign.run;
        Progress {
            cases: run.cases,
            total: run.limit.map(|limit| run.shard.share_of(limit)),
            seconds: run.seconds,
            verdicts: run
                .verdicts
                .iter()
                .map(|(&verdict, &count)| (verdict, count))
                .filter(|&(_, count)| count > 0)
                .collect(),
            findings: self.campaign.findings(),
            edges: run.edges.map(|edges| edges.reached),
            reducing: self.reducing(),
        }
    }
}

pub(super) struct Schedule<'a> {
    context: &'a Context<'a>,
    state: Mutex<Shared<'a>>,
    changed: Condvar,
    /// Tells reductions to hand in what they have.
    cut_short: AtomicBool,
}

impl<'a> Schedule<'a> {
    /// Works until the campaign is over or `stop` is set, and gives back the state with what ended it early.
    pub fn run(
        context: &'a Context<'a>,
        campaign: CampaignState<'a>,
        pool: &rayon::ThreadPool,
        stop: &AtomicBool,
        observe: &mut dyn FnMut(Event),
    ) -> (CampaignState<'a>, Option<CampaignError>) {
        let state =
            Shared { campaign, phase: Phase::Fuzzing, active: 0, worked: 0, reduced: 0, started: 0, error: None };
        let schedule = Schedule { context, state: Mutex::new(state), changed: Condvar::new(), cut_short: false.into() };
        let (alive, all_gone) = mpsc::channel::<()>();
        pool.in_place_scope(|scope| {
            let schedule = &schedule;
            for alive in vec![alive; context.plan.jobs] {
                scope.spawn(move |_| {
                    if let Err(message) = guarded("a worker", || schedule.work()) {
                        schedule.lock().fail(CampaignError::Internal(message));
                    }
                    schedule.changed.notify_all();
                    drop(alive);
                });
            }
            let mut last = Instant::now();
            for tick in 1.. {
                let is_over = all_gone.recv_timeout(TICK) == Err(RecvTimeoutError::Disconnected);
                let now = Instant::now();
                schedule.tick(tick, now - last, stop).into_iter().for_each(&mut *observe);
                last = now;
                if tick.is_multiple_of(TICKS_PER_TRIM) {
                    platform::release_free_memory();
                }
                if is_over {
                    break;
                }
            }
        });
        let state = schedule.state.into_inner().unwrap_or_else(PoisonError::into_inner);
        (state.campaign, state.error)
    }

    fn lock(&self) -> MutexGuard<'_, Shared<'a>> {
        lock(&self.state)
    }

    fn work(&self) {
        let mut state = self.lock();
        while state.phase != Phase::Stopped {
            let Some(work) = state.take_work(self.context.plan.jobs) else {
                if state.active == 0 {
                    return;
                }
                state = self.changed.wait(state).unwrap_or_else(PoisonError::into_inner);
                continue;
            };
            state.active += 1;
            drop(state);
            state = self.perform(work);
            state.active -= 1;
            self.changed.notify_all();
        }
    }

    /// Does `work` without the lock, and takes the lock to enter the result.
    fn perform(&self, work: Work) -> MutexGuard<'_, Shared<'a>> {
        match work {
            Work::Test(number, order, filters) => {
                let (seed, start) = (self.context.seed, Instant::now());
                let (drawn, filtered) = match guarded("the generator or the mutator", || filter::draw(&order, &filters))
                {
                    Ok((drawn, filtered)) => (Ok(drawn), filtered),
                    Err(message) => (Err(message), Default::default()),
                };
                let target = drawn.as_ref().map_or(0, |drawn| drawn.target);
                let tested = self.context.targets.test(drawn, seed, number);
                let tested = tested.map(|tested| Tested { time: start.elapsed(), target, filtered, ..tested });
                self.enter(|campaign| Ok(campaign.enter_case(number, order, tested?)?))
            }
            Work::Investigate(failure, suspects) => {
                let investigation = self.context.investigate(&failure, &suspects, &self.cut_short);
                // A campaign of so many cases does the whole reduction when it goes on.
                let is_void = self.context.plan.is_exact() && self.cut_short.load(Ordering::SeqCst);
                self.enter(
                    |campaign| {
                        if is_void { Ok(()) } else { Ok(campaign.enter_investigation(&failure, investigation?)?) }
                    },
                )
            }
        }
    }

    fn enter(
        &self,
        change: impl FnOnce(&mut CampaignState) -> Result<(), CampaignError>,
    ) -> MutexGuard<'_, Shared<'a>> {
        let mut state = self.lock();
        if let Err(error) = change(&mut state.campaign) {
            // What went wrong with the store matters more than why the campaign was ending anyway.
            state.error.take_if(|_| matches!(error, CampaignError::Store(_)));
            state.fail(error);
        }
        state
    }

    fn tick(&self, tick: u32, passed: Duration, stop: &AtomicBool) -> Vec<Event> {
        let mut state = self.lock();
        state.campaign.run.seconds += passed.as_secs_f64();
        let (elapsed, backlog) =
            (Duration::from_secs_f64(state.campaign.run.seconds), state.backlog(self.context.plan.jobs));
        let by_clock = Phase::at(elapsed, self.context.plan.length, backlog);
        let is_drained =
            by_clock == Phase::Draining && !state.campaign.jobs.is_empty() && state.campaign.has_only_audits();
        let is_stopped = state.phase == Phase::Stopped || is_drained || stop.load(Ordering::SeqCst);
        state.phase = if is_stopped { Phase::Stopped } else { by_clock };

        state.reduced += state.reducing();
        state.worked += state.active;
        state.campaign.may_audit = state.phase == Phase::Fuzzing && state.reducing_share() < AUDIT_SHARE;

        if tick.is_multiple_of(TICKS_PER_SAVE) && state.error.is_none() {
            let publish = |campaign: &mut CampaignState| {
                if tick.is_multiple_of(TICKS_PER_PUBLICATION) { campaign.publish_hits() } else { Ok(()) }
            };
            if let Err(error) = state.campaign.save().and_then(|()| publish(&mut state.campaign)) {
                state.fail(error.into());
            }
        }
        self.cut_short.store(state.phase == Phase::Stopped, Ordering::SeqCst);
        self.changed.notify_all();
        let progress = Event::Progress(state.progress());
        state.campaign.events.drain(..).chain([progress]).collect()
    }
}
