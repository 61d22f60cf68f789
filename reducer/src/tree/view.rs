//! A shader as a pass sees it: its nodes in lists, in source order, with their uses and types.

use std::cmp::Reverse;

use hlslsmith_hlsl::source::Span;
use hlslsmith_hlsl::syntax::ast::*;
use hlslsmith_hlsl::syntax::walk::{Visit, VisitMut};
use hlslsmith_hlsl::types::{Space, Type, Types};
use rustc_hash::FxHashMap;

use super::typed::{Typed, Use};
use super::{Sweeper, Symbol, Symbols};
use crate::draft::Draft;

/// Where a declaration stands.
#[derive(Clone, Copy)]
pub(crate) enum Role<'a> {
    Global,
    /// In a cbuffer.
    Constant,
    Member(&'a Struct),
    Parameter,
    Local,
}

pub(crate) struct View<'a> {
    pub draft: &'a Draft,
    pub entry: &'a str,
    pub symbols: &'a Symbols,
    pub sweeper: &'a Sweeper,
    pub items: Vec<(&'a Item, Role<'a>)>,
    pub variables: Vec<(&'a Variable, Role<'a>)>,
    pub blocks: Vec<&'a [Stmt]>,
    /// Like `exprs`, each before those inside it.
    pub stmts: Vec<&'a Stmt>,
    pub exprs: Vec<&'a Expr>,
    /// Every use of a name but those after a dot.
    pub paths: Vec<&'a Path>,
    pub type_names: Vec<&'a TypeName>,
    pub attributes: Vec<&'a Attribute>,
    parents: FxHashMap<Span, &'a Expr>,
    references: FxHashMap<Symbol, Vec<&'a Expr>>,
    typed: Typed,
    role: Role<'a>,
}

impl<'a> View<'a> {
    pub(crate) fn new(
        file: &'a File,
        symbols: &'a Symbols,
        sweeper: &'a Sweeper,
        draft: &'a Draft,
        entry: &'a str,
    ) -> Self {
        let (items, variables, blocks, stmts, exprs, paths, attributes, parents, references) = Default::default();
        let typed = draft.case.as_ref().map(|case| Typed::of(&case.program)).unwrap_or_default();
        let role = Role::Global;
        let mut view = View {
            draft,
            entry,
            symbols,
            sweeper,
            items,
            variables,
            blocks,
            stmts,
            exprs,
            paths,
            type_names: Vec::new(),
            attributes,
            parents,
            references,
            typed,
            role,
        };
        view.file(file);
        view.exprs.sort_by_key(|expr| (expr.span.start, Reverse(expr.span.end)));
        view
    }

    pub(crate) fn functions(&self) -> impl Iterator<Item = (&'a Function, Role<'a>)> {
        self.items.iter().filter_map(
            |&(item, role)| if let Item::Function(function) = item { Some((&**function, role)) } else { None },
        )
    }

