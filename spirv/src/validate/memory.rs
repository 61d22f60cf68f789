//! Loads, stores, copies and access chains.

use rspirv::spirv::{Capability, Decoration, MemoryAccess, Op, StorageClass};

use super::operands::has_logical_addressing;
use super::{Budget, Checked, atomics};
use crate::Environment;
use crate::module::{Class, Holds, Id, Instruction, Module, Type, sign_extend};

type Pointer = (StorageClass, Id);

#[inline]
fn pointer(at: Instruction, index: usize) -> Checked<Pointer> {
    match at.module.pointer(at.arg_type(index)) {
        Some(pointer) => Ok(pointer),
        None => refuse!(at, LoadStore, "%{} is not a pointer", at.arg(index)),
    }
}

pub(super) fn check_access(at: Instruction, environment: &Environment, budget: &Budget) -> Checked {
    let (module, first) = (at.module, pointer(at, 0)?);
    let (value, options) = match at.op {
        Op::Load => (at.ty, 1),
        Op::Store => (at.arg_type(1), 2),
        _ => (pointer(at, 1)?.1, 2),
    };
    ensure!(at, LoadStore, first.1 == value, "the pointer is to %{}, but the value is a %{value}", first.1);
    ensure!(at, LoadStore, module.op_of(value) != Op::TypeVoid, "void has no values");
    if at.op == Op::CopyMemory {
        let (pointers, rest) = ([first, pointer(at, 1)?], at.args_from(options));
        let rest = check_options(at, &pointers, rest, environment)?;
        ensure!(at, Version, rest.is_empty() || module.minor >= 4, "two sets of memory operands need SPIR-V 1.4");
        return if rest.is_empty() { Ok(()) } else { check_options(at, &pointers, rest, environment).map(drop) };
    }
    let undefined = module.op_of(at.arg(0)) == Op::Undef && has_logical_addressing(module);
    ensure!(at, LogicalPointer, !undefined, "the pointer is undefined");
    if at.op == Op::Load {
        ensure!(at, LoadStore, !module.holds(value, Holds::RuntimeArray), "a runtime array cannot be loaded");
    } else {
        check_writable(at, first.0, budget)?;
        ensure!(at, LoadStore, !module.holds(value, Holds::Handle), "an image or a sampler cannot be stored");
    }
    check_options(at, &[first], at.args_from(options), environment).map(drop)
}

/// What a pointer comes from, through access chains and copies.
pub(super) fn base<'m>(module: &'m Module, mut id: Id, budget: &Budget) -> Checked<Option<Instruction<'m>>> {
    use Op::{AccessChain, CopyObject, InBoundsAccessChain, InBoundsPtrAccessChain, PtrAccessChain};
    loop {
        budget.spend(1)?;
        match module.definition(id) {
            Some(step)
                if matches!(
                    step.op,
                    AccessChain | InBoundsAccessChain | PtrAccessChain | InBoundsPtrAccessChain | CopyObject
                ) =>
            {
                id = step.arg(0);
            }
            origin => return Ok(origin),
        }
    }
}

fn check_writable(at: Instruction, class: StorageClass, budget: &Budget) -> Checked {
    use StorageClass::{Input, PushConstant, ShaderRecordBufferKHR, Uniform, UniformConstant};
    let module = at.module;
    let read_only = matches!(class, UniformConstant | Input | PushConstant | ShaderRecordBufferKHR);
    ensure!(at, ReadOnlyStore, !read_only, "the {class:?} class is read-only");
    if class == Uniform {
        let variable = base(module, at.arg(0), budget)?.filter(|base| base.op == Op::Variable);
        let block = variable.and_then(|variable| module.pointer(variable.ty)).map(|each| module.innermost(each.1));
        let uniform = block.is_some_and(|block| module.is_decorated(block, Decoration::Block));
        ensure!(at, ReadOnlyStore, !uniform, "a uniform block is read-only");
    }
    Ok(())
}

/// Checks one set of memory operands, and returns the words after it.
#[inline]
fn check_options<'a>(
    at: Instruction,
    pointers: &[Pointer],
    words: &'a [u32],
    environment: &Environment,
) -> Checked<&'a [u32]> {
    use StorageClass::{Image, PhysicalStorageBuffer, StorageBuffer, Uniform, Workgroup};
    let mut words = words.iter();
    let mask = MemoryAccess::from_bits_truncate(words.next().copied().unwrap_or(0));
    let alignment = mask.contains(MemoryAccess::ALIGNED).then(|| words.next().copied().unwrap_or(0));
    ensure!(at, PhysicalPointer, alignment.is_none_or(u32::is_power_of_two), "the alignment is not a power of two");
    for &(class, pointee) in pointers {
        if class == PhysicalStorageBuffer {
            let Some(alignment) = alignment else {
                refuse!(at, PhysicalPointer, "the access must state its alignment")
            };
            let least = at.module.largest_scalar(pointee);
            ensure!(
                at,
                PhysicalPointer,
                alignment >= least,
                "the alignment is below the largest scalar, of {least} bytes"
            );
        }
        if mask.contains(MemoryAccess::NON_PRIVATE_POINTER) {
            let shared = matches!(class, Uniform | Workgroup | Image | StorageBuffer | PhysicalStorageBuffer);
            ensure!(at, Synchronization, shared, "the {class:?} class is private");
        }
    }
    for (bit, never) in
        [(MemoryAccess::MAKE_POINTER_AVAILABLE, Op::Load), (MemoryAccess::MAKE_POINTER_VISIBLE, Op::Store)]
    {
        if mask.contains(bit) {
            let fits = at.op != never && mask.contains(MemoryAccess::NON_PRIVATE_POINTER);
            ensure!(at, Synchronization, fits, "the memory operands do not fit the access");
            atomics::check_memory_scope(at, words.next().copied().unwrap_or(0), environment)?;
        }
    }
    Ok(words.as_slice())
}

