//! Instructions that compute with logical pointers, or ask an image for its size.

use hlslsmith_hlsl::program::BinaryOp::{Equal, NotEqual};
use hlslsmith_hlsl::types::{Resource, Scalar, Shape, Type};
use spirv::Op as Spv;

use super::meaning::Reads;
use super::{Applied, Value};
use crate::code::{Lanes, Op, Slot};
use crate::lower::Lowerer;
use crate::number::Binary;

/// An integer is read as signed wherever it counts elements.
fn count_of(ty: Type) -> Option<Scalar> {
    Reads::Signed.view(ty).filter(|_| matches!(ty, Type::Numeric(_, Shape::Scalar)))
}

impl Lowerer<'_> {
    pub(super) fn on_handles(&mut self, op: Spv, applied: &Applied) -> Option<Slot> {
        let (result, span) = (applied.result, applied.span);
        let (first, rest) = applied.values.split_first()?;
        let ty = match first.ty {
            Type::Pointer(_, target) if self.size(self.types[target]) > 0 => self.types[target],
            Type::Resource(Resource::Image(image)) if op == Spv::ImageQuerySize && rest.is_empty() => {
                let count = Reads::Unsigned.view(result).map(|_| self.size(result))?;
                let dst = (count == u32::from(image.dimension.rank())).then(|| self.allocate(count))?;
                self.emit(Op::Size { dst, resource: first.slot, count }, span);
                return Some(dst);
            }
            _ => return None,
        };
        let (&[Value { slot, ty: second, .. }], dst) = (rest, self.allocate(1)) else { return None };
        let operation = match op {
            Spv::PtrAccessChain => {
                Op::Neighbour { dst, pointer: first.slot, ty, distance: slot, scalar: count_of(second)? }
            }
            Spv::PtrDiff if second == first.ty => {
                Op::Distance { dst, pointers: [first.slot, slot], ty, scalar: count_of(result)? }
            }
            Spv::PtrEqual | Spv::PtrNotEqual if second == first.ty && result == Type::BOOL => {
                let [left, right] = [first.slot, slot].map(|pointer| {
                    let dst = self.allocate(1);
                    self.emit(Op::Identify { dst, pointer, count: self.size(ty) }, span);
                    Lanes::each(dst)
                });
                let op = Binary::Operator(if op == Spv::PtrEqual { Equal } else { NotEqual });
                Op::Binary { op, scalar: Scalar::U32, dst, left, right, count: 1 }
            }
            _ => return None,
        };
        self.emit(operation, span);
        Some(dst)
    }
}
