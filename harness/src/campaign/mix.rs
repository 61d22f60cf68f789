//! Shares a campaign between generated cases, seeds as they are, and mutants.
//!
//! Each source, mutation and seed is drawn by what it has yielded for its cost. A mix that does not learn draws case *k*
//! from the seed and *k* alone.

use std::collections::BTreeMap;
use std::sync::Arc;

use fastrand::Rng;
use hlslsmith_generator::Weights;
use hlslsmith_hlsl::features::{Feature, FeatureSet};
use hlslsmith_hlsl::options::Options;
use hlslsmith_mutator::{Mutation, Request, mutate, weighted};

use super::descent::Descent;
use super::seeds::{Seed, Seeds};
use super::source::{Cases, Drawn};
use crate::model::Lineage;
use crate::probe::ProbedTarget;
use crate::system::hash;

/// Without learning, one case in so many is a seed as it is, until all have been, and one in so many is generated.
const SEED_PERIOD: u64 = 5;
const GENERATED_PERIOD: u32 = 4;
/// No source gets less of the time, beside the best one.
const LEAST_SHARE: f32 = 0.1;
/// About how many of its latest cases tell what a source yields. Mutations and features remember ten times as many.
const MEMORY: f32 = 300.0;
/// In usual costs. If a hang counted in full, its source would seldom be drawn again, and so never live it down.
const MOST_COST: f32 = 10.0;
/// The bounds of the factor on the chance of a mutation or a feature.
const MUTATION_FACTORS: (f32, f32) = (0.3, 4.0);
const MOST_FEATURE_FACTOR: f32 = 3.0;
const MUTANT_ATTEMPTS: u32 = 4;
/// A lineage names no more than its latest mutations.
const MOST_NAMED: usize = 24;

/// What to test next.
#[derive(Clone)]
pub struct Order {
    source: Source,
    cases: Arc<dyn Cases>,
    seed: u64,
    number: u64,
    target: usize,
    options: Arc<Options>,
    knows_hang: bool,
}

#[derive(Clone)]
enum Source {
    Generator,
    Seed(Arc<Seed>),
    Mutator { parent: Arc<Seed>, donor: Arc<Seed>, factors: BTreeMap<String, f32> },
}

impl Source {
    fn index(&self) -> usize {
        match self {
            Source::Generator => 0,
            Source::Seed(_) => 1,
            Source::Mutator { .. } => 2,
        }
    }
}

impl Order {
    /// Attempt 0 is the order itself, and each other gives another case. The mutants of one parent may all be turned away, so
    /// later attempts are generated.
    pub(super) fn attempt(&self, attempt: u32) -> Order {
        match attempt {
            0 => self.clone(),
            1..MUTANT_ATTEMPTS => Order { seed: hash((self.seed, attempt)), ..self.clone() },
            _ => Order { seed: hash((self.seed, attempt)), source: Source::Generator, ..self.clone() },
        }
    }

    /// Where no mutation applies, the case is generated.
    pub fn draw(&self) -> Drawn {
        let derived = match &self.source {
            Source::Generator => None,
            Source::Seed(seed) => {
                let descent = Descent {
                    lineage: seed.lineage.clone(),
                    parent: None,
                    keeps_meaning: false,
                    is_well_formed: false,
                    knows_hang: false,
                };
                Some((seed.text.clone(), descent))
            }
            Source::Mutator { parent, donor, factors } => self.mutant(parent, donor, factors),
        };
        let drawn = |(text, descent)| Drawn { text, target: self.target, descent: Some(descent) };
        derived.map_or_else(|| self.cases.draw(self.seed, self.number), drawn)
    }

    fn mutant(&self, parent: &Seed, donor: &Seed, factors: &BTreeMap<String, f32>) -> Option<(String, Descent)> {
        let weight = &|mutation: &Mutation| factors.get(mutation.name).copied().unwrap_or(1.0);
        let (options, random_seed) = (&*self.options, hash((self.seed, self.number, "mutant")));
        let mutant = mutate(&Request { seed: &parent.text, donor: &donor.text, options, weight, random_seed })?;
        let mut mutations = parent.lineage.mutations.clone();
        mutations.extend(mutant.mutations.iter().map(|mutation| mutation.name.to_owned()));
        mutations.drain(..mutations.len().saturating_sub(MOST_NAMED));
        let descent = Descent {
            lineage: Lineage { seed: parent.lineage.seed.clone(), mutations },
            parent: Some(Arc::new(Seed { text: mutant.parent, lineage: parent.lineage.clone() })),
            keeps_meaning: mutant.keeps_meaning,
            is_well_formed: mutant.is_well_formed,
            knows_hang: self.knows_hang,
        };
        Some((mutant.text, descent))
    }
}

