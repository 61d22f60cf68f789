//! What a campaign that is limited by time does about the bugs that it has.

use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use hlslsmith_harness::campaign::{Event, Length, Plan, Selection, Targets};
use hlslsmith_harness::model::Verdict;
use hlslsmith_harness::report::Summary;
use hlslsmith_harness::target::Compilation;
use hlslsmith_hlsl::features::{Feature, FeatureSet};
use serde_json::{Value, json};
use tempfile::tempdir;

use crate::stand_in::*;
use crate::support::killed_by;

fn timed(cases: u64, plan: Plan, bugs: &'static [Bug]) -> Summary {
    let plan = Plan { length: Length::Time(Duration::from_secs(3600)), ..plan };
    fuzz_until(&plan, targets(bugs), |event| matches!(event, Event::Progress(progress) if progress.cases >= cases))
}

fn crash_share(summary: &Summary) -> f64 {
    *summary.verdicts.get(&Verdict::Crash).unwrap_or(&0) as f64 / summary.cases as f64
}

#[test]
fn what_keeps_crashing_is_turned_down_and_gets_under_a_tenth_of_the_runs() {
    let out = tempdir().unwrap();
    let summary = timed(600, plan(0, out.path()), &[asserts_on_switch]);
    let row = summary.steering.iter().find(|row| row.feature == "switch").expect("`switch` is turned down");
    assert_eq!(row.findings, [summary.findings[0].id.clone()]);
    let runs = |summary: &Summary| summary.compiles + summary.reduction_compiles;
    assert!((1..=runs(&summary) / 10).contains(&summary.repeat_compiles), "{summary:#?}");

    let exact = fuzz(&Plan { reduce: false, ..plan(600, out.path()) }, targets(&[asserts_on_switch]));
    assert!(exact.steering.is_empty() && crash_share(&summary) * 3.0 < crash_share(&exact), "{summary:#?} {exact:#?}");
    // The folder had the bug before this campaign, so its first hit is a repeat too.
    assert_eq!(exact.repeat_compiles, exact.verdicts[&Verdict::Crash]);
}

/// No probe meets it, and no one feature stands for it.
fn asserts_on_switch_beside_do(source: &str, compilation: &mut Compilation) {
    if source.contains("switch") && source.contains("do {") {
        *compilation =
            Compilation::new(killed_by("SIGABRT"), "cc: Flow.cpp:8: void order(): Assertion `depth < 2' failed.");
    }
}

#[test]
fn the_neighbours_of_a_cause_are_tested_as_often_as_before() {
    static ALONE: [AtomicU64; 2] = [const { AtomicU64::new(0) }; 2];
    fn counts(source: &str, _: &mut Compilation) {
        let has = [source.contains("switch"), source.contains("do {")];
        (0..2).filter(|&at| has[at] && !has[1 - at]).for_each(|at| _ = ALONE[at].fetch_add(1, Relaxed));
    }
    let shares = |summary: &Summary| ALONE.each_ref().map(|count| count.swap(0, Relaxed) as f64 / summary.cases as f64);
    let (out, bugs): (_, &[Bug]) = (tempdir().unwrap(), &[counts, asserts_on_switch_beside_do]);
    let exact = fuzz(&Plan { reduce: false, ..plan(600, &out.path().join("exact")) }, targets(bugs));
    let before = shares(&exact);
    let steered = timed(1_500, plan(0, &out.path().join("timed")), bugs);
    assert!(crash_share(&steered) * 3.0 < crash_share(&exact), "{steered:#?} {exact:#?}");
    assert!(shares(&steered).into_iter().zip(before).all(|(now, before)| now > 0.7 * before), "{steered:#?}");
    assert!(steered.steering.iter().any(|row| row.skipped > Some(0)), "{steered:#?}");
}

fn ledger(out: &Path) -> Value {
    serde_json::from_slice(&fs::read(out.join("campaigns.json")).unwrap()).unwrap()
}

#[test]
fn the_next_campaign_in_a_folder_starts_with_its_lessons_and_takes_them_over() {
    let (out, bugs): (_, &[Bug]) = (tempdir().unwrap(), &[asserts_on_switch_beside_do]);
    let common = || Arc::new(Selection { enabled: FeatureSet::of(&[Feature::Switch]), ..core() });
    timed(1_000, Plan { source: common(), ..plan(0, out.path()) }, bugs);
    let hits = |runs: &Value| {
        let lessons = runs["runs"].as_object().unwrap().values().filter_map(|run| run["lessons"].get("stand-in"));
        let sum =
            |it: &Value| it["triggers"].as_array().unwrap().iter().map(|it| it[1]["hits"].as_u64().unwrap()).sum();
        lessons.map(sum).collect::<Vec<u64>>()
    };
    let learned = hits(&ledger(out.path()));
    let next = timed(150, Plan { seed: Some(2), source: common(), ..plan(0, out.path()) }, bugs);
    let skipped: u64 = next.steering.iter().filter_map(|row| row.skipped).sum();
    assert!(skipped > 3 * next.verdicts.get(&Verdict::Crash).unwrap_or(&0), "{next:#?}");
    assert!(matches!(hits(&ledger(out.path()))[..], [now] if now >= learned[0] && learned[0] > 1), "{learned:?}");
}

#[test]
fn lessons_that_would_turn_every_case_away_are_unlearned() {
    let (out, bugs): (_, &[Bug]) = (tempdir().unwrap(), &[asserts_on_switch]);
    timed(100, plan(0, out.path()), bugs);
    let mut edited = ledger(out.path());
    let lessons = &mut edited["runs"].as_object_mut().unwrap().values_mut().next().unwrap()["lessons"]["stand-in"];
    lessons["weights"] = json!({ "size": -3.0, "switch": 1e30, "no-such-feature": 0.0 });
    lessons["triggers"][0][1] = json!({ "facts": [], "hits": u32::MAX });
    fs::write(out.path().join("campaigns.json"), edited.to_string()).unwrap();
    let next = timed(100, Plan { seed: Some(2), ..plan(0, out.path()) }, bugs);
    assert!(next.steering.iter().filter_map(|row| row.skipped).sum::<u64>() < next.cases, "{next:#?}");
    assert!(next.steering.iter().all(|row| (0.0..=1.0).contains(&row.weight)) && next.own_faults.is_empty());
}

#[test]
fn two_builds_of_one_compiler_keep_their_lessons_apart() {
    let out = tempdir().unwrap();
    let tested = vec![probed("stand-in=old", &[asserts_on_switch]), probed("stand-in=new", &[])];
    let plan = Plan { length: Length::Time(Duration::from_secs(3600)), ..plan(0, out.path()) };
    let is_enough = |event: &Event| matches!(event, Event::Progress(progress) if progress.cases >= 200);
    fuzz_until(&plan, Targets { tested, baseline: None }, is_enough);
    let ledger = ledger(out.path());
    let lessons = &ledger["runs"].as_object().unwrap().values().next().unwrap()["lessons"];
    let has_learned = |name: &str| !lessons[name]["triggers"].as_array().unwrap().is_empty();
    assert_eq!(["stand-in", "stand-in-2"].map(has_learned), [true, false]);
}
