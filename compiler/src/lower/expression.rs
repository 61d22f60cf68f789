//! Expressions. Each gives a value of its type's plain form.

use hlslsmith_hlsl::diagnostic::Code;
use hlslsmith_hlsl::program::{BinaryOp, Expr, ExprKind, Intrinsic, Place};
use hlslsmith_hlsl::types::Type;

use super::Lowerer;
use crate::ir::{Constant, Statement, Value};

impl Lowerer<'_> {
    pub(super) fn value(&mut self, expr: &Expr) -> Value {
        if self.has_failed() {
            let ty = self.plain(expr.ty);
            return self.module.undefined(ty);
        }
        let outer = std::mem::replace(&mut self.span, expr.span);
        let value = self.evaluate(expr);
        self.span = outer;
        value
    }

    fn evaluate(&mut self, expr: &Expr) -> Value {
        match &expr.kind {
            ExprKind::Constant(bits) => {
                let ty = self.plain(expr.ty);
                self.module.values.intern(ty, Constant::Scalar(*bits))
            }
            ExprKind::Load(place) if let Some(location) = self.alias(place) => self.handle(&location, expr.ty),
            ExprKind::Load(place) => {
                let lvalue = self.lvalue(place);
                self.get(&lvalue)
            }
            ExprKind::Descriptor(..) | ExprKind::AddressOf(_) | ExprKind::Intrinsic(Intrinsic::Counter, _) => {
                match (self.referent(expr), expr.ty) {
                    (location, Type::DevicePointer(target, _)) => self.device_address(&location, target),
                    (location, ty) => self.handle(&location, ty),
                }
            }
            ExprKind::Unary(op, operand) => {
                let operand = self.value(operand);
                self.unary(*op, operand, expr.ty)
            }
            ExprKind::Binary(op, left, right) => {
                let operands = [self.value(left), self.value(right)];
                self.binary(*op, operands, expr.ty)
            }
            ExprKind::Conditional(condition, then, otherwise) => {
                self.conditional(condition, [then, otherwise], expr.ty)
            }
            ExprKind::Sequence(first, second) => {
                self.value(first);
                self.value(second)
            }
            ExprKind::Convert(operand) => {
                let value = self.value(operand);
                self.convert(value, operand.ty, expr.ty)
            }
            ExprKind::Construct { operands, .. } => {
                let pieces: Vec<_> = operands.iter().map(|operand| (self.value(operand), operand.ty)).collect();
                self.assemble(&pieces, expr.ty)
            }
            ExprKind::Assign(place, value) => {
                let (value, lvalue) = (self.value(value), self.lvalue(place));
                self.set(&lvalue, value)
            }
            ExprKind::Update { op, place, operand, yields_old } => self.update(*op, place, operand, *yields_old),
            ExprKind::Call { function, this, arguments } => self.call(*function, this.as_deref(), arguments),
            ExprKind::Intrinsic(Intrinsic::Texture(op), operands) => self.texture_method(*op, operands, expr.ty),

            ExprKind::Intrinsic(intrinsic, operands) => self.intrinsic(*intrinsic, operands, expr.ty),
            ExprKind::Atomic(atomic) => self.atomic(atomic),
            ExprKind::Barrier(barrier) => self.barrier(*barrier),
            ExprKind::Size(resource) => self.size(resource, expr.ty),
            ExprKind::Unrun(_) => {
                self.fail(Code::Unsupported, "an entry of a heap must be converted to a resource at once");
                let ty = self.plain(expr.ty);
                self.module.undefined(ty)
            }
            ExprKind::Instruction(instruction) => self.inline_instruction(instruction, expr.ty),
        }
    }

    fn conditional(&mut self, condition: &Expr, arms: [&Expr; 2], ty: Type) -> Value {
        let (condition, slot) = (self.value(condition), self.slot(ty));
        let [then, otherwise] = arms.map(|arm| {
            self.nested(|this| {
                let value = this.value(arm);
                this.fill(&slot, value);
            })
        });
        self.push(Statement::If { condition, then, otherwise });
        self.drain(slot)
    }

    fn update(&mut self, op: BinaryOp, place: &Place, operand: &Expr, yields_old: bool) -> Value {
        let (right, lvalue) = (self.value(operand), self.lvalue(place));
        let old = self.get(&lvalue);
        let left = self.convert(old, place.ty, operand.ty);
        let result = self.binary(op, [left, right], operand.ty);
        let new = self.convert(result, operand.ty, place.ty);
        let stored = self.set(&lvalue, new);
        if yields_old { old } else { stored }
    }
}
