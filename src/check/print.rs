//! A line for each case and target.

use hlslsmith_harness::config::KnownBug;
use hlslsmith_harness::model::{Evaluation, Verdict};
use hlslsmith_harness::probe::ProbedTarget;
use hlslsmith_harness::triage::Signature;
use serde_json::json;

use super::Input;

/// What one target made of one input.
pub struct Row<'a> {
    pub input: &'a Input,
    /// Where the input is compiled in several ways, what tells this one from the others.
    pub way: Option<String>,
    pub target: &'a ProbedTarget,
    pub evaluation: Evaluation,
    pub signature: Signature,
    pub baseline: Option<Evaluation>,
    pub known: Option<&'a KnownBug>,
}

impl Row<'_> {
    /// What has become of a stored finding, on a build of the compiler that it was found in.
    pub fn fate(&self) -> Option<&'static str> {
        self.input.finding.as_ref().filter(|finding| finding.kind == self.target.kind()).map(|_| match () {
            _ if self.is_cured() => "fixed",
            _ if self.is_same_bug() => "still failing",
            _ => "changed",
        })
    }

    /// The inputs that it fails on, where they are not the file's own.
    fn header(&self) -> Option<String> {
        self.evaluation.header.as_ref().filter(|_| self.evaluation.verdict().is_finding()).map(ToString::to_string)
    }

    pub fn json(&self) -> serde_json::Value {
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
            ("way", json!(self.way)),
            ("header", json!(self.header())),
            ("finding", json!(self.fate())),
            ("known", json!(self.known.map(|bug| bug.link.as_deref().unwrap_or_default()))),
            ("baseline", json!(self.baseline.as_ref().map(|old| old.verdict()))),
            ("regression", json!(self.is_regression())),
        ];
        optional.into_iter().filter(|(_, value)| !value.is_null()).for_each(|(key, value)| object[key] = value);
        object
    }

    pub fn name(&self) -> String {
        let way = self.way.as_ref().map(|way| format!(" ({way})")).unwrap_or_default();
        format!("{}{way}", self.input.path.display())
    }

    pub fn text(&self) -> String {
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
        let mut text = format!("{}: {}: {}{remarks}", self.name(), self.target.name(), evaluation.verdict());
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
            text.extend(self.header().map(|header| format!("\n  it fails with this header:\n{}", header.trim_end())));
        }
        text
    }
}
