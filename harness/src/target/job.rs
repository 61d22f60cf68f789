//! One run of a compiler, and how it ended.

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use hlslsmith_compiler::Levels;
use hlslsmith_hlsl::options::Options;
use hlslsmith_hlsl::program::Program;
use hlslsmith_hlsl::source::Sources;

use super::DecodedIncludes;
use crate::model::{Edges, Frame, Hang, Level, Termination};
use crate::system::process::Limits;

#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Job<'a> {
    /// The shader, in the target's dialect. Diagnostics should call it `case.hlsl`, as in `case.hlsl:5:3: error: ...`.
    pub source: &'a str,
    /// The folder that its `#include`s are relative to, if it came from a file.
    pub folder: Option<&'a Path>,
    /// The stage, the entry point, and what the flags that change the meaning add up to.
    pub options: &'a Options,
    /// As `-T` takes it: `cs_6_6`.
    pub profile: &'a str,
    /// The flags that `options` do not cover.
    pub flags: &'a [String],
    pub level: Level,
    pub timeout: Duration,
    pub(crate) memory: u64,
    /// The checked shader, where it is well-formed.
    pub(crate) program: Option<&'a Program>,
    /// Those of `program`.
    pub(crate) sources: Option<&'a Sources>,
    pub(crate) includes: Option<&'a DecodedIncludes>,
    /// What the built-in compiler keeps of `program` from one level to the next.
    pub(crate) levels: &'a Mutex<Levels>,
    /// Run the compiler under a debugger, for nothing but [`Compilation::frames`].
    pub(crate) debug: bool,
    /// A variable to set to 1 in the compiler's environment.
    pub(crate) switch: Option<&'static str>,
    /// A long-lived worker may stand in for the compiler's own command.
    pub(crate) allows_worker: bool,
    /// The module is wanted even if it is invalid, and what the compiler's own validator says of it is not.
    pub(crate) skips_validator: bool,
    /// Fill in [`Compilation::edges`].
    pub(crate) counts_edges: bool,
}

impl Job<'_> {
    /// `-D` and `-I`, which every compiler spells alike.
    pub(super) fn preprocessor_flags(&self) -> Vec<String> {
        let defines = self.options.defines.iter().map(|(name, text)| format!("-D{name}={text}"));
        let own_folder = self.folder.filter(|_| self.source.contains("include"));
        let mut folders: Vec<PathBuf> =
            own_folder.map(Into::into).into_iter().chain(self.options.include_dirs.clone()).collect();
        if let Some(includes) = self.includes {
            folders = includes.search_path(folders);
        }
        defines.chain(folders.iter().map(|folder| format!("-I{}", folder.display()))).collect()
    }

    pub(super) fn limits(&self) -> Limits {
        Limits { time: self.timeout, memory: self.memory }
    }

    /// The stage that the profile names, as in `cs`.
    pub(super) fn stage_prefix(&self) -> &str {
        self.profile.split('_').next().unwrap_or_default()
    }
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Compilation {
    pub ending: Ending,
    /// What it printed.
    pub output: String,
    /// The command, for reports. The word `&&` separates several.
    pub command: Vec<String>,
    /// What a debugger or a tracer saw of a crash.
    pub(crate) frames: Vec<Frame>,
    pub(crate) edges: Edges,
    pub(crate) is_from_worker: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// It claims success, with these bytes.
    Module(Vec<u8>),
    /// It reports an error in the shader.
    Refused,
    /// Its own validator refused the module that it made, which is here if it could be had.
    SelfInvalid(Option<Vec<u8>>),
    /// It says that it lacks the named construct, and is believed.
    Lacks(String),
    /// It died, or reported an internal error.
    Crashed(Termination),
    Hung(Hang),
    /// It could not be run, through no fault of its own.
    NotRun(String),
}

impl Compilation {
    pub fn new(ending: Ending, output: impl Into<String>) -> Self {
        Compilation {
            ending,
            output: output.into(),
            command: Vec::new(),
            frames: Vec::new(),
            edges: Edges::default(),
            is_from_worker: false,
        }
    }

    pub fn module(words: &[u32]) -> Self {
        Self::new(Ending::Module(words.iter().map(|word| word.to_le_bytes()).collect::<Vec<_>>().into_flattened()), "")
    }

    pub fn refused(diagnostics: impl Into<String>) -> Self {
        Self::new(Ending::Refused, diagnostics)
    }
}
