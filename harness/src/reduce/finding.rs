//! Reduces a finding: the verdict and the signature stay the same.

use hlslsmith_hlsl::diagnostic::{Code, Diagnostic};
use hlslsmith_hlsl::features::FeatureSet;
use hlslsmith_hlsl::program::Program;
use hlslsmith_reducer as reducer;

use super::{Budget, Event, Reduction, Tally, failed};
use crate::judge::{Judge, JudgeError, Subject};
use crate::target::Level;
use crate::verdict::{Judgement, Verdict};

/// The most neighbours that [`contrast`] judges.
const CONTRAST_TESTS: u32 = 12;

/// An ill-formed case may be one that only the back end refuses.
fn back_end_error(program: &Program) -> Option<Diagnostic> {
    hlslsmith_compiler::compile(program, Level::O0).err().filter(|error| error.code == Code::LogicalPointer)
}

fn settings<'a>(judge: &Judge, subject: &'a Subject) -> reducer::Settings<'a> {
    let mut options = judge.flags.options.clone();
    // A flag that the target has no match for was refused when the judge was made.
    let _ = (judge.target.dialect().adapt)(&mut options);
    let (name, back_end_error) = (subject.name(), Some(back_end_error as _));
    reducer::Settings { name, options, guess_options: true, keep_defined: true, back_end_error, ..Default::default() }
}

/// Reduces `subject`, of which `known` is `judge`'s judgement.
pub fn reduce_finding(
    judge: &Judge,
    subject: &Subject,
    known: &Judgement,
    budget: &Budget,
) -> Result<Reduction, JudgeError> {
    reduce_known(judge, subject, known, &Tally::default(), budget, &|_| {})
}

/// Judges `subject`, and reduces it if it is a finding.
pub fn reduce_case(
    judge: &Judge,
    subject: &Subject,
    budget: &Budget,
    tell: &dyn Fn(Event),
) -> Result<Reduction, JudgeError> {
    let tally = Tally::default();
    let known = judge.judge(subject)?;
    tally.count(known.compiles);
    if !known.verdict.is_finding() {
        let detail = if known.detail.is_empty() { String::new() } else { format!(" ({})", known.detail) };
        let (file, target, verdict) = (subject.name(), judge.name(), known.verdict);
        return Err(failed(format!(
            "`{file}` does not fail on {target}, so there is nothing to reduce: its verdict is {verdict}{detail}"
        )));
    }
    reduce_known(judge, subject, &known, &tally, budget, tell)
}

pub(super) fn reduce_known(
    judge: &Judge,
    subject: &Subject,
    known: &Judgement,
    tally: &Tally,
    budget: &Budget,
    tell: &dyn Fn(Event),
) -> Result<Reduction, JudgeError> {
    tell(Event::Failure(&format!("{}: {}", known.verdict, known.detail)));
    let test = |candidate: &str| {
        let judgement = judge.judge_again(&subject.with_text(candidate), known)?;
        tally.count(judgement.compiles);
        Ok(judgement.same_bug(known) && (!is_faint(&judgement) || is_faint(known)))
    };
    let keep_output = matches!(known.verdict, Verdict::WrongCode | Verdict::WrongLayout);
    let may_mend = matches!(known.verdict, Verdict::Crash | Verdict::Hang);
    let settings = reducer::Settings { keep_output, may_mend, ..settings(judge, subject) };
    tally.reduce(subject.text(), &test, &settings, budget, tell)
}

/// An undefined value where zero is due would not show on a driver that clears memory.
fn is_faint(judgement: &Judgement) -> bool {
    ["expected 0, got an undefined", "expected 0.0, got an undefined"]
        .iter()
        .any(|text| judgement.detail.contains(text))
}

/// What a reduced finding's passing neighbours say of its cause.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Contrast {
    /// A nearly identical shader that passes.
    pub passing: Option<String>,
    /// The features that were seen to be needed: a neighbour without them passes.
    pub essential: FeatureSet,
    pub tests: u32,
}

/// Judges a few of the shaders that are one step from `subject`, which has been reduced.
pub fn contrast(judge: &Judge, subject: &Subject, budget: &Budget) -> Result<Contrast, JudgeError> {
    let mut neighbours = reducer::neighbours(subject.text(), &settings(judge, subject));
    // Losing one feature points at the cause best; losing none, or many, says little.
    neighbours.sort_by_key(|neighbour| neighbour.lost.iter().count().wrapping_sub(1));
    let (mut contrast, mut judged) = (Contrast::default(), 0);
    for neighbour in neighbours {
        let is_late = budget.deadline.is_some_and(|deadline| std::time::Instant::now() >= deadline);
        let is_stopped = budget.stop.is_some_and(|stop| stop.load(std::sync::atomic::Ordering::Relaxed));
        if is_late || is_stopped || judged >= budget.tests.unwrap_or(u32::MAX).min(CONTRAST_TESTS) {
            break;
        }
        let is_explained = neighbour.lost.is_empty() || !neighbour.lost.intersection(contrast.essential).is_empty();
        if contrast.passing.is_some() && is_explained {
            continue;
        }
        let judgement = judge.judge(&subject.with_text(neighbour.text.as_str()))?;
        (judged, contrast.tests) = (judged + 1, contrast.tests + judgement.compiles);
        if judgement.verdict == Verdict::Pass {
            contrast.essential = contrast.essential.union(neighbour.lost);
            contrast.passing.get_or_insert(neighbour.text);
        }
    }
    Ok(contrast)
}