    pub(crate) fn structs(&self) -> impl Iterator<Item = &'a Struct> {
        self.items.iter().filter_map(|(item, _)| if let Item::Struct(item) = item { Some(&**item) } else { None })
    }

    /// The definition of the struct that `path` names.
    pub(crate) fn struct_named(&self, path: &Path) -> Option<&'a Struct> {
        self.structs().find(|item| item.members.is_some() && item.name.text == path.last().name.text)
    }

    pub(crate) fn is_entry(&self, function: &Function) -> bool {
        [self.entry, "main"].contains(&function.name.last().name.text.as_str())
    }

    pub(crate) fn parent(&self, expr: &Expr) -> Option<&'a Expr> {
        self.parents.get(&expr.span).copied()
    }

    /// The paths and member accesses that end in the symbol of `name`.
    pub(crate) fn references(&self, name: &Name) -> &[&'a Expr] {
        self.symbols.get(name).and_then(|symbol| self.references.get(&symbol)).map_or(&[], Vec::as_slice)
    }

    /// The paths that end in the symbol of `name`, in types and expressions alike.
    pub(crate) fn uses(&self, name: &Name) -> impl Iterator<Item = &'a Path> {
        let (symbol, text) = (self.symbols.get(name), name.text.clone());
        self.paths
            .iter()
            .copied()
            .filter(move |path| path.last().name.text == text && self.symbols.get(&path.last().name) == symbol)
    }

    /// The calls that may be of `function`, with their callees and arguments.
    pub(crate) fn calls(&self, function: &Function) -> Vec<(&'a Expr, &'a Expr, &'a [Expr])> {
        let most = function.parameters.len();
        let least = function.parameters.iter().filter(|parameter| parameter.initializer.is_none()).count();
        let call = |&callee: &&'a Expr| match self.parent(callee) {
            Some(call @ Expr { kind: ExprKind::Call(called, arguments), .. }) if called.span == callee.span => {
                (least..=most).contains(&arguments.len()).then_some((call, callee, arguments.as_slice()))
            }
            _ => None,
        };
        self.references(&function.name.last().name).iter().filter_map(call).collect()
    }

    pub(crate) fn exprs_in(&self, span: Span) -> impl Iterator<Item = &'a Expr> {
        let first = self.exprs.partition_point(|expr| expr.span.start < span.start);
        self.exprs[first..]
            .iter()
            .copied()
            .take_while(move |expr| expr.span.start < span.end)
            .filter(move |expr| span.contains(expr.span))
    }

    /// The member access or subscript that `expr` is the object of.
    pub(crate) fn access_of(&self, expr: &Expr) -> Option<&'a Expr> {
        self.parent(expr).filter(|parent| matches!(&parent.kind, ExprKind::Member(object, _) | ExprKind::Index(object, _) if object.span == expr.span))
    }

    /// Whether `expr`, or a part of it, is visibly assigned to.
    pub(crate) fn is_written(&self, expr: &Expr) -> bool {
        use UnaryOp::*;
        match self.parent(expr).map(|parent| &parent.kind) {
            Some(ExprKind::Assign(_, place, _)) => place.span == expr.span,
            Some(ExprKind::Unary(op, _)) => matches!(op, PreIncrement | PreDecrement | PostIncrement | PostDecrement),
            _ => self.access_of(expr).is_some_and(|access| self.is_written(access)),
        }
    }

    pub(crate) fn is_callee(&self, expr: &Expr) -> bool {
        matches!(self.parent(expr), Some(Expr { kind: ExprKind::Call(callee, _), .. }) if callee.span == expr.span)
    }

    pub(crate) fn type_of(&self, expr: &Expr) -> Option<(Type, &'a Types)> {
        Some((*self.typed.types.get(&expr.span)?, &self.draft.case.as_ref()?.program.types))
    }

    /// `None` for a value that is no place.
    pub(crate) fn space_of(&self, expr: &Expr) -> Option<Space> {
        self.typed.spaces.get(&expr.span).copied()
    }

    pub(crate) fn use_of(&self, expr: &Expr) -> Option<Use> {
        self.typed.uses.get(&expr.span).copied()
    }

    /// The innermost statement that holds `expr`.
    pub(crate) fn home_of(&self, expr: &Expr) -> Option<&'a Stmt> {
        self.stmts.iter().rev().copied().find(|stmt| stmt.span.contains(expr.span))
    }

    /// The opcode and the arguments, if `expr` calls an instruction of inline SPIR-V.
    pub(crate) fn instruction<'e>(&self, expr: &'e Expr) -> Option<(u64, &'e [Expr])> {
        let ExprKind::Call(callee, arguments) = &expr.kind else { return None };
        let ExprKind::Path(path) = &callee.kind else { return None };
        let named = self.functions().filter(|(function, _)| function.name.last().name.text == path.last().name.text);
        named.flat_map(|(function, _)| &function.attributes).find_map(|attribute| match &attribute.arguments[..] {
            [Expr { kind: ExprKind::Literal(Literal::Int { value, .. }), .. }]
                if attribute.name.text == "vk::ext_instruction" =>
            {
                Some((*value, &arguments[..]))
            }
            _ => None,
        })
    }

    pub(crate) fn text(&self, span: Span) -> &'a str {
        self.draft.code.get(span.range()).unwrap_or("")
    }

    fn within(&mut self, role: Role<'a>, inside: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.role, role);
        inside(self);
        self.role = outer;
    }
}

