//! The values of a valid module, on each set of inputs.

use hlslsmith_hlsl::case::Header;
use hlslsmith_hlsl::options::{Language, Options};
use hlslsmith_spirv::Binary;

use super::prepared::PreparedCase;
use crate::model::{Error, Evaluation, Excuse, Outcome};
use crate::oracle::{self, Comparison, Expectation, Trial};

impl PreparedCase<'_> {
    pub(super) fn values(&self, module: &Binary, trials: &[Trial]) -> Result<Evaluation, Error> {
        let (mut best, mut passed) = (None::<Evaluation>, Vec::new());
        for (at, trial) in trials.iter().enumerate() {
            let evaluation = self.values_of(module, trial)?;
            if evaluation.suspected_failure().is_some() {
                return self.wrong_values(module, trials, Evaluation { trial: at, ..evaluation });
            }
            passed.extend((evaluation.verdict() == crate::model::Verdict::Pass).then_some(trial));
            let rank = |it: &Evaluation| match it.outcome {
                Outcome::Valid { .. } => 0,
                Outcome::Pass => 1,
                _ => 2,
            };
            best = best.filter(|best| rank(best) >= rank(&evaluation)).or(Some(evaluation));
        }
        let mut evaluation = Evaluation { has_valid_module: true, ..best.unwrap_or_default() };
        if matches!(evaluation.outcome, Outcome::Valid { .. })
            && let Some(invalid) = self.second_look(module)?
        {
            return Ok(invalid);
        }
        if evaluation.outcome == Outcome::Pass {
            tell_coverage(
                &mut evaluation,
                &passed,
                self.header.leaves_inputs_open() && trials[0].case.header.allows_undefined,
            );
        }
        Ok(evaluation)
    }

    fn values_of(&self, module: &Binary, trial: &Trial) -> Result<Evaluation, Error> {
        let comparison = match Comparison::new(module, trial, self.evaluator.dialect()) {
            Ok(comparison) => comparison,
            Err(reason) => {
                return Ok(Evaluation::new(Outcome::Valid { reason: "buffers that cannot be bound".into() }, reason));
            }
        };
        let mut evaluation = comparison.evaluate();
        if evaluation.outcome == Outcome::Pass && self.evaluator.settings.vulkan && !self.is_probe {
            comparison.cross_check(&mut evaluation)?;
        }
        Ok(evaluation)
    }

    /// For a module that runs wrongly or not at all. `spirv-val` has not seen that of a compiler in this process yet.
    fn second_look(&self, module: &Binary) -> Result<Option<Evaluation>, Error> {
        if self.evaluator.program().is_none() { self.invalidity(module, true) } else { Ok(None) }
    }

    fn wrong_values(&self, module: &Binary, trials: &[Trial], mut wrong: Evaluation) -> Result<Evaluation, Error> {
        if let Some(invalid) = self.second_look(module)? {
            return Ok(invalid);
        }
        let (trial, dialect) = (&trials[wrong.trial], self.evaluator.dialect());
        let mut header = trial.case.header.clone();
        if self.header.leaves_inputs_open() && !header.leaves_inputs_open() {
            let fails_alike = |other: &Trial| {
                Comparison::new(module, other, dialect).is_ok_and(|it| {
                    let again = it.evaluate();
                    (again.outcome, again.symptom) == (wrong.outcome.clone(), wrong.symptom)
                        && again.detail == wrong.detail
                })
            };
            header = oracle::shortest(trial, fails_alike);
        }
        let header = Header { stage: self.header.stage, flags: self.header.flags.clone(), ..header };
        if self.turns_on_literals(&header, trial) {
            let reason = "the target types literals in its own way";
            wrong.detail = format!("{reason}, and {}", wrong.detail);
            wrong.excuse(Excuse::Dialect, reason);
        }
        Ok(Evaluation { has_valid_module: true, header: (header != *self.header).then(|| header.into()), ..wrong })
    }

    /// Whether the target has literals of its own, and the case's values depend on which rules literals follow.
    fn turns_on_literals(&self, header: &Header, trial: &Trial) -> bool {
        let values = |language| {
            let case = self.case.with_text(self.case.text());
            match &*case.expectation(header, &Options { language, ..trial.case.program.options.clone() }) {
                Expectation::Defined(trials) => Some(trials[0].expected.objects.clone()),
                _ => None,
            }
        };
        self.evaluator.dialect().own_literals
            && values(Language::Hlsl2021).is_none_or(|older| Some(older) != values(Language::Hlsl202x))
    }
}

/// Says how much of the `passed` trials was compared, unless all was. Where nothing was, the module is only valid.
fn tell_coverage(evaluation: &mut Evaluation, passed: &[&Trial], are_made_up: bool) {
    let coverages = || passed.iter().map(|trial| &trial.expected.coverage);
    let (compared, uncompared) = coverages().fold((0, 0), |sum, it| (sum.0 + it.compared, sum.1 + it.uncompared));
    let (left_out, invocations) =
        coverages().fold((0, 0), |sum, it| (sum.0 + u64::from(it.left_out), sum.1 + u64::from(it.invocations)));
    let mut parts = Vec::from_iter((!evaluation.detail.is_empty()).then(|| evaluation.detail.clone()));
    parts.extend(are_made_up.then(|| format!("{compared} values compared on {} made-up sets of inputs", passed.len())));
    // Zeros are the least like real inputs.
    let gap = passed.iter().rev().find_map(|trial| Some((trial, trial.expected.coverage.gap?)));
    if let Some((trial, (gap, span))) = gap.filter(|_| uncompared > 0 || left_out > 0) {
        let line = trial.case.sources.location(span).map(|place| format!(" (line {})", place.line)).unwrap_or_default();
        parts.push(format!(
            "{left_out} of {invocations} invocations and {uncompared} of {} values not compared, as for {gap}{line}",
            compared + uncompared
        ));
        evaluation.gap = Some(gap.to_string());
        if compared == 0 {
            evaluation.outcome = Outcome::Valid { reason: gap.to_string() };
        }
    }
    evaluation.detail = parts.join("; ");
}
