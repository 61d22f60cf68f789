//! An open findings folder.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use super::files::{self, Content};
use super::ledger::Ledger;
use super::{Decision, Draft, Entry, Finding, Origin, Render, Run, Sighting, StoreError};
use crate::model::{FINDING, Lineage, Standing};
use crate::system::files::folder_of;
use crate::triage::{Id, Key};

const USUAL_FOLDER: &str = "findings";
pub(super) const VARIANTS: &str = "variants";
/// Where the records lie that count against no compiler.
const ASIDE: [(Standing, &str); 2] = [(Standing::Disagreement, "disagreements"), (Standing::OwnFault, "own-faults")];

/// Whether a campaign or a merge has written to `folder`.
pub fn is_findings_folder(folder: &Path) -> bool {
    folder.join(Ledger::FILE).exists()
}

/// The folders of the records that lie inside the record in `dir`.
pub fn variant_folders(dir: &Path) -> Result<Vec<PathBuf>, StoreError> {
    let parent = dir.join(VARIANTS);
    if parent.is_symlink() { Ok(Vec::new()) } else { record_folders(&parent) }
}

/// The folder of the record that the user means by its folder, a file in that, or its id.
pub(crate) fn record_named(name: &Path) -> Result<PathBuf, StoreError> {
    let is_record = |dir: &PathBuf| dir.join(FINDING).symlink_metadata().is_ok();
    let beside = name.is_file().then(|| folder_of(name).to_owned());
    let by_id = || {
        let ending = format!("-{}", name.to_str()?);
        let hosts = record_folders(Path::new(USUAL_FOLDER)).ok()?;
        let variants = Vec::from_iter(hosts.iter().filter_map(|host| variant_folders(host).ok()).flatten());
        hosts.into_iter().chain(variants).find(|dir| dir.to_string_lossy().ends_with(&ending))
    };
    [name.to_owned()]
        .into_iter()
        .chain(beside)
        .find(is_record)
        .or_else(by_id)
        .ok_or_else(|| StoreError::NoFinding(name.into()))
}

/// The findings folder that the record in `dir` is part of.
pub(crate) fn folder_around(dir: &Path) -> Option<PathBuf> {
    fs::canonicalize(dir).ok()?.ancestors().skip(1).take(3).find(|folder| is_findings_folder(folder)).map(Into::into)
}

fn record_folders(parent: &Path) -> Result<Vec<PathBuf>, StoreError> {
    Ok(files::subfolders(parent)?.into_iter().filter(|dir| dir.join(FINDING).symlink_metadata().is_ok()).collect())
}

pub(crate) struct Store {
    folder: PathBuf,
    pub(super) entries: BTreeMap<Key, Entry>,
    /// Further folders for keys that have one, as when a user has copied a record.
    pub copies: Vec<Entry>,
    pub(super) ledger: Ledger,
    /// For the key that a record's case gave when it was last tried, that record's own.
    moved: BTreeMap<Key, Key>,
    /// What was there on opening.
    earlier: BTreeSet<Key>,
    /// Why each record that could not be read could not.
    pub damaged: Vec<String>,
    pub(super) render: Render,
    lock: Option<files::Lock>,
}

impl Store {
    /// Opens `folder` for reading.
    pub fn read(folder: &Path, render: Render) -> Result<Store, StoreError> {
        fs::read_dir(folder).map_err(StoreError::io("read", folder))?;
        let store = Store::load(folder, render, None)?;
        if store.entries.is_empty() && store.damaged.is_empty() && !is_findings_folder(folder) {
            return Err(StoreError::NotFindings(folder.to_owned()));
        }
        Ok(store)
    }

    /// Opens `folder` as its only writer, creating it if need be.
    pub fn open(folder: &Path, render: Render) -> Result<Store, StoreError> {
        fs::create_dir_all(folder).map_err(StoreError::io("create the folder", folder))?;
        let store = Store::load(folder, render, Some(files::lock(folder)?))?;
        let records = store.entries().flat_map(|entry| [entry.dir.clone(), entry.dir.join(VARIANTS)]);
        files::sweep(folder)?;
        let below = ASIDE.map(|(_, name)| folder.join(name)).into_iter().chain(records);
        below.filter(|folder| !folder.is_symlink()).try_for_each(|folder| files::sweep(&folder))?;
        // From here on it is a findings folder, however early the writer dies.
        store.ledger.write(folder)?;
        Ok(store)
    }

    /// Why another writer would not be kept out, if it would not.
    pub fn lock_warning(&self) -> Option<String> {
        self.lock.as_ref()?.warning.clone()
    }

