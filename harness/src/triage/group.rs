//! Which records seem to show one bug, and why. The result does not depend on the order of the records.
//!
//! The records are taken plainest first. Each joins the group to whose first record it has the weightiest bond, or starts
//! one. No chain of likenesses can so bring two unlike records together.

use std::collections::{BTreeMap, BTreeSet};

use super::bond::{self, Bond, Ground};
use super::{Clues, Key};
use crate::model::{Site, Verdict};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Group {
    /// At least one. The first is the plainest of those that have the highest priority.
    pub members: Vec<Key>,
    /// Why they are together; `None` for a record on its own.
    pub reason: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Groups {
    groups: Vec<Group>,
    index: BTreeMap<Key, usize>,
}

/// What two records must have in common to have a bond at all.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Trait<'a> {
    Likeness(&'a str),
    Cure(&'a str),
}

fn traits(clues: &Clues) -> impl Iterator<Item = Trait<'_>> {
    let cures = clues.endings().map(|it| Trait::Cure(&it.construct));
    clues.symptom.likeness().map(Trait::Likeness).into_iter().chain(cures)
}

/// With the site, where one build has several checks that read alike.
type Failure<'a> = (Verdict, &'a str, Option<&'a Site>);

#[derive(Default)]
struct Forming<'a> {
    groups: Vec<(Vec<&'a Clues>, BTreeSet<Bond>)>,
    by_trait: BTreeMap<Trait<'a>, Vec<usize>>,
    by_failure: BTreeMap<Failure<'a>, usize>,
}

impl<'a> Forming<'a> {
    fn add(&mut self, clues: &'a Clues, failure: Failure<'a>) {
        let same = self.by_failure.get(&failure).map(|&at| {
            (Bond { ground: Ground::Signature, reason: "they fail with one signature, on different builds".into() }, at)
        });
        let best = same.or_else(|| {
            let near: BTreeSet<usize> =
                traits(clues).filter_map(|it| self.by_trait.get(&it)).flatten().copied().collect();
            let bonds = near.into_iter().filter_map(|at| Some((bond::between(self.groups[at].0[0], clues)?, at)));
            bonds.min_by_key(|(bond, at)| (bond.ground, *at))
        });
        let at = best.as_ref().map_or(self.groups.len(), |(_, at)| *at);
        if best.is_none() {
            self.groups.push(Default::default());
            traits(clues).for_each(|it| self.by_trait.entry(it).or_default().push(at));
        }
        self.by_failure.insert(failure, at);
        self.groups[at].0.push(clues);
        self.groups[at].1.extend(best.map(|(bond, _)| bond));
    }
}

impl Groups {
    pub fn of<'a>(records: impl Iterator<Item = &'a Clues>) -> Groups {
        let mut records: Vec<&Clues> = records.collect();
        records.sort_by_cached_key(|clues| {
            let operations = clues.experiments.as_ref().map_or(0, |experiments| experiments.operations.len());
            let evidence = (clues.cures().next().is_none(), clues.component.is_none());
            let plainness = (
                !clues.is_reduced,
                clues.ingredients.count(),
                operations != 1,
                evidence,
                clues.ingredients.features.iter().count(),
            );
            (&clues.kind, clues.standing, plainness, &clues.signature, &clues.key)
        });
        let mut groups = Vec::new();
        for alike in records.chunk_by(|one, other| (&one.kind, one.standing) == (&other.kind, other.standing)) {
            let (twins, mut forming) = (twin_checks(alike), Forming::default());
            for &clues in alike {
                let site = clues.site.as_ref().filter(|_| twins.contains(clues.signature.as_str()));
                forming.add(clues, (clues.verdict, &clues.signature, site));
            }
            groups.extend(forming.groups.into_iter().map(|(mut members, bonds)| {
                members.sort_by_key(|clues| clues.priority);
                let reasons = Vec::from_iter(bonds.into_iter().map(|bond| bond.reason));
                let members = members.into_iter().map(|clues| clues.key.clone()).collect();
                Group { members, reason: (!reasons.is_empty()).then(|| reasons.join("; or ")) }
            }));
        }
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

/// The signatures of several checks. A line moves from one build to the next, but two lines in one build are two checks.
fn twin_checks<'a>(records: &[&'a Clues]) -> BTreeSet<&'a str> {
    let mut sites: BTreeMap<(&str, &str), BTreeSet<&Site>> = BTreeMap::new();
    for clues in records {
        sites.entry((&clues.signature, &clues.version)).or_default().extend(&clues.site);
    }
    sites.into_iter().filter(|(_, sites)| sites.len() > 1).map(|((signature, _), _)| signature).collect()
}
