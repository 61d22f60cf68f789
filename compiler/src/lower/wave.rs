//! The intrinsics of waves and quads, and derivatives.

use hlslsmith_hlsl::options::Stage;
use hlslsmith_hlsl::program::{Among, BinaryOp, BuiltIn, Combination, Derivative, Grain, Interface, Wave};
use hlslsmith_hlsl::types::{Scalar, Type};
use rspirv::spirv::{Capability, GroupOperation, Op, Scope, StorageClass};

use super::Lowerer;
use super::operator::by_kind;
use super::types::full_matrix;
use crate::ir::{Operand, Role, TyId, Value, Variable};

impl Lowerer<'_> {
    /// `first` is the type of the first operand.
    pub(super) fn wave(&mut self, wave: Wave, values: &[Value], first: Type, result: Type) -> Value {
        let ty = self.plain(result);
        match wave {
            Wave::LaneIndex => self.lane_builtin(BuiltIn::SubgroupLocalInvocationId),
            Wave::LaneCount => self.lane_builtin(BuiltIn::SubgroupSize),
            Wave::IsHelper if self.program.options.stage == Stage::Pixel => self.op(Op::IsHelperInvocationEXT, ty, &[]),
            Wave::IsHelper => self.module.null(ty),
            Wave::IsFirstLane => self.in_subgroup(Op::GroupNonUniformElect, ty, &[]),
            Wave::Ballot => self.in_subgroup(Op::GroupNonUniformBallot, ty, values),
            Wave::Match => {
                let rows = match first.numeric().and_then(|(_, shape)| full_matrix(shape)) {
                    Some((rows, _)) => (0..rows.into()).map(|row| self.extract(values[0], row)).collect(),
                    None => values.to_vec(),
                };
                let masks =
                    Vec::from_iter(rows.into_iter().map(|row| self.op(Op::GroupNonUniformPartitionEXT, ty, &[row])));
                self.reduce(BinaryOp::And, &masks)
            }
            _ => self.by_rows(&values[..1], result, |this, row| this.wave_of_row(wave, row[0], values.get(1).copied())),
        }
    }

    fn in_subgroup(&mut self, op: Op, ty: TyId, operands: &[Value]) -> Value {
        let scope = self.module.uint(Scope::Subgroup as u32);
        self.op(op, ty, &[&[scope], operands].concat())
    }

    fn wave_of_row(&mut self, wave: Wave, value: Value, other: Option<Value>) -> Value {
        let (ty, (scalar, lanes)) = (self.ty(value), self.lanes(value));
        match (wave, other) {
            (Wave::AllEqual, _) => {
                let bool = self.plain(Type::BOOL);
                let components = self.components(value).into_iter();
                let votes =
                    Vec::from_iter(components.map(|one| self.in_subgroup(Op::GroupNonUniformAllEqual, bool, &[one])));
                self.vector(&votes)
            }
            (Wave::ReadLane, Some(lane)) => self.in_subgroup(Op::GroupNonUniformShuffle, ty, &[value, lane]),
            (Wave::ReadQuadLane, Some(lane)) if self.module.values.bits(lane).is_some_and(|lane| lane < 4) => {
                self.in_subgroup(Op::GroupNonUniformQuadBroadcast, ty, &[value, lane])
            }
            // SPIR-V wants one index for the whole subgroup, and before 1.5 a constant.
            (Wave::ReadQuadLane, Some(lane)) => (0..4).fold(value, |chosen, index| {
                let index = self.module.uint(index);
                let read = self.in_subgroup(Op::GroupNonUniformQuadBroadcast, ty, &[value, index]);
                let is_it = self.op_as(Op::IEqual, Scalar::Bool, &[lane, index]);
                let is_it = self.vector(&[is_it; 4][..lanes.into()]);
                self.select(is_it, read, chosen)
            }),
            (Wave::ReadAcross(bits), _) => {
                let direction = self.module.uint(u32::from(bits) - 1);
                self.in_subgroup(Op::GroupNonUniformQuadSwap, ty, &[value, direction])
            }
            (Wave::Combine(combination, among), _) => {
                let (operation, capability) = match among {
                    Among::All => (GroupOperation::Reduce, Capability::GroupNonUniformArithmetic),
                    Among::Lower => (GroupOperation::ExclusiveScan, Capability::GroupNonUniformArithmetic),
                    Among::LowerInPartition => {
                        (GroupOperation::PartitionedExclusiveScanEXT, Capability::GroupNonUniformPartitionedEXT)
                    }
                };
                self.module.capabilities.push(capability);
                let head =
                    [self.module.uint(Scope::Subgroup as u32).into(), Operand::Literal(operation as u32), value.into()];
                self.compute(combining(combination, scalar), ty, head.into_iter().chain(other.map(Operand::Value)))
            }
            _ => self.in_subgroup(Op::GroupNonUniformBroadcastFirst, ty, &[value]),
        }
    }

    fn lane_builtin(&mut self, builtin: BuiltIn) -> Value {
        let (role, ty) = (Role::Interface(Interface::BuiltIn(builtin)), self.plain(Type::UINT));
        let known = self.module.variables.iter().find(|(_, variable)| variable.role == role).map(|(id, _)| id);
        let (name, class, decorations) = (String::new(), StorageClass::Input, Vec::new());
        let variable = known.unwrap_or_else(|| {
            self.module.variables.push(Variable { name, class, ty, initializer: None, role, decorations })
        });
        let value = self.read(self.module.whole(variable));
        self.reinterpret(value, ty)
    }

    /// SPIR-V takes derivatives of 32-bit floats only.
    pub(super) fn derivative(&mut self, Derivative { is_vertical, grain }: Derivative, value: Value) -> Value {
        let ops = match grain {
            Grain::Fine => [Op::DPdxFine, Op::DPdyFine],
            Grain::Coarse => [Op::DPdxCoarse, Op::DPdyCoarse],
            Grain::Either => [Op::DPdx, Op::DPdy],
        };
        let single = self.cast(value, Scalar::F32);
        let change = self.same(ops[usize::from(is_vertical)], &[single]);
        self.cast(change, self.lanes(value).0)
    }
}

fn combining(combination: Combination, scalar: Scalar) -> Op {
    use Op::*;
    let bitwise = |logical, bitwise| if scalar == Scalar::Bool { logical } else { bitwise };
    match combination {
        Combination::Sum => by_kind(scalar, GroupNonUniformFAdd, GroupNonUniformIAdd, GroupNonUniformIAdd),
        Combination::Product => by_kind(scalar, GroupNonUniformFMul, GroupNonUniformIMul, GroupNonUniformIMul),
        Combination::Min => by_kind(scalar, GroupNonUniformFMin, GroupNonUniformSMin, GroupNonUniformUMin),
        Combination::Max => by_kind(scalar, GroupNonUniformFMax, GroupNonUniformSMax, GroupNonUniformUMax),
        Combination::And => bitwise(GroupNonUniformLogicalAnd, GroupNonUniformBitwiseAnd),
        Combination::Or => bitwise(GroupNonUniformLogicalOr, GroupNonUniformBitwiseOr),
        Combination::Xor => bitwise(GroupNonUniformLogicalXor, GroupNonUniformBitwiseXor),
    }
}
