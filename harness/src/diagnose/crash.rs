//! Understands the reports of assertions, sanitizers and internal errors.

use std::collections::BTreeSet;

use super::message::without_numbers;
use super::{Output, Phrases, any_match, generalised};
use crate::model::{Cause, Crash, Frame, Site, Termination, one_line};
use crate::system::backtrace::{self, function_name};

/// Characters that are kept of an assertion's condition.
const CONDITION_LENGTH: usize = 140;

/// What the C, C++ and Rust libraries print.
pub(super) const COMMON: Phrases = Phrases {
    assertions: &[
        // glibc
        r"(?:(?<file>[^\s:]+):(?<line>\d+): (?:(?<function>.*): )?)?Assertion [`'‘](?<condition>(?s:.*?))['’] failed",
        // macOS, musl and Windows
        r"Assertion failed: \((?<condition>(?s:.*?))\), function (?<function>.+?), file (?<file>.+?), line (?<line>\d+)",
        r"Assertion failed: (?<condition>.*) \((?<file>\S+): (?<function>\S+): (?<line>\d+)\)",
        r"Assertion failed: (?<condition>(?s:.*?)), file (?<file>.+?), line (?<line>\d+)",
    ],
    internal_errors: &[
        r"panicked at [^\n]*\n.*",
        r"terminate called .+(?:\n\s*what\(\): .+)?",
        // A debugger puts `<internal error>` for a value that it cannot read.
        r"(?i)(?:^|[^<\w])(?<gist>internal (?:compiler )?error\b.*)",
        r"\w*(?:cast|Cast)<\w+>\(\) argument of incompatible type.*",
        r"(?i)\bassert(?:ion)? fail(?:ed|ure)\b.*",
        r"(?:double free|free\(\)|malloc\(\)|corrupted) .*|\*\*\* stack smashing detected",
    ],
    caught: &["(?i)access violation|segmentation fault|argument of incompatible type"],
    ..Phrases::NONE
};

