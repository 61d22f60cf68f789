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
mod flags;
mod function;
mod inline;
mod library;
mod memory;
mod module;
mod observe;
mod place;
mod range;
mod respell;
mod stage;
mod stages;
mod state;
mod stmt;
mod swarm;
mod types;

use arbitrary::Unstructured;
pub use config::{Config, DrawnFlags, Weights};
use dice::Entropy;
pub use dice::INPUT_BYTES;
pub use flags::{OTHER_FLAGS, OtherFlag};
use hlslsmith_hlsl::case::{self, Loaded};
use hlslsmith_hlsl::features::FeatureSet;
use hlslsmith_hlsl::source::Sources;
use hlslsmith_hlsl::stage::Stage;
use state::Generator;
use swarm::FEW;

/// How often a case is built at most, in search of one that uses the few features that are forced.
const ATTEMPTS: u64 = 8;

/// The text of a case, header included.
pub fn generate(bytes: &mut Unstructured, config: &Config) -> String {
    let bytes = bytes.bytes(bytes.len().min(INPUT_BYTES)).unwrap_or_default();
    let attempt = |number| build(Entropy::new(bytes, number), config);
    let wanted = config.forced.intersection(config.allowed);
    let attempts = if (1..=FEW).contains(&wanted.iter().count()) { ATTEMPTS } else { 1 };
    let found = (1..attempts).map(attempt).find(|text| !lacks_any(text, wanted, config));
    found.unwrap_or_else(|| attempt(0))
}

/// Whether the case is well-formed, and does not use all of `features`.
fn lacks_any(text: &str, features: FeatureSet, config: &Config) -> bool {
    let loaded = case::load(Sources::new("case.hlsl", text), &config.options);
    matches!(loaded, Loaded::WellFormed(case) if !features.difference(case.program.features).is_empty())
}

fn build(entropy: Entropy, config: &Config) -> String {
    let mut g = Generator::new(entropy, config);
    g.node(Generator::draw_grid);
    g.open_library();
    g.node(Generator::draw_palette);
    g.node(Generator::draw_memory);
    // An ill-formed case is short, lest a compiler stumble over something else first.
    let count = g.node(|g| if g.is_to_have_error() { g.amount(2, 8) } else { g.amount(5, 15) });
    let error_at = g.node(|g| g.is_to_have_error().then(|| g.dice.between(1, count)));
    g.unit = 0;
    let mut body = |g: &mut Generator| {
        g.node(|g| {
            for unit in 1..=count {
                g.unit = unit;
                g.statements(1);
                if error_at == Some(unit) {
                    g.node(Generator::plant_error);
                }
            }
            g.library_statements();
        });
    };
    if g.has_free_entry() {
        g.free_entry(&mut body)
    } else {
        g.entry_point(body)
    }
    g.size_sinks();
    g.node(Generator::leave_needs_implied);
    g.node(Generator::respell_declarations);
    g.node(|g| g.write_flags(config.drawn_flags.others));
    if g.is_wild() || g.is_tame() {
        // Its header tells that it is meant to be well-formed.
        g.module.header.stage = Some(g.options.stage);
        g.module.header.allows_undefined = g.is_wild() && Stage::RUN.contains(&g.options.stage);
        if !Stage::RUN.contains(&g.options.stage) {
            g.module.header = g.module.header.of_compilation();
        }
    }
    g.module.into_text()
}
