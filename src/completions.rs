//! `hlslsmith completions`.

use clap::CommandFactory;
use clap_complete::Shell;

use crate::{Cli, Error, Status, terminal};

/// Print a completion script for a shell
#[derive(clap::Args)]
pub struct Args {
    shell: Shell,
}

pub fn run(args: Args) -> Result<Status, Error> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "hlslsmith", &mut script);
    terminal::print(String::from_utf8_lossy(&script))?;
    Ok(Status::Clean)
}
