//! Runs a module on the CPU.
//!
//! [`decode`] turns the module into flat operations on registers, and [`schedule`] runs them for every invocation.
//! Each scalar carries the bits of it that are undefined, so a module may move undefined data about freely, and is
//! stopped only when such data decides something.

mod access;
mod cell;
mod code;
mod collective;
mod decode;
mod float;
mod image;
mod integer;
mod machine;
mod memory;
mod progress;
mod pure;
mod race;
mod sample;
mod schedule;
mod stage;

use self::schedule::Scheduler;
use crate::module::Module;
use crate::{Dispatch, ExecutionError, Options, Outcome, TrapKind};

/// Why an invocation stopped for good. Boxed, so that the results of the hot path stay small.
struct Halt(Box<Cause>);

enum Cause {
    /// The scheduler adds where it happened.
    Trap(TrapKind, String),
    Error(ExecutionError),
}

impl From<ExecutionError> for Halt {
    #[cold]
    fn from(error: ExecutionError) -> Self {
        Self(Box::new(Cause::Error(error)))
    }
}

#[cold]
fn trap(kind: TrapKind, detail: impl Into<String>) -> Halt {
    Halt(Box::new(Cause::Trap(kind, detail.into())))
}

pub(crate) fn execute(module: &Module, dispatch: &Dispatch, options: &Options) -> Result<Outcome, ExecutionError> {
    if !(dispatch.wave_size.is_power_of_two() && (4..=128).contains(&dispatch.wave_size)) {
        return Err(ExecutionError::Mismatch(format!("no subgroup has {} lanes", dispatch.wave_size)));
    }
    let program = decode::decode(module, dispatch, options)?;
    let (mut outcome, suspect) = Scheduler::new(module, &program, dispatch, options).run()?;
    if suspect {
        // A load came before a store that it races with. In the opposite order it comes after, and is undefined.
        let opposite = Options { reverse: !options.reverse, ..*options };
        let (other, _) = Scheduler::new(module, &program, dispatch, &opposite).run()?;
        let ours = outcome.resources.iter_mut().chain(&mut outcome.device_memory);
        for (ours, theirs) in ours.zip(other.resources.iter().chain(&other.device_memory)) {
            ours.undefined.iter_mut().zip(&theirs.undefined).for_each(|(ours, theirs)| *ours |= theirs);
        }
        outcome.racing_read = outcome.racing_read.or(other.racing_read);
    }
    Ok(outcome)
}
