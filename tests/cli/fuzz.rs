//! `fuzz`, `gen` and `merge`.

use std::fs;

use serde_json::json;
use tempfile::tempdir;

use crate::support::words;

#[test]
fn the_builtin_compiler_passes_and_json_is_alone_on_standard_output() {
    let folder = tempdir().unwrap();
    let run = words(folder.path(), "fuzz --cases 300 --seed 1 --json").exits(0);
    let summary = run.json();
    assert_eq!(
        (&summary["cases"], &summary["verdicts"], &summary["findings"]),
        (&json!(300), &json!({ "pass": 300 }), &json!([]))
    );
    assert!(summary["compiles"].as_u64().unwrap() >= 300 && summary["seconds"].as_f64().unwrap() > 0.0);
    assert!(run.stderr.contains("seed 1") && !run.stderr.contains(['\x1b', '\r']), "{:?}", run.stderr);
}

#[test]
fn mistakes_are_explained() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("campaigns.json"), "[\"mine\"]").unwrap();
    for (line, explanation) in [
        ("gen --enable bitfeld", "'bit-field'"),
        ("gen --profile pointer", "'pointers'"),
        ("gen --enable matrix --disable vector", "`matrix` is enabled, but needs `vector`"),
        ("fuzz --shard 3/3", "the last is 2/3"),
        ("fuzz --time soon", "such as 90s"),
        ("fuzz --time 1s --cases 1", "cannot be used with"),
        ("fuzz --jobs 0", "--jobs"),
        ("fuzz --cases 1 --out campaigns.json", "cannot create the folder `campaigns.json`"),
        ("fuzz --cases 1 --out .", "campaigns.json` is damaged, or is not a file of hlslsmith's"),
        ("merge absent --out merged", "cannot read `absent`"),
    ] {
        let run = words(folder.path(), line).exits(2);
        assert!(run.stderr.contains(explanation) && run.stdout.is_empty(), "{line}: {run:?}");
    }
    assert_eq!(fs::read_to_string(folder.path().join("campaigns.json")).unwrap(), "[\"mine\"]");
}

#[test]
fn gen_follows_the_seed_and_the_features_and_overwrites_nothing() {
    let folder = tempdir().unwrap();
    let line = "gen --seed 4 --count 30 --out cases --enable switch --disable groupshared";
    words(folder.path(), line).exits(0);
    let case = |number: u32| fs::read_to_string(folder.path().join(format!("cases/4-{number:06}.hlsl"))).unwrap();
    assert!((0..30).all(|number| !case(number).contains("groupshared")));
    assert!((0..30).filter(|&number| case(number).contains("switch")).count() > 20);
    assert_eq!(words(folder.path(), "gen --seed 4 --enable switch --disable groupshared").exits(0).stdout, case(0));

    words(folder.path(), line).exits(0);
    fs::write(folder.path().join("cases/4-000007.hlsl"), "mine").unwrap();
    assert!(words(folder.path(), line).exits(2).stderr.contains("4-000007.hlsl"));
    assert_eq!(case(7), "mine");
}

#[test]
fn merge_names_absent_shards_and_refuses_to_count_a_case_twice() {
    let folder = tempdir().unwrap();
    for (shard, out) in [("0/3", "a"), ("0/3", "a-again"), ("2/3", "c"), ("1/2", "odd")] {
        words(folder.path(), &format!("fuzz --cases 30 --shard {shard} --out {out}")).exits(0);
    }
    let run = words(folder.path(), "merge a a-again c --out all --json").exits(0);
    assert_eq!(run.json()["cases"], 20);
    assert!(run.stderr.contains("absent or unfinished shards: 1/3"), "{}", run.stderr);
    assert!(words(folder.path(), "merge a odd --out twice").exits(2).stderr.contains("would count twice"));
}

#[test]
fn completions_know_the_features() {
    let script = words(tempdir().unwrap().path(), "completions bash").exits(0).stdout;
    assert!(script.contains("--baseline") && script.contains("bit-field"));
}

