//! What a campaign or a merge found. It serialises as the object that `--json` prints.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::store::Entry;
use super::{Id, Origin, Run, Standing, Store};
use crate::config::Config;
use crate::verdict::Verdict;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Summary {
    pub cases: u64,
    /// Runs of a compiler on those cases.
    pub compiles: u64,
    /// Its further runs, to reduce and examine failures.
    pub reduction_compiles: u64,
    /// Of all shards together.
    pub seconds: f64,
    /// One for each case and target. A verdict that was never given is left out.
    pub verdicts: BTreeMap<Verdict, u64>,
    /// How often each reason for `unsupported` was given.
    pub unsupported: BTreeMap<String, u64>,
    pub findings: Vec<Listed>,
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
    pub warnings: Vec<String>,
}

/// A finding, in a summary.
#[derive(Clone, Debug, Serialize)]
pub struct Listed {
    pub id: Id,
    pub target: String,
    pub verdict: Verdict,
    pub signature: String,
    /// By all campaigns in the folder.
    pub hits: u64,
    pub dir: String,
    pub origin: Origin,
    pub reduced: bool,
    /// The folder did not have it before.
    pub new: bool,
    /// `hlslsmith.toml` lists it, or one of its variants.
    pub known: bool,
    pub link: Option<String>,
}

/// A feature that steering made rarer.
#[derive(Clone, Debug, Serialize)]
pub struct TurnedDown {
    pub target: String,
    pub feature: &'static str,
    /// The factor on its chance of being in a case.
    pub weight: f32,
    /// The findings that it kept leading to. None if only its probe failed.
    pub findings: Vec<Id>,
}

impl TurnedDown {
    /// In the place of a feature: the number of objects and statements in a case, at the end of the campaign.
    pub const SIZE: &str = "size";
}

impl Summary {
    /// Sums up `runs`, and lists the findings that `ids` count for.
    pub(crate) fn new<'a>(store: &'a Store, runs: &[&Run], ids: impl Iterator<Item = &'a Id>, config: &Config) -> Self {
        let seeds: BTreeSet<u64> = runs.iter().map(|run| run.seed).collect();
        let mut summary = Summary {
            finished: runs.iter().all(|run| run.is_finished()),
            seed: seeds.first().copied().filter(|_| seeds.len() == 1),
            warnings: store.warnings.clone(),
            ..Summary::default()
        };
        runs.iter().for_each(|run| summary.count(run));

        let heads: BTreeSet<&Id> = ids.map(|id| store.head_of(id)).collect();
        let mut entries: Vec<&Entry> = heads.into_iter().filter_map(|id| store.get(id)).collect();
        entries.sort_by_key(|Entry { finding, .. }| (&finding.kind, finding.verdict, &finding.signature));
        for entry in entries {
            let list = match entry.finding.standing {
                Standing::Bug => &mut summary.findings,
                Standing::Disagreement => &mut summary.disagreements,
                Standing::OwnFault => &mut summary.own_faults,
            };
            list.push(Listed::new(store, entry, config));
        }
        summary
    }

    /// Whether there were cases, and no target could be judged on any of them.
    pub fn tested_nothing(&self) -> bool {
        self.verdicts.keys().eq([&Verdict::Unsupported])
    }

    fn count(&mut self, run: &Run) {
        self.cases += run.cases;
        self.compiles += run.compiles;
        self.reduction_compiles += run.reduction_compiles;
        self.seconds += run.seconds;
        self.inherited += run.inherited;
        self.waiting += run.waiting.len() as u64;
        for (reason, count) in &run.unsupported {
            *self.unsupported.entry(reason.clone()).or_default() += count;
        }
        for (&verdict, count) in run.verdicts.iter().filter(|(_, count)| **count > 0) {
            *self.verdicts.entry(verdict).or_default() += count;
        }
    }
}

impl Listed {
    fn new(store: &Store, Entry { finding, dir, .. }: &Entry, config: &Config) -> Listed {
        let (hits, origin) = store.hits(&finding.id);
        let known = store.family(&finding.id).find_map(|Entry { finding, .. }| {
            config.known_bug(&finding.target, &finding.kind, finding.verdict, &finding.signature)
        });
        Listed {
            id: finding.id.clone(),
            target: finding.target.clone(),
            verdict: finding.verdict,
            signature: finding.signature.clone(),
            hits,
            dir: dir.display().to_string(),
            origin,
            reduced: finding.reduced,
            new: store.is_new(&finding.id),
            known: known.is_some(),
            link: known.and_then(|bug| bug.link.clone()),
        }
    }
}
