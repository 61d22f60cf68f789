//! Repairs: the same shader with a plain equivalent in the place of one construct. The construct whose repair makes a
//! compiler pass is the cause of its failure.
//!
//! A finder lists the sites of one kind of construct. To add one, write a function and give it a row here. None may
//! be about a particular bug.

mod copies;
mod indices;
mod rows;
mod types;
mod words;

use crate::Settings;
use crate::candidate::{Builder, Effort};
use crate::draft::Draft;
use crate::tree::{Step, View};

const FINDERS: &[fn(&View) -> Vec<Site>] = &[
    indices::computed,
    rows::operations,
    types::names,
    copies::parts,
    copies::arguments,
    copies::values,
    types::members,
    types::borrowed_names,
    types::push_constants,
    rows::declarations,
];

/// How many sites of one construct are repaired.
const MOST_SITES: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aspect {
    /// How a value is reached or computed.
    Access,
    /// What it is.
    Type,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Construct {
    /// A noun in the singular, with none of the shader's own names: `a store to a subscript of a swizzle`.
    pub what: String,
    /// The memory that it is in, unless that is the thread's own: `a constant buffer`.
    pub within: Option<&'static str>,
    pub aspect: Aspect,
    /// It is one thing in the setting of another, and so leads to little of a compiler's code.
    pub is_telling: bool,
}

#[derive(Clone, Debug)]
pub struct Repair {
    pub construct: Construct,
    /// `None` where no equivalent is sound.
    pub repaired: Option<Repaired>,
}

#[derive(Clone, Debug)]
pub struct Repaired {
    pub text: String,
    /// No site of the construct is left.
    pub is_whole: bool,
}

struct Site {
    construct: Construct,
    /// Ways to repair it, to be tried in turn.
    ways: Vec<Step>,
}

impl Construct {
    fn new(aspect: Aspect, what: impl Into<String>) -> Construct {
        Construct { what: what.into(), within: None, aspect, is_telling: false }
    }

    fn telling(aspect: Aspect, what: impl Into<String>) -> Construct {
        Construct { is_telling: true, ..Construct::new(aspect, what) }
    }

    fn within(self, within: Option<&'static str>) -> Construct {
        Construct { within, ..self }
    }

    fn by(self, ways: impl IntoIterator<Item = Step>) -> Site {
        Site { construct: self, ways: ways.into_iter().collect() }
    }
}

/// One for each construct of `text`, which should be small, the most telling first. A shader that our front end
/// refuses has none.
pub fn repairs(text: &str, settings: &Settings) -> Vec<Repair> {
    repairs_of(text, settings, &|_| true)
}

/// Those of the constructs that are `wanted`. With few of them, `text` may be large.
pub fn repairs_of(text: &str, settings: &Settings, wanted: &dyn Fn(&Construct) -> bool) -> Vec<Repair> {
    let draft = Draft::understand(text, settings).and_then(|draft| draft.printed(settings));
    let Some(draft) = draft.filter(|draft| draft.case.is_some()).map(Draft::with_any_features) else {
        return Vec::new();
    };
    let mut constructs: Vec<Construct> = Vec::new();
    let list = |view: &View| {
        for Site { construct, .. } in sites(view) {
            constructs.extend((wanted(&construct) && !constructs.contains(&construct)).then_some(construct));
        }
        Vec::new()
    };
    Builder::of_tree(&draft, list, Effort::Bare, settings);
    constructs.sort_by_key(|construct| !construct.is_telling);
    let repair = |construct| Repair { repaired: without(&draft, &construct, settings), construct };
    constructs.into_iter().map(repair).collect()
}

fn sites(view: &View) -> Vec<Site> {
    FINDERS.iter().flat_map(|find| find(view)).collect()
}

/// One site at a time, since two may lie in one statement.
fn without(draft: &Draft, construct: &Construct, settings: &Settings) -> Option<Repaired> {
    let (results, mut best, mut is_whole) = (draft.results(), None::<Draft>, false);
    for _ in 0..MOST_SITES {
        let ways = |view: &View| {
            let left = Vec::from_iter(sites(view).into_iter().filter(|site| site.construct == *construct));
            is_whole = left.is_empty();
            left.into_iter().flat_map(|site| site.ways).collect()
        };
        // Another type may hold other values, but another way to reach them must not change them.
        let is_equivalent = |next: &Draft| construct.aspect == Aspect::Type || next.results() == results;
        let next = Builder::of_tree(best.as_ref().unwrap_or(draft), ways, Effort::Bare, settings).and_then(|builder| {
            (0..builder.subjects().count()).filter_map(|way| builder.build(&[way])).find(is_equivalent)
        });
        match next {
            Some(next) => best = Some(next),
            None => break,
        }
    }
    best.map(|best| Repaired { text: best.text, is_whole })
}
