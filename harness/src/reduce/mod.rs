//! Reduction against a real compiler: what counts as the same bug, for a target, a pasted command or a script.
//!
//! The shrinking itself is [`hlslsmith_reducer`]'s. For a target and a command, [`fails_alike`] says whether a candidate
//! is interesting. A script says so itself.

mod case;
mod challenge;
mod command;
mod contrast;
mod fold;
mod same;
mod script;

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::time::Instant;

pub use case::{reduce_case, reduce_finding};
pub use challenge::examine_with_challenge;
pub use command::reduce_command;
pub(crate) use contrast::{Contrast, Effect, contrast, cure_among};
use hlslsmith_reducer::{self as reducer, Answer};
pub use same::fails_alike;
pub use script::reduce_script;

use crate::model::{Error, Evaluation};
use crate::system::lock;

/// When to give up and keep the best so far. The default is never.
#[derive(Clone, Copy, Debug, Default)]
pub struct Budget<'a> {
    /// Candidates to judge. With this limit alone, the result is the same on every run and for any number of jobs.
    pub tests: Option<u32>,
    pub deadline: Option<Instant>,
    /// Candidates to judge at once; 0 counts as 1.
    pub jobs: usize,
    pub stop: Option<&'a AtomicBool>,
}

impl Budget<'_> {
    fn is_stopped(&self) -> bool {
        self.stop.is_some_and(|stop| stop.load(Ordering::Relaxed))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reduction {
    /// Fails as the original does.
    pub text: String,
    /// Every run of the compiler or the script.
    pub tests: u32,
    /// False where the budget ran out or the work was stopped.
    pub is_minimal: bool,
}

/// What a reduction tells its user on the way.
#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    /// How the original fails, which is what will be kept.
    Failure(&'a str),
    /// The best shader so far.
    Best { text: &'a str, pass: &'a str, tests: u32 },
}

/// Counts the runs of a test, and keeps the first error that ends it.
#[derive(Default)]
struct Tally {
    runs: AtomicU32,
    error: Mutex<Option<Error>>,
}

type Test<'a> = &'a (dyn Fn(&str) -> Result<bool, Error> + Sync);

impl Tally {
    fn count(&self, runs: u32) {
        self.runs.fetch_add(runs, Ordering::Relaxed);
    }

    /// Counts the runs that an evaluation took.
    fn counted(&self, evaluation: Result<Evaluation, Error>) -> Result<Evaluation, Error> {
        evaluation.inspect(|evaluation| self.count(evaluation.compiles))
    }

    fn runs(&self) -> u32 {
        self.runs.load(Ordering::Relaxed)
    }

    /// Runs the reducer on `text`, which passes `test`. An interrupt is no error: it leaves the best so far.
    fn reduce(
        &self,
        text: &str,
        test: Test,
        settings: &reducer::Settings,
        budget: &Budget,
        tell: &dyn Fn(Event),
    ) -> Result<Reduction, Error> {
        let error = || lock(&self.error);
        let answer = |candidate: &str| match test(candidate) {
            Ok(true) => Answer::Interesting,
            Ok(false) => Answer::Boring,
            Err(cause) => {
                error().get_or_insert(cause);
                Answer::Stop
            }
        };
        let progress = |text: &str, pass: &str| tell(Event::Best { text, pass, tests: self.runs() });
        progress(text, "start");
        let Budget { tests, deadline, jobs, stop } = *budget;
        let settings = reducer::Settings { tests, deadline, jobs, stop, progress: Some(&progress), ..settings.clone() };
        let reduced = reducer::reduce(text, &answer, &settings);
        match error().take() {
            // An error in a test that was only run ahead harms nothing.
            Some(cause) if cause != Error::Interrupted && !reduced.is_minimal => Err(cause),
            _ => Ok(Reduction { text: reduced.text, tests: self.runs(), is_minimal: reduced.is_minimal }),
        }
    }
}
