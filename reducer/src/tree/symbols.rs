//! Which declaration a name refers to, as far as can be told without types.
//!
//! Locals and parameters are resolved by scope. All other things of one name count as one symbol.

use hlslsmith_hlsl::source::Span;
use hlslsmith_hlsl::syntax::ast::*;
use hlslsmith_hlsl::syntax::walk::Visit;
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Symbol(u32);

#[derive(Default)]
pub(crate) struct Symbols {
    /// Declarations and uses of locals.
    locals: FxHashMap<Span, Symbol>,
    others: FxHashMap<String, Symbol>,
    count: u32,
}

impl Symbols {
    pub(crate) fn of(file: &File) -> Symbols {
        let mut resolver = Resolver::default();
        resolver.file(file);
        resolver.symbols
    }

    /// `None` for what the shader does not declare: built-in types, intrinsics and swizzles.
    pub(crate) fn get(&self, name: &Name) -> Option<Symbol> {
        self.local(name).or_else(|| self.named(&name.text))
    }

    pub(crate) fn local(&self, name: &Name) -> Option<Symbol> {
        self.locals.get(&name.span).copied()
    }

    pub(crate) fn named(&self, text: &str) -> Option<Symbol> {
        self.others.get(text).copied()
    }

    fn fresh(&mut self) -> Symbol {
        self.count += 1;
        Symbol(self.count)
    }
}

#[derive(Default)]
struct Resolver<'a> {
    symbols: Symbols,
    visible: FxHashMap<&'a str, Vec<Symbol>>,
    /// The keys of `visible`, in the order of their declarations.
    declared: Vec<&'a str>,
    in_function: bool,
}

impl<'a> Resolver<'a> {
    fn scoped(&mut self, in_function: bool, inside: impl FnOnce(&mut Self)) {
        let (outer, mark) = (std::mem::replace(&mut self.in_function, in_function), self.declared.len());
        inside(self);
        for name in self.declared.drain(mark..) {
            self.visible.entry(name).or_default().pop();
        }
        self.in_function = outer;
    }

    fn arguments(&mut self, path: &'a Path) {
        path.segments
            .iter()
            .flat_map(|segment| &segment.arguments)
            .flatten()
            .for_each(|argument| self.walk_argument(argument));
    }
}

impl<'a> Visit<'a> for Resolver<'a> {
    fn items(&mut self, items: &'a Vec<Item>) {
        self.scoped(false, |this| items.iter().for_each(|item| this.item(item)));
    }

    fn function(&mut self, function: &'a Function) {
        self.name(&function.name.last().name);
        self.scoped(true, |this| this.walk_function(function));
    }

    fn variable(&mut self, variable: &'a Variable) {
        if !self.in_function {
            return self.walk_variable(variable);
        }
        self.attributes(&variable.attributes);
        self.type_name(&variable.ty);
        let symbol = self.symbols.fresh();
        self.symbols.locals.insert(variable.name.span, symbol);
        self.visible.entry(&variable.name.text).or_default().push(symbol);
        self.declared.push(&variable.name.text);
        self.walk_optional(&variable.initializer);
    }

    /// The lists inside one statement share a scope, as those of `for` and `switch` must.
    fn stmt(&mut self, stmt: &'a Stmt) {
        match &stmt.kind {
            StmtKind::Item(item) => self.item(item),
            StmtKind::If { condition, then, otherwise } => {
                self.expr(condition);
                self.scoped(true, |this| this.block(then));
                self.scoped(true, |this| this.block(otherwise));
            }
            _ => self.scoped(true, |this| this.walk_stmt(stmt)),
        }
    }

    fn expr(&mut self, expr: &'a Expr) {
        match &expr.kind {
            ExprKind::Member(object, member) => {
                self.expr(object);
                self.arguments(member);
            }
            _ => self.walk_expr(expr),
        }
    }

    fn path(&mut self, path: &'a Path) {
        if let Some(&symbol) = path.as_name().and_then(|name| self.visible.get(name)?.last()) {
            self.symbols.locals.insert(path.last().name.span, symbol);
        }
        self.arguments(path);
    }

    fn name(&mut self, name: &'a Name) {
        if !self.symbols.others.contains_key(name.text.as_str()) {
            let symbol = self.symbols.fresh();
            self.symbols.others.insert(name.text.to_string(), symbol);
        }
    }
}
