//! Ways in which a bug could go unseen. `groups` has those that come from taking it for another.

use std::collections::BTreeSet;

use hlslsmith_hlsl::features::{Feature, Role};
use hlslsmith_testing::needs;
use serde_json::json;

use crate::check::CASE;
use crate::stand_in::{Bench, MISCOMPILE, write_script};
use crate::support::{check_text, repository};

const ASSERT: &str = "echo \"cc: Lower.cpp:7: void lower(): Assertion \\`ok' failed.\"; exit 134";

#[needs("clang 23.1")]
fn clang_s_two_capabilities_that_vulkan_lacks_are_two_bugs() {
    let signature = |text| check_text(text, "clang", &[]).has_verdict("invalid")["signature"].to_string();
    let linkage = signature("groupshared uint tile;\n[numthreads(1, 1, 1)] void main() { tile = 2; }");
    let addresses = signature(
        "RWStructuredBuffer<uint> result;\nvoid set(out uint to) { to = 5; }
        [numthreads(1, 1, 1)] void main() { uint local; set(local); result[0] = local; }",
    );
    assert!(linkage.contains("Linkage") && addresses.contains("Addresses"), "{linkage}\n{addresses}");
}

#[test]
fn a_variant_that_still_fails_is_replayed() {
    let bench = Bench::new(ASSERT);
    let row = bench.gives("", "crash");
    bench.store("findings/bug/variants/other", &row, json!({ "id": "1" }));
    bench.write("case.hlsl", CASE.replace("trigger", "plain"));
    bench.store("findings/bug", &row, json!({}));
    for path in ["findings", "findings/bug"] {
        let rows = bench.run(&format!("check {path} --target dxc=./cc --json")).exits(1).rows();
        assert_eq!(Vec::from_iter(rows.iter().map(|row| &row["finding"])), ["fixed", "still failing"]);
    }
}

#[test]
fn an_outage_during_the_probes_turns_no_feature_off() {
    let bench = Bench::new(":");
    let outage = "runs=$(wc -l < runs); [ $runs -gt 30 ] && [ $runs -lt 42 ] && echo 'error: no licence' && exit 1";
    write_script(&bench.file("cc"), &format!("{outage}\ncompile"));
    let off = |out| {
        // This outage lasts for so many runs, which is more than one thread alone would try.
        let line = format!("fuzz --target dxc=./cc --cases 2 --seed 1 --jobs 2 --json --out {out}");
        let summary = bench.run(&line).exits(0).json();
        summary["features_off"]["dxc"].clone()
    };
    // DXC's dialect rules out two, and the stand-in compiles only what is run.
    let lacking = Role::Unrun.features().iter().chain([Feature::PointerChoice, Feature::ResourceChoice]);
    let lacking = BTreeSet::from_iter(lacking.map(Feature::name));
    assert_eq!(off("first"), json!(lacking));
    assert!(bench.runs() > 42);
    assert_eq!(off("from-the-cache"), json!(lacking));
    let text = bench.run("fuzz --target dxc=./cc --cases 2 --seed 1 --out first").exits(0).stdout;
    assert!(text.contains(&format!("\n{} of ", lacking.len())) && text.contains(" features are off on dxc"), "{text}");
}

#[test]
fn a_refusal_with_no_location_is_never_cached() {
    let bench = Bench::new(":");
    write_script(
        &bench.file("cc"),
        "[ -e broken ] && grep -q switch \"$input\" && echo 'error: no' && exit 1\ncompile",
    );
    let lacks_switch = || bench.run("doctor --target dxc=./cc -v").exits(0).stdout.contains("lacks switch");
    bench.write("broken", "");
    assert!(lacks_switch());
    std::fs::remove_file(bench.file("broken")).unwrap();
    assert!(!lacks_switch());
}

