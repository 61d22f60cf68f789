//! When two reduced cases with different signatures are taken for one bug.
//!
//! A signature that comes from a reduced case names the features left in it, and a reducer does not always get rid of
//! the same ones. So a case that needs all that another needs, and more, is filed as a variant of that other. A
//! signature that comes from a message can be finer than its bug too; there the judge names a family.

use hlslsmith_hlsl::features::FeatureSet;

use super::{Evidence, Finding};
use crate::signature::PLUMBING;

/// Those of `features` that tell one bug from another.
pub(crate) fn key_features(features: FeatureSet) -> FeatureSet {
    features.difference(PLUMBING.into_iter().collect())
}

impl Finding {
    pub(super) fn key(&self) -> FeatureSet {
        key_features(self.needed())
    }

    /// Whether `other` is a variant of this finding. One that needs nothing but plumbing covers only its like, since
    /// it would otherwise cover everything.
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
            && ours.difference(theirs).is_empty()
            && ours.is_empty() == theirs.is_empty()
    }

    fn kin(&self) -> impl PartialEq {
        let Evidence { component, pass, level, .. } = &self.evidence;
        (&self.kind, self.verdict, self.standing, &self.class, component, pass, level)
    }
}
