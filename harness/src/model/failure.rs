//! What a compiler did wrong, without what varies from one case to the next.

use std::fmt;

use hlslsmith_hlsl::features::Feature;
use hlslsmith_spirv::{Rule, TrapKind, Violation};

use super::{Crash, Verdict};

/// Two cases show the same failure if these are equal.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Failure {
    Crash(Crash),
    Hang(Hang),
    Invalid(Invalidity),
    WrongInterface(Lapse),
    /// With the executor's trap, where that names the cause.
    WrongCode(Option<TrapKind>),
    WrongLayout,
    /// With the kind of mistake.
    AcceptsInvalid(String),
    /// With the kind of mistake; without, where the compiler never gives a location.
    BadDiagnostic(Option<String>),
    /// With the first error.
    RejectsValid(String),
    /// It refuses a feature that the baseline supports.
    LostFeature(Feature),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Hang {
    TimeOut,
    EndlessOutput,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Invalidity {
    NoModule,
    /// By our validator.
    Breach(Breach),
    /// By `spirv-val` or the compiler's own validator, in its words.
    Message(String),
}

/// What is amiss in a module's interface, under the name of the decoration or property.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Lapse {
    Missing(&'static str),
    Wrong(&'static str),
}

/// A rule of our validator, where it is broken and why.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Breach {
    pub rule: Rule,
    pub opcode: String,
    pub reason: String,
}

impl From<&Violation> for Breach {
    fn from(violation: &Violation) -> Breach {
        Breach { rule: violation.rule, opcode: violation.opcode().into(), reason: violation.reason.clone() }
    }
}

impl Failure {
    pub fn verdict(&self) -> Verdict {
        match self {
            Self::Crash(_) => Verdict::Crash,
            Self::Hang(_) => Verdict::Hang,
            Self::Invalid(_) => Verdict::Invalid,
            Self::WrongInterface(_) => Verdict::WrongInterface,
            Self::WrongCode(_) => Verdict::WrongCode,
            Self::WrongLayout => Verdict::WrongLayout,
            Self::AcceptsInvalid(_) => Verdict::AcceptsInvalid,
            Self::BadDiagnostic(_) => Verdict::BadDiagnostic,
            Self::RejectsValid(_) | Self::LostFeature(_) => Verdict::RejectsValid,
        }
    }

    /// Whether many bugs fail in just this way, so that only a reduced case tells them apart.
    pub fn is_class(&self) -> bool {
        match self {
            Self::Crash(crash) => crash.is_vague(),
            Self::Hang(_) | Self::WrongInterface(_) | Self::WrongCode(None) | Self::WrongLayout => true,
            _ => false,
        }
    }

    /// Whether it is a bug whatever the shader means, so that nothing about the shader can excuse it.
    pub fn is_unconditional(&self) -> bool {
        matches!(self, Self::Crash(_) | Self::Hang(_) | Self::Invalid(_))
    }
}

/// Users keep these texts as signatures, so their form never changes.
impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Crash(crash) => crash.fmt(f),
            Self::Hang(Hang::TimeOut) => f.write_str("time-out"),
            Self::Hang(Hang::EndlessOutput) => f.write_str("endless output"),
            Self::Invalid(Invalidity::NoModule) => f.write_str("no module"),
            Self::Invalid(Invalidity::Breach(Breach { rule, opcode, reason })) => {
                write!(f, "{}: {opcode}: {reason}", rule.name())
            }
            Self::WrongInterface(Lapse::Missing(what)) => write!(f, "{what} is missing"),
            Self::WrongInterface(Lapse::Wrong(what)) => write!(f, "{what} is wrong"),
            Self::WrongCode(None) => f.write_str("values differ"),
            Self::WrongCode(Some(trap)) => f.write_str(trap.name()),
            Self::WrongLayout => f.write_str("layout differs"),
            Self::BadDiagnostic(None) => f.write_str("no error has a location"),
            Self::Invalid(Invalidity::Message(text))
            | Self::AcceptsInvalid(text)
            | Self::BadDiagnostic(Some(text))
            | Self::RejectsValid(text) => f.write_str(text),
            Self::LostFeature(feature) => write!(f, "`{feature}` is refused, which the baseline supports"),
        }
    }
}
