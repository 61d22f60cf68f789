//! Inline SPIR-V instructions on plain values. An instruction reads its operands as it says, whatever their types.

use hlslsmith_hlsl::program::BinaryOp::{self, *};
use hlslsmith_hlsl::program::{Barrier, Expr, ExprKind, Instruction, Intrinsic, Operand};
use hlslsmith_hlsl::source::Span;
use hlslsmith_hlsl::types::{Scalar, Shape, Type};
use spirv::{GlslStd450Op as Glsl, MemorySemantics, Op as Spv};

use super::Lowerer;
use super::expr::lanes_of;
use super::intrinsic::Formula;
use crate::Undefined;
use crate::code::{Address, Lanes, Op, Part, Reference, Slot};
use crate::number::{Binary, Unary, mask};

/// How an instruction reads the bits of its operands.
#[derive(Clone, Copy, PartialEq)]
enum Reads {
    Signed,
    Unsigned,
    Float,
    Bool,
}

impl Reads {
    /// The scalar that an operand of this type is read as, if it is of the right class.
    fn view(self, ty: Type) -> Option<Scalar> {
        let scalar = ty.numeric()?.0;
        let width = scalar.bytes() as usize / 4;
        match self {
            Reads::Signed if scalar.is_integer() => Some([Scalar::I16, Scalar::I32, Scalar::I64][width]),
            Reads::Unsigned if scalar.is_integer() => Some([Scalar::U16, Scalar::U32, Scalar::U64][width]),
            Reads::Float if scalar.is_float() => Some(scalar),
            Reads::Bool if scalar == Scalar::Bool => Some(scalar),
            _ => None,
        }
    }
}

/// What an instruction on numbers does.
#[derive(Clone, Copy)]
enum Meaning {
    Operator(BinaryOp),
    /// True where this comparison is false, and so for a NaN.
    Unless(BinaryOp),
    OrderedNotEqual,
    UnorderedEqual,
    Shift(BinaryOp),
    Unary(Unary),
    /// The operation, whose `uint` or `int` result is then converted to the result's type.
    Counting(Unary, Scalar),
    Convert(Reads),
    /// With this many operands of one shape, and a result of the same.
    Like(Intrinsic, usize),
    /// With this many operands of one shape, and a scalar result.
    Reducing(Intrinsic, usize),
}

fn core_meaning(op: Spv) -> Option<(Reads, Meaning)> {
    use Meaning::*;
    use Reads::*;
    Some(match op {
        Spv::IAdd => (Unsigned, Operator(Add)),
        Spv::ISub => (Unsigned, Operator(Subtract)),
        Spv::IMul => (Unsigned, Operator(Multiply)),
        Spv::UDiv => (Unsigned, Operator(Divide)),
        Spv::SDiv => (Signed, Operator(Divide)),
        Spv::UMod => (Unsigned, Operator(Remainder)),
        Spv::SRem | Spv::SMod => (Signed, Operator(Remainder)),
        Spv::SNegate => (Unsigned, Unary(self::Unary::Negate)),
        Spv::FAdd => (Float, Operator(Add)),
        Spv::FSub => (Float, Operator(Subtract)),
        Spv::FMul => (Float, Operator(Multiply)),
        Spv::FDiv => (Float, Operator(Divide)),
        Spv::FRem => (Float, Operator(Remainder)),
        Spv::FNegate => (Float, Unary(self::Unary::Negate)),
        Spv::Dot => (Float, Reducing(Intrinsic::Dot, 2)),
        Spv::IsNan => (Float, Unary(self::Unary::IsNan)),
        Spv::IsInf => (Float, Unary(self::Unary::IsInf)),
        Spv::BitwiseAnd => (Unsigned, Operator(And)),
        Spv::BitwiseOr => (Unsigned, Operator(Or)),
        Spv::BitwiseXor => (Unsigned, Operator(Xor)),
        Spv::Not => (Unsigned, Unary(self::Unary::Complement)),
        Spv::ShiftLeftLogical => (Unsigned, Shift(ShiftLeft)),
        Spv::ShiftRightLogical => (Unsigned, Shift(ShiftRight)),
        Spv::ShiftRightArithmetic => (Signed, Shift(ShiftRight)),
        Spv::BitReverse => (Unsigned, Unary(self::Unary::ReverseBits)),
        Spv::BitCount => (Unsigned, Counting(self::Unary::CountBits, Scalar::I32)),
        Spv::LogicalAnd => (Bool, Operator(And)),
        Spv::LogicalOr => (Bool, Operator(Or)),
        Spv::LogicalNot => (Bool, Unary(self::Unary::Complement)),
        Spv::All => (Bool, Reducing(Intrinsic::All, 1)),
        Spv::Any => (Bool, Reducing(Intrinsic::Any, 1)),
        Spv::ConvertFToU => (Float, Convert(Unsigned)),
        Spv::ConvertFToS => (Float, Convert(Signed)),
        Spv::ConvertUToF => (Unsigned, Convert(Float)),
        Spv::ConvertSToF => (Signed, Convert(Float)),
        Spv::UConvert => (Unsigned, Convert(Unsigned)),
        Spv::SConvert => (Signed, Convert(Unsigned)),
        Spv::FConvert => (Float, Convert(Float)),
        _ => return comparison(op),
    })
}

