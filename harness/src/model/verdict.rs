//! What a target made of a case.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Verdict {
    /// Valid, and every value matches the reference; or ill-formed and properly refused.
    #[default]
    Pass,
    /// It compiled and validated; values were not compared.
    Valid,
    /// A signal, an assertion, an internal error or the memory cap.
    Crash,
    /// A time-out that repeats with a longer limit.
    Hang,
    /// The module fails validation.
    Invalid,
    /// A decoration, a binding, a location or an execution mode that the source demands is missing or wrong.
    WrongInterface,
    /// A value differs, or the module does something undefined that the source does not.
    WrongCode,
    /// A value differs because the module breaks the target's layout rule.
    WrongLayout,
    /// An ill-formed case compiles.
    AcceptsInvalid,
    /// An ill-formed case is refused with no right location.
    BadDiagnostic,
    /// Refused, though the target supports every feature used.
    RejectsValid,
    /// The target or our own tools lack something that the case needs.
    Unsupported,
    /// The target refuses a shader that our front end cannot judge.
    Refused,
    /// The case has undefined behaviour.
    Undefined,
    /// The case does not compile, or contradicts its `expect` lines.
    BadCase,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Valid => "valid",
            Self::Crash => "crash",
            Self::Hang => "hang",
            Self::Invalid => "invalid",
            Self::WrongInterface => "wrong-interface",
            Self::WrongCode => "wrong-code",
            Self::WrongLayout => "wrong-layout",
            Self::AcceptsInvalid => "accepts-invalid",
            Self::BadDiagnostic => "bad-diagnostic",
            Self::RejectsValid => "rejects-valid",
            Self::Unsupported => "unsupported",
            Self::Refused => "refused",
            Self::Undefined => "undefined",
            Self::BadCase => "bad-case",
        }
    }

    /// Whether the verdict counts against the target.
    pub fn is_finding(self) -> bool {
        !self.is_good() && !self.faults_the_case() && !matches!(self, Self::Unsupported | Self::Refused)
    }

    /// Whether the target did all that could be checked.
    pub fn is_good(self) -> bool {
        matches!(self, Self::Pass | Self::Valid)
    }

    /// Whether the case is unfit to judge any target by.
    pub fn faults_the_case(self) -> bool {
        matches!(self, Self::Undefined | Self::BadCase)
    }

    /// Where several apply, as at different optimisation levels, the lowest wins.
    pub fn precedence(self) -> u8 {
        match self {
            Self::Crash | Self::Hang => 0,
            Self::AcceptsInvalid | Self::BadDiagnostic => 1,
            Self::RejectsValid => 2,
            Self::Invalid => 3,
            Self::WrongInterface => 4,
            Self::WrongLayout => 5,
            Self::WrongCode => 6,
            Self::Refused => 7,
            Self::BadCase | Self::Undefined => 8,
            Self::Unsupported => 9,
            Self::Valid => 10,
            Self::Pass => 11,
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Whom a stored case counts against.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Standing {
    /// The target.
    #[default]
    Bug,
    /// Nobody yet: `spirv-val` or a driver contradicts our own tools.
    Disagreement,
    /// hlslsmith, which generated a case that is undefined or ill-formed.
    OwnFault,
}
