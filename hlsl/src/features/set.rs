//! Sets of features, with a bit for each row of the table.

use std::fmt;

use super::table::FEATURES;
use super::{Feature, format_1};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FeatureSet([u64; Feature::COUNT.div_ceil(64)]);

impl FeatureSet {
    pub const EMPTY: FeatureSet = FeatureSet([0; _]);

    pub const fn of(mut features: &[Feature]) -> FeatureSet {
        let mut set = FeatureSet::EMPTY;
        while let [first, rest @ ..] = features {
            set.insert(*first);
            features = rest;
        }
        set
    }

    /// The features that existed when findings had format 1. Signatures stored in that format name no others.
    pub const fn of_format_1() -> FeatureSet {
        format_1::FEATURES
    }

    pub const fn contains(self, feature: Feature) -> bool {
        self.0[feature as usize / 64] >> (feature as usize % 64) & 1 == 1
    }

    pub const fn insert(&mut self, feature: Feature) {
        self.insert_if(feature, true);
    }

    const fn insert_if(&mut self, feature: Feature, is_wanted: bool) {
        self.0[feature as usize / 64] |= (is_wanted as u64) << (feature as usize % 64);
    }

    pub fn remove(&mut self, feature: Feature) {
        self.0[feature as usize / 64] &= !(1 << (feature as usize % 64));
    }

    pub fn is_empty(self) -> bool {
        self == FeatureSet::EMPTY
    }

    pub fn iter(self) -> impl Iterator<Item = Feature> {
        self.0.into_iter().enumerate().flat_map(|(index, word)| {
            let without_lowest = |&rest: &u64| Some(rest & rest.checked_sub(1)?);
            let rests = std::iter::successors(Some(word), without_lowest).take_while(|&rest| rest != 0);
            rests.map(move |rest| FEATURES[64 * index + rest.trailing_zeros() as usize])
        })
    }

    /// Those that pass. It does not branch on the test, whose results are often random.
    pub fn filter(self, passes: impl Fn(Feature) -> bool) -> Self {
        let mut set = FeatureSet::default();
        self.iter().for_each(|feature| set.insert_if(feature, passes(feature)));
        set
    }

    pub const fn union(mut self, other: Self) -> Self {
        let mut word = 0;
        while word < self.0.len() {
            self.0[word] |= other.0[word];
            word += 1;
        }
        self
    }

    pub fn intersection(self, other: Self) -> Self {
        FeatureSet(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }

    pub fn difference(self, other: Self) -> Self {
        FeatureSet(std::array::from_fn(|word| self.0[word] & !other.0[word]))
    }

    /// The set, and everything that its features need.
    pub fn with_needs(self) -> Self {
        let grown = self.union(self.iter().flat_map(|feature| feature.needs().iter().copied()).collect());
        if grown == self { self } else { grown.with_needs() }
    }

    /// The set without the features that need one that it lacks.
    pub fn without_unmet(self) -> Self {
        let kept: Self =
            self.iter().filter(|feature| feature.needs().iter().all(|&need| self.contains(need))).collect();
        if kept == self { self } else { kept.without_unmet() }
    }
}

impl Default for FeatureSet {
    fn default() -> Self {
        FeatureSet::EMPTY
    }
}

impl FromIterator<Feature> for FeatureSet {
    fn from_iter<I: IntoIterator<Item = Feature>>(features: I) -> Self {
        let mut set = FeatureSet::default();
        features.into_iter().for_each(|feature| set.insert(feature));
        set
    }
}

/// The names, in the table's order, separated by commas.
impl fmt::Display for FeatureSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.iter().map(Feature::name).collect::<Vec<_>>().join(", "))
    }
}

impl fmt::Debug for FeatureSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{{{self}}}")
    }
}
