//! What all subcommands share.

use crate::support::{hlslsmith, repository};

#[test]
fn prints_its_version() {
    let run = hlslsmith(&repository(""), &["--version"]).exits(0);
    assert_eq!(run.stdout.trim(), concat!("hlslsmith ", env!("CARGO_PKG_VERSION")));
}

#[test]
fn a_mistaken_command_line_exits_with_2() {
    let run = hlslsmith(&repository(""), &["completion"]).exits(2);
    assert!(run.stderr.contains("completions"), "{}", run.stderr);
}
