//! The compilers under test, behind one trait. A target only compiles and says how that ended; what that means for the
//! case is for [`crate::judge`] to say.

use std::path::Path;
use std::time::Duration;

pub use hlslsmith_compiler::OptLevel as Level;
use hlslsmith_hlsl::options::Options;

/// A compiler from HLSL to SPIR-V. Only the first two methods are needed; the defaults describe a compiler that gives
/// HLSL the meaning and the buffer layout that DXC documents.
pub trait Target: Send + Sync {
    /// What the user calls it, as in `--target`.
    fn name(&self) -> &str;

    /// Compiles one shader. A panic is taken as the compiler's crash.
    fn compile(&self, job: &Job<'_>) -> Compilation;

    /// The compiler that it is a build of. Findings of one kind, verdict and signature are one bug.
    fn kind(&self) -> &str {
        self.name()
    }

    /// The optimisation levels that each case is judged at, lowest first.
    fn levels(&self) -> Vec<Level> {
        vec![Level::O3]
    }
}

/// One run of a compiler.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Job<'a> {
    /// The shader, in the target's dialect. Diagnostics should call it `case.hlsl`, as in `case.hlsl:5:3: error: ...`.
    pub source: &'a str,
    /// The folder that its `#include`s are relative to, if it came from a file.
    pub folder: Option<&'a Path>,
    /// The stage, the entry point, and what the flags that change the meaning add up to.
    pub options: &'a Options,
    pub level: Level,
    pub timeout: Duration,
}

/// How a run of a compiler ended.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Compilation {
    pub ending: Ending,
    /// What it printed.
    pub output: String,
    /// The command, for reports.
    pub command: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// It claims success, with these bytes.
    Module(Vec<u8>),
    /// It reports an error in the shader.
    Refused,
    /// It made a module that its own validator refused.
    SelfInvalid,
    /// It died or reported an internal error. The text says how, such as `SIGSEGV`.
    Crashed(String),
    TimedOut,
    /// It could not be run, through no fault of its own.
    NotRun(String),
}

impl Compilation {
    pub fn new(ending: Ending, output: impl Into<String>) -> Self {
        Compilation { ending, output: output.into(), command: Vec::new() }
    }

    pub fn module(words: &[u32]) -> Self {
        Self::new(Ending::Module(words.iter().flat_map(|word| word.to_le_bytes()).collect()), "")
    }

    pub fn refused(diagnostics: impl Into<String>) -> Self {
        Self::new(Ending::Refused, diagnostics)
    }
}

/// Our own compiler, in this process.
pub struct Builtin;

impl Target for Builtin {
    fn name(&self) -> &str {
        "builtin"
    }

    fn compile(&self, _job: &Job<'_>) -> Compilation {
        Compilation::new(Ending::NotRun("not written yet".into()), "")
    }
}
