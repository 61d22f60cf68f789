//! The changes that steps are made of, and how many are applied at once.

use hlslsmith_hlsl::case::Header;
use hlslsmith_hlsl::source::Span;
use hlslsmith_hlsl::syntax::ast::*;
use hlslsmith_hlsl::syntax::walk::VisitMut;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Symbol, Symbols};

/// Edits that make sense only together.
pub(crate) type Step = Vec<Edit>;

type Change<T> = Box<dyn Fn(&mut T)>;

pub(crate) enum Edit {
    /// Changes nothing. As a step's first edit, it says what the step is about.
    About(Span),
    /// Takes an item, a parameter, an attribute, a value of an enum, an argument, an element or the size of a dimension
    /// out of its list.
    Remove(Span),
    /// The replacement may hold the node that it replaces.
    Expr(Span, Expr),
    Stmt(Span, Vec<Stmt>),
    Items(Span, Vec<Item>),
    /// Replaces the path with this span. Where that is a type, the dimensions are added to its own.
    Path(Span, TypeName),
    /// Drops the template arguments after the name with this span.
    Arguments(Span),
    Variable(Span, Change<Variable>),
    Item(Span, Change<Item>),
    /// The symbol, its name and its new name.
    Rename(Symbol, Name, String),
    /// Tells the header that a semantic has a new name.
    Semantic(String, String),
    /// What the change is about, and the change.
    Header(String, Change<Header>),
    /// Drops this `#include` line.
    Include(String),
    Text(Span, String),
}

impl Edit {
    pub(crate) fn variable(variable: &Variable, change: impl Fn(&mut Variable) + 'static) -> Edit {
        Edit::Variable(variable.name.span, Box::new(change))
    }

    pub(crate) fn function(function: &Function, change: impl Fn(&mut Function) + 'static) -> Edit {
        let change = move |item: &mut Item| {
            if let Item::Function(function) = item {
                change(function);
            }
        };
        Edit::Item(function.name.span(), Box::new(change))
    }

    pub(crate) fn structure(item: &Struct, change: impl Fn(&mut Struct) + 'static) -> Edit {
        let change = move |item: &mut Item| {
            if let Item::Struct(item) = item {
                change(item);
            }
        };
        Edit::Item(item.name.span, Box::new(change))
    }

    pub(crate) fn span(&self) -> Option<Span> {
        match *self {
            Edit::Header(..) | Edit::Include(_) | Edit::Semantic(..) => None,
            Edit::Rename(_, ref name, _) => Some(name.span),
            Edit::Remove(span) | Edit::Arguments(span) | Edit::Expr(span, _) | Edit::Stmt(span, _) => Some(span),
            Edit::Items(span, _) | Edit::Path(span, _) | Edit::Variable(span, _) | Edit::Item(span, _) => Some(span),
            Edit::Text(span, _) | Edit::About(span) => Some(span),
        }
    }
}

/// The span that an item is known by.
pub(crate) fn item_span(item: &Item) -> Span {
    match item {
        Item::Variable(variable) => variable.name.span,
        Item::Function(function) => function.name.span(),
        Item::Struct(item) => item.name.span,
        Item::Enum(item) => item.name.span,
        Item::Alias(alias) => alias.name.span,
        Item::ConstantBlock(block) => block.name.span,
        Item::Namespace(namespace) => namespace.name.span,
        Item::UsingNamespace(path) | Item::Using(path) => path.span(),
        Item::StaticAssert(condition, _) => condition.span,
    }
}

/// The edits of several steps. Of two steps that replace one node, the earlier counts.
#[derive(Default)]
pub(crate) struct Edits<'a> {
    removed: FxHashSet<Span>,
    exprs: FxHashMap<Span, &'a Expr>,
    stmts: FxHashMap<Span, &'a [Stmt]>,
    items: FxHashMap<Span, &'a [Item]>,
    paths: FxHashMap<Span, &'a TypeName>,
    arguments: FxHashSet<Span>,
    variables: FxHashMap<Span, Vec<&'a Change<Variable>>>,
    changed_items: FxHashMap<Span, Vec<&'a Change<Item>>>,
    renamed: FxHashMap<Symbol, &'a str>,
    /// The old and new names of all but locals.
    pub new_names: Vec<(&'a str, &'a str)>,
    pub header: Vec<&'a Change<Header>>,
    pub includes: Vec<&'a str>,
    pub text: Vec<(Span, &'a str)>,
}

impl<'a> Edits<'a> {
    pub(crate) fn of(steps: impl Iterator<Item = &'a Step>) -> Self {
        let mut edits = Edits::default();
        for step in steps {
            if !step.iter().any(|edit| edits.conflicts_with(edit)) {
                step.iter().for_each(|edit| edits.add(edit));
            }
        }
        edits
    }

    fn conflicts_with(&self, edit: &Edit) -> bool {
        match edit {
            Edit::Expr(span, _) => self.exprs.contains_key(span),
            Edit::Stmt(span, _) => self.stmts.contains_key(span),
            Edit::Items(span, _) => self.items.contains_key(span),
            Edit::Path(span, _) => self.paths.contains_key(span),
            _ => false,
        }
    }

    fn add(&mut self, edit: &'a Edit) {
        match edit {
            Edit::About(_) => {}
            Edit::Remove(span) => _ = self.removed.insert(*span),
            Edit::Expr(span, expr) => _ = self.exprs.insert(*span, expr),
            Edit::Stmt(span, stmts) => _ = self.stmts.insert(*span, stmts),
            Edit::Items(span, items) => _ = self.items.insert(*span, items),
            Edit::Path(span, ty) => _ = self.paths.insert(*span, ty),
            Edit::Arguments(span) => _ = self.arguments.insert(*span),
            Edit::Variable(span, change) => self.variables.entry(*span).or_default().push(change),
            Edit::Item(span, change) => self.changed_items.entry(*span).or_default().push(change),
            Edit::Rename(symbol, old, new) => {
                self.renamed.insert(*symbol, new);
                self.new_names.extend((!old.text.is_empty()).then_some((old.text.as_str(), new.as_str())));
            }
            Edit::Semantic(old, new) => self.new_names.push((old, new)),
            Edit::Header(_, change) => self.header.push(change),
            Edit::Include(line) => self.includes.push(line),
            Edit::Text(span, text) => self.text.push((*span, text)),
        }
    }

