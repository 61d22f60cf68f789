//! `report`, and a findings folder of format 1, which every release must go on opening.

use hlslsmith_testing::needs;
use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::{TempDir, tempdir};

use crate::support::{Run, copy_folder, repository, words};

/// A scratch folder with the stored findings in `old`.
fn with_old_findings() -> TempDir {
    let folder = tempdir().unwrap();
    copy_folder(&repository("tests/cli/format-1"), &folder.path().join("old"));
    folder
}

fn edit_a_finding(folder: &Path, edit: impl FnOnce(&Path, &mut Value)) {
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
        json!([283, [["32b33055270e", "crash", 4], ["bb6978d7073c", "wrong-code", 6]]])
    );

    let dir = folder.path().join(findings[0]["dir"].as_str().unwrap());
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

#[needs("chromium")]
fn in_a_browser_the_page_shows_the_findings_and_their_text_stays_text() {
    const MARKUP: &str = "</pre></title><img src=x><script>document.title = 'ran'</script>";
    let names = ["chromium", "chromium-browser", "google-chrome"];
    let browser = names.into_iter().find(|name| Command::new(name).arg("--version").output().is_ok());
    let folder = with_old_findings();
    edit_a_finding(folder.path(), |dir, finding| {
        (finding["signature"], finding["evidence"]["output"]) = (json!(MARKUP), json!(MARKUP));
        fs::write(dir.join("case.hlsl"), MARKUP).unwrap();
    });
    words(folder.path(), "report old").exits(0);

    let mut command = Command::new(browser.unwrap());
    command.args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync", "--dump-dom"]);
    command.args(["--disable-background-networking", "--disable-component-update"]);
    // Chromium does not start as root with its sandbox on.
    #[cfg(unix)]
    command
        .args((std::os::unix::fs::MetadataExt::uid(&folder.path().metadata().unwrap()) == 0).then_some("--no-sandbox"));
    command.arg(format!("--user-data-dir={}", folder.path().join("profile").display()));
    let page = Run::of(command.arg(folder.path().join("old/index.html"))).exits(0).stdout;

    assert_eq!((page.matches("<article").count(), page.matches("<circle").count()), (2, 2), "{page}");
    assert!(page.contains("RWStructuredBuffer&lt;") && page.contains(">groupshared</th>"), "{page}");
    assert_eq!(page.matches("&lt;img src=x&gt;").count(), 4, "{page}");
    assert!(!page.contains("<img") && !page.contains("<script") && !page.contains("<link"), "{page}");
}
