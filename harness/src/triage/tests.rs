//! Records in, groups and priorities out.

use std::collections::BTreeMap;

use hlslsmith_hlsl::features::Feature::{self, *};
use hlslsmith_hlsl::features::FeatureSet;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::*;
use crate::model::{Form, Site, Verdict};
use crate::reduce::Effect;

fn record(verdict: Verdict, signature: &str, site: Option<Site>) -> Clues {
    let key = Key::of(&Id::of("dxc", verdict, signature), site.as_ref());
    Clues { key, kind: "dxc".into(), verdict, signature: signature.into(), site, is_reduced: true, ..Clues::default() }
}

fn needing(features: &[Feature], text: &str, clues: Clues) -> Clues {
    let features = FeatureSet::of(features);
    Clues { ingredients: Ingredients::new(features, features, Words::of(text)), ..clues }
}

fn wrong_code(needs: &[Feature], component: Option<&str>) -> Clues {
    let class = Some(super::Class { name: "values differ".into(), ..Default::default() });
    let record = record(Verdict::WrongCode, &format!("values differ with {}", FeatureSet::of(needs)), None);
    needing(needs, "", Clues { class, symptom: Symptom::Values, component: component.map(Into::into), ..record })
}

fn assertion(line: u32, version: &str) -> Clues {
    let record = record(Verdict::Crash, "assertion `ok` in lower", Some(Site { file: "Lower.cpp".into(), line }));
    Clues { version: version.into(), symptom: Symptom::FailedCheck, ..record }
}

fn invalid(message: &str, needs: &[Feature]) -> Clues {
    let symptom = Symptom::of(Verdict::Invalid, message, None, None);
    needing(needs, "", Clues { symptom, ..record(Verdict::Invalid, message, None) })
}

/// A construct that starts with `!` is telling, one that starts with a capital is a type, and `@` leads to its memory.
fn repaired(clues: Clues, repairs: &[(&str, Effect)]) -> Clues {
    let repair = |&(name, effect): &(&str, Effect)| Repair {
        construct: name.split('@').next().unwrap().into(),
        within: name.split('@').nth(1).map(Into::into),
        is_of_type: name.starts_with(char::is_uppercase),
        is_telling: name.starts_with('!'),
        effect,
    };
    Clues {
        experiments: Some(Experiments { repairs: repairs.iter().map(repair).collect(), ..Default::default() }),
        ..clues
    }
}

fn cured(clues: Clues, cures: &[&str]) -> Clues {
    repaired(clues, &Vec::from_iter(cures.iter().map(|&cure| (cure, Effect::Cures))))
}

fn count(records: &[Clues]) -> usize {
    Groups::of(records.iter()).all().len()
}

#[test]
fn one_telling_cure_joins_failures_of_any_verdict_but_not_of_another_component_or_memory() {
    let with = |cures: [&str; 3], component| {
        let third = wrong_code(&[Switch], component);
        let first = Clues { component: Some("front end".into()), ..assertion(7, "") };
        count(&[cured(first, &cures[..1]), cured(invalid("a", &[Enum]), &cures[1..2]), cured(third, &cures[2..])])
    };
    assert_eq!(with(["!row", "!row", "!row@buffer"], None), 1);
    assert_eq!(with(["!row"; 3], Some("SPIRV-Tools")), 2);
    assert_eq!(with(["!row@uniform", "!row@uniform", "!row@buffer"], None), 2);
}

#[test]
fn a_broad_cure_needs_a_second_or_a_like_symptom() {
    let pair = |cures: &[&str], messages: [&str; 2]| {
        count(&[cured(invalid(messages[0], &[Enum]), cures), cured(invalid(messages[1], &[Switch]), cures)])
    };
    assert_eq!(pair(&["Bool"], ["this", "that"]), 2);
    assert_eq!(pair(&["Bool", "address"], ["this", "that"]), 1);
    assert_eq!(pair(&["Bool"], ["bad: OpLoad", "bad: OpStore"]), 1);
    assert_eq!(pair(&[], ["bad: OpLoad", "bad: OpStore"]), 2);
}

