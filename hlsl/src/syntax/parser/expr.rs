//! Expressions, by precedence climbing.

use super::path::{Context, Named};
use super::scope::Kind;
use super::{Parser, Result, error};
use crate::diagnostic::Code;
use crate::source::Span;
use crate::syntax::ast::*;
use crate::syntax::lexer::TokenKind;
use crate::syntax::literal;
use crate::syntax::precedence::{Precedence, binary_op};

enum Infix {
    Binary(BinaryOp),
    Assign(Option<BinaryOp>),
    Conditional,
}

impl<'a> Parser<'a> {
    /// An expression whose operators bind at least as tightly as `loosest`.
    pub(super) fn expr(&mut self, loosest: Precedence) -> Result<Expr> {
        self.nested(|parser| parser.expr_from(None, loosest))
    }

    /// Any expression, inside brackets of some kind.
    pub(super) fn enclosed_expr(&mut self) -> Result<Expr> {
        self.with_angles(false, |parser| parser.expr(Precedence::Comma))
    }

    /// An expression or a list in braces.
    pub(super) fn initializer(&mut self) -> Result<Expr> {
        let start = self.peek().span;
        if !self.eat("{") {
            return self.expr(Precedence::Assign);
        }
        let elements = self.nested(|parser| parser.list("}", Self::initializer))?;
        Ok(self.node(start, ExprKind::List(elements)))
    }

    /// The arguments after a `(`.
    pub(super) fn arguments(&mut self) -> Result<Vec<Expr>> {
        self.with_angles(false, |parser| parser.list(")", Self::initializer))
    }

    /// An expression that starts with `first`, if that has been read already. The caller has opened a level for it.
    pub(super) fn expr_from(&mut self, first: Option<Named<'a>>, loosest: Precedence) -> Result<Expr> {
        let start = first.as_ref().map_or(self.peek().span, |named| named.span);
        let mut left = match first {
            Some(named) => self.postfix(start, Expr { kind: ExprKind::Path(named.path), span: start })?,
            None => self.prefix()?,
        };
        while let Some((infix, precedence)) = self.infix()
            && precedence >= loosest
        {
            self.deepen()?;
            self.advance();
            let operand = Box::new(left);
            let kind = match infix {
                Infix::Binary(op) => ExprKind::Binary(op, operand, Box::new(self.expr(precedence.tighter())?)),
                Infix::Assign(op) => ExprKind::Assign(op, operand, Box::new(self.initializer()?)),
                Infix::Conditional => {
                    let then = Box::new(self.enclosed_expr()?);
                    self.expect(":")?;
                    ExprKind::Conditional(operand, then, Box::new(self.expr(Precedence::Assign)?))
                }
            };
            left = self.node(start, kind);
        }
        Ok(left)
    }

    fn node(&self, start: Span, kind: ExprKind) -> Expr {
        Expr { kind, span: self.since(start) }
    }

    fn infix(&self) -> Option<(Infix, Precedence)> {
        let symbol = self.peek().text;
        match symbol.as_bytes() {
            [b';' | b')' | b']', ..] => None,
            [b'>', ..] if self.in_angles => None,
            b"?" => Some((Infix::Conditional, Precedence::Conditional)),
            b"=" => Some((Infix::Assign(None), Precedence::Assign)),
            _ => match binary_op(symbol) {
                Some(op) => Some((Infix::Binary(op), Precedence::of(op))),
                None => Some((Infix::Assign(Some(binary_op(symbol.strip_suffix('=')?)?)), Precedence::Assign)),
            },
        }
    }

    fn prefix(&mut self) -> Result<Expr> {
        let start = self.peek().span;
        let op = match self.peek().text.as_bytes() {
            b"(" => return self.cast_or_parentheses(),
            b"sizeof" => return self.size_of(),
            b"+" => UnaryOp::Plus,
            b"-" => UnaryOp::Negate,
            b"!" => UnaryOp::Not,
            b"~" => UnaryOp::Complement,
            b"++" => UnaryOp::PreIncrement,
            b"--" => UnaryOp::PreDecrement,
            _ => {
                let primary = self.primary()?;
                return self.postfix(start, Expr { kind: primary, span: self.since(start) });
            }
        };
        self.advance();
        let operand = self.nested(Self::prefix)?;
        Ok(self.node(start, ExprKind::Unary(op, Box::new(operand))))
    }

