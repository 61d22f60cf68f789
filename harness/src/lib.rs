//! Targets, verdicts, campaigns, findings and reports.

pub mod campaign;
pub mod config;
mod debugger;
pub mod dialect;
pub mod findings;
mod flags;
pub mod judge;
pub mod offload;
mod pack;
mod platform;
mod probe;
pub mod process;
pub mod reduce;
pub mod report;
pub mod setup;
mod signature;
pub mod target;
pub mod tools;
pub mod verdict;
pub mod vulkan;
pub mod worker;
