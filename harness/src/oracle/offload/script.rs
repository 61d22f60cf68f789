//! The outer form of a test: the sections that `split-file` cuts it into, and its `RUN` lines.

use hlslsmith_hlsl::flags::{self, DXC, Role};
use hlslsmith_hlsl::layout::LayoutRules;
use hlslsmith_hlsl::options::Options;

use super::Error;

pub struct Script {
    /// After as many empty lines as come before it in the test, as is the pipeline.
    pub shader: String,
    pub pipeline: String,
    /// Those of the compiler's flags that change the meaning.
    pub flags: Vec<String>,
    /// The rules by which the buffers are written down.
    pub layout: LayoutRules,
}

impl Script {
    pub fn parse(text: &str) -> Result<Script, Error> {
        let commands = commands(text);
        let (compile, run) = (only(&commands, "%dxc_target")?, only(&commands, "%offloader")?);
        let shader = section(text, &compile, ".hlsl")?;
        let flags = meaningful_flags(&compile[1..])?;
        // A test that also runs on DirectX must have its data in DirectX's layout, whatever DXC would do for Vulkan.
        let has = |key: &str, word: &str| directives(text, key).any(|line| line.split([',', ' ']).any(|w| w == word));
        let is_vulkan_only = has("REQUIRES:", "Vulkan") || has("UNSUPPORTED:", "DirectX");
        let layout = if is_vulkan_only { LayoutRules::Relaxed } else { LayoutRules::DirectX };
        let mut options = Options { layout, ..Options::default() };
        options.apply_flags(&flags).map_err(|error| Error::Unsupported(error.to_string()))?;
        Ok(Script { shader, pipeline: section(text, &run, ".yaml")?, flags, layout: options.layout })
    }
}

fn directives<'a>(text: &'a str, key: &'a str) -> impl Iterator<Item = &'a str> {
    text.lines().filter_map(move |line| line.trim_start().trim_start_matches(['#', '/', ';', ' ']).strip_prefix(key))
}

/// The `RUN` lines, with continued lines joined.
fn commands(text: &str) -> Vec<String> {
    let mut commands = Vec::new();
    let mut command = String::new();
    for line in directives(text, "RUN:").map(str::trim_end) {
        command += line.trim_end_matches('\\');
        if !line.ends_with('\\') {
            commands.push(std::mem::take(&mut command));
        }
    }
    commands
}

/// The words of the one command that runs `tool`, from the tool on.
fn only<'a>(commands: &'a [String], tool: &str) -> Result<Vec<&'a str>, Error> {
    let words = |command: &'a String| {
        let words = command.split_whitespace().skip_while(|word| !word.starts_with(tool));
        words.take_while(|word| !["|", ">", "2>&1", "&&", "%}"].contains(word)).collect::<Vec<_>>()
    };
    let mut found: Vec<_> = commands.iter().map(words).filter(|words| !words.is_empty()).collect();
    found.dedup();
    match found.len() {
        0 => Err(Error::Malformed(format!("no `RUN:` line runs `{tool}`"))),
        1 => Ok(found.remove(0)),
        _ => Err(Error::Unsupported(format!("several `RUN:` lines run `{tool}`"))),
    }
}

fn marker(line: &str) -> Option<&str> {
    Some(line.strip_prefix("#--- ").or_else(|| line.strip_prefix("//--- "))?.trim())
}

/// The section that `command` names by a word with this `extension`.
fn section(text: &str, command: &[&str], extension: &str) -> Result<String, Error> {
    let Some(path) = command.iter().find(|word| word.ends_with(extension)) else {
        return Err(Error::Malformed(format!("`{}` is given no `{extension}` file", command[0])));
    };
    let name = path.strip_prefix("%t/").unwrap_or(path);
    let Some(start) = text.lines().position(|line| marker(line) == Some(name)) else {
        return Err(Error::Malformed(format!("the test has no section `{name}`")));
    };
    Ok(section_after(text, start))
}

fn section_after(text: &str, marker_line: usize) -> String {
    let lines = text.lines().skip(marker_line + 1).take_while(|line| marker(line).is_none());
    lines.fold("\n".repeat(marker_line + 1), |all, line| all + line + "\n")
}

/// The first section that is a shader, whatever else the test holds.
pub(crate) fn first_shader(text: &str) -> Option<String> {
    let start = text.lines().position(|line| marker(line).is_some_and(|name| name.ends_with(".hlsl")))?;
    Some(section_after(text, start))
}

/// Leaves out files, the profile, and the flags that change nothing that a shader computes.
fn meaningful_flags(words: &[&str]) -> Result<Vec<String>, Error> {
    let unsupported = |error: flags::FlagError| Error::Unsupported(error.to_string());
    let mut kept = Vec::new();
    for argument in flags::parse(words, &[DXC]).map_err(unsupported)? {
        match argument.role() {
            Some(Role::Modelled) if argument.name == "-T" || argument.name.starts_with("-W") => {}
            Some(Role::Modelled) => kept.extend(argument.written),
            Some(Role::Level | Role::Neutral | Role::WarningsAsErrors | Role::Module) => {}
            // A file, or Clang's way to ask for its header.
            None if argument.name.starts_with('%') || argument.name.starts_with("-finclude") => {}
            _ => return Err(Error::Unsupported(format!("the flag `{}` is not modelled", argument.written[0]))),
        }
    }
    Ok(kept)
}