impl Output<'_> {
    pub fn has_sanitizer_report(&self) -> bool {
        (self.own_words.contains("Sanitizer") || self.own_words.contains("runtime error")) && self.sanitizer().is_some()
    }

    /// Whether a compiler that ended with an ordinary exit status says that it crashed.
    pub fn reports_crash(&self) -> bool {
        self.reports_failed_check() || self.internal_error().is_some() || self.has_last_words()
    }

    pub fn reports_failed_check(&self) -> bool {
        self.has_sanitizer_report() || self.assertion().is_some()
    }

    fn has_last_words(&self) -> bool {
        [&self.vocabulary.last_words, &self.vocabulary.handler]
            .iter()
            .any(|phrases| any_match(phrases, &self.own_words))
    }

    /// The stack that the compiler printed itself.
    pub fn frames(&self) -> Vec<Frame> {
        backtrace::read(&self.diagnostics)
    }

    /// The optimisation pass that was running, if the compiler says.
    pub fn running_pass(&self) -> Option<String> {
        let found = self.vocabulary.running_pass.iter().find_map(|form| form.captures_iter(&self.own_words).last())?;
        Some(found[1].trim().into())
    }

    /// `stack` comes from this output or from a debugger.
    pub fn crash(&self, termination: &Termination, stack: &[Frame]) -> Crash {
        let checked = || self.sanitizer().map(|kind| (Cause::Sanitizer(kind), None)).or_else(|| self.assertion());
        let (cause, site) = match termination {
            Termination::MemoryCap => (Cause::MemoryCap, None),
            _ => checked().unwrap_or_else(|| self.unchecked(termination)),
        };
        Crash { frames: top(stack, cause.telling_frames()), cause, site }
    }

    fn unchecked(&self, termination: &Termination) -> (Cause, Option<Site>) {
        let quiet = |text: &str| {
            let without = |text: String, (noise, by): &(regex::Regex, &str)| noise.replace(&text, *by).into_owned();
            generalised(&self.vocabulary.noise.iter().fold(text.into(), without), self.shader)
        };
        let how = match self.internal_error().map(|text| (quiet(text), text)) {
            Some((text, _)) if any_match(&self.vocabulary.caught, &text) => text,
            Some((text, whole)) => {
                let place = pattern!(r"([\w.+-]+\.(?:rs|cpp|cc|cxx|c|hpp|h))[:(](\d+)").captures(whole);
                return (Cause::InternalError(text), place.and_then(|found| site(&found[1], &found[2])));
            }
            None if any_match(&self.vocabulary.handler, &self.own_words) => "crash".into(),
            None => termination.to_string(),
        };
        (Cause::Fault { how, pass: self.running_pass() }, None)
    }

    fn sanitizer(&self) -> Option<String> {
        let report =
            pattern!(r"(?:ERROR|WARNING): (\w+Sanitizer): ([\w -]+?)(?: on | \(|:|$|\n)").captures(&self.own_words);
        report.map(|found| format!("{}: {}", &found[1], without_numbers(&found[2]))).or_else(|| {
            let undefined = pattern!(r"([\w.+-]+\.(?:c|cc|cpp|cxx|h|hpp|inc)):\d+:\d+: runtime error: (.+)");
            let found = undefined.captures(&self.own_words)?;
            Some(format!("UndefinedBehaviorSanitizer: {} in {}", generalised(&found[2], ""), &found[1]))
        })
    }

    /// The condition is the compiler's own source text, so it is kept as it is.
    fn assertion(&self) -> Option<(Cause, Option<Site>)> {
        let found = self.vocabulary.assertions.iter().find_map(|form| form.captures(&self.own_words))?;
        let part = |name| found.name(name).map_or("", |part| part.as_str());
        let file = part("file").rsplit(['/', '\\']).next().unwrap_or_default();
        let function = function_name(part("function"));
        let is_unreachable = found.name("unreachable").is_some();
        let place = match found.name("function") {
            // Without a function, the C library's form has never named its file in a signature.
            None if !is_unreachable && !found[0].starts_with("Assertion failed") => String::new(),
            _ if function.is_empty() || function == "operator" => file.into(),
            _ => function,
        };
        let is_in_header = !place.is_empty() && (file.ends_with(".h") || file.ends_with(".hpp"));
        let short = |text: String| one_line(&text).chars().take(CONDITION_LENGTH).collect();
        let cause = match is_unreachable {
            true => Cause::Unreachable { message: short(generalised(part("condition"), "")), place, is_in_header },
            false => Cause::Assertion { condition: short(without_addresses(part("condition"))), place, is_in_header },
        };
        Some((cause, site(file, part("line"))))
    }

    fn internal_error(&self) -> Option<&str> {
        let found = self.vocabulary.internal_errors.iter().find_map(|form| form.captures(&self.own_words))?;
        found.name("gist").or(found.get(0)).map(|text| text.as_str())
    }
}

fn site(file: &str, line: &str) -> Option<Site> {
    Some(Site { file: file.into(), line: line.parse().ok()? })
}

/// Constants in a condition are small. Anything else that looks like a number was put in at run time.
fn without_addresses(condition: &str) -> String {
    pattern!(r"\b0x[0-9a-fA-F]{5,}\b|%\w+|\b\d{3,}\b").replace_all(condition, "N").into_owned()
}

/// The innermost frames, or for a runaway recursion, which may stop anywhere in its cycle, the functions that recur.
fn top(stack: &[Frame], count: usize) -> Vec<Frame> {
    let recurs = |frame: &&Frame| stack.iter().filter(|other| other == frame).count() >= 8;
    let cycle: BTreeSet<&Frame> = stack.iter().filter(recurs).collect();
    let is_runaway = stack.iter().filter(recurs).count() * 10 >= stack.len() * 8 && !cycle.is_empty();
    let mut frames: Vec<&Frame> = if is_runaway { cycle.into_iter().collect() } else { stack.iter().collect() };
    frames.dedup();
    frames.into_iter().take(count).cloned().collect()
}
