//! What one compilation says of a target.
//!
//! A crash, a hang and an invalid module count whatever the shader means. Any other failure may be excused, but is kept
//! with its excuse, so that a smaller case can show that the excuse does not explain it.

use std::time::{Duration, Instant};

use hlslsmith_hlsl::features::FeatureSet;

use hlslsmith_spirv::Binary;

use super::prepared::{Effort, PreparedCase};
use crate::model::{
    Artifact, Confirmation, Error, Evaluation, Excuse, Failure, Frame, Hang, Invalidity, Level, Outcome, Termination,
    Verdict,
};
use crate::oracle::{self, Expectation, kind_of_mistake};
use crate::system::lock;
use crate::target::{Compilation, Ending, Job, read_output};

/// A debugger that takes longer than this is kept for the final look at a reduced case.
const QUICK_DEBUGGER: Duration = Duration::from_secs(8);
const DEBUGGER_TIME: Duration = Duration::from_secs(120);
/// How many frames are kept as evidence.
const KEPT_FRAMES: usize = 12;

impl PreparedCase<'_> {
    pub(super) fn assess(&self, compilation: Compilation, level: Level, effort: Effort) -> Result<Evaluation, Error> {
        let Compilation { ending, output, command, frames, is_from_worker, .. } = compilation;
        let wants_crash = matches!(
            effort,
            Effort::Glance | Effort::Like(Verdict::Crash | Verdict::Hang) | Effort::Quick(Verdict::Crash)
        );
        let hang = |hang, detail| Evaluation::failed(Failure::Hang(hang), detail);
        let mut evaluation = match ending {
            Ending::Crashed(termination) => self.crash(&termination, &output, frames, level, effort)?,
            Ending::Hung(Hang::TimeOut) => hang(Hang::TimeOut, "the compiler did not end, even with a longer limit"),
            Ending::Hung(Hang::EndlessOutput) => hang(Hang::EndlessOutput, "the compiler printed without end"),
            _ if wants_crash => Evaluation::default(),
            Ending::NotRun(reason) => return Err(Error::Failed(reason)),
            Ending::Lacks(what) => self.lack(&what),
            Ending::Refused => self.refused(&output),
            Ending::SelfInvalid(_) if !self.header.error_lines.is_empty() => self.refused(&output),
            Ending::SelfInvalid(module) => self.self_invalid(module, &output)?,
            Ending::Module(module) => self.module(module)?,
        };
        if !wants_crash {
            self.excuse_by_dialect(&mut evaluation);
            self.excuse_by_warning(&mut evaluation, &output);
        }
        if evaluation.outcome != Outcome::Pass {
            evaluation.rewritten.clone_from(&self.rewritten);
            evaluation.notes.extend(self.evaluator.target.notes().into_iter().chain(self.note_on_unchecked_code()));
        }
        Ok(Evaluation {
            features: self.expectation.features(),
            form: self.expectation.form(),
            environment: self.flags.environment(),
            level: Some(level),
            command,
            is_from_worker,
            output: if evaluation.output.is_empty() { output } else { evaluation.output },
            ..evaluation
        })
    }

    pub(super) fn excuse_by_dialect(&self, evaluation: &mut Evaluation) {
        let applies = self.flags.unmodelled.is_none() && !evaluation.verdict().faults_the_case();
        let Some(other) = self.other_dialect.as_ref().filter(|_| applies) else { return };
        let documented = FeatureSet::of(self.evaluator.dialect().cannot_legalise);
        let is_documented =
            evaluation.refusal.is_some() && !self.expectation.features().intersection(documented).is_empty();
        if is_documented || !evaluation.failure().is_some_and(Failure::is_unconditional) {
            let seen = evaluation.suspected_failure().map(|_| format!("; {}", evaluation.detail));
            evaluation.detail = format!("{}{}", other.detail, seen.unwrap_or_default());
            evaluation.excuse(Excuse::Dialect, &other.reason);
        }
    }

    /// A valid module may differ from the source in whatever an attribute asks for that the compiler says it has ignored.
    fn excuse_by_warning(&self, evaluation: &mut Evaluation, output: &str) {
        let is_in_module =
            matches!(evaluation.verdict(), Verdict::WrongInterface | Verdict::WrongLayout | Verdict::WrongCode);
        if let Some(attribute) = is_in_module.then(|| self.evaluator.dialect().ignored_in(output)).flatten() {
            evaluation.detail = format!("it ignores `{attribute}`; {}", evaluation.detail);
            evaluation.excuse(Excuse::Dialect, "an attribute that it says it ignores");
        }
    }

    fn note_on_unchecked_code(&self) -> Option<String> {
        let case = self.expectation.case()?;
        if case.program.unchecked.is_empty() && !case.program.doubts.is_empty() {
            return Some("The shader may break a rule of HLSL that compilers do not always enforce.".into());
        }
        let line = case.sources.location(*case.program.unchecked.first()?)?.line;
        Some(format!("hlslsmith has not checked the template on line {line}, which nothing instantiates."))
    }

    /// `seen` is the stack, if that run was traced.
    fn crash(
        &self,
        termination: &Termination,
        printed: &str,
        seen: Vec<Frame>,
        level: Level,
        effort: Effort,
    ) -> Result<Evaluation, Error> {
        let output = read_output(printed, self.case.text());
        let wants_trace = output.crash(termination, &output.frames()).wants_frames()
            && matches!(
                effort,
                Effort::Like(Verdict::Crash) | Effort::Quick(Verdict::Crash) | Effort::Usual | Effort::Full
            );
        let trace = match wants_trace {
            true if seen.is_empty() => self.trace(level, effort)?,
            true => Some(Compilation { frames: seen, ..Compilation::new(Ending::Refused, printed) }),
            false => None,
        };
        let is_traced = trace.is_some();
        let (mut frames, printed) = match trace {
            // Only an outside compiler runs under a debugger. Another has just repeated itself.
            Some(trace) if trace.output == printed => (trace.frames, trace.output),
            Some(trace) => (trace.frames, format!("{printed}{}", trace.output)),
            None => (output.frames(), printed.into()),
        };
        let output = read_output(&printed, self.case.text());
        let crash = output.crash(termination, &frames);
        frames.truncate(KEPT_FRAMES);
        let (how, what) = (termination.to_string(), crash.to_string());
        let detail = if what.starts_with(&how) || matches!(termination, Termination::Status(_)) {
            what
        } else {
            format!("{how}: {what}")
        };
        let mut evaluation = Evaluation::failed(Failure::Crash(crash), detail);
        evaluation.blame.pass = output.running_pass();
        Ok(Evaluation { frames, is_traced, output: printed, ..evaluation })
    }

    /// For the report on a crash that its message alone tells from others.
    pub(super) fn stack(&self, level: Level) -> Result<Vec<Frame>, Error> {
        let trace = self.evaluator.program().map(|_| self.trace(level, Effort::Usual)).transpose()?.flatten();
        Ok(trace.into_iter().flat_map(|trace| trace.frames).take(KEPT_FRAMES).collect())
    }

    /// Runs the compiler again under a debugger, for its frames and what it says there, if that can be afforded.
    fn trace(&self, level: Level, effort: Effort) -> Result<Option<Compilation>, Error> {
        let evaluator = self.evaluator;
        if effort != Effort::Full && *lock(&evaluator.debugger_time) >= QUICK_DEBUGGER {
            return Ok(None);
        }
        let (job, start) = (self.job(level), Instant::now());
        let job = Job { debug: true, timeout: DEBUGGER_TIME, memory: job.memory * 4, ..job };
        let traced = super::panics::guarded(|| evaluator.target.compile(&job));
        let mut quickest = lock(&evaluator.debugger_time);
        *quickest = if quickest.is_zero() { start.elapsed() } else { start.elapsed().min(*quickest) };
        evaluator.is_undisturbed().map(|()| Some(traced))
    }

    /// The compiler's own validator has the last word on whether the module is invalid; ours only name the rule.
    fn self_invalid(&self, module: Option<Vec<u8>>, printed: &str) -> Result<Evaluation, Error> {
        let refusal = read_output(printed, self.case.text()).refusal();
        let evaluation = match self.stated_limit(&refusal).filter(|_| !self.case.is_unread) {
            Some(excused) => excused,
            None => {
                let module = module.filter(|_| self.evaluator.descriptor().artifact == Artifact::SpirV);
                let ours =
                    module.as_deref().map(|module| self.invalidity(&Binary::new(module), true)).transpose()?.flatten();
                let theirs = Failure::Invalid(Invalidity::Message(refusal.pattern.clone()));
                let theirs = || Evaluation::failed(theirs, &refusal.message);
                Evaluation { module, ..ours.filter(|ours| ours.failure().is_some()).unwrap_or_else(theirs) }
            }
        };
        Ok(Evaluation { refusal: Some(refusal), ..evaluation })
    }

    fn wants_spirv_val(&self) -> bool {
        self.evaluator.program().is_some() || self.evaluator.settings.validate_all
    }

    /// Unless `is_suspect`, `spirv-val` is spared where it would cost most of the time.
    pub(super) fn invalidity(&self, module: &Binary, is_suspect: bool) -> Result<Option<Evaluation>, Error> {
        let asks_both = is_suspect || self.wants_spirv_val() && oracle::why_no_spirv_val(module).is_none();
        oracle::invalidity(module, &self.flags.environment(), asks_both)
    }

    fn module(&self, module: Vec<u8>) -> Result<Evaluation, Error> {
        let binary = Binary::new(&module);
        let evaluation = match &*self.expectation {
            Expectation::IllFormed(refused) if self.flags.unmodelled.is_none() => {
                let (lines, error) =
                    (super::refusal::list(&refused.header.error_lines), &refused.rejection.errors[0].message);
                let detail = format!("compiled, though line {lines} should be refused: {error}");
                Evaluation::failed(Failure::AcceptsInvalid(kind_of_mistake(refused)), detail)
            }
            _ if self.evaluator.descriptor().artifact == Artifact::Dxil => oracle::dxil(&module),
            _ => match self.invalidity(&binary, false)? {
                Some(invalid) => invalid,
                None => {
                    let mut evaluation = self.valid_module(&binary)?;
                    let is_vouched_for = self.wants_spirv_val() && evaluation.failure().is_none();
                    if let Some(why) = is_vouched_for.then(|| oracle::why_no_spirv_val(&binary)).flatten() {
                        let separator = if evaluation.detail.is_empty() { "" } else { "; " };
                        evaluation.detail += &format!("{separator}{why}");
                    }
                    evaluation
                }
            },
        };
        let is_evidence = evaluation.suspected_failure().is_some() || evaluation.confirmation != Confirmation::None;
        Ok(Evaluation { module: is_evidence.then_some(module), ..evaluation })
    }

    fn valid_module(&self, module: &Binary) -> Result<Evaluation, Error> {
        let valid = |reason: &str, detail: String| Evaluation::new(Outcome::Valid { reason: reason.into() }, detail);
        let judged =
            self.expectation.case().filter(|_| self.flags.unmodelled.is_none() && self.expectation.fault().is_none());
        if let Some(fault) =
            judged.and_then(|case| oracle::interface_fault(module, &case.program, self.evaluator.dialect()))
        {
            return Ok(Evaluation { has_valid_module: true, ..fault });
        }
        let evaluation = match (&self.flags.unmodelled, &*self.expectation) {
            (Some(flag), _) => {
                valid(flag, format!("the reference cannot follow `{flag}`; only crashes and validity were judged"))
            }
            (None, Expectation::Defined(trials)) => return self.values(module, trials),
            (None, Expectation::Foreign(ours)) => valid(
                ours.outcome.reason(),
                format!("values were not compared, since it is outside our language: {}", ours.detail),
            ),
            (None, Expectation::Opaque(_, evaluation) | Expectation::Unfit(evaluation)) => evaluation.clone(),
            (None, Expectation::IllFormed(_)) => unreachable!("a module for an ill-formed case is not validated"),
        };
        Ok(Evaluation { has_valid_module: true, ..evaluation })
    }
}
