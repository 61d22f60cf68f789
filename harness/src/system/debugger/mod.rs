//! Looks into a running compiler: for the backtrace of one that dies without a word, and for its coverage.
//!
//! On x86-64 Linux we trace it ourselves, which costs little more than that run. Windows has backtraces built in
//! too. Elsewhere one takes gdb or lldb and about ten times as long. Only the first has coverage.

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod own;
#[cfg(not(all(target_os = "linux", target_arch = "x86_64")))]
mod own {
    pub fn is_allowed() -> bool {
        false
    }

    #[cfg(unix)]
    pub fn run(_: std::process::Command, _: super::Limits) -> std::io::Result<Vec<super::Frame>> {
        Err(std::io::ErrorKind::Unsupported.into())
    }

    pub fn run_counting(
        _: std::process::Command,
        _: super::Limits,
    ) -> std::io::Result<(super::Finished, super::Edges)> {
        Err(std::io::ErrorKind::Unsupported.into())
    }

    pub fn run_watched(
        _: std::process::Command,
        _: super::Limits,
    ) -> std::io::Result<(super::Finished, Vec<super::Frame>)> {
        Err(std::io::ErrorKind::Unsupported.into())
    }

    /// With no copy, a crash ends the process.
    pub fn run_forked(work: impl FnOnce() -> std::io::Result<()>) -> std::io::Result<Option<super::Death>> {
        work().map(|()| None)
    }

    pub enum Counters {}

    impl Counters {
        pub fn of(_: u32) -> Option<Counters> {
            None
        }

        pub fn read(&self) -> Option<super::Edges> {
            match *self {}
        }

        pub fn clear(&self) -> Option<()> {
            match *self {}
        }
    }
}
#[cfg(unix)]
mod installed;
#[cfg(all(test, target_os = "linux", target_arch = "x86_64"))]
mod tests;
#[cfg(windows)]
mod windows;

use std::io;
use std::path::Path;
use std::process::Command;

use serde::{Deserialize, Serialize};

pub(crate) use self::own::is_allowed as can_trace;
pub(super) use self::own::{Counters, run_forked};

use super::process::{self, Finished, Limits};
use crate::model::{Edges, Frame, Termination};

/// How a process died. There are no frames where it could not be traced.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Death {
    pub termination: Termination,
    pub frames: Vec<Frame>,
}

/// What a debugger learns of a crash.
#[derive(Debug, Default)]
pub(crate) struct Trace {
    pub frames: Vec<Frame>,
    /// What the program told the debugger alone.
    pub said: String,
}

/// What gives backtraces here, if anything does.
pub fn name() -> Option<String> {
    #[cfg(unix)]
    if !own::is_allowed() {
        return installed::path().map(|path| path.display().to_string());
    }
    Some("built in".into())
}

/// Runs `program`, to which `prepare` gives its arguments, until it crashes.
#[cfg(unix)]
pub(crate) fn run(
    program: &Path,
    scratch: &Path,
    prepare: impl Fn(Command) -> Command,
    limits: Limits,
) -> io::Result<Trace> {
    let frames = match own::is_allowed() {
        true => own::run(prepare(Command::new(program)), limits)?,
        false => {
            super::backtrace::read(&process::run(prepare(installed::command(program, scratch)?), limits)?.output())
        }
    };
    Ok(Trace { frames, said: String::new() })
}

#[cfg(windows)]
pub(crate) fn run(
    program: &Path,
    _scratch: &Path,
    prepare: impl Fn(Command) -> Command,
    limits: Limits,
) -> io::Result<Trace> {
    windows::run(prepare(Command::new(program)), limits)
}

/// As [`process::run`], with the edges that an instrumented program reaches; none where it cannot be traced.
pub(crate) fn run_counting(command: Command, limits: Limits) -> io::Result<(Finished, Edges)> {
    if own::is_allowed() {
        own::run_counting(command, limits)
    } else {
        Ok((process::run(command, limits)?, Edges::default()))
    }
}

/// As [`process::run`], with the stack of a crash; empty where it cannot be had from that run.
pub(crate) fn run_watched(command: Command, limits: Limits) -> io::Result<(Finished, Vec<Frame>)> {
    if own::is_allowed() { own::run_watched(command, limits) } else { Ok((process::run(command, limits)?, Vec::new())) }
}
