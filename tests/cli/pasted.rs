//! What a maintainer does with a report: saves its files in an empty folder, and types its lines.

use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::process::Command;

use hlslsmith_harness::system::tools::Tool;
use serde_json::Value;

use crate::support::{Run, words};

/// The folders of the compilers and of `spirv-val`, and no other.
fn only_tools() -> OsString {
    std::env::join_paths(Tool::ALL.into_iter().filter_map(|tool| Some(tool.find()?.parent()?.to_owned()))).unwrap()
}

/// The first block of code after `lead`.
fn block_after<'a>(report: &'a str, lead: &str) -> Option<&'a str> {
    let (_, code) = report.split_once(lead)?.1.split_once("```")?.1.split_once('\n')?;
    Some(&code[..code.find("```")?])
}

/// What each line of `report` gives for `shader`, and the folder that they ran in.
pub fn type_lines(report: &str, shader: &str) -> (Vec<Run>, tempfile::TempDir) {
    let lines = report.split_once("```sh\n").unwrap().1.split_once("```").unwrap().0;
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("case.hlsl"), shader).unwrap();
    if let Some((name, rest)) = report.split_once("<summary>").and_then(|(_, rest)| rest.split_once("</summary>")) {
        fs::write(folder.path().join(name), block_after(rest, "").unwrap()).unwrap();
    }
    let run = |line| Run::of(Command::new("/bin/sh").args(["-c", line]).current_dir(&folder).env("PATH", only_tools()));
    (Vec::from_iter(lines.lines().map(run)), folder)
}

/// Asserts that the lines of the report in `dir` show its failure, and that they pass on the shader that it says passes.
pub fn assert_report_runs(dir: &Path) {
    let report = fs::read_to_string(dir.join("report.md")).unwrap();
    let finding: Value = serde_json::from_slice(&fs::read(dir.join("finding.json")).unwrap()).unwrap();
    let (mut runs, folder) = type_lines(&report, block_after(&report, "`case.hlsl`:").unwrap());
    let (last, verdict) = (runs.pop().unwrap(), finding["verdict"].as_str().unwrap());
    let context = format!("{runs:?} and {last:?} for\n{report}");
    assert!(runs.iter().all(|run| run.status == Some(0)), "{context}");
    assert_eq!(last.status == Some(0), verdict.starts_with("wrong") || verdict == "accepts-invalid", "{context}");
    assert_ne!(last.status, Some(127), "{context}");
    let printed = format!("{}{}", last.stdout, last.stderr);
    match verdict {
        "invalid" | "rejects-valid" | "bad-diagnostic" => {
            let error = printed.lines().find(|line| line.to_lowercase().contains("error") || line.contains("failed"));
            assert!(error.is_some_and(|line| report.contains(line.trim())), "{context}");
        }
        "crash" => assert!(last.status != Some(1) || printed.contains("error"), "{context}"),
        _ if verdict.starts_with("wrong") => {
            assert!(report.contains("at fault"), "{report}");
            fs::copy(dir.join("case.hlsl"), folder.path().join("case.hlsl")).unwrap();
            let run = format!("run case.hlsl --spirv case.spv --made-by {} --json", finding["kind"].as_str().unwrap());
            // Where values are not compared, there is nothing to run.
            let ran = words(folder.path(), &run).json();
            assert!(
                ran["verdict"] == verdict || verdict == "wrong-interface" && ran["verdict"] == "unsupported",
                "{ran} for {context}"
            );
        }
        _ => {}
    }
    assert_eq!(report.contains("not fully reduced"), finding["reduced"] == false, "{report}");

    // The command of spirv-opt takes the module, and not the shader.
    if let Some(passing) =
        block_after(&report, "**A nearly identical shader that passes**").filter(|_| finding["kind"] != "spirv-opt")
    {
        let (runs, _) = type_lines(&report, passing);
        assert!(runs.iter().all(|run| run.status == Some(0)), "{runs:?} for the passing shader of\n{report}");
    }
}