/// DXC's dialect rules out a resource that is chosen at run time.
const CHOICE: &str = "[[vk::binding(2)]] RWStructuredBuffer<uint> left;
[[vk::binding(3)]] RWStructuredBuffer<uint> right;
void choose() { RWStructuredBuffer<uint> either = left; if (left[0] == 0) either = right; either[1] = 9; }
[numthreads";

#[test]
fn an_excuse_holds_only_where_it_explains_the_failure() {
    let text = CASE.replace("[numthreads", CHOICE).replace("+ 3; }", "+ 3; choose(); }");
    let unrelated = Bench::new(MISCOMPILE);
    unrelated.write("case.hlsl", &text);
    unrelated.gives("", "wrong-code");

    let explained = Bench::new(":");
    write_script(
        &explained.file("cc"),
        "grep -q 'if (' \"$input\" && sed -i.old 's/either = right;/;/' \"$input\"; compile",
    );
    explained.write("case.hlsl", &text);
    explained.gives("", "unsupported");
}

#[needs("slangc 2026.14.1")]
fn slang_s_padding_does_not_excuse_its_swizzles() {
    let case = std::fs::read_to_string(repository("corpus/found/slang/nested-swizzle-as-inout.hlsl")).unwrap();
    let unrelated = "struct Wide { double d; }; struct Holder { Wide w; }; static Holder spare = { { 2.0 } };";
    check_text(&format!("{case}\n{unrelated}\n"), "slang", &["-fvk-use-scalar-layout"]).has_verdict("wrong-code");
}

#[test]
fn nothing_excuses_a_crash_or_an_invalid_module() {
    let undefined = CASE.replace(" = source[0]", "");
    let other_dialect = CASE.replace("[numthreads", CHOICE).replace("+ 3; }", "+ 3; choose(); }");
    for (bug, verdict) in [(ASSERT, "crash"), ("compile; head -c 102 \"$output\" > cut; mv cut \"$output\"", "invalid")]
    {
        let bench = Bench::new(bug);
        for text in [&undefined, &other_dialect] {
            bench.write("case.hlsl", text);
            bench.gives("", verdict);
        }
    }
    let bench = Bench::new("compile");
    bench.write("case.hlsl", &undefined);
    bench.gives("", "undefined");
}

#[needs("dxc 1.9.2607")]
fn dxc_s_crash_outranks_a_store_past_the_end() {
    let text = "// hlslsmith: input result = [0]\nRWStructuredBuffer<int> result;\n[numthreads(1, 1, 1)]
        void main(uint id : SV_GroupIndex) { result[id + 500] = ((int[1])(int2[1])id)[0]; }";
    check_text(text, "builtin", &[]).has_verdict("undefined");
    check_text(text, "dxc", &[]).has_verdict("crash");
}

/// Reduces `text` by a pasted command, and gives what that prints about the result.
fn error_after_reducing(bench: &Bench, text: &str, command: &str) -> String {
    bench.write("big.hlsl", text);
    bench.run(&format!("reduce big.hlsl -o small.hlsl -- {command} big.hlsl")).exits(0);
    assert!(bench.read("small.hlsl").len() < text.len());
    let mut words = command.split(' ');
    let mut again = std::process::Command::new(bench.file(words.next().unwrap()));
    let run = crate::support::Run::of(again.args(words).arg("small.hlsl").current_dir(bench.path()));
    run.stdout + &run.stderr
}

#[test]
fn a_reduction_keeps_the_message_under_a_generic_heading() {
    let bench = Bench::new(":");
    let fail = |word, message| {
        format!("grep -q {word} \"$input\" && printf 'error: validation errors\\n\\nerror: {message}\\n' && exit 1\n")
    };
    write_script(
        &bench.file("cc"),
        &(fail("reversebits", "no such instruction") + &fail("main", "no output") + "exit 0"),
    );
    let text = CASE.replace("+ 3", "+ reversebits(3)");
    assert!(error_after_reducing(&bench, &text, "./cc -T cs_6_6").contains("no such instruction"));
}

#[needs("dxc")]
fn a_reduction_keeps_dxil_s_complaint_about_a_root_signature() {
    let text = r#"Buffer<uint> table : register(t5);
        RWStructuredBuffer<uint> result : register(u0);
        [RootSignature("UAV(u0)")] [numthreads(4, 1, 1)]
        void main(uint id : SV_GroupIndex) { uint found; found = table[id]; result[id] = found; }"#;
    let command = format!("{} -T cs_6_6", std::env::var("DXC").unwrap());
    assert!(error_after_reducing(&Bench::new(":"), text, &command).contains("not fully bound in root signature"));
}

#[needs("slangc")]
fn a_reduction_keeps_the_name_that_slang_misses() {
    let text = "RWStructuredBuffer<uint> result;\nuint twice(uint x) { return x * 2; }
        [numthreads(1, 1, 1)] void main() { result[0] = twice(3); result[1] = twice(absent); }";
    let slang = hlslsmith_harness::system::tools::Tool::Slang.find().unwrap();
    let command = format!("{} -target spirv -entry main -stage compute", slang.display());
    assert!(error_after_reducing(&Bench::new(":"), text, &command).contains("undefined identifier 'absent'"));
}

#[test]
fn a_finding_with_a_byte_order_mark_is_read() {
    let bench = Bench::new(ASSERT);
    bench.store("theirs/bug", &bench.gives("", "crash"), json!({}));
    bench.write("theirs/bug/finding.json", format!("\u{feff}{}", bench.read("theirs/bug/finding.json")));
    assert_eq!(bench.run("merge theirs --out ours --json").exits(1).findings().len(), 1);
}

#[test]
fn a_damaged_finding_fails_the_job_and_harms_no_other() {
    let bench = Bench::new(ASSERT);
    bench.store("theirs/sound", &bench.gives("", "crash"), json!({ "hits": 3 }));
    bench.write("theirs/damaged/finding.json", "{\"format\": 1, \"id\"");
    for _ in 0..2 {
        let run = bench.run("merge theirs --out ours --json").exits(2);
        assert!(run.stderr.contains("theirs/damaged/finding.json"), "{run:?}");
        assert_eq!(Vec::from_iter(run.findings().iter().map(|finding| &finding["hits"])), [3]);
    }
    let run = bench.run("check theirs --target dxc=./cc --json").exits(2);
    assert_eq!(run.json()["finding"], "still failing");
}
