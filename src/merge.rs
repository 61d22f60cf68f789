//! `hlslsmith merge`.

use std::path::PathBuf;

use hlslsmith_harness::campaign::merge;
use hlslsmith_harness::config::Config;

use crate::{Error, Status, summary};

/// Join the findings folders of several shards or campaigns
///
/// What --out already holds is kept, and a folder that is merged twice counts once.
#[derive(clap::Args)]
pub struct Args {
    /// The folders to read
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<PathBuf>,
    /// The folder to add them to
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The configuration, for its known bugs [default: the nearest hlslsmith.toml]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    #[command(flatten)]
    output: summary::Args,
}

pub fn run(args: Args) -> Result<Status, Error> {
    let config = Config::load(args.config.as_deref())?;
    args.output.print(&merge(&args.folders, &args.out, &config)?, &args.out)
}
