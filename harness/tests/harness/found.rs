//! The bugs in `corpus/found`. The first line of each case names a compiler, its version and its verdict, and
//! `src/report/catalogue.rs` says what follows.

use std::fs;
use std::path::{Path, PathBuf};

use hlslsmith_harness::config::Config;
use hlslsmith_harness::evaluate::Settings;
use hlslsmith_harness::model::{Evaluation, Form, Verdict};
use hlslsmith_harness::oracle::TestCase;
use hlslsmith_harness::probe::ProbedTarget;
use hlslsmith_harness::report::CatalogueEntry;
use hlslsmith_harness::target::Builtin;
use hlslsmith_testing::needs;

use crate::support::{probed, signature};

struct Bug {
    path: PathBuf,
    version: String,
    verdict: String,
    signature: String,
}

fn repository() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))
}

fn bugs(kind: &str) -> Vec<Bug> {
    let files = fs::read_dir(repository().join("corpus/found").join(kind)).unwrap();
    let bug = |path: PathBuf| {
        let text = fs::read_to_string(&path).unwrap();
        let CatalogueEntry { compiler, verdict, signature, .. } =
            CatalogueEntry::read(&text).expect("it has the comments");
        Bug {
            signature: signature.into(),
            version: compiler.rsplit(' ').next().unwrap().into(),
            verdict: verdict.into(),
            path,
        }
    };
    files.map(|entry| bug(entry.unwrap().path())).collect()
}

#[test]
fn each_is_well_formed_and_no_finding_on_the_built_in_compiler() {
    let probed = probed(Builtin);
    let kinds = fs::read_dir(repository().join("corpus/found")).unwrap().map(|entry| entry.unwrap().file_name());
    for bug in kinds.flat_map(|kind| bugs(kind.to_str().unwrap())) {
        let Evaluation { form, outcome, detail, .. } = probed.evaluate(&TestCase::read(&bug.path).unwrap()).unwrap();
        // Only a shader that runs can show wrong values.
        let is_right = match outcome.verdict() {
            Verdict::Pass => true,
            Verdict::Valid | Verdict::Unsupported | Verdict::Undefined => bug.verdict != "wrong-code",
            _ => false,
        };
        assert!(
            is_right && form == Form::WellFormed,
            "{}: {form:?}, {}: {detail}",
            bug.path.display(),
            outcome.verdict()
        );
    }
}

/// Another version may have fixed a bug. So may another build of DXC hide one, by leaving out its assertions.
fn finds_each_again(kind: &str) {
    let target = ProbedTarget::open(kind, &Config::default(), &Settings::default()).unwrap();
    let is_fit = |bug: &Bug| match kind {
        "dxc" | "dxil" => bug.version == "1.9.2607" && bug.verdict != "crash",
        _ => target.evaluator.version().contains(&bug.version),
    };
    let fit: Vec<Bug> = bugs(kind).into_iter().filter(is_fit).collect();
    assert!(!fit.is_empty(), "no bug was found in {}", target.evaluator.version());
    for bug in fit {
        let evaluation = target.evaluate(&TestCase::read(&bug.path).unwrap()).unwrap();
        assert_eq!(evaluation.verdict().name(), bug.verdict, "{}: {}", bug.path.display(), evaluation.detail);
        // The catalogue goes by it. A class is only the start of one, and a crash's frames differ from build to build.
        let is_same = bug.verdict == "crash" || bug.signature.starts_with(&signature(&evaluation));
        assert!(is_same, "{}: {}", bug.path.display(), signature(&evaluation));
    }
}

#[needs("dxc 1.9.2607")]
fn those_of_dxc_are_found_again() {
    finds_each_again("dxc");
}

#[needs("dxc 1.9.2607")]
fn those_of_dxil_are_found_again() {
    finds_each_again("dxil");
}

#[needs("clang 23.1.3")]
fn those_of_clang_are_found_again() {
    finds_each_again("clang");
}

#[needs("slangc 2026.14.1")]
fn those_of_slang_are_found_again() {
    finds_each_again("slang");
}

#[needs("glslang 16.6.0")]
fn those_of_glslang_are_found_again() {
    finds_each_again("glslang");
}

#[needs("spirv-opt 2026.4")]
fn those_of_spirv_opt_are_found_again() {
    finds_each_again("spirv-opt");
}
