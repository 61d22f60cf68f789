//! The HLSL front end: text to syntax tree to typed program, and what every later stage must agree on.
//!
//! [`analyze`] takes any text and gives a [`program::Program`] or located [`diagnostic::Diagnostic`]s; it never
//! panics, and refuses input past the [`limits`]. The crate evaluates nothing but the constants that types and labels
//! need, so the interpreter and the compiler, which both start from its output, share no evaluation code.

pub mod case;
mod check;
pub mod diagnostic;
pub mod features;
pub mod flags;
mod handle;
pub mod layout;
pub mod library;
pub mod limits;
pub mod options;
pub mod program;
pub mod source;
pub mod stage;
pub mod syntax;
pub mod types;

pub use check::{Rejection, check};
pub use handle::{Arena, Handle};

/// Preprocesses, parses and checks the main file of `sources`, adding to them the files that it includes.
pub fn analyze(sources: &mut source::Sources, options: &options::Options) -> Result<program::Program, Rejection> {
    let mut program = check(&syntax::parse(sources, options)?, options)?;
    if sources.text().contains("#define") {
        program.features.insert(features::Feature::Macro);
    }
    Ok(program)
}
