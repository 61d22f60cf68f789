//! A shader as a mutation sees it: its nodes in lists, each with its surroundings, and the types that are known.

use hlslsmith_hlsl::library::signatures_named;
use hlslsmith_hlsl::program::{self, Place, Program};
use hlslsmith_hlsl::source::Span;
use hlslsmith_hlsl::syntax::ast::*;
use hlslsmith_hlsl::syntax::walk::Visit;
use hlslsmith_hlsl::types::Type;
use rustc_hash::FxHashMap;

use crate::shader::Shader;

/// Where a variable is declared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Role {
    #[default]
    Global,
    /// In a cbuffer.
    Constant,
    Member,
    Parameter,
    Local,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Context {
    /// The position of the declaration at file scope that holds the node.
    pub item: usize,
    pub role: Role,
    /// The latest variable in scope, as a position in [`Survey::variables`].
    scope: Option<usize>,
    /// Something equivalent in its place may be ill-formed: it has to be a constant, or a certain variable.
    pub is_pinned: bool,
    /// Its types may differ from one instance to the next.
    pub is_in_template: bool,
}

/// A node with its surroundings.
pub(crate) type Site<'a, T> = (&'a T, Context);

pub(crate) struct Survey<'a> {
    pub shader: &'a Shader,
    pub file: &'a File,
    pub variables: Vec<Site<'a, Variable>>,
    pub functions: Vec<Site<'a, Function>>,
    pub structs: Vec<Site<'a, Struct>>,
    /// Those that stand in a list of statements.
    pub stmts: Vec<Site<'a, Stmt>>,
    /// Those outside attributes and types, but for the names of what is called.
    pub exprs: Vec<Site<'a, Expr>>,
    pub type_names: Vec<Site<'a, TypeName>>,
    /// The places that are read or assigned to, by their span. `None` where instances disagree.
    reads: FxHashMap<Span, Option<&'a Place>>,
    stores: FxHashMap<Span, Option<&'a Place>>,
    /// By the span of the name.
    declared_types: FxHashMap<Span, Type>,
    context: Context,
}

impl<'a> Survey<'a> {
    pub fn of(file: &'a File, shader: &'a Shader) -> Survey<'a> {
        let (variables, functions, structs, stmts, exprs, type_names) = Default::default();
        let (reads, stores, declared_types, context) = Default::default();
        let mut survey = Survey {
            shader,
            file,
            variables,
            functions,
            structs,
            stmts,
            exprs,
            type_names,
            reads,
            stores,
            declared_types,
            context,
        };
        for (position, item) in file.items.iter().enumerate() {
            survey.context.item = position;
            survey.item(item);
        }
        shader.program().into_iter().for_each(|program| survey.note_types(program));
        survey
    }

    fn note_types(&mut self, program: &'a Program) {
        let mut note = |expr: &'a program::Expr| {
            let (places, place) = match &expr.kind {
                program::ExprKind::Load(place) => (&mut self.reads, &**place),
                program::ExprKind::Assign(place, _) => (&mut self.stores, &**place),
                _ => return,
            };
            let known = places.entry(place.span).or_insert(Some(place));
            *known = known.filter(|known| (known.ty, known.space) == (place.ty, place.space));
        };
        program.functions.values().flat_map(|function| &function.body).for_each(|stmt| stmt.walk(&mut note));

        let locals = program.functions.values().flat_map(|function| function.locals.values());
        let members = program.types.structs.values().flat_map(|record| &record.members);
        self.declared_types.extend(locals.map(|local| (local.span, local.ty)));
        self.declared_types.extend(members.map(|member| (member.span, member.ty)));
        self.declared_types.extend(program.globals.values().map(|global| (global.span, global.ty)));
        let whole = program.descriptors.values().filter(|descriptor| !descriptor.is_block && !descriptor.is_spread);
        self.declared_types.extend(whole.map(|descriptor| (descriptor.span, Type::Resource(descriptor.resource))));
    }

    /// The place that `expr` names, if it is read there as a whole.
    pub fn read(&self, expr: &Expr) -> Option<&'a Place> {
        self.reads.get(&expr.span).copied().flatten().filter(|_| names_a_place(expr))
    }

    /// The place that `expr` names, if it is assigned to there.
    pub fn stored(&self, expr: &Expr) -> Option<&'a Place> {
        self.stores.get(&expr.span).copied().flatten().filter(|_| names_a_place(expr))
    }

    /// For an array of resources, that of one element.
    pub fn type_of(&self, variable: &Variable) -> Option<Type> {
        self.declared_types.get(&variable.name.span).copied()
    }

    /// The variables that can be named there, the latest first.
    pub fn in_scope(&self, context: Context) -> impl Iterator<Item = Site<'a, Variable>> + Clone {
        std::iter::successors(context.scope.map(|at| self.variables[at]), |(_, context)| {
            context.scope.map(|at| self.variables[at])
        })
    }

    /// Every use of `variable`; `None` if another has its name.
    pub fn uses(&self, variable: &Variable) -> Option<Vec<Site<'a, Expr>>> {
        let name = &variable.name.text;
        let is_use =
            |(expr, _): &Site<Expr>| matches!(&expr.kind, ExprKind::Path(path) if path.last().name.text == *name);
        let is_unique = self.variables.iter().filter(|(other, _)| other.name.text == *name).count() == 1;
        is_unique.then(|| self.exprs.iter().copied().filter(is_use).collect())
    }

    pub fn entry(&self) -> Option<Site<'a, Function>> {
        let is_entry = |(function, _): &Site<Function>| {
            function.body.is_some() && function.name.as_name() == Some(&self.shader.options.entry)
        };
        self.functions.iter().copied().find(is_entry)
    }

    /// Whatever is declared `inside` goes out of scope after it.
    fn within(&mut self, change: impl FnOnce(&mut Context), inside: impl FnOnce(&mut Self)) {
        let outer = self.context;
        change(&mut self.context);
        inside(self);
        self.context = outer;
    }

    fn pinned(&mut self, inside: impl FnOnce(&mut Self)) {
        self.within(|context| context.is_pinned = true, inside);
    }

    /// Whether a function of this name may need its arguments to be written just so.
    fn pins_arguments(&self, name: &str) -> bool {
        let is_particular = |(function, _): &Site<Function>| {
            let is_inline_spirv = function.attributes.iter().any(|it| it.name.text.contains("::"));
            let takes_input = function.parameters.iter().any(|it| it.modifiers.contains(&Modifier::NoInterpolation));
            function.name.last().name.text == name && (is_inline_spirv || takes_input)
        };
        signatures_named(name).iter().any(|signature| signature.is_placed)
            || name.contains("Attribute")
            || self.functions.iter().any(is_particular)
    }
}

