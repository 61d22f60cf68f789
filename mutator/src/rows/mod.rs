//! The table of mutations. A new one is a row here, and a function that gives `None` where it does not apply.

mod declarations;
mod detours;
mod entry;
mod expressions;
mod pointers;
mod statements;
mod tokens;
mod types;

use std::fmt;

use fastrand::Rng;

use crate::editor::Editor;

pub struct Mutation {
    /// Findings store it.
    pub name: &'static str,
    /// A well-formed shader computes the same after it, and a compiler that took the shader must still take it.
    pub keeps_meaning: bool,
    pub(crate) weight: f32,
    pub(crate) apply: Apply,
}

#[derive(Clone, Copy)]
pub(crate) enum Apply {
    Tree(fn(&mut Editor) -> Option<()>),
    /// For any text. It takes the code and the donor's.
    Tokens(fn(&str, &str, &mut Rng) -> Option<String>),
}

impl fmt::Debug for Mutation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

const fn changes(name: &'static str, weight: f32, apply: fn(&mut Editor) -> Option<()>) -> Mutation {
    Mutation { name, keeps_meaning: false, weight, apply: Apply::Tree(apply) }
}

const fn keeps(name: &'static str, weight: f32, apply: fn(&mut Editor) -> Option<()>) -> Mutation {
    Mutation { keeps_meaning: true, ..changes(name, weight, apply) }
}

const fn tokens(name: &'static str, weight: f32, apply: fn(&str, &str, &mut Rng) -> Option<String>) -> Mutation {
    Mutation { name, keeps_meaning: false, weight, apply: Apply::Tokens(apply) }
}

pub static MUTATIONS: &[Mutation] = &[
    changes("scalar-type", 10.0, types::scalar),
    changes("shape", 8.0, types::shape),
    changes("other-type", 6.0, types::other),
    changes("resource-kind", 5.0, types::resource_kind),
    changes("array", 4.0, types::array),
    changes("member", 5.0, types::member),
    changes("qualifier", 5.0, declarations::qualifier),
    changes("address-space", 7.0, declarations::address_space),
    changes("attribute", 6.0, declarations::attribute),
    changes("semantic", 3.0, declarations::semantic),
    changes("wrapper", 5.0, declarations::wrapper),
    changes("stage", 3.0, entry::stage),
    changes("flag", 9.0, entry::flag),
    changes("splice", 4.0, entry::splice),
    changes("operator", 3.0, expressions::operator),
    changes("intrinsic", 4.0, expressions::intrinsic),
    changes("operand", 6.0, expressions::operand),
    changes("conversion", 3.0, expressions::conversion),
    changes("new-statement", 10.0, statements::insert),
    changes("lost-statement", 1.0, statements::delete),
    keeps("into-struct", 2.0, detours::into_struct),
    keeps("into-base", 2.0, detours::into_base),
    keeps("into-array", 1.5, detours::into_array),
    keeps("through-template", 1.5, detours::through_template),
    keeps("through-method", 1.5, detours::through_method),
    keeps("through-inout", 2.5, detours::through_inout),
    keeps("through-swizzle", 1.5, detours::through_swizzle),
    keeps("through-alias", 1.0, detours::through_alias),
    keeps("control-flow", 1.0, detours::control_flow),
    keeps("through-pointer", 1.5, pointers::through_pointer),
    keeps("through-chain", 1.5, pointers::through_chain),
    tokens("word", 30.0, tokens::swap_word),
    tokens("lost-word", 5.0, tokens::drop_word),
    tokens("line", 5.0, tokens::copy_line),
];