fn comparison(op: Spv) -> Option<(Reads, Meaning)> {
    use Meaning::*;
    use Reads::*;
    Some(match op {
        Spv::LogicalEqual => (Bool, Operator(Equal)),
        Spv::LogicalNotEqual => (Bool, Operator(NotEqual)),
        Spv::IEqual => (Unsigned, Operator(Equal)),
        Spv::INotEqual => (Unsigned, Operator(NotEqual)),
        Spv::ULessThan => (Unsigned, Operator(Less)),
        Spv::ULessThanEqual => (Unsigned, Operator(LessEqual)),
        Spv::UGreaterThan => (Unsigned, Operator(Greater)),
        Spv::UGreaterThanEqual => (Unsigned, Operator(GreaterEqual)),
        Spv::SLessThan => (Signed, Operator(Less)),
        Spv::SLessThanEqual => (Signed, Operator(LessEqual)),
        Spv::SGreaterThan => (Signed, Operator(Greater)),
        Spv::SGreaterThanEqual => (Signed, Operator(GreaterEqual)),
        Spv::FOrdEqual => (Float, Operator(Equal)),
        Spv::FOrdNotEqual => (Float, OrderedNotEqual),
        Spv::FOrdLessThan => (Float, Operator(Less)),
        Spv::FOrdLessThanEqual => (Float, Operator(LessEqual)),
        Spv::FOrdGreaterThan => (Float, Operator(Greater)),
        Spv::FOrdGreaterThanEqual => (Float, Operator(GreaterEqual)),
        Spv::FUnordEqual => (Float, UnorderedEqual),
        Spv::FUnordNotEqual => (Float, Operator(NotEqual)),
        Spv::FUnordLessThan => (Float, Unless(GreaterEqual)),
        Spv::FUnordLessThanEqual => (Float, Unless(Greater)),
        Spv::FUnordGreaterThan => (Float, Unless(LessEqual)),
        Spv::FUnordGreaterThanEqual => (Float, Unless(Less)),
        _ => return None,
    })
}

