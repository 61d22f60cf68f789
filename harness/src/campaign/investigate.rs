//! The costly work on one failure: reducing it, and finding out all that a report can say.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use hlslsmith_hlsl::case;
use hlslsmith_hlsl::source::Sources;

use super::Context;
use super::broken::broken_family;
use super::lineup::{Failure, guarded, standing};
use crate::findings::{Draft, Standing};
use crate::judge::{Judge, JudgeError, Subject};
use crate::reduce::{Budget, contrast, reduce_finding};
use crate::verdict::{Judgement, Verdict};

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
    subject: Subject,
    /// The reducer ran to its end.
    is_reduced: bool,
    tests: u32,
}

impl Context<'_> {
    /// The first few runs of a reduction take away most of a case. So where time may run out, every finding gets those
    /// before any gets the rest. That leaves out failures whose signatures have to come from a finished reduction.
    pub(super) fn is_first_round(&self, failure: &Failure) -> bool {
        !self.plan.is_exact() && !failure.judgement.provisional && failure.smaller.is_none()
    }

    /// Once `stop` is set it hands in the best so far, with no more than a verdict.
    pub(super) fn investigate(&self, met: &Failure, stop: &AtomicBool) -> Result<Investigation, JudgeError> {
        let judge = &self.lineup.targets[met.target];
        let Smaller { subject, is_reduced, tests } = self.shrink(met, stop)?;
        let is_hurried = stop.load(Ordering::SeqCst) || !is_reduced && self.is_first_round(met);
        let judgement = if is_hurried { judge.judge(&subject)? } else { judge.examine(&subject)? };
        let mut compiles = u64::from(tests + judgement.compiles);
        let is_final = is_reduced && !is_hurried;
        let Some(judgement) = as_filed(judgement, &met.judgement, is_final) else {
            let mut draft = self.draft_as_met(met);
            let note = if subject.text() == met.text {
                "The failure did not repeat when the case was tried again."
            } else {
                "The case is not reduced, since its reduced form got another verdict or signature in the end."
            };
            draft.finding.evidence.notes.push(note.into());
            return Ok(Investigation { draft, compiles });
        };

        let others = self.lineup.opinions(met.target, &subject, judgement.features)?;
        let shown = Failure { text: subject.text().into(), smaller: None, judgement, others, ..*met };
        let mut draft = self.draft(met, &shown);
        draft.finding.reduced = is_final;
        if is_final && !self.plan.is_exact() {
            draft.finding.family = broken_family(&shown.judgement, &judge.support()?.findings).or(draft.finding.family);
        }
        if matches!(shown.judgement.verdict, Verdict::WrongCode | Verdict::WrongLayout) {
            let level = draft.finding.evidence.level.as_ref().map_or_else(String::new, |level| format!(" {level}"));
            let at_level = |test: String| test.replacen("%dxc_target", &format!("%dxc_target{level}"), 1);
            draft.finding.evidence.test = offload_test(judge, &shown.text)?.map(at_level);
        }
        if is_final && draft.finding.standing == Standing::Bug {
            let budget = Budget { stop: Some(stop), ..Budget::default() };
            if let Some(contrast) = guarded("the reducer", || contrast(judge, &subject, &budget)).ok().transpose()? {
                compiles += u64::from(contrast.tests);
                draft.finding.evidence.passing = contrast.passing;
            }
        }
        Ok(Investigation { draft, compiles })
    }

    fn shrink(&self, met: &Failure, stop: &AtomicBool) -> Result<Smaller, JudgeError> {
        let (judge, subject) =
            (&self.lineup.targets[met.target], Subject::new("case.hlsl", met.smaller.as_deref().unwrap_or(&met.text)));
        let tests = if met.judgement.verdict == Verdict::Hang {
            MOST_TESTS_OF_A_HANG
        } else if self.is_first_round(met) {
            let fitting = judge.usual_time().map_or(0.0, |usual| FIRST_TIME.div_duration_f32(usual));
            (fitting as u32).clamp(FIRST_TESTS, MOST_TESTS)
        } else {
            MOST_TESTS
        };
        let deadline = (!self.plan.is_exact()).then(|| Instant::now() + MOST_TIME);
        let budget = Budget { tests: Some(tests), deadline, stop: Some(stop), ..Budget::default() };
        let reduce = || reduce_finding(judge, &subject, &met.judgement, &budget);
        // A panic of the reducer is printed, and costs only the reduction.
        let reduction = self.plan.reduce.then(|| guarded("the reducer", reduce).ok()).flatten().transpose()?;
        Ok(match reduction {
            Some(reduction) => Smaller {
                subject: subject.with_text(reduction.text),
                is_reduced: reduction.is_minimal || reduction.tests >= MOST_TESTS,
                tests: reduction.tests,
            },
            None => Smaller { subject, is_reduced: false, tests: 0 },
        })
    }
}

/// The `judgement` on a reduced case, with the signature that it is filed under; `None` if the failure is gone.
fn as_filed(mut judgement: Judgement, met: &Judgement, is_final: bool) -> Option<Judgement> {
    if !met.provisional {
        return judgement.same_bug(met).then_some(judgement);
    }
    match standing(&judgement)? {
        // The features of a case that is still large say nothing about its bug.
        Standing::Bug if !is_final && judgement.verdict == met.verdict => {
            judgement.signature.clone_from(&met.signature);
            judgement.needed = Default::default();
        }
        Standing::Bug | Standing::Disagreement | Standing::OwnFault => {}
    }
    Some(judgement)
}

/// The case as a test of the offload-test-suite, where that suite can express it.
fn offload_test(judge: &Judge, text: &str) -> Result<Option<String>, JudgeError> {
    let case = case::load(Sources::new("case.hlsl", text), &judge.support()?.options).well_formed().ok();
    Ok(case.and_then(|case| crate::offload::write(&case, &hlslsmith_interpreter::run(&case).ok()?).ok()))
}
