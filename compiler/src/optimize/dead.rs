//! Removal of dead variables and code: stores to what is never loaded, unused results, and branches that do nothing.

use rspirv::spirv::Op;

use super::escape::Escapes;
use crate::ir::{Block, Instruction, Module, Statement, VariableId, each_instruction};

/// Removing a store can leave the load that fed it unused, and so another variable dead. Such chains are short.
const SWEEPS: usize = 4;

struct Sweeper<'a> {
    escapes: &'a Escapes,
    /// By variable: how many loads are left, and whether this sweep has kept a store.
    loads: Vec<usize>,
    is_stored: Vec<bool>,
    /// By value. A use follows its definition, so one walk backwards finds them all in time.
    is_used: Vec<bool>,
}

pub(super) fn run(module: &mut Module, escapes: &Escapes) {
    for _ in 0..SWEEPS {
        let mut loads = vec![0; module.variables.len()];
        for &function in &module.order {
            each_instruction(&module.functions[function].body, &mut |instruction| {
                if instruction.op == Op::Load {
                    confined(escapes, instruction).into_iter().for_each(|variable| loads[variable.index()] += 1);
                }
            });
        }
        let (is_stored, is_used) = (vec![false; loads.len()], vec![false; module.values.count()]);
        let mut sweeper = Sweeper { escapes, loads, is_stored, is_used };
        module.order.iter().rev().for_each(|&function| sweeper.sweep(&mut module.functions[function].body));
        if !sweeper.loads.iter().zip(sweeper.is_stored).any(|(&loads, is_stored)| loads == 0 && is_stored) {
            return;
        }
    }
}

fn confined(escapes: &Escapes, instruction: &Instruction) -> Option<VariableId> {
    escapes.confined(instruction.accesses().next()?)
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
        statement.blocks_mut().rev().for_each(|inner| self.sweep(inner));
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
        let is_needed = instruction.has_effect || instruction.result.is_some_and(|result| self.is_used[result.index()]);
        match instruction.op {
            Op::Store if let Some(variable) = confined(self.escapes, instruction) => {
                let is_loaded = self.loads[variable.index()] > 0;
                self.is_stored[variable.index()] |= is_loaded;
                is_loaded
            }
            Op::Load if !is_needed && let Some(variable) = confined(self.escapes, instruction) => {
                self.loads[variable.index()] -= 1;
                false
            }
            _ => is_needed,
        }
    }
}