fn glsl_meaning(op: Glsl) -> Option<(Reads, Meaning)> {
    use Meaning::{Counting, Like};
    use Reads::*;
    Some(match op {
        Glsl::FAbs => (Float, Like(Intrinsic::Abs, 1)),
        Glsl::SAbs => (Signed, Like(Intrinsic::Abs, 1)),
        Glsl::FSign => (Float, Counting(Unary::Sign, Scalar::I32)),
        Glsl::SSign => (Signed, Counting(Unary::Sign, Scalar::I32)),
        Glsl::Floor => (Float, Like(Intrinsic::Floor, 1)),
        Glsl::Ceil => (Float, Like(Intrinsic::Ceil, 1)),
        Glsl::Trunc => (Float, Like(Intrinsic::Trunc, 1)),
        Glsl::RoundEven => (Float, Like(Intrinsic::Round, 1)),
        Glsl::Fract => (Float, Like(Intrinsic::Frac, 1)),
        Glsl::FMin | Glsl::NMin => (Float, Like(Intrinsic::Min, 2)),
        Glsl::UMin => (Unsigned, Like(Intrinsic::Min, 2)),
        Glsl::SMin => (Signed, Like(Intrinsic::Min, 2)),
        Glsl::FMax | Glsl::NMax => (Float, Like(Intrinsic::Max, 2)),
        Glsl::UMax => (Unsigned, Like(Intrinsic::Max, 2)),
        Glsl::SMax => (Signed, Like(Intrinsic::Max, 2)),
        Glsl::FClamp | Glsl::NClamp => (Float, Like(Intrinsic::Clamp, 3)),
        Glsl::UClamp => (Unsigned, Like(Intrinsic::Clamp, 3)),
        Glsl::SClamp => (Signed, Like(Intrinsic::Clamp, 3)),
        Glsl::FMix => (Float, Like(Intrinsic::Lerp, 3)),
        Glsl::Step => (Float, Like(Intrinsic::Step, 2)),
        Glsl::Fma => (Float, Like(Intrinsic::Fma, 3)),
        Glsl::FindILsb => (Unsigned, Counting(Unary::FirstBitLow, Scalar::I32)),
        Glsl::FindUMsb => (Unsigned, Counting(Unary::FirstBitHigh, Scalar::I32)),
        Glsl::FindSMsb => (Signed, Counting(Unary::FirstBitHigh, Scalar::I32)),
        _ => return None,
    })
}

/// An evaluated operand that is an id.
#[derive(Clone, Copy)]
struct Value {
    slot: Slot,
    ty: Type,
    constant: Option<u64>,
}

/// An instruction with its operands evaluated.
struct Applied {
    values: Vec<Value>,
    literals: Vec<u32>,
    result: Type,
    span: Span,
}

