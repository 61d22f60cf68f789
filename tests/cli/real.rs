//! Short campaigns on the real compilers and on a driver. What they find depends on their versions, so these tests hold
//! only what must be true of any finding.

use hlslsmith_harness::tools::Tool;
use serde_json::json;
use tempfile::tempdir;

use crate::support::{hlslsmith, needs, words};

fn campaign(target: &str, cases: u64) {
    let folder = tempdir().unwrap();
    let run = words(folder.path(), &format!("fuzz --target {target} --cases {cases} --seed 1 --no-reduce --json"));
    let summary = run.json();
    let findings = summary["findings"].as_array().unwrap();
    assert_eq!(run.status, Some(i32::from(!findings.is_empty())), "{run:?}");
    assert!(summary["cases"] == cases && summary["verdicts"]["pass"].as_u64() > Some(0), "{summary}");
    for finding in findings {
        let case = format!("{}/case.hlsl", finding["dir"].as_str().unwrap());
        let verdict = |target| {
            hlslsmith(folder.path(), &["check", &case, "--target", target, "--json"]).json()["verdict"].clone()
        };
        assert_eq!([verdict(target), verdict("builtin")], [finding["verdict"].clone(), json!("pass")], "{finding}");
    }
}

#[test]
fn glslang() {
    if needs("glslang", Tool::Glslang.find()).is_some() {
        campaign("glslang", 30);
    }
}

#[test]
fn clang() {
    if needs("Clang", Tool::Clang.find()).is_some() {
        campaign("clang", 30);
    }
}

#[test]
fn slang() {
    if needs("Slang", Tool::Slang.find()).is_some() {
        campaign("slang", 15);
    }
}

#[test]
fn spirv_opt() {
    if needs("spirv-opt", Tool::SpirvOpt.find()).is_some() {
        campaign("spirv-opt", 50);
    }
}

#[test]
fn dxc() {
    match std::env::var_os("DXC") {
        Some(_) => campaign("dxc", 30),
        None => eprintln!("not run: DXC names no compiler"),
    }
}

#[test]
fn the_reference_the_executor_and_a_driver_agree() {
    let folder = tempdir().unwrap();
    let run = words(folder.path(), "fuzz --vulkan --cases 40 --seed 1 --json");
    if needs("a Vulkan driver", (!run.stdout.is_empty()).then_some(())).is_some() {
        let summary = run.exits(0).json();
        assert_eq!((&summary["verdicts"], &summary["disagreements"]), (&json!({ "pass": 40 }), &json!([])));
    }
}
