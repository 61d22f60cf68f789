//! The files that the paths on the command line stand for.

use std::path::{Path, PathBuf};

use hlslsmith_harness::campaign::artifact;
use hlslsmith_harness::findings::Finding;

use crate::Error;

const FINDING: &str = "finding.json";
const FINDING_CASE: &str = "case.hlsl";
/// The parts of a findings folder that count against no compiler.
const NOT_BUGS: [&str; 2] = ["disagreements", "own-faults"];

pub struct Input {
    pub path: PathBuf,
    /// What was stored with it.
    pub finding: Option<Finding>,
}

/// In the order given, and each folder's files by name.
pub fn gather(paths: &[PathBuf]) -> Result<Vec<Input>, Error> {
    let mut inputs = Vec::new();
    for path in paths {
        let metadata = path.metadata().map_err(|error| format!("cannot read `{}`: {error}", path.display()))?;
        let (before, folder) = (inputs.len(), path.parent().unwrap_or(Path::new("")));
        if metadata.is_dir() {
            add_folder(path, &mut inputs)?;
            if inputs.len() == before && hlslsmith_harness::findings::read_all(path).is_err() {
                return Err(format!("`{}` holds no .hlsl or .test file and no finding", path.display()).into());
            }
        } else if (path.ends_with(FINDING) || path.ends_with(FINDING_CASE)) && folder.join(FINDING).is_file() {
            add_folder(folder, &mut inputs)?;
        } else {
            inputs.push(Input { path: path.clone(), finding: None });
        }
    }
    Ok(inputs)
}

fn add_folder(folder: &Path, inputs: &mut Vec<Input>) -> Result<(), Error> {
    if folder.join(FINDING).is_file() {
        inputs.push(Input { path: folder.join(FINDING_CASE), finding: Some(Finding::read(folder)?) });
        return Ok(());
    }
    let unreadable = |error| format!("cannot read `{}`: {error}", folder.display());
    let mut entries = folder.read_dir().and_then(Iterator::collect::<Result<Vec<_>, _>>).map_err(unreadable)?;
    entries.sort_by_key(|entry| entry.file_name());
    for entry in entries {
        let (path, name) = (entry.path(), entry.file_name().to_string_lossy().to_lowercase());
        if name.starts_with('.') || NOT_BUGS.contains(&name.as_str()) {
            continue;
        }
        // A link to a folder is not followed, since it may lead back here.
        if entry.file_type().map_err(unreadable)?.is_dir() {
            add_folder(&path, inputs)?;
        } else if name.ends_with(".hlsl") || name.ends_with(".test") || artifact::is_artifact(&path) {
            inputs.push(Input { path, finding: None });
        }
    }
    Ok(())
}
