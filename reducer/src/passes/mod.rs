//! The passes. Each lists the steps that one idea suggests, in source order, and need not be right: a step that spoils
//! the shader is found out before it costs a test. To add one, write a function and give it a row here.

mod chains;
mod declarations;
mod decorations;
mod expressions;
mod header;
mod inline;
pub(crate) mod instructions;
mod members;
pub(crate) mod rename;
mod signatures;
mod statements;
pub(crate) mod text;
pub(crate) mod types;
pub(crate) mod values;
mod variables;

use crate::draft::Draft;
use crate::tree::{Step, View};

pub(crate) struct Pass {
    pub name: &'static str,
    pub steps: Steps,
    /// Its steps put a plainer construct in the place of one, and leave the rest of the shader as it is.
    pub is_telling: bool,
}

pub(crate) enum Steps {
    Tree(fn(&View) -> Vec<Step>),
    Header(fn(&Draft) -> Vec<Step>),
    /// For code that does not parse. It is given the code and the name of the entry point.
    Text(fn(&str, &str) -> Vec<Step>),
}

const fn pass(name: &'static str, steps: Steps) -> Pass {
    Pass { name, steps, is_telling: false }
}

const fn telling(name: &'static str, list: fn(&View) -> Vec<Step>) -> Pass {
    Pass { name, steps: Steps::Tree(list), is_telling: true }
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
    telling("calls", inline::calls),
    pass("members", Steps::Tree(members::drop)),
    telling("instructions", instructions::plain),
    pass("operands", Steps::Tree(expressions::operands)),
    pass("zeros", Steps::Tree(values::zeros)),
    telling("variables", variables::forward),
    telling("templates", inline::templates),
    telling("aliases", types::aliases),
    telling("alias templates", types::alias_templates),
    telling("methods", inline::free_methods),
    telling("namespaces", declarations::namespaces),
    pass("results", Steps::Tree(signatures::results)),
    telling("structs", members::flatten),
    telling("access chains", chains::shorten),
    telling("spaces", variables::simpler_spaces),
    telling("decorations", decorations::strip),
    pass("settings", Steps::Header(header::settings)),
    pass("stage", Steps::Tree(header::compute_stage)),
    pass("twins", Steps::Tree(variables::merge)),
    pass("arrays", Steps::Tree(members::shrink_arrays)),
    telling("types", types::simpler),
    pass("ones", Steps::Tree(values::ones)),
    pass("numbers", Steps::Tree(values::small_numbers)),
    telling("spellings", expressions::respell),
    pass("inputs", Steps::Header(header::inputs)),
];

/// These run last, once.
pub(crate) const RENAMING: &[Pass] =
    &[pass("names", Steps::Tree(rename::symbols)), pass("words", Steps::Text(text::names))];
