//! `hlslsmith triage`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use hlslsmith_harness::campaign::{Review, ReviewEvent, Reviewed, review};
use hlslsmith_harness::config::Config;
use hlslsmith_harness::report::one_line;
use indicatif::ProgressBar;

use crate::summary::counted;
use crate::{Error, Status, listing, terminal};

/// Group the findings of a folder by cause, and list the groups by priority
#[derive(clap::Args)]
pub struct Args {
    /// The findings folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// A compiler to run: on the cases that have had no experiments, and to see which bugs it has fixed [repeatable]
    #[arg(long, value_name = "T")]
    target: Vec<String>,
    /// A flag for the compiler, in the place of each finding's own [repeatable]
    #[arg(long, value_name = "F", allow_hyphen_values = true, requires = "target")]
    flag: Vec<String>,
    /// Cases to work on at once [default: the cores]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// The configuration [default: the nearest hlslsmith.toml]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Print a JSON object for each stored case
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Status, Error> {
    let bar =
        if terminal::is_interactive() && !args.target.is_empty() { ProgressBar::new(0) } else { ProgressBar::hidden() };
    let reviewed = review(&Review {
        folder: &args.folder,
        targets: &args.target,
        flags: Some(&args.flag[..]).filter(|flags| !flags.is_empty()),
        jobs: args.jobs.or(std::thread::available_parallelism().ok()).map_or(1, usize::from),
        config: &Config::load(args.config.as_deref())?,
        stop: terminal::interrupted(),
        observe: &|event| match event {
            ReviewEvent::Planned(count) => bar.inc_length(count as u64),
            ReviewEvent::Tried => bar.inc(1),
        },
    });
    bar.finish_and_clear();
    let Reviewed { summary, rows, untried } = reviewed?;
    summary.warnings.iter().for_each(|warning| terminal::warning(one_line(warning)));
    if args.json {
        rows.iter().try_for_each(terminal::json)?;
    } else {
        terminal::line(listing::lines(&summary, &args.folder, None).join("\n").trim_start())?;
    }
    if untried > 0 && args.target.is_empty() {
        let cases = counted(untried as u64, "case");
        terminal::note(format_args!(
            "no repair was tried on {cases}; with --target, more may be found to share a cause"
        ));
    }
    Ok(if summary.damaged > 0 { Status::Failed } else { Status::Clean })
}
