//! Puts an excuse to the test. It holds only if the failure needs what is excused, so the case is reduced in search of
//! one that fails alike and has no excuse.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use super::{Budget, Tally, case, fails_alike};
use crate::model::{Error, Evaluation, Outcome};
use crate::oracle::TestCase;
use crate::probe::ProbedTarget;
use crate::system::lock;

/// What does not belong to a failure goes in the first steps.
const MOST_TESTS: u32 = 150;

/// A smaller case that shows the failure that `excused` has an excuse for, without any.
pub(super) fn witness(
    target: &ProbedTarget,
    case: &TestCase,
    excused: &Evaluation,
    tally: &Tally,
) -> Result<Option<TestCase>, Error> {
    if !matches!(excused.outcome, Outcome::Excused { failure: Some(_), .. }) {
        return Ok(None);
    }
    let case = &case.pinned(excused);
    let (found, stop) = (Mutex::new(None), AtomicBool::new(false));
    let test = |text: &str| {
        let candidate = case.with_text(text);
        let evaluation = tally.counted(target.evaluate_like(&candidate, excused))?;
        let is_alike = fails_alike(excused, &evaluation);
        if is_alike && evaluation.failure().is_some() {
            lock(&found).get_or_insert(candidate);
            stop.store(true, Ordering::SeqCst);
        }
        Ok(is_alike)
    };
    let budget = Budget { tests: Some(MOST_TESTS), stop: Some(&stop), ..Budget::default() };
    tally.reduce(case.text(), &test, &case::settings(target, case, excused), &budget, &|_| {})?;
    Ok(lock(&found).take())
}

/// As [`ProbedTarget::examine`], but an excuse that does not explain the failure is set aside.
pub fn examine_with_challenge(target: &ProbedTarget, case: &TestCase) -> Result<Evaluation, Error> {
    let excused = target.examine(case)?;
    let Some(witness) = witness(target, case, &excused, &Tally::default())? else { return Ok(excused) };
    let mut shown = target.examine(&witness)?;
    if shown.failure() != excused.suspected_failure() {
        return Ok(excused);
    }
    shown.notes.push(format!(
        "Its excuse ({}) does not explain this: `hlslsmith reduce` gives a shader that has none.",
        excused.outcome.reason()
    ));
    let Evaluation { outcome, detail, refinement, blame, confirmation, notes, .. } = shown;
    Ok(Evaluation {
        outcome,
        detail: format!("in a reduced form, {detail}"),
        refinement,
        blame,
        confirmation,
        notes,
        ..excused
    })
}
