//! Which records seem to show one bug, and why. The result does not depend on the order of the records.

use std::collections::BTreeMap;

use super::{Clues, Key};
use crate::model::{Site, Standing, Verdict};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Group {
    /// At least one. The first shows the bug most plainly.
    pub members: Vec<Key>,
    /// Why they are together; `None` for a record on its own.
    pub reason: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Groups {
    groups: Vec<Group>,
    index: BTreeMap<Key, usize>,
}

/// What the members of a group have in common.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Bond<'a> {
    Likeness(&'a str),
    /// The record that covers the others.
    Cover(&'a Key),
    /// With the site, where one build has several checks that read alike.
    Signature(&'a str, Option<&'a Site>),
}

type Heading<'a> = (&'a str, Verdict, Standing);

fn heading(clues: &Clues) -> Heading<'_> {
    (&clues.kind, clues.verdict, clues.standing)
}

impl Groups {
    pub fn of<'a>(records: impl Iterator<Item = &'a Clues>) -> Groups {
        let mut records: Vec<&Clues> = records.collect();
        records.sort_by_key(|clues| {
            let plainness =
                clues.class.as_ref().map(|class| (class.key_features().iter().count(), class.component.is_none()));
            (heading(clues), plainness, !clues.is_reduced, &clues.signature, &clues.key)
        });
        let mut bonded: BTreeMap<(Heading, Bond), Vec<&Clues>> = BTreeMap::new();
        for alike in records.chunk_by(|one, other| heading(one) == heading(other)) {
            let mut covering: Vec<&Clues> = Vec::new();
            for &clues in alike {
                let bond = if let Some(likeness) = &clues.likeness {
                    Bond::Likeness(likeness)
                } else if clues.class.is_some() && !clues.is_catch_all() {
                    let cover = covering.iter().copied().find(|cover| covers(cover, clues));
                    covering.extend(cover.is_none().then_some(clues));
                    Bond::Cover(&cover.unwrap_or(clues).key)
                } else {
                    Bond::Signature(&clues.signature, clues.site.as_ref().filter(|_| has_twin_check(clues, alike)))
                };
                bonded.entry((heading(clues), bond)).or_default().push(clues);
            }
        }
        let group = |((_, bond), members): ((Heading, Bond), Vec<&Clues>)| Group {
            reason: (members.len() > 1).then(|| reason(bond, members[0])),
            members: members.iter().map(|clues| clues.key.clone()).collect(),
        };
        let groups: Vec<Group> = bonded.into_iter().map(group).collect();
        let index =
            groups.iter().enumerate().flat_map(|(at, group)| group.members.iter().map(move |key| (key.clone(), at)));
        Groups { index: index.collect(), groups }
    }

    pub fn all(&self) -> &[Group] {
        &self.groups
    }

    pub fn around(&self, key: &Key) -> Option<&Group> {
        self.index.get(key).map(|&at| &self.groups[at])
    }

    /// The first member of the group that `key` is in.
    pub fn head_of<'a>(&'a self, key: &'a Key) -> &'a Key {
        self.around(key).map_or(key, |group| &group.members[0])
    }
}

fn reason(bond: Bond, head: &Clues) -> String {
    match (bond, &head.class) {
        (Bond::Likeness(likeness), _) => format!("they {likeness}"),
        (Bond::Cover(_), Some(class)) if class.key_features().is_empty() => {
            "they fail alike, and need only plain features".into()
        }
        (Bond::Cover(_), Some(class)) => format!("they fail alike, and all need {}", class.key_features()),
        _ => "they fail with one signature, on different builds".into(),
    }
}

/// A line moves from one build to the next. Two lines in one build are two checks.
fn has_twin_check(clues: &Clues, all: &[&Clues]) -> bool {
    let same: Vec<&&Clues> =
        all.iter().filter(|other| other.site.is_some() && other.signature == clues.signature).collect();
    same.iter().any(|one| same.iter().any(|other| one.version == other.version && one.site != other.site))
}

