//! Runs a program that cannot be trusted to end, to be quiet, to be frugal or to clean up after itself.
//!
//! Output goes to unnamed files rather than pipes, so that a process left behind can never keep the caller waiting.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use super::group::{Group, Start};
use super::platform;
use crate::model::Termination;

/// How often a running program is looked at. Memory, which costs more to measure, is looked at every fourth time.
const TICK: Duration = Duration::from_millis(25);
/// Bytes that a stream may print before it counts as endless.
const STREAM_BYTES: u64 = 128 << 20;
/// Bytes that are kept of a stream.
const KEPT_BYTES: u64 = 16 << 20;
/// Bytes of output that are fit to quote.
const QUOTED_BYTES: usize = 64 << 10;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Ends every program that [`run`] is running, and makes all further runs fail. For a Ctrl-C handler.
pub fn interrupt() {
    INTERRUPTED.store(true, Ordering::SeqCst);
}

pub(crate) fn is_interrupted() -> bool {
    INTERRUPTED.load(Ordering::SeqCst)
}

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub time: Duration,
    /// Resident bytes, over the program and all that it starts. Enforced on Linux and Windows.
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
    Died(Termination),
    TimedOut,
    EndlessOutput,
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

    /// Both streams as text, without terminal escapes, and without the middle of one that is very long.
    pub fn output(&self) -> String {
        without_escapes(&(quote(&self.stdout) + &quote(&self.stderr)))
    }
}

fn quote(bytes: &[u8]) -> String {
    match bytes.len().checked_sub(QUOTED_BYTES) {
        None | Some(0) => String::from_utf8_lossy(bytes).into_owned(),
        Some(cut) => {
            let (head, tail) = (&bytes[..QUOTED_BYTES / 2], &bytes[bytes.len() - QUOTED_BYTES / 2..]);
            format!("{}\n[{cut} bytes left out]\n{}", String::from_utf8_lossy(head), String::from_utf8_lossy(tail))
        }
    }
}

/// As [`Finished::output`], of the file that a program has for a stream.
pub(super) fn printed_to(file: &File) -> io::Result<String> {
    Ok(without_escapes(&quote(&read_ends(file)?)))
}

/// `text` without terminal escapes, and with no control characters but tabs and `\n`.
pub fn without_escapes(text: &str) -> String {
    // An escape that is never closed must not swallow the lines after it.
    let lines = text.split_inclusive('\n').flat_map(|line| {
        anstream::adapter::strip_str(line.trim_end_matches(['\r', '\n'])).chain(line.ends_with('\n').then_some("\n"))
    });
    let visible = |c: char| match c {
        '\r' => '\n',
        _ if c.is_control() && !matches!(c, '\n' | '\t') => ' ',
        _ => c,
    };
    lines.flat_map(str::chars).map(visible).collect()
}

/// Runs `command` with no input. When this returns, nothing that the program started is still running.
///
/// Fails if the program cannot be started, and with [`io::ErrorKind::Interrupted`] after [`interrupt`].
pub fn run(command: Command, limits: Limits) -> io::Result<Finished> {
    run_attended(command, Start::Plain, limits, Group::await_exit)
}

/// As [`run`]. `attend` returns once the program has ended, and leaves it to be waited for.
pub(super) fn run_attended(
    mut command: Command,
    start: Start,
    limits: Limits,
    attend: impl FnOnce(&Group) -> io::Result<()>,
) -> io::Result<Finished> {
    let streams = [tempfile::tempfile()?, tempfile::tempfile()?];
    command.stdin(Stdio::null()).stdout(streams[0].try_clone()?).stderr(streams[1].try_clone()?);
    if is_interrupted() {
        return Err(io::ErrorKind::Interrupted.into());
    }
    let mut group = Group::spawn(command, start, limits.time.saturating_mul(16))?;
    let (ended, watched) = mpsc::channel();
    let (waited, stopped) = std::thread::scope(|scope| {
        let watcher = scope.spawn(|| watch(&group, limits, &streams, watched));
        let waited = attend(&group);
        drop(ended);
        (waited, watcher.join().unwrap_or_default())
    });
    let status = group.end()?;
    waited?;
    if is_interrupted() {
        return Err(io::ErrorKind::Interrupted.into());
    } else if let Some(error) = platform::failure_to_run(status) {
        return Err(error);
    }
    let natural = || platform::cause_of_death(status).map_or(Exit::Code(status.code().unwrap_or(1)), Exit::Died);
    let [stdout, stderr] = streams.each_ref().map(read_ends);
    Ok(Finished { exit: stopped.unwrap_or_else(natural), stdout: stdout?, stderr: stderr? })
}

/// Kills the program if it passes a limit before `ended` hangs up, and says which.
fn watch(group: &Group, limits: Limits, streams: &[File], ended: Receiver<()>) -> Option<Exit> {
    let (id, start) = (group.id(), Instant::now());
    let mut ticks = 0u64;
    while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
        ticks += 1;
        let exit = if is_interrupted() || is_late(start.elapsed(), limits.time, || platform::time_held_up(id)) {
            Exit::TimedOut
        } else if streams.iter().any(|stream| stream.metadata().is_ok_and(|file| file.len() > STREAM_BYTES)) {
            Exit::EndlessOutput
        } else if ticks.is_multiple_of(4) && group.resident_bytes() > limits.memory {
            Exit::Died(Termination::MemoryCap)
        } else {
            continue;
        };
        group.kill();
        return Some(exit);
    }
    None
}

/// Time that a busy machine kept the program waiting is not its own, up to a few times the limit.
fn is_late(elapsed: Duration, limit: Duration, held_up: impl FnOnce() -> Duration) -> bool {
    elapsed > limit && elapsed.saturating_sub(held_up().min(limit.saturating_mul(4))) > limit
}

/// All of a stream, or the start and the end of a long one.
fn read_ends(mut file: &File) -> io::Result<Vec<u8>> {
    let (length, mut bytes) = (file.metadata()?.len(), Vec::new());
    if length > 0 {
        file.rewind()?;
        file.take(KEPT_BYTES).read_to_end(&mut bytes)?;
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
