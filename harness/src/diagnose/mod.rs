//! Reads what a compiler prints, and gives a typed crash or refusal.
//!
//! It knows the forms that C libraries, sanitizers and most compilers share. What only one compiler says comes in as
//! [`Phrases`].

mod crash;
mod message;
mod output;
mod refusal;

pub(crate) use message::generalised;
pub use output::Output;
pub(crate) use refusal::instruction_index;
use regex::Regex;

/// How one compiler words things, as regular expressions.
#[derive(Clone, Copy, Debug)]
pub struct Phrases {
    /// A failed assertion, with the groups `condition`, `file`, `line` and `function`.
    pub assertions: &'static [&'static str],
    /// An internal error that says what went wrong. Only its group `gist` is kept, if it has one.
    pub internal_errors: &'static [&'static str],
    /// What varies from case to case in an internal error, and what takes its place.
    pub noise: &'static [(&'static str, &'static str)],
    /// An internal error that says only that the compiler caught its own crash.
    pub caught: &'static [&'static str],
    /// How its own signal handler starts to report. The process may then end in any way.
    pub handler: &'static [&'static str],
    /// What else it prints when it dies.
    pub last_words: &'static [&'static str],
    /// The optimisation pass that was running, as the first group.
    pub running_pass: &'static [&'static str],
    /// Its own validator refused its module. The validator's message follows after a colon.
    pub invalid_module: &'static [&'static str],
    /// The same as an error of its own, after which the validator's messages come as further errors.
    pub failed_validation: &'static [&'static str],
    /// An error that only announces the next.
    pub headings: &'static [&'static str],
    /// This build can compile no shader at all; each with what to tell the user.
    pub unusable: &'static [(&'static str, &'static str)],
    /// What it prints on one system, and how it words the same on the others.
    pub synonyms: &'static [(&'static str, &'static str)],
}

impl Phrases {
    pub(crate) const NONE: Phrases = Phrases {
        assertions: &[],
        internal_errors: &[],
        noise: &[],
        caught: &[],
        handler: &[],
        last_words: &[],
        running_pass: &[],
        invalid_module: &[],
        failed_validation: &[],
        headings: &[],
        unusable: &[],
        synonyms: &[],
    };
}

/// The [`Phrases`] of several compilers, ready for use.
#[derive(Debug, Default)]
pub struct Vocabulary {
    assertions: Vec<Regex>,
    internal_errors: Vec<Regex>,
    noise: Vec<(Regex, &'static str)>,
    caught: Vec<Regex>,
    handler: Vec<Regex>,
    last_words: Vec<Regex>,
    running_pass: Vec<Regex>,
    invalid_module: Vec<Regex>,
    failed_validation: Vec<Regex>,
    headings: Vec<Regex>,
    unusable: Vec<(Regex, &'static str)>,
    synonyms: Vec<(Regex, &'static str)>,
}

impl Vocabulary {
    /// Of two phrases that both match, the earlier counts. The common forms come last.
    pub fn new(compilers: impl IntoIterator<Item = Phrases>) -> Vocabulary {
        let all: Vec<Phrases> = compilers.into_iter().chain([crash::COMMON]).collect();
        let compiled = |text: &&str| Regex::new(text).expect("a valid pattern");
        let each = |list: fn(&Phrases) -> &'static [&'static str]| all.iter().flat_map(list).map(compiled).collect();
        let pairs = |list: fn(&Phrases) -> &'static [(&'static str, &'static str)]| {
            all.iter().flat_map(list).map(|(text, with)| (compiled(text), *with)).collect()
        };
        Vocabulary {
            assertions: each(|phrases| phrases.assertions),
            internal_errors: each(|phrases| phrases.internal_errors),
            noise: pairs(|phrases| phrases.noise),
            caught: each(|phrases| phrases.caught),
            handler: each(|phrases| phrases.handler),
            last_words: each(|phrases| phrases.last_words),
            running_pass: each(|phrases| phrases.running_pass),
            invalid_module: each(|phrases| phrases.invalid_module),
            failed_validation: each(|phrases| phrases.failed_validation),
            headings: each(|phrases| phrases.headings),
            unusable: pairs(|phrases| phrases.unusable),
            synonyms: pairs(|phrases| phrases.synonyms),
        }
    }
}

fn any_match(patterns: &[Regex], text: &str) -> bool {
    patterns.iter().any(|pattern| pattern.is_match(text))
}
