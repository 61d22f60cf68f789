//! Putting failures down to a feature that fails in its plainest use.
//!
//! Such a feature may corrupt the compiler's memory, or leave an ill-formed value behind. That crashes the compiler in a
//! new place each time, or breaks whichever rule of SPIR-V meets it first.

use hlslsmith_hlsl::features::FeatureSet;

use crate::findings::key_features;
use crate::probe::ProbeFinding;
use crate::signature;
use crate::verdict::{Judgement, Verdict};

/// The crashes that need a broken feature are one family, unless an assertion says what each of them is. The invalid
/// modules are another, but for those that a probe gives: each of these is a bug's plainest form, and stays a finding.
pub(super) fn broken_family(reduced: &Judgement, probes: &[ProbeFinding]) -> Option<String> {
    let what = match reduced.verdict {
        Verdict::Crash if !reduced.frames.is_empty() && !signature::reports_failed_check(&reduced.output) => "a crash",
        Verdict::Invalid if !probes.iter().any(|probe| probe.judgement.same_bug(reduced)) => "an invalid module",
        _ => return None,
    };
    let broken = key_features(probes.iter().filter_map(|probe| probe.feature).collect());
    let narrowest = reduced.features.intersection(broken).iter().last()?;
    // What builds on a broken feature fails with it.
    let feature = FeatureSet::from_iter([narrowest]).with_needs().intersection(broken).iter().next()?;
    Some(format!("{what} with {feature}, whose probe fails"))
}

#[cfg(test)]
mod tests {
    use hlslsmith_hlsl::features::Feature::{self, Enum, FallThrough, Switch};

    use super::*;

    fn failure(verdict: Verdict, signature: &str, feature: Feature) -> Judgement {
        let (features, frames) = (FeatureSet::from_iter([feature]).with_needs(), vec!["lower".into()]);
        Judgement { features, frames, ..Judgement::new(verdict, signature, "") }
    }

    /// On a compiler whose probes for `switch` and `fall-through` break the rule `phi`.
    fn family(reduced: &Judgement) -> Option<String> {
        let probes = [Switch, FallThrough].map(|feature| ProbeFinding {
            feature: Some(feature),
            text: String::new(),
            judgement: failure(Verdict::Invalid, "phi", feature),
        });
        broken_family(reduced, &probes)
    }

    #[test]
    fn failures_that_need_a_broken_feature_or_one_built_on_it_are_a_family_for_each_verdict() {
        for (verdict, what) in [(Verdict::Invalid, "an invalid module"), (Verdict::Crash, "a crash")] {
            for (signature, feature) in [("here", Switch), ("there", Switch), ("there", FallThrough)] {
                let expected = format!("{what} with switch, whose probe fails");
                assert_eq!(family(&failure(verdict, signature, feature)), Some(expected));
            }
        }
    }

    #[test]
    fn a_failure_that_explains_itself_or_needs_no_broken_feature_stands_alone() {
        let assertion = "a.cpp:1: Assertion `isLabel' failed.".into();
        assert_eq!(family(&Judgement { output: assertion, ..failure(Verdict::Crash, "here", Switch) }), None);
        assert_eq!(family(&failure(Verdict::Invalid, "phi", Switch)), None);
        assert_eq!(family(&failure(Verdict::RejectsValid, "here", Switch)), None);
        assert_eq!(family(&failure(Verdict::Invalid, "here", Enum)), None);
    }
}
