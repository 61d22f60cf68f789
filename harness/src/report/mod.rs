//! Findings, written for people and for programs: a bug report in Markdown, a test, a summary, and a page about a whole
//! folder.
//!
//! What a compiler printed and what a shader holds stay text in all of them: they never become markup or commands. None
//! names a local folder, and nothing here uses the network.

mod catalogue;
mod charts;
mod edited;
mod explorer;
mod export;
mod listed;
mod lit;
mod markdown;
mod module;
mod overview;
mod page;
mod summary;
#[cfg(test)]
mod tests;
mod text;
mod title;

pub use catalogue::{CatalogueEntry, Catalogued, use_catalogue};
pub(crate) use export::offload_test;
pub use export::{ExportError, TestFormat, export};
pub(crate) use listed::Listing;
pub use listed::{Listed, Member, State, Triaged};
pub(crate) use module::Disassembly;
pub use overview::overview;
pub use page::write_page;
pub use summary::{Summary, TurnedDown};
pub(crate) use text::without_local_folders;
pub use text::{inert, inert_json, one_line};
pub(crate) use title::title;

use crate::store::Render;

pub(crate) const RENDER: Render = Render { write: markdown::markdown, is_unedited: edited::is_unedited };
