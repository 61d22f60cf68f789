//! What was found out by compiling a record's case in other forms. It is stored, so a new key needs a default.

use std::collections::BTreeSet;

use hlslsmith_reducer::{Aspect, Construct};
use serde::{Deserialize, Serialize};

use super::BrokenRule;
use crate::model::EdgeList;
use crate::reduce::Effect;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Experiments {
    /// What they were made on, where that is not the record's own case.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plain_case: Option<PlainCase>,
    /// One for each construct of the case.
    pub repairs: Vec<Repair>,
    /// It passes at the level that a user gets who names none.
    pub needs_other_level: bool,
    /// What is wrong with the module before any pass has run, where that shows as another failure later.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub early_fault: Option<BrokenRule>,
    /// For wrong code: the kinds of instruction that its module has, and that of an equivalent shader which passes has not.
    /// Without such a shader: all its kinds, if they are few.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub operations: BTreeSet<String>,
    /// Those that the case reaches, and its passing neighbour does not.
    #[serde(skip_serializing_if = "EdgeList::is_empty")]
    pub edges: EdgeList,
}

/// A further reduction of a record's case.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct PlainCase {
    pub text: String,
    pub features: Vec<String>,
}

/// A [`Construct`], and what became of the failure with a plain equivalent in its place.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Repair {
    pub construct: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub within: Option<String>,
    /// It changes a type, and not the way to a value.
    pub is_of_type: bool,
    pub is_telling: bool,
    pub effect: Effect,
}

impl Experiments {
    pub fn cures(&self) -> impl Iterator<Item = &Repair> + Clone {
        self.repairs.iter().filter(|repair| repair.effect == Effect::Cures)
    }
}

impl Repair {
    pub fn new((construct, effect): (Construct, Effect)) -> Repair {
        let Construct { what, within, aspect, is_telling } = construct;
        Repair {
            construct: what,
            within: within.map(Into::into),
            is_of_type: aspect == Aspect::Type,
            is_telling,
            effect,
        }
    }

    /// A bug that needs no particular memory shows in any.
    pub fn is_like(&self, other: &Repair) -> bool {
        self.construct == other.construct
            && (self.within == other.within || self.within.is_none() || other.within.is_none())
    }

    /// `a computed index in uniform data`.
    pub fn noun(&self) -> String {
        self.within.as_ref().map_or_else(|| self.construct.clone(), |within| format!("{} in {within}", self.construct))
    }
}
