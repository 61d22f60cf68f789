//! Whether a valid module computes what the reference does.

use hlslsmith_hlsl::case::Header;
use hlslsmith_hlsl::features::Feature;
use hlslsmith_hlsl::limits::WAVE_SIZES;
use hlslsmith_hlsl::program::Descriptor;
use hlslsmith_interpreter::{self as interpreter, Avoided};
use hlslsmith_spirv::{self as spirv, Binary, ExecutionError, TrapKind, VulkanError};

use super::pack::{Difference, Packed};
use super::{Driver, Engine, Executor, Trial};
use crate::diagnose::generalised;
use crate::model::{Confirmation, Error, Evaluation, Excuse, Failure, Outcome, Symptom};
use crate::system::{process, vulkan};
use crate::target::dialect::Dialect;

/// A module with its buffers filled, and the values that it should leave in them.
pub(crate) struct Comparison<'a> {
    module: &'a Binary<'a>,
    trial: &'a Trial,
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
    pub fn new(module: &'a Binary<'a>, trial: &'a Trial, dialect: &'a Dialect) -> Result<Self, String> {
        let case = &trial.case;
        let may_move = |one: &Descriptor| {
            one.is_unsettled
                || super::pack::in_member_array(one).is_some()
                || dialect.own_bindings && super::pack::may_move(&case.program.options, one)
        };
        let has_prefix = |prefix: &str| module.bytes().windows(prefix.len()).any(|bytes| bytes == prefix.as_bytes());
        let has_counter =
            case.program.features.contains(Feature::ImplicitBinding) && dialect.counter_prefix.is_some_and(has_prefix);
        let binds_by_name = has_counter || case.program.descriptors.values().any(may_move);
        let reflection = binds_by_name.then(|| spirv::reflect(module.bytes()).ok()).flatten();
        if dialect.own_bindings
            && reflection.as_ref().is_some_and(|module| super::pack::lacks_heap(module, &case.program))
        {
            return Err("the target binds its descriptor heaps in its own way".into());
        }
        let packed = Packed::new(case, &trial.expected.uses, reflection.as_ref())?;
        packed.check_slots(module)?;
        Ok(Comparison { module, trial, dialect, packed, binds_by_name })
    }

    pub fn run<E: Engine>(&self) -> Result<Run, E::Error> {
        let outcome = E::run(self.module, &self.packed.dispatch, self.trial)?;
        Ok(Run {
            difference: self.packed.first_difference(&self.trial.expected, &outcome, E::HAS_OWN_ADDRESSES),
            outcome,
        })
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
        let trapped = |trap: &spirv::Trap| {
            // Any wrong value can lead to the other traps, but these two name their cause.
            let cause = Some(trap.kind).filter(|kind| matches!(kind, TrapKind::Misaligned | TrapKind::ReadOnlyStore));
            let (outcome, instruction) = (Outcome::Failed(Failure::WrongCode(cause)), Some(trap.position.index));
            Evaluation { outcome, instruction, ..wrong(trap.to_string(), Symptom::Undefined) }
        };
        // An invocation that is left out may take another way in the module, and do anything there.
        let is_open = self.trial.expected.coverage.left_out > 0;
        let upset = "an invocation that is left out upsets the others";
        let inconclusive = || Evaluation::new(Outcome::Valid { reason: upset.into() }, upset);
        let evaluation = match self.run::<Executor>() {
            Ok(Run { difference: None, .. }) if self.trial.expected.has(Avoided::AllowedRace) => {
                return Evaluation::new(
                    Outcome::Pass,
                    "the shader races, as its header allows; every order tried gives these values",
                );
            }
            Ok(Run { difference: None, .. }) => return Evaluation::default(),
            Ok(Run { outcome, .. })
                if is_open
                    && (outcome.racing_read.is_some()
                        || outcome.trap.as_ref().is_some_and(|it| it.kind == TrapKind::DivergentBarrier)) =>
            {
                return inconclusive();
            }
            Err(ExecutionError::Limit(_) | ExecutionError::Mismatch(_)) if is_open => return inconclusive(),
            Ok(Run { difference: Some(Difference { mismatch, is_unpromised: true, .. }), .. }) => {
                let reason = "a result that only the `expect` line promises";
                return Evaluation::new(
                    Outcome::excused(Excuse::Undecided, reason),
                    format!("{reason} differs: {mismatch}"),
                );
            }
            Ok(Run { outcome: spirv::Outcome { trap: Some(trap), .. }, .. }) if !is_open => trapped(&trap),
            Ok(Run { difference: Some(Difference { mismatch, symptom, .. }), outcome }) => {
                let race =
                    outcome.racing_read.filter(|_| symptom != Symptom::WrongValue).map(|race| format!("; {race}"));
                wrong(format!("{mismatch}{}", race.unwrap_or_default()), symptom)
            }
            Err(ExecutionError::Trap(trap)) => trapped(&trap),
            Err(ExecutionError::Limit(spirv::Limit::Steps(steps))) if steps < spirv::Options::default().max_steps => {
                let took = self.trial.expected.steps;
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
        self.trial.expected.avoided.iter().map(|(kind, _)| *kind).find(|kind| kind.is_open_in_vulkan())
    }

    /// The first value on which the driver differs from the reference. A device whose waves have another size answers for
    /// that size, provided that the executor `is_wrong` there just the same.
    fn on_driver(&self, is_wrong: bool) -> Result<Result<Option<String>, VulkanError>, Error> {
        let run = match self.run::<Driver>() {
            Err(VulkanError::WaveSize(lanes)) => {
                let trial = self.with_wave_size(lanes);
                let other = trial.as_ref().and_then(|trial| Comparison::new(self.module, trial, self.dialect).ok());
                let other = other.filter(|other| other.evaluate().failure().is_some() == is_wrong);
                let lack = || Err(VulkanError::Unsupported(format!("waves of {} lanes", self.trial.case.wave_size())));
                other.map_or_else(lack, |other| other.run::<Driver>())
            }
            run => run,
        };
        if process::is_interrupted() {
            return Err(Error::Interrupted);
        }
        Ok(run.map(|run| run.difference.filter(|found| !found.is_unpromised).map(|found| found.mismatch.to_string())))
    }

    fn with_wave_size(&self, lanes: u32) -> Option<Trial> {
        let mut case = self.trial.case.clone();
        let header = Header { wave: Some(lanes), expects: Vec::new(), tolerances: Vec::new(), ..case.header.clone() };
        let is_free = case.program.entry.wave_size.is_none() || !self.trial.expected.depends_on_waves;
        case.program.entry.wave_size = None;
        case.set_header(header).ok().filter(|()| is_free && WAVE_SIZES.contains(&lanes))?;
        Some(Trial { expected: interpreter::run(&case).ok()?, case })
    }

    /// Asks a driver, if there is one, about values that the executor finds `wrong`.
    pub fn confirm(&self, wrong: &mut Evaluation) -> Result<(), Error> {
        let (run, device) = (self.on_driver(true)?, vulkan::device().unwrap_or_default());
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
        let (reason, how) = match self.on_driver(false)? {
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
