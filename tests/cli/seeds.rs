//! `fuzz --seeds`: what is read, and what becomes of mutants.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::check::CASE;
use crate::stand_in::{Bench, write_compiler};
use crate::support::utf16;

const FUZZ: &str = "fuzz --target dxc=./cc --flag=-O0 --seeds case.hlsl --profile core --seed 1 --json";
const ASSERT: &str = "{ echo \"cc: Lower.cpp:7: void lower(): Assertion \\`isPlain' failed.\" >&2; exit 134; }";

/// A compiler that fails an assertion on a mutant of the seed with this word in it.
fn crashing_on(word: &str) -> Bench {
    Bench::new(&format!("grep -qw {word} \"$input\" && {ASSERT}; compile"))
}

fn files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = walkdir::WalkDir::new(folder).into_iter().map(|entry| entry.unwrap().into_path());
    paths.filter_map(|path| Some((path.clone(), fs::read(path).ok()?))).collect()
}

#[track_caller]
fn only(findings: Vec<Value>) -> Value {
    assert_eq!(findings.len(), 1, "{findings:#?}");
    findings[0].clone()
}

fn file_of(bench: &Bench, finding: &Value, name: &str) -> String {
    bench.read(&format!("{}/{name}", finding["dir"].as_str().unwrap()))
}

const OFFLOAD_TEST: &str = "#--- source.hlsl
RWStructuredBuffer<uint> fromOffload : register(u0);
[numthreads(1, 1, 1)] void main() { fromOffload[0] = 7; }
#--- pipeline.yaml
Shaders:
  - { Stage: Compute, Entry: main, DispatchSize: [1, 1, 1] }
Buffers:
  - { Name: Out, Format: UInt32, Stride: 4, Data: [0] }
DescriptorSets:
  - Resources:
      - { Name: Out, Kind: RWStructuredBuffer, DirectXBinding: { Register: 0, Space: 0 }, VulkanBinding: { Binding: 0 } }
#--- end
# RUN: %dxc_target -T cs_6_0 -Fo %t.o %t/source.hlsl
# RUN: %offloader %t/pipeline.yaml %t.o


";

#[test]
fn every_kind_of_seed_becomes_a_case_of_its_own_and_bad_ones_are_counted() {
    let bench = Bench::new(":");
    let lit = "// RUN: %dxc -T ps_6_0 -E shade -fcgl %s -spirv -Zpr | FileCheck %s\n\
        // RUN: %dxc -T ps_6_0 -E shade -DOTHER -Fo %t %s\n// CHECK: OpReturn\n\
        #ifdef OTHER\n#define fromLit otherLit\n#endif\nfloat4 shade(float4 fromLit : COLOR) : SV_Target { return fromLit; }\n";
    bench.write("seeds/lit.hlsl", lit);
    bench.write("seeds/offload.test", OFFLOAD_TEST);
    bench.write("seeds/common/maths.hlsli", "float4 fromInclude(float4 v) { return v * 2; }\n");
    let game =
        "#include \"common/maths.hlsli\"\nfloat4 skin(float4 v : POSITION) : SV_Position { return fromInclude(v); }\n";
    bench.write("seeds/passes/game.hlsl", utf16(game));
    bench.store("seeds/old/dxc-crash-0", &json!({ "verdict": "crash", "signature": "" }), json!({}));
    bench.write("seeds/old/dxc-crash-0/original.hlsl", CASE.replace("trigger", "notASeed"));
    bench.write("seeds/binary.hlsl", [3, 2, 35, 7, 0, 0, 1, 0]);
    bench.write("seeds/lost.hlsl", "#include \"missing.h\"\n");
    bench.write("seeds/helpers.hlsl", "float half_of(float x) { return x / 2; }\n");
    let before = files(&bench.file("seeds"));

    let run = bench.run("fuzz --seeds seeds --cases 40 --seed 1 --json").exits(0);
    let unusable = json!({
        "it cannot be read as text": 1,
        "it cannot be preprocessed, as when an include is missing": 1,
        "it has no entry point": 1,
    });
    assert_eq!(run.json()["seeds"], json!({ "used": 5, "unusable": unusable }));
    assert!(
        run.json()["mutants"].as_u64() > Some(10) && run.stderr.contains("`seeds/lost.hlsl` is left out"),
        "{run:?}"
    );

    bench.run("gen --seeds seeds --seed 1 --count 25 --out cases").exits(0);
    let case = |at: usize| bench.read(&format!("cases/1-{:06}.hlsl", 5 * at));
    let wanted: [&[&str]; 5] = [
        &["stage pixel", "-E shade", "-Zpr", "fromLit"],
        &["otherLit"],
        &["fromOffload"],
        &["trigger"],
        &["stage vertex", "-E skin", "v * 2"],
    ];
    for (at, words) in wanted.iter().enumerate() {
        assert!(words.iter().all(|word| case(at).contains(word)), "{}", case(at));
        assert!(["#include", "-fcgl", "-Fo", "CHECK"].iter().all(|word| !case(at).contains(word)), "{}", case(at));
    }
    assert_eq!(files(&bench.file("seeds")), before);

    assert!(bench.run("fuzz --seeds nowhere --cases 1").exits(2).stderr.contains("`nowhere`"));
    assert!(bench.run("fuzz --seeds seeds/old --out seeds --cases 1").exits(2).stderr.contains("never written to"));
}

