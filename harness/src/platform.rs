//! All that differs between operating systems: process groups, signals, memory use and file modes.

use std::io::Read;

pub(crate) use imp::*;

/// The start of a program that is a `#!` script.
pub(crate) fn script_text(path: &std::path::Path) -> Option<String> {
    let mut start = Vec::new();
    std::fs::File::open(path).ok()?.take(1 << 16).read_to_end(&mut start).ok()?;
    start.starts_with(b"#!").then(|| String::from_utf8_lossy(&start).into_owned())
}

/// Gives freed memory back to the system. glibc would keep as much as the largest case so far has needed.
pub(crate) fn release_free_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[allow(unsafe_code, reason = "the standard library has no such call")]
    // SAFETY: no pointers are involved.
    let _ = unsafe { libc::malloc_trim(0) };
}

#[cfg(unix)]
#[allow(unsafe_code, reason = "the standard library cannot signal a process group, nor wait without reaping")]
mod imp {
    use std::fs::{self, Metadata};
    use std::io;
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    use std::os::unix::process::{CommandExt, ExitStatusExt};
    use std::path::{Path, PathBuf};
    use std::process::{Child, Command, ExitStatus};
    use std::time::Duration;

    /// Makes the child lead a process group, so that [`kill_tree`] reaches whatever it starts.
    pub fn isolate(command: &mut Command) {
        static NO_CORE_FILES: std::sync::Once = std::sync::Once::new();
        // Set here and inherited, since a hook in the child would rule out the fast way of spawning.
        NO_CORE_FILES.call_once(|| {
            // SAFETY: the pointer is to a live `rlimit`.
            unsafe { libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 }) };
        });
        command.process_group(0);
    }

    /// Bounds the child's processor time, so that it ends even if this process is killed outright.
    pub fn limit_processor_time(child: &Child, limit: Duration) {
        #[cfg(target_os = "linux")]
        {
            let seconds = limit.as_secs().saturating_add(1) as libc::rlim_t;
            let limit = libc::rlimit { rlim_cur: seconds, rlim_max: seconds };
            // SAFETY: the new limit is a live `rlimit`, and the old one may be null.
            unsafe { libc::prlimit(child.id() as libc::pid_t, libc::RLIMIT_CPU, &limit, std::ptr::null_mut()) };
        }
        #[cfg(not(target_os = "linux"))]
        let _ = (child, limit);
    }

    /// Blocks until the child has ended. Its id stays reserved, and so safe to signal, until `Child::wait`.
    pub fn await_exit(child: &mut Child) -> io::Result<()> {
        loop {
            let mut info = std::mem::MaybeUninit::<libc::siginfo_t>::zeroed();
            // SAFETY: `info` is valid for writing.
            if unsafe { libc::waitid(libc::P_PID, child.id(), info.as_mut_ptr(), libc::WEXITED | libc::WNOWAIT) } == 0 {
                return Ok(());
            }
            let error = io::Error::last_os_error();
            if error.kind() != io::ErrorKind::Interrupted {
                return Err(error);
            }
        }
    }

    /// Kills an isolated child that has not been waited for, and all that it started.
    pub fn kill_tree(id: u32) {
        // SAFETY: no pointers are involved; a negative id names the child's own group.
        unsafe { libc::kill(-(id as libc::pid_t), libc::SIGKILL) };
    }

    /// Kills what an ended child left running.
    pub fn kill_leftovers(id: u32) {
        kill_tree(id);
    }

    /// Each process of an isolated child's group: its folder in `/proc`, and the fields of `stat` after the group.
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

    /// The resident memory of an isolated child's group; 0 where the system does not tell.
    pub fn resident_bytes(id: u32) -> u64 {
        let pages = members(id).filter_map(|(_, fields)| fields.split(' ').nth(18)?.parse::<u64>().ok());
        // SAFETY: no pointers are involved.
        let page = unsafe { libc::sysconf(libc::_SC_PAGESIZE) };
        pages.sum::<u64>() * page.unsigned_abs()
    }

    /// The longest that a process of an isolated child's group has waited for a core; 0 where the system does not tell.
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

    /// The name of what killed a process. A shell that wraps a compiler reports a signal as 128 plus its number.
    pub fn cause_of_death(status: ExitStatus) -> Option<String> {
        match status.signal() {
            Some(number) => Some(signal_name(number).map_or_else(|| format!("signal {number}"), Into::into)),
            None => signal_name(status.code()? - 128).map(Into::into),
        }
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
}

#[cfg(not(unix))]
mod imp {
    use std::fs::Metadata;
    use std::io;
    use std::path::Path;
    use std::process::{Child, Command, ExitStatus, Stdio};
    use std::time::Duration;

    pub fn isolate(_command: &mut Command) {}

    pub fn limit_processor_time(_child: &Child, _limit: Duration) {}

    /// The child's handle keeps its id reserved.
    pub fn await_exit(child: &mut Child) -> io::Result<()> {
        child.wait().map(drop)
    }

    pub fn kill_tree(id: u32) {
        // If this fails, the process has ended by itself.
        let _ = Command::new("taskkill")
            .args(["/T", "/F", "/PID", &id.to_string()])
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .status();
    }

    /// A tree is only found from a living root.
    pub fn kill_leftovers(_id: u32) {}

    pub fn resident_bytes(_id: u32) -> u64 {
        0
    }

    pub fn time_held_up(_id: u32) -> Duration {
        Duration::ZERO
    }

    /// An unhandled exception ends a process with its code, which has the error severity in the top bits.
    pub fn cause_of_death(status: ExitStatus) -> Option<String> {
        let code = status.code()? as u32;
        (matches!(code >> 28, 0xC | 0xE) || code == 0x8000_0003).then(|| format!("exception {code:#010X}"))
    }

    pub fn is_executable(metadata: &Metadata) -> bool {
        metadata.is_file()
    }

    pub fn make_executable(_path: &Path) -> io::Result<()> {
        Ok(())
    }

    pub fn change_marks(_metadata: &Metadata) -> [i64; 3] {
        [0; 3]
    }
}
