//! Keeps the probes' results from one run of the program to the next. The cache is only ever a short cut: whatever goes
//! wrong with it, the probes run again.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::{env, fs};

use serde::{Deserialize, Serialize};

use super::results::Declined;
use crate::evaluate::Evaluator;
use crate::system::files::{stamp, write_atomically};
use crate::system::hash;

/// By the hash of a probe's text: `None` if it works, or why the target declines it.
pub(super) type Results = BTreeMap<u64, Option<Declined>>;

#[derive(Serialize, Deserialize)]
struct File {
    build: String,
    results: Results,
}

/// One file for each program and set of flags, which each new build overwrites.
fn path(evaluator: &Evaluator) -> Option<PathBuf> {
    let from = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let usual = from("XDG_CACHE_HOME").or_else(|| from("LOCALAPPDATA")).or_else(|| Some(from("HOME")?.join(".cache")));
    let folder = from("HLSLSMITH_CACHE").or_else(|| Some(usual?.join("hlslsmith")))?;
    evaluator.program().map(|_| folder.join(format!("probes-{}.json", evaluator.build.place)))
}

/// A result depends on the compiler's build, on ours, and on the features that the user has ruled out.
fn build(evaluator: &Evaluator) -> String {
    let ours = stamp(&Vec::from_iter(env::current_exe().ok()));
    format!("{}-{:x}", evaluator.build(), hash((ours, evaluator.entry.disable, &evaluator.entry.levels)))
}

pub(super) fn read(evaluator: &Evaluator) -> Results {
    let file = path(evaluator).and_then(|path| serde_json::from_slice::<File>(&fs::read(path).ok()?).ok());
    file.filter(|file| file.build == build(evaluator)).map(|file| file.results).unwrap_or_default()
}

pub(super) fn write(evaluator: &Evaluator, results: Results) -> Option<()> {
    let path = path(evaluator)?;
    fs::create_dir_all(path.parent()?).ok()?;
    write_atomically(&path, &serde_json::to_vec(&File { build: build(evaluator), results }).ok()?).ok()
}
