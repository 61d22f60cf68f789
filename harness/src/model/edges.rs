//! The edges of an instrumented compiler's control flow that were reached.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;
use serde::{Deserialize, Serialize};

/// One build of one instrumented program or library. It is the same on any machine.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct MapId(pub String);

/// A bit for each edge of each map.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Edges(BTreeMap<MapId, FixedBitSet>);

/// A few edges, by their numbers.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct EdgeList(BTreeMap<MapId, Vec<usize>>);

impl Edges {
    /// Those whose counter is not zero.
    #[cfg(any(test, all(target_os = "linux", target_arch = "x86_64")))]
    pub(crate) fn of_counters(map: MapId, counters: &[u8]) -> Edges {
        let mut bits = FixedBitSet::with_capacity(counters.len());
        bits.extend((0..counters.len()).filter(|&edge| counters[edge] != 0));
        Edges(BTreeMap::from([(map, bits)]))
    }

    pub fn count(&self) -> u64 {
        self.0.values().map(|bits| bits.count_ones(..) as u64).sum()
    }

    /// How many edges its maps have, reached or not.
    pub(crate) fn capacity(&self) -> u64 {
        self.0.values().map(|bits| bits.len() as u64).sum()
    }

    /// Each as one number, counted through all maps.
    pub fn numbers(&self) -> impl Iterator<Item = usize> {
        let starts = self.0.values().scan(0, |end, bits| Some(std::mem::replace(end, *end + bits.len())));
        self.0.values().zip(starts).flat_map(|(bits, start)| bits.ones().map(move |edge| start + edge))
    }

    /// The same maps, with no edge reached.
    pub(crate) fn cleared(mut self) -> Edges {
        self.0.values_mut().for_each(FixedBitSet::clear);
        self
    }

    pub(crate) fn merge(&mut self, other: &Edges) {
        other.0.iter().for_each(|(map, bits)| self.0.entry(map.clone()).or_default().union_with(bits));
    }

    /// Adds `other`, and gives what was new in it.
    pub(crate) fn absorb(&mut self, other: &Edges) -> EdgeList {
        let none = FixedBitSet::new();
        let new = |(map, bits): (&MapId, &FixedBitSet)| {
            (map.clone(), Vec::from_iter(bits.difference(self.0.get(map).unwrap_or(&none))))
        };
        let new = EdgeList(other.0.iter().map(new).filter(|(_, edges)| !edges.is_empty()).collect());
        self.merge(other);
        new
    }

    /// The same for a list. `None`, with nothing added, if that is of another build.
    pub(crate) fn absorb_list(&mut self, list: &EdgeList) -> Option<EdgeList> {
        list.edges().all(|(map, edge)| self.0.get(map).is_some_and(|bits| edge < bits.len())).then_some(())?;
        let mut new = EdgeList::default();
        for (map, edge) in list.edges() {
            if !self.0.get_mut(map)?.put(edge) {
                new.0.entry(map.clone()).or_default().push(edge);
            }
        }
        Some(new)
    }

    pub(crate) fn covers(&self, list: &EdgeList) -> bool {
        list.edges().all(|(map, edge)| self.0.get(map).is_some_and(|bits| bits.contains(edge)))
    }
}

impl EdgeList {
    fn edges(&self) -> impl Iterator<Item = (&MapId, usize)> {
        self.0.iter().flat_map(|(map, edges)| edges.iter().map(move |&edge| (map, edge)))
    }

    pub fn count(&self) -> usize {
        self.0.values().map(Vec::len).sum()
    }

    /// Of the edges in either list, the share that is in both. `None` unless they are of one build.
    pub fn overlap(&self, other: &EdgeList) -> Option<f64> {
        self.0.keys().any(|map| other.0.contains_key(map)).then_some(())?;
        let is_shared =
            |(map, edge): &(&MapId, usize)| other.0.get(*map).is_some_and(|it| it.binary_search(edge).is_ok());
        let shared = self.edges().filter(is_shared).count();
        Some(shared as f64 / (self.count() + other.count()).saturating_sub(shared).max(1) as f64)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn merge(&mut self, other: &EdgeList) {
        for (map, theirs) in &other.0 {
            let ours = self.0.entry(map.clone()).or_default();
            ours.extend(theirs);
            ours.sort_unstable();
            ours.dedup();
        }
    }
}
