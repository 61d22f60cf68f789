//! What the passes over syntax trees stand on: who names what, the types, and edits that can be combined.
//!
//! A node is known by its span in the printed shader. Copies keep their spans, so an edit also reaches a node that
//! another step has moved.

mod edit;
mod sweep;
mod symbols;
mod typed;
mod view;

pub(crate) use edit::{Edit, Edits, Step, item_span};
pub(crate) use sweep::{Sweeper, remove_declarations};
pub(crate) use symbols::{Symbol, Symbols};
pub(crate) use typed::Use;
pub(crate) use view::{Role, View, children, substitute};
