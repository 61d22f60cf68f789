//! Every stage and the interface, on the cases in `../shared/reach` and on DXC.

#[cfg(unix)]
use hlslsmith_harness::system::tools::Tool;
use hlslsmith_testing::needs;

#[cfg(unix)]
use crate::stand_in::{Bench, write_script};
use crate::support::{check_text, repository};

/// Each case, with its verdicts on the built-in compiler and on DXC 1.9.2607.
const CASES: [(&str, &str, &str); 13] = [
    ("braces-for-buffer-array", "pass", "rejects-valid"),
    ("builtin-by-decoration", "pass", "invalid"),
    ("debug-info-buffer-in-struct", "pass", "crash"),
    ("interpolation-modifiers", "pass", "pass"),
    ("local-buffer-array-run-time-index", "pass", "invalid"),
    ("matrix-vertex-attribute", "pass", "pass"),
    ("mesh-vertex-nested-struct", "unsupported", "crash"),
    ("nonuniform-buffer-index", "pass", "pass"),
    ("packoffset-on-some-members", "pass", "wrong-layout"),
    ("patch-constant-user-data", "unsupported", "valid"),
    ("precise-through-call", "pass", "wrong-interface"),
    ("two-clip-distances", "pass", "pass"),
    ("wide-spec-constant", "pass", "rejects-valid"),
];

fn case(name: &str) -> String {
    std::fs::read_to_string(repository(&format!("../shared/reach/{name}.hlsl"))).unwrap()
}

#[needs("../shared/reach")]
fn the_built_in_compiler_runs_or_checks_each_case() {
    CASES.iter().for_each(|(name, verdict, _)| drop(check_text(&case(name), "builtin", &[]).has_verdict(verdict)));
}

#[needs("../shared/reach", "dxc 1.9.2607")]
fn dxc_gets_its_true_verdict_on_each_case() {
    CASES.iter().for_each(|(name, _, verdict)| drop(check_text(&case(name), "dxc", &[]).has_verdict(verdict)));
}

#[cfg(unix)]
#[needs("../shared/reach", "dxc", "spirv-dis", "spirv-as")]
fn data_of_a_patch_must_be_marked_so() {
    let bench = Bench::new(":");
    let tools = Tool::SpirvVal.find().unwrap().with_file_name("spirv");
    let (dxc, tools) = (std::env::var("DXC").unwrap(), tools.display());
    let edit = format!("'{tools}-dis' \"$output\" | grep -v 'MIDDLE Patch' | '{tools}-as' -o \"$output\" -");
    write_script(&bench.file("cc"), &format!("'{dxc}' $arguments && {edit}"));
    bench.write("case.hlsl", case("patch-constant-user-data"));
    assert_eq!(bench.gives("", "wrong-interface")["detail"], "`MIDDLE` lacks Patch");
}

#[needs("dxc")]
fn an_exported_function_is_for_a_linker_and_not_for_vulkan() {
    let library = "// hlslsmith: stage library\nexport uint twice(uint x) { return x + x; }\n";
    check_text(library, "dxc", &[]).has_verdict("unsupported");
    check_text(library, "dxc", &["-fspv-target-env=universal1.5"]).has_verdict("valid");
}

#[test]
fn clip_distances_are_given_and_expected_by_their_own_semantics() {
    let shader = |expects: &str| {
        format!(
            "// hlslsmith: stage vertex\n{expects}\nfloat4 main(out float2 far : SV_ClipDistance1, \
             out float near : SV_ClipDistance0) : SV_Position {{ near = 1; far = float2(2, 3); return 0; }}"
        )
    };
    let (first, second) = ("// hlslsmith: expect SV_ClipDistance0 = [1]", "// hlslsmith: expect SV_ClipDistance1");
    check_text(&shader(&format!("{second} = [2, 3]\n{first}")), "builtin", &[]).has_verdict("pass");
    check_text(&shader(&format!("{first}\n{second} = [2, 4]")), "builtin", &[]).has_verdict("bad-case");
    let alone = check_text(&shader(&format!("{second} = [2, 3]")), "builtin", &[]).has_verdict("bad-case");
    assert!(alone["detail"].as_str().unwrap().contains("follows 1 values of `SV_ClipDistance0`"), "{alone}");
}
