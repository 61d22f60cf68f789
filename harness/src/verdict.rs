//! What a target made of a case.

use std::fmt;

use hlslsmith_hlsl::features::FeatureSet;
use serde::{Deserialize, Serialize};

use crate::target::Level;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Verdict {
    /// Valid, and every value matches the reference; or ill-formed and properly refused.
    #[default]
    Pass,
    /// A signal, an assertion, an internal error or the memory cap.
    Crash,
    /// A time-out that repeats with a longer limit.
    Hang,
    /// The module fails validation.
    Invalid,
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
    /// The case has undefined behaviour.
    Undefined,
    /// The case does not compile, or contradicts its `expect` lines.
    BadCase,
}

impl Verdict {
    pub const ALL: [Verdict; 12] = [
        Self::Pass,
        Self::Crash,
        Self::Hang,
        Self::Invalid,
        Self::WrongCode,
        Self::WrongLayout,
        Self::AcceptsInvalid,
        Self::BadDiagnostic,
        Self::RejectsValid,
        Self::Unsupported,
        Self::Undefined,
        Self::BadCase,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Crash => "crash",
            Self::Hang => "hang",
            Self::Invalid => "invalid",
            Self::WrongCode => "wrong-code",
            Self::WrongLayout => "wrong-layout",
            Self::AcceptsInvalid => "accepts-invalid",
            Self::BadDiagnostic => "bad-diagnostic",
            Self::RejectsValid => "rejects-valid",
            Self::Unsupported => "unsupported",
            Self::Undefined => "undefined",
            Self::BadCase => "bad-case",
        }
    }

    /// Whether the verdict counts against the target.
    pub fn is_finding(self) -> bool {
        !matches!(self, Self::Pass | Self::Unsupported) && !self.faults_the_case()
    }

    /// Whether the case is unfit to judge any target by.
    pub fn faults_the_case(self) -> bool {
        matches!(self, Self::Undefined | Self::BadCase)
    }

    /// Where several apply, as at different optimisation levels, the lowest wins.
    pub(crate) fn precedence(self) -> u8 {
        match self {
            Self::BadCase | Self::Undefined => 0,
            Self::Crash | Self::Hang => 1,
            Self::AcceptsInvalid | Self::BadDiagnostic => 2,
            Self::RejectsValid => 3,
            Self::Invalid => 4,
            Self::WrongLayout => 5,
            Self::WrongCode => 6,
            Self::Unsupported => 7,
            Self::Pass => 8,
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A verdict, with the evidence for it. No text in it names a temporary file: the shader is `case.hlsl`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Judgement {
    pub verdict: Verdict,
    /// One line that is the same for every case that meets the same bug. Empty for a plain pass.
    pub signature: String,
    /// The signature only names a class of bugs. It stays the same while the case is reduced, and
    /// [`Judge::examine`](crate::judge::Judge::examine) on the reduced case gives the final one.
    pub provisional: bool,
    /// What it shares with failures that have other signatures and are likely the same bug.
    pub(crate) family: Option<String>,
    /// What went wrong, in one line: the first differing place, the error message, the construct that is lacking.
    pub detail: String,
    /// What the case uses; empty if it is outside our language.
    pub features: FeatureSet,
    /// The features that a final signature names.
    pub needed: FeatureSet,
    /// For `unsupported` after a refusal: the features of the case that the target's probes show it to lack.
    pub lacking: FeatureSet,
    /// The lowest optimisation level that gives this verdict; `None` if no compiler ran.
    pub level: Option<Level>,
    /// The command that shows it, on `case.hlsl` and writing `case.spv`, with no folders in the program's name.
    /// Empty where no compiler ran.
    pub command: Vec<String>,
    /// The shader as the target got it, where its dialect needed changes. Line numbers are the case's.
    pub rewritten: Option<String>,
    /// What the compiler printed, word for word. Where the case itself is at fault, our own diagnostic.
    pub output: String,
    /// The module, for a finding that has one.
    pub module: Option<Vec<u8>>,
    /// The instruction at fault, as an index into the module's disassembly.
    pub instruction: Option<usize>,
    /// What `spirv-val` printed on refusing the module, word for word.
    pub spirv_val: Option<String>,
    /// The top of the stack of a crash, innermost first.
    pub frames: Vec<String>,
    /// What `examine` found out about the cause.
    pub blame: Blame,
    /// What `spirv-val` or a Vulkan driver made of it.
    pub confirmation: Confirmation,
    /// Sentences that a report must pass on: a prelude of ours was used, the failure does not repeat.
    pub notes: Vec<String>,
    /// How often the compiler ran for this judgement, probes aside.
    pub compiles: u32,
    /// For `unsupported`: it is the target that lacks something, not our own tools.
    pub(crate) is_declined: bool,
    /// It came from a long-lived worker, not from the compiler's own command.
    pub(crate) is_from_worker: bool,
    /// For wrong code: the module did something undefined, which a driver may get away with.
    pub(crate) is_undefined: bool,
}

impl Judgement {
    pub(crate) fn new(verdict: Verdict, signature: impl Into<String>, detail: impl Into<String>) -> Self {
        Judgement { verdict, signature: signature.into(), detail: detail.into(), ..Self::default() }
    }

    /// The target lacks `what`.
    pub(crate) fn declined(what: impl Into<String>, detail: impl Into<String>) -> Self {
        Judgement { is_declined: true, ..Self::new(Verdict::Unsupported, what, detail) }
    }

    /// Another tool disagrees with ours, so this is no finding. The signature and the evidence stay.
    pub(crate) fn dispute(&mut self, how: String) {
        self.detail = format!("{how}, but to our own tools it is {}: {}", self.verdict, self.detail);
        self.verdict = Verdict::Unsupported;
        self.confirmation = Confirmation::Disputed(how);
    }

    /// Whether both show the same bug, as far as signatures can tell.
    pub fn same_bug(&self, other: &Judgement) -> bool {
        self.verdict == other.verdict && self.signature == other.signature
    }

    /// Whether this, from a new build, is a step back from what an `old` build made of the same case. A feature that is
    /// newly refused is one. A case that both builds get wrong is not, nor is one that the old build could not try.
    pub fn is_worse_than(&self, old: &Judgement) -> bool {
        let fails = self.verdict.is_finding() || !self.lacking.is_empty();
        fails && old.verdict == Verdict::Pass
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Blame {
    /// The part of the compiler: `front end`, `SPIRV-Tools`.
    pub component: Option<String>,
    /// The first optimisation pass after which the case fails.
    pub pass: Option<String>,
}

/// The word of a tool that is not ours. Each text is a sentence that names the tool.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Confirmation {
    /// None was asked, none is installed, or it could not tell.
    #[default]
    None,
    Confirmed(String),
    /// It disagrees with our own tools, so the case does not count against the compiler: the verdict is `unsupported`
    /// where ours found fault, and stays `pass` where only the driver did.
    Disputed(String),
}
