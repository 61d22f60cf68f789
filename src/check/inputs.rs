//! The files that the paths on the command line stand for.

use std::path::{Path, PathBuf};

use hlslsmith_harness::campaign::artifact;
use hlslsmith_harness::store::{self, Finding, StoreError};
use walkdir::WalkDir;

use crate::Error;

const FINDING: &str = "finding.json";
const FINDING_CASE: &str = "case.hlsl";
/// The parts of a findings folder that count against no compiler. So does its corpus, but other folders have that name too.
const NOT_BUGS: [&str; 2] = ["disagreements", "own-faults"];

pub struct Input {
    pub path: PathBuf,
    /// What was stored with it.
    pub finding: Option<Finding>,
}

/// In the order given, and each folder's files by name. A finding that cannot be read stops no other input.
pub fn gather(paths: &[PathBuf]) -> Result<Vec<Result<Input, StoreError>>, Error> {
    let mut inputs = Vec::new();
    for path in paths {
        let metadata = path.metadata().map_err(|error| format!("cannot read `{}`: {error}", path.display()))?;
        let (before, folder) = (inputs.len(), path.parent().unwrap_or(Path::new("")));
        if metadata.is_dir() {
            add_folder(path, &mut inputs)?;
            if inputs.len() == before && !store::is_findings_folder(path) {
                return Err(format!("`{}` holds no .hlsl or .test file and no finding", path.display()).into());
            }
        } else if (path.ends_with(FINDING) || path.ends_with(FINDING_CASE)) && is_finding(folder) {
            inputs.push(finding(folder));
        } else {
            inputs.push(Ok(Input { path: path.clone(), finding: None }));
        }
    }
    Ok(inputs)
}

fn is_finding(folder: &Path) -> bool {
    folder.join(FINDING).symlink_metadata().is_ok()
}

fn finding(folder: &Path) -> Result<Input, StoreError> {
    Ok(Input { finding: Some(Finding::read(folder)?), path: store::case_path(folder)? })
}

fn add_folder(folder: &Path, inputs: &mut Vec<Result<Input, StoreError>>) -> Result<(), Error> {
    let name = |entry: &walkdir::DirEntry| entry.file_name().to_string_lossy().to_lowercase();
    let is_wanted = |entry: &walkdir::DirEntry| {
        entry.depth() == 0
            || !(name(entry).starts_with('.') || NOT_BUGS.contains(&&*name(entry)) || store::is_corpus(entry.path()))
    };
    let mut walk = WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_wanted);
    while let Some(entry) = walk.next() {
        let entry = entry.map_err(|error| format!("cannot read `{}`: {error}", folder.display()))?;
        let (path, name) = (entry.path(), name(&entry));
        if entry.depth() == 0 || entry.file_type().is_dir() {
            if is_finding(path) {
                inputs.push(finding(path));
                inputs.extend(store::variant_folders(path)?.iter().map(|variant| finding(variant)));
                walk.skip_current_dir();
            }
        } else if name.ends_with(".hlsl") || name.ends_with(".test") || artifact::is_artifact(path) {
            inputs.push(Ok(Input { path: path.into(), finding: None }));
        }
    }
    Ok(())
}
