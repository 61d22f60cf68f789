//! HLSL and a test in, smaller HLSL out. The tests here stand in for compilers, and look at the text.

mod foreign;
mod headers;
mod passes;
mod promises;
mod repairs;

use std::sync::Mutex;

use hlslsmith_hlsl::case::{self, Loaded};
use hlslsmith_hlsl::options::Options;
use hlslsmith_hlsl::source::Sources;
use hlslsmith_reducer::{Answer, Reduced, Settings, reduce};

struct Run {
    reduced: Reduced,
    /// Every text that was tested, in order.
    tested: Vec<String>,
}

fn run(text: &str, settings: &Settings, is_interesting: impl Fn(&str) -> bool + Sync) -> Run {
    assert!(is_interesting(text), "the original is interesting");
    let tested = Mutex::new(Vec::new());
    let test = |candidate: &str| {
        tested.lock().unwrap().push(candidate.to_owned());
        if is_interesting(candidate) { Answer::Interesting } else { Answer::Boring }
    };
    let reduced = reduce(text, &test, settings);
    assert!(is_interesting(&reduced.text), "the result is interesting:\n{}", reduced.text);
    Run { reduced, tested: tested.into_inner().unwrap() }
}

fn defined() -> Settings<'static> {
    Settings { keep_defined: true, ..Settings::default() }
}

fn load(text: &str) -> Loaded {
    case::load(Sources::new("case.hlsl", text), &Options::default())
}

/// Whether the shader is defined and leaves `value` somewhere that it was not.
fn computes(text: &str, value: u64) -> bool {
    let Ok(case) = load(text).well_formed() else { return false };
    let Ok(outcome) = hlslsmith_interpreter::run(&case) else { return false };
    let mut scalars =
        case.objects.iter().zip(&outcome.objects).flat_map(|(object, finals)| object.initial.iter().zip(finals));
    scalars.any(|(before, after)| *before != value && after.bits == value)
}
