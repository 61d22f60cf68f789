//! Linux and macOS.

use std::fs::{self, Metadata};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::time::Duration;

use rustix::process::{Pid, Resource, Rlimit, WaitId, WaitIdOptions};

use crate::model::Termination;

/// Set here and inherited, since a hook in the child would rule out the fast way of spawning.
pub fn forbid_core_files() {
    static ONCE: std::sync::Once = std::sync::Once::new();
    ONCE.call_once(|| {
        let _ = rustix::process::setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) });
    });
}

pub fn limit_processor_time(id: u32, limit: Duration) {
    let seconds = Some(limit.as_secs().saturating_add(1));
    #[cfg(target_os = "linux")]
    let _ = rustix::process::prlimit(
        Pid::from_raw(id as i32),
        Resource::Cpu,
        Rlimit { current: seconds, maximum: seconds },
    );
    #[cfg(not(target_os = "linux"))]
    let _ = (id, seconds);
}

/// Blocks until the child has ended, and leaves it to be waited for.
pub fn await_exit(id: u32) -> io::Result<()> {
    let id = Pid::from_raw(id as i32).ok_or(io::ErrorKind::InvalidInput)?;
    let wait = || rustix::process::waitid(WaitId::Pid(id), WaitIdOptions::EXITED | WaitIdOptions::NOWAIT);
    Ok(rustix::io::retry_on_intr(wait).map(drop)?)
}

/// Each process of a process group: its folder in `/proc`, and the fields of `stat` after the group.
fn members(id: u32) -> impl Iterator<Item = (PathBuf, String)> {
    let member = move |entry: io::Result<fs::DirEntry>| {
        let entry = entry.ok()?;
        entry.file_name().to_str()?.parse::<u32>().ok()?;
        let stat = fs::read_to_string(entry.path().join("stat")).ok()?;
        // After the name come the state, the parent and the group.
        let mut fields = stat.rsplit_once(") ")?.1.splitn(4, ' ');
        (fields.nth(2)?.parse() == Ok(id)).then(|| Some((entry.path(), fields.next()?.to_owned())))?
    };
    fs::read_dir("/proc").into_iter().flatten().filter_map(member)
}

/// The resident memory of a process group; 0 where the system does not tell.
pub fn resident_bytes(id: u32) -> u64 {
    let pages = members(id).filter_map(|(_, fields)| fields.split(' ').nth(18)?.parse::<u64>().ok());
    pages.sum::<u64>() * rustix::param::page_size() as u64
}

/// The longest that a process of a process group has waited for a core; 0 where the system does not tell.
pub fn time_held_up(id: u32) -> Duration {
    let nanoseconds = |(folder, _): (PathBuf, _)| {
        fs::read_to_string(folder.join("schedstat")).ok()?.split(' ').nth(1)?.parse::<u64>().ok()
    };
    Duration::from_nanos(members(id).filter_map(nanoseconds).max().unwrap_or(0))
}

fn signal_name(number: i32) -> Option<&'static str> {
    Some(match number {
        libc::SIGSEGV => "SIGSEGV",
        libc::SIGABRT => "SIGABRT",
        libc::SIGILL => "SIGILL",
        libc::SIGTRAP => "SIGTRAP",
        libc::SIGBUS => "SIGBUS",
        libc::SIGFPE => "SIGFPE",
        libc::SIGKILL => "SIGKILL",
        libc::SIGSYS => "SIGSYS",
        libc::SIGTERM => "SIGTERM",
        _ => return None,
    })
}

/// What killed a process. A shell that wraps a compiler reports a signal as 128 plus its number.
pub fn cause_of_death(status: ExitStatus) -> Option<Termination> {
    let number = status.signal().or(status.code().map(|code| code - 128).filter(|&n| signal_name(n).is_some()))?;
    let name = signal_name(number).map_or_else(|| format!("signal {number}"), Into::into);
    Some(if matches!(number, libc::SIGKILL | libc::SIGTERM) {
        Termination::Killed(name)
    } else {
        Termination::Signal(name)
    })
}

/// The loader's failures have no status of their own here.
pub fn failure_to_run(_status: ExitStatus) -> Option<io::Error> {
    None
}

pub fn is_executable(metadata: &Metadata) -> bool {
    metadata.is_file() && metadata.mode() & 0o111 != 0
}

pub fn make_executable(path: &Path) -> io::Result<()> {
    fs::set_permissions(path, fs::Permissions::from_mode(0o755))
}

/// Changes whenever the file is written or replaced, even by a copy that keeps its size and date.
pub fn change_marks(metadata: &Metadata) -> [i64; 3] {
    [metadata.ino() as i64, metadata.ctime(), metadata.ctime_nsec()]
}
