//! Macro expansion. A replacement is pushed back on the input above a marker, and its macro is off until the marker has
//! been read.

use std::cell::Cell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::directive::spell;
use super::{Preprocessor, Result, fuse, syntax, tokenize};
use crate::diagnostic::{Code, Diagnostic};
use crate::limits;
use crate::source::Span;
use crate::syntax::lexer::{Token, TokenKind};
use crate::syntax::literal::unquote;

pub(super) enum Pending<'a> {
    Token(Token<'a>),
    EndOf(Rc<Macro<'a>>),
    /// The end of a list that is expanded on its own. Nothing reads past it.
    Wall,
}

#[derive(Default)]
pub(super) struct Macro<'a> {
    /// The position of each parameter; `None` for a macro with no parentheses.
    parameters: Option<FxHashMap<&'a str, usize>>,
    is_variadic: bool,
    body: Vec<Token<'a>>,
    is_expanding: Cell<bool>,
}

impl<'a> Macro<'a> {
    pub(super) fn object(body: Vec<Token<'a>>) -> Self {
        Macro { body, ..Macro::default() }
    }

    /// `line` is what follows the `(` at `open`.
    pub(super) fn function(open: Span, line: &[Token<'a>]) -> Result<Self> {
        let close = line.iter().position(|token| token.is(")")).ok_or_else(|| syntax(open, "this `(` has no `)`"))?;
        let (mut parameters, mut is_variadic) = (FxHashMap::default(), false);
        for parameter in line[..close].split(|token| token.is(",")).filter(|_| close > 0) {
            let name = match parameter {
                [name] if name.is_word() => name.text,
                [dots] if dots.is("...") => "__VA_ARGS__",
                [name, dots] if name.is_word() && dots.is("...") => name.text,
                _ => return Err(syntax(open, "the parameters of a macro are names")),
            };
            if is_variadic || parameters.insert(name, parameters.len()).is_some() {
                return Err(syntax(parameter[0].span, "this parameter is repeated or follows `...`"));
            }
            is_variadic = parameter[parameter.len() - 1].is("...");
        }
        Ok(Macro { parameters: Some(parameters), is_variadic, ..Macro::object(line[close + 1..].to_vec()) })
    }

    pub(super) fn check(&self) -> Result<()> {
        if let Some(paste) = [self.body.first(), self.body.last()].into_iter().flatten().find(|token| token.is("##")) {
            return Err(syntax(paste.span, "`##` needs a token on both sides"));
        }
        for (index, token) in self.body.iter().enumerate() {
            if token.is("#") && self.parameters.is_some() && self.parameter_at(index + 1).is_none() {
                return Err(syntax(token.span, "`#` needs a parameter after it"));
            }
        }
        Ok(())
    }

    fn parameter_at(&self, index: usize) -> Option<usize> {
        self.parameters.as_ref()?.get(self.body.get(index)?.text).copied()
    }

    fn pastes_at(&self, index: usize) -> bool {
        self.body.get(index).is_some_and(|token| token.is("##"))
    }
}

impl<'a> Preprocessor<'a, '_> {
    pub(super) fn is_defined(&self, name: &str) -> bool {
        self.macros.contains_key(name) || matches!(name, "__LINE__" | "__FILE__" | "__COUNTER__" | "__has_include")
    }

