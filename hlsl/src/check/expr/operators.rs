//! Unary, binary and conditional operators, and assignment.

use super::{Literal, Operand, Term, common_scalar, common_shape};
use crate::check::{Checker, Result, error};
use crate::features::Feature;
use crate::program::{BinaryOp, Expr, ExprKind, Place, UnaryOp};
use crate::source::Span;
use crate::syntax::ast;
use crate::types::{Resource, Scalar, Shape, Type};

/// `None` for the operators that sequence their operands.
pub(super) fn arithmetic_op(op: ast::BinaryOp) -> Option<BinaryOp> {
    use ast::BinaryOp as Written;
    Some(match op {
        Written::Add => BinaryOp::Add,
        Written::Subtract => BinaryOp::Subtract,
        Written::Multiply => BinaryOp::Multiply,
        Written::Divide => BinaryOp::Divide,
        Written::Remainder => BinaryOp::Remainder,
        Written::ShiftLeft => BinaryOp::ShiftLeft,
        Written::ShiftRight => BinaryOp::ShiftRight,
        Written::BitAnd => BinaryOp::And,
        Written::BitOr => BinaryOp::Or,
        Written::BitXor => BinaryOp::Xor,
        Written::Equal => BinaryOp::Equal,
        Written::NotEqual => BinaryOp::NotEqual,
        Written::Less => BinaryOp::Less,
        Written::LessEqual => BinaryOp::LessEqual,
        Written::Greater => BinaryOp::Greater,
        Written::GreaterEqual => BinaryOp::GreaterEqual,
        Written::LogicalAnd | Written::LogicalOr | Written::Comma => return None,
    })
}

fn is_shift(op: BinaryOp) -> bool {
    matches!(op, BinaryOp::ShiftLeft | BinaryOp::ShiftRight)
}

fn is_bitwise(op: BinaryOp) -> bool {
    matches!(op, BinaryOp::And | BinaryOp::Or | BinaryOp::Xor)
}

fn is_integer_matrix(ty: Type) -> bool {
    matches!(ty, Type::Numeric(scalar, Shape::Matrix(..)) if scalar.is_integer())
}

fn is_object(term: &Term) -> bool {
    matches!(term.ty(), Type::Struct(_) | Type::Resource(Resource::Constant(_)))
}

fn promoted(scalar: Scalar) -> Scalar {
    if scalar == Scalar::Bool { Scalar::I32 } else { scalar }
}

impl<'a> Checker<'a> {
    pub(super) fn unary(&mut self, op: ast::UnaryOp, operand: &'a ast::Expr, span: Span) -> Result<Term> {
        use ast::UnaryOp::*;
        let term = self.term(operand)?;
        let (symbol, step) = match op {
            Plus => ("+", None),
            Negate => ("-", None),
            Not => ("!", None),
            Complement => ("~", None),
            PreIncrement | PostIncrement => ("++", Some(BinaryOp::Add)),
            PreDecrement | PostDecrement => ("--", Some(BinaryOp::Subtract)),
        };
        if is_object(&term) {
            return self.call_operator(symbol, term, Vec::new(), span);
        }
        let Operand { scalar, shape, .. } = self.numeric_operand(&term, "this operator")?;
        self.note_operator(term.ty());
        if let Some(step) = step {
            if scalar == Scalar::Bool || matches!(term.ty(), Type::Enum(..)) {
                return error(span, format!("`{symbol}` cannot be applied to {}", self.quote(term.ty())));
            }
            let place = self.target(term, span)?;
            let one = Expr::filled(1.0, place.ty, span);
            return Ok(self.update(step, place, one, matches!(op, PostIncrement | PostDecrement)));
        }
        let (op, scalar) = match (op, &term) {
            (Plus, Term::Literal(..)) => return Ok(term),
            (Negate, Term::Literal(literal, _)) if let Some(negated) = literal.negated() => {
                return Ok(Term::Literal(negated, span));
            }
            (Complement, Term::Literal(Literal::Int(value), _)) => {
                return Ok(Term::Literal(Literal::Int(!value), span));
            }
            (Complement, _) if scalar.is_float() => return error(span, "`~` needs an integer"),
            (Complement, _) => (Some(UnaryOp::Complement), promoted(scalar)),
            (Negate, _) => (Some(UnaryOp::Negate), promoted(scalar)),
            (Not, _) => (Some(UnaryOp::Not), Scalar::Bool),
            _ => (None, promoted(scalar)),
        };
        let value = self.convert(term, Type::Numeric(scalar, shape))?;
        self.uses_if(op == Some(UnaryOp::Complement) && is_integer_matrix(value.ty), Feature::MatrixBits);
        Ok(Term::Value(match op {
            Some(op) => Expr::unary(op, value),
            None => value,
        }))
    }

