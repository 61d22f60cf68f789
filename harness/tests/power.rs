//! The only test that `cargo mutants` runs on the compiler: a campaign of 2,000 cases must find nothing. A mutant that
//! survives it is equivalent, or shows a blind spot of the generator or the oracles. See docs/performance.md.

use std::sync::atomic::{AtomicBool, Ordering};

use hlslsmith_harness::campaign::{self, Event, Length, Plan, Targets};
use hlslsmith_harness::config::Config;
use hlslsmith_harness::evaluate::Settings;
use hlslsmith_harness::model::Verdict;
use hlslsmith_harness::probe::ProbedTarget;
use hlslsmith_harness::target::Builtin;

const CASES: u64 = 2_000;

#[test]
fn a_campaign_finds_nothing() {
    let out = tempfile::tempdir().unwrap();
    let plan = Plan { seed: Some(1), reduce: false, ..Plan::new(Length::Cases(CASES), out.path()) };
    let targets = Targets { tested: vec![ProbedTarget::new(Builtin, &Settings::default()).unwrap()], baseline: None };
    let stop = AtomicBool::new(false);
    let mut stop_at_first = |event| {
        stop.fetch_or(matches!(event, Event::Found { .. }), Ordering::SeqCst);
    };
    let summary = campaign::run(&plan, targets, &Config::default(), &stop, &mut stop_at_first).unwrap();
    assert_eq!(summary.verdicts.get(&Verdict::Pass), Some(&CASES), "{summary:#?}");
}
