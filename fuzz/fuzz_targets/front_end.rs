//! Raw text into the front end, and what that accepts into the interpreter and the compiler.

#![no_main]

use hlslsmith_fuzz::Text;

libfuzzer_sys::fuzz_target!(|text: Text| hlslsmith_fuzz::run(|| text.must_be_handled()));