#[test]
fn a_case_with_a_second_bug_goes_with_the_first_if_every_cure_of_that_ends_its_failure() {
    let with = |effect| {
        let both = repaired(invalid("that", &[Enum, Switch]), &[("Bool", Effect::Shifts), ("address", effect)]);
        count(&[cured(invalid("this", &[Enum]), &["Bool", "address"]), both])
    };
    assert_eq!([with(Effect::Shifts), with(Effect::Persists)], [1, 2]);
}

#[test]
fn a_telling_repair_that_only_bares_another_failure_counts_beside_a_shared_cure() {
    let with = |effect| {
        let both = repaired(invalid("that", &[Enum, Switch]), &[("!alias", Effect::Shifts), ("Field", effect)]);
        count(&[cured(invalid("this", &[Enum]), &["!alias", "Field"]), both])
    };
    assert_eq!([with(Effect::Cures), with(Effect::Unclear)], [1, 2]);
}

#[test]
fn one_misuse_in_any_setting_is_one_missing_check() {
    let missed = |verdict, mistake| Clues {
        symptom: Symptom::of(verdict, mistake, None, None),
        ..record(verdict, mistake, None)
    };
    let all = [
        missed(Verdict::AcceptsInvalid, "atomic on a constant buffer"),
        missed(Verdict::BadDiagnostic, "atomic on a read-only buffer"),
        missed(Verdict::AcceptsInvalid, "store to a constant buffer"),
    ];
    assert_eq!([count(&all[..2]), count(&all)], [1, 2]);
}

#[test]
fn wrong_code_goes_with_a_plainer_case_whose_only_operation_it_needs_too() {
    let with = |theirs: &[&str], cure: &str| {
        let computing = |needs: &[Feature], cures: &[&str], operations: &[&str]| {
            let mut clues = cured(wrong_code(needs, None), cures);
            clues.experiments.as_mut().unwrap().operations = operations.iter().map(|&it| it.into()).collect();
            clues
        };
        count(&[computing(&[Shift], &[], &["shift"]), computing(&[BitField, Enum], &[cure], theirs)])
    };
    assert_eq!([with(&["shift", "or"], "Field"), with(&["negate"], "Field"), with(&["shift"], "!store")], [1, 2, 2]);
}

#[test]
fn edges_join_cases_that_a_broad_cure_does_not_and_part_those_that_share_none() {
    let pair = |cure, edges: [&[usize]; 2]| {
        let with = |clues, edges: &[usize]| {
            let mut clues = cured(clues, &[cure]);
            clues.experiments.as_mut().unwrap().edges = serde_json::from_value(json!({ "map": edges })).unwrap();
            clues
        };
        count(&[with(assertion(7, ""), edges[0]), with(invalid("a", &[]), edges[1])])
    };
    assert_eq!([pair("Bool", [&[1, 2], &[1, 2]]), pair("Bool", [&[1, 2], &[2, 3]])], [1, 2]);
    assert_eq!([pair("!row", [&[1, 2], &[2, 3]]), pair("!row", [&[1, 2], &[3, 4]])], [1, 2]);
}

#[test]
fn a_larger_case_goes_with_a_smaller_one_unless_it_blames_another_component() {
    let with = |component| [wrong_code(&[TexelPart, Enum], component), wrong_code(&[TexelPart], Some("front end"))];
    assert_eq!([Some("front end"), None, Some("SPIRV-Tools")].map(|component| count(&with(component))), [1, 1, 2]);
    let (records, reason) = (with(None), Some("they get values wrong, and all need texel-part".into()));
    let members = vec![records[1].key.clone(), records[0].key.clone()];
    assert_eq!(Groups::of(records.iter()).all(), [Group { members, reason }]);
}

#[test]
fn it_does_not_if_it_fails_without_what_the_smaller_one_needs() {
    let with = |repairs: &[(&str, Effect)]| {
        count(&[
            cured(wrong_code(&[CBuffer], None), &["!index"]),
            repaired(wrong_code(&[ConstantBuffer, Enum], None), repairs),
        ])
    };
    assert_eq!([with(&[("!index", Effect::Unclear)]), with(&[("!index", Effect::Persists)]), with(&[])], [1, 2, 2]);
}

