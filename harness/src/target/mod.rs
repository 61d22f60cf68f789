//! The compilers under test: a [`Descriptor`] of each, and the [`Target`] that runs a build of it. A target only compiles
//! and says how that ended.

mod builtin;
mod clang;
pub mod commands;
mod descriptor;
pub(crate) mod dialect;
mod dxc;
mod dxil;
mod executable;
pub mod flags;
mod glslang;
mod includes;
mod job;
mod pasted;
mod prelude;
mod shortcut;
mod slang;
mod spirv_opt;
mod template;
#[cfg(test)]
mod tests;

pub use builtin::Builtin;
pub use descriptor::Descriptor;
pub(crate) use descriptor::{Lit, read_output};
pub use dialect::environment;
pub use executable::Executable;
use hlslsmith_hlsl::flags::Argument;
pub use includes::possible_includes;
pub(crate) use includes::{DecodedIncludes, files_of};
pub use job::{Compilation, Ending, Job};
pub use pasted::Pasted;
use serde::{Deserialize, Serialize};
pub(crate) use template::Template;

use crate::model::{Blame, Level};

/// A build of a compiler of HLSL. Only the first two methods are needed; the defaults describe a compiler
/// in this process that gives HLSL the meaning and the buffer layout that DXC documents.
pub trait Target: Send + Sync {
    /// What the user calls it, as in `--target`.
    fn name(&self) -> &str;

    /// Compiles one shader. A panic is taken as the compiler's crash.
    fn compile(&self, job: &Job<'_>) -> Compilation;

    /// The compiler that it is a build of.
    fn descriptor(&self) -> &'static Descriptor {
        &descriptor::UNKNOWN
    }

    /// `None` for a compiler in this process.
    fn executable(&self) -> Option<&Executable> {
        None
    }

    /// The optimisation levels that each case is compiled at, lowest first.
    fn levels(&self) -> Vec<Level> {
        vec![Level::O3]
    }

    /// What it passes to the compiler whatever the job is, so that the reference can follow it.
    fn own_arguments(&self) -> &[Argument] {
        &[]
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
    /// Another failure: a module that no later pass is meant to mend.
    IsSpoiled,
    Passes,
    /// Something else, such as a refusal of the flags or a module that is not finished.
    Unclear,
}

impl Trial {
    /// Where this is the trial of a module that SPIRV-Tools has not worked on yet. Such a module need not be valid, so
    /// SPIRV-Tools is only blamed where it is right in every way.
    fn blame_before_spirv_tools(self) -> Blame {
        let component = match self {
            Trial::Fails | Trial::IsSpoiled => Some(Blame::FRONT_END),
            Trial::Passes => Some("SPIRV-Tools"),
            Trial::Unclear => None,
        };
        Blame { component: component.map(Into::into), ..Blame::default() }
    }
}

/// The least count from 0 to `most` for which `fails` holds, given that it holds for `most` and for all in between.
fn first_failing(most: usize, fails: impl Fn(usize) -> bool) -> usize {
    (0..most).collect::<Vec<_>>().partition_point(|&count| !fails(count))
}
