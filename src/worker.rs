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
