//! A shader and a test in, a smaller shader that passes the same test out.
//!
//! Tests are dear, so everything else is tried first. A candidate must be as sound as the original was: well-formed,
//! defined, or ill-formed in the same way. Only then is it tested, with as many steps taken at once as stay sound, and
//! never twice. The result depends on the shader, the test's answers and [`Settings::tests`], never on
//! [`Settings::jobs`].
//!
//! A pass (see `passes`) only lists steps. `search` finds which of them can be taken, and `schedule` which pass is next.
//! [`repairs`] and [`neighbours`] go the other way: they give the shaders that show what a small one needs to fail.
//!
//! The calling thread needs [`hlslsmith_hlsl::limits::STACK_BYTES`] of stack.

mod candidate;
mod draft;
mod header;
mod neighbours;
mod passes;
mod repairs;
mod schedule;
mod search;
mod tree;
mod trials;
mod weight;

use std::sync::atomic::AtomicBool;
use std::time::Instant;

use hlslsmith_hlsl::diagnostic::Diagnostic;

use hlslsmith_hlsl::options::Options;
use hlslsmith_hlsl::program::Program;
pub use neighbours::{Neighbour, evaluated, neighbours};
pub use repairs::{Aspect, Construct, Repair, Repaired, repairs, repairs_of};

/// What the test says of a candidate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    /// It shows the bug.
    Interesting,
    Boring,
    /// The test cannot be run any more.
    Stop,
}

/// Called with each new best text, and the name of the pass that made it.
pub type Progress<'a> = &'a dyn Fn(&str, &str);

#[derive(Clone, Default)]
pub struct Settings<'a> {
    /// The path of the file, for its includes.
    pub name: &'a str,
    /// What the shader means before its header is applied.
    pub options: Options,
    /// The options are only a guess, so other stages and 16-bit types are tried if the shader does not check.
    pub guess_options: bool,
    /// A defined shader must stay defined. It always must if it has `expect` lines.
    pub keep_defined: bool,
    /// A defined shader that changes its outputs must go on changing them, so that wrong code stays plain to see.
    pub keep_output: bool,
    /// The bug is not about the error that the header expects, so an ill-formed shader may become well-formed.
    pub may_mend: bool,
    /// Finds the errors that only show when a program is compiled, which `expect error at` may point to.
    pub back_end_error: Option<fn(&Program) -> Option<Diagnostic>>,
    /// Tests to run at once; 0 counts as 1.
    pub jobs: usize,
    /// The most candidates to judge. Those that several jobs test in vain are not counted.
    pub tests: Option<u32>,
    /// After this only the last step, which strips the names, is tested.
    pub deadline: Option<Instant>,
    pub stop: Option<&'a AtomicBool>,
    pub progress: Option<Progress<'a>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reduced {
    /// The original, or a text that the test found interesting.
    pub text: String,
    /// No pass can shrink it further; false where the budget ran out or the work was stopped.
    pub is_minimal: bool,
}

/// Shrinks `text`, which the caller knows to be interesting.
pub fn reduce(text: &str, test: &(dyn Fn(&str) -> Answer + Sync), settings: &Settings) -> Reduced {
    schedule::run(text, test, settings)
}
