//! When two reduced cases with different signatures are taken for one bug.
//!
//! A signature that comes from a reduced case names the features left in it, and a reducer does not always get rid of
//! the same ones. So a case that needs all that another needs, and more, is filed as a variant of that other. A
//! signature that comes from a message can be finer than its bug too; there the judge names a family.

use hlslsmith_hlsl::features::{Feature, FeatureSet};

use super::{Evidence, Finding};
use crate::signature::PLUMBING;
use crate::verdict::Verdict;

/// Those of `features` that tell one bug from another.
pub(crate) fn key_features(features: FeatureSet) -> FeatureSet {
    features.difference(PLUMBING.into_iter().collect())
}

/// Reduction brings these in or cannot take them out, so two cases that have them share nothing by that.
const INCIDENTAL: [Feature; 7] = {
    use Feature::*;
    [AggregateCopy, SplatCast, Static, Truncation, Int64, Vertex, Pixel]
};

impl Finding {
    /// For a reduced crash or refusal, the pairs of unrelated features that its case needs together.
    pub(super) fn crossings(&self) -> Vec<[Feature; 2]> {
        let used = if self.reduced && matches!(self.verdict, Verdict::Crash | Verdict::RejectsValid) {
            self.used()
        } else {
            FeatureSet::default()
        };
        let mut telling = key_features(used).difference(INCIDENTAL.into_iter().collect());
        // The reducer writes out every alias that does not matter.
        if used.contains(Feature::Alias) || used.contains(Feature::Using) {
            telling.insert(Feature::Alias);
        }
        let implies = |one: Feature, other| FeatureSet::from_iter([one]).with_needs().contains(other);
        let pairs = telling.iter().flat_map(|one| telling.iter().map(move |other| [one, other]));
        pairs.filter(|&[one, other]| one < other && !implies(one, other) && !implies(other, one)).collect()
    }

    pub(super) fn key(&self) -> FeatureSet {
        key_features(self.needed())
    }

    /// Whether `other` is a variant of this finding. One that needs nothing but plumbing covers only its like, since
    /// it would otherwise cover everything. A larger case may be too much for the blame, which then tells nothing.
    pub(super) fn covers(&self, other: &Finding) -> bool {
        if self.family.is_some() {
            let heading = |it: &Finding| (it.kind.clone(), it.verdict, it.standing, it.family.clone());
            return heading(self) == heading(other);
        }
        let is_told_apart = |finding: &Finding| finding.class.is_some() && !finding.is_catch_all();
        let (ours, theirs) = (self.key(), other.key());
        is_told_apart(self)
            && is_told_apart(other)
            && self.kin() == other.kin()
            && (other.evidence.component.is_none() || self.evidence.component == other.evidence.component)
            && ours.difference(theirs).is_empty()
            && ours.is_empty() == theirs.is_empty()
    }

    fn kin(&self) -> impl PartialEq {
        let Evidence { pass, level, .. } = &self.evidence;
        (&self.kind, self.verdict, self.standing, &self.class, pass, level)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wrong_code(needs: &[&str], component: Option<&str>) -> Finding {
        let needs: Vec<String> = needs.iter().map(|&name| name.into()).collect();
        let mut finding = Finding::new("dxc", Verdict::WrongCode, &format!("values differ with {}", needs.join(", ")));
        finding.evidence.component = component.map(String::from);
        Finding { class: Some("values differ".into()), reduced: true, features: needs.clone(), needs, ..finding }
    }

    #[test]
    fn a_larger_case_is_a_variant_unless_it_blames_another_component() {
        let small = wrong_code(&["texel-part"], Some("front end"));
        let covers = |component| small.covers(&wrong_code(&["texel-part", "resource-parameter"], component));
        assert_eq!([Some("front end"), None, Some("SPIRV-Tools")].map(covers), [true, true, false]);
    }
}