    fn update(&mut self, op: BinaryOp, place: Place, operand: Expr, yields_old: bool) -> Term {
        self.uses(Feature::CompoundAssignment);
        let (ty, span) = (place.ty, place.span);
        Term::Value(Expr {
            kind: ExprKind::Update { op, place: Box::new(place), operand: Box::new(operand), yields_old },
            ty,
            span,
        })
    }

    pub(super) fn binary(
        &mut self,
        written: ast::BinaryOp,
        left: &'a ast::Expr,
        right: &'a ast::Expr,
        span: Span,
    ) -> Result<Term> {
        let Some(op) = arithmetic_op(written) else { return self.sequencing(written, left, right, span) };
        let (left, right) = (self.term(left)?, self.term(right)?);
        if is_object(&left) || is_object(&right) {
            return self.call_operator(written.symbol(), left, vec![right], span);
        }
        if let (Term::Literal(a, _), Term::Literal(b, _)) = (&left, &right)
            && let Some(folded) = a.fold(written, b)
        {
            return Ok(Term::Literal(folded, span));
        }
        let operands = self.operands_of(written, &left, &right)?;
        let Some(shape) = common_shape(operands[0].shape, operands[1].shape) else {
            return self.mismatch(written.symbol(), left.ty(), right.ty(), span);
        };
        let ty = Type::Numeric(self.working_scalar(op, operands, span)?, shape);
        let (left, right) = (self.apply_conversion(left, ty)?, self.apply_conversion(right, ty)?);
        self.note_operation(op, &right);
        Ok(Term::Value(Expr::binary(op, left, right)))
    }

    fn mismatch<T>(&self, symbol: &str, left: Type, right: Type, span: Span) -> Result<T> {
        error(span, format!("`{symbol}` cannot combine {} and {}", self.quote(left), self.quote(right)))
    }

    fn operands_of(&self, op: ast::BinaryOp, left: &Term, right: &Term) -> Result<[Operand; 2]> {
        let is_scoped =
            |term: &Term| matches!(term.ty(), Type::Enum(id, _) if self.declarations.enums[id.index()].is_scoped);
        let compares_like_with_like = left.ty() == right.ty() && arithmetic_op(op).is_some_and(BinaryOp::is_comparison);
        match (self.operand(left), self.operand(right)) {
            (Some(a), Some(b)) if compares_like_with_like || !is_scoped(left) && !is_scoped(right) => Ok([a, b]),
            _ => self.mismatch(op.symbol(), left.ty(), right.ty(), left.span()),
        }
    }

    /// The scalar in which an operator computes.
    fn working_scalar(&self, op: BinaryOp, [left, right]: [Operand; 2], span: Span) -> Result<Scalar> {
        if (is_bitwise(op) || is_shift(op)) && (left.scalar.is_float() || right.scalar.is_float()) {
            return error(span, "bitwise operators and shifts need integers");
        }
        Ok(match common_scalar(&[left, right]) {
            _ if is_shift(op) && left.is_literal => {
                if right.scalar == Scalar::U32 {
                    Scalar::U32
                } else {
                    Scalar::I32
                }
            }
            _ if is_shift(op) => promoted(left.scalar),
            Scalar::Bool if matches!(op, BinaryOp::Equal | BinaryOp::NotEqual) => Scalar::Bool,
            scalar => promoted(scalar),
        })
    }

    fn note_operation(&mut self, op: BinaryOp, right: &Expr) {
        self.note_operator(right.ty);
        let divides = matches!(op, BinaryOp::Divide | BinaryOp::Remainder);
        self.uses_if(divides, Feature::Division);
        self.uses_if((divides || is_bitwise(op) || is_shift(op)) && is_integer_matrix(right.ty), Feature::MatrixBits);
        if let (true, Some((scalar, _))) = (is_shift(op), right.ty.numeric()) {
            self.uses(Feature::Shift);
            self.uses_if(!self.is_below(right, scalar.bits().into()), Feature::WideShift);
        }
    }

    /// Whether every component can be seen to lie from 0 to below `bound`.
    fn is_below(&self, value: &Expr, bound: i128) -> bool {
        match &value.kind {
            _ if let Some(constant) = self.evaluate(value) => (0..bound).contains(&constant),
            ExprKind::Convert(operand) => operand.ty.numeric().is_some() && self.is_below(operand, bound),
            ExprKind::Construct { operands, .. } => operands.iter().all(|operand| self.is_below(operand, bound)),
            ExprKind::Binary(BinaryOp::And, left, right) => self.is_below(right, bound) || self.is_below(left, bound),
            ExprKind::Binary(BinaryOp::Remainder, _, divisor) => self.is_below(divisor, bound + 1),
            _ => false,
        }
    }

