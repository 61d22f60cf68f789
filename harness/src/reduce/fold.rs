//! Folds includes and macros into a shader with the compiler's own preprocessor.

use std::time::Duration;

use hlslsmith_hlsl::case::Header;
use hlslsmith_hlsl::source;

use super::Tally;
use crate::model::Error;
use crate::system::process::{self, Limits};
use crate::target::Pasted;

const TIMEOUT: Duration = Duration::from_secs(60);

/// The shader that `command` names, preprocessed, under its header. `None` if there is nothing to fold or the compiler
/// cannot, which leaves the job to our own preprocessor.
pub(super) fn includes(command: &Pasted, text: &str, tally: &Tally) -> Result<Option<String>, Error> {
    let has_macros = text.lines().any(|line| line.trim_start().starts_with('#'));
    let header = Header::parse(text).unwrap_or_default();
    if !has_macros || !header.error_lines.is_empty() {
        return Ok(None);
    }
    let folder = tempfile::tempdir().map_err(|error| Error::io("cannot make a temporary folder", error))?;
    let output = folder.path().join("folded.hlsl");
    for preprocessor in command.preprocessors(&output)? {
        tally.count(1);
        let finished = process::run(preprocessor.command, Limits::of_time(TIMEOUT));
        let finished = finished.map_err(|error| Error::io("cannot run the command's preprocessor", error))?;
        let folded =
            if preprocessor.prints { source::decode(&finished.stdout).ok() } else { source::read_text(&output).ok() };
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
