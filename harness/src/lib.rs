//! Targets, verdicts, campaigns, findings and reports.

pub mod config;
pub mod judge;
pub mod target;
pub mod verdict;
