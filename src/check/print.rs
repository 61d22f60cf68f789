//! A line for each case and target, and the totals.

use std::collections::BTreeMap;

use hlslsmith_harness::config::KnownBug;
use hlslsmith_harness::model::{Evaluation, Verdict};
use hlslsmith_harness::probe::ProbedTarget;
use hlslsmith_harness::triage::Signature;
use serde_json::json;

use super::{Args, Input};
use crate::{Error, Status, terminal};

/// What one target made of one input.
pub struct Row<'a> {
    pub input: &'a Input,
    pub target: &'a ProbedTarget,
    pub evaluation: Evaluation,
    pub signature: Signature,
    pub baseline: Option<Evaluation>,
    pub known: Option<&'a KnownBug>,
}

impl Row<'_> {
    /// What has become of a stored finding, on a build of the compiler that it was found in.
    fn fate(&self) -> Option<&'static str> {
        self.input.finding.as_ref().filter(|finding| finding.kind == self.target.kind()).map(|_| match () {
            _ if self.is_cured() => "fixed",
            _ if self.is_same_bug() => "still failing",
            _ => "changed",
        })
    }

    fn json(&self) -> serde_json::Value {
        let evaluation = &self.evaluation;
        let mut object = json!({
            "file": self.input.path.to_string_lossy(),
            "target": self.target.name(),
            "verdict": evaluation.verdict(),
            "signature": self.signature.text,
            "detail": evaluation.detail,
        });
        let optional = [
            ("command", json!(Some(&evaluation.command).filter(|_| evaluation.verdict().is_finding()))),
            ("site", json!(self.signature.site.as_ref().map(ToString::to_string))),
            ("confirmation", json!(evaluation.confirmation.sentence())),
            ("component", json!(evaluation.blame.component)),
            ("pass", json!(evaluation.blame.pass)),
            ("finding", json!(self.fate())),
            ("known", json!(self.known.map(|bug| bug.link.as_deref().unwrap_or_default()))),
            ("baseline", json!(self.baseline.as_ref().map(|old| old.verdict()))),
            ("regression", json!(self.is_regression())),
        ];
        optional.into_iter().filter(|(_, value)| !value.is_null()).for_each(|(key, value)| object[key] = value);
        object
    }

    fn text(&self) -> String {
        let evaluation = &self.evaluation;
        let old = self
            .baseline
            .as_ref()
            .filter(|old| old.verdict() != Verdict::Pass || evaluation.verdict() != Verdict::Pass);
        let remarks = [
            self.fate().map(String::from),
            self.known
                .map(|bug| format!("known{}", bug.link.as_ref().map(|link| format!(": {link}")).unwrap_or_default())),
            old.map(|old| format!("{} on the baseline", old.verdict())),
        ];
        let remarks: String = remarks.into_iter().flatten().map(|remark| format!(" ({remark})")).collect();
        let mut text =
            format!("{}: {}: {}{remarks}", self.input.path.display(), self.target.name(), evaluation.verdict());
        if !evaluation.detail.is_empty() {
            text += &format!(": {}", evaluation.detail);
        }
        if evaluation.verdict().is_finding() {
            let blame: Vec<&str> = [&evaluation.blame.component, &evaluation.blame.pass]
                .into_iter()
                .flatten()
                .map(String::as_str)
                .collect();
            let facts = [
                ("signature", self.signature.text.clone()),
                ("site", self.signature.site.as_ref().map(ToString::to_string).unwrap_or_default()),
                ("command", evaluation.command.join(" ")),
                ("blame", blame.join(", ")),
                ("confirmed", evaluation.confirmation.sentence().unwrap_or_default().into()),
                ("note", evaluation.notes.join(" ")),
            ];
            text.extend(
                facts.iter().filter(|(_, fact)| !fact.is_empty()).map(|(label, fact)| format!("\n  {label}: {fact}")),
            );
        }
        text
    }
}

#[derive(Default)]
pub struct Tally {
    verdicts: BTreeMap<Verdict, usize>,
    fates: BTreeMap<&'static str, usize>,
    /// The target of a finding that was replayed on another.
    elsewhere: Option<String>,
    status: Option<Status>,
}

impl Tally {
    /// For a case that `is_alone`, the compiler's or our own diagnostics follow in full.
    pub fn print(&mut self, row: &Row<'_>, args: &Args, is_alone: bool) -> Result<(), Error> {
        *self.verdicts.entry(row.evaluation.verdict()).or_default() += 1;
        self.status = self.status.max(Some(row.status(args.bisect)));
        match (row.fate(), &row.input.finding) {
            (Some(fate), _) => *self.fates.entry(fate).or_default() += 1,
            (None, Some(finding)) if args.target.is_empty() => self.elsewhere = Some(finding.target.clone()),
            _ => {}
        }
        if args.json {
            return terminal::json(&row.json());
        }
        terminal::line(row.text())?;
        let output = row.evaluation.output.trim_end();
        if is_alone
            && !output.is_empty()
            && !matches!(row.evaluation.verdict(), Verdict::Pass | Verdict::Valid | Verdict::Unsupported)
        {
            terminal::note(output);
        }
        Ok(())
    }

    pub fn fail(&mut self, reason: impl std::fmt::Display) {
        terminal::error(reason);
        self.status = Some(Status::Failed);
    }

    pub fn finish(self) -> Status {
        if self.verdicts.values().sum::<usize>() > 1 {
            let verdicts = self.verdicts.iter().map(|(verdict, count)| format!("{count} {verdict}"));
            terminal::note(verdicts.collect::<Vec<_>>().join(", "));
        }
        if self.fates.values().sum::<usize>() > 1 {
            let fates = self.fates.iter().map(|(fate, count)| format!("{count} {fate}"));
            terminal::note(format_args!("findings: {}", fates.collect::<Vec<_>>().join(", ")));
        }
        if let Some(target) = self.elsewhere {
            terminal::note(format_args!(
                "note: this was the built-in compiler; `--target {target}` replays a finding where it was found"
            ));
        }
        self.status.unwrap_or(Status::Clean)
    }
}
