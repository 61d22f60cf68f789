//! The cases that a campaign with coverage keeps: `corpus/KIND/DIGEST.hlsl`, each with a `.json` beside it.
//!
//! Only a shader that is named by the digest of its text is ours. Any other file there is the user's, and is left alone.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::finding::plain_name;
use super::{FORMAT, StoreError, files};
use crate::model::{EdgeList, Lineage};
use crate::system::digest;

const FOLDER: &str = "corpus";

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Kept {
    pub text: String,
    pub lineage: Lineage,
    /// Edges that it reaches, and is kept for. None if that is not known.
    pub edges: EdgeList,
}

#[derive(Serialize, Deserialize)]
struct Note {
    format: u32,
    #[serde(flatten)]
    lineage: Lineage,
    edges: EdgeList,
}

/// Whether `path` is the corpus of a findings folder.
pub fn is_corpus(path: &Path) -> bool {
    path.ends_with(FOLDER) && path.parent().is_some_and(super::is_findings_folder)
}

/// The corpus for one kind of target. Only for the holder of the findings folder's lock, or to read.
pub(crate) struct CorpusFolder(PathBuf);

impl CorpusFolder {
    pub fn new(findings: &Path, kind: &str) -> Result<CorpusFolder, StoreError> {
        let folder = findings.join(FOLDER).join(plain_name(kind));
        files::refuse_link(&findings.join(FOLDER)).and_then(|()| files::refuse_link(&folder))?;
        Ok(CorpusFolder(folder))
    }

    /// The smallest first.
    pub fn read(&self) -> Result<Vec<Kept>, StoreError> {
        let mut all: Vec<Kept> = files::children(&self.0)?.iter().filter_map(|entry| self.kept(entry.path())).collect();
        all.sort_by_key(|kept| kept.text.len());
        Ok(all)
    }

    /// A kill may have left the shader without its note. It then has to be tried again.
    fn kept(&self, path: &Path) -> Option<Kept> {
        (path.extension()? == "hlsl").then_some(())?;
        let text = String::from_utf8(files::read(path).ok()?).ok().filter(|text| self.path(text) == path)?;
        let unnoted = || {
            (
                Lineage { seed: format!("{FOLDER}/{}.hlsl", digest(&[&text])), mutations: Vec::new() },
                EdgeList::default(),
            )
        };
        let note = files::read_json::<Note>(&path.with_extension("json"));
        let (lineage, edges) = note.map_or_else(|_| unnoted(), |note| (note.lineage, note.edges));
        Some(Kept { text, lineage, edges })
    }

    fn path(&self, text: &str) -> PathBuf {
        self.0.join(format!("{}.hlsl", digest(&[text])))
    }

    pub fn sweep(&self) -> Result<(), StoreError> {
        files::sweep(&self.0)
    }

    pub fn write(&self, Kept { text, lineage, edges }: &Kept) -> Result<(), StoreError> {
        fs::create_dir_all(&self.0).map_err(StoreError::io("create", &self.0))?;
        let (path, note) = (self.path(text), Note { format: FORMAT, lineage: lineage.clone(), edges: edges.clone() });
        if path.symlink_metadata().is_err() {
            files::write(&path, text.as_bytes())?;
        }
        files::write(&path.with_extension("json"), &serde_json::to_vec(&note).expect("every key is a string"))
    }

    pub fn remove(&self, text: &str) -> Result<(), StoreError> {
        let path = self.path(text);
        let ours = self.kept(&path).map(|_| [path.with_extension("json"), path]);
        let mut present = ours.into_iter().flatten().filter(|path| path.is_file());
        present.try_for_each(|path| fs::remove_file(&path).map_err(StoreError::io("remove", &path)))
    }
}

/// Adds the corpora of the findings folder `source` to those of `out`. The next campaign drops what is then redundant.
pub(super) fn merge(source: &Path, out: &Path) -> Result<(), StoreError> {
    files::refuse_link(&source.join(FOLDER))?;
    for folder in files::subfolders(&source.join(FOLDER))? {
        let ours = CorpusFolder::new(out, &folder.file_name().unwrap_or_default().to_string_lossy())?;
        for mut kept in CorpusFolder(folder).read()? {
            let old = ours.kept(&ours.path(&kept.text));
            old.iter().for_each(|old| kept.edges.merge(&old.edges));
            if old.is_none_or(|old| old.edges != kept.edges) {
                ours.write(&kept)?;
            }
        }
    }
    Ok(())
}
