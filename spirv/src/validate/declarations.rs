//! Types and constants.

use rspirv::spirv::{Capability, Decoration, Op, StorageClass};
use rustc_hash::FxHashMap;

use super::{Checked, composites, images};
use crate::module::{Class, Holds, Id, Instruction, Module, Type, sign_extend};

const MAX_MEMBERS: usize = 16383;
const MAX_PARAMETERS: usize = 255;
const AMD_16_BIT: [&str; 3] =
    ["SPV_AMD_gpu_shader_int16", "SPV_AMD_gpu_shader_half_float", "SPV_AMD_gpu_shader_half_float_fetch"];

pub(super) fn check(module: &Module) -> Checked {
    let may_repeat = module.has_any_extension(&["SPV_VALIDATOR_ignore_type_decl_unique"]);
    let mut unique = FxHashMap::default();
    for instruction in module.globals() {
        if instruction.op == Op::TypeForwardPointer {
            check_forward_pointer(instruction)?;
        } else if instruction.op.is_type() {
            let aggregate = matches!(instruction.op, Op::TypeStruct | Op::TypeArray | Op::TypeRuntimeArray);
            if !aggregate && instruction.op != Op::TypePointer && !may_repeat {
                let first = *unique.entry((instruction.op, instruction.args)).or_insert(instruction.id);
                ensure!(instruction, DuplicateType, first == instruction.id, "it repeats %{first}");
            }
            check_type(instruction)?;
        } else if instruction.op.is_constant() {
            check_constant(instruction)?;
        }
    }
    Ok(())
}

fn check_type(ty: Instruction) -> Checked {
    let module = ty.module;
    match module.ty(ty.id) {
        Type::Int { width, .. } => {
            ensure!(ty, TypeDeclaration, ty.arg(1) <= 1, "signedness is 0 or 1");
            check_width(ty, Class::Int, width)?;
        }
        Type::Float { width } => check_width(ty, Class::Float, width)?,
        Type::Vector { component, count } => {
            let scalar = matches!(module.ty(component), Type::Bool | Type::Int { .. } | Type::Float { .. });
            ensure!(ty, TypeDeclaration, scalar && (2..=4).contains(&count), "a vector has two to four scalars");
        }
        Type::Matrix { column, count } => {
            let floats = module.numeric_of(column, Class::Float).is_some_and(|column| column.count > 1);
            ensure!(ty, TypeDeclaration, floats && (2..=4).contains(&count), "a matrix has two to four float vectors");
        }
        Type::Array { element, length } => {
            check_element(ty, element)?;
            let Type::Int { width, signed } = module.ty(module.type_of(length)) else {
                refuse!(ty, TypeDeclaration, "the length is not an integer")
            };
            ensure!(ty, TypeDeclaration, module.op_of(length).is_constant(), "the length is not a constant");
            let positive = |bits| bits != 0 && !(signed && sign_extend(bits, width) < 0);
            ensure!(ty, TypeDeclaration, module.constant(length).is_none_or(positive), "the length is not positive");
        }
        Type::RuntimeArray { element } => check_element(ty, element)?,
        Type::Struct(members) => check_struct(ty, members)?,
        Type::Pointer { class, .. } => {
            use StorageClass::{AtomicCounter, CrossWorkgroup, Generic};
            ensure!(
                ty,
                TypeDeclaration,
                !matches!(class, CrossWorkgroup | Generic | AtomicCounter),
                "Vulkan has no {class:?} class"
            );
        }
        Type::Function { parameters, .. } => {
            ensure!(
                ty,
                Limit,
                parameters.len() <= MAX_PARAMETERS,
                "it exceeds the limit of {MAX_PARAMETERS} parameters"
            );
            let void = parameters.iter().any(|&parameter| module.ty(parameter) == Type::Void);
            ensure!(ty, TypeDeclaration, !void, "a parameter is void");
        }
        Type::Image(image) => images::check_type(ty, image)?,
        Type::SampledImage { image } => {
            let sampled = matches!(module.ty(image), Type::Image(image) if image.sampled <= 1);
            ensure!(ty, TypeDeclaration, sampled, "%{image} is not an image that can be sampled");
        }
        _ => {}
    }
    Ok(())
}

