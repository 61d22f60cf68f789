//! `#include`.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::directive::spell;
use super::{OpenFile, Preprocessor, Result, syntax, tokenize};
use crate::diagnostic::{Code, Diagnostic};
use crate::limits;
use crate::source::{DecodeError, ReadError, Span, read_text};
use crate::syntax::lexer::{Token, TokenKind};

/// What finding a file is charged, in tokens: it takes about as long as reading so many.
const LOOKUP_COST: usize = 100;

/// The name in `"name"` or `<name>`. A backslash is a separator, as on Windows.
pub(super) fn header_name(tokens: &[Token]) -> Option<String> {
    let name = match tokens {
        [name, ..] if name.kind == TokenKind::String => name.text[1..name.text.len() - 1].into(),
        [open, name @ .., close] if open.is("<") && close.is(">") => spell(name),
        _ => return None,
    };
    Some(name.replace('\\', "/"))
}

impl<'a> Preprocessor<'a, '_> {
    pub(super) fn include(&mut self, directive: Span, line: &[Token<'a>]) -> Result<()> {
        let span = line.iter().fold(Span::default(), |span, token| span.to(token.span));
        let name = match header_name(line) {
            Some(name) => name,
            None => header_name(&self.expand_all(line, directive)?)
                .ok_or_else(|| syntax(directive, "`#include` takes \"file\" or <file>"))?,
        };
        if self.files.len() >= limits::INCLUDE_DEPTH {
            let message = format!("includes nest past the limit of {} files", limits::INCLUDE_DEPTH);
            return Err(Diagnostic::new(Code::Limit, span, message));
        }
        let Some(path) = self.find(&name, span)? else {
            return Err(match name.starts_with("vk/") {
                true => Diagnostic::new(Code::Unsupported, span, format!("DXC's header `{name}` is not supported")),
                false => syntax(span, format!("cannot find `{name}`: name its folder with `-I`")),
            });
        };
        let identity = path.canonicalize().unwrap_or_else(|_| path.clone());
        if self.once.contains(&identity) {
            return Ok(());
        }
        let tokens = match self.loaded.get(&identity) {
            Some(tokens) => Rc::clone(tokens),
            None => self.load(&path, span)?,
        };
        self.spend(tokens.len(), span)?;
        self.loaded.insert(identity, Rc::clone(&tokens));
        self.files.push(OpenFile { path, tokens, next: 0, conditionals: Vec::new() });
        Ok(())
    }

    /// Looks beside each open file, innermost first, and then in the `-I` folders.
    pub(super) fn find(&mut self, name: &str, span: Span) -> Result<Option<PathBuf>> {
        let beside = self.files.iter().rev().filter_map(|file| file.path.parent());
        let folders = beside.chain(self.options.include_dirs.iter().map(PathBuf::as_path));
        let mut lookups = 0;
        let found = folders.map(|folder| folder.join(name)).inspect(|_| lookups += 1).find(|path| path.is_file());
        self.spend(lookups * LOOKUP_COST, span)?;
        Ok(found)
    }

    fn load(&mut self, path: &Path, span: Span) -> Result<Rc<Vec<Token<'a>>>> {
        let text = read_text(path).map_err(|error| {
            let is_limit = matches!(error, ReadError::Decode { error: DecodeError::TooLarge, .. });
            Diagnostic::new(if is_limit { Code::Limit } else { Code::Syntax }, span, error.to_string())
        })?;
        // Comments cost memory too; this also keeps every span within 32 bits.
        self.spend(text.len() / 64, span)?;
        let base = self.sources.add(path.to_string_lossy().into(), &text);
        tokenize(self.arena.alloc_str(&text), base, self.arena).map(Rc::new)
    }
}
