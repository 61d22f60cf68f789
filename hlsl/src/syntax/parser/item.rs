//! Declarations that start with a keyword: structs, enums, aliases, namespaces, cbuffers and templates.

use super::declaration::Specifiers;
use super::path::{Context, Named};
use super::scope::{Kind, Meaning, ScopeId};
use super::{Parser, Result, name_of};
use crate::syntax::ast::*;
use crate::syntax::lexer::Token;
use crate::syntax::precedence::Precedence;

/// Where a declaration stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    /// A file, a namespace or a cbuffer.
    File,
    Struct,
    Block,
}

impl<'a> Parser<'a> {
    /// Declarations up to `end`, which is empty for the end of the file.
    pub(super) fn items(&mut self, place: Place, end: &str) -> Result<Vec<Item>> {
        let mut items = Vec::new();
        while !self.at(end) {
            if self.at("") {
                return Err(self.missing(end));
            }
            if place == Place::Struct && matches!(self.peek().text, "public" | "private" | "protected") {
                return Err(self.unsupported("access specifiers are"));
            }
            if !self.eat(";") {
                self.nested(|parser| parser.item(place, Vec::new(), &mut items))?;
            }
        }
        self.advance();
        Ok(items)
    }

    fn braced_items(&mut self, place: Place, scope: ScopeId) -> Result<Vec<Item>> {
        self.expect("{")?;
        self.scoped(scope, |parser| parser.items(place, "}"))
    }

    pub(super) fn at_item_keyword(&self) -> bool {
        matches!(
            self.peek().text,
            "typedef" | "using" | "enum" | "struct" | "class" | "_Static_assert" | "static_assert"
        )
    }

    /// Adds to `items` all that one declaration declares.
    pub(super) fn item(&mut self, place: Place, mut attributes: Vec<Attribute>, items: &mut Vec<Item>) -> Result<()> {
        let (start, home) = (self.position, self.scopes.current());
        attributes.extend(self.attributes()?);
        let mut specifiers = Specifiers::new(start, home, attributes);
        if !self.eat("template") {
            return self.item_after_template(place, specifiers, items);
        }
        self.in_new_scope(|parser| {
            specifiers.template = Some(parser.angle_list(Self::template_parameter)?);
            if parser.at("template") {
                return Err(parser.unsupported("a member template defined outside its struct template is"));
            }
            specifiers.attributes.extend(parser.attributes()?);
            parser.item_after_template(place, specifiers, items)
        })
    }

    fn item_after_template(&mut self, place: Place, specifiers: Specifiers, items: &mut Vec<Item>) -> Result<()> {
        let is_plain = specifiers.template.is_none();
        let item = match self.peek().text {
            "using" => self.using(specifiers)?,
            "namespace" if is_plain => self.namespace()?,
            "cbuffer" | "tbuffer" if is_plain => self.constant_block(specifiers.attributes)?,
            "_Static_assert" | "static_assert" if is_plain => self.static_assert()?,
            word @ ("interface" | "union" | "technique" | "technique10" | "technique11" | "friend")
                if self.ahead(1).is_word() || self.ahead(1).is("{") =>
            {
                return Err(self.unsupported(&format!("`{word}` is")));
            }
            _ => return self.declaration(place, specifiers, items),
        };
        items.push(item);
        Ok(())
    }

    fn template_parameter(&mut self) -> Result<TemplateParameter> {
        let own_parameters =
            |parser: &mut Self| parser.in_new_scope(|parser| parser.angle_list(Self::template_parameter));
        let template = self.eat("template").then(|| self.nested(own_parameters)).transpose()?;
        let is_type = (self.at("typename") || self.at("class")) && !matches!(self.ahead(2).text, "::" | "<");
        self.position += usize::from(is_type);
        let ty = if is_type { None } else { Some(self.qualified_type()?) };
        if self.at("...") {
            return Err(self.unsupported("variadic templates are"));
        }
        let name = self.optional_name();
        let default = self.eat("=").then(|| self.template_argument()).transpose()?;
        let meaning = Meaning::of(if is_type { Kind::Type } else { Kind::Value });
        self.scopes.declare(name.text, Meaning { is_template: template.is_some(), ..meaning });
        Ok(TemplateParameter { name: name_of(name), ty, default, template })
    }

