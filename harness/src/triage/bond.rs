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
    Operation,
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
    let shared = Vec::from_iter(head.cures().filter(|cure| other.cures().any(|it| it.is_like(cure))));
    let bond = |ground, reason| Some(Bond { ground, reason });
    let replacing = |cures: &[&Repair]| {
        format!(
            "a plain equivalent of {} ends each failure",
            Vec::from_iter(cures.iter().map(|it| it.noun())).join(", or of ")
        )
    };
    let has_all_of = |one: &Clues| shared.len() >= one.cures().count();
    let ending = |one, two| telling_cure(one, two, !shared.is_empty());
    if let Some(telling) = ending(head, other).or_else(|| ending(other, head)) {
        return bond(Ground::Cure, replacing(&[telling]));
    } else if let Some(one) = [(head, other), (other, head)].into_iter().find_map(|(a, b)| explains(a, b).then_some(a))
    {
        let nouns = Vec::from_iter(one.cures().map(Repair::noun));
        return bond(Ground::Cure, format!("each needs {}", nouns.join(" and ")));
    } else if !shared.is_empty() && overlap >= Some(SAME_EDGES) {
        return bond(Ground::Edges, format!("they reach the same code, and {}", replacing(&shared)));
    }
    if let Some(operations) = shared_operations(head, other, !shared.is_empty()) {
        return bond(Ground::Operation, format!("each is right once its module does without {operations}"));
    }
    let likeness = head.symptom.likeness().filter(|likeness| other.symptom.likeness() == Some(likeness))?;
    if let Symptom::Place(_) = head.symptom {
        let have_other_cures = shared.is_empty() && head.cures().next().and(other.cures().next()).is_some();
        return bond(Ground::Symptom, format!("they {likeness}")).filter(|_| !have_other_cures);
    }
    // The head's case is the plainest that is known, so another with the same bug has what cures it best.
    if head.cures().next().is_some_and(|cure| does_not_need(other, cure)) || head.pass != other.pass {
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
        (Symptom::Mark { .. }, _) if head.class.is_some() && head.level != other.level => None,
        (Symptom::Mark { exact, .. }, _) if head.symptom == other.symptom => match head.is_reduced {
            true => needing(exact).filter(|_| ours.covers(theirs)),
            false => bond(Ground::Symptom, format!("they {exact}")),
        },
        (Symptom::Mark { .. }, _) => {
            let is_same = (ours.key, &ours.words.flags) == (theirs.key, &theirs.words.flags);
            needing(likeness)
                .filter(|_| is_same && ours.count() > 0 || ours.key.iter().count() > 1 && ours.covers(theirs))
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

/// A compiler may come to one wrong instruction from many constructs. These are the instructions that one record needs,
/// if the other needs them too and neither has a cure that says more. Among several, most are innocent, so that counts only
/// for records that are cured alike.
fn shared_operations(head: &Clues, other: &Clues, is_cured_alike: bool) -> Option<String> {
    let (ours, theirs) = (&head.experiments.as_ref()?.operations, &other.experiments.as_ref()?.operations);
    let shared = Vec::from_iter(ours.intersection(theirs).map(String::as_str));
    let is_enough = if is_cured_alike { shared.len() == ours.len().min(theirs.len()) } else { ours.len() == 1 };
    let has_better_cure = head.cures().chain(other.cures()).any(|cure| cure.is_telling);
    (is_enough && !shared.is_empty() && !has_better_cure).then(|| shared.join(", "))
}

/// Two broad cures, one of a type and one of the way to a value, say as much as a telling one. This is whether `one` has
/// such cures, and each of them ends the failure of `other` too, if only to bare a second bug.
fn explains(one: &Clues, other: &Clues) -> bool {
    let ends_it = |cure: &Repair| other.endings().any(|repair| repair.is_like(cure));
    one.cures().any(|cure| cure.is_of_type) && one.cures().any(|cure| !cure.is_of_type) && one.cures().all(ends_it)
}

/// One of `one` whose repair cures `other` too. It is enough that it bares a second bug there, if that record has no telling
/// cure of its own, and the two share a broad one.
fn telling_cure<'a>(one: &'a Clues, other: &Clues, shares_a_cure: bool) -> Option<&'a Repair> {
    let may_shift = shares_a_cure && !other.cures().any(|own| own.is_telling);
    let ends_it = |repair: &&Repair| repair.effect == Effect::Cures || repair.effect == Effect::Shifts && may_shift;
    let ending = other.experiments.as_ref()?.repairs.iter().filter(ends_it).filter(|repair| repair.is_telling);
    one.cures().find(|cure| cure.is_telling && ending.clone().any(|repair| repair.is_like(cure)))
}

/// Whether the experiments on a record show that it fails without the construct of `cure`.
fn does_not_need(clues: &Clues, cure: &Repair) -> bool {
    let may_need = |repair: &Repair| repair.is_like(cure) && repair.effect != Effect::Persists;
    clues.experiments.as_ref().is_some_and(|experiments| !experiments.repairs.iter().any(may_need))
}
