//! Scopes, and the look-up of names in them.

use rustc_hash::FxHashMap;

use super::call::VkFunction;
use super::declare::{DeclarationId, Declared, StructTemplateId, VkType};
use super::expr::Term;
use super::{Checker, Result, error};
use crate::Handle;
use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;
use crate::syntax::ast;
use crate::types::Type;

pub(super) type ScopeId = Handle<Scope<'static>>;

/// A moment in the order of declarations. Bodies are checked late, and must not see names declared after them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Horizon(u32);

impl Horizon {
    pub const ALL: Horizon = Horizon(u32::MAX);
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ScopeKind {
    Namespace,
    /// Of a struct or an enum.
    Members,
    /// The parameters of a template.
    Template,
    Block,
}

pub(super) struct Scope<'a> {
    pub kind: ScopeKind,
    pub parent: Option<ScopeId>,
    /// Starts the qualified names of what is declared here: `outer::inner::`.
    pub prefix: String,
    /// Searched after this scope's own names: a base struct, or namespaces that it is `using`.
    pub extends: Vec<ScopeId>,
    names: FxHashMap<&'a str, Entry<'a>>,
}

struct Entry<'a> {
    symbol: Symbol<'a>,
    since: Horizon,
    span: Span,
}

#[derive(Clone)]
pub(super) enum Symbol<'a> {
    /// A global, an enumerator or a template's value: what the name stands for wherever it is used.
    Term(Term),
    /// Like a term, but only in the body with this number.
    Local(Term, u32),
    /// A data member that is not static.
    Field,
    Functions(Vec<DeclarationId>),
    Type(Declared),
    StructTemplate(StructTemplateId),
    AliasTemplate(&'a ast::Alias, ScopeId),
    Namespace(ScopeId),
    VkType(VkType),
    VkFunction(VkFunction),
}

impl Scope<'_> {
    pub fn root() -> Self {
        Scope::new(ScopeKind::Namespace, None, String::new())
    }

    fn new(kind: ScopeKind, parent: Option<ScopeId>, prefix: String) -> Self {
        Scope { kind, parent, prefix, extends: Vec::new(), names: FxHashMap::default() }
    }
}

impl<'a> Checker<'a> {
    /// A scope inside `parent`. A name adds to the prefix of what will be declared in it.
    pub(super) fn new_scope(&mut self, kind: ScopeKind, parent: ScopeId, name: Option<&str>) -> ScopeId {
        let prefix = match (kind, name) {
            (ScopeKind::Block, _) => String::new(),
            (_, Some(name)) => format!("{}{name}::", self.scopes[parent].prefix),
            (_, None) => self.scopes[parent].prefix.clone(),
        };
        self.scopes.push(Scope::new(kind, Some(parent), prefix))
    }

