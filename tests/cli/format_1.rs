//! A findings folder of format 1. Release d65311e wrote `format-1-variants/` in a timed campaign on the script `six-bugs`, and
//! moved two of its five records into `variants/`.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::Value;

use crate::groups::ASSERTIONS;
use crate::stand_in::Bench;
use crate::support::{Run, copy_folder, repository};

/// The release gave one signature to both invalid modules.
const OLD_INVALID: &str = "capability: OpCapability";
const RECORDS: usize = 5;

fn bench() -> Bench {
    let bench = Bench::with_six_bugs();
    copy_folder(&repository("tests/cli/format-1-variants"), &bench.file("old"));
    bench
}

/// Each record's hits, case and original case, by its id.
fn records(folder: &Path) -> BTreeMap<String, (u64, String, String)> {
    // For `vulkan1.1spv1.4`, spirv-val takes any capability, which gives a disagreement.
    let files = walkdir::WalkDir::new(folder)
        .into_iter()
        .filter_entry(|it| it.file_name() != "disagreements")
        .map(Result::unwrap);
    let record = |file: walkdir::DirEntry| {
        let read = |name| std::fs::read_to_string(file.path().with_file_name(name)).unwrap();
        let finding: Value = serde_json::from_str(&read("finding.json")).unwrap();
        let id = finding["id"].as_str().unwrap().to_owned();
        (id, (finding["hits"].as_u64().unwrap(), read("case.hlsl"), read("original.hlsl")))
    };
    files.filter(|file| file.file_name() == "finding.json").map(record).collect()
}

fn signatures(run: &Run, is_known: bool) -> Vec<String> {
    let findings = run.findings().into_iter().filter(|finding| finding["known"] == is_known);
    findings.map(|finding| finding["signature"].as_str().unwrap().into()).collect()
}

#[test]
fn every_record_is_checked_merged_and_reported() {
    let bench = bench();
    let before = records(&bench.file("old"));
    assert_eq!(before.len(), RECORDS);

    let rows = bench.run_as_dxc("check old --target dxc --json").exits(1).rows();
    let mut verdicts: Vec<&str> = rows.iter().map(|row| row["verdict"].as_str().unwrap()).collect();
    verdicts.sort_unstable();
    assert_eq!(verdicts, ["crash", "crash", "crash", "crash", "invalid"]);

    let merged = bench.run("merge old --out new --json").exits(1);
    assert_eq!(signatures(&merged, false), [&[OLD_INVALID], &ASSERTIONS[..]].concat());
    assert_eq!(records(&bench.file("new")), before);
    assert_eq!(records(&bench.file("old")), before);

    bench.run("report old --out page.html").exits(0);
    let page = bench.read("page.html");
    assert!(before.keys().all(|id| page.contains(id)), "{page}");
}

#[test]
fn a_campaign_goes_on_in_it_and_its_signatures_are_still_known() {
    let bench = bench();
    let before = records(&bench.file("old"));
    bench.know(ASSERTIONS.iter().chain(&[OLD_INVALID]));
    let run = bench.run_as_dxc("fuzz --target dxc --enable groupshared,atomic --seed 2 --cases 120 --out old --json");
    let run = run.exits(0);
    assert!(signatures(&run, false).is_empty() && signatures(&run, true).len() >= 6, "{run:?}");

    let after = records(&bench.file("old"));
    for (id, (hits, case, original)) in &before {
        assert!(after[id].0 >= *hits && (&after[id].1, &after[id].2) == (case, original), "{id}");
    }
    let crashes = after.values().filter(|(_, case, _)| case.contains("Interlocked"));
    assert_eq!(crashes.count(), ASSERTIONS.len(), "an old crash is stored anew");
    let hits = |records: &BTreeMap<_, (u64, _, _)>| before.keys().map(|id| records[id].0).sum::<u64>();
    assert!(hits(&after) > hits(&before));
}
