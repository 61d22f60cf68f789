//! What it means when a compiler refuses a case, as far as that shows without its probes.

use hlslsmith_hlsl::program::Program;
use hlslsmith_hlsl::source::Span;

use super::prepared::PreparedCase;
use crate::diagnose::generalised;
use crate::model::{Evaluation, Excuse, Failure, Outcome, Refusal, Verdict};
use crate::oracle::{Expectation, kind_of_mistake};
use crate::target::read_output;

pub(super) fn list(lines: &[u32]) -> String {
    lines.iter().map(u32::to_string).collect::<Vec<_>>().join(", ")
}

impl PreparedCase<'_> {
    /// The target says that it lacks `what`.
    pub(super) fn lack(&self, what: &str) -> Evaluation {
        match (&*self.expectation, self.expectation.fault()) {
            (Expectation::Foreign(ours), _) | (_, Some(ours))
                if self.flags.unmodelled.is_none() && !self.case.is_unread =>
            {
                ours.clone()
            }
            _ => Evaluation::new(Outcome::excused(Excuse::Dialect, generalised(what, self.case.text())), what),
        }
    }

    pub(super) fn refused(&self, printed: &str) -> Evaluation {
        let output = read_output(printed, self.case.text());
        let refusal = output.refusal();
        let evaluation = if let Some(unjudged) = self.unjudged(&refusal) {
            unjudged
        } else if output.is_promoted_warning() {
            let reason = "a warning was made an error";
            Evaluation::new(Outcome::excused(Excuse::Dialect, reason), format!("{reason}: {}", refusal.message))
        } else if refusal.lines.iter().any(|line| self.header.error_lines.contains(line)) {
            Evaluation::new(Outcome::Pass, format!("refused, as expected: {}", refusal.message))
        } else if let Some(excused) = self.stated_limit(&refusal).filter(|_| !refusal.is_by_validator) {
            excused
        } else if let Expectation::IllFormed(refused) = &*self.expectation {
            let given = refusal.lines.first().map_or("with no location".into(), |line| format!("at line {line}"));
            let detail = format!("refused {given}, not at {}: {}", list(&self.header.error_lines), refusal.message);
            Evaluation::failed(Failure::BadDiagnostic(Some(kind_of_mistake(refused))), detail)
        } else {
            self.rejects_valid(&refusal)
        };
        Evaluation { refusal: Some(refusal), ..evaluation }
    }

    /// Where our front end cannot say whether the target is right.
    fn unjudged(&self, refusal: &Refusal) -> Option<Evaluation> {
        let (kind, theirs) = (self.evaluator.kind(), located(refusal));
        let refused = |why: String| {
            Evaluation::new(Outcome::Refused { reason: refusal.pattern.clone() }, format!("{theirs} ({why})"))
        };
        // The built-in compiler is our front end, and has nothing to add to it.
        let is_ours = self.evaluator.dialect().is_complete;
        Some(match (&self.flags.unmodelled, &*self.expectation) {
            (Some(flag), _) if is_ours => {
                Evaluation::new(Outcome::excused(Excuse::Dialect, flag), format!("{kind} has nothing like `{flag}`"))
            }
            (Some(flag), _) => refused(format!("the reference cannot follow `{flag}`")),
            (None, Expectation::Foreign(ours)) if is_ours => ours.clone(),
            (None, Expectation::Foreign(ours)) if ours.verdict() == Verdict::BadCase => {
                Evaluation { detail: format!("{}; {kind} refuses it too: {theirs}", ours.detail), ..ours.clone() }
            }
            (None, Expectation::Foreign(ours)) => {
                refused(format!("our front end cannot judge the shader: {}", ours.detail))
            }
            // A header says that the shader is meant to be well-formed. Without one, it may break a rule of these
            // features that our front end does not know.
            (None, expectation)
                if let Some((feature, _)) = expectation.case().and_then(|case| case.program.extended)
                    && self.case.has_no_header()
                    && !is_ours =>
            {
                refused(format!("our front end does not know every rule of {feature}"))
            }
            _ => return None,
        })
    }

    fn rejects_valid(&self, refusal: &Refusal) -> Evaluation {
        let mut evaluation = Evaluation::failed(Failure::RejectsValid(refusal.pattern.clone()), located(refusal));
        if let Some(fault) = self.expectation.fault() {
            // A compiler may refuse what it can see to be undefined.
            evaluation.detail =
                format!("{}; {} refuses it: {}", fault.detail, self.evaluator.kind(), evaluation.detail);
            match &fault.outcome {
                Outcome::Excused { excuse, reason, .. } => evaluation.excuse(*excuse, reason),
                outcome => evaluation.outcome = outcome.clone(),
            }
        } else if let Some((feature, _)) = self.expectation.case().and_then(|case| case.program.extended)
            && self.evaluator.dialect().own_library
        {
            evaluation.detail =
                format!("{} may lack this use of {feature}: {}", self.evaluator.kind(), evaluation.detail);
            evaluation.excuse(Excuse::Dialect, feature.name());
        } else if self.may_be_about(refusal, |program| &program.unchecked) {
            evaluation.detail += " (our front end does not check a template that nothing instantiates)";
            evaluation.excuse(Excuse::Unchecked, &refusal.pattern);
        } else if self.may_be_about(refusal, |program| &program.doubts) {
            evaluation.detail += " (the shader breaks a rule that compilers enforce or not, as they please)";
            evaluation.excuse(Excuse::Unchecked, &refusal.pattern);
        }
        evaluation
    }

    /// A span that is nowhere stands for the whole shader.
    fn may_be_about(&self, refusal: &Refusal, spans: fn(&Program) -> &[Span]) -> bool {
        let Some(case) = self.expectation.case() else { return false };
        spans(&case.program).iter().any(|&span| {
            let Some(start) = case.sources.location(span) else { return true };
            let lines = start.line..=start.line + case.sources.slice(span).matches('\n').count() as u32;
            !start.in_main_file || refusal.lines.first().is_none_or(|line| lines.contains(line))
        })
    }

    /// `unsupported`, if the error states one of the dialect's limits.
    pub(super) fn stated_limit(&self, refusal: &Refusal) -> Option<Evaluation> {
        let program = self.expectation.case().map(|case| &case.program);
        let limit = self.evaluator.dialect().limit_in(&refusal.message, program, &self.flags.passed)?;
        Some(Evaluation::new(Outcome::excused(Excuse::Dialect, limit), format!("{limit}: {}", refusal.message)))
    }
}

fn located(refusal: &Refusal) -> String {
    format!("{}{}", refusal.lines.first().map(|line| format!("line {line}: ")).unwrap_or_default(), refusal.message)
}
