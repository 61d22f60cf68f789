//! Cases use only what is allowed, and between them all of it. The checker says which features a text uses.

use hlslsmith_generator::Config;
use hlslsmith_hlsl::features::{Feature, FeatureSet, Profile};
use proptest::prelude::*;

use crate::{seeded, text, well_formed, without_errors};

fn used(seed: u64, config: &Config) -> FeatureSet {
    well_formed(&text(seed, config)).program.features
}

fn cases_with(feature: Feature, cases: u64, config: &Config) -> usize {
    (0..cases).filter(|&seed| used(seed, config).contains(feature)).count()
}

#[test]
fn each_profile_reaches_all_of_its_features_and_no_others() {
    for profile in Profile::ALL {
        let config = without_errors(Config::of_profile(profile));
        let mut reached = FeatureSet::default();
        for seed in 0..8000 {
            reached = reached.union(used(seed, &config));
            if reached == profile.features() && seed >= 100 {
                break;
            }
        }
        let (missing, extra) = (profile.features().difference(reached), reached.difference(profile.features()));
        assert!(missing.is_empty() && extra.is_empty(), "{}: missing {missing:?}, extra {extra:?}", profile.name());
    }
}

#[test]
fn other_stages_do_not_crowd_out_compute_shaders() {
    let config = without_errors(Config::default());
    for (feature, least) in
        [(Feature::Threads, 70), (Feature::GroupShared, 70), (Feature::Vertex, 30), (Feature::Pixel, 30)]
    {
        assert!(cases_with(feature, 400, &config) >= least, "{feature} is rare");
    }
}

#[test]
fn a_forced_feature_is_used() {
    let does_little = |&feature: &Feature| {
        let config = Config { forced: [feature].into_iter().collect(), ..without_errors(Config::default()) };
        // Four cases are enough for most features, and too few for those that only some cases can use.
        let is_in_half = |cases: u64| 2 * cases_with(feature, cases, &config) as u64 >= cases;
        !is_in_half(4) && !is_in_half(60)
    };
    assert_eq!(Feature::all().filter(does_little).collect::<FeatureSet>(), FeatureSet::default());
}

#[test]
fn a_feature_that_is_turned_down_grows_rare() {
    let mut config = without_errors(Config::default());
    let usual = cases_with(Feature::Matrix, 150, &config);
    config.weights.set(Feature::Matrix, 0.2);
    let fewer = cases_with(Feature::Matrix, 150, &config);
    assert!(0 < fewer && 2 * fewer < usual, "{usual} cases had matrices, and then {fewer}");
    config.weights.set(Feature::Matrix, 0.0);
    assert_eq!(cases_with(Feature::Matrix, 150, &config), 0);
}

#[test]
fn cases_that_are_shrunk_are_shorter_and_as_sound() {
    let mut config = without_errors(Config::default());
    let length =
        |config: &Config| (0..100).map(|seed| well_formed(&text(seed, config)).sources.text().len()).sum::<usize>();
    let usual = length(&config);
    config.weights.size = 0.1;
    assert!(2 * length(&config) < usual);
}

fn allowed_sets() -> impl Strategy<Value = FeatureSet> {
    let coins = |share| prop::collection::vec(prop::bool::weighted(share), Feature::COUNT);
    let set = |coins: Vec<bool>| Feature::all().zip(coins).filter(|(_, is_in)| *is_in).map(|(it, _)| it).collect();
    prop::sample::select(vec![0.1, 0.5, 0.75, 0.9]).prop_flat_map(coins).prop_map(set)
}

proptest! {
    #![proptest_config(seeded(600))]

    /// With all that is allowed forced on, the generator has every chance to overstep.
    #[test]
    fn a_case_uses_only_allowed_features(seed: u64, allowed in allowed_sets(), is_forced: bool) {
        let forced = if is_forced { allowed } else { FeatureSet::default() };
        let config = Config { allowed, forced, ..without_errors(Config::default()) };
        let extra = used(seed, &config).difference(allowed);
        prop_assert!(extra.is_empty(), "{extra} in\n{}", text(seed, &config));
    }
}
