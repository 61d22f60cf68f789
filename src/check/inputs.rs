//! The files that the paths on the command line stand for.

use std::path::{Path, PathBuf};

use hlslsmith_harness::campaign::artifact;
use hlslsmith_harness::oracle::project;
use hlslsmith_harness::store::{self, Finding, StoreError};
use hlslsmith_harness::system::shell::Shell;
use hlslsmith_harness::target::commands::Compile;
use walkdir::WalkDir;

use super::Args;
use crate::Error;

const FINDING: &str = "finding.json";
const FINDING_CASE: &str = "case.hlsl";
/// The parts of a findings folder that count against no compiler. So does its corpus, but other folders have that name too.
const NOT_BUGS: [&str; 2] = ["disagreements", "own-faults"];

pub struct Input {
    pub path: PathBuf,
    /// What was stored with it.
    pub finding: Option<Finding>,
    /// The folder that the user named, if it was found in one.
    pub root: Option<PathBuf>,
    /// The command that builds it.
    pub compile: Option<Compile>,
}

impl Input {
    fn file(path: impl Into<PathBuf>) -> Input {
        Input { path: path.into(), finding: None, root: None, compile: None }
    }
}

/// The paths, with the flags of a pasted command if there is one; or else that command's file. Then each file of `--commands`.
pub fn gather(args: &Args) -> Result<Vec<Result<Input, StoreError>>, Error> {
    let (mut inputs, mut compiles) = (of_paths(&args.paths)?, Vec::new());
    if !args.command.is_empty() {
        let compile = Compile::read(&Shell::HERE.pasted(&args.command), Path::new(""))
            .ok_or("the command compiles no shader: it has no `-T`")?;
        inputs.iter_mut().flatten().for_each(|input| input.compile = Some(compile.clone()));
        compiles.extend(args.paths.is_empty().then_some(compile));
    }
    if let Some(list) = &args.commands {
        let listed = Compile::read_all(list)?;
        if listed.is_empty() {
            return Err(format!("`{}` holds no command that compiles a shader", list.display()).into());
        }
        compiles.extend(listed);
    }
    for compile in compiles {
        let file = compile.file.clone().ok_or("the command names no shader")?;
        inputs.push(Ok(Input { compile: Some(compile), ..Input::file(file) }));
    }
    Ok(inputs)
}

/// In the order given, and each folder's files by name. A finding that cannot be read stops no other input.
fn of_paths(paths: &[PathBuf]) -> Result<Vec<Result<Input, StoreError>>, Error> {
    let mut inputs = Vec::new();
    for path in paths {
        let metadata = path.metadata().map_err(|error| format!("cannot read `{}`: {error}", path.display()))?;
        let (before, folder) = (inputs.len(), path.parent().unwrap_or(Path::new("")));
        if metadata.is_dir() {
            add_folder(path, &mut inputs)?;
            if inputs.len() == before && !store::is_findings_folder(path) {
                return Err(format!("`{}` holds no shader, no .test file and no finding", path.display()).into());
            }
        } else if (path.ends_with(FINDING) || path.ends_with(FINDING_CASE)) && is_finding(folder) {
            inputs.push(finding(folder));
        } else {
            inputs.push(Ok(Input::file(path)));
        }
    }
    Ok(inputs)
}

fn is_finding(folder: &Path) -> bool {
    folder.join(FINDING).symlink_metadata().is_ok()
}

fn finding(folder: &Path) -> Result<Input, StoreError> {
    Ok(Input { finding: Some(Finding::read(folder)?), ..Input::file(store::case_path(folder)?) })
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
        let path = entry.path();
        if entry.depth() == 0 || entry.file_type().is_dir() {
            if is_finding(path) {
                inputs.push(finding(path));
                inputs.extend(store::variant_folders(path)?.iter().map(|variant| finding(variant)));
                walk.skip_current_dir();
            }
        } else if project::is_shader(path) || artifact::is_artifact(path) {
            inputs.push(Ok(Input { root: Some(folder.into()), ..Input::file(path) }));
        }
    }
    Ok(())
}
