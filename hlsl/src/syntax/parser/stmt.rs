//! Statements.

use super::item::Place;
use super::path::Context;
use super::scope::Kind;
use super::{Parser, Result};
use crate::syntax::ast::*;
use crate::syntax::precedence::Precedence;

impl Parser<'_> {
    /// `{ statements }`, in the current scope.
    pub(super) fn braced_statements(&mut self) -> Result<Vec<Stmt>> {
        self.expect("{")?;
        let mut block = Vec::new();
        while !self.eat("}") {
            self.statement(&mut block)?;
        }
        Ok(block)
    }

    /// The body of a branch or a loop.
    fn body(&mut self) -> Result<Vec<Stmt>> {
        self.in_new_scope(|parser| {
            if parser.at("{") {
                return parser.braced_statements();
            }
            let mut body = Vec::new();
            parser.statement(&mut body)?;
            Ok(body)
        })
    }

    /// Adds to `block` what one statement gives: nothing for `;`, and one for each name that it declares.
    fn statement(&mut self, block: &mut Vec<Stmt>) -> Result<()> {
        self.nested(|parser| {
            let attributes = parser.attributes()?;
            let start = parser.peek().span;
            let kind = match parser.peek().text {
                "" => return Err(parser.missing("}")),
                "{" => StmtKind::Block(parser.body()?),
                "if" | "switch" | "while" if parser.at_declaring_condition() => {
                    let kind = parser.in_new_scope(|parser| parser.with_declaration(attributes))?;
                    block.push(Stmt { attributes: Vec::new(), kind, span: parser.since(start) });
                    return Ok(());
                }
                "if" => parser.keyword_and_condition("if").and_then(|condition| parser.if_else(condition))?,
                "for" => parser.in_new_scope(Self::for_loop)?,
                "while" => StmtKind::While { condition: parser.keyword_and_condition("while")?, body: parser.body()? },
                "do" => parser.do_while()?,
                "switch" => parser.keyword_and_condition("switch").and_then(|selector| parser.switch(selector))?,
                "break" | "continue" | "discard" | "return" => parser.jump()?,
                "case" | "default" => return Err(parser.unsupported("a label that is not directly in a `switch` is")),
                _ => return parser.declaration_or_expr(attributes, block),
            };
            block.push(Stmt { attributes, kind, span: parser.since(start) });
            Ok(())
        })
    }

    fn declaration_or_expr(&mut self, attributes: Vec<Attribute>, block: &mut Vec<Stmt>) -> Result<()> {
        if self.eat(";") {
            return Ok(());
        }
        let (start, position) = (self.peek().span, self.position);
        let mut items = Vec::new();
        if self.at_item_keyword() || self.at_qualifier() {
            self.item(Place::Block, attributes, &mut items)?;
        } else {
            let is_foreign_type = self.at_foreign_template_type();
            let context = if is_foreign_type { Context::Type } else { Context::Expr };
            match self.at_path().then(|| self.path(context)).transpose()? {
                Some(ty) if ty.meaning.kind != Kind::Value && (self.at_name() || self.at("const")) => {
                    self.declaration_after_type(position, attributes, ty, &mut items)?;
                }
                first => {
                    let kind = StmtKind::Expr(self.expr_from(first, Precedence::Comma)?);
                    self.expect(";")?;
                    block.push(Stmt { attributes, kind, span: self.since(start) });
                }
            }
        }
        let span = self.since(start);
        block.extend(items.into_iter().map(|item| Stmt { attributes: Vec::new(), kind: StmtKind::Item(item), span }));
        Ok(())
    }

    /// A statement that starts with an unknown name and `<` does nothing as a comparison, so it is a declaration.
    fn at_foreign_template_type(&self) -> bool {
        self.ahead(1).is("<") && self.at_name() && self.scopes.lookup(self.peek().text).kind == Kind::Unknown && {
            let rest = self.tokens[self.position..].iter().take(64);
            rest.take_while(|token| !token.is(";") && !token.is("?")).any(|token| token.text.starts_with('>'))
        }
    }

    fn keyword_and_condition(&mut self, keyword: &str) -> Result<Expr> {
        self.expect(keyword)?;
        self.expect("(")?;
        let condition = self.expr(Precedence::Comma)?;
        self.expect(")")?;
        Ok(condition)
    }

    fn optional_expr(&mut self, end: &str) -> Result<Option<Expr>> {
        let expr = if self.at(end) { None } else { Some(self.expr(Precedence::Comma)?) };
        self.expect(end)?;
        Ok(expr)
    }

    fn at_declaring_condition(&self) -> bool {
        self.ahead(1).is("(") && self.ahead(2).is_word() && self.ahead(3).is_word()
    }

    /// `if (T x = value) ...` is read as `{ T x = value; if (x) ... }`, and `switch` likewise. `while` declares its
    /// variable afresh on every round.
    fn with_declaration(&mut self, attributes: Vec<Attribute>) -> Result<StmtKind> {
        let keyword = self.advance();
        self.advance();
        let variable = self.nested(Self::parameter)?;
        if variable.initializer.is_none() {
            return Err(self.missing("="));
        }
        self.expect(")")?;

        let condition = Expr { kind: ExprKind::Path(variable.name.clone().into()), span: variable.name.span };
        let declaration = Stmt { span: self.since(keyword.span), ..variable.into() };
        let kind = self.nested(|parser| match keyword.text {
            "if" => parser.if_else(condition),
            "switch" => parser.switch(condition),
            _ => Ok(StmtKind::If {
                condition,
                then: parser.nested(Self::body)?,
                otherwise: vec![StmtKind::Break.into()],
            }),
        })?;
        let span = self.since(keyword.span);
        Ok(StmtKind::Block(if keyword.is("while") {
            let body = vec![declaration, Stmt { attributes: Vec::new(), kind, span }];
            vec![Stmt { attributes, kind: StmtKind::For { init: Vec::new(), condition: None, step: None, body }, span }]
        } else {
            vec![declaration, Stmt { attributes, kind, span }]
        }))
    }

    fn if_else(&mut self, condition: Expr) -> Result<StmtKind> {
        let then = self.body()?;
        let otherwise = if self.eat("else") { self.body()? } else { Vec::new() };
        Ok(StmtKind::If { condition, then, otherwise })
    }

    fn for_loop(&mut self) -> Result<StmtKind> {
        self.advance();
        self.expect("(")?;
        if self.at_item_keyword() {
            return Err(self.unsupported("a type declared in `for` is"));
        }
        let mut init = Vec::new();
        self.nested(|parser| parser.declaration_or_expr(Vec::new(), &mut init))?;
        let (condition, step) = (self.optional_expr(";")?, self.optional_expr(")")?);
        Ok(StmtKind::For { init, condition, step, body: self.body()? })
    }

    fn do_while(&mut self) -> Result<StmtKind> {
        self.advance();
        let body = self.body()?;
        let condition = self.keyword_and_condition("while")?;
        self.expect(";")?;
        Ok(StmtKind::DoWhile { body, condition })
    }

    fn switch(&mut self, selector: Expr) -> Result<StmtKind> {
        Ok(StmtKind::Switch { selector, cases: self.in_new_scope(Self::cases)? })
    }

    fn cases(&mut self) -> Result<Vec<SwitchCase>> {
        if !self.eat("{") {
            return Err(self.unsupported("a `switch` without braces is"));
        }
        let mut cases = Vec::new();
        while !self.eat("}") {
            let mut case = SwitchCase { labels: Vec::new(), body: Vec::new() };
            while self.at_label() {
                let is_default = self.advance().is("default");
                case.labels.push(if is_default { None } else { Some(self.expr(Precedence::Conditional)?) });
                self.expect(":")?;
            }
            if case.labels.is_empty() && !self.at("") {
                return Err(self.unsupported("a statement before the first label of a `switch` is"));
            }
            while !self.at_label() && !self.at("}") {
                self.statement(&mut case.body)?;
            }
            cases.push(case);
        }
        Ok(cases)
    }

    fn at_label(&self) -> bool {
        self.at("case") || self.at("default")
    }

    fn jump(&mut self) -> Result<StmtKind> {
        let kind = match self.advance().text {
            "break" => StmtKind::Break,
            "continue" => StmtKind::Continue,
            "discard" => StmtKind::Discard,
            _ if self.at("{") => StmtKind::Return(Some(self.initializer()?)),
            _ => return self.optional_expr(";").map(StmtKind::Return),
        };
        self.expect(";")?;
        Ok(kind)
    }
}
