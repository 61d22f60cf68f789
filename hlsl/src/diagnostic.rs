//! Errors and warnings, with the places in the source that explain them.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::source::{Sources, Span};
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

    pub fn is_warning(&self) -> bool {
        self.code == Code::Deprecated
    }

    /// The message and each note with its excerpt, ending in a newline. Each starts as DXC's do, with
    /// `file:line:column: error: `, so that tools which read DXC's output read ours.
    pub fn render(&self, sources: &Sources, colour: bool) -> String {
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        let level = if self.is_warning() { (Level::WARNING, "warning") } else { (Level::ERROR, "error") };
        let mut text = render_part(&renderer, sources, level, self.span, &self.message);
        for note in &self.notes {
            text += &render_part(&renderer, sources, (Level::NOTE, "note"), note.span, &note.message);
        }
        text
    }

    /// `file:line:column: message`, with no excerpt and no notes.
    pub fn summary(&self, sources: &Sources) -> String {
        format!("{}: {}", place(sources, self.span), self.message)
    }
}

/// Bytes of a long line that an excerpt shows on either side of where the span starts.
const EXCERPT_REACH: usize = 100;

fn place(sources: &Sources, span: Span) -> String {
    sources.location(span).map_or_else(|| sources.name().into(), |location| location.to_string())
}

fn render_part(renderer: &Renderer, sources: &Sources, level: (Level, &str), span: Span, message: &str) -> String {
    let (level, word) = level;
    let title = level.with_name(Some(format!("{}: {word}", place(sources, span)))).primary_title(message);
    let mut group = Group::with_title(title);
    if let Some(location) = sources.location(span) {
        let line = location.line_text;
        let start = line.floor_char_boundary(location.column as usize - 1);
        let from = line.floor_char_boundary(start.saturating_sub(EXCERPT_REACH));
        let to = line.floor_char_boundary(start + EXCERPT_REACH);
        let end = line.floor_char_boundary(start + span.range().len()).min(to);
        let mark = AnnotationKind::Primary.span(start - from..end - from);
        group = group.element(Snippet::source(&line[from..to]).line_start(location.line as usize).annotation(mark));
    }
    renderer.render(&[group]) + "\n"
}
