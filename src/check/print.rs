//! A line for each case and target, and the totals.

use std::collections::BTreeMap;

use hlslsmith_harness::config::KnownBug;
use hlslsmith_harness::judge::Judge;
use hlslsmith_harness::verdict::{Confirmation, Judgement, Verdict};
use serde_json::json;

use super::{Args, Input};
use crate::{Error, Status, terminal};

/// What one target made of one input.
pub struct Row<'a> {
    pub input: &'a Input,
    pub judge: &'a Judge,
    pub judgement: Judgement,
    pub baseline: Option<Judgement>,
    pub known: Option<&'a KnownBug>,
}

impl Row<'_> {
    /// What has become of a stored finding, on a build of the compiler that it was found in.
    fn fate(&self) -> Option<&'static str> {
        self.input.finding.as_ref().filter(|finding| finding.kind == self.judge.kind()).map(|_| {
            match self.judgement.verdict {
                Verdict::Pass => "fixed",
                _ if self.is_same_bug() => "still failing",
                _ => "changed",
            }
        })
    }

    fn confirmation(&self) -> Option<&str> {
        match &self.judgement.confirmation {
            Confirmation::Confirmed(sentence) | Confirmation::Disputed(sentence) => Some(sentence),
            _ => None,
        }
    }

    fn json(&self) -> serde_json::Value {
        let judgement = &self.judgement;
        let mut object = json!({
            "file": self.input.path.to_string_lossy(),
            "target": self.judge.name(),
            "verdict": judgement.verdict,
            "signature": judgement.signature,
            "detail": judgement.detail,
        });
        let optional = [
            ("command", json!(Some(&judgement.command).filter(|_| judgement.verdict.is_finding()))),
            ("confirmation", json!(self.confirmation())),
            ("component", json!(judgement.blame.component)),
            ("pass", json!(judgement.blame.pass)),
            ("finding", json!(self.fate())),
            ("known", json!(self.known.map(|bug| bug.link.as_deref().unwrap_or_default()))),
            ("baseline", json!(self.baseline.as_ref().map(|old| old.verdict))),
            ("regression", json!(self.is_regression())),
        ];
        optional.into_iter().filter(|(_, value)| !value.is_null()).for_each(|(key, value)| object[key] = value);
        object
    }

    fn text(&self) -> String {
        let judgement = &self.judgement;
        let old =
            self.baseline.as_ref().filter(|old| old.verdict != Verdict::Pass || judgement.verdict != Verdict::Pass);
        let remarks = [
            self.fate().map(String::from),
            self.known
                .map(|bug| format!("known{}", bug.link.as_ref().map(|link| format!(": {link}")).unwrap_or_default())),
            old.map(|old| format!("{} on the baseline", old.verdict)),
        ];
        let remarks: String = remarks.into_iter().flatten().map(|remark| format!(" ({remark})")).collect();
        let mut text = format!("{}: {}: {}{remarks}", self.input.path.display(), self.judge.name(), judgement.verdict);
        if !judgement.detail.is_empty() {
            text += &format!(": {}", judgement.detail);
        }
        if judgement.verdict.is_finding() {
            let blame: Vec<&str> =
                [&judgement.blame.component, &judgement.blame.pass].into_iter().flatten().map(String::as_str).collect();
            let facts = [
                ("signature", judgement.signature.clone()),
                ("command", judgement.command.join(" ")),
                ("blame", blame.join(", ")),
                ("confirmed", self.confirmation().unwrap_or_default().into()),
                ("note", judgement.notes.join(" ")),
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
        *self.verdicts.entry(row.judgement.verdict).or_default() += 1;
        self.status = self.status.max(Some(row.status(args.bisect)));
        match (row.fate(), &row.input.finding) {
            (Some(fate), _) => *self.fates.entry(fate).or_default() += 1,
            (None, Some(finding)) if args.target.is_empty() => self.elsewhere = Some(finding.target.clone()),
            _ => {}
        }
        if args.json {
            return terminal::line(row.json());
        }
        terminal::line(row.text())?;
        let output = row.judgement.output.trim_end();
        if is_alone && !output.is_empty() && !matches!(row.judgement.verdict, Verdict::Pass | Verdict::Unsupported) {
            terminal::note(output);
        }
        Ok(())
    }

    pub fn fail(&mut self, reason: &str) {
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
