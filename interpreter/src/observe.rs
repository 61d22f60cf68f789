//! What a run saw of each expression, for a reducer.

use hlslsmith_hlsl::source::Span;
use hlslsmith_hlsl::types::Type;
use rustc_hash::FxHashMap;

/// The expressions that ran, by their spans. Of an expression and the implicit conversions around it, which share a
/// span, it is the innermost that counts.
#[derive(Clone, Debug, Default)]
pub struct Observations {
    /// `None` where the value varied, or is no plain data.
    seen: FxHashMap<Span, Option<Seen>>,
}

/// A value, as the bits of its stored scalars.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Seen {
    pub ty: Type,
    pub scalars: Vec<u64>,
}

impl Observations {
    /// The value of the expression at `span`, if it ran and had that value every time, in every thread.
    pub fn value(&self, span: Span) -> Option<&Seen> {
        self.seen.get(&span)?.as_ref()
    }

    /// Whether any expression, `return` or `discard` inside `span` ran.
    pub fn ran(&self, span: Span) -> bool {
        self.seen.keys().any(|inner| span.start <= inner.start && inner.end <= span.end)
    }

    pub(crate) fn record(&mut self, span: Span, value: Option<Seen>) {
        match self.seen.get_mut(&span) {
            Some(known) if *known != value => *known = None,
            Some(_) => {}
            None => drop(self.seen.insert(span, value)),
        }
    }
}
