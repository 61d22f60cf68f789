//! Campaigns against the built-in compiler with bugs put in.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use hlslsmith_harness::campaign::{CaseSource, Cases, Drawn, Event, Length, Plan, Selection, Targets, merge};
use hlslsmith_harness::config::Config;
use hlslsmith_harness::model::{Error, Verdict};
use hlslsmith_harness::oracle::TestCase;
use hlslsmith_harness::probe::ProbedTarget;
use hlslsmith_harness::report::Summary;
use hlslsmith_harness::store::Origin;
use hlslsmith_hlsl::features::{Feature, FeatureSet};
use serde_json::{Value, json};
use tempfile::tempdir;

use crate::stand_in::*;
use crate::support::signature;

const TWO_BUGS: &[Bug] = &[asserts_on_switch, drops_static_stores];

/// What must not depend on how a campaign was run.
fn essence(summary: &Summary) -> Value {
    let finding =
        |found: &hlslsmith_harness::report::Listed| json!([found.id, found.signature, found.hits, found.origin]);
    json!([summary.cases, summary.compiles, summary.verdicts, summary.findings.iter().map(finding).collect::<Vec<_>>()])
}

/// A campaign by time, with these features in every case.
fn endless(features: &[Feature], out: &Path) -> Plan {
    let source = Arc::new(Selection { enabled: FeatureSet::of(features), ..core() });
    Plan { length: Length::Time(Duration::from_secs(3600)), source, ..plan(0, out) }
}

fn read(dir: &str, name: &str) -> String {
    fs::read_to_string(Path::new(dir).join(name)).unwrap()
}

#[test]
fn a_right_compiler_gives_no_finding() {
    let out = tempdir().unwrap();
    let summary = fuzz(&plan(200, out.path()), targets(&[]));
    assert_eq!(json!(summary.verdicts), json!({ "pass": 200 }));
    assert!(summary.findings.is_empty() && summary.own_faults.is_empty() && summary.disagreements.is_empty());
}

#[test]
fn one_narrow_bug_gives_at_most_three_small_findings() {
    const BUG: &[Bug] = &[drops_deep_group_stores];
    let out = tempdir().unwrap();
    let summary = fuzz(&plan(600, out.path()), targets(BUG));
    assert!((1..=3).contains(&summary.findings.len()), "{summary:#?}");
    for finding in &summary.findings {
        let case = read(&finding.dir, "case.hlsl");
        assert_eq!((finding.verdict, finding.origin), (Verdict::WrongCode, Origin::Generated));
        assert!(finding.signature.contains("groupshared"), "{}", finding.signature);
        assert!(case.len() * 3 < read(&finding.dir, "original.hlsl").len(), "{case}");
        assert!(read(&finding.dir, "case.test").contains("RUN:"));
        let case = TestCase::new("case.hlsl", case);
        assert_eq!(signature(&probed("spoiled", BUG).examine(&case).unwrap()), finding.signature);
        assert_eq!(probed("right", &[]).evaluate(&case).unwrap().verdict(), Verdict::Pass);
    }
}

#[test]
fn a_common_bug_does_not_hide_a_rare_one_of_its_class() {
    let out = tempdir().unwrap();
    let summary = fuzz(&plan(400, out.path()), targets(&[drops_static_stores, drops_deep_group_stores]));
    let signatures: Vec<&str> = summary.findings.iter().map(|finding| finding.signature.as_str()).collect();
    let is_named =
        |one, other| signatures.iter().any(|signature| signature.contains(one) && !signature.contains(other));
    assert!(is_named("static", "groupshared") && is_named("groupshared", "static"), "{signatures:?}");
}

