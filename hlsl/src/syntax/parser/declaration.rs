//! Declarations that are qualifiers, a type and declarators: variables and typedefs, and the start of functions.

use super::item::Place;
use super::path::{Context, Named};
use super::scope::{Kind, Meaning, ScopeId};
use super::{Parser, Result, error, name_of};
use crate::diagnostic::{Code, Diagnostic};
use crate::limits;
use crate::syntax::ast::*;
use crate::syntax::lexer::{Token, TokenKind};
use crate::syntax::precedence::Precedence;

/// What comes before the type of a declaration.
#[derive(Clone)]
pub(super) struct Specifiers {
    /// The index of the first token.
    start: usize,
    /// Where the declared names go: the scope outside that of any template parameters.
    pub home: ScopeId,
    pub template: Option<Vec<TemplateParameter>>,
    pub attributes: Vec<Attribute>,
    pub modifiers: Vec<Modifier>,
    is_typedef: bool,
    /// Qualifiers that are no [`Modifier`], each with a space after it.
    foreign: String,
}

impl Specifiers {
    pub(super) fn new(start: usize, home: ScopeId, attributes: Vec<Attribute>) -> Self {
        let (modifiers, foreign) = Default::default();
        Specifiers { start, home, template: None, attributes, modifiers, is_typedef: false, foreign }
    }
}

fn modifier(word: &str) -> Option<Modifier> {
    Modifier::ALL.into_iter().find(|modifier| modifier.keyword() == word)
}

fn is_foreign_qualifier(word: &str) -> bool {
    matches!(word, "unorm" | "snorm" | "shared" | "center" | "reordercoherent" | "constexpr")
}

impl<'a> Parser<'a> {
    /// Whether a word that qualifies a type comes next. Most of them are also good names, so a type must follow.
    pub(super) fn at_qualifier(&self) -> bool {
        let word = self.peek();
        if word.kind == TokenKind::Keyword {
            return modifier(word.text).is_some() || self.at_elaborated_type();
        }
        self.ahead(1).is_word() && (modifier(word.text).is_some() || is_foreign_qualifier(word.text)) && {
            self.scopes.lookup(word.text).kind != Kind::Type
        }
    }

    fn qualifiers(&mut self, specifiers: &mut Specifiers) -> Result<()> {
        loop {
            if self.at("[") && self.ahead(1).is("[") {
                specifiers.attributes.extend(self.attributes()?);
            } else if self.eat("typedef") {
                specifiers.is_typedef = true;
            } else if self.at_qualifier() {
                if self.at_elaborated_type()
                    && !self.ahead(2).is("::")
                    && self.scopes.lookup(self.ahead(1).text).kind != Kind::Type
                {
                    return Err(self.unsupported("types that are first named inside another declaration are"));
                }
                let word = self.advance();
                specifiers.modifiers.extend(modifier(word.text));
                if is_foreign_qualifier(word.text) {
                    // The checker knows these two as part of a type's name.
                    if !word.text.ends_with("norm") {
                        self.note_foreign(word, "");
                    }
                    specifiers.foreign.extend([word.text, " "]);
                }
            } else {
                return Ok(());
            }
        }
    }

    fn note_foreign(&mut self, word: Token, place: &str) {
        let message = || format!("`{}` is not supported{place}", word.text);
        self.foreign.get_or_insert_with(|| Diagnostic::new(Code::Unsupported, word.span, message()));
    }

