//! What every layer speaks of: verdicts, failures, evaluations, shards and errors.

mod case;
mod crash;
mod edges;
mod evaluation;
mod failure;
mod shard;
mod verdict;

pub use case::{Artifact, Form, Lineage};
pub use crash::{Cause, Crash, Frame, Site, Termination};
pub(crate) use edges::EdgeList;
pub use edges::Edges;
#[cfg(any(test, all(target_os = "linux", target_arch = "x86_64")))]
pub(crate) use edges::MapId;
pub use evaluation::{Blame, Confirmation, Evaluation, Excuse, Outcome, Refinement, Refusal, Stage, Symptom};
pub use failure::{Breach, Failure, Hang, Invalidity, Lapse};
pub use hlslsmith_compiler::OptLevel as Level;
pub use shard::Shard;
pub use verdict::{Standing, Verdict};

/// What every compiler calls the shader, and its module.
pub(crate) const SHADER: &str = "case.hlsl";
pub(crate) const MODULE: &str = "case.spv";
/// The file that makes a folder a finding.
pub(crate) const FINDING: &str = "finding.json";

/// Characters in a signature or a detail.
pub(crate) const LINE_LENGTH: usize = 240;

/// One line of bounded length.
pub(crate) fn one_line(text: &str) -> String {
    text.split_whitespace().flat_map(|word| [" ", word]).skip(1).flat_map(str::chars).take(LINE_LENGTH).collect()
}

/// Why there is no verdict. None of these is the fault of a case or a finding against a target.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A bad file, flag or configuration, a compiler that cannot be run, a full disk.
    #[error("{0}")]
    Failed(String),
    /// The files of this compiler changed, so the case was not evaluated.
    #[error("`{0}` was rebuilt while it was being tested")]
    Rebuilt(String),
    #[error("interrupted")]
    Interrupted,
}

impl Error {
    pub(crate) fn failed(message: impl std::fmt::Display) -> Error {
        Error::Failed(message.to_string())
    }

    pub(crate) fn io(what: impl std::fmt::Display, error: std::io::Error) -> Error {
        match error.kind() {
            std::io::ErrorKind::Interrupted => Error::Interrupted,
            _ => Error::Failed(format!("{what}: {error}")),
        }
    }
}
