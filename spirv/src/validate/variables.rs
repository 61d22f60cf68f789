//! What each storage class lets a variable be.

use rspirv::spirv::{Capability, Decoration, Op, StorageClass};

use super::Checked;
use crate::module::{Holds, Id, Instruction, Type};

pub(super) fn check(at: Instruction) -> Checked {
    use StorageClass::*;
    let module = at.module;
    let Some((class, pointee)) = module.pointer(at.ty) else { refuse!(at, Variable, "the type is not a pointer") };
    ensure!(at, Variable, class as u32 == at.arg(0), "its type is a pointer in the {class:?} class");
    ensure!(at, Variable, class != PhysicalStorageBuffer, "device memory holds no variables");
    let local = at.index >= module.first_function;
    ensure!(at, Variable, local == (class == Function), "the Function class is for locals, and locals have no other");
    check_initialiser(at, class, pointee)?;
    check_held_pointers(at, class, pointee)?;
    if module.holds(pointee, Holds::Bool) && matches!(class, Uniform | StorageBuffer | PushConstant | Input | Output) {
        let builtin = module.is_decorated(at.id, Decoration::BuiltIn)
            || module.member_decoration(module.innermost(pointee), 0, Decoration::BuiltIn).is_some();
        ensure!(at, Variable, builtin && matches!(class, Input | Output), "the {class:?} class cannot hold a bool");
    }
    if module.holds(pointee, Holds::RuntimeArray) {
        let bound = matches!(class, Uniform | StorageBuffer | UniformConstant);
        match module.ty(pointee) {
            Type::RuntimeArray { .. } if bound => {
                let capability = Capability::RuntimeDescriptorArray;
                ensure!(at, Capability, module.has(capability), "it needs the capability {capability:?}");
            }
            Type::RuntimeArray { .. } => refuse!(at, Variable, "the {class:?} class cannot hold a runtime array"),
            Type::Struct(&[.., last]) if module.op_of(last) == Op::TypeRuntimeArray => {
                ensure!(
                    at,
                    Variable,
                    bound || class == ShaderRecordBufferKHR,
                    "the {class:?} class cannot hold a runtime array"
                );
            }
            _ => {}
        }
    }
    let address = matches!(module.pointer(module.innermost(pointee)), Some((PhysicalStorageBuffer, _)));
    ensure!(at, PhysicalPointer, !(address && matches!(class, Input | Output)), "stages cannot pass device addresses");
    check_narrow_scalars(at, class, pointee)?;
    if matches!(class, Uniform | StorageBuffer | UniformConstant | PushConstant) {
        check_resource(at, class, pointee)?;
    }
    Ok(())
}

fn check_initialiser(at: Instruction, class: StorageClass, pointee: Id) -> Checked {
    let Some(initialiser) = at.args.get(1).and_then(|&id| at.module.definition(id)) else { return Ok(()) };
    let global = initialiser.op == Op::Variable && initialiser.arg(0) != StorageClass::Function as u32;
    ensure!(at, Variable, initialiser.op.is_constant() || global, "the initialiser is not a constant");
    ensure!(at, Variable, initialiser.ty == pointee, "the initialiser has another type");
    let allowed = matches!(class, StorageClass::Function | StorageClass::Private | StorageClass::Output)
        || (class == StorageClass::Workgroup && initialiser.op == Op::ConstantNull);
    ensure!(at, Variable, allowed, "the {class:?} class does not take this initialiser");
    Ok(())
}

fn check_held_pointers(at: Instruction, class: StorageClass, pointee: Id) -> Checked {
    let module = at.module;
    ensure!(
        at,
        LogicalPointer,
        !module.holds(pointee, Holds::FixedPointer),
        "no variable can hold a pointer of that class"
    );
    for (held, capability) in [
        (Holds::StorageBufferPointer, Capability::VariablePointersStorageBuffer),
        (Holds::WorkgroupPointer, Capability::VariablePointers),
    ] {
        if module.holds(pointee, held) {
            ensure!(at, LogicalPointer, module.has(capability), "holding this pointer needs {capability:?}");
            let private = matches!(class, StorageClass::Function | StorageClass::Private);
            ensure!(at, LogicalPointer, private, "the {class:?} class cannot hold a logical pointer");
        }
    }
    Ok(())
}

/// A module that cannot compute with 8 or 16 bits may still store them, class by class.
fn check_narrow_scalars(at: Instruction, class: StorageClass, pointee: Id) -> Checked {
    use Capability::*;
    let module = at.module;
    for (held, computing) in super::narrow::COMPUTING {
        if !module.holds(pointee, held) || module.has(computing) {
            continue;
        }
        let buffer_block = || module.is_decorated(module.innermost(pointee), Decoration::BufferBlock);
        let [byte, half] = match class {
            StorageClass::Uniform if !buffer_block() => {
                [UniformAndStorageBuffer8BitAccess, UniformAndStorageBuffer16BitAccess]
            }
            StorageClass::Uniform | StorageClass::StorageBuffer => [StorageBuffer8BitAccess, StorageBuffer16BitAccess],
            StorageClass::PushConstant => [StoragePushConstant8, StoragePushConstant16],
            StorageClass::Input | StorageClass::Output => [computing, StorageInputOutput16],
            StorageClass::Workgroup => {
                [WorkgroupMemoryExplicitLayout8BitAccessKHR, WorkgroupMemoryExplicitLayout16BitAccessKHR]
            }
            _ => [computing; 2],
        };
        let storing = if computing == Int8 { byte } else { half };
        ensure!(at, Capability, module.has(storing), "it needs the capability {storing:?}");
    }
    Ok(())
}

fn check_resource(at: Instruction, class: StorageClass, pointee: Id) -> Checked {
    let module = at.module;
    let inner = module.element(pointee).filter(|_| class != StorageClass::PushConstant).unwrap_or(pointee);
    if class == StorageClass::UniformConstant {
        let handle =
            matches!(module.ty(inner), Type::Image(_) | Type::Sampler | Type::SampledImage { .. } | Type::Other);
        ensure!(at, Variable, handle, "it must be an image or a sampler, or one array of them");
    } else {
        ensure!(at, Block, module.op_of(inner) == Op::TypeStruct, "a buffer is a struct, or one array of structs");
        let decorated = match class {
            StorageClass::Uniform => module.is_block(inner),
            _ => module.is_decorated(inner, Decoration::Block),
        };
        ensure!(at, Block, decorated, "%{inner} is not decorated Block");
    }
    if class != StorageClass::PushConstant {
        for kind in [Decoration::DescriptorSet, Decoration::Binding] {
            ensure!(at, Binding, module.is_decorated(at.id, kind), "it has no {kind:?}");
        }
    }
    Ok(())
}
