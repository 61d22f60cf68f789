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

/// The main file of `sources` with its includes and macros expanded, a statement a line. It need not parse.
pub fn preprocessed(sources: &mut Sources, options: &Options) -> Result<String, Diagnostic> {
    let (text, arena) = (sources.shared_text(), typed_arena::Arena::new());
    let preprocess::Preprocessed { tokens, orientations } = preprocess::preprocess(&text, &arena, sources, options)?;
    let (mut out, mut end) = (String::new(), None);
    for (index, token) in tokens.iter().enumerate() {
        for (_, orientation) in orientations.iter().filter(|(start, _)| *start == index) {
            out += &format!("\n#pragma pack_matrix({})\n", orientation.keyword());
        }
        // Tokens that did not touch in one file may spell another token together.
        let is_apart = end != Some(token.span.start) && !out.is_empty() && !out.ends_with('\n');
        out.extend([
            if is_apart { " " } else { "" },
            token.text,
            if [";", "{"].contains(&token.text) { "\n" } else { "" },
        ]);
        end = Some(token.span.end).filter(|_| token.span.range().len() == token.text.len());
    }
    Ok(out + "\n")
}

fn parse_with_foreign(sources: &mut Sources, options: &Options) -> Result<(ast::File, Option<Diagnostic>), Diagnostic> {
    let (text, arena) = (sources.shared_text(), typed_arena::Arena::new());
    parser::parse(preprocess::preprocess(&text, &arena, sources, options)?)
}
