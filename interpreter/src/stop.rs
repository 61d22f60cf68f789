//! Why a run gives no result.

use std::fmt;

use hlslsmith_hlsl::diagnostic::{Code, Diagnostic};
use hlslsmith_hlsl::source::Span;

/// A run that ended without a result. The diagnostic says where and why.
#[derive(Clone, Debug, PartialEq)]
pub struct Stop {
    pub kind: StopKind,
    pub diagnostic: Box<Diagnostic>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StopKind {
    Undefined(Undefined),
    /// The result needs an operation that the interpreter lacks.
    Unsupported,
    /// Past [`crate::Limits::steps`].
    StepLimit,
    /// Past [`crate::Limits::scalars`].
    MemoryLimit,
}

/// The kinds of undefined behaviour. Those from `InactiveLane` on give a value that nobody can rely on, and are
/// reported only when it reaches an output, a branch or an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Undefined {
    OutOfBounds,
    Uninitialised,
    MissingReturn,
    DataRace,
    DivergentBarrier,
    BadDivision,
    BadFloatToInteger,
    Unsequenced,
    SecondRoute,
    ReadOnlyStore,
    DanglingPointer,
    BadAddress,
    Misaligned,
    RestrictOverlap,
    InactiveLane,
    NegativeRemainder,
    /// Operands for which an intrinsic or an instruction promises nothing.
    BadOperand,
    WriteBackOrder,
    AddressBits,
    ThreadOrder,
}

impl StopKind {
    pub fn name(self) -> &'static str {
        match self {
            StopKind::Undefined(kind) => kind.name(),
            StopKind::Unsupported => "no exact meaning",
            StopKind::StepLimit => "step limit",
            StopKind::MemoryLimit => "memory limit",
        }
    }
}

impl Undefined {
    pub fn name(self) -> &'static str {
        match self {
            Self::OutOfBounds => "out-of-bounds index",
            Self::Uninitialised => "uninitialised read",
            Self::MissingReturn => "missing return",
            Self::DataRace => "data race",
            Self::DivergentBarrier => "divergent barrier",
            Self::BadDivision => "bad division",
            Self::BadFloatToInteger => "bad float-to-integer conversion",
            Self::Unsequenced => "unsequenced write",
            Self::SecondRoute => "second route to an argument",
            Self::ReadOnlyStore => "store to read-only memory",
            Self::DanglingPointer => "dangling pointer",
            Self::BadAddress => "bad device address",
            Self::Misaligned => "misaligned access",
            Self::RestrictOverlap => "overlapping restrict pointers",
            Self::InactiveLane => "inactive lane",
            Self::NegativeRemainder => "remainder of a negative operand",
            Self::BadOperand => "operand out of range",
            Self::WriteBackOrder => "order of write-backs",
            Self::AddressBits => "bits of an address",
            Self::ThreadOrder => "order of threads",
        }
    }
}

impl From<Undefined> for StopKind {
    fn from(kind: Undefined) -> Self {
        StopKind::Undefined(kind)
    }
}

impl Stop {
    /// The message starts with the name of the kind.
    #[cold]
    pub(crate) fn new(kind: impl Into<StopKind>, span: Span, detail: impl fmt::Display) -> Stop {
        let kind = kind.into();
        let code = match kind {
            StopKind::Undefined(_) => Code::Type,
            StopKind::Unsupported => Code::Unsupported,
            StopKind::StepLimit | StopKind::MemoryLimit => Code::Limit,
        };
        Stop { kind, diagnostic: Box::new(Diagnostic::new(code, span, format!("{}: {detail}", kind.name()))) }
    }

    pub(crate) fn with_note(self, span: Span, message: impl Into<String>) -> Stop {
        Stop { kind: self.kind, diagnostic: Box::new(self.diagnostic.with_note(span, message)) }
    }
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.diagnostic.message)
    }
}

impl std::error::Error for Stop {}
