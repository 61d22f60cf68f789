//! Removes the declarations that a step has left unused.

use hlslsmith_hlsl::source::Span;
use hlslsmith_hlsl::syntax::ast::*;
use hlslsmith_hlsl::syntax::walk::{Visit, VisitMut};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Symbol, Symbols, children};

pub(crate) struct Sweeper {
    /// Named by nothing before any step was taken. Removing one of these is a step of its own.
    unused: FxHashSet<Symbol>,
    kept: Vec<Symbol>,
}

impl Sweeper {
    /// `kept` names what is used from outside the code.
    pub(crate) fn new<'k>(file: &File, symbols: &Symbols, kept: impl Iterator<Item = &'k str>) -> Sweeper {
        let kept: Vec<_> = kept.filter_map(|name| symbols.named(name)).collect();
        let usage = Usage::of(file, symbols);
        let mut used: FxHashSet<Symbol> = usage.uses.values().flatten().chain(&kept).copied().collect();
        used.extend(
            usage.parts.iter().filter(|(part, _)| used.contains(part)).map(|&(_, whole)| whole).collect::<Vec<_>>(),
        );
        Sweeper { unused: usage.sweepable.difference(&used).copied().collect(), kept }
    }

    pub(crate) fn is_unused(&self, symbol: Symbol) -> bool {
        self.unused.contains(&symbol)
    }

    pub(crate) fn sweep(&self, file: &mut File, symbols: &Symbols) {
        loop {
            let mut usage = Usage::of(file, symbols);
            for &(part, whole) in &usage.parts {
                usage.uses.entry(Some(part)).or_default().push(whole);
            }
            let mut pending = usage.uses.remove(&None).unwrap_or_default();
            pending.extend(self.kept.iter().chain(&self.unused));
            let mut live = FxHashSet::default();
            while let Some(symbol) = pending.pop() {
                live.insert(symbol);
                pending.extend(usage.uses.remove(&Some(symbol)).unwrap_or_default());
            }
            let is_dead = |item: &Item, is_member| {
                sweepable(item, is_member)
                    .and_then(|name| symbols.get(name))
                    .is_some_and(|symbol| !live.contains(&symbol))
            };
            if !Remover::run(file, is_dead) {
                return;
            }
        }
    }

    /// Whether something is still used whose declaration is gone.
    pub(crate) fn has_orphans(file: &File, symbols: &Symbols) -> bool {
        let usage = Usage::of(file, symbols);
        usage.plain_uses.iter().any(|symbol| !usage.declared.contains(symbol))
    }
}

fn has_effects(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Call(..) | ExprKind::Assign(..)) || children(expr).into_iter().any(has_effects)
}

/// The name of an item that means nothing unless something names it. Data members always shape their struct.
fn sweepable(item: &Item, is_member: bool) -> Option<&Name> {
    match item {
        Item::Variable(variable) if is_member || variable.initializer.as_ref().is_some_and(has_effects) => None,
        Item::Variable(variable) => Some(&variable.name),
        Item::Function(function) => Some(&function.name.last().name).filter(|name| !name.text.starts_with("operator")),
        Item::Struct(item) => Some(&item.name),
        Item::Enum(item) => Some(&item.name),
        Item::Alias(alias) => Some(&alias.name),
        Item::ConstantBlock(block) => Some(&block.name),
        Item::Namespace(_) | Item::UsingNamespace(_) | Item::Using(_) | Item::StaticAssert(..) => None,
    }
}

struct Usage<'s> {
    symbols: &'s Symbols,
    /// What each sweepable item names; under `None`, what the rest does.
    uses: FxHashMap<Option<Symbol>, Vec<Symbol>>,
    /// The uses that do not follow a dot, and so cannot be a swizzle or a built-in method.
    plain_uses: Vec<Symbol>,
    /// Members of cbuffers and values of enums, each with the item that it keeps alive.
    parts: Vec<(Symbol, Symbol)>,
    sweepable: FxHashSet<Symbol>,
    declared: FxHashSet<Symbol>,
    owner: Option<Symbol>,
    is_member: bool,
}

impl<'s> Usage<'s> {
    fn of(file: &File, symbols: &'s Symbols) -> Self {
        let (uses, plain_uses, parts, sweepable, declared) = Default::default();
        let mut usage = Usage { symbols, uses, plain_uses, parts, sweepable, declared, owner: None, is_member: false };
        usage.file(file);
        usage
    }

