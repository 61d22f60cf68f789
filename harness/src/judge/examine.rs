//! The closer look at a finding: whether it repeats, what a driver says, what is to blame, and its final signature.

use std::cell::Cell;

use hlslsmith_hlsl::features::FeatureSet;
use hlslsmith_interpreter::Outcome;
use hlslsmith_spirv::VulkanError;

use super::JudgeError;
use super::hearing::{Effort, Hearing};
use super::subject::Meaning;
use crate::pack::{Packed, Source};
use crate::target::{Compilation, Level, Trial, level_flag};
use crate::verdict::{Confirmation, Judgement, Verdict};
use crate::{process, signature, vulkan};

impl Hearing<'_> {
    pub fn examine(&self) -> Result<Judgement, JudgeError> {
        let mut judgement = self.verdict()?;
        let (true, Some(level)) = (judgement.verdict.is_finding(), judgement.level) else { return Ok(judgement) };
        if judgement.verdict != Verdict::Hang {
            judgement = self.repeat(judgement, level)?;
        }
        if let Some(upstream) = self.judge.target.upstream(&self.job(level)) {
            let before = self.assess(upstream, level, Effort::Usual)?;
            if before.verdict.is_finding() {
                let detail = format!("the module that it was given is already {}: {}", before.verdict, before.detail);
                return Ok(Judgement::new(Verdict::Unsupported, "a fault of the built-in compiler", detail));
            }
        }
        if matches!(judgement.verdict, Verdict::WrongCode | Verdict::WrongLayout) {
            self.confirm(&mut judgement)?;
        }
        if matches!(judgement.verdict, Verdict::Crash | Verdict::Invalid | Verdict::WrongCode | Verdict::Hang) {
            self.blame(&mut judgement, level)?;
        }
        if judgement.provisional {
            self.sign(&mut judgement, level);
        }
        Ok(judgement)
    }

    /// A failure that comes and goes is still a bug, but its report must say so.
    fn repeat(&self, mut first: Judgement, level: Level) -> Result<Judgement, JudgeError> {
        let again = self.at_levels(&[level], Effort::Full)?;
        let compiles = first.compiles + again.compiles;
        if again.verdict == first.verdict {
            return Ok(Judgement { compiles, ..again });
        }
        first.notes.push(format!("The failure is flaky: the same command gave `{}` the next time.", again.verdict));
        Ok(Judgement { compiles, detail: format!("{} (flaky)", first.detail), ..first })
    }

    fn confirm(&self, judgement: &mut Judgement) -> Result<(), JudgeError> {
        let (Meaning::Defined(case, expected), Some(module)) = (&*self.meaning, &judgement.module) else {
            return Ok(());
        };
        let Ok(packed) = self.pack(module, case) else { return Ok(()) };
        let (run, device) = (on_driver(module, &packed, expected)?, vulkan::device().unwrap_or_default());
        match run {
            Ok(Some(mismatch)) => judgement.confirmation = Confirmation::Confirmed(format!("On {device}, {mismatch}")),
            Ok(None) if judgement.is_undefined => judgement
                .notes
                .push(format!("The module's behaviour is undefined; on {device} it happens to give the right values.")),
            Ok(None) => judgement.dispute(format!("{device} gives the expected values")),
            Err(VulkanError::Unavailable(_)) => {}
            Err(error) => judgement.notes.push(format!("No driver confirmed this: {error}.")),
        }
        Ok(())
    }

    /// Runs a module that has passed on the driver too. A disagreement is the driver's, so the verdict stays.
    pub fn second_pass(
        &self,
        judgement: &mut Judgement,
        module: &[u8],
        packed: &Packed<'_>,
        expected: &Outcome,
    ) -> Result<(), JudgeError> {
        let device = vulkan::device().map_err(|error| JudgeError::Failed(error.to_string()))?;
        let (signature, how) = match on_driver(module, packed, expected)? {
            Ok(None) => {
                judgement.confirmation = Confirmation::Confirmed(format!("{device} gives the same values"));
                return Ok(());
            }
            Ok(Some(_)) if expected.avoided.iter().any(|(kind, _)| kind.is_open_in_vulkan()) => return Ok(()),
            Err(VulkanError::Unsupported(_)) => return Ok(()),
            Ok(Some(mismatch)) => ("the driver gives other values".into(), format!("on {device}, {mismatch}")),
            Err(error) => (signature::message(&error.to_string(), ""), format!("on {device}, {error}")),
        };
        judgement.detail = format!("the executor agrees with the reference, but {how}");
        (judgement.signature, judgement.confirmation) = (signature, Confirmation::Disputed(how));
        Ok(())
    }

    fn blame(&self, judgement: &mut Judgement, level: Level) -> Result<(), JudgeError> {
        if judgement.blame.pass.is_some() {
            return Ok(());
        }
        let runs = Cell::new(0);
        let trial = |compilation: Compilation| {
            runs.set(runs.get() + 1);
            // Any crash will do, so that no trial waits for a debugger.
            match self.assess(compilation, level, Effort::Like(Verdict::Pass)) {
                Ok(other) if other.verdict == Verdict::Pass => Trial::Passes,
                Ok(other) if other.same_bug(judgement) => Trial::Fails,
                Ok(other) if other.verdict == Verdict::Crash && judgement.verdict == Verdict::Crash => Trial::Fails,
                _ => Trial::Unclear,
            }
        };
        let blame = self.judge.target.blame(&self.job(level), &trial);
        judgement.blame = blame;
        judgement.compiles += runs.get();
        self.judge.is_undisturbed()
    }

    /// Adds what is to blame and what the case needs to a signature that only names a class.
    fn sign(&self, judgement: &mut Judgement, level: Level) {
        let is_optimiser = self.flags.level.is_none() && self.judge.levels.first() != Some(&level);
        let pass = judgement.blame.pass.as_ref().filter(|pass| !judgement.signature.contains(*pass));
        let place = pass.map(|pass| format!(" after {pass}"));
        let place = place.or_else(|| is_optimiser.then(|| format!(" at {}", level_flag(level)))).unwrap_or_default();
        judgement.needed = signature::telling_features(judgement.features);
        let implied: FeatureSet = judgement.needed.iter().flat_map(|feature| feature.needs().iter().copied()).collect();
        let named = judgement.needed.difference(implied.with_needs());
        let needs = if named.is_empty() { String::new() } else { format!(" with {named}") };
        judgement.signature = format!("{}{place}{needs}", judgement.signature);
        judgement.provisional = false;
    }
}

/// The first value on which the driver differs from the reference.
fn on_driver(
    module: &[u8],
    packed: &Packed<'_>,
    expected: &Outcome,
) -> Result<Result<Option<String>, VulkanError>, JudgeError> {
    let run = vulkan::run(module, &packed.dispatch);
    if process::is_interrupted() {
        return Err(JudgeError::Interrupted);
    }
    Ok(run.map(|run| packed.first_difference(expected, &run, Source::Driver).map(|found| found.mismatch.to_string())))
}