#[test]
fn a_finding_names_its_seed_and_mutations_and_reproduces_without_the_seed() {
    let bench = crashing_on("template");
    let finding = only(bench.run(&format!("{FUZZ} --cases 80")).exits(1).findings());
    assert_eq!([&finding["origin"], &finding["seed"], &finding["form"]], ["mutated", "case.hlsl", "well-formed"]);
    assert!(finding["reduced"] == true && !finding["mutations"].as_array().unwrap().is_empty(), "{finding}");
    assert!(file_of(&bench, &finding, "report.md").contains("A mutant of `case.hlsl`, by"));
    assert!(file_of(&bench, &finding, "case.hlsl").len() < file_of(&bench, &finding, "original.hlsl").len() / 2);
    fs::remove_file(bench.file("case.hlsl")).unwrap();
    bench.run("check findings --target dxc=./cc --json").has_verdict("crash");
}

#[test]
fn a_failure_that_the_seed_has_is_the_seeds() {
    let bench = crashing_on("trigger");
    let finding = only(bench.run(&format!("{FUZZ} --cases 20 --shard 1/5 --no-reduce")).exits(1).findings());
    assert_eq!([&finding["origin"], &finding["seed"]], ["seed", "case.hlsl"]);
    assert_eq!(finding["mutations"], json!([]));
}

#[test]
fn shards_jobs_and_a_baseline_work_for_mutants() {
    let bench = crashing_on("template");
    let outcome = |summary: Value| json!([summary["verdicts"], summary["mutants"], summary["findings"][0]["hits"]]);
    let fuzz = |more: &str| bench.run(&format!("{FUZZ} --cases 80 --no-reduce {more}"));
    let whole = outcome(fuzz("--jobs 1").exits(1).json());
    assert_eq!(outcome(fuzz("--jobs 1").exits(1).json()), whole, "a second start only reports");
    for shard in 0..2 {
        fuzz(&format!("--jobs 3 --shard {shard}/2 --out shard-{shard}"));
    }
    assert_eq!(outcome(bench.run("merge shard-0 shard-1 --out merged --json").exits(1).json()), whole);

    fs::copy(bench.file("cc"), bench.file("same")).unwrap();
    assert_eq!(fuzz("--baseline dxc=./same --out gated").exits(0).json()["inherited"], whole[2]);
    write_compiler(&bench.file("good"), "compile");
    fuzz("--baseline dxc=./good --out regressed").exits(1);
}

#[test]
fn a_refusal_is_a_finding_only_if_the_mutant_means_what_its_seed_does() {
    let refusing = |word: &str| {
        let bench =
            Bench::new(&format!("grep -qw {word} \"$input\" && {{ echo 'error: no {word}' >&2; exit 1; }}; compile"));
        bench.run(&format!("{FUZZ} --cases 150 --no-reduce")).json()
    };
    // Only mutations that change the meaning bring in a `cbuffer`.
    let changed = refusing("cbuffer");
    assert!(changed["findings"] == json!([]) && changed["verdicts"]["refused"].as_u64() > Some(0), "{changed:#}");
    let kept = refusing("held");
    assert_eq!([&kept["findings"][0]["verdict"], &kept["findings"][0]["origin"]], ["rejects-valid", "mutated"]);
}

#[test]
fn a_crash_on_an_ill_formed_mutant_is_marked_and_comes_last() {
    let other = ASSERT.replace("isPlain", "aFirst");

    let bench = Bench::new(&format!(
        "grep -qw undeclared \"$input\" && ! compile && {other}; grep -qw template \"$input\" && {ASSERT}; compile"
    ));
    bench.write("broken.hlsl", CASE.replace("+ 3", "+ undeclared"));
    let findings = bench.run(&format!("{FUZZ} --seeds broken.hlsl --cases 150 --no-reduce")).exits(1).findings();
    assert_eq!(Vec::from_iter(findings.iter().map(|finding| &finding["form"])), ["well-formed", "ill-formed"]);
    assert!(file_of(&bench, &findings[1], "report.md").contains("The shader is ill-formed"));
}

#[test]
fn a_campaign_that_learns_waits_for_only_one_hang_on_an_ill_formed_mutant() {
    let bench = Bench::new("grep -q Undeclared \"$input\" && ! compile && sleep 60; compile");
    bench.write("case.hlsl", "Undeclared trigger; [numthreads(1, 1, 1)] void main() { float x = 1 + 2; }");
    let summary = bench.run(&format!("{FUZZ} --time 15s --timeout 300ms --no-reduce --jobs 1")).exits(1).json();
    let spared = summary["unsupported"]["a further time-out on an ill-formed mutant"].as_u64();
    assert!(spared > Some(0) && summary["verdicts"]["hang"].as_u64() <= Some(2), "{summary:#}");
}
