//! The facts of a typed program: what each node does, to what sort of type, and beside what.

use std::mem::discriminant;

use hlslsmith_hlsl::program::{Argument, Expr, ExprKind, Place, PlaceKind, Program, Slot, Stmt};
use hlslsmith_hlsl::syntax::{Token, TokenKind};
use hlslsmith_hlsl::types::{Resource, Shape, Type, Types};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Fact, fact};

pub(super) fn describe(program: &Program, tokens: &[Token], facts: &mut FxHashSet<Fact>) {
    let mut describer = Describer { program, callees: callees(tokens), aspects: FxHashMap::default(), facts };
    describer.declarations();
    for function in program.functions.values() {
        describer.block(fact("function"), &function.body);
        function.body.iter().for_each(|stmt| stmt.walk(&mut |expr| describer.expr(expr)));
    }
}

/// The name before each pair of parentheses, by where they end. The program has lost the names of most intrinsics.
fn callees<'t>(tokens: &[Token<'t>]) -> FxHashMap<u32, &'t str> {
    let (mut open, mut callees) = (Vec::new(), FxHashMap::default());
    for (before, token) in tokens.iter().zip(tokens.iter().skip(1)) {
        match token.text {
            "(" => open.push((before.kind == TokenKind::Name).then_some(before.text)),
            ")" => callees.extend(open.pop().flatten().map(|name| (token.span.end, name))),
            _ => {}
        }
    }
    callees
}

/// What sort of type it is, and then what else may matter of it: its scalars, and the sorts of type inside it.
fn aspects(types: &Types, ty: Type) -> Vec<Fact> {
    let inside = |inner: Type| aspects(types, inner).into_iter().map(|aspect| aspect | 1);
    let sort = match ty {
        Type::Numeric(_, Shape::Vector(1) | Shape::Matrix(1, 1)) => fact("single"),
        Type::Numeric(_, Shape::Matrix(1, _) | Shape::Matrix(_, 1)) => fact("thin matrix"),
        Type::Numeric(_, shape) => fact(("numeric", discriminant(&shape))),
        Type::Resource(Resource::Object { class, .. }) => fact(class),
        Type::Resource(resource) => fact(("resource", discriminant(&resource))),
        _ => fact(discriminant(&ty)),
    };
    let mut all = vec![sort & !1];
    match ty {
        Type::Numeric(scalar, _) => {
            let kind = (scalar.is_float(), scalar.is_integer());
            all.extend([fact(kind), fact(scalar.bytes()), fact((sort, kind)), fact(scalar)].map(|it| it & !1));
        }
        Type::Array(element, _) => all.extend(inside(types[element])),
        Type::Struct(id) => {
            all.extend(types[id].members.is_empty().then(|| fact("empty") & !1));
            for member in &types[id].members {
                let traits =
                    (member.is_base, member.bit_fields.is_empty(), member.offset.is_some(), member.orientation);
                all.extend(inside(member.ty).chain([fact(traits) & !1]));
            }
        }
        Type::Resource(Resource::Constant(id)) => all.extend(inside(Type::Struct(id))),
        Type::Resource(Resource::Structured { element, .. } | Resource::Object { element, .. }) => {
            all.extend(inside(types[element]))
        }
        _ => {}
    }
    all[1..].sort_unstable();
    all.dedup();
    all
}

struct Describer<'a> {
    program: &'a Program,
    callees: FxHashMap<u32, &'a str>,
    aspects: FxHashMap<Type, Vec<Fact>>,
    facts: &'a mut FxHashSet<Fact>,
}

