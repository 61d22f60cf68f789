//! The table of HLSL's intrinsic functions, and the typing of those that map to one operation.

use super::{Call, composed::Composed};
use crate::check::expr::{Operand, Term, common_scalar, common_shape};
use crate::check::{Checker, Result, error};
use crate::diagnostic::{Code, Diagnostic};
use crate::features::Feature;
use crate::program::{Barrier, BinaryOp, Expr, ExprKind, Inexact, Intrinsic};
use crate::source::Span;
use crate::stage::Stages;
use crate::syntax::ast;
use crate::types::{Scalar, Shape, Type};

/// The scalars that an intrinsic computes on. Other operands are converted.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Domain {
    Numbers,
    Floats,
    Integers,
    Only(Scalar),
}

#[derive(Clone, Copy)]
enum Yields {
    Same,
    /// The same shape of this scalar.
    Of(Scalar),
    /// One component.
    Reduced,
}

#[derive(Clone, Copy)]
enum Row {
    /// So many operands, brought to one type.
    Direct(Intrinsic, usize, Domain, Yields),
    /// The same bits as this scalar.
    Bitcast(Scalar),
    Barrier {
        group_memory: bool,
        device_memory: bool,
        sync: bool,
    },
    Interlocked,
    Mul,
    Transpose,
    Select,
    Composed(Composed),
}

fn row(name: &str) -> Option<Row> {
    use {Domain::*, Intrinsic::*, Yields::*};
    let direct = Row::Direct;
    let inexact = |which, count| Row::Direct(Inexact(which), count, Floats, Same);
    let barrier =
        |group_memory, device_memory| Row::Barrier { group_memory, device_memory, sync: name.ends_with("Sync") };
    Some(match name {
        "abs" => direct(Abs, 1, Numbers, Same),
        "min" => direct(Min, 2, Numbers, Same),
        "max" => direct(Max, 2, Numbers, Same),
        "clamp" => direct(Clamp, 3, Numbers, Same),
        "mad" => direct(Mad, 3, Numbers, Same),
        "sign" => direct(Sign, 1, Numbers, Of(Scalar::I32)),
        "dot" => direct(Dot, 2, Numbers, Reduced),
        "floor" => direct(Floor, 1, Floats, Same),
        "ceil" => direct(Ceil, 1, Floats, Same),
        "trunc" => direct(Trunc, 1, Floats, Same),
        "round" => direct(Round, 1, Floats, Same),
        "frac" => direct(Frac, 1, Floats, Same),
        "saturate" => direct(Saturate, 1, Floats, Same),
        "step" => direct(Step, 2, Floats, Same),
        "lerp" => direct(Lerp, 3, Floats, Same),
        "fma" => direct(Fma, 3, Floats, Same),
        "ldexp" => direct(Ldexp, 2, Floats, Same),
        "cross" => direct(Cross, 2, Floats, Same),
        "determinant" => direct(Determinant, 1, Floats, Reduced),
        "isnan" => direct(IsNan, 1, Floats, Of(Scalar::Bool)),
        "isinf" => direct(IsInf, 1, Floats, Of(Scalar::Bool)),
        "countbits" => direct(CountBits, 1, Integers, Of(Scalar::U32)),
        "firstbitlow" => direct(FirstBitLow, 1, Integers, Of(Scalar::U32)),
        "firstbithigh" => direct(FirstBitHigh, 1, Integers, Of(Scalar::U32)),
        "reversebits" => direct(ReverseBits, 1, Integers, Same),
        "NonUniformResourceIndex" => direct(NonUniform, 1, Integers, Same),
        "all" => direct(All, 1, Only(Scalar::Bool), Reduced),
        "any" => direct(Any, 1, Only(Scalar::Bool), Reduced),
        "f16tof32" => direct(F16ToF32, 1, Only(Scalar::U32), Of(Scalar::F32)),
        "f32tof16" => direct(F32ToF16, 1, Only(Scalar::F32), Of(Scalar::U32)),
        "length" => direct(Inexact(self::Inexact::Length), 1, Floats, Reduced),
        "distance" => direct(Inexact(self::Inexact::Distance), 2, Floats, Reduced),
        "asint" => Row::Bitcast(Scalar::I32),
        "asuint" => Row::Bitcast(Scalar::U32),
        "asfloat" => Row::Bitcast(Scalar::F32),
        "asint16" => Row::Bitcast(Scalar::I16),
        "asuint16" => Row::Bitcast(Scalar::U16),
        "asfloat16" => Row::Bitcast(Scalar::F16),
        "GroupMemoryBarrier" | "GroupMemoryBarrierWithGroupSync" => barrier(true, false),
        "DeviceMemoryBarrier" | "DeviceMemoryBarrierWithGroupSync" => barrier(false, true),
        "AllMemoryBarrier" | "AllMemoryBarrierWithGroupSync" => barrier(true, true),
        "mul" => Row::Mul,
        "transpose" => Row::Transpose,
        "select" => Row::Select,
        _ if name.starts_with("Interlocked") => Row::Interlocked,
        _ if let Some((which, count)) = inexact_named(name) => inexact(which, count),
        _ => Row::Composed(Composed::named(name)?),
    })
}

