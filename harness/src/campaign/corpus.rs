//! Which cases are kept for the edges that they reach on one target.
//!
//! Each edge belongs to one kept case. A case is kept if it reaches a new edge, or all the edges of a larger case, whose
//! place it then takes. So the corpus reaches all that the campaign did, and has no case without an edge of its own.

use std::path::Path;
use std::sync::Arc;

use super::seeds::Seed;
use crate::model::{EdgeList, Edges};
use crate::store::{CorpusFolder, Kept, StoreError};

/// A case that reaches nothing new must be this much smaller than the one that it replaces.
const WORTHWHILE_SHRINKING: f32 = 0.8;

pub(super) struct Corpus {
    pub reached: Edges,
    cases: Vec<(Arc<Seed>, EdgeList)>,
    /// `None` where edges are only counted.
    folder: Option<CorpusFolder>,
}

/// What offering a case has changed.
#[derive(Default)]
pub(super) struct Change {
    pub new_edges: usize,
    pub kept: Option<Arc<Seed>>,
    pub dropped: Vec<Arc<Seed>>,
    /// The kept cases whose own edges it reached too.
    pub echoed: Vec<Arc<Seed>>,
}

impl Corpus {
    /// One that keeps nothing. `maps` are those of the target's build.
    pub fn counting(maps: Edges) -> Corpus {
        Corpus { reached: maps.cleared(), cases: Vec::new(), folder: None }
    }

    /// Also gives the stored cases whose edges are of another build, and which have to be tried again.
    pub fn open(findings: &Path, kind: &str, maps: Edges) -> Result<(Corpus, Vec<Arc<Seed>>), StoreError> {
        let (folder, mut corpus, mut stale) = (CorpusFolder::new(findings, kind)?, Corpus::counting(maps), Vec::new());
        folder.sweep()?;
        for Kept { text, lineage, edges } in folder.read()? {
            match corpus.reached.absorb_list(&edges).filter(|_| edges.count() > 0) {
                Some(own) if own.count() == 0 => folder.remove(&text)?,
                Some(own) => corpus.cases.push((Arc::new(Seed { text, lineage }), own)),
                None => stale.push(Arc::new(Seed { text, lineage })),
            }
        }
        Ok((Corpus { folder: Some(folder), ..corpus }, stale))
    }

    pub fn cases(&self) -> impl Iterator<Item = &Arc<Seed>> {
        self.cases.iter().map(|(case, _)| case)
    }

    /// Enters the `edges` that `case` reached. If it is stored and has no edge of its own, it is removed.
    pub fn offer(&mut self, case: &Arc<Seed>, edges: &Edges) -> Result<Change, StoreError> {
        let mut own = self.reached.absorb(edges);
        let mut change = Change { new_edges: own.count(), ..Change::default() };
        let Some(folder) = &self.folder else { return Ok(change) };
        let least_replaced = case.text.len() as f32 / if own.count() > 0 { 1.0 } else { WORTHWHILE_SHRINKING };
        let is_replaced = |(other, theirs): &mut (Arc<Seed>, EdgeList)| {
            let is_covered = edges.covers(theirs);
            change.echoed.extend(is_covered.then(|| other.clone()));
            other.text == case.text || other.text.len() as f32 >= least_replaced && is_covered
        };
        for (other, theirs) in self.cases.extract_if(.., is_replaced) {
            own.merge(&theirs);
            change.dropped.push(other);
        }
        if own.count() == 0 {
            return folder.remove(&case.text).map(|()| change);
        }
        // In this order a kill loses no edge.
        folder.write(&Kept { text: case.text.clone(), lineage: case.lineage.clone(), edges: own.clone() })?;
        change
            .dropped
            .iter()
            .filter(|other| other.text != case.text)
            .try_for_each(|other| folder.remove(&other.text))?;
        self.cases.push((case.clone(), own));
        Ok(Change { kept: Some(case.clone()), ..change })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::model::{Lineage, MapId};

    fn edges(build: &str, reached: u16) -> Edges {
        Edges::of_counters(MapId(build.into()), &Vec::from_iter((0..16).map(|edge| u8::from(reached >> edge & 1 == 1))))
    }

    fn case(text: String) -> Arc<Seed> {
        Arc::new(Seed { text, lineage: Lineage::default() })
    }

    fn texts(corpus: &Corpus) -> Vec<&str> {
        corpus.cases().map(|case| case.text.as_str()).collect()
    }

    #[test]
    fn a_smaller_case_takes_the_place_of_a_larger_one_and_another_build_tries_all_again() {
        let folder = tempfile::tempdir().unwrap();
        let open = |build| Corpus::open(folder.path(), "dxc", edges(build, 0)).unwrap();
        let (mut corpus, _) = open("monday");
        for (text, reached) in [("a long case", 0b011), ("nothing new here", 0b001), ("other", 0b100), ("short", 0b011)]
        {
            corpus.offer(&case(text.into()), &edges("monday", reached)).unwrap();
        }
        assert_eq!(texts(&corpus), ["other", "short"]);

        let (mut corpus, stale) = open("tuesday");
        assert_eq!((corpus.reached.count(), stale.len()), (0, 2));
        stale.iter().for_each(|case| drop(corpus.offer(case, &edges("tuesday", 0b1)).unwrap()));
        let (corpus, stale) = open("tuesday");
        assert_eq!((texts(&corpus).len(), stale.len()), (1, 0));
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 24, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn what_is_stored_reaches_all_that_was_offered(offers in prop::collection::vec((any::<u16>(), any::<u16>(), 0..60usize), 1..20)) {
            let folder = tempfile::tempdir().unwrap();
            let open = || Corpus::open(folder.path(), "dxc", edges("one", 0)).unwrap().0;
            let (mut corpus, mut all) = (open(), 0);
            for (some, others, padding) in offers {
                all |= some & others;
                let text = format!("{}{}", some & others, " ".repeat(padding));
                corpus.offer(&case(text), &edges("one", some & others)).unwrap();
            }
            let reopened = open();
            prop_assert_eq!(&reopened.reached, &edges("one", all));
            prop_assert_eq!(texts(&reopened).iter().fold(0, |sum, text| sum | text.trim().parse::<u16>().unwrap()), all);
            prop_assert!(texts(&reopened).len() <= all.count_ones() as usize);
        }
    }
}