/// Campaigns on a compiler in a process of its own.
#[cfg(unix)]
mod outside {
    use std::os::unix::fs::PermissionsExt;
    use std::path::Path;
    use std::process::{Child, Command, Stdio};

    use serde_json::Value;

    use super::*;
    use crate::support::{Run, command};

    /// Puts `cc` in `folder`: our own compiler, except that it fails an assertion on a shader that has `word`.
    fn install_compiler(folder: &Path, word: &str) {
        let script = format!(
            "#!/bin/sh\n\
             for arg; do case $arg in *.hlsl) if grep -q {word} \"$arg\"; then\n\
             echo \"cc: {}/Lower.cpp:7: void lower(): Assertion \\`can_lower_{word}' failed.\" >&2; kill -ABRT $$\n\
             fi;; esac; done\n\
             exec '{}' compile \"$@\"\n",
            folder.display(),
            env!("CARGO_BIN_EXE_hlslsmith"),
        );
        let new = folder.join("cc.new");
        fs::write(&new, script).unwrap();
        fs::set_permissions(&new, fs::Permissions::from_mode(0o755)).unwrap();
        fs::rename(new, folder.join("cc")).unwrap();
    }

    const FUZZ: &str = "fuzz --target dxc=./cc --profile core --seed 1 --json";

