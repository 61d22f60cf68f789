//! From the generator's bytes to a verdict on the built-in compiler.

#![no_main]

use hlslsmith_fuzz::{Builtin, Generated};

libfuzzer_sys::fuzz_target!(|case: Generated<Builtin>| drop(hlslsmith_fuzz::run(|| case.must_pass())));
