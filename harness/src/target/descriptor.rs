//! All that is known about one compiler, as data. A new compiler is a file with a descriptor, and a row in
//! [`Descriptor::ALL`].

use std::path::Path;
use std::sync::{Arc, LazyLock};

use hlslsmith_hlsl::flags::{Argument, Flag};

use super::dialect::Dialect;
use super::{Builtin, Executable, Target, builtin, clang, dxc, dxil, glslang, slang, spirv_opt};
use crate::diagnose::{Output, Phrases, Vocabulary};
use crate::model::{Artifact, Frame};
use crate::system::tools::Tool;

#[derive(Clone, Copy)]
pub struct Descriptor {
    /// As `--target` and `kind` take it. Empty for a compiler that we know nothing of.
    pub name: &'static str,
    pub artifact: Artifact,
    /// Its program, and what makes a target of a build of that.
    pub(super) program: Option<(Tool, Open)>,
    pub(crate) dialect: Dialect,
    pub(super) command_line: CommandLine,
    pub(super) phrases: Phrases,
    /// Whether a function is a helper, in which the crashes of one bug land now here and now there.
    pub(crate) is_helper: fn(&Frame) -> bool,
    /// What the internal error in this output has in common with the others that the same bug gives.
    pub(crate) family: fn(output: &str) -> Option<&'static str>,
    /// It shares no code with hlslsmith, so that its word on the reference counts.
    pub(crate) is_independent: bool,
    pub(crate) tracker: Tracker,
    pub(crate) explorer: Option<Explorer>,
    pub(crate) lit: Option<Lit>,
    /// The flag without which it writes no module that its own validator refuses.
    pub(crate) unvalidated: Option<&'static str>,
}

type Open = fn(Executable) -> Arc<dyn Target>;

#[derive(Clone, Copy)]
pub(super) struct CommandLine {
    /// Its flags that DXC lacks, or gives another meaning.
    pub flags: &'static [Flag],
    /// The flag that names the file for the module.
    pub module_flag: Option<&'static str>,
    pub makes_spirv: fn(&[Argument]) -> bool,
    /// Ways to make a command only preprocess, to be tried in turn. [`CommandLine::TEXT`] stands for the file that gets
    /// the text. Without it, the text is printed.
    pub preprocess: fn(&[Argument]) -> &'static [&'static [&'static str]],
    /// The flags that it does not take together with those.
    pub not_with_preprocess: &'static [&'static str],
}

impl CommandLine {
    pub const TEXT: &str = "{text}";
    pub const UNKNOWN: CommandLine = CommandLine {
        flags: &[],
        module_flag: None,
        makes_spirv: |_| true,
        preprocess: |_| &[],
        not_with_preprocess: &[],
    };
}

/// How a project wants its bug reports.
#[derive(Clone, Copy)]
pub(crate) struct Tracker {
    /// What it calls its compiler.
    pub compiler: &'static str,
    /// What its titles start with.
    pub tags: &'static str,
    /// Its headings for the description, the steps, the expected and the actual behaviour, and the environment.
    pub headings: [&'static str; 5],
    /// What one should know before filing there.
    pub caveat: Option<&'static str>,
}

impl Tracker {
    pub(super) const fn usual(compiler: &'static str, tags: &'static str) -> Tracker {
        let headings = ["Description", "Steps to Reproduce", "Expected Behavior", "Actual Behavior", "Environment"];
        Tracker { compiler, tags, headings, caveat: None }
    }
}

/// Its newest build on Compiler Explorer.
#[derive(Clone, Copy)]
pub(crate) struct Explorer {
    pub language: &'static str,
    pub id: &'static str,
    /// The runs of words in our command that the site supplies itself.
    pub supplied: &'static [&'static [&'static str]],
}

/// How its project's tests for `lit` call it.
#[derive(Clone, Copy)]
pub(crate) struct Lit {
    /// The substitution that stands for the compiler.
    pub program: &'static str,
    /// The runs of words in our command that a test leaves out.
    pub supplied: &'static [&'static [&'static str]],
    /// It prints a module with the names that `spirv-dis` gives to ids.
    pub names_ids: bool,
}

pub(super) const UNKNOWN: Descriptor = Descriptor {
    name: "",
    artifact: Artifact::SpirV,
    program: None,
    dialect: Dialect::PLAIN,
    command_line: CommandLine::UNKNOWN,
    phrases: Phrases::NONE,
    is_helper: |_| false,
    family: |_| None,
    is_independent: true,
    tracker: Tracker::usual("The compiler", ""),
    explorer: None,
    lit: None,
    unvalidated: None,
};

impl Descriptor {
    pub const ALL: [&Descriptor; 8] = [
        &builtin::DESCRIPTOR,
        &dxc::DESCRIPTOR,
        &clang::DESCRIPTOR,
        &slang::DESCRIPTOR,
        &glslang::DESCRIPTOR,
        &spirv_opt::DESCRIPTOR,
        &dxil::DXC,
        &dxil::CLANG,
    ];

    /// The compiler that defines HLSL in practice, and that others are compared with.
    pub(crate) const STANDARD: &Descriptor = &dxc::DESCRIPTOR;

    pub fn named(name: &str) -> Option<&'static Descriptor> {
        Self::ALL.into_iter().find(|descriptor| descriptor.name == name)
    }

    /// For the kind of a finding, which may be any name.
    pub(crate) fn of_kind(kind: &str) -> &'static Descriptor {
        Self::named(kind).unwrap_or(&UNKNOWN)
    }

    pub(crate) fn is_known(&self) -> bool {
        !self.name.is_empty()
    }

    /// Whether `other` is another back end of the same program.
    pub(crate) fn is_sibling_of(&self, other: &Descriptor) -> bool {
        self.tool().is_some() && self.tool() == other.tool() && self.artifact != other.artifact
    }

    pub fn tool(&self) -> Option<Tool> {
        self.program.map(|(tool, _)| tool)
    }

    /// The build at `path`, or else the one that is installed, under the user's `name` for it.
    pub(crate) fn open(&self, name: &str, path: Option<&Path>) -> Result<Arc<dyn Target>, String> {
        match (self.program, path) {
            (Some((tool, open)), _) => {
                Executable::of_tool(name, tool, path).map(|executable| open(executable.making(self.artifact)))
            }
            (None, None) => Ok(Arc::new(Builtin)),
            (None, Some(_)) => Err(format!("`{}` is part of this program, and takes no path", self.name)),
        }
    }
}

impl std::fmt::Debug for Descriptor {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name)
    }
}

/// What any target `printed` about `shader`. It is read with the phrases of all compilers, since a target may wrap any
/// of them, and they embed each other's libraries.
pub(crate) fn read_output<'a>(printed: &'a str, shader: &'a str) -> Output<'a> {
    static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| Vocabulary::new(Descriptor::ALL.map(|one| one.phrases)));
    Output::new(printed, shader, &VOCABULARY)
}
