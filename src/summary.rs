//! The end of `fuzz` and `merge`: the summary, for people or as JSON, and the exit status.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use hlslsmith_harness::model::Verdict;
use hlslsmith_harness::report::{Listed, Summary, TurnedDown, one_line, overview};

use crate::{Error, Status, listing, terminal};

/// How many findings the summary shows.
const TOP: usize = 10;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// Exit with 1 only for findings that --out did not hold before
    #[arg(long)]
    only_new: bool,
    /// Append the summary to this file as Markdown, such as $GITHUB_STEP_SUMMARY
    #[arg(long, value_name = "FILE")]
    summary: Option<PathBuf>,
    /// Print the summary as one JSON object
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn print(&self, summary: &Summary, folder: &Path) -> Result<Status, Error> {
        summary.warnings.iter().for_each(|warning| terminal::warning(one_line(warning)));
        if self.json { terminal::json(summary) } else { terminal::line(text(summary, folder)) }?;
        if let Some(path) = &self.summary {
            let file = File::options().create(true).append(true).open(path);
            file.and_then(|mut file| file.write_all(overview(summary).as_bytes()))
                .map_err(|error| format!("cannot write `{}`: {error}", path.display()))?;
        }
        Ok(self.status(summary))
    }

    fn status(&self, summary: &Summary) -> Status {
        let counts = |listed: &Listed| !listed.known && (listed.new || !self.only_new);
        if summary.damaged > 0 {
            terminal::error(format_args!("{} could not be read", counted(summary.damaged as u64, "stored finding")));
            Status::Failed
        } else if summary.own_faults.iter().any(counts) {
            terminal::error("hlslsmith generated cases that are undefined or ill-formed; please report them to us");
            Status::Failed
        } else if summary.findings.iter().any(counts) {
            Status::Found
        } else if summary.tested_nothing() {
            terminal::error(
                "every case was unsupported or refused, so nothing was tested; `hlslsmith doctor` may tell why",
            );
            Status::Failed
        } else {
            Status::Clean
        }
    }
}

/// `1 finding`, `2 findings`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn pace(cases: u64, seconds: f64) -> String {
    let rate = cases as f64 / seconds.max(0.001);
    let time = match seconds as u64 {
        0..60 => format!("{seconds:.1}s"),
        whole => humantime::format_duration(std::time::Duration::from_secs(whole)).to_string(),
    };
    format!("{} in {time}, {rate:.*}/s", counted(cases, "case"), usize::from(rate < 100.0))
}

pub fn verdicts(counts: impl Iterator<Item = (Verdict, u64)>) -> String {
    counts.map(|(verdict, count)| format!("{count} {verdict}")).collect::<Vec<_>>().join(", ")
}

fn text(summary: &Summary, folder: &Path) -> String {
    let seed = summary.seed.map_or_else(String::new, |seed| format!(", seed {seed}"));
    let mut lines = vec![format!("{}{seed}", pace(summary.cases, summary.seconds))];
    lines.extend((summary.cases > 0).then(|| verdicts(summary.verdicts.clone().into_iter())));
    let mut reasons: Vec<_> = summary.unsupported.iter().collect();
    reasons.sort_by_key(|(_, count)| std::cmp::Reverse(**count));
    lines.extend(reasons.iter().take(3).map(|(reason, count)| format!("  {count} unsupported: {reason}")));
    lines.extend(
        (summary.inherited > 0).then(|| format!("  {} also in the baseline", counted(summary.inherited, "failure"))),
    );
    lines.extend(
        (summary.waiting > 0).then(|| format!("  {} still to be reduced", counted(summary.waiting, "failure"))),
    );
    if summary.repeat_compiles > 0 {
        let runs = summary.compiles + summary.reduction_compiles;
        lines.push(format!(
            "{} of the compiler's {runs} runs went to bugs that had been found",
            summary.repeat_compiles
        ));
    }
    lines.extend(summary.lines_on_sources().into_iter().chain(summary.lines_on_features_off()));

    if !summary.steering.is_empty() {
        lines.extend([String::new(), "Turned down, to get past the bugs that were met most:".into()]);
        let (causes, features): (Vec<_>, Vec<_>) = summary.steering.iter().partition(|row| row.skipped.is_some());
        lines.extend(avoided(causes).into_iter().chain(features.into_iter().map(turned_down)));
    }
    lines.extend(listing::lines(summary, folder, Some(TOP)));
    lines.iter().map(|line| one_line(line)).collect::<Vec<_>>().join("\n")
}

/// The causes that kept most cases from the compiler, and the sum of the rest.
fn avoided(mut rows: Vec<&TurnedDown>) -> Vec<String> {
    const NAMED: usize = 3;
    rows.sort_by_key(|row| std::cmp::Reverse(row.skipped));
    let rest = rows.split_off(rows.len().min(NAMED));
    let line = |row: &TurnedDown| {
        let what = if row.feature == TurnedDown::CAUSE { "code".into() } else { format!("the use of {}", row.feature) };
        let bug = row.findings.first().map_or("an earlier finding".into(), ToString::to_string);
        format!("  {what} that leads to {bug} on {}: {} cases passed over", row.target, row.skipped.unwrap_or(0))
    };
    let skipped: u64 = rest.iter().filter_map(|row| row.skipped).sum();
    let others =
        (!rest.is_empty()).then(|| format!("  the causes of {} more: {skipped} cases passed over", rest.len()));
    rows.into_iter().map(line).chain(others).collect()
}

fn turned_down(row: &TurnedDown) -> String {
    if row.feature == TurnedDown::SIZE {
        return format!(
            "  the size of cases to {:.0}% on {}: too many of the larger ones fail",
            row.weight * 100.0,
            row.target
        );
    }
    let ids: Vec<String> = row.findings.iter().map(ToString::to_string).collect();
    let why = if ids.is_empty() {
        "its probe or an earlier campaign failed on it".into()
    } else {
        format!("it leads to {}", ids.join(", "))
    };
    format!("  {} to {:.0}% on {}: {why}", row.feature, row.weight * 100.0, row.target)
}
