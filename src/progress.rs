//! A running campaign on standard error: a line that redraws itself on a terminal, and plain lines elsewhere.

use std::time::{Duration, Instant};

use hlslsmith_harness::campaign::{Event, Length, Progress};
use hlslsmith_harness::model::Standing;
use hlslsmith_harness::report::one_line;
use indicatif::{ProgressBar, ProgressStyle};

use crate::{summary, terminal};

/// Plain lines come after the first of these intervals, and ever more rarely, up to the second.
const PLAIN_INTERVALS: [Duration; 2] = [Duration::from_secs(2), Duration::from_secs(60)];
const BAR_STEPS: u64 = 1000;

pub struct Display {
    length: Length,
    bar: Option<ProgressBar>,
    last_line: Instant,
    interval: Duration,
}

impl Display {
    pub fn new(length: Length) -> Display {
        Display { length, bar: None, last_line: Instant::now(), interval: PLAIN_INTERVALS[0] }
    }

    pub fn show(&mut self, event: Event) {
        match event {
            Event::Probing { target, version } if version.is_empty() => self.line(&format!("target {target}")),
            Event::Probing { target, version } => self.line(&format!("target {target}: {version}")),
            Event::Warning(text) => self.line(&format!("warning: {text}")),
            Event::Started { seed, done } => {
                let resumed =
                    if done > 0 { format!(", going on after the {done} cases in the folder") } else { "".into() };
                self.line(&format!("seed {seed}{resumed}"));
                self.bar = terminal::is_interactive().then(bar);
                self.last_line = Instant::now();
            }
            Event::Found { standing, target, verdict, signature } => self.line(&match standing {
                Standing::Bug => format!("found {verdict} in {target}: {signature}"),
                Standing::Disagreement => format!("tools disagree on {target}: {signature}"),
                Standing::OwnFault => format!("a bug in hlslsmith, {verdict}: {signature}"),
            }),
            Event::Rebuilt(target) => self.line(&format!("{target} was rebuilt; going on with the new build")),
            Event::Progress(progress) => self.progress(&progress),
        }
    }

    fn line(&self, text: &str) {
        let print = || terminal::note(one_line(text));
        self.bar.as_ref().map_or_else(print, |bar| bar.suspend(print));
    }

    fn progress(&mut self, progress: &Progress) {
        let share = match self.length {
            Length::Cases(_) => progress.cases as f64 / progress.total.unwrap_or(0).max(1) as f64,
            Length::Time(time) => (progress.seconds / time.as_secs_f64()).min(1.0),
        };
        if let Some(bar) = &self.bar {
            bar.set_position((share * BAR_STEPS as f64) as u64);
            bar.set_message(text(progress));
        } else if self.last_line.elapsed() >= self.interval {
            terminal::note(format_args!("{:3.0}% {}", share * 100.0, text(progress)));
            (self.last_line, self.interval) = (Instant::now(), (self.interval * 3 / 2).min(PLAIN_INTERVALS[1]));
        }
    }
}

impl Drop for Display {
    fn drop(&mut self) {
        self.bar.iter().for_each(ProgressBar::finish_and_clear);
    }
}

fn bar() -> ProgressBar {
    let template = if terminal::colour() { "{bar:10.cyan} {wide_msg}" } else { "{bar:10} {wide_msg}" };
    ProgressBar::new(BAR_STEPS).with_style(ProgressStyle::with_template(template).expect("the templates are valid"))
}

fn text(progress: &Progress) -> String {
    let reducing = if progress.reducing > 0 { format!(", reducing {}", progress.reducing) } else { String::new() };
    let edges = progress.edges.map(|edges| format!(" | {}", summary::counted(edges, "edge"))).unwrap_or_default();
    format!(
        "{}{edges} | {}{reducing} | {}",
        summary::pace(progress.cases, progress.seconds),
        summary::counted(progress.findings as u64, "finding"),
        summary::verdicts(progress.verdicts.iter().copied()),
    )
}
