//! Any compiler, by a command with placeholders. Each word is one argument: nothing passes through a shell.

use std::path::{Path, PathBuf};

use hlslsmith_hlsl::options::Options;

use super::executable::{Executable, scratch};
use super::{Compilation, Ending, Job, Kind, Level, MODULE, SHADER, Target, level_flag};
use crate::dialect::Dialect;
use crate::flags::dxc_flags;

pub(crate) struct Template {
    executable: Executable,
    arguments: Vec<String>,
    /// The compiler whose dialect it speaks.
    like: Option<Kind>,
    pub levels: Vec<Level>,
    /// Further files that are part of the build.
    pub files: Vec<PathBuf>,
    /// Whether success with no SPIR-V module is a fault, rather than a command that makes something else.
    pub(super) promises_module: bool,
}

impl Template {
    pub const PLACEHOLDERS: [&str; 7] =
        ["{input}", "{output}", "{profile}", "{stage}", "{entry}", "{level}", "{flags}"];

    /// The command runs in `folder`, or else here.
    pub fn new(name: &str, command: &[String], like: Option<Kind>, folder: Option<&Path>) -> Result<Self, String> {
        let (program, arguments) = command.split_first().ok_or("the command is empty")?;
        let executable = Executable::of_command(name, program, like.and_then(Kind::tool), folder)?;
        // A script that an interpreter runs is as much the compiler as the interpreter is.
        let script = arguments.first().map(|first| folder.unwrap_or(Path::new("")).join(first));
        let files = Vec::from_iter(script.filter(|path| path.is_file()));
        let has_levels = arguments.iter().any(|word| word.contains("{level}"));
        let levels = if has_levels { vec![Level::O0, Level::O3] } else { vec![Level::O3] };
        Ok(Template { executable, arguments: arguments.to_vec(), like, levels, files, promises_module: true })
    }

    fn has(&self, placeholder: &str) -> bool {
        self.arguments.iter().any(|word| word.contains(placeholder))
    }

    /// What the command means when it is told nothing.
    fn own_options(&self) -> Options {
        let mut flags = crate::flags::Flags::default();
        // Flags that are wrong here were refused when the judge read them.
        let _ = (flags.add_users(&self.own_flags(), self.dialect()), (self.dialect().adapt)(&mut flags.options));
        flags.options
    }

    /// What the job needs that the command has no placeholder for.
    fn unsaid(&self, job: &Job<'_>) -> Option<String> {
        let own = self.own_options();
        let own_flags = dxc_flags(&own);
        let flag = dxc_flags(job.options).into_iter().find(|flag| !own_flags.contains(flag));
        let flag = flag.filter(|_| !self.has("{flags}")).map(|flag| format!("no {{flags}} to pass `{flag}` by"));
        let is_staged = job.options.stage == own.stage || self.has("{profile}") || self.has("{stage}");
        flag.or_else(|| (!is_staged).then(|| "no {profile} or {stage} to choose the stage by".into()))
    }

    fn expand(&self, word: &str, job: &Job<'_>) -> Vec<String> {
        if word == "{flags}" {
            return [dxc_flags(job.options), job.preprocessor_flags(), job.flags.to_vec()].concat();
        }
        let (input, output) = (scratch(SHADER), scratch(MODULE));
        let values =
            [&*input, &output, job.profile, job.options.stage.name(), &job.options.entry, level_flag(job.level)];
        vec![Self::PLACEHOLDERS.iter().zip(values).fold(word.into(), |word, (name, value)| word.replace(name, value))]
    }
}

impl Target for Template {
    fn name(&self) -> &str {
        &self.executable.name
    }

    fn kind(&self) -> &str {
        self.like.map_or(self.name(), |kind| kind.name())
    }

    fn compile(&self, job: &Job<'_>) -> Compilation {
        if let Some(lack) = self.unsaid(job).filter(|_| self.promises_module) {
            return Compilation::new(Ending::Lacks(format!("the target's command has {lack}")), "");
        }
        let mut arguments: Vec<String> = self.arguments.iter().flat_map(|word| self.expand(word, job)).collect();
        if !self.has("{flags}") {
            arguments.extend_from_slice(job.flags);
        }
        let mut compilation = self.executable.compile(job, arguments);
        if matches!(&compilation.ending, Ending::Module(bytes) if !self.promises_module && bytes.is_empty()) {
            compilation.ending = Ending::Lacks("the command makes no SPIR-V module that we can find".into());
        }
        compilation
    }

    fn levels(&self) -> Vec<Level> {
        self.levels.clone()
    }

    fn version(&self) -> String {
        self.executable.version()
    }

    fn files(&self) -> Vec<PathBuf> {
        [self.executable.files(), self.files.clone()].concat()
    }

    fn identity(&self) -> String {
        self.arguments.join(" ")
    }

    fn dialect(&self) -> &Dialect {
        self.like.map_or(&Dialect::PLAIN, Kind::dialect)
    }

    /// The words that have a meaning in DXC's spelling, and the stage and entry point in those of glslang and Slang.
    fn own_flags(&self) -> Vec<String> {
        let mut flags = Vec::new();
        for (index, word) in self.arguments.iter().enumerate() {
            let next = self.arguments.get(index + 1).map_or("", String::as_str);
            let stage = [("vert", "vs_6_6"), ("frag", "ps_6_6"), ("pixel", "ps_6_6")];
            let profile = stage.into_iter().find(|(start, _)| next.starts_with(start));
            match word.as_str() {
                _ if word.contains('{') => {}
                "-S" | "-stage" => flags.extend(profile.into_iter().flat_map(|(_, name)| ["-T", name])),
                "-D" if self.like == Some(Kind::Glslang) => {}
                "-T" | "-E" | "-e" | "-entry" | "-HV" | "-D" | "-I" | "--target-env" if next.contains('{') => {}
                "-e" | "-entry" => flags.extend(["-E", next]),
                "-T" | "-E" | "-HV" | "-D" | "-I" | "--target-env" | "-auto-binding-space" => {
                    flags.extend([word, next])
                }
                _ if word.starts_with("-fvk-") && word.ends_with("-shift") => {
                    flags.extend(self.arguments.iter().skip(index).take(3).map(String::as_str));
                }
                _ if ["-D", "-I", "-Zp", "-fvk-", "-fspv-", "-enable-", "-matrix-", "--"]
                    .iter()
                    .any(|start| word.starts_with(start)) =>
                {
                    flags.push(word);
                }
                _ => {}
            }
        }
        flags.into_iter().map(String::from).collect()
    }
}
