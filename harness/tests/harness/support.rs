//! What the tests of single verdicts share.

use hlslsmith_harness::evaluate::Settings;
use hlslsmith_harness::model::{Evaluation, Termination};
use hlslsmith_harness::oracle::TestCase;
use hlslsmith_harness::probe::ProbedTarget;
use hlslsmith_harness::target::{Ending, Target};
use hlslsmith_harness::triage::Signature;

pub fn killed_by(signal: &str) -> Ending {
    Ending::Crashed(Termination::Signal(signal.into()))
}

pub fn signature(evaluation: &Evaluation) -> String {
    Signature::of(evaluation).text
}

/// As `check` sets it up.
pub fn probed(target: impl Target + 'static) -> ProbedTarget {
    ProbedTarget::new(target, &Settings { validate_all: true, ..Settings::default() }).unwrap()
}

pub fn verdict(target: impl Target + 'static, case: &str) -> Evaluation {
    probed(target).evaluate(&TestCase::new("case.hlsl", case)).unwrap()
}
