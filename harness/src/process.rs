//! Runs a program that cannot be trusted to end, to be quiet, to be frugal or to clean up after itself.
//!
//! Output goes to unnamed files rather than pipes, so that a process left behind can never keep the caller waiting.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use crate::platform;

/// How often a running program is looked at. Memory, which costs more to measure, is looked at every fourth time.
const TICK: Duration = Duration::from_millis(25);
/// Bytes that a stream may print before it counts as endless.
const STREAM_BYTES: u64 = 128 << 20;
/// Bytes that are kept of a stream.
const KEPT_BYTES: u64 = 16 << 20;
/// Bytes of output that are fit to quote.
const QUOTED_BYTES: usize = 64 << 10;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Ends every program that [`run`] is running, and makes all further runs fail.
pub(crate) fn interrupt() {
    INTERRUPTED.store(true, Ordering::SeqCst);
}

pub(crate) fn is_interrupted() -> bool {
    INTERRUPTED.load(Ordering::SeqCst)
}

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub time: Duration,
    /// Resident bytes, over the program and all that it starts. Enforced on Linux.
    pub memory: u64,
}

impl Limits {
    pub const MEMORY: u64 = 2 << 30;

    pub fn of_time(time: Duration) -> Limits {
        Limits { time, memory: Self::MEMORY }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Exit {
    Code(i32),
    /// By the signal or exception with this name.
    Killed(String),
    TimedOut,
    EndlessOutput,
    OutOfMemory,
}

#[derive(Clone, Debug)]
pub struct Finished {
    pub exit: Exit,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

impl Finished {
    pub fn succeeded(&self) -> bool {
        self.exit == Exit::Code(0)
    }

    /// Both streams as text, without the middle of one that is very long.
    pub fn output(&self) -> String {
        let quote = |bytes: &[u8]| match bytes.len().checked_sub(QUOTED_BYTES) {
            None | Some(0) => String::from_utf8_lossy(bytes).into_owned(),
            Some(cut) => {
                let (head, tail) = (&bytes[..QUOTED_BYTES / 2], &bytes[bytes.len() - QUOTED_BYTES / 2..]);
                format!("{}\n[{cut} bytes left out]\n{}", String::from_utf8_lossy(head), String::from_utf8_lossy(tail))
            }
        };
        (quote(&self.stdout) + &quote(&self.stderr)).replace("\r\n", "\n")
    }
}

/// Runs `command` with no input. When this returns, nothing in the program's process group is still running.
///
/// Fails if the program cannot be started, and with [`io::ErrorKind::Interrupted`] after
/// [`judge::interrupt`](crate::judge::interrupt).
pub fn run(command: &mut Command, limits: Limits) -> io::Result<Finished> {
    run_attended(command, limits, platform::await_exit)
}

/// As [`run`]. `attend` returns once the program has ended, and leaves it to be waited for.
pub(crate) fn run_attended(
    command: &mut Command,
    limits: Limits,
    attend: impl FnOnce(&mut Child) -> io::Result<()>,
) -> io::Result<Finished> {
    let streams = [tempfile::tempfile()?, tempfile::tempfile()?];
    command.stdin(Stdio::null()).stdout(streams[0].try_clone()?).stderr(streams[1].try_clone()?);
    platform::isolate(command);
    let mut child = spawn(command)?;
    platform::limit_processor_time(&child, limits.time.saturating_mul(16));
    let id = child.id();
    let (ended, watched) = mpsc::channel();
    let (waited, stopped) = std::thread::scope(|scope| {
        let streams = &streams;
        let watcher = scope.spawn(move || watch(id, limits, streams, watched));
        let waited = attend(&mut child);
        drop(ended);
        (waited, watcher.join().unwrap_or_default())
    });
    platform::kill_leftovers(id);
    let status = child.wait()?;
    waited?;
    if is_interrupted() {
        return Err(io::ErrorKind::Interrupted.into());
    }
    let natural = || platform::cause_of_death(status).map_or(Exit::Code(status.code().unwrap_or(1)), Exit::Killed);
    let [stdout, stderr] = streams.map(read_ends);
    Ok(Finished { exit: stopped.unwrap_or_else(natural), stdout: stdout?, stderr: stderr? })
}

fn spawn(command: &mut Command) -> io::Result<Child> {
    let mut attempts = 0;
    loop {
        match if is_interrupted() { Err(io::ErrorKind::Interrupted.into()) } else { command.spawn() } {
            // A program that was just written is busy until its writer has closed it.
            Err(error) if error.kind() == io::ErrorKind::ExecutableFileBusy && attempts < 40 => attempts += 1,
            result => return result,
        }
        std::thread::sleep(TICK);
    }
}

/// Kills the program if it passes a limit before `ended` hangs up, and says which.
fn watch(id: u32, limits: Limits, streams: &[File], ended: Receiver<()>) -> Option<Exit> {
    let start = Instant::now();
    let mut ticks = 0u64;
    while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
        ticks += 1;
        let exit = if is_interrupted() || is_late(start.elapsed(), limits.time, || platform::time_held_up(id)) {
            Exit::TimedOut
        } else if streams.iter().any(|stream| stream.metadata().is_ok_and(|file| file.len() > STREAM_BYTES)) {
            Exit::EndlessOutput
        } else if ticks.is_multiple_of(4) && platform::resident_bytes(id) > limits.memory {
            Exit::OutOfMemory
        } else {
            continue;
        };
        platform::kill_tree(id);
        return Some(exit);
    }
    None
}

/// Time that a busy machine kept the program waiting is not its own, up to a few times the limit.
fn is_late(elapsed: Duration, limit: Duration, held_up: impl FnOnce() -> Duration) -> bool {
    elapsed > limit && elapsed.saturating_sub(held_up().min(limit.saturating_mul(4))) > limit
}

/// All of a stream, or the start and the end of a long one.
fn read_ends(mut file: File) -> io::Result<Vec<u8>> {
    let (length, mut bytes) = (file.metadata()?.len(), Vec::new());
    if length > 0 {
        file.rewind()?;
        (&file).take(KEPT_BYTES).read_to_end(&mut bytes)?;
    }
    if length > KEPT_BYTES {
        file.seek(SeekFrom::Start(KEPT_BYTES.max(length - QUOTED_BYTES as u64)))?;
        file.take(QUOTED_BYTES as u64).read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn waiting_for_a_core_does_not_count_against_the_limit() {
        let is_late = |elapsed, held_up| {
            is_late(Duration::from_secs(elapsed), Duration::from_secs(10), || Duration::from_secs(held_up))
        };
        assert_eq!(
            [is_late(9, 0), is_late(11, 0), is_late(11, 6), is_late(17, 6), is_late(51, 50)],
            [false, true, false, true, true]
        );
    }
}
