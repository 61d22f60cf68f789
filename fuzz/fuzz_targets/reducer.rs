//! A generated case into the reducer, which must keep its promises.

#![no_main]

use hlslsmith_fuzz::{Builtin, Generated};

libfuzzer_sys::fuzz_target!(|case: Generated<Builtin>| hlslsmith_fuzz::run(|| case.must_reduce_soundly()));
