//! Instructions that take composites apart and put them together.

use hlslsmith_hlsl::source::Span;
use hlslsmith_hlsl::types::{Shape, Type};
use spirv::Op as Spv;

use super::meaning::Reads;
use super::{Applied, Value};
use crate::code::{Address, Op, Part, Reference, Slot};
use crate::lower::Lowerer;

impl Lowerer<'_> {
    pub(super) fn on_composites(&mut self, op: Spv, applied: &Applied) -> Option<Slot> {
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
}
