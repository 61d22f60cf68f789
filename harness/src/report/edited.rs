//! Whether a user has edited a report. Format 1 kept no digest of one, and its wording was not quite today's.

use std::collections::BTreeSet;

use super::markdown::markdown;
use super::text::{prose, span};
use crate::store::Finding;
use crate::system::shell::Shell;

/// Whether `report` has every note of `finding`, and no line but those that some release writes for it.
pub(super) fn is_unedited(finding: &Finding, case: &str, report: &str) -> bool {
    let (today, evidence) = (markdown(finding, case), &finding.evidence);
    let former = [
        format!("- {} version: {}", prose(&finding.kind), span(&finding.version)),
        format!("To run it and compare the results: {}", span(&evidence.replay)),
        Shell::of_host(&evidence.host).lines(&evidence.command),
        Shell::of_host(&evidence.host).line(evidence.validation.as_deref().unwrap_or_default()),
        "The compiler prints:".into(),
    ];
    let written: BTreeSet<&str> = today.lines().chain(former.iter().flat_map(|text| text.lines())).collect();
    let is_written = |(at, line): (usize, &str)| {
        written.contains(line)
            || at == 0 && line.ends_with(&format!(": {}", span(&finding.signature)))
            || pattern!(r"^\[Compiler Explorer\]\(\S+\)$").is_match(line)
    };
    report == today
        || finding.report_digest.is_none()
            && report.lines().enumerate().all(is_written)
            && evidence.notes.iter().all(|note| report.contains(&prose(note)))
}
