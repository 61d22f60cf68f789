//! A module's bytes, which are read once however many questions are asked of them.

use std::cell::OnceCell;

use rspirv::spirv::Op;

use crate::interface::Interface;
use crate::module::Module;
use crate::{Dispatch, Environment, ExecutionError, Options, Outcome, Violation, VulkanVersion};

pub struct Binary<'a> {
    bytes: &'a [u8],
    module: OnceCell<Result<Module, Violation>>,
}

impl<'a> Binary<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Binary { bytes, module: OnceCell::new() }
    }

    pub fn bytes(&self) -> &'a [u8] {
        self.bytes
    }

    fn module(&self) -> Result<&Module, Violation> {
        self.module.get_or_init(|| Module::read(self.bytes)).as_ref().map_err(Clone::clone)
    }

    /// Gives the first rule that it breaks.
    pub fn validate(&self, environment: &Environment) -> Result<(), Violation> {
        let module = self.module()?;
        if environment.vulkan == VulkanVersion::Universal {
            Ok(())
        } else {
            crate::validate::validate(module, environment)
        }
    }

    /// Itself, or through another that implies it.
    pub fn declares(&self, capability: crate::words::Capability) -> bool {
        self.module().is_ok_and(|module| module.has(capability))
    }

    /// Of all its functions together; 0 if it cannot be read.
    pub fn blocks(&self) -> usize {
        self.module().map_or(0, |module| module.instructions().filter(|it| it.op == Op::Label).count())
    }

    pub fn interface(&self) -> Result<Interface<'_>, Violation> {
        self.module().map(Interface::of)
    }

    /// Runs an entry point on the CPU.
    pub fn execute(&self, dispatch: &Dispatch, options: &Options) -> Result<Outcome, ExecutionError> {
        let module = self.module().map_err(|violation| ExecutionError::Malformed(violation.to_string()))?;
        crate::execute::execute(module, dispatch, options)
    }
}
