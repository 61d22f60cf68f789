//! The union of findings folders. Merging a folder twice, or again after it has grown, counts nothing twice.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::store::Entry;
use super::{Finding, Run, Store, StoreError, Summary, files};
use crate::config::Config;

/// Adds the findings and campaigns of `folders` to `out`, and sums up those of `folders`. Nothing in `folders` changes,
/// unless one of them is `out`.
pub fn merge(folders: &[PathBuf], out: &Path, config: &Config) -> Result<Summary, StoreError> {
    let sources: Vec<Store> = folders.iter().map(|folder| Store::read(folder)).collect::<Result<_, _>>()?;
    let runs = furthest_runs(&sources)?;
    let mut store = Store::open(out)?;

    // In this order a finding comes before its variants, and shows the case that one campaign would have met first.
    let mut entries: Vec<&Entry> = sources.iter().flat_map(Store::entries).collect();
    entries.sort_by_key(|Entry { finding, .. }| (finding.key().iter().count(), !finding.reduced, finding.place));
    for entry in entries {
        match store.get(&entry.finding.id) {
            None => store.add_files(entry.finding.clone(), contents(entry)?)?,
            Some(old) if entry.finding.reduced && !old.finding.reduced => {
                store.improve_files(entry.finding.clone(), &contents(entry)?)?;
            }
            Some(_) => {}
        }
    }

    for &run in &runs {
        if store.ledger.runs.get(&run.id).is_none_or(|old| old.progress() < run.progress()) {
            store.ledger.runs.insert(run.id.clone(), run.clone());
        }
    }
    store.ledger.write(out)?;
    store.publish_hits()?;

    let ids = sources.iter().flat_map(Store::entries).map(|entry| &entry.finding.id);
    let mut summary = Summary::new(&store, &runs, ids, config);
    summary.warnings.extend(sources.iter().flat_map(|source| source.warnings.clone()));
    summary.warnings.extend(gaps(&runs));
    Ok(summary)
}

/// The latest record of each run.
fn furthest_runs(sources: &[Store]) -> Result<Vec<&Run>, StoreError> {
    let mut runs: BTreeMap<&str, (&Run, &Store)> = BTreeMap::new();
    for (run, source) in sources.iter().flat_map(|source| source.runs().map(move |run| (run, source))) {
        if runs.get(run.id.as_str()).is_none_or(|(old, _)| old.progress() < run.progress()) {
            runs.insert(&run.id, (run, source));
        }
    }
    for &(run, source) in runs.values() {
        // Runs that share a folder were put together by the user.
        let is_apart = |other: &Run| sources.iter().all(|store| !(store.has_run(run) && store.has_run(other)));
        if let Some((_, clash)) = runs.values().find(|(other, _)| run.overlaps(other) && is_apart(other)) {
            return Err(StoreError::Overlap(source.folder().to_owned(), clash.folder().to_owned()));
        }
    }
    Ok(runs.into_values().map(|(run, _)| run).collect())
}

impl Store {
    fn has_run(&self, run: &Run) -> bool {
        self.ledger.runs.contains_key(&run.id)
    }
}

/// The files of a finding, the user's among them, without `finding.json`.
fn contents(entry: &Entry) -> Result<Vec<(PathBuf, Vec<u8>)>, StoreError> {
    let mut contents = Vec::new();
    for path in files::list(&entry.dir)?.into_iter().filter(|path| path.is_file()) {
        if let Some(name) = path.file_name().filter(|&name| name != Finding::FILE) {
            contents.push((name.into(), fs::read(&path).map_err(StoreError::io("read", &path))?));
        }
    }
    Ok(contents)
}

/// A sentence for each campaign with shards that are absent or unfinished.
fn gaps(runs: &[&Run]) -> Vec<String> {
    let mut finished: BTreeMap<(u64, u64), Vec<u64>> = BTreeMap::new();
    for run in runs {
        finished.entry((run.seed, run.shard.count())).or_default().extend(run.is_finished().then(|| run.shard.index()));
    }
    let sentence = |((seed, count), finished): ((u64, u64), Vec<u64>)| {
        let absent = (0..count).filter(|index| !finished.contains(index));
        let absent: Vec<String> = absent.take(20).map(|index| format!("{index}/{count}")).collect();
        (!absent.is_empty()).then(|| format!("seed {seed} has absent or unfinished shards: {}", absent.join(", ")))
    };
    finished.into_iter().filter_map(sentence).collect()
}
