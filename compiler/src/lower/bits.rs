//! Bit-fields, and the intrinsics that count and reverse bits. Vulkan has the latter for 32 bits only, so a 16-bit
//! operand is widened and a 64-bit one is split.

use hlslsmith_hlsl::types::{Bits, Scalar, Type};
use rspirv::spirv::{GlslStd450Op, Op};

use super::Lowerer;
use super::convert::unsigned;
use crate::ir::Value;

impl Lowerer<'_> {
    /// The field of type `ty` in `word`.
    pub(super) fn extract_bits(&mut self, word: Value, bits: Bits, ty: Type) -> Value {
        let field = self.convert_leaf(word, ty);
        let scalar = self.lanes(field).0;
        let spare = u64::from(scalar.bits()) - u64::from(bits.width);
        let at_top = self.with_constant(Op::ShiftLeftLogical, field, spare - u64::from(bits.offset));
        let down = if scalar.is_signed() { Op::ShiftRightArithmetic } else { Op::ShiftRightLogical };
        self.with_constant(down, at_top, spare)
    }

    pub(super) fn insert_bits(&mut self, word: Value, bits: Bits, field: Value) -> Value {
        let field = self.cast(field, self.lanes(word).0);
        let moved = self.with_constant(Op::ShiftLeftLogical, field, bits.offset.into());
        let inside = self.with_constant(Op::BitwiseAnd, moved, bits.mask());
        let outside = self.with_constant(Op::BitwiseAnd, word, !bits.mask());
        self.same(Op::BitwiseOr, &[outside, inside])
    }

    /// The bits of an integer as `uint`s: the low word, and the high one if there is one.
    fn words(&mut self, value: Value) -> (Value, Option<Value>) {
        let scalar = self.lanes(value).0;
        let bits = self.cast(value, unsigned(scalar));
        let high = (scalar.bits() == 64).then(|| {
            let high = self.with_constant(Op::ShiftRightLogical, bits, 32);
            self.cast(high, Scalar::U32)
        });
        (self.cast(bits, Scalar::U32), high)
    }

    pub(super) fn count_bits(&mut self, value: Value) -> Value {
        let (low, high) = self.words(value);
        high.into_iter().fold(self.same(Op::BitCount, &[low]), |low, high| {
            let high = self.same(Op::BitCount, &[high]);
            self.same(Op::IAdd, &[low, high])
        })
    }

    pub(super) fn first_bit_low(&mut self, value: Value) -> Value {
        self.find_bit(value, GlslStd450Op::FindILsb, GlslStd450Op::UMin)
    }

    pub(super) fn first_bit_high(&mut self, mut value: Value) -> Value {
        let scalar = self.lanes(value).0;
        if scalar.is_signed() {
            let sign = self.with_constant(Op::ShiftRightArithmetic, value, (scalar.bits() - 1).into());
            value = self.same(Op::BitwiseXor, &[value, sign]);
        }
        self.find_bit(value, GlslStd450Op::FindUMsb, GlslStd450Op::SMax)
    }

    /// "Not found" is all ones: it stays so under `| 32`, and loses both an unsigned minimum and a signed maximum.
    fn find_bit(&mut self, value: Value, find: GlslStd450Op, better: GlslStd450Op) -> Value {
        let (low, high) = self.words(value);
        let ty = self.ty(low);
        let in_low = self.glsl(find, ty, &[low]);
        let Some(high) = high else { return in_low };
        let in_high = self.glsl(find, ty, &[high]);
        let in_high = self.with_constant(Op::BitwiseOr, in_high, 32);
        self.glsl(better, ty, &[in_low, in_high])
    }

    pub(super) fn reverse_bits(&mut self, value: Value) -> Value {
        let scalar = self.lanes(value).0;
        let (low, high) = self.words(value);
        let mut reversed = self.same(Op::BitReverse, &[low]);
        if scalar.bits() == 16 {
            reversed = self.with_constant(Op::ShiftRightLogical, reversed, 16);
        }
        if let Some(high) = high {
            let high = self.same(Op::BitReverse, &[high]);
            let [top, bottom] = [reversed, high].map(|word| self.cast(word, Scalar::U64));
            let top = self.with_constant(Op::ShiftLeftLogical, top, 32);
            reversed = self.same(Op::BitwiseOr, &[top, bottom]);
        }
        self.cast(reversed, scalar)
    }
}
