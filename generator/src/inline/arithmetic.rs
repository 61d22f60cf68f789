//! Arithmetic on logical pointers. Only `groupshared` arrays have it: in a buffer, the type of the pointer would need a
//! stride. Such a pointer may not lead to or into a matrix.

use hlslsmith_hlsl::features::Feature;
use hlslsmith_hlsl::options::Vulkan;
use hlslsmith_hlsl::syntax::ast::{Attribute, BinaryOp, Expr};
use hlslsmith_hlsl::syntax::build;
use hlslsmith_hlsl::types::{Scalar, Shape, Space};
use spirv::{Capability, Op};

use super::pointer::index_parameters;
use super::{Signature, capability, extension, parameter};
use crate::expr::{Value, Want};
use crate::place::{Place, Step, StepKind, Usage, View};
use crate::range::Range;
use crate::state::Generator;
use crate::types::{Contents, Num, Ty};

fn has_arithmetic(view: &View) -> bool {
    view.space == Space::Workgroup && view.is_global && !view.ty.facts().has(Contents::MATRIX)
}

fn needs() -> Vec<Attribute> {
    vec![capability(Capability::VariablePointers), extension("SPV_KHR_variable_pointers")]
}

impl Generator {
    /// If it is wanted: `indices`, which take `base` from step `start` of `place` to step `end`, as a chain to some other
    /// element and an `OpPtrAccessChain` from there.
    pub(super) fn chain_by_neighbour(
        &mut self,
        place: &Place,
        base: &Expr,
        [start, end]: [usize; 2],
        indices: &[Expr],
    ) -> Option<Expr> {
        let ((index, rest), &Ty::Array(ref element, length)) = (indices.split_first()?, place.type_after(start)) else {
            return None;
        };
        let is_possible = has_arithmetic(&place.view) && self.can_point_at(&place.view, element);
        (is_possible && self.wants(Feature::PointerArithmetic, 60)).then_some(())?;
        let other = self.dice.below(length);
        let pointer = self.plain_chain(place, base.clone(), [start, start + 1], vec![build::int(other.into())]);
        let distance =
            build::binary(BinaryOp::Subtract, build::cast(build::ty("int"), index.clone()), build::int(other.into()));
        let [from, to] = [start + 1, end].map(|steps| self.pointer_type(Space::Workgroup, place.type_after(steps)));
        let mut parameters = vec![parameter(from, "pointer"), parameter(build::ty("int"), "distance")];
        parameters.extend(index_parameters(rest));
        let mut signature = Signature::new(Op::PtrAccessChain, "advance", to, parameters, element.facts().level);
        signature.needs = needs();
        Some(self.instruction_call(signature, None, [&[pointer, distance], rest].concat()))
    }

    pub fn compare_pointers(&mut self) -> Option<()> {
        let scalar = if self.wants(Feature::Bool, 50) { Scalar::Bool } else { Scalar::I32 };
        let value = self.pointer_comparison(&Want { num: Num::full(scalar, Shape::Scalar), depth: 0 })?;
        self.keep(value);
        Some(())
    }

    /// Whether pointers to two elements of an array are equal, or how far apart they are.
    pub fn pointer_comparison(&mut self, want: &Want) -> Option<Value> {
        let op = match (want.num.scalar, want.num.shape) {
            _ if self.options.vulkan < Vulkan::V1_1Spirv1_4 || !self.has(Feature::SpelledPointer) => return None,
            (Scalar::Bool, Shape::Scalar) => self.dice.pick(&[Op::PtrEqual, Op::PtrNotEqual]),
            (Scalar::I32, Shape::Scalar) => Op::PtrDiff,
            _ => return None,
        };
        let found = self.find_in(Usage::Address, has_arithmetic, |_| true)?;
        let is_element = |step: &Step| step.from.is_array() && matches!(step.kind, StepKind::Index { .. });
        let depth = found.steps.iter().rposition(is_element)?;
        let array = found.clone().prefix(depth);
        let range = Range::signed(array.length().ilog2() + 2);
        let (left, right) = (found.prefix(depth + 1), self.subscript(array));
        let arguments = vec![self.pointer(&left, depth + 1)?, self.pointer(&right, depth + 1)?];
        let (ty, num) = (self.pointer_type(Space::Workgroup, &left.ty), Num::full(want.num.scalar, Shape::Scalar));
        let parameters = vec![parameter(ty.clone(), "left"), parameter(ty, "right")];
        let mut signature = Signature::new(op, "compare", Ty::Num(num).name(), parameters, left.ty.facts().level);
        signature.needs = needs();
        let num = if op == Op::PtrDiff { num.within(range) } else { num };
        Some(Value { expr: self.instruction_call(signature, None, arguments), num })
    }
}
