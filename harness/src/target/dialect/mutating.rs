//! Slang's `this` is read-only unless the method says `[mutating]`.
//!
//! The typed program knows which methods write. An ill-formed case has none and needs the marks as well, so there they
//! are guessed from the syntax tree, by names.

use std::collections::HashSet;

use hlslsmith_hlsl::program::Program;
use hlslsmith_hlsl::syntax::ast::{
    Expr, ExprKind, File, Function, Item, Modifier, Stmt, Struct, Text, UnaryOp, Variable,
};
use hlslsmith_hlsl::syntax::walk::Visit;

/// Puts `[mutating]` before each method that writes to its object, directly or through another method.
pub(crate) fn mark_mutating_methods(file: &File, text: &str, program: Option<&Program>) -> Option<String> {
    let mut declared = Declared::default();
    declared.file(file);
    let mut mutating = HashSet::new();
    let writers = loop {
        let writes = |method: &&Function| {
            let known = program.and_then(|program| writes_object(program, method));
            known.unwrap_or_else(|| Writes::of(method, &declared, &mutating))
        };
        let writers: Vec<&Function> = declared.methods.iter().filter(writes).collect();
        let names: HashSet<Text> = writers.iter().map(|method| method.name.last().name.text.clone()).collect();
        if names == mutating {
            break writers;
        }
        mutating = names;
    };
    let mut starts: Vec<usize> = writers.into_iter().filter_map(|method| start_of(method, text)).collect();
    starts.sort_unstable();
    starts.dedup();
    let mut marked = text.to_owned();
    starts.iter().rev().for_each(|&start| marked.insert_str(start, "[mutating] "));
    (!starts.is_empty()).then_some(marked)
}

/// `None` for a method that has no body here.
fn writes_object(program: &Program, method: &Function) -> Option<bool> {
    let copies = program.functions.values().filter(|copy| copy.span == method.name.span());
    copies.map(|copy| copy.writes_object).max()
}

/// Where the declaration starts in the main file: at its result type, or at the modifiers before that.
fn start_of(method: &Function, text: &str) -> Option<usize> {
    let mut start = method.result.path.span().start as usize;
    loop {
        let before = text.get(..start)?.trim_end();
        match method.modifiers.iter().find_map(|modifier| before.strip_suffix(modifier.keyword())) {
            Some(rest) => start = rest.len(),
            None => return Some(start),
        }
    }
}

/// What the whole file declares, by unqualified name.
#[derive(Default)]
struct Declared {
    methods: Vec<Function>,
    /// Data members that are neither static nor resources, whose contents are not part of the object.
    members: HashSet<Text>,
    /// A function and the position of one of its `out` parameters.
    outputs: HashSet<(Text, usize)>,
}

impl Declared {
    fn add_struct(&mut self, item: &Struct) {
        for member in item.members.iter().flatten() {
            match member {
                Item::Function(method) if !method.modifiers.contains(&Modifier::Static) => {
                    self.methods.push((**method).clone());
                }
                Item::Variable(field) if !field.modifiers.contains(&Modifier::Static) => {
                    let ty = &field.ty.path.last().name.text;
                    if !(ty.starts_with("RW") && (ty.contains("Buffer") || ty.contains("Texture"))) {
                        self.members.insert(field.name.text.clone());
                    }
                }
                _ => {}
            }
        }
    }

    fn writes_argument(&self, callee: &str, position: usize) -> bool {
        callee.starts_with("Interlocked") && position == 0 || self.outputs.contains(&(callee.into(), position))
    }
}

impl Visit<'_> for Declared {
    fn item(&mut self, item: &Item) {
        if let Item::Struct(declaration) = item {
            self.add_struct(declaration);
        }
        self.walk_item(item);
    }

    fn function(&mut self, function: &Function) {
        for (position, parameter) in function.parameters.iter().enumerate() {
            if parameter.modifiers.iter().any(|modifier| matches!(modifier, Modifier::Out | Modifier::InOut)) {
                self.outputs.insert((function.name.last().name.text.clone(), position));
            }
        }
        self.walk_function(function);
    }
}

/// Looks through one method for a write to its object.
struct Writes<'a> {
    declared: &'a Declared,
    mutating: &'a HashSet<Text>,
    /// The parameters and locals in scope, which hide members.
    locals: Vec<Text>,
    found: bool,
}

