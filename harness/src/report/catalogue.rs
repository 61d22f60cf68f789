//! The bugs of `corpus/found`, so that a first campaign can say which of its findings we know. It only labels.
//!
//! Each case starts with comments: the compiler and the verdict, a description, `Signature:`, `Cause:` with the
//! construct of a telling cure if it has one, `Priority:`, `Confirmed:` with what outside our oracles shows the bug, and
//! perhaps the address of a report after `Upstream:` or, where that differs in construct or symptom, after `Like:`.

use std::sync::OnceLock;

use hlslsmith_hlsl::case::load;
use hlslsmith_hlsl::features::{FeatureSet, Role};
use hlslsmith_hlsl::options::Options;
use hlslsmith_hlsl::source::Sources;
use serde::Serialize;

use crate::triage::{Clues, Ingredients, Words};

#[derive(Clone, Debug, Serialize)]
pub struct Catalogued {
    /// Of its case in `corpus/found`: `dxc/empty-struct-copy`.
    pub name: String,
    pub description: &'static str,
    pub upstream: Option<&'static str>,
    /// The report at that address is only like it.
    pub is_only_like: bool,
}

/// The comments at the start of a case.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct CatalogueEntry<'a> {
    /// With its version: `DXC 1.9.2607`.
    pub compiler: &'a str,
    pub verdict: &'a str,
    pub description: &'a str,
    pub signature: &'a str,
    pub cause: Option<&'a str>,
    pub priority: u8,
    pub confirmed: &'a str,
    pub upstream: Option<&'a str>,
    pub is_only_like: bool,
}

impl CatalogueEntry<'_> {
    /// `None` if a comment is missing.
    pub fn read(case: &str) -> Option<CatalogueEntry<'_>> {
        let comments = || case.lines().map_while(|line| line.strip_prefix("// "));
        let field = |label| comments().find_map(|line| line.strip_prefix(label));
        let (compiler, verdict) = comments().next()?.split_once(": ")?;
        Some(CatalogueEntry {
            compiler,
            verdict,
            description: comments().nth(1)?,
            signature: field("Signature: ")?,
            cause: field("Cause: "),
            priority: field("Priority: ")?.parse().ok()?,
            confirmed: field("Confirmed: ")?,
            upstream: field("Upstream: ").or(field("Like: ")),
            is_only_like: field("Like: ").is_some(),
        })
    }
}

struct Bug {
    label: Catalogued,
    kind: &'static str,
    verdict: &'static str,
    signature: &'static str,
    cause: Option<&'static str>,
    text: &'static str,
    needs: OnceLock<Ingredients>,
}

static BUGS: OnceLock<Vec<Bug>> = OnceLock::new();

/// Takes the kind of target, the name and the text of each case. Without this call no finding has a label.
pub fn use_catalogue(cases: &[(&'static str, &str, &'static str)]) {
    BUGS.get_or_init(|| cases.iter().filter_map(Bug::read).collect());
}

impl Bug {
    fn read(&(kind, name, text): &(&'static str, &str, &'static str)) -> Option<Bug> {
        let CatalogueEntry { verdict, description, signature, cause, upstream, is_only_like, .. } =
            CatalogueEntry::read(text)?;
        let label = Catalogued { name: format!("{kind}/{name}"), description, upstream, is_only_like };
        Some(Bug { label, kind, verdict, signature, cause, text, needs: OnceLock::new() })
    }

    fn needs(&self) -> &Ingredients {
        self.needs.get_or_init(|| {
            let case = load(Sources::new("", self.text), &Options::default()).well_formed();
            let features = case.map_or(FeatureSet::EMPTY, |case| case.program.features);
            Ingredients::new(features, features, Words::of(self.text))
        })
    }

    /// Many bugs end in one check, break one rule or give wrong values. So a record must have been cured by the same
    /// repair, or have the ingredients of this case: all of them where the symptom is only a class, and else half.
    fn is_shown_by(&self, clues: &Clues) -> bool {
        if self.kind != clues.kind || !clues.is_reduced {
            return false;
        } else if let (Some(cause), Some(cure)) = (self.cause, clues.cures().find(|cure| cure.is_telling)) {
            return cause == cure.noun();
        } else if let (Some(cause), Some(experiments)) = (self.cause, &clues.experiments)
            && experiments.repairs.iter().all(|repair| repair.noun() != cause)
        {
            return false;
        }
        let has_half = || {
            let needs = self.needs().key.difference(Role::Incidental.features());
            2 * needs.intersection(clues.ingredients.key).iter().count() >= needs.iter().count().max(1)
        };
        self.verdict == clues.verdict.name()
            && match &clues.class {
                Some(class) => self.signature.starts_with(&class.name) && self.needs().covers(&clues.ingredients),
                None => self.signature == clues.signature && (has_half() || self.needs().covers(&clues.ingredients)),
            }
    }
}

/// The bug that a record most likely shows.
pub(super) fn find(clues: &Clues) -> Option<&'static Catalogued> {
    let shown = BUGS.get()?.iter().filter(|bug| bug.is_shown_by(clues));
    shown.max_by_key(|bug| (bug.signature == clues.signature, bug.needs().key.iter().count())).map(|bug| &bug.label)
}
