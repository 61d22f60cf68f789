//! Whether a valid module computes what the reference does.

use hlslsmith_hlsl::case::Case;
use hlslsmith_hlsl::features::Feature;
use hlslsmith_hlsl::program::Descriptor;
use hlslsmith_interpreter::{self as interpreter, Avoided};
use hlslsmith_spirv::{self as spirv, Binary, ExecutionError, TrapKind, VulkanError};

use super::pack::{Difference, Packed};
use super::{Driver, Engine, Executor};
use crate::diagnose::generalised;
use crate::model::{Confirmation, Error, Evaluation, Excuse, Failure, Outcome, Symptom};
use crate::system::{process, vulkan};
use crate::target::dialect::Dialect;

/// A module with its buffers filled, and the values that it should leave in them.
pub(crate) struct Comparison<'a> {
    module: &'a Binary<'a>,
    expected: &'a interpreter::Outcome,
    dialect: &'a Dialect,
    packed: Packed<'a>,
    /// Its resources are found by name, so one that is missing may only have been renamed.
    binds_by_name: bool,
}

/// What an engine made of a module.
pub(crate) struct Run {
    pub outcome: spirv::Outcome,
    pub difference: Option<Difference>,
}

impl<'a> Comparison<'a> {
    /// Fails with the reason why the buffers cannot be bound.
    pub fn new(
        module: &'a Binary<'a>,
        case: &'a Case,
        expected: &'a interpreter::Outcome,
        dialect: &'a Dialect,
    ) -> Result<Self, String> {
        let may_move = |one: &Descriptor| {
            one.is_unsettled || dialect.own_bindings && super::pack::may_move(&case.program.options, one)
        };
        let has_prefix = |prefix: &str| module.bytes().windows(prefix.len()).any(|bytes| bytes == prefix.as_bytes());
        let has_counter =
            case.program.features.contains(Feature::ImplicitBinding) && dialect.counter_prefix.is_some_and(has_prefix);
        let binds_by_name = has_counter || case.program.descriptors.values().any(may_move);
        let reflection = binds_by_name.then(|| spirv::reflect(module.bytes()).ok()).flatten();
        Ok(Comparison { module, expected, dialect, packed: Packed::new(case, reflection.as_ref())?, binds_by_name })
    }

    pub fn run<E: Engine>(&self) -> Result<Run, E::Error> {
        let outcome = E::run(self.module, &self.packed.dispatch, self.expected)?;
        Ok(Run { difference: self.packed.first_difference(self.expected, &outcome, E::HAS_OWN_ADDRESSES), outcome })
    }

    /// The scalars of the case's object with this index; `None` for each that has no defined value.
    pub fn scalars(&self, index: usize, run: &Run) -> Option<Vec<Option<u64>>> {
        Some(
            self.packed
                .unpack(index, &run.outcome)?
                .iter()
                .map(|got| (got.undefined == 0).then_some(got.bits))
                .collect(),
        )
    }

    /// What the executor says.
    pub fn evaluate(&self) -> Evaluation {
        let wrong =
            |detail: String, symptom| Evaluation { symptom, ..Evaluation::failed(Failure::WrongCode(None), detail) };
        let evaluation = match self.run::<Executor>() {
            Ok(Run { difference: None, .. }) if self.expected.has(Avoided::AllowedRace) => {
                return Evaluation::new(
                    Outcome::Pass,
                    "the shader races, as its header allows; every order tried gives these values",
                );
            }
            Ok(Run { difference: None, .. }) => return Evaluation::default(),
            Ok(Run { difference: Some(Difference { mismatch, symptom }), outcome }) => {
                let race =
                    outcome.racing_read.filter(|_| symptom != Symptom::WrongValue).map(|race| format!("; {race}"));
                wrong(format!("{mismatch}{}", race.unwrap_or_default()), symptom)
            }
            Err(ExecutionError::Trap(trap)) => {
                // Any wrong value can lead to the other traps, but these two name their cause.
                let cause =
                    Some(trap.kind).filter(|kind| matches!(kind, TrapKind::Misaligned | TrapKind::ReadOnlyStore));
                let (outcome, instruction) = (Outcome::Failed(Failure::WrongCode(cause)), Some(trap.position.index));
                Evaluation { outcome, instruction, ..wrong(trap.to_string(), Symptom::Undefined) }
            }
            Err(ExecutionError::Limit(spirv::Limit::Steps(steps))) if steps < spirv::Options::default().max_steps => {
                let took = self.expected.steps;
                wrong(
                    format!("the module is still running after {steps} steps; the source took {took}"),
                    Symptom::Undefined,
                )
            }
            Err(error @ ExecutionError::Mismatch(_)) if !self.binds_by_name => {
                wrong(error.to_string(), Symptom::Undefined)
            }
            Err(error) => {
                return Evaluation::new(
                    Outcome::Valid { reason: generalised(&error.to_string(), "") },
                    error.to_string(),
                );
            }
        };
        self.explain(evaluation)
    }

