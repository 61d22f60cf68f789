//! Tokens to syntax tree, by recursive descent.
//!
//! The parser never backs up. Where a path may start a type or an expression it is read once, and handed to whichever
//! the next token shows it to be.

mod declaration;
mod expr;
mod function;
mod item;
mod path;
mod scope;
mod stmt;

use super::ast::{File, Modifier, Name};
use super::lexer::{Token, TokenKind};
use super::preprocess::Preprocessed;
use crate::diagnostic::{Code, Diagnostic};
use crate::limits;
use crate::source::Span;
use scope::Scopes;

/// Boxed, since nearly every call returns one and nearly none fails.
type Result<T> = std::result::Result<T, Box<Diagnostic>>;

/// The tree, and the first thing in it that only other compilers give a meaning.
pub(super) fn parse(input: Preprocessed) -> std::result::Result<(File, Option<Diagnostic>), Diagnostic> {
    let Preprocessed { mut tokens, orientations } = input;
    let last = tokens.last().map_or(Span::default(), |token| token.span);
    tokens.push(Token::new(TokenKind::Newline, "", Span { start: last.end, end: last.end }));
    let mut parser = Parser {
        tokens,
        position: 0,
        orientations,
        scopes: Scopes::new(),
        member_templates: Default::default(),
        depth: 0,
        deepest: 0,
        in_angles: false,
        copied: 0,
        unnamed: 0,
        foreign: None,
    };
    match parser.items(item::Place::File, "") {
        Ok(items) => Ok((File { items }, parser.foreign)),
        Err(error) => Err(parser.foreign.unwrap_or(*error)),
    }
}

struct Parser<'a> {
    /// Ends with an empty token, which is never passed.
    tokens: Vec<Token<'a>>,
    position: usize,
    orientations: Vec<(usize, Modifier)>,
    scopes: Scopes<'a>,
    /// Names that may be templates after a dot.
    member_templates: rustc_hash::FxHashSet<&'a str>,
    depth: usize,
    /// The greatest depth in the tree that the innermost [`Parser::nested`] is building.
    deepest: usize,
    /// `>` closes template arguments here.
    in_angles: bool,
    /// Tokens that declarations of several names have repeated.
    copied: usize,
    unnamed: u32,
    foreign: Option<Diagnostic>,
}

impl<'a> Parser<'a> {
    #[inline]
    fn peek(&self) -> &Token<'a> {
        &self.tokens[self.position]
    }

    fn ahead(&self, distance: usize) -> &Token<'a> {
        &self.tokens[(self.position + distance).min(self.tokens.len() - 1)]
    }

    #[inline]
    fn at(&self, text: &str) -> bool {
        self.peek().is(text)
    }

    fn at_name(&self) -> bool {
        self.peek().kind == TokenKind::Name
    }

    #[inline]
    fn advance(&mut self) -> Token<'a> {
        let token = *self.peek();
        self.position += usize::from(!token.text.is_empty());
        token
    }

    #[inline]
    fn eat(&mut self, text: &str) -> bool {
        let found = self.at(text);
        self.position += usize::from(found);
        found
    }

    #[inline]
    fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(self.missing(text)) }
    }

    fn name_token(&mut self) -> Result<Token<'a>> {
        if self.at_name() { Ok(self.advance()) } else { Err(self.unexpected("a name")) }
    }

    /// A name, or an empty token where there is none.
    fn optional_name(&mut self) -> Token<'a> {
        if self.at_name() { self.advance() } else { Token { text: "", ..*self.peek() } }
    }

    /// From `start` to the last token read.
    fn since(&self, start: Span) -> Span {
        start.to(self.tokens[self.position.saturating_sub(1)].span)
    }

    #[cold]
    fn missing(&self, text: &str) -> Box<Diagnostic> {
        let mut error = self.unexpected(&format!("`{text}`"));
        // The place to mend is the end of the line before.
        if text == ";" && self.peek().starts_line && self.peek().kind != TokenKind::Stray && self.position > 0 {
            let end = self.tokens[self.position - 1].span.end;
            error.span = Span { start: end, end };
        }
        error
    }

    #[cold]
    fn unexpected(&self, expected: &str) -> Box<Diagnostic> {
        let Token { text, kind, span, .. } = *self.peek();
        let found = match kind {
            _ if text.is_empty() => "the end of the file".into(),
            TokenKind::Stray if text.starts_with('"') => "a string with no end".into(),
            TokenKind::Stray => format!("`{}`", text[..text.ceil_char_boundary(1)].escape_default()),
            _ => format!("`{}`", &text[..text.floor_char_boundary(40)]),
        };
        error(Code::Syntax, span, format!("expected {expected}, found {found}"))
    }

    fn unsupported(&self, what: &str) -> Box<Diagnostic> {
        error(Code::Unsupported, self.peek().span, format!("{what} not supported"))
    }

    /// Parses something one level down in the tree.
    #[inline]
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = std::mem::replace(&mut self.deepest, self.depth);
        self.depth += 1;
        self.deepen()?;
        let result = parse(self);
        self.depth -= 1;
        self.deepest = self.deepest.max(outer);
        result
    }

    /// Notes that all that was parsed at this level has become the operand of something.
    #[inline]
    fn deepen(&mut self) -> Result<()> {
        self.deepest += 1;
        if self.deepest > limits::NESTING {
            let message = format!("this nests past the limit of {} levels", limits::NESTING);
            return Err(error(Code::Limit, self.peek().span, message));
        }
        Ok(())
    }

    /// Parses something in which `>` does, or does not, close template arguments.
    fn with_angles<T>(&mut self, in_angles: bool, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = std::mem::replace(&mut self.in_angles, in_angles);
        let result = parse(self);
        self.in_angles = outer;
        result
    }

    fn scoped<T>(&mut self, scope: scope::ScopeId, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.scopes.enter(scope);
        let result = parse(self);
        self.scopes.leave();
        result
    }

    fn in_new_scope<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let scope = self.scopes.create();
        self.scoped(scope, parse)
    }

    /// Elements with commas between them, and then `close`. A comma may end a list in braces.
    fn list<T>(&mut self, close: &str, mut element: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut elements = Vec::new();
        if self.eat(close) {
            return Ok(elements);
        }
        loop {
            elements.push(element(self)?);
            if !self.eat(",") || (close == "}" && self.at(close)) {
                self.expect(close)?;
                return Ok(elements);
            }
        }
    }
}

#[cold]
fn error(code: Code, span: Span, message: impl Into<String>) -> Box<Diagnostic> {
    Box::new(Diagnostic::new(code, span, message))
}

fn name_of(token: Token) -> Name {
    Name { text: token.text.into(), span: token.span }
}
