//! Outside compilers that misbehave: shell scripts around our own, which go wrong on one word.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use hlslsmith_testing::needs;

use crate::stand_in::{Bench, MISCOMPILE, await_end_of, write_compiler};
use crate::support::{Run, command};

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
    await_end_of(&bench.read("child"));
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

#[needs("lavapipe")]
fn a_driver_confirms_wrong_code() {
    let bench = Bench::new(MISCOMPILE);
    let row = bench.gives("", "wrong-code");
    assert_eq!(row["detail"], "result[1]: expected 7, got 8");
    assert!(row["confirmation"].as_str().unwrap().ends_with("result[1]: expected 7, got 8"), "{row}");
}

#[test]
fn a_flag_that_cannot_be_modelled_rules_out_wrong_code() {
    let bench = Bench::new(&format!("arguments=$(echo $arguments | sed 's/-fvk-invert-y//'); {MISCOMPILE}"));
    assert_eq!(bench.gives("--flag -fvk-invert-y", "valid")["signature"], "-fvk-invert-y");
}

#[test]
fn what_spirv_val_accepts_is_not_held_against_the_compiler() {
    let bench = Bench::new("compile; head -c 100 \"$output\" > cut; mv cut \"$output\"");
    fs::write(bench.file("spirv-val"), "#!/bin/sh\necho SPIRV-Tools v2099.1").unwrap();
    fs::set_permissions(bench.file("spirv-val"), fs::Permissions::from_mode(0o755)).unwrap();
    let path = format!("{}:{}", bench.path().display(), std::env::var("PATH").unwrap());
    let run =
        Run::of(command(bench.path()).args(["check", "case.hlsl", "--json", "--target", "dxc=./cc"]).env("PATH", path));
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

#[needs("git")]
fn git_bisect_finds_the_commit_that_brought_a_finding() {
    let bench = Bench::new("compile");
    let git = |line: &str| {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]);
        git.args(line.split(' ')).current_dir(bench.path()).env("HLSLSMITH_CACHE", bench.file("cache"));
        Run::of(git.env_remove("GIT_DIR").env_remove("GIT_INDEX_FILE").env_remove("GIT_WORK_TREE")).exits(0).stdout
    };
    let (wanted, other) = ("echo 'LLVM ERROR: wanted'; exit 1", "echo 'LLVM ERROR: other'; exit 1");
    git("init -q");
    for (number, bug) in ["compile", "compile", other, other, "compile", wanted, wanted].iter().enumerate() {
        write_compiler(&bench.file("cc"), &format!("{bug} # {number}"));
        git("add cc");
        git(&format!("commit -qm change-{number}"));
    }
    bench.store("finding", &bench.gives("", "crash"), serde_json::json!({}));

    git("bisect start HEAD HEAD~6");
    git(&format!("bisect run {} check finding --bisect --target dxc=./cc", env!("CARGO_BIN_EXE_hlslsmith")));
    assert_eq!(git("log -1 --format=%s bisect/bad"), "change-5\n");

    write_compiler(&bench.file("cc"), other);
    bench.run("check finding --bisect --target dxc=./cc").exits(125);
    write_compiler(&bench.file("cc"), "compile");
    assert_eq!(bench.run("check finding --target dxc=./cc --json").exits(0).json()["finding"], "fixed");
    fs::remove_file(bench.file("cc")).unwrap();
    bench.run("check finding --bisect --target dxc=./cc").exits(125);
}
