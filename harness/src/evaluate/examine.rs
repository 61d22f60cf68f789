//! The closer look at a failure: whether it repeats, what a driver says, and what is to blame.

use std::cell::{Cell, RefCell};

use hlslsmith_spirv::{Binary, Rule};

use super::prepared::{Effort, PreparedCase};
use crate::model::{Blame, Error, Evaluation, Excuse, Failure, Invalidity, Level, Outcome, Refinement, Stage, Verdict};
use crate::oracle::{Comparison, Expectation};
use crate::target::{Compilation, Job, Trial};

/// A module that awaits legalisation may break other rules, but none of these.
const NEVER_MENDED: [Rule; 5] =
    [Rule::AccessChain, Rule::Composite, Rule::Constant, Rule::CopyLogical, Rule::OperandType];

impl PreparedCase<'_> {
    /// `evaluation`, and for a finding all that can be found out. Costs many runs.
    pub fn examine(&self, mut evaluation: Evaluation) -> Result<Evaluation, Error> {
        let (true, Some(level)) = (evaluation.verdict().is_finding(), evaluation.level) else { return Ok(evaluation) };
        if evaluation.verdict() != Verdict::Hang {
            evaluation = self.repeat(evaluation, level)?;
        }
        if let Some(upstream) = self.evaluator.target.upstream(&self.job(level)) {
            let before = self.assess(upstream, level, Effort::Usual)?;
            if before.verdict().is_finding() {
                let detail = format!("the module that it was given is already {}: {}", before.verdict(), before.detail);
                return Ok(Evaluation::new(
                    Outcome::excused(Excuse::Undecided, "a fault of the built-in compiler"),
                    detail,
                ));
            }
        }
        let says_why = matches!(evaluation.failure(), Some(Failure::Crash(crash)) if !crash.is_vague());
        if says_why && evaluation.frames.is_empty() && !evaluation.is_traced {
            evaluation.frames = self.stack(level)?;
        }
        if matches!(evaluation.verdict(), Verdict::WrongCode | Verdict::WrongLayout) {
            self.confirm(&mut evaluation)?;
        }
        if matches!(evaluation.verdict(), Verdict::Crash | Verdict::Invalid | Verdict::WrongCode | Verdict::Hang) {
            self.blame(&mut evaluation, level)?;
        }
        if matches!(&evaluation.outcome, Outcome::Failed(failure) | Outcome::Disputed(failure) if failure.is_class()) {
            let at_level = (self.levels()[0] != level).then_some(Stage::AtLevel(level));
            let stage =
                evaluation.blame.pass.clone().map(Stage::AfterPass).filter(|_| !evaluation.names_pass()).or(at_level);
            evaluation.refinement = Some(Refinement { stage, features: evaluation.features });
        }
        Ok(evaluation)
    }

    /// A failure that comes and goes is still a bug, but its report must say so.
    fn repeat(&self, mut first: Evaluation, level: Level) -> Result<Evaluation, Error> {
        let again = self.at_levels(&[level], Effort::Full)?;
        let compiles = first.compiles + again.compiles;
        if again.verdict() != first.verdict() {
            first
                .notes
                .push(format!("The failure is flaky: the same command gave `{}` the next time.", again.verdict()));
            return Ok(Evaluation { compiles, detail: format!("{} (flaky)", first.detail), ..first });
        }
        // The probes have had their say on a diagnostic.
        let outcome = if first.verdict() == Verdict::BadDiagnostic { first.outcome } else { again.outcome };
        Ok(Evaluation { compiles, outcome, has_valid_module: first.has_valid_module, ..again })
    }

    fn confirm(&self, evaluation: &mut Evaluation) -> Result<(), Error> {
        let (Expectation::Defined(trials), Some(module)) = (&*self.expectation, evaluation.module.clone()) else {
            return Ok(());
        };
        Comparison::new(&Binary::new(&module), &trials[evaluation.trial], self.evaluator.dialect())
            .map_or(Ok(()), |comparison| comparison.confirm(evaluation))
    }

    fn blame(&self, evaluation: &mut Evaluation, level: Level) -> Result<(), Error> {
        if evaluation.blame.pass.is_some() {
            return Ok(());
        }
        let (runs, breach) = (Cell::new(0), RefCell::new(None));
        let trial = |compilation: Compilation| {
            runs.set(runs.get() + 1);
            // Any crash will do, so that no trial waits for a debugger.
            match self.assess(compilation, level, Effort::Like(Verdict::Pass)) {
                Ok(other) if other.verdict().is_good() => Trial::Passes,
                Ok(other) if other.failure() == evaluation.failure() => Trial::Fails,
                Ok(other) if [other.verdict(), evaluation.verdict()] == [Verdict::Crash; 2] => Trial::Fails,
                Ok(other) => match other.failure() {
                    Some(Failure::Invalid(Invalidity::Breach(early))) if NEVER_MENDED.contains(&early.rule) => {
                        breach.replace(Some(early.clone()));
                        Trial::IsSpoiled
                    }
                    _ => Trial::Unclear,
                },
                Err(_) => Trial::Unclear,
            }
        };
        let job = self.job(level);
        let blame = self
            .evaluator
            .target
            .blame(&Job { source: evaluation.rewritten.as_deref().unwrap_or(job.source), ..job }, &trial);
        let early_breach = breach.into_inner().filter(|_| blame.component.as_deref() == Some(Blame::FRONT_END));
        evaluation.blame = Blame { early_breach, ..blame };
        evaluation.compiles += runs.get();
        self.evaluator.is_undisturbed()
    }
}
