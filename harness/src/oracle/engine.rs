//! What runs a module: our executor, or a Vulkan driver.

use hlslsmith_interpreter::Avoided;
use hlslsmith_spirv::{self as spirv, Binary, Dispatch, ExecutionError, VulkanError};

use super::Trial;
use crate::system::vulkan;

/// A module may take this many steps for each of the reference's, and these at least, before it counts as endless.
const STEPS_PER_STEP: u64 = 500;
const LEAST_STEPS: u64 = 5_000_000;

pub(crate) trait Engine {
    /// Why a run gave no values.
    type Error;
    /// Its device addresses are its own, so they are not compared.
    const HAS_OWN_ADDRESSES: bool;

    /// `reference` is the interpreter's run of the same case.
    fn run(module: &Binary, dispatch: &Dispatch, reference: &Trial) -> Result<spirv::Outcome, Self::Error>;
}

pub(crate) struct Executor;

impl Engine for Executor {
    type Error = ExecutionError;
    const HAS_OWN_ADDRESSES: bool = false;

    fn run(module: &Binary, dispatch: &Dispatch, reference: &Trial) -> Result<spirv::Outcome, Self::Error> {
        let (most, enough) =
            (spirv::Options::default(), LEAST_STEPS + reference.expected.steps.saturating_mul(STEPS_PER_STEP));
        let ignore_races = reference.expected.has(Avoided::AllowedRace);
        let is_lenient = reference.case.header.allows_undefined || reference.expected.coverage.left_out > 0;
        module.execute(
            dispatch,
            &spirv::Options { max_steps: enough.min(most.max_steps), ignore_races, is_lenient, ..most },
        )
    }
}

pub(crate) struct Driver;

impl Engine for Driver {
    type Error = VulkanError;
    const HAS_OWN_ADDRESSES: bool = true;

    fn run(module: &Binary, dispatch: &Dispatch, _: &Trial) -> Result<spirv::Outcome, Self::Error> {
        vulkan::run(module.bytes(), dispatch)
    }
}