impl Lowerer<'_> {
    pub(super) fn instruction(&mut self, instruction: &Instruction, result: Type, span: Span) -> Slot {
        let (mut exprs, mut literals) = (Vec::<&Expr>::new(), Vec::new());
        for operand in &instruction.operands {
            match operand {
                Operand::Value(expr) => exprs.push(expr),
                Operand::Literal(literal) => literals.push(*literal),
                Operand::Type(_) => {}
            }
        }
        let slots = self.unsequenced(exprs.iter().copied(), span);
        let value = |(slot, expr): (Slot, &Expr)| {
            let constant = if let ExprKind::Constant(bits) = expr.kind { Some(bits) } else { None };
            Value { slot, ty: expr.ty, constant }
        };
        let applied = Applied { values: slots.into_iter().zip(exprs).map(value).collect(), literals, result, span };
        let (opcode, set) = (instruction.opcode, instruction.set.as_deref());
        let slot = match (set, Spv::from_u32(opcode)) {
            (None, Some(op)) => match core_meaning(op) {
                Some(meaning) => self.on_numbers(meaning, &applied),
                None => self.structural(op, &applied).or_else(|| self.on_composites(op, &applied)),
            },
            (Some("GLSL.std.450"), _) => {
                Glsl::from_u32(opcode).and_then(glsl_meaning).and_then(|meaning| self.on_numbers(meaning, &applied))
            }
            _ => None,
        };
        slot.unwrap_or_else(|| {
            let name = match (set, Spv::from_u32(opcode)) {
                (None, Some(op)) => format!("Op{op:?}"),
                _ => format!("instruction {opcode} of {}", set.unwrap_or("SPIR-V")),
            };
            self.unsupported(result, span, format!("the interpreter cannot run {name} on these operands"))
        })
    }

    /// `None` where the operands do not suit the instruction.
    fn on_numbers(&mut self, (reads, meaning): (Reads, Meaning), applied: &Applied) -> Option<Slot> {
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

    /// The instructions that compute nothing, or keep bits as they are.
    fn structural(&mut self, op: Spv, applied: &Applied) -> Option<Slot> {
        let (result, span, size) = (applied.result, applied.span, self.size(applied.result));
        let is_bits =
            |ty: Type| matches!(ty, Type::DevicePointer(..)) || ty.numeric().is_some_and(|n| n.0 != Scalar::Bool);
        let bits = |ty: Type| lanes_of(ty).0.bits() * lanes_of(ty).1;
        Some(match (op, applied.values.as_slice()) {
            (Spv::Nop | Spv::Decorate | Spv::MemberDecorate | Spv::DecorateId | Spv::DecorateString, _)
                if size == 0 =>
            {
                0
            }
            (Spv::MemberDecorateString | Spv::Name | Spv::MemberName | Spv::AssumeTrueKHR, _) if size == 0 => 0,
            (Spv::CopyObject | Spv::ExpectKHR, [value, ..]) if value.ty == result => value.slot,
            (Spv::CopyLogical, [value])
                if self.size(value.ty) == size && matches!(result, Type::Struct(_) | Type::Array(..)) =>
            {
                self.convert(value.slot, value.ty, result, span)
            }
            (Spv::Undef, []) => self.undefined(size, "OpUndef has no value", span),
            (Spv::Bitcast | Spv::ConvertPtrToU | Spv::ConvertUToPtr, &[Value { slot, ty, .. }])
                if is_bits(ty) && is_bits(result) && bits(ty) == bits(result) =>
            {
                let (scalar, count) = lanes_of(ty);
                Formula { lowerer: self, scalar, count, span }.bitcast(Lanes::each(slot), lanes_of(result)).start
            }
            (Spv::Select, [condition, then, otherwise]) if then.ty == result && otherwise.ty == result => {
                let (scalar, count) = (Reads::Bool.view(condition.ty)?, lanes_of(condition.ty).1);
                let condition = (count == 1 || count == size)
                    .then_some(Lanes { start: condition.slot, step: (count > 1).into() })?;
                let formula = &mut Formula { lowerer: self, scalar, count: size, span };
                formula.select(condition, Lanes::each(then.slot), Lanes::each(otherwise.slot)).start
            }
            (Spv::VectorTimesScalar | Spv::MatrixTimesScalar, [left, right]) if left.ty == result => {
                let scalar = Reads::Float.view(result).filter(|&scalar| right.ty == Type::scalar(scalar))?;
                self.binary(
                    Binary::Operator(Multiply),
                    scalar,
                    (Lanes::each(left.slot), Lanes::splat(right.slot)),
                    size,
                    span,
                )
            }
            (Spv::ControlBarrier, [execution, scope, semantics]) if size == 0 => {
                (execution.constant? == spirv::Scope::Workgroup as u64).then_some(())?;
                self.barrier(fence(scope.constant?, semantics.constant?, true), span)
            }
            (Spv::MemoryBarrier, [scope, semantics]) if size == 0 => {
                self.barrier(fence(scope.constant?, semantics.constant?, false), span)
            }
            _ => return None,
        })
    }

    fn undefined(&mut self, count: u32, detail: &str, span: Span) -> Slot {
        let (dst, kind) = (self.allocate(count), Undefined::Uninitialised.into());
        self.emit(Op::Unspecified { dst, count, kind, detail: detail.into() }, span);
        dst
    }

    fn on_composites(&mut self, op: Spv, applied: &Applied) -> Option<Slot> {
        let (result, span, size) = (applied.result, applied.span, self.size(applied.result));
        let dst = self.allocate(size);
        match (op, applied.values.as_slice()) {
            (Spv::CompositeConstruct, parts) if parts.iter().map(|part| self.size(part.ty)).sum::<u32>() == size => {
                (!self.types.contains(result, &|ty| matches!(ty, Type::Pointer(..)))).then_some(())?;
                parts.iter().fold(dst, |dst, part| {
                    self.copy(dst, part.slot, self.size(part.ty), span);
                    dst + self.size(part.ty)
                });
            }
            (Spv::CompositeExtract, [whole]) => {
                return Some(whole.slot + self.part(whole.ty, &applied.literals, result)?);
            }
            (Spv::CompositeInsert, [part, whole]) if whole.ty == result => {
                let offset = self.part(result, &applied.literals, part.ty)?;
                self.copy(dst, whole.slot, size, span);
                self.copy(dst + offset, part.slot, self.size(part.ty), span);
            }
            (Spv::VectorShuffle, [first, second]) if applied.literals.len() == size as usize => {
                let (lower, upper) = (first.ty.numeric()?.1.components(), second.ty.numeric()?.1.components());
                for (dst, &pick) in (dst..).zip(&applied.literals) {
                    let src = match pick.checked_sub(lower) {
                        None => first.slot + pick,
                        Some(pick) if pick < upper => second.slot + pick,
                        Some(_) => self.undefined(1, "this component of the shuffle has no value", span),
                    };
                    self.copy(dst, src, 1, span);
                }
            }
            (Spv::VectorExtractDynamic, [vector, index]) if size == 1 => {
                let place = self.component(vector.slot, vector.ty, index, span)?;
                self.emit(Op::Load { dst, place }, span);
            }
            (Spv::VectorInsertDynamic, [vector, part, index]) if vector.ty == result && self.size(part.ty) == 1 => {
                self.copy(dst, vector.slot, size, span);
                let place = self.component(dst, result, index, span)?;
                self.emit(Op::Store { src: part.slot, place }, span);
            }
            (Spv::BitFieldUExtract | Spv::BitFieldSExtract | Spv::BitFieldInsert, _) => {
                return self.bit_field(op, applied);
            }
            _ => return None,
        }
        Some(dst)
    }

    /// Where in a `ty` the part at `indices` starts, if there is one and it is a `wanted`.
    fn part(&self, mut ty: Type, indices: &[u32], wanted: Type) -> Option<u32> {
        let mut start = 0;
        for &index in indices {
            let (inner, length) = match ty {
                Type::Struct(id) => {
                    ty = self.types[id].members.get(index as usize)?.ty;
                    start += self.offsets[id.index()][index as usize];
                    continue;
                }
                Type::Array(element, length) => (self.types[element], length),
                Type::Numeric(scalar, Shape::Matrix(rows @ 2.., columns @ 2..)) => {
                    (Type::Numeric(scalar, Shape::Vector(columns)), rows.into())
                }
                Type::Numeric(scalar, shape) => (Type::scalar(scalar), shape.components()),
                _ => return None,
            };
            ty = (index < length).then_some(inner)?;
            start += index * self.size(inner);
        }
        (ty == wanted).then_some(start)
    }

    fn component(&mut self, vector: Slot, ty: Type, index: &Value, span: Span) -> Option<Reference> {
        let (dst, length, scalar) = (self.allocate(1), ty.numeric()?.1.components(), Reads::Signed.view(index.ty)?);
        self.emit(Op::Index { dst, base: Address::slot(vector), index: index.slot, scalar, length, stride: 1 }, span);
        Some(Reference { address: Address::held(dst), part: Part::Run(1) })
    }

    /// Works in 64 bits, where no shift is too large for the 32-bit operands that Vulkan allows.
    fn bit_field(&mut self, op: Spv, applied: &Applied) -> Option<Slot> {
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

/// What a barrier with this memory scope and these semantics orders within a workgroup.
fn fence(scope: u64, semantics: u64, sync: bool) -> Barrier {
    let semantics = MemorySemantics::from_bits_truncate(semantics as u32);
    let orders = semantics.intersects(MemorySemantics::ACQUIRE_RELEASE | MemorySemantics::SEQUENTIALLY_CONSISTENT)
        && ![spirv::Scope::Subgroup as u64, spirv::Scope::Invocation as u64].contains(&scope);
    Barrier {
        group_memory: orders && semantics.contains(MemorySemantics::WORKGROUP_MEMORY),
        device_memory: orders && semantics.intersects(MemorySemantics::UNIFORM_MEMORY | MemorySemantics::IMAGE_MEMORY),
        sync,
    }
}
