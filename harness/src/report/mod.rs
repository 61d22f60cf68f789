//! Findings, written for people and for programs: a bug report in Markdown, a summary, and a page about a whole folder.
//!
//! What a compiler printed and what a shader holds stay text in all of them: they never become markup or commands. None
//! names a local folder, and nothing here uses the network.

mod explorer;
mod listed;
mod markdown;
mod overview;
mod page;
mod summary;
#[cfg(test)]
mod tests;
mod text;

pub(crate) use listed::Listing;
pub use listed::{Listed, Member};
pub(crate) use markdown::markdown;
pub use overview::overview;
pub use page::write_page;
pub use summary::{Summary, TurnedDown};
pub(crate) use text::without_local_folders;
pub use text::{inert, inert_json, one_line};
