//! Reduces a finding: the verdict and the signature stay the same.

use std::cell::RefCell;

use hlslsmith_hlsl::diagnostic::{Code, Diagnostic};
use hlslsmith_hlsl::features::FeatureSet;
use hlslsmith_hlsl::program::Program;
use hlslsmith_reducer as reducer;

use super::{Budget, Event, Reduction, Tally, failed};
use crate::judge::{Judge, JudgeError, Subject};
use crate::signature;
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
    let tally = Tally::default();
    let needs_debugger = !known.frames.is_empty() && signature::frames(&known.output).is_empty();
    match known.level.filter(|_| needs_debugger) {
        Some(level) => reduce_silent_crash(judge, subject, known, level, &tally, budget),
        None => reduce_known(judge, subject, known, &tally, budget, &|_| {}),
    }
}

/// A backtrace costs one more run of the compiler, or ten under gdb, and most crashes stay the same while they are reduced. So this takes any
/// crash that looks alike, and asks the debugger at the end. If the crash has become another, it goes back to the last
/// shader that had the right one, and from there asks every time.
fn reduce_silent_crash(
    judge: &Judge,
    subject: &Subject,
    known: &Judgement,
    level: Level,
    tally: &Tally,
    budget: &Budget,
) -> Result<Reduction, JudgeError> {
    let counted = |judgement: Result<Judgement, JudgeError>| judgement.inspect(|it| tally.count(it.compiles));
    let looks = counted(judge.glance(subject, level))?;
    if looks.verdict != Verdict::Crash {
        return reduce_known(judge, subject, known, tally, budget, &|_| {});
    }
    let looks_alike = |text: &str| Ok(counted(judge.glance(&subject.with_text(text), level))?.same_bug(&looks));
    let trail = RefCell::new(Vec::new());
    let remember = |event: Event| {
        if let Event::Best { text, .. } = event {
            trail.borrow_mut().push(text.to_owned());
        }
    };
    let settings = reducer::Settings { may_mend: true, ..settings(judge, subject) };
    let hopeful = tally.reduce(subject.text(), &looks_alike, &settings, budget, &remember)?;
    let is_same = |text: &String| {
        counted(judge.judge_again(&subject.with_text(text.as_str()), known)).is_ok_and(|again| again.same_bug(known))
    };
    if is_same(&hopeful.text) {
        return Ok(Reduction { tests: tally.runs(), ..hopeful });
    }
    // The trail starts with the original.
    let trail = trail.into_inner();
    let last_same = &trail[trail[1..].partition_point(is_same)];
    reduce_known(judge, &subject.with_text(last_same.as_str()), known, tally, budget, &|_| {})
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
    let diagnostic = poor_diagnostic(known);
    let test = |candidate: &str| {
        let judgement = judge.judge_again(&subject.with_text(candidate), known)?;
        tally.count(judgement.compiles);
        let is_as_plain = !is_faint(&judgement) || is_faint(known);
        Ok(judgement.same_bug(known) && is_as_plain && poor_diagnostic(&judgement) == diagnostic)
    };
    let keep_output = matches!(known.verdict, Verdict::WrongCode | Verdict::WrongLayout);
    let may_mend = matches!(known.verdict, Verdict::Crash | Verdict::Hang);
    let settings = reducer::Settings { keep_output, may_mend, ..settings(judge, subject) };
    tally.reduce(subject.text(), &test, &settings, budget, tell)
}

/// What the compiler says in the place of a proper diagnostic. If that changed, it could be about another bug.
fn poor_diagnostic(judgement: &Judgement) -> Option<String> {
    (judgement.verdict == Verdict::BadDiagnostic).then(|| signature::validator_message(&judgement.output))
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

#[cfg(test)]
mod tests {
    use std::sync::Arc;
    use std::sync::atomic::{AtomicU32, Ordering};

    use super::*;
    use crate::judge::Settings;
    use crate::target::{Builtin, Compilation, Ending, Job, Target};

    /// Dies without a word on each of these names, in a function of that name. Counts its runs under a debugger.
    struct Silent(&'static [&'static str], Arc<AtomicU32>);

    impl Target for Silent {
        fn name(&self) -> &str {
            "silent"
        }

        fn files(&self) -> Vec<std::path::PathBuf> {
            vec!["silent".into()]
        }

        fn compile(&self, job: &Job<'_>) -> Compilation {
            let Some(name) = self.0.iter().find(|name| job.source.contains(**name)) else {
                return Builtin.compile(job);
            };
            self.1.fetch_add(job.debug.into(), Ordering::Relaxed);
            let output = if job.debug { format!("#0  0x01 in lower_{name} ()") } else { String::new() };
            Compilation::new(Ending::Crashed("SIGSEGV".into()), output)
        }
    }

    /// The reduced shader, and how often the debugger ran for it.
    fn reduce(names: &'static [&'static str]) -> (String, u32) {
        let shader = "RWStructuredBuffer<uint> sink;\n[numthreads(2, 1, 1)] void main(uint3 id : SV_DispatchThreadID) {
            uint a = reversebits(id.x + 1);\n if (a > 3) sink[id.x] = a * 2;\n sink[id.x + 2] = firstbitlow(id.x); }";
        let (runs, subject) = (Arc::new(AtomicU32::new(0)), Subject::new("case.hlsl", shader));
        let judge = Judge::new(Silent(names, runs.clone()), &Settings::default()).unwrap();
        let known = judge.judge(&subject).unwrap();
        assert_eq!(known.signature, "SIGSEGV in lower_reversebits");
        let reduction = reduce_finding(&judge, &subject, &known, &Budget::default()).unwrap();
        (reduction.text, runs.load(Ordering::Relaxed) - 1)
    }

    #[test]
    fn a_silent_crash_needs_the_debugger_once_and_does_not_slip() {
        let smallest = "[numthreads(1, 1, 1)]\nvoid main() { reversebits(0); }\n".to_owned();
        assert_eq!(reduce(&["reversebits"]), (smallest.clone(), 1));
        assert_eq!(reduce(&["reversebits", "main"]).0, smallest);
    }
}
