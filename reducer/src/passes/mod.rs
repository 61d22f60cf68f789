//! The passes. Each lists the steps that one idea suggests, in source order, and need not be right: a step that spoils
//! the shader is found out before it costs a test. To add one, write a function and give it a row here.

mod chains;
mod declarations;
mod decorations;
mod expressions;
mod header;
mod inline;
mod members;
mod rename;
mod signatures;
mod statements;
pub(crate) mod text;
mod types;
mod values;
mod variables;

use crate::draft::Draft;
use crate::tree::{Step, View};

pub(crate) struct Pass {
    pub name: &'static str,
    pub steps: Steps,
}

pub(crate) enum Steps {
    Tree(fn(&View) -> Vec<Step>),
    Header(fn(&Draft) -> Vec<Step>),
    /// For code that does not parse. It is given the code and the name of the entry point.
    Text(fn(&str, &str) -> Vec<Step>),
}

const fn pass(name: &'static str, steps: Steps) -> Pass {
    Pass { name, steps }
}

/// Those that remove most for a test come first.
pub(crate) const PASSES: &[Pass] = &[
    pass("comments", Steps::Text(text::comments)),
    pass("outer chunks", Steps::Text(text::outer_chunks)),
    pass("inner chunks", Steps::Text(text::inner_chunks)),
    pass("brackets", Steps::Text(text::brackets)),
    pass("lines", Steps::Text(text::lines)),
    pass("tokens", Steps::Text(text::tokens)),
    pass("declarations", Steps::Tree(declarations::unused)),
    pass("callers", Steps::Tree(signatures::callers)),
    pass("statements", Steps::Tree(statements::delete)),
    pass("control flow", Steps::Tree(statements::unwrap)),
    pass("seen values", Steps::Tree(values::seen)),
    pass("parameters", Steps::Tree(signatures::parameters)),
    pass("calls", Steps::Tree(inline::calls)),
    pass("members", Steps::Tree(members::drop)),
    pass("operands", Steps::Tree(expressions::operands)),
    pass("zeros", Steps::Tree(values::zeros)),
    pass("variables", Steps::Tree(variables::forward)),
    pass("templates", Steps::Tree(inline::templates)),
    pass("aliases", Steps::Tree(types::aliases)),
    pass("alias templates", Steps::Tree(types::alias_templates)),
    pass("methods", Steps::Tree(inline::free_methods)),
    pass("namespaces", Steps::Tree(declarations::namespaces)),
    pass("results", Steps::Tree(signatures::results)),
    pass("structs", Steps::Tree(members::flatten)),
    pass("access chains", Steps::Tree(chains::shorten)),
    pass("spaces", Steps::Tree(variables::simpler_spaces)),
    pass("decorations", Steps::Tree(decorations::strip)),
    pass("settings", Steps::Header(header::settings)),
    pass("stage", Steps::Tree(header::compute_stage)),
    pass("twins", Steps::Tree(variables::merge)),
    pass("arrays", Steps::Tree(members::shrink_arrays)),
    pass("types", Steps::Tree(types::simpler)),
    pass("ones", Steps::Tree(values::ones)),
    pass("numbers", Steps::Tree(values::small_numbers)),
    pass("spellings", Steps::Tree(expressions::respell)),
    pass("inputs", Steps::Header(header::inputs)),
];

/// These run last, once.
pub(crate) const RENAMING: &[Pass] =
    &[pass("names", Steps::Tree(rename::symbols)), pass("words", Steps::Text(text::names))];
