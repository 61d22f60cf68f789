//! Findings, written for people: a bug report in Markdown, and a page about a whole folder.
//!
//! What a compiler printed and what a shader holds stay text in both: they never become markup. Neither names a
//! local folder, and nothing here uses the network.

mod explorer;
mod markdown;
mod overview;
mod page;
mod text;

pub(crate) use markdown::markdown;
pub use overview::overview;
pub use page::write_page;
pub use text::one_line;
pub(crate) use text::{shell_line, without_local_folders};
