//! Text to tokens. Any text lexes: what is no token of HLSL becomes [`TokenKind::Stray`].

use logos::{Lexer, Logos};

use crate::source::Span;

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[logos(skip r"[ \t\r\x0b\x0c\u{feff}\u{a0}]+")]
pub enum TokenKind {
    /// An identifier, the name of a built-in type, or a keyword that is one only in some places, like `sample`.
    #[regex(r"[A-Za-z_$][A-Za-z0-9_$]*")]
    Name,
    #[regex("break|case|cbuffer|class|const|continue|default|discard|do|else|enum|false|for|groupshared", priority = 9)]
    #[regex("if|in|inout|namespace|operator|out|return|sizeof|static|struct|switch|template|this|true", priority = 9)]
    #[regex("typedef|typename|unsigned|using|while", priority = 9)]
    Keyword,
    #[regex(r"\.?[0-9]", number)]
    Number,
    #[regex(r#""([^"\\\n]|\\[^\r]|\\\r\n)*""#)]
    String,
    #[regex(r"'([^'\\\n]|\\[^\n][0-9a-fA-F]{0,2})'")]
    Character,
    #[regex(r"[\[\](){};,?~.:#]|::|##|\.\.\.|[-+*/%^&|!=<>]=?|<<=?|>>=?|\+\+|--|&&|\|\|")]
    Punctuation,
    #[token("//", line_comment)]
    #[token("/*", block_comment)]
    Comment,
    #[token("\n")]
    Newline,
    /// A backslash and the line end after it.
    #[regex(r"\\[ \t\r]*\n")]
    Continuation,
    Stray,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    pub span: Span,
    /// White space or a comment comes before it.
    pub(super) is_spaced: bool,
    pub(super) starts_line: bool,
    /// A macro's name that was met inside that macro, and so is never expanded.
    pub(super) is_inert: bool,
}

impl<'a> Token<'a> {
    pub(super) fn new(kind: TokenKind, text: &'a str, span: Span) -> Self {
        Token { kind, text, span, is_spaced: false, starts_line: false, is_inert: false }
    }

    /// A name or a keyword.
    pub fn is_word(&self) -> bool {
        matches!(self.kind, TokenKind::Name | TokenKind::Keyword)
    }

    /// Comments and line ends.
    pub fn is_trivia(&self) -> bool {
        matches!(self.kind, TokenKind::Comment | TokenKind::Newline | TokenKind::Continuation)
    }

    #[inline]
    pub(super) fn is(&self, text: &str) -> bool {
        self.text.as_bytes().first() == text.as_bytes().first() && self.text == text
    }
}

/// The tokens of `text` as it is written, with its comments and line ends. Spans are offsets into `text`.
pub fn lex(text: &str) -> impl Iterator<Item = Token<'_>> {
    let mut lexer = TokenKind::lexer(text);
    std::iter::from_fn(move || {
        let kind = lexer.next()?.unwrap_or(TokenKind::Stray);
        let range = lexer.span();
        Some(Token::new(kind, lexer.slice(), Span { start: range.start as u32, end: range.end as u32 }))
    })
}

/// Takes the rest of a number. A dot that starts a swizzle, as in `1.xxx`, is no part of it.
fn number(lexer: &mut Lexer<TokenKind>) {
    let rest = lexer.remainder().as_bytes();
    let at = |index: usize| rest.get(index).copied().unwrap_or(0);
    let skip = |from: usize, test: fn(&u8) -> bool| from + rest[from..].iter().take_while(|byte| test(byte)).count();
    let mut end = skip(0, u8::is_ascii_digit);
    if at(end) == b'.' && !lexer.slice().starts_with('.') && !matches!(at(end + 1), b'x' | b'r') {
        end = skip(end + 1, u8::is_ascii_digit);
        if rest[end..].starts_with(b"#INF") {
            end += 4;
        }
    }
    if matches!((at(end), at(end + 1)), (b'e' | b'E', b'+' | b'-')) {
        end += 2;
    }
    lexer.bump(skip(end, |byte| byte.is_ascii_alphanumeric() || *byte == b'_'));
}

fn line_comment(lexer: &mut Lexer<TokenKind>) {
    let rest = lexer.remainder();
    let is_continued = |end: usize| rest[..end].trim_end_matches([' ', '\t', '\r']).ends_with('\\');
    lexer.bump(rest.match_indices('\n').map(|(end, _)| end).find(|&end| !is_continued(end)).unwrap_or(rest.len()));
}

/// A comment that never ends is one stray token.
fn block_comment(lexer: &mut Lexer<TokenKind>) -> Result<(), ()> {
    let end = lexer.remainder().find("*/");
    lexer.bump(end.map_or(lexer.remainder().len(), |end| end + 2));
    end.map(drop).ok_or(())
}