    fn load(folder: &Path, render: Render, lock: Option<files::Lock>) -> Result<Store, StoreError> {
        let (entries, copies, moved, earlier, damaged) = Default::default();
        let (ledger, folder) = (Ledger::read(folder)?, folder.to_owned());
        let mut store = Store { folder, entries, copies, ledger, moved, earlier, damaged, render, lock };
        let mut dirs = record_folders(&store.folder)?;
        for home in ASIDE.map(|(_, name)| store.folder.join(name)) {
            files::refuse_link(&home)?;
            dirs.extend(record_folders(&home)?);
        }
        let mut variants = Vec::new();
        for dir in dirs {
            let mut host = store.read_entry(&dir, None)?;
            for dir in variant_folders(&dir)? {
                let Some(variant) = store.read_entry(&dir, host.as_ref().map(|host| host.key().clone()))? else {
                    continue;
                };
                host.iter_mut()
                    .for_each(|host| host.stored_hits = host.stored_hits.saturating_sub(variant.stored_hits));
                variants.push(variant);
            }
            host.into_iter().for_each(|host| store.insert(host));
        }
        variants.into_iter().for_each(|variant| store.insert(variant));
        store.earlier = store.entries.keys().cloned().collect();
        Ok(store)
    }

    fn read_entry(&mut self, dir: &Path, host: Option<Key>) -> Result<Option<Entry>, StoreError> {
        match Finding::read(dir) {
            Ok(finding) => Ok(Some(Entry::new(finding, dir.to_owned(), host))),
            Err(error @ StoreError::Newer { .. }) => Err(error),
            Err(error) => {
                self.damaged.push(error.to_string());
                Ok(None)
            }
        }
    }

    fn insert(&mut self, entry: Entry) {
        if self.entries.contains_key(entry.key()) {
            return self.copies.push(entry);
        }
        let key = entry.key().clone();
        self.entries.insert(key.clone(), entry);
        self.note_latest(&key);
    }

