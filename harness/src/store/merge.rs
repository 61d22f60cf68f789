//! The union of findings folders. Merging a folder twice, or again after it has grown, counts nothing twice.
//!
//! Of two records of one failure, the better one's case stays. All that a user has added to either is kept: where the
//! two differ, the second copy gets a hash of its contents in its name.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::entry::is_core;
use super::files::{self, Content};
use super::{Entry, Finding, OtherKeys, Render, Run, Store, StoreError, corpus, variant_folders};
use crate::model::FINDING;
use crate::system::digest;
use crate::triage::Key;

pub(crate) struct Merged {
    pub store: Store,
    /// What the sources hold.
    pub runs: Vec<Run>,
    pub keys: Vec<Key>,
    pub warnings: Vec<String>,
}

/// Adds the records and campaigns of `folders` to `out`. Nothing in `folders` changes, unless one of them is `out`.
pub(crate) fn merge(folders: &[PathBuf], out: &Path, render: Render) -> Result<Merged, StoreError> {
    let sources: Vec<Store> = folders.iter().map(|folder| Store::read(folder, render)).collect::<Result<_, _>>()?;
    let runs = furthest_runs(&sources)?;
    let (mut store, mut warnings) = (Store::open(out, render)?, gaps(&runs));

    // In this order a record comes before its variants, and shows the case that one campaign would have met first.
    let mut entries: Vec<&Entry> = sources.iter().flat_map(|source| source.entries().chain(&source.copies)).collect();
    entries.sort_by_key(|Entry { finding, host, .. }| (host.is_some(), !finding.reduced, finding.place));
    for &entry in &entries {
        let contents = contents(entry, &mut warnings)?;
        match store.entries.get_mut(entry.key()) {
            Some(ours) => ours.absorb(entry, contents, render)?,
            None => {
                let name = entry.dir.file_name().unwrap_or_default().to_string_lossy().into_owned();
                let finding = Finding { hits: entry.stored_hits, ..entry.finding.clone() };
                store.create(&[name, finding.folder_names()[1].clone()], finding, contents, entry.host.as_ref())?;
            }
        }
    }

    for &run in &runs {
        if store.ledger.runs.get(&run.id).is_none_or(|old| old.progress() < run.progress()) {
            store.ledger.runs.insert(run.id.clone(), run.clone());
        }
    }
    sources.iter().for_each(|source| add_keys(&mut store.ledger.other_keys, &source.ledger.other_keys));
    sources.iter().try_for_each(|source| corpus::merge(source.folder(), out))?;
    store.ledger.write(out)?;
    store.publish_hits()?;
    store.damaged.extend(sources.iter().flat_map(|source| source.damaged.clone()));
    store.damaged.sort();
    store.damaged.dedup();
    let keys = entries.iter().map(|entry| entry.key().clone()).collect();
    Ok(Merged { store, runs: runs.into_iter().cloned().collect(), keys, warnings })
}

impl Entry {
    /// Takes in another record of the same failure, which has these `contents`.
    fn absorb(&mut self, other: &Entry, mut contents: Vec<Content>, render: Render) -> Result<(), StoreError> {
        let notes = |entry: &Entry| {
            if entry.is_as_reported(render) { Vec::new() } else { entry.finding.evidence.notes.clone() }
        };
        let edited_notes = [notes(self), notes(other)].concat();
        if other.finding.reduced || self.finding.flaw().is_some() && other.finding.flaw().is_none() {
            let core: Vec<Content> =
                contents.iter().filter(|(name, _)| is_core(name, &other.finding)).cloned().collect();
            self.replace(other.finding.clone(), &core, render)?;
        }
        contents.retain(|(name, _)| !other.is_ours(name, render));
        contents.iter().try_for_each(|(name, bytes)| keep_file(&self.dir, name, bytes))?;
        self.stored_hits = self.stored_hits.max(other.stored_hits);
        self.update(|finding| {
            finding.trace_to(other.finding.origin, other.finding.lineage.as_ref());
            finding.mark = finding.mark.take().max(other.finding.mark.clone());
            finding.retest = finding.retest.take().max(other.finding.retest.clone());
            if finding.experiments.is_none() && finding.case_digest == other.finding.case_digest {
                finding.experiments.clone_from(&other.finding.experiments);
            }
            add_keys(&mut finding.other_keys, &other.finding.other_keys);
            add_keys(&mut finding.evidence.other_keys, &other.finding.evidence.other_keys);
            for note in &edited_notes {
                let notes = &mut finding.evidence.notes;
                notes.extend((!notes.contains(note)).then(|| note.clone()));
            }
        })
    }
}

fn add_keys(ours: &mut OtherKeys, theirs: &OtherKeys) {
    for (key, value) in theirs {
        let is_taken = ours.get(key).is_some_and(|own| own != value);
        let key = if is_taken { format!("{key}.{}", digest(&[value.to_string()])) } else { key.clone() };
        ours.entry(key).or_insert_with(|| value.clone());
    }
}

/// Makes sure that `dir` has `bytes` at `name` or beside it, and changes nothing that is there.
fn keep_file(dir: &Path, name: &Path, bytes: &[u8]) -> Result<(), StoreError> {
    let mut path = dir.to_owned();
    for folder in name.parent().into_iter().flatten() {
        path.push(folder);
        while path.symlink_metadata().is_ok_and(|found| !found.is_dir()) {
            path.add_extension("folder");
        }
    }
    fs::create_dir_all(&path).map_err(StoreError::io("create", &path))?;
    path.push(name.file_name().unwrap_or_default());
    while path.symlink_metadata().is_ok() {
        if files::read(&path).is_ok_and(|there| there == bytes) {
            return Ok(());
        }
        let extension = path.extension().map(|extension| format!(".{}", extension.to_string_lossy()));
        path.set_extension(format!(
            "{0}{1}",
            digest(&[path.file_name().unwrap_or_default().as_encoded_bytes(), bytes]),
            extension.unwrap_or_default()
        ));
    }
    files::write(&path, bytes)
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

/// All files of a record but `finding.json` and its variants, which are records of their own.
fn contents(entry: &Entry, warnings: &mut Vec<String>) -> Result<Vec<Content>, StoreError> {
    let mut apart = if entry.host.is_none() { variant_folders(&entry.dir)? } else { Vec::new() };
    apart.push(entry.dir.join(FINDING));
    let walk = WalkDir::new(&entry.dir).min_depth(1).sort_by_file_name().into_iter();
    let mut contents = Vec::new();
    for found in walk.filter_entry(|found| !files::is_partial(found) && !apart.iter().any(|path| path == found.path()))
    {
        let found = found.map_err(|error| StoreError::io("read", &entry.dir)(error.into()))?;
        if found.file_type().is_file() {
            contents.push((
                found.path().strip_prefix(&entry.dir).unwrap_or(found.path()).into(),
                files::read(found.path())?,
            ));
        } else if !found.file_type().is_dir() {
            warnings.push(format!("`{}` is a link or a special file, and was not copied", found.path().display()));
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
