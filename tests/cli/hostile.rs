//! Outside compilers that misbehave: shell scripts around our own, which go wrong on one word.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use crate::check::CASE;
use crate::support::{Run, command, needs};

/// A stand-in for `dxc` that runs `bug` on a shader with `trigger` in it. There `compile` runs the real compiler, and
/// `$input` and `$output` are the files. Each run adds a line to `runs`.
fn write_compiler(path: &Path, bug: &str) {
    let script = format!(
        "#!/bin/sh\n[ \"$1\" = --version ] && echo stand-in 1.0 && exit\necho >> runs\n\
         for word; do case $word in *.hlsl) input=$word;; *.spv) output=$word;; esac; done\n\
         arguments=$*\ncompile() {{ '{}' compile $arguments; }}\n\
         if grep -q trigger \"$input\"; then\n{bug}\nelse compile; fi\n",
        env!("CARGO_BIN_EXE_hlslsmith")
    );
    fs::write(path, script).unwrap();
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

const MISCOMPILE: &str = "sed 's/+ 3/+ 4/' \"$input\" > \"$input.new\"; mv \"$input.new\" \"$input\"; compile";

struct Bench(TempDir);

impl Bench {
    fn new(bug: &str) -> Bench {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("case.hlsl"), CASE).unwrap();
        write_compiler(&folder.path().join("cc"), bug);
        Bench(folder)
    }

    fn file(&self, name: &str) -> std::path::PathBuf {
        self.0.path().join(name)
    }

    fn run(&self, line: &str) -> Run {
        Run::of(command(self.0.path()).args(line.split(' ')).env("HLSLSMITH_CACHE", self.file("cache")))
    }

    #[track_caller]
    fn gives(&self, more: &str, verdict: &str) -> Value {
        let run = self.run(format!("check case.hlsl --json --target dxc=./cc {more}").trim_end());
        assert_eq!(run.json()["verdict"], verdict, "{run:?}");
        run.exits(i32::from(!["pass", "unsupported"].contains(&verdict))).json()
    }

    fn runs(&self) -> usize {
        fs::read(self.file("runs")).unwrap().len()
    }
}

#[test]
fn a_time_out_is_a_hang_only_if_it_repeats() {
    Bench::new("sleep 600").gives("--timeout 200ms", "hang");
    Bench::new("[ -e slept ] || { touch slept; sleep 600; }; compile").gives("--timeout 2s --flag -O3", "pass");
}

#[test]
fn endless_output_is_a_hang_and_much_output_is_not() {
    assert_eq!(
        Bench::new("yes 'a long line, over and over and over'").gives("", "hang")["signature"],
        "endless output with structured-buffer"
    );
    Bench::new("yes | head -c 20000000; compile").gives("", "pass");
}

#[test]
fn a_child_that_is_left_behind_is_ended() {
    let bench = Bench::new("sleep 600 & echo $! > child; compile");
    bench.gives("--flag -O3", "pass");
    let id = fs::read_to_string(bench.file("child")).unwrap();
    let state = || fs::read_to_string(format!("/proc/{}/stat", id.trim())).unwrap_or_default();
    // A killed process ends only when it next runs, which on a busy machine takes a moment.
    let mut states = (0..600).map(|_| {
        std::thread::sleep(std::time::Duration::from_millis(50));
        state()
    });
    assert!(states.any(|state| state.is_empty() || state.contains(") Z ")), "{}", state());
}

#[test]
#[cfg(target_os = "linux")]
fn a_blow_up_of_memory_is_a_crash() {
    let bench = Bench::new("head -c 300000000 /dev/zero | tail -c 290000000 | sleep 600");
    fs::write(bench.file("hlslsmith.toml"), "[target.dxc]\nmemory-mib = 100").unwrap();
    assert!(bench.gives("", "crash")["signature"].as_str().unwrap().starts_with("memory cap"));
}

#[test]
fn a_missing_or_cut_off_module_is_invalid() {
    assert_eq!(Bench::new("true").gives("", "invalid")["signature"], "no module");
    Bench::new("compile; head -c 102 \"$output\" > cut; mv cut \"$output\"").gives("", "invalid");
}

#[test]
fn a_failure_that_does_not_repeat_says_so() {
    let bench = Bench::new(
        "[ -e once ] || { touch once; echo \"a.cpp:1: void f(): Assertion \\`x' failed.\"; kill -ABRT $$; }; compile",
    );
    assert!(bench.gives("", "crash")["detail"].as_str().unwrap().ends_with("(flaky)"));
}

#[test]
fn a_known_bug_fails_no_run() {
    let bench = Bench::new("echo \"Internal Compiler error: node $$ in $input\"; exit 5");
    let signature = &bench.gives("", "crash")["signature"];
    fs::write(
        bench.file("hlslsmith.toml"),
        format!("[[known]]\nsignature = {signature}\nlink = 'https://example.org/1'"),
    )
    .unwrap();
    assert_eq!(bench.run("check case.hlsl --json --target dxc=./cc").exits(0).json()["known"], "https://example.org/1");
}

