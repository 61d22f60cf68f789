//! What holds for every shader and every test.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};

use hlslsmith_reducer::{Answer, Settings, neighbours, reduce};

use super::{defined, load, run};

fn corpus() -> Vec<String> {
    let entries = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../corpus")).unwrap().flatten();
    let mut paths: Vec<_> =
        entries.map(|entry| entry.path()).filter(|path| path.extension().is_some_and(|it| it == "hlsl")).collect();
    paths.sort();
    let runs = |text: &String| load(text).well_formed().is_ok_and(|case| hlslsmith_interpreter::run(&case).is_ok());
    let texts: Vec<_> = paths.iter().map(|path| std::fs::read_to_string(path).unwrap()).filter(runs).take(30).collect();
    assert!(texts.len() >= 20);
    texts
}

/// Accepts the original, its first new spelling and an arbitrary third of all else, which sends the search down
/// unlikely paths.
fn capricious(original: &str) -> impl Fn(&str) -> bool + Sync {
    let first = OnceLock::new();
    move |text| {
        let mut hasher = DefaultHasher::new();
        text.hash(&mut hasher);
        text == original || first.get_or_init(|| text.to_owned()) == text || hasher.finish().is_multiple_of(3)
    }
}

#[test]
fn each_candidate_is_defined_and_tested_once() {
    for text in corpus() {
        let run = run(&text, &defined(), capricious(&text));
        assert!(run.reduced.is_minimal && run.reduced.text.len() < text.len());
        assert_eq!(run.tested.iter().collect::<HashSet<_>>().len(), run.tested.len());
        for candidate in &run.tested {
            let case = load(candidate).well_formed().unwrap_or_else(|error| panic!("{error}\n{candidate}"));
            assert!(
                hlslsmith_interpreter::run(&case).is_ok_and(|outcome| outcome.contradiction(&case).is_none()),
                "{candidate}"
            );
        }
    }
}

#[test]
fn the_result_is_the_same_for_any_number_of_jobs() {
    for (text, tests) in corpus().iter().step_by(3).zip([None, Some(12)].into_iter().cycle()) {
        let with = |jobs| run(text, &Settings { jobs, tests, ..defined() }, capricious(text));
        let (one, many) = (with(1), with(5));
        assert_eq!(one.reduced, many.reduced);
        assert!(one.tested.len() <= tests.unwrap_or(u32::MAX) as usize);
    }
}

const TEXT: &str = "RWStructuredBuffer<uint> secret; static uint unused;
    [numthreads(1, 1, 1)] void main() { secret[0] = 7; secret[1] = 8; secret[2] = 9; secret[3] = 10; }";

#[test]
fn names_are_stripped_even_when_the_budget_runs_out() {
    let reduced = run(TEXT, &Settings { tests: Some(5), ..defined() }, |text| text.contains("= 8")).reduced;
    assert!(!reduced.is_minimal && !reduced.text.contains("secret"), "{}", reduced.text);
}

#[test]
fn stopping_leaves_the_best_so_far() {
    let calls = AtomicU32::new(0);
    let test = |_: &str| if calls.fetch_add(1, Ordering::Relaxed) < 2 { Answer::Interesting } else { Answer::Stop };
    let reduced = reduce(TEXT, &test, &defined());
    assert_eq!(calls.into_inner(), 3);
    assert!(
        !reduced.is_minimal && !reduced.text.contains("unused") && reduced.text.contains("= 10"),
        "{}",
        reduced.text
    );
}

#[test]
fn a_neighbour_says_which_features_it_lost() {
    let text = "RWStructuredBuffer<int> b; groupshared int c; [numthreads(1, 1, 1)] void main() { c = 1; b[0] = c; }";
    let found = neighbours(text, &defined());
    let moved = found.iter().find(|it| it.text.contains("static int c")).expect("it is one step");
    assert_eq!(moved.lost.to_string(), "groupshared");
}
