//! Integer constant expressions: array sizes, template arguments, labels and attributes.
//!
//! Nothing that the program computes is replaced by what is found here, so a mistake cannot hide in both the
//! interpreter and the compiler. The exception is an operand of inline SPIR-V, which must be a constant's id.

use super::{Literal, Term};
use crate::check::{Checker, Result, error};
use crate::program::{BinaryOp, Expr, ExprKind, Intrinsic, Place, PlaceKind, UnaryOp};
use crate::syntax::ast;
use crate::types::{Scalar, Shape};

/// `None` where the operation is undefined.
pub(super) fn fold_integers(op: BinaryOp, left: i128, right: i128, scalar: Scalar) -> Option<i128> {
    let count = right.rem_euclid(scalar.bits().into()) as u32;
    let exact = match op {
        BinaryOp::Add => left.wrapping_add(right),
        BinaryOp::Subtract => left.wrapping_sub(right),
        BinaryOp::Multiply => left.wrapping_mul(right),
        BinaryOp::Divide => left.checked_div(right)?,
        BinaryOp::Remainder => left.checked_rem(right)?,
        BinaryOp::ShiftLeft => left << count,
        BinaryOp::ShiftRight => left >> count,
        BinaryOp::And => left & right,
        BinaryOp::Or => left | right,
        BinaryOp::Xor => left ^ right,
        BinaryOp::Equal => (left == right).into(),
        BinaryOp::NotEqual => (left != right).into(),
        BinaryOp::Less => (left < right).into(),
        BinaryOp::LessEqual => (left <= right).into(),
        BinaryOp::Greater => (left > right).into(),
        BinaryOp::GreaterEqual => (left >= right).into(),
    };
    Some(scalar.value(scalar.wrap(exact)))
}

impl<'a> Checker<'a> {
    /// The value of a scalar integer, bool or enum, if it is a constant expression.
    pub(in crate::check) fn evaluate(&self, expr: &Expr) -> Option<i128> {
        self.evaluate_within(expr, EVALUATED_DEPTH)
    }

    fn evaluate_within(&self, expr: &Expr, depth: usize) -> Option<i128> {
        let (scalar, Shape::Scalar) = expr.ty.numeric().filter(|(scalar, _)| !scalar.is_float())? else { return None };
        let depth = depth.checked_sub(1)?;
        let of = |operand: &Expr| self.evaluate_within(operand, depth);
        let exact = match &expr.kind {
            ExprKind::Constant(bits) => scalar.value(*bits),
            ExprKind::Load(place) => self.evaluate_place(place)?,
            ExprKind::Convert(operand) => of(operand)?,
            ExprKind::Unary(UnaryOp::Negate, operand) => -of(operand)?,
            ExprKind::Unary(UnaryOp::Not, operand) => (of(operand)? == 0).into(),
            ExprKind::Unary(UnaryOp::Complement, operand) => !of(operand)?,
            ExprKind::Binary(op, left, right) => fold_integers(*op, of(left)?, of(right)?, left.ty.numeric()?.0)?,
            ExprKind::Conditional(condition, then, otherwise) => {
                of(if of(condition)? != 0 { then } else { otherwise })?
            }
            ExprKind::Construct { operands, .. } if operands.len() == 1 => of(&operands[0])?,
            ExprKind::Intrinsic(Intrinsic::Min, operands) => of(&operands[0])?.min(of(&operands[1])?),
            ExprKind::Intrinsic(Intrinsic::Max, operands) => of(&operands[0])?.max(of(&operands[1])?),
            _ => return None,
        };
        Some(scalar.value(scalar.wrap(exact)))
    }

    /// The bits of a constant integer, or of a float that is written as a number.
    pub(in crate::check) fn bits_of(&self, expr: &Expr) -> Option<u64> {
        let (scalar, _) = expr.ty.numeric()?;
        match &expr.kind {
            ExprKind::Constant(bits) => Some(*bits),
            ExprKind::Unary(UnaryOp::Negate, operand) if scalar.is_float() => {
                Some(self.bits_of(operand)? ^ 1 << (scalar.bits() - 1))
            }
            ExprKind::Convert(operand)
                if let Some((from, _)) = operand.ty.numeric()
                    && from.is_float() =>
            {
                Some(scalar.nearest(from.real(self.bits_of(operand)?)))
            }
            ExprKind::Convert(operand) => Some(scalar.wrap(self.evaluate(operand)?)),
            _ => Some(scalar.wrap(self.evaluate(expr)?)),
        }
    }

    fn evaluate_place(&self, place: &Place) -> Option<i128> {
        match &place.kind {
            PlaceKind::Global(global) => self.constants.get(global).copied(),
            PlaceKind::Local(local) => self.body.constants.get(local).copied(),
            _ => None,
        }
    }

    pub(in crate::check) fn evaluate_term(&self, term: &Term) -> Option<i128> {
        match term {
            Term::Literal(Literal::Int(value), _) => Some(*value),
            Term::Value(value) => self.evaluate(value),
            Term::Place(place) => self.evaluate_place(place),
            _ => None,
        }
    }

    pub(in crate::check) fn constant_term(&mut self, term: Term) -> Result<i128> {
        let span = term.span();
        let value = match self.evaluate_term(&term) {
            None => self.value(term).map(|value| self.evaluate(&value))?,
            known => known,
        };
        value.map_or_else(|| error(span, "this must be a constant integer"), Ok)
    }

    pub(in crate::check) fn constant_integer(&mut self, expr: &'a ast::Expr) -> Result<i128> {
        let term = self.term(expr)?;
        self.constant_term(term)
    }

    pub(in crate::check) fn constant_u32(&mut self, expr: &'a ast::Expr) -> Result<u32> {
        let value = self.constant_integer(expr)?;
        u32::try_from(value).or_else(|_| error(expr.span, format!("{value} is not in the range of a `uint`")))
    }

    pub(in crate::check) fn constant_bits(&mut self, expr: &'a ast::Expr, scalar: Scalar) -> Result<u64> {
        Ok(scalar.wrap(self.constant_integer(expr)?))
    }

    /// Whether an expression of any type has the same value whenever it is evaluated, and no effect.
    pub(in crate::check) fn is_constant(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Constant(_) => true,
            ExprKind::Load(place) => matches!(place.kind, PlaceKind::Global(global) if self.globals[global].is_const),
            ExprKind::Convert(operand) | ExprKind::Unary(_, operand) => self.is_constant(operand),
            ExprKind::Binary(_, left, right) => self.is_constant(left) && self.is_constant(right),
            ExprKind::Construct { operands, .. } => operands.iter().all(|operand| self.is_constant(operand)),
            _ => false,
        }
    }
}

/// Every subscript and condition is tried as a constant, so this keeps long chains of them from taking quadratic time.
const EVALUATED_DEPTH: usize = 256;
