//! How far an invocation has come, so that lanes come together as early as the module's structure allows.
//!
//! Blocks are ranked so that each construct is one run of ranks, which its merge block follows. Of the lanes that wait,
//! those that are furthest behind act first. That is maximal reconvergence, which is right for every module.

use rspirv::spirv::Op;
use rustc_hash::FxHashMap;

use super::code::Address;
use crate::module::{Id, Module};

#[derive(Clone, Copy, Default)]
pub(super) struct Block {
    rank: u32,
    /// For a loop's header, the rank of its merge block.
    loop_end: Option<u32>,
}

/// Every block that a function's first one leads to.
pub(super) fn rank_blocks(module: &Module) -> FxHashMap<Id, Block> {
    let (mut successors, mut merges) = (FxHashMap::<Id, Vec<Id>>::default(), Vec::new());
    let (mut stack, mut label) = (Vec::new(), 0);
    for at in module.instructions().skip(module.first_function) {
        // What is searched first is ranked last.
        let targets = match at.op {
            Op::Function => {
                label = 0;
                continue;
            }
            Op::Label => {
                stack.extend((label == 0).then_some((at.id, None)));
                label = at.id;
                Vec::new()
            }
            Op::LoopMerge => {
                merges.push((label, at.arg(0)));
                vec![at.arg(0), at.arg(1)]
            }
            Op::SelectionMerge | Op::Branch => vec![at.arg(0)],
            Op::BranchConditional => vec![at.arg(2), at.arg(1)],
            Op::Switch => at.cases().map(|case| case.1).chain([at.arg(1)]).collect(),
            _ => continue,
        };
        successors.entry(label).or_default().extend(targets);
    }
    let (mut blocks, mut rank) = (FxHashMap::default(), successors.len() as u32);
    while let Some((block, left)) = stack.pop() {
        let Some(mut left) = left.or_else(|| successors.remove(&block).map(Vec::into_iter)) else { continue };
        if let Some(next) = left.next() {
            stack.extend([(block, Some(left)), (next, None)]);
        } else {
            rank -= 1;
            blocks.insert(block, Block { rank, loop_end: None });
        }
    }
    for (header, merge) in merges {
        let end = blocks.get(&merge).map(|merge| merge.rank);
        blocks.entry(header).and_modify(|header| header.loop_end = end);
    }
    blocks
}

/// Orders as the places that it stands for.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Progress(Vec<Mark>);

/// A loop with its round, or else a block with the operation at which it waits or has called.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Mark {
    rank: u32,
    count: u32,
    loop_end: Option<u32>,
}

impl Progress {
    /// The next block is a function's first.
    pub fn call(&mut self, back: Address) {
        self.wait_at(back);
        self.0.push(Mark { rank: 0, count: 0, loop_end: None });
    }

    pub fn give_back(&mut self) {
        self.0.pop();
        while self.0.pop_if(|mark| mark.loop_end.is_some()).is_some() {}
    }

    pub fn enter(&mut self, Block { rank, loop_end }: Block) {
        self.0.pop();
        while self.0.pop_if(|mark| mark.loop_end.is_some_and(|end| !(mark.rank..end).contains(&rank))).is_some() {}
        match self.0.last_mut() {
            Some(mark) if mark.loop_end.is_some() && mark.rank == rank => mark.count = mark.count.wrapping_add(1),
            _ => self.0.extend(loop_end.map(|_| Mark { rank, count: 0, loop_end })),
        }
        self.0.push(Mark { rank, count: 0, loop_end: None });
    }

    pub fn wait_at(&mut self, operation: Address) {
        if let Some(block) = self.0.last_mut() {
            block.count = operation;
        }
    }
}