    pub(super) fn note_latest(&mut self, key: &Key) {
        if let Some(Finding { kind, verdict, latest: Some(latest), .. }) =
            self.entries.get(key).map(|entry| &entry.finding)
        {
            let now = Key::of(&Id::of(kind, *verdict, &latest.signature), latest.site.as_ref());
            self.moved.retain(|_, record| record != key);
            self.moved.entry(now).or_insert_with(|| key.clone());
        }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn get(&self, key: &Key) -> Option<&Entry> {
        self.entries.get(key)
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> + Clone {
        self.entries.values()
    }

    /// The key of the record that a failure with `key` is a hit on, whether there is one yet or not.
    pub fn record_for(&self, key: Key) -> Key {
        let is_current = self.get(&key).is_some_and(|entry| entry.finding.latest.is_none());
        self.moved.get(&key).filter(|_| !is_current).cloned().unwrap_or(key)
    }

    /// The latest that the user has made about any of these records.
    pub fn decision(&self, keys: &[Key]) -> Decision {
        let marks = keys.iter().filter_map(|key| self.get(key)?.finding.mark.as_ref());
        marks.max().map(|mark| mark.decision.clone()).unwrap_or_default()
    }

    /// Whether the folder lacked this record when it was opened.
    pub fn is_new(&self, key: &Key) -> bool {
        !self.earlier.contains(key)
    }

    pub fn runs(&self) -> impl Iterator<Item = &Run> + Clone {
        self.ledger.runs.values()
    }

    /// The hits of all runs on one record. Every shard runs the same probes, which count once.
    pub fn hits(&self, key: &Key) -> (u64, Origin) {
        let cases: u64 = self.runs().filter_map(|run| run.hits.get(key)).sum();
        let derived: u64 = self.runs().filter_map(|run| run.seed_hits.get(key)).sum();
        let probes = self.runs().filter_map(|run| run.probe_hits.get(key)).max().unwrap_or(&0);
        let origin = if cases > derived { Origin::Generated } else { Origin::Probe };
        // A record that was copied in by hand has hits that this ledger never saw.
        let stored = self.get(key).map_or((0, origin), |entry| (entry.stored_hits, entry.finding.origin));
        (stored.0.max(cases + probes), stored.1.max(origin))
    }

    /// Stores a record, unless there is one for its failure already. Gives the key of either.
    pub fn add(&mut self, draft: Draft) -> Result<Key, StoreError> {
        let key = self.record_for(draft.finding.key());
        if self.get(&key).is_none() {
            let (finding, contents) = draft.into_files(self.render);
            self.create(&finding.folder_names(), finding, contents, None)?;
        }
        Ok(key)
    }

    /// `contents` is all that the record's folder holds beside `finding.json`.
    pub(super) fn create(
        &mut self,
        names: &[String],
        finding: Finding,
        mut contents: Vec<Content>,
        host: Option<&Key>,
    ) -> Result<(), StoreError> {
        let host = host.and_then(|host| self.get(host)).filter(|host| host.host.is_none());
        let host = host.filter(|host| host.dir.join(VARIANTS).symlink_metadata().map_or(true, |found| found.is_dir()));
        let aside =
            ASIDE.iter().find(|(standing, _)| *standing == finding.standing).map(|(_, name)| self.folder.join(name));
        let parent = host.map(|host| host.dir.join(VARIANTS)).or(aside).unwrap_or_else(|| self.folder.clone());
        // The file that marks a record comes last, so that no reader takes an unfinished folder for one.
        contents.push((FINDING.into(), finding.to_json()));
        let entry =
            Entry::new(finding, files::create_folder(&parent, names, &contents)?, host.map(|host| host.key().clone()));
        self.insert(entry);
        Ok(())
    }

    /// Puts a reduced case in the place of one that was stored as it was met, unless the user has edited that.
    pub fn improve(&mut self, mut draft: Draft) -> Result<(), StoreError> {
        let key = self.record_for(draft.finding.key());
        let Some(entry) = self.entries.get_mut(&key) else { return Ok(()) };
        let (old, new) = (&entry.finding, &mut draft.finding);
        if entry.original().is_ok_and(|text| text == draft.original) {
            new.place = old.place;
        }
        // Someone may have passed on the record's id and signature, so they stay.
        if new.key() != key {
            new.latest = Some(new.sighting());
            (new.id, new.signature, new.site) = (old.id.clone(), old.signature.clone(), old.site.clone());
        }
        let (finding, contents) = draft.into_files(self.render);
        entry.replace(finding, &contents, self.render).map(drop)
    }

    /// Notes how a record's case fails now, so that further hits on its bug find it.
    pub fn note_sighting(&mut self, key: &Key, sighting: Sighting) -> Result<(), StoreError> {
        let Some(entry) = self.entries.get_mut(key) else { return Ok(()) };
        entry.update(|finding| finding.latest = Some(sighting.clone()))?;
        self.note_latest(key);
        Ok(())
    }

    /// Changes what is noted on a record.
    pub fn note(&mut self, key: &Key, change: impl Fn(&mut Finding)) -> Result<(), StoreError> {
        self.entries.get_mut(key).map_or(Ok(()), |entry| entry.update(change))
    }

    /// The same for what its report shows.
    pub fn revise(&mut self, key: &Key, change: impl Fn(&mut Finding)) -> Result<(), StoreError> {
        self.entries.get_mut(key).map_or(Ok(()), |entry| entry.revise(change, self.render))
    }

    /// Notes that a seed or a mutant has hit a record.
    pub fn note_lineage(&mut self, key: &Key, lineage: &Lineage) -> Result<(), StoreError> {
        let (origin, entry) = (Origin::of(lineage), self.entries.get_mut(key));
        entry
            .filter(|entry| entry.finding.origin < origin)
            .map_or(Ok(()), |entry| entry.update(|finding| finding.trace_to(origin, Some(lineage))))
    }

    /// Writes the ledger with `run` as it stands now. Its lessons include those of the others, and take their place.
    pub fn record(&mut self, run: Run) -> Result<(), StoreError> {
        for other in self.ledger.runs.values_mut() {
            other.lessons.retain(|target, _| !run.lessons.contains_key(target));
        }
        self.ledger.runs.insert(run.id.clone(), run);
        self.ledger.write(&self.folder)
    }

    /// Brings the counts in each `finding.json` up to the ledger.
    pub fn publish_hits(&mut self) -> Result<(), StoreError> {
        let mut counts: BTreeMap<Key, (u64, Origin)> =
            self.entries.keys().map(|key| (key.clone(), self.hits(key))).collect();
        for (variant, host) in self.entries().filter_map(|entry| Some((entry.key(), entry.host.as_ref()?))) {
            counts.entry(host.clone()).and_modify(|(hits, _)| *hits += self.hits(variant).0);
        }
        for (entry, count) in self.entries.values_mut().zip(counts.into_values()) {
            if count != (entry.finding.hits, entry.finding.origin) {
                entry.update(|finding| (finding.hits, finding.origin) = count)?;
            }
        }
        Ok(())
    }
}
