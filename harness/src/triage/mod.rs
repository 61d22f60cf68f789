//! Tells bugs apart, and ranks them. This is the only place that decides what is a duplicate, and it is pure: it reads
//! no file and runs no compiler, but goes by the [`Experiments`] that were stored with each record.
//!
//! Failures with one [`Key`] are hits on one record. Records that seem to show one bug form a group, which is only a
//! view of them.

mod attribution;
mod bond;
mod clues;
mod experiments;
mod fingerprint;
mod group;
mod ingredients;
mod priority;
mod signature;
mod symptom;
#[cfg(test)]
mod tests;
mod trigger;

pub(crate) use attribution::{Trust, audits_foreseen, guess};
pub(crate) use clues::{Class, Clues};
pub(crate) use experiments::{Experiments, PlainCase, Repair};
pub(crate) use fingerprint::Fingerprint;
pub(crate) use group::{Group, Groups};
pub(crate) use ingredients::{Ingredients, Words};
pub use priority::Priority;
pub use signature::{Id, Signature};
pub(crate) use signature::{Key, key_features, located};
pub(crate) use symptom::{BrokenRule, Symptom, crash_in};
pub(crate) use trigger::{Trigger, Triggers};
