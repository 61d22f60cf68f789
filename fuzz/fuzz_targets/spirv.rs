//! Raw words into the validator and the executor.

#![no_main]

use hlslsmith_fuzz::Module;

libfuzzer_sys::fuzz_target!(|module: Module| hlslsmith_fuzz::run(|| module.must_be_handled()));
