//! What the tests of single verdicts share.

use std::path::PathBuf;

use hlslsmith_harness::judge::{Judge, Settings, Subject};
use hlslsmith_harness::target::Target;
use hlslsmith_harness::tools::Tool;
use hlslsmith_harness::verdict::Judgement;

/// An outside tool. One that is missing fails the test in CI, unless it is DXC, which no registry has.
pub fn tool(tool: Tool) -> Option<PathBuf> {
    let found = tool.find();
    if found.is_none() {
        assert!(tool == Tool::Dxc || std::env::var_os("CI").is_none(), "{} is missing", tool.program());
        eprintln!("not run: {} is missing", tool.program());
    }
    found
}

/// As `check` sets it up.
pub fn judge(target: impl Target + 'static) -> Judge {
    Judge::new(target, &Settings { validate_all: true, ..Settings::default() }).unwrap()
}

pub fn verdict(target: impl Target + 'static, case: &str) -> Judgement {
    judge(target).judge(&Subject::new("case.hlsl", case)).unwrap()
}
