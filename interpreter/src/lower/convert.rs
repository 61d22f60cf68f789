//! Conversions and constructors, which go over the flattened scalars of their operands.

use hlslsmith_hlsl::program::{Expr, ExprKind};
use hlslsmith_hlsl::source::Span;
use hlslsmith_hlsl::types::{Member, Scalar, Shape, Type};

use super::Lowerer;
use super::expr::lanes_of;
use crate::Undefined;
use crate::code::{Field, Lanes, Op, Slot};
use crate::number::{self, Unary};

/// A run of flattened scalars of one type, or one bit-field.
#[derive(Clone, Copy)]
pub(super) struct Leaf {
    pub start: Slot,
    pub count: u32,
    /// `None` for resources and logical pointers, which are only copied.
    pub scalar: Option<Scalar>,
    field: Option<Field>,
}

impl Lowerer<'_> {
    /// The flattened scalars of a `ty` that lies at `start`.
    pub(super) fn leaves(&self, ty: Type, start: Slot) -> Vec<Leaf> {
        let mut leaves = Vec::new();
        self.collect_leaves(ty, start, &mut leaves);
        leaves
    }

    fn collect_leaves(&self, ty: Type, start: Slot, leaves: &mut Vec<Leaf>) {
        match self.types.innermost(ty) {
            _ if self.size(ty) == 0 || self.failure.is_some() => {}
            inner @ Type::Struct(id) => {
                for start in (start..start + self.size(ty)).step_by(self.size(inner) as usize) {
                    for (member, offset) in self.types[id].members.iter().zip(&self.offsets[id.index()]) {
                        self.collect_member(member, start + offset, leaves);
                    }
                }
            }
            inner => {
                let is_number = inner.numeric().is_some() || matches!(inner, Type::DevicePointer(..));
                let (scalar, count) = (is_number.then(|| lanes_of(inner).0), self.size(ty));
                match leaves.last_mut() {
                    Some(last) if (last.start + last.count, last.scalar) == (start, scalar) && last.field.is_none() => {
                        last.count += count;
                    }
                    _ => leaves.push(Leaf { start, count, scalar, field: None }),
                }
            }
        }
    }

    fn collect_member(&self, member: &Member, start: Slot, leaves: &mut Vec<Leaf>) {
        let word = member.bit_fields.iter().fold(0, |all, field| all | field.bits.mask());
        if word == 0 {
            self.collect_leaves(member.ty, start, leaves);
        }
        for field in &member.bit_fields {
            let scalar = lanes_of(field.ty).0;
            let field = Some(Field { bits: field.bits, scalar, word });
            leaves.push(Leaf { start, count: 1, scalar: Some(scalar), field });
        }
    }

    /// A float literal takes the type that it is converted to at compile time, by rounding to the nearest.
    fn literal_as(&mut self, operand: &Expr, to: Type) -> Option<(Slot, Type)> {
        let (ExprKind::Constant(bits), (from, _), (to, _)) = (&operand.kind, operand.ty.numeric()?, to.numeric()?)
        else {
            return None;
        };
        (from.is_float() && to.is_float() && from != to).then(|| {
            self.observe(0, Type::Void, operand.span);
            (self.constant(number::fold_literal(from, to, *bits), operand.span), Type::scalar(to))
        })
    }

    pub(super) fn convert_expr(&mut self, operand: &Expr, to: Type, span: Span) -> Slot {
        let (src, from) = self.literal_as(operand, to).unwrap_or_else(|| (self.expr(operand), operand.ty));
        self.convert(src, from, to, span)
    }

    pub(super) fn convert(&mut self, src: Slot, from: Type, to: Type, span: Span) -> Slot {
        if let (Some((a, from)), Some((b, to))) = (from.numeric(), to.numeric()) {
            return self.convert_numeric(src, (a, from), (b, to), span);
        }
        match (from, to) {
            _ if from == to => src,
            (_, Type::Void) | (Type::DevicePointer(..), Type::DevicePointer(..)) => src,
            (Type::Numeric(..), Type::DevicePointer(..)) => {
                let (src, dst) = (self.convert(src, from, Type::scalar(Scalar::U64), span), self.allocate(1));
                self.emit(Op::FreshPointer { dst, src }, span);
                dst
            }
            _ => {
                let fills = from.numeric().is_some_and(|(_, shape)| shape.components() == 1);
                self.assemble(self.leaves(from, src), fills, to, span)
            }
        }
    }

    fn convert_numeric(&mut self, src: Slot, from: (Scalar, Shape), to: (Scalar, Shape), span: Span) -> Slot {
        let count = to.1.components();
        let src = match (from.1, to.1) {
            (shape, _) if shape.components() == 1 && count > 1 => {
                let dst = self.allocate(count);
                self.emit(Op::Copy { dst, src: Lanes::splat(src), count }, span);
                dst
            }
            (Shape::Matrix(all_rows, width), Shape::Matrix(rows, columns)) if rows <= all_rows && columns < width => {
                let (dst, width, columns) = (self.allocate(count), u32::from(width), u32::from(columns));
                (0..u32::from(rows)).for_each(|row| self.copy(dst + row * columns, src + row * width, columns, span));
                dst
            }
            _ => src,
        };
        if from.0 == to.0 { src } else { self.unary(Unary::Convert(to.0), from.0, src, count, span) }
    }

    pub(super) fn construct(&mut self, operands: &[Expr], ordered: bool, ty: Type, span: Span) -> Slot {
        let (group, mut leaves) = (self.fork(), Vec::with_capacity(operands.len()));
        for operand in operands {
            let (slot, from) = match self.literal_as(operand, self.types.innermost(ty)) {
                Some(literal) => literal,
                None if ordered => (self.sequenced(operand), operand.ty),
                None => (self.operand(operand), operand.ty),
            };
            self.collect_leaves(from, slot, &mut leaves);
        }
        self.join(group, span);
        self.assemble(leaves, false, ty, span)
    }

    /// Makes a `ty` from the leading scalars of `sources`; or with `fills`, from their one scalar.
    pub(super) fn assemble(&mut self, sources: Vec<Leaf>, fills: bool, ty: Type, span: Span) -> Slot {
        let dst = self.temporary(ty);
        let targets = self.leaves(ty, dst);
        self.other_work += sources.iter().chain(&targets).map(|leaf| leaf.count as usize).sum::<usize>() / 64;
        if targets.iter().any(|leaf| leaf.field.is_some()) {
            self.emit(Op::Clear { dst, count: self.size(ty) }, span);
        }
        let mut sources = sources.into_iter();
        let mut source = sources.next();
        for mut target in targets {
            while let (1.., Some(leaf), None) = (target.count, &mut source, &self.failure) {
                let count = if fills { target.count } else { target.count.min(leaf.count) };
                self.transfer(*leaf, fills, Leaf { count, ..target }, span);
                (target.start, target.count) = (target.start + count, target.count - count);
                if !fills {
                    (leaf.start, leaf.count) = (leaf.start + count, leaf.count - count);
                    source = source.filter(|leaf| leaf.count > 0).or_else(|| sources.next());
                }
            }
        }
        dst
    }

    fn transfer(&mut self, source: Leaf, fills: bool, target: Leaf, span: Span) {
        let (dst, count) = (target.start, target.count);
        let mut src = source.field.map_or(source.start, |field| self.load_field(source.start, field, span));
        match (source.scalar, target.scalar) {
            (from, to) if from == to => {}
            (Some(from), Some(to)) => {
                src = self.unary(Unary::Convert(to), from, src, if fills { 1 } else { count }, span)
            }
            _ => {
                let detail = "a number is no resource and no pointer".into();
                self.emit(Op::Unspecified { dst, count, kind: Undefined::Uninitialised.into(), detail }, span);
                return;
            }
        }
        match target.field {
            Some(field) => self.store_field(dst, field, src, span),
            None => drop(self.emit(Op::Copy { dst, src: Lanes { start: src, step: (!fills).into() }, count }, span)),
        }
    }
}