/// What came of an order.
pub(super) struct Lesson<'a> {
    pub order: &'a Order,
    pub lineage: Option<&'a Lineage>,
    pub features: FeatureSet,
    /// In seconds, or in any unit that is the same for all lessons.
    pub cost: f32,
    pub new_findings: usize,
    pub new_edges: usize,
    /// No target made a module of it.
    pub is_barren: bool,
    pub is_ill_formed_hang: bool,
}

/// Sums over recent cases.
#[derive(Clone, Copy, Default)]
struct Yield {
    cases: f32,
    cost: f32,
    reward: f32,
}

impl Yield {
    fn add(&mut self, cost: f32, reward: f32, memory: f32) {
        let kept = 1.0 - 1.0 / memory;
        *self = Yield {
            cases: self.cases * kept + 1.0,
            cost: self.cost * kept + cost,
            reward: self.reward * kept + reward,
        };
    }

    /// Its reward for a case, over that of `all`. It starts at 1, and moves as the evidence grows.
    fn beside(self, all: Yield) -> f32 {
        const PRIOR_REWARD: f32 = 3.0;
        (self.reward + PRIOR_REWARD) / (self.cases * all.reward / all.cases.max(1.0) + PRIOR_REWARD)
    }
}

struct Parent {
    seed: Arc<Seed>,
    record: Yield,
    /// How many of its latest cases in a row gave no module.
    barren: i32,
    /// How many other cases have reached the edges that it is kept for.
    echoes: f32,
}

impl Parent {
    fn new(seed: Arc<Seed>) -> Parent {
        Parent { seed, record: Yield::default(), barren: 0, echoes: 0.0 }
    }

    /// High for one that is small, little used or fruitful, whose edges are rare, and whose mutants compile.
    fn weight(&self) -> f32 {
        let promise = (1.0 + 2.0 * self.record.reward) / (2.0 + self.record.cases + self.echoes);
        promise * 0.4f32.powi(self.barren.min(5)) / (1.0 + self.seed.text.len() as f32 / 1_000.0).powi(2)
    }
}

pub struct Mix {
    seed: u64,
    learns: bool,
    /// See [`Descent::knows_hang`].
    knows_hang: bool,
    /// What a shader means to each target.
    options: Vec<Arc<Options>>,
    parents: Vec<Parent>,
    /// The seeds that have not been tested as they are, the next one last.
    untried: Vec<Arc<Seed>>,
    /// Kept cases whose edges are of another build, each with its target. They come before all else, the last first.
    stale: Vec<(Arc<Seed>, usize)>,
    /// By [`Source::index`].
    sources: [Yield; 3],
    mutations: BTreeMap<String, Yield>,
    features: Vec<Yield>,
    /// Of all mutants, and of all generated cases, with the memory of the two above.
    mutants: Yield,
    generated: Yield,
}

impl Mix {
    /// One that does not learn.
    pub fn new(seeds: &Seeds, targets: &[ProbedTarget], seed: u64) -> Mix {
        Mix {
            seed,
            learns: false,
            knows_hang: false,
            options: targets.iter().map(|target| Arc::new(target.evaluator.options())).collect(),
            parents: seeds.all.iter().cloned().map(Parent::new).collect(),
            untried: seeds.all.clone(),
            stale: Vec::new(),
            sources: Default::default(),
            mutations: BTreeMap::new(),
            features: vec![Yield::default(); Feature::COUNT],
            mutants: Yield::default(),
            generated: Yield::default(),
        }
    }

    /// The same, learning from case `first` on. Each shard and each start takes the seeds in another order.
    pub(super) fn learning(mut self, first: u64) -> Mix {
        Rng::with_seed(hash((self.seed, first))).shuffle(&mut self.untried);
        Mix { learns: true, ..self }
    }

    pub(super) fn add_parent(&mut self, seed: &Arc<Seed>) {
        self.parents.push(Parent::new(seed.clone()));
    }

    pub(super) fn remove_parent(&mut self, seed: &Arc<Seed>) {
        self.parents.retain(|parent| !Arc::ptr_eq(&parent.seed, seed));
    }

    pub(super) fn note_echoes(&mut self, seeds: &[Arc<Seed>]) {
        let is_echoed = |parent: &&mut Parent| seeds.iter().any(|seed| Arc::ptr_eq(&parent.seed, seed));
        self.parents.iter_mut().filter(is_echoed).for_each(|parent| parent.echoes += 1.0);
    }

    /// `cases` will be the next ones, in this order.
    pub(super) fn replay(&mut self, cases: Vec<Arc<Seed>>, target: usize) {
        self.stale.extend(cases.into_iter().rev().map(|case| (case, target)));
    }

