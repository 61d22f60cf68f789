//! The validator held to `spirv-val`, and the executor to known results and to a real driver.

mod agreement;
mod assembly;
mod describing;
mod executing;
mod robustness;
mod samples;
mod tools;
mod traps;
mod vulkan;
