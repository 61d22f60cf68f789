//! Expressions, and the checks on operands that are unsequenced.

use hlslsmith_hlsl::program::{
    self, Barrier, BinaryOp, DescriptorId, Expr, ExprKind, Intrinsic, Place, PlaceKind, UnaryOp,
};
use hlslsmith_hlsl::source::Span;
use hlslsmith_hlsl::types::{Scalar, Shape, Type};

use super::Lowerer;
use super::place::Location;
use crate::code::{Atomic, Lanes, Op, Scope, Slot};
use crate::number::{Binary, Unary};

/// An open group of unsequenced operands.
pub(super) struct Unsequenced {
    first: usize,
    writes: u32,
}

/// The scalar and the number of components of a numeric type. A device pointer is its address.
pub(super) fn lanes_of(ty: Type) -> (Scalar, u32) {
    let (scalar, shape) = ty.numeric().unwrap_or((Scalar::U64, Shape::Scalar));
    (scalar, shape.components())
}

impl Lowerer<'_> {
    pub(super) fn expr(&mut self, expr: &Expr) -> Slot {
        if self.failure.is_some() {
            return 0;
        }
        let slot = self.value(expr);
        self.observe(slot, expr.ty, expr.span);
        slot
    }

    /// Only the operators at the top of the expression count: a compiler need not follow `precise` into anything else.
    pub(super) fn precisely(&mut self, is_precise: bool, expr: &Expr) -> Slot {
        self.is_precise = is_precise;
        self.expr(expr)
    }

    /// An expression after which there is a sequence point.
    pub(super) fn sequenced(&mut self, expr: &Expr) -> Slot {
        let pending = self.pending.len();
        let slot = self.expr(expr);
        self.pending.truncate(pending);
        slot
    }

    pub(super) fn observe(&mut self, src: Slot, ty: Type, span: Span) {
        if !self.observes {
            return;
        }
        let mut recent = self.code.ops.iter().zip(&self.code.spans).rev().take_while(|(_, known)| **known == span);
        if !recent.any(|(op, _)| matches!(op, Op::Observe { .. })) {
            self.emit(Op::Observe { src, ty, count: self.size(ty) }, span);
        }
    }

    fn value(&mut self, expr: &Expr) -> Slot {
        let (ty, span, is_precise) = (expr.ty, expr.span, std::mem::take(&mut self.is_precise));
        match &expr.kind {
            ExprKind::Constant(bits) => self.constant(*bits, span),
            ExprKind::Load(place) => {
                let location = self.place(place);
                self.load(&location)
            }
            ExprKind::Descriptor(id, index) => self.descriptor(*id, index.as_deref(), span),
            ExprKind::Unary(op, operand) => {
                let (src, (scalar, count)) = (self.expr(operand), lanes_of(ty));
                let op = if *op == UnaryOp::Negate { Unary::Negate } else { Unary::Complement };
                self.unary(op, scalar, src, count, span)
            }
            ExprKind::Binary(op, left, right) => {
                let group = self.fork();
                let [a, b] = [left, right].map(|operand| {
                    self.next_operand();
                    self.precisely(is_precise, operand)
                });
                self.join(group, span);
                let (scalar, count) = lanes_of(left.ty);
                let rounds_once = is_precise && matches!(op, BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply);
                self.binary(
                    if rounds_once { Binary::Precise(*op) } else { Binary::Operator(*op) },
                    scalar,
                    (Lanes::each(a), Lanes::each(b)),
                    count,
                    span,
                )
            }
            ExprKind::Conditional(condition, then, otherwise) => self.conditional(condition, then, otherwise, span),
            ExprKind::Sequence(first, second) => {
                self.sequenced(first);
                self.expr(second)
            }
            ExprKind::Convert(operand) => self.convert_expr(operand, ty, span),
            ExprKind::Construct { operands, ordered } => self.construct(operands, *ordered, ty, span),
            ExprKind::Assign(place, value) => self.assign(place, value, span),
            ExprKind::Update { op, place, operand, yields_old } => self.update(*op, place, operand, *yields_old, span),
            ExprKind::Call { function, this, arguments } => self.call(*function, this.as_deref(), arguments, span),
            ExprKind::Intrinsic(intrinsic, operands) => self.intrinsic(*intrinsic, operands, ty, span),
            ExprKind::Atomic(atomic) => self.atomic(atomic, false, span),
            ExprKind::Barrier(barrier) => self.barrier(*barrier, span),
            ExprKind::AddressOf(place) => self.address_of(place, span),
            ExprKind::Size(resource) => {
                let (resource, dst) = (self.expr(resource), self.temporary(ty));
                self.emit(Op::Size { dst, resource, count: self.size(ty) }, span);
                dst
            }
            ExprKind::Unrun(_) => self.unsupported(ty, span, "an entry of a heap that is given no type"),
            ExprKind::Instruction(instruction) => self.instruction(instruction, ty, span),
        }
    }

    pub(super) fn copy(&mut self, dst: Slot, src: Slot, count: u32, span: Span) {
        if count > 0 {
            self.emit(Op::Copy { dst, src: Lanes::each(src), count }, span);
        }
    }

    pub(super) fn unary(&mut self, op: Unary, scalar: Scalar, src: Slot, count: u32, span: Span) -> Slot {
        let dst = self.allocate(count);
        self.emit(Op::Unary { op, scalar, dst, src, count }, span);
        dst
    }

    pub(super) fn binary(&mut self, op: Binary, scalar: Scalar, sides: (Lanes, Lanes), count: u32, span: Span) -> Slot {
        let dst = self.allocate(count);
        self.emit(Op::Binary { op, scalar, dst, left: sides.0, right: sides.1, count }, span);
        dst
    }

    pub(super) fn barrier(&mut self, barrier: Barrier, span: Span) -> Slot {
        self.code.waits |= barrier.sync;
        self.effects.waits += u32::from(barrier.sync);
        self.emit(Op::Barrier(barrier), span);
        0
    }

    pub(super) fn fork(&self) -> Unsequenced {
        Unsequenced { first: self.operands.len(), writes: self.effects.writes }
    }

    /// Starts the next operand of the innermost open group.
    pub(super) fn next_operand(&mut self) {
        self.operands.push((self.code.ops.len(), self.effects.accesses));
    }

    pub(super) fn operand(&mut self, expr: &Expr) -> Slot {
        self.next_operand();
        self.expr(expr)
    }

    /// Closes a group. Only if one operand may write and another touches memory is there anything to check.
    pub(super) fn join(&mut self, group: Unsequenced, span: Span) {
        if self.effects.writes != group.writes {
            let (mut accesses, mut starts) = (self.effects.accesses, Vec::new());
            for &(start, before) in self.operands[group.first..].iter().rev() {
                starts.extend((std::mem::replace(&mut accesses, before) != before).then_some(start));
            }
            if let [_, .., first] = starts[..] {
                // No jump crosses the start of an operand, so inserting there keeps them all right.
                for start in starts {
                    let op = if start == first { Op::Fork { frame: self.frame.start } } else { Op::Next };
                    self.code.ops.insert(start, op);
                    self.code.spans.insert(start, span);
                }
                self.emit(Op::Join, span);
            }
        }
        self.operands.truncate(group.first);
    }

    pub(super) fn unsequenced<'e>(&mut self, operands: impl IntoIterator<Item = &'e Expr>, span: Span) -> Vec<Slot> {
        let group = self.fork();
        let slots = operands.into_iter().map(|operand| self.operand(operand)).collect();
        self.join(group, span);
        slots
    }

    fn descriptor(&mut self, id: DescriptorId, index: Option<&Expr>, span: Span) -> Slot {
        let (first, count) = self.map.descriptors[id.index()];
        let Some(index) = index else { return self.constant(first.into(), span) };
        let (slot, dst) = (self.expr(index), self.allocate(1));
        if !matches!(index.kind, ExprKind::Constant(_)) && !is_marked_non_uniform(index) {
            self.emit(Op::Uniform(slot), index.span);
        }
        self.emit(Op::Descriptor { dst, first, count, index: slot }, span);
        dst
    }

    fn conditional(&mut self, condition: &Expr, then: &Expr, otherwise: &Expr, span: Span) -> Slot {
        let (dst, count) = (self.temporary(then.ty), self.size(then.ty));
        let skip = self.jump_unless(condition);
        let src = self.sequenced(then);
        self.copy(dst, src, count, span);
        let end = self.emit(Op::Jump(0), span);
        self.land(skip);
        let src = self.sequenced(otherwise);
        self.copy(dst, src, count, span);
        self.land(end);
        dst
    }

    fn assign(&mut self, place: &Place, value: &Expr, span: Span) -> Slot {
        let (group, pending) = (self.fork(), self.pending.len());
        self.next_operand();
        let location = self.place(place);
        self.next_operand();
        let is_precise = matches!(place.kind, PlaceKind::Local(id) if self.function.locals[id].is_precise);
        let src = self.precisely(is_precise, value);
        self.join(group, span);
        self.store_last(&location, src, pending, span)
    }

    fn update(&mut self, op: BinaryOp, place: &Place, operand: &Expr, yields_old: bool, span: Span) -> Slot {
        let (group, pending) = (self.fork(), self.pending.len());
        self.next_operand();
        let location = self.place(place);
        let old = self.load(&location);
        let right = self.operand(operand);
        self.join(group, span);
        let left = self.convert(old, place.ty, operand.ty, span);
        let (scalar, count) = lanes_of(operand.ty);
        let result = self.binary(Binary::Operator(op), scalar, (Lanes::each(left), Lanes::each(right)), count, span);
        let result = self.convert(result, operand.ty, place.ty, span);
        let new = self.store_last(&location, result, pending, span);
        if !yields_old {
            return new;
        }
        let reference = self.reference(&location);
        self.pending.push(reference);
        old
    }

    /// The store of an assignment, which comes after its operands' values but not after their postfix increments.
    fn store_last(&mut self, location: &Location, src: Slot, pending: usize, span: Span) -> Slot {
        for index in pending..self.pending.len() {
            if self.failure.is_some() {
                break;
            }
            let pair = [self.pending[index].clone(), self.reference(location)];
            self.emit(Op::Distinct(Box::new(pair)), span);
        }
        self.store(location, src)
    }

    pub(super) fn atomic(&mut self, atomic: &program::Atomic, is_blind: bool, span: Span) -> Slot {
        let group = self.fork();
        self.next_operand();
        let location = self.place(&atomic.place);
        let comparand = atomic.comparand.as_ref().map_or(0, |comparand| self.operand(comparand));
        let value = atomic.value.as_ref().map_or(0, |value| self.operand(value));
        self.join(group, span);
        let scope = match atomic.ordering.and_then(|(scope, _)| spirv::Scope::from_u32(scope)) {
            Some(spirv::Scope::Workgroup) => Scope::Group,
            // Which threads share a subgroup is the driver's choice.
            Some(spirv::Scope::Subgroup | spirv::Scope::Invocation) => Scope::Thread,
            _ => Scope::Device,
        };
        self.effects.accesses += 1;
        if atomic.op != program::AtomicOp::Load {
            self.before_store(&location);
        }
        let (place, dst, scalar) = (self.reference(&location), self.allocate(1), lanes_of(atomic.place.ty).0);
        let atomic = Atomic { op: atomic.op, scalar, place, value, comparand, dst, is_blind, scope };
        self.emit(Op::Atomic(Box::new(atomic)), span);
        dst
    }
}

fn is_marked_non_uniform(index: &Expr) -> bool {
    match &index.kind {
        ExprKind::Intrinsic(Intrinsic::NonUniform, _) => true,
        ExprKind::Convert(operand) => is_marked_non_uniform(operand),
        ExprKind::Binary(_, left, right) => is_marked_non_uniform(left) || is_marked_non_uniform(right),
        _ => false,
    }
}
