//! A graph of blocks, numbered from the entry block's 0, with its dominator tree.

use super::{Budget, Checked};

pub(super) type Block = usize;

const NONE: usize = usize::MAX;

/// The neighbours of every block, in one allocation.
pub(super) struct Edges {
    starts: Vec<usize>,
    targets: Vec<Block>,
}

impl Edges {
    /// Keeps the order of the edges that leave each block.
    pub fn new(blocks: usize, edges: impl Iterator<Item = (Block, Block)> + Clone) -> Self {
        let mut starts = vec![0; blocks + 2];
        edges.clone().for_each(|(from, _)| starts[from + 2] += 1);
        (2..starts.len()).for_each(|index| starts[index] += starts[index - 1]);
        let mut targets = vec![0; starts[blocks + 1]];
        for (from, to) in edges {
            targets[starts[from + 1]] = to;
            starts[from + 1] += 1;
        }
        Self { starts, targets }
    }

    #[inline]
    pub fn of(&self, block: Block) -> &[Block] {
        &self.targets[self.starts[block]..self.starts[block + 1]]
    }

    /// Visits what block 0 reaches, depth first. Returns the blocks in the order in which they were finished, and
    /// for each block when it was entered and left.
    fn search(&self) -> (Vec<Block>, Vec<(usize, usize)>) {
        let mut times = vec![(NONE, 0); self.starts.len() - 2];
        let (mut finished, mut stack, mut clock) = (Vec::with_capacity(times.len()), vec![(0, 0)], 0);
        times[0].0 = 0;
        while let Some((block, visited)) = stack.pop() {
            clock += 1;
            let Some(&next) = self.of(block).get(visited) else {
                times[block].1 = clock;
                finished.push(block);
                continue;
            };
            stack.push((block, visited + 1));
            if times[next].0 == NONE {
                times[next].0 = clock;
                stack.push((next, 0));
            }
        }
        (finished, times)
    }
}

pub(super) struct Graph {
    pub successors: Edges,
    /// The reachable blocks, each before its successors except along a back edge.
    pub order: Vec<Block>,
    /// By block: its place in `order`.
    rank: Vec<usize>,
    dominator: Vec<Block>,
    /// By block: when a walk of the dominator tree enters and leaves it.
    times: Vec<(usize, usize)>,
}

impl Graph {
    /// Finds dominators as Cooper, Harvey and Kennedy do: by refining a guess until it holds.
    pub fn new(blocks: usize, edges: &[(Block, Block)], budget: &Budget) -> Checked<Self> {
        let successors = Edges::new(blocks, edges.iter().copied());
        let (mut order, _) = successors.search();
        order.reverse();
        let mut rank = vec![NONE; blocks];
        order.iter().enumerate().for_each(|(place, &block)| rank[block] = place);
        // With the deepest predecessor first, many exits to one merge block cost one climb, not one each.
        let backward = order.iter().rev().flat_map(|&from| successors.of(from).iter().map(move |&to| (to, from)));
        let predecessors = Edges::new(blocks, backward);
        let mut graph = Self { successors, order, rank, dominator: vec![NONE; blocks], times: Vec::new() };
        graph.dominator[0] = 0;
        while graph.refine(&predecessors, budget)? {}
        let tree = graph.order[1..].iter().map(|&block| (graph.dominator[block], block));
        graph.times = Edges::new(blocks, tree).search().1;
        Ok(graph)
    }

    /// Returns whether anything changed.
    fn refine(&mut self, predecessors: &Edges, budget: &Budget) -> Checked<bool> {
        let mut changed = false;
        for &block in &self.order[1..] {
            let (mut common, mut steps) = (NONE, 1);
            for mut other in predecessors.of(block).iter().copied().filter(|&other| self.dominator[other] != NONE) {
                common = if common == NONE { other } else { common };
                steps += 1;
                while common != other {
                    let deeper = if self.rank[common] > self.rank[other] { &mut common } else { &mut other };
                    *deeper = self.dominator[*deeper];
                    steps += 1;
                }
            }
            budget.spend(steps)?;
            changed |= std::mem::replace(&mut self.dominator[block], common) != common;
        }
        Ok(changed)
    }

    #[inline]
    pub fn reaches(&self, block: Block) -> bool {
        self.rank[block] != NONE
    }

    /// A block dominates itself.
    #[inline]
    pub fn dominates(&self, a: Block, b: Block) -> bool {
        let (outer, inner) = (self.times[a], self.times[b]);
        a == b || (self.reaches(b) && outer.0 <= inner.0 && inner.1 <= outer.1)
    }

    /// `None` for the entry block and for unreachable ones.
    pub fn immediate_dominator(&self, block: Block) -> Option<Block> {
        (block != 0 && self.reaches(block)).then(|| self.dominator[block])
    }

    /// Tells whether an edge is a back edge, in unreachable code too. That is searched from the blocks that nothing
    /// leads to, and then from the rest in order.
    pub fn cycle_test(&self) -> impl Fn(Block, Block) -> bool + use<> {
        let blocks = self.rank.len();
        let edges = (0..blocks).flat_map(|from| self.successors.of(from).iter().map(move |&to| (from, to)));
        let times = if self.order.len() == blocks {
            self.successors.search().1
        } else {
            let mut entered = vec![false; blocks];
            edges.clone().for_each(|(_, to)| entered[to] = true);
            let roots = (1..blocks).filter(|&block| !entered[block]).chain(1..blocks);
            Edges::new(blocks, edges.chain(roots.map(|root| (0, root)))).search().1
        };
        move |from, to| times[to].0 <= times[from].0 && times[from].1 <= times[to].1
    }

    /// For reachable blocks.
    pub fn is_back_edge(&self, from: Block, to: Block) -> bool {
        self.reaches(from) && self.rank[to] <= self.rank[from]
    }
}