#[test]
fn a_driver_confirms_wrong_code() {
    let bench = Bench::new(MISCOMPILE);
    let row = bench.gives("", "wrong-code");
    assert_eq!(row["detail"], "result[1]: expected 7, got 8");
    let has_driver = !bench.run("doctor --target builtin").exits(0).stdout.contains("Vulkan is not available");
    if needs("a Vulkan driver", has_driver.then_some(())).is_some() {
        assert!(row["confirmation"].as_str().unwrap().ends_with("result[1]: expected 7, got 8"), "{row}");
    }
}

#[test]
fn a_flag_that_cannot_be_modelled_rules_out_wrong_code() {
    let bench = Bench::new(&format!("arguments=$(echo $arguments | sed 's/-fvk-invert-y//'); {MISCOMPILE}"));
    assert_eq!(bench.gives("--flag -fvk-invert-y", "unsupported")["signature"], "-fvk-invert-y");
}

#[test]
fn what_spirv_val_accepts_is_not_held_against_the_compiler() {
    let bench = Bench::new("compile; head -c 100 \"$output\" > cut; mv cut \"$output\"");
    fs::write(bench.file("spirv-val"), "#!/bin/sh\necho SPIRV-Tools v2099.1").unwrap();
    fs::set_permissions(bench.file("spirv-val"), fs::Permissions::from_mode(0o755)).unwrap();
    let path = format!("{}:{}", bench.0.path().display(), std::env::var("PATH").unwrap());
    let run = Run::of(
        command(bench.0.path()).args(["check", "case.hlsl", "--json", "--target", "dxc=./cc"]).env("PATH", path),
    );
    assert_eq!(run.exits(0).json()["confirmation"], "spirv-val accepts the module");
}

#[test]
fn probes_are_cached_until_the_build_changes() {
    let bench = Bench::new("echo 'error: no'; exit 1");
    let runs_of_check = || {
        fs::write(bench.file("runs"), "").unwrap();
        bench.gives("", "rejects-valid");
        bench.runs()
    };
    let (first, second) = (runs_of_check(), runs_of_check());
    fs::write(bench.file("libdxcompiler.so"), "a new library").unwrap();
    assert!(second < first && runs_of_check() == first, "{first} runs, then {second}");
}

#[test]
fn a_compiler_that_changes_under_a_case_gives_no_verdict() {
    let run = Bench::new("echo '#' >> cc; exit 1").run("check case.hlsl --target dxc=./cc").exits(2);
    assert!(run.stdout.is_empty() && run.stderr.contains("was rebuilt"), "{run:?}");
}

#[test]
fn a_baseline_excuses_only_what_it_gets_wrong_too() {
    let bench = Bench::new(MISCOMPILE);
    write_compiler(&bench.file("good"), "compile");
    bench.run("check case.hlsl --target dxc=./cc --baseline dxc=./good").exits(1);
    bench.run("check case.hlsl --target dxc=./cc --baseline dxc=./cc").exits(0);
    bench.run("check case.hlsl --target dxc=./good --baseline dxc=./cc").exits(0);
}

#[test]
fn git_bisect_finds_the_commit_that_brought_a_finding() {
    if needs("git", Command::new("git").arg("--version").output().ok()).is_none() {
        return;
    }
    let bench = Bench::new("compile");
    let git = |line: &str| {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]);
        git.args(line.split(' ')).current_dir(&bench.0).env("HLSLSMITH_CACHE", bench.file("cache"));
        Run::of(git.env_remove("GIT_DIR").env_remove("GIT_INDEX_FILE").env_remove("GIT_WORK_TREE")).exits(0).stdout
    };
    let (wanted, other) = ("echo 'LLVM ERROR: wanted'; exit 1", "echo 'LLVM ERROR: other'; exit 1");
    git("init -q");
    for (number, bug) in ["compile", "compile", other, other, "compile", wanted, wanted].iter().enumerate() {
        write_compiler(&bench.file("cc"), &format!("{bug} # {number}"));
        git("add cc");
        git(&format!("commit -qm change-{number}"));
    }
    let signature = &bench.gives("", "crash")["signature"];
    let finding = serde_json::json!({
        "format": 1, "id": "0", "target": "dxc=./cc", "kind": "dxc", "verdict": "crash", "signature": signature,
        "needs": [], "detail": "", "standing": "bug", "origin": "generated", "hits": 1, "found": "", "reduced": true,
        "features": [], "case_digest": "", "flags": [], "reproduce": "", "version": "", "build": "", "evidence": {},
    });
    fs::create_dir(bench.file("finding")).unwrap();
    fs::write(bench.file("finding/finding.json"), finding.to_string()).unwrap();
    fs::write(bench.file("finding/case.hlsl"), CASE).unwrap();

    git("bisect start HEAD HEAD~6");
    git(&format!("bisect run {} check finding --bisect", env!("CARGO_BIN_EXE_hlslsmith")));
    assert_eq!(git("log -1 --format=%s bisect/bad"), "change-5\n");

    write_compiler(&bench.file("cc"), other);
    bench.run("check finding --bisect").exits(125);
    write_compiler(&bench.file("cc"), "compile");
    assert_eq!(bench.run("check finding --target dxc=./cc --json").exits(0).json()["finding"], "fixed");
    fs::remove_file(bench.file("cc")).unwrap();
    bench.run("check finding --bisect").exits(125);
}