    /// Case `number`, which `cases` give if it is to be generated.
    pub fn order(&mut self, number: u64, cases: &Arc<dyn Cases>) -> Order {
        let rng = &mut Rng::with_seed(hash((self.seed, number)));
        let (source, target) = match self.stale.pop() {
            Some((case, target)) => (Source::Seed(case), target),
            None => (self.source(number, rng).unwrap_or(Source::Generator), rng.usize(..self.options.len())),
        };
        Order {
            source,
            cases: cases.clone(),
            seed: self.seed,
            number,
            target,
            options: self.options[target].clone(),
            knows_hang: self.knows_hang,
        }
    }

    fn source(&mut self, number: u64, rng: &mut Rng) -> Option<Source> {
        if self.learns {
            return match weighted(rng, &self.chances())? {
                0 => None,
                1 => self.untried.pop().map(Source::Seed),
                _ => self.mutator(rng),
            };
        }
        match self.untried.get((number / SEED_PERIOD) as usize).filter(|_| number.is_multiple_of(SEED_PERIOD)) {
            Some(seed) => Some(Source::Seed(seed.clone())),
            None => (rng.u32(..GENERATED_PERIOD) > 0).then(|| self.mutator(rng))?,
        }
    }

    fn usual_cost(&self) -> f32 {
        let (cases, cost) = self.sources.iter().fold((0.0, 0.0), |sum, one| (sum.0 + one.cases, sum.1 + one.cost));
        if cases > 0.0 { cost / cases } else { 1.0 }.max(f32::EPSILON)
    }

    /// For each source. Its share of the time goes with the square of its reward for that time.
    fn chances(&self) -> [f32; 3] {
        let is_open = [true, !self.untried.is_empty(), !self.parents.is_empty()];
        let usual_cost = self.usual_cost();
        let rates = self.sources.map(|one| (one.reward + 1.0) / (one.cost + 10.0 * usual_cost));
        let best = (0..3).filter(|&at| is_open[at]).map(|at| rates[at]).fold(0.0, f32::max);
        std::array::from_fn(|at| {
            let each = (self.sources[at].cost + usual_cost) / (self.sources[at].cases + 1.0);
            if is_open[at] { (rates[at] / best).powi(2).max(LEAST_SHARE) / each } else { 0.0 }
        })
    }

    fn mutator(&self, rng: &mut Rng) -> Option<Source> {
        let weights: Vec<f32> = self.parents.iter().map(Parent::weight).collect();
        let mut pick = || Some(self.parents[weighted(rng, &weights)?].seed.clone());
        let factor = |record: &Yield| record.beside(self.mutants).clamp(MUTATION_FACTORS.0, MUTATION_FACTORS.1);
        let factors = self.mutations.iter().map(|(name, record)| (name.clone(), factor(record))).collect();
        Some(Source::Mutator { parent: pick()?, donor: pick()?, factors })
    }

    pub(super) fn learn(&mut self, lesson: &Lesson) {
        let (order, cost) = (lesson.order, lesson.cost.min(MOST_COST * self.usual_cost()));
        let for_edges = (lesson.new_edges as f32).ln_1p() / 2.0;
        let reward = lesson.new_findings as f32 + for_edges;
        if !self.learns {
            return;
        }
        self.knows_hang |= lesson.is_ill_formed_hang;
        self.sources[order.source.index()].add(cost, reward, MEMORY);
        let (Source::Seed(seed) | Source::Mutator { parent: seed, .. }, Some(lineage)) =
            (&order.source, lesson.lineage)
        else {
            self.generated.add(cost, for_edges, 10.0 * MEMORY);
            return lesson
                .features
                .iter()
                .for_each(|it| self.features[it as usize].add(cost, for_edges, 10.0 * MEMORY));
        };
        let is_mutant = matches!(order.source, Source::Mutator { .. });
        if let Some(parent) = self.parents.iter_mut().find(|parent| Arc::ptr_eq(&parent.seed, seed)) {
            parent.barren = if lesson.is_barren { parent.barren + if is_mutant { 1 } else { 2 } } else { 0 };
            if is_mutant {
                parent.record.add(cost, reward, MEMORY);
            }
        }
        if is_mutant {
            self.mutants.add(cost, reward, 10.0 * MEMORY);
            for name in lineage.mutations.iter().skip(seed.lineage.mutations.len().min(MOST_NAMED - 1)) {
                self.mutations.entry(name.clone()).or_default().add(cost, reward, 10.0 * MEMORY);
            }
        }
    }

    /// Raises the features that have led to new edges, but for those that steering has turned down.
    pub(super) fn favour(&self, weights: &mut Weights) {
        for (feature, record) in Feature::all().zip(&self.features) {
            if weights.get(feature) == 1.0 {
                weights.set(feature, record.beside(self.generated).powi(2).clamp(1.0, MOST_FEATURE_FACTOR));
            }
        }
    }
}