    fn start(folder: &Path, line: &str) -> Child {
        command(folder).args(line.split(' ')).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    /// Waits until the ledger counts more than `cases`, and gives its count.
    fn await_more_than(cases: u64, folder: &Path, child: &mut Child) -> u64 {
        loop {
            assert_eq!(child.try_wait().unwrap(), None, "the campaign ended too soon");
            let ledger = fs::read(folder.join("findings/campaigns.json"))
                .map(|json| serde_json::from_slice::<Value>(&json).unwrap());
            let count = ledger.map_or(0, |ledger| {
                ledger["runs"].as_object().unwrap().values().map(|run| run["cases"].as_u64().unwrap()).sum()
            });
            if count > cases {
                return count;
            }
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
    }

    fn interrupt(child: Child) -> Run {
        assert!(Command::new("kill").args(["-INT", &child.id().to_string()]).status().unwrap().success());
        Run::from(child.wait_with_output().unwrap())
    }

    #[test]
    fn a_finding_reproduces_and_fails_the_run_until_it_is_known() {
        let folder = tempdir().unwrap();
        install_compiler(folder.path(), "switch");
        let summary = words(folder.path(), &format!("{FUZZ} --cases 20 --enable switch")).exits(1).json();
        let [finding] = &summary["findings"].as_array().unwrap()[..] else { panic!("{summary}") };
        assert_eq!([&finding["target"], &finding["verdict"], &finding["origin"]], ["dxc=./cc", "crash", "generated"]);

        let dir = folder.path().join(finding["dir"].as_str().unwrap());
        let report = fs::read_to_string(dir.join("report.md")).unwrap();
        assert!(
            report.starts_with("# [SPIR-V] `switch` fails an assertion in lower\n")
                && report.contains("**Steps to Reproduce**"),
            "{report}"
        );
        assert!(report.contains("can_lower_switch") && !report.contains(folder.path().to_str().unwrap()), "{report}");
        let stored: Value = serde_json::from_slice(&fs::read(dir.join("finding.json")).unwrap()).unwrap();
        assert_eq!((&stored["format"], &stored["hits"]), (&json!(1), &finding["hits"]));
        let replay = stored["reproduce"].as_str().unwrap().replacen("hlslsmith", "\"$0\"", 1) + " --json";
        let replay =
            Run::of(Command::new("sh").args(["-c", &replay, env!("CARGO_BIN_EXE_hlslsmith")]).current_dir(&dir));
        assert_eq!(replay.exits(1).json()["signature"], finding["signature"]);

        words(folder.path(), "merge findings --out kept --only-new --summary first.md").exits(1);
        words(folder.path(), "merge findings --out kept --only-new").exits(0);
        words(folder.path(), "merge findings --out kept").exits(1);
        assert!(fs::read_to_string(folder.path().join("first.md")).unwrap().contains("| **new** | `dxc` | crash |"));

        let known = format!("[[known]]\nsignature = {}\nlink = \"https://example.org/1\"\n", finding["signature"]);
        fs::write(folder.path().join("hlslsmith.toml"), known).unwrap();
        let summary = words(folder.path(), &format!("{FUZZ} --cases 20")).exits(0).json();
        assert_eq!(summary["findings"][0]["link"], "https://example.org/1");
    }

    #[test]
    fn check_and_reduce_take_an_artifact_of_cargo_fuzz() {
        let folder = tempdir().unwrap();
        install_compiler(folder.path(), "RWStructuredBuffer");
        fs::copy(crate::support::repository("fuzz/corpus/differential/seed-0.bin"), folder.path().join("crash-0a1b"))
            .unwrap();
        assert_eq!(words(folder.path(), "check crash-0a1b --json").exits(0).json()["verdict"], "pass");
        words(folder.path(), "reduce crash-0a1b --target dxc=./cc -o small.hlsl").exits(0);
        assert_eq!(
            words(folder.path(), "check small.hlsl --target dxc=./cc --json").exits(1).json()["verdict"],
            "crash"
        );
    }

    #[test]
    fn a_kill_and_ctrl_c_lose_and_double_nothing() {
        let folder = tempdir().unwrap();
        install_compiler(folder.path(), "switch");
        let endless = format!("{FUZZ} --no-reduce --cases 1000000");
        let mut child = start(folder.path(), &endless);
        await_more_than(0, folder.path(), &mut child);
        assert!(words(folder.path(), "fuzz --cases 1").exits(2).stderr.contains("in use by another campaign"));
        child.kill().unwrap();
        child.wait().unwrap();
        words(folder.path(), "report findings").exits(0);
        let cases = words(folder.path(), "merge findings --out so-far --json").json()["cases"].as_u64().unwrap();

        let mut child = start(folder.path(), &endless);
        await_more_than(cases, folder.path(), &mut child);
        let cases = interrupt(child).exits(2).json()["cases"].as_u64().unwrap() + 5;

        let essence = |out: &str| {
            let summary =
                words(folder.path(), &format!("{FUZZ} --no-reduce --cases {cases} --out {out}")).exits(1).json();
            json!([summary["cases"], summary["verdicts"], summary["findings"][0]["id"], summary["findings"][0]["hits"]])
        };
        assert_eq!(essence("findings"), essence("in-one-go"));
    }

    #[test]
    fn a_rebuilt_compiler_is_noticed() {
        let folder = tempdir().unwrap();
        install_compiler(folder.path(), "switch");
        let mut child = start(folder.path(), &format!("{FUZZ} --no-reduce --time 1h"));
        let cases = await_more_than(0, folder.path(), &mut child);
        install_compiler(folder.path(), "cbuffer");
        let count = || {
            fs::read_dir(folder.path().join("findings"))
                .unwrap()
                .filter(|entry| entry.as_ref().unwrap().file_name().to_string_lossy().starts_with("dxc-"))
                .count()
        };
        while count() < 2 {
            await_more_than(cases, folder.path(), &mut child);
            std::thread::sleep(std::time::Duration::from_millis(50));
        }
        let run = interrupt(child).exits(1);
        assert!(run.stderr.contains("was rebuilt"), "{}", run.stderr);
        let build = |finding: &Value| {
            let path = folder.path().join(finding["dir"].as_str().unwrap()).join("finding.json");
            serde_json::from_slice::<Value>(&fs::read(path).unwrap()).unwrap()["build"].clone()
        };
        assert_ne!(build(&run.json()["findings"][0]), build(&run.json()["findings"][1]));
    }
}