    fn segments(&mut self, segments: &[Segment], is_plain: bool) {
        for Segment { name, arguments } in segments {
            // A name that a pass made, or that has a foreign qualifier, may be several words.
            let words = name.text.split(|character: char| !character.is_alphanumeric() && character != '_');
            let symbols = self.symbols;
            let whole = symbols.get(name);
            for symbol in
                whole.into_iter().chain(words.filter(|_| whole.is_none()).filter_map(|word| symbols.named(word)))
            {
                self.uses.entry(self.owner).or_default().push(symbol);
                self.plain_uses.extend(is_plain.then_some(symbol));
            }
            arguments.iter().flatten().for_each(|argument| self.walk_argument(argument));
        }
    }
}

impl<'a> Visit<'a> for Usage<'_> {
    fn item(&mut self, item: &'a Item) {
        let own = sweepable(item, self.is_member).and_then(|name| self.symbols.get(name));
        let outer = (self.owner, self.is_member);
        self.sweepable.extend(own);
        (self.owner, self.is_member) = (own.or(self.owner), matches!(item, Item::Struct(_) | Item::ConstantBlock(_)));
        let parts: Vec<&Name> = match item {
            Item::Enum(item) => item.values.iter().map(|(name, _)| name).collect(),
            Item::ConstantBlock(block) => block
                .members
                .iter()
                .filter_map(
                    |member| if let Item::Variable(it) = member { Some(&it.name) } else { sweepable(member, true) },
                )
                .collect(),
            _ => Vec::new(),
        };
        self.parts.extend(parts.into_iter().filter_map(|part| self.symbols.get(part).zip(own)));
        self.walk_item(item);
        (self.owner, self.is_member) = outer;
    }

    fn function(&mut self, function: &'a Function) {
        let (own, owners) = function.name.segments.split_last().expect("a path has a segment");
        self.name(&own.name);
        self.segments(owners, true);
        own.arguments.iter().flatten().for_each(|argument| self.walk_argument(argument));
        self.walk_template(&function.template);
        self.attributes(&function.attributes);
        self.type_name(&function.result);
        function.parameters.iter().for_each(|parameter| self.variable(parameter));
        function.body.iter().for_each(|body| self.block(body));
    }

    fn expr(&mut self, expr: &'a Expr) {
        match &expr.kind {
            ExprKind::Member(object, member) => {
                self.expr(object);
                self.segments(&member.segments, false);
            }
            // As in `[patchconstantfunc("name")]`.
            ExprKind::Literal(Literal::String(text)) => {
                self.uses.entry(self.owner).or_default().extend(self.symbols.named(text))
            }
            _ => self.walk_expr(expr),
        }
    }

    fn path(&mut self, path: &'a Path) {
        self.segments(&path.segments, true);
    }

    fn name(&mut self, name: &'a Name) {
        self.declared.extend(self.symbols.get(name));
    }
}

/// Removes the functions and types that are declared within `spans`, and says whether there were any.
pub(crate) fn remove_declarations(file: &mut File, spans: &[Span]) -> bool {
    Remover::run(file, |item, is_member| {
        let name = if let Item::Function(function) = item {
            Some(&function.name.last().name)
        } else {
            sweepable(item, is_member)
        };
        name.is_some_and(|name| spans.iter().any(|span| span.contains(name.span)))
    })
}

struct Remover<F> {
    /// Takes an item, and whether it is a member.
    is_unwanted: F,
    has_removed: bool,
}

impl<F: Fn(&Item, bool) -> bool> Remover<F> {
    fn run(file: &mut File, is_unwanted: F) -> bool {
        let mut remover = Remover { is_unwanted, has_removed: false };
        remover.file(file);
        remover.has_removed
    }

    fn keeps(&mut self, item: &Item, is_member: bool) -> bool {
        let is_unwanted = (self.is_unwanted)(item, is_member);
        self.has_removed |= is_unwanted;
        !is_unwanted
    }

    fn prune(&mut self, items: &mut Vec<Item>, are_members: bool) {
        items.retain(|item| self.keeps(item, are_members));
        items.iter_mut().for_each(|item| self.item(item));
    }
}

impl<F: Fn(&Item, bool) -> bool> VisitMut for Remover<F> {
    fn items(&mut self, items: &mut Vec<Item>) {
        self.prune(items, false);
    }

    fn item(&mut self, item: &mut Item) {
        match item {
            Item::Struct(item) => item.members.iter_mut().for_each(|members| self.prune(members, true)),
            Item::ConstantBlock(block) => self.prune(&mut block.members, true),
            _ => self.walk_item(item),
        }
    }

    fn block(&mut self, block: &mut Vec<Stmt>) {
        block.retain(|stmt| if let StmtKind::Item(item) = &stmt.kind { self.keeps(item, false) } else { true });
        block.iter_mut().for_each(|stmt| self.stmt(stmt));
    }

    fn expr(&mut self, _: &mut Expr) {}
}
