//! Our own tracer: it stops a program at its first fatal signal, and walks that thread's stack.

mod image;
mod stack;
mod trace;

use std::io;
use std::process::Command;

use crate::process::{self, Finished, Limits};

pub const IS_THERE: bool = true;

/// Fails where the system allows no tracing. The frames are written as a debugger writes them.
pub fn run(mut command: Command, limits: Limits) -> io::Result<Finished> {
    trace::prepare(&mut command);
    let mut frames = Vec::new();
    let mut run = || {
        let mut at_crash = |thread, registers| frames = stack::frames(thread, registers);
        process::run_attended(&mut command, limits, |child| trace::follow(child, &mut at_crash))
    };
    // A new thread has no other children to wait for, and its end releases whatever it still traces.
    let mut finished = std::thread::scope(|scope| scope.spawn(&mut run).join())
        .unwrap_or_else(|_| Err(io::Error::other("the tracer panicked")))?;
    let lines =
        frames.iter().enumerate().map(|(index, name)| format!("#{index} {}\n", name.as_deref().unwrap_or("??")));
    finished.stderr.extend(format!("\nreceived signal\n{}", lines.collect::<String>()).bytes());
    Ok(finished)
}
