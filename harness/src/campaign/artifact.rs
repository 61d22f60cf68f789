//! The files that `cargo fuzz` leaves. Most hold the generator's bytes, not a shader.

use std::path::Path;

use super::{Generated, Selection};
use crate::model::Error;
use crate::probe::ProbedTarget;

/// How libFuzzer's names for its artifacts start.
const PREFIXES: [&str; 6] = ["crash-", "timeout-", "oom-", "leak-", "slow-unit-", "minimized-from-"];
/// The fuzz targets whose input is not for the generator.
const RAW_TARGETS: [&str; 2] = ["front_end", "spirv"];

/// Whether the name of `path` says that it holds bytes for the generator.
pub fn is_artifact(path: &Path) -> bool {
    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let (file, folder) = (name(path), path.parent().map(name).unwrap_or_default());
    // A file of a corpus is named by its SHA-1 alone.
    let is_hash = file.len() == 40 && file.bytes().all(|byte| byte.is_ascii_hexdigit());
    let is_named = path.extension().is_none() && PREFIXES.iter().any(|prefix| file.starts_with(prefix));
    (is_hash || is_named) && !RAW_TARGETS.contains(&folder.as_str())
}

/// The case that the artifact at `path` stands for when `target`'s target is fuzzed; `None` for any other file.
pub fn case_text(path: &Path, target: &ProbedTarget) -> Result<Option<String>, Error> {
    if !is_artifact(path) {
        return Ok(None);
    }
    let bytes = std::fs::read(path);
    let bytes = bytes.map_err(|error| Error::Failed(format!("cannot read `{}`: {error}", path.display())))?;
    Ok(Some(generator(target)?.case_from_bytes(&bytes)))
}

/// What a fuzz target makes its cases with, so that [`case_text`] makes the same ones.
pub fn generator(target: &ProbedTarget) -> Result<Generated, Error> {
    Generated::new(Selection::default(), std::slice::from_ref(target))
}
