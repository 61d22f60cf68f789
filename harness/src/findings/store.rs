//! An open findings folder.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use hlslsmith_hlsl::features::Feature;

use super::ledger::Ledger;
use super::{Draft, Finding, Id, Origin, Run, Standing, StoreError, files};
use crate::report;

const CASE: &str = "case.hlsl";
const ORIGINAL: &str = "original.hlsl";
const REPORT: &str = "report.md";
const VARIANTS: &str = "variants";

pub(crate) struct Entry {
    pub finding: Finding,
    pub dir: PathBuf,
    /// The finding that this one is a variant of, which is no variant itself.
    pub head: Option<Id>,
}

impl Entry {
    pub fn case(&self) -> Result<String, StoreError> {
        self.text(CASE)
    }

    pub fn original(&self) -> Result<String, StoreError> {
        self.text(ORIGINAL)
    }

    fn text(&self, name: &str) -> Result<String, StoreError> {
        let path = self.dir.join(name);
        Ok(String::from_utf8_lossy(&fs::read(&path).map_err(StoreError::io("read", &path))?).into_owned())
    }

    /// Whether the case and the report are still as they were written. If not, they are the user's.
    fn is_untouched(&self) -> bool {
        let (Ok(case), Ok(report)) = (self.case(), self.text(REPORT)) else { return false };
        files::digest(&[&case]) == self.finding.case_digest && report == report::markdown(&self.finding, &case)
    }
}

pub(crate) struct Store {
    folder: PathBuf,
    entries: BTreeMap<Id, Entry>,
    pub(super) ledger: Ledger,
    /// What was there on opening. These keep their place, since someone may have passed on their ids.
    earlier: BTreeSet<Id>,
    /// A sentence for each finding that could not be read.
    pub warnings: Vec<String>,
    _lock: Option<File>,
}

impl Store {
    /// Opens `folder` for reading.
    pub fn read(folder: &Path) -> Result<Store, StoreError> {
        fs::read_dir(folder).map_err(StoreError::io("read", folder))?;
        let store = Store::load(folder, None)?;
        if store.entries.is_empty() && !folder.join(Ledger::FILE).exists() {
            return Err(StoreError::NotFindings(folder.to_owned()));
        }
        Ok(store)
    }

    /// Opens `folder` as its only writer, creating it if need be.
    pub fn open(folder: &Path) -> Result<Store, StoreError> {
        fs::create_dir_all(folder).map_err(StoreError::io("create the folder", folder))?;
        let store = Store::load(folder, Some(files::lock(folder)?))?;
        let homes = Standing::ALL.map(|standing| store.home(standing));
        let findings = store.entries.values().flat_map(|entry| [entry.dir.clone(), entry.dir.join(VARIANTS)]);
        homes.into_iter().chain(findings).try_for_each(|folder| files::sweep(&folder))?;
        // From here on it is a findings folder, however early the writer dies.
        store.ledger.write(folder)?;
        Ok(store)
    }

    fn load(folder: &Path, lock: Option<File>) -> Result<Store, StoreError> {
        let mut store = Store {
            folder: folder.to_owned(),
            entries: BTreeMap::new(),
            ledger: Ledger::read(folder)?,
            earlier: BTreeSet::new(),
            warnings: Vec::new(),
            _lock: lock,
        };
        for standing in Standing::ALL {
            store.load_entries(&store.home(standing), None)?;
        }
        let heads: Vec<_> = store.entries.iter().map(|(id, entry)| (id.clone(), entry.dir.join(VARIANTS))).collect();
        for (id, variants) in heads {
            store.load_entries(&variants, Some(id))?;
        }
        store.earlier = store.entries.keys().cloned().collect();
        Ok(store)
    }