    /// `&&`, `||` and the comma.
    fn sequencing(&mut self, op: ast::BinaryOp, left: &'a ast::Expr, right: &'a ast::Expr, span: Span) -> Result<Term> {
        let left = self.term(left)?;
        if op == ast::BinaryOp::Comma {
            let (first, second) = (self.effects_of(left)?, self.term(right)?);
            return Ok(Term::Value(self.value(second)?.after(vec![first])));
        }
        if is_object(&left) {
            let right = self.term(right)?;
            return self.call_operator(op.symbol(), left, vec![right], span);
        }
        let right = self.skippable(right)?;
        let mut truth = |term: Term| match term.ty().numeric() {
            Some((_, shape)) if shape.components() > 1 => {
                error(term.span(), format!("`{}` takes scalars; vectors have `and` and `or`", op.symbol()))
            }
            _ => self.convert(term, Type::BOOL),
        };
        let (left, right) = (truth(left)?, truth(right)?);
        Ok(Term::Value(match op {
            ast::BinaryOp::LogicalAnd => Expr::conditional(left, right, Expr::constant(0, Type::BOOL, span)),
            _ => Expr::conditional(left, Expr::constant(1, Type::BOOL, span), right),
        }))
    }

    /// An operand that is not always evaluated.
    fn skippable(&mut self, expr: &'a ast::Expr) -> Result<Term> {
        self.uses(Feature::Conditional);
        let before = self.body.effects;
        let term = self.in_branch(|checker| checker.term(expr))?;
        self.uses_if(self.body.effects != before, Feature::ShortCircuit);
        Ok(term)
    }

    pub(super) fn conditional(
        &mut self,
        condition: &'a ast::Expr,
        then: &'a ast::Expr,
        otherwise: &'a ast::Expr,
        span: Span,
    ) -> Result<Term> {
        let condition = self.condition(condition)?;
        let (then, otherwise) = match (self.skippable(then)?, self.skippable(otherwise)?) {
            (Term::Literal(then, _), Term::Literal(otherwise, _)) => {
                self.uses(Feature::LiteralChoice);
                return Ok(Term::Literal(Literal::Choice(Box::new((condition, then, otherwise))), span));
            }
            terms => terms,
        };
        let is_literal = |term: &Term| matches!(term, Term::Literal(..));
        let ty = match (self.operand(&then), self.operand(&otherwise)) {
            _ if then.ty() == otherwise.ty() && !is_literal(&then) => Some(then.ty()),
            (Some(a), Some(b)) => {
                common_shape(a.shape, b.shape).map(|shape| Type::Numeric(common_scalar(&[a, b]), shape))
            }
            _ if self.cost(&otherwise, then.ty()).is_some() => Some(then.ty()),
            _ => self.cost(&then, otherwise.ty()).map(|_| otherwise.ty()),
        };
        let Some(ty) = ty else { return self.mismatch("?:", then.ty(), otherwise.ty(), span) };
        self.uses_if(matches!(ty, Type::Struct(_) | Type::Array(..)), Feature::AggregateConditional);
        self.note_choice(ty);
        self.note_operator(ty);
        let (then, otherwise) = (self.apply_conversion(then, ty)?, self.apply_conversion(otherwise, ty)?);
        Ok(Term::Value(Expr::conditional(condition, then, otherwise)))
    }

    pub(super) fn assignment(
        &mut self,
        written: Option<ast::BinaryOp>,
        target: &'a ast::Expr,
        value: &'a ast::Expr,
        span: Span,
    ) -> Result<Term> {
        let (target, value) = (self.term(target)?, self.term(value)?);
        let Some((written, op)) = written.and_then(|written| Some((written, arithmetic_op(written)?))) else {
            let place = self.target(target, span)?;
            let value = self.convert(value, place.ty)?;
            return Ok(Term::Value(Expr::assign(place, value)));
        };
        if is_object(&target) {
            return self.call_operator(&format!("{}=", written.symbol()), target, vec![value], span);
        }
        let operands = self.operands_of(written, &target, &value)?;
        if matches!(target.ty(), Type::Enum(..)) || operands[0].scalar == Scalar::Bool && !is_bitwise(op) {
            return error(span, format!("`{}=` cannot be applied to {}", written.symbol(), self.quote(target.ty())));
        }
        let shape: Shape = operands[0].shape;
        let operand = self.convert(value, Type::Numeric(self.working_scalar(op, operands, span)?, shape))?;
        self.note_operation(op, &operand);
        let place = self.target(target, span)?;
        Ok(self.update(op, place, operand, false))
    }
}
