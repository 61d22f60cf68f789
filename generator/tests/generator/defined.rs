//! Every case is well-formed and defined, whatever the bytes and the options.

use hlslsmith_generator::{Config, DrawnFlags, INPUT_BYTES};
use hlslsmith_hlsl::case::Case;
use hlslsmith_hlsl::features::{Feature, Profile};
use hlslsmith_hlsl::options::Options;
use hlslsmith_hlsl::program::Source;
use hlslsmith_interpreter::{Avoided, run};
use proptest::prelude::*;

use crate::{load, seeded, text, text_from, well_formed, without_errors};

/// What not every target promises happens only where the feature that stands for it is allowed.
fn assert_defined(case: &Case, config: &Config) {
    let text = case.sources.text();
    assert!(case.program.doubts.is_empty(), "{:?} in\n{text}", case.program.doubts);
    if case.program.unrun.is_some() {
        return;
    }
    let outcome = run(case).unwrap_or_else(|stop| panic!("{}\n{text}", stop.diagnostic.render(&case.sources, false)));
    // A wild case computes with any value.
    for &(avoided, span) in outcome.avoided.iter().filter(|_| !case.header.allows_undefined) {
        let feature = match avoided {
            Avoided::OversizedShift => Some(Feature::WideShift),
            Avoided::AliasedArguments | Avoided::InArgumentWritten => Some(Feature::OutAlias),
            Avoided::ImplicitZero => Some(Feature::ImplicitZero),
            _ => None,
        };
        let is_excused = feature.is_some_and(|feature| config.allowed.contains(feature));
        assert!(is_excused, "{avoided:?} at `{}` in\n{text}", case.sources.slice(span));
    }
}

#[test]
fn every_profile_gives_defined_cases() {
    for profile in Profile::ALL {
        let config = without_errors(Config::of_profile(profile));
        (0..250).for_each(|seed| assert_defined(&well_formed(&text(seed, &config)), &config));
    }
}

/// Few cases have all of these, and they depend on offsets that the generator must work out as the front end does.
#[test]
fn casts_of_device_pointers_keep_the_layout() {
    let forced = [Feature::PointerCast, Feature::Inheritance, Feature::NestedStruct].into_iter().collect();
    let config = Config { forced, drawn_flags: DrawnFlags::NONE, ..without_errors(Config::default()) };
    (0..100).for_each(|seed| assert_defined(&well_formed(&text(seed, &config)), &config));
}

#[test]
fn the_plainest_bytes_give_defined_cases() {
    let config = without_errors(Config::default());
    for bytes in [Vec::new(), vec![0xff], vec![0xff; INPUT_BYTES], vec![0x80; 10 * INPUT_BYTES]] {
        assert_defined(&well_formed(&text_from(&bytes, &config)), &config);
    }
}

#[test]
fn the_users_flags_stay_in_force_and_reach_the_header() {
    let flags = ["-fvk-use-dx-layout", "-Zpr", "-HV", "202x", "-enable-16bit-types", "-fspv-target-env=vulkan1.2"];
    let mut config = without_errors(Config::default());
    config.options.apply_flags(&flags).unwrap();
    for seed in 0..100 {
        let case = well_formed(&text(seed, &config));
        let is_for_linker = case.program.features.contains(Feature::Export);
        assert!(is_for_linker || case.header.flags.starts_with(&flags.map(String::from)), "{:?}", case.header.flags);
        assert_defined(&case, &config);
    }
}

#[test]
fn shifted_registers_and_old_vulkan_versions_are_allowed_for() {
    let mut config = without_errors(Config::default());
    let flags = ["-fspv-target-env=vulkan1.1", "-fvk-u-shift", "1", "all", "-fvk-t-shift", "3", "0"];
    config.options.apply_flags(&flags).unwrap();
    for seed in 0..150 {
        let text = text(seed, &config);
        let case = load(&text, &config.options).well_formed().unwrap_or_else(|error| panic!("{error}\n{text}"));
        // A heap has one binding for all its types.
        let declared = case.program.descriptors.values().filter(|it| !matches!(it.source, Source::Heap(_)));
        let mut bindings: Vec<_> = declared.map(|it| (it.set, it.binding)).collect();
        bindings.sort_unstable();
        assert!(bindings.is_sorted_by(|left, right| left < right), "two resources share a binding in\n{text}");
        assert_defined(&case, &config);
    }
}

#[test]
fn flags_are_drawn_only_if_they_may_be() {
    let flags = |config: &Config, seed| well_formed(&text(seed, config)).header.flags;
    let free = without_errors(Config::default());
    let allowed = free.allowed.difference([Feature::Export].into_iter().collect());
    let bound = Config { allowed, drawn_flags: DrawnFlags::NONE, options: Options::default(), ..free.clone() };
    let drawn: Vec<String> = (0..300).flat_map(|seed| flags(&free, seed)).collect();
    for flag in [
        "-fvk-use-gl-layout",
        "-fvk-use-dx-layout",
        "-fvk-use-scalar-layout",
        "-Zpr",
        "202x",
        "-fspv-target-env=vulkan1.0",
        "-fspv-reflect",
        "-fspv-debug=vulkan",
        "-fvk-u-shift",
    ] {
        assert!(drawn.iter().any(|word| word == flag), "no case has {flag}");
    }
    assert!((0..100).all(|seed| flags(&bound, seed).is_empty()));
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn any_bytes_give_a_defined_case(bytes in prop::collection::vec(any::<u8>(), 0..INPUT_BYTES + 100)) {
        let config = without_errors(Config::default());
        assert_defined(&well_formed(&text_from(&bytes, &config)), &config);
    }
}
