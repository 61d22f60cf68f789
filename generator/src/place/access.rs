//! Loads and stores: how a place is written down, for each kind of root.

use hlslsmith_hlsl::features::Feature;
use hlslsmith_hlsl::layout::{Layout, Parts};
use hlslsmith_hlsl::syntax::ast::{BinaryOp, Expr, ExprKind, Literal, Path, Text};
use hlslsmith_hlsl::syntax::build;
use hlslsmith_hlsl::types::{Scalar, Shape};

use super::{Constness, HandleKind, Place, Root, Step, StepKind, Table};
use crate::expr::Value;
use crate::state::Generator;
use crate::types::{Num, Ty};

/// `base` and then `steps`, whether it is an l-value or not.
pub fn apply(base: Expr, steps: &[Step]) -> Expr {
    steps.iter().fold(base, |base, step| match &step.kind {
        StepKind::Field(_) => build::member(base, field_name(step)),
        StepKind::Index { expr, .. } => build::index(base, expr.clone()),
        StepKind::Named(parts, is_other) => build::member(base, swizzle(&step.from, parts, *is_other).as_str()),
    })
}

fn field_name(step: &Step) -> &str {
    &step.field().expect("the step is to a field").name
}

fn swizzle(from: &Ty, parts: &[u8], is_other: bool) -> Text {
    match from.num().map(|num| num.shape) {
        Some(Shape::Matrix(_, columns)) => {
            let (prefix, first) = if is_other { ("_", 1) } else { ("_m", 0) };
            parts.iter().map(|part| format!("{prefix}{}{}", first + part / columns, first + part % columns)).collect()
        }
        _ => {
            parts.iter().map(|&part| char::from(if is_other { b"rgba" } else { b"xyzw" }[usize::from(part)])).collect()
        }
    }
}

fn index_of(step: &Step) -> Expr {
    match &step.kind {
        StepKind::Index { expr, .. } => expr.clone(),
        _ => unreachable!("the steps into a resource are subscripts"),
    }
}

impl Place {
    /// The resource, pointer or address that the place lies behind.
    pub fn handle(&self) -> Expr {
        let handle = self.view.handle().expect("the place lies behind a handle");
        let entry = || apply(handle.expr.clone(), &self.steps[..1]);
        match &handle.table {
            None => handle.expr.clone(),
            Some(Table::Elements) => entry(),
            Some(Table::Members(name)) => build::member(entry(), name.as_str()),
            Some(Table::Addresses) => build::call(handle.ty.path.clone(), vec![entry()]),
        }
    }

    /// Of a texel: a `uint` or a vector of them.
    pub fn coordinate(&self) -> Expr {
        let axes = &self.steps[self.view.table_steps()..self.view.least_steps()];
        match axes {
            [only] => index_of(only),
            _ => build::call(format!("uint{}", axes.len()).as_str(), axes.iter().rev().map(index_of).collect()),
        }
    }

    /// The `uint` offset in a byte-address buffer at which the first `steps` arrive.
    pub fn byte_offset(&self, steps: usize) -> Expr {
        let first = self.view.table_steps();
        let mut layout = self.view.handle().and_then(|handle| handle.layout.as_deref()).expect("bytes have a layout");
        let (mut constant, mut computed) = (0, None);
        for (depth, step) in self.steps[..steps].iter().enumerate().skip(first) {
            let stride = match &layout.parts {
                _ if depth == first => word_stride(layout),
                Parts::Array { element, stride } => {
                    layout = element;
                    *stride
                }
                _ => step.from.facts().alignment,
            };
            match &step.kind {
                StepKind::Field(_) => {
                    let (offset, inner) = step.field_in(layout);
                    (constant, layout) = (constant + offset, inner);
                }
                StepKind::Named(parts, _) => constant += u32::from(parts[0]) * stride,
                StepKind::Index { expr: Expr { kind: ExprKind::Literal(Literal::Int { value, .. }), .. }, .. } => {
                    constant += *value as u32 * stride;
                }
                StepKind::Index { expr, .. } => {
                    let term = build::binary(BinaryOp::Multiply, expr.clone(), build::uint(stride));
                    computed = Some(sum(computed, term));
                }
            }
        }
        match computed {
            Some(offset) if constant == 0 => offset,
            _ => sum(computed, build::uint(constant)),
        }
    }
}

/// How far apart the elements of a byte-address buffer are kept, so that no two share a word.
pub fn word_stride(element: &Layout) -> u32 {
    element.size.next_multiple_of(element.alignment.max(4))
}

fn sum(left: Option<Expr>, right: Expr) -> Expr {
    match left {
        Some(left) => build::binary(BinaryOp::Add, left, right),
        None => right,
    }
}

