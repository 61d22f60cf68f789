//! The end of `fuzz` and `merge`: the summary, for people or as JSON, and the exit status.

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

use hlslsmith_harness::model::Verdict;
use hlslsmith_harness::report::{Listed, Member, Summary, TurnedDown, one_line, overview};
use hlslsmith_harness::store::Origin;

use crate::{Error, Status, terminal};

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
    pub fn print(&self, summary: &Summary) -> Result<Status, Error> {
        summary.warnings.iter().for_each(|warning| terminal::warning(one_line(warning)));
        if self.json { terminal::json(summary) } else { terminal::line(text(summary)) }?;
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

fn text(summary: &Summary) -> String {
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
    lines.extend(summary.lines_on_sources().into_iter().chain(summary.lines_on_features_off()));

    if !summary.steering.is_empty() {
        lines.extend([String::new(), "Turned down, to get past the bugs that were met most:".into()]);
        lines.extend(summary.steering.iter().map(turned_down));
    }
    let lists = [
        (
            counted(summary.disagreements.len() as u64, "disagreement") + " between tools, not counted",
            &summary.disagreements,
        ),
        (counted(summary.own_faults.len() as u64, "bug") + " in hlslsmith itself", &summary.own_faults),
        (counted(summary.findings.len() as u64, "finding"), &summary.findings),
    ];
    for (heading, list) in lists.into_iter().filter(|(_, list)| !list.is_empty()) {
        lines.extend([String::new(), format!("{heading}:")]);
        lines.extend(list.iter().flat_map(listed));
    }
    lines.extend(summary.findings.is_empty().then(|| "no findings".into()));
    lines.iter().map(|line| one_line(line)).collect::<Vec<_>>().join("\n")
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
    let why = if ids.is_empty() { "its probe fails".into() } else { format!("it leads to {}", ids.join(", ")) };
    format!("  {} to {:.0}% on {}: {why}", row.feature, row.weight * 100.0, row.target)
}

fn listed(finding: &Listed) -> Vec<String> {
    let remarks = [
        Some(counted(finding.hits, "hit")),
        (finding.origin == Origin::Probe).then(|| "probes only".into()),
        finding.flaw.map(|form| format!("{} shader", form.name())),
        finding.lineage.as_ref().and_then(|lineage| match finding.origin {
            Origin::Mutated => Some(format!("a mutant of {}", lineage.seed)),
            Origin::Seed => Some(format!("the seed {} has it", lineage.seed)),
            _ => None,
        }),
        (!finding.reduced && finding.verdict.is_finding()).then(|| "not reduced".into()),
        (!finding.new).then(|| "seen before".into()),
        known(&finding.members[0]),
    ];
    let remarks: Vec<String> = remarks.into_iter().flatten().collect();
    let mut lines = vec![
        format!("  {}: {}", finding.verdict, finding.signature),
        format!("      {} ({})", finding.dir, remarks.join(", ")),
    ];
    lines.extend(finding.reason.iter().map(|reason| format!("      likely one bug with these, since {reason}:")));
    for member in &finding.members[1..] {
        let known = known(member).map(|known| format!(", {known}")).unwrap_or_default();
        lines.push(format!("        {} ({}{known})", member.signature, member.dir));
    }
    lines
}

fn known(member: &Member) -> Option<String> {
    member.known.then(|| member.link.as_ref().map_or("known".into(), |link| format!("known: {link}")))
}
