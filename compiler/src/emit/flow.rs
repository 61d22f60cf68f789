//! Structured control flow. Code that cannot be reached is left out, but for the blocks that a construct must name.

use hlslsmith_hlsl::types::Scalar;

use rspirv::spirv::{LoopControl, Op, SelectionControl, Word};

use super::{Emitter, section};
use crate::ir::{Case, Statement, Ty, Value};

impl Emitter<'_> {
    pub(super) fn block(&mut self, block: &[Statement]) {
        self.limit(self.body.depth, 1023, "branches and loops inside one another");
        self.body.depth += 1;
        for statement in block {
            if self.body.is_open {
                self.statement(statement);
            }
        }
        self.body.depth -= 1;
    }

    fn statement(&mut self, statement: &Statement) {
        match *statement {
            Statement::Instruction(ref instruction) => self.instruction(instruction),
            Statement::If { condition, ref then, ref otherwise } => self.selection(condition, [then, otherwise]),
            Statement::Loop { ref body, ref step, repeat_while } => self.repetition(body, step, repeat_while),
            Statement::Switch { selector, ref cases } => self.switch(selector, cases),
            Statement::Break => self.branch(self.body.break_to),
            Statement::Continue => self.branch(self.body.continue_to),
            Statement::Return(None) => self.end(Op::Return, []),
            Statement::Return(Some(value)) => {
                let value = self.value(value);
                self.end(Op::ReturnValue, [value]);
            }
            Statement::Stop(op) => self.end(op, []),
        }
    }

    /// Ends the block, if it is still open.
    fn branch(&mut self, to: Word) {
        if self.body.is_open {
            self.body.reached.insert(to);
            self.end(Op::Branch, [to]);
        }
    }

    fn branch_on(&mut self, condition: Value, labels: [Word; 2]) {
        self.body.reached.extend(labels);
        let operands = [self.value(condition), labels[0], labels[1]];
        self.end(Op::BranchConditional, operands);
    }

    fn merge_at(&mut self, merge: Word) {
        self.begin(merge);
        if !self.body.reached.contains(&merge) && !self.body.in_step {
            self.end(Op::Unreachable, []);
        }
    }

    fn selection(&mut self, condition: Value, arms: [&[Statement]; 2]) {
        if arms.iter().all(|arm| arm.is_empty()) {
            return;
        }
        let merge = self.id();
        let labels = arms.map(|arm| if arm.is_empty() { merge } else { self.id() });
        self.append(Op::SelectionMerge, None, None, [merge, SelectionControl::NONE.bits()]);
        self.branch_on(condition, labels);
        for (arm, label) in arms.into_iter().zip(labels).filter(|&(_, label)| label != merge) {
            self.begin(label);
            self.block(arm);
            self.branch(merge);
        }
        self.merge_at(merge);
    }

    fn repetition(&mut self, body: &[Statement], step: &[Statement], repeat_while: Option<Value>) {
        let [header, first, next, merge] = [(); 4].map(|()| self.id());
        self.branch(header);
        self.begin(header);
        self.append(Op::LoopMerge, None, None, [merge, next, LoopControl::NONE.bits()]);
        self.branch(first);
        let outer = (self.body.break_to, self.body.continue_to);
        (self.body.break_to, self.body.continue_to) = (merge, next);
        self.begin(first);
        self.block(body);
        self.branch(next);
        self.begin(next);
        let repeats = self.body.reached.contains(&next);
        if repeats {
            let outer = std::mem::replace(&mut self.body.in_step, true);
            self.block(step);
            self.body.in_step = outer;
        }
        match repeat_while.filter(|_| repeats) {
            Some(condition) => self.branch_on(condition, [header, merge]),
            None => self.branch(header),
        }
        (self.body.break_to, self.body.continue_to) = outer;
        self.merge_at(merge);
    }

    fn switch(&mut self, selector: Value, cases: &[Case]) {
        let merge = self.id();
        let labels: Vec<Word> = cases.iter().map(|_| self.id()).chain([merge]).collect();
        let default = labels[cases.iter().position(|case| case.is_default).unwrap_or(cases.len())];
        self.body.reached.insert(default);
        let is_wide =
            matches!(self.module.types[self.module.values.ty(selector)], Ty::Scalar(Scalar::I64 | Scalar::U64));
        let mut operands = vec![self.value(selector), default];
        for (case, &label) in cases.iter().zip(&labels) {
            for &bits in &case.values {
                operands.extend(section::number(bits, is_wide).chain([label]));
            }
        }
        self.limit(cases.iter().map(|case| case.values.len()).sum(), 16_383, "cases of a switch");
        self.append(Op::SelectionMerge, None, None, [merge, SelectionControl::NONE.bits()]);
        self.end(Op::Switch, operands);
        let outer = std::mem::replace(&mut self.body.break_to, merge);
        for (case, pair) in cases.iter().zip(labels.windows(2)) {
            self.begin(pair[0]);
            self.block(&case.body);
            self.branch(pair[1]);
        }
        self.body.break_to = outer;
        self.merge_at(merge);
    }
}
