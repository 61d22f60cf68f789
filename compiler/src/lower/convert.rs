//! Conversions between types.

use hlslsmith_hlsl::program::BinaryOp;
use hlslsmith_hlsl::types::{Scalar, Shape, Type};
use rspirv::spirv::Op;

use super::Lowerer;
use super::operator::by_kind;
use crate::ir::{Ty, TyId, Value};

pub(super) fn unsigned(scalar: Scalar) -> Scalar {
    match scalar.bits() {
        16 => Scalar::U16,
        32 => Scalar::U32,
        _ => Scalar::U64,
    }
}

/// The bits of 1.
pub(super) fn one(scalar: Scalar) -> u64 {
    match scalar {
        Scalar::F16 => 0x3c00,
        Scalar::F32 => 1f32.to_bits().into(),
        Scalar::F64 => 1f64.to_bits(),
        _ => 1,
    }
}

impl Lowerer<'_> {
    pub(super) fn convert(&mut self, value: Value, from: Type, to: Type) -> Value {
        match (from.numeric(), to.numeric()) {
            _ if from == to => value,
            _ if to == Type::Void => self.nothing(),
            (Some((_, before)), Some((scalar, after))) if before == after => {
                self.by_rows(&[value], to, |this, row| this.cast(row[0], scalar))
            }
            (Some((_, shape)), _) if shape.components() == 1 => self.splat(value, to),
            (Some((_, before @ Shape::Matrix(rows, columns))), Some((scalar, Shape::Matrix(height, width))))
                if height <= rows && width <= columns =>
            {
                let all = self.scalars(value, before);
                let corner = all.chunks(columns.into()).take(height.into()).flat_map(|row| &row[..width.into()]);
                let corner: Vec<Value> = corner.map(|&component| self.cast(component, scalar)).collect();
                self.shaped(&corner, Shape::Matrix(height, width))
            }
            _ => self.assemble(&[(value, from)], to),
        }
    }

    /// Converts a number, a device pointer or a handle to another such type.
    pub(super) fn convert_leaf(&mut self, value: Value, to: Type) -> Value {
        let ty = self.plain(to);
        match (&self.module.types[self.ty(value)], to, to.numeric()) {
            _ if self.ty(value) == ty => value,
            (Ty::Scalar(_), _, Some((scalar, _))) => self.cast(value, scalar),
            (Ty::Scalar(_), Type::DevicePointer(..), _) => {
                let bits = self.cast(value, Scalar::U64);
                self.op(Op::ConvertUToPtr, ty, &[bits])
            }
            (Ty::Address(_), _, Some((scalar, _))) => {
                let bits = self.address_bits(value);
                self.cast(bits, scalar)
            }
            (Ty::Address(_), Type::DevicePointer(..), _) => {
                // Different HLSL targets may be one SPIR-V type, which OpBitcast cannot convert to itself.
                let bits = self.address_bits(value);
                self.op(Op::ConvertUToPtr, ty, &[bits])
            }
            // No number means anything as a handle or as an opaque type.
            _ => self.module.undefined(ty),
        }
    }

    pub(super) fn address_bits(&mut self, address: Value) -> Value {
        let ty = self.module.types.intern(Ty::Scalar(Scalar::U64));
        self.op(Op::ConvertPtrToU, ty, &[address])
    }

    /// Converts each lane of a scalar or a vector by value.
    pub(super) fn cast(&mut self, value: Value, to: Scalar) -> Value {
        let (from, lanes) = self.lanes(value);
        let op = match (from, to) {
            _ if from == to => return value,
            (Scalar::Bool, _) => {
                let [zero, one] = [0, one(to)].map(|bits| self.constant(to, lanes, bits));
                return self.select(value, one, zero);
            }
            (_, Scalar::Bool) => {
                let zero = self.constant_like(value, 0);
                return self.apply(BinaryOp::NotEqual, value, zero);
            }
            _ if to.is_float() => by_kind(from, Op::FConvert, Op::ConvertSToF, Op::ConvertUToF),
            _ if from.is_float() => by_kind(to, Op::FConvert, Op::ConvertFToS, Op::ConvertFToU),
            // So that a literal index is a constant of the module at every level.
            _ if let Some(bits) = self.module.values.bits(value)
                && to.bits() <= from.bits() =>
            {
                return self.module.scalar(to, bits);
            }
            _ if from.bits() == to.bits() => Op::Bitcast,
            _ if from.is_signed() => Op::SConvert,
            // OpUConvert gives unsigned types only.
            _ => {
                let resized = self.op_as(Op::UConvert, unsigned(to), &[value]);
                return self.cast(resized, to);
            }
        };
        self.op_as(op, to, &[value])
    }

    /// The same bits as another type.
    pub(super) fn reinterpret(&mut self, value: Value, ty: TyId) -> Value {
        if self.ty(value) == ty { value } else { self.op(Op::Bitcast, ty, &[value]) }
    }
}
