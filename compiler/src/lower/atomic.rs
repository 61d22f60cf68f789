//! Atomics and barriers.

use hlslsmith_hlsl::diagnostic::Code;
use hlslsmith_hlsl::program::{Atomic, AtomicOp, Barrier};
use hlslsmith_hlsl::types::{Scalar, Space, Type};
use rspirv::spirv::{MemorySemantics, Op, Scope};

use super::Lowerer;
use super::location::Location;
use super::target::Target;
use crate::ir::{Operand, Value};

impl Lowerer<'_> {
    pub(super) fn atomic(&mut self, atomic: &Atomic) -> Value {
        let (location, ty) = (self.location(&atomic.place), atomic.place.ty);
        let is_float = ty.numeric().is_some_and(|(scalar, _)| scalar.is_float());
        let scope = if atomic.place.space == Space::Workgroup { Scope::Workgroup } else { Scope::Device };
        let (scope, semantics) = atomic.ordering.unwrap_or((scope as u32, 0));
        let mut operands = vec![self.module.uint(scope), self.module.uint(semantics)];
        if atomic.op == AtomicOp::CompareExchange {
            operands.push(self.module.uint(on_failure(semantics)));
        }
        for operand in atomic.value.iter().chain(&atomic.comparand) {
            let value = self.value(operand);
            let negates = is_float && atomic.op == AtomicOp::Subtract;
            operands.push(if negates { self.same(Op::FNegate, &[value]) } else { value });
        }
        let result = if atomic.op == AtomicOp::Store { Type::Void } else { ty };
        let result_type = (result != Type::Void).then(|| self.plain(ty));
        self.with_known_root(&location, result, &mut |this, location| {
            let operands = [this.pointer(location)].into_iter().chain(operands.iter().copied().map(Operand::Value));
            this.perform(opcode(atomic.op, is_float), result_type, operands)
        })
    }

    /// The real pointer to a location whose root is no handle.
    pub(super) fn pointer(&mut self, location: &Location) -> Operand {
        match (self.target(location), location.ty.numeric()) {
            (Target::Memory(access), _) => access.into(),
            (Target::Texel(texel), _) => self.texel_pointer(&texel).into(),
            (Target::Bytes(bytes), Some((scalar, _))) if !bytes.is_composite && scalar != Scalar::Bool => {
                self.viewed(&bytes, scalar, 0).into()
            }
            _ => {
                self.fail(Code::LogicalPointer, "no SPIR-V pointer can name this place: its parts lie apart");
                self.nothing().into()
            }
        }
    }

    pub(super) fn barrier(&mut self, barrier: Barrier) -> Value {
        let mut semantics = MemorySemantics::empty();
        if barrier.group_memory {
            semantics |= MemorySemantics::ACQUIRE_RELEASE | MemorySemantics::WORKGROUP_MEMORY;
        }
        if barrier.device_memory {
            semantics |=
                MemorySemantics::ACQUIRE_RELEASE | MemorySemantics::UNIFORM_MEMORY | MemorySemantics::IMAGE_MEMORY;
        }
        let scope = if barrier.device_memory { Scope::Device } else { Scope::Workgroup };
        let words = [Scope::Workgroup as u32, scope as u32, semantics.bits()];
        let (op, words) =
            if barrier.sync { (Op::ControlBarrier, &words[..]) } else { (Op::MemoryBarrier, &words[1..]) };
        let operands: Vec<_> = words.iter().map(|&word| self.module.uint(word).into()).collect();
        self.perform(op, None, operands)
    }
}

/// The semantics of a comparison that fails, and so writes and releases nothing.
fn on_failure(semantics: u32) -> u32 {
    let acquiring = MemorySemantics::ACQUIRE | MemorySemantics::ACQUIRE_RELEASE;
    let releasing = MemorySemantics::RELEASE | MemorySemantics::ACQUIRE_RELEASE | MemorySemantics::MAKE_AVAILABLE;
    let semantics = MemorySemantics::from_bits_retain(semantics);
    if semantics.intersects(acquiring) {
        (semantics.difference(releasing) | MemorySemantics::ACQUIRE).bits()
    } else {
        0
    }
}

fn opcode(op: AtomicOp, is_float: bool) -> Op {
    match op {
        AtomicOp::Load => Op::AtomicLoad,
        AtomicOp::Store => Op::AtomicStore,
        AtomicOp::Exchange => Op::AtomicExchange,
        AtomicOp::CompareExchange => Op::AtomicCompareExchange,
        AtomicOp::Add | AtomicOp::Subtract if is_float => Op::AtomicFAddEXT,
        AtomicOp::Add => Op::AtomicIAdd,
        AtomicOp::Subtract => Op::AtomicISub,
        AtomicOp::And => Op::AtomicAnd,
        AtomicOp::Or => Op::AtomicOr,
        AtomicOp::Xor => Op::AtomicXor,
        AtomicOp::SignedMin => Op::AtomicSMin,
        AtomicOp::SignedMax => Op::AtomicSMax,
        AtomicOp::UnsignedMin => Op::AtomicUMin,
        AtomicOp::UnsignedMax => Op::AtomicUMax,
        AtomicOp::FloatMin => Op::AtomicFMinEXT,
        AtomicOp::FloatMax => Op::AtomicFMaxEXT,
    }
}