#[test]
fn a_case_of_plain_features_goes_by_its_operations() {
    let with = |text| {
        count(&[needing(&[], "a - b", wrong_code(&[], None)), needing(&[Enum], text, wrong_code(&[Enum], None))])
    };
    assert_eq!([with("a -= b + c"), with("a * b")], [1, 2]);
}

#[test]
fn a_case_that_needs_what_two_others_do_does_not_join_them() {
    assert_eq!(count(&[wrong_code(&[Enum], None), wrong_code(&[Enum, Switch], None), wrong_code(&[Switch], None)]), 2);
}

#[test]
fn an_assertion_may_move_between_builds_but_two_in_one_build_are_two_bugs() {
    assert_eq!(count(&[assertion(7, "1.8"), assertion(9, "1.9")]), 1);
    assert_eq!(count(&[assertion(7, "1.9"), assertion(9, "1.9")]), 2);
    assert_eq!(count(&[assertion(5, "1.8"), assertion(7, "1.9"), assertion(9, "1.9")]), 3);
}

#[test]
fn priorities_follow_what_a_user_would_meet() {
    let of = |clues: &Clues| Priority::of(clues, None, None, clues.symptom == Symptom::FailedCheck).number();
    let flagged = |flag, clues| needing(&[], &format!("// hlslsmith: flags {flag}\n"), clues);
    let ranked = [
        (1, wrong_code(&[Swizzle], None)),
        (2, flagged("-Zpr", wrong_code(&[], None))),
        (2, invalid("a", &[Matrix])),
        (3, flagged("-fspv-debug=rich", invalid("a", &[]))),
        (3, wrong_code(&[ManualChain], None)),
        (3, assertion(7, "")),
        (4, record(Verdict::AcceptsInvalid, "a store to a constant", None)),
        (5, needing(&[BuiltinInput], "", record(Verdict::BadDiagnostic, "a wrong builtin", None))),
        (5, record(Verdict::RejectsValid, "casting to '_' unimplemented", None)),
    ];
    for (priority, clues) in ranked {
        assert_eq!(of(&clues), priority, "{clues:?}");
    }
    assert_eq!(Priority::of(&invalid("a", &[]), Some(Form::IllFormed), None, false), Priority::IllFormed);
}

fn records() -> impl Strategy<Value = Vec<Clues>> {
    let needs = proptest::sample::subsequence(vec![Struct, Enum, Switch, BitField], 0..=4);
    let classes = (needs, proptest::option::of(Just("front end"))).prop_map(|(needs, by)| wrong_code(&needs, by));
    let checks = (1..5u32, "[ab]").prop_map(|(line, version)| assertion(line, &version));
    let faults = ("[a-d]", "[xy]")
        .prop_map(|(name, place)| Clues { symptom: Symptom::Place(place), ..record(Verdict::Crash, &name, None) });
    let cures = proptest::option::of(proptest::sample::subsequence(vec!["!row", "!part", "Bool", "address"], 0..=3));
    let one = (prop_oneof![classes, checks, faults], cures)
        .prop_map(|(clues, cures)| cures.map_or(clues.clone(), |cures| cured(clues, &cures)));
    proptest::collection::vec(one, 0..16).prop_map(|all| {
        BTreeMap::from_iter(all.into_iter().map(|clues| (clues.key.clone(), clues))).into_values().collect()
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn every_record_is_in_one_group_whatever_their_order(
        (records, shuffled) in records().prop_flat_map(|all| (Just(all.clone()), Just(all).prop_shuffle())),
    ) {
        let groups = Groups::of(shuffled.iter());
        prop_assert_eq!(&groups, &Groups::of(records.iter()));
        let mut members: Vec<&Key> = groups.all().iter().flat_map(|group| &group.members).collect();
        members.sort();
        prop_assert_eq!(members, Vec::from_iter(records.iter().map(|clues| &clues.key)));
    }
}