impl Describer<'_> {
    /// Notes `role`, and that it is played by a value of this type.
    fn typed(&mut self, role: Fact, ty: Type) {
        let aspects = self.aspects.entry(ty).or_insert_with(|| aspects(&self.program.types, ty));
        self.facts.extend(aspects.iter().map(|aspect| fact((role, aspect))).chain([role]));
    }

    fn declarations(&mut self) {
        let program = self.program;
        program.globals.values().for_each(|global| self.typed(fact(("global", global.space)), global.ty));
        for descriptor in program.descriptors.values() {
            let role = fact(("descriptor", discriminant(&descriptor.resource), discriminant(&descriptor.count)));
            self.typed(role, Type::Resource(descriptor.resource));
        }
        for port in program.entry_points.iter().flat_map(|entry| &entry.ports) {
            let name = matches!(port.slot, Slot::BuiltIn(_)).then(|| port.semantic.trim_end_matches(char::is_numeric));
            self.facts.insert(fact((discriminant(&port.point), name)));
        }
        for function in program.functions.values() {
            let is_entry = program.entry_points.iter().any(|entry| entry.name == function.name);
            self.typed(fact(("result", is_entry)), function.result);
            function.this.into_iter().for_each(|(ty, space)| self.typed(fact(("this", space)), ty));
            function.locals.values().for_each(|local| self.typed(fact("local"), local.ty));
            for parameter in &function.parameters {
                self.typed(fact(("parameter", is_entry, parameter.direction)), function.locals[parameter.local].ty);
            }
        }
    }

    fn block(&mut self, parent: Fact, body: &[Stmt]) {
        for stmt in body {
            let own = fact(("statement", discriminant(stmt)));
            self.facts.insert(fact((parent, own)));
            match stmt {
                Stmt::If { then, otherwise, .. } => [then, otherwise].into_iter().for_each(|arm| self.block(own, arm)),
                Stmt::Loop { body, .. } => self.block(own, body),
                Stmt::Switch { cases, .. } => cases.iter().for_each(|case| self.block(own, &case.body)),
                _ => {}
            }
        }
    }

    fn label(&self, expr: &Expr) -> Fact {
        let kind = discriminant(&expr.kind);
        match &expr.kind {
            ExprKind::Load(place) => step(place),
            ExprKind::Instruction(instruction) => fact((kind, instruction.opcode)),
            ExprKind::Construct { ordered, .. } => fact((kind, ordered)),
            ExprKind::Unary(op, _) => fact((kind, op)),
            ExprKind::Binary(op, ..) | ExprKind::Update { op, .. } => fact((kind, op)),
            ExprKind::Intrinsic(..) | ExprKind::Unrun(_) | ExprKind::Atomic(_) | ExprKind::Size(_) => {
                fact((kind, self.callees.get(&expr.span.end)))
            }
            _ => fact(kind),
        }
    }

    fn expr(&mut self, expr: &Expr) {
        let label = self.label(expr);
        self.typed(label, expr.ty);
        match &expr.kind {
            ExprKind::Load(place) => self.place(fact("load"), place),
            ExprKind::AddressOf(place) => self.place(label, place),
            ExprKind::Assign(place, value) | ExprKind::Update { place, operand: value, .. } => {
                self.place(fact("store"), place);
                self.place(fact(discriminant(&expr.kind)), place);
                self.operand(label, value);
            }
            ExprKind::Unary(_, value) | ExprKind::Convert(value) | ExprKind::Size(value) => self.operand(label, value),
            ExprKind::Binary(_, left, right) | ExprKind::Conditional(_, left, right) => {
                [left, right].into_iter().for_each(|value| self.operand(label, value))
            }
            ExprKind::Construct { operands, .. } | ExprKind::Intrinsic(_, operands) => {
                operands.iter().for_each(|value| self.operand(label, value))
            }
            ExprKind::Call { this, arguments, .. } => {
                this.iter().for_each(|object| self.place(fact("object"), object));
                self.arguments(label, arguments);
            }
            ExprKind::Unrun(arguments) => self.arguments(label, arguments),
            ExprKind::Atomic(atomic) => self.place(fact("atomic"), &atomic.place),
            _ => {}
        }
    }

    fn arguments(&mut self, callee: Fact, arguments: &[Argument]) {
        for argument in arguments {
            match argument {
                Argument::Value(value) => self.operand(callee, value),
                Argument::Place(place) => self.place(callee, place),
            }
        }
    }

    fn operand(&mut self, parent: Fact, value: &Expr) {
        self.typed(fact((parent, "operand")), value.ty);
        self.facts.insert(fact((parent, self.label(value))));
    }

    fn place(&mut self, usage: Fact, mut place: &Place) {
        self.typed(fact((usage, place.space)), place.ty);
        self.typed(fact((usage, step(place))), place.ty);
        while let PlaceKind::Member(base, _)
        | PlaceKind::BitField(base, _)
        | PlaceKind::Index(base, _)
        | PlaceKind::Swizzle(base, _) = &place.kind
        {
            let own = step(place);
            self.facts.extend([fact((usage, own, step(base))), fact((usage, own, place.space))]);
            self.typed(fact((own, "of", place.space)), base.ty);
            place = base;
        }
        if let PlaceKind::Temporary(value) | PlaceKind::Deref(value) = &place.kind {
            self.operand(step(place), value);
        }
    }
}

fn step(place: &Place) -> Fact {
    let is_computed = matches!(&place.kind, PlaceKind::Index(_, index) if !matches!(index.kind, ExprKind::Constant(_)));
    fact(("place", discriminant(&place.kind), is_computed))
}
