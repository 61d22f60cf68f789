//! Reduces by a command line as its user ran it.
//!
//! A command that fails by itself (a crash, a hang, an error) must go on failing in that way, whatever our reference
//! makes of the shader. One that succeeds is judged like any target, for an invalid module or wrong code.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use hlslsmith_hlsl::options::Options;
use hlslsmith_reducer as reducer;

use super::{Budget, Event, Reduction, Tally, failed, finding, fold};
use crate::judge::{self, Judge, JudgeError, Subject};
use crate::process::{self, Limits};
use crate::signature::{self, Crash};
use crate::target::{self, Compilation, Ending, Job, Level, Target};
use crate::tools;

/// With no `--timeout`, a first run that takes this long is a hang.
const FIRST_TIMEOUT: Duration = Duration::from_secs(30);
/// Later runs get this, or several times what the first took.
const LEAST_TIMEOUT: Duration = Duration::from_secs(10);
const DEBUGGER_TIMEOUT: Duration = Duration::from_secs(120);

/// How a run failed, without what varies from one shader to the next.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Failure {
    /// `is_silent` where only a debugger can tell it from other crashes.
    Crash {
        signature: String,
        is_silent: bool,
    },
    Hang,
    Invalid(String),
    Error(String),
}

impl std::fmt::Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Failure::Crash { signature, .. } => write!(f, "crash: {signature}"),
            Failure::Hang => f.write_str("hang"),
            Failure::Invalid(message) => write!(f, "invalid: {message}"),
            Failure::Error(message) => write!(f, "error: {message}"),
        }
    }
}

struct Runner<'a> {
    target: &'a dyn Target,
    options: Options,
    timeout: Duration,
    tally: &'a Tally,
}

impl Runner<'_> {
    fn run(&self, source: &str, debug: bool) -> Result<Compilation, JudgeError> {
        let (timeout, memory) =
            if debug { (DEBUGGER_TIMEOUT, 4 * Limits::MEMORY) } else { (self.timeout, Limits::MEMORY) };
        // The command has no placeholders, so it says all of this for itself.
        let (options, level) = (&self.options, Level::O3);
        let job = Job {
            source,
            folder: None,
            options,
            profile: "",
            flags: &[],
            level,
            timeout,
            memory,
            program: None,
            levels: &Default::default(),
            switch: None,
            allows_worker: false,
            debug,
        };
        self.tally.count(1);
        let compilation = self.target.compile(&job);
        match compilation.ending {
            _ if process::is_interrupted() => Err(JudgeError::Interrupted),
            Ending::NotRun(reason) => Err(failed(reason)),
            _ => Ok(compilation),
        }
    }

    fn failure(&self, source: &str) -> Result<Option<Failure>, JudgeError> {
        let Compilation { ending, output, .. } = self.run(source, false)?;
        Ok(match ending {
            Ending::Crashed(cause) => {
                let crash = Crash::read(&cause, &output, &signature::frames(&output), source);
                Some(Failure::Crash { signature: crash.signature, is_silent: crash.wants_frames })
            }
            Ending::TimedOut | Ending::Flooded => Some(Failure::Hang),
            Ending::SelfInvalid(_) => Some(Failure::Invalid(signature::validator_message(&output))),
            Ending::Refused => Some(Failure::Error(signature::message(signature::first_error(&output), source))),
            _ => None,
        })
    }

    /// The signature of a crash by the frames that a debugger sees.
    fn frames(&self, source: &str) -> Result<String, JudgeError> {
        Ok(Crash::read("", "", &signature::frames(&self.run(source, true)?.output), source).signature)
    }
}

