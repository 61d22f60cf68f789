//! `mark`, and what becomes of a mark.

use serde_json::{Value, json};

use crate::stand_in::{Bench, write_script};

const FUZZ: &str = "fuzz --target dxc=./cc --profile core --cases 2 --no-reduce --json";
const URL: &str = "https://example.org/issues/7";

/// Makes `cc` a build that fails an assertion on each of these words.
fn build(bench: &Bench, words: &[&str]) {
    let fail = |word| {
        format!(
            "grep -q '{word}' \"$input\" && echo \"cc: a.cpp:1: void f(): Assertion \\`{word}' failed.\" && exit 134\n"
        )
    };
    write_script(&bench.file("cc"), &(words.iter().map(fail).collect::<String>() + "compile"));
}

fn states(list: &Value) -> Value {
    list.as_array().unwrap().iter().map(|finding| json!([finding["state"], finding["url"]])).collect()
}

#[test]
fn a_mark_outlives_merges_and_campaigns_and_a_fix_is_listed() {
    let bench = Bench::new(":");
    build(&bench, &["cbuffer", "switch"]);
    let findings = bench.run(&format!("{FUZZ} --seed 1")).exits(1).findings();
    let [cbuffer, switch] = [0, 1].map(|at| findings[at]["dir"].as_str().unwrap());
    bench.run("merge findings --out earlier").exits(1);
    bench.run(&format!("mark {cbuffer} --filed {URL}")).exits(0);
    bench.run(&format!("mark {} --ignored", findings[1]["id"].as_str().unwrap())).exits(0);
    let marked = json!([["filed", URL], ["ignored", null]]);
    for line in
        [&format!("{FUZZ} --seed 2"), "merge findings --out earlier --json", "merge earlier findings --out all --json"]
    {
        assert_eq!(states(&bench.run(line).exits(1).json()["findings"]), marked, "{line}");
    }
    bench.run(&format!("mark {switch}/report.md --open")).exits(0);
    let merged = bench.run("merge findings earlier --out all --json").exits(1).json();
    assert_eq!(states(&merged["findings"]), json!([["filed", URL], ["open", null]]));

    build(&bench, &["switch"]);
    let summary = bench.run(&format!("{FUZZ} --seed 3")).exits(1).json();
    assert_eq!(
        [states(&summary["findings"]), states(&summary["fixed"])],
        [json!([["open", null]]), json!([["fixed", URL]])]
    );
    assert!(bench.run("triage findings").exits(0).stdout.contains("1 marked finding that a later build has fixed"));

    build(&bench, &["cbuffer"]);
    let rows = bench.run("triage findings --target dxc=./cc --json").exits(0).rows();
    assert_eq!(states(&json!(rows)), json!([["filed", URL], ["fixed", null]]));
}

#[test]
fn what_is_no_finding_or_no_address_is_refused() {
    let bench = Bench::new(":");
    bench.store("one", &json!({ "verdict": "crash", "signature": "SIGSEGV" }), json!({}));
    let before = bench.read("one/finding.json");
    assert!(bench.run("mark . --ignored").exits(2).stderr.contains("neither the folder of a finding"));
    for choice in ["", " --filed javascript:alert(1)", " --open --ignored"] {
        bench.run(&format!("mark one{choice}")).exits(2);
    }
    assert_eq!(bench.read("one/finding.json"), before);
    bench.run("mark one --ignored").exits(0);
    assert!(bench.read("one/finding.json").contains("ignored") && !bench.file("campaigns.json").exists());
}
