//! The commands that build someone's shaders: one that is pasted, a file with one a line, or a `compile_commands.json`.

use std::path::{Path, PathBuf};

use hlslsmith_hlsl::flags::{self, Argument, DXC, Role};
use hlslsmith_hlsl::options::Vulkan;
use hlslsmith_hlsl::source;
use serde::Deserialize;

use super::template::read_arguments;
use super::{Descriptor, dxil, pasted};
use crate::model::{Error, Level};
use crate::system::files::folder_of;
use crate::system::shell::Shell;
use crate::system::tools::Tool;

/// What one command compiles, with what and how.
#[derive(Clone, Debug, PartialEq)]
pub struct Compile {
    pub file: Option<PathBuf>,
    /// As `--target` would name its program.
    pub target: String,
    /// In DXC's spelling, for any target.
    pub flags: Vec<String>,
    /// For its own program alone.
    pub own_flags: Vec<String>,
}

#[derive(Deserialize)]
struct Entry {
    directory: PathBuf,
    command: Option<String>,
    arguments: Option<Vec<String>>,
}

impl Compile {
    /// `words` are run in `folder`. `None` if they call no shader compiler.
    pub fn read(words: &[String], folder: &Path) -> Option<Compile> {
        // A launcher may come first, and a redirection last.
        let start = words
            .iter()
            .position(|word| pasted::compiler_named(word).is_some())
            .filter(|&at| !words[..at].iter().any(|word| word.starts_with("-T")))
            .unwrap_or(0);
        let end = words.iter().skip(start).take_while(|word| !pattern!(r"^(\d?>|\||&&|;)").is_match(word)).count();
        let (program, words) = words[start..start + end].split_first()?;
        let like = pasted::compiler_named(program).unwrap_or(Descriptor::STANDARD);
        let arguments = read_arguments(&pasted::with_response_files(words, folder), like);
        let has = |test: &dyn Fn(&Argument) -> bool| arguments.iter().any(test);
        // Clang compiles other languages too.
        let is_for_shaders = like.tool().is_some_and(|tool| [Tool::Slang, Tool::Glslang].contains(&tool));
        if !is_for_shaders && !has(&|argument| argument.name == "-T") {
            return None;
        }
        let is_dxc = like.name == Descriptor::STANDARD.name;
        let kind = if is_dxc && !(like.command_line.makes_spirv)(&arguments) { dxil::DXC.name } else { like.name };
        let path = if Path::new(program).components().count() > 1 {
            folder.join(program)
        } else {
            which::which(program).unwrap_or(program.into())
        };
        let mut compile = Compile {
            file: None,
            target: format!("{kind}={}", path.display()),
            flags: Vec::new(),
            own_flags: Vec::new(),
        };
        arguments.iter().for_each(|argument| compile.take(argument, folder));
        // These defaults of DXC's differ from ours.
        compile.flags.extend(
            (is_dxc && !has(&|it| matches!(it.role(), Some(Role::Level)) || it.name == "-Oconfig="))
                .then(|| Level::O3.flag().into()),
        );
        compile.flags.extend(
            (kind == Descriptor::STANDARD.name && !has(&|it| it.name == Vulkan::FLAG)).then(|| Vulkan::V1_0.flag()),
        );
        Some(compile)
    }

    fn take(&mut self, argument: &Argument, folder: &Path) {
        let is_dxcs =
            flags::parse(&argument.words(), &[DXC]).is_ok_and(|read| read.len() == 1 && read[0].flag.is_some());
        match argument.role() {
            None if !argument.name.starts_with('-')
                && (self.file.is_none() || folder.join(&argument.name).is_file()) =>
            {
                self.file = Some(folder.join(&argument.name));
            }
            Some(Role::Synonym(meaning)) if let Some(words) = meaning(argument.value()) => {
                self.flags.extend(words.split(' ').map(String::from))
            }
            Some(role) if role.names_output() || matches!(role, Role::NoModule) || argument.name == "-spirv" => {}
            Some(Role::Modelled) if argument.name == "-I" => {
                self.flags.extend(argument.with_value(folder.join(argument.value()).to_string_lossy()))
            }
            Some(role) if role.is_inert() && is_dxcs => self.flags.extend(argument.words()),
            // Each target says for itself that it makes SPIR-V.
            Some(Role::Synonym(_)) => {}
            _ => self.own_flags.extend(argument.words()),
        }
    }

    /// Those that compile a file. Paths in a list of lines start from the current folder, or else from the list's.
    pub fn read_all(path: &Path) -> Result<Vec<Compile>, Error> {
        let (text, name) = (source::read_text(path).map_err(Error::failed)?, path.display());
        let split = |line: &str, place: String| {
            Shell::HERE.split(line).ok_or_else(|| Error::Failed(format!("{place}: a quote is left open")))
        };
        let mut all = Vec::new();
        if text.trim_start().starts_with('[') {
            let entries: Vec<Entry> =
                serde_json::from_str(&text).map_err(|error| Error::Failed(format!("{name}: {error}")))?;
            for (number, entry) in (1..).zip(entries) {
                let words = entry
                    .arguments
                    .map_or_else(|| split(&entry.command.unwrap_or_default(), format!("{name}, entry {number}")), Ok)?;
                all.extend(Compile::read(&words, &folder_of(path).join(entry.directory)));
            }
        } else {
            for (number, line) in (1..)
                .zip(text.replace("\\\r\n", " ").replace("\\\n", " ").lines())
                .filter(|(_, line)| !line.trim_start().starts_with('#'))
            {
                let words = split(line, format!("{name}:{number}"))?;
                let within = if let [cd, folder, and, ..] = &words[..]
                    && cd == "cd"
                    && and == "&&"
                {
                    Path::new(folder)
                } else {
                    Path::new("")
                };
                let readings = [within, &folder_of(path).join(within)].map(|folder| Compile::read(&words, folder));
                all.extend(
                    readings.into_iter().flatten().min_by_key(|one| !one.file.as_deref().is_some_and(Path::is_file)),
                );
            }
        }
        all.retain(|one| one.file.is_some());
        Ok(all)
    }
}