fn check_width(ty: Instruction, class: Class, width: u32) -> Checked {
    use Capability::*;
    let (computing, storing): (_, &[_]) = match (class, width) {
        (_, 32) => return Ok(()),
        (Class::Int, 8) => {
            (Int8, &[StorageBuffer8BitAccess, StoragePushConstant8, WorkgroupMemoryExplicitLayout8BitAccessKHR])
        }
        (_, 16) => (
            if class == Class::Int { Int16 } else { Float16 },
            &[
                StorageBuffer16BitAccess,
                StoragePushConstant16,
                StorageInputOutput16,
                WorkgroupMemoryExplicitLayout16BitAccessKHR,
            ],
        ),
        (Class::Int, 64) => (Int64, &[]),
        (_, 64) => (Float64, &[]),
        _ => refuse!(ty, TypeDeclaration, "no such number has {width} bits"),
    };
    let module = ty.module;
    let by_extension = || width == 16 && module.has_any_extension(&AMD_16_BIT);
    let declared = module.has(computing) || storing.iter().any(|&each| module.has(each)) || by_extension();
    ensure!(ty, Capability, declared, "it needs the capability {computing:?}");
    Ok(())
}

fn check_element(array: Instruction, element: Id) -> Checked {
    let module = array.module;
    let sized = !matches!(module.ty(element), Type::Void | Type::RuntimeArray { .. });
    ensure!(array, TypeDeclaration, sized, "an element can be neither void nor a runtime array");
    let strided = module.is_block(element) && module.is_decorated(array.id, Decoration::ArrayStride);
    ensure!(array, LayoutForbidden, !strided, "an array of blocks has no stride");
    Ok(())
}

fn builtin_members(module: &Module, ty: Id) -> usize {
    module.decorations(ty).iter().filter(|each| each.kind == Decoration::BuiltIn && each.member.is_some()).count()
}

fn check_struct(ty: Instruction, members: &[Id]) -> Checked {
    let module = ty.module;
    ensure!(ty, Limit, members.len() <= MAX_MEMBERS, "it exceeds the limit of {MAX_MEMBERS} members");
    let block = module.is_block(ty.id);
    for (index, &member) in members.iter().enumerate() {
        match module.ty(member) {
            Type::Void => refuse!(ty, TypeDeclaration, "member {index} is void"),
            Type::RuntimeArray { .. } => {
                ensure!(ty, TypeDeclaration, index + 1 == members.len(), "only the last member may be a runtime array");
                ensure!(ty, Block, block, "a struct that ends in a runtime array must be a block");
            }
            Type::Struct(_) => {
                let builtins = module.member_decoration(member, 0, Decoration::BuiltIn).is_some();
                ensure!(ty, BuiltIn, !builtins, "a struct of builtins cannot be a member");
            }
            _ => {}
        }
        ensure!(ty, Block, !(block && module.holds(member, Holds::Block)), "member {index} holds another block");
        ensure!(
            ty,
            TypeDeclaration,
            !module.holds(member, Holds::Handle),
            "member {index} holds an image or a sampler"
        );
    }
    let builtins = builtin_members(module, ty.id);
    ensure!(ty, BuiltIn, builtins == 0 || builtins >= members.len(), "either all members are builtins or none");
    Ok(())
}

fn check_forward_pointer(forward: Instruction) -> Checked {
    let module = forward.module;
    let fits = module.pointer(forward.arg(0)).is_some_and(|(class, pointee)| {
        class == StorageClass::PhysicalStorageBuffer
            && class as u32 == forward.arg(1)
            && module.op_of(pointee) == Op::TypeStruct
    });
    ensure!(forward, PhysicalPointer, fits, "only a PhysicalStorageBuffer pointer to a struct may be announced");
    Ok(())
}

fn check_constant(constant: Instruction) -> Checked {
    let (module, ty) = (constant.module, constant.module.ty(constant.ty));
    match constant.op {
        Op::ConstantTrue | Op::ConstantFalse | Op::SpecConstantTrue | Op::SpecConstantFalse => {
            ensure!(constant, Constant, ty == Type::Bool, "the type is not bool");
        }
        Op::Constant | Op::SpecConstant => {
            if let Type::Int { width: width @ ..32, .. } | Type::Float { width: width @ ..32 } = ty {
                let negative =
                    matches!(ty, Type::Int { signed: true, .. }) && sign_extend(constant.literal(), width) < 0;
                let extended = constant.arg(0) >> width == if negative { u32::MAX >> width } else { 0 };
                ensure!(constant, Constant, extended, "the high bits of the word do not extend the number");
            }
        }
        Op::ConstantComposite | Op::SpecConstantComposite => {
            for &part in constant.args {
                let op = module.op_of(part);
                ensure!(constant, Constant, op.is_constant() || op == Op::Undef, "%{part} is not a constant");
            }
            ensure!(constant, Constant, composites::are_parts_of(constant), "the constituents do not fit the type");
        }
        Op::ConstantNull => {
            let never = matches!(ty, Type::Void | Type::Function { .. })
                || module.holds(constant.ty, Holds::DevicePointer)
                || module.holds(constant.ty, Holds::Handle)
                || module.holds(constant.ty, Holds::RuntimeArray);
            ensure!(constant, Constant, !never, "the type has no null value");
        }
        _ => {}
    }
    Ok(())
}
