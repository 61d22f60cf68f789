//! The one test of whether two shaders fail in the same way.

use crate::model::{Evaluation, Failure, Outcome, Symptom};

/// Whether `candidate` shows what `known` does. A failure counts whether it is excused or not, as long as that is so
/// for both, or the candidate has lost its excuse.
pub fn fails_alike(known: &Evaluation, candidate: &Evaluation) -> bool {
    let error = |evaluation: &Evaluation, part: fn(&crate::model::Refusal) -> &String| {
        evaluation.refusal.as_ref().map(part).cloned()
    };
    if let Outcome::Refused { .. } = known.outcome {
        return candidate.verdict() == known.verdict()
            && error(candidate, |it| &it.specific) == error(known, |it| &it.specific);
    }
    let Some(failure) = known.suspected_failure() else { return false };
    // A failure that no driver would show, or that needs a repair, makes a poorer report.
    let is_as_plain = (candidate.symptom != Symptom::UndefinedZero || known.symptom == Symptom::UndefinedZero)
        && (!candidate.is_repaired || known.is_repaired);
    // If what stands in the place of a proper diagnostic changed, it could be about another bug.
    let says_the_same = !matches!(failure, Failure::BadDiagnostic(_))
        || error(candidate, |it| &it.pattern) == error(known, |it| &it.pattern);
    let shown = if known.failure().is_some() { candidate.failure() } else { candidate.suspected_failure() };
    shown == Some(failure) && is_as_plain && says_the_same
}
