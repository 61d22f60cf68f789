//! Statements.

use hlslsmith_hlsl::program::{Expr, ExprKind, Stmt, SwitchCase};
use hlslsmith_hlsl::source::Span;
use hlslsmith_hlsl::types::Type;

use super::Lowerer;
use crate::code::{Op, Slot};

/// The jumps that wait for the end of a loop or a switch.
pub(super) struct Exits {
    breaks: Vec<usize>,
    /// `None` for a switch.
    continues: Option<Vec<usize>>,
}

impl Lowerer<'_> {
    pub(super) fn statements(&mut self, statements: &[Stmt]) {
        for statement in statements {
            let top = self.top;
            self.statement(statement);
            self.pending.clear();
            self.top = top;
        }
    }

    fn block(&mut self, statements: &[Stmt], span: Span) {
        let first = self.declared.len();
        self.statements(statements);
        self.expire(first, span);
    }

    /// Ends the lives of the locals declared since `first`. They stay listed, for the jumps that leave their block.
    fn expire(&mut self, first: usize, span: Span) {
        let range = self.declared.drain(first..).reduce(|all, one| (all.0.min(one.0), all.1.max(one.1)));
        if let Some((start, end)) = range {
            self.declared.push((start, end));
            self.emit(Op::Expire { start, count: end - start }, span);
        }
    }

    /// Points the jump at `from` to the next operation.
    pub(super) fn land(&mut self, from: usize) {
        let distance = self.distance(from);
        if let Op::Jump(by) | Op::JumpUnless { by, .. } = &mut self.code.ops[from] {
            *by = distance;
        }
    }

    fn distance(&self, from: usize) -> i32 {
        self.code.ops.len() as i32 - from as i32 - 1
    }

    pub(super) fn jump_unless(&mut self, condition: &Expr) -> usize {
        let slot = self.sequenced(condition);
        self.emit(Op::JumpUnless { condition: slot, by: 0 }, condition.span)
    }

    fn statement(&mut self, statement: &Stmt) {
        match statement {
            Stmt::Declare(id, value) => {
                let local = &self.function.locals[*id];
                let (dst, count) = (self.frame.locals[id.index()], self.size(local.ty));
                self.declared.push((dst, dst + count));
                // Also with a value, which may name the local itself.
                self.emit(Op::Clear { dst, count }, local.span);
                if let Some(value) = value {
                    let src = self.precisely(local.is_precise, value);
                    self.copy(dst, src, count, local.span);
                }
            }
            Stmt::Expire(ids) => {
                for &id in ids {
                    let local = &self.function.locals[id];
                    self.emit(
                        Op::Expire { start: self.frame.locals[id.index()], count: self.size(local.ty) },
                        local.span,
                    );
                }
            }
            Stmt::Eval(expr) => self.discarded(expr),
            Stmt::If { condition, then, otherwise } => {
                let mut skip = self.jump_unless(condition);
                self.block(then, condition.span);
                if !otherwise.is_empty() {
                    let end = self.emit(Op::Jump(0), condition.span);
                    self.land(std::mem::replace(&mut skip, end));
                    self.block(otherwise, condition.span);
                }
                self.land(skip);
            }
            Stmt::Loop { condition, test_first, body, step, span } => {
                self.repeat(condition.as_ref(), *test_first, body, step.as_ref(), *span);
            }
            Stmt::Switch { selector, cases } => self.switch(selector, cases),
            Stmt::Break | Stmt::Continue => {
                let jump = self.emit(Op::Jump(0), self.function.span);
                let mut lists = self.exits.iter_mut().rev().filter_map(|exits| match statement {
                    Stmt::Break => Some(&mut exits.breaks),
                    _ => exits.continues.as_mut(),
                });
                lists.next().expect("the checker refuses a jump with nowhere to go").push(jump);
            }
            Stmt::Discard(span) => {
                self.observe(0, Type::Void, *span);
                self.emit(Op::Discard, *span);
            }
            Stmt::Return(value, span) => {
                if let Some(value) = value {
                    let src = self.expr(value);
                    self.copy(self.frame.result, src, self.size(value.ty), *span);
                }
                self.observe(0, Type::Void, *span);
                self.emit(Op::Return, *span);
            }
        }
    }

    /// An expression whose value nobody looks at.
    fn discarded(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Atomic(atomic) => {
                self.atomic(atomic, true, expr.span);
                self.observe(0, Type::Void, expr.span);
            }
            ExprKind::Convert(operand) if expr.ty == Type::Void => self.discarded(operand),
            _ => drop(self.sequenced(expr)),
        }
    }

    fn repeat(&mut self, condition: Option<&Expr>, test_first: bool, body: &[Stmt], step: Option<&Expr>, span: Span) {
        let rounds: Slot = self.constant(0, span);
        let (start, waits, first) = (self.code.ops.len(), self.effects.waits, self.declared.len());
        let early = condition.filter(|_| test_first).map(|condition| self.jump_unless(condition));
        self.exits.push(Exits { breaks: Vec::new(), continues: Some(Vec::new()) });
        self.statements(body);
        let exits = self.exits.pop().expect("pushed above");
        exits.continues.into_iter().flatten().for_each(|jump| self.land(jump));
        self.expire(first, span);
        if let Some(step) = step {
            self.discarded(step);
        }
        let late = condition.filter(|_| !test_first).map(|condition| self.jump_unless(condition));
        if self.effects.waits != waits {
            let end = self.emit(Op::CountRound(rounds), span);
            self.code.waiting_loops.push((start as u32..end as u32, rounds));
        }
        self.emit(Op::Jump(-self.distance(start) - 2), span);
        exits.breaks.into_iter().chain(early).chain(late).for_each(|jump| self.land(jump));
        self.expire(first, span);
    }

    fn switch(&mut self, selector: &Expr, cases: &[SwitchCase]) {
        let (slot, span, first) = (self.sequenced(selector), selector.span, self.declared.len());
        // A label may lie past a declaration, whose variable is then in scope with no value.
        for statement in cases.iter().flat_map(|case| &case.body) {
            if let Stmt::Declare(id, _) = statement {
                let count = self.size(self.function.locals[*id].ty);
                self.emit(Op::Clear { dst: self.frame.locals[id.index()], count }, span);
            }
        }
        let (switch, waits) = (self.emit(Op::Jump(0), span), self.effects.waits);
        let (mut table, mut default) = (Vec::new(), None);
        self.exits.push(Exits { breaks: Vec::new(), continues: None });
        for case in cases {
            let by = self.distance(switch);
            table.extend(case.values.iter().map(|&value| (value, by)));
            default = default.or(case.is_default.then_some(by));
            self.statements(&case.body);
        }
        if self.effects.waits != waits {
            self.code.waiting_switches.push((switch as u32..self.code.ops.len() as u32, slot));
        }
        table.sort_unstable();
        let default = default.unwrap_or(self.distance(switch));
        self.code.ops[switch] = Op::Switch { selector: slot, cases: table.into(), default };
        self.exits.pop().expect("pushed above").breaks.into_iter().for_each(|jump| self.land(jump));
        self.expire(first, span);
    }
}
