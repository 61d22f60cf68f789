//! No bytes make anything here panic or run away.

use hlslsmith_spirv::spoil::spoil;
use hlslsmith_spirv::{Dispatch, Environment, ExecutionError, Options, Rule, disassemble, execute, reflect, validate};
use hlslsmith_testing::needs;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::samples;

fn runner() -> TestRunner {
    let cases = std::env::var("SPOILED_MODULES").map_or(4000, |count| count.parse().unwrap());
    TestRunner::new(Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })
}

/// Runs everything on the bytes. What cannot be read is refused by all alike.
fn exercise(bytes: &[u8], dispatch: &Dispatch) -> Result<(), TestCaseError> {
    let outcome = execute(bytes, dispatch, &Options { max_steps: 20_000, max_memory: 1 << 22, ..Options::default() });
    let (valid, readable) = (validate(bytes, &Environment::default()).is_ok(), disassemble(bytes).is_ok());
    prop_assert_eq!(reflect(bytes).is_ok(), readable);
    prop_assert!(readable || (!valid && matches!(outcome, Err(ExecutionError::Malformed(_)))));
    Ok(())
}

#[needs("glslang", "spirv-as", "spirv-opt")]
fn changed_words_are_survived() {
    let samples = samples::all();
    let word = prop_oneof![0..12_u32, 0..200_u32, any::<u32>(), (0..32_u32).prop_map(|bit| 1 << bit), Just(u32::MAX)];
    let changes = proptest::collection::vec((any::<Index>(), word), 1..4);
    let test = |(sample, changes): (Index, Vec<(Index, u32)>)| {
        let sample = sample.get(samples);
        let mut bytes = sample.module.clone();
        changes.into_iter().for_each(|(place, word)| *place.get_mut(bytes.as_chunks_mut().0) = word.to_le_bytes());
        exercise(&bytes, &sample.dispatch)
    };
    runner().run(&(any::<Index>(), changes), test).unwrap();
}

#[needs("glslang", "spirv-as", "spirv-opt")]
fn modules_spoiled_again_and_again_are_survived() {
    let samples = samples::all();
    let test = |(sample, seeds): (Index, Vec<u64>)| {
        let sample = sample.get(samples);
        let again = |bytes: Vec<u8>, seed| spoil(&bytes, seed).map_or(bytes, |spoiled| spoiled.bytes);
        exercise(&seeds.into_iter().fold(sample.module.clone(), again), &sample.dispatch)
    };
    runner().run(&(any::<Index>(), proptest::collection::vec(any::<u64>(), 1..4)), test).unwrap();
}

#[needs("glslang", "spirv-as", "spirv-opt")]
fn a_module_cut_anywhere_is_refused() {
    let samples = samples::named("pointers.spvasm");
    for length in 0..samples[0].module.len() {
        let cut = &samples[0].module[..length];
        assert!(validate(cut, &Environment::default()).is_err(), "{length} bytes");
        exercise(cut, &samples[0].dispatch).unwrap();
    }
}

#[needs("glslang", "spirv-as", "spirv-opt")]
fn either_byte_order_is_read() {
    let samples = samples::named("control.comp");
    let swapped: Vec<u8> = samples[0].module.chunks(4).flat_map(|word| word.iter().rev()).copied().collect();
    assert_eq!(disassemble(&swapped).unwrap(), disassemble(&samples[0].module).unwrap());
}

#[test]
fn other_files_are_refused_in_plain_words() {
    let refusal = |bytes: &[u8]| validate(bytes, &Environment::default()).unwrap_err();
    assert_eq!(refusal(b"").to_string(), "binary-form: the module is empty");
    assert_eq!(
        refusal(b"void main() {}").to_string(),
        "binary-form: the file does not start with SPIR-V's magic number"
    );
    assert_eq!(refusal(&samples::bytes(&[0x0723_0203, 0x1_0000, 0, u32::MAX, 0])).rule, Rule::Limit);
}
