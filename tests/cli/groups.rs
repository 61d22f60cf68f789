//! Distinct bugs stay distinct, however a campaign is run and whichever of them are known.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::stand_in::Bench;
use crate::support::Run;

/// Every case has what the four assertions need.
const FUZZ: &str = "fuzz --target dxc=./cc --enable groupshared,atomic --seed 1 --json";

pub const ASSERTIONS: [&str; 4] = [
    "assertion `found` in findVariable",
    "assertion `isScalar` in lowerAtomic",
    "assertion `isScalar` in lowerCompare",
    "assertion `isSigned` in lowerAtomic",
];

fn signatures<'a>(findings: impl IntoIterator<Item = &'a Value>) -> Vec<String> {
    let sorted: BTreeSet<&str> = findings.into_iter().map(|finding| finding["signature"].as_str().unwrap()).collect();
    sorted.into_iter().map(Into::into).collect()
}

/// Gives their signatures.
#[track_caller]
fn assert_six(run: &Run) -> Vec<String> {
    let (findings, all) = (run.findings(), signatures(&run.findings()));
    assert_eq!((findings.len(), &all[..4]), (6, &ASSERTIONS.map(String::from)[..]), "{all:#?}");
    for (signature, capability) in all[4..].iter().zip(["Addresses", "Linkage"]) {
        assert!(signature.starts_with("capability: OpCapability: ") && signature.contains(capability), "{signature}");
    }
    assert!(findings.iter().all(|finding| finding["members"].as_array().unwrap().len() == 1), "{findings:#?}");
    all
}

#[test]
fn six_bugs_are_six_findings_and_no_known_one_hides_another() {
    let bench = Bench::with_six_bugs();
    let all = assert_six(&bench.run(&format!("{FUZZ} --cases 120")).exits(1));
    for shard in 0..2 {
        bench.run(&format!("{FUZZ} --cases 120 --no-reduce --shard {shard}/2 --out shard-{shard}")).exits(1);
    }
    assert_eq!(assert_six(&bench.run("merge shard-0 shard-1 --out merged --json").exits(1)), all);
    assert_eq!(assert_six(&bench.run("merge shard-1 shard-0 --out other --json").exits(1)), all);

    for mask in (0..64u32).filter(|mask| mask.count_ones() == 3) {
        let chosen = |is_known: bool| {
            Vec::from_iter((0..6).filter(|at| (mask >> at & 1 == 1) == is_known).map(|at| all[at].clone()))
        };
        bench.know(chosen(true));
        for line in [format!("{FUZZ} --cases 120"), "merge shard-0 shard-1 --out merged --json".into()] {
            let findings = bench.run(&line).exits(1).findings();
            assert_eq!(signatures(findings.iter().filter(|finding| finding["known"] == false)), chosen(false));
        }
    }
    bench.know(&all);
    bench.run("merge findings --out merged").exits(0);
}

#[test]
fn a_campaign_that_steers_finds_the_same_six() {
    let bench = Bench::with_six_bugs();
    bench.know(&ASSERTIONS[1..]);
    // A slow machine needs more rounds. Each goes on with new cases.
    let mut rounds = (0..30).map(|_| {
        bench.run(&format!("{FUZZ} --time 4s")).exits(1);
        bench.run("merge findings --out findings --json").exits(1)
    });
    let run = rounds.find(|run| run.findings().len() >= 6).expect("six findings");
    assert_six(&run);
    assert_eq!(run.findings().iter().filter(|finding| finding["known"] == true).count(), 3);
}

#[test]
fn two_assertions_that_differ_only_in_their_line_are_two_findings() {
    let bench = Bench::new(":");
    let fail = |word, line| {
        format!(
            "grep -q '{word}' \"$input\" && echo \"cc: Lower.cpp:{line}: void lower(): Assertion \\`ok' failed.\" && exit 134\n"
        )
    };
    crate::stand_in::write_script(&bench.file("cc"), &(fail("switch", 7) + &fail("cbuffer", 9) + "compile"));
    let fuzz = "fuzz --target dxc=./cc --cases 1 --seed 1 --no-reduce --json";
    let both = ["assertion `ok` in lower (Lower.cpp:7)", "assertion `ok` in lower (Lower.cpp:9)"];
    assert_eq!(signatures(&bench.run(fuzz).exits(1).findings()), both);
    bench.know(&both[..1]);
    let findings = bench.run(fuzz).exits(1).findings();
    assert_eq!([&findings[0]["known"], &findings[1]["known"]], [true, false]);
}

#[test]
fn a_group_gives_its_reason_and_is_known_only_if_all_its_members_are() {
    let bench = Bench::new(":");
    let signatures = ["SIGSEGV in load < lower < visitCall", "SIGSEGV in load < lower < visitCast"];
    for (id, signature) in ["a", "b"].into_iter().zip(signatures) {
        let frames: Vec<&str> = signature["SIGSEGV in ".len()..].split(" < ").collect();
        let row = json!({ "verdict": "crash", "signature": signature });
        bench.store(&format!("two/{id}"), &row, json!({ "id": id, "evidence": { "frames": frames } }));
    }
    for (known, open) in [(0, 1), (1, 0)] {
        bench.know([signatures[known]]);
        let [group] = &bench.run("merge two --out two --json").exits(1).findings()[..] else { panic!("one group") };
        assert_eq!([&group["signature"], &group["reason"]], [signatures[open], "they die in load < lower"]);
        assert_eq!([&group["members"][0]["known"], &group["members"][1]["known"]], [false, true]);
    }
    bench.know(signatures);
    bench.run("merge two --out two").exits(0);
}