fn inexact_named(name: &str) -> Option<(Inexact, usize)> {
    use Inexact::*;
    Some(match name {
        "sqrt" => (Sqrt, 1),
        "rsqrt" => (InverseSqrt, 1),
        "exp" => (Exp, 1),
        "exp2" => (Exp2, 1),
        "log" => (Log, 1),
        "log2" => (Log2, 1),
        "pow" => (Pow, 2),
        "sin" => (Sin, 1),
        "cos" => (Cos, 1),
        "tan" => (Tan, 1),
        "asin" => (Asin, 1),
        "acos" => (Acos, 1),
        "atan" => (Atan, 1),
        "atan2" => (Atan2, 2),
        "sinh" => (Sinh, 1),
        "cosh" => (Cosh, 1),
        "tanh" => (Tanh, 1),
        "radians" => (Radians, 1),
        "degrees" => (Degrees, 1),
        "smoothstep" => (SmoothStep, 3),
        "normalize" => (Normalize, 1),
        "reflect" => (Reflect, 2),
        _ => return None,
    })
}

pub(super) fn is_intrinsic(name: &str) -> bool {
    row(name).is_some() || super::library::has(name, None)
}

/// How the names of HLSL's other intrinsics start.
const FOREIGN_FUNCTIONS: &[&str] =
    &["Barrier", "DebugBreak", "GetGroupWave", "GetRemaining", "GetRenderTarget", "Process", "abort", "tex"];

