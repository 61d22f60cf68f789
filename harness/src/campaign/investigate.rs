//! The costly work on one failure: reducing it, and finding out all that a report can say.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use hlslsmith_reducer::Construct;

use super::Context;
use super::explain::Subject;
use super::targets::{FailingCase, guarded};
use crate::model::{Error, Evaluation, SHADER, Standing, Verdict};
use crate::oracle::TestCase;
use crate::reduce::{Budget, Effect, cure_among, fails_alike, reduce_finding};
use crate::report::offload_test;
use crate::store::Draft;
use crate::triage::{Key, Repair};

/// Runs of the compiler for one reduction. Each that keeps a hang costs a time-out.
const MOST_TESTS: u32 = 1_000;
const MOST_TESTS_OF_A_HANG: u32 = 40;
/// For one reduction in a campaign that is limited by time.
const MOST_TIME: Duration = Duration::from_secs(180);
/// A first round gets this many runs, or as many as fit into this time.
const FIRST_TESTS: u32 = 40;
const FIRST_TIME: Duration = Duration::from_secs(3);

pub(super) struct Investigation {
    pub conclusion: Conclusion,
    pub compiles: u64,
}

pub(super) enum Conclusion {
    /// The repair that cures this record cures the failure too.
    HitOn(Key),
    Draft(Box<Draft>),
}

/// A record that a failure may be a hit on, with its telling cure.
pub(super) type Suspect = (Key, Repair);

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

    /// Trying the cures of the `suspects` costs a few runs, where a reduction would cost a hundred.
    pub(super) fn investigate(
        &self,
        met: &FailingCase,
        suspects: &[Suspect],
        stop: &AtomicBool,
    ) -> Result<Investigation, Error> {
        let suspect = |construct: &Construct| {
            let repair = Repair::new((construct.clone(), Effect::Cures));
            suspects.iter().find(|(_, cure)| repair.is_telling && cure.is_like(&repair))
        };
        let (target, case) = (&self.targets.tested[met.target], TestCase::new(SHADER, met.text.as_str()));
        let trial =
            || guarded("the reducer", || cure_among(target, &case, &met.evaluation, &|it| suspect(it).is_some()));
        let (cure, runs) = (!suspects.is_empty()).then(trial).and_then(Result::ok).transpose()?.unwrap_or_default();
        let (conclusion, compiles) = match cure.as_ref().and_then(suspect) {
            Some((key, _)) => (Conclusion::HitOn(key.clone()), 0),
            None => self.reduce(met, stop).map(|(draft, compiles)| (Conclusion::Draft(draft.into()), compiles))?,
        };
        Ok(Investigation { conclusion, compiles: compiles + u64::from(runs) })
    }

    /// Also counts the runs. Once `stop` is set it hands in the best so far, with no more than a verdict.
    pub(super) fn reduce(&self, met: &FailingCase, stop: &AtomicBool) -> Result<(Draft, u64), Error> {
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
            return Ok((draft, compiles));
        };

        let plainer =
            if is_final { self.at_default_level(met.target, &case, &evaluation, stop, &mut compiles)? } else { None };
        let (case, evaluation) = plainer.unwrap_or((case, evaluation));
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
            draft.finding.evidence.test = offload_test(&draft.finding, &draft.case).ok();
        }
        if is_final && draft.finding.standing == Standing::Bug {
            let subject = Subject { target, case: &case, known: &shown.evaluation };
            compiles += u64::from(subject.explain(&mut draft.finding, stop)?);
        }
        Ok((draft, compiles))
    }

    /// At its lowest level a compiler may run passes for some constructs only, which a reduced case then keeps though the
    /// bug has no need of them. So one that fails alike at the default level is reduced there too.
    fn at_default_level(
        &self,
        target: usize,
        case: &TestCase,
        known: &Evaluation,
        stop: &AtomicBool,
        compiles: &mut u64,
    ) -> Result<Option<(TestCase, Evaluation)>, Error> {
        let target = &self.targets.tested[target];
        let is_late = matches!(known.verdict(), Verdict::Crash | Verdict::Invalid)
            && !known.blame.needs_no_pass()
            && known.refinement.is_none();
        let level = target.evaluator.default_level().filter(|&level| is_late && Some(level) != known.level);
        if level.is_none() {
            return Ok(None);
        }
        let there = target.evaluate_like(case, &Evaluation { level, ..known.clone() })?;
        *compiles += u64::from(there.compiles);
        let budget = Budget { tests: Some(MOST_TESTS), stop: Some(stop), ..Budget::default() };
        let reduce = || guarded("the reducer", || reduce_finding(target, case, &there, &budget)).ok();
        let Some(reduction) = fails_alike(known, &there).then(reduce).flatten().transpose()? else { return Ok(None) };
        *compiles += u64::from(reduction.tests);
        if !reduction.is_minimal || reduction.text == case.text() {
            return Ok(None);
        }
        let case = case.with_text(reduction.text);
        let evaluation = target.examine(&case)?;
        *compiles += u64::from(evaluation.compiles);
        Ok((evaluation.outcome == known.outcome).then_some((case, evaluation)))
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
