//! The DXIL back ends.

use hlslsmith_testing::needs;
use serde_json::Value;

use crate::check::CASE;
use crate::stand_in::{Bench, write_script};
use crate::support::check_text;

/// Writes a container, unless it is asked for SPIR-V. It keeps its arguments and its shader in `seen`.
fn bench(bug: &str) -> Bench {
    let bench = Bench::new(":");
    let seen = bench.file("seen");
    let body = format!(
        "case \"$*\" in *-spirv*) compile; exit;; esac\n{{ echo \"$*\"; cat \"$input\"; }} > '{}'\n\
         if grep -q trigger \"$input\"; then {bug}; fi\nfor word; do case $word in *.dxil) printf DXBC > \"$word\";; esac; done",
        seen.display()
    );
    write_script(&bench.file("cc"), &body);
    bench
}

fn check(bench: &Bench, kind: &str, verdict: &str) -> Value {
    bench.run(&format!("check case.hlsl --json --target {kind}=./cc")).has_verdict(verdict)
}

fn failing_validation(message: &str) -> String {
    format!(
        "printf 'error: validation errors\\n\\ncase.hlsl:5:1: error: {message}\\nValidation failed.\\n' >&2; exit 5"
    )
}

#[test]
fn a_good_case_is_valid_and_the_compiler_sees_nothing_of_vulkan() {
    let bench = bench(":");
    bench.write("case.hlsl", format!("// hlslsmith: flags -fvk-use-dx-layout -Zpr\n{CASE}"));
    for kind in ["clang-dxil", "dxil"] {
        check(&bench, kind, "valid");
        let seen = bench.read("seen");
        let (arguments, shader) = seen.split_once('\n').unwrap();
        assert!(arguments.contains("-Zpr") && !arguments.contains("-fvk") && !arguments.contains("-fspv"), "{seen}");
        assert!(shader.contains("trigger") && !shader.contains("[[vk::binding"), "{seen}");
    }
}

#[test]
fn the_validators_own_message_is_the_signature_unless_it_states_a_rule_of_direct3d() {
    let row = check(&bench(&failing_validation("Instructions must be of an allowed type.")), "dxil", "invalid");
    assert_eq!(row["signature"], "Instructions must be of an allowed type.");
    check(&bench(&failing_validation("SV_VertexID must be uint.")), "dxil", "unsupported");
    check(&bench("exit 0"), "dxil", "invalid");
}

#[test]
fn a_seed_that_is_undefined_may_be_refused_for_that() {
    let failing = format!(
        "grep -q 'source.0' \"$input\" && {{ {}; }}",
        failing_validation("Assignment of undefined values to UAV.")
    );
    for (sum, is_finding) in [("trigger + 3", true), ("trigger / (trigger - 4)", false)] {
        let bench = bench(&failing);
        bench.write("case.hlsl", CASE.replace("trigger + 3", sum));
        let findings = bench.run("fuzz --target dxil=./cc --seeds case.hlsl --cases 1 --no-reduce --json").findings();
        assert_eq!(findings.iter().any(|finding| finding["origin"] == "seed"), is_finding, "{findings:#?}");
    }
}

#[test]
fn a_report_says_whether_the_other_back_end_fails_too() {
    let bench = bench("grep -q 'source.0' \"$input\" && kill -SEGV $$");
    let line = "fuzz --target dxil=./cc --target dxc=./cc --seeds case.hlsl --cases 1 --no-reduce --json";
    let findings = bench.run(line).exits(1).findings();
    let finding = findings.iter().find(|finding| finding["origin"] == "seed").unwrap();
    let report = bench.read(&format!("{}/report.md", finding["dir"].as_str().unwrap()));
    assert!(report.contains("The SPIR-V back end does not fail on it."), "{report}");
}

#[needs("dxc")]
fn dxc_compiles_a_case_to_dxil_and_is_spared_what_only_vulkan_has() {
    check_text(CASE, "dxil", &[]).has_verdict("valid");
    let wide = "// hlslsmith: stage vertex\nfloat4 main(double wide : A) : SV_Position { return (float)wide; }";
    check_text(wide, "dxil", &[]).has_verdict("unsupported");
}
