//! The bugs of `corpus/found`, so that a first campaign can say which of its findings we know. It only labels.
//!
//! Each case starts with comments: the compiler and the verdict, a description, `Signature:`, and perhaps the address of
//! a report after `Upstream:` or, where that differs in construct or symptom, after `Like:`.

use std::sync::{LazyLock, OnceLock};

use hlslsmith_hlsl::case::load;
use hlslsmith_hlsl::features::{FeatureSet, Role};
use hlslsmith_hlsl::options::Options;
use hlslsmith_hlsl::source::Sources;
use serde::Serialize;

use crate::triage::{Clues, Ingredients, Symptom, Words};

/// The kind of target, the name and the text of each case.
const CASES: &[(&str, &str, &str)] = include!(concat!(env!("OUT_DIR"), "/found.rs"));

#[derive(Clone, Debug, Serialize)]
pub struct Catalogued {
    /// Of its case in `corpus/found`: `dxc/empty-struct-copy`.
    pub name: String,
    pub description: &'static str,
    pub upstream: Option<&'static str>,
    /// The report at that address is only like it.
    pub is_only_like: bool,
}

struct Bug {
    label: Catalogued,
    kind: &'static str,
    verdict: &'static str,
    signature: &'static str,
    text: &'static str,
    needs: OnceLock<Ingredients>,
}

static BUGS: LazyLock<Vec<Bug>> = LazyLock::new(|| CASES.iter().filter_map(Bug::read).collect());

impl Bug {
    fn read(&(kind, name, text): &(&'static str, &str, &'static str)) -> Option<Bug> {
        let comments = || text.lines().map_while(|line| line.strip_prefix("// "));
        let field = |label| comments().find_map(|line| line.strip_prefix(label));
        let label = Catalogued {
            name: format!("{kind}/{name}"),
            description: comments().nth(1)?,
            upstream: field("Upstream: ").or(field("Like: ")),
            is_only_like: field("Like: ").is_some(),
        };
        let (verdict, signature) = (comments().next()?.split_once(": ")?.1, field("Signature: ")?);
        Some(Bug { label, kind, verdict, signature, text, needs: OnceLock::new() })
    }

    fn needs(&self) -> &Ingredients {
        self.needs.get_or_init(|| {
            let case = load(Sources::new("", self.text), &Options::default()).well_formed();
            let features = case.map_or(FeatureSet::EMPTY, |case| case.program.features);
            let needed = Some(features.difference(Role::Incidental.features())).filter(|_| !self.is_of_values());
            Ingredients::new(features, needed.unwrap_or(features), Words::of(self.text))
        })
    }

    fn is_of_values(&self) -> bool {
        self.verdict.starts_with("wrong-")
    }

    /// Many bugs break one rule or give wrong values, so there a case must also have all that this one has.
    fn is_shown_by(&self, clues: &Clues) -> bool {
        let names_a_place = matches!(clues.symptom, Symptom::FailedCheck | Symptom::Place(_));
        (self.kind, self.verdict) == (&clues.kind, clues.verdict.name())
            && match &clues.class {
                Some(class) => {
                    self.signature.starts_with(&class.name)
                        && clues.is_reduced
                        && self.needs().covers(&clues.ingredients)
                }
                None => self.signature == clues.signature && (names_a_place || self.needs().covers(&clues.ingredients)),
            }
    }
}

/// The bug that a record most likely shows.
pub(super) fn find(clues: &Clues) -> Option<&'static Catalogued> {
    let shown = BUGS.iter().filter(|bug| bug.is_shown_by(clues));
    shown.max_by_key(|bug| (bug.signature == clues.signature, bug.needs().key.iter().count())).map(|bug| &bug.label)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_case_is_in_it() {
        assert!(BUGS.len() > 100 && BUGS.len() == CASES.len());
        assert!(BUGS.iter().filter_map(|bug| bug.label.upstream).all(|address| address.starts_with("https://")));
    }
}
