//! Tells one build of a compiler from the next, by the sizes and dates of its files.

use std::path::PathBuf;
use std::time::Duration;

use crate::model::Error;
use crate::system::files::stamp;
use crate::system::{hash, process};
use crate::target::{Executable, Target};

pub(crate) struct Build {
    files: Vec<PathBuf>,
    stamp: u64,
    /// Of the files as they are, and the flags.
    pub id: String,
    /// Of the program's path, its kind and the flags: what stays when it is rebuilt.
    pub place: String,
}

fn files(target: &dyn Target) -> Vec<PathBuf> {
    target.executable().map_or_else(Vec::new, Executable::files)
}

impl Build {
    pub fn of(target: &dyn Target, flags: &[String]) -> Build {
        let (files, own) =
            (files(target), Vec::from_iter(target.own_arguments().iter().map(|argument| &argument.written)));
        let (stamp, place) =
            (stamp(&files), hash((files.first(), target.name(), target.descriptor().name, &own, flags)));
        let id = hash((stamp, flags, own));
        Build { files, stamp, id: format!("{:012x}", id >> 16), place: format!("{place:016x}") }
    }

    pub fn has_changed(&self) -> bool {
        !self.files.is_empty() && stamp(&self.files) != self.stamp
    }

    /// A linker may still be writing. Gives up waiting after a minute, and leaves it to the next run to fail.
    pub fn await_quiet(target: &dyn Target) -> Result<(), Error> {
        let state = || {
            let files = files(target);
            files.iter().all(|file| file.exists()).then(|| stamp(&files))
        };
        for _ in 0..120 {
            let before = state();
            std::thread::sleep(Duration::from_millis(500));
            if process::is_interrupted() {
                return Err(Error::Interrupted);
            } else if before.is_some() && state() == before {
                break;
            }
        }
        Ok(())
    }
}
