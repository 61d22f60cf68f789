//! Reduces by a command line as its user ran it.
//!
//! A command that crashes, hangs, reports an error or makes an invalid module must go on doing so, whatever our front
//! end makes of the shader. If it does none of these, a shader with a header is held to the reference's values.

use std::path::Path;
use std::time::{Duration, Instant};

use super::case::Shrinking;
use super::{Budget, Event, Reduction, Tally, fails_alike, fold};
use crate::evaluate::Settings;
use crate::model::{Error, Evaluation, Verdict};
use crate::oracle::TestCase;
use crate::probe::ProbedTarget;
use crate::target::Pasted;

/// With no `--timeout`, each run gets this, or several times what the first took.
const LEAST_TIMEOUT: Duration = Duration::from_secs(10);

/// `case` is what `file` holds, and `command` names `file`.
pub fn reduce_command(
    command: &[String],
    (file, case): (&Path, &TestCase),
    timeout: Option<Duration>,
    budget: &Budget,
    tell: &dyn Fn(Event),
) -> Result<Reduction, Error> {
    let (pasted, tally, start) = (Pasted::new(command, file)?, &Tally::default(), Instant::now());
    let open = |usual| {
        ProbedTarget::new(pasted.target()?, &Settings { timeout: timeout.or(Some(usual)), ..Settings::default() })
    };
    let mut unread = case.with_text(case.text()).into_unread();
    let mut known = tally.counted(open(LEAST_TIMEOUT)?.evaluate(&unread))?;
    let is_hang = known.verdict() == Verdict::Hang;
    let target = &open(if is_hang { LEAST_TIMEOUT } else { LEAST_TIMEOUT.max(5 * start.elapsed()) })?;

    let fails = |evaluation: &Evaluation| evaluation.verdict().is_finding() || evaluation.verdict() == Verdict::Refused;
    let is_alike = |case: &TestCase| {
        let evaluation = tally.counted(target.evaluate_like(case, &known))?;
        Ok::<_, Error>(if fails(&known) { fails_alike(&known, &evaluation) } else { !fails(&evaluation) })
    };
    if let Some(folded) = fold::includes(&pasted, case.text(), tally)?.map(|text| unread.with_text(text))
        && is_alike(&folded)?
    {
        unread = folded;
    }
    if known.verdict() == Verdict::Refused && is_alike(&unread.with_text(""))? {
        let error = "the command fails in the same way on an empty file, so there is nothing to reduce";
        return Err(Error::Failed(format!("{error}: {}", describe(&known))));
    }
    // With no inputs given, whether the shader is defined says nothing.
    let read = (!fails(&known) && unread.text().contains("hlslsmith:")).then(|| case.with_text(unread.text()));
    if let Some(read) = &read {
        known = tally.counted(target.evaluate(read))?;
    }
    match known.verdict() {
        verdict if verdict.faults_the_case() => {
            Err(Error::Failed(format!("`{}` is {verdict}: {}", file.display(), known.detail)))
        }
        _ if !fails(&known) => Err(Error::Failed(format!(
            "the command does not fail on `{}`, so there is nothing to reduce",
            file.display()
        ))),
        _ => {
            tell(Event::Failure(&describe(&known)));
            Shrinking { target, known: &known, tally, budget, tell }.run(read.as_ref().unwrap_or(&unread))
        }
    }
}

fn describe(known: &Evaluation) -> String {
    match &known.refusal {
        Some(refusal) if known.verdict() == Verdict::Refused => format!("error: {}", refusal.specific),
        _ => format!("{}: {}", known.verdict(), known.detail),
    }
}
