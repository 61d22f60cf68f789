//! Atomics, barriers, and their scopes and memory semantics.

use rspirv::spirv::{Capability, MemorySemantics as Semantics, Op, Scope, StorageClass};

use super::Checked;
use crate::module::{Class, Id, Instruction};
use crate::{Environment, VulkanVersion};

const RELEASING: Semantics = Semantics::RELEASE.union(Semantics::ACQUIRE_RELEASE);
const ACQUIRING: Semantics = Semantics::ACQUIRE.union(Semantics::ACQUIRE_RELEASE);
const CLASSES: Semantics = Semantics::UNIFORM_MEMORY
    .union(Semantics::WORKGROUP_MEMORY)
    .union(Semantics::IMAGE_MEMORY)
    .union(Semantics::OUTPUT_MEMORY);

pub(super) fn check_atomic(at: Instruction, environment: &Environment) -> Checked {
    use StorageClass::*;
    let module = at.module;
    let Some((class, pointee)) = module.pointer(at.arg_type(0)) else { refuse!(at, Atomic, "it needs a pointer") };
    let shared =
        matches!(class, Uniform | StorageBuffer | Workgroup | Image | PhysicalStorageBuffer | TaskPayloadWorkgroupEXT);
    ensure!(at, Atomic, shared, "the {class:?} class has no atomics");
    ensure!(
        at,
        Atomic,
        at.op == Op::AtomicStore || at.ty == pointee,
        "the result must be a %{pointee}, as is pointed to"
    );
    check_number(at, pointee)?;
    let scope = check_memory_scope(at, at.arg(1), environment)?;
    let semantics = check_semantics(at, at.arg(2), scope)?;
    let mut values = at.args_from(3);
    if at.op == Op::AtomicCompareExchange {
        let unequal = check_semantics(at, at.arg(3), scope)?;
        let weaker = !unequal.intersects(RELEASING) && semantics.contains(unequal & CLASSES);
        ensure!(at, Synchronization, weaker, "a failed comparison cannot release, or order more than a successful one");
        values = at.args_from(4);
    }
    for &value in values {
        ensure!(at, Atomic, module.type_of(value) == pointee, "%{value} must be a %{pointee}, as is pointed to");
    }
    Ok(())
}

fn check_number(at: Instruction, ty: Id) -> Checked {
    use Capability::*;
    let module = at.module;
    let for_floats = match at.op {
        Op::AtomicFAddEXT => Some([AtomicFloat16AddEXT, AtomicFloat32AddEXT, AtomicFloat64AddEXT]),
        Op::AtomicFMinEXT | Op::AtomicFMaxEXT => {
            Some([AtomicFloat16MinMaxEXT, AtomicFloat32MinMaxEXT, AtomicFloat64MinMaxEXT])
        }
        _ => None,
    };
    let moves = matches!(at.op, Op::AtomicLoad | Op::AtomicStore | Op::AtomicExchange);
    let needed = match (module.scalar_width(ty, Class::Int), module.scalar_width(ty, Class::Float), for_floats) {
        (Some(width), _, None) => (width == 64).then_some(Int64Atomics),
        (_, Some(width), Some(by_width)) => by_width.get(width as usize / 32).copied(),
        (_, Some(_), None) if moves => None,
        _ => refuse!(at, Atomic, "it does not work on a %{ty}"),
    };
    if let Some(needed) = needed {
        ensure!(at, Capability, module.has(needed), "it needs the capability {needed:?}");
    }
    Ok(())
}

pub(super) fn check_barrier(at: Instruction, environment: &Environment) -> Checked {
    let mut memory = 0;
    if at.op == Op::ControlBarrier {
        let execution = Scope::from_u32(word(at, at.arg(0))?);
        let allowed = matches!(execution, Some(Scope::Workgroup | Scope::Subgroup));
        ensure!(at, Synchronization, allowed, "only a workgroup or a subgroup can wait");
        memory = 1;
    }
    let semantics = check_semantics(at, at.arg(memory + 1), check_memory_scope(at, at.arg(memory), environment)?)?;
    let orders = semantics.intersects(RELEASING | ACQUIRING);
    ensure!(at, Synchronization, orders || at.op == Op::ControlBarrier, "a memory barrier must acquire or release");
    Ok(())
}

fn word(at: Instruction, id: Id) -> Checked<u32> {
    let module = at.module;
    match module.constant(id).filter(|_| module.scalar_width(module.type_of(id), Class::Int) == Some(32)) {
        Some(value) => Ok(value as u32),
        None => refuse!(at, Synchronization, "%{id} is not a 32-bit integer constant"),
    }
}

pub(super) fn check_memory_scope(at: Instruction, id: Id, environment: &Environment) -> Checked<Scope> {
    let module = at.module;
    let Some(scope) = Scope::from_u32(word(at, id)?) else { refuse!(at, Synchronization, "%{id} is no scope") };
    let vulkan_model = module.has(Capability::VulkanMemoryModel);
    let allowed = match scope {
        Scope::CrossDevice => false,
        Scope::QueueFamily => vulkan_model,
        Scope::Device => !vulkan_model || module.has(Capability::VulkanMemoryModelDeviceScope),
        Scope::Subgroup if environment.vulkan == VulkanVersion::V1_0 => {
            module.has(Capability::SubgroupBallotKHR) || module.has(Capability::SubgroupVoteKHR)
        }
        _ => true,
    };
    ensure!(at, Synchronization, allowed, "the memory scope {scope:?} is not available");
    Ok(scope)
}

fn check_semantics(at: Instruction, id: Id, scope: Scope) -> Checked<Semantics> {
    let semantics = Semantics::from_bits_truncate(word(at, id)?);
    let has = |bits| semantics.intersects(bits);
    let orders = (semantics & (RELEASING | ACQUIRING)).bits().count_ones();
    let single = orders <= 1 && !has(Semantics::SEQUENTIALLY_CONSISTENT);
    ensure!(at, Synchronization, single, "Vulkan allows one of Acquire, Release and AcquireRelease");
    ensure!(at, Synchronization, (orders == 1) == has(CLASSES), "an order and a storage class need each other");
    ensure!(at, Synchronization, orders == 0 || scope != Scope::Invocation, "one invocation has nothing to order");
    let misdirected = (at.op == Op::AtomicStore && has(ACQUIRING))
        || (at.op == Op::AtomicLoad && has(RELEASING))
        || (has(Semantics::MAKE_AVAILABLE) && !has(RELEASING))
        || (has(Semantics::MAKE_VISIBLE) && !has(ACQUIRING));
    ensure!(at, Synchronization, !misdirected, "the order does not fit the access");
    let of_model = Semantics::OUTPUT_MEMORY | Semantics::MAKE_AVAILABLE | Semantics::MAKE_VISIBLE | Semantics::VOLATILE;
    let capability = Capability::VulkanMemoryModel;
    ensure!(
        at,
        Capability,
        !has(of_model) || at.module.has(capability),
        "the semantics need the capability {capability:?}"
    );
    Ok(semantics)
}
