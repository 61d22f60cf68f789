//! Functions and their blocks.

use rspirv::dr::{self, Operand::IdRef};
use rspirv::spirv::{Decoration, FunctionControl, Op, StorageClass, Word};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Emitter;
use crate::ir::{FunctionId, VariableId};

/// The function being emitted.
#[derive(Default)]
pub(super) struct Body {
    pub variables: FxHashMap<VariableId, Word>,
    /// Its `OpVariable`s, which go first in the first block.
    pub definitions: Vec<dr::Instruction>,
    blocks: Vec<dr::Block>,
    /// Whether the last block is reached and not yet ended.
    pub is_open: bool,
    /// The labels that a reachable block branches to.
    pub reached: FxHashSet<Word>,
    pub break_to: Word,
    pub continue_to: Word,
    pub depth: usize,
    /// Whether this is the step of a loop, where no block may be a dead end.
    pub in_step: bool,
}

impl Emitter<'_> {
    pub(super) fn function(&mut self, which: FunctionId) -> Word {
        let function = &self.module.functions[which];
        let mut parameters = Vec::new();
        for &value in &function.parameters {
            let (ty, id) = (self.module.values.ty(value), self.value(value));
            if self.holds_addresses(ty) {
                self.decorate(id, None, Decoration::Aliased, &[]);
            }
            parameters.push((self.ty(ty), id));
        }
        for passed in self.sharing.passed_to(which) {
            let (variable, id) = (&self.module.variables[passed], self.id());
            self.describe(id, variable);
            self.body.variables.insert(passed, id);
            parameters.push((self.pointer(StorageClass::Function, variable.ty), id));
        }
        self.limit(parameters.len(), 255, "parameters of a function");
        let result = self.ty(function.result);
        let signature = [result].into_iter().chain(parameters.iter().map(|&(ty, _)| ty)).map(IdRef).collect();
        let (signature, id, first) = (self.declare(Op::TypeFunction, signature, None), self.id(), self.id());
        let is_entry = self.module.order.last() == Some(&which);
        self.name(id, None, if is_entry { &self.program.options.entry } else { &function.name });
        self.functions.insert(which, id);

        self.begin(first);
        self.block(&function.body);
        if self.body.is_open {
            self.end(Op::Unreachable, Vec::new());
        }
        let Body { definitions, mut blocks, .. } = std::mem::take(&mut self.body);
        blocks[0].instructions.splice(0..0, definitions);
        let parameters = parameters.into_iter();
        let parameters =
            parameters.map(|(ty, id)| self.make(Op::FunctionParameter, Some(ty), Some(id), vec![])).collect();
        let def =
            Some(self.make(Op::Function, Some(result), Some(id), vec![FunctionControl::NONE.into(), IdRef(signature)]));
        let end = Some(self.make(Op::FunctionEnd, None, None, Vec::new()));
        self.out.functions.push(dr::Function { def, end, parameters, blocks });
        id
    }

    pub(super) fn append(&mut self, op: Op, ty: Option<Word>, id: Option<Word>, operands: Vec<dr::Operand>) {
        let instruction = self.make(op, ty, id, operands);
        self.body.blocks.last_mut().expect("a function begins with a block").instructions.push(instruction);
    }

    pub(super) fn begin(&mut self, label: Word) {
        let label = Some(self.make(Op::Label, None, Some(label), Vec::new()));
        self.body.blocks.push(dr::Block { label, instructions: Vec::new() });
        self.body.is_open = true;
    }

    pub(super) fn end(&mut self, op: Op, operands: Vec<dr::Operand>) {
        self.append(op, None, None, operands);
        self.body.is_open = false;
    }
}
