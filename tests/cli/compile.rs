//! `hlslsmith compile`.

use std::fs;

use tempfile::TempDir;

use crate::support::{hlslsmith, repository};

/// A folder that holds a case of the corpus as `a.hlsl`.
fn folder_with(case: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::copy(repository(&format!("corpus/{case}.hlsl")), folder.path().join("a.hlsl")).unwrap();
    folder
}

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

#[test]
fn takes_the_command_line_of_dxc() {
    let folder = folder_with("this-every-space");
    let line = "compile -T cs_6_6 -E main -spirv -HV 2021 -fspv-target-env=vulkan1.1 -Zi -O0 a.hlsl -Fo a.spv -Fca.txt";
    assert_eq!(hlslsmith(folder.path(), &words(line)).exits(0).stdout, "");
    assert_eq!(fs::read(folder.path().join("a.spv")).unwrap()[..8], [3, 2, 0x23, 7, 0, 3, 1, 0]);
    assert!(fs::read_to_string(folder.path().join("a.txt")).unwrap().contains("OpFunctionCall"));
}

#[test]
fn optimises_and_prints_the_listing_by_default() {
    let listing = hlslsmith(folder_with("this-every-space").path(), &["compile", "a.hlsl"]).exits(0).stdout;
    assert!(listing.contains("OpEntryPoint") && !listing.contains("OpFunctionCall"), "{listing}");
}

#[test]
fn a_refused_shader_exits_with_1_and_leaves_the_old_module() {
    for (case, line) in [("this-store-to-cbuffer", "a.hlsl:5:"), ("pointer-bitcast", "a.hlsl:13:")] {
        let folder = folder_with(case);
        fs::write(folder.path().join("a.spv"), "old").unwrap();
        let run = hlslsmith(folder.path(), &words("compile a.hlsl -Fo a.spv")).exits(1);
        assert!(run.stderr.contains(line), "{}", run.stderr);
        assert_eq!(fs::read(folder.path().join("a.spv")).unwrap(), b"old");
    }
}

#[test]
fn warnings_are_printed_hidden_or_fatal() {
    let folder = folder_with("pointer-type-merges");
    let run = |flags: &str| hlslsmith(folder.path(), &words(&format!("compile a.hlsl -Fo a.spv -Wdeprecated{flags}")));
    assert!(run("").exits(0).stderr.contains("vk::addrof"));
    assert_eq!(run(" -no-warnings").exits(0).stderr, "");
    run(" -WX").exits(1);
}

#[test]
fn an_invalid_module_is_written_only_without_validation() {
    let folder = tempfile::tempdir().unwrap();
    let source = "[[vk::ext_instruction(/* OpSNegate */ 126)]] uint negate(uint a, uint b);
        [numthreads(1, 1, 1)] void main(uint i : SV_GroupIndex) { negate(i, i); }";
    fs::write(folder.path().join("a.hlsl"), source).unwrap();
    let run = hlslsmith(folder.path(), &words("compile a.hlsl -Fo a.spv")).exits(1);
    assert!(run.stderr.contains("generated SPIR-V is invalid"), "{}", run.stderr);
    assert!(!folder.path().join("a.spv").exists());
    hlslsmith(folder.path(), &words("compile a.hlsl -Fo a.spv -Vd")).exits(0);
    assert!(folder.path().join("a.spv").exists());
}

#[test]
fn a_job_that_cannot_be_done_exits_with_2_and_says_why() {
    let folder = folder_with("addrof");
    fs::write(folder.path().join("outer.hlsl"), "#include \"a.hlsl\"\n").unwrap();
    for (line, reason) in [
        ("a.hlsl -fvk-invert-y", "unknown flag `-fvk-invert-y`"),
        ("a.hlsl -T gs_6_6", "gs_6_6"),
        ("a.hlsl -Fo", "needs a file name"),
        ("-O0", "no shader"),
        ("a.hlsl outer.hlsl", "one shader at a time"),
        ("missing.hlsl", "missing.hlsl"),
        ("a.hlsl -Fo nowhere/a.spv", "cannot write `nowhere/a.spv`"),
        ("a.hlsl -Fo out -Fc out", "the same file"),
        ("a.hlsl -Fo ./a.hlsl", "is an input"),
        ("outer.hlsl -Fc a.hlsl", "is an input"),
    ] {
        let run = hlslsmith(folder.path(), &words(&format!("compile {line}"))).exits(2);
        assert!(run.stderr.contains(reason), "{line}: {}", run.stderr);
    }
    assert_eq!(fs::read(folder.path().join("a.hlsl")).unwrap(), fs::read(repository("corpus/addrof.hlsl")).unwrap());
}

#[test]
#[cfg(unix)]
fn stands_in_for_dxc() {
    use std::os::unix::fs::PermissionsExt;

    let folder = folder_with("pointer-with-layout");
    fs::copy(repository("corpus/this-store-to-cbuffer.hlsl"), folder.path().join("b.hlsl")).unwrap();
    let wrapper = folder.path().join("dxc");
    fs::write(&wrapper, format!("#!/bin/sh\nexec '{}' compile \"$@\"\n", env!("CARGO_BIN_EXE_hlslsmith"))).unwrap();
    fs::set_permissions(&wrapper, fs::Permissions::from_mode(0o755)).unwrap();
    let run = hlslsmith(folder.path(), &words("check a.hlsl b.hlsl --target dxc=./dxc --json")).exits(0);
    assert_eq!(run.stdout.matches(r#""verdict":"pass""#).count(), 2, "{}", run.stdout);
}
