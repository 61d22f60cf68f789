//! The instructions of inline SPIR-V that would need the VariablePointers capability. On handles they are arithmetic.

use hlslsmith_hlsl::program::{Expr, Operand};
use hlslsmith_hlsl::types::{Scalar, Shape, Type};
use rspirv::spirv::Op;

use super::Lowerer;
use super::location::{Location, Step};
use crate::ir::Value;

/// No path has this tag.
const NULL: u32 = u32::MAX;

fn is_pointer(ty: Type) -> bool {
    matches!(ty, Type::Pointer(..))
}

fn is_integer(ty: Type) -> bool {
    matches!(ty, Type::Numeric(scalar, Shape::Scalar) if scalar.is_integer())
}

impl Lowerer<'_> {
    /// `None`, with nothing evaluated, for any other instruction and for one whose types do not fit.
    pub(super) fn variable_pointer_instruction(&mut self, op: Op, operands: &[Operand], result: Type) -> Option<Value> {
        let operands =
            operands.iter().map(|operand| if let Operand::Value(value) = operand { Some(value) } else { None });
        let operands: Vec<&Expr> = operands.collect::<Option<_>>()?;
        let is_pair = matches!(operands[..], [left, right] if is_pointer(left.ty) && left.ty == right.ty);
        Some(match (op, &operands[..]) {
            (Op::ConstantNull | Op::Undef, []) if is_pointer(result) => {
                let (ty, word) = (self.plain(result), self.module.uint(NULL));
                self.construct(ty, &vec![word; self.handles.words(result)])
            }
            (Op::PtrEqual | Op::PtrNotEqual, &[left, right]) if is_pair && result == Type::BOOL => {
                let equal = self.pointers_equal(left, right);
                if op == Op::PtrEqual { equal } else { self.same(Op::LogicalNot, &[equal]) }
            }
            (Op::PtrDiff, &[left, right]) if is_pair && is_integer(result) => {
                let positions = [left, right].map(|pointer| self.position(pointer));
                let difference = self.op_as(Op::ISub, Scalar::I32, &positions);
                self.convert_leaf(difference, result)
            }
            (Op::PtrAccessChain, &[base, distance]) if is_pointer(base.ty) => self.neighbour(base, distance),
            _ => return None,
        })
    }

    /// A place has one path, and the words that its path does not use are zero.
    fn pointers_equal(&mut self, left: &Expr, right: &Expr) -> Value {
        let handles = [left, right].map(|pointer| self.value(pointer));
        (0..self.handles.words(left.ty)).fold(self.module.scalar(Scalar::Bool, 1), |so_far, index| {
            let words = handles.map(|handle| self.handle_word(handle, index));
            let equal = self.op_as(Op::IEqual, Scalar::Bool, &words);
            self.same(Op::LogicalAnd, &[so_far, equal])
        })
    }

    /// The index of what a pointer names in the array around it; 0 where there is none.
    fn position(&mut self, pointer: &Expr) -> Value {
        let location = self.referent(pointer);
        self.with_known_root(&location, Type::UINT, &mut |this, location| {
            last_index(&mut location.clone()).copied().unwrap_or_else(|| this.module.uint(0))
        })
    }

    /// A pointer to what lies `distance` elements past the target of `base`.
    fn neighbour(&mut self, base: &Expr, distance: &Expr) -> Value {
        let (location, distance) = (self.referent(base), self.index(distance));
        self.with_known_root(&location, base.ty, &mut |this, location| {
            let mut location = location.clone();
            if let Some(index) = last_index(&mut location) {
                *index = this.same(Op::IAdd, &[*index, distance]);
            }
            this.handle(&location, base.ty)
        })
    }
}

fn last_index(location: &mut Location) -> Option<&mut Value> {
    location.operands.last_mut().filter(|_| location.path.steps.last() == Some(&Step::Index))
}
