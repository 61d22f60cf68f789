//! `export`, and its tests under `lit` and `FileCheck`.

use std::fs;
use std::path::Path;
use std::process::Command;

use hlslsmith_harness::system::tools::Tool;
use hlslsmith_testing::needs;
use serde_json::json;

use crate::check::CASE;
use crate::stand_in::{Bench, MISCOMPILE, write_program, write_script};
use crate::support::{Run, hlslsmith, repository};

/// Exports the findings in `dirs` and runs them, with this command for `%dxc` and `%clang_dxc`. Gives each one's result.
pub fn under_lit(dirs: &[&Path], compiler: &str) -> Vec<String> {
    let suite = tempfile::tempdir().unwrap();
    for (number, dir) in dirs.iter().enumerate() {
        let test = hlslsmith(dir, &["export", ".", "--as", "lit"]).exits(0).stdout;
        fs::write(suite.path().join(format!("{number:04}.hlsl")), test).unwrap();
    }
    let names = ["FileCheck".to_owned()].into_iter().chain((14..30).map(|version| format!("FileCheck-{version}")));
    let file_check = names.into_iter().find(|name| Command::new(name).arg("--version").output().is_ok()).unwrap();
    let substitutions = json!([
        ["%dxc", compiler],
        ["%clang_dxc", compiler],
        ["FileCheck", file_check],
        ["spirv-val", Tool::SpirvVal.find()]
    ]);
    let config = format!(
        "import lit.formats\nconfig.name = 'exported'\nconfig.suffixes = ['.hlsl']\n\
         config.test_format = lit.formats.ShTest()\nconfig.substitutions += [tuple(it) for it in {substitutions}]\n"
    );
    fs::write(suite.path().join("lit.cfg"), config).unwrap();
    let run = Run::of(Command::new("lit").args(["--show-all", "--order=lexical", "--workers=1"]).arg(suite.path()));
    assert!(!run.stdout.contains("command not found") && !run.stdout.contains("no check strings"), "{run:?}");
    let results =
        Vec::from_iter(run.stdout.lines().filter_map(|line| Some(line.split_once(": exported :: ")?.0.to_owned())));
    assert_eq!(results.len(), dirs.len(), "{run:?}");
    results
}

/// Runs `bug` on a shader with `+ 3` in it, and as `dxc` does, prints the module unless it is told where to write it.
fn write_build(bench: &Bench, bug: &str) {
    write_script(&bench.file("quiet"), &format!("if grep -q '+ 3' \"$input\"; then\n{bug}\nelse compile; fi"));
    let (quiet, folder) = (bench.file("quiet"), Tool::SpirvVal.find().unwrap().with_file_name(""));
    let script = format!(
        "#!/bin/sh\ncase \" $* \" in *' -Fo '* | *' --version '*) exec '{0}' \"$@\";; esac\n\
         folder=$(mktemp -d -p '{2}') && cd \"$folder\" || exit\n\
         for word; do shift; case $word in *.hlsl) cp \"$word\" copy.hlsl; word=copy.hlsl;; esac; set -- \"$@\" \"$word\"; done\n\
         '{0}' \"$@\" -Fo out.spv && '{1}/spirv-dis' out.spv\n",
        quiet.display(),
        folder.display(),
        bench.path().display()
    );
    write_program(&bench.file("cc"), &script);
}

