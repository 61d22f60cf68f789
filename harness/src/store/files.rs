//! Writing that survives a kill and a full disk, and reading of versioned JSON.

use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use walkdir::WalkDir;

use super::{FORMAT, StoreError};
use crate::system::files::{PARTIAL, write_atomically};

/// A path within a record's folder, and what the file holds.
pub(super) type Content = (PathBuf, Vec<u8>);

/// Gives `path` the contents `bytes`, or leaves it as it was.
pub(super) fn write(path: &Path, bytes: &[u8]) -> Result<(), StoreError> {
    write_atomically(path, bytes).map_err(StoreError::io("write", path))
}

pub(super) fn refuse_link(path: &Path) -> Result<(), StoreError> {
    if path.is_symlink() { Err(StoreError::Link(path.to_owned())) } else { Ok(()) }
}

pub(super) fn read(path: &Path) -> Result<Vec<u8>, StoreError> {
    refuse_link(path)?;
    // Reading a pipe or a device may never end.
    match path.metadata().map_err(StoreError::io("read", path))?.is_file() {
        true => fs::read(path).map_err(StoreError::io("read", path)),
        false => Err(StoreError::Malformed { path: path.to_owned(), reason: "it is not a plain file".into() }),
    }
}

/// Makes a new folder with all of `files` in it, or none. Its name is the first of `names` that is free, or else the last
/// with `-2`, `-3` and so on.
pub(super) fn create_folder(parent: &Path, names: &[String], files: &[Content]) -> Result<PathBuf, StoreError> {
    fs::create_dir_all(parent).map_err(StoreError::io("create", parent))?;
    let numbered = names.last().into_iter().flat_map(|last| (2..).map(move |number: u64| format!("{last}-{number}")));
    let mut paths = names.iter().cloned().chain(numbered).map(|name| parent.join(name));
    let path = paths.find(|path| path.symlink_metadata().is_err()).expect("a folder has a name");
    let fill = || {
        let mut partial =
            tempfile::Builder::new().prefix(PARTIAL).make_in(parent, |name| fs::create_dir(name))?.into_temp_path();
        partial.disable_cleanup(true);
        let write = |(name, bytes): &Content| {
            let path = partial.join(name);
            fs::create_dir_all(path.parent().unwrap_or(&partial))?;
            let mut file = File::create_new(path)?;
            file.write_all(bytes).and_then(|()| file.sync_data())
        };
        files
            .iter()
            .try_for_each(write)
            .and_then(|()| fs::rename(&partial, &path))
            .inspect_err(|_| drop(fs::remove_dir_all(&partial)))
    };
    fill().map_err(StoreError::io("write", &path))?;
    Ok(path)
}

/// The folders in `folder`, sorted, without links and what is unfinished. A folder that does not exist is empty.
pub(super) fn subfolders(folder: &Path) -> Result<Vec<PathBuf>, StoreError> {
    let is_wanted = |entry: &walkdir::DirEntry| entry.file_type().is_dir() && !is_partial(entry);
    Ok(children(folder)?.into_iter().filter(is_wanted).map(walkdir::DirEntry::into_path).collect())
}

/// Removes what a killed writer left in `folder`. Only for the holder of the lock.
pub(super) fn sweep(folder: &Path) -> Result<(), StoreError> {
    for entry in children(folder)?.iter().filter(|entry| is_partial(entry)) {
        let removed =
            if entry.file_type().is_dir() { fs::remove_dir_all(entry.path()) } else { fs::remove_file(entry.path()) };
        removed.map_err(StoreError::io("remove", entry.path()))?;
    }
    Ok(())
}

pub(super) fn is_partial(entry: &walkdir::DirEntry) -> bool {
    entry.file_name().to_string_lossy().starts_with(PARTIAL)
}

pub(super) fn children(folder: &Path) -> Result<Vec<walkdir::DirEntry>, StoreError> {
    let walk = WalkDir::new(folder).min_depth(1).max_depth(1).sort_by_file_name().into_iter();
    let entries: Result<Vec<_>, _> = walk.filter(|_| folder.is_dir()).collect();
    entries.map_err(|error| StoreError::io("read", folder)(error.into()))
}

/// Makes this process the only writer of a folder for as long as it is kept, however the process ends.
#[derive(Debug)]
pub(super) struct Lock {
    _file: File,
    /// Some cluster file systems have no locks, which must not stop a campaign.
    pub warning: Option<String>,
}

impl Lock {
    fn new(file: File, folder: &Path, failure: Option<std::io::Error>) -> Lock {
        let warning = |error| {
            format!("cannot lock `{}`, so let no other command write to it meanwhile: {error}", folder.display())
        };
        Lock { _file: file, warning: failure.map(warning) }
    }
}

pub(super) fn lock(folder: &Path) -> Result<Lock, StoreError> {
    let path = folder.join(".hlslsmith-lock");
    refuse_link(&path)?;
    let file =
        File::options().create(true).write(true).truncate(false).open(&path).map_err(StoreError::io("write", &path))?;
    // A writer that has just ended may hold the lock a moment longer, through a child that it was starting.
    for _ in 0..20 {
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => std::thread::sleep(std::time::Duration::from_millis(100)),
            Ok(()) => return Ok(Lock::new(file, folder, None)),
            Err(TryLockError::Error(error)) => return Ok(Lock::new(file, folder, Some(error))),
        }
    }
    Err(StoreError::Busy(folder.to_owned()))
}

/// Reads a JSON object that has a `format`.
pub(super) fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T, StoreError> {
    let malformed = |reason: String| StoreError::Malformed { path: path.to_owned(), reason };
    let bytes = read(path)?;
    let value: serde_json::Value =
        serde_json::from_str(&encoding_rs::UTF_8.decode(&bytes).0).map_err(|error| malformed(error.to_string()))?;
    match value.get("format").and_then(serde_json::Value::as_u64) {
        None => Err(malformed("it has no `format`".into())),
        Some(format) if format > u64::from(FORMAT) => Err(StoreError::Newer { path: path.to_owned(), format }),
        Some(_) => serde_json::from_value(value).map_err(|error| malformed(error.to_string())),
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn a_full_disk_is_named() {
        let error = StoreError::io("write", Path::new("campaigns.json"))(fs::write("/dev/full", "x").unwrap_err());
        assert!(error.to_string().contains("`campaigns.json`: the disk is full"), "{error}");
    }
}
