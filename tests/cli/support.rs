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

    /// Asserts the verdict of `check --json` and the exit status that goes with it, and gives the row.
    #[track_caller]
    pub fn has_verdict(self, verdict: &str) -> serde_json::Value {
        assert_eq!(self.json()["verdict"], verdict, "{self:?}");
        let status = match verdict {
            "pass" | "valid" | "unsupported" => 0,
            "refused" | "undefined" | "bad-case" => 2,
            _ => 1,
        };
        self.exits(status).json()
    }

    /// Standard output, which must be a JSON value a line.
    #[track_caller]
    pub fn rows(&self) -> Vec<serde_json::Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// The findings in the summary of `fuzz --json` or `merge --json`.
    #[track_caller]
    #[cfg(unix)]
    pub fn findings(&self) -> Vec<serde_json::Value> {
        self.json()["findings"].as_array().unwrap().clone()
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

/// Runs `check --json` on a shader with this text.
pub fn check_text(text: &str, target: &str, flags: &[&str]) -> Run {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("case.hlsl"), text).unwrap();
    let flags = flags.iter().map(|flag| format!("--flag={flag}"));
    Run::of(command(folder.path()).args(["check", "case.hlsl", "--json", "--target", target]).args(flags))
}

pub fn copy_folder(from: &Path, to: &Path) {
    for entry in walkdir::WalkDir::new(from).into_iter().map(Result::unwrap) {
        let copy = to.join(entry.path().strip_prefix(from).unwrap());
        if entry.file_type().is_dir() {
            std::fs::create_dir_all(copy).unwrap();
        } else {
            std::fs::copy(entry.path(), copy).unwrap();
        }
    }
}

/// As Windows' editors save "Unicode".
pub fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").replace('\n', "\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

/// A path in the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}
