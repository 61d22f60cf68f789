//! The reducer's promises, on a generated case and a made-up bug: that a few of the case's words are in a shader.

use std::collections::HashSet;
use std::sync::Mutex;

use hlslsmith_hlsl::case::{self, Loaded};
use hlslsmith_hlsl::options::Options;
use hlslsmith_hlsl::source::Sources;
use hlslsmith_reducer::{Answer, Settings, reduce};

use crate::{Generated, Tested};

/// Enough to reach the later passes, and few enough to keep the fuzzer moving.
const MOST_TESTS: u32 = 60;

#[derive(Debug, PartialEq, Eq)]
enum Soundness {
    Defined,
    IllFormedAsExpected,
    Unsound,
}

fn soundness(text: &str) -> Soundness {
    match case::load(Sources::new("case.hlsl", text), &Options::default()) {
        Loaded::WellFormed(case) => match hlslsmith_interpreter::run(&case) {
            Ok(outcome) if outcome.contradiction(&case).is_none() => Soundness::Defined,
            _ => Soundness::Unsound,
        },
        Loaded::IllFormed(_) => Soundness::IllFormedAsExpected,
        Loaded::Outside(_) | Loaded::BadHeader(_) => Soundness::Unsound,
    }
}

impl<T: Tested> Generated<'_, T> {
    /// Each candidate is as sound as the original, and is tested once. The result is the original, or has the bug.
    pub fn must_reduce_soundly(&self) {
        let original = self.text();
        let kind = soundness(&original);
        assert_ne!(kind, Soundness::Unsound, "the generator's case is sound");
        // A bug that hangs on a word of the header makes the reducer take the shader as mere text, and promise nothing.
        let code = original.lines().filter(|line| !line.starts_with("//"));
        let words = code.flat_map(|line| line.split(|c: char| !c.is_alphanumeric()));
        let words: Vec<&str> = words.filter(|word| word.len() > 1).collect();
        let triggers: Vec<&str> =
            self.0.iter().rev().take(2).map(|&at| words[usize::from(at) * words.len() / 256]).collect();
        let has_bug = |text: &str| triggers.iter().all(|trigger| text.contains(trigger));

        let seen = Mutex::new(HashSet::new());
        let test = |candidate: &str| {
            assert_eq!(soundness(candidate), kind, "a candidate is as sound as the original:\n{candidate}");
            assert!(seen.lock().unwrap().insert(candidate.to_owned()), "a candidate is tested once:\n{candidate}");
            if has_bug(candidate) { Answer::Interesting } else { Answer::Boring }
        };
        let settings =
            Settings { name: "case.hlsl", keep_defined: true, tests: Some(MOST_TESTS), ..Settings::default() };
        let reduced = reduce(&original, &test, &settings).text;
        assert!(has_bug(&reduced), "the result has the bug:\n{reduced}");
        assert!(reduced == original || seen.lock().unwrap().contains(&reduced), "the result was tested:\n{reduced}");
    }
}
