//! A function's branches, its phis, and the dominance of definitions over uses.

use rspirv::spirv::Op;

use super::graph::{Block, Edges, Graph};
use super::sections::{Function, NO_BLOCK, Structure};
use super::{Budget, Checked, structured};
use crate::module::{Class, Id, Instruction, Module, Type};

/// The blocks of one function.
#[derive(Clone, Copy)]
pub(super) struct Blocks<'m> {
    pub module: &'m Module,
    structure: &'m Structure,
    function: &'m Function,
}

impl<'m> Blocks<'m> {
    pub fn len(self) -> usize {
        self.function.blocks.len()
    }

    pub fn label(self, block: Block) -> Instruction<'m> {
        self.module.at(self.function.blocks[block].start)
    }

    pub fn terminator(self, block: Block) -> Instruction<'m> {
        self.module.at(self.function.blocks[block].end - 1)
    }

    pub fn merge(self, block: Block) -> Option<Instruction<'m>> {
        let before = self.module.at(self.function.blocks[block].end - 2);
        matches!(before.op, Op::SelectionMerge | Op::LoopMerge).then_some(before)
    }

    /// The block of a label that `user` names.
    pub fn named(self, user: Instruction, label: Id) -> Checked<Block> {
        match self.module.index_of(label).filter(|index| self.function.instructions.contains(index)) {
            Some(index) => Ok(self.structure.block_of[index] as Block),
            None => refuse!(user, ControlFlow, "%{label} is a block of another function"),
        }
    }
}

pub(super) fn check(module: &Module, structure: &Structure, function: &Function, budget: &Budget) -> Checked {
    let blocks = Blocks { module, structure, function };
    let mut edges = Vec::with_capacity(2 * blocks.len());
    (0..blocks.len()).try_for_each(|block| add_edges(blocks, block, &mut edges))?;
    let graph = Graph::new(blocks.len(), &edges, budget)?;
    let predecessors = Edges::new(blocks.len(), edges.iter().map(|&(from, to)| (to, from)));
    for (block, range) in function.blocks.iter().enumerate() {
        let ordered = graph.immediate_dominator(block).is_none_or(|dominator| dominator < block);
        ensure!(blocks.label(block), ControlFlow, ordered, "the block comes before its dominator");
        for used in module.uses(range.clone()) {
            let user = module.at(used.user());
            if user.op != Op::Phi {
                check_use(blocks, &graph, user, used.id, block)?;
            } else if used.argument().is_none() {
                budget.spend(predecessors.of(block).len())?;
                check_phi(blocks, &graph, user, predecessors.of(block))?;
            }
        }
    }
    structured::check(blocks, &edges, &graph.successors, &predecessors, budget)
}

fn add_edges(blocks: Blocks, block: Block, edges: &mut Vec<(Block, Block)>) -> Checked {
    let (module, branch) = (blocks.module, blocks.terminator(block));
    let operands_before_labels = match branch.op {
        Op::Branch => 0,
        Op::BranchConditional => {
            ensure!(branch, OperandType, module.ty(branch.arg_type(0)) == Type::Bool, "the condition is not a bool");
            ensure!(branch, ControlFlow, matches!(branch.args.len(), 3 | 5), "it takes two weights or none");
            ensure!(branch, ControlFlow, module.minor < 6 || branch.arg(1) != branch.arg(2), "the targets must differ");
            1
        }
        Op::Switch => {
            let integer = module.scalar_width(branch.arg_type(0), Class::Int).is_some();
            ensure!(branch, OperandType, integer, "the selector is not an integer");
            1
        }
        _ => return Ok(()),
    };
    for (_, label) in branch.ids().skip(operands_before_labels) {
        let target = blocks.named(branch, label)?;
        ensure!(branch, ControlFlow, target != 0, "nothing may branch to the first block");
        edges.push((block, target));
    }
    Ok(())
}

/// Checks that `id` is available at the end of `block`, or in it before `user`.
#[inline]
fn check_use(blocks: Blocks, graph: &Graph, user: Instruction, id: Id, block: Block) -> Checked {
    let module = blocks.module;
    let Some(index) = module.index_of(id).filter(|&index| index >= module.first_function) else { return Ok(()) };
    let (defined_in, own) = (blocks.structure.block_of[index], blocks.function.instructions.contains(&index));
    let available = match module.at(index).op {
        Op::FunctionParameter => own,
        Op::Label => true,
        _ => defined_in == NO_BLOCK || !graph.reaches(block) || (own && graph.dominates(defined_in as Block, block)),
    };
    ensure!(user, Dominance, available, "the definition of %{id} does not dominate this use");
    Ok(())
}

fn check_phi(blocks: Blocks, graph: &Graph, phi: Instruction, predecessors: &[Block]) -> Checked {
    let module = blocks.module;
    let opaque = matches!(module.ty(phi.ty), Type::Void | Type::Image(_) | Type::Sampler | Type::SampledImage { .. });
    ensure!(phi, Phi, !opaque, "a phi cannot choose void, an image or a sampler");
    let mut parents = Vec::with_capacity(predecessors.len());
    for pair in phi.args.chunks_exact(2) {
        ensure!(phi, Phi, module.type_of(pair[0]) == phi.ty, "%{} has another type", pair[0]);
        let parent = blocks.named(phi, pair[1])?;
        check_use(blocks, graph, phi, pair[0], parent)?;
        parents.push(parent);
    }
    parents.sort_unstable();
    let distinct = predecessors.chunk_by(|a, b| a == b).map(|same| same[0]);
    ensure!(phi, Phi, distinct.eq(parents), "the blocks that it names are not the predecessors of its own");
    Ok(())
}