    /// Qualifiers, the name of a type, and any `const` after it.
    pub(super) fn qualified_path(&mut self, specifiers: &mut Specifiers) -> Result<Named<'a>> {
        self.qualifiers(specifiers)?;
        let mut ty = self.type_path()?;
        self.finish_type(specifiers, &mut ty);
        Ok(ty)
    }

    fn finish_type(&mut self, specifiers: &mut Specifiers, ty: &mut Named) {
        if self.eat("const") {
            specifiers.modifiers.push(Modifier::Const);
        }
        if !specifiers.foreign.is_empty() {
            ty.path.segments[0].name.text.insert_str(0, &std::mem::take(&mut specifiers.foreign));
        }
    }

    /// A type with no name after it, as in a cast. `const` changes nothing there, and is dropped.
    pub(super) fn qualified_type(&mut self) -> Result<TypeName> {
        let mut specifiers = Specifiers::new(self.position, self.scopes.current(), Vec::new());
        let first = *self.peek();
        let mut ty = self.qualified_path(&mut specifiers)?;
        // An orientation means nothing to a value, but it may to the buffer whose element it qualifies.
        if self.in_angles
            && let Some(kept) = specifiers.modifiers.iter().find(|modifier| **modifier != Modifier::Const)
        {
            if !matches!(kept, Modifier::RowMajor | Modifier::ColumnMajor) {
                self.note_foreign(Token { text: kept.keyword(), ..first }, " in template arguments");
            }
            ty.path.segments[0].name.text.insert_str(0, &format!("{} ", kept.keyword()));
        }
        self.with_dimensions(ty.path)
    }

    pub(super) fn declaration(
        &mut self,
        place: Place,
        mut specifiers: Specifiers,
        items: &mut Vec<Item>,
    ) -> Result<()> {
        self.qualifiers(&mut specifiers)?;
        let is_definition = matches!(self.peek().text, "struct" | "class" | "enum");
        let mut ty = match self.peek().text {
            "struct" | "class" => self.structure(&mut specifiers, items)?,
            "enum" => self.enumeration(specifiers.home, items)?,
            "operator" => return self.conversion(specifiers, items),
            _ if self.at_path() => self.path(Context::Type)?,
            _ => return Err(self.unexpected("a declaration")),
        };
        if is_definition {
            if self.eat(";") {
                return Ok(());
            }
            if self.peek().starts_line && !matches!(self.ahead(1).text, ";" | "," | "=" | "[" | ":") {
                return Err(self.missing(";"));
            }
            specifiers.start = self.position;
        }
        if place == Place::Struct && self.at("(") {
            return Err(self.unsupported("constructors are"));
        }
        self.finish_type(&mut specifiers, &mut ty);
        self.declarators(place, specifiers, ty, items)
    }

    /// The rest of a local declaration, whose type starts at the token `start` and has been read.
    pub(super) fn declaration_after_type(
        &mut self,
        start: usize,
        attributes: Vec<Attribute>,
        mut ty: Named<'a>,
        items: &mut Vec<Item>,
    ) -> Result<()> {
        let mut specifiers = Specifiers::new(start, self.scopes.current(), attributes);
        self.finish_type(&mut specifiers, &mut ty);
        self.declarators(Place::Block, specifiers, ty, items)
    }

    fn declarators(
        &mut self,
        place: Place,
        specifiers: Specifiers,
        ty: Named<'a>,
        items: &mut Vec<Item>,
    ) -> Result<()> {
        let is_template = specifiers.template.is_some() && self.ahead(1).is("<");
        let is_function =
            self.at("operator") || matches!(self.ahead(1).text, "(" | "::") || is_template || self.at_template_owner();
        if is_function && place == Place::Block {
            return Err(self.unsupported("parentheses after the name of a local are"));
        }
        if is_function && !specifiers.is_typedef {
            return self.function(place, specifiers, ty.path, items);
        }
        if specifiers.template.is_some() {
            return Err(self.unsupported("variable templates are"));
        }
        let shared_tokens = self.position - specifiers.start;
        let mut shared = Some((specifiers, ty.path));
        while let Some((specifiers, path)) = shared.take() {
            let name = self.name_token()?;
            let dimensions = self.dimensions()?;
            let mut variable =
                Variable { name: name_of(name), ty: TypeName { path, dimensions }, ..Variable::default() };
            if !specifiers.is_typedef {
                self.scopes.declare(name.text, Meaning::of(Kind::Value));
                self.variable_suffix(&mut variable)?;
            }
            if self.eat(",") {
                self.count_copied(shared_tokens)?;
                shared = Some((specifiers.clone(), variable.ty.path.clone()));
            }
            if specifiers.is_typedef {
                items.push(self.alias(specifiers, true, name, ty.meaning, variable.ty));
                continue;
            }
            variable.attributes.splice(0..0, specifiers.attributes);
            variable.modifiers = specifiers.modifiers;
            if place != Place::Block {
                self.orient(ty.meaning, &mut variable.modifiers);
            }
            items.push(variable.into());
        }
        self.expect(";")
    }

    /// Whether `S<T>::member` comes next.
    fn at_template_owner(&self) -> bool {
        self.ahead(1).is("<") && self.scopes.lookup(self.peek().text).is_template
    }

    fn count_copied(&mut self, tokens: usize) -> Result<()> {
        self.copied += tokens;
        if self.copied > limits::EXPANDED_TOKENS {
            let message = format!("declarations expand past the limit of {} tokens", limits::EXPANDED_TOKENS);
            return Err(error(Code::Limit, self.peek().span, message));
        }
        Ok(())
    }

    /// Applies `#pragma pack_matrix` to a declaration of the type `ty`, and says whether it is a matrix that still has no
    /// orientation.
    pub(super) fn orient(&self, ty: Meaning, modifiers: &mut Vec<Modifier>) -> bool {
        if !ty.is_bare_matrix
            || modifiers.iter().any(|given| matches!(given, Modifier::RowMajor | Modifier::ColumnMajor))
        {
            return false;
        }
        let passed = self.orientations.partition_point(|(from, _)| *from < self.position);
        modifiers.extend(self.orientations[..passed].last().map(|(_, orientation)| *orientation));
        passed == 0
    }

    /// All that may follow the name and the dimensions of a variable.
    pub(super) fn variable_suffix(&mut self, variable: &mut Variable) -> Result<()> {
        variable.attributes.extend(self.attributes()?);
        while self.eat(":") {
            let is_call = self.ahead(1).is("(");
            match self.peek().text {
                "register" if is_call => variable.register = Some(self.register()?),
                "packoffset" if is_call => variable.pack_offset = Some(self.pack_offset()?),
                "read" | "write" if is_call => return Err(self.unsupported("payload access qualifiers are")),
                _ if self.at_semantic() => variable.semantic = Some(name_of(self.advance())),
                _ => variable.bit_width = Some(self.expr(Precedence::Conditional)?),
            }
        }
        if self.at("{") || self.at("<") {
            return Err(self.unsupported("braces or annotations straight after the name of a variable are"));
        }
        variable.initializer = self.eat("=").then(|| self.initializer()).transpose()?;
        Ok(())
    }

    /// Tells `: COLOR` from the `: BITS` of a bit-field. DXC takes any lone name for a semantic.
    fn at_semantic(&self) -> bool {
        self.at_name() && matches!(self.ahead(1).text, ";" | "," | ")" | ":" | "=" | "<" | "")
    }

    pub(super) fn register(&mut self) -> Result<Register> {
        self.expect("register")?;
        self.expect("(")?;
        let mut register = Register { slot: None, space: 0 };
        self.list(")", |parser| {
            let word = parser.peek().text.to_ascii_lowercase();
            let (letters, digits) = word.split_at(word.find(|digit: char| digit.is_ascii_digit()).unwrap_or(0));
            match (letters.as_bytes(), digits.parse()) {
                (b"space", Ok(space)) => register.space = space,
                (&[letter @ b'a'..=b'z'], Ok(number)) => register.slot = Some((letter.into(), number)),
                _ if word.get(1..2) == Some("s") && parser.ahead(1).is(",") || parser.ahead(1).is("[") => {
                    return Err(parser.unsupported("a profile or an offset in `register` is"));
                }
                _ => return Err(parser.unexpected("a register such as `u0`, or a space such as `space1`")),
            }
            Ok(parser.advance())
        })?;
        Ok(register)
    }

    fn pack_offset(&mut self) -> Result<PackOffset> {
        self.position += 2;
        let row = self.peek().text.strip_prefix(['c', 'C']).and_then(|digits| digits.parse().ok());
        let row = row.ok_or_else(|| self.unexpected("a row such as `c0`"))?;
        self.advance();
        let mut component = 0;
        if self.eat(".") {
            let found = ["x", "y", "z", "w", "r", "g", "b", "a"].iter().position(|name| self.at(name));
            component = found.ok_or_else(|| self.unexpected("`x`, `y`, `z` or `w`"))? as u32 % 4;
            self.advance();
        }
        self.expect(")")?;
        Ok(PackOffset { row, component })
    }
}
