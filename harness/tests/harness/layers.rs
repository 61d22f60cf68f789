//! No layer imports from one that comes after it in `lib.rs`.

use std::fs;
use std::path::Path;

use regex::Regex;
use walkdir::WalkDir;

const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src");

fn layers() -> Vec<String> {
    let root = fs::read_to_string(Path::new(SOURCES).join("lib.rs")).unwrap();
    Regex::new(r"(?m)^(?:pub )?mod (\w+);").unwrap().captures_iter(&root).map(|found| found[1].to_owned()).collect()
}

/// The first name of each path in `code` that starts at the crate's root; `{` or `*` for one that hides its names. The
/// module of `code` lies `depth` levels below the root.
fn imports(code: &str, depth: usize) -> Vec<String> {
    let (outer, tests) = code.split_once("\nmod tests {").unwrap_or((code, ""));
    let from = |code: &str, depth: usize| {
        let path = Regex::new(&format!(r"\b(?:crate::|(?:super::){{{depth},}})(\w+|[{{*])")).unwrap();
        Vec::from_iter(path.captures_iter(code).map(|found| found[1].to_owned()))
    };
    [from(outer, depth), from(tests, depth + 1)].concat()
}

#[test]
fn every_way_to_reach_another_layer_is_seen() {
    let code = "use crate::store::Run; use super::Sibling; use super::super::report; use crate::{a, b};
        fn f() { crate::probe::g() }\nmod tests { use super::super::Sibling; use super::super::super::config; }";
    assert_eq!(imports(code, 2), ["store", "report", "{", "probe", "config"]);
}

#[test]
fn no_import_runs_against_the_layers() {
    let layers = layers();
    assert_eq!(
        layers.join(" "),
        "model system diagnose target config oracle evaluate probe reduce triage store report campaign"
    );
    let mut seen = 0;
    for (rank, layer) in layers.iter().enumerate() {
        for file in WalkDir::new(Path::new(SOURCES).join(layer)).into_iter().map(Result::unwrap) {
            if file.path().extension().is_some_and(|extension| extension == "rs") {
                let depth = file.depth() + usize::from(file.file_name() != "mod.rs");
                for name in imports(&fs::read_to_string(file.path()).unwrap(), depth) {
                    assert!(layers[..=rank].contains(&name), "{} imports `{name}`", file.path().display());
                    seen += 1;
                }
            }
        }
    }
    assert!(seen > 100);
}
