//! Intrinsic functions.

use hlslsmith_hlsl::program::{BinaryOp, Expr, Inexact, Intrinsic};
use hlslsmith_hlsl::types::{Scalar, Shape, Type};
use rspirv::spirv::{GlslStd450Op as Glsl, Op, StorageClass};

use super::Lowerer;
use super::convert::one;
use super::operator::by_kind;
use crate::ir::{Role, Value, Variable};

impl Lowerer<'_> {
    pub(super) fn intrinsic(&mut self, intrinsic: Intrinsic, operands: &[Expr], result: Type) -> Value {
        let values: Vec<Value> = operands.iter().map(|operand| self.value(operand)).collect();
        let shape = |index: usize| operands[index].ty.numeric().map_or(Shape::Scalar, |(_, shape)| shape);
        let ty = self.plain(result);
        match intrinsic {
            Intrinsic::All | Intrinsic::Any => {
                let scalars = self.scalars(values[0], shape(0));
                self.reduce(if intrinsic == Intrinsic::All { BinaryOp::And } else { BinaryOp::Or }, &scalars)
            }
            Intrinsic::Dot => self.dot(values[0], values[1]),
            Intrinsic::Mul => self.multiply((values[0], shape(0)), (values[1], shape(1)), result),
            Intrinsic::Transpose => self.transpose((values[0], shape(0)), result),
            Intrinsic::Determinant if self.is_matrix(values[0]) => self.glsl(Glsl::Determinant, ty, &values),
            Intrinsic::Determinant => values[0],
            Intrinsic::Bitcast if !matches!(shape(0), Shape::Matrix(..)) => self.reinterpret(values[0], ty),
            Intrinsic::Specialized(id) => {
                let default = self.module.values.bits(values[0]).expect("the checker has made it a constant");
                let variable = Variable {
                    name: String::new(),
                    class: StorageClass::Private,
                    ty,
                    initializer: None,
                    role: Role::Specialized { id, default },
                    decorations: Vec::new(),
                };
                let variable = self.module.variables.push(variable);
                let whole = self.module.whole(variable);
                self.read(whole)
            }
            Intrinsic::Wave(wave) => {
                self.wave(wave, &values, operands.first().map_or(result, |first| first.ty), result)
            }
            Intrinsic::NonUniform => {
                self.module.non_uniform = true;
                values[0]
            }
            Intrinsic::Inexact(op @ (Inexact::Length | Inexact::Distance)) => self.glsl(inexact(op), ty, &values),
            _ => {
                let scalar = result.numeric().map_or(Scalar::U32, |(scalar, _)| scalar);
                self.by_rows(&values, result, |this, row| this.lane_by_lane(intrinsic, row, scalar))
            }
        }
    }

    /// An intrinsic on scalars or vectors, whose result has as many lanes of `result`.
    fn lane_by_lane(&mut self, intrinsic: Intrinsic, operands: &[Value], result: Scalar) -> Value {
        let first = operands[0];
        let (scalar, lanes) = self.lanes(first);
        let ty = self.module.types.lanes(result, lanes);
        if let Some(op) = extended(intrinsic, scalar) {
            return self.glsl(op, ty, operands);
        }
        match intrinsic {
            Intrinsic::Derivative(derivative) => self.derivative(derivative, first),
            Intrinsic::Mad => {
                let product = self.apply(BinaryOp::Multiply, first, operands[1]);
                self.apply(BinaryOp::Add, product, operands[2])
            }
            Intrinsic::Sign => {
                let sign = match by_kind(scalar, Some(Glsl::FSign), Some(Glsl::SSign), None) {
                    Some(op) => self.glsl(op, self.ty(first), operands),
                    None => self.cast(first, Scalar::Bool),
                };
                self.cast(sign, result)
            }
            Intrinsic::Saturate => {
                let [low, high] = [0, one(scalar)].map(|bits| self.constant_like(first, bits));
                self.glsl(Glsl::NClamp, ty, &[first, low, high])
            }
            Intrinsic::Ldexp => {
                // Exp2 takes no doubles.
                let exponent = self.cast(operands[1], if scalar == Scalar::F64 { Scalar::F32 } else { scalar });
                let power = self.glsl(Glsl::Exp2, self.ty(exponent), &[exponent]);
                let power = self.cast(power, scalar);
                self.same(Op::FMul, &[first, power])
            }
            Intrinsic::IsNan => self.op(Op::IsNan, ty, operands),
            Intrinsic::IsInf => self.op(Op::IsInf, ty, operands),
            Intrinsic::CountBits => self.count_bits(first),
            Intrinsic::FirstBitLow => self.first_bit_low(first),
            Intrinsic::FirstBitHigh => self.first_bit_high(first),
            Intrinsic::ReverseBits => self.reverse_bits(first),
            Intrinsic::Select => self.op(Op::Select, ty, operands),
            Intrinsic::F16ToF32 | Intrinsic::F32ToF16 => {
                let lanes: Vec<Value> = self.components(first).into_iter().map(|lane| self.half(lane)).collect();
                self.vector(&lanes)
            }
            // A bit cast, or `abs` of an unsigned number.
            _ => self.reinterpret(first, ty),
        }
    }

    /// Packs a `float` into the low half of a `uint`, or unpacks a `uint`.
    fn half(&mut self, value: Value) -> Value {
        if self.lanes(value).0.is_float() {
            let zero = self.constant_like(value, 0);
            let (pair, ty) = (self.vector(&[value, zero]), self.plain(Type::UINT));
            return self.glsl(Glsl::PackHalf2x16, ty, &[pair]);
        }
        let ty = self.module.types.lanes(Scalar::F32, 2);
        let pair = self.glsl(Glsl::UnpackHalf2x16, ty, &[value]);
        self.extract(pair, 0)
    }
}

/// The instruction of GLSL.std.450 that is exactly this intrinsic.
fn extended(intrinsic: Intrinsic, scalar: Scalar) -> Option<Glsl> {
    Some(match intrinsic {
        Intrinsic::Abs => by_kind(scalar, Some(Glsl::FAbs), Some(Glsl::SAbs), None)?,
        Intrinsic::Min => by_kind(scalar, Glsl::NMin, Glsl::SMin, Glsl::UMin),
        Intrinsic::Max => by_kind(scalar, Glsl::NMax, Glsl::SMax, Glsl::UMax),
        Intrinsic::Clamp => by_kind(scalar, Glsl::NClamp, Glsl::SClamp, Glsl::UClamp),
        Intrinsic::Floor => Glsl::Floor,
        Intrinsic::Ceil => Glsl::Ceil,
        Intrinsic::Trunc => Glsl::Trunc,
        Intrinsic::Round => Glsl::RoundEven,
        Intrinsic::Frac => Glsl::Fract,
        Intrinsic::Step => Glsl::Step,
        Intrinsic::Lerp => Glsl::FMix,
        Intrinsic::Fma => Glsl::Fma,
        Intrinsic::Cross => Glsl::Cross,
        Intrinsic::Inexact(op) => inexact(op),
        _ => return None,
    })
}

fn inexact(op: Inexact) -> Glsl {
    macro_rules! namesake {
        ($($name:ident)*) => { match op { $(Inexact::$name => Glsl::$name,)* } };
    }
    namesake!(Sqrt InverseSqrt Exp Exp2 Log Log2 Pow Sin Cos Tan Asin Acos Atan Atan2 Sinh Cosh Tanh Radians Degrees
        SmoothStep Normalize Reflect Refract FaceForward Length Distance)
}
