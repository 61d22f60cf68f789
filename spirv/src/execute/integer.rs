//! Integer and boolean operations on one component. A bool is an integer of one bit.
//!
//! Undefined bits spread no further than they must, since compilers fill fresh words bit-field by bit-field.

use rspirv::spirv::{GlslStd450Op as Glsl, Op};

use super::cell::{Cell, Lane, Widths, strict};
use crate::module::{mask, sign_extend};

pub(super) const ADD: Lane = |&[a, b, ..], _| carrying(a, b, a.bits.wrapping_add(b.bits));
pub(super) const SUBTRACT: Lane = |&[a, b, ..], _| carrying(a, b, a.bits.wrapping_sub(b.bits));
pub(super) const MULTIPLY: Lane = |&[a, b, ..], w| multiply(a, b, w.a);
pub(super) const AND: Lane = |&[a, b, ..], _| and(a, b);
pub(super) const OR: Lane = |&[a, b, ..], _| not(and(not(a), not(b)));
pub(super) const XOR: Lane = |&[a, b, ..], _| Cell { bits: a.bits ^ b.bits, undefined: a.undefined | b.undefined };
pub(super) const ZERO_EXTEND: Lane = |&[a, ..], w| a.cut_to(w.a);
pub(super) const SIGN_EXTEND: Lane = |&[a, ..], w| a.map(|bits| sign_extend(bits, w.a) as u64);
pub(super) const SIGNED_MIN: Lane = |c, w| signed(c, w, |a, b, _| Some(a.min(b)));
pub(super) const SIGNED_MAX: Lane = |c, w| signed(c, w, |a, b, _| Some(a.max(b)));
pub(super) const UNSIGNED_MIN: Lane = |c, _| strict(c, |a, b, _| Some(a.min(b)));
pub(super) const UNSIGNED_MAX: Lane = |c, _| strict(c, |a, b, _| Some(a.max(b)));
pub(super) const SELECT: Lane = |&[condition, a, b, _], _| match condition.defined() {
    Some(0) => b,
    Some(_) => a,
    None => Cell { bits: b.bits, undefined: a.undefined | b.undefined | (a.bits ^ b.bits) },
};
pub(super) const SIGNED_SATURATING_ADD: Lane = |c, w| {
    let most = (mask(w.a) >> 1) as i64;
    signed(c, w, |a, b, _| Some(a.saturating_add(b).clamp(!most, most)))
};
pub(super) const UNSIGNED_SATURATING_ADD: Lane = |c, w| strict(c, |a, b, _| Some(a.saturating_add(b).min(mask(w.a))));

/// The operation of a core opcode that works component by component.
pub(super) fn lane(op: Op) -> Option<Lane> {
    Some(match op {
        Op::IAdd => ADD,
        Op::ISub => SUBTRACT,
        Op::IMul => MULTIPLY,
        Op::SNegate => |&[a, ..], _| carrying(a, a, a.bits.wrapping_neg()),
        Op::UDiv => |c, _| strict(c, |a, b, _| a.checked_div(b)),
        Op::UMod => |c, _| strict(c, |a, b, _| a.checked_rem(b)),
        Op::SDiv => |c, w| divide(c, w, |a, b| a / b),
        Op::SRem => |c, w| divide(c, w, |a, b| a % b),
        Op::SMod => |c, w| divide(c, w, |a, b| if a % b != 0 && (a < 0) != (b < 0) { a % b + b } else { a % b }),
        Op::BitwiseAnd | Op::LogicalAnd => AND,
        Op::BitwiseOr | Op::LogicalOr => OR,
        Op::BitwiseXor | Op::LogicalNotEqual => XOR,
        Op::Not | Op::LogicalNot => |&[a, ..], _| not(a),
        Op::ShiftLeftLogical => |c, w| shift(c, w, |bits, count| bits << count),
        Op::ShiftRightLogical => |c, w| shift(c, w, |bits, count| bits >> count),
        Op::ShiftRightArithmetic => |c, w| shift(c, w, |bits, count| (sign_extend(bits, w.a) >> count) as u64),
        Op::BitFieldInsert => insert_field,
        Op::BitFieldUExtract => |c, w| extract_field(c, w, |bits, count| bits & mask(count)),
        Op::BitFieldSExtract => |c, w| extract_field(c, w, |bits, count| sign_extend(bits, count) as u64),
        Op::BitReverse => |&[a, ..], w| a.map(|bits| bits.reverse_bits() >> (64 - w.a)),
        Op::BitCount => |c, _| strict(c, |a, _, _| Some(a.count_ones().into())),
        Op::UConvert => ZERO_EXTEND,
        Op::SConvert => SIGN_EXTEND,
        Op::IEqual | Op::LogicalEqual | Op::PtrEqual => |&[a, b, ..], _| not(differs(a, b)),
        Op::INotEqual | Op::PtrNotEqual => |&[a, b, ..], _| differs(a, b),
        Op::ULessThan => |c, _| strict(c, |a, b, _| Some((a < b).into())),
        Op::ULessThanEqual => |c, _| strict(c, |a, b, _| Some((a <= b).into())),
        Op::UGreaterThan => |c, _| strict(c, |a, b, _| Some((a > b).into())),
        Op::UGreaterThanEqual => |c, _| strict(c, |a, b, _| Some((a >= b).into())),
        Op::SLessThan => |c, w| signed(c, w, |a, b, _| Some((a < b).into())),
        Op::SLessThanEqual => |c, w| signed(c, w, |a, b, _| Some((a <= b).into())),
        Op::SGreaterThan => |c, w| signed(c, w, |a, b, _| Some((a > b).into())),
        Op::SGreaterThanEqual => |c, w| signed(c, w, |a, b, _| Some((a >= b).into())),
        _ => return None,
    })
}

