//! Instructions on numbers.

use hlslsmith_hlsl::program::BinaryOp::*;
use hlslsmith_hlsl::types::Scalar;
use spirv::Op as Spv;

use super::meaning::{Meaning, Reads};
use super::{Applied, Value};
use crate::code::{Lanes, Slot};
use crate::lower::Lowerer;
use crate::lower::expr::lanes_of;
use crate::lower::intrinsic::Formula;
use crate::number::{Binary, Unary, mask};

impl Lowerer<'_> {
    /// `None` where the operands do not suit the instruction.
    pub(super) fn on_numbers(&mut self, (reads, meaning): (Reads, Meaning), applied: &Applied) -> Option<Slot> {
        let (values, result) = (&applied.values, applied.result);
        let first = values.first()?.ty;
        let (scalar, count) = (reads.view(first)?, lanes_of(first).1);
        let (arity, width) = match meaning {
            Meaning::Unary(_) | Meaning::Counting(..) | Meaning::Convert(_) => (1, count),
            Meaning::Like(_, arity) => (arity, count),
            Meaning::Reducing(_, arity) => (arity, 1),
            _ => (2, count),
        };
        let suits = |value: &Value| reads.view(value.ty).is_some() && lanes_of(value.ty).1 == count;
        if values.len() != arity || !values.iter().all(suits) || result.numeric()?.1.components() != width {
            return None;
        }
        let [a, b, c] = [0, 1, 2].map(|index| Lanes::each(values.get(index).map_or(0, |value| value.slot)));
        let formula = &mut Formula { lowerer: self, scalar, count, span: applied.span };
        let lanes = match meaning {
            Meaning::Operator(op) => formula.operator(op, a, b),
            Meaning::Unless(op) => {
                let holds = formula.operator(op, a, b);
                formula.with(Scalar::Bool, count).unary(Unary::Complement, holds)
            }
            Meaning::OrderedNotEqual | Meaning::UnorderedEqual => {
                let (less, greater) = (formula.operator(Less, a, b), formula.operator(Greater, a, b));
                let op = if matches!(meaning, Meaning::OrderedNotEqual) { NotEqual } else { Equal };
                formula.with(Scalar::Bool, count).operator(op, less, greater)
            }
            Meaning::Shift(op) => {
                let greatest = formula.with(Scalar::U64, count).number(scalar.bits() as u8 - 1);
                let by = formula.binary(Binary::AtMost, b, greatest);
                formula.with(scalar, count).operator(op, a, by)
            }
            Meaning::Unary(op) => formula.unary(op, a),
            Meaning::Counting(op, from) => {
                let counted = formula.unary(op, a);
                formula.with(from, count).unary(Unary::Convert(lanes_of(result).0), counted)
            }
            Meaning::Convert(to) => formula.unary(Unary::Convert(to.view(result)?), a),
            Meaning::Like(intrinsic, _) | Meaning::Reducing(intrinsic, _) => {
                formula.intrinsic(intrinsic, [a, b, c], [first; 2], result)
            }
        };
        Some(lanes.start)
    }

    /// Works in 64 bits, where no shift is too large for the 32-bit operands that Vulkan allows.
    pub(super) fn bit_field(&mut self, op: Spv, applied: &Applied) -> Option<Slot> {
        let (bases, [offset, width]) = applied.values.split_last_chunk()?;
        let is_word = Reads::Unsigned.view(applied.result) == Some(Scalar::U32);
        let suits = bases.len() == 1 + usize::from(op == Spv::BitFieldInsert)
            && bases.iter().all(|base| base.ty == applied.result)
            && [offset, width].iter().all(|value| Reads::Unsigned.view(value.ty).is_some());
        (is_word && suits).then_some(())?;
        let (base, offset, width) = (Lanes::each(bases[0].slot), Lanes::splat(offset.slot), Lanes::splat(width.slot));
        let all = Lanes::splat(self.constant(mask(Scalar::U32), applied.span));
        let f =
            &mut Formula { lowerer: self, scalar: Scalar::U64, count: lanes_of(applied.result).1, span: applied.span };
        let (one, bits) = (f.number(1), f.number(32));
        let end = f.operator(Add, offset, width);
        let end = f.binary(Binary::AtMost, end, bits);
        let width = f.operator(Subtract, end, offset);
        let above = f.operator(ShiftLeft, one, width);
        let ones = f.operator(Subtract, above, one);
        let result = if let [_, insert] = bases {
            let (field, moved) =
                (f.operator(ShiftLeft, ones, offset), f.operator(ShiftLeft, Lanes::each(insert.slot), offset));
            let changed = f.operator(Xor, base, moved);
            let changed = f.operator(And, changed, field);
            f.operator(Xor, base, changed)
        } else {
            let moved = f.operator(ShiftRight, base, offset);
            let field = f.operator(And, moved, ones);
            let sign = if op == Spv::BitFieldSExtract { f.operator(ShiftRight, above, one) } else { f.number(0) };
            let flipped = f.operator(Xor, field, sign);
            f.operator(Subtract, flipped, sign)
        };
        Some(f.operator(And, result, all).start)
    }
}
