//! The probes, and what is concluded from them.

use hlslsmith_harness::campaign::{CaseSource, Selection};
use hlslsmith_harness::evaluate::Settings;
use hlslsmith_harness::model::Verdict;
use hlslsmith_harness::oracle::TestCase;
use hlslsmith_harness::probe::ProbedTarget;
use hlslsmith_harness::target::{Builtin, Compilation, Ending, Job, Target};
use hlslsmith_hlsl::features::{Feature, Profile, Role};

use crate::support::{killed_by, probed};

/// The built-in compiler, taken for an unknown one, with these endings for shaders that hold these words.
struct Flawed(Vec<(&'static str, Ending)>);

impl Target for Flawed {
    fn name(&self) -> &str {
        "flawed"
    }

    fn compile(&self, job: &Job<'_>) -> Compilation {
        let flaw = self.0.iter().find(|(word, _)| job.source.contains(word));
        flaw.map_or_else(|| Builtin.compile(job), |(_, ending)| Compilation::new(ending.clone(), "error: no"))
    }
}

#[test]
fn every_feature_has_a_probe_that_uses_it_and_passes() {
    let probed = probed(Builtin);
    for feature in Feature::all() {
        let text = probed.probe(feature).unwrap_or_else(|| panic!("{feature} has no probe"));
        let evaluation = probed.evaluate(&TestCase::new("probe.hlsl", &text)).unwrap();
        let expected = if Role::Unrun.features().contains(feature) { Verdict::Unsupported } else { Verdict::Pass };
        assert_eq!(evaluation.verdict(), expected, "{text}{}", evaluation.detail);
        assert!(evaluation.features.contains(feature), "no {feature} in\n{text}");
    }
}

#[test]
fn a_compiler_with_no_flaw_has_every_feature_that_is_run_and_every_flag() {
    let probed = probed(Flawed(Vec::new()));
    let support = probed.support().unwrap();
    assert!(support.findings.is_empty(), "{:?}", support.findings);
    assert_eq!(support.features, Profile::All.features().difference(Role::Unrun.features()));
    assert_eq!(support.drawn_flags.len(), 13);
}

#[test]
fn no_case_draws_a_version_of_vulkan_once_the_user_has_named_one() {
    let versions = |flags: &[&str]| {
        let settings = Settings { flags: flags.iter().map(|&flag| flag.into()).collect(), ..Settings::default() };
        let cases = Selection::default().open(&[ProbedTarget::new(Builtin, &settings).unwrap()]).unwrap();
        (0..60).filter(|&number| cases.draw(1, number).text.contains("-fspv-target-env")).count()
    };
    assert!((1..30).contains(&versions(&[])));
    assert_eq!(versions(&["-fspv-target-env=vulkan1.3"]), 0);
    assert_eq!(versions(&["-fspv-target-env=vulkan1.1"]), 60);
}

#[test]
fn only_a_clean_refusal_makes_a_feature_unsupported() {
    let flaws = vec![("switch", Ending::Refused), ("-Zpr", Ending::Refused), ("enum", killed_by("SIGSEGV"))];
    let probed = probed(Flawed(flaws));
    let support = probed.support().unwrap();
    let lacking = support.lacking.iter().map(|&(feature, _)| feature);
    let lacking = Vec::from_iter(lacking.filter(|&feature| !Role::Unrun.features().contains(feature)));
    assert_eq!(lacking, [Feature::Switch, Feature::FallThrough]);
    assert!(support.features.contains(Feature::Enum) && support.broken.contains(Feature::Enum));
    assert_eq!(support.findings.iter().map(|probe| probe.evaluation.verdict()).collect::<Vec<_>>(), [Verdict::Crash]);
    assert!(!support.drawn_flags.contains(&"-Zpr".into()));
}

#[test]
fn a_compiler_that_fails_on_everything_is_one_finding_or_an_error() {
    assert_eq!(probed(Flawed(vec![("", killed_by("SIGSEGV"))])).support().unwrap().findings.len(), 1);
    let error = probed(Flawed(vec![("", Ending::Refused)])).support().unwrap_err();
    assert!(error.to_string().contains("refuses even the plainest shader"), "{error}");
}
