//! The machine: processes, workers, backtraces, files and outside tools. Nothing here knows what a verdict is.

pub(crate) mod backtrace;
pub mod debugger;
pub mod files;
mod group;
pub(crate) mod platform;
pub mod process;
pub mod setup;
pub mod shell;
pub mod tools;
pub mod vulkan;

pub mod worker;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Mutex, MutexGuard, PoisonError};

use sha2::{Digest, Sha256};

/// A panic on another thread costs one case, so what a lock guards stays in use after one.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The same within one build of hlslsmith only, so nothing that must last may depend on it.
pub(crate) fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Twelve hexadecimal digits that depend on each of `parts`, and on where they end. The same in every release.
pub(crate) fn digest(parts: &[impl AsRef<[u8]>]) -> String {
    let mut hash = Sha256::new();
    for part in parts {
        hash.update(part);
        hash.update([0]);
    }
    hash.finalize()[..6].iter().map(|byte| format!("{byte:02x}")).collect()
}
