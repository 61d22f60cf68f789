//! Writing a file so that a kill or a full disk leaves the old one, and noticing that files have changed.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::{hash, platform};
use crate::model::FINDING;

/// How the names of unfinished files and folders start.
pub(crate) const PARTIAL: &str = ".hlslsmith-partial-";

/// The folder that holds `path`.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// `start` and the folders above it, in which settings and tools may be looked for. A finding is data, and has neither.
pub(crate) fn trusted_ancestors(start: &Path) -> impl Iterator<Item = &Path> {
    let outermost_finding = start.ancestors().filter(|folder| folder.join(FINDING).exists()).last();
    outermost_finding.unwrap_or(start).ancestors().skip(outermost_finding.is_some().into())
}

/// A new file beside `path`, with the permissions of any new file.
pub fn draft_for(path: &Path) -> io::Result<NamedTempFile> {
    tempfile::Builder::new().prefix(PARTIAL).make_in(folder_of(path), |name| File::create_new(name))
}

/// Gives `path` the contents `bytes`, or leaves it as it was. A symbolic link there is replaced, not followed.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut draft = draft_for(path)?;
    draft.write_all(bytes)?;
    // Some file systems report a full disk only here.
    draft.as_file().sync_data()?;
    draft.persist(path).map(drop).map_err(|failure| failure.error)
}

/// Whether both paths lead to one file that exists.
pub fn is_same_file(one: &Path, other: &Path) -> bool {
    one.canonicalize().is_ok_and(|one| other.canonicalize().is_ok_and(|other| one == other))
}

/// Changes whenever one of `files` does.
pub(crate) fn stamp(files: &[PathBuf]) -> u64 {
    let marks = |file: fs::Metadata| (file.len(), file.modified().ok(), platform::change_marks(&file));
    hash(files.iter().map(|path| (path, path.metadata().ok().map(marks))).collect::<Vec<_>>())
}
