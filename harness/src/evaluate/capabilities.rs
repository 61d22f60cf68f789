//! Weighs a refusal against what the target is known to lack.

use hlslsmith_hlsl::features::{Feature, FeatureSet};
use hlslsmith_hlsl::source::Sources;

use super::prepared::PreparedCase;
use crate::model::{Error, Evaluation, Excuse, Failure, Outcome, Refusal};
use crate::target::{Ending, Job, read_output};

/// As far as they bear on one case. A target that fails on the plainest shader has none.
#[derive(Debug)]
pub(crate) struct Capabilities {
    /// Why it refuses the header's flags, whatever the shader is.
    pub refused_flags: Option<String>,
    /// The features of the case that it refuses in their plainest use, with the pattern of that refusal.
    pub lacking: Vec<(Feature, String)>,
    /// It says where a plain syntax error is.
    pub gives_locations: bool,
}

impl Capabilities {
    /// Whether they can change `evaluation`. A target that compiled the case at another level lacks nothing in it.
    pub fn bear_on(evaluation: &Evaluation) -> bool {
        matches!(evaluation.failure(), Some(Failure::RejectsValid(_) | Failure::BadDiagnostic(_)))
            && !evaluation.has_valid_module
    }
}

impl PreparedCase<'_> {
    pub fn weigh(&self, mut evaluation: Evaluation, capabilities: &Capabilities) -> Result<Evaluation, Error> {
        let Some(refusal) = evaluation.refusal.clone() else { return Ok(evaluation) };
        let (kind, message) = (self.evaluator.kind(), &refusal.message);
        let lacking: FeatureSet = capabilities.lacking.iter().map(|(feature, _)| *feature).collect();
        let is_diagnostic = !refusal.is_by_validator;
        if let Some(reason) = capabilities.refused_flags.as_ref().filter(|_| is_diagnostic) {
            let flags = self.header.flags.join(" ");
            evaluation.detail = format!("{kind} does not take `{flags}`: {reason}");
            evaluation.outcome = Outcome::excused(Excuse::Dialect, flags);
        } else if let Some(first) = lacking.iter().next().filter(|_| is_diagnostic) {
            evaluation.detail = format!("{kind} lacks {lacking} ({}): {message}", first.summary());
            match capabilities.lacking.iter().any(|(_, pattern)| *pattern == refusal.pattern) {
                true => evaluation.outcome = Outcome::excused(Excuse::Lacks(lacking), first.name()),
                false => evaluation.excuse(Excuse::Lacks(lacking), first.name()),
            }
        } else if matches!(evaluation.failure(), Some(Failure::BadDiagnostic(_))) {
            if self.is_refused_anyway(&refusal)? {
                evaluation.detail = format!("refused just the same without its mistake: {message}");
                evaluation.outcome = Outcome::excused(Excuse::Undecided, "refused for another reason");
            } else if refusal.lines.is_empty() && !capabilities.gives_locations {
                evaluation.outcome = Outcome::Failed(Failure::BadDiagnostic(None));
            }
        }
        Ok(evaluation)
    }

    /// Whether the error in an ill-formed case is about something else than the mistake, which the compiler then never
    /// got to: the same error comes with the mistake's lines left blank.
    fn is_refused_anyway(&self, refusal: &Refusal) -> Result<bool, Error> {
        let (job, wrong) = (self.job(self.levels()[0]), &self.header.error_lines);
        let blanked = |text: &str, blank: &[u32]| -> String {
            text.lines()
                .zip(1..)
                .flat_map(|(line, number)| [if blank.contains(&number) { "" } else { line }, "\n"])
                .collect()
        };
        let is_mended = |blank: &&[u32]| {
            let mut sources = Sources::new(self.case.name(), blanked(self.case.text(), blank));
            hlslsmith_hlsl::analyze(&mut sources, job.options).is_ok()
        };
        let mended = wrong.chunks(1).rev().chain([&wrong[..]]).find(is_mended);
        let Some(blank) = mended.or((!refusal.lines.is_empty()).then_some(wrong)) else { return Ok(false) };
        let again = self.run(&Job { source: &blanked(job.source, blank), ..job })?;
        let other = read_output(&again.output, self.case.text()).refusal();
        Ok(matches!(again.ending, Ending::Refused | Ending::SelfInvalid(_))
            && other.pattern == refusal.pattern
            && other.lines.first() == refusal.lines.first())
    }
}
