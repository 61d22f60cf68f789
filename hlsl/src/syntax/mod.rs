//! Text to syntax tree, and back.
//!
//! Time and memory are linear in the input, and input past the [`crate::limits`] is refused with the limit's name.

pub mod ast;
pub mod build;
mod builtin;
mod lexer;
mod literal;
mod parser;
mod precedence;
mod preprocess;
mod print;
pub mod walk;

pub use builtin::{is_builtin_type, numeric_type_name};
pub use lexer::{Token, TokenKind, lex};
pub use print::{Printed, Style, print, print_with};

use crate::diagnostic::Diagnostic;
use crate::options::Options;
use crate::source::Sources;

/// Preprocesses and parses the main file of `sources`, adding to them the files that it includes.
pub fn parse(sources: &mut Sources, options: &Options) -> Result<ast::File, Diagnostic> {
    let (file, foreign) = parse_with_foreign(sources, options)?;
    foreign.map_or(Ok(file), Err)
}

/// Like [`parse`], but takes qualifiers that the tree has no place for, such as `shared` and `constexpr`. They become part
/// of the name of the type, so the tree prints as it was written, but it is not fit to be checked.
pub fn parse_foreign(sources: &mut Sources, options: &Options) -> Result<ast::File, Diagnostic> {
    parse_with_foreign(sources, options).map(|(file, _)| file)
}

fn parse_with_foreign(sources: &mut Sources, options: &Options) -> Result<(ast::File, Option<Diagnostic>), Diagnostic> {
    let (text, arena) = (sources.shared_text(), typed_arena::Arena::new());
    parser::parse(preprocess::preprocess(&text, &arena, sources, options)?)
}
