//! `check`, `run`, `validate`, `doctor` and `hlslsmith.toml`.

use hlslsmith_testing::needs;
use std::fs;

use serde_json::Value;

use crate::support::{Run, command, hlslsmith, repository, utf16, words};

pub const CASE: &str = "// hlslsmith: input source = [4]
[[vk::binding(0)]] RWStructuredBuffer<uint> result;
[[vk::binding(1)]] StructuredBuffer<uint> source;
[numthreads(1, 1, 1)]
void main() { uint trigger = source[0]; result[1] = trigger + 3; }
";

fn folder_with(files: &[(&str, &[u8])]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
    folder
}

#[track_caller]
fn assert_verdicts(target: &str, table: &[(&str, &str)]) {
    let files = table.iter().map(|(case, _)| format!("{case}.hlsl"));
    let run = Run::of(command(&repository("corpus")).args(["check", "--json", "--target", target]).args(files));
    let verdicts: Vec<_> =
        table.iter().zip(run.rows()).map(|((case, _), row)| (*case, row["verdict"].clone())).collect();
    let expected: Vec<_> = table.iter().map(|&(case, verdict)| (case, Value::from(verdict))).collect();
    assert_eq!(verdicts, expected, "{}", run.stderr);
}

#[test]
fn a_folder_gives_an_object_for_each_case_and_the_worst_status() {
    let undefined = CASE.replace(" = source[0]", "");
    let folder = folder_with(&[("a b.hlsl", CASE.as_bytes()), ("notes.txt", b"?"), ("z.hlsl", undefined.as_bytes())]);
    let rows = words(folder.path(), "check . --json").exits(2).rows();
    assert_eq!(rows.iter().map(|row| &row["verdict"]).collect::<Vec<_>>(), ["pass", "undefined"]);
    assert_eq!(rows[0].as_object().unwrap().len(), 5);
    assert!(rows[0]["file"].as_str().unwrap().ends_with("a b.hlsl") && rows[0]["target"] == "builtin");
    assert!(rows[1]["signature"] == "uninitialised read" && rows[1]["detail"].as_str().unwrap().contains("z.hlsl:5:"));
    hlslsmith(folder.path(), &["check", "a b.hlsl"]).exits(0);
}

#[test]
fn a_job_that_cannot_be_done_says_why() {
    let folder = folder_with(&[("case.hlsl", CASE.as_bytes())]);
    fs::create_dir(folder.path().join("empty")).unwrap();
    for (line, reason) in [
        ("check missing.hlsl", "cannot read `missing.hlsl`"),
        ("check empty", "holds no shader"),
        ("check case.hlsl --target glslnag", "did you mean `glslang`?"),
        ("check case.hlsl --target dxc=./nowhere", "`./nowhere` was not found"),
        ("check case.hlsl --flag -fno-such-thing", "does not take `-fno-such-thing`"),
        ("check case.hlsl --flag -fspv-target-env=vulkan9", "vulkan1.0 to vulkan1.3"),
        ("validate missing.spv", "cannot read `missing.spv`"),
        ("doctor --target nothing", "unknown target `nothing`"),
    ] {
        let run = words(folder.path(), line).exits(2);
        assert!(run.stderr.contains(reason), "{line}: {}", run.stderr);
    }
}

#[test]
fn mistakes_in_the_configuration_are_located_in_any_encoding() {
    for (text, message) in [
        (
            "[target.mine]\nkind = 'builtin'\nflgas = []",
            "hlslsmith.toml:3:1: unknown key `flgas`; did you mean `flags`?",
        ),
        ("[targets.mine]", "did you mean `target`?"),
        ("[target.mine]\nkind = 'slnag'", "hlslsmith.toml:2:8: unknown kind `slnag`; did you mean `slang`?"),
        ("[target.mine]\ncommand = ['cc', '{inptu}', '{output}']", "did you mean `{input}`?"),
        ("[target.mine]\ncommand = ['cc', '{input}']", "needs `{output}`"),
        ("[target.dxc]\ndisable = ['matirx']", "did you mean `matrix`?"),
        ("[target.mine]", "needs a `kind` or a `command`"),
        ("[[known]]\nsignature = 'a'\nverdict = 'crsh'", "did you mean `crash`?"),
    ] {
        let folder = folder_with(&[("case.hlsl", CASE.as_bytes()), ("hlslsmith.toml", &utf16(text))]);
        let run = words(folder.path(), "check case.hlsl").exits(2);
        assert!(run.stderr.contains(message), "{text}: {}", run.stderr);
    }
}