impl Writes<'_> {
    fn of(method: &Function, declared: &Declared, mutating: &HashSet<Text>) -> bool {
        let mut writes = Writes { declared, mutating, locals: Vec::new(), found: false };
        writes.walk_function(method);
        writes.found
    }

    fn is_in_object(&self, place: &Expr) -> bool {
        match &place.kind {
            ExprKind::This => true,
            ExprKind::Path(path) => {
                let name = &path.last().name.text;
                self.declared.members.contains(name) && !self.locals.contains(name)
            }
            ExprKind::Member(base, _) | ExprKind::Index(base, _) | ExprKind::Cast(_, base) => self.is_in_object(base),
            _ => false,
        }
    }

    fn call_writes(&self, callee: &Expr, arguments: &[Expr]) -> bool {
        let (name, is_on_object) = match &callee.kind {
            ExprKind::Path(path) => (&path.last().name.text, true),
            ExprKind::Member(object, path) => (&path.last().name.text, self.is_in_object(object)),
            _ => return false,
        };
        // An atomic with more than its two operands ends in the place for the old value.
        let takes_old_value = |position| {
            let operands = if name.contains("Compare") { 3 } else { 2 };
            name.starts_with("Interlocked") && position == operands
        };
        let is_method = matches!(callee.kind, ExprKind::Member(..));
        let writes = |position| {
            let is_offset = is_method && position == 0 && name.starts_with("Interlocked");
            !is_offset && self.declared.writes_argument(name, position)
                || takes_old_value(position)
                || name == "GetDimensions"
        };
        is_on_object && self.mutating.contains(name)
            || arguments.iter().enumerate().any(|(position, argument)| writes(position) && self.is_in_object(argument))
    }
}

impl Visit<'_> for Writes<'_> {
    fn variable(&mut self, variable: &Variable) {
        self.locals.push(variable.name.text.clone());
        self.walk_variable(variable);
    }

    fn block(&mut self, block: &Vec<Stmt>) {
        let outer = self.locals.len();
        block.iter().for_each(|stmt| self.stmt(stmt));
        self.locals.truncate(outer);
    }

    fn expr(&mut self, expr: &Expr) {
        use UnaryOp::{PostDecrement, PostIncrement, PreDecrement, PreIncrement};
        self.found |= match &expr.kind {
            ExprKind::Assign(_, place, _)
            | ExprKind::Unary(PreIncrement | PreDecrement | PostIncrement | PostDecrement, place) => {
                self.is_in_object(place)
            }
            ExprKind::Call(callee, arguments) => self.call_writes(callee, arguments),
            _ => false,
        };
        self.walk_expr(expr);
    }
}

#[cfg(test)]
mod tests {
    use hlslsmith_hlsl::options::Options;
    use hlslsmith_hlsl::source::Sources;

    use super::*;

    #[test]
    fn only_methods_that_write_to_their_object_are_marked() {
        let marked = "void raise(inout uint v) { v += 1; }
            struct Cell {
              uint value;
              RWStructuredBuffer<uint> sink;
              [mutating] void put(uint v) { value = v; }
              [mutating] inline void bump() { raise(this.value); }
              [mutating] void reset() { put(0); }
              uint get() { uint copy = value; raise(copy); sink[0] = copy; return copy; }
              uint hide(uint value) { value = 1; return value; }
            };
            struct Outer {
              Cell cells[2];
              [mutating] void clear() { cells[1].reset(); }
              void aside() { Cell local = cells[0]; local.reset(); }
            };";
        assert_eq!(marks(marked, false), marked);
        assert_eq!(marks(marked, true), marked);
    }

    #[test]
    fn a_shared_name_marks_nothing() {
        let marked = "void f(uint v) {}
            struct A { int value; [mutating] void put() { value = 1; } void pass() { f(value); } };
            struct B { int value; void put() {} void call() { put(); } };
            void f(out float2 v) { v = 0; }";
        assert_eq!(marks(marked, true), marked);
    }

    /// The text with its marks taken out and put in again.
    fn marks(marked: &str, is_typed: bool) -> String {
        const MAIN: &str = "[numthreads(1, 1, 1)] void main() {}";
        let (plain, options) = (marked.replace("[mutating] ", "") + MAIN, Options::default());
        let program = hlslsmith_hlsl::analyze(&mut Sources::new("a.hlsl", plain.as_str()), &options).unwrap();
        let file = hlslsmith_hlsl::syntax::parse(&mut Sources::new("a.hlsl", plain.as_str()), &options).unwrap();
        mark_mutating_methods(&file, &plain, is_typed.then_some(&program)).unwrap().replace(MAIN, "")
    }
}
