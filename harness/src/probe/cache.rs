//! Keeps the probes' results from one run of the program to the next. The cache is only ever a short cut: whatever goes
//! wrong with it, the probes run again.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::{env, fs};

use serde::{Deserialize, Serialize};

use crate::judge::{self, Judge};

/// By the hash of a probe's text: `None` if it works, or why the target declines it.
pub(super) type Results = BTreeMap<u64, Option<String>>;

#[derive(Serialize, Deserialize)]
struct File {
    build: String,
    results: Results,
}

/// One file for each program and set of flags, which each new build overwrites.
fn path(judge: &Judge) -> Option<PathBuf> {
    let from = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let usual = from("XDG_CACHE_HOME").or_else(|| from("LOCALAPPDATA")).or_else(|| Some(from("HOME")?.join(".cache")));
    let folder = from("HLSLSMITH_CACHE").or_else(|| Some(usual?.join("hlslsmith")))?;
    judge.program().map(|_| folder.join(format!("probes-{}.json", judge.build.place)))
}

/// A result depends on the compiler's build, on ours, and on the features that the user has ruled out.
fn build(judge: &Judge) -> String {
    let ours = judge::stamp(&Vec::from_iter(env::current_exe().ok()));
    format!("{}-{:x}", judge.build(), judge::hash((ours, judge.entry.disable, &judge.entry.levels)))
}

pub(super) fn read(judge: &Judge) -> Results {
    let file = path(judge).and_then(|path| serde_json::from_slice::<File>(&fs::read(path).ok()?).ok());
    file.filter(|file| file.build == build(judge)).map(|file| file.results).unwrap_or_default()
}

pub(super) fn write(judge: &Judge, results: Results) -> Option<()> {
    let path = path(judge)?;
    fs::create_dir_all(path.parent()?).ok()?;
    let draft = tempfile::NamedTempFile::new_in(path.parent()?).ok()?;
    fs::write(&draft, serde_json::to_vec(&File { build: build(judge), results }).ok()?).ok()?;
    draft.persist(path).ok().map(drop)
}
