//! Appending instructions to the current block.

use hlslsmith_hlsl::types::{Scalar, Type};
use rspirv::spirv::{GlslStd450Op, Op};

use super::Lowerer;
use crate::ir::{Access, Block, Instruction, Operand, Statement, Ty, TyId, Value};
use crate::usual;

/// An instruction holds at most 65,535 words, three of which are its opcode, type and result.
const MOST_CONSTITUENTS: usize = 65_532;

impl Lowerer<'_> {
    pub(super) fn push(&mut self, statement: Statement) {
        self.spend(1);
        self.block.push(statement);
    }

    /// Collects what `build` appends, as a block of its own.
    pub(super) fn nested(&mut self, build: impl FnOnce(&mut Self)) -> Block {
        let outer = std::mem::replace(&mut self.block, Block::with_capacity(usual::STATEMENTS_IN_A_BLOCK));
        build(self);
        std::mem::replace(&mut self.block, outer)
    }

    /// An instruction that matters only for its result.
    pub(super) fn compute(&mut self, op: Op, ty: TyId, operands: impl IntoIterator<Item = Operand>) -> Value {
        let (result, operands) = (self.module.values.fresh(ty), operands.into_iter().collect());
        self.push(Statement::Instruction(Instruction { op, result: Some(result), operands, has_effect: false }));
        result
    }

    /// An instruction that must stay. Without a type it has no result, and [`Self::nothing`] stands for one.
    pub(super) fn perform(&mut self, op: Op, ty: Option<TyId>, operands: impl IntoIterator<Item = Operand>) -> Value {
        let (result, operands) = (ty.map(|ty| self.module.values.fresh(ty)), operands.into_iter().collect());
        self.push(Statement::Instruction(Instruction { op, result, operands, has_effect: true }));
        result.unwrap_or_else(|| self.nothing())
    }

    /// The value of an expression of type `void`. No instruction uses it.
    pub(super) fn nothing(&mut self) -> Value {
        let void = self.module.types.intern(Ty::Void);
        self.module.undefined(void)
    }

    pub(super) fn op(&mut self, op: Op, ty: TyId, operands: &[Value]) -> Value {
        self.compute(op, ty, operands.iter().copied().map(Operand::Value))
    }

    /// An instruction whose result has the type of its first operand.
    pub(super) fn same(&mut self, op: Op, operands: &[Value]) -> Value {
        self.op(op, self.ty(operands[0]), operands)
    }

    /// A lane-by-lane instruction whose result has another scalar type than its first operand.
    pub(super) fn op_as(&mut self, op: Op, scalar: Scalar, operands: &[Value]) -> Value {
        let ty = self.module.types.lanes(scalar, self.lanes(operands[0]).1);
        self.op(op, ty, operands)
    }

    /// Applies `op` to a value and a constant of its type.
    pub(super) fn with_constant(&mut self, op: Op, value: Value, bits: u64) -> Value {
        let constant = self.constant_like(value, bits);
        self.same(op, &[value, constant])
    }

    pub(super) fn select(&mut self, condition: Value, then: Value, otherwise: Value) -> Value {
        self.op(Op::Select, self.ty(then), &[condition, then, otherwise])
    }

    pub(super) fn glsl(&mut self, op: GlslStd450Op, ty: TyId, operands: &[Value]) -> Value {
        let head = [Operand::Glsl, Operand::Literal(op as u32)];
        self.compute(Op::ExtInst, ty, head.into_iter().chain(operands.iter().copied().map(Operand::Value)))
    }

    pub(super) fn ty(&self, value: Value) -> TyId {
        self.module.values.ty(value)
    }

    /// The scalar type and the length of a scalar or a vector.
    pub(super) fn lanes(&self, value: Value) -> (Scalar, u8) {
        match self.module.types[self.ty(value)] {
            Ty::Scalar(scalar) => (scalar, 1),
            Ty::Vector(scalar, lanes) => (scalar, lanes),
            _ => unreachable!("operations on matrices go row by row"),
        }
    }

    pub(super) fn constant(&mut self, scalar: Scalar, lanes: u8, bits: u64) -> Value {
        let component = self.module.scalar(scalar, bits);
        self.vector(&[component; 4][..lanes.into()])
    }

    pub(super) fn constant_like(&mut self, model: Value, bits: u64) -> Value {
        let (scalar, lanes) = self.lanes(model);
        self.constant(scalar, lanes, bits)
    }

    /// A vector of these scalars, or the only one.
    pub(super) fn vector(&mut self, components: &[Value]) -> Value {
        if let [only] = *components {
            return only;
        }
        let ty = self.module.types.lanes(self.lanes(components[0]).0, components.len() as u8);
        self.construct(ty, components)
    }

    /// The scalars of a scalar or a vector.
    pub(super) fn components(&mut self, value: Value) -> Vec<Value> {
        match self.lanes(value).1 {
            1 => vec![value],
            lanes => (0..lanes.into()).map(|lane| self.extract(value, lane)).collect(),
        }
    }

    pub(super) fn construct(&mut self, ty: TyId, parts: &[Value]) -> Value {
        self.spend(parts.len().div_ceil(4));
        if parts.len() <= MOST_CONSTITUENTS {
            let constant = self.module.values.composite(ty, parts);
            return constant.unwrap_or_else(|| self.op(Op::CompositeConstruct, ty, parts));
        }
        let whole = self.scratch(ty);
        for (index, &part) in (0..).zip(parts) {
            let index = self.module.uint(index);
            let element = self.element(whole.clone(), index);
            self.write(element, part);
        }
        self.read(whole)
    }

    pub(super) fn extract(&mut self, whole: Value, index: u32) -> Value {
        self.module.constant_part(whole, index).unwrap_or_else(|| {
            let ty = self.module.types.part(self.ty(whole), index);
            self.compute(Op::CompositeExtract, ty, [whole.into(), Operand::Literal(index)])
        })
    }

    /// Lengthens a chain by one index, which is a constant where it goes into a struct.
    pub(super) fn element(&mut self, mut access: Access, index: Value) -> Access {
        access.ty = self.module.types.part(access.ty, self.module.values.bits(index).unwrap_or(0) as u32);
        access.indices.push(index);
        access
    }

    pub(super) fn member(&mut self, access: Access, index: u32) -> Access {
        let index = self.module.uint(index);
        self.element(access, index)
    }

    /// A new nameless variable of the current function.
    pub(super) fn scratch(&mut self, ty: TyId) -> Access {
        let variable = self.module.new_local("", ty);
        self.frame.owned.push(variable);
        self.module.whole(variable)
    }

    /// A variable that carries a value out of the arms of a branch; none for `void`.
    pub(super) fn slot(&mut self, ty: Type) -> Option<Access> {
        let plain = self.plain(ty);
        (ty != Type::Void).then(|| self.scratch(plain))
    }

    pub(super) fn fill(&mut self, slot: &Option<Access>, value: Value) {
        if let Some(slot) = slot {
            self.write(slot.clone(), value);
        }
    }

    pub(super) fn drain(&mut self, slot: Option<Access>) -> Value {
        match slot {
            Some(slot) => self.read(slot),
            None => self.nothing(),
        }
    }

    pub(super) fn read(&mut self, from: Access) -> Value {
        let result = self.module.values.fresh(from.ty);
        self.push(Statement::Instruction(Instruction::load(result, from)));
        result
    }

    pub(super) fn write(&mut self, to: Access, value: Value) {
        self.push(Statement::Instruction(Instruction::store(to, value)));
    }

    pub(super) fn break_unless(&mut self, condition: Value) {
        self.push(Statement::If { condition, then: Block::new(), otherwise: vec![Statement::Break] });
    }

    /// A loop in the shader that runs `body` for each index below `count`, which is at least 1.
    pub(super) fn count_up(&mut self, count: u32, body: impl FnOnce(&mut Self, Value)) {
        let (zero, end) = (self.module.uint(0), self.module.uint(count));
        let counter = self.scratch(self.ty(zero));
        self.write(counter.clone(), zero);
        let body = self.nested(|this| {
            let index = this.read(counter.clone());
            body(this, index);
        });
        let mut repeat_while = None;
        let step = self.nested(|this| {
            let index = this.read(counter.clone());
            let next = this.with_constant(Op::IAdd, index, 1);
            this.write(counter, next);
            repeat_while = Some(this.op_as(Op::ULessThan, Scalar::Bool, &[next, end]));
        });
        self.push(Statement::Loop { body, step, repeat_while });
    }

    /// Whether an array is too large to be taken apart element by element.
    pub(super) fn needs_loop(&self, ty: TyId) -> bool {
        matches!(self.module.types[ty], Ty::Array { .. }) && self.module.types.contents(ty).leaves > 32
    }

    /// An array whose elements a loop in the shader computes.
    pub(super) fn tabulate(&mut self, ty: TyId, element: impl FnOnce(&mut Self, Value) -> Value) -> Value {
        let whole = self.scratch(ty);
        self.count_up(self.module.types.length(ty), |this, index| {
            let value = element(this, index);
            let slot = this.element(whole.clone(), index);
            this.write(slot, value);
        });
        self.read(whole)
    }
}
