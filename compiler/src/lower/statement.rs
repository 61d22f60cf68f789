//! Statements.

use hlslsmith_hlsl::diagnostic::Code;
use hlslsmith_hlsl::options::Vulkan;
use hlslsmith_hlsl::program::{Expr, Stmt};
use hlslsmith_hlsl::types::Type;
use rspirv::spirv::Op;

use super::Lowerer;
use crate::ir::{Block, Case, Statement};

impl Lowerer<'_> {
    pub(super) fn statements(&mut self, statements: &[Stmt]) {
        let outer = self.frame.aliases.len();
        statements.iter().for_each(|statement| self.statement(statement));
        self.frame.aliases.truncate(outer);
    }

    fn block_of(&mut self, statements: &[Stmt]) -> Block {
        self.nested(|this| this.statements(statements))
    }

    fn statement(&mut self, statement: &Stmt) {
        let lowered = match statement {
            Stmt::Declare(_, None) | Stmt::Expire(_) => return,
            Stmt::Declare(local, Some(value)) => return self.initialize(*local, value),
            Stmt::Eval(expr) => {
                self.value(expr);
                return;
            }
            Stmt::If { condition, then, otherwise } => Statement::If {
                condition: self.value(condition),
                then: self.block_of(then),
                otherwise: self.block_of(otherwise),
            },
            Stmt::Loop { condition, test_first, body, step, span } => {
                self.span = *span;
                self.repetition(condition.as_ref(), *test_first, body, step.as_ref())
            }
            Stmt::Switch { selector, cases } => {
                let selector = self.value(selector);
                let cases = cases.iter().map(|case| Case {
                    values: case.values.clone(),
                    is_default: case.is_default,
                    body: self.block_of(&case.body),
                });
                Statement::Switch { selector, cases: cases.collect() }
            }
            Stmt::Break => Statement::Break,
            Stmt::Continue => Statement::Continue,
            // SPIR-V 1.6 deprecates OpKill.
            Stmt::Discard(_) if self.program.options.vulkan >= Vulkan::V1_3 => Statement::Stop(Op::TerminateInvocation),
            Stmt::Discard(_) => Statement::Stop(Op::Kill),
            Stmt::Return(expr, _) => {
                let value = expr.as_ref().map(|expr| self.value(expr));
                Statement::Return(value.filter(|_| self.program.functions[self.frame.source].result != Type::Void))
            }
        };
        self.push(lowered);
    }

    fn repetition(
        &mut self,
        condition: Option<&Expr>,
        test_first: bool,
        body: &[Stmt],
        step: Option<&Expr>,
    ) -> Statement {
        let (before, after) = if test_first { (condition, None) } else { (None, condition) };
        let body = self.nested(|this| {
            if let Some(condition) = before {
                let condition = this.value(condition);
                this.break_unless(condition);
            }
            this.statements(body);
        });
        let mut repeat_while = None;
        let step = self.nested(|this| {
            if let Some(step) = step {
                this.value(step);
            }
            repeat_while = after.map(|condition| this.value(condition));
        });
        if step.iter().any(|statement| statement.contains(&|inner| matches!(inner, Statement::Stop(_)))) {
            self.fail(Code::Unsupported, "an instruction that ends the thread cannot stand in the step of a loop");
        }
        Statement::Loop { body, step, repeat_while }
    }
}
