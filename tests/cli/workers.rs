//! The long-lived workers that stand in for `dxc`, `slangc` and `spirv-val`.
#![cfg(target_os = "linux")]

use std::fs;
use std::path::Path;

use hlslsmith_harness::system::tools::Tool;
use hlslsmith_testing::needs;
use serde_json::{Value, json};
use tempfile::tempdir;

use crate::check::CASE;
use crate::support::{Run, command, words};

#[needs("spirv-val")]
fn the_library_accepts_valid_modules_and_leaves_the_rest_to_the_command() {
    let real = Tool::SpirvVal.find().unwrap();
    let libraries = real.canonicalize().unwrap().parent().unwrap().join("../lib");
    // The real library, beside a command that refuses everything.
    let folder = tempdir().unwrap();
    let here = folder.path();
    fs::create_dir(here.join("bin")).unwrap();
    fs::copy("/bin/false", here.join("bin/spirv-val")).unwrap();
    std::os::unix::fs::symlink(libraries, here.join("lib")).unwrap();
    fs::write(here.join("case.hlsl"), CASE).unwrap();
    words(here, "compile case.hlsl -T cs_6_6 -spirv -Fo good.spv").exits(0);
    let module = fs::read(here.join("good.spv")).unwrap();
    fs::write(here.join("cut.spv"), &module[..module.len() - 4]).unwrap();

    let validate = |module, switch| {
        let mut command = command(here);
        Run::of(command.args(["validate", module]).env("PATH", here.join("bin")).env("HLSLSMITH_NO_WORKERS", switch))
    };
    validate("good.spv", "").exits(0);
    validate("good.spv", "1").exits(1);
    validate("cut.spv", "").exits(1);
}

#[needs("dxc")]
fn a_campaign_on_dxc_gives_the_same_with_workers_and_without() {
    gives_the_same("dxc", 40);
}

#[needs("slangc")]
fn a_campaign_on_slang_gives_the_same_with_workers_and_without() {
    gives_the_same("slang", 12);
}

/// The second campaign finds the probes' results in the cache.
fn gives_the_same(target: &str, cases: u32) {
    let campaign = |folder: &Path, switch| {
        let line = format!("fuzz --target {target} --cases {cases} --seed 2 --no-reduce --json");
        let arguments = line.split(' ');
        let summary = Run::of(command(folder).args(arguments).env("HLSLSMITH_NO_WORKERS", switch)).json();
        let words_of_spirv_val = |finding: &Value| {
            let stored = fs::read(folder.join(finding["dir"].as_str().unwrap()).join("finding.json")).unwrap();
            serde_json::from_slice::<Value>(&stored).unwrap()["evidence"]["spirv_val"].clone()
        };
        assert!(summary["verdicts"]["pass"].as_u64() > Some(0), "{summary}");
        let findings = summary["findings"].as_array().unwrap().iter();
        let findings: Vec<Value> = findings
            .map(|finding| json!([finding["signature"], finding["hits"], words_of_spirv_val(finding)]))
            .collect();
        json!([summary["verdicts"], summary["compiles"], findings])
    };
    let (with, without) = (tempdir().unwrap(), tempdir().unwrap());
    assert_eq!(campaign(with.path(), ""), campaign(without.path(), "1"));
}
