//! Short campaigns on the real compilers and on a driver. What they find depends on their versions, so these tests hold
//! only what must be true of any finding.

use hlslsmith_harness::tools::Tool;
use serde_json::{Value, json};
use tempfile::tempdir;

use crate::support::{hlslsmith, needs, words};

/// Gives the number of cases that pass.
fn campaign(target: &str, cases: u64) -> u64 {
    let folder = tempdir().unwrap();
    let run = words(folder.path(), &format!("fuzz --target {target} --cases {cases} --seed 1 --no-reduce --json"));
    let summary = run.json();
    let findings = summary["findings"].as_array().unwrap();
    assert_eq!(run.status, Some(i32::from(!findings.is_empty())), "{run:?}");
    assert_eq!(summary["cases"], cases);
    for finding in findings {
        let case = format!("{}/case.hlsl", finding["dir"].as_str().unwrap());
        let verdict = |target| {
            hlslsmith(folder.path(), &["check", &case, "--target", target, "--json"]).json()["verdict"].clone()
        };
        assert_eq!([verdict(target), verdict("builtin")], [finding["verdict"].clone(), json!("pass")], "{finding}");
    }
    summary["verdicts"]["pass"].as_u64().unwrap_or(0)
}

#[test]
fn glslang() {
    if needs("glslang", Tool::Glslang.find()).is_some() {
        assert!(campaign("glslang", 30) > 0);
    }
}

#[test]
fn clang() {
    if needs("Clang", Tool::Clang.find()).is_some() {
        // Without steering, hardly a case gets past its shallow crashes.
        campaign("clang", 10);
    }
}

#[test]
fn slang() {
    if needs("Slang", Tool::Slang.find()).is_some() {
        assert!(campaign("slang", 15) > 0);
    }
}

#[test]
fn spirv_opt() {
    if needs("spirv-opt", Tool::SpirvOpt.find()).is_some() {
        assert!(campaign("spirv-opt", 50) > 0);
    }
}

#[test]
fn dxc() {
    match std::env::var_os("DXC") {
        Some(_) => assert!(campaign("dxc", 30) > 0),
        None => eprintln!("not run: DXC names no compiler"),
    }
}

#[test]
fn the_reference_the_executor_and_a_driver_agree() {
    let folder = tempdir().unwrap();
    let run = words(folder.path(), "fuzz --vulkan --cases 40 --seed 1 --json");
    if needs("a Vulkan driver", (!run.stdout.is_empty()).then_some(())).is_some() {
        let summary = run.exits(0).json();
        assert_eq!(summary["verdicts"], json!({ "pass": 40 }));
        // lavapipe has crashes of its own, such as on a load through a null address that never runs.
        let is_rare_crash =
            |case: &Value| case["signature"].to_string().contains("crashed") && case["hits"].as_u64() <= Some(4);
        assert!(summary["disagreements"].as_array().unwrap().iter().all(is_rare_crash), "{summary}");
    }
}
