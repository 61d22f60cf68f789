//! Reduces a test case that fails on a target.

use std::cell::RefCell;
use std::collections::BTreeSet;

use hlslsmith_hlsl::diagnostic::{Code, Diagnostic};

use hlslsmith_hlsl::program::Program;
use hlslsmith_reducer as reducer;
use hlslsmith_spirv::words::Capability;
use hlslsmith_spirv::{Binary, Rule};

use super::{Budget, Event, Reduction, Tally, challenge, fails_alike};
use crate::evaluate::Effort;
use crate::model::{Error, Evaluation, Failure, Invalidity, Level, Verdict};
use crate::oracle::TestCase;
use crate::probe::ProbedTarget;

/// An ill-formed case may be one that only the back end refuses.
fn back_end_error(program: &Program) -> Option<Diagnostic> {
    hlslsmith_compiler::compile(program, Level::O0).err().filter(|error| error.code == Code::LogicalPointer)
}

/// A module that lacks a capability is the compiler's fault only while the shader names that one, if it ever did.
fn drops_capability(known: &Evaluation, original: &str, candidate: &str) -> bool {
    let is_about_one = matches!(known.failure(), Some(Failure::Invalid(Invalidity::Breach(breach))) if breach.rule == Rule::Capability);
    let Some(module) = known.module.as_deref().filter(|_| is_about_one).map(Binary::new) else { return false };
    let named = |text| -> BTreeSet<u32> {
        let attributes = pattern!(r"ext_capability\s*\((?:\s|/\*.*?\*/)*(\d+)").captures_iter(text);
        attributes.filter_map(|it| it[1].parse().ok()).collect()
    };
    named(original)
        .difference(&named(candidate))
        .filter_map(|&it| Capability::from_u32(it))
        .any(|it| !module.declares(it))
}

/// For a reduction that keeps what `known` shows.
pub(super) fn settings<'a>(target: &ProbedTarget, case: &'a TestCase, known: &Evaluation) -> reducer::Settings<'a> {
    let (name, options) = (case.name(), target.evaluator.options());
    if case.is_unread {
        return reducer::Settings { name, options, may_mend: true, ..Default::default() };
    }
    let verdict = known.suspected_failure().map(|failure| failure.verdict());
    reducer::Settings {
        name,
        options,
        guess_options: true,
        keep_defined: true,
        keep_output: matches!(verdict, Some(Verdict::WrongCode | Verdict::WrongLayout)),
        may_mend: matches!(verdict, Some(Verdict::Crash | Verdict::Hang)),
        back_end_error: Some(back_end_error),
        ..Default::default()
    }
}

/// Reduces `case`, of which `known` is the evaluation.
pub fn reduce_finding(
    target: &ProbedTarget,
    case: &TestCase,
    known: &Evaluation,
    budget: &Budget,
) -> Result<Reduction, Error> {
    Shrinking { target, known, tally: &Tally::default(), budget, tell: &|_| {} }.run(case)
}

/// Evaluates `case`, and reduces it if it is a finding.
pub fn reduce_case(
    target: &ProbedTarget,
    case: &TestCase,
    budget: &Budget,
    tell: &dyn Fn(Event),
) -> Result<Reduction, Error> {
    let tally = &Tally::default();
    let mut known = tally.counted(target.evaluate(case))?;
    let case = &case.pinned(&known);
    let witness = challenge::witness(target, case, &known, tally)?;
    if let Some(witness) = &witness {
        known = tally.counted(target.evaluate(witness))?;
    }
    if !known.verdict().is_finding() {
        let detail = if known.detail.is_empty() { String::new() } else { format!(" ({})", known.detail) };
        let (file, target, verdict) = (case.name(), target.name(), known.verdict());
        return Err(Error::Failed(format!(
            "`{file}` does not fail on {target}, so there is nothing to reduce: its verdict is {verdict}{detail}"
        )));
    }
    tell(Event::Failure(&format!("{}: {}", known.verdict(), known.detail)));
    Shrinking { target, known: &known, tally, budget, tell }.run(witness.as_ref().unwrap_or(case))
}

/// A reduction that keeps what `known` shows.
pub(super) struct Shrinking<'a> {
    pub target: &'a ProbedTarget,
    pub known: &'a Evaluation,
    pub tally: &'a Tally,
    pub budget: &'a Budget<'a>,
    pub tell: &'a dyn Fn(Event),
}

