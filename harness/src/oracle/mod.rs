//! What a module is held to. A [`TestCase`] gives an expectation; the validators and an engine that runs the module
//! then give the outcome. Nothing here runs a compiler.

mod case;
mod drawn;
mod engine;
mod expectation;
mod interface;
pub mod offload;
mod pack;
pub mod project;
mod validity;
mod values;

pub(crate) use case::End;
pub use case::TestCase;
pub use drawn::USUAL_RUNS;
pub(crate) use drawn::shortest;
pub(crate) use engine::{Driver, Engine, Executor};
pub(crate) use expectation::{Expectation, Trial, kind_of_mistake};
pub(crate) use interface::interface_fault;
pub use validity::{Validity, validate};
pub(crate) use validity::{dxil, invalidity, spirv_val, why_no_spirv_val};
pub(crate) use values::Comparison;
