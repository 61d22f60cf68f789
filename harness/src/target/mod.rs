//! The compilers under test, behind one trait. A target only compiles and says how that ended; what that means for the
//! case is for [`crate::judge`] to say.

mod builtin;
mod clang;
mod dxc;
mod executable;
mod glslang;
mod pasted;
mod shortcut;
mod slang;
mod spirv_opt;
mod template;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

pub use builtin::Builtin;
use hlslsmith_compiler::Levels;
pub use hlslsmith_compiler::OptLevel as Level;
use hlslsmith_hlsl::options::Options;
use hlslsmith_hlsl::program::Program;
pub use pasted::pasted;
use serde::{Deserialize, Serialize};
pub(crate) use template::Template;

use crate::dialect::Dialect;
use crate::process::Limits;
use crate::tools::Tool;
use crate::verdict::Blame;
use executable::Executable;

/// What every compiler calls the shader, and its module.
pub(crate) const SHADER: &str = "case.hlsl";
pub(crate) const MODULE: &str = "case.spv";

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

    /// One line that names its version.
    fn version(&self) -> String {
        String::new()
    }

    /// The files that make up this build: its program, then its libraries. None for a compiler in this process.
    fn files(&self) -> Vec<PathBuf> {
        Vec::new()
    }

    /// Whatever else than its files and flags decides what it does, such as a command line.
    fn identity(&self) -> String {
        String::new()
    }

    fn dialect(&self) -> &Dialect {
        &Dialect::PLAIN
    }

    /// Flags that it passes by itself, in DXC's spelling, so that the reference can follow them.
    fn own_flags(&self) -> Vec<String> {
        Vec::new()
    }

    /// For a tool that works on another compiler's module: that module. What is wrong there is not held against it.
    fn upstream(&self, _job: &Job<'_>) -> Option<Compilation> {
        None
    }

    /// Narrows down the cause of a failure of `job`, by compiling it in other ways. `trial` says what such a
    /// compilation shows.
    fn blame(&self, _job: &Job<'_>, _trial: &dyn Fn(Compilation) -> Trial) -> Blame {
        Blame::default()
    }

    /// A file beside the shader that the job's command needs.
    fn companion(&self, _job: &Job<'_>) -> Option<Companion> {
        None
    }

    /// Sentences that every report on this target must pass on.
    fn notes(&self) -> Vec<String> {
        Vec::new()
    }
}

/// A file that goes into a finding's folder and its report.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Companion {
    pub name: String,
    pub text: String,
}

/// What another way of compiling a failing case shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trial {
    /// The same failure.
    Fails,
    Passes,
    /// Something else, such as a refusal of the flags or a module that is not finished.
    Unclear,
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
    /// As `-T` takes it: `cs_6_6`.
    pub profile: &'a str,
    /// The flags that `options` do not cover.
    pub flags: &'a [String],
    pub level: Level,
    pub timeout: Duration,
    pub(crate) memory: u64,
    /// The checked shader, where it is well-formed.
    pub(crate) program: Option<&'a Program>,
    /// What the built-in compiler keeps of `program` from one level to the next.
    pub(crate) levels: &'a Mutex<Levels>,
    /// Run the compiler under a debugger, whose backtrace becomes the output.
    pub(crate) debug: bool,
    /// A variable to set to 1 in the compiler's environment.
    pub(crate) switch: Option<&'static str>,
    /// A long-lived worker may stand in for the compiler's own command.
    pub(crate) allows_worker: bool,
}

impl Job<'_> {
    /// `-D` and `-I`, which every compiler spells alike.
    fn preprocessor_flags(&self) -> Vec<String> {
        let defines = self.options.defines.iter().map(|(name, text)| format!("-D{name}={text}"));
        let own_folder = self.folder.filter(|_| self.source.contains("include"));
        let folders = own_folder.into_iter().chain(self.options.include_dirs.iter().map(PathBuf::as_path));
        defines.chain(folders.map(|folder| format!("-I{}", folder.display()))).collect()
    }

    fn limits(&self) -> Limits {
        Limits { time: self.timeout, memory: self.memory }
    }

    /// The stage that the profile names, as in `cs`.
    fn stage_prefix(&self) -> &str {
        self.profile.split('_').next().unwrap_or_default()
    }
}

