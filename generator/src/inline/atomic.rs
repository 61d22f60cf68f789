//! Atomic instructions, on pointers into buffers, group memory and images.

use hlslsmith_hlsl::features::Feature;
use hlslsmith_hlsl::syntax::ast::Expr;
use hlslsmith_hlsl::syntax::build;
use hlslsmith_hlsl::types::{Scalar, Space};
use spirv::{Capability, MemorySemantics, Op, Scope};

use super::pointer::{Passing, Target};
use super::{number, parameter};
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
        let scope = if place.view.space == Space::Workgroup { Scope::Workgroup } else { Scope::Device };
        let words: &[&str] = if op.compares() { &["scope", "equal", "unequal"] } else { &["scope", "semantics"] };
        let values =
            ["value", "comparand"].into_iter().take(operands.len()).map(|name| parameter(place.ty.name(), name));
        let parameters = words.iter().map(|name| parameter(build::ty("uint"), name)).chain(values).collect();
        let mut signature = target.signature(atomic_opcode(op, scalar), "atomic", place.ty.name(), parameters);
        let capability =
            |capability: Capability| build::attribute("vk::ext_capability", vec![number(capability as u32)]);
        if signature.op == Op::AtomicFAddEXT {
            let extension =
                build::attribute("vk::ext_extension", vec![build::string("SPV_EXT_shader_atomic_float_add")]);
            signature.needs = vec![capability(Capability::AtomicFloat32AddEXT), extension];
        } else if scalar.bytes() == 8 {
            signature.needs = vec![capability(Capability::Int64Atomics)];
        }
        let semantics = if self.dice.chance(30) { ordering(place.view.space) } else { MemorySemantics::empty() };
        // A comparison that fails is relaxed.
        let semantics = [semantics.bits(), 0].into_iter().take(words.len() - 1).map(number);
        let arguments =
            [target.expr, number(scope as u32)].into_iter().chain(semantics).chain(operands.into_iter().rev());
        self.instruction_call(signature, None, arguments.collect())
    }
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