    pub(super) fn within<T>(&mut self, scope: ScopeId, run: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.scope, scope);
        let result = run(self);
        self.scope = outer;
        result
    }

    /// Runs inside a template, which may be given types that were declared after it.
    pub(super) fn within_template<T>(&mut self, scope: ScopeId, run: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.horizon, Horizon::ALL);
        let result = self.within(scope, run);
        self.horizon = outer;
        result
    }

    pub(super) fn qualified(&self, name: &str) -> String {
        format!("{}{name}", self.scopes[self.scope].prefix)
    }

    pub(super) fn tick(&mut self) -> Horizon {
        self.clock.0 += 1;
        self.clock
    }

    pub(super) fn define(&mut self, name: &'a ast::Name, symbol: Symbol<'a>) -> Result<()> {
        if let Some(earlier) = self.scopes[self.scope].names.get(name.text.as_str()) {
            let message = format!("`{}` is declared twice", name.text);
            return Err(Diagnostic::new(Code::Type, name.span, message).with_note(earlier.span, "first declared here"));
        }
        self.define_in(self.scope, &name.text, name.span, symbol);
        Ok(())
    }

    /// Defines or replaces.
    pub(super) fn define_in(&mut self, scope: ScopeId, name: &'a str, span: Span, symbol: Symbol<'a>) {
        let since = self.tick();
        self.scopes[scope].names.insert(name, Entry { symbol, since, span });
    }

    /// What `scope` itself declares under this name, at any time.
    pub(super) fn own_symbol(&mut self, scope: ScopeId, name: &str) -> Option<&mut Symbol<'a>> {
        self.scopes[scope].names.get_mut(name).map(|entry| &mut entry.symbol)
    }

    /// Looks in one scope and in those that it extends.
    pub(super) fn find_in(&self, scope: ScopeId, name: &str) -> Option<&Symbol<'a>> {
        let own = |scope: ScopeId| {
            let scope = &self.scopes[scope];
            let entry = scope.names.get(name)?;
            (scope.kind != ScopeKind::Namespace || entry.since <= self.horizon).then_some(&entry.symbol)
        };
        // `extends` is closed under itself when it is set, so one level is all of them.
        own(scope).or_else(|| self.scopes[scope].extends.iter().find_map(|&other| own(other)))
    }

    /// Makes the names of `other`, and of what it extends, visible in `scope`.
    pub(super) fn extend_scope(&mut self, scope: ScopeId, other: ScopeId) {
        for added in [vec![other], self.scopes[other].extends.clone()].concat() {
            if !self.scopes[scope].extends.contains(&added) {
                self.scopes[scope].extends.push(added);
            }
        }
    }

    pub(super) fn enclosing_scopes(&self) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(self.scope), |&scope| self.scopes[scope].parent)
    }

    pub(super) fn find(&self, name: &str) -> Option<&Symbol<'a>> {
        self.enclosing_scopes().find_map(|scope| self.find_in(scope, name))
    }

    /// What a path names, not counting the template arguments of its last segment. `None` for a plain name that is
    /// not declared, which may still be built in.
    pub(super) fn resolve(&mut self, path: &'a ast::Path) -> Result<Option<Symbol<'a>>> {
        let name = &path.last().name;
        let Some(scope) = self.qualifier(path)? else { return Ok(self.find(&name.text).cloned()) };
        match self.find_in(scope, &name.text) {
            Some(symbol) => Ok(Some(symbol.clone())),
            None if scope == self.root => Ok(None),
            None if self.scopes[scope].prefix == "vk::" => {
                super::unsupported(name.span, format!("`vk::{}`", name.text))
            }
            None => error(name.span, format!("there is no `{}{}`", self.scopes[scope].prefix, name.text)),
        }
    }

    /// The scope that the segments before the last name.
    pub(super) fn qualifier(&mut self, path: &'a ast::Path) -> Result<Option<ScopeId>> {
        let mut scope = path.absolute.then_some(self.root);
        for segment in &path.segments[..path.segments.len() - 1] {
            let name = &segment.name;
            let symbol = match scope {
                Some(scope) => self.find_in(scope, &name.text),
                None => self.find(&name.text),
            };
            scope = Some(match symbol.cloned() {
                Some(Symbol::Namespace(inner)) => inner,
                Some(symbol) => match self.type_of_symbol(symbol, segment)?.ty {
                    Type::Struct(id) => self.declarations.structs[id.index()].scope,
                    Type::Enum(id, _) => self.declarations.enums[id.index()].scope,
                    other => return error(name.span, format!("{} has no members to name", self.quote(other))),
                },
                None => return Err(self.undeclared(name)),
            });
        }
        Ok(scope)
    }

    pub(super) fn undeclared(&self, name: &ast::Name) -> Diagnostic {
        let visible = self.enclosing_scopes().flat_map(|scope| self.scopes[scope].names.keys().copied());
        let message = format!("`{}` is not declared{}", name.text, suggestion(&name.text, visible));
        Diagnostic::new(Code::Type, name.span, message)
    }

    pub(super) fn names_in(&self, scope: ScopeId) -> impl Iterator<Item = &'a str> {
        self.scopes[scope].names.keys().copied()
    }
}

/// Ends a message with the candidate that `word` is most likely a misspelling of, if any.
pub(super) fn suggestion<'n>(word: &str, candidates: impl Iterator<Item = &'n str>) -> String {
    const LONGEST_NAME: usize = 100;
    let near = candidates
        .filter(|candidate| *candidate != word && candidate.len().max(word.len()) <= LONGEST_NAME)
        .map(|candidate| (strsim::damerau_levenshtein(word, candidate), candidate))
        .filter(|&(distance, _)| distance <= word.len() / 3)
        .min();
    near.map(|(_, candidate)| format!("; did you mean `{candidate}`?")).unwrap_or_default()
}
