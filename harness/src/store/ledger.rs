//! `campaigns.json`: for each campaign that ran into a folder, how far it got and what it counted. Its keys are
//! released, like those of `finding.json`.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use hlslsmith_hlsl::features::{Feature, FeatureSet};
use serde::{Deserialize, Serialize};

use super::{FORMAT, OtherKeys, StoreError, files};
use crate::model::{Lineage, Shard, Verdict};
use crate::triage::{Key, Trigger};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Ledger {
    format: u32,
    /// By [`Run::id`].
    pub runs: BTreeMap<String, Run>,
    #[serde(flatten)]
    pub other_keys: OtherKeys,
}

impl Ledger {
    pub const FILE: &str = "campaigns.json";

    /// A folder without a ledger has seen no campaign.
    pub fn read(folder: &Path) -> Result<Ledger, StoreError> {
        let path = folder.join(Self::FILE);
        if path.symlink_metadata().is_err() {
            return Ok(Ledger { format: FORMAT, runs: BTreeMap::new(), other_keys: OtherKeys::new() });
        }
        files::read_json(&path)
    }

    pub fn write(&self, folder: &Path) -> Result<(), StoreError> {
        files::write(&folder.join(Self::FILE), &serde_json::to_vec(self).expect("every key is a string"))
    }
}

/// One shard of one campaign. A campaign of so many cases stays one run, however often it is started again.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Run {
    pub id: String,
    /// A hash of the targets' names and the options, but for the seed and the shard. It is the same on any machine.
    pub setup: String,
    /// A hash of the builds of the targets and of hlslsmith, which may differ from one machine to the next.
    pub builds: String,
    pub seed: u64,
    pub shard: Shard,
    /// `--cases`; `None` for a campaign that is limited by time.
    pub limit: Option<u64>,
    /// Its cases are those of its shard in this range, and the counts are of exactly these.
    pub numbers: Range<u64>,
    /// RFC 3339, in UTC.
    pub started: String,
    /// Each target's kind and version.
    pub targets: Vec<(String, String)>,
    pub cases: u64,
    pub compiles: u64,
    pub reduction_compiles: u64,
    /// Those of both kinds that went to a group that the folder had already.
    pub repeat_compiles: u64,
    /// What that is worked out from: the runs that it took to find and reduce each new record, and those of all later hits.
    pub first_costs: BTreeMap<Key, u64>,
    pub later_costs: u64,
    /// For each target that it steered, until a later run has taken them over.
    pub lessons: BTreeMap<String, Lessons>,
    pub seconds: f64,
    pub verdicts: BTreeMap<Verdict, u64>,
    /// The signatures of `unsupported` verdicts.
    pub unsupported: BTreeMap<String, u64>,
    /// Failures that the baseline has too.
    pub inherited: u64,
    /// By all cases but probes.
    pub hits: BTreeMap<Key, u64>,
    /// Those of them by seeds and mutants.
    pub seed_hits: BTreeMap<Key, u64>,
    pub probe_hits: BTreeMap<Key, u64>,
    /// How many hits were put down to a finding by reducing them.
    pub reductions: BTreeMap<Key, u64>,
    /// Whether the probes' failures are among the hits, or waiting.
    pub probed: bool,
    pub waiting: Vec<Waiting>,
    #[serde(rename = "crossings")]
    pub feature_counts: FeatureCounts,
    /// For each target that lacks any, the features that no case could use on it.
    pub features_off: BTreeMap<String, Vec<String>>,
    pub seeds: Option<SeedCounts>,
    pub mutants: u64,
    /// Those that our checker accepts.
    pub well_formed_mutants: u64,
    pub edges: Option<EdgeCounts>,
    /// How many edges had been reached after so many seconds.
    pub edge_history: Vec<(f64, u64)>,
    #[serde(flatten)]
    pub other_keys: OtherKeys,
}

