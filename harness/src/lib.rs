//! Targets, verdicts, campaigns, findings and reports.

pub mod config;
mod debugger;
pub mod dialect;
mod flags;
pub mod judge;
pub mod offload;
mod pack;
mod platform;
pub mod process;
mod probe;
pub mod setup;
mod signature;
pub mod target;
pub mod tools;
pub mod verdict;
pub mod vulkan;
pub mod campaign;
pub mod findings;
pub mod report;
