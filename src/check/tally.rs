//! Prints each row as it comes, and at the end what they add up to.

use std::collections::BTreeMap;

use hlslsmith_harness::model::Verdict;
use hlslsmith_harness::report::one_line;
use indicatif::{ProgressBar, ProgressStyle};

use super::Args;
use super::print::Row;
use crate::{Error, Status, terminal};

/// For each verdict.
const MOST_REASONS: usize = 12;

#[derive(Default)]
pub struct Tally {
    /// With how often each reason why something was not compared came up.
    verdicts: BTreeMap<Verdict, (usize, BTreeMap<String, usize>)>,
    fates: BTreeMap<&'static str, usize>,
    regressions: Vec<String>,
    /// Files that have no entry point.
    pub included: usize,
    /// The target of a finding that was replayed on another.
    elsewhere: Option<String>,
    status: Option<Status>,
    pub bar: Option<ProgressBar>,
}

impl Tally {
    pub fn start(&mut self, files: usize) {
        let style =
            || ProgressStyle::with_template("{bar:30} {pos}/{len} files, {eta} left").expect("the template is valid");
        self.bar =
            (files > 1 && terminal::is_interactive()).then(|| ProgressBar::new(files as u64).with_style(style()));
    }

    fn above_bar<T>(&self, print: impl Fn() -> T) -> T {
        self.bar.as_ref().map_or_else(&print, |bar| bar.suspend(&print))
    }

    /// For a case that `is_alone`, the compiler's or our own diagnostics follow in full.
    pub fn print(&mut self, row: &Row<'_>, args: &Args, is_alone: bool) -> Result<(), Error> {
        let (evaluation, verdict) = (&row.evaluation, row.evaluation.verdict());
        let (count, reasons) = self.verdicts.entry(verdict).or_default();
        let reason = match (evaluation.outcome.reason(), &evaluation.gap) {
            ("", Some(gap)) => format!("in part not compared: {gap}"),
            (reason, _) => one_line(reason),
        };
        *count += 1;
        if !reason.is_empty() {
            *reasons.entry(reason).or_default() += 1;
        }
        self.status = self.status.max(Some(row.status(args.bisect)));
        self.regressions.extend((row.is_regression() == Some(true)).then(|| format!("{}: {verdict}", row.name())));
        match (row.fate(), &row.input.finding) {
            (Some(fate), _) => *self.fates.entry(fate).or_default() += 1,
            (None, Some(finding)) if args.target.is_empty() => self.elsewhere = Some(finding.target.clone()),
            _ => {}
        }
        self.above_bar(|| if args.json { terminal::json(&row.json()) } else { terminal::line(row.text()) })?;
        let output = evaluation.output.trim_end();
        if is_alone
            && !args.json
            && !output.is_empty()
            && !matches!(verdict, Verdict::Pass | Verdict::Valid | Verdict::Unsupported)
        {
            terminal::note(output);
        }
        Ok(())
    }

    pub fn fail(&mut self, reason: impl std::fmt::Display) {
        self.above_bar(|| terminal::error(&reason));
        self.status = Some(Status::Failed);
    }

    fn table(&self) {
        for (verdict, (count, reasons)) in &self.verdicts {
            terminal::note(format_args!("{count:>6} {verdict}"));
            let mut reasons = Vec::from_iter(reasons);
            reasons.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
            let others: usize = reasons.drain(MOST_REASONS.min(reasons.len())..).map(|(_, count)| count).sum();
            reasons.iter().for_each(|(reason, count)| terminal::note(format_args!("{count:>12} {reason}")));
            if others > 0 {
                terminal::note(format_args!("{others:>12} for other reasons"));
            }
        }
    }

    pub fn finish(self) -> Status {
        self.bar.iter().for_each(ProgressBar::finish_and_clear);
        if self.verdicts.values().map(|(count, _)| count).sum::<usize>() > 1 {
            self.table();
            if !self.regressions.is_empty() {
                terminal::note(format_args!("worse than on the baseline:\n  {}", self.regressions.join("\n  ")));
            }
        }
        if self.included > 0 {
            terminal::note(format_args!("{:>6} left out, having no entry point", self.included));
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
        self.status.unwrap_or(if self.included > 0 { Status::Failed } else { Status::Clean })
    }
}
