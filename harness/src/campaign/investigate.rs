//! The costly work on one failure: reducing it, and finding out all that a report can say.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use hlslsmith_hlsl::case::load;
use hlslsmith_hlsl::source::Sources;

use super::Context;
use super::targets::{FailingCase, guarded};
use crate::model::{Error, Evaluation, SHADER, Standing, Verdict};
use crate::oracle::{TestCase, offload};
use crate::probe::ProbedTarget;
use crate::reduce::{Budget, contrast, reduce_finding};
use crate::store::Draft;

/// Runs of the compiler for one reduction. Each that keeps a hang costs a time-out.
const MOST_TESTS: u32 = 1_000;
const MOST_TESTS_OF_A_HANG: u32 = 40;
/// For one reduction in a campaign that is limited by time.
const MOST_TIME: Duration = Duration::from_secs(180);
/// A first round gets this many runs, or as many as fit into this time.
const FIRST_TESTS: u32 = 40;
const FIRST_TIME: Duration = Duration::from_secs(3);

pub(super) struct Investigation {
    pub draft: Draft,
    pub compiles: u64,
}

struct Smaller {
    case: TestCase,
    /// The reducer ran to its end.
    is_reduced: bool,
    tests: u32,
}

impl Context<'_> {
    /// The first few runs of a reduction take away most of a case. So where time may run out, every finding gets those
    /// before any gets the rest. That leaves out failures whose signatures have to come from a finished reduction.
    pub(super) fn is_first_round(&self, failure: &FailingCase) -> bool {
        !self.plan.is_exact() && !failure.evaluation.is_provisional() && failure.smaller.is_none()
    }

    /// Once `stop` is set it hands in the best so far, with no more than a verdict.
    pub(super) fn investigate(&self, met: &FailingCase, stop: &AtomicBool) -> Result<Investigation, Error> {
        let target = &self.targets.tested[met.target];
        let Smaller { case, is_reduced, tests } = self.shrink(met, stop)?;
        let is_hurried = stop.load(Ordering::SeqCst) || !is_reduced && self.is_first_round(met);
        let evaluation = if is_hurried { target.evaluate(&case)? } else { target.examine(&case)? };
        let mut compiles = u64::from(tests + evaluation.compiles);
        let is_final = is_reduced && !is_hurried;
        let Some(evaluation) = as_filed(evaluation, &met.evaluation, is_final) else {
            let mut draft = self.draft_as_met(met);
            let note = if case.text() == met.text {
                "The failure did not repeat when the case was tried again."
            } else {
                "The case is not reduced, since its reduced form got another verdict or signature in the end."
            };
            draft.finding.evidence.notes.push(note.into());
            return Ok(Investigation { draft, compiles });
        };

        let others = self.targets.opinions(met.target, &case, evaluation.features)?;
        let shown = FailingCase {
            text: case.text().into(),
            smaller: None,
            evaluation,
            others,
            lineage: met.lineage.clone(),
            ..*met
        };
        let mut draft = self.draft(met, &shown);
        draft.finding.reduced = is_final;
        if matches!(shown.evaluation.verdict(), Verdict::WrongCode | Verdict::WrongLayout) {
            draft.finding.evidence.test = offload_test(target, &shown)?;
        }
        if is_final && draft.finding.standing == Standing::Bug {
            let budget = Budget { stop: Some(stop), ..Budget::default() };
            if let Some(contrast) =
                guarded("the reducer", || contrast(target, &case, &shown.evaluation, &budget)).ok().transpose()?
            {
                compiles += u64::from(contrast.tests);
                draft.finding.evidence.passing = contrast.passing;
            }
        }
        Ok(Investigation { draft, compiles })
    }

    fn shrink(&self, met: &FailingCase, stop: &AtomicBool) -> Result<Smaller, Error> {
        let (target, case) =
            (&self.targets.tested[met.target], TestCase::new(SHADER, met.smaller.as_deref().unwrap_or(&met.text)));
        let tests = if met.evaluation.verdict() == Verdict::Hang {
            MOST_TESTS_OF_A_HANG
        } else if self.is_first_round(met) {
            let fitting = target.evaluator.usual_time().map_or(0.0, |usual| FIRST_TIME.div_duration_f32(usual));
            (fitting as u32).clamp(FIRST_TESTS, MOST_TESTS)
        } else {
            MOST_TESTS
        };
        let deadline = (!self.plan.is_exact()).then(|| Instant::now() + MOST_TIME);
        let budget = Budget { tests: Some(tests), deadline, stop: Some(stop), ..Budget::default() };
        let reduce = || reduce_finding(target, &case, &met.evaluation, &budget);
        // A panic of the reducer is printed, and costs only the reduction.
        let reduction = self.plan.reduce.then(|| guarded("the reducer", reduce).ok()).flatten().transpose()?;
        Ok(match reduction {
            Some(reduction) => Smaller {
                case: case.with_text(reduction.text),
                is_reduced: reduction.is_minimal || reduction.tests >= MOST_TESTS,
                tests: reduction.tests,
            },
            None => Smaller { case, is_reduced: false, tests: 0 },
        })
    }
}

/// The `evaluation` of a reduced case, as it is filed; `None` if the failure is gone.
fn as_filed(mut evaluation: Evaluation, met: &Evaluation, is_final: bool) -> Option<Evaluation> {
    if !met.is_provisional() {
        return (evaluation.outcome == met.outcome).then_some(evaluation);
    }
    // The features of a case that is still large say nothing about its bug.
    if !is_final && evaluation.verdict() == met.verdict() {
        (evaluation.outcome, evaluation.refinement) = (met.outcome.clone(), None);
    }
    evaluation.standing().map(|_| evaluation)
}

/// The case as a test of the offload-test-suite, where that suite can express it.
fn offload_test(target: &ProbedTarget, shown: &FailingCase) -> Result<Option<String>, Error> {
    let level = shown.evaluation.level.filter(|_| target.evaluator.levels().len() > 1);
    let case = load(Sources::new(SHADER, shown.text.as_str()), &target.support()?.options).well_formed().ok();
    Ok(case.and_then(|case| offload::write(&case, &hlslsmith_interpreter::run(&case).ok()?, level).ok()))
}
