//! Short campaigns on the real compilers and on a driver. What they find depends on their versions, so these tests hold
//! only what must be true of any finding.

#[cfg(unix)]
use hlslsmith_harness::system::tools::Tool;
use hlslsmith_testing::needs;
use serde_json::{Value, json};
use tempfile::tempdir;

use crate::support::{hlslsmith, words};

/// Gives the number of cases that pass.
fn campaign(target: &str, cases: u64, more: &str) -> u64 {
    let folder = tempdir().unwrap();
    let run =
        words(folder.path(), &format!("fuzz --target {target} --cases {cases} --seed 1 --no-reduce --json{more}"));
    let summary = run.json();
    let findings = summary["findings"].as_array().unwrap();
    assert_eq!(run.status, Some(i32::from(!findings.is_empty())), "{run:?}");
    assert_eq!(summary["cases"], cases);
    for finding in findings {
        let case = format!("{}/case.hlsl", finding["dir"].as_str().unwrap());
        let verdict = |target| {
            hlslsmith(folder.path(), &["check", &case, "--target", target, "--json"]).json()["verdict"].clone()
        };
        assert_eq!(verdict(target), finding["verdict"], "{finding}");
        // Slang packs a struct in a byte-address buffer more tightly, so under DXC's rule the buffer may be too short.
        let text = std::fs::read_to_string(folder.path().join(&case)).unwrap();
        let may_be_short = target == "slang" && (text.contains("Load<") || text.contains("Store<"));
        // All that such a case stores may be left out of the comparison.
        let may_be_open = text.contains("hlslsmith: allow undefined");
        let ours = verdict("builtin");
        let is_beyond_ours = || {
            let printed = hlslsmith(folder.path(), &["check", &case]).stdout;
            ["is type-checked, but not run", "builtin has nothing like"].iter().any(|reason| printed.contains(reason))
        };
        assert!(
            ours == "pass"
                || (may_be_open && ours == "valid")
                || (may_be_short && ours == "undefined")
                || is_beyond_ours(),
            "{ours} on builtin for {finding}"
        );
    }
    #[cfg(unix)]
    for member in findings.iter().flat_map(|finding| finding["members"].as_array().unwrap()) {
        crate::pasted::assert_report_runs(&folder.path().join(member["dir"].as_str().unwrap()));
    }
    summary["verdicts"]["pass"].as_u64().unwrap_or(0)
}

/// A campaign that reduces, and the folder of each of its records.
#[cfg(unix)]
fn reducing(line: &str) -> (tempfile::TempDir, Vec<std::path::PathBuf>) {
    let folder = tempdir().unwrap();
    words(folder.path(), &format!("fuzz --seed 1 {line}")).exits(1);
    let rows = words(folder.path(), "triage findings --json").exits(0).rows();
    let bugs = rows.iter().filter(|row| row["standing"] == "bug");
    let dirs = bugs.map(|row| folder.path().join(row["dir"].as_str().unwrap())).collect();
    (folder, dirs)
}

#[cfg(unix)]
#[needs("glslang")]
fn every_report_on_glslang_runs_as_pasted() {
    let (_folder, dirs) = reducing("--target glslang --cases 5");
    dirs.iter().for_each(|dir| crate::pasted::assert_report_runs(dir));
}

#[cfg(unix)]
#[needs("dxc", "lit", "FileCheck")]
fn every_report_on_dxc_runs_as_pasted_and_its_lit_test_fails() {
    let (_folder, dirs) = reducing("--target dxc --cases 10");
    dirs.iter().for_each(|dir| crate::pasted::assert_report_runs(dir));
    let dxc = Tool::Dxc.find().unwrap().display().to_string();
    let results = crate::exported::under_lit(&Vec::from_iter(dirs.iter().map(AsRef::as_ref)), &dxc);
    assert!(results.iter().all(|result| result == "FAIL"), "{results:?} for {dirs:#?}");
}

#[needs("glslang")]
fn glslang() {
    assert!(campaign("glslang", 30, "") > 0);
}

#[needs("clang")]
fn clang() {
    // A campaign of so many cases does not steer, so this keeps away from the shallow crashes itself.
    let shallow = ["struct", "function", "matrix", "byte-address", "groupshared", "jump", "dimensions"];
    assert!(campaign("clang", 20, &shallow.map(|feature| format!(" --disable {feature}")).concat()) > 0);
}

#[needs("slangc")]
fn slang() {
    assert!(campaign("slang", 15, "") > 0);
}

