//! Takes test cases to verdicts on real compilers, and failures to reduced, grouped and reported findings.
//!
//! The modules are layers, and each imports only from those before it here. A test holds them to that.

/// A regular expression that is compiled once.
macro_rules! pattern {
    ($text:expr) => {{
        static PATTERN: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($text).expect("a valid pattern"));
        &*PATTERN
    }};
}

pub mod model;

pub mod system;

pub mod diagnose;

pub mod target;

pub mod config;

pub mod oracle;

pub mod evaluate;

pub mod probe;

pub mod reduce;

pub mod triage;

pub mod store;

pub mod report;

pub mod campaign;
