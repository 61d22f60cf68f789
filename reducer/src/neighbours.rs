//! The shaders that one step of a pass makes of another.

use std::cmp::Reverse;

use hlslsmith_hlsl::features::FeatureSet;
use hlslsmith_hlsl::syntax::ast::Item;

use crate::Settings;
use crate::candidate::{Builder, Effort};
use crate::draft::Draft;
use crate::passes::{PASSES, values};

/// A sound shader that has a plainer construct in the place of one of another's, and is compiled in the same way.
#[derive(Clone, Debug)]
pub struct Neighbour {
    pub text: String,
    /// The features that the step took away.
    pub lost: FeatureSet,
}

/// Those of `text`, which should be small. The ones that differ least come first.
pub fn neighbours(text: &str, settings: &Settings) -> Vec<Neighbour> {
    let Some(draft) = Draft::understand(text, settings).and_then(|draft| draft.printed(settings)) else {
        return Vec::new();
    };
    let passes = PASSES.iter().filter(|pass| pass.is_telling);
    let mut found: Vec<Draft> = Vec::new();
    for builder in passes.filter_map(|pass| Builder::new(&draft, pass, Effort::Bare, settings)) {
        found.extend((0..builder.subjects().count()).filter_map(|step| builder.build(&[step])));
    }
    // That a shader passes when it does nothing tells nothing.
    let is_idle = |draft: &Draft| {
        let program = draft.case.as_ref().map(|case| &case.program);
        let name = program.map_or("main", |program| &program.options.entry);
        draft.tree().is_some_and(|file| {
            file.items.iter().any(|item| {
                matches!(item, Item::Function(it) if it.name.as_name() == Some(name) && it.body.as_ref().is_some_and(Vec::is_empty))
            })
        })
    };
    let was_idle = is_idle(&draft);
    found.retain(|other| other.code != draft.code && (was_idle || !is_idle(other)));
    found.sort_by_cached_key(|other| (difference(&draft.code, &other.code), Reverse(other.weight), other.text.clone()));
    found.dedup_by(|left, right| left.text == right.text);
    let neighbour = |other: Draft| Neighbour { lost: draft.features().difference(other.features()), text: other.text };
    found.into_iter().map(neighbour).collect()
}

/// The shaders in which one expression of `text` has given way to its value, the shortest expression first.
pub fn evaluated(text: &str, settings: &Settings) -> Vec<String> {
    let draft = Draft::understand(text, settings).and_then(|draft| draft.printed(settings));
    let Some(builder) = draft.as_ref().and_then(|draft| Builder::of_tree(draft, values::seen, Effort::Bare, settings))
    else {
        return Vec::new();
    };
    let mut steps = Vec::from_iter(builder.subjects().map(str::len).zip(0..));
    steps.sort_unstable();
    steps.into_iter().filter_map(|(_, step)| Some(builder.build(&[step])?.text)).collect()
}

/// The bytes between the common start and the common end of two texts, in the longer.
fn difference(left: &str, right: &str) -> usize {
    let start = left.bytes().zip(right.bytes()).take_while(|(left, right)| left == right).count();
    let (left, right) = (&left.as_bytes()[start..], &right.as_bytes()[start..]);
    let end = left.iter().rev().zip(right.iter().rev()).take_while(|(left, right)| left == right).count();
    left.len().max(right.len()) - end
}