impl Generator {
    /// The place as an l-value, after its first `steps`.
    pub fn spell_prefix(&mut self, place: &Place, steps: usize) -> Expr {
        self.frame.reads |= place.objects();
        let (view, steps) = (&place.view, &place.steps[..steps]);
        match &view.root {
            Root::Variable(name) => apply(name.clone(), steps),
            Root::This => match steps.split_first() {
                Some((first, rest)) if self.dice.chance(70) => apply(build::name(field_name(first)), rest),
                _ => apply(ExprKind::This.into(), steps),
            },
            Root::Handle(handle) => {
                let base = match handle.kind {
                    HandleKind::Device => build::method_call(place.handle(), "Get", Vec::new()),
                    HandleKind::ConstantBuffer => place.handle(),
                    _ => build::index(place.handle(), place.coordinate()),
                };
                apply(base, &steps[view.least_steps()..])
            }
        }
    }

    pub fn lvalue(&mut self, place: &Place) -> Expr {
        self.spell_prefix(place, place.steps.len())
    }

    /// The place as an l-value that is about to be stored to.
    pub fn target(&mut self, place: &Place) -> Expr {
        self.frame.writes |= place.view.object;
        self.lvalue(place)
    }

    /// What the place holds, by any route that leads there.
    pub fn load(&mut self, place: &Place) -> Expr {
        self.note_read(place);
        self.frame.reads |= place.objects();
        let least = place.view.least_steps();
        match place.view.kind() {
            Some(HandleKind::Bytes) => self.load_bytes(place),
            Some(HandleKind::Address) => {
                let call = raw_access("vk::RawBufferLoad", place.type_after(least), vec![place.handle()]);
                apply(call, &place.steps[least..])
            }
            Some(kind @ (HandleKind::Structured | HandleKind::Typed))
                if place.view.constness != Constness::Mutable
                    && (kind == HandleKind::Typed || self.has(Feature::BufferLoad))
                    && self.wants(Feature::AggregateCopy, 25) =>
            {
                apply(build::method_call(place.handle(), "Load", vec![place.coordinate()]), &place.steps[least..])
            }
            _ => self.load_through_pointer(place).unwrap_or_else(|| self.lvalue(place)),
        }
    }

    /// A number or an enum, as a number of just its type.
    pub fn load_number(&mut self, place: &Place) -> Value {
        let num = place.ty.leaf().expect("the place holds a number");
        let expr = self.load(place);
        // A narrow bit-field would be promoted to `int`.
        let needs_cast = place.is_bit_field() || place.ty.num().is_none();
        Value { expr: if needs_cast { build::cast(Ty::Num(num).name(), expr) } else { expr }, num }
    }

    /// The expression that stores `value`.
    pub fn store(&mut self, place: &Place, value: Expr) -> Expr {
        self.frame.reads |= place.objects();
        self.frame.writes |= place.view.object;
        match place.view.kind() {
            Some(HandleKind::Bytes) => {
                let method = self.bytes_method("Store", &place.ty);
                build::method_call(place.handle(), method, vec![place.byte_offset(place.steps.len()), value])
            }
            Some(HandleKind::Address) => raw_access("vk::RawBufferStore", &place.ty, vec![place.handle(), value]),
            _ => match self.store_through_pointer(place, value) {
                Ok(store) => store,
                Err(value) => build::assign(self.lvalue(place), value),
            },
        }
    }

    /// Some of the steps go into the offset, and the rest into the value that was loaded.
    fn load_bytes(&mut self, place: &Place) -> Expr {
        let has_offset = |step: &&Step| match &step.kind {
            _ if step.from.num().is_some_and(Num::is_matrix) => false,
            StepKind::Field(_) => step.field().is_some_and(|field| field.bits.is_none()),
            StepKind::Index { .. } => true,
            StepKind::Named(parts, _) => parts.len() == 1,
        };
        let most = place.steps.iter().take_while(has_offset).count() as u32;
        let steps = self.dice.between(place.view.least_steps() as u32, most) as usize;
        let method = self.bytes_method("Load", place.type_after(steps));
        apply(build::method_call(place.handle(), method, vec![place.byte_offset(steps)]), &place.steps[steps..])
    }

    fn bytes_method(&mut self, verb: &str, ty: &Ty) -> Path {
        match ty.num().filter(|num| num.scalar == Scalar::U32 && !self.wants(Feature::TemplatedLoad, 30)) {
            Some(Num { shape: Shape::Scalar, .. }) => verb.into(),
            Some(Num { shape: Shape::Vector(length @ 2..), .. }) => format!("{verb}{length}").as_str().into(),
            _ => build::template(verb, vec![ty.argument()]),
        }
    }
}

fn raw_access(function: &str, ty: &Ty, mut arguments: Vec<Expr>) -> Expr {
    let alignment = ty.facts().alignment;
    if alignment != 4 {
        arguments.push(build::int(alignment.into()));
    }
    build::call(build::template(function, vec![ty.argument()]), arguments)
}