    fn load_entries(&mut self, parent: &Path, head: Option<Id>) -> Result<(), StoreError> {
        for dir in files::list(parent)?.into_iter().filter(|dir| dir.join(Finding::FILE).is_file()) {
            match Finding::read(&dir) {
                Ok(finding) => {
                    self.entries.entry(finding.id.clone()).or_insert(Entry { finding, dir, head: head.clone() });
                }
                Err(error @ StoreError::Malformed { .. }) => self.warnings.push(format!("skipped: {error}")),
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    fn home(&self, standing: Standing) -> PathBuf {
        standing.subfolder().map_or_else(|| self.folder.clone(), |name| self.folder.join(name))
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn get(&self, id: &Id) -> Option<&Entry> {
        self.entries.get(id)
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.entries.values()
    }

    /// The findings that are not variants.
    pub fn heads(&self, standing: Standing) -> impl Iterator<Item = &Entry> {
        self.entries().filter(move |entry| entry.head.is_none() && entry.finding.standing == standing)
    }

    /// The finding that hits on `id` count for.
    pub fn head_of<'a>(&'a self, id: &'a Id) -> &'a Id {
        self.get(id).and_then(|entry| entry.head.as_ref()).unwrap_or(id)
    }

    /// A finding and its variants.
    pub fn family<'a>(&'a self, id: &'a Id) -> impl Iterator<Item = &'a Entry> {
        self.get(id).into_iter().chain(self.entries().filter(move |entry| entry.head.as_ref() == Some(id)))
    }

    /// Whether the folder lacked this finding when it was opened.
    pub fn is_new(&self, id: &Id) -> bool {
        !self.earlier.contains(id)
    }

    pub fn runs(&self) -> impl Iterator<Item = &Run> + Clone {
        self.ledger.runs.values()
    }

    /// The hits of all runs on a finding and its variants. Every shard runs the same probes, which count once.
    pub fn hits(&self, id: &Id) -> (u64, Origin) {
        let family: Vec<&Id> = self.family(id).map(|entry| &entry.finding.id).collect();
        let among = |hits: &BTreeMap<Id, u64>| family.iter().filter_map(|id| hits.get(id)).sum::<u64>();
        let generated: u64 = self.runs().map(|run| among(&run.hits)).sum();
        let probes = self.runs().map(|run| among(&run.probe_hits)).max().unwrap_or(0);
        let origin = if generated > 0 { Origin::Generated } else { Origin::Probe };
        // A finding that was copied in by hand has hits that this ledger never saw.
        let stored = self.get(id).map_or((0, origin), |entry| (entry.finding.hits, entry.finding.origin));
        (stored.0.max(generated + probes), stored.1.max(origin))
    }

    /// Stores a finding, unless its id is there already.
    pub fn add(&mut self, draft: &Draft) -> Result<(), StoreError> {
        self.add_files(draft.finding.clone(), draft.files())
    }

    /// `contents` is all that the folder holds beside `finding.json`.
    pub(super) fn add_files(
        &mut self,
        finding: Finding,
        mut contents: Vec<(PathBuf, Vec<u8>)>,
    ) -> Result<(), StoreError> {
        if self.entries.contains_key(&finding.id) {
            return Ok(());
        }
        let head = self.heads(finding.standing).find(|head| head.finding.covers(&finding));
        let parent = head.map_or_else(|| self.home(finding.standing), |head| head.dir.join(VARIANTS));
        let head = head.map(|head| head.finding.id.clone());
        contents.push((Finding::FILE.into(), finding.to_json()));
        let entry = Entry { dir: files::create_folder(&parent, &finding.folder_name(), &contents)?, finding, head };
        if entry.head.is_none() {
            self.gather_under(&entry)?;
        }
        self.entries.insert(entry.finding.id.clone(), entry);
        Ok(())
    }

    /// Makes variants of the new findings that `head` covers, and of their variants.
    fn gather_under(&mut self, head: &Entry) -> Result<(), StoreError> {
        let covered = |entry: &&Entry| self.is_new(&entry.finding.id) && head.finding.covers(&entry.finding);
        let families = self.heads(head.finding.standing).filter(covered).flat_map(|old| self.family(&old.finding.id));
        let ids: Vec<Id> = families.map(|entry| entry.finding.id.clone()).collect();
        // Backwards, so that variants leave a folder before it moves.
        for id in ids.iter().rev() {
            let Some(entry) = self.entries.get_mut(id) else { continue };
            entry.dir = files::move_folder(&entry.dir, &head.dir.join(VARIANTS), &entry.finding.folder_name())?;
            entry.head = Some(head.finding.id.clone());
        }
        Ok(())
    }

    /// Puts a reduced case in the place of one that was stored as it was met, unless the user has edited that.
    pub fn improve(&mut self, draft: &Draft) -> Result<(), StoreError> {
        let old = self.get(&draft.finding.id).filter(|old| old.original().is_ok_and(|text| text == draft.original));
        let place = old.map_or(draft.finding.place, |old| old.finding.place);
        let family = self.get(&draft.finding.id).map(|old| old.finding.family.clone());
        self.improve_files(Finding { place, ..draft.finding.clone() }, &draft.files())?;
        if family.is_some_and(|old| old != draft.finding.family) { self.refile(&draft.finding.id) } else { Ok(()) }
    }

    /// A front end that mistranslates one crossing of features hands the later passes a module on which each may crash in
    /// its own way, or gives each context a message of its own. So from the third on, the crashes or the refusals that need
    /// one crossing are variants of an earlier one.
    pub fn thin_out(&mut self, id: &Id) -> Result<(), StoreError> {
        let Some(new) =
            self.get(id).filter(|entry| entry.head.is_none() && self.is_new(id)).map(|entry| &entry.finding)
        else {
            return Ok(());
        };
        let crowd = |crossing: [Feature; 2]| {
            let family = Some(format!("a failure with {} and {}", crossing[0], crossing[1]));
            let is_like = |old: &&Finding| {
                old.id != *id
                    && (&old.kind, old.verdict) == (&new.kind, new.verdict)
                    && old.crossings().contains(&crossing)
            };
            let like: Vec<&Finding> = self.heads(new.standing).map(|entry| &entry.finding).filter(is_like).collect();
            let head = like
                .iter()
                .min_by_key(|old| (old.family != family, old.family.is_some()))
                .filter(|_| like.len() >= 2)?;
            Some((head.id.clone(), family))
        };
        let Some((head, family)) = new.crossings().into_iter().find_map(crowd) else { return Ok(()) };
        for member in [&head, id] {
            let Some(entry) = self.entries.get_mut(member) else { continue };
            entry.finding.family.clone_from(&family);
            // The user may have added keys meanwhile, or taken the finding away.
            if let Ok(stored) = Finding::read(&entry.dir) {
                files::write_atomically(
                    &entry.dir.join(Finding::FILE),
                    &Finding { family: family.clone(), ..stored }.to_json(),
                )?;
            }
        }
        self.refile(id)
    }

    /// Makes a variant of a new finding that turns out to be of another's family.
    fn refile(&mut self, id: &Id) -> Result<(), StoreError> {
        let Some(finding) = self.get(id).filter(|entry| entry.head.is_none()).map(|entry| &entry.finding) else {
            return Ok(());
        };
        let head = self.heads(finding.standing).find(|head| head.finding.id != *id && head.finding.covers(finding));
        let Some(head) = head.map(|head| head.finding.id.clone()).and_then(|head| self.entries.remove(&head)) else {
            return Ok(());
        };
        let gathered = self.gather_under(&head);
        self.entries.insert(head.finding.id.clone(), head);
        gathered
    }

    pub(super) fn improve_files(&mut self, new: Finding, contents: &[(PathBuf, Vec<u8>)]) -> Result<(), StoreError> {
        let Some(entry) = self.entries.get_mut(&new.id).filter(|old| !old.finding.reduced && old.is_untouched()) else {
            return Ok(());
        };
        let companion = entry.finding.evidence.companion.as_ref().map(|file| file.name.as_str());
        let is_ours =
            |name: &Path| [CASE, REPORT, ORIGINAL].into_iter().chain(companion).any(|ours| name == Path::new(ours));
        for (name, bytes) in contents.iter().filter(|(name, _)| is_ours(name) || !entry.dir.join(name).exists()) {
            files::write_atomically(&entry.dir.join(name), bytes)?;
        }
        let Finding { hits, origin, found, other_keys, .. } = entry.finding.clone();
        entry.finding = Finding { hits, origin, found, other_keys, ..new };
        files::write_atomically(&entry.dir.join(Finding::FILE), &entry.finding.to_json())
    }

    /// Writes the ledger with `run` as it stands now.
    pub fn record(&mut self, run: Run) -> Result<(), StoreError> {
        self.ledger.runs.insert(run.id.clone(), run);
        self.ledger.write(&self.folder)
    }

    /// Brings the counts in each `finding.json` up to the ledger.
    pub fn publish_hits(&mut self) -> Result<(), StoreError> {
        let counts: Vec<_> = self.entries.keys().map(|id| self.hits(id)).collect();
        for (entry, count) in self.entries.values_mut().zip(counts) {
            if count == (entry.finding.hits, entry.finding.origin) {
                continue;
            }
            (entry.finding.hits, entry.finding.origin) = count;
            // The user may have added keys meanwhile, or taken the finding away.
            if let Ok(stored) = Finding::read(&entry.dir) {
                let finding = Finding { hits: count.0, origin: count.1, ..stored };
                files::write_atomically(&entry.dir.join(Finding::FILE), &finding.to_json())?;
            }
        }
        Ok(())
    }
}

impl Draft {
    fn files(&self) -> Vec<(PathBuf, Vec<u8>)> {
        let report = report::markdown(&self.finding, &self.case);
        let required = [(CASE, &self.case), (ORIGINAL, &self.original), (REPORT, &report)];
        let test = self.finding.evidence.test.as_ref().map(|test| ("case.test", test));
        let companion = self.finding.evidence.companion.as_ref().map(|file| (file.name.as_str(), &file.text));
        required
            .into_iter()
            .chain(test)
            .chain(companion)
            .map(|(name, text)| (name.into(), text.clone().into_bytes()))
            .collect()
    }
}
