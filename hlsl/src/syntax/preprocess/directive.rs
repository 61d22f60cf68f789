//! The lines that start with `#`.

use std::rc::Rc;

use super::expand::Macro;
use super::{OpenFile, Preprocessor, Result, syntax};
use crate::source::Span;
use crate::syntax::ast::Modifier;
use crate::syntax::lexer::{Token, TokenKind};

/// An `#if` whose `#endif` is still to come.
pub(super) struct Conditional {
    pub span: Span,
    is_active: bool,
    /// No later branch may be taken.
    is_settled: bool,
    has_else: bool,
}

impl OpenFile<'_> {
    pub(super) fn is_active(&self) -> bool {
        self.conditionals.last().is_none_or(|open| open.is_active)
    }
}

/// The tokens as one text, with a space wherever there was white space.
pub(super) fn spell(tokens: &[Token]) -> String {
    let words = tokens
        .iter()
        .enumerate()
        .map(|(index, token)| [if index > 0 && token.is_spaced { " " } else { "" }, token.text]);
    words.flatten().collect()
}

impl<'a> Preprocessor<'a, '_> {
    /// Obeys `line`, which is what follows the `#`.
    pub(super) fn directive(&mut self, line: &[Token<'a>]) -> Result<()> {
        let Some((name, rest)) = line.split_first() else { return Ok(()) };
        let span = name.span;
        match name.text {
            "if" | "ifdef" | "ifndef" => {
                let is_reached = self.file().is_active();
                let is_active = is_reached && self.test(*name, rest)?;
                let is_settled = is_active || !is_reached;
                self.file().conditionals.push(Conditional { span, is_active, is_settled, has_else: false });
            }
            "elif" | "else" | "endif" => self.next_branch(*name, rest)?,
            _ if !self.file().is_active() => {}
            "define" => self.define(span, rest)?,
            "undef" => drop(self.macros.remove(macro_name(span, rest)?)),
            "include" => self.include(span, rest)?,
            "pragma" => self.pragma(span, rest)?,
            "error" => return Err(syntax(span, format!("#error {}", spell(rest)))),
            // Locations always name the real file and line, which is what `expect error at` counts.
            "line" | "warning" => {}
            _ if name.kind == TokenKind::Number => {}
            other => return Err(syntax(span, format!("`#{other}` is not a directive"))),
        }
        Ok(())
    }

    fn test(&mut self, directive: Token<'a>, rest: &[Token<'a>]) -> Result<bool> {
        match directive.text {
            "ifdef" => Ok(self.is_defined(macro_name(directive.span, rest)?)),
            "ifndef" => Ok(!self.is_defined(macro_name(directive.span, rest)?)),
            _ => self.condition(directive.span, rest),
        }
    }

    fn next_branch(&mut self, directive: Token<'a>, rest: &[Token<'a>]) -> Result<()> {
        let misplaced = |why| syntax(directive.span, format!("`#{}` {why}", directive.text));
        let mut open = self.file().conditionals.pop().ok_or_else(|| misplaced("has no `#if`"))?;
        if directive.is("endif") {
            return Ok(());
        }
        if open.has_else {
            return Err(misplaced("follows `#else`"));
        }
        open.has_else = directive.is("else");
        open.is_active = !open.is_settled && (open.has_else || self.test(directive, rest)?);
        open.is_settled |= open.is_active;
        self.file().conditionals.push(open);
        Ok(())
    }

    pub(super) fn define(&mut self, span: Span, line: &[Token<'a>]) -> Result<()> {
        let name = macro_name(span, line)?;
        let definition = match &line[1..] {
            [open, rest @ ..] if open.is("(") && !open.is_spaced => Macro::function(open.span, rest)?,
            body => Macro::object(body.to_vec()),
        };
        definition.check()?;
        self.macros.insert(name, Rc::new(definition));
        Ok(())
    }

    pub(super) fn pragma(&mut self, span: Span, line: &[Token<'a>]) -> Result<()> {
        match line {
            [name, ..] if name.is("once") => {
                let path = self.file().path.canonicalize();
                self.once.extend(path);
            }
            [name, rest @ ..] if name.is("pack_matrix") => {
                let orientation = match rest.iter().map(|token| token.text).collect::<Vec<_>>()[..] {
                    ["(", "row_major", ")"] => Modifier::RowMajor,
                    ["(", "column_major", ")"] => Modifier::ColumnMajor,
                    _ => return Err(syntax(span, "`pack_matrix` takes `(row_major)` or `(column_major)`")),
                };
                self.output.orientations.push((self.output.tokens.len(), orientation));
            }
            // The others change diagnostics, not meaning.
            _ => {}
        }
        Ok(())
    }
}

pub(super) fn macro_name<'a>(span: Span, line: &[Token<'a>]) -> Result<&'a str> {
    match line.first() {
        Some(name) if name.is_word() => Ok(name.text),
        other => Err(syntax(other.map_or(span, |token| token.span), "expected the name of a macro")),
    }
}
