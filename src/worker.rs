//! The hidden subcommand that keeps a tool's library loaded, and answers its parent's questions.

use std::path::PathBuf;

use crate::{Error, Status};

#[derive(clap::Args)]
pub struct Args {
    /// The shared library
    library: PathBuf,
}

pub fn run(args: Args) -> Result<Status, Error> {
    hlslsmith_harness::system::worker::serve(&args.library)?;
    Ok(Status::Clean)
}

/// A library that is built with SanitizerCoverage announces its counters when it is loaded. The parent finds them
/// without that, so the callbacks do nothing. They are in assembly because link-time optimisation hides a function that
/// no Rust code calls.
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
#[allow(unsafe_code, reason = "a C++ library calls these symbols")]
mod callbacks {
    std::arch::global_asm!(
        ".text",
        ".weak __sanitizer_cov_8bit_counters_init, __sanitizer_cov_pcs_init",
        "__sanitizer_cov_8bit_counters_init:",
        "__sanitizer_cov_pcs_init:",
        "ret",
    );
}
