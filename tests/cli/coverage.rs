//! `fuzz --coverage`, on a stand-in that is built with SanitizerCoverage.
#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

use std::collections::BTreeSet;
use std::fs;
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::stand_in::{Bench, await_that};
use crate::support::{Run, repository};

/// With one job the same cases are drawn each time. Few features make few probes.
const FUZZ: &str =
    "fuzz --target dxc=bin/dxc --flag=-O0 --seeds case.hlsl --profile core --seed 3 --jobs 1 --no-reduce --json";

/// With `bin/dxc`, and if asked its library.
fn instrumented(with_library: bool) -> Bench {
    let bench = Bench::new(":");
    bench.write("bin/callback.c", "void __sanitizer_cov_8bit_counters_init(char *start, char *end) {}\n");
    let build = |file: &str, flags: &str| {
        let mut rustc = Command::new("rustc");
        rustc.arg(repository("tests/cli/gated").join(file)).arg("--edition=2024").args(flags.split(' '));
        Run::of(rustc.current_dir(bench.file("bin"))).exits(0);
    };
    let coverage = ["level=3", "inline-8bit-counters"].map(|flag| format!("-Cllvm-args=-sanitizer-coverage-{flag}"));
    build("lower.rs", &format!("--crate-type=rlib -Cpasses=sancov-module {}", coverage.join(" ")));
    // Without `-O` it would call the instrumented copies of generic functions.
    build("dxc.rs", "-O --extern lower=liblower.rlib -Clink-arg=callback.c");
    if with_library {
        build("dxc.rs", "-O --extern lower=liblower.rlib --crate-type=cdylib -o libdxcompiler.so");
    }
    bench
}

fn edges(summary: &Value) -> u64 {
    summary["edges"]["reached"].as_u64().unwrap()
}

fn corpus(bench: &Bench, out: &str) -> BTreeSet<String> {
    let files =
        fs::read_dir(bench.file(&format!("{out}/corpus/dxc"))).into_iter().flatten().map(|it| it.unwrap().path());
    files.filter(|path| path.extension().is_some_and(|it| it == "hlsl")).flat_map(fs::read_to_string).collect()
}

#[test]
fn a_bug_behind_several_conditions_is_found_with_coverage_and_not_without() {
    let bench = instrumented(true);
    let blind = bench.run(&format!("{FUZZ} --cases 600 --count-edges --out blind")).json();
    let guided = bench.run(&format!("{FUZZ} --cases 600 --coverage")).exits(1).json();
    let has_bug = |summary: &Value| summary["findings"].to_string().contains("assertion `isShallow` in lowerDeep");
    assert!(has_bug(&guided) && !has_bug(&blind), "{guided:#}\n{blind:#}");
    assert!(edges(&guided) >= edges(&blind) && edges(&blind) > 0, "{guided:#}\n{blind:#}");
    assert!(corpus(&bench, "blind").is_empty() && (1..30).contains(&corpus(&bench, "findings").len()));
    let has_worker =
        fs::read_dir(bench.path()).unwrap().any(|it| it.unwrap().file_name().to_string_lossy().starts_with("worker-"));
    assert!(has_worker, "the library was never asked");

    bench.run("report findings").exits(0);
    assert!(bench.read("findings/index.html").contains("Edges over time"));
    // The corpus is no finding.
    let rows = bench.run("check findings --target dxc=bin/dxc --json").rows();
    assert!(rows.iter().all(|row| row["verdict"] == "crash") && !rows.is_empty(), "{rows:#?}");
}

#[test]
fn the_corpus_survives_a_kill_and_a_merge_and_the_next_campaign_starts_from_it() {
    let bench = instrumented(false);
    let mut command = bench.command(&format!("{FUZZ} --time 5m --coverage --out killed"));
    let mut campaign = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    await_that("two cases were kept", || corpus(&bench, "killed").len() >= 2);
    campaign.kill().and_then(|()| campaign.wait()).unwrap();

    let other = bench.run(&format!("{FUZZ} --cases 100 --coverage --out other")).json();
    bench.run("merge killed other --out merged");
    assert_eq!(corpus(&bench, "merged"), &corpus(&bench, "killed") | &corpus(&bench, "other"));

    let next = |out: &str| {
        bench.run(&format!("fuzz --target dxc=bin/dxc --flag=-O0 --cases 1 --coverage --json --out {out}")).json()
    };
    let (resumed, fresh) = (next("merged"), next("fresh"));
    assert!(edges(&resumed) >= edges(&other) && edges(&other) > edges(&fresh), "{resumed}\n{other}\n{fresh}");
}

#[test]
fn a_build_without_instrumentation_is_told_the_flags_that_it_needs() {
    let bench = Bench::new(":");
    let run = bench.run("fuzz --target dxc=./cc --coverage --cases 5").exits(2);
    assert!(run.stderr.contains("-fsanitize-coverage=inline-8bit-counters"), "{run:?}");
    assert!(!bench.file("findings").exists());
}
