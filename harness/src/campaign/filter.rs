//! Passes over the cases that would most likely hit a bug that the campaign has. Drawing a case costs far less than compiling it.

use std::sync::Arc;

use hlslsmith_hlsl::options::Options;

use super::Drawn;
use super::mix::Order;
use crate::system::hash;
use crate::triage::{Fingerprint, Key, Triggers};

/// After so many the last one is tested whatever it has, as where `--enable` asks for a bug's cause.
const MOST_ATTEMPTS: u32 = 24;

/// The triggers of one target at one time.
pub(super) struct Filter {
    options: Options,
    /// Each with its record, and the chance that a case gets past it.
    triggers: Vec<(Fingerprint, Key, f32)>,
}

/// What a filter did.
#[derive(Debug, Default)]
pub(super) struct Filtered {
    /// Of the case that it let through.
    pub fingerprint: Option<Fingerprint>,
    /// For each case that it passed over, the record that was to blame.
    pub skipped: Vec<Key>,
}

impl Filter {
    pub fn new(triggers: &Triggers, options: Options) -> Filter {
        let triggers = triggers.all().map(|(key, trigger)| (trigger.pattern().clone(), key.clone(), trigger.chance()));
        Filter { options, triggers: triggers.collect() }
    }

    /// `luck` is below 1.
    fn objection(&self, case: &Fingerprint, luck: f32) -> Option<&Key> {
        self.triggers.iter().find(|(facts, _, chance)| luck >= *chance && facts.is_within(case)).map(|(_, key, _)| key)
    }
}

/// The first case for `order` that the filter of its target lets through. A seed is tested whatever it has.
pub(super) fn draw(order: &Order, filters: &[Option<Arc<Filter>>]) -> (Drawn, Filtered) {
    let mut skipped = Vec::new();
    loop {
        let attempt = skipped.len() as u32;
        let drawn = order.attempt(attempt).draw();
        let Some(Some(filter)) = filters.get(drawn.target) else {
            return (drawn, Filtered { fingerprint: None, skipped });
        };
        let fingerprint = Fingerprint::of(&drawn.text, &filter.options);
        let is_seed = drawn.descent.as_ref().is_some_and(|descent| descent.parent.is_none());
        let luck = f32::from(hash(&drawn.text) as u16) / 65_536.0;
        match filter.objection(&fingerprint, luck).filter(|_| !is_seed && attempt < MOST_ATTEMPTS) {
            Some(record) => skipped.push(record.clone()),
            None => return (drawn, Filtered { fingerprint: Some(fingerprint), skipped }),
        }
    }
}
