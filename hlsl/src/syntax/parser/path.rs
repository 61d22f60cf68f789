//! Paths, template arguments and types.

use smallvec::SmallVec;

use super::scope::{Kind, Meaning, ScopeId, Scopes};
use super::{Parser, Result, name_of};
use crate::source::Span;
use crate::syntax::ast::*;
use crate::syntax::builtin::numeric_type_name;
use crate::syntax::lexer::TokenKind;
use crate::syntax::precedence::Precedence;

/// A path, and what the parser knows of it.
pub(super) struct Named<'a> {
    pub path: Path,
    pub meaning: Meaning,
    /// The last name.
    pub word: &'a str,
    /// The scope before the last `::`.
    pub owner: Option<ScopeId>,
    pub span: Span,
}

/// Where a path stands, which settles what `<` means after a name that is not known.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Context {
    /// Only a type or a declared name can stand here.
    Type,
    Expr,
    /// After a dot.
    Member,
}

/// How far the parser looks for the `>` of what may be template arguments.
const LOOKAHEAD: usize = 64;

impl<'a> Parser<'a> {
    pub(super) fn at_path(&self) -> bool {
        self.at_name() || matches!(self.peek().text, "::" | "unsigned" | "typename")
    }

    pub(super) fn path(&mut self, context: Context) -> Result<Named<'a>> {
        let start = self.peek().span;
        if self.at("unsigned") {
            return self.unsigned();
        }
        let is_typename = self.eat("typename");
        let context = if is_typename { Context::Type } else { context };
        let absolute = self.eat("::");
        let mut owner = absolute.then_some(Scopes::FILE);
        let mut segments = SmallVec::new();
        loop {
            let is_first = segments.is_empty() && !absolute;
            let is_marked = (!is_first || context == Context::Member) && self.eat("template");
            let (word, name) = match self.at("operator") {
                true => ("operator", self.operator_name()?),
                false => self.name_token().map(|token| (token.text, name_of(token)))?,
            };
            let mut meaning = match is_first {
                true if context == Context::Member => Meaning::default(),
                true => self.scopes.lookup(word),
                false => self.scopes.member(owner, word),
            };
            let has_arguments = self.at("<") && (is_marked || self.opens_arguments(word, meaning, context));
            let arguments = has_arguments.then(|| self.template_arguments()).transpose()?;
            segments.push(Segment { name, arguments });
            if meaning.kind == Kind::Value || !self.eat("::") {
                meaning.kind = if is_typename { Kind::Type } else { meaning.kind };
                return Ok(Named { path: Path { absolute, segments }, meaning, word, owner, span: self.since(start) });
            }
            owner = meaning.members;
        }
    }

    /// `unsigned`, `unsigned int`, `unsigned int3`, `unsigned int64_t`.
    fn unsigned(&mut self) -> Result<Named<'a>> {
        let start = self.advance().span;
        let next = self.peek().text;
        let text = match numeric_type_name(next) {
            Some((scalar, _)) if scalar.contains("int") => {
                self.advance();
                if scalar.contains("uint") { next.into() } else { next.replacen("int", "uint", 1) }
            }
            Some(_) => return Err(self.unexpected("an integer type")),
            None => "uint".into(),
        };
        let (span, meaning) = (self.since(start), Meaning { kind: Kind::Type, ..self.scopes.lookup(next) });
        Ok(Named { path: Name { text: text.into(), span }.into(), meaning, word: "unsigned", owner: None, span })
    }

    /// `operator+` and the like; plain `operator` where a type follows.
    pub(super) fn operator_name(&mut self) -> Result<Name> {
        let mut name = name_of(self.advance());
        if self.peek().kind == TokenKind::Punctuation && !self.at("::") {
            let symbol = self.advance().text;
            name.text += symbol;
            if let Some((_, close)) = [("(", ")"), ("[", "]")].into_iter().find(|(open, _)| *open == symbol) {
                self.expect(close)?;
                name.text += close;
            }
        }
        name.span = self.since(name.span);
        Ok(name)
    }

    /// Whether the `<` that comes next, after `word`, starts template arguments.
    fn opens_arguments(&self, word: &str, meaning: Meaning, context: Context) -> bool {
        if meaning.is_template || context == Context::Type {
            return true;
        }
        if meaning.kind != Kind::Unknown {
            return false;
        }
        // No comparison has a bare type on its right.
        let first = self.ahead(1);
        let is_type = first.is("unsigned") || self.scopes.lookup(first.text).kind == Kind::Type;
        if is_type && matches!(self.ahead(2).text, ">" | ">>" | "," | "[") {
            return true;
        }
        let Some((close, has_comma)) = self.closing_angle() else { return false };
        let next = self.ahead(close + 1);
        match next.text {
            // `f(a.x < b, c > (d))` has two arguments.
            "(" => !has_comma || self.member_templates.contains(word) || self.ahead(close + 2).is(")"),
            "::" | ")" | ">" | ">>" | "," | ";" => true,
            _ => next.kind == TokenKind::Name && context != Context::Member && (!has_comma || is_type),
        }
    }

    /// The distance to the `>` that matches the next token, if all that lies between could be template arguments, and
    /// whether there would be several.
    fn closing_angle(&self) -> Option<(usize, bool)> {
        let (mut angles, mut brackets, mut has_comma) = (1, 0, false);
        for distance in 1..LOOKAHEAD {
            match self.ahead(distance).text {
                ";" | "{" | "}" | "" => return None,
                "(" | "[" => brackets += 1,
                ")" | "]" => brackets -= 1,
                _ if brackets > 0 => {}
                "<" => angles += 1,
                ">" => angles -= 1,
                ">>" => angles -= 2,
                "," => has_comma |= angles == 1,
                "&&" | "||" | "?" | ":" | "&" | "|" | "^" => return None,
                text if text.ends_with('=') => return None,
                _ => {}
            }
            // One `>` too many is in order inside other arguments.
            if angles == 0 || (angles == -1 && self.in_angles) {
                return Some((distance - usize::from(angles < 0), has_comma));
            }
            if angles < 0 || brackets < 0 {
                return None;
            }
        }
        None
    }

    pub(super) fn template_arguments(&mut self) -> Result<Vec<TemplateArgument>> {
        self.angle_list(Self::template_argument)
    }

    /// `<a, b>`.
    pub(super) fn angle_list<T>(&mut self, mut element: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        self.expect("<")?;
        let mut elements = Vec::new();
        while !self.peek().text.starts_with('>') {
            if !elements.is_empty() && !self.eat(",") {
                return Err(self.missing(">"));
            }
            elements.push(self.with_angles(true, &mut element)?);
        }
        if !self.eat(">") {
            // `>>`, `>=` or `>>=`: take the first character.
            let token = &mut self.tokens[self.position];
            token.text = &token.text[1..];
            token.span.start = token.span.end.min(token.span.start + 1);
        }
        Ok(elements)
    }

    pub(super) fn template_argument(&mut self) -> Result<TemplateArgument> {
        self.nested(|parser| {
            if parser.at_qualifier() {
                return parser.qualified_type().map(TemplateArgument::Type);
            }
            let named = parser.at_path().then(|| parser.path(Context::Expr)).transpose()?;
            let is_alone = matches!(parser.peek().text.as_bytes(), [b',' | b'>' | b')', ..]);
            match named {
                Some(Named { path, meaning: Meaning { kind, .. }, .. })
                    if (kind == Kind::Type && !parser.at("(")) || (kind == Kind::Unknown && is_alone) =>
                {
                    parser.with_dimensions(path).map(TemplateArgument::Type)
                }
                first => parser.expr_from(first, Precedence::Conditional).map(TemplateArgument::Value),
            }
        })
    }

    pub(super) fn type_path(&mut self) -> Result<Named<'a>> {
        if self.at_path() { self.path(Context::Type) } else { Err(self.unexpected("a type")) }
    }

    pub(super) fn with_dimensions(&mut self, path: Path) -> Result<TypeName> {
        Ok(TypeName { path, dimensions: self.dimensions()? })
    }

    pub(super) fn dimensions(&mut self) -> Result<Vec<Option<Expr>>> {
        let mut dimensions = Vec::new();
        while self.at("[") && !self.ahead(1).is("[") {
            self.advance();
            dimensions.push(if self.at("]") { None } else { Some(self.enclosed_expr()?) });
            self.expect("]")?;
        }
        Ok(dimensions)
    }
}
