//! Whether two records show one bug, and on what grounds. In doubt they do not.

use super::{Clues, Repair, Symptom};
use crate::model::Verdict;
use crate::reduce::Effect;

/// Of the edges that either of two cases reaches beyond its repair, both must reach this share for that to join them.
const SAME_EDGES: f64 = 0.8;

/// The weightiest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Ground {
    Signature,
    Cure,
    Edges,
    Symptom,
    Ingredients,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Bond {
    pub ground: Ground,
    /// A clause about the two.
    pub reason: String,
}

/// For two records of one kind of target and one standing, of which `head` has no more ingredients than `other`.
pub(super) fn between(head: &Clues, other: &Clues) -> Option<Bond> {
    let differ = |ours: &Option<String>, theirs: &Option<String>| ours.is_some() && theirs.is_some() && ours != theirs;
    let overlap =
        head.experiments.as_ref().zip(other.experiments.as_ref()).and_then(|(a, b)| a.edges.overlap(&b.edges));
    let is_unknown = |clues: &Clues| clues.is_catch_all() && clues.experiments.is_none();
    let is_ruled_out = is_unknown(head)
        || is_unknown(other)
        || !may_share_a_cause(head, other)
        || differ(&head.component, &other.component)
        || overlap == Some(0.0);
    if is_ruled_out {
        return None;
    }
    let shared: Vec<&Repair> = head.cures().filter(|cure| other.cures().any(|it| it.is_like(cure))).collect();
    let bond = |ground, reason| Some(Bond { ground, reason });
    let replacing = |cures: &[&Repair]| {
        format!(
            "a plain equivalent of {} cures each",
            Vec::from_iter(cures.iter().map(|it| it.noun())).join(", or of ")
        )
    };
    let has_all_of = |one: &Clues| shared.len() >= one.cures().count();
    let has_both_aspects = shared.iter().any(|it| it.is_of_type) && shared.iter().any(|it| !it.is_of_type);
    if let Some(telling) = shared.iter().find(|cure| cure.is_telling) {
        return bond(Ground::Cure, replacing(&[telling]));
    } else if has_both_aspects && (has_all_of(head) || has_all_of(other)) {
        return bond(Ground::Cure, replacing(&shared));
    } else if !shared.is_empty() && overlap >= Some(SAME_EDGES) {
        return bond(Ground::Edges, format!("they reach the same code, and {}", replacing(&shared)));
    }
    let likeness = head.symptom.likeness().filter(|likeness| other.symptom.likeness() == Some(likeness))?;
    if let Symptom::Place(_) = head.symptom {
        let have_other_cures = shared.is_empty() && head.cures().next().and(other.cures().next()).is_some();
        return bond(Ground::Symptom, format!("they {likeness}")).filter(|_| !have_other_cures);
    }
    // The head's case is the plainest that is known, so another with the same bug has all that it needs.
    if head.cures().any(|cure| does_not_need(other, cure)) || head.pass != other.pass {
        return None;
    }
    let is_cured_alike = !shared.is_empty() && has_all_of(head);
    let (ours, theirs) = (&head.ingredients, &other.ingredients);
    let needing = |likeness: &str| bond(Ground::Ingredients, format!("they {likeness}, and all need {}", ours.list()));
    match (&head.symptom, &other.symptom) {
        (Symptom::Mark { .. }, _) | (Symptom::Layout, _)
            if is_cured_alike && ours.words.flags.is_subset(&theirs.words.flags) =>
        {
            bond(Ground::Symptom, format!("they {likeness}, and {}", replacing(&shared)))
        }
        (Symptom::Mark { exact, .. }, _) if head.symptom == other.symptom => {
            needing(exact).filter(|_| ours.covers(theirs))
        }
        (Symptom::Mark { .. }, _) => {
            let is_same = (ours.key, &ours.words.flags) == (theirs.key, &theirs.words.flags);
            needing(likeness).filter(|_| is_same && ours.count() > 0)
        }
        _ if is_cured_alike && ours.key.is_empty() => {
            bond(Ground::Symptom, format!("they {likeness}, and {}", replacing(&shared)))
        }
        _ => {
            // Only a cure says that a wrong layout and a wrong value may be one thing.
            let is_same_class = head.class.is_some() && (head.verdict, &head.level) == (other.verdict, &other.level);
            let is_alike = is_same_class || head.cures().next().is_some();
            needing(likeness).filter(|_| is_alike && ours.covers(theirs))
        }
    }
}

/// One bug in generating code may crash, spoil the module or change a value. It does not also lose a decoration, or let a
/// mistake through.
fn may_share_a_cause(one: &Clues, other: &Clues) -> bool {
    let is_of_its_own_kind = |clues: &Clues| {
        matches!(clues.verdict, Verdict::AcceptsInvalid | Verdict::BadDiagnostic | Verdict::WrongInterface)
    };
    !is_of_its_own_kind(one) && !is_of_its_own_kind(other) || one.symptom == other.symptom
}

/// Whether the experiments on a record show that it fails without the construct of `cure`.
fn does_not_need(clues: &Clues, cure: &Repair) -> bool {
    let may_need = |repair: &Repair| repair.is_like(cure) && repair.effect != Effect::Persists;
    clues.experiments.as_ref().is_some_and(|experiments| !experiments.repairs.iter().any(may_need))
}
