//! `report`, and a findings folder of format 1, which every release must go on opening.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use tempfile::{TempDir, tempdir};

use crate::support::{copy_folder, repository, words};

/// A scratch folder with the stored findings in `old`.
pub fn with_old_findings() -> TempDir {
    let folder = tempdir().unwrap();
    copy_folder(&repository("tests/cli/format-1"), &folder.path().join("old"));
    folder
}

pub fn edit_a_finding(folder: &Path, edit: impl FnOnce(&Path, &mut Value)) {
    let dir = fs::read_dir(folder.join("old"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.is_dir())
        .min()
        .unwrap();
    let mut finding = serde_json::from_slice(&fs::read(dir.join("finding.json")).unwrap()).unwrap();
    edit(&dir, &mut finding);
    fs::write(dir.join("finding.json"), finding.to_string()).unwrap();
}

#[test]
fn a_folder_of_format_1_is_merged_replayed_and_added_to() {
    let folder = with_old_findings();
    edit_a_finding(folder.path(), |dir, finding| {
        finding["triaged_by"] = json!("me");
        fs::write(dir.join("notes.txt"), "mine").unwrap();
    });
    words(folder.path(), "fuzz --cases 5 --out old").exits(0);
    let summary = words(folder.path(), "merge old --out new --json").exits(1).json();
    let findings = summary["findings"].as_array().unwrap();
    let brief: Vec<Value> =
        findings.iter().map(|finding| json!([finding["id"], finding["verdict"], finding["hits"]])).collect();
    assert_eq!(
        json!([summary["cases"], brief]),
        json!([283, [["bb6978d7073c", "wrong-code", 6], ["32b33055270e", "crash", 4]]])
    );

    let dir = folder.path().join(findings[1]["dir"].as_str().unwrap());
    assert_eq!(fs::read_to_string(dir.join("notes.txt")).unwrap(), "mine");
    assert!(fs::read_to_string(dir.join("finding.json")).unwrap().contains(r#""triaged_by": "me""#));
    assert_eq!(
        words(folder.path(), "check new --target builtin --json").exits(0).stdout.lines().count(),
        findings.len()
    );
}

#[test]
fn a_damaged_finding_is_skipped_and_a_newer_one_is_refused() {
    let folder = with_old_findings();
    edit_a_finding(folder.path(), |_, finding| finding["verdict"] = json!(7));
    assert!(words(folder.path(), "report old").exits(2).stderr.contains("finding.json` is damaged"));
    edit_a_finding(folder.path(), |_, finding| finding["format"] = json!(2));
    assert!(words(folder.path(), "fuzz --cases 1 --out old").exits(2).stderr.contains("needs a newer hlslsmith"));
}

#[test]
fn the_page_replaces_only_its_like() {
    let folder = with_old_findings();
    for _ in 0..2 {
        assert_eq!(Path::new(words(folder.path(), "report old").exits(0).stdout.trim()), Path::new("old/index.html"));
    }
    fs::write(folder.path().join("mine.html"), "mine").unwrap();
    words(folder.path(), "report old --out mine.html").exits(2);
    assert_eq!(fs::read_to_string(folder.path().join("mine.html")).unwrap(), "mine");
    assert!(words(folder.path(), "report .").exits(2).stderr.contains("not a findings folder"));
}
