//! A file's bytes, for the front end.

use std::fmt;

use arbitrary::{Arbitrary, Unstructured};
use hlslsmith_compiler::{OptLevel, compile};
use hlslsmith_hlsl::case::{self, Loaded};
use hlslsmith_hlsl::options::Options;
use hlslsmith_hlsl::source::{Sources, decode};
use hlslsmith_hlsl::syntax;
use hlslsmith_interpreter::{Limits, run_within};

const LIMITS: Limits = Limits { steps: 100_000, scalars: 1 << 16 };

pub struct Text<'a>(&'a [u8]);

impl Text<'_> {
    /// Nothing panics, every error can be rendered, and what parses prints as text that parses.
    pub fn must_be_handled(&self) {
        let Ok(text) = decode(self.0) else { return };
        // An `#include` would read whichever file of this machine the fuzzer happens to spell.
        if text.replace(['\\', '\r', '\n'], "").contains("include") {
            return;
        }
        must_print_and_parse(&text);
        match case::load(Sources::new("case.hlsl", text), &Options::default()) {
            Loaded::WellFormed(case) => {
                let _ = run_within(&case, LIMITS);
                for level in [OptLevel::O0, OptLevel::O3] {
                    let _ = compile(&case.program, level).map_err(|error| error.render(&case.sources, false));
                }
            }
            refused => assert!(refused.well_formed().is_err_and(|error| !error.is_empty()), "a refusal gives a reason"),
        }
    }
}

fn must_print_and_parse(text: &str) {
    let parse = |text: &str| syntax::parse(&mut Sources::new("case.hlsl", text), &Options::default());
    let Ok(file) = parse(text) else { return };
    let printed = syntax::print(&file);
    let again = parse(&printed).unwrap_or_else(|error| panic!("{}, in what was printed:\n{printed}", error.message));
    assert_eq!(syntax::print(&again), printed, "printing is stable");
}

impl<'a> Arbitrary<'a> for Text<'a> {
    fn arbitrary(input: &mut Unstructured<'a>) -> arbitrary::Result<Self> {
        crate::rest(input).map(Text)
    }
}

impl fmt::Debug for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&decode(self.0).unwrap_or_else(|_| String::from_utf8_lossy(self.0).into_owned()))
    }
}
