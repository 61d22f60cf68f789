//! Writing that survives a kill and a full disk, and reading of versioned JSON.

use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use super::{FORMAT, StoreError};

/// How the names of unfinished files and folders start.
const PARTIAL: &str = ".hlslsmith-partial-";

/// Twelve hexadecimal digits that depend on each of `parts`, and on where they end.
pub(crate) fn digest(parts: &[&str]) -> String {
    let mut hash = Sha256::new();
    for part in parts {
        hash.update(part);
        hash.update([0]);
    }
    hash.finalize()[..6].iter().map(|byte| format!("{byte:02x}")).collect()
}

fn partial_beside(path: &Path) -> PathBuf {
    path.with_file_name(format!("{PARTIAL}{}", std::process::id()))
}

fn write_through(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    let mut file = File::create(path)?;
    file.write_all(bytes)?;
    // Some file systems report a full disk only here.
    file.sync_data()
}

/// Gives `path` the contents `bytes`, or leaves it as it was.
pub(crate) fn write_atomically(path: &Path, bytes: &[u8]) -> Result<(), StoreError> {
    let partial = partial_beside(path);
    write_through(&partial, bytes).and_then(|()| fs::rename(&partial, path)).map_err(|error| {
        let _ = fs::remove_file(&partial);
        StoreError::io("write", path)(error)
    })
}

/// `name` in `parent`, or else the first of `name-2`, `name-3` and so on that is free.
fn unused(parent: &Path, name: &str) -> Result<PathBuf, StoreError> {
    fs::create_dir_all(parent).map_err(StoreError::io("create", parent))?;
    let mut path = parent.join(name);
    for number in 2.. {
        if path.symlink_metadata().is_err() {
            break;
        }
        path = parent.join(format!("{name}-{number}"));
    }
    Ok(path)
}

/// Makes a new folder with all of `files` in it, or none.
pub(super) fn create_folder(parent: &Path, name: &str, files: &[(PathBuf, Vec<u8>)]) -> Result<PathBuf, StoreError> {
    let path = unused(parent, name)?;
    let partial = partial_beside(&path);
    let fill = || {
        fs::create_dir_all(&partial)?;
        // The file that marks a finding comes last, so that no reader takes an unfinished folder for one.
        files.iter().try_for_each(|(name, bytes)| write_through(&partial.join(name), bytes))?;
        fs::rename(&partial, &path)
    };
    fill().map_err(|error| {
        let _ = fs::remove_dir_all(&partial);
        StoreError::io("write", &path)(error)
    })?;
    Ok(path)
}

pub(super) fn move_folder(folder: &Path, parent: &Path, name: &str) -> Result<PathBuf, StoreError> {
    let path = unused(parent, name)?;
    fs::rename(folder, &path).map_err(StoreError::io("move", folder))?;
    Ok(path)
}

/// What is in `folder`, sorted, without what is unfinished. A folder that does not exist is empty.
pub(super) fn list(folder: &Path) -> Result<Vec<PathBuf>, StoreError> {
    Ok(entries(folder)?.into_iter().filter(|path| !is_partial(path)).collect())
}

/// Removes what a killed writer left in `folder`. Only for the holder of the lock.
pub(super) fn sweep(folder: &Path) -> Result<(), StoreError> {
    for path in entries(folder)?.into_iter().filter(|path| is_partial(path)) {
        let removed = if path.is_dir() { fs::remove_dir_all(&path) } else { fs::remove_file(&path) };
        removed.map_err(StoreError::io("remove", &path))?;
    }
    Ok(())
}

fn is_partial(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(PARTIAL))
}

fn entries(folder: &Path) -> Result<Vec<PathBuf>, StoreError> {
    if !folder.is_dir() {
        return Ok(Vec::new());
    }
    let paths = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = paths.map_err(StoreError::io("read", folder))?;
    paths.sort();
    Ok(paths)
}

/// Makes this process the only writer of `folder` for as long as the file is open, however the process ends.
pub(super) fn lock(folder: &Path) -> Result<File, StoreError> {
    let path = folder.join(".hlslsmith-lock");
    let file = File::options().create(true).append(true).open(&path).map_err(StoreError::io("write", &path))?;
    // A writer that has just ended may hold the lock a moment longer, through a child that it was starting.
    for _ in 0..20 {
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => std::thread::sleep(std::time::Duration::from_millis(100)),
            // Some cluster file systems have no locks.
            Ok(()) | Err(TryLockError::Error(_)) => return Ok(file),
        }
    }
    Err(StoreError::Busy(folder.to_owned()))
}

/// Reads a JSON object that has a `format`.
pub(super) fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T, StoreError> {
    let malformed = |reason: String| StoreError::Malformed { path: path.to_owned(), reason };
    let bytes = fs::read(path).map_err(StoreError::io("read", path))?;
    let value: serde_json::Value = serde_json::from_slice(&bytes).map_err(|error| malformed(error.to_string()))?;
    match value.get("format").and_then(serde_json::Value::as_u64) {
        None => Err(malformed("it has no `format`".into())),
        Some(format) if format > u64::from(FORMAT) => Err(StoreError::Newer { path: path.to_owned(), format }),
        Some(_) => serde_json::from_value(value).map_err(|error| malformed(error.to_string())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[cfg(target_os = "linux")]
    fn a_full_disk_is_named_and_the_old_file_stays() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("campaigns.json");
        write_atomically(&path, b"old").unwrap();
        std::os::unix::fs::symlink("/dev/full", partial_beside(&path)).unwrap();
        let error = write_atomically(&path, b"new").unwrap_err();
        assert!(error.to_string().contains("the disk is full"), "{error}");
        assert_eq!(fs::read(&path).unwrap(), b"old");
        assert_eq!(entries(folder.path()).unwrap(), [path]);
    }
}
