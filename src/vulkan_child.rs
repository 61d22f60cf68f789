//! The hidden subcommand in which a Vulkan driver runs, so that its crash costs only a child process.

use std::path::PathBuf;

use crate::{Error, Status};

#[derive(clap::Args)]
pub struct Args {
    /// Holds the request, and gets the reply
    folder: PathBuf,
}

pub fn run(args: Args) -> Result<Status, Error> {
    hlslsmith_harness::system::vulkan::serve(&args.folder)?;
    Ok(Status::Clean)
}
