//! Our own tracer: it stops a program at its first fatal signal, and walks that thread's stack.

mod image;
mod stack;
mod trace;

use std::io;
use std::process::Command;
use std::sync::LazyLock;
use std::time::Duration;

use crate::model::Frame;
use crate::system::backtrace;
use crate::system::process::{self, Limits};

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
pub fn run(mut command: Command, limits: Limits) -> io::Result<Vec<Frame>> {
    trace::prepare(&mut command);
    let mut symbols = Vec::new();
    let run = || {
        let mut at_crash = |thread, registers| symbols = stack::symbols(thread, registers);
        process::run_attended(command, limits, |group| trace::follow(group, &mut at_crash))
    };
    // A new thread has no other children to wait for, and its end releases whatever it still traces.
    std::thread::scope(|scope| scope.spawn(run).join())
        .unwrap_or_else(|_| Err(io::Error::other("the tracer panicked")))?;
    Ok(backtrace::named(symbols.iter().flatten().map(String::as_str)))
}
