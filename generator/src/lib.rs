//! The shader generator: any bytes to a fully defined case.
//!
//! [`generate`] builds a syntax tree and prints it with its header. The case is defined by construction, with no help
//! from the interpreter, which is therefore an independent check on it:
//!
//! - every number has a `range` that stores never leave, so nothing overflows, rounds or indexes out of bounds;
//! - a `place` can only be found in memory that is initialised and that this thread has the rights to;
//! - an expression has at most one side effect, and the rest of it keeps away from what that writes;
//! - a construct appears only if its features are in the case's `swarm`.
//!
//! What is stored is carried to an output by `observe`. Choices are tables of rows, and their randomness comes from
//! `dice`, so that a small change to the bytes makes a small change to the case.

mod config;
mod dice;
mod errors;
mod expr;
mod function;
mod inline;
mod memory;
mod module;
mod observe;
mod place;
mod range;
mod stage;
mod state;
mod stmt;
mod swarm;
mod types;

use arbitrary::Unstructured;
pub use config::{Config, DrawnFlags, Weights};
use state::Generator;

/// How many random bytes a campaign should give [`generate`]. Missing ones count as zeros; further ones are left.
pub const INPUT_BYTES: usize = 1024;

/// How often a case is to have an error. Some have the makings of none, which leaves about one in twenty.
const ERROR_PERCENT: u32 = 7;

/// The text of a case, header included.
pub fn generate(bytes: &mut Unstructured, config: &Config) -> String {
    let bytes = bytes.bytes(bytes.len().min(INPUT_BYTES)).unwrap_or_default();
    let mut g = Generator::new(bytes, config);
    g.module.header.flags = swarm::flags(&g.options);
    g.node(Generator::draw_grid);
    g.node(Generator::draw_palette);
    g.node(Generator::draw_memory);
    let (count, error_at) = g.node(|g| {
        let count = g.dice.between(10, 20);
        (count, (config.plant_errors && g.dice.chance(ERROR_PERCENT)).then(|| g.dice.between(1, count)))
    });
    g.unit = 0;
    g.entry_point(|g| {
        g.node(|g| {
            for unit in 1..=count {
                g.unit = unit;
                g.statements(1);
                if error_at == Some(unit) {
                    g.node(Generator::plant_error);
                }
            }
        });
    });
    g.size_sinks();
    g.module.into_text()
}