    pub(super) fn attributes(&mut self) -> Result<Vec<Attribute>> {
        let mut attributes = Vec::new();
        while self.eat("[") {
            let is_double = self.eat("[");
            attributes.extend(self.list("]", Self::attribute)?);
            if is_double {
                self.expect("]")?;
            }
        }
        Ok(attributes)
    }

    fn attribute(&mut self) -> Result<Attribute> {
        let mut name = name_of(self.name_token()?);
        while self.eat("::") {
            name.text += "::";
            name.text += self.name_token()?.text;
        }
        name.span = self.since(name.span);
        Ok(Attribute { name, arguments: if self.eat("(") { self.arguments()? } else { Vec::new() } })
    }

    /// The scope of the struct or namespace `name` in `home`, which may have been opened before.
    fn declare_scope(&mut self, home: ScopeId, name: &'a str, meaning: Meaning) -> ScopeId {
        let known = self.scopes.declared_in(home, name).and_then(|known| known.members);
        let scope = known.unwrap_or_else(|| self.scopes.create());
        self.scopes.declare_in(home, name, Meaning { members: Some(scope), ..meaning });
        scope
    }

    fn namespace(&mut self) -> Result<Item> {
        self.advance();
        let (name, home) = (self.optional_name(), self.scopes.current());
        if self.at("=") {
            return Err(self.unsupported("a namespace alias is"));
        }
        let scope = self.declare_scope(home, name.text, Meaning::of(Kind::Namespace));
        if name.text.is_empty() {
            self.scopes.import(home, Some(scope));
        }
        let items = match self.at("::") {
            true => vec![self.scoped(scope, |parser| parser.nested(Self::namespace))?],
            false => self.braced_items(Place::File, scope)?,
        };
        Ok(Item::Namespace(Namespace { name: name_of(name), items }))
    }

    fn constant_block(&mut self, attributes: Vec<Attribute>) -> Result<Item> {
        let is_texture = self.advance().is("tbuffer");
        let name = name_of(self.name_token()?);
        let register = self.eat(":").then(|| self.register()).transpose()?;
        let members = self.braced_items(Place::File, self.scopes.current())?;
        Ok(ConstantBlock { is_texture, attributes, name, register, members }.into())
    }

    fn static_assert(&mut self) -> Result<Item> {
        self.advance();
        self.expect("(")?;
        let condition = self.expr(Precedence::Conditional)?;
        let message = if self.eat(",") { self.string() } else { String::new() };
        self.expect(")")?;
        self.expect(";")?;
        Ok(Item::StaticAssert(condition, message))
    }

    fn using(&mut self, mut specifiers: Specifiers) -> Result<Item> {
        self.advance();
        let item = if self.eat("namespace") {
            let named = self.path(Context::Type)?;
            self.scopes.import(specifiers.home, named.meaning.members);
            Item::UsingNamespace(named.path)
        } else if matches!(self.ahead(1).text, "=" | "[") {
            let name = self.name_token()?;
            specifiers.attributes.extend(self.attributes()?);
            self.expect("=")?;
            let ty = self.qualified_path(&mut specifiers)?;
            let dimensions = self.dimensions()?;
            self.alias(specifiers, false, name, ty.meaning, TypeName { path: ty.path, dimensions })
        } else {
            let named = self.path(Context::Type)?;
            self.scopes.declare(named.word, named.meaning);
            Item::Using(named.path)
        };
        self.expect(";")?;
        Ok(item)
    }

    pub(super) fn alias(
        &mut self,
        specifiers: Specifiers,
        is_typedef: bool,
        name: Token<'a>,
        target: Meaning,
        ty: TypeName,
    ) -> Item {
        let Specifiers { template, attributes, mut modifiers, home, .. } = specifiers;
        let is_bare_matrix = self.orient(target, &mut modifiers);
        let meaning = Meaning { kind: Kind::Type, is_template: template.is_some(), is_bare_matrix, ..target };
        self.scopes.declare_in(home, name.text, meaning);
        Alias { template, attributes, is_typedef, modifiers, name: name_of(name), ty }.into()
    }

