//! `hlslsmith mark`.

use std::path::PathBuf;

use hlslsmith_harness::campaign::mark;
use hlslsmith_harness::store::Decision;

use crate::summary::counted;
use crate::{Error, Status, terminal};

/// Record that a finding's group was filed, or is ignored
///
/// The mark goes through `merge` and later campaigns. It changes no exit status: `[[known]]` in hlslsmith.toml does that.
#[derive(clap::Args)]
pub struct Args {
    /// The folder of any member of the group, or its id in ./findings
    #[arg(value_name = "FINDING")]
    finding: PathBuf,
    #[command(flatten)]
    choice: Choice,
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
struct Choice {
    /// It was filed at this address
    #[arg(long, value_name = "URL", value_parser = address)]
    filed: Option<String>,
    /// Nobody will file it
    #[arg(long)]
    ignored: bool,
    /// Take the mark away
    #[arg(long)]
    open: bool,
}

fn address(text: &str) -> Result<String, &'static str> {
    let rest = text.trim().strip_prefix("https://").or(text.trim().strip_prefix("http://"));
    let is_address =
        rest.is_some_and(|rest| !rest.is_empty() && !rest.contains(|c: char| c.is_whitespace() || c.is_control()));
    if is_address {
        Ok(text.trim().into())
    } else {
        Err("an address starts with https:// or http://, and has no spaces")
    }
}

pub fn run(args: Args) -> Result<Status, Error> {
    let (state, decision) = match args.choice {
        Choice { filed: Some(url), .. } => ("filed", Decision::Filed { url }),
        Choice { ignored: true, .. } => ("ignored", Decision::Ignored),
        Choice { .. } => ("open", Decision::Open),
    };
    let marked = mark(&args.finding, decision)?;
    terminal::line(format_args!("{state}: {} ({})", marked.title, counted(marked.members as u64, "case")))?;
    Ok(Status::Clean)
}