impl Shrinking<'_> {
    pub fn run(&self, case: &TestCase) -> Result<Reduction, Error> {
        let &Shrinking { target, known, tally, .. } = self;
        let (Some(level), Some(failure)) = (known.level, known.failure()) else { return self.exactly(case) };
        if target.evaluator.has_short_cut_to(failure) {
            return self.by_glances(case, known, level, Effort::Quick(failure.verdict()));
        } else if known.is_traced && !known.frames.is_empty() {
            let looks = tally.counted(target.glance(case, level, Effort::Glance))?;
            if looks.verdict() == Verdict::Crash {
                return self.by_glances(case, &looks, level, Effort::Glance);
            }
        }
        self.exactly(case)
    }

    fn exactly(&self, case: &TestCase) -> Result<Reduction, Error> {
        let &Shrinking { target, known, tally, budget, tell } = self;
        let test = |text: &str| {
            Ok(!drops_capability(known, case.text(), text)
                && fails_alike(known, &tally.counted(target.evaluate_like(&case.with_text(text), known))?))
        };
        tally.reduce(case.text(), &test, &settings(target, case, known), budget, tell)
    }

    /// Most failures stay the same while they are reduced, and a glance is cheaper than the compiler's own command or a
    /// debugger. So this takes any shader that `looks` alike at a glance, and asks properly at the end. If the failure has
    /// become another, it goes back to the last shader that had the right one, and from there asks properly every time.
    fn by_glances(
        &self,
        case: &TestCase,
        looks: &Evaluation,
        level: Level,
        effort: Effort,
    ) -> Result<Reduction, Error> {
        let &Shrinking { target, known, tally, budget, tell } = self;
        let looks_alike = |text: &str| {
            Ok(!drops_capability(known, case.text(), text)
                && fails_alike(looks, &tally.counted(target.glance(&case.with_text(text), level, effort))?))
        };
        let trail = RefCell::new(Vec::new());
        let remember = |event: Event| {
            if let Event::Best { text, .. } = event {
                trail.borrow_mut().push(text.to_owned());
            }
            tell(event);
        };
        let hopeful = tally.reduce(case.text(), &looks_alike, &settings(target, case, known), budget, &remember)?;
        let again = |text: &String| tally.counted(target.evaluate_like(&case.with_text(text.as_str()), known));
        match again(&hopeful.text) {
            Ok(last) if !fails_alike(known, &last) => {}
            Ok(_) | Err(Error::Interrupted) => return Ok(Reduction { tests: tally.runs(), ..hopeful }),
            Err(error) => return Err(error),
        }
        // The trail starts with the original.
        let trail = trail.into_inner();
        let last_same = &trail[trail[1..].partition_point(|text| again(text).is_ok_and(|it| fails_alike(known, &it)))];
        self.exactly(&case.with_text(last_same.as_str()))
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;
    use std::sync::atomic::{AtomicU32, Ordering};

    use super::*;
    use crate::evaluate::Settings;
    use crate::model::{Frame, Termination};
    use crate::target::{Builtin, Compilation, Ending, Job, Target};

    /// Dies without a word on each of these names, in a function of that name. Counts its runs under a debugger.
    struct Silent(&'static [&'static str], Arc<AtomicU32>);

    impl Target for Silent {
        fn name(&self) -> &str {
            "silent"
        }

        fn compile(&self, job: &Job<'_>) -> Compilation {
            let Some(name) = self.0.iter().find(|name| job.source.contains(**name)) else {
                return Builtin.compile(job);
            };
            self.1.fetch_add(job.debug.into(), Ordering::Relaxed);
            let frames = Vec::from_iter(job.debug.then(|| Frame::new(format!("lower_{name}"))));
            Compilation { frames, ..Compilation::new(Ending::Crashed(Termination::Signal("SIGSEGV".into())), "") }
        }
    }

    /// The reduced shader, and how often the debugger ran for it.
    fn reduce(names: &'static [&'static str]) -> (String, u32) {
        let shader = "RWStructuredBuffer<uint> sink;\n[numthreads(2, 1, 1)] void main(uint3 id : SV_DispatchThreadID) {
            uint a = reversebits(id.x + 1);\n if (a > 3) sink[id.x] = a * 2;\n sink[id.x + 2] = firstbitlow(id.x); }";
        let (runs, case) = (Arc::new(AtomicU32::new(0)), TestCase::new("case.hlsl", shader));
        let target = ProbedTarget::new(Silent(names, runs.clone()), &Settings::default()).unwrap();
        let known = target.evaluate(&case).unwrap();
        assert_eq!(known.detail, "SIGSEGV in lower_reversebits");
        let reduction = reduce_finding(&target, &case, &known, &Budget::default()).unwrap();
        (reduction.text, runs.load(Ordering::Relaxed) - 1)
    }

    #[test]
    fn a_reduction_keeps_the_capability_that_the_module_lacks_and_no_other() {
        let breach = crate::model::Breach {
            rule: Rule::Capability,
            opcode: "OpTypeInt".into(),
            reason: "it needs the capability Int8".into(),
        };
        let declares_int64 = [0x0723_0203u32, 0x0001_0000, 0, 1, 0, 0x0002_0011, 11].map(u32::to_le_bytes).concat();
        let known = Evaluation {
            module: Some(declares_int64),
            ..Evaluation::failed(Failure::Invalid(Invalidity::Breach(breach)), "")
        };
        let (int8, int64) = ("[[vk::ext_capability(/* Int8 */ 39)]]", "[[vk::ext_capability(11)]]");
        assert_eq!([int8, int64].map(|rest| drops_capability(&known, &format!("{int8} {int64}"), rest)), [false, true]);
    }

    #[test]
    fn a_silent_crash_needs_the_debugger_once_and_does_not_slip() {
        let smallest = "[numthreads(1, 1, 1)]\nvoid main() { reversebits(0); }\n".to_owned();
        assert_eq!(reduce(&["reversebits"]), (smallest.clone(), 1));
        assert_eq!(reduce(&["reversebits", "main"]).0, smallest);
    }
}
