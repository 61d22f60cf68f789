//! What the mutator promises, checked by the front end and the interpreter.

use std::collections::BTreeMap;

use arbitrary::Unstructured;
use hlslsmith_generator::{Config, INPUT_BYTES, generate};
use hlslsmith_hlsl::case::{self, Case, Header};
use hlslsmith_hlsl::limits::STACK_BYTES;
use hlslsmith_hlsl::options::Options;
use hlslsmith_hlsl::source::Sources;
use hlslsmith_interpreter::{Final, run};
use hlslsmith_mutator::{MUTATIONS, Mutant, Mutation, Request, mutate};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const COMPUTE: &str = "
struct Particle { float3 position; uint age; };
StructuredBuffer<Particle> before;
RWStructuredBuffer<Particle> after;
static uint steps = 2;
float3 moved(float3 position, float by) { return position + by; }
float unused() { return 1; }
[numthreads(1, 1, 1)] void main(uint3 id : SV_DispatchThreadID) {
    Particle one = before[id.x];
    for (uint i = 0; i < steps; i++) { one.position = moved(one.position, 2); }
    if (one.age > 1) { one.age = one.age * 3; }
    uint total = one.age + steps;
    after[id.x].position = one.position;
    after[id.x].age = total;
}";

const PIXEL: &str = "// hlslsmith: stage pixel
Texture2D<float4> colours;
SamplerState filter;
float4 main(float2 at : TEXCOORD) : SV_Target { float4 colour = colours.Sample(filter, at); return abs(colour) * 2; }";

fn on_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let builder = std::thread::Builder::new().stack_size(STACK_BYTES);
    std::thread::scope(|scope| builder.spawn_scoped(scope, work).unwrap().join().unwrap())
}

fn mutant_by(seed: &str, random_seed: u64, is_drawn: impl Fn(&Mutation) -> bool + Sync) -> Option<Mutant> {
    on_large_stack(|| {
        let weight = &|mutation: &Mutation| f32::from(is_drawn(mutation));
        mutate(&Request { seed, donor: PIXEL, options: &Options::default(), weight, random_seed })
    })
}

fn mutant(seed: &str, random_seed: u64) -> Option<Mutant> {
    mutant_by(seed, random_seed, |_| true)
}

fn load(text: &str) -> Option<Case> {
    case::load(Sources::new("case.hlsl", text), &Options::default()).well_formed().ok()
}

fn generated(seed: u64) -> String {
    let mut bytes = vec![0; INPUT_BYTES];
    fastrand::Rng::with_seed(seed).fill(&mut bytes);
    generate(&mut Unstructured::new(&bytes), &Config { plant_errors: false, ..Config::default() })
}

/// The final values by name, if the case is run and is defined.
fn outputs(text: &str) -> Option<BTreeMap<String, Vec<Final>>> {
    let case = load(text).filter(|case| case.program.unrun.is_none())?;
    Some(case.objects.iter().map(|object| object.name.to_string()).zip(run(&case).ok()?.objects).collect())
}

#[test]
fn every_mutation_applies_and_gives_a_well_formed_shader() {
    for mutation in MUTATIONS {
        let mutant = |random| mutant_by([COMPUTE, PIXEL][random as usize % 2], random, |it| it.name == mutation.name);
        let is_good = |mutant: Mutant| load(&mutant.text).is_some() && mutant.text != mutant.parent;
        assert!((0..200).filter_map(mutant).any(is_good), "{mutation:?}");
    }
}

#[test]
fn most_mutants_are_well_formed_and_each_says_whether_it_is() {
    let seed = |random: u64| match random % 4 {
        0 => COMPUTE.into(),
        1 => PIXEL.into(),
        _ => on_large_stack(|| generated(random)),
    };
    let mutants = Vec::from_iter((0..800).filter_map(|random| mutant(&seed(random), random)));
    for mutant in &mutants {
        assert_eq!(mutant.is_well_formed, on_large_stack(|| load(&mutant.text).is_some()), "{}", mutant.text);
    }
    let well_formed = mutants.iter().filter(|mutant| mutant.is_well_formed).count();
    assert!((640..mutants.len()).contains(&well_formed), "{well_formed} of {}", mutants.len());
}

#[test]
fn mutations_that_keep_the_meaning_leave_every_output_as_it_was() {
    let mut compared = 0;
    for random in 0..400 {
        let seed = if random % 4 == 0 { COMPUTE.into() } else { on_large_stack(|| generated(random)) };
        let Some(mutant) = mutant_by(&seed, random, |it| it.keeps_meaning).filter(|it| it.keeps_meaning) else {
            continue;
        };
        let [before, after] = [&mutant.parent, &mutant.text].map(|text| on_large_stack(|| outputs(text)));
        assert!(
            before.is_none() || before == after,
            "{:?} of\n{}\ngive\n{}",
            mutant.mutations,
            mutant.parent,
            mutant.text
        );
        compared += u32::from(before.is_some());
    }
    assert!(compared > 150, "{compared}");
}

#[test]
fn a_seed_without_inputs_gets_some_and_loses_its_unused_functions() {
    let mutant = (0..).filter_map(|random| mutant(COMPUTE, random)).find(|mutant| mutant.keeps_meaning).unwrap();
    assert!(Header::parse(&mutant.text).unwrap().inputs.iter().any(|line| line.name == "before"), "{}", mutant.text);
    assert!(!mutant.text.contains("unused"), "{}", mutant.text);
}

#[test]
fn a_seed_that_does_not_parse_is_mutated_by_its_tokens() {
    let seed = "technique T { pass P { float4 colour = 1 + 2; } }";
    let mutants = Vec::from_iter((0..20).filter_map(|random| mutant(seed, random)));
    assert!(mutants.len() > 15 && mutants.iter().all(|mutant| mutant.text.trim() != seed && !mutant.is_well_formed));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_mutant_depends_on_its_request_alone_however_damaged_the_seed(cut in 0..COMPUTE.len(), noise in "\\PC{0,3}", random: u64) {
        let seed = format!("{}{noise}{}", &COMPUTE[..cut], &COMPUTE[cut..]);
        let text = || mutant(&seed, random).map(|mutant| mutant.text);
        prop_assert_eq!(text(), text());
    }
}
