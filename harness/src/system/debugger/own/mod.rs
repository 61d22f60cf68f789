//! Our own tracer: it stops a program at its first fatal signal to walk that thread's stack, or at its end to read its
//! coverage.

mod counters;
mod fork;
mod image;
mod maps;
mod stack;
mod trace;

use std::io;
use std::process::Command;
use std::sync::LazyLock;
use std::time::Duration;

pub use self::counters::Counters;
pub use self::fork::run_forked;
use self::trace::{Hold, Watch};
use crate::model::{Edges, Frame};
use crate::system::backtrace;
use crate::system::group::{Group, Start};
use crate::system::process::{self, Finished, Limits};

/// Containers and hardened systems may forbid tracing.
pub fn is_allowed() -> bool {
    static IS_ALLOWED: LazyLock<bool> = LazyLock::new(|| {
        let mut command = Command::new("/bin/sh");
        command.args(["-c", ":"]);
        run(command, Limits::of_time(Duration::from_secs(10))).is_ok()
    });
    *IS_ALLOWED
}

/// The stack at the first fatal signal, where the program is killed; empty if there is none.
pub fn run(mut command: Command, limits: Limits) -> io::Result<Vec<Frame>> {
    trace::prepare(&mut command);
    let mut frames = Vec::new();
    traced(command, limits, |group| {
        frames = follow_to_crash(group.id(), Hold::Prepared, || group.kill())?;
        Ok(())
    })?;
    Ok(frames)
}

/// As [`process::run`], with the stack at the first fatal signal. That is empty where the tracer came too late.
pub fn run_watched(command: Command, limits: Limits) -> io::Result<(Finished, Vec<Frame>)> {
    let mut frames = Vec::new();
    let finished = traced(command, limits, |group| {
        frames = watch(group.id())?;
        group.await_exit()
    })?;
    Ok((finished, frames))
}

/// Follows a running child to its end, if it can be traced.
fn watch(child: u32) -> io::Result<Vec<Frame>> {
    if trace::seize(child as libc::pid_t) { follow_to_crash(child, Hold::Seized, || {}) } else { Ok(Vec::new()) }
}

fn follow_to_crash(first: u32, hold: Hold, then: impl Fn()) -> io::Result<Vec<Frame>> {
    let mut symbols = Vec::new();
    let mut at_crash = |thread, registers| {
        symbols = stack::symbols(thread, registers);
        then();
    };
    trace::follow(first as libc::pid_t, hold, Watch::Crash(&mut at_crash))?;
    Ok(backtrace::named(symbols.iter().flatten().map(String::as_str)))
}

/// As [`process::run`], with the edges that the program and its children reach.
pub fn run_counting(mut command: Command, limits: Limits) -> io::Result<(Finished, Edges)> {
    // LeakSanitizer traces its own process, and fails if another does.
    command.env("LSAN_OPTIONS", "detect_leaks=0");
    trace::prepare(&mut command);
    let mut edges = Edges::default();
    let mut at_exit =
        |thread| Counters::of(thread as u32).and_then(|it| it.read()).iter().for_each(|it| edges.merge(it));
    let finished = traced(command, limits, |group| {
        trace::follow(group.id() as libc::pid_t, Hold::Prepared, Watch::Exits(&mut at_exit))
    })?;
    Ok((finished, edges))
}

fn traced(
    command: Command,
    limits: Limits,
    attend: impl FnOnce(&Group) -> io::Result<()> + Send,
) -> io::Result<Finished> {
    let run = || {
        trace::fix_addresses();
        process::run_attended(command, Start::Plain, limits, attend)
    };
    // A new thread has no other children to wait for, and its end releases whatever it still traces.
    std::thread::scope(|scope| scope.spawn(run).join()).unwrap_or_else(|_| Err(io::Error::other("the tracer panicked")))
}
