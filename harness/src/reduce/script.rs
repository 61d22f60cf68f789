//! Reduces by an interestingness script, with C-Reduce's protocol: the script runs with no arguments in a fresh folder
//! that holds only the candidate, under the original's name, and exits with 0 if that is interesting.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use hlslsmith_reducer as reducer;

use super::{Budget, Event, Reduction, Tally};
use crate::model::{Error, Termination};
use crate::system::process::{self, Exit, Finished, Limits};

/// As in C-Reduce.
const TIMEOUT: Duration = Duration::from_secs(300);

/// `text` is what `file` holds.
pub fn reduce_script(
    script: &Path,
    (file, text): (&Path, &str),
    timeout: Option<Duration>,
    budget: &Budget,
    tell: &dyn Fn(Event),
) -> Result<Reduction, Error> {
    let cannot_run = |error| Error::io(format!("cannot run `{}`", script.display()), error);
    let on_path = || which::which(script).ok().filter(|_| !script.exists());
    let program = on_path().map_or_else(|| std::path::absolute(script), Ok).map_err(cannot_run)?;
    let name = file.file_name().ok_or_else(|| Error::Failed(format!("`{}` is no file", file.display())))?;
    let tally = Tally::default();
    let run = |candidate: &str| -> Result<Finished, Error> {
        let cannot_write = |error| Error::io("cannot write a temporary file", error);
        let folder = tempfile::Builder::new().prefix("hlslsmith-").tempdir().map_err(cannot_write)?;
        std::fs::write(folder.path().join(name), candidate).map_err(cannot_write)?;
        tally.count(1);
        run_in(&program, folder.path(), Limits::of_time(timeout.unwrap_or(TIMEOUT))).map_err(cannot_run)
    };
    let first = run(text)?;
    if !first.succeeded() {
        return Err(Error::Failed(not_interesting(script, file, &first)));
    }
    tell(Event::Failure(&format!("`{}` exits with 0", script.display())));
    let name = file.to_string_lossy();
    let settings = reducer::Settings { name: &name, guess_options: true, ..Default::default() };
    tally.reduce(text, &|candidate| run(candidate).map(|finished| finished.succeeded()), &settings, budget, tell)
}

/// C-Reduce starts its script through the shell, so a script with no `#!` line works there.
fn run_in(program: &Path, folder: &Path, limits: Limits) -> std::io::Result<Finished> {
    /// `ENOEXEC`.
    const NOT_A_PROGRAM: i32 = 8;
    let run = |program: &Path, argument: Option<&Path>| {
        let mut command = Command::new(program);
        command.args(argument).current_dir(folder);
        process::run(command, limits)
    };
    match run(program, None) {
        Err(error) if cfg!(unix) && error.raw_os_error() == Some(NOT_A_PROGRAM) => run(Path::new("sh"), Some(program)),
        result => result,
    }
}

fn not_interesting(script: &Path, file: &Path, finished: &Finished) -> String {
    let ending = match &finished.exit {
        Exit::Code(code) => format!("exits with {code}"),
        Exit::Died(Termination::MemoryCap) => "runs out of memory".into(),
        Exit::Died(signal) => format!("dies of {signal}"),
        Exit::TimedOut | Exit::EndlessOutput => "does not end".into(),
    };
    let output = finished.output();
    let lines: Vec<&str> = output.lines().collect();
    let tail: String = lines[lines.len().saturating_sub(10)..].iter().map(|line| format!("\n  {line}")).collect();
    format!(
        "`{}` is not interesting, so there is nothing to reduce: `{}` {ending}. It runs in an empty folder with a copy of \
         the file, and must exit with 0 if that shows the bug.{tail}",
        file.display(),
        script.display()
    )
}
