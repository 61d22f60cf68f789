//! Stand-ins for an outside compiler: shell scripts around our own, in a scratch folder.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::check::CASE;
use crate::support::{Run, command, repository};

pub const MISCOMPILE: &str = "sed 's/+ 3/+ 4/' \"$input\" > \"$input.new\"; mv \"$input.new\" \"$input\"; compile";

pub fn write_program(path: &Path, text: &str) {
    fs::write(path, text).unwrap();
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

/// A stand-in for `dxc` that runs `bug` on a shader with `trigger` in it. There `compile` runs the real compiler, and
/// `$input` and `$output` are the files. Each run adds a line to `runs`.
pub fn write_compiler(path: &Path, bug: &str) {
    write_script(path, &format!("if grep -q trigger \"$input\"; then\n{bug}\nelse compile; fi"));
}

/// The same, which runs `body` on every shader.
pub fn write_script(path: &Path, body: &str) {
    let script = format!(
        "#!/bin/sh\n[ \"$1\" = --version ] && echo stand-in 1.0 && exit\necho >> runs\n\
         for word; do case $word in *.hlsl) input=$word;; *.spv) output=$word;; esac; done\n\
         arguments=$*\ncompile() {{ '{}' compile $arguments; }}\n{body}\n",
        env!("CARGO_BIN_EXE_hlslsmith")
    );
    write_program(path, &script);
}

/// A folder with `case.hlsl` and the compiler `cc`.
pub struct Bench(TempDir);

impl Bench {
    pub fn new(bug: &str) -> Bench {
        let bench = Bench(tempfile::tempdir().unwrap());
        bench.write("case.hlsl", CASE);
        write_compiler(&bench.file("cc"), bug);
        bench
    }

    /// With the script `tests/cli/six-bugs` as `cc`.
    pub fn with_six_bugs() -> Bench {
        let bench = Bench::new(":");
        write_program(&bench.file("cc"), &fs::read_to_string(repository("tests/cli/six-bugs")).unwrap());
        bench
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.file(name).parent().unwrap()).unwrap();
        fs::write(self.file(name), contents).unwrap();
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.file(name)).unwrap()
    }

    /// The binary with these words, none of which has a space in it.
    pub fn command(&self, line: &str) -> Command {
        let mut command = command(self.path());
        command.args(line.split(' ')).env("HLSLSMITH_CACHE", self.file("cache"));
        command.env("GOOD_COMPILER", env!("CARGO_BIN_EXE_hlslsmith"));
        command
    }

    pub fn run(&self, line: &str) -> Run {
        Run::of(&mut self.command(line))
    }

    /// As [`Self::run`], where `--target dxc` is `cc`.
    pub fn run_as_dxc(&self, line: &str) -> Run {
        Run::of(self.command(line).env("DXC", self.file("cc")))
    }

    /// Asserts the verdict of `cc` on `case.hlsl`, and gives the row.
    #[track_caller]
    pub fn gives(&self, more: &str, verdict: &str) -> Value {
        self.run(format!("check case.hlsl --json --target dxc=./cc {more}").trim_end()).has_verdict(verdict)
    }

    pub fn runs(&self) -> usize {
        self.read("runs").len()
    }

    /// Stores `case.hlsl` in `dir` as a finding with the verdict and signature of `row`, and with `changes`.
    pub fn store(&self, dir: &str, row: &Value, changes: Value) {
        let mut finding = json!({
            "format": 1, "id": "0", "target": "dxc=./cc", "kind": "dxc", "verdict": row["verdict"],
            "signature": row["signature"], "needs": [], "detail": "", "standing": "bug", "origin": "generated", "hits": 1,
            "found": "", "reduced": true, "features": [], "case_digest": "", "flags": [], "reproduce": "", "version": "",
            "build": "", "evidence": {},
        });
        finding.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        self.write(&format!("{dir}/finding.json"), finding.to_string());
        self.write(&format!("{dir}/case.hlsl"), self.read("case.hlsl"));
    }

    /// Writes a `hlslsmith.toml` that lists these signatures as known.
    pub fn know<S: AsRef<str>>(&self, signatures: impl IntoIterator<Item = S>) {
        let entry = |signature: S| format!("[[known]]\nsignature = {}\n", json!(signature.as_ref()));
        self.write("hlslsmith.toml", signatures.into_iter().map(entry).collect::<String>());
    }
}

/// Waits for up to half a minute until `holds`.
#[track_caller]
pub fn await_that(what: &str, holds: impl Fn() -> bool) {
    let mut tries = (0..600).map(|_| std::thread::sleep(Duration::from_millis(50)));
    assert!(tries.any(|()| holds()), "it never happened that {what}");
}

/// A killed process ends only when it next runs, which on a busy machine takes a moment.
#[track_caller]
pub fn await_end_of(process: &str) {
    let state = || fs::read_to_string(format!("/proc/{}/stat", process.trim())).unwrap_or_default();
    await_that("the process ended", || state().is_empty() || state().contains(") Z "));
}