impl<'a> Visit<'a> for View<'a> {
    fn item(&mut self, item: &'a Item) {
        self.items.push((item, self.role));
        let role = match item {
            Item::Struct(item) => Role::Member(item),
            Item::ConstantBlock(_) => Role::Constant,
            Item::Function(_) => Role::Parameter,
            _ => self.role,
        };
        self.within(role, |this| this.walk_item(item));
        if let Item::Function(function) = item {
            let own = self.paths.iter().rposition(|path| std::ptr::eq(*path, &function.name));
            own.map(|position| self.paths.remove(position));
        }
    }

    fn variable(&mut self, variable: &'a Variable) {
        self.variables.push((variable, self.role));
        self.walk_variable(variable);
    }

    fn block(&mut self, block: &'a Vec<Stmt>) {
        self.blocks.push(block);
        self.within(Role::Local, |this| block.iter().for_each(|stmt| this.stmt(stmt)));
    }

    fn stmt(&mut self, stmt: &'a Stmt) {
        self.stmts.push(stmt);
        self.walk_stmt(stmt);
    }

    fn expr(&mut self, expr: &'a Expr) {
        self.exprs.push(expr);
        self.parents.extend(children(expr).into_iter().map(|child| (child.span, expr)));
        if let ExprKind::Path(path) | ExprKind::Member(_, path) = &expr.kind
            && let Some(symbol) = self.symbols.get(&path.last().name)
        {
            self.references.entry(symbol).or_default().push(expr);
        }
        match &expr.kind {
            ExprKind::Member(object, member) => {
                self.expr(object);
                self.walk_path(member);
            }
            _ => self.walk_expr(expr),
        }
    }

    fn type_name(&mut self, ty: &'a TypeName) {
        self.type_names.push(ty);
        self.walk_type_name(ty);
    }

    fn path(&mut self, path: &'a Path) {
        self.paths.push(path);
        self.walk_path(path);
    }

    fn attributes(&mut self, attributes: &'a Vec<Attribute>) {
        self.attributes.extend(attributes);
        self.walk_attributes(attributes);
        // Thread counts go to 1 by a step of their own. As mere expressions they could become 0.
        for count in attributes.iter().filter(|it| it.name.text == "numthreads").flat_map(|it| &it.arguments) {
            self.exprs.retain(|expr| expr.span != count.span);
        }
    }
}

/// The operands of `expr`.
pub(crate) fn children(expr: &Expr) -> Vec<&Expr> {
    match &expr.kind {
        ExprKind::Literal(_) | ExprKind::Path(_) | ExprKind::This | ExprKind::SizeOf(_) => Vec::new(),
        ExprKind::Member(only, _) | ExprKind::Cast(_, only) | ExprKind::Unary(_, only) => vec![only],
        ExprKind::Index(left, right) | ExprKind::Binary(_, left, right) | ExprKind::Assign(_, left, right) => {
            vec![left, right]
        }
        ExprKind::Call(callee, arguments) => [&**callee].into_iter().chain(arguments).collect(),
        ExprKind::Conditional(condition, then, otherwise) => vec![condition, then, otherwise],
        ExprKind::List(elements) => elements.iter().collect(),
    }
}

/// A copy of `block` in which each expression that `replace` has an answer for is replaced.
pub(crate) fn substitute(block: &[Stmt], replace: &dyn Fn(&Expr) -> Option<Expr>) -> Vec<Stmt> {
    struct Substituter<'a>(&'a dyn Fn(&Expr) -> Option<Expr>);
    impl VisitMut for Substituter<'_> {
        fn expr(&mut self, expr: &mut Expr) {
            match self.0(expr) {
                Some(replacement) => *expr = replacement,
                None => self.walk_expr(expr),
            }
        }
    }
    let mut block = block.to_vec();
    Substituter(replace).block(&mut block);
    block
}
