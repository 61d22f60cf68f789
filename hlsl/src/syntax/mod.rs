//! Text to syntax tree, and back.

pub mod ast;
pub mod build;
mod precedence;
mod print;
pub mod walk;

pub use print::{Printed, Style, print, print_with};

use crate::diagnostic::{Code, Diagnostic};
use crate::options::Options;
use crate::source::{Sources, Span};

/// Preprocesses and parses the main file of `sources`, adding to them the files that it includes.
pub fn parse(_sources: &mut Sources, _options: &Options) -> Result<ast::File, Diagnostic> {
    Err(Diagnostic::new(Code::Unsupported, Span::default(), "there is no parser yet"))
}