impl Checker<'_> {
    pub(super) fn unknown_function(&self, name: &ast::Name) -> Diagnostic {
        match FOREIGN_FUNCTIONS.iter().any(|start| name.text.starts_with(start)) {
            true => {
                Diagnostic::new(Code::Unsupported, name.span, format!("the intrinsic `{}` is not supported", name.text))
            }
            false => self.undeclared(name),
        }
    }

    pub(super) fn call_intrinsic(&mut self, call: Call) -> Result<Expr> {
        if !call.template_values.is_empty() {
            return error(call.span, format!("`{}` is not a template", call.name));
        }
        let Some(row) = row(call.name) else {
            return if call.name == "printf" { self.print(call) } else { self.call_library(None, call) };
        };
        self.note_intrinsic(row, &call);
        match row {
            Row::Direct(intrinsic, count, domain, yields) => {
                let value = self.direct(call, intrinsic, count, domain, yields)?;
                let is_integer = value.ty.numeric().is_some_and(|(scalar, _)| scalar.is_integer());
                self.uses_if(intrinsic == Intrinsic::Mad && is_integer, Feature::IntegerMad);
                Ok(value)
            }
            Row::Bitcast(Scalar::U32) if call.arguments.len() == 3 => self.split_double(call),
            Row::Bitcast(scalar) => self.bitcast(call, scalar),
            Row::Barrier { group_memory, device_memory, sync } => {
                self.barrier(call, Barrier { group_memory, device_memory, sync })
            }
            Row::Interlocked => self.interlocked(call),
            Row::Mul => self.mul(call),
            Row::Transpose => {
                let [matrix] = call.exactly()?;
                match matrix.ty() {
                    Type::Numeric(scalar, Shape::Matrix(rows, columns)) => {
                        let ty = Type::Numeric(scalar, Shape::Matrix(columns, rows));
                        Ok(Expr::intrinsic(Intrinsic::Transpose, vec![self.value(matrix)?], ty))
                    }
                    _ => error(matrix.span(), "`transpose` needs a matrix"),
                }
            }
            Row::Select => self.select(call),
            Row::Composed(composed) => self.composed(composed, call),
        }
    }

    fn note_intrinsic(&mut self, row: Row, call: &Call) {
        use Intrinsic::{CountBits, F16ToF32, F32ToF16, FirstBitHigh, FirstBitLow, NonUniform, ReverseBits};
        let has_matrix = call.arguments.iter().any(|term| matches!(term.ty(), Type::Numeric(_, Shape::Matrix(..))));
        self.uses_if(has_matrix, Feature::MatrixIntrinsic);
        self.uses_if(!has_matrix && matches!(row, Row::Direct(Intrinsic::Inexact(_), ..)), Feature::InexactIntrinsic);
        match row {
            Row::Direct(which @ (CountBits | FirstBitLow | FirstBitHigh | ReverseBits), ..) => {
                let typed = call.arguments.first().filter(|term| !matches!(term, Term::Literal(..)));
                let scalar = typed.and_then(|term| term.ty().numeric()).map_or(Scalar::U32, |(scalar, _)| scalar);
                self.uses(Feature::BitIntrinsic);
                self.uses_if(scalar != Scalar::U32, Feature::WideBitIntrinsic);
                self.uses_if(matches!(which, FirstBitLow | FirstBitHigh) && scalar.bytes() != 4, Feature::WideFirstBit);
            }
            Row::Direct(F16ToF32 | F32ToF16, ..) => self.uses(Feature::HalfPacking),
            Row::Select | Row::Composed(Composed::Logical(_)) => self.uses(Feature::Select),
            Row::Composed(
                Composed::AsDouble | Composed::Dot2Add | Composed::Dot4Add(_) | Composed::Unpack(_) | Composed::Pack(_),
            ) => self.uses(Feature::PackedIntrinsic),
            Row::Bitcast(_) if call.arguments.len() == 3 => self.uses(Feature::PackedIntrinsic),
            Row::Barrier { .. } => self.uses(Feature::Barrier),
            Row::Direct(NonUniform, ..) => self.uses(Feature::NonUniform),
            Row::Interlocked => {}
            _ => self.uses_if(!has_matrix, Feature::Intrinsic),
        }
    }

    /// The type in which `terms` meet.
    fn common_type(&self, terms: &[Term], domain: Domain, name: &str) -> Result<Type> {
        let user = || format!("`{name}`");
        let operands =
            terms.iter().map(|term| self.operand(term).map_or_else(|| self.numeric_operand(term, &user()), Ok));
        let operands = operands.collect::<Result<Vec<Operand>>>()?;
        let Some(shape) = operands.iter().try_fold(Shape::Scalar, |shape, operand| common_shape(shape, operand.shape))
        else {
            return error(terms[0].span(), format!("the shapes of the arguments of `{name}` do not match"));
        };
        let scalar = match (domain, common_scalar(&operands)) {
            (Domain::Only(scalar), _) => scalar,
            (Domain::Floats, scalar) if !scalar.is_float() => Scalar::F32,
            (Domain::Integers, scalar) if !scalar.is_integer() => Scalar::U32,
            (Domain::Numbers, Scalar::Bool) => Scalar::I32,
            (_, scalar) => scalar,
        };
        Ok(Type::Numeric(scalar, shape))
    }

    /// Brings `terms` to one type.
    pub(super) fn unify<const N: usize>(&mut self, terms: [Term; N], domain: Domain, name: &str) -> Result<[Expr; N]> {
        let ty = self.common_type(&terms, domain, name)?;
        let values = terms.into_iter().map(|term| self.convert(term, ty)).collect::<Result<Vec<_>>>()?;
        Ok(values.try_into().expect("one value for each term"))
    }

    fn direct(
        &mut self,
        call: Call,
        intrinsic: Intrinsic,
        count: usize,
        domain: Domain,
        yields: Yields,
    ) -> Result<Expr> {
        use Inexact::{Distance, Length, Normalize, Reflect};
        let Call { name, arguments, span, .. } = call;
        if arguments.len() != count {
            return error(span, format!("`{name}` takes {count} argument(s), not {}", arguments.len()));
        }
        let mut ty = self.common_type(&arguments, domain, name)?;
        match (intrinsic, ty.numeric().map_or(Shape::Scalar, |(_, shape)| shape)) {
            (Intrinsic::Cross, _) => ty = ty.with_shape(Shape::Vector(3)),
            // These have no overload for doubles.
            (Intrinsic::Inexact(_), shape) if ty == Type::Numeric(Scalar::F64, shape) => {
                ty = Type::Numeric(Scalar::F32, shape)
            }
            (Intrinsic::Dot, Shape::Scalar) => ty = ty.with_shape(Shape::Vector(1)),
            (Intrinsic::Dot, Shape::Matrix(..)) => return error(span, "`dot` needs vectors"),
            (Intrinsic::Inexact(Length | Distance | Normalize | Reflect), Shape::Matrix(..)) => {
                self.only_checks(Feature::OtherIntrinsic, span)
            }
            (Intrinsic::Inexact(_), Shape::Matrix(..)) => self.uses_at(Feature::OtherIntrinsic, span),
            (Intrinsic::Determinant, shape) if !matches!(shape, Shape::Matrix(rows, columns) if rows == columns) => {
                return error(span, "`determinant` needs a square matrix");
            }
            _ => {}
        }
        let operands = arguments.into_iter().map(|term| self.convert(term, ty)).collect::<Result<_>>()?;
        let result = match yields {
            Yields::Same => ty,
            Yields::Of(scalar) => ty.with_scalar(scalar),
            Yields::Reduced => ty.with_shape(Shape::Scalar),
        };
        Ok(Expr::intrinsic(intrinsic, operands, result))
    }

    fn bitcast(&mut self, call: Call, to: Scalar) -> Result<Expr> {
        let name = call.name;
        let [term] = call.exactly()?;
        let Operand { scalar, shape, is_literal } = self.numeric_operand(&term, "a bit cast")?;
        let scalar = match (scalar.is_float(), to.bytes()) {
            _ if scalar.bytes() == to.bytes() && scalar != Scalar::Bool => scalar,
            _ if !is_literal && scalar != Scalar::Bool && scalar.bytes() > to.bytes() => {
                return error(
                    term.span(),
                    format!("`{name}` needs {}-bit numbers, not {}", to.bits(), self.quote(term.ty())),
                );
            }
            (true, 2) => Scalar::F16,
            (true, _) => Scalar::F32,
            (false, 2) => Scalar::U16,
            (false, _) => Scalar::U32,
        };
        let value = self.convert(term, Type::Numeric(scalar, shape))?;
        Ok(if scalar == to {
            value
        } else {
            Expr::intrinsic(Intrinsic::Bitcast, vec![value], Type::Numeric(to, shape))
        })
    }

    pub(in crate::check) fn require_compute(&mut self, span: Span, what: &str) {
        self.require_stage(Stages::GROUPED, span, || format!("only a compute shader has {what}"));
    }

    fn barrier(&mut self, call: Call, barrier: Barrier) -> Result<Expr> {
        let span = call.span;
        let [] = call.exactly()?;
        if barrier.sync || barrier.group_memory {
            self.require_compute(span, "this barrier");
        }
        self.body.facts.has_effects = true;
        Ok(Expr { kind: ExprKind::Barrier(barrier), ty: Type::Void, span })
    }

    fn select(&mut self, call: Call) -> Result<Expr> {
        let terms: [Term; 3] = call.exactly()?;
        let condition_ty = self.common_type(&terms, Domain::Only(Scalar::Bool), "select")?;
        let scalars = [self.numeric_operand(&terms[1], "`select`")?, self.numeric_operand(&terms[2], "`select`")?];
        let ty = condition_ty.with_scalar(common_scalar(&scalars));
        let operands = terms.into_iter().zip([condition_ty, ty, ty]).map(|(term, ty)| self.convert(term, ty));
        Ok(Expr::intrinsic(Intrinsic::Select, operands.collect::<Result<_>>()?, ty))
    }

    /// Where the inner lengths differ, the longer operand is cut, as DXC does.
    fn mul(&mut self, call: Call) -> Result<Expr> {
        use Shape::{Matrix, Vector};
        let [left, right] = call.exactly()?;
        let (a, b) = (self.numeric_operand(&left, "`mul`")?, self.numeric_operand(&right, "`mul`")?);
        let scalar = Some(common_scalar(&[a, b])).filter(|&scalar| scalar != Scalar::Bool).unwrap_or(Scalar::I32);
        let (intrinsic, shapes) = match (a.shape, b.shape) {
            (Shape::Scalar, _) | (_, Shape::Scalar) => {
                let [left, right] = self.unify([left, right], Domain::Numbers, "mul")?;
                return Ok(Expr::binary(BinaryOp::Multiply, left, right));
            }
            (Vector(m), Vector(n)) => (Intrinsic::Dot, [Vector(m.min(n)), Vector(m.min(n)), Shape::Scalar]),
            (Vector(m), Matrix(n, columns)) => {
                (Intrinsic::Mul, [Vector(m.min(n)), Matrix(m.min(n), columns), Vector(columns)])
            }
            (Matrix(rows, m), Vector(n)) => (Intrinsic::Mul, [Matrix(rows, m.min(n)), Vector(m.min(n)), Vector(rows)]),
            (Matrix(rows, m), Matrix(n, columns)) => {
                (Intrinsic::Mul, [Matrix(rows, m.min(n)), Matrix(m.min(n), columns), Matrix(rows, columns)])
            }
        };
        let [left_ty, right_ty, ty] = shapes.map(|shape| Type::Numeric(scalar, shape));
        Ok(Expr::intrinsic(intrinsic, vec![self.convert(left, left_ty)?, self.convert(right, right_ty)?], ty))
    }
}
