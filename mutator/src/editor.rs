//! What a mutation changes a shader with.
//!
//! New code is written as text, which stands in the tree as if it were a name. The tree is then printed and parsed again.
//! A node is known by its span in the shader that was surveyed.

use fastrand::Rng;
use hlslsmith_hlsl::case::Header;
use hlslsmith_hlsl::flags::{self, DXC};
use hlslsmith_hlsl::syntax::ast::*;
use hlslsmith_hlsl::syntax::build;
use hlslsmith_hlsl::syntax::walk::VisitMut;

use crate::Request;
use crate::shader::Shader;
use crate::survey::{Context, Survey};

pub(crate) struct Editor<'a> {
    pub survey: &'a Survey<'a>,
    pub request: &'a Request<'a>,
    pub rng: &'a mut Rng,
    pub header: Header,
    /// Its declarations at file scope keep their positions.
    pub file: File,
    /// Each with the position of the declaration that it goes before.
    declarations: Vec<(usize, String)>,
}

/// Prints as `text`.
pub(crate) fn verbatim(text: &str) -> Path {
    Name::from(text).into()
}

/// Calls `$change` on each node of one kind in `$file`, the inner before the outer.
macro_rules! each {
    ($file:expr, $hook:ident, $walk:ident, $node:ty, $change:expr) => {{
        struct Changer<F>(F);
        impl<F: FnMut(&mut $node)> VisitMut for Changer<F> {
            fn $hook(&mut self, node: &mut $node) {
                self.$walk(node);
                self.0(node);
            }
        }
        Changer($change).file(&mut $file)
    }};
}

impl<'a> Editor<'a> {
    pub fn new(survey: &'a Survey<'a>, request: &'a Request<'a>, rng: &'a mut Rng) -> Editor<'a> {
        let (header, file) = (survey.shader.header.clone(), survey.file.clone());
        Editor { survey, request, rng, header, file, declarations: Vec::new() }
    }

    pub fn finish(self) -> Option<Shader> {
        let before = |position: usize| {
            self.declarations.iter().filter(move |(at, _)| *at == position).map(|(_, text)| text.clone())
        };
        let items = self.file.items.iter().enumerate().flat_map(|(at, item)| before(at).chain([item.to_string()]));
        let code = Vec::from_iter(items.chain(before(self.file.items.len()))).join("\n");
        Shader::print(self.header, &code, self.request.options, |_, _| {})
    }

    pub fn chance(&mut self, percent: u32) -> bool {
        self.rng.u32(..100) < percent
    }

    /// One of a list that is not empty.
    pub fn one_of<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    pub fn pick<T>(&mut self, choices: impl IntoIterator<Item = T>) -> Option<T> {
        self.rng.choice(Vec::from_iter(choices))
    }

    /// A name that the shader does not have.
    pub fn fresh(&self, stem: &str) -> String {
        let is_free = |name: &String| {
            !self.survey.shader.code.contains(name) && self.declarations.iter().all(|(_, text)| !text.contains(name))
        };
        (1..).map(|number: u32| format!("{stem}{number}")).find(is_free).expect("a text has only so many names")
    }

    /// Adds declarations at file scope, where the node with this `context` can name them.
    pub fn declare(&mut self, context: Context, text: String) {
        self.declarations.push((context.item, text));
    }

    pub fn declare_last(&mut self, text: String) {
        self.declarations.push((self.file.items.len(), text));
    }

    pub fn replace_expr(&mut self, old: &Expr, text: &str) {
        self.replace_exprs(&[old], |_| text.into());
    }

    pub fn replace_exprs(&mut self, old: &[&Expr], text: impl Fn(&Expr) -> String) {
        each!(self.file, expr, walk_expr, Expr, |expr: &mut Expr| {
            if old.iter().any(|old| old.span == expr.span) {
                *expr = build::name(verbatim(&format!("({})", text(expr))));
            }
        });
    }

    /// `text` may be any number of statements.
    pub fn replace_stmt(&mut self, old: &Stmt, text: &str) {
        each!(self.file, stmt, walk_stmt, Stmt, |stmt: &mut Stmt| {
            if stmt.span == old.span {
                *stmt = build::name(verbatim(text.strip_suffix(';').unwrap_or(text))).into();
            }
        });
    }

    pub fn insert_before(&mut self, stmt: &Stmt, text: &str) {
        self.replace_stmt(stmt, &format!("{text}\n{stmt}"));
    }

    pub fn change_variable(&mut self, old: &Variable, mut change: impl FnMut(&mut Variable)) {
        each!(self.file, variable, walk_variable, Variable, |variable: &mut Variable| {
            if variable.name.span == old.name.span {
                change(variable);
            }
        });
    }

    pub fn change_function(&mut self, old: &Function, mut change: impl FnMut(&mut Function)) {
        each!(self.file, function, walk_function, Function, |function: &mut Function| {
            if function.name.span() == old.name.span() {
                change(function);
            }
        });
    }

    pub fn change_struct(&mut self, old: &Struct, mut change: impl FnMut(&mut Struct)) {
        each!(self.file, item, walk_item, Item, |item: &mut Item| match item {
            Item::Struct(record) if record.name.span == old.name.span => change(record),
            _ => {}
        });
    }

    /// In types and in expressions.
    pub fn change_paths(&mut self, change: impl FnMut(&mut Path)) {
        each!(self.file, path, walk_path, Path, change);
    }

    /// Takes out the header's flags that start with `family`, with their values.
    pub fn drop_flags(&mut self, family: &str) {
        let arguments = flags::parse(&self.header.flags, &[DXC]).unwrap_or_default().into_iter();
        self.header.flags = arguments.filter(|it| !it.name.starts_with(family)).flat_map(|it| it.written).collect();
    }

    /// Puts `words` in the place of the header's flags of the same name.
    pub fn set_flag(&mut self, words: &str) {
        self.drop_flags(words.split([' ', '=']).next().unwrap_or(words));
        self.header.flags.extend(words.split(' ').map(String::from));
    }

    /// Raises the shader model to 6.`minor`, if it is lower.
    pub fn require_model(&mut self, minor: u8) {
        let options = &self.survey.shader.options;
        if options.model < minor {
            self.set_flag(&format!("-T {}_6_{minor}", options.stage.prefix()));
        }
    }

    /// Makes the types that `text` names available.
    pub fn require_types(&mut self, text: &str) {
        if text.contains("16_t") {
            self.set_flag("-enable-16bit-types");
            self.require_model(6);
        }
    }
}
