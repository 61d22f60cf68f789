//! One record's folder, and which of its files are ours.

use std::path::{Path, PathBuf};

use hlslsmith_hlsl::source;

use super::files::{self, Content};
use super::{Finding, StoreError};
use crate::model::{FINDING, SHADER};
use crate::system::digest;
use crate::triage::{Clues, Key, Words};

const ORIGINAL: &str = "original.hlsl";
const REPORT: &str = "report.md";
const TEST: &str = "case.test";

/// How the report on a finding with some case is written.
#[derive(Clone, Copy)]
pub(crate) struct Render {
    pub write: fn(&Finding, case: &str) -> String,
    /// Whether a report, which any release may have written, says just what the finding and the case do.
    pub is_unedited: fn(&Finding, case: &str, report: &str) -> bool,
}

/// A record that is not on disk yet.
#[derive(Clone, Debug)]
pub(crate) struct Draft {
    pub finding: Finding,
    pub case: String,
    pub original: String,
}

impl Draft {
    /// The finding, with the digests of the files beside it.
    pub(super) fn into_files(self, render: Render) -> (Finding, Vec<Content>) {
        let Draft { mut finding, case, original } = self;
        let report = (render.write)(&finding, &case);
        finding.case_digest = digest(&[&case]);
        (finding.original_digest, finding.report_digest) = (Some(digest(&[&original])), Some(digest(&[&report])));
        let test = finding.evidence.test.clone().map(|test| (TEST.into(), test));
        let companion = finding.evidence.companion.clone().map(|file| (file.name, file.text));
        let files = [(SHADER.into(), case), (ORIGINAL.into(), original), (REPORT.into(), report)]
            .into_iter()
            .chain(test)
            .chain(companion);
        (finding, files.map(|(name, text): (String, String)| (name.into(), text.into_bytes())).collect())
    }
}

/// The shader of the record in `dir`.
pub fn case_path(dir: &Path) -> Result<PathBuf, StoreError> {
    let path = dir.join(SHADER);
    files::refuse_link(&path).map(|()| path)
}

pub(crate) struct Entry {
    pub finding: Finding,
    pub clues: Clues,
    pub dir: PathBuf,
    /// Of its case.
    words: Words,
    /// The record in whose `variants` folder it lies.
    pub(super) host: Option<Key>,
    /// What its file says, less what lies in its `variants` folder. The ledger may know of more.
    pub(super) stored_hits: u64,
}

impl Entry {
    pub(super) fn new(finding: Finding, dir: PathBuf, host: Option<Key>) -> Entry {
        let words = words_in(&dir);
        Entry { clues: finding.clues(&words), words, stored_hits: finding.hits, finding, dir, host }
    }

    /// The record in `dir`, apart from any findings folder.
    pub fn read(dir: &Path) -> Result<Entry, StoreError> {
        Ok(Entry::new(Finding::read(dir)?, dir.to_owned(), None))
    }

    pub fn key(&self) -> &Key {
        &self.clues.key
    }

    pub fn case(&self) -> Result<String, StoreError> {
        self.text(SHADER)
    }

    pub fn original(&self) -> Result<String, StoreError> {
        self.text(ORIGINAL)
    }

    /// The user's, if it has been edited; else as it would be written today.
    pub fn report(&self, case: &str, render: Render) -> String {
        let edited = (!self.is_ours(Path::new(REPORT), render)).then(|| self.text(REPORT).ok()).flatten();
        edited.unwrap_or_else(|| (render.write)(&self.finding, case))
    }

    fn text(&self, name: &str) -> Result<String, StoreError> {
        text_of(self.dir.join(name))
    }

    /// Whether the file with this name is one that we wrote, as we wrote it. Any other is the user's.
    pub(super) fn is_ours(&self, name: &Path, render: Render) -> bool {
        let Finding { case_digest, original_digest, report_digest, evidence, .. } = &self.finding;
        let companion = evidence.companion.as_ref().filter(|file| name == Path::new(&file.name));
        let Some(name) =
            name.to_str().filter(|name| [SHADER, ORIGINAL, REPORT, TEST].contains(name) || companion.is_some())
        else {
            return false;
        };
        self.text(name).is_ok_and(|text| match (name, report_digest) {
            (SHADER, _) => *case_digest == digest(&[text]),
            (ORIGINAL, _) => original_digest.as_ref().is_none_or(|written| *written == digest(&[text])),
            (REPORT, Some(written)) => *written == digest(&[text]),
            (REPORT, None) => self.is_as_reported(render),
            (TEST, _) => evidence.test == Some(text),
            _ => companion.is_some_and(|file| file.text == text),
        })
    }

