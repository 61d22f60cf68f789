//! Atomic instructions, on pointers into buffers, group memory and images.

use hlslsmith_hlsl::features::Feature;
use hlslsmith_hlsl::syntax::ast::{Attribute, Expr};
use hlslsmith_hlsl::syntax::build;
use hlslsmith_hlsl::types::{Scalar, Space};
use spirv::{Capability, MemorySemantics, Op, Scope};

use super::pointer::{Passing, Target};
use super::{capability, extension, number, parameter};
use crate::expr::Value;
use crate::place::Place;
use crate::state::Generator;
use crate::stmt::Atomic;

impl Generator {
    /// A texel's pointer may be put in a local on the way.
    pub fn atomic_target(&mut self, place: &Place) -> Option<Target> {
        if place.view.space != Space::Image {
            return self.operand_for(place, place.steps.len());
        }
        let image = place.view.handle().filter(|_| self.has(Feature::TexelPointer))?;
        let rank = place.view.least_steps() - place.view.table_steps();
        let coordinate = build::ty(["uint", "uint2", "uint3"][rank - 1]);
        let parameters = vec![parameter(coordinate, "at"), parameter(build::ty("uint"), "sampleIndex")];
        let image = Target { expr: place.handle(), passing: Passing::Reference(image.ty.clone()), level: 0 };
        let ty = self.pointer_type(Space::Image, &place.ty);
        self.frame.reads |= place.objects();
        let mut pointer = self.operate(
            image,
            Op::ImageTexelPointer,
            "texel",
            Some(ty.clone()),
            parameters,
            vec![place.coordinate(), number(0)],
        );
        if self.wants(Feature::PointerVariable, 40) {
            let name = self.fresh("h");
            self.emit(build::variable(ty, &name, Some(pointer)));
            pointer = build::name(name.as_str());
        }
        Some(self.pointer_operand(pointer, place, place.steps.len()))
    }

    /// `operands` are in the order of `InterlockedCompareExchange`: the comparand, if any, and then the value.
    pub fn atomic_instruction(&mut self, op: Atomic, target: Target, place: &Place, operands: Vec<Expr>) -> Expr {
        let scalar = place.ty.num().map_or(Scalar::U32, |num| num.scalar);
        let words: &[&str] = if op.compares() { &["scope", "equal", "unequal"] } else { &["scope", "semantics"] };
        let values =
            ["value", "comparand"].into_iter().take(operands.len()).map(|name| parameter(place.ty.name(), name));
        let parameters = words.iter().map(|name| parameter(build::ty("uint"), name)).chain(values).collect();
        let mut signature = target.signature(atomic_opcode(op, scalar), "atomic", place.ty.name(), parameters);
        signature.needs = needs(signature.op, scalar);
        let semantics = if self.dice.chance(30) { ordering(place.view.space) } else { MemorySemantics::empty() };
        // A comparison that fails is relaxed.
        let semantics = [semantics.bits(), 0].into_iter().take(words.len() - 1).map(number);
        let arguments = [target.expr, scope(place)].into_iter().chain(semantics).chain(operands.into_iter().rev());
        self.instruction_call(signature, None, arguments.collect())
    }

    /// One of the atomics that HLSL has no function for, on a number that this thread owns.
    pub fn unnamed_atomic(&mut self, place: &Place) -> Option<()> {
        let num = place.ty.num()?;
        let ops = [Op::AtomicLoad, Op::AtomicStore, Op::AtomicISub, Op::AtomicIIncrement, Op::AtomicIDecrement];
        let (op, target) = (self.dice.pick(&ops[..if num.wraps() { 5 } else { 2 }]), self.atomic_target(place)?);
        let mut parameters = Vec::from(["scope", "semantics"].map(|name| parameter(build::ty("uint"), name)));
        let mut arguments = vec![scope(place), number(0)];
        if matches!(op, Op::AtomicStore | Op::AtomicISub) {
            parameters.push(parameter(place.ty.name(), "value"));
            arguments.push(self.value(num, 1).expr);
        }
        let result = if op == Op::AtomicStore { build::ty("void") } else { place.ty.name() };
        let mut signature = target.signature(op, "atomic", result, parameters);
        signature.needs = needs(op, num.scalar);
        arguments.insert(0, target.expr);
        let expr = self.instruction_call(signature, None, arguments);
        if op == Op::AtomicStore {
            self.before_overwriting(place);
            self.emit(expr);
        } else {
            self.note_read(place);
            self.keep(Value { expr, num });
        }
        Some(())
    }
}

fn scope(place: &Place) -> Expr {
    number(if place.view.space == Space::Workgroup { Scope::Workgroup } else { Scope::Device } as u32)
}

fn needs(op: Op, scalar: Scalar) -> Vec<Attribute> {
    use Capability::*;
    let (by_width, name) = match op {
        Op::AtomicFAddEXT => ([AtomicFloat32AddEXT, AtomicFloat64AddEXT], "SPV_EXT_shader_atomic_float_add"),
        Op::AtomicFMinEXT | Op::AtomicFMaxEXT => {
            ([AtomicFloat32MinMaxEXT, AtomicFloat64MinMaxEXT], "SPV_EXT_shader_atomic_float_min_max")
        }
        _ => return Vec::from_iter((scalar.is_integer() && scalar.bytes() == 8).then(|| capability(Int64Atomics))),
    };
    vec![capability(by_width[usize::from(scalar == Scalar::F64)]), extension(name)]
}

fn ordering(space: Space) -> MemorySemantics {
    MemorySemantics::ACQUIRE_RELEASE
        | match space {
            Space::Workgroup => MemorySemantics::WORKGROUP_MEMORY,
            Space::Image => MemorySemantics::IMAGE_MEMORY,
            _ => MemorySemantics::UNIFORM_MEMORY,
        }
}

fn atomic_opcode(op: Atomic, scalar: Scalar) -> Op {
    match (op, scalar.is_signed()) {
        (Atomic::Add, _) if scalar.is_float() => Op::AtomicFAddEXT,
        (Atomic::Min, _) if scalar.is_float() => Op::AtomicFMinEXT,
        (Atomic::Max, _) if scalar.is_float() => Op::AtomicFMaxEXT,
        (Atomic::Add, _) => Op::AtomicIAdd,
        (Atomic::Min, true) => Op::AtomicSMin,
        (Atomic::Min, false) => Op::AtomicUMin,
        (Atomic::Max, true) => Op::AtomicSMax,
        (Atomic::Max, false) => Op::AtomicUMax,
        (Atomic::And, _) => Op::AtomicAnd,
        (Atomic::Or, _) => Op::AtomicOr,
        (Atomic::Xor, _) => Op::AtomicXor,
        (Atomic::Exchange, _) => Op::AtomicExchange,
        (Atomic::CompareExchange | Atomic::CompareStore, _) => Op::AtomicCompareExchange,
    }
}
