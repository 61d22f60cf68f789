//! Errors and warnings, with the places in the source that explain them.

use crate::source::Span;
use crate::types::Space;

#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    pub code: Code,
    pub message: String,
    pub span: Span,
    pub notes: Vec<Note>,
}

/// A second place that explains a diagnostic.
#[derive(Clone, Debug, PartialEq)]
pub struct Note {
    pub message: String,
    pub span: Span,
}

/// The kind of a diagnostic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Code {
    /// The text does not parse.
    Syntax,
    /// A mistake of names or types with no code of its own.
    Type,
    /// HLSL, or possibly so, but outside our language.
    Unsupported,
    /// Past one of the [`crate::limits`].
    Limit,
    /// A store to read-only memory in `space`.
    ReadOnlyStore { space: Space, through_this: bool },
    /// An atomic on read-only memory, or on memory that no other thread can see.
    BadAtomic { space: Space, through_this: bool },
    /// A builtin that the stage does not have.
    BuiltinStage,
    /// An input builtin declared as an output, or the reverse.
    BuiltinDirection,
    /// A builtin declared with the wrong type.
    BuiltinType,
    /// A use of a logical pointer that no module can express.
    LogicalPointer,
    /// A warning, under `-Wdeprecated`.
    Deprecated,
}

impl Diagnostic {
    pub fn new(code: Code, span: Span, message: impl Into<String>) -> Self {
        Diagnostic { code, message: message.into(), span, notes: Vec::new() }
    }

    pub fn with_note(mut self, span: Span, message: impl Into<String>) -> Self {
        self.notes.push(Note { message: message.into(), span });
        self
    }
}