/// The operations that give the two members of an extended result.
pub(super) fn pair(op: Op) -> Option<[Lane; 2]> {
    Some(match op {
        Op::IAddCarry => [ADD, |c, w| strict(c, |a, b, _| Some(((u128::from(a) + u128::from(b)) >> w.a) as u64))],
        Op::ISubBorrow => [SUBTRACT, |c, _| strict(c, |a, b, _| Some((a < b).into()))],
        Op::UMulExtended => {
            [MULTIPLY, |c, w| strict(c, |a, b, _| Some(((u128::from(a) * u128::from(b)) >> w.a) as u64))]
        }
        Op::SMulExtended => {
            [MULTIPLY, |c, w| signed(c, w, |a, b, _| Some(((i128::from(a) * i128::from(b)) >> w.a) as i64))]
        }
        _ => return None,
    })
}

pub(super) fn extended_lane(op: Glsl) -> Option<Lane> {
    Some(match op {
        Glsl::SAbs => |c, w| signed(c, w, |a, _, _| Some(a.wrapping_abs())),
        Glsl::SSign => |c, w| signed(c, w, |a, _, _| Some(a.signum())),
        Glsl::SMin => SIGNED_MIN,
        Glsl::SMax => SIGNED_MAX,
        Glsl::UMin => UNSIGNED_MIN,
        Glsl::UMax => UNSIGNED_MAX,
        Glsl::SClamp => |c, w| signed(c, w, |a, low, high| Some(a.max(low).min(high))),
        Glsl::UClamp => |c, _| strict(c, |a, low, high| Some(a.max(low).min(high))),
        Glsl::FindILsb => |c, _| strict(c, |a, _, _| Some(if a == 0 { u64::MAX } else { a.trailing_zeros().into() })),
        Glsl::FindUMsb => |c, _| strict(c, |a, _, _| Some(a.checked_ilog2().map_or(u64::MAX, u64::from))),
        Glsl::FindSMsb => |c, w| signed(c, w, |a, _, _| Some(a.max(!a).checked_ilog2().map_or(-1, i64::from))),
        _ => return None,
    })
}

#[inline]
fn signed(cells: &[Cell; 4], widths: Widths, compute: impl FnOnce(i64, i64, i64) -> Option<i64>) -> Cell {
    let extend = |bits| sign_extend(bits, widths.a);
    strict(cells, |a, b, c| compute(extend(a), extend(b), extend(c)).map(|result| result as u64))
}

fn divide(cells: &[Cell; 4], widths: Widths, compute: fn(i64, i64) -> i64) -> Cell {
    let least = i64::MIN >> (64 - widths.a);
    signed(cells, widths, |a, b, _| (b != 0 && (a, b) != (least, -1)).then(|| compute(a, b)))
}

/// A carry takes undefinedness from the lowest undefined bit upward.
#[inline]
fn carrying(a: Cell, b: Cell, bits: u64) -> Cell {
    let undefined = a.undefined | b.undefined;
    Cell { bits, undefined: undefined | undefined.wrapping_neg() }
}

#[inline]
fn multiply(a: Cell, b: Cell, width: u32) -> Cell {
    let product = carrying(a, b, a.bits.wrapping_mul(b.bits));
    let low_zeros = |cell: Cell| (cell.bits | cell.undefined).trailing_zeros();
    Cell { undefined: product.undefined & !mask(low_zeros(a) + low_zeros(b)) & mask(width), ..product }
}

#[inline]
fn and(a: Cell, b: Cell) -> Cell {
    let may_be_set = (a.bits | a.undefined) & (b.bits | b.undefined);
    Cell { bits: a.bits & b.bits, undefined: (a.undefined | b.undefined) & may_be_set }
}

#[inline]
fn not(a: Cell) -> Cell {
    Cell { bits: !a.bits, ..a }
}

#[inline]
fn differs(a: Cell, b: Cell) -> Cell {
    let undefined = a.undefined | b.undefined;
    match (a.bits ^ b.bits) & !undefined {
        0 if undefined != 0 => Cell::UNDEFINED,
        difference => Cell::new((difference != 0).into()),
    }
}

#[inline]
fn shift(&[a, count, ..]: &[Cell; 4], widths: Widths, by: impl Fn(u64, u64) -> u64) -> Cell {
    let count = count.defined().filter(|&count| count < widths.a.into());
    count.map_or(Cell::UNDEFINED, |count| a.cut_to(widths.a).map(|bits| by(bits, count)))
}

/// A bit-field's offset and count, if it lies within the word.
fn field(offset: Cell, count: Cell, width: u32) -> Option<(u32, u32)> {
    let (offset, count) = (offset.defined()?, count.defined()?);
    (offset.checked_add(count)? <= width.into()).then_some((offset as u32, count as u32))
}

fn insert_field(&[base, insert, offset, count]: &[Cell; 4], widths: Widths) -> Cell {
    match field(offset, count, widths.a) {
        None => Cell::UNDEFINED,
        Some((_, 0)) => base,
        Some((offset, count)) => {
            base.map(|bits| bits & !(mask(count) << offset)).beside(insert.cut_to(count).map(|bits| bits << offset))
        }
    }
}

fn extract_field(&[base, offset, count, _]: &[Cell; 4], widths: Widths, extend: fn(u64, u32) -> u64) -> Cell {
    match field(offset, count, widths.a) {
        None => Cell::UNDEFINED,
        Some((_, 0)) => Cell::ZERO,
        Some((offset, count)) => base.map(|bits| extend(bits >> offset, count)),
    }
}
