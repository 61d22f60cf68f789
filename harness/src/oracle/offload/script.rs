//! The outer form of a test: the sections that `split-file` cuts it into, and its `RUN` lines.

use hlslsmith_hlsl::flags::{self, DXC, Role};
use hlslsmith_hlsl::layout::LayoutRules;
use hlslsmith_hlsl::options::Options;

use super::Error;

/// One use of `%offloader`.
pub struct Run {
    /// After as many empty lines as come before it in the test, as is each shader.
    pub pipeline: String,
    pub shaders: Vec<Shader>,
    /// What follows the word `CHECK` in each line that its output is held to.
    pub checks: Vec<String>,
}

pub struct Shader {
    pub text: String,
    /// Those of the compiler's flags that change the meaning.
    pub flags: Vec<String>,
    /// The rules by which the buffers are written down.
    pub layout: LayoutRules,
}

/// There is at least one.
pub fn runs(text: &str) -> Result<Vec<Run>, Error> {
    let (commands, mut compiles, mut runs) = (commands(text), Vec::new(), Vec::new());
    for command in &commands {
        compiles.extend(words_from(command, "%dxc_target"));
        let Some(run) = words_from(command, "%offloader") else { continue };
        if command.split_whitespace().any(|word| word == "not") {
            return Err(Error::Unsupported("the test is of the suite's own runner, which it expects to fail".into()));
        }
        let makes = |object| compiles.iter().rfind(|compile: &&Vec<&str>| compile.contains(object));
        let mut used = Vec::from_iter(run[1..].iter().filter(|word| word.starts_with("%t")).filter_map(makes));
        if used.is_empty() {
            used.push(compiles.last().ok_or_else(|| Error::Malformed("no `RUN:` line runs `%dxc_target`".into()))?);
        }
        let prefixes = pattern!(r"check-prefix(?:es)?[= ](\S+)")
            .captures(command)
            .map_or("CHECK".into(), |found| found[1].to_owned());
        let check = |line| {
            prefixes.split(',').find_map(|prefix| {
                directives(line, prefix).find(|rest| pattern!("^(-[A-Z]+)?:").is_match(rest)).map(String::from)
            })
        };
        let checks = text.lines().filter(|_| command.contains("FileCheck")).filter_map(check).collect();
        let shaders = used.into_iter().map(|compile| shader(text, compile)).collect::<Result<_, _>>()?;
        runs.push(Run { pipeline: section(text, &run, ".yaml")?, shaders, checks });
    }
    let missing = if compiles.is_empty() { "%dxc_target" } else { "%offloader" };
    if runs.is_empty() { Err(Error::Malformed(format!("no `RUN:` line runs `{missing}`"))) } else { Ok(runs) }
}

fn shader(text: &str, compile: &[&str]) -> Result<Shader, Error> {
    let (source, flags) = (section(text, compile, ".hlsl")?, meaningful_flags(&compile[1..])?);
    // A test that also runs on DirectX must have its data in DirectX's layout, whatever DXC would do for Vulkan.
    let has = |key: &str, word: &str| directives(text, key).any(|line| line.split([',', ' ']).any(|w| w == word));
    let is_vulkan_only = has("REQUIRES:", "Vulkan") || has("UNSUPPORTED:", "DirectX");
    let layout = if is_vulkan_only { LayoutRules::Relaxed } else { LayoutRules::DirectX };
    let mut options = Options { layout, ..Options::default() };
    options.apply_flags(&flags).map_err(|error| Error::Unsupported(error.to_string()))?;
    Ok(Shader { text: source, flags, layout: options.layout })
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
            commands.push(for_vulkan(&std::mem::take(&mut command)));
        }
    }
    commands
}

/// With each `%if` decided for DXC on Vulkan.
fn for_vulkan(command: &str) -> String {
    let holds = |term: &str| ["Vulkan", "DXC"].contains(&term.trim_matches(['!', '(', ')', ' '])) != term.contains('!');
    let choice =
        pattern!(r"%if (.*?)%\{(.*?)%\}(?:\s*%else\s*%\{(.*?)%\})?").replace_all(command, |found: &regex::Captures| {
            let is_true = found[1].split("||").any(|all| all.split("&&").all(holds));
            found.get(if is_true { 2 } else { 3 }).map_or("", |text| text.as_str()).to_owned()
        });
    choice.into_owned()
}

/// The words of a command from `tool` on, if it runs that.
fn words_from<'a>(command: &'a str, tool: &str) -> Option<Vec<&'a str>> {
    let words = command.split_whitespace().skip_while(|word| !word.starts_with(tool));
    Some(Vec::from_iter(words.take_while(|word| !["|", ">", "2>&1", "&&", "%}"].contains(word))))
        .filter(|words| !words.is_empty())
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
            _ if argument.name == Options::RECONVERGE => kept.extend(argument.written),
            Some(Role::Level | Role::Neutral | Role::WarningsAsErrors | Role::Module) => {}
            // A file, or Clang's way to ask for its header.
            None if argument.name.starts_with('%') || argument.name.starts_with("-finclude") => {}
            _ => return Err(Error::Unsupported(format!("the flag `{}` is not modelled", argument.written[0]))),
        }
    }
    Ok(kept)
}
