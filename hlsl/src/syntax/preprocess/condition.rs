//! The expression of `#if`, in C's 64-bit arithmetic.

use super::directive::macro_name;
use super::include::header_name;
use super::{Preprocessor, Result, syntax};
use crate::diagnostic::{Code, Diagnostic};
use crate::limits;
use crate::source::Span;
use crate::syntax::ast::{BinaryOp, IntSuffix, Literal};
use crate::syntax::lexer::{Token, TokenKind};
use crate::syntax::literal;
use crate::syntax::precedence::{Precedence, binary_op};

impl<'a> Preprocessor<'a, '_> {
    pub(super) fn condition(&mut self, span: Span, line: &[Token<'a>]) -> Result<bool> {
        let tokens = self.reading(line, span, |this| {
            let mut tokens = Vec::new();
            while let Some(token) = this.next_expanded()? {
                let answer = this.query(token)?.map(|yes| if yes { "1" } else { "0" });
                tokens.push(answer.map_or(token, |text| Token { kind: TokenKind::Number, text, ..token }));
            }
            Ok(tokens)
        })?;
        let mut evaluator = Evaluator { rest: &tokens, span, depth: 0 };
        let value = evaluator.expression(Precedence::Conditional)?;
        match (evaluator.rest.first(), value) {
            (Some(extra), _) => Err(syntax(extra.span, format!("`{}` cannot follow this condition", extra.text))),
            (None, None) => Err(syntax(span, "this condition divides by zero")),
            (None, Some(value)) => Ok(value.bits != 0),
        }
    }

    /// Reads the operand of `defined` or `__has_include`, if `operator` is one of them, and gives the answer.
    fn query(&mut self, operator: Token<'a>) -> Result<Option<bool>> {
        if !matches!(operator.text, "defined" | "__has_include") {
            return Ok(None);
        }
        let mut operand = Vec::from_iter(self.next_unexpanded()?);
        if let Some(open) = operand.pop_if(|token| token.is("(")) {
            while operand.pop_if(|token| token.is(")")).is_none() {
                operand.push(self.next_unexpanded()?.ok_or_else(|| syntax(open.span, "this `(` has no `)`"))?);
            }
        }
        if operator.is("defined") {
            return Ok(Some(self.is_defined(macro_name(operator.span, &operand)?)));
        }
        let name = header_name(&operand).ok_or_else(|| syntax(operator.span, "expected \"file\" or <file>"))?;
        Ok(Some(self.find(&name, operator.span)?.is_some()))
    }
}

#[derive(Clone, Copy)]
struct Number {
    bits: u64,
    is_unsigned: bool,
}

/// `None` after a division by zero, which is an error only if the result depends on it.
type Value = Option<Number>;

fn truth(holds: bool) -> Number {
    Number { bits: holds.into(), is_unsigned: false }
}

struct Evaluator<'t, 'a> {
    rest: &'t [Token<'a>],
    span: Span,
    depth: usize,
}

impl Evaluator<'_, '_> {
    fn eat(&mut self, text: &str) -> bool {
        self.rest.first().is_some_and(|token| token.is(text)) && self.rest.split_off_first().is_some()
    }

    fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(syntax(self.span, format!("this condition lacks a `{text}`"))) }
    }

    fn expression(&mut self, loosest: Precedence) -> Result<Value> {
        self.depth += 1;
        if self.depth > limits::NESTING {
            let message = format!("this condition nests past the limit of {} levels", limits::NESTING);
            return Err(Diagnostic::new(Code::Limit, self.span, message));
        }
        let mut left = self.operand()?;
        while let Some(op) = self.rest.first().and_then(|token| binary_op(token.text))
            && Precedence::of(op) >= loosest
        {
            self.rest = &self.rest[1..];
            let right = self.expression(Precedence::of(op).tighter())?;
            left = left.and_then(|left| apply(op, left, right));
        }
        if loosest <= Precedence::Conditional && self.eat("?") {
            let then = self.expression(Precedence::Conditional)?;
            self.expect(":")?;
            let otherwise = self.expression(Precedence::Conditional)?;
            let is_unsigned = [then, otherwise].iter().flatten().any(|arm| arm.is_unsigned);
            let chosen = left.and_then(|condition| if condition.bits != 0 { then } else { otherwise });
            left = chosen.map(|chosen| Number { is_unsigned, ..chosen });
        }
        self.depth -= 1;
        Ok(left)
    }

    fn operand(&mut self) -> Result<Value> {
        let token = self.rest.split_off_first().ok_or_else(|| syntax(self.span, "this condition lacks a value"))?;
        Ok(match (token.kind, token.text) {
            (_, "(") => {
                let value = self.expression(Precedence::Conditional)?;
                self.expect(")")?;
                value
            }
            (_, "+" | "-" | "~" | "!") => self.expression(Precedence::Prefix)?.map(|value| match token.text {
                "-" => Number { bits: value.bits.wrapping_neg(), ..value },
                "~" => Number { bits: !value.bits, ..value },
                "!" => truth(value.bits == 0),
                _ => value,
            }),
            (TokenKind::Name | TokenKind::Keyword, text) => Some(truth(text == "true")),
            (TokenKind::Character, text) => Some(Number { bits: literal::character(text), is_unsigned: false }),
            (TokenKind::Number, text) if let Ok(Literal::Int { value, suffix, .. }) = literal::number(text) => {
                let is_unsigned = matches!(suffix, IntSuffix::U | IntSuffix::UL | IntSuffix::ULL) || value >> 63 != 0;
                Some(Number { bits: value, is_unsigned })
            }
            (_, text) => return Err(syntax(token.span, format!("expected an integer, found `{text}`"))),
        })
    }
}

fn apply(op: BinaryOp, left: Number, right: Value) -> Value {
    use BinaryOp::*;
    if (op == LogicalAnd && left.bits == 0) || (op == LogicalOr && left.bits != 0) {
        return Some(truth(left.bits != 0));
    }
    let right = right?;
    let is_unsigned = left.is_unsigned || (right.is_unsigned && !matches!(op, ShiftLeft | ShiftRight));
    let widen = |number: Number| if is_unsigned { i128::from(number.bits) } else { i128::from(number.bits as i64) };
    let (a, b) = (widen(left), widen(right));
    let result = match op {
        Add => a + b,
        Subtract => a - b,
        Multiply => a.wrapping_mul(b),
        Divide => a.checked_div(b)?,
        Remainder => a.checked_rem(b)?,
        ShiftLeft => a << (b & 63),
        ShiftRight => a >> (b & 63),
        BitAnd => a & b,
        BitOr => a | b,
        BitXor => a ^ b,
        Comma => b,
        Equal => return Some(truth(a == b)),
        NotEqual => return Some(truth(a != b)),
        Less => return Some(truth(a < b)),
        LessEqual => return Some(truth(a <= b)),
        Greater => return Some(truth(a > b)),
        GreaterEqual => return Some(truth(a >= b)),
        LogicalAnd | LogicalOr => return Some(truth(b != 0)),
    };
    Some(Number { bits: result as u64, is_unsigned })
}
