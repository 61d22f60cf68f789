//! Runs each probe once, and keeps what it showed.

use std::collections::HashMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use hlslsmith_hlsl::limits::STACK_BYTES;
use serde::{Deserialize, Serialize};

use super::{cache, table};
use crate::evaluate::{Capabilities, Evaluator, PreparedCase};
use crate::model::{Error, Evaluation, Excuse, Outcome, Verdict};
use crate::oracle::TestCase;
use crate::system::{hash, lock};

/// How long to wait, each time in turn, for a compiler that refuses everything to come back.
const PAUSES: [Duration; 6] = {
    let millis = Duration::from_millis;
    [millis(50), millis(100), millis(200), millis(400), millis(800), millis(1_600)]
};
/// How often a refusal with no location has to repeat.
const REPEATS: usize = 2;

#[derive(Clone, Debug)]
pub(super) enum Answer {
    Works,
    Declined(Declined),
    Broken(Box<Evaluation>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Declined {
    pub reason: String,
    /// Of the compiler's error, if it gave one.
    pub pattern: String,
    /// That error names no line, so it may have had nothing to do with the probe.
    pub is_doubtful: bool,
}

impl Answer {
    fn of(evaluation: Evaluation) -> Answer {
        let refusal = evaluation.refusal.clone().unwrap_or_default();
        let declined = |reason| {
            Answer::Declined(Declined { reason, pattern: refusal.pattern, is_doubtful: may_be_an_outage(&evaluation) })
        };
        match (&evaluation.outcome, evaluation.verdict()) {
            (_, Verdict::RejectsValid) if Capabilities::bear_on(&evaluation) => declined(refusal.message),
            (_, Verdict::Refused) => declined(refusal.message),
            (Outcome::Failed(_), _) => Answer::Broken(Box::new(evaluation.clone())),
            (Outcome::Excused { excuse: Excuse::Dialect | Excuse::Undefined, .. } | Outcome::BadCase { .. }, _) => {
                declined(evaluation.detail.clone())
            }
            _ => Answer::Works,
        }
    }

    pub fn declined(self) -> Option<Declined> {
        if let Answer::Declined(declined) = self { Some(declined) } else { None }
    }
}

/// By the hash of the text; `None` until the cache has been read. Locked while probes run, so that none runs twice.
#[derive(Default)]
pub(super) struct Results(Mutex<Option<HashMap<u64, Answer>>>);

impl Results {
    pub fn answers(&self, evaluator: &Evaluator, texts: &[&str]) -> Result<Vec<Answer>, Error> {
        let mut known = lock(&self.0);
        let cached = |(key, declined): (u64, Option<Declined>)| (key, declined.map_or(Answer::Works, Answer::Declined));
        let known = known.get_or_insert_with(|| cache::read(evaluator).into_iter().map(cached).collect());
        let new: Vec<&str> = texts.iter().copied().filter(|text| !known.contains_key(&hash(text))).collect();
        if !new.is_empty() {
            known.extend(in_parallel(&new, |text| Ok((hash(text), Answer::of(run(evaluator, text)?))))?);
            // A finding needs its evidence, so its probe runs every time. So does one whose refusal is in doubt.
            let lasting = |(&key, answer): (&u64, &Answer)| match answer {
                Answer::Works => Some((key, None)),
                Answer::Declined(declined) if !declined.is_doubtful => Some((key, Some(declined.clone()))),
                _ => None,
            };
            cache::write(evaluator, known.iter().filter_map(lasting).collect());
        }
        Ok(texts.iter().map(|text| known[&hash(text)].clone()).collect())
    }

    pub fn has_declined(&self, text: &str) -> bool {
        matches!(lock(&self.0).as_ref().and_then(|known| known.get(&hash(text))), Some(Answer::Declined(_)))
    }
}

fn run(evaluator: &Evaluator, text: &str) -> Result<Evaluation, Error> {
    if text == table::plain(&[]) {
        return plainest(evaluator);
    }
    with_probe(evaluator, text, |prepared| past_outage(evaluator, prepared, prepared.evaluate()?))
}

fn with_probe(
    evaluator: &Evaluator,
    text: &str,
    work: impl FnOnce(&PreparedCase) -> Result<Evaluation, Error>,
) -> Result<Evaluation, Error> {
    let case = TestCase::new("probe.hlsl", text);
    PreparedCase::new(evaluator, &case).map_or_else(
        |early| Ok(*early),
        |mut prepared| {
            prepared.is_probe = true;
            work(&prepared)
        },
    )
}

/// An error that names no line may be about anything: a licence server, a network drive, a library being replaced.
pub(super) fn may_be_an_outage(evaluation: &Evaluation) -> bool {
    evaluation.refusal.as_ref().is_some_and(|refusal| refusal.lines.is_empty() && !refusal.is_by_validator)
}

/// The plainest shader, tried for a few seconds if need be.
fn plainest(evaluator: &Evaluator) -> Result<Evaluation, Error> {
    with_probe(evaluator, &table::plain(&[]), |prepared| {
        let mut evaluation = prepared.evaluate()?;
        for pause in PAUSES {
            if may_be_an_outage(&evaluation) {
                std::thread::sleep(pause);
                evaluation = prepared.evaluate()?;
            }
        }
        Ok(evaluation)
    })
}

/// A refusal with no location stands only if it repeats right after the compiler has taken the plainest shader. These
/// runs are not counted, since they depend on the machine.
pub(super) fn past_outage(
    evaluator: &Evaluator,
    prepared: &PreparedCase,
    mut evaluation: Evaluation,
) -> Result<Evaluation, Error> {
    for _ in 0..REPEATS {
        if may_be_an_outage(&evaluation) {
            if let Some(refusal) = Some(plainest(evaluator)?).filter(may_be_an_outage).and_then(|plain| plain.refusal) {
                return Err(Error::Failed(format!(
                    "`{}` has stopped taking even the plainest shader: {}",
                    evaluator.name(),
                    refusal.message
                )));
            }
            evaluation = prepared.evaluate()?;
        }
    }
    Ok(evaluation)
}

pub(super) fn unusable(evaluator: &Evaluator, reason: &str) -> Error {
    Error::Failed(format!("`{}` refuses even the plainest shader; check its flags: {reason}", evaluator.name()))
}

/// On threads of its own: a pool's thread that waited here could pick up a case that needs these very probes.
fn in_parallel<T: Send>(texts: &[&str], work: impl Fn(&str) -> Result<T, Error> + Sync) -> Result<Vec<T>, Error> {
    let next = AtomicUsize::new(0);
    let drain =
        || std::iter::from_fn(|| texts.get(next.fetch_add(1, Ordering::Relaxed))).map(|text| work(text)).collect();
    std::thread::scope(|scope| {
        let spawn = |_| std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, drain).ok();
        let helpers: Vec<_> = (1..rayon::current_num_threads().min(texts.len())).filter_map(spawn).collect();
        let own: Result<Vec<T>, Error> = drain();
        let theirs =
            helpers.into_iter().map(|helper| helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        Ok(std::iter::once(own).chain(theirs).collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect())
    })
}
