//! Our own tracer: it stops a program at its first fatal signal to walk that thread's stack, or at its end to read its
//! coverage.

mod counters;
mod image;
mod maps;
mod stack;
mod trace;

use std::io;
use std::process::Command;
use std::sync::LazyLock;
use std::time::Duration;

pub use self::counters::Counters;
use self::trace::Watch;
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

/// The stack at the first fatal signal; empty if there is none.
pub fn run(command: Command, limits: Limits) -> io::Result<Vec<Frame>> {
    let mut symbols = Vec::new();
    traced(command, limits, |group| {
        trace::follow(group, Watch::Crash(&mut |thread, registers| symbols = stack::symbols(thread, registers)))
    })?;
    Ok(backtrace::named(symbols.iter().flatten().map(String::as_str)))
}

/// As [`process::run`], with the edges that the program and its children reach.
pub fn run_counting(mut command: Command, limits: Limits) -> io::Result<(Finished, Edges)> {
    // LeakSanitizer traces its own process, and fails if another does.
    command.env("LSAN_OPTIONS", "detect_leaks=0");
    let mut edges = Edges::default();
    let mut at_exit =
        |thread| Counters::of(thread as u32).and_then(|it| it.read()).iter().for_each(|it| edges.merge(it));
    let finished = traced(command, limits, |group| trace::follow(group, Watch::Exits(&mut at_exit)))?;
    Ok((finished, edges))
}

fn traced(
    mut command: Command,
    limits: Limits,
    attend: impl FnOnce(&Group) -> io::Result<()> + Send,
) -> io::Result<Finished> {
    trace::prepare(&mut command);
    // A new thread has no other children to wait for, and its end releases whatever it still traces.
    std::thread::scope(|scope| scope.spawn(|| process::run_attended(command, Start::Plain, limits, attend)).join())
        .unwrap_or_else(|_| Err(io::Error::other("the tracer panicked")))
}
