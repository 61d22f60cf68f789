//! Tells bugs apart. This is the only place that decides what is a duplicate, and it is pure: it reads no file and runs
//! no compiler.
//!
//! Failures with one [`Key`] are hits on one record. Records that seem to show one bug form a group, which is only a
//! view of them.

mod attribution;
mod clues;
mod group;
mod signature;

pub(crate) use attribution::{Trust, guess};
pub(crate) use clues::{BrokenRule, Class, Clues, likeness};
pub(crate) use group::{Group, Groups};
pub use signature::{Id, Signature};
pub(crate) use signature::{Key, key_features, located};