    /// Whether the report says just what the finding and the case do.
    pub(super) fn is_as_reported(&self, render: Render) -> bool {
        self.case()
            .is_ok_and(|case| self.text(REPORT).is_ok_and(|report| (render.is_unedited)(&self.finding, &case, &report)))
    }

    /// Puts the files of a `better` record of the same failure in the place of this one's, unless that is reduced or the
    /// user has edited one of them. A well-formed case always beats one that is not. Says whether it did.
    pub(super) fn replace(
        &mut self,
        better: Finding,
        contents: &[Content],
        render: Render,
    ) -> Result<bool, StoreError> {
        let is_free =
            |(name, _): &Content| self.dir.join(name).symlink_metadata().is_err() || self.is_ours(name, render);
        let is_better = match (self.finding.flaw(), better.flaw()) {
            (Some(_), None) => true,
            (None, Some(_)) => false,
            _ => !self.finding.reduced,
        };
        if !is_better || !contents.iter().all(is_free) {
            return Ok(false);
        }
        contents.iter().try_for_each(|(name, bytes)| files::write(&self.dir.join(name), bytes))?;
        self.words = words_in(&self.dir);
        self.update(|old| {
            let (Finding { hits, origin, lineage, found, other_keys, evidence, mark, retest, .. }, mut new) =
                (old.clone(), better.clone());
            new.evidence.other_keys = evidence.other_keys;
            let lineage = new.lineage.take().filter(|_| new.origin >= origin).or(lineage);
            *old = Finding { hits, origin: origin.max(new.origin), lineage, found, other_keys, mark, retest, ..new };
        })?;
        Ok(true)
    }

    /// Changes the finding, and with it the report and the file that its command needs, unless the user has edited those.
    pub(super) fn revise(&mut self, change: impl Fn(&mut Finding), render: Render) -> Result<(), StoreError> {
        let companion = self.finding.evidence.companion.as_ref().map(|file| PathBuf::from(&file.name));
        let companion =
            companion.filter(|name| name.file_name() == Some(name.as_os_str()) && self.is_ours(name, render));
        let is_ours = self.is_ours(Path::new(REPORT), render);
        self.update(change)?;
        if let Some((name, file)) = companion.zip(self.finding.evidence.companion.as_ref()) {
            files::write(&self.dir.join(name), file.text.as_bytes())?;
        }
        if is_ours {
            let report = (render.write)(&self.finding, &self.case()?);
            files::write(&self.dir.join(REPORT), report.as_bytes())?;
            self.update(|finding| finding.report_digest = Some(digest(&[&report])))?;
        }
        Ok(())
    }

    /// Changes the finding, here and on disk. The user may have added keys meanwhile, or taken the file away.
    pub fn update(&mut self, change: impl Fn(&mut Finding)) -> Result<(), StoreError> {
        change(&mut self.finding);
        self.clues = self.finding.clues(&self.words);
        let Ok(stored) = Finding::read(&self.dir) else { return Ok(()) };
        let mut changed = stored.clone();
        change(&mut changed);
        if changed == stored { Ok(()) } else { files::write(&self.dir.join(FINDING), &changed.to_json()) }
    }
}

fn text_of(path: PathBuf) -> Result<String, StoreError> {
    source::decode(&files::read(&path)?).map_err(|error| StoreError::Malformed { path, reason: error.to_string() })
}

/// A case that cannot be read is reported where it is needed.
fn words_in(dir: &Path) -> Words {
    text_of(dir.join(SHADER)).map(|case| Words::of(&case)).unwrap_or_default()
}

/// Whether this is the name of one of the files that a record is written with.
pub(super) fn is_core(name: &Path, finding: &Finding) -> bool {
    let companion = finding.evidence.companion.as_ref().map(|file| file.name.as_str());
    name.parent() == Some(Path::new(""))
        && [SHADER, ORIGINAL, REPORT, TEST].into_iter().chain(companion).any(|core| name == Path::new(core))
}
