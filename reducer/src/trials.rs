//! Runs the test: at most once for a text, several at a time, and within the budget.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::atomic::Ordering;
use std::time::Instant;

use hlslsmith_hlsl::limits::STACK_BYTES;
use rustc_hash::FxHashMap;

use crate::{Answer, Settings};

/// The budget is spent, or the work was stopped.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Halt;

/// Tests that are held back for stripping the names, so that a result is fit to publish even if the budget ran out.
const RESERVE: u32 = 2;

struct Trial {
    answer: Answer,
    /// False while it has only been run ahead, so that one job would not have run it yet.
    is_counted: bool,
}

pub(crate) struct Trials<'a> {
    test: &'a (dyn Fn(&str) -> Answer + Sync),
    settings: &'a Settings<'a>,
    known: FxHashMap<u64, Trial>,
    counted: u32,
    limit: u32,
    deadline: Option<Instant>,
    is_stopped: bool,
}

pub(crate) fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

impl<'a> Trials<'a> {
    pub(crate) fn new(test: &'a (dyn Fn(&str) -> Answer + Sync), settings: &'a Settings<'a>, original: &str) -> Self {
        let known = [(digest(original), Trial { answer: Answer::Interesting, is_counted: true })].into_iter().collect();
        let limit = settings.tests.map_or(u32::MAX, |tests| tests.saturating_sub(RESERVE));
        Trials { test, settings, known, counted: 0, limit, deadline: settings.deadline, is_stopped: false }
    }

    pub(crate) fn jobs(&self) -> usize {
        self.settings.jobs.max(1)
    }

    /// Allows the tests that were held back, and no more.
    pub(crate) fn open_reserve(&mut self) {
        self.limit = (self.counted + RESERVE).min(self.settings.tests.unwrap_or(u32::MAX));
        self.deadline = None;
    }

    pub(crate) fn may_go_on(&self) -> Result<(), Halt> {
        let is_stopped = self.is_stopped || self.settings.stop.is_some_and(|stop| stop.load(Ordering::Relaxed));
        let is_late = self.deadline.is_some_and(|deadline| Instant::now() >= deadline);
        if is_stopped || is_late || self.counted >= self.limit { Err(Halt) } else { Ok(()) }
    }

    pub(crate) fn is_known_boring(&self, text: &str) -> bool {
        self.known.get(&digest(text)).is_some_and(|trial| trial.is_counted && trial.answer == Answer::Boring)
    }

    /// Tests `texts` in parallel, for [`Trials::is_interesting`] to find.
    pub(crate) fn run_ahead(&mut self, mut texts: Vec<&str>) {
        texts.truncate(self.limit.saturating_sub(self.counted) as usize);
        texts.retain(|text| !self.known.contains_key(&digest(text)));
        texts.sort_unstable();
        texts.dedup();
        if texts.len() < 2 {
            return;
        }
        let test = self.test;
        std::thread::scope(|scope| {
            // A text whose thread cannot be started is simply tested later.
            let start =
                |text| std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, move || test(text));
            let threads: Vec<_> = texts.iter().filter_map(|&text| Some((text, start(text).ok()?))).collect();
            for (text, thread) in threads {
                let answer = thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
                self.known.insert(digest(text), Trial { answer, is_counted: false });
            }
        });
    }

    pub(crate) fn is_interesting(&mut self, text: &str) -> Result<bool, Halt> {
        self.may_go_on()?;
        let trial =
            self.known.entry(digest(text)).or_insert_with(|| Trial { answer: (self.test)(text), is_counted: false });
        self.counted += u32::from(!std::mem::replace(&mut trial.is_counted, true));
        self.is_stopped = trial.answer == Answer::Stop;
        if self.is_stopped { Err(Halt) } else { Ok(trial.answer == Answer::Interesting) }
    }
}