#[test]
fn jobs_shards_and_interruptions_change_nothing() {
    let folder = tempdir().unwrap();
    let plan = |name: &str| plan(90, &folder.path().join(name));
    let whole = fuzz(&Plan { jobs: 1, ..plan("whole") }, targets(TWO_BUGS));
    let verdicts: Vec<Verdict> = whole.findings.iter().map(|finding| finding.verdict).collect();
    assert!(verdicts.contains(&Verdict::Crash) && verdicts.contains(&Verdict::WrongCode), "{whole:#?}");

    let parallel = Plan { jobs: 5, ..plan("parallel") };
    let stopped = fuzz_until(&parallel, targets(TWO_BUGS), |event| matches!(event, Event::Started { .. }));
    assert!(!stopped.finished);
    let resumed = fuzz(&Plan { seed: None, ..parallel.clone() }, targets(TWO_BUGS));
    assert_eq!(essence(&resumed), essence(&whole));
    for (one, other) in resumed.findings.iter().zip(&whole.findings) {
        assert_eq!(read(&one.dir, "case.hlsl"), read(&other.dir, "case.hlsl"));
    }
    assert_eq!(essence(&fuzz(&parallel, targets(TWO_BUGS))), essence(&whole), "a finished campaign, started again");

    let shard = |index| {
        let plan = Plan { shard: format!("{index}/3").parse().unwrap(), ..plan(&format!("shard-{index}")) };
        assert_eq!(fuzz(&plan, targets(TWO_BUGS)).cases, 30);
        plan.out
    };
    let shards: Vec<PathBuf> = (0..3).map(shard).collect();
    for _ in 0..2 {
        let merged = merge(&shards, &folder.path().join("merged"), &Config::default()).unwrap();
        assert_eq!((essence(&merged), merged.warnings), (essence(&whole), vec![]));
    }
}

#[test]
fn a_bug_that_only_a_probe_meets_says_so() {
    let out = tempdir().unwrap();
    let source = Arc::new(Selection { disabled: FeatureSet::of(&[Feature::Switch]), ..core() });
    let plan = Plan { source, ..plan(20, out.path()) };
    let summary = fuzz(&plan, targets(&[asserts_on_switch]));
    assert_eq!(json!(summary.verdicts), json!({ "pass": 20 }));
    assert_eq!(Vec::from_iter(summary.findings.iter().map(|finding| finding.origin)), [Origin::Probe]);
}

#[test]
fn each_case_goes_to_the_targets_that_support_it() {
    let out = tempdir().unwrap();
    let tested =
        vec![probed("crashing", &[asserts_on_switch]), probed("lacking", &[refuses_switch]), probed("right", &[])];
    let summary = fuzz(&plan(90, out.path()), Targets { tested, baseline: None });
    assert_eq!(summary.verdicts.values().sum::<u64>(), 3 * 90);
    assert_eq!(summary.verdicts[&Verdict::Crash], summary.verdicts[&Verdict::Unsupported]);
    let [finding] = &summary.findings[..] else { panic!("{summary:#?}") };
    let report = read(&finding.dir, "report.md");
    assert!(
        report.contains("On lacking, version unknown: `unsupported`")
            && report.contains("On right, version unknown: `pass`"),
        "{report}"
    );
}

#[test]
fn only_what_is_worse_than_the_baseline_is_a_finding() {
    let against = |new: &'static [Bug], old: &'static [Bug]| {
        let out = tempdir().unwrap();
        let summary = fuzz(
            &Plan { reduce: false, ..plan(40, out.path()) },
            Targets { baseline: Some(probed("old", old)), ..targets(new) },
        );
        (Vec::from_iter(summary.findings.iter().map(|finding| finding.verdict)), summary.inherited > 0)
    };
    assert_eq!(against(&[asserts_on_switch], &[asserts_on_switch]), (vec![], true));
    assert_eq!(against(TWO_BUGS, &[drops_static_stores]), (vec![Verdict::Crash], true));
    assert_eq!(against(&[], TWO_BUGS), (vec![], false));
    assert_eq!(against(&[refuses_switch], &[]), (vec![Verdict::RejectsValid], false));
}

#[test]
fn a_later_campaign_reduces_a_stored_case_unless_the_user_has_edited_it() {
    for edit in ["", "My notes.\n"] {
        let out = tempdir().unwrap();
        let first = fuzz(&Plan { reduce: false, ..plan(30, out.path()) }, targets(&[asserts_on_switch]));
        let dir = &first.findings[0].dir;
        let report = read(dir, "report.md") + edit;
        fs::write(Path::new(dir).join("report.md"), &report).unwrap();
        let second = fuzz(&Plan { seed: Some(2), ..plan(100, out.path()) }, targets(&[asserts_on_switch]));
        let [finding] = &second.findings[..] else { panic!("{second:#?}") };
        assert!(finding.hits > first.findings[0].hits && !finding.new && finding.dir == *dir);
        assert_eq!((finding.reduced, read(dir, "report.md") == report), (edit.is_empty(), !edit.is_empty()));
    }
}

