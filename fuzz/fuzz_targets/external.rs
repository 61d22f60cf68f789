//! From the generator's bytes to a verdict on the compiler that `HLSLSMITH_TARGET` names, as `--target` would.

#![no_main]

use std::sync::atomic::{AtomicU8, Ordering};

use hlslsmith_fuzz::{External, Generated};

/// libFuzzer clears this section before each run, and counts it as coverage beside our own. A compiler with more edges
/// shares counters.
#[cfg_attr(target_os = "linux", unsafe(link_section = "__libfuzzer_extra_counters"))]
static COUNTERS: [AtomicU8; 1 << 21] = [const { AtomicU8::new(0) }; _];

libfuzzer_sys::fuzz_target!(|case: Generated<External>| {
    let edges = hlslsmith_fuzz::run(|| case.must_pass());
    edges.numbers().for_each(|edge| COUNTERS[edge % COUNTERS.len()].store(1, Ordering::Relaxed));
});