#[test]
fn a_command_template_is_a_target_and_passes_through_no_shell() {
    let program = env!("CARGO_BIN_EXE_hlslsmith");
    let config = format!(
        "[target.mine]\ncommand = ['{program}', 'compile', '-spirv', '-T', '{{profile}}', '{{flags}}', '{{level}}', \
         '-DNOTE=$(touch shell); `touch shell`', '{{input}}', '-Fo', '{{output}}']\nflags = ['-fvk-use-scalar-layout']"
    );
    let folder = folder_with(&[("hlslsmith.toml", config.as_bytes())]);
    let cases = ["copy-across-layouts", "builtin-output", "this-store-to-cbuffer"]
        .map(|case| repository(&format!("corpus/{case}.hlsl")));
    let run = Run::of(command(folder.path()).args(["check", "--json", "--target", "mine"]).args(cases)).exits(0);
    assert!(run.rows().iter().all(|row| row["verdict"] == "pass"), "{}", run.stdout);
    assert!(!folder.path().join("shell").exists());
}

#[test]
fn run_shows_values_and_holds_a_module_to_them() {
    let folder = folder_with(&[("case.hlsl", CASE.as_bytes()), ("other.hlsl", CASE.replace("+ 3", "+ 4").as_bytes())]);
    let here = folder.path();
    assert!(words(here, "run case.hlsl").exits(0).stdout.starts_with("result = [0, 7, 0,"));
    words(here, "compile other.hlsl -T cs_6_6 -spirv -Fo other.spv").exits(0);
    assert_eq!(words(here, "run other.hlsl --spirv other.spv --json").exits(0).json()["values"]["result"][1], 8);
    assert!(words(here, "run case.hlsl --spirv other.spv").exits(1).stderr.contains("result[1]: expected 7, got 8"));
    words(here, "run case.hlsl --spirv case.hlsl").exits(2);

    words(here, "validate other.spv").exits(0);
    assert!(words(here, "validate other.spv case.hlsl").exits(1).stdout.contains("case.hlsl: invalid: binary-form"));
}

#[needs("glslang")]
fn glslang_gets_its_known_verdicts() {
    assert_verdicts(
        "glslang",
        &[
            ("out-matrix-element", "crash"),
            ("this-store-to-buffer", "accepts-invalid"),
            ("this-store-to-cbuffer", "accepts-invalid"),
            ("this-atomic-on-local", "accepts-invalid"),
            ("atomic-on-read-only-buffer", "accepts-invalid"),
            ("this-is-a-reference", "pass"),
            ("copy-across-layouts", "pass"),
            ("bitfield-constant-buffer-copy", "unsupported"),
        ],
    );
}

#[needs("dxc 1.9.2607")]
fn dxc_1_9_2607_gets_its_known_verdicts() {
    assert_verdicts(
        "dxc",
        &[
            ("texel-pointer", "invalid"),
            ("buffer-in-array-of-structs", "invalid"),
            ("nested-array-vector-straddle", "invalid"),
            ("pointer-with-layout", "invalid"),
            ("bitfield-constant-buffer-copy", "wrong-code"),
            ("byte-address-row-major", "wrong-code"),
            ("inout-same-variable-twice", "wrong-code"),
            ("out-matrix-element", "wrong-code"),
            ("this-store-to-buffer", "accepts-invalid"),
            ("this-store-to-cbuffer", "bad-diagnostic"),
            ("builtin-output-wrong-stage", "bad-diagnostic"),
            ("this-atomic-on-local", "pass"),
            ("atomic-on-read-only-buffer", "pass"),
            ("this-is-a-reference", "unsupported"),
        ],
    );
}

#[needs("slangc")]
fn slang_gets_mutating_marks_and_is_spared_what_it_defines_otherwise() {
    let table =
        [("this-every-space", "pass"), ("this-store-to-cbuffer", "pass"), ("inout-same-variable-twice", "unsupported")];
    assert_verdicts("slang", &table);
}

#[needs("clang", "spirv-opt")]
fn clang_and_spirv_opt_pass_plain_cases() {
    for target in ["clang", "spirv-opt"] {
        assert_verdicts(target, &[("builtin-narrow-types", "pass"), ("builtin-store-to-input", "pass")]);
    }
}

#[test]
fn setup_without_an_installer_says_what_to_install() {
    let folder = tempfile::tempdir().unwrap();
    let mut setup = command(folder.path());
    let run = Run::of(setup.arg("setup").env("PATH", "").env("HLSLSMITH_TOOLS", "tools").env_remove("DXC")).exits(2);
    assert!(run.stderr.contains("micromamba, mamba, conda or pixi") && run.stdout.contains("Vulkan SDK"), "{run:?}");
    assert!(!folder.path().join("tools").exists());
}
