//! Structured control flow.
//!
//! As in the specification, dominance here is structural: a header also has edges to its merge block and to its
//! continue target, so that both count as reachable even where no branch leads to them.

use rspirv::spirv::Op;
use rustc_hash::{FxHashMap, FxHashSet};

use super::flow::Blocks;
use super::graph::{Block, Edges, Graph};
use super::{Budget, Checked};

#[derive(Clone, Copy)]
struct Header {
    merge: Block,
    /// For a loop.
    continue_target: Option<Block>,
}

/// The edges that a walk follows.
#[derive(Clone, Copy)]
enum Along {
    Structure,
    StructureUpTo(Block),
    Branches,
}

struct Structured<'a> {
    blocks: Blocks<'a>,
    /// By real branches.
    successors: &'a Edges,
    predecessors: &'a Edges,
    graph: Graph,
    headers: Vec<Option<Header>>,
    /// By block: the header whose merge block it is.
    merged_by: Vec<Option<Block>>,
    budget: &'a Budget,
    /// The blocks of the construct being checked, in a list and as those whose mark is `mark`.
    members: Vec<Block>,
    marks: Vec<u32>,
    mark: u32,
}

pub(super) fn check(
    blocks: Blocks,
    branches: &[(Block, Block)],
    successors: &Edges,
    predecessors: &Edges,
    budget: &Budget,
) -> Checked {
    if branches.is_empty() {
        return Ok(());
    }
    let count = blocks.len();
    let (mut headers, mut merged_by, mut edges) = (vec![None; count], vec![None; count], Vec::new());
    for (block, header) in headers.iter_mut().enumerate() {
        let Some(at) = blocks.merge(block) else { continue };
        let merge = blocks.named(at, at.arg(0))?;
        let continue_target = (at.op == Op::LoopMerge).then(|| blocks.named(at, at.arg(1))).transpose()?;
        ensure!(
            at,
            StructuredControlFlow,
            merged_by[merge].replace(block).is_none(),
            "another header has this merge block"
        );
        let distinct = continue_target.is_none() || (merge != block && Some(merge) != continue_target);
        ensure!(at, StructuredControlFlow, distinct, "the merge block is the loop's header or its continue target");
        *header = Some(Header { merge, continue_target });
        edges.extend([Some(merge), continue_target].into_iter().flatten().map(|target| (block, target)));
    }
    edges.extend_from_slice(branches);
    let graph = Graph::new(count, &edges, budget)?;
    let (members, marks) = (Vec::new(), vec![0; count]);
    Structured { blocks, successors, predecessors, graph, headers, merged_by, budget, members, marks, mark: 0 }
        .check(branches)
}