#[test]
fn text_from_the_compiler_stays_text_in_a_report() {
    let out = tempdir().unwrap();
    let summary = fuzz(&plan(1, out.path()), targets(&[asserts_on_switch]));
    let report = read(&summary.findings[0].dir, "report.md");
    let quote =
        "````text\ncc: Lower.cpp:88: void lower(): Assertion `isa<IfStmt>(s) && \"</pre><script>\"' failed.\n```\n````";
    assert!(report.contains(quote) && report.contains("https://godbolt.org/clientstate/"), "{report}");
}

#[test]
fn a_wrong_operand_is_one_finding_whichever_instruction_uses_it() {
    let out = tempdir().unwrap();
    let summary = fuzz(&Plan { reduce: false, ..plan(200, out.path()) }, targets(&[takes_floats_for_integers]));
    let [finding] = &summary.findings[..] else { panic!("{summary:#?}") };
    assert!(finding.signature.starts_with("operand-type: Op"), "{}", finding.signature);
    assert!(
        finding.members.len() > 2 && finding.reason.as_ref().unwrap().contains("a float of a wrong type from Op"),
        "{finding:#?}"
    );
}

#[test]
fn a_timed_campaign_reduces_a_finding_to_the_end_and_keeps_its_original() {
    let out = tempdir().unwrap();
    let plan = endless(&[Feature::Switch], out.path());
    let finding = || Some(fs::read_dir(out.path()).ok()?.flatten().find(|entry| entry.path().is_dir())?.path());
    let is_reduced = |dir: PathBuf| {
        fs::read_to_string(dir.join("finding.json")).is_ok_and(|json| json.contains("\"reduced\": true"))
    };
    let summary =
        fuzz_until(&plan, targets(&[asserts_slowly_on_loops_in_switch]), |_| finding().is_some_and(is_reduced));
    let [case, original] = ["case.hlsl", "original.hlsl"].map(|name| read(&summary.findings[0].dir, name));
    assert!(case.len() * 10 < original.len(), "{case}\n{original}");
}

/// Runs a timed campaign until it has four records, or for long, and gives the size of each group.
fn groups_of_four(bug: &'static [Bug], features: &[Feature]) -> Vec<usize> {
    let out = tempdir().unwrap();
    let records = || {
        fs::read_dir(out.path())
            .into_iter()
            .flatten()
            .flatten()
            .filter(|it| it.path().join("finding.json").exists())
            .count()
    };
    let is_enough =
        |event: &Event| records() == 4 || matches!(event, Event::Progress(progress) if progress.cases > 20_000);
    let summary = fuzz_until(&endless(features, out.path()), targets(bug), is_enough);
    summary.findings.iter().map(|finding| finding.members.len()).collect()
}

#[test]
fn crashes_in_one_place_that_come_from_different_callers_are_one_group() {
    assert_eq!(groups_of_four(&[is_corrupted_by_switch], &[Feature::Switch]), [4]);
}

#[test]
fn four_assertions_are_four_findings_though_they_need_the_same_features() {
    assert_eq!(groups_of_four(&[has_four_assertions], &[Feature::GroupShared, Feature::Atomic]), [1; 4]);
}

/// Any source will do for a campaign.
struct OneShader;

impl CaseSource for OneShader {
    fn identity(&self) -> String {
        "one shader".into()
    }

    fn open(&self, _: &[ProbedTarget]) -> Result<Arc<dyn Cases>, Error> {
        Ok(Arc::new(OneShader))
    }
}

impl Cases for OneShader {
    fn draw(&self, _: u64, number: u64) -> Drawn {
        Drawn {
            descent: None,
            text: format!("[numthreads(1, 1, 1)] void main() {{ switch ({number}) {{ default: break; }} }}"),
            target: 0,
        }
    }
}

#[test]
fn a_campaign_takes_its_cases_from_its_source() {
    let out = tempdir().unwrap();
    let summary = fuzz(&Plan { source: Arc::new(OneShader), ..plan(7, out.path()) }, targets(&[asserts_on_switch]));
    assert_eq!((json!(summary.verdicts), summary.findings.len()), (json!({ "crash": 7 }), 1));
}
