//! What a crash comes down to.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::one_line;

/// How the process of a compiler that crashed came to its end.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Termination {
    /// By the signal or exception with this name.
    Signal(String),
    /// By a signal that only comes from outside, and so may be the machine's doing.
    Killed(String),
    /// In the ordinary way, after it reported an internal error.
    Status(i32),
    /// We ended it for its use of memory.
    MemoryCap,
    /// A compiler in this process panicked.
    Panic,
}

impl fmt::Display for Termination {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Signal(name) | Self::Killed(name) => f.write_str(name),
            Self::Status(code) => write!(f, "exit status {code}"),
            Self::MemoryCap => f.write_str("memory cap"),
            Self::Panic => f.write_str("panic"),
        }
    }
}

/// One call on a stack.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Frame {
    /// Qualified, without its parameters and template arguments.
    pub function: String,
}

impl Frame {
    pub fn new(function: impl Into<String>) -> Frame {
        Frame { function: function.into() }
    }

    /// `a < b < c`, where `c` called `b`.
    pub(crate) fn chain(frames: &[Frame]) -> String {
        frames.iter().map(|frame| frame.function.as_str()).collect::<Vec<_>>().join(" < ")
    }
}

/// The line of a compiler's source on which a check failed. It tells two assertions apart within one build, but moves
/// from one build to the next.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Site {
    /// Without its folders.
    pub file: String,
    pub line: u32,
}

impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

/// No text here holds an address, an id or a name from the shader.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Cause {
    MemoryCap,
    /// The kind of fault that a sanitizer reports.
    Sanitizer(String),
    Assertion {
        condition: String,
        /// The function, or else the file.
        place: String,
        /// It guards a cast or a container, and many bugs end in it.
        is_in_header: bool,
    },
    Unreachable {
        message: String,
        place: String,
        is_in_header: bool,
    },
    /// The compiler says what went wrong.
    InternalError(String),
    /// It only died, or says no more than that it did.
    Fault {
        how: String,
        /// The optimisation pass that was running.
        pass: Option<String>,
    },
}

/// Two crashes are the same failure if they are equal.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Crash {
    pub cause: Cause,
    /// The few innermost frames, where the cause alone does not place the crash.
    pub frames: Vec<Frame>,
    pub site: Option<Site>,
}

impl Cause {
    /// How many frames it takes to place a crash with this cause.
    pub(crate) fn telling_frames(&self) -> usize {
        match self {
            Self::Sanitizer(_) | Self::Fault { .. } => 3,
            Self::Assertion { is_in_header: true, .. } | Self::Unreachable { is_in_header: true, .. } => 2,
            _ => 0,
        }
    }

    /// Whether an assertion or a sanitizer stopped the compiler, at the fault itself.
    pub fn is_failed_check(&self) -> bool {
        matches!(self, Self::Sanitizer(_) | Self::Assertion { .. } | Self::Unreachable { .. })
    }
}

impl Crash {
    /// Whether a backtrace would tell more.
    pub fn wants_frames(&self) -> bool {
        self.frames.is_empty() && self.cause.telling_frames() > 0 && !matches!(self.cause, Cause::Sanitizer(_))
    }

    /// Whether it names no place in the compiler.
    pub fn is_vague(&self) -> bool {
        self.frames.is_empty() && matches!(self.cause, Cause::MemoryCap | Cause::Fault { .. })
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let within = |place: &str| if place.is_empty() { String::new() } else { format!(" in {place}") };
        match self {
            Self::MemoryCap => Termination::MemoryCap.fmt(f),
            Self::Sanitizer(text) | Self::InternalError(text) | Self::Fault { how: text, pass: None } => {
                f.write_str(text)
            }
            Self::Assertion { condition, place, .. } => write!(f, "assertion `{condition}`{}", within(place)),
            Self::Unreachable { message, place, .. } => write!(f, "unreachable `{message}`{}", within(place)),
            Self::Fault { how, pass: Some(pass) } => write!(f, "{how} in pass '{pass}'"),
        }
    }
}

/// Without the site. Users keep these texts as signatures, so their form never changes.
impl fmt::Display for Crash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cause = self.cause.to_string();
        let link = if cause.contains(" in ") { ", at" } else { " in" };
        let text = if self.frames.is_empty() { cause } else { format!("{cause}{link} {}", Frame::chain(&self.frames)) };
        f.write_str(&one_line(&text))
    }
}
