//! Tells one build of a compiler from the next, by the sizes and dates of its files.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::JudgeError;
use crate::target::Target;
use crate::{platform, process};

pub(crate) struct Build {
    files: Vec<PathBuf>,
    stamp: u64,
    /// Of the files as they are, and the flags.
    pub id: String,
    /// Of the program's path, its kind and the flags: what stays when it is rebuilt.
    pub place: String,
}

pub(crate) fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

pub(crate) fn stamp(files: &[PathBuf]) -> u64 {
    let marks = |file: std::fs::Metadata| (file.len(), file.modified().ok(), platform::change_marks(&file));
    hash(files.iter().map(|path| (path, path.metadata().ok().map(marks))).collect::<Vec<_>>())
}

impl Build {
    pub fn of(target: &dyn Target, flags: &[String]) -> Build {
        let files = target.files();
        let (stamp, place) =
            (stamp(&files), hash((files.first(), target.name(), target.kind(), target.own_flags(), flags)));
        let id = hash((stamp, flags, target.identity()));
        Build { files, stamp, id: format!("{:012x}", id >> 16), place: format!("{place:016x}") }
    }

    pub fn program(&self) -> Option<&Path> {
        self.files.first().map(PathBuf::as_path)
    }

    pub fn has_changed(&self) -> bool {
        !self.files.is_empty() && stamp(&self.files) != self.stamp
    }

    /// A linker may still be writing. Gives up waiting after a minute, and leaves it to the next run to fail.
    pub fn await_quiet(target: &dyn Target) -> Result<(), JudgeError> {
        let state = || {
            let files = target.files();
            files.iter().all(|file| file.exists()).then(|| stamp(&files))
        };
        for _ in 0..120 {
            let before = state();
            std::thread::sleep(Duration::from_millis(500));
            if process::is_interrupted() {
                return Err(JudgeError::Interrupted);
            } else if before.is_some() && state() == before {
                break;
            }
        }
        Ok(())
    }
}
