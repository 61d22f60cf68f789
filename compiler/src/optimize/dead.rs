//! Removal of dead variables and code: stores to what is never loaded, unused results, and branches that do nothing.

use rspirv::spirv::Op;

use super::escape::Escapes;
use crate::ir::{Block, Instruction, Module, Statement, each_instruction};

/// Removing a store can leave the load that fed it unused, and so another variable dead. Such chains are short.
const SWEEPS: usize = 4;

struct Sweeper<'a> {
    escapes: &'a Escapes,
    /// By variable.
    is_loaded: Vec<bool>,
    /// By value. A use follows its definition, so one walk backwards finds them all in time.
    is_used: Vec<bool>,
    removed_a_load: bool,
}

pub(super) fn run(module: &mut Module, escapes: &Escapes) {
    for _ in 0..SWEEPS {
        let mut is_loaded = vec![false; module.variables.len()];
        for &function in &module.order {
            each_instruction(&module.functions[function].body, &mut |instruction| {
                let loaded = instruction.accesses().filter(|_| instruction.op == Op::Load);
                loaded.filter_map(|access| access.variable()).for_each(|variable| is_loaded[variable.index()] = true);
            });
        }
        let is_used = vec![false; module.values.count()];
        let mut sweeper = Sweeper { escapes, is_loaded, is_used, removed_a_load: false };
        module.order.iter().for_each(|&function| sweeper.sweep(&mut module.functions[function].body));
        if !sweeper.removed_a_load {
            return;
        }
    }
}

impl Sweeper<'_> {
    fn sweep(&mut self, block: &mut Block) {
        block.reverse();
        block.retain_mut(|statement| self.keeps(statement));
        block.reverse();
    }

    fn keeps(&mut self, statement: &mut Statement) -> bool {
        if let Statement::Loop { repeat_while: Some(condition), .. } = statement {
            self.is_used[condition.index()] = true;
        }
        statement.blocks_mut().for_each(|inner| self.sweep(inner));
        let is_live = match &*statement {
            Statement::Instruction(instruction) => self.is_live(instruction),
            Statement::If { then, otherwise, .. } => !then.is_empty() || !otherwise.is_empty(),
            Statement::Switch { .. } => statement.blocks().flatten().any(|inner| !matches!(inner, Statement::Break)),
            _ => true,
        };
        if is_live {
            statement.each_use(|value| self.is_used[value.index()] = true);
        }
        is_live
    }

    fn is_live(&mut self, instruction: &Instruction) -> bool {
        let confined = instruction.accesses().next().and_then(|access| self.escapes.confined(access));
        let is_live = match (instruction.op, confined) {
            (Op::Store, Some(variable)) => self.is_loaded[variable.index()],
            _ => instruction.has_effect || instruction.result.is_some_and(|result| self.is_used[result.index()]),
        };
        self.removed_a_load |= !is_live && instruction.op == Op::Load;
        is_live
    }
}
