//! `hlslsmith report`.

use std::path::PathBuf;

use hlslsmith_harness::config::Config;
use hlslsmith_harness::report::write_page;

use crate::{Error, Status, terminal};

/// Write one self-contained HTML page about a findings folder, and print its path
#[derive(clap::Args)]
pub struct Args {
    /// The findings folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Where to write the page [default: DIR/index.html]
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
    /// The configuration, for its known bugs [default: the nearest hlslsmith.toml]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<Status, Error> {
    let config = Config::load(args.config.as_deref())?;
    let page = args.out.unwrap_or_else(|| args.folder.join("index.html"));
    let summary = write_page(&args.folder, &page, &config)?;
    summary.warnings.iter().for_each(terminal::warning);
    terminal::line(page.display())?;
    Ok(if summary.damaged > 0 { Status::Failed } else { Status::Clean })
}
