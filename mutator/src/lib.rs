//! The mutator: a shader in, a few [`Mutation`]s applied, another shader out.
//!
//! A mutation proposes a change, and the type checker decides: one that makes a well-formed shader ill-formed is mostly
//! drawn again. A mutant is one self-contained text with its header. It depends on the arguments of [`mutate`] alone.
//! The calling thread needs [`hlslsmith_hlsl::limits::STACK_BYTES`] of stack.

mod editor;
mod inputs;
mod prune;
mod rows;
mod shader;
mod survey;

use fastrand::Rng;
use hlslsmith_hlsl::options::Options;

use self::editor::Editor;
use self::rows::Apply;
pub use self::rows::{MUTATIONS, Mutation};
use self::shader::Shader;
use self::survey::Survey;

/// How often a mutation is drawn, at most, in search of one that applies.
const ATTEMPTS: usize = 24;
/// How often one that was drawn is tried at other places, so that those which seldom fit are not crowded out.
const PLACES: usize = 3;

#[derive(Clone, Copy)]
pub struct Request<'a> {
    /// A self-contained shader with its header.
    pub seed: &'a str,
    /// Another, to take declarations or lines from.
    pub donor: &'a str,
    /// What they mean before their headers are applied.
    pub options: &'a Options,
    /// The factor on each mutation's usual chance.
    pub weight: &'a dyn Fn(&Mutation) -> f32,
    pub random_seed: u64,
}

#[derive(Clone, Debug)]
pub struct Mutant {
    pub text: String,
    /// The seed as the mutations found it: perhaps printed afresh, without unused functions, and with inputs.
    pub parent: String,
    /// At least one, in order.
    pub mutations: Vec<&'static Mutation>,
    /// It and its parent are well-formed, and compute the same.
    pub keeps_meaning: bool,
    pub is_well_formed: bool,
}

/// What every step towards one mutant is held to.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Standard {
    SameMeaning,
    WellFormed,
    Any,
}

/// `None` if no mutation applies.
pub fn mutate(request: &Request) -> Option<Mutant> {
    let rng = &mut Rng::with_seed(request.random_seed);
    let seed = Shader::read(request.seed, request.options)?;
    let standard = match rng.u32(..100) {
        _ if !seed.is_well_formed() => Standard::Any,
        ..15 => Standard::SameMeaning,
        15..70 => Standard::WellFormed,
        _ => Standard::Any,
    };
    // Printing loses macros and the way that things are spelled, which tokens can still be mutated in.
    let is_printed = standard != Standard::Any || rng.u32(..4) > 0;
    let printed = is_printed.then(|| seed.printed(prune::unused_functions)).flatten();
    let parent = printed.filter(|printed| printed.is_well_formed() || !seed.is_well_formed()).unwrap_or(seed);
    let parent_header = inputs::header_for(&parent, &parent.written, rng);

    let (mut shader, mut mutations) = (None, Vec::new());
    let most = if standard == Standard::Any { 3 } else { 6 };
    for _ in 0..rng.u32(1..=most) {
        let Some((mutation, next)) = step(shader.as_ref().unwrap_or(&parent), standard, request, rng) else { break };
        mutations.push(mutation);
        shader = Some(next);
    }
    let shader = shader?;
    let is_well_formed = shader.is_well_formed();
    let keeps_meaning = standard != Standard::Any && mutations.iter().all(|mutation| mutation.keeps_meaning);
    let header = if keeps_meaning && parent_header.inputs.is_empty() {
        shader.header.clone()
    } else {
        inputs::header_for(&shader, &parent_header, rng)
    };
    Some(Mutant {
        text: format!("{header}{}", shader.code),
        parent: format!("{parent_header}{}", parent.code),
        keeps_meaning,
        mutations,
        is_well_formed,
    })
}

fn step(shader: &Shader, standard: Standard, request: &Request, rng: &mut Rng) -> Option<(&'static Mutation, Shader)> {
    let survey = shader.tree().map(|file| Survey::of(file, shader));
    let weight = |mutation: &Mutation| match (standard, mutation.apply) {
        (Standard::SameMeaning, _) if !mutation.keeps_meaning => 0.0,
        (Standard::WellFormed, Apply::Tokens(_)) => 0.0,
        (_, Apply::Tree(_)) if survey.is_none() => 0.0,
        _ => mutation.weight * (request.weight)(mutation),
    };
    let weights: Vec<f32> = MUTATIONS.iter().map(weight).collect();
    for _ in 0..ATTEMPTS {
        let mutation = &MUTATIONS[weighted(rng, &weights)?];
        for _ in 0..PLACES {
            let next = match (mutation.apply, &survey) {
                (Apply::Tree(apply), Some(survey)) => {
                    let mut editor = Editor::new(survey, request, rng);
                    apply(&mut editor).and_then(|()| editor.finish())
                }
                (Apply::Tree(_), None) => None,
                (Apply::Tokens(apply), _) => apply(&shader.code, request.donor, rng)
                    .and_then(|code| Shader::new(shader.header.clone(), code, request.options)),
            };
            let Some(next) = next.filter(|next| (&next.code, &next.header) != (&shader.code, &shader.header)) else {
                continue;
            };
            if next.is_as_sound_as(shader) || standard == Standard::Any && next.reaches_a_compiler() {
                return Some((mutation, next));
            }
        }
    }
    None
}

/// A position, as likely as its weight. `None` if all are zero.
pub fn weighted(rng: &mut Rng, weights: &[f32]) -> Option<usize> {
    let mut roll = rng.f32() * weights.iter().sum::<f32>();
    let is_reached = |weight: &f32| {
        roll -= weight;
        roll < 0.0
    };
    weights.iter().position(is_reached).or_else(|| weights.iter().rposition(|&weight| weight > 0.0))
}
