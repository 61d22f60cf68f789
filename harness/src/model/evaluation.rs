//! What one target made of one test case, with the evidence.

use hlslsmith_hlsl::case::Header;
use hlslsmith_hlsl::features::FeatureSet;
use hlslsmith_spirv::Environment;

use super::{Breach, Cause, Crash, Edges, Failure, Form, Frame, Level, Standing, Verdict};

/// Each `reason` is a few words that are the same for all cases with that reason.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Outcome {
    #[default]
    Pass,
    /// The module is valid, and its values were not compared.
    Valid {
        reason: String,
    },
    Failed(Failure),
    /// Nothing is held against the target.
    Excused {
        excuse: Excuse,
        reason: String,
        /// What would have been, where the excuse is not known to explain it.
        failure: Option<Failure>,
    },
    /// Our own tools see this failure, and `spirv-val` or a driver does not.
    Disputed(Failure),
    /// The module passes, but a driver gives other values or fails on it.
    DriverDisagrees {
        reason: String,
    },
    /// The target refuses a shader that our front end cannot judge.
    Refused {
        reason: String,
    },
    BadCase {
        reason: String,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Excuse {
    /// The target defines something in the case otherwise, or documents it as a limit.
    Dialect,
    /// The target refuses the probes for these features of the case too.
    Lacks(FeatureSet),
    /// The case has undefined behaviour.
    Undefined,
    /// The target's error is in code that our front end does not check.
    Unchecked,
    /// Our own tools lack something, or Vulkan leaves the values open.
    Undecided,
}

impl Outcome {
    pub(crate) fn excused(excuse: Excuse, reason: impl Into<String>) -> Outcome {
        Outcome::Excused { excuse, reason: reason.into(), failure: None }
    }

    /// Why it is neither a plain pass nor a failure; else nothing.
    pub fn reason(&self) -> &str {
        match self {
            Self::Pass | Self::Failed(_) | Self::Disputed(_) => "",
            Self::Valid { reason }
            | Self::Excused { reason, .. }
            | Self::DriverDisagrees { reason }
            | Self::Refused { reason }
            | Self::BadCase { reason } => reason,
        }
    }

    pub fn verdict(&self) -> Verdict {
        match self {
            Self::Pass | Self::DriverDisagrees { .. } => Verdict::Pass,
            Self::Valid { .. } => Verdict::Valid,
            Self::Failed(failure) => failure.verdict(),
            Self::Excused { excuse: Excuse::Undefined, .. } => Verdict::Undefined,
            Self::Excused { excuse: Excuse::Unchecked, .. } | Self::Refused { .. } => Verdict::Refused,
            Self::Excused { .. } | Self::Disputed(_) => Verdict::Unsupported,
            Self::BadCase { .. } => Verdict::BadCase,
        }
    }
}

/// No text in it names a temporary file: the shader is `case.hlsl`.
#[derive(Clone, Debug, Default)]
pub struct Evaluation {
    pub outcome: Outcome,
    /// What went wrong, in one line: the first differing place, the error message, the construct that is lacking.
    pub detail: String,
    /// What tells a failure that is only a class from others of that class. Only a close examination gives it.
    pub refinement: Option<Refinement>,
    /// What the case uses; empty if it is outside our language.
    pub features: FeatureSet,
    /// What our front end says of the case, where a compiler ran.
    pub form: Form,
    /// What the compiler reached, if that was asked for and it is instrumented.
    pub edges: Edges,
    /// The lowest optimisation level that gives this outcome; `None` if no compiler ran.
    pub level: Option<Level>,
    /// The command that shows it, on `case.hlsl` and writing `case.spv`, with no folders in the program's name.
    /// Empty where no compiler ran.
    pub command: Vec<String>,
    /// The shader as the target got it, where that needed changes. Line numbers are the case's.
    pub rewritten: Option<String>,
    /// Those changes add something that the target needs a shader to say.
    pub is_repaired: bool,
    /// What the compiler printed. Where the case itself is at fault, our own diagnostic.
    pub output: String,
    /// Where the compiler stopped at an error in the shader.
    pub refusal: Option<Refusal>,
    /// Whether it made a module that passes validation.
    pub has_valid_module: bool,
    /// The module, for a failure that has one.
    pub module: Option<Vec<u8>>,
    /// What that module was validated for.
    pub environment: Environment,
    /// The instruction at fault, as an index into the module's disassembly.
    pub instruction: Option<usize>,
    /// What `spirv-val` printed on refusing the module.
    pub spirv_val: Option<String>,
    /// The top of the stack of a crash, innermost first.
    pub frames: Vec<Frame>,
    /// Where those come from a debugger or a tracer, and not from what the compiler printed.
    pub is_traced: bool,
    /// Where the case has several sets of inputs: the position of the one that fails, and a header that gives it.
    pub(crate) trial: usize,
    pub header: Option<Box<Header>>,
    /// Why a part of what it wrote was not compared, in words that are the same for all cases with that reason.
    pub gap: Option<String>,
    /// How wrong code shows.
    pub symptom: Symptom,
    pub blame: Blame,
    pub confirmation: Confirmation,
    /// Sentences that a report must pass on: a prelude of ours was used, the failure does not repeat.
    pub notes: Vec<String>,
    /// How often the compiler ran for this evaluation, probes aside.
    pub compiles: u32,
    /// It came from a long-lived worker, not from the compiler's own command.
    pub(crate) is_from_worker: bool,
}

impl Evaluation {
    pub(crate) fn new(outcome: Outcome, detail: impl Into<String>) -> Evaluation {
        Evaluation { outcome, detail: detail.into(), ..Evaluation::default() }
    }

    pub(crate) fn failed(failure: Failure, detail: impl Into<String>) -> Evaluation {
        Evaluation::new(Outcome::Failed(failure), detail)
    }

    pub fn verdict(&self) -> Verdict {
        self.outcome.verdict()
    }

    /// The failure that counts against the target.
    pub fn failure(&self) -> Option<&Failure> {
        if let Outcome::Failed(failure) = &self.outcome { Some(failure) } else { None }
    }

    /// The failure, whether it counts or is excused without proof.
    pub(crate) fn suspected_failure(&self) -> Option<&Failure> {
        if let Outcome::Excused { failure, .. } = &self.outcome { failure.as_ref() } else { self.failure() }
    }

    /// Whether it shows that a case has no bug with that verdict. A module that was not run says nothing about values.
    pub fn clears(&self, former: Verdict) -> bool {
        let is_about_values = matches!(former, Verdict::WrongCode | Verdict::WrongLayout);
        self.verdict() == Verdict::Pass || self.verdict() == Verdict::Valid && !is_about_values
    }

    /// Whether it takes a reduced case to tell which bug this is.
    pub fn is_provisional(&self) -> bool {
        self.failure().is_some_and(Failure::is_class) && self.refinement.is_none()
    }

    /// Whether the failure itself says which optimisation pass was running.
    pub(crate) fn names_pass(&self) -> bool {
        matches!(self.failure(), Some(Failure::Crash(Crash { cause: Cause::Fault { pass: Some(_), .. }, .. })))
    }

    /// The features of the case that the target's probes show it to lack, where they excuse a refusal.
    pub fn lacking(&self) -> FeatureSet {
        match self.outcome {
            Outcome::Excused { excuse: Excuse::Lacks(features), .. } => features,
            _ => FeatureSet::default(),
        }
    }

    /// Whom it counts against, if it is worth storing.
    pub(crate) fn standing(&self) -> Option<Standing> {
        match &self.outcome {
            Outcome::Failed(_) => Some(Standing::Bug),
            Outcome::Disputed(_) | Outcome::DriverDisagrees { .. } => Some(Standing::Disagreement),
            other => other.verdict().faults_the_case().then_some(Standing::OwnFault),
        }
    }

    /// Holds nothing against the target for now, and keeps the failure so that the excuse can be put to the test.
    pub(crate) fn excuse(&mut self, excuse: Excuse, reason: impl Into<String>) {
        self.outcome = Outcome::Excused { excuse, reason: reason.into(), failure: self.suspected_failure().cloned() };
    }

    /// Another tool disagrees with ours, so the failure is no finding.
    pub(crate) fn dispute(&mut self, how: String) {
        let Some(failure) = self.failure().cloned() else { return };
        self.detail = format!("{how}, but to our own tools it is {}: {}", self.verdict(), self.detail);
        (self.outcome, self.confirmation) = (Outcome::Disputed(failure), Confirmation::Disputed(how));
    }

    /// Whether this, from a new build, is a step back from what an `old` build made of the same case: it fails or
    /// refuses where that did all that could be checked. A case that both builds get wrong is none.
    pub fn is_worse_than(&self, old: &Evaluation) -> bool {
        let is_newly_refused = self.refusal.is_some() && self.verdict() != Verdict::Pass;
        let lacks_module = is_newly_refused || self.failure().is_some_and(Failure::is_unconditional);
        match old.verdict() {
            verdict if verdict.is_good() => is_newly_refused || self.verdict().is_finding(),
            verdict => !verdict.is_finding() && old.has_valid_module && lacks_module,
        }
    }
}

/// A compiler's first error.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Refusal {
    /// On one line, without its place.
    pub message: String,
    /// The message without names and numbers.
    pub pattern: String,
    /// The message and what the compiler adds to it, with its names but without numbers. Where nothing shows that a
    /// shader is well-formed, only this tells one error from another.
    pub specific: String,
    /// The lines of the shader that errors and their notes point at.
    pub lines: Vec<u32>,
    /// It comes from the compiler's own check of its module, and is no diagnostic.
    pub is_by_validator: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Refinement {
    /// Where in the compiler it goes wrong, if that is known.
    pub stage: Option<Stage>,
    /// What the examined case uses.
    pub features: FeatureSet,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stage {
    AfterPass(String),
    /// Lower levels do not fail.
    AtLevel(Level),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Symptom {
    #[default]
    WrongValue,
    /// The module does something undefined, which a driver may get away with.
    Undefined,
    /// It leaves an undefined value where zero is due, which no driver that clears memory would show.
    UndefinedZero,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Blame {
    /// The part of the compiler: `front end`, `SPIRV-Tools`.
    pub component: Option<String>,
    /// The first optimisation pass after which the case fails.
    pub pass: Option<String>,
    /// The rule that the module breaks before any pass has run, where that shows as another failure later.
    pub early_breach: Option<Breach>,
}

impl Blame {
    pub(crate) const FRONT_END: &str = "front end";

    /// Whether the failure shows as it is, before any pass has run.
    pub(crate) fn needs_no_pass(&self) -> bool {
        self.component.as_deref() == Some(Blame::FRONT_END) && self.early_breach.is_none()
    }
}

/// The word of a tool that is not ours. Each text is a sentence that names the tool.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Confirmation {
    /// None was asked, none is installed, or it could not tell.
    #[default]
    None,
    Confirmed(String),
    Disputed(String),
}

impl Confirmation {
    pub fn sentence(&self) -> Option<&str> {
        match self {
            Self::Confirmed(sentence) | Self::Disputed(sentence) => Some(sentence),
            Self::None => None,
        }
    }
}