pub(crate) fn level_flag(level: Level) -> &'static str {
    match level {
        Level::O0 => "-O0",
        Level::O1 => "-O1",
        Level::O2 => "-O2",
        Level::O3 => "-O3",
    }
}

/// The least count from 0 to `most` for which `fails` holds, given that it holds for `most` and for all in between.
fn first_failing(most: usize, fails: impl Fn(usize) -> bool) -> usize {
    (0..most).collect::<Vec<_>>().partition_point(|&count| !fails(count))
}

/// The compilers that need no configuration.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Builtin,
    Dxc,
    Clang,
    Slang,
    Glslang,
    SpirvOpt,
}

impl Kind {
    pub const ALL: [Kind; 6] = [Self::Builtin, Self::Dxc, Self::Clang, Self::Slang, Self::Glslang, Self::SpirvOpt];

    pub fn name(self) -> &'static str {
        match self {
            Self::Builtin => "builtin",
            Self::Dxc => "dxc",
            Self::Clang => "clang",
            Self::Slang => "slang",
            Self::Glslang => "glslang",
            Self::SpirvOpt => "spirv-opt",
        }
    }

    pub fn named(name: &str) -> Option<Kind> {
        Self::ALL.into_iter().find(|kind| kind.name() == name)
    }

    pub fn tool(self) -> Option<Tool> {
        match self {
            Self::Builtin => None,
            Self::Dxc => Some(Tool::Dxc),
            Self::Clang => Some(Tool::Clang),
            Self::Slang => Some(Tool::Slang),
            Self::Glslang => Some(Tool::Glslang),
            Self::SpirvOpt => Some(Tool::SpirvOpt),
        }
    }

    pub(crate) fn dialect(self) -> &'static Dialect {
        match self {
            Self::Builtin | Self::SpirvOpt => &Dialect::PLAIN,
            Self::Dxc => &dxc::DIALECT,
            Self::Clang => &clang::DIALECT,
            Self::Slang => &slang::DIALECT,
            Self::Glslang => &glslang::DIALECT,
        }
    }

    /// The build at `path`, or else the one that is installed, under the user's `name` for it.
    pub(crate) fn open(self, name: &str, path: Option<&Path>) -> Result<Arc<dyn Target>, String> {
        let Some(tool) = self.tool() else {
            let builtin = path.is_none().then(|| Arc::new(Builtin) as _);
            return builtin.ok_or_else(|| "`builtin` is part of this program, and takes no path".into());
        };
        let executable = Executable::of_tool(name, tool, path)?;
        Ok(match self {
            Self::Clang => Arc::new(clang::Clang::new(executable)),
            Self::Slang => Arc::new(slang::Slang::new(executable)),
            Self::Glslang => Arc::new(glslang::Glslang(executable)),
            Self::SpirvOpt => Arc::new(spirv_opt::SpirvOpt(executable)),
            Self::Dxc | Self::Builtin => Arc::new(dxc::Dxc::new(executable)),
        })
    }
}

/// How a run of a compiler ended.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Compilation {
    pub ending: Ending,
    /// What it printed.
    pub output: String,
    /// The command, for reports. The word `&&` separates several.
    pub command: Vec<String>,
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
    /// It died or reported an internal error. The text says how, such as `SIGSEGV`.
    Crashed(String),
    TimedOut,
    /// It printed without end.
    Flooded,
    /// It could not be run, through no fault of its own.
    NotRun(String),
}

impl Compilation {
    pub fn new(ending: Ending, output: impl Into<String>) -> Self {
        Compilation { ending, output: output.into(), command: Vec::new(), is_from_worker: false }
    }

    pub fn module(words: &[u32]) -> Self {
        Self::new(Ending::Module(words.iter().map(|word| word.to_le_bytes()).collect::<Vec<_>>().into_flattened()), "")
    }

    pub fn refused(diagnostics: impl Into<String>) -> Self {
        Self::new(Ending::Refused, diagnostics)
    }
}