fn names_a_place(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Path(_) | ExprKind::Member(..) | ExprKind::Index(..))
}

impl<'a> Visit<'a> for Survey<'a> {
    fn item(&mut self, item: &'a Item) {
        match item {
            Item::Struct(record) => {
                self.structs.push((record, self.context));
                let enter = |context: &mut Context| {
                    context.role = Role::Member;
                    context.is_in_template |= record.template.is_some();
                };
                self.within(enter, |this| this.walk_item(item));
            }
            Item::ConstantBlock(_) => {
                self.context.role = Role::Constant;
                self.walk_item(item);
                self.context.role = Role::Global;
            }
            Item::Enum(_) | Item::StaticAssert(..) => {}
            _ => self.walk_item(item),
        }
    }

    fn function(&mut self, function: &'a Function) {
        self.functions.push((function, self.context));
        let enter = |context: &mut Context| {
            context.role = Role::Parameter;
            context.is_in_template |= function.template.is_some();
        };
        self.within(enter, |this| this.walk_function(function));
    }

    fn variable(&mut self, variable: &'a Variable) {
        let context = self.context;
        let may_be_constant = context.role != Role::Local || variable.modifiers.contains(&Modifier::Const);
        self.within(|context| context.is_pinned |= may_be_constant, |this| this.walk_variable(variable));
        self.context.scope = Some(self.variables.len());
        self.variables.push((variable, context));
    }

    fn block(&mut self, block: &'a Vec<Stmt>) {
        self.within(|context| context.role = Role::Local, |this| block.iter().for_each(|stmt| this.stmt(stmt)));
    }

    fn stmt(&mut self, stmt: &'a Stmt) {
        self.stmts.push((stmt, self.context));
        match &stmt.kind {
            // A loop that is to be unrolled needs its bounds as they are.
            StmtKind::For { init, body, .. } => self.within(
                |context| context.is_pinned = true,
                |this| {
                    init.iter().for_each(|stmt| this.walk_stmt(stmt));
                    this.within(|context| context.is_pinned = false, |this| this.block(body));
                },
            ),
            StmtKind::Switch { selector, cases } => {
                self.expr(selector);
                cases.iter().for_each(|case| self.block(&case.body));
            }
            _ => self.walk_stmt(stmt),
        }
    }

    fn expr(&mut self, expr: &'a Expr) {
        self.exprs.push((expr, self.context));
        let ExprKind::Call(callee, arguments) = &expr.kind else { return self.walk_expr(expr) };
        let all = |this: &mut Self| arguments.iter().for_each(|argument| this.expr(argument));
        self.walk_expr(callee);
        match &callee.kind {
            ExprKind::Path(path) | ExprKind::Member(_, path) if self.pins_arguments(&path.last().name.text) => {
                self.pinned(all)
            }
            _ => all(self),
        }
    }

    fn type_name(&mut self, ty: &'a TypeName) {
        self.type_names.push((ty, self.context));
        self.path(&ty.path);
    }

    fn path(&mut self, path: &'a Path) {
        for argument in path.segments.iter().flat_map(|segment| &segment.arguments).flatten() {
            if let TemplateArgument::Type(ty) = argument {
                self.type_name(ty);
            }
        }
    }

    fn attributes(&mut self, _: &'a Vec<Attribute>) {}
}
