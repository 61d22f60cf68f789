//! Planted errors.

use std::collections::BTreeSet;

use hlslsmith_generator::Config;
use hlslsmith_hlsl::case::Loaded;
use hlslsmith_hlsl::options::Options;

use crate::{load, text};

#[test]
fn one_case_in_twenty_has_one_error_on_the_lines_that_it_names() {
    const CASES: u64 = 3000;
    let texts = (0..CASES).map(|seed| text(seed, &Config::default()));
    let (mut planted, mut kinds) = (0, BTreeSet::new());
    // `OpConvertPtrToU` is refused by the compiler and not by the checker, so it is left to the tests of campaigns.
    for text in texts.filter(|text| text.contains("expect error at") && !text.contains("ext_instruction(117)")) {
        let Loaded::IllFormed(refused) = load(&text, &Options::default()) else { panic!("no error in\n{text}") };
        let [error] = refused.rejection.errors.as_slice() else { panic!("several errors in\n{text}") };
        let line = refused.sources.location(error.span).expect("an error has a place").line;
        assert!(refused.header.error_lines.contains(&line), "{}\n{text}", error.render(&refused.sources, false));
        planted += 1;
        kinds.insert(format!("{:?}", error.code));
    }
    assert!((CASES / 28..CASES / 14).contains(&planted), "{planted} of {CASES}");
    assert!(kinds.len() >= 5, "only {kinds:?}");
}
