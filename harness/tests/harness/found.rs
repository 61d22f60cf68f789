//! The bugs in `corpus/found`. The first line of each case names a compiler, its version and its verdict.

use std::fs;
use std::path::{Path, PathBuf};

use hlslsmith_harness::config::Config;
use hlslsmith_harness::judge::{Judge, Settings, Subject};
use hlslsmith_harness::target::{Builtin, Kind};
use hlslsmith_harness::verdict::Verdict;

use crate::support::{judge, tool};

struct Bug {
    path: PathBuf,
    version: String,
    verdict: String,
}

fn repository() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))
}

fn bugs(kind: Kind) -> Vec<Bug> {
    let files = fs::read_dir(repository().join("corpus/found").join(kind.name())).unwrap();
    let bug = |path: PathBuf| {
        let text = fs::read_to_string(&path).unwrap();
        let (compiler, verdict) = text.lines().next().unwrap().split_once(": ").unwrap();
        Bug { version: compiler.rsplit(' ').next().unwrap().into(), verdict: verdict.into(), path }
    };
    files.map(|entry| bug(entry.unwrap().path())).collect()
}

fn outside_compilers() -> impl Iterator<Item = Kind> {
    Kind::ALL.into_iter().filter(|&kind| kind != Kind::Builtin)
}

#[test]
fn each_passes_on_the_built_in_compiler_and_is_in_the_manual() {
    let (judge, manual) = (judge(Builtin), fs::read_to_string(repository().join("docs/bugs-found.md")).unwrap());
    for (kind, bug) in outside_compilers().flat_map(|kind| bugs(kind).into_iter().map(move |bug| (kind, bug))) {
        let judgement = judge.judge(&Subject::read(&bug.path).unwrap()).unwrap();
        assert_eq!(judgement.verdict, Verdict::Pass, "{}: {}", bug.path.display(), judgement.detail);
        let row = format!("{}/{}) | `{}` |", kind.name(), bug.path.file_name().unwrap().display(), bug.verdict);
        assert!(manual.contains(&row), "docs/bugs-found.md lacks {row}");
    }
}

/// Another version may have fixed a bug. So may another build of DXC hide one, by leaving out its assertions.
#[test]
fn each_is_found_again_on_its_own_version() {
    for kind in outside_compilers().filter(|kind| kind.tool().and_then(tool).is_some()) {
        let judge = Judge::open(kind.name(), &Config::default(), &Settings::default()).unwrap();
        let is_fit =
            |bug: &Bug| judge.version().contains(&bug.version) && (kind != Kind::Dxc || bug.verdict != "crash");
        let fit: Vec<Bug> = bugs(kind).into_iter().filter(is_fit).collect();
        if fit.is_empty() {
            eprintln!("not run: the bugs found in {} are of another version than {}", kind.name(), judge.version());
        }
        for bug in fit {
            let judgement = judge.judge(&Subject::read(&bug.path).unwrap()).unwrap();
            assert_eq!(judgement.verdict.name(), bug.verdict, "{}: {}", bug.path.display(), judgement.detail);
        }
    }
}
