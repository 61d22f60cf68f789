//! Walks over a syntax tree, in source order.
//!
//! Implement [`Visit`] or [`VisitMut`], override the hooks that matter, and call the matching `walk_` method from a
//! hook to go on into the children.

use super::ast::*;
use crate::source::Span;

macro_rules! visitor {
    ($(#[$doc:meta])* $name:ident $(<$tree:lifetime>)? $(, $mut:ident)?) => {
        $(#[$doc])*
        pub trait $name $(<$tree>)? {
            fn file(&mut self, file: &$($tree)? $($mut)? File) {
                self.items(&$($mut)? file.items);
            }

            /// The declarations of a file, a namespace, a struct or a cbuffer.
            #[allow(clippy::ptr_arg, reason = "the mutable visitor may change the length")]
            fn items(&mut self, items: &$($tree)? $($mut)? Vec<Item>) {
                for item in items {
                    self.item(item);
                }
            }

            fn item(&mut self, item: &$($tree)? $($mut)? Item) {
                self.walk_item(item);
            }

            fn function(&mut self, function: &$($tree)? $($mut)? Function) {
                self.walk_function(function);
            }

            /// A global, a local, a parameter or a data member.
            fn variable(&mut self, variable: &$($tree)? $($mut)? Variable) {
                self.walk_variable(variable);
            }

            /// Any list of statements.
            #[allow(clippy::ptr_arg, reason = "the mutable visitor may change the length")]
            fn block(&mut self, block: &$($tree)? $($mut)? Vec<Stmt>) {
                for stmt in block {
                    self.stmt(stmt);
                }
            }

            fn stmt(&mut self, stmt: &$($tree)? $($mut)? Stmt) {
                self.walk_stmt(stmt);
            }

            fn expr(&mut self, expr: &$($tree)? $($mut)? Expr) {
                self.walk_expr(expr);
            }

            fn type_name(&mut self, ty: &$($tree)? $($mut)? TypeName) {
                self.walk_type_name(ty);
            }

            fn path(&mut self, path: &$($tree)? $($mut)? Path) {
                self.walk_path(path);
            }

            #[allow(clippy::ptr_arg, reason = "the mutable visitor may change the length")]
            fn attributes(&mut self, attributes: &$($tree)? $($mut)? Vec<Attribute>) {
                self.walk_attributes(attributes);
            }

            /// A name where it is declared or used. Those of attributes and semantics are left out.
            fn name(&mut self, name: &$($tree)? $($mut)? Name) {
                self.span(&$($mut)? name.span);
            }

            fn span(&mut self, _span: &$($tree)? $($mut)? Span) {}

            fn walk_item(&mut self, item: &$($tree)? $($mut)? Item) {
                match item {
                    Item::Variable(variable) => self.variable(variable),
                    Item::Function(function) => self.function(function),
                    Item::Struct(item) => self.walk_struct(item),
                    Item::Enum(item) => {
                        self.name(&$($mut)? item.name);
                        if let Some(ty) = &$($mut)? item.underlying {
                            self.type_name(ty);
                        }
                        for (name, value) in &$($mut)? item.values {
                            self.name(name);
                            self.walk_optional(value);
                        }
                    }
                    Item::Alias(alias) => {
                        self.walk_template(&$($mut)? alias.template);
                        self.attributes(&$($mut)? alias.attributes);
                        self.type_name(&$($mut)? alias.ty);
                        self.name(&$($mut)? alias.name);
                    }
                    Item::ConstantBlock(block) => {
                        self.attributes(&$($mut)? block.attributes);
                        self.name(&$($mut)? block.name);
                        self.items(&$($mut)? block.members);
                    }
                    Item::Namespace(namespace) => {
                        self.name(&$($mut)? namespace.name);
                        self.items(&$($mut)? namespace.items);
                    }
                    Item::UsingNamespace(path) | Item::Using(path) => self.path(path),
                    Item::StaticAssert(condition, _) => self.expr(condition),
                }
            }

            fn walk_struct(&mut self, item: &$($tree)? $($mut)? Struct) {
                self.walk_template(&$($mut)? item.template);
                self.attributes(&$($mut)? item.attributes);
                self.name(&$($mut)? item.name);
                for argument in (&$($mut)? item.specialization).into_iter().flatten() {
                    self.walk_argument(argument);
                }
                if let Some(base) = &$($mut)? item.base {
                    self.type_name(base);
                }
                if let Some(members) = &$($mut)? item.members {
                    self.items(members);
                }
            }

            fn walk_function(&mut self, function: &$($tree)? $($mut)? Function) {
                self.walk_template(&$($mut)? function.template);
                self.attributes(&$($mut)? function.attributes);
                self.type_name(&$($mut)? function.result);
                self.path(&$($mut)? function.name);
                for parameter in &$($mut)? function.parameters {
                    self.variable(parameter);
                }
                if let Some(semantic) = &$($mut)? function.semantic {
                    self.span(&$($mut)? semantic.span);
                }
                if let Some(body) = &$($mut)? function.body {
                    self.block(body);
                }
            }

            fn walk_variable(&mut self, variable: &$($tree)? $($mut)? Variable) {
                self.attributes(&$($mut)? variable.attributes);
                self.type_name(&$($mut)? variable.ty);
                self.name(&$($mut)? variable.name);
                self.walk_optional(&$($mut)? variable.bit_width);
                if let Some(semantic) = &$($mut)? variable.semantic {
                    self.span(&$($mut)? semantic.span);
                }
                self.walk_optional(&$($mut)? variable.initializer);
            }

            fn walk_stmt(&mut self, stmt: &$($tree)? $($mut)? Stmt) {
                self.span(&$($mut)? stmt.span);
                self.attributes(&$($mut)? stmt.attributes);
                match &$($mut)? stmt.kind {
                    StmtKind::Item(item) => self.item(item),
                    StmtKind::Expr(expr) => self.expr(expr),
                    StmtKind::Block(block) => self.block(block),
                    StmtKind::If { condition, then, otherwise } => {
                        self.expr(condition);
                        self.block(then);
                        self.block(otherwise);
                    }
                    StmtKind::For { init, condition, step, body } => {
                        self.block(init);
                        self.walk_optional(condition);
                        self.walk_optional(step);
                        self.block(body);
                    }
                    StmtKind::While { condition, body } => {
                        self.expr(condition);
                        self.block(body);
                    }
                    StmtKind::DoWhile { body, condition } => {
                        self.block(body);
                        self.expr(condition);
                    }
                    StmtKind::Switch { selector, cases } => {
                        self.expr(selector);
                        for case in cases {
                            for label in &$($mut)? case.labels {
                                self.walk_optional(label);
                            }
                            self.block(&$($mut)? case.body);
                        }
                    }
                    StmtKind::Return(value) => self.walk_optional(value),
                    StmtKind::Break | StmtKind::Continue | StmtKind::Discard => {}
                }
            }

            fn walk_expr(&mut self, expr: &$($tree)? $($mut)? Expr) {
                self.span(&$($mut)? expr.span);
                match &$($mut)? expr.kind {
                    ExprKind::Literal(_) | ExprKind::This => {}
                    ExprKind::Path(path) => self.path(path),
                    ExprKind::Member(object, member) => {
                        self.expr(object);
                        self.path(member);
                    }
                    ExprKind::Index(left, right) | ExprKind::Binary(_, left, right) | ExprKind::Assign(_, left, right) => {
                        self.expr(left);
                        self.expr(right);
                    }
                    ExprKind::Call(callee, arguments) => {
                        self.expr(callee);
                        for argument in arguments {
                            self.expr(argument);
                        }
                    }
                    ExprKind::Cast(ty, value) => {
                        self.type_name(ty);
                        self.expr(value);
                    }
                    ExprKind::SizeOf(argument) => self.walk_argument(argument),
                    ExprKind::Unary(_, operand) => self.expr(operand),
                    ExprKind::Conditional(condition, then, otherwise) => {
                        self.expr(condition);
                        self.expr(then);
                        self.expr(otherwise);
                    }
                    ExprKind::List(elements) => {
                        for element in elements {
                            self.expr(element);
                        }
                    }
                }
            }

            fn walk_type_name(&mut self, ty: &$($tree)? $($mut)? TypeName) {
                self.path(&$($mut)? ty.path);
                for dimension in &$($mut)? ty.dimensions {
                    self.walk_optional(dimension);
                }
            }

            fn walk_path(&mut self, path: &$($tree)? $($mut)? Path) {
                for segment in &$($mut)? path.segments {
                    self.name(&$($mut)? segment.name);
                    for argument in (&$($mut)? segment.arguments).into_iter().flatten() {
                        self.walk_argument(argument);
                    }
                }
            }

            fn walk_attributes(&mut self, attributes: &$($tree)? $($mut)? [Attribute]) {
                for attribute in attributes {
                    self.span(&$($mut)? attribute.name.span);
                    for argument in &$($mut)? attribute.arguments {
                        self.expr(argument);
                    }
                }
            }

            fn walk_template(&mut self, template: &$($tree)? $($mut)? Option<Vec<TemplateParameter>>) {
                for parameter in template.into_iter().flatten() {
                    self.walk_template(&$($mut)? parameter.template);
                    if let Some(ty) = &$($mut)? parameter.ty {
                        self.type_name(ty);
                    }
                    self.name(&$($mut)? parameter.name);
                    if let Some(default) = &$($mut)? parameter.default {
                        self.walk_argument(default);
                    }
                }
            }

            fn walk_argument(&mut self, argument: &$($tree)? $($mut)? TemplateArgument) {
                match argument {
                    TemplateArgument::Type(ty) => self.type_name(ty),
                    TemplateArgument::Value(value) => self.expr(value),
                }
            }

            fn walk_optional(&mut self, expr: &$($tree)? $($mut)? Option<Expr>) {
                if let Some(expr) = expr {
                    self.expr(expr);
                }
            }
        }
    };
}

visitor! {
    /// Reads a tree, and may keep references into it.
    Visit<'a>
}

visitor! {
    /// Changes a tree in place.
    VisitMut, mut
}