#[needs("slangc")]
fn slang_is_given_an_array_type_with_its_bounds_in_its_own_order() {
    let folder = tempdir().unwrap();
    let case = "// hlslsmith: input words = [1, 2, 3, 4, 5, 6]
            [[vk::binding(0)]] ByteAddressBuffer words;
            [[vk::binding(1)]] RWStructuredBuffer<uint> result;
            [numthreads(1, 1, 1)] void main() { result[0] = words.Load<uint[3][2]>(0)[1][0]; }";
    std::fs::write(folder.path().join("case.hlsl"), case).unwrap();
    let run = words(folder.path(), "check case.hlsl --target slang");
    assert!(run.status == Some(0) && run.stdout.contains("slang: pass"), "{run:?}");
}

#[needs("spirv-opt")]
fn spirv_opt() {
    assert!(campaign("spirv-opt", 50, "") > 0);
}

#[needs("dxc")]
fn dxc() {
    assert!(campaign("dxc", 30, "") > 0);
}

#[needs("lavapipe")]
fn the_reference_the_executor_and_a_driver_agree() {
    let folder = tempdir().unwrap();
    let run = words(folder.path(), "fuzz --vulkan --cases 40 --seed 1 --json");
    let summary = run.exits(0).json();
    assert_eq!(summary["verdicts"], json!({ "pass": 40 }));
    // lavapipe has crashes of its own, such as on a load through a null address that never runs.
    let is_rare_crash =
        |case: &Value| case["signature"].to_string().contains("crashed") && case["hits"].as_u64() <= Some(4);
    assert!(summary["disagreements"].as_array().unwrap().iter().all(is_rare_crash), "{summary}");
}

#[needs("lavapipe")]
fn a_driver_runs_a_heap_whose_compared_texture_has_the_shape_of_no_other() {
    let shader = "// hlslsmith: size ResourceDescriptorHeap<Texture2D<float>>[0] = [4, 4, 2]
        // hlslsmith: input ResourceDescriptorHeap<Texture2D<float>>[0] = [0.5]
        SamplerComparisonState s;
        RWStructuredBuffer<float> b;
        [numthreads(1, 1, 1)] void main() {
            Texture2D<float> depths = ResourceDescriptorHeap[0];
            Texture1D<float> row = ResourceDescriptorHeap[1];
            b[0] = depths.SampleCmpLevelZero(s, 0.1, 0.25) + row.Load(0);
        }";
    let folder = tempdir().unwrap();
    std::fs::write(folder.path().join("case.hlsl"), shader).unwrap();
    let row = words(folder.path(), "check case.hlsl --vulkan --json").has_verdict("pass");
    assert!(row["confirmation"].to_string().contains("gives the same values"), "{row}");
}

#[cfg(unix)]
#[needs("spirv-opt", "spirv-as")]
fn the_pass_of_spirv_opt_that_fails_is_named_and_its_input_is_in_the_report() {
    use std::os::unix::fs::PermissionsExt;

    let real = Tool::SpirvOpt.find().unwrap();
    let folder = tempdir().unwrap();
    let script = format!(
        "#!/bin/sh\ncase \" $* \" in *' -O '* | *' --ccp '*) echo \"a.cpp:1: Assertion \\`no' failed.\"; exit 134;; esac\n\
         exec '{}' \"$@\"\n",
        real.display()
    );
    std::fs::write(folder.path().join("opt"), script).unwrap();
    std::fs::set_permissions(folder.path().join("opt"), std::fs::Permissions::from_mode(0o755)).unwrap();
    let summary = words(folder.path(), "fuzz --target spirv-opt=./opt --cases 1 --seed 1 --json").exits(1).json();
    let dir = folder.path().join(summary["findings"][0]["dir"].as_str().unwrap());
    let report = std::fs::read_to_string(dir.join("report.md")).unwrap();
    assert!(report.contains("First pass after which it fails: `ccp`") && report.contains("OpEntryPoint"), "{report}");
    let (runs, _) = crate::pasted::type_lines(&report, "");
    assert!(runs.iter().all(|run| run.status == Some(0)), "the real spirv-opt takes the module: {runs:?}");
}

#[needs("clang")]
fn what_our_prelude_lacks_is_not_held_against_clang() {
    let folder = tempdir().unwrap();
    for body in [
        "b[1] = select(int4(b[0].x, 1, 0, 0), 1, 0);",
        "b[1] = select(int4(b[0].x, 1, 0, 0), b[0] + 3, 7);",
        "float2x2 m = abs(float2x2(b[0].x, -2, 3, 4)); b[1] = m[0][1];",
    ] {
        let case = format!("RWStructuredBuffer<int4> b;\n[numthreads(1, 1, 1)] void main() {{ {body} }}");
        std::fs::write(folder.path().join("case.hlsl"), case).unwrap();
        words(folder.path(), "check case.hlsl --target clang").exits(0);
    }
}
