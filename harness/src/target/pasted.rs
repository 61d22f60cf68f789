//! A command line as its user ran it, made fit to run on any shader without touching the user's files.

use std::path::{Path, PathBuf};
use std::process::Command;

use hlslsmith_hlsl::flags::{Argument, Role};

use super::descriptor::{self, CommandLine};
use super::executable::{Executable, scratch};
use super::template::read_arguments;
use super::{Descriptor, Target, Template};
use crate::model::Error;
use crate::system::files::{folder_of, is_same_file};
use crate::system::shell::Shell;

pub struct Pasted {
    program: String,
    file: PathBuf,
    /// The compiler that the program's name shows it to be.
    like: &'static Descriptor,
    /// The compiler whose command line it has.
    style: &'static Descriptor,
    arguments: Vec<Argument>,
}

/// A command that only preprocesses.
pub(crate) struct Preprocessor {
    pub command: Command,
    /// It prints the text, and writes no file.
    pub prints: bool,
}

impl Pasted {
    /// `command` must name `file`.
    pub fn new(command: &[String], file: &Path) -> Result<Pasted, Error> {
        let (program, words) = command.split_first().ok_or_else(|| Error::failed("the command is empty"))?;
        let like = compiler_named(program).unwrap_or(&descriptor::UNKNOWN);
        let words = with_response_files(words, Path::new(""));
        let arguments = read_arguments(&words, like);
        let looks_standard = arguments.iter().any(|argument| ["-T", "-spirv"].contains(&argument.name.as_str()));
        let style = if !like.is_known() && looks_standard { Descriptor::STANDARD } else { like };
        let pasted = Pasted { program: program.clone(), file: file.into(), like, style, arguments };
        match pasted.arguments.iter().flat_map(|argument| &argument.written).any(|word| pasted.is_file(word)) {
            true => Ok(pasted),
            false => Err(Error::Failed(format!("the command does not name `{}`", file.display()))),
        }
    }

    fn is_file(&self, word: &str) -> bool {
        is_same_file(Path::new(word), &self.file)
    }

    /// Whether the argument with this index is a file to write. Before 1.7, DXC took one straight after `-P`.
    fn follows_preprocess_flag(&self, index: usize) -> bool {
        let Argument { name, flag, .. } = &self.arguments[index];
        let previous = index.checked_sub(1).map(|previous| self.arguments[previous].name.as_str());
        matches!(previous, Some("-P" | "-Po")) && flag.is_none() && !name.starts_with('-') && !self.is_file(name)
    }

    /// The target that runs the command with each case in the place of the file, and with its outputs in a scratch folder.
    pub fn target(&self) -> Result<impl Target + use<>, Error> {
        let line = &self.style.command_line;
        let is_spirv = !self.like.is_known() || (line.makes_spirv)(&self.arguments);
        let module = if is_spirv { "{output}".to_owned() } else { scratch("case.out") };
        let mut words = vec![self.program.clone()];
        for (index, argument) in self.arguments.iter().enumerate() {
            let elsewhere = scratch(&format!("output-{index}"));
            words.extend(match argument.role() {
                Some(Role::Module) => argument.with_value(&module),
                Some(Role::Output) => argument.with_value(elsewhere),
                // The diagnostics are how a failure is recognised.
                Some(Role::ErrorFile) => Vec::new(),
                _ if self.follows_preprocess_flag(index) => vec![elsewhere],
                _ => argument
                    .written
                    .iter()
                    .map(|word| if self.is_file(word) { "{input}" } else { word }.into())
                    .collect(),
            });
        }
        let names_module = self.arguments.iter().any(|argument| matches!(argument.role(), Some(Role::Module)));
        let wants_module = !names_module && (self.like.is_known() || (line.makes_spirv)(&self.arguments));
        words.extend(
            line.module_flag.filter(|_| wants_module).into_iter().flat_map(|flag| [flag.into(), module.clone()]),
        );
        let has_includes = hlslsmith_hlsl::source::read_text(&self.file).is_ok_and(|text| text.contains("include"));
        if self.like.is_known() && has_includes {
            words.push(format!("-I{}", folder_of(&self.file).display()));
        }
        let name = Path::new(&self.program).file_stem().unwrap_or_default().to_string_lossy();
        Template::pasted(&name, &words, self.like).map_err(Error::Failed)
    }

    /// The ways in which the command may preprocess its file into `text`, to be tried in turn.
    pub(crate) fn preprocessors(&self, text: &Path) -> Result<Vec<Preprocessor>, Error> {
        let line = &self.style.command_line;
        let program = Executable::of_command("", &self.program, None, None).map_err(Error::Failed)?.path;
        let is_kept = |&(index, argument): &(usize, &Argument)| {
            !argument.role().is_some_and(|role| role.names_output() || matches!(role, Role::NoModule))
                && !line.not_with_preprocess.contains(&argument.name.as_str())
                && !self.follows_preprocess_flag(index)
        };
        let preprocessor = |recipe: &&[&str]| {
            let mut command = Command::new(&program);
            command.args(self.arguments.iter().enumerate().filter(is_kept).flat_map(|(_, argument)| &argument.written));
            command.args(
                recipe.iter().map(|&word| if word == CommandLine::TEXT { text.as_os_str() } else { word.as_ref() }),
            );
            Preprocessor { command, prints: !recipe.contains(&CommandLine::TEXT) }
        };
        Ok((line.preprocess)(&self.arguments).iter().map(preprocessor).collect())
    }
}

/// The compiler that the name of a program shows it to be.
pub(super) fn compiler_named(program: &str) -> Option<&'static Descriptor> {
    let name = Path::new(program).file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    Descriptor::ALL.into_iter().find(|one| one.tool().is_some_and(|tool| name.starts_with(tool.program())))
}

/// With the words in the file that each `@FILE` names, among which may be outputs.
pub(super) fn with_response_files(words: &[String], folder: &Path) -> Vec<String> {
    let read =
        |word: &str| Shell::HERE.split(&hlslsmith_hlsl::source::read_text(&folder.join(word.strip_prefix('@')?)).ok()?);
    words.iter().flat_map(|word| read(word).unwrap_or_else(|| vec![word.clone()])).collect()
}