    fn size_of(&mut self) -> Result<Expr> {
        let start = self.advance().span;
        let operand = if self.eat("(") {
            let operand = self.with_angles(false, Self::template_argument)?;
            self.expect(")")?;
            operand
        } else {
            TemplateArgument::Value(self.nested(Self::prefix)?)
        };
        Ok(self.node(start, ExprKind::SizeOf(Box::new(operand))))
    }

    fn cast_or_parentheses(&mut self) -> Result<Expr> {
        let start = self.advance().span;
        let inside = self.with_angles(false, |parser| parser.nested(Self::type_or_expr))?;
        self.expect(")")?;
        match inside {
            TemplateArgument::Value(inner) => self.postfix(start, inner),
            TemplateArgument::Type(ty) => {
                let value =
                    self.nested(|parser| if parser.at("{") { parser.initializer() } else { parser.prefix() })?;
                Ok(self.node(start, ExprKind::Cast(Box::new(ty), Box::new(value))))
            }
        }
    }

    /// What stands after the `(` of a cast or of parentheses.
    fn type_or_expr(&mut self) -> Result<TemplateArgument> {
        if self.at_qualifier() {
            return self.qualified_type().map(TemplateArgument::Type);
        }
        match self.at_path().then(|| self.path(Context::Expr)).transpose()? {
            Some(named) if self.is_cast(named.meaning.kind) => {
                self.with_dimensions(named.path).map(TemplateArgument::Type)
            }
            first => self.expr_from(first, Precedence::Comma).map(TemplateArgument::Value),
        }
    }

    /// Whether the path just read, after a `(`, is the type of a cast.
    fn is_cast(&self, kind: Kind) -> bool {
        let next = self.ahead(1);
        let is_operand = next.is_word() || next.kind == TokenKind::Number || matches!(next.text, "(" | "~" | "!");
        match kind {
            Kind::Type => self.at(")") || self.at("["),
            Kind::Unknown => self.at(")") && is_operand,
            Kind::Value | Kind::Namespace => false,
        }
    }

    fn primary(&mut self) -> Result<ExprKind> {
        if self.at_path() || self.at("operator") {
            return Ok(ExprKind::Path(self.path(Context::Expr)?.path));
        }
        let token = *self.peek();
        let literal = match (token.kind, token.text) {
            (TokenKind::Number, text) => literal::number(text).map_err(|why| error(Code::Syntax, token.span, why))?,
            (TokenKind::Character, text) => {
                Literal::Int { value: literal::character(text), suffix: IntSuffix::None, is_decimal: true }
            }
            (TokenKind::String, _) => return Ok(ExprKind::Literal(Literal::String(self.string()))),
            (_, "true" | "false") => Literal::Bool(token.is("true")),
            _ if self.eat("this") => return Ok(ExprKind::This),
            _ => return Err(self.unexpected("an expression")),
        };
        self.advance();
        Ok(ExprKind::Literal(literal))
    }

    /// Strings that stand side by side are one.
    pub(super) fn string(&mut self) -> String {
        let mut text = String::new();
        while self.peek().kind == TokenKind::String {
            text += &literal::unquote(self.advance().text);
        }
        text
    }

    fn postfix(&mut self, start: Span, mut expr: Expr) -> Result<Expr> {
        while matches!(self.peek().text.as_bytes(), b"." | b"[" | b"(" | b"++" | b"--") {
            self.deepen()?;
            let operand = Box::new(expr);
            let kind = match self.advance().text.as_bytes() {
                b"." => ExprKind::Member(operand, self.path(Context::Member)?.path),
                b"(" => ExprKind::Call(operand, self.arguments()?),
                b"++" => ExprKind::Unary(UnaryOp::PostIncrement, operand),
                b"--" => ExprKind::Unary(UnaryOp::PostDecrement, operand),
                _ => {
                    let index = self.enclosed_expr()?;
                    self.expect("]")?;
                    ExprKind::Index(operand, Box::new(index))
                }
            };
            expr = self.node(start, kind);
        }
        Ok(expr)
    }
}
