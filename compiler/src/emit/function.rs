//! Functions and their blocks.

use rspirv::spirv::{Decoration, FunctionControl, Op, StorageClass, Word};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Emitter;
use super::section::{Section, assemble};
use crate::ir::{FunctionId, VariableId};

/// The function being emitted.
#[derive(Default)]
pub(super) struct Body {
    pub variables: FxHashMap<VariableId, Word>,
    /// Its `OpVariable`s, which go first in the first block.
    pub definitions: Vec<Word>,
    pub defined: usize,
    /// What follows them.
    words: Vec<Word>,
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
        let signature = [result].into_iter().chain(parameters.iter().map(|&(ty, _)| ty)).collect();
        let (signature, id, first) = (self.declare(Op::TypeFunction, signature, None), self.id(), self.id());
        let is_entry = self.module.order.last() == Some(&which);
        self.name(id, None, if is_entry { &self.program.options.entry } else { &function.name });
        self.functions.insert(which, id);

        self.body.is_open = true;
        self.body.words.reserve(8 * function.body.len());
        self.block(&function.body);
        if self.body.is_open {
            self.end(Op::Unreachable, []);
        }
        let body = std::mem::take(&mut self.body.words);
        self.append(Op::Function, Some(result), Some(id), [FunctionControl::NONE.bits(), signature]);
        parameters.into_iter().for_each(|(ty, id)| self.append(Op::FunctionParameter, Some(ty), Some(id), []));
        self.begin(first);
        let Body { definitions, words: head, .. } = std::mem::take(&mut self.body);
        let code = &mut self.sections[Section::Functions as usize];
        [head, definitions, body].iter().for_each(|part| code.extend_from_slice(part));
        self.add(Section::Functions, Op::FunctionEnd, None, None, &[]);
        id
    }

    pub(super) fn append(&mut self, op: Op, ty: Option<Word>, id: Option<Word>, operands: impl AsRef<[Word]>) {
        self.admit(op, operands.as_ref());
        assemble(&mut self.body.words, op, ty, id, operands.as_ref());
    }

    pub(super) fn begin(&mut self, label: Word) {
        self.append(Op::Label, None, Some(label), []);
        self.body.is_open = true;
    }

    pub(super) fn end(&mut self, op: Op, operands: impl AsRef<[Word]>) {
        self.append(op, None, None, operands);
        self.body.is_open = false;
    }
}
