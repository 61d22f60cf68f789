//! Running the binary.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

/// What a run of the binary left.
#[derive(Debug)]
pub struct Run {
    /// `None` after a signal.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Run {
    fn from(output: Output) -> Run {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Run { status: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }
}

impl Run {
    /// Runs `command` to its end.
    pub fn of(command: &mut Command) -> Run {
        command.output().expect("the program starts").into()
    }

    /// Asserts the exit status, and shows both streams if it is another.
    #[track_caller]
    pub fn exits(self, status: i32) -> Run {
        assert_eq!(self.status, Some(status), "\nstdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    /// Standard output, which must be one JSON value.
    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in:\n{}", self.stdout))
    }
}

/// The binary, set to run in `folder`.
pub fn command(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_hlslsmith"));
    command.current_dir(folder);
    command
}

/// Runs the binary in `folder`.
pub fn hlslsmith(folder: &Path, args: &[&str]) -> Run {
    Run::of(command(folder).args(args))
}

/// Runs the binary in `folder`, with arguments that have no spaces in them.
pub fn words(folder: &Path, line: &str) -> Run {
    Run::of(command(folder).args(line.split(' ')))
}

/// Passes on an outside tool that was `found`. One that was not fails the test in CI, and is reported elsewhere.
pub fn needs<T>(what: &str, found: Option<T>) -> Option<T> {
    if found.is_none() {
        assert!(std::env::var_os("CI").is_none(), "{what} is missing");
        eprintln!("not run: {what} is missing");
    }
    found
}

/// A path in the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}
