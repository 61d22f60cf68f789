//! Reads the errors of compilers and validators.

use super::message::without_numbers;
use super::{Output, any_match, generalised};
use crate::model::{LINE_LENGTH, Refusal, SHADER, one_line};

impl Output<'_> {
    /// Each error, without its place and its label.
    fn errors(&self) -> impl Iterator<Item = regex::Match<'_>> {
        let labelled =
            pattern!(r"(?m)^(?:ERROR: (?:\S+:\d+: )?|(?:.*[:)] ?)??(?:fatal )?error(?: ?\[?[A-Z]?\d+\]?)?: )(.+)$");
        labelled.captures_iter(&self.diagnostics).filter_map(|found| found.get(1))
    }

    /// Whether the errors are those of the compiler's own validator.
    pub(super) fn fails_validation(&self) -> bool {
        self.errors().next().is_some_and(|first| any_match(&self.vocabulary.failed_validation, first.as_str().trim()))
    }

    /// The first error that says what is wrong, and all that follows it.
    fn first_error(&self) -> (&str, &str) {
        let specific = self.errors().nth(1).filter(|_| self.fails_validation());
        let Some(error) = specific.or_else(|| self.errors().next()) else {
            return self
                .diagnostics
                .trim_start()
                .split_once('\n')
                .map_or(("no message", ""), |(first, rest)| (first.trim(), rest));
        };
        (error.as_str().trim(), &self.diagnostics[error.end()..])
    }

    pub fn refusal(&self) -> Refusal {
        let ((first, rest), is_by_validator) = (self.first_error(), self.reports_invalid_module());
        let announced = || {
            let next = self.errors().nth(1).map(|error| error.as_str());
            next.or_else(|| rest.lines().find(|line| !line.trim().is_empty()))
        };
        // The words beside the marks under the first excerpt.
        let label = || Some(pattern!(r"(?m)^ *\| *\^+ (.+)$").captures(self.whole)?.get(1)?.as_str());
        let elaboration = if any_match(&self.vocabulary.headings, first) { announced() } else { label() };
        Refusal {
            message: one_line(first),
            pattern: if is_by_validator { self.validator_message() } else { generalised(first, self.shader) },
            specific: one_line(&without_numbers(&format!("{first} {}", elaboration.unwrap_or_default()))),
            lines: if is_by_validator { Vec::new() } else { self.error_lines() },
            is_by_validator,
        }
    }

    /// Whether the first error is only a warning, which a flag has made fatal.
    pub fn is_promoted_warning(&self) -> bool {
        pattern!(r"\[-Werror[,=\]]").is_match(self.first_error().0)
    }

    /// Warnings, and the notes that follow them, do not count.
    fn error_lines(&self) -> Vec<u32> {
        let place = pattern!(&format!(r"{}(?::|\()(\d+)", regex::escape(SHADER)));
        let severity = pattern!(r"(?i)(?:^|[:)] ?)(?:fatal )?(warning|error)\b");
        let mut is_warning = false;
        let mut lines = Vec::new();
        for line in self.diagnostics.lines() {
            is_warning = severity.captures(line).map_or(is_warning, |found| found[1].eq_ignore_ascii_case("warning"));
            lines.extend(
                place.captures_iter(line).filter(|_| !is_warning).filter_map(|found| found[1].parse::<u32>().ok()),
            );
        }
        lines
    }

    /// What `spirv-val`, or a compiler that quotes it, says is wrong: the message, and the opcode on the next line.
    pub fn validator_message(&self) -> String {
        let (first, rest) = self.first_error();
        let mut leads = self.vocabulary.invalid_module.iter().chain([pattern!(r"^line \d+")]);
        let quoted = leads
            .find_map(|lead| first[lead.find(first).filter(|found| found.start() == 0)?.end()..].strip_prefix(": "));
        let rule = generalised(&pattern!(r"\[VUID-\w+-([\w-]+)\]|<id> ?").replace_all(quoted.unwrap_or(first), ""), "");
        match pattern!(r"(?m)^\s+(?:%\S+ = )?(Op[A-Z]\w+)").captures(rest) {
            Some(opcode) => format!("{}: {}", rule.chars().take(LINE_LENGTH / 2).collect::<String>(), &opcode[1]),
            None => rule,
        }
    }
}

/// The instruction that `spirv-val` complains of, counted from 0. It calls it a line, and counts from 1.
pub(crate) fn instruction_index(output: &str) -> Option<usize> {
    pattern!(r"^error: line (\d+):").captures(output)?[1].parse::<usize>().ok()?.checked_sub(1)
}
