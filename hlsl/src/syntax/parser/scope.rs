//! What kind of thing each name is: as much as it takes to tell a cast from parentheses, and `<` from less-than.

use rustc_hash::FxHashMap;

use crate::syntax::builtin;
use crate::types::Shape;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct ScopeId(u32);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Kind {
    /// Not declared so far, or a member of a type that depends on a template parameter.
    #[default]
    Unknown,
    Value,
    Type,
    Namespace,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Meaning {
    pub kind: Kind,
    pub is_template: bool,
    /// A matrix type whose orientation is still open.
    pub is_bare_matrix: bool,
    /// Where the names after its `::` are.
    pub members: Option<ScopeId>,
}

impl Meaning {
    pub(super) fn of(kind: Kind) -> Meaning {
        Meaning { kind, ..Meaning::default() }
    }
}

#[derive(Default)]
struct Scope {
    /// Bases, and the namespaces of `using namespace`.
    imports: Vec<ScopeId>,
    has_names: bool,
}

/// Imported scopes that one lookup reads at most, which keeps lookups quick whatever the input. Past it a name counts as
/// unknown, and the parser goes by the tokens round it.
const IMPORTS_READ: usize = 256;

pub(super) struct Scopes<'a> {
    scopes: Vec<Scope>,
    names: FxHashMap<(ScopeId, &'a str), Meaning>,
    /// The scopes that are open, outermost first.
    open: Vec<ScopeId>,
}

impl<'a> Scopes<'a> {
    pub(super) const FILE: ScopeId = ScopeId(0);
    const VK: ScopeId = ScopeId(1);

    pub(super) fn new() -> Self {
        let scopes = vec![Scope::default(), Scope::default()];
        let names = FxHashMap::with_capacity_and_hasher(128, Default::default());
        let mut this = Scopes { scopes, names, open: vec![Self::FILE] };
        this.declare("vk", Meaning { members: Some(Self::VK), ..Meaning::of(Kind::Namespace) });
        this
    }

    pub(super) fn create(&mut self) -> ScopeId {
        self.scopes.push(Scope::default());
        ScopeId(self.scopes.len() as u32 - 1)
    }

    pub(super) fn current(&self) -> ScopeId {
        self.open[self.open.len() - 1]
    }

    pub(super) fn enter(&mut self, scope: ScopeId) {
        self.open.push(scope);
    }

    pub(super) fn leave(&mut self) {
        self.open.pop();
    }

    pub(super) fn declare(&mut self, name: &'a str, meaning: Meaning) {
        self.declare_in(self.current(), name, meaning);
    }

    pub(super) fn declare_in(&mut self, scope: ScopeId, name: &'a str, meaning: Meaning) {
        self.scopes[scope.0 as usize].has_names = true;
        let known = self.names.entry((scope, name)).or_insert(meaning);
        // An overload that is no template does not hide one that is.
        *known = Meaning { is_template: meaning.is_template || known.is_template, ..meaning };
    }

    pub(super) fn import(&mut self, into: ScopeId, from: Option<ScopeId>) {
        self.scopes[into.0 as usize].imports.extend(from);
    }

    /// What `name` was declared as in `scope` itself.
    pub(super) fn declared_in(&self, scope: ScopeId, name: &'a str) -> Option<Meaning> {
        if scope == Self::VK && (builtin::is_vk_type(name) || builtin::is_vk_function(name)) {
            let kind = if builtin::is_vk_type(name) { Kind::Type } else { Kind::Value };
            return Some(Meaning { is_template: true, ..Meaning::of(kind) });
        }
        self.scopes[scope.0 as usize].has_names.then(|| self.names.get(&(scope, name)).copied())?
    }

    /// What `name` means after `scope::`.
    pub(super) fn member(&self, scope: Option<ScopeId>, name: &'a str) -> Meaning {
        scope.and_then(|scope| self.search(scope, name, &mut { IMPORTS_READ })).unwrap_or_default()
    }

    /// What `name` means on its own.
    pub(super) fn lookup(&self, name: &'a str) -> Meaning {
        let mut budget = IMPORTS_READ;
        let declared = self.open.iter().rev().find_map(|&scope| self.search(scope, name, &mut budget));
        declared.unwrap_or_else(|| match builtin::numeric_type_name(name) {
            Some((_, shape)) => {
                Meaning { is_bare_matrix: matches!(shape, Shape::Matrix(..)), ..Meaning::of(Kind::Type) }
            }
            None if builtin::is_builtin_type(name) => Meaning {
                is_template: builtin::is_template(name),
                is_bare_matrix: name == "matrix",
                ..Meaning::of(Kind::Type)
            },
            None => Meaning::default(),
        })
    }

    fn search(&self, scope: ScopeId, name: &'a str, budget: &mut usize) -> Option<Meaning> {
        if let Some(meaning) = self.declared_in(scope, name) {
            return Some(meaning);
        }
        for &import in &self.scopes[scope.0 as usize].imports {
            *budget = budget.checked_sub(1)?;
            if let Some(meaning) = self.search(import, name, budget) {
                return Some(meaning);
            }
        }
        None
    }
}
