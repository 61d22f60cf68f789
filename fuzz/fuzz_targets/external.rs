//! From the generator's bytes to a verdict on the compiler that `HLSLSMITH_TARGET` names, as `--target` would.

#![no_main]

use hlslsmith_fuzz::{External, Generated};

libfuzzer_sys::fuzz_target!(|case: Generated<External>| hlslsmith_fuzz::run(|| case.must_pass()));
