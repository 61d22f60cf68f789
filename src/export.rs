//! `hlslsmith export`.

use std::path::PathBuf;

use hlslsmith_harness::report::{ExportError, TestFormat, export};

use crate::{Error, Status, terminal};

/// Print a finding as a regression test, which fails on a compiler that has the bug
#[derive(clap::Args)]
pub struct Args {
    /// The finding's folder, or its id in ./findings
    #[arg(value_name = "FINDING")]
    finding: PathBuf,
    /// The kind of test
    #[arg(long = "as", value_name = "FORMAT")]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// For lit and FileCheck, as DXC and Clang have them
    Lit,
    /// For LLVM's offload-test-suite
    Offload,
}

pub fn run(args: Args) -> Result<Status, Error> {
    let format = match args.format {
        Format::Lit => TestFormat::Lit,
        Format::Offload => TestFormat::Offload,
    };
    match export(&args.finding, format) {
        Ok(test) => terminal::print(test).map(|()| Status::Clean),
        Err(ExportError::Store(error)) => Err(error.into()),
        Err(error) => Err(format!("cannot export `{}`: {error}", args.finding.display()).into()),
    }
}