/// A reducer does not always get rid of the same features, so a case that needs all that another needs, and more, goes
/// with that other. One that needs nothing but plumbing covers only its like, since it would otherwise cover everything.
/// A larger case may be too much for the blame, which then tells nothing.
fn covers(small: &Clues, large: &Clues) -> bool {
    let (Some(small), Some(large)) = (&small.class, &large.class) else { return false };
    let (ours, theirs) = (small.key_features(), large.key_features());
    (&small.name, &small.pass, &small.level) == (&large.name, &large.pass, &large.level)
        && (large.component.is_none() || small.component == large.component)
        && ours.difference(theirs).is_empty()
        && ours.is_empty() == theirs.is_empty()
}

#[cfg(test)]
mod tests {
    use hlslsmith_hlsl::features::Feature::{self, *};
    use hlslsmith_hlsl::features::FeatureSet;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::super::{Class, Id};
    use super::*;

    fn record(verdict: Verdict, signature: &str, site: Option<Site>) -> Clues {
        let key = Key::of(&Id::of("dxc", verdict, signature), site.as_ref());
        Clues { key, kind: "dxc".into(), verdict, signature: signature.into(), site, ..Clues::default() }
    }

    fn wrong_code(needs: &[Feature], component: Option<&str>) -> Clues {
        let needed = FeatureSet::of(needs);
        let class =
            Class { name: "values differ".into(), needed, component: component.map(Into::into), ..Class::default() };
        Clues { class: Some(class), ..record(Verdict::WrongCode, &format!("values differ with {needed}"), None) }
    }

    fn assertion(line: u32, version: &str) -> Clues {
        let site = Some(Site { file: "Lower.cpp".into(), line });
        Clues { version: version.into(), ..record(Verdict::Crash, "assertion `ok` in lower", site) }
    }

    fn count(records: &[Clues]) -> usize {
        Groups::of(records.iter()).all().len()
    }

    #[test]
    fn a_larger_case_goes_with_a_smaller_one_unless_it_blames_another_component() {
        let with = |component| [wrong_code(&[TexelPart, Enum], component), wrong_code(&[TexelPart], Some("front end"))];
        assert_eq!([Some("front end"), None, Some("SPIRV-Tools")].map(|component| count(&with(component))), [1, 1, 2]);
        let (records, reason) = (with(None), Some("they fail alike, and all need texel-part".into()));
        let members = vec![records[1].key.clone(), records[0].key.clone()];
        assert_eq!(Groups::of(records.iter()).all(), [Group { members, reason }]);
    }

    #[test]
    fn a_case_that_needs_what_two_others_do_does_not_join_them() {
        assert_eq!(
            count(&[wrong_code(&[Enum], None), wrong_code(&[Enum, Switch], None), wrong_code(&[Switch], None)]),
            2
        );
    }

    #[test]
    fn an_assertion_may_move_between_builds_but_two_in_one_build_are_two_bugs() {
        assert_eq!(count(&[assertion(7, "1.8"), assertion(9, "1.9")]), 1);
        assert_eq!(count(&[assertion(7, "1.9"), assertion(9, "1.9")]), 2);
        assert_eq!(count(&[assertion(5, "1.8"), assertion(7, "1.9"), assertion(9, "1.9")]), 3);
    }

    fn records() -> impl Strategy<Value = Vec<Clues>> {
        let needs = proptest::sample::subsequence(vec![Struct, Enum, Switch, BitField], 0..=4);
        let classes = (needs, proptest::option::of(Just("front end"))).prop_map(|(needs, by)| wrong_code(&needs, by));
        let checks = (1..5u32, "[ab]").prop_map(|(line, version)| assertion(line, &version));
        let faults = ("[a-d]", proptest::option::of("[xy]"));
        let faults = faults.prop_map(|(name, likeness)| Clues { likeness, ..record(Verdict::Crash, &name, None) });
        let all = proptest::collection::vec(prop_oneof![classes, checks, faults], 0..16);
        all.prop_map(|all| {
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
}
