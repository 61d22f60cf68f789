//! Gets a backtrace from a compiler that dies without a word, by running it again.
//!
//! On x86-64 Linux we trace it ourselves, which costs little more than that run. Elsewhere it takes gdb or lldb, and
//! about ten times as long.

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod own;
#[cfg(not(all(target_os = "linux", target_arch = "x86_64")))]
mod own {
    pub fn is_allowed() -> bool {
        false
    }

    pub fn run(_: std::process::Command, _: super::Limits) -> std::io::Result<Vec<super::Frame>> {
        Err(std::io::ErrorKind::Unsupported.into())
    }
}
mod installed;
#[cfg(all(test, target_os = "linux", target_arch = "x86_64"))]
mod tests;

use std::io;
use std::path::Path;
use std::process::Command;

use super::backtrace;
use super::process::{self, Limits};
use crate::model::Frame;

/// What gives backtraces here, if anything does.
pub fn name() -> Option<String> {
    if own::is_allowed() { Some("built in".into()) } else { installed::path().map(|path| path.display().to_string()) }
}

/// Runs `program`, to which `prepare` gives its arguments, and gives its stack if it crashes.
pub(crate) fn run(
    program: &Path,
    scratch: &Path,
    prepare: impl Fn(Command) -> Command,
    limits: Limits,
) -> io::Result<Vec<Frame>> {
    if own::is_allowed() {
        return own::run(prepare(Command::new(program)), limits);
    }
    Ok(backtrace::read(&process::run(prepare(installed::command(program, scratch)?), limits)?.output()))
}
