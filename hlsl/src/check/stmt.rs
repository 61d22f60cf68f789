//! Statements.

use rustc_hash::FxHashSet;

use super::body::Breakable;
use super::expr::Term;
use super::scope::ScopeKind;
use super::{Checker, Result, error};
use crate::features::Feature;
use crate::program::{Expr, Stmt, SwitchCase};
use crate::source::Span;
use crate::stage::{Stage, Stages};
use crate::syntax::ast::{self, StmtKind};
use crate::types::{Scalar, Type};

impl<'a> Checker<'a> {
    /// Checks statements in the current scope.
    pub(super) fn statements(&mut self, statements: &'a [ast::Stmt], out: &mut Vec<Stmt>) -> Result<()> {
        statements.iter().try_for_each(|stmt| self.nested(stmt.span, |checker| checker.statement(stmt, out)))
    }

    fn in_block<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        let scope = self.new_scope(ScopeKind::Block, self.scope, None);
        self.within(scope, run)
    }

    /// A block whose statements join those around it.
    fn flattened(
        &mut self,
        out: &mut Vec<Stmt>,
        run: impl FnOnce(&mut Self, &mut Vec<Stmt>) -> Result<()>,
    ) -> Result<()> {
        let start = out.len();
        self.in_block(|checker| run(checker, out))?;
        // The locals of the blocks inside this one have expired already.
        let (mut locals, mut inner) = (Vec::new(), Vec::new());
        for statement in out[start..].iter().rev() {
            match statement {
                Stmt::Expire(expired) => inner.extend(expired),
                Stmt::Declare(local, _) if inner.last() == Some(&local) => drop(inner.pop()),
                Stmt::Declare(local, _) => locals.push(*local),
                _ => {}
            }
        }
        locals.reverse();
        out.extend((!locals.is_empty()).then_some(Stmt::Expire(locals)));
        Ok(())
    }

    /// The body of a branch or a loop.
    fn branch(&mut self, statements: &'a [ast::Stmt]) -> Result<Vec<Stmt>> {
        let mut out = Vec::new();
        self.in_branch(|checker| checker.in_block(|checker| checker.statements(statements, &mut out)))?;
        Ok(out)
    }

    fn breakable<T>(&mut self, kind: Breakable, run: impl FnOnce(&mut Self) -> T) -> T {
        self.body.breakable.push(kind);
        let result = self.in_branch(run);
        self.body.breakable.pop();
        result
    }

    fn statement(&mut self, stmt: &'a ast::Stmt, out: &mut Vec<Stmt>) -> Result<()> {
        let span = stmt.span;
        self.uses_if(!stmt.attributes.is_empty(), Feature::StatementAttribute);
        let checked = match &stmt.kind {
            StmtKind::Item(ast::Item::Variable(variable)) => return self.declare_local(variable, out),
            StmtKind::Item(item) => return self.declare_item(item),
            StmtKind::Block(statements) => {
                return self.flattened(out, |checker, out| checker.statements(statements, out));
            }
            StmtKind::Expr(call) if let Some(argument) = self.clip_argument(call) => self.clip(argument, call.span)?,
            StmtKind::Expr(expr) => Stmt::Eval(self.discarded(expr)?),
            StmtKind::If { condition, then, otherwise } => {
                self.uses(Feature::Branch);
                let condition = self.condition(condition)?;
                Stmt::If { condition, then: self.branch(then)?, otherwise: self.branch(otherwise)? }
            }
            StmtKind::For { init, condition, step, body } => {
                return self.flattened(out, |checker, out| {
                    checker.statements(init, out)?;
                    checker.repeat(condition.as_ref(), true, body, step.as_ref(), span).map(|looped| out.push(looped))
                });
            }
            StmtKind::While { condition, body } => self.repeat(Some(condition), true, body, None, span)?,
            StmtKind::DoWhile { body, condition } => self.repeat(Some(condition), false, body, None, span)?,
            StmtKind::Switch { selector, cases } => self.switch(selector, cases)?,
            StmtKind::Break => match self.body.breakable.last() {
                Some(&kind) => {
                    self.uses_if(kind == Breakable::Loop, Feature::Jump);
                    Stmt::Break
                }
                None => return error(span, "`break` must be in a loop or a switch"),
            },
            StmtKind::Continue if self.body.breakable.contains(&Breakable::Loop) => {
                self.uses(Feature::Jump);
                Stmt::Continue
            }
            StmtKind::Continue => return error(span, "`continue` must be in a loop"),
            StmtKind::Discard => self.discard(span),
            StmtKind::Return(value) => return self.return_statement(value.as_ref(), span, out),
        };
        out.push(checked);
        Ok(())
    }

    /// An expression whose value is not used.
    fn discarded(&mut self, expr: &'a ast::Expr) -> Result<Expr> {
        let term = self.term(expr)?;
        self.effects_of(term)
    }

    /// The argument, if this is a call of `clip`, which is a statement in disguise.
    fn clip_argument(&self, expr: &'a ast::Expr) -> Option<&'a ast::Expr> {
        let ast::ExprKind::Call(callee, arguments) = &expr.kind else { return None };
        let (ast::ExprKind::Path(path), [argument]) = (&callee.kind, &arguments[..]) else { return None };
        (path.segments.len() == 1 && path.last().name.text == "clip" && self.find("clip").is_none()).then_some(argument)
    }

    fn clip(&mut self, argument: &'a ast::Expr, span: Span) -> Result<Stmt> {
        let term = self.term(argument)?;
        let condition = self.any_negative(term)?;
        Ok(Stmt::If { condition, then: vec![self.discard(span)], otherwise: Vec::new() })
    }

    fn discard(&mut self, span: Span) -> Stmt {
        self.body.facts.has_effects = true;
        self.uses_if(self.options.stage == Stage::Pixel, Feature::Discard);
        self.require_stage(Stages::of(&[Stage::Pixel]), span, || "only a pixel shader can discard".into());
        Stmt::Discard(span)
    }

    fn repeat(
        &mut self,
        condition: Option<&'a ast::Expr>,
        test_first: bool,
        body: &'a [ast::Stmt],
        step: Option<&'a ast::Expr>,
        span: Span,
    ) -> Result<Stmt> {
        self.uses(Feature::Loop);
        self.breakable(Breakable::Loop, |checker| {
            let condition = condition.map(|condition| checker.condition(condition)).transpose()?;
            let step = step.map(|step| checker.discarded(step)).transpose()?;
            Ok(Stmt::Loop { condition, test_first, body: checker.branch(body)?, step, span })
        })
    }

    fn return_statement(&mut self, value: Option<&'a ast::Expr>, span: Span, out: &mut Vec<Stmt>) -> Result<()> {
        let result = self.body.result;
        if self.body.branches > 0 {
            self.uses(Feature::Jump);
            self.note_choice(result);
        }
        let value = match value {
            None if result == Type::Void => None,
            None => return error(span, format!("this function must return a {}", self.quote(result))),
            Some(value) => {
                let term = self.term(value)?;
                Some(self.convert(term, result)?)
            }
        };
        match value {
            Some(call) if result == Type::Void => out.extend([Stmt::Eval(call), Stmt::Return(None, span)]),
            value => out.push(Stmt::Return(value, span)),
        }
        Ok(())
    }

    fn switch(&mut self, selector: &'a ast::Expr, cases: &'a [ast::SwitchCase]) -> Result<Stmt> {
        self.uses(Feature::Switch);
        let mut term = self.term(selector)?;
        if term.ty().numeric().is_some_and(|(scalar, _)| scalar.is_float()) {
            self.only_checks(Feature::Switch, selector.span);
            // An error may be placed at the selector or at any label.
            self.doubts.extend(
                [selector.span]
                    .into_iter()
                    .chain(cases.iter().flat_map(|case| case.labels.iter().flatten()).map(|label| label.span)),
            );
            term = Term::Value(self.convert(term, Type::scalar(Scalar::I32))?);
        }
        let scalar = match self.integer_scalar(&term, "a switch")? {
            scalar if scalar.bytes() < 4 => Scalar::I32,
            scalar => scalar,
        };
        let selector = self.cast(term, Type::scalar(scalar), selector.span)?;
        let mut seen = FxHashSet::default();
        let mut checked = Vec::new();
        let mut check_cases = |checker: &mut Self| {
            for case in cases {
                let mut values = Vec::new();
                for label in &case.labels {
                    let value = label.as_ref().map(|label| checker.constant_bits(label, scalar)).transpose()?;
                    if !seen.insert(value) {
                        let span = label.as_ref().map_or(selector.span, |label| label.span);
                        return error(span, "this switch has the same label twice");
                    }
                    values.extend(value);
                }
                let mut body = Vec::new();
                checker.statements(&case.body, &mut body)?;
                checked.push(SwitchCase { values, is_default: case.labels.contains(&None), body });
            }
            Ok(())
        };
        self.breakable(Breakable::Switch, |checker| checker.in_block(&mut check_cases))?;
        let falls = checked.iter().rev().skip(1).any(|case| may_complete(&case.body));
        self.uses_if(falls, Feature::FallThrough);
        Ok(Stmt::Switch { selector, cases: checked })
    }
}

/// Whether control may run off the end of these statements.
fn may_complete(statements: &[Stmt]) -> bool {
    statements.iter().all(|stmt| match stmt {
        Stmt::Break | Stmt::Continue | Stmt::Return(..) => false,
        Stmt::If { then, otherwise, .. } => may_complete(then) || may_complete(otherwise),
        _ => true,
    })
}
