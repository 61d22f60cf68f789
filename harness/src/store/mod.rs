//! The findings folder: a folder for each record of a failure, and a ledger of the campaigns that ran into it.
//!
//! ```text
//! campaigns.json                the ledger: how far each campaign got, and what it hit how often
//! KIND-VERDICT-ID/              case.hlsl, original.hlsl, finding.json, report.md
//! KIND-VERDICT-ID/variants/*/   further records, which are read where they are and never put there
//! disagreements/*/              cases on which an outside tool contradicts ours
//! own-faults/*/                 generated cases that are undefined or ill-formed
//! corpus/KIND/                  the cases that are kept for their edges
//! ```
//!
//! Records are flat: none is ever moved or dropped, and grouping them is left to the reader. Files and folders appear by
//! renaming, so whenever the writer dies the folder opens again. The ledger is the only source of counts, and is written
//! whole: work that it does not record is done again, and counted once.
//!
//! A folder may be someone else's. No symbolic link in it is followed, and nothing in it decides where a file is written.

mod corpus;
mod entry;
mod files;
mod finding;
mod folder;
mod ledger;
mod merge;
mod notes;

use std::io;
use std::path::{Path, PathBuf};

pub use corpus::is_corpus;
pub(crate) use corpus::{CorpusFolder, Kept};
pub use entry::case_path;
pub(crate) use entry::{Draft, Entry, Render};
pub(crate) use finding::{Check, Evidence, Opinion, Place, Sighting};
pub use finding::{Finding, Origin};
pub(crate) use folder::Store;
pub(crate) use folder::{folder_around, record_named};
pub use folder::{is_findings_folder, variant_folders};
pub use ledger::{EdgeCounts, SeedCounts};
pub(crate) use ledger::{FeatureCounts, Lessons, Run, Waiting};
pub(crate) use merge::merge;
pub use notes::Decision;
pub(crate) use notes::{Mark, Retest};

/// Keys of a later release, or the user's own, which are written back as they were.
type OtherKeys = serde_json::Map<String, serde_json::Value>;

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
    #[error("`{}` is a symbolic link, and none is followed in a findings folder", .0.display())]
    Link(PathBuf),
    #[error("`{}` has format {format}, and needs a newer hlslsmith", path.display())]
    Newer { path: PathBuf, format: u64 },
    #[error("`{}` is in use by another campaign; give each its own --out, and merge them", .0.display())]
    Busy(PathBuf),
    #[error("`{}` is not a findings folder", .0.display())]
    NotFindings(PathBuf),
    #[error("`{}` is neither the folder of a finding, nor the id of one in `findings`", .0.display())]
    NoFinding(PathBuf),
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
