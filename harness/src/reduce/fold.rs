//! Folds includes and macros into a shader with the compiler's own preprocessor.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use hlslsmith_hlsl::case::Header;
use hlslsmith_hlsl::source;

use super::{Tally, io_error};
use crate::judge::JudgeError;
use crate::process::{self, Limits};
use crate::tools::Tool;

const TIMEOUT: Duration = Duration::from_secs(60);
/// Flags whose value says what to write, or where.
const OUTPUTS: [&str; 11] = ["--target-env", "-o", "-Fo", "/Fo", "-Fc", "-Fh", "-Fd", "-Fe", "-Fre", "-Frs", "-Fsh"];
/// glslang's flags that ask for a module, which it will not take together with `-E`.
const LINKING: [&str; 4] = ["-V", "-G", "-l", "-H"];
/// In a recipe, the file that the text is written to. Without it the text is printed.
const FOLDED: &str = "{folded}";

/// The flags that may make this command only preprocess.
fn recipes(command: &[String]) -> &'static [&'static [&'static str]] {
    let program = Path::new(&command[0]).file_stem().unwrap_or_default().to_string_lossy();
    let is_like_dxc = command.iter().any(|word| word.starts_with("-T") || word.starts_with("/T"));
    match program {
        name if name.starts_with("clang") && is_like_dxc => &[&["-Xclang", "-E", "-Vd", "-Fo", FOLDED]],
        name if ["clang", "glslang", "slangc"].iter().any(|known| name.starts_with(known)) => &[&["-E"]],
        // Before 1.7, DXC took the file straight after `-P`.
        _ if is_like_dxc => &[&["-P", "-Fi", FOLDED], &["-P", FOLDED]],
        _ => &[],
    }
}

/// The shader that `command` names, preprocessed, under its header. `None` if there is nothing to fold or the compiler
/// cannot, which leaves the job to our own preprocessor.
pub(super) fn includes(command: &[String], text: &str, tally: &Tally) -> Result<Option<String>, JudgeError> {
    let has_macros = text.lines().any(|line| line.trim_start().starts_with('#'));
    let header = Header::parse(text).unwrap_or_default();
    if !has_macros || !header.error_lines.is_empty() {
        return Ok(None);
    }
    let is_output = |index: usize| {
        let word = &command[index];
        OUTPUTS.contains(&word.as_str())
            || OUTPUTS.contains(&command[index - 1].as_str())
            || word.starts_with("-Fo")
            || (command[0].contains("glslang") && LINKING.contains(&word.as_str()))
    };
    let arguments: Vec<&String> =
        (1..command.len()).filter(|&index| !is_output(index)).map(|index| &command[index]).collect();
    let installed = || Tool::ALL.into_iter().find(|tool| tool.program() == command[0])?.find();
    let program = which::which(&command[0]).ok().or_else(installed).unwrap_or_else(|| command[0].clone().into());
    for recipe in recipes(command) {
        let folder = tempfile::tempdir().map_err(|error| io_error("cannot make a temporary folder", error))?;
        let output = folder.path().join("folded.hlsl");
        let flags = recipe.iter().map(|&word| if word == FOLDED { output.as_os_str() } else { word.as_ref() });
        tally.count(1);
        let finished = process::run(Command::new(&program).args(&arguments).args(flags), Limits::of_time(TIMEOUT));
        let finished = finished.map_err(|error| io_error(&format!("cannot run `{}`", command[0]), error))?;
        let folded = if recipe.contains(&FOLDED) {
            source::read_text(&output).ok()
        } else {
            source::decode(&finished.stdout).ok()
        };
        if let Some(folded) = folded.filter(|folded| finished.succeeded() && !folded.trim().is_empty()) {
            let lines = folded.lines().filter(|line| !line.trim().is_empty() && !is_line_marker(line));
            return Ok(Some(header.to_string() + &lines.flat_map(|line| [line, "\n"]).collect::<String>()));
        }
    }
    Ok(None)
}

/// `#line 3 "path"` or `# 3 "path"`, which would give away the user's folders.
fn is_line_marker(line: &str) -> bool {
    let directive = line.trim_start().strip_prefix('#').map(str::trim_start);
    directive.is_some_and(|rest| rest.starts_with("line") || rest.starts_with(|first: char| first.is_ascii_digit()))
}
