//! Forwarding of stores to loads, in one walk with the folding of the constants and branches that it exposes.

use rspirv::spirv::Op;
use rustc_hash::{FxHashMap, FxHashSet};

use super::escape::Escapes;
use super::fold::Folder;
use super::memory::Memory;
use crate::ir::{
    Block, Case, FunctionId, Indices, Instruction, Module, Operand, Operands, Statement, Value, VariableId,
    each_instruction,
};

struct Forwarder<'a> {
    module: &'a mut Module,
    escapes: &'a Escapes,
    /// The variables that a call of each function may store to.
    stores: FxHashMap<FunctionId, FxHashSet<VariableId>>,
    memory: Memory,
    folder: Folder,
    /// By value: what stands for it.
    replaced: Vec<Option<Value>>,
    loop_depth: usize,
    has_decided: bool,
}

/// Says whether a branch in a loop was decided. The loop may then store to less than the walk had to assume.
pub(super) fn run(module: &mut Module, escapes: &Escapes) -> bool {
    let (stores, folder) = Default::default();
    let (memory, replaced) = (Memory::new(module.variables.len()), vec![None; module.values.count()]);
    let mut forwarder =
        Forwarder { module, escapes, stores, memory, folder, replaced, loop_depth: 0, has_decided: false };
    for id in forwarder.module.order.clone() {
        let mut body = std::mem::take(&mut forwarder.module.functions[id].body);
        forwarder.scoped(&mut body);
        // Nothing calls the entry point.
        if forwarder.module.order.last() != Some(&id) {
            let mut stores = forwarder.stored_in(&body);
            forwarder.module.functions[id].owned.iter().for_each(|owned| _ = stores.remove(owned));
            forwarder.stores.insert(id, stores);
        }
        forwarder.module.functions[id].body = body;
    }
    forwarder.has_decided
}

impl Forwarder<'_> {
    fn stored_in(&self, block: &[Statement]) -> FxHashSet<VariableId> {
        let mut stored = FxHashSet::default();
        each_instruction(block, &mut |instruction| {
            if instruction.op == Op::Store {
                stored.extend(instruction.accesses().filter_map(|access| self.escapes.confined(access)));
            }
            stored.extend(instruction.callee().into_iter().flat_map(|callee| &self.stores[&callee]));
        });
        stored
    }

    fn scoped(&mut self, block: &mut Block) {
        self.memory.enter();
        self.rewrite(std::mem::take(block), block);
        self.memory.leave();
    }

    /// Appends to `out` what `statements` simplify to.
    fn rewrite(&mut self, statements: Block, out: &mut Block) {
        out.reserve(statements.len());
        for mut statement in statements {
            if out.last().is_some_and(Statement::is_jump) {
                return;
            }
            if let Statement::Loop { body, step, .. } = &mut statement {
                // A later round sees the stores of earlier ones.
                for variable in self.stored_in(body).into_iter().chain(self.stored_in(step)) {
                    self.memory.overwrite(variable, &[], &self.module.values);
                }
                self.loop_depth += 1;
                self.scoped(body);
                self.scoped(step);
                self.loop_depth -= 1;
            }
            statement.each_use(|value| *value = self.replaced.get(value.index()).copied().flatten().unwrap_or(*value));
            match statement {
                Statement::Instruction(instruction) => self.instruction(instruction, out),
                Statement::If { condition, then, otherwise } if self.module.values.bits(condition).is_some() => {
                    self.has_decided |= self.loop_depth > 0;
                    self.rewrite(if self.module.values.bits(condition) == Some(0) { otherwise } else { then }, out);
                }
                Statement::Switch { selector, cases } if self.module.values.bits(selector).is_some() => {
                    self.has_decided |= self.loop_depth > 0 && cases.len() > 1;
                    self.decided_switch(selector, cases, out);
                }
                Statement::Loop { .. } => out.push(statement),
                _ => {
                    statement.blocks_mut().for_each(|inner| self.scoped(inner));
                    out.push(statement);
                }
            }
        }
    }

    fn decided_switch(&mut self, selector: Value, cases: Vec<Case>, out: &mut Block) {
        let bits = self.module.values.bits(selector);
        let chosen = cases.iter().position(|case| case.values.iter().any(|&value| Some(value) == bits));
        let first = chosen.or_else(|| cases.iter().position(|case| case.is_default)).unwrap_or(cases.len());
        let mut body: Block = cases.into_iter().skip(first).flat_map(|case| case.body).collect();
        if let Some(jump) = body.iter().position(Statement::is_jump) {
            body.truncate(if matches!(body[jump], Statement::Break) { jump } else { jump + 1 });
        }
        if body.iter().any(breaks_out) {
            self.scoped(&mut body);
            out.push(Statement::Switch { selector, cases: vec![Case { values: Vec::new(), is_default: true, body }] });
        } else {
            self.rewrite(body, out);
        }
    }

    fn instruction(&mut self, mut instruction: Instruction, out: &mut Block) {
        for &variable in instruction.callee().into_iter().flat_map(|callee| &self.stores[&callee]) {
            self.memory.overwrite(variable, &[], &self.module.values);
        }
        let access = instruction.accesses().next();
        let confined =
            access.and_then(|access| Some((self.escapes.confined(access)?, Indices::from_slice(&access.indices))));
        if let Some((variable, indices)) = &confined {
            if let [_, Operand::Value(value)] = instruction.operands[..] {
                self.memory.overwrite(*variable, indices, &self.module.values);
                self.memory.learn(*variable, indices, value);
            } else if let Some(operands) = self.extraction(*variable, indices) {
                instruction = Instruction { op: Op::CompositeExtract, operands, ..instruction };
            }
        }
        if let Some(result) = instruction.result {
            if let Some(value) = self.folder.fold(self.module, &instruction) {
                self.replaced[result.index()] = Some(value);
                return;
            }
            confined.into_iter().for_each(|(variable, indices)| self.memory.learn(variable, &indices, result));
        }
        out.push(Statement::Instruction(instruction));
    }

    /// The operands of an extraction, perhaps with no index, that gives what a load would.
    fn extraction(&mut self, variable: VariableId, indices: &[Value]) -> Option<Operands> {
        let (whole, rest) = self.memory.recall(variable, indices, &self.module.values)?;
        let (mut ty, mut operands) = (self.module.values.ty(whole), Operands::from_iter([whole.into()]));
        for &index in rest {
            // A chain may be out of bounds in code that never runs, but an extraction may not.
            let index = self.module.values.bits(index).filter(|&index| index < self.module.types.length(ty).into())?;
            ty = self.module.types.part(ty, index as u32);
            operands.push(Operand::Literal(index as u32));
        }
        Some(operands)
    }
}

/// Whether a statement may leave the loop or switch that it is in by `Break`.
fn breaks_out(statement: &Statement) -> bool {
    match statement {
        Statement::If { .. } => statement.blocks().flatten().any(breaks_out),
        _ => matches!(statement, Statement::Break),
    }
}
