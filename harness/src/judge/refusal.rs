//! What it means when a compiler refuses a case, or accepts one that it should refuse.

use hlslsmith_hlsl::case::Refused;
use hlslsmith_hlsl::source::Sources;

use super::JudgeError;
use super::hearing::Hearing;
use super::subject::Meaning;
use crate::signature;
use crate::target::{Ending, Job};
use crate::verdict::{Judgement, Verdict};

fn list(lines: &[u32]) -> String {
    lines.iter().map(u32::to_string).collect::<Vec<_>>().join(", ")
}

impl Hearing<'_> {
    pub fn expects_error(&self) -> bool {
        !self.header.error_lines.is_empty()
    }

    /// The verdict wherever only a crash or an invalid module would have counted: on a shader outside our language, or
    /// under a flag that the reference cannot follow.
    pub fn unjudged(&self, is_refused: bool) -> Option<Judgement> {
        match (&self.flags.unmodelled, &*self.meaning) {
            (Some(flag), _) => {
                let detail = format!("the reference cannot follow `{flag}`; only crashes and validity were judged");
                Some(Judgement { is_declined: is_refused, ..Judgement::new(Verdict::Unsupported, flag, detail) })
            }
            (None, Meaning::Foreign(judgement)) if is_refused => Some(judgement.clone()),
            (None, Meaning::Foreign(judgement)) => {
                let detail = format!("no crash and a valid module, but outside our language: {}", judgement.detail);
                Some(Judgement::new(Verdict::Unsupported, &judgement.signature, detail))
            }
            _ => None,
        }
    }

    pub fn lack(&self, what: &str) -> Judgement {
        let declined = || Judgement::declined(signature::message(what, self.subject.text()), what);
        self.unjudged(true).unwrap_or_else(declined)
    }

    /// A refusal `by_validator` comes from the compiler's own check of its module, and is no diagnostic.
    pub fn refusal(&self, output: &str, by_validator: bool) -> Result<Judgement, JudgeError> {
        let message = signature::one_line(signature::first_error(output));
        let lines = if by_validator { Vec::new() } else { signature::error_lines(output) };
        if !self.is_probe {
            self.judge.probes.check_flags(self.judge)?;
        }
        if let Some(judgement) = self.unjudged(true) {
            return Ok(judgement);
        } else if lines.iter().any(|line| self.header.error_lines.contains(line)) {
            return Ok(Judgement::new(Verdict::Pass, "", format!("refused, as expected: {message}")));
        } else if !by_validator && let Some(judgement) = self.excuse(&message)? {
            return Ok(judgement);
        }
        let Meaning::IllFormed(refused) = &*self.meaning else {
            let place = lines.first().map(|line| format!("line {line}: ")).unwrap_or_default();
            let signature = signature::message(signature::first_error(output), self.subject.text());
            return Ok(Judgement::new(Verdict::RejectsValid, signature, format!("{place}{message}")));
        };
        if self.is_refused_anyway(&message, &lines)? {
            let detail = format!("refused just the same without its mistake: {message}");
            return Ok(Judgement::new(Verdict::Unsupported, "refused for another reason", detail));
        }
        let never_locates = lines.is_empty() && !self.is_probe && !self.judge.probes.gives_locations(self.judge)?;
        let signature = if never_locates { "no error has a location".into() } else { planted(refused) };
        let given = if lines.is_empty() { "with no location".into() } else { format!("at line {}", lines[0]) };
        let detail = format!("refused {given}, not at {}: {message}", list(&self.header.error_lines));
        Ok(Judgement::new(Verdict::BadDiagnostic, signature, detail))
    }

    /// Whether the error in an ill-formed case is about something else than the mistake, which the compiler then never
    /// got to: the same error comes with the mistake's lines left blank.
    fn is_refused_anyway(&self, message: &str, lines: &[u32]) -> Result<bool, JudgeError> {
        if self.is_probe || !self.judge.probes.are_telling(self.judge)? {
            return Ok(false);
        }
        let (job, wrong) = (self.job(self.flags.level.unwrap_or(self.judge.levels[0])), &self.header.error_lines);
        let blanked = |text: &str, blank: &[u32]| -> String {
            text.lines()
                .zip(1..)
                .flat_map(|(line, number)| [if blank.contains(&number) { "" } else { line }, "\n"])
                .collect()
        };
        let is_mended = |blank: &&[u32]| {
            let mut sources = Sources::new(self.subject.name.clone(), blanked(self.subject.text(), blank));
            hlslsmith_hlsl::analyze(&mut sources, job.options).is_ok()
        };
        let mended = wrong.chunks(1).rev().chain([&wrong[..]]).find(is_mended);
        let Some(blank) = mended.or((!lines.is_empty()).then_some(wrong)) else { return Ok(false) };
        let again = self.run(&Job { source: &blanked(job.source, blank), ..job })?;
        let plain = |message| signature::message(message, job.source);
        Ok(matches!(again.ending, Ending::Refused | Ending::SelfInvalid(_))
            && plain(signature::first_error(&again.output)) == plain(message)
            && signature::error_lines(&again.output).first() == lines.first())
    }

    /// `unsupported`, if the target lacks something that the case uses.
    fn excuse(&self, message: &str) -> Result<Option<Judgement>, JudgeError> {
        let (judge, dialect) = (self.judge, self.judge.target.dialect());
        if !self.is_probe && !dialect.is_complete {
            if let Some(reason) = judge.probes.refuses_flags(judge, &self.header.flags)? {
                let flags = self.header.flags.join(" ");
                return Ok(Some(Judgement::declined(
                    &flags,
                    format!("{} does not take `{flags}`: {reason}", judge.kind()),
                )));
            }
            let lacking = judge.probes.lacking(judge, self.meaning.features())?;
            if let Some(first) = lacking.iter().next() {
                let detail = format!("{} lacks {lacking} ({}): {message}", judge.kind(), first.summary());
                return Ok(Some(Judgement { lacking, ..Judgement::declined(first.name(), detail) }));
            }
        }
        Ok(self.stated_limit(message))
    }

    /// `unsupported`, if the error `message` states one of the dialect's limits.
    pub fn stated_limit(&self, message: &str) -> Option<Judgement> {
        let limit = self.judge.target.dialect().limit_in(message, self.meaning.case().map(|case| &case.program))?;
        Some(Judgement::declined(limit, format!("{limit}: {message}")))
    }
}

fn planted(refused: &Refused) -> String {
    signature::planted_error(refused.rejection.errors[0].code)
}

pub(super) fn acceptance(refused: &Refused) -> Judgement {
    let error = &refused.rejection.errors[0];
    let detail =
        format!("compiled, though line {} should be refused: {}", list(&refused.header.error_lines), error.message);
    Judgement::new(Verdict::AcceptsInvalid, planted(refused), detail)
}
