//! Judges anyone's SPIR-V module, given as plain bytes.
//!
//! - [`validate`] checks its structure. It never refuses a module that `spirv-val` accepts.
//! - [`execute`] runs it on the CPU and traps undefined behaviour. What it lacks is `Unsupported`, never a wrong value.
//! - [`run_on_vulkan`] runs the same [`Dispatch`] on a real driver.
//! - [`interface`] gives its decorations and execution modes.
//! - [`reflect`] and [`disassemble`] describe it, for verdicts and reports.
//!
//! Apart from the driver, none of these panics, hangs or allocates without bound, whatever the bytes are.

mod binary;
mod bound;
mod dispatch;
mod environment;
mod execute;
mod failure;
pub mod interface;
mod likeness;
mod module;
mod reason;
mod reflect;
mod reflection;
mod rule;
#[doc(hidden)]
pub mod spoil;
mod texels;
mod validate;
mod vulkan;

pub use binary::Binary;
pub use dispatch::{
    AddressSite, Dispatch, Memory, Outcome, Region, Resource, Shape, Slot, StageOutput, StageSlot, StageValue, Usage,
    device_address,
};
pub use environment::{BlockLayout, Environment, VulkanVersion};
pub use failure::{ExecutionError, Limit, Options, Position, Trap, TrapKind, VulkanError};
pub use likeness::Unlikeness;
pub use module::text::opcode_name;
pub use reason::without_ids;
pub use reflection::{Descriptor, DescriptorKind, EntryPoint, Layout, Reflection, Scalar, Stage, StageVariable};
/// SPIR-V's enumerants.
pub use rspirv::spirv as words;
pub use rule::{Rule, Violation};
pub use texels::{AddressMode, Channel, Compared, Component, Narrow, Sampler, Texels};

use std::path::Path;

use module::Module;

/// Checks a module and returns the first rule that it breaks.
pub fn validate(bytes: &[u8], environment: &Environment) -> Result<(), Violation> {
    Binary::new(bytes).validate(environment)
}

/// Runs an entry point on the CPU.
pub fn execute(bytes: &[u8], dispatch: &Dispatch, options: &Options) -> Result<Outcome, ExecutionError> {
    Binary::new(bytes).execute(dispatch, options)
}

/// Runs an entry point on a Vulkan device. A driver may crash or hang: call this in a child process.
///
/// `loader` names the Vulkan loader where it is not the system's. The first device that has Vulkan 1.3 is used.
pub fn run_on_vulkan(bytes: &[u8], dispatch: &Dispatch, loader: Option<&Path>) -> Result<Outcome, VulkanError> {
    vulkan::run(bytes, dispatch, loader)
}

/// Runs a `new` module and some that are `trusted` on inputs made from `seed`. Gives how many values are alike, or one that is not.
pub fn compare_modules(new: &[u8], trusted: &[&[u8]], seed: u64) -> Result<Result<usize, Unlikeness>, ExecutionError> {
    let read =
        |bytes: &&[u8]| Module::read(bytes).map_err(|violation| ExecutionError::Malformed(violation.to_string()));
    likeness::compare(&read(&new)?, &trusted.iter().map(read).collect::<Result<Vec<_>, _>>()?, seed)
}

/// The name of the device that [`run_on_vulkan`] uses.
pub fn vulkan_device(loader: Option<&Path>) -> Result<String, VulkanError> {
    vulkan::device_name(loader)
}

/// Lists a module's entry points and descriptors.
pub fn reflect(bytes: &[u8]) -> Result<Reflection, Violation> {
    Ok(reflect::reflect(&Module::read(bytes)?))
}

/// One line of assembly for each instruction, so that [`Position::index`] indexes the result.
pub fn disassemble(bytes: &[u8]) -> Result<Vec<String>, Violation> {
    Ok(Module::read(bytes)?.instructions().map(|instruction| instruction.to_string()).collect())
}
