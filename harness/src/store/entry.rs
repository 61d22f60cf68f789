//! One record's folder, and which of its files are ours.

use std::path::{Path, PathBuf};

use hlslsmith_hlsl::source;

use super::files::{self, Content};
use super::{Finding, StoreError};
use crate::model::{FINDING, SHADER};
use crate::system::digest;
use crate::triage::{Clues, Key};

const ORIGINAL: &str = "original.hlsl";
const REPORT: &str = "report.md";
const TEST: &str = "case.test";

/// Writes the report on a finding with this case.
pub(crate) type Render = fn(&Finding, &str) -> String;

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
        let report = render(&finding, &case);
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
    /// The record in whose `variants` folder it lies.
    pub(super) host: Option<Key>,
    /// What its file says, less what lies in its `variants` folder. The ledger may know of more.
    pub(super) stored_hits: u64,
}

impl Entry {
    pub(super) fn new(finding: Finding, dir: PathBuf, host: Option<Key>) -> Entry {
        Entry { clues: finding.clues(), stored_hits: finding.hits, finding, dir, host }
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

    fn text(&self, name: &str) -> Result<String, StoreError> {
        let path = self.dir.join(name);
        source::decode(&files::read(&path)?).map_err(|error| StoreError::Malformed { path, reason: error.to_string() })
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
        self.case().is_ok_and(|case| self.text(REPORT).is_ok_and(|report| report == render(&self.finding, &case)))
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
        self.update(|old| {
            let (Finding { hits, origin, lineage, found, other_keys, evidence, .. }, mut new) =
                (old.clone(), better.clone());
            new.evidence.other_keys = evidence.other_keys;
            let lineage = new.lineage.take().filter(|_| new.origin >= origin).or(lineage);
            *old = Finding { hits, origin: origin.max(new.origin), lineage, found, other_keys, ..new };
        })?;
        Ok(true)
    }

    /// Changes the finding, here and on disk. The user may have added keys meanwhile, or taken the file away.
    pub(super) fn update(&mut self, change: impl Fn(&mut Finding)) -> Result<(), StoreError> {
        change(&mut self.finding);
        self.clues = self.finding.clues();
        let Ok(stored) = Finding::read(&self.dir) else { return Ok(()) };
        let mut changed = stored.clone();
        change(&mut changed);
        if changed == stored { Ok(()) } else { files::write(&self.dir.join(FINDING), &changed.to_json()) }
    }
}

/// Whether this is the name of one of the files that a record is written with.
pub(super) fn is_core(name: &Path, finding: &Finding) -> bool {
    let companion = finding.evidence.companion.as_ref().map(|file| file.name.as_str());
    name.parent() == Some(Path::new(""))
        && [SHADER, ORIGINAL, REPORT, TEST].into_iter().chain(companion).any(|core| name == Path::new(core))
}
