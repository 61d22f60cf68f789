//! Does work in a copy of this process, whose crash this one survives and can describe.
#![allow(unsafe_code, reason = "`fork` and `_exit` are system calls")]

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

use rustix::process::{Pid, WaitOptions};

use crate::model::Frame;
use crate::system::debugger::Death;
use crate::system::platform;

/// `None` if the copy ends by itself. No other thread may hold a lock that `work` needs, and the calling one must have no
/// children.
pub fn run_forked(work: impl FnOnce() -> io::Result<()>) -> io::Result<Option<Death>> {
    // SAFETY: the C library mends its own locks in the copy, and the caller vouches for the others.
    let child = match unsafe { libc::fork() } {
        ..0 => return Err(io::Error::last_os_error()),
        0 => {
            let status = work().is_err();
            // SAFETY: the copy must not go on into its caller, nor run what the original will run at its exit.
            unsafe { libc::_exit(status.into()) }
        }
        child => child,
    };
    let frames: Vec<Frame> = super::watch(child as u32)?;
    let ended = rustix::io::retry_on_intr(|| rustix::process::waitpid(Pid::from_raw(child), WaitOptions::empty()))?;
    let termination = ended.and_then(|(_, status)| platform::cause_of_death(ExitStatus::from_raw(status.as_raw())));
    Ok(termination.map(|termination| Death { termination, frames }))
}