    /// Whether `struct` or `enum` comes next only to introduce the name of a type, as in `struct S s;`.
    pub(super) fn at_elaborated_type(&self) -> bool {
        matches!(self.peek().text, "struct" | "class" | "enum")
            && !matches!(self.ahead(1).text, "class" | "struct" | "{" | ":" | "[")
            && !matches!(self.ahead(2).text, "{" | ":" | ";" | "<" | "final")
    }

    /// The name of a struct or an enum. One is made up where declarators will need it.
    fn tag_name(&mut self, is_needed: bool) -> (&'a str, Name) {
        let token = self.optional_name();
        if !token.text.is_empty() || !is_needed {
            return (token.text, name_of(token));
        }
        self.unnamed += 1;
        ("", Name { text: format!("_Unnamed{}", self.unnamed).into(), span: token.span })
    }

    fn defined_type(word: &'a str, name: &Name, scope: ScopeId) -> Named<'a> {
        let path = Path::from(name.clone());
        let meaning = Meaning { members: Some(scope), ..Meaning::of(Kind::Type) };
        Named { path, meaning, word, owner: None, span: name.span }
    }

    /// Adds a struct to `items`, and gives the type for any declarators after it.
    pub(super) fn structure(&mut self, specifiers: &mut Specifiers, items: &mut Vec<Item>) -> Result<Named<'a>> {
        let is_class = self.advance().is("class");
        let mut attributes = self.attributes()?;
        let (word, name) = self.tag_name(true);
        let template = specifiers.template.take();
        let meaning = Meaning { is_template: template.is_some(), ..Meaning::of(Kind::Type) };
        let scope = self.declare_scope(specifiers.home, word, meaning);
        let specialization = self.at("<").then(|| self.template_arguments()).transpose()?;
        self.eat("final");
        let mut base = None;
        if self.eat(":") {
            self.eat("public");
            let named = self.type_path()?;
            self.scopes.import(scope, named.meaning.members);
            base = Some(named.path.into());
            if self.at(",") {
                return Err(self.unsupported("more than one base is"));
            }
        }
        let members = self.at("{").then(|| self.braced_items(Place::Struct, scope)).transpose()?;
        if self.at(";") {
            attributes.splice(0..0, specifiers.attributes.drain(..));
        }
        let ty = Self::defined_type(word, &name, scope);
        items.push(Struct { template, attributes, is_class, name, specialization, base, members }.into());
        Ok(ty)
    }

    /// Adds an enum to `items`, and gives the type for any declarators after it.
    pub(super) fn enumeration(&mut self, home: ScopeId, items: &mut Vec<Item>) -> Result<Named<'a>> {
        self.advance();
        let is_scoped = self.eat("class") || self.eat("struct");
        let (word, mut name) = self.tag_name(false);
        let scope = self.declare_scope(home, word, Meaning::of(Kind::Type));
        let underlying = self.eat(":").then(|| self.qualified_type()).transpose()?;
        if self.at(";") {
            return Err(self.unsupported("an enum declared without its values is"));
        }
        self.expect("{")?;
        let values = self.list("}", |parser| {
            let name = parser.name_token()?;
            let value = parser.eat("=").then(|| parser.scoped(scope, |parser| parser.expr(Precedence::Conditional)));
            for scope in [scope, if is_scoped { scope } else { home }] {
                parser.scopes.declare_in(scope, name.text, Meaning::of(Kind::Value));
            }
            Ok((name_of(name), value.transpose()?))
        })?;
        if name.text.is_empty() && !self.at(";") {
            self.unnamed += 1;
            name.text = format!("_Unnamed{}", self.unnamed).into();
        }
        let ty = Self::defined_type(word, &name, scope);
        items.push(Enum { is_scoped, name, underlying, values }.into());
        Ok(ty)
    }
}
