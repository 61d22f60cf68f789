//! The groups of a folder, for a terminal, and what to type next.

use std::path::Path;

use hlslsmith_harness::report::{Catalogued, Listed, Member, State, Summary, one_line};
use hlslsmith_harness::store::Origin;
use hlslsmith_harness::system::shell::Shell;
use hlslsmith_harness::triage::Priority;

use crate::summary::counted;

/// At the end of a run, `top` says how many of the findings to show.
pub fn lines(summary: &Summary, folder: &Path, top: Option<usize>) -> Vec<String> {
    let count = |list: &[Listed], noun| counted(list.len() as u64, noun);
    let lists = [
        (count(&summary.disagreements, "disagreement") + " between tools, not counted", &summary.disagreements),
        (count(&summary.own_faults, "bug") + " in hlslsmith itself", &summary.own_faults),
        (count(&summary.fixed, "marked finding") + " that a later build has fixed", &summary.fixed),
    ];
    let mut lines = Vec::new();
    for (heading, list) in lists.into_iter().filter(|(_, list)| !list.is_empty()) {
        lines.extend([String::new(), format!("{heading}:")]);
        lines.extend(list.iter().flat_map(|it| listed(it, top.is_some())));
    }
    let agenda = summary.agenda();
    let Some(first) = agenda.first() else { return finished(lines, ["no findings".into()]) };
    let catalogued = agenda.iter().filter(|it| it.catalogue.is_some()).count();
    let catalogued = if catalogued > 0 { format!(", {catalogued} of them in our catalogue") } else { String::new() };
    lines.extend([String::new(), format!("{}{catalogued}:", count(&summary.findings, "finding"))]);
    for priority in Priority::ALL {
        let number = agenda.iter().filter(|it| it.priority == priority).count();
        lines.extend(
            (number > 0).then(|| format!("{number:>6} of priority {}: {}", priority.number(), priority.name())),
        );
    }
    lines.push(String::new());
    let shown = top.unwrap_or(usize::MAX).min(agenda.len());
    lines.extend(agenda[..shown].iter().copied().flat_map(|it| listed(it, top.is_some())));
    lines.extend((shown < agenda.len()).then(|| format!("  and {} more", agenda.len() - shown)));
    finished(lines, next_steps(folder, first, top.is_some()))
}

fn finished(lines: Vec<String>, last: impl IntoIterator<Item = String>) -> Vec<String> {
    lines.into_iter().chain(last).map(|line| one_line(&line)).collect()
}

fn next_steps(folder: &Path, first: &Listed, is_partial: bool) -> Vec<String> {
    let (folder, dir) = (Shell::HERE.line(&[folder.to_string_lossy()]), Shell::HERE.line(&[&first.dir]));
    let steps = [
        is_partial.then(|| (format!("triage {folder}"), "list them all")),
        Some((format!("report {folder}"), "write a page to search them and copy reports from")),
        first.has_lit.then(|| (format!("export {dir} --as lit"), "print the first as a regression test")),
        Some((format!("mark {dir} --filed URL"), "note that you have filed its report.md")),
    ];
    let steps = steps.into_iter().flatten().map(|(command, what)| format!("  hlslsmith {command}  # {what}"));
    [String::new(), "Next:".into()].into_iter().chain(steps).collect()
}

fn listed(finding: &Listed, tells_new: bool) -> Vec<String> {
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
        known(&finding.members[0]),
        (finding.state != State::Open).then(|| finding.state.name().into()),
        finding.url.clone(),
        (!finding.new && tells_new).then(|| "seen before".into()),
    ];
    let mut lines = vec![
        format!("  P{} {}", finding.priority.number(), finding.title),
        format!("      {}: {}", finding.verdict, finding.signature),
        format!("      {} ({})", finding.dir, Vec::from_iter(remarks.into_iter().flatten()).join(", ")),
    ];
    lines.extend(finding.catalogue.iter().map(catalogued));
    lines.extend(finding.reason.iter().map(|reason| format!("      likely one bug with these, since {reason}:")));
    for member in &finding.members[1..] {
        let known = known(member).map(|known| format!(", {known}")).unwrap_or_default();
        lines.push(format!("        {} ({}{known})", member.signature, member.dir));
    }
    lines
}

fn catalogued(bug: &Catalogued) -> String {
    let relation = if bug.is_only_like { "like" } else { "reported at" };
    let upstream = bug.upstream.map(|address| format!(", {relation} {address}")).unwrap_or_default();
    format!("      in our catalogue as {}{upstream}", bug.name)
}

fn known(member: &Member) -> Option<String> {
    member.known.then(|| member.link.as_ref().map_or("known".into(), |link| format!("known: {link}")))
}
