//! A summary in Markdown, for the page of a CI job.

use super::text::{inert, prose, span};
use super::{Listed, State, Summary};

/// GitHub shows no summary at all if it is very long.
const MOST_ROWS: usize = 200;

pub fn overview(summary: &Summary) -> String {
    let verdicts: Vec<String> =
        summary.verdicts.iter().map(|(verdict, count)| format!("{count} `{verdict}`")).collect();
    let new = summary.findings.iter().filter(|finding| finding.new && !finding.known).count();
    let mut paragraphs = vec![
        format!("## hlslsmith: {} findings, {new} new", summary.findings.len()),
        format!("{} cases in {:.0} s: {}.", summary.cases, summary.seconds, verdicts.join(", ")),
    ];
    paragraphs.extend(
        summary.lines_on_sources().into_iter().chain(summary.lines_on_features_off()).map(|line| prose(&line) + "."),
    );
    let lists = [
        ("Findings", &summary.findings),
        ("Fixed", &summary.fixed),
        ("Disagreements between tools", &summary.disagreements),
        ("Bugs in hlslsmith", &summary.own_faults),
    ];
    for (heading, list) in lists.into_iter().filter(|(_, list)| !list.is_empty()) {
        paragraphs.push(format!("### {heading}"));
        paragraphs.push(table(list));
    }
    paragraphs.extend(summary.warnings.iter().map(|warning| format!("**Warning:** {}", prose(warning))));
    inert(&paragraphs.join("\n\n")) + "\n"
}

fn table(list: &[Listed]) -> String {
    let mut list: Vec<&Listed> = list.iter().collect();
    list.sort_by_key(|finding| (finding.known, finding.state, !finding.new));
    let mut rows =
        vec!["| state | target | verdict | priority | finding | hits | id |\n|---|---|---|--:|---|--:|---|".to_owned()];
    for finding in list.iter().take(MOST_ROWS) {
        let state = match (finding.known, finding.new) {
            _ if finding.state != State::Open => {
                format!("{} {}", finding.state.name(), prose(finding.url.as_deref().unwrap_or("")))
            }
            (true, _) => format!("known {}", prose(finding.link.as_deref().unwrap_or(""))),
            (false, true) => "**new**".into(),
            (false, false) => "seen before".into(),
        };
        let cell = |text: &str| span(text).replace('|', r"\|");
        let target = cell(finding.target.split('=').next().unwrap_or_default());
        let others = finding.members[1..].iter().map(|member| format!("<br>with {}", cell(&member.signature)));
        let flaw = finding.flaw.map(|form| format!(" ({})", form.name())).unwrap_or_default();
        let (signature, id) =
            (cell(&finding.signature) + &flaw + &others.collect::<String>(), cell(&finding.id.to_string()));
        let (title, priority) =
            (prose(&finding.title).replace(r"\|", "|").replace('|', r"\|"), finding.priority.number());
        rows.push(format!(
            "| {state} | {target} | {} | {priority} | {title}<br>{signature} | {} | {id} |",
            finding.verdict, finding.hits
        ));
    }
    rows.extend((list.len() > MOST_ROWS).then(|| format!("| and {} more | | | | | | |", list.len() - MOST_ROWS)));
    rows.join("\n")
}
