//! The findings folder: a folder for each distinct bug, and a ledger of the campaigns that ran into it.
//!
//! ```text
//! campaigns.json                the ledger: how far each campaign got, and what it hit how often
//! KIND-VERDICT-ID/              case.hlsl, original.hlsl, finding.json, report.md
//! KIND-VERDICT-ID/variants/*/   further reduced cases that seem to show the same bug
//! disagreements/*/              cases on which an outside tool contradicts ours
//! own-faults/*/                 generated cases that are undefined or ill-formed
//! ```
//!
//! Files and folders appear by renaming, so whenever the writer dies the folder opens again. The ledger is the only
//! source of counts, and is written whole: work that it does not record is done again, and counted once.

mod family;
mod files;
mod finding;
mod ledger;
mod merge;
mod store;
mod summary;

use std::io;
use std::path::{Path, PathBuf};

pub(crate) use family::key_features;
pub(crate) use files::{digest, write_atomically};
pub(crate) use finding::{Draft, Evidence, Opinion, Place};
pub use finding::{Finding, Id, Origin, Standing};
pub(crate) use ledger::{Crossings, Run, Waiting};
pub use merge::merge;
pub(crate) use store::Store;
pub use summary::{Listed, Summary, TurnedDown};

/// The version of `finding.json` and the ledger. Adding a key does not change it.
const FORMAT: u32 = 1;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("cannot {action} `{}`: {source}", path.display())]
    Io { action: &'static str, path: PathBuf, source: io::Error },
    #[error("cannot write `{}`: the disk is full. What was saved before is intact", .0.display())]
    DiskFull(PathBuf),
    #[error("`{}` is damaged, or is not a file of hlslsmith's: {reason}", path.display())]
    Malformed { path: PathBuf, reason: String },
    #[error("`{}` has format {format}, and needs a newer hlslsmith", path.display())]
    Newer { path: PathBuf, format: u64 },
    #[error("`{}` is in use by another campaign; give each its own --out, and merge them", .0.display())]
    Busy(PathBuf),
    #[error("`{}` is not a findings folder", .0.display())]
    NotFindings(PathBuf),
    #[error("`{}` exists and was not written by hlslsmith, so it is left as it is", .0.display())]
    Foreign(PathBuf),
    #[error("`{}` and `{}` tested the same cases, which would count twice", .0.display(), .1.display())]
    Overlap(PathBuf, PathBuf),
}

impl StoreError {
    /// For `map_err`: the failure to do `action` to `path`.
    pub(crate) fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> StoreError {
        let path = path.to_owned();
        move |source| match source.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => StoreError::DiskFull(path),
            _ => StoreError::Io { action, path, source },
        }
    }
}

/// The bugs in a findings folder, each with its own folder. Variants, disagreements and own faults are left out.
pub fn read_all(folder: &Path) -> Result<Vec<(PathBuf, Finding)>, StoreError> {
    let store = Store::read(folder)?;
    Ok(store.heads(Standing::Bug).map(|entry| (entry.dir.clone(), entry.finding.clone())).collect())
}
