//! Any compiler, by a command with placeholders. Each word is one argument: nothing passes through a shell.

use std::path::{Path, PathBuf};

use hlslsmith_hlsl::flags::{self, Argument, DXC, Role};

use super::executable::{Executable, scratch};
use super::flags::{Flags, dxc_flags, for_artifact};
use super::{Compilation, Descriptor, Ending, Job, Target};
use crate::model::{Level, SHADER};

pub(crate) struct Template {
    executable: Executable,
    arguments: Vec<Argument>,
    /// The compiler whose dialect it speaks.
    like: &'static Descriptor,
    /// Whether success with no SPIR-V module is a fault, rather than a command that makes something else.
    promises_module: bool,
}

/// Reads the arguments of a command of this compiler. One that we know nothing of may have the flags of any.
pub(super) fn read_arguments(words: &[String], like: &Descriptor) -> Vec<Argument> {
    let tables: Vec<_> = match like.is_known() {
        true => vec![like.command_line.flags, DXC],
        false => [DXC].into_iter().chain(Descriptor::ALL.map(|one| one.command_line.flags)).collect(),
    };
    // A last word that looks like a flag without its value is the compiler's own affair.
    let end = (0..=words.len()).rev().find(|&end| flags::parse(&words[..end], &tables).is_ok()).unwrap_or(0);
    [flags::parse(&words[..end], &tables), flags::parse(&words[end..], &[])].into_iter().flatten().flatten().collect()
}

impl Template {
    pub const PLACEHOLDERS: [&str; 7] =
        ["{input}", "{output}", "{profile}", "{stage}", "{entry}", "{level}", "{flags}"];

    /// A command from the configuration, which runs in `folder`. `files` are further parts of the build.
    pub fn new(
        name: &str,
        command: &[String],
        like: &'static Descriptor,
        folder: &Path,
        files: impl Iterator<Item = PathBuf>,
    ) -> Result<Self, String> {
        let mut template = Template::open(name, command, like, Some(folder))?;
        let has_role = |argument: &Argument, is_it: fn(Role) -> bool| argument.role().is_some_and(is_it);
        let unfinished = template.arguments.iter().find(|it| has_role(it, |role| matches!(role, Role::NoModule)));
        if let Some(Argument { written, .. }) = unfinished.filter(|_| like.is_known()) {
            return Err(format!("{name}: `{}` cannot be used: it leaves no finished module to judge", written[0]));
        }
        // A warning is no bug, and an error must be seen.
        template.arguments.retain(|it| !has_role(it, |role| matches!(role, Role::WarningsAsErrors)));
        template.arguments.retain(|it| !(like.is_known() && has_role(it, |role| matches!(role, Role::ErrorFile))));
        template.executable.parts.extend(files);
        Ok(Template { promises_module: true, ..template })
    }

    /// A command that runs here, just as it is.
    pub(super) fn pasted(name: &str, command: &[String], like: &'static Descriptor) -> Result<Self, String> {
        Template::open(name, command, like, None)
    }

    fn open(name: &str, command: &[String], like: &'static Descriptor, folder: Option<&Path>) -> Result<Self, String> {
        let (program, words) = command.split_first().ok_or("the command is empty")?;
        let mut executable = Executable::of_command(name, program, like.tool(), folder)?.making(like.artifact);
        // A script that an interpreter runs is as much the compiler as the interpreter is.
        let script = words.first().map(|first| folder.unwrap_or(Path::new("")).join(first));
        executable.parts.extend(script.filter(|path| path.is_file()));
        Ok(Template { executable, arguments: read_arguments(words, like), like, promises_module: false })
    }

    fn words(&self) -> impl Iterator<Item = &String> {
        self.arguments.iter().flat_map(|argument| &argument.written)
    }

    fn has(&self, placeholder: &str) -> bool {
        self.words().any(|word| word.contains(placeholder))
    }

    /// What the job needs that the command has no placeholder for.
    fn unsaid(&self, job: &Job<'_>) -> Option<String> {
        let mut own = Flags::of_command(&self.arguments, self.like).options;
        (self.like.dialect.adapt)(&mut own).ok()?;
        let own_flags = dxc_flags(&own);
        let flag =
            for_artifact(dxc_flags(job.options), self.like.artifact).into_iter().find(|flag| !own_flags.contains(flag));
        let flag = flag.filter(|_| !self.has("{flags}")).map(|flag| format!("no {{flags}} to pass `{flag}` by"));
        let is_staged = job.options.stage == own.stage || self.has("{profile}") || self.has("{stage}");
        flag.or_else(|| (!is_staged).then(|| "no {profile} or {stage} to choose the stage by".into()))
    }

    fn expand(&self, word: &str, job: &Job<'_>) -> Vec<String> {
        if word == "{flags}" {
            return for_artifact(
                [dxc_flags(job.options), job.preprocessor_flags(), job.flags.to_vec()].concat(),
                self.like.artifact,
            );
        }
        let (input, output) = (scratch(SHADER), scratch(self.like.artifact.file()));
        let values = [&*input, &output, job.profile, job.options.stage.name(), &job.options.entry, job.level.flag()];
        vec![Self::PLACEHOLDERS.iter().zip(values).fold(word.into(), |word, (name, value)| word.replace(name, value))]
    }
}

impl Target for Template {
    fn name(&self) -> &str {
        &self.executable.name
    }

    fn compile(&self, job: &Job<'_>) -> Compilation {
        if let Some(lack) = self.unsaid(job).filter(|_| self.promises_module) {
            return Compilation::new(Ending::Lacks(format!("the target's command has {lack}")), "");
        }
        let mut arguments: Vec<String> = self.words().flat_map(|word| self.expand(word, job)).collect();
        if !self.has("{flags}") {
            arguments.extend_from_slice(job.flags);
        }
        let mut compilation = self.executable.compile(job, arguments);
        if matches!(&compilation.ending, Ending::Module(bytes) if !self.promises_module && bytes.is_empty()) {
            compilation.ending = Ending::Lacks("the command makes no SPIR-V module that we can find".into());
        }
        compilation
    }

    fn descriptor(&self) -> &'static Descriptor {
        self.like
    }

    fn executable(&self) -> Option<&Executable> {
        Some(&self.executable)
    }

    fn levels(&self) -> Vec<Level> {
        if self.has("{level}") { vec![Level::O0, Level::O3] } else { vec![Level::O3] }
    }

    fn own_arguments(&self) -> &[Argument] {
        &self.arguments
    }
}
