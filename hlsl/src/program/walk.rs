//! Visits every expression of a program.

use super::{Argument, Expr, ExprKind, Operand, Place, PlaceKind, Stmt};

impl Stmt {
    /// Calls `visit` on each expression in it, the outer before the inner.
    pub fn walk<'p>(&'p self, visit: &mut impl FnMut(&'p Expr)) {
        match self {
            Stmt::Declare(_, value) | Stmt::Return(value, _) => value.iter().for_each(|value| value.walk(visit)),
            Stmt::Eval(expr) => expr.walk(visit),
            Stmt::If { condition, then, otherwise } => {
                condition.walk(visit);
                then.iter().chain(otherwise).for_each(|stmt| stmt.walk(visit));
            }
            Stmt::Loop { condition, body, step, .. } => {
                condition.iter().chain(step).for_each(|expr| expr.walk(visit));
                body.iter().for_each(|stmt| stmt.walk(visit));
            }
            Stmt::Switch { selector, cases } => {
                selector.walk(visit);
                cases.iter().flat_map(|case| &case.body).for_each(|stmt| stmt.walk(visit));
            }
            Stmt::Break | Stmt::Continue | Stmt::Discard(_) | Stmt::Expire(_) => {}
        }
    }
}

impl Expr {
    pub fn walk<'p>(&'p self, visit: &mut impl FnMut(&'p Expr)) {
        visit(self);
        match &self.kind {
            ExprKind::Constant(_) | ExprKind::Barrier(_) => {}
            ExprKind::Load(place) | ExprKind::AddressOf(place) => place.walk(visit),
            ExprKind::Descriptor(_, index) => index.iter().for_each(|index| index.walk(visit)),
            ExprKind::Unary(_, operand) | ExprKind::Convert(operand) | ExprKind::Size(operand) => operand.walk(visit),
            ExprKind::Binary(_, left, right) | ExprKind::Sequence(left, right) => {
                [left, right].into_iter().for_each(|operand| operand.walk(visit));
            }
            ExprKind::Conditional(condition, then, otherwise) => {
                [condition, then, otherwise].into_iter().for_each(|operand| operand.walk(visit));
            }
            ExprKind::Construct { operands, .. } | ExprKind::Intrinsic(_, operands) => {
                operands.iter().for_each(|operand| operand.walk(visit));
            }
            ExprKind::Assign(place, operand) | ExprKind::Update { place, operand, .. } => {
                place.walk(visit);
                operand.walk(visit);
            }
            ExprKind::Call { this, arguments, .. } => {
                this.iter().for_each(|place| place.walk(visit));
                arguments.iter().for_each(|argument| argument.walk(visit));
            }
            ExprKind::Unrun(arguments) => arguments.iter().for_each(|argument| argument.walk(visit)),
            ExprKind::Atomic(atomic) => {
                atomic.place.walk(visit);
                atomic.value.iter().chain(&atomic.comparand).for_each(|operand| operand.walk(visit));
            }
            ExprKind::Instruction(instruction) => {
                for operand in &instruction.operands {
                    if let Operand::Value(value) = operand {
                        value.walk(visit);
                    }
                }
            }
        }
    }
}

impl Argument {
    fn walk<'p>(&'p self, visit: &mut impl FnMut(&'p Expr)) {
        match self {
            Argument::Value(value) => value.walk(visit),
            Argument::Place(place) => place.walk(visit),
        }
    }
}

impl Place {
    fn walk<'p>(&'p self, visit: &mut impl FnMut(&'p Expr)) {
        match &self.kind {
            PlaceKind::Local(_) | PlaceKind::Global(_) | PlaceKind::This => {}
            PlaceKind::Temporary(value) | PlaceKind::Deref(value) | PlaceKind::Constants(value) => value.walk(visit),
            PlaceKind::Member(base, _) | PlaceKind::BitField(base, _) | PlaceKind::Swizzle(base, _) => base.walk(visit),
            PlaceKind::Index(base, index) => {
                base.walk(visit);
                index.walk(visit);
            }
            PlaceKind::Element { buffer, index }
            | PlaceKind::Bytes { buffer, offset: index }
            | PlaceKind::Texel { image: buffer, coordinate: index } => {
                buffer.walk(visit);
                index.walk(visit);
            }
        }
    }
}