    /// Values that differ are wrong code only where nothing else accounts for them.
    fn explain(&self, mut wrong: Evaluation) -> Evaluation {
        let reflection = spirv::reflect(self.module.bytes()).ok();
        if let Some(place) =
            reflection.and_then(|found| self.packed.layout_difference(&found, self.dialect.keeps_matrices))
        {
            (wrong.outcome, wrong.detail) =
                (Outcome::Failed(Failure::WrongLayout), format!("{}; {place}", wrong.detail));
        } else if let Some(kind) = self.open_in_vulkan() {
            wrong.excuse(Excuse::Undecided, kind.name());
            wrong.detail = format!("Vulkan leaves {} open, and {}", kind.name(), wrong.detail);
        }
        wrong
    }

    fn open_in_vulkan(&self) -> Option<Avoided> {
        self.expected.avoided.iter().map(|(kind, _)| *kind).find(|kind| kind.is_open_in_vulkan())
    }

    /// The first value on which the driver differs from the reference.
    fn on_driver(&self) -> Result<Result<Option<String>, VulkanError>, Error> {
        let run = self.run::<Driver>();
        if process::is_interrupted() {
            return Err(Error::Interrupted);
        }
        Ok(run.map(|run| run.difference.map(|found| found.mismatch.to_string())))
    }

    /// Asks a driver, if there is one, about values that the executor finds `wrong`.
    pub fn confirm(&self, wrong: &mut Evaluation) -> Result<(), Error> {
        let (run, device) = (self.on_driver()?, vulkan::device().unwrap_or_default());
        match run {
            Ok(Some(mismatch)) => wrong.confirmation = Confirmation::Confirmed(format!("On {device}, {mismatch}")),
            Ok(None) if wrong.symptom == Symptom::WrongValue => {
                wrong.dispute(format!("{device} gives the expected values"))
            }
            Ok(None) => {
                wrong.notes.push(format!(
                    "The module's behaviour is undefined; on {device} it happens to give the right values."
                ));
            }
            Err(VulkanError::Unavailable(_)) => {}
            Err(error) => wrong.notes.push(format!("No driver confirmed this: {error}.")),
        }
        Ok(())
    }

    /// Runs a module that has `passed` on a driver too. A disagreement is the driver's, so the verdict stays.
    pub fn cross_check(&self, passed: &mut Evaluation) -> Result<(), Error> {
        let device = vulkan::device().map_err(Error::failed)?;
        let (reason, how) = match self.on_driver()? {
            Ok(None) => {
                passed.confirmation = Confirmation::Confirmed(format!("{device} gives the same values"));
                return Ok(());
            }
            Ok(Some(_)) if self.open_in_vulkan().is_some() => return Ok(()),
            Err(lack @ VulkanError::Unsupported(_)) => {
                passed.detail = format!("only the executor ran it: {lack}");
                return Ok(());
            }
            Ok(Some(mismatch)) => ("the driver gives other values".into(), format!("on {device}, {mismatch}")),
            Err(error) => (generalised(&error.to_string(), ""), format!("on {device}, {error}")),
        };
        passed.detail = format!("the executor agrees with the reference, but {how}");
        (passed.outcome, passed.confirmation) = (Outcome::DriverDisagrees { reason }, Confirmation::Disputed(how));
        Ok(())
    }
}