#[needs("lit", "FileCheck", "spirv-dis")]
fn a_lit_test_fails_on_the_build_with_the_bug_and_passes_on_one_without() {
    let spoil = "compile; printf '\\021\\0\\002\\0\\005\\0\\0\\0' >> \"$output\"";
    // In one of these the wrong code is not in the module's first function.
    let calling = |callee: &str, caller: &str| {
        format!(
            "RWStructuredBuffer<uint> trigger;\nvoid f() {{ {callee} }}\n[numthreads(1, 1, 1)] void main() {{ f(); {caller} }}"
        )
    };
    let store = "trigger[0] = trigger[1] + 3;";
    for (bug, verdict, case) in [
        ("kill -SEGV $$", "crash", CASE),
        (MISCOMPILE, "wrong-code", &calling(store, "")),
        (MISCOMPILE, "wrong-code", &calling("", store)),
        (spoil, "invalid", CASE),
    ] {
        let bench = Bench::new(":");
        bench.write("case.hlsl", case);
        write_build(&bench, bug);
        let row = bench.gives("", verdict);
        let class = row["signature"].as_str().unwrap().split(" with").next().filter(|_| verdict == "wrong-code");
        let validation = ["spirv-val", "--target-env", "vulkan1.3", "case.spv"];
        let evidence = json!({ "command": row["command"], "validation": (verdict == "invalid").then_some(validation) });
        bench.store("old/bug", &row, json!({ "class": class, "evidence": evidence }));
        bench.run("triage old --target dxc=./cc").exits(0);
        let (dir, cc) = (bench.file("old/bug"), bench.file("cc").display().to_string());
        assert_eq!(under_lit(&[&dir], &cc), ["FAIL"], "{verdict}");
        write_build(&bench, "compile");
        assert_eq!(under_lit(&[&dir], &cc), ["PASS"], "{verdict}");
    }
}

#[test]
fn a_finding_gives_lit_no_command_of_its_own() {
    let bench = Bench::new(":");
    bench.write("case.hlsl", format!("// RUN: touch ran\n{CASE}"));
    let store = |command: &[&str]| {
        let row = json!({ "verdict": "wrong-interface", "signature": "a\nRUN: touch ran" });
        bench.store(
            "one",
            &row,
            json!({ "evidence": { "command": command, "check": { "lacks": ["Op\n// RUN: touch ran"] } } }),
        );
    };
    store(&["touch", "-T", "cs_6_6", "-DA=;touch %t", "-Fc", "ran", "case.hlsl", "-Fo", "case.spv"]);
    let test = bench.run("export one --as lit").exits(0).stdout;
    assert_eq!(
        Vec::from_iter(test.lines().filter(|line| line.contains("RUN:"))),
        ["// RUN: %dxc -T cs_6_6 '-DA=;touch %%t' %s | FileCheck %s"]
    );
    store(&["dxc", "-external", "./library.so", "case.hlsl"]);
    assert!(bench.run("export one --as lit").exits(2).stderr.contains("cannot ask for"));
}

#[test]
fn an_offload_test_says_what_it_needs_or_is_not_written() {
    let bench = Bench::new(":");
    let export = |shader: &str| {
        bench.write("case.hlsl", format!("// hlslsmith: flags -fspv-target-env=vulkan1.2\n{shader}"));
        bench.store("one", &json!({ "verdict": "wrong-code", "signature": "values differ" }), json!({}));
        bench.run("export one --as offload")
    };
    let test = export("RWStructuredBuffer<int64_t> b; [numthreads(1, 1, 1)] void main() { b[0] = 7; }").exits(0).stdout;
    assert!(test.contains("# REQUIRES: Vulkan, Int64\n") && test.contains("-fspv-target-env=vulkan1.2"), "{test}");
    bench.write("exported.test", &test);
    bench.run("check exported.test --json").has_verdict("pass");
    bench.write("exported.test", test.replace("b[0] = 7", "b[0] = 8"));
    assert_ne!(bench.run("check exported.test --json").json()["verdict"], "pass");
    let refusal = export("RWTexture1D<int> b; [numthreads(1, 1, 1)] void main() { b[0] = 7; }").exits(2).stderr;
    assert!(refusal.contains("cannot hold a `RWTexture1D`"), "{refusal}");
}

#[test]
fn a_compiler_without_lit_tests_gets_none() {
    let dir = repository("tests/cli/format-1/glslang-crash-32b33055270e");
    assert!(hlslsmith(&dir, &["export", ".", "--as", "lit"]).exits(2).stderr.contains("only DXC and Clang"));
}
