//! The experiments on a reduced case, and what they add to its finding.

use std::sync::atomic::AtomicBool;

use super::targets::guarded;
use crate::model::{Error, Evaluation, Level, Verdict};
use crate::oracle::TestCase;
use crate::probe::ProbedTarget;
use crate::reduce::{Budget, Contrast, contrast};
use crate::report::Disassembly;
use crate::store::{Evidence, Finding};
use crate::triage::{Experiments, Repair};

/// A module with no more kinds of instruction than this leaves few suspects by itself.
const FEW_OPERATIONS: usize = 3;

/// A reduced case, and how it fails on a target.
pub(super) struct Subject<'a> {
    pub target: &'a ProbedTarget,
    pub case: &'a TestCase,
    pub known: &'a Evaluation,
}

impl Subject<'_> {
    /// Gives the number of compiles. Once `stop` is set, `finding` stays as it is.
    pub fn explain(&self, finding: &mut Finding, stop: &AtomicBool) -> Result<u32, Error> {
        let &Subject { target, case, known } = self;
        let budget = Budget { stop: Some(stop), ..Budget::default() };
        let found = guarded("the reducer", || contrast(target, case, known, &budget)).ok().transpose()?.flatten();
        let Some(Contrast { repairs, passing, control, edges, mut tests }) = found else { return Ok(0) };
        let default = target
            .evaluator
            .default_level()
            .filter(|&level| Some(level) != known.level && known.verdict() != Verdict::Hang);
        let by_default =
            default.map(|level| target.evaluate_like(case, &Evaluation { level: Some(level), ..known.clone() }));
        let by_default = by_default.transpose()?;
        tests += by_default.as_ref().map_or(0, |evaluation| evaluation.compiles);
        let right = control.zip(known.level).map(|(control, level)| target.product(&control, level)).transpose()?;
        let operations = |module: Option<&Vec<u8>>| module.map(|module| Disassembly::of(module).operations());
        let own =
            operations(known.module.as_ref().filter(|_| known.verdict() == Verdict::WrongCode)).unwrap_or_default();
        let operations = match operations(right.as_ref().and_then(|product| product.as_ref()?.module.as_ref())) {
            Some(innocent) => &own - &innocent,
            None => Some(own).filter(|own| own.len() <= FEW_OPERATIONS).unwrap_or_default(),
        };
        tests += u32::from(right.is_some());
        let experiments = Experiments {
            operations,
            plain_case: None,
            repairs: repairs.into_iter().map(Repair::new).collect(),
            needs_other_level: by_default.as_ref().is_some_and(|evaluation| !evaluation.verdict().is_finding()),
            early_fault: known.blame.early_breach.as_ref().map(Into::into),
            edges,
        };
        if let Some((passing, level)) = passing.zip(known.level) {
            let is_cure = experiments.cures().next().is_some();
            tests += self.show_beside(&passing, level, &mut finding.evidence)?;
            let optimised = by_default.as_ref().filter(|it| it.failure() == known.failure()).unwrap_or(known);
            tests += if is_cure { self.ask_for_results_of(&passing, optimised, &mut finding.evidence)? } else { 0 };
        }
        finding.experiments = Some(experiments);
        Ok(tests)
    }

    fn show_beside(&self, passing: &TestCase, level: Level, evidence: &mut Evidence) -> Result<u32, Error> {
        let Some(product) = self.target.product(passing, level)? else { return Ok(0) };
        if let (Some(failure), Some(wrong), Some(right), false) =
            (self.known.failure(), &self.known.module, &product.module, evidence.code.is_empty())
        {
            evidence.code = Disassembly::of(wrong).code(failure, Some(&Disassembly::of(right)));
        }
        evidence.companion = self.target.evaluator.companion(self.case, &product.source);
        evidence.passing = Some(product.source);
        Ok(1)
    }

    /// An optimiser makes much the same of a case and of its cure. So what the cure's module has, and that of the
    /// `optimised` case lacks, is what a test can ask for.
    fn ask_for_results_of(
        &self,
        cure: &TestCase,
        optimised: &Evaluation,
        evidence: &mut Evidence,
    ) -> Result<u32, Error> {
        let is_in_values = matches!(optimised.verdict(), Verdict::WrongCode | Verdict::WrongLayout);
        let (true, Some(failure), Some(wrong), Some(level)) =
            (is_in_values, optimised.failure(), &optimised.module, optimised.level)
        else {
            return Ok(0);
        };
        let right = self.target.product(cure, level)?.and_then(|product| product.module);
        let lack = right.and_then(|right| Disassembly::of(wrong).lack(failure, &Disassembly::of(&right), level.flag()));
        evidence.check = lack.or(evidence.check.take());
        Ok(1)
    }
}
