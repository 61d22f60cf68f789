//! Lets workers stand in for a compiler's command, for as long as they give what the command gives.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};

use super::executable::Executable;
use super::{Compilation, Ending, Job, read_output};
use crate::model::{Edges, Termination};
use crate::system::debugger::Death;
use crate::system::process::without_escapes;
use crate::system::worker::{Crashed, Library, Question, Response, Workers};

/// One in this many of the workers' modules is compared with the command's, the first among them.
const CHECK_PERIOD: u32 = 100;

pub(super) struct Shortcut {
    workers: Option<Workers>,
    /// How many modules the workers have made.
    made: AtomicU32,
    /// Set for good once the workers have shown that they do not stand for the command.
    is_closed: AtomicBool,
}

impl Shortcut {
    pub fn new(library: Library, executable: &Executable) -> Self {
        Shortcut { workers: Workers::of(library, &executable.path), made: 0.into(), is_closed: false.into() }
    }

    /// `quick` compiles the job on a worker, and `plain` by the command.
    pub fn compile(
        &self,
        job: &Job<'_>,
        quick: impl FnOnce(&Workers) -> Option<Compilation>,
        plain: impl Fn() -> Compilation,
    ) -> Compilation {
        let is_fit = job.allows_worker && !job.source.contains("include") && !self.is_closed.load(Relaxed);
        let Some(workers) = self.workers.as_ref().filter(|_| is_fit) else { return plain() };
        let is_module = |compilation: &Compilation| matches!(compilation.ending, Ending::Module(_));
        // Until the workers have made a module, a crash may only mean that they cannot drive this library.
        let is_credible =
            |quick: &Compilation| !matches!(quick.ending, Ending::Crashed(_)) || self.made.load(Relaxed) > 0;
        match quick(workers).filter(is_credible) {
            Some(quick) if !is_module(&quick) || !self.made.fetch_add(1, Relaxed).is_multiple_of(CHECK_PERIOD) => quick,
            quick => {
                let (plain, again) = (plain(), plain);
                let is_unlike = match &quick {
                    Some(quick) => is_unlike(&quick.ending, &plain.ending, || again().ending),
                    None => is_module(&plain) && self.made.load(Relaxed) == 0,
                };
                self.is_closed.fetch_or(is_unlike, Relaxed);
                // The command has edges of its own, which no other case could reach.
                match quick.filter(|_| !is_unlike) {
                    Some(quick) => Compilation { edges: quick.edges, ..plain },
                    None => plain,
                }
            }
        }
    }
}

/// A module that holds its scratch path, as debug information does, differs even from the command's next one.
fn is_unlike(quick: &Ending, plain: &Ending, again: impl FnOnce() -> Ending) -> bool {
    quick != plain && again() == *plain
}

/// With the edges, if the job wants them.
pub(super) fn ask(workers: &Workers, question: &Question, job: &Job<'_>) -> Option<(Response, Edges)> {
    match job.counts_edges {
        true => workers.ask_counting(question, job.limits()),
        false => Some((workers.ask(question, job.limits())?, Edges::default())),
    }
}

/// What a worker's response means, where `command` would have given it. `None` where only the command can tell.
pub(super) fn compilation(
    response: Response,
    edges: Edges,
    job: &Job<'_>,
    command: Vec<String>,
) -> Option<Compilation> {
    let (ending, printed, frames) = match response {
        Err(Crashed { death: Death { termination: Termination::Killed(_), .. }, .. }) => return None,
        Err(Crashed { death, printed }) => (Ending::Crashed(death.termination), printed, death.frames),
        Ok(answer) => {
            let printed = without_escapes(&answer.diagnostics);
            let output = read_output(&printed, job.source);
            let ending = match answer.output {
                _ if output.unusable().is_some() => return None,
                Some(_) if output.reports_crash() => return None,
                Some(module) => Ending::Module(module),
                None if output.reports_crash() => Ending::Crashed(Termination::Status(1)),
                None if output.reports_invalid_module() => Ending::SelfInvalid(None),
                None => Ending::Refused,
            };
            (ending, printed, Vec::new())
        }
    };
    Some(Compilation { command, edges, frames, is_from_worker: true, ..Compilation::new(ending, printed) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_worker_is_not_blamed_for_a_module_that_the_command_cannot_repeat() {
        let unlike = |[quick, plain, again]: [u8; 3]| {
            is_unlike(&Ending::Module(vec![quick]), &Ending::Module(vec![plain]), || Ending::Module(vec![again]))
        };
        assert_eq!([[1, 1, 1], [2, 1, 1], [2, 1, 3]].map(unlike), [false, true, false]);
    }
}
