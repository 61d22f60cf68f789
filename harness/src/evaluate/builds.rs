//! Where the reference gives no values, an older build's module stands in for it.

use hlslsmith_spirv as spirv;

use super::{Evaluator, PreparedCase};
use crate::diagnose::generalised;
use crate::model::{Artifact, Error, Evaluation, Failure, Level, Outcome};
use crate::oracle::TestCase;
use crate::target::Ending;

/// A difference must show on so many sets of inputs, or on all if there are fewer. One may be a branch on a rounding.
const WITNESSES: usize = 2;

impl Evaluator {
    fn modules(&self, case: &TestCase) -> Result<Vec<(Level, Vec<u8>)>, Error> {
        let (Ok(prepared), Artifact::SpirV) = (PreparedCase::new(self, case), self.descriptor().artifact) else {
            return Ok(Vec::new());
        };
        let mut modules = Vec::new();
        for &level in prepared.levels() {
            if let Ending::Module(module) = prepared.run(&prepared.job(level))?.ending {
                modules.push((level, module));
            }
        }
        Ok(modules)
    }

    /// For a `case` that is `valid` on this build and on an `old` one: runs their modules on the same `runs` sets of inputs.
    pub fn compare_with(
        &self,
        old: &Evaluator,
        case: &TestCase,
        runs: u32,
        valid: Evaluation,
    ) -> Result<Evaluation, Error> {
        let (olds, runs) = (old.modules(case)?, runs.max(1));
        let (olds, mut compared) = (Vec::from_iter(olds.iter().map(|(_, module)| &module[..])), 0);
        // Another compiler may lay out buffers in its own way.
        for (level, module) in
            self.modules(case)?.into_iter().filter(|_| !olds.is_empty() && self.options() == old.options())
        {
            let mut differences = Vec::new();
            for seed in 0..runs {
                match spirv::compare_modules(&module, &olds, seed.into()) {
                    Ok(Ok(scalars)) => compared += scalars,
                    Ok(Err(difference)) => differences.push(difference),
                    Err(spirv::ExecutionError::Limit(_)) => {}
                    Err(error) => {
                        let detail =
                            format!("{}; nor could the two builds' modules be compared: {error}", valid.detail);
                        let outcome = Outcome::Valid { reason: generalised(&error.to_string(), "") };
                        return Ok(Evaluation { detail, outcome, ..valid });
                    }
                }
            }
            if differences.len() >= WITNESSES.min(runs as usize) {
                let detail = format!(
                    "on {} of {runs} made-up sets of inputs, its module and the baseline's differ: {}",
                    differences.len(),
                    differences[0]
                );
                let notes = vec![format!("The reference cannot say which build is right: {}.", valid.detail)];
                let outcome = Outcome::Failed(Failure::WrongCode(None));
                return Ok(Evaluation { outcome, detail, notes, level: Some(level), module: Some(module), ..valid });
            }
        }
        let agreement = if compared > 0 {
            format!("; its module and the baseline's agree on {compared} values")
        } else {
            String::new()
        };
        Ok(Evaluation { detail: valid.detail + &agreement, ..valid })
    }
}
