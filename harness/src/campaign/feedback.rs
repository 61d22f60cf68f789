//! What a campaign learns from each case: the edges that it reached, and what to draw more of.

use std::sync::Arc;

use super::corpus::Corpus;
use super::mix::{Lesson, Mix, Order};
use super::seeds::Seed;
use super::state::CampaignState;
use super::targets::Tested;
use super::{CampaignError, Context, Coverage};
use crate::model::{Error, Lineage};
use crate::store::{EdgeCounts, StoreError};

/// The generator's weights follow the edges after every so many cases.
const FAVOUR_PERIOD: u64 = 32;

impl Context<'_> {
    /// The mix for cases from number `first` on, and a corpus for each target that is instrumented.
    pub(super) fn open_feedback(&self, first: u64) -> Result<(Mix, Vec<Option<Corpus>>), CampaignError> {
        let (plan, targets) = (self.plan, &self.targets.tested);
        let mut mix = Mix::new(&plan.seeds.clone().unwrap_or_default(), targets, self.seed);
        if !plan.is_exact() || plan.coverage == Coverage::Follow {
            mix = mix.learning(first);
        }
        let mut corpora = Vec::new();
        for (index, (name, target)) in
            self.targets.by_stored_name().enumerate().filter(|_| plan.coverage != Coverage::Off)
        {
            corpora.push(match (target.edge_maps()?, plan.coverage) {
                (None, _) => None,
                (Some(maps), Coverage::Follow) => {
                    let (corpus, stale) = Corpus::open(&plan.out, &name, maps)?;
                    corpus.cases().for_each(|case| mix.add_parent(case));
                    mix.replay(stale, index);
                    Some(corpus)
                }
                (Some(maps), _) => Some(Corpus::counting(maps)),
            });
        }
        Ok((mix, corpora))
    }
}

/// Fails unless edges can be read from one of `targets`.
pub(super) fn require_instrumentation(targets: &[crate::probe::ProbedTarget]) -> Result<Vec<String>, Error> {
    let mut plain = Vec::new();
    for target in targets {
        plain.extend(target.edge_maps()?.is_none().then(|| target.evaluator.why_no_edges()));
    }
    if plain.len() == targets.len() { Err(Error::Failed(plain.join("; "))) } else { Ok(plain) }
}

impl CampaignState<'_> {
    /// Takes the edges out of `tested`, which is then small enough to wait for its turn, and gives how many were new.
    pub fn enter_edges(&mut self, number: u64, tested: &mut Tested) -> Result<usize, StoreError> {
        let Some((text, edges)) = tested.reached.take() else { return Ok(0) };
        let generated =
            || Lineage { seed: format!("generated case {number} of seed {}", self.run.seed), mutations: Vec::new() };
        let lineage = tested.descent.as_ref().map_or_else(generated, |descent| descent.lineage.clone());
        let (case, mut new_edges) = (Arc::new(Seed { text, lineage }), 0);
        for (corpus, edges) in self.corpora.iter_mut().zip(edges) {
            let Some((corpus, edges)) = corpus.as_mut().zip(edges) else { continue };
            let change = corpus.offer(&case, &edges)?;
            change.dropped.iter().for_each(|case| self.mix.remove_parent(case));
            self.mix.note_echoes(&change.echoed);
            change.kept.iter().for_each(|case| self.mix.add_parent(case));
            new_edges += change.new_edges;
        }
        Ok(new_edges)
    }

    pub fn learn(&mut self, order: &Order, tested: &Tested, new_findings: usize) {
        let (plan, follows) = (self.context.plan, self.context.plan.coverage == Coverage::Follow);
        self.mix.learn(&Lesson {
            order,
            lineage: tested.descent.as_ref().map(|descent| &descent.lineage),
            features: tested.features,
            // With one job, a campaign of so many cases then does not depend on the machine.
            cost: if plan.is_exact() { 1.0 } else { tested.time.as_secs_f32() },
            new_findings,
            new_edges: if follows { tested.new_edges } else { 0 },
            is_barren: !tested.has_module,
            is_ill_formed_hang: tested.is_ill_formed_hang,
        });
        if follows && self.run.cases.is_multiple_of(FAVOUR_PERIOD) {
            self.reweigh();
        }
    }

    /// Brings the run's counts of edges up to date.
    pub fn note_edges(&mut self) {
        if self.corpora.is_empty() {
            return;
        }
        let sum = |count: fn(&Corpus) -> u64| self.corpora.iter().flatten().map(count).sum();
        let counts = EdgeCounts {
            reached: sum(|corpus| corpus.reached.count()),
            total: sum(|corpus| corpus.reached.capacity()),
            corpus: sum(|corpus| corpus.cases().count() as u64),
        };
        self.run.note_edges(counts);
    }
}
