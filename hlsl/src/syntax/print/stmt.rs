//! Statements.

use super::{Printer, Style};
use crate::syntax::ast::*;
use crate::syntax::precedence::Precedence;

/// Has no statement inside it and declares nothing.
pub(super) fn is_simple(stmt: &Stmt) -> bool {
    use StmtKind::*;
    matches!(stmt.kind, Expr(_) | Break | Continue | Discard | Return(_))
}

impl Printer {
    pub(super) fn block(&mut self, block: &[Stmt]) {
        self.braces(|printer| printer.lines(block));
    }

    fn lines(&mut self, block: &[Stmt]) {
        for stmt in block {
            self.line();
            self.stmt(stmt);
        }
    }

    pub(super) fn stmt(&mut self, stmt: &Stmt) {
        self.origin(stmt.span);
        self.attributes(&stmt.attributes);
        match &stmt.kind {
            StmtKind::Item(item) => self.item(item),
            StmtKind::Expr(expr) => {
                self.expr(expr, Precedence::Comma);
                self.put(";");
            }
            StmtKind::Block(block) => self.block(block),
            StmtKind::If { condition, then, otherwise } => self.if_else(condition, then, otherwise),
            StmtKind::For { init, condition, step, body } => {
                self.put("for (");
                self.for_init(init);
                for part in [condition, step] {
                    self.put(";");
                    self.after_space(part.as_ref());
                }
                self.put(")");
                self.body(body);
            }
            StmtKind::While { condition, body } => {
                self.put("while ");
                self.parenthesized(condition);
                self.body(body);
            }
            StmtKind::DoWhile { body, condition } => {
                self.put("do");
                self.body(body);
                self.put(" while ");
                self.parenthesized(condition);
                self.put(";");
            }
            StmtKind::Switch { selector, cases } => {
                self.put("switch ");
                self.parenthesized(selector);
                self.put(" ");
                self.braces(|printer| cases.iter().for_each(|case| printer.case(case)));
            }
            StmtKind::Break => self.put("break;"),
            StmtKind::Continue => self.put("continue;"),
            StmtKind::Discard => self.put("discard;"),
            StmtKind::Return(value) => {
                self.put("return");
                self.after_space(value.as_ref());
                self.put(";");
            }
        }
    }

    fn after_space(&mut self, expr: Option<&Expr>) {
        if let Some(expr) = expr {
            self.put(" ");
            self.expr(expr, Precedence::Comma);
        }
    }

    fn body(&mut self, body: &[Stmt]) {
        self.put(" ");
        match body {
            [only] if self.style == Style::Compact && is_simple(only) => self.stmt(only),
            _ => self.block(body),
        }
    }

    fn if_else(&mut self, condition: &Expr, then: &[Stmt], otherwise: &[Stmt]) {
        self.put("if ");
        self.parenthesized(condition);
        self.body(then);
        if otherwise.is_empty() {
            return;
        }
        if self.out.ends_with('}') {
            self.put(" ")
        } else {
            self.line()
        }
        self.put("else");
        match otherwise {
            [next @ Stmt { kind: StmtKind::If { .. }, attributes, .. }] if attributes.is_empty() => {
                self.put(" ");
                self.stmt(next);
            }
            _ => self.body(otherwise),
        }
    }

    fn for_init(&mut self, init: &[Stmt]) {
        for (index, stmt) in init.iter().enumerate() {
            self.put(if index > 0 { ", " } else { "" });
            match &stmt.kind {
                StmtKind::Item(Item::Variable(variable)) if index > 0 => self.declarator(variable),
                _ => {
                    self.stmt(stmt);
                    self.out.truncate(self.out.trim_end_matches(';').len());
                }
            }
        }
    }

    fn case(&mut self, case: &SwitchCase) {
        for label in &case.labels {
            self.line();
            match label {
                Some(value) => self.enclosed("case ", std::slice::from_ref(value), ":"),
                None => self.put("default:"),
            }
        }
        let start = self.out.len();
        self.indent += 1;
        if case.body.is_empty() {
            // A label needs a statement.
            self.put(";");
        }
        self.lines(&case.body);
        self.indent -= 1;
        if case.body.iter().all(is_simple) {
            self.join_from(start);
        }
    }
}
