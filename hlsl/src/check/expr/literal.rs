//! Literals. In HLSL 2021 a number without a suffix has no type of its own: it folds at 64 bits and adapts to its use.

use super::Term;
use crate::check::{Checker, Result, error};
use crate::features::Feature;
use crate::options::Language;
use crate::program::{Expr, ExprKind};
use crate::source::Span;
use crate::syntax::ast::{self, BinaryOp, FloatSuffix, IntSuffix};
use crate::types::{Scalar, Type};

#[derive(Clone)]
pub(in crate::check) enum Literal {
    Int(i128),
    Float(f64),
    /// `condition ? a : b`, which adapts as its literals do.
    Choice(Box<(Expr, Literal, Literal)>),
}

impl Literal {
    pub fn is_float(&self) -> bool {
        match self {
            Literal::Int(_) => false,
            Literal::Float(_) => true,
            Literal::Choice(choice) => choice.1.is_float() || choice.2.is_float(),
        }
    }

    /// The type where nothing says otherwise.
    pub fn default_scalar(&self) -> Scalar {
        match *self {
            _ if self.is_float() => Scalar::F32,
            Literal::Int(value) if i32::try_from(value).is_ok() => Scalar::I32,
            Literal::Int(value) if u32::try_from(value).is_ok() => Scalar::U32,
            Literal::Int(_) => Scalar::I64,
            _ => Scalar::I32,
        }
    }

    pub fn negated(&self) -> Option<Literal> {
        match *self {
            Literal::Int(value) => Some(Literal::Int(-value)),
            Literal::Float(value) => Some(Literal::Float(-value)),
            Literal::Choice(_) => None,
        }
    }

    fn as_float(&self) -> Option<f64> {
        match *self {
            Literal::Int(value) => Some(value as f64),
            Literal::Float(value) => Some(value),
            Literal::Choice(_) => None,
        }
    }

    /// Arithmetic on two literals. `None` leaves the operation, and any error in it, to run time.
    pub fn fold(&self, op: BinaryOp, other: &Literal) -> Option<Literal> {
        if let (&Literal::Int(left), &Literal::Int(right)) = (self, other) {
            let op = super::operators::arithmetic_op(op).filter(|op| !op.is_comparison())?;
            return super::constant::fold_integers(op, left, right, Scalar::I64).map(Literal::Int);
        }
        let (left, right) = (self.as_float()?, other.as_float()?);
        Some(Literal::Float(match op {
            BinaryOp::Add => left + right,
            BinaryOp::Subtract => left - right,
            BinaryOp::Multiply => left * right,
            BinaryOp::Divide => left / right,
            _ => return None,
        }))
    }
}

impl Scalar {
    /// The bits of an integer converted to this type.
    pub(in crate::check) fn wrap(self, value: i128) -> u64 {
        match self {
            Scalar::Bool => (value != 0).into(),
            _ if self.is_float() => self.nearest(value as f64),
            _ => value as u64 & u64::MAX >> (64 - self.bits()),
        }
    }

    /// The number that these bits are, for an integer type or bool.
    pub(in crate::check) fn value(self, bits: u64) -> i128 {
        let unused = 64 - self.bits();
        if self.is_signed() { ((bits << unused) as i64 >> unused).into() } else { bits.into() }
    }

    /// The number that these bits are, for a float type.
    pub fn real(self, bits: u64) -> f64 {
        match self {
            Scalar::F16 => half::f16::from_bits(bits as u16).into(),
            Scalar::F32 => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits),
        }
    }

    /// The bits of a real number converted to this type.
    pub fn nearest(self, value: f64) -> u64 {
        match self {
            Scalar::F16 => half::f16::from_f64(value).to_bits().into(),
            Scalar::F32 => (value as f32).to_bits().into(),
            Scalar::F64 => value.to_bits(),
            Scalar::Bool => (value != 0.0).into(),
            _ => self.wrap(value as i128),
        }
    }

    fn holds(self, value: i128) -> bool {
        self.value(self.wrap(value)) == value
    }
}

impl Checker<'_> {
    pub(super) fn literal(&mut self, literal: &ast::Literal, span: Span) -> Result<Term> {
        let adapts = self.options.language == Language::Hlsl2021;
        let typed = |scalar: Scalar, bits| Ok(Term::Value(Expr::constant(bits, Type::scalar(scalar), span)));
        match *literal {
            ast::Literal::Bool(value) => typed(Scalar::Bool, value.into()),
            ast::Literal::String(_) => {
                self.only_checks(Feature::Printf, span);
                Ok(Term::Value(Expr { kind: ExprKind::Unrun(Vec::new()), ty: self.string_type(), span }))
            }
            ast::Literal::Int { value, suffix: IntSuffix::None, .. } if adapts => {
                Ok(Term::Literal(Literal::Int(value.into()), span))
            }
            ast::Literal::Int { value, suffix, is_decimal } => {
                use Scalar::{I32, I64, U32, U64};
                let candidates: &[Scalar] = match suffix {
                    IntSuffix::None if is_decimal => &[I32, I64, U64],
                    IntSuffix::None => &[I32, U32, I64, U64],
                    IntSuffix::L if adapts => &[I32, U32, I64, U64],
                    IntSuffix::UL if adapts => &[U32, U64],
                    IntSuffix::U => &[U32, U64],
                    IntSuffix::L | IntSuffix::LL => &[I64, U64],
                    IntSuffix::UL | IntSuffix::ULL => &[U64],
                };
                match candidates.iter().find(|scalar| scalar.holds(value.into())) {
                    Some(&scalar) => typed(scalar, value),
                    None => error(span, "this number is too large"),
                }
            }
            ast::Literal::Float { value, suffix } => {
                let scalar = match suffix {
                    FloatSuffix::None if adapts => return Ok(Term::Literal(Literal::Float(value), span)),
                    FloatSuffix::H if self.options.enable_16bit_types => Scalar::F16,
                    FloatSuffix::L => Scalar::F64,
                    FloatSuffix::None | FloatSuffix::H | FloatSuffix::F => Scalar::F32,
                };
                typed(scalar, scalar.nearest(value))
            }
        }
    }

    pub(super) fn typed_literal(&mut self, literal: Literal, scalar: Scalar, span: Span) -> Expr {
        let ty = Type::scalar(scalar);
        self.note_type(ty);
        match literal {
            Literal::Int(value) => Expr::constant(scalar.wrap(value), ty, span),
            // A number that an integer cannot hold makes the program undefined, which is the interpreter's to say.
            Literal::Float(value) if scalar.is_integer() && !(value.is_finite() && scalar.holds(value as i128)) => {
                Expr::constant(Scalar::F32.nearest(value), Type::FLOAT, span).converted(ty)
            }
            Literal::Float(value) => Expr::constant(scalar.nearest(value), ty, span),
            Literal::Choice(choice) => {
                let (condition, then, otherwise) = *choice;
                Expr::conditional(
                    condition,
                    self.typed_literal(then, scalar, span),
                    self.typed_literal(otherwise, scalar, span),
                )
            }
        }
    }
}