    pub(super) fn next_unexpanded(&mut self) -> Result<Option<Token<'a>>> {
        loop {
            match self.pending.pop() {
                None => return self.next_in_file(),
                Some(Pending::EndOf(definition)) => definition.is_expanding.set(false),
                Some(Pending::Wall) => {
                    self.pending.push(Pending::Wall);
                    return Ok(None);
                }
                Some(Pending::Token(mut token)) => {
                    token.is_inert |= self.macros.get(token.text).is_some_and(|own| own.is_expanding.get());
                    return Ok(Some(token));
                }
            }
        }
    }

    pub(super) fn next_expanded(&mut self) -> Result<Option<Token<'a>>> {
        loop {
            let Some(name) = self.next_unexpanded()? else { return Ok(None) };
            if !name.is_word() || name.is_inert {
                return Ok(Some(name));
            }
            let Some(definition) = self.macros.get(name.text).cloned() else {
                if name.is("_Pragma") {
                    self.pragma_operator(name.span)?;
                    continue;
                }
                return Ok(Some(self.dynamic_macro(name)));
            };
            let mut arguments = Vec::new();
            if definition.parameters.is_some() {
                match self.next_unexpanded()? {
                    Some(open) if open.is("(") => arguments = self.arguments(name, &definition)?,
                    other => {
                        self.pending.extend(other.map(Pending::Token));
                        return Ok(Some(name));
                    }
                }
            }
            let replacement = self.substitute(name, &definition, &arguments)?;
            definition.is_expanding.set(true);
            self.pending.push(Pending::EndOf(definition));
            self.pending.extend(replacement.into_iter().rev().map(Pending::Token));
        }
    }

    /// Runs `read` with `tokens` as the whole input. It must read them all.
    pub(super) fn reading<T>(
        &mut self,
        tokens: &[Token<'a>],
        span: Span,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        if self.depth == limits::NESTING {
            let message = format!("macros nest past the limit of {} levels", limits::NESTING);
            return Err(Diagnostic::new(Code::Limit, span, message));
        }
        self.handle(tokens.len(), tokens.len(), span)?;
        self.depth += 1;
        self.pending.push(Pending::Wall);
        self.pending.extend(tokens.iter().rev().copied().map(Pending::Token));
        let result = read(self)?;
        self.pending.pop();
        self.depth -= 1;
        Ok(result)
    }

    pub(super) fn expand_all(&mut self, tokens: &[Token<'a>], span: Span) -> Result<Vec<Token<'a>>> {
        self.reading(tokens, span, |this| {
            let mut all = Vec::new();
            while let Some(token) = this.next_expanded()? {
                all.push(token);
                this.handle(0, all.len(), span)?;
            }
            Ok(all)
        })
    }

    fn dynamic_macro(&mut self, name: Token<'a>) -> Token<'a> {
        let location = || self.sources.location(name.span);
        let (kind, text) = match name.text {
            "__LINE__" => (TokenKind::Number, location().map_or(0, |at| at.line).to_string()),
            "__FILE__" => (TokenKind::String, quote(location().map_or("", |at| at.file))),
            "__COUNTER__" => {
                self.counter += 1;
                (TokenKind::Number, (self.counter - 1).to_string())
            }
            _ => return name,
        };
        self.spent += text.len() / 8;
        Token { kind, text: self.arena.alloc_str(&text), ..name }
    }

    fn pragma_operator(&mut self, span: Span) -> Result<()> {
        match [self.next_unexpanded()?, self.next_unexpanded()?, self.next_unexpanded()?] {
            [Some(open), Some(text), Some(close)]
                if open.is("(") && text.kind == TokenKind::String && close.is(")") =>
            {
                self.spend(text.text.len(), span)?;
                let line = tokenize(self.arena.alloc_str(&unquote(text.text)), text.span.start, self.arena)?;
                self.pragma(span, &line)
            }
            _ => Err(syntax(span, "`_Pragma` takes a string in parentheses")),
        }
    }

    /// Reads up to the `)` that matches the `(` just read.
    fn arguments(&mut self, name: Token<'a>, definition: &Macro) -> Result<Vec<Vec<Token<'a>>>> {
        let wanted = definition.parameters.as_ref().map_or(0, FxHashMap::len);
        let (mut arguments, mut current, mut depth) = (Vec::new(), Vec::new(), 0);
        loop {
            let unclosed = || syntax(name.span, format!("the arguments of `{}` have no `)`", name.text));
            let token = self.next_unexpanded()?.ok_or_else(unclosed)?;
            let takes_the_rest = definition.is_variadic && arguments.len() + 1 == wanted;
            match token.text {
                ")" if depth == 0 => break,
                "," if depth == 0 && !takes_the_rest => arguments.push(std::mem::take(&mut current)),
                text => {
                    depth += i32::from(text == "(") - i32::from(text == ")");
                    current.push(token);
                }
            }
        }
        if wanted > 0 || !arguments.is_empty() || !current.is_empty() {
            arguments.push(current);
        }
        if definition.is_variadic && arguments.len() + 1 == wanted {
            arguments.push(Vec::new());
        }
        if arguments.len() != wanted {
            let message = format!("the macro `{}` takes {wanted} arguments, not {}", name.text, arguments.len());
            return Err(syntax(name.span, message));
        }
        Ok(arguments)
    }

    fn substitute(
        &mut self,
        name: Token<'a>,
        definition: &Macro<'a>,
        arguments: &[Vec<Token<'a>>],
    ) -> Result<Vec<Token<'a>>> {
        let mut expanded: Vec<Option<Vec<Token>>> = vec![None; arguments.len()];
        let mut output: Vec<Token> = Vec::new();
        // The length of `output` before the run of pasted operands now being read.
        let mut run_start = 0;
        let mut index = 0;
        self.handle(1, 0, name.span)?;
        while index < definition.body.len() {
            let is_pasted = definition.pastes_at(index);
            index += usize::from(is_pasted);
            let mut own = Token { span: name.span, ..definition.body[index] };
            if !is_pasted {
                run_start = output.len();
            }
            let operand: &[Token] = match (definition.parameter_at(index), definition.parameter_at(index + 1)) {
                (None, Some(parameter)) if own.is("#") => {
                    let text = quote(&spell(&arguments[parameter]));
                    self.spend(text.len(), name.span)?;
                    (own.kind, own.text) = (TokenKind::String, self.arena.alloc_str(&text));
                    index += 1;
                    std::slice::from_ref(&own)
                }
                (None, _) => std::slice::from_ref(&own),
                (Some(parameter), _) if is_pasted || definition.pastes_at(index + 1) => &arguments[parameter],
                (Some(parameter), _) => match &mut expanded[parameter] {
                    Some(tokens) => tokens,
                    slot => slot.insert(self.expand_all(&arguments[parameter], name.span)?),
                },
            };
            let weight = operand.iter().map(|token| 1 + token.text.len() / 32).sum::<usize>();
            self.handle(1 + weight, output.len() + operand.len(), name.span)?;
            let is_rest =
                definition.is_variadic && definition.parameter_at(index).map(|at| at + 1) == Some(arguments.len());
            let left = output[run_start..].last().copied().filter(|_| is_pasted);
            match (left, operand.split_first()) {
                // `, ## __VA_ARGS__` drops the comma where nothing follows it.
                (Some(comma), None) if is_rest && comma.is(",") => drop(output.pop()),
                (Some(left), Some((right, rest))) if !(is_rest && left.is(",")) => {
                    output.pop();
                    output.push(self.paste(left, *right, name.span)?);
                    output.extend(rest);
                }
                (_, Some((first, rest))) => {
                    output.push(Token {
                        is_spaced: if output.is_empty() { name.is_spaced } else { own.is_spaced },
                        ..*first
                    });
                    output.extend(rest);
                }
                (_, None) => {}
            }
            index += 1;
        }
        Ok(output)
    }

    fn paste(&mut self, left: Token<'a>, right: Token<'a>, span: Span) -> Result<Token<'a>> {
        self.spend((left.text.len() + right.text.len()) / 8, span)?;
        let invalid = || syntax(span, format!("pasting `{}` and `{}` does not give a token", left.text, right.text));
        fuse(left, right, self.arena).map(|token| Token { span, ..token }).ok_or_else(invalid)
    }
}

fn quote(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}