    /// `None` if replacements inside replacements make the tree grow without measure.
    pub(crate) fn apply(&self, file: &File, symbols: &Symbols) -> Option<File> {
        let fuel = 100 + 4 * (self.exprs.len() + self.stmts.len() + self.items.len() + self.paths.len());
        let mut applier = Applier { edits: self, symbols, active: FxHashSet::default(), fuel };
        let mut file = file.clone();
        applier.file(&mut file);
        (applier.fuel > 0).then_some(file)
    }
}

struct Applier<'a> {
    edits: &'a Edits<'a>,
    symbols: &'a Symbols,
    /// The nodes whose replacements are being walked.
    active: FxHashSet<Span>,
    fuel: usize,
}

impl<'a> Applier<'a> {
    /// The replacement for `span`, unless this is inside it. The caller takes `span` out of `active` afterwards.
    fn enter<T: ?Sized>(&mut self, replacements: &FxHashMap<Span, &'a T>, span: Span) -> Option<&'a T> {
        let replacement = replacements.get(&span).filter(|_| self.fuel > 0 && self.active.insert(span))?;
        self.fuel -= 1;
        Some(replacement)
    }

    fn keeps(&self, span: Span) -> bool {
        !self.edits.removed.contains(&span)
    }

    /// A list that has lost all its elements goes too.
    fn keeps_element(&self, element: &Expr) -> bool {
        match &element.kind {
            ExprKind::List(inner) if !inner.is_empty() => inner.iter().any(|inner| self.keeps_element(inner)),
            _ => self.keeps(element.span),
        }
    }

    fn replace_path(&mut self, path: &mut Path, dimensions: &mut Vec<Option<Expr>>) {
        let span = path.span();
        let Some(ty) = self.enter(&self.edits.paths, span) else {
            for segment in path.segments.iter_mut().filter(|segment| self.edits.arguments.contains(&segment.name.span))
            {
                segment.arguments = None;
            }
            return self.walk_path(path);
        };
        *path = ty.path.clone();
        dimensions.extend_from_slice(&ty.dimensions);
        self.replace_path(path, dimensions);
        self.active.remove(&span);
    }
}

impl VisitMut for Applier<'_> {
    fn items(&mut self, items: &mut Vec<Item>) {
        for mut item in std::mem::take(items) {
            let span = item_span(&item);
            if let Some(replacement) = self.enter(&self.edits.items, span) {
                let mut replacement = replacement.to_vec();
                self.items(&mut replacement);
                self.active.remove(&span);
                items.extend(replacement);
            } else if self.keeps(span) {
                self.item(&mut item);
                items.push(item);
            }
        }
    }

    fn item(&mut self, item: &mut Item) {
        self.edits.changed_items.get(&item_span(item)).into_iter().flatten().for_each(|change| change(item));
        match item {
            Item::Function(function) => function.parameters.retain(|parameter| self.keeps(parameter.name.span)),
            Item::Enum(item) => item.values.retain(|(name, _)| self.keeps(name.span)),
            _ => {}
        }
        self.walk_item(item);
    }

    fn variable(&mut self, variable: &mut Variable) {
        self.edits.variables.get(&variable.name.span).into_iter().flatten().for_each(|change| change(variable));
        self.walk_variable(variable);
    }

    fn block(&mut self, block: &mut Vec<Stmt>) {
        for mut stmt in std::mem::take(block) {
            if let Some(replacement) = self.enter(&self.edits.stmts, stmt.span) {
                let mut replacement = replacement.to_vec();
                self.block(&mut replacement);
                self.active.remove(&stmt.span);
                block.extend(replacement);
            } else if !matches!(&stmt.kind, StmtKind::Item(item) if !self.keeps(item_span(item))) {
                self.stmt(&mut stmt);
                block.push(stmt);
            }
        }
    }

    fn expr(&mut self, expr: &mut Expr) {
        let span = expr.span;
        if let Some(replacement) = self.enter(&self.edits.exprs, span) {
            *expr = replacement.clone();
            self.expr(expr);
            self.active.remove(&span);
            return;
        }
        if let ExprKind::Call(_, list) | ExprKind::List(list) = &mut expr.kind {
            list.retain(|element| self.keeps_element(element));
        }
        self.walk_expr(expr);
    }

    fn type_name(&mut self, ty: &mut TypeName) {
        self.replace_path(&mut ty.path, &mut ty.dimensions);
        ty.dimensions.retain(|dimension| dimension.as_ref().is_none_or(|size| self.keeps(size.span)));
        ty.dimensions.iter_mut().for_each(|dimension| self.walk_optional(dimension));
    }

    fn path(&mut self, path: &mut Path) {
        self.replace_path(path, &mut Vec::new());
    }

    fn attributes(&mut self, attributes: &mut Vec<Attribute>) {
        attributes.retain(|attribute| self.keeps(attribute.name.span));
        self.walk_attributes(attributes);
    }

    fn name(&mut self, name: &mut Name) {
        if !self.edits.renamed.is_empty()
            && let Some(new) = self.symbols.get(name).and_then(|symbol| self.edits.renamed.get(&symbol))
        {
            name.text = (*new).into();
        }
    }
}