impl Structured<'_> {
    fn check(&mut self, branches: &[(Block, Block)]) -> Checked {
        let closes_cycle = self.graph.cycle_test();
        for &(from, to) in branches.iter().filter(|&&(from, to)| closes_cycle(from, to)) {
            let to_loop = self.headers[to].is_some_and(|header| header.continue_target.is_some());
            ensure!(
                self.blocks.terminator(from),
                StructuredControlFlow,
                to_loop,
                "it branches back to a block that heads no loop"
            );
        }
        for block in self.graph.order.clone() {
            let (Some(header), Some(at)) = (self.headers[block], self.blocks.merge(block)) else { continue };
            let dominates = header.merge != block && self.graph.dominates(block, header.merge);
            ensure!(at, StructuredControlFlow, dominates, "the header does not strictly dominate its merge block");
            match header.continue_target {
                Some(continue_target) => self.check_loop(block, header.merge, continue_target)?,
                None => self.check_selection(block, header.merge)?,
            }
        }
        self.check_conditions()
    }

    fn contains(&self, block: Block) -> bool {
        self.marks[block] == self.mark
    }

    /// Makes the construct what `start` reaches through blocks that it dominates and that `belongs` accepts.
    fn collect(&mut self, start: Block, along: Along, belongs: impl Fn(&Graph, Block) -> bool) -> Checked {
        self.mark += 1;
        self.members.clear();
        let mut stack = vec![start];
        while let Some(block) = stack.pop() {
            self.budget.spend(1)?;
            if !self.contains(block) && self.graph.dominates(start, block) && belongs(&self.graph, block) {
                self.marks[block] = self.mark;
                self.members.push(block);
                match along {
                    Along::StructureUpTo(last) if last == block => {}
                    Along::Structure | Along::StructureUpTo(_) => stack.extend(self.graph.successors.of(block)),
                    Along::Branches => stack.extend(self.successors.of(block)),
                }
            }
        }
        Ok(())
    }

    /// The construct is entered only at `start`, left only for `exits`, and holds the whole of each one nested in it.
    fn check_borders(&self, start: Block, exits: &[Option<Block>]) -> Checked {
        let blocks = self.blocks;
        for &block in &self.members {
            self.budget.spend(self.successors.of(block).len() + self.predecessors.of(block).len())?;
            for &next in self.successors.of(block) {
                let proper = self.contains(next) || exits.contains(&Some(next));
                ensure!(
                    blocks.terminator(block),
                    StructuredControlFlow,
                    proper,
                    "it leaves the construct of %{} improperly",
                    blocks.label(start).id
                );
            }
            if block == start {
                continue;
            }
            for &before in self.predecessors.of(block) {
                let inside = self.contains(before) || !self.graph.reaches(before);
                ensure!(
                    blocks.terminator(before),
                    StructuredControlFlow,
                    inside,
                    "it enters the construct of %{} past its header",
                    blocks.label(start).id
                );
            }
            let nested = self.headers[block].is_none_or(|header| self.contains(header.merge));
            ensure!(
                blocks.label(block),
                StructuredControlFlow,
                nested,
                "its merge block lies outside the construct around it"
            );
        }
        Ok(())
    }

    fn check_loop(&mut self, header: Block, merge: Block, continue_target: Block) -> Checked {
        let (blocks, at) = (self.blocks, self.blocks.label(header));
        let mut latches = self.predecessors.of(header).iter().filter(|&&from| self.graph.is_back_edge(from, header));
        let Some(&latch) = latches.next().filter(|&first| latches.all(|other| other == first)) else {
            refuse!(at, StructuredControlFlow, "a loop has exactly one block that branches back")
        };
        ensure!(
            at,
            StructuredControlFlow,
            self.graph.dominates(continue_target, latch),
            "the continue target does not dominate the back edge"
        );
        self.collect(header, Along::Structure, |graph, block| {
            !graph.dominates(merge, block) && !graph.dominates(continue_target, block)
        })?;
        self.check_borders(header, &[Some(merge), Some(continue_target)])?;
        for &before in self.predecessors.of(continue_target).iter().filter(|_| continue_target != header) {
            let inside = self.contains(before)
                || !self.graph.reaches(before)
                || self.graph.is_back_edge(before, continue_target);
            ensure!(blocks.terminator(before), StructuredControlFlow, inside, "it continues a loop that it is not in");
        }
        self.collect(continue_target, Along::StructureUpTo(latch), |_, _| true)?;
        for &block in self.members.iter().filter(|&&block| block != latch) {
            let onward = self.graph.successors.of(block);
            let stays = !onward.is_empty() && onward.iter().all(|&next| self.contains(next));
            ensure!(
                blocks.terminator(block),
                StructuredControlFlow,
                stays,
                "it leaves a continue construct before the back edge"
            );
        }
        self.check_borders(continue_target, &[Some(header), Some(merge)])
    }

    fn is_switch(&self, header: Block) -> bool {
        self.blocks.terminator(header).op == Op::Switch
    }

    /// Its own merge block, that of the nearest switch, and the merge block and continue target of the nearest loop.
    fn selection_exits(&self, header: Block, merge: Block) -> Checked<[Option<Block>; 4]> {
        let outward = |block: Block| {
            let owner = self.merged_by[block].filter(|&owner| owner != block && self.graph.dominates(owner, block));
            owner.or_else(|| self.graph.immediate_dominator(block))
        };
        let mut exits = [Some(merge), None, None, None];
        let leaves = self.members.iter().flat_map(|&block| self.successors.of(block));
        // Climbing past every earlier statement would make long functions quadratic, and few selections need it.
        if leaves.into_iter().all(|&next| next == merge || self.contains(next)) {
            return Ok(exits);
        }
        for block in std::iter::successors(outward(header), |&block| outward(block)) {
            self.budget.spend(1)?;
            match self.headers[block].filter(|outer| !self.graph.dominates(outer.merge, header)) {
                Some(Header { merge, continue_target: Some(target) }) => {
                    return Ok([exits[0], exits[1], Some(merge), Some(target)]);
                }
                Some(outer) if self.is_switch(block) && !self.is_switch(header) => {
                    exits[1] = exits[1].or(Some(outer.merge))
                }
                _ => {}
            }
        }
        Ok(exits)
    }

    fn check_selection(&mut self, header: Block, merge: Block) -> Checked {
        self.collect(header, Along::Structure, |graph, block| !graph.dominates(merge, block))?;
        let exits = self.selection_exits(header, merge)?;
        self.check_borders(header, &exits)?;
        if self.is_switch(header) { self.check_cases(header, merge, &exits) } else { Ok(()) }
    }

    /// A case falls through to at most one other, which follows it and which no third one falls through to.
    fn check_cases(&mut self, header: Block, merge: Block, exits: &[Option<Block>]) -> Checked {
        let (at, targets) = (self.blocks.terminator(header), self.successors.of(header));
        let cases: FxHashSet<Block> = targets.iter().copied().filter(|&target| target != merge).collect();
        let (mut falls_to, mut fallen_into) = (FxHashMap::default(), FxHashSet::default());
        for &case in &cases {
            ensure!(
                at,
                StructuredControlFlow,
                self.graph.dominates(header, case),
                "the switch does not dominate a case"
            );
            self.collect(case, Along::Branches, |_, block| block != merge)?;
            for &next in
                self.members.iter().flat_map(|&block| self.successors.of(block)).filter(|&&next| !self.contains(next))
            {
                if cases.contains(&next) {
                    let single =
                        falls_to.insert(case, next).map_or_else(|| fallen_into.insert(next), |earlier| earlier == next);
                    ensure!(at, StructuredControlFlow, single, "cases fall through to or from more than one other");
                } else {
                    ensure!(
                        at,
                        StructuredControlFlow,
                        exits.contains(&Some(next)),
                        "a case branches into another's middle"
                    );
                }
            }
        }
        let (default, listed) = (targets[0], &targets[1..]);
        let default_is_listed = listed.contains(&default);
        let mut runs = listed.chunk_by(|a, b| a == b).map(|run| run[0]).peekable();
        while let Some(case) = runs.next() {
            let mut next = falls_to.get(&case);
            if next == Some(&default) && !default_is_listed {
                next = falls_to.get(&default);
            }
            ensure!(
                at,
                StructuredControlFlow,
                next.is_none() || next == runs.peek(),
                "a case falls through to one that does not follow it"
            );
        }
        Ok(())
    }

    /// A branch that really divides the flow, rather than breaking or continuing, needs a selection merge.
    fn check_conditions(&self) -> Checked {
        let mut known = vec![false; self.blocks.len()];
        for &block in &self.graph.order {
            let (branch, header) = (self.blocks.terminator(block), self.headers[block]);
            header
                .iter()
                .flat_map(|header| [Some(header.merge), header.continue_target])
                .flatten()
                .for_each(|target| known[target] = true);
            if branch.op == Op::Branch {
                continue;
            }
            let new = self
                .successors
                .of(block)
                .iter()
                .filter(|&&target| !std::mem::replace(&mut known[target], true))
                .count();
            let selects = header.is_some_and(|header| header.continue_target.is_none());
            ensure!(
                branch,
                StructuredControlFlow,
                selects || (branch.op != Op::Switch && new < 2),
                "it needs an OpSelectionMerge"
            );
        }
        Ok(())
    }
}
