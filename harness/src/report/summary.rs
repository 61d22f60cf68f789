//! What a campaign or a merge found. It serialises as the object that `--json` prints.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use hlslsmith_hlsl::features::Feature;
use serde::Serialize;

use super::{Listed, Listing};
use crate::model::{Standing, Verdict};
use crate::store::{EdgeCounts, Run, SeedCounts};
use crate::triage::{Id, Key};

#[derive(Clone, Debug, Default, Serialize)]
pub struct Summary {
    pub cases: u64,
    /// Runs of a compiler on those cases.
    pub compiles: u64,
    /// Its further runs, to reduce and examine failures.
    pub reduction_compiles: u64,
    /// The runs of both kinds that went to bugs that the folder had already.
    pub repeat_compiles: u64,
    /// Of all shards together.
    pub seconds: f64,
    /// One for each case and target. A verdict that was never given is left out.
    pub verdicts: BTreeMap<Verdict, u64>,
    /// How often each reason for `unsupported` was given.
    pub unsupported: BTreeMap<String, u64>,
    /// By priority.
    pub findings: Vec<Listed>,
    /// The groups of the folder that were marked, and that a later build has fixed.
    pub fixed: Vec<Listed>,
    pub disagreements: Vec<Listed>,
    pub own_faults: Vec<Listed>,
    /// Failures that the baseline has too.
    pub inherited: u64,
    /// Failing cases that are put down to no finding until the campaign goes on.
    pub waiting: u64,
    /// Whether every case that was asked for was tested.
    pub finished: bool,
    /// `None` if campaigns with several seeds are summed up.
    pub seed: Option<u64>,
    pub steering: Vec<TurnedDown>,
    /// For each target that lacks any, the features that no case could use on it.
    pub features_off: BTreeMap<String, BTreeSet<String>>,
    /// `None` without `--seeds`.
    pub seeds: Option<SeedCounts>,
    /// How many of the cases were mutants, and how many of those our checker accepts.
    pub mutants: u64,
    pub well_formed_mutants: u64,
    /// Of the run that reached most; `None` if none counted them.
    pub edges: Option<EdgeCounts>,
    /// How many records could not be read. A warning names each.
    pub damaged: usize,
    pub warnings: Vec<String>,
}

/// A feature that steering made rarer, or only those of its uses that are the cause of a finding.
#[derive(Clone, Debug, Serialize)]
pub struct TurnedDown {
    pub target: String,
    pub feature: &'static str,
    /// The factor on its chance of being in a case.
    pub weight: f32,
    /// The findings that it kept leading to. None if only its probe failed.
    pub findings: Vec<Id>,
    /// For a cause: how many cases that had it were passed over.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skipped: Option<u64>,
}

impl TurnedDown {
    /// In the place of a feature: the number of objects and statements in a case, at the end of the campaign.
    pub const SIZE: &str = "size";
    /// In the place of a feature, for a cause that needs none.
    pub const CAUSE: &str = "cause";
}

impl Summary {
    /// Sums up `runs`, and lists the groups of the records that were `hit`.
    pub(crate) fn new<'a>(listing: &Listing, runs: &[&Run], hit: impl Iterator<Item = &'a Key>) -> Self {
        let seeds: BTreeSet<u64> = runs.iter().map(|run| run.seed).collect();
        let (damaged, list) = (&listing.store.damaged, listing.list(&hit.collect()));
        let mut summary = Summary {
            finished: runs.iter().all(|run| run.is_finished()),
            seed: seeds.first().copied().filter(|_| seeds.len() == 1),
            damaged: damaged.len(),
            fixed: listing.fixed(),
            warnings: damaged
                .iter()
                .map(|error| format!("skipped: {error}"))
                .chain(listing.broad_entries(&list))
                .collect(),
            ..Summary::default()
        };
        runs.iter().for_each(|run| summary.count(run));
        for listed in list {
            match listed.standing {
                Standing::Bug => summary.findings.push(listed),
                Standing::Disagreement => summary.disagreements.push(listed),
                Standing::OwnFault => summary.own_faults.push(listed),
            }
        }
        summary
    }

    /// The findings in the order in which to work through them: those that nobody has dealt with by priority, then the rest.
    pub fn agenda(&self) -> Vec<&Listed> {
        let mut agenda = Vec::from_iter(&self.findings);
        agenda.sort_by_key(|it| (it.state, it.known, it.priority, it.flaw, !it.reduced, Reverse(it.hits)));
        agenda
    }

    /// The id that the finding goes by which has the record with this key.
    pub(crate) fn id_of(&self, key: &Key) -> Option<&Id> {
        self.findings
            .iter()
            .find(|listed| listed.members.iter().any(|member| member.key == *key))
            .map(|listed| &listed.id)
    }

    pub fn lines_on_features_off(&self) -> impl Iterator<Item = String> {
        self.features_off.iter().map(|(target, off)| {
            format!("{} of {} features are off on {target}; `hlslsmith doctor -v` says why", off.len(), Feature::COUNT)
        })
    }

    /// What there is to say of seeds, mutants and edges.
    pub fn lines_on_sources(&self) -> Vec<String> {
        let seeds = self.seeds.iter().flat_map(|seeds| {
            let unusable = seeds.unusable.iter().map(|(reason, count)| format!("{count} left out: {reason}"));
            [format!("seeds: {} used", seeds.used)].into_iter().chain(unusable.map(|line| format!("seeds: {line}")))
        });
        let mutants = (self.mutants > 0)
            .then(|| format!("mutants: {}, of which {} well-formed", self.mutants, self.well_formed_mutants));
        let edges = self.edges.map(|EdgeCounts { reached, total, corpus }| match corpus {
            0 => format!("edges: {reached} of {total}"),
            _ => format!("edges: {reached} of {total}, by a corpus of {corpus}"),
        });
        seeds.chain(mutants).chain(edges).collect()
    }

    /// Whether there were cases, and no target could be judged on any of them.
    pub fn tested_nothing(&self) -> bool {
        !self.verdicts.is_empty()
            && self.verdicts.keys().all(|verdict| matches!(verdict, Verdict::Unsupported | Verdict::Refused))
    }

    fn count(&mut self, run: &Run) {
        self.cases += run.cases;
        self.compiles += run.compiles;
        self.reduction_compiles += run.reduction_compiles;
        self.repeat_compiles += run.repeat_compiles;
        self.seconds += run.seconds;
        self.inherited += run.inherited;
        self.mutants += run.mutants;
        self.well_formed_mutants += run.well_formed_mutants;
        self.seeds = self.seeds.take().or(run.seeds.clone());
        self.edges = self.edges.max(run.edges);
        self.waiting += run.waiting.len() as u64;
        for (target, features) in &run.features_off {
            self.features_off.entry(target.clone()).or_default().extend(features.iter().cloned());
        }
        for (reason, count) in &run.unsupported {
            *self.unsupported.entry(reason.clone()).or_default() += count;
        }
        for (&verdict, count) in run.verdicts.iter().filter(|(_, count)| **count > 0) {
            *self.verdicts.entry(verdict).or_default() += count;
        }
    }
}