/// `subject` is what `file` holds, and `command` names `file`.
pub fn reduce_command(
    command: &[String],
    (file, subject): (&Path, &Subject),
    timeout: Option<Duration>,
    budget: &Budget,
    tell: &dyn Fn(Event),
) -> Result<Reduction, JudgeError> {
    let (target, tally, start) = (target::pasted(command, file)?, Tally::default(), Instant::now());
    let mut runner =
        Runner { target: &target, options: options(&target), timeout: timeout.unwrap_or(FIRST_TIMEOUT), tally: &tally };
    let failure = runner.failure(subject.text())?;
    let patience = if failure == Some(Failure::Hang) { LEAST_TIMEOUT } else { LEAST_TIMEOUT.max(5 * start.elapsed()) };
    runner.timeout = timeout.unwrap_or(patience);
    let mut folded = fold::includes(command, subject.text(), &tally)?;
    if let Some(text) = &folded
        && runner.failure(text)? != failure
    {
        folded = None;
    }
    let text = folded.as_deref().unwrap_or(subject.text());
    let Some(failure) = failure else {
        let mut judge = Judge::new(target::pasted(command, file)?, &judge::Settings { timeout, ..Default::default() })?;
        if !text.contains("hlslsmith:") {
            // With no inputs given, whether the shader is defined says nothing.
            judge.flags.unmodelled.get_or_insert_with(|| "a shader with no header".into());
        }
        let (subject, file) = (subject.with_text(text), file.display());
        let known = judge.judge(&subject)?;
        tally.count(known.compiles);
        return match known.verdict {
            verdict if verdict.is_finding() => finding::reduce_known(&judge, &subject, &known, &tally, budget, tell),
            verdict if verdict.faults_the_case() => Err(failed(format!("`{file}` is {verdict}: {}", known.detail))),
            _ => Err(failed(format!("the command does not fail on `{file}`, so there is nothing to reduce"))),
        };
    };
    if matches!(failure, Failure::Error(_)) && runner.failure("")?.as_ref() == Some(&failure) {
        return Err(failed(format!(
            "the command fails in the same way on an empty file, so there is nothing to reduce: {failure}"
        )));
    }
    tell(Event::Failure(&failure.to_string()));
    keep_failing(&runner, &failure, (subject.name(), text), budget, tell)
}

/// A debugger is slow, so it first checks only that the result crashes where the original does. If not, the reduction
/// starts again with the debugger on every candidate that crashes.
fn keep_failing(
    runner: &Runner,
    failure: &Failure,
    (name, text): (&str, &str),
    budget: &Budget,
    tell: &dyn Fn(Event),
) -> Result<Reduction, JudgeError> {
    let needs_frames = matches!(failure, Failure::Crash { is_silent: true, .. }) && tools::debugger().is_some();
    let frames = needs_frames.then(|| runner.frames(text)).transpose()?;
    let is_same_place =
        |candidate: &str| frames.as_ref().map_or(Ok(true), |frames| Ok(runner.frames(candidate)? == *frames));
    let has_slipped = AtomicBool::new(false);
    let test = |candidate: &str| {
        let fails_alike = runner.failure(candidate)?.as_ref() == Some(failure);
        Ok(fails_alike && (!has_slipped.load(Ordering::Relaxed) || is_same_place(candidate)?))
    };
    let settings = reducer::Settings { name, options: runner.options.clone(), may_mend: true, ..Default::default() };
    let reduction = runner.tally.reduce(text, &test, &settings, budget, tell)?;
    match is_same_place(&reduction.text) {
        Ok(true) | Err(JudgeError::Interrupted) => Ok(Reduction { tests: runner.tally.runs(), ..reduction }),
        Ok(false) => {
            has_slipped.store(true, Ordering::Relaxed);
            runner.tally.reduce(text, &test, &settings, budget, tell)
        }
        Err(error) => Err(error),
    }
}

/// What the command's flags mean to our front end. One that it cannot follow, such as a mesh profile, is passed over.
fn options(target: &dyn Target) -> Options {
    let mut options = Options::default();
    for flag in target.own_flags().chunk_by(|_, word| !word.starts_with('-')) {
        let _ = options.apply_flags(flag);
    }
    options
}