/// The indices of an access chain that go into its base.
pub(super) fn indices<'m>(chain: Instruction<'m>) -> &'m [Id] {
    chain.args_from(if matches!(chain.op, Op::PtrAccessChain | Op::InBoundsPtrAccessChain) { 2 } else { 1 })
}

/// The type that one index leads to.
#[inline]
pub(super) fn indexed(module: &Module, ty: Id, index: Id) -> Option<Id> {
    match module.ty(ty) {
        Type::Struct(members) => members.get(usize::try_from(module.constant(index)?).ok()?).copied(),
        Type::Vector { component: part, .. } | Type::Matrix { column: part, .. } => Some(part),
        Type::Array { element, .. } | Type::RuntimeArray { element } => Some(element),
        _ => None,
    }
}

pub(super) fn check_chain(at: Instruction) -> Checked {
    let module = at.module;
    let (Some((class, expected)), Some((base_class, base))) = (module.pointer(at.ty), module.pointer(at.arg_type(0)))
    else {
        refuse!(at, AccessChain, "the base and the result must be pointers")
    };
    ensure!(at, AccessChain, class == base_class, "the base is in the {base_class:?} class, the result in {class:?}");
    ensure!(at, Limit, indices(at).len() <= 255, "it exceeds the limit of 255 indices");
    let mut ty = base;
    for &index in indices(at) {
        let Type::Int { width, signed } = module.ty(module.type_of(index)) else {
            refuse!(at, AccessChain, "the index %{index} is not an integer")
        };
        let negative = signed && module.constant(index).is_some_and(|bits| sign_extend(bits, width) < 0);
        ensure!(at, AccessChain, !negative || class == StorageClass::PhysicalStorageBuffer, "%{index} is negative");
        let Some(inner) = indexed(module, ty, index) else {
            refuse!(at, AccessChain, "%{index} picks no part of %{ty}")
        };
        ty = inner;
    }
    ensure!(at, AccessChain, ty == expected, "the indices lead to %{ty}, but the result points to %{expected}");
    if indices(at).len() + 1 < at.args.len() { check_element(at, class, base) } else { Ok(()) }
}

/// The extra operand of `OpPtrAccessChain`.
fn check_element(at: Instruction, class: StorageClass, pointee: Id) -> Checked {
    use StorageClass::{PhysicalStorageBuffer, StorageBuffer, Workgroup};
    let module = at.module;
    ensure!(
        at,
        AccessChain,
        module.scalar_width(at.arg_type(1), Class::Int).is_some(),
        "the element is not an integer"
    );
    let moves = module.constant(at.arg(1)).is_some_and(|element| element != 0);
    ensure!(at, AccessChain, !(moves && module.is_block(pointee)), "a block has no neighbours");
    ensure!(
        at,
        LogicalPointer,
        matches!(class, Workgroup | StorageBuffer | PhysicalStorageBuffer),
        "the {class:?} class has no pointer arithmetic"
    );
    let laid_out = class != Workgroup || module.has(Capability::WorkgroupMemoryExplicitLayoutKHR);
    let strided = module.is_decorated(at.arg_type(0), Decoration::ArrayStride);
    ensure!(at, LayoutMissing, strided || !laid_out, "the base's pointer type has no ArrayStride");
    Ok(())
}

pub(super) fn check_array_length(at: Instruction) -> Checked {
    let module = at.module;
    let unsigned = matches!(module.ty(at.ty), Type::Int { width: 32 | 64, signed: false });
    ensure!(at, OperandType, unsigned, "the result must be an unsigned integer");
    let Some((class, block)) = module.pointer(at.arg_type(0)) else { refuse!(at, OperandType, "it needs a pointer") };
    let fits = matches!(module.ty(block), Type::Struct([before @ .., last])
        if before.len() == at.arg(1) as usize && module.op_of(*last) == Op::TypeRuntimeArray);
    ensure!(at, OperandType, fits, "the member is not a runtime array that ends a struct");
    let uniform = class == StorageClass::Uniform && module.is_decorated(block, Decoration::Block);
    ensure!(at, OperandType, !uniform, "a uniform block has no length");
    Ok(())
}

pub(super) fn check_comparison(at: Instruction) -> Checked {
    let module = at.module;
    let class = if at.op == Op::PtrDiff { Class::Int } else { Class::Bool };
    let fits = module.scalar_width(at.ty, class).is_some() && at.arg_type(0) == at.arg_type(1);
    let Some((class, _)) = module.pointer(at.arg_type(0)).filter(|_| fits) else {
        refuse!(at, OperandType, "it compares two pointers of one type")
    };
    ensure!(
        at,
        PhysicalPointer,
        class != StorageClass::PhysicalStorageBuffer,
        "device addresses are compared as integers"
    );
    Ok(())
}