/// What steering has learned of a target.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Lessons {
    pub build: String,
    /// By the name of each feature that is turned down, and of the size.
    pub weights: BTreeMap<String, f32>,
    pub triggers: Vec<(Key, Trigger)>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SeedCounts {
    /// One file may give several.
    pub used: u64,
    /// How many files were left out, for each reason.
    pub unusable: BTreeMap<String, u64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct EdgeCounts {
    pub reached: u64,
    /// All that are instrumented.
    pub total: u64,
    /// The cases that are kept for them.
    pub corpus: u64,
}

/// A failing case that is counted among the verdicts, but not yet put down to a finding.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Waiting {
    /// An index into [`Run::targets`].
    pub target: usize,
    /// `None` for a probe.
    pub number: Option<u64>,
    pub verdict: Verdict,
    pub text: String,
    #[serde(default)]
    pub lineage: Option<Lineage>,
}

impl Run {
    pub fn is_finished(&self) -> bool {
        self.waiting.is_empty() && self.limit.is_none_or(|limit| self.numbers.end >= limit)
    }

    /// The points of the history lie ever further apart, so that a night has a few hundred.
    pub fn note_edges(&mut self, counts: EdgeCounts) {
        self.edges = Some(counts);
        if let [.., (before, _), _] = self.edge_history[..]
            && self.seconds - before < self.seconds / 20.0
        {
            self.edge_history.pop();
        }
        self.edge_history.push((self.seconds, counts.reached));
    }

    /// The findings that it hit, some of them twice.
    pub fn hit_keys(&self) -> impl Iterator<Item = &Key> {
        self.hits.keys().chain(self.probe_hits.keys())
    }

    /// Of two records of one run, the later has the greater progress.
    pub(super) fn progress(&self) -> impl Ord + use<> {
        (self.cases, self.probed, self.hits.values().chain(self.probe_hits.values()).sum::<u64>(), self.started.clone())
    }

    /// Whether two runs tested some of the same cases. Those that steer never make quite the same ones.
    pub(super) fn overlaps(&self, other: &Run) -> bool {
        let shared = self.numbers.start.max(other.numbers.start)..self.numbers.end.min(other.numbers.end);
        (&self.setup, self.seed) == (&other.setup, other.seed)
            && self.id != other.id
            && self.limit.and(other.limit).is_some()
            && self.shard.numbers(shared).take(other.shard.count() as usize).any(|number| other.shard.has(number))
    }
}

/// For each feature, by name: how many cases had it, and then how many of those had each of [`Feature::spaces`].
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct FeatureCounts(BTreeMap<String, Vec<u64>>);

impl FeatureCounts {
    pub fn count(&mut self, features: FeatureSet) {
        let row: [u64; Feature::spaces().len() + 1] =
            std::array::from_fn(|column| (column == 0 || features.contains(Feature::spaces()[column - 1])).into());
        features.iter().for_each(|feature| self.add_row(feature.name(), &row));
    }

    pub fn add(&mut self, other: &FeatureCounts) {
        other.0.iter().for_each(|(name, row)| self.add_row(name, row));
    }

    fn add_row(&mut self, name: &str, row: &[u64]) {
        match self.0.get_mut(name) {
            Some(sums) => {
                sums.resize(sums.len().max(row.len()), 0);
                sums.iter_mut().zip(row).for_each(|(sum, count)| *sum = sum.saturating_add(*count));
            }
            None => drop(self.0.insert(name.into(), row.into())),
        }
    }

    /// How many cases had `feature`.
    pub fn cases(&self, feature: Feature) -> u64 {
        self.cell(feature, 0)
    }

    /// How many cases had `feature` and the space with this index.
    pub fn with_space(&self, feature: Feature, space: usize) -> u64 {
        self.cell(feature, space + 1)
    }

    fn cell(&self, feature: Feature, column: usize) -> u64 {
        self.0.get(feature.name()).and_then(|row| row.get(column)).copied().unwrap_or(0)
    }
}
