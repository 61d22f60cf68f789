//! The generator's promises, checked by the front end and the interpreter.

mod defined;
mod errors;
mod features;
mod reach;
mod shape;

use arbitrary::Unstructured;
use hlslsmith_generator::{Config, INPUT_BYTES, generate};
use hlslsmith_hlsl::case::{self, Case, Loaded};
use hlslsmith_hlsl::options::Options;
use hlslsmith_hlsl::source::Sources;
use proptest::test_runner::{Config as ProptestConfig, RngSeed};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};

fn bytes(seed: u64) -> Vec<u8> {
    let mut bytes = vec![0; INPUT_BYTES];
    ChaCha8Rng::seed_from_u64(seed).fill_bytes(&mut bytes);
    bytes
}

fn text_from(bytes: &[u8], config: &Config) -> String {
    generate(&mut Unstructured::new(bytes), config)
}

fn text(seed: u64, config: &Config) -> String {
    text_from(&bytes(seed), config)
}

fn load(text: &str, options: &Options) -> Loaded {
    case::load(Sources::new("case.hlsl", text), options)
}

fn well_formed(text: &str) -> Case {
    load(text, &Options::default()).well_formed().unwrap_or_else(|error| panic!("{error}\n{text}"))
}

fn without_errors(config: Config) -> Config {
    Config { plant_errors: false, ..config }
}

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}
