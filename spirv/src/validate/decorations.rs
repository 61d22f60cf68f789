//! What each decoration may stand on.

use rspirv::spirv::{Capability, Decoration, Op, StorageClass};

use super::{Budget, Checked};
use crate::DescriptorKind;
use crate::module::{Decorated, Instruction, Module, Type};
use crate::reflect::descriptor_kind;

/// Pairs that exclude each other on one target.
const EXCLUSIVE: [(Decoration, Decoration); 4] = [
    (Decoration::Block, Decoration::BufferBlock),
    (Decoration::Restrict, Decoration::Aliased),
    (Decoration::RestrictPointer, Decoration::AliasedPointer),
    (Decoration::RowMajor, Decoration::ColMajor),
];

pub(super) fn check(module: &Module, budget: &Budget) -> Checked {
    let direct = |each: &&Decorated| matches!(module.at(each.index as usize).op, Op::Decorate | Op::MemberDecorate);
    for same_place in module.all_decorations().chunk_by(|a, b| (a.target, a.member) == (b.target, b.member)) {
        let mut previous = None;
        for decorated in same_place.iter().filter(direct) {
            let (at, kind) = (module.at(decorated.index as usize), decorated.kind);
            let repeatable = matches!(kind, Decoration::UserSemantic | Decoration::FuncParamAttr);
            ensure!(at, Decoration, previous != Some(kind) || repeatable, "{kind:?} is given twice");
            previous = Some(kind);
            if let Some((_, other)) = EXCLUSIVE.iter().find(|pair| pair.0 == kind) {
                budget.spend(same_place.len())?;
                let both = same_place.iter().filter(direct).any(|each| each.kind == *other);
                ensure!(at, Decoration, !both, "{kind:?} and {other:?} exclude each other");
            }
            let cached = matches!(kind, Decoration::Coherent | Decoration::Volatile);
            ensure!(
                at,
                Decoration,
                !(cached && module.has(Capability::VulkanMemoryModel)),
                "the Vulkan memory model has no {kind:?}"
            );
            match (module.definition(decorated.target), decorated.member) {
                (Some(target), None) if target.op != Op::DecorationGroup => check_target(at, kind, target)?,
                (_, Some(member)) => check_member(at, kind, member)?,
                _ => {}
            }
        }
    }
    module
        .globals()
        .filter(|each| each.op == Op::MemberName)
        .try_for_each(|name| check_member_exists(name, name.arg(1)))
}

fn check_member_exists(at: Instruction, member: u32) -> Checked {
    let exists = matches!(at.module.ty(at.arg(0)), Type::Struct(members) if (member as usize) < members.len());
    ensure!(at, Decoration, exists, "%{} is not a struct with a member {member}", at.arg(0));
    Ok(())
}

fn check_member(at: Instruction, kind: Decoration, member: u32) -> Checked {
    use Decoration::*;
    check_member_exists(at, member)?;
    let for_ids =
        matches!(kind, SpecId | Block | BufferBlock | ArrayStride | Aliased | Index | Binding | DescriptorSet)
            || matches!(kind, NoContraction | NonUniform | RestrictPointer | AliasedPointer | Alignment | Uniform)
            || matches!(kind, GLSLShared | GLSLPacked | InputAttachmentIndex | NoSignedWrap | NoUnsignedWrap);
    ensure!(at, Decoration, !for_ids, "{kind:?} cannot stand on a member");
    Ok(())
}

fn check_target(at: Instruction, kind: Decoration, target: Instruction) -> Checked {
    use Decoration::*;
    let module = at.module;
    let class = module.pointer(target.ty).map(|pointer| pointer.0);
    let variable = target.op == Op::Variable;
    let object = class.is_some() && matches!(target.op, Op::Variable | Op::FunctionParameter | Op::RawAccessChainNV);
    let staged = matches!(class, Some(StorageClass::Input | StorageClass::Output));
    let fits = match kind {
        RowMajor | ColMajor | MatrixStride | GLSLShared | GLSLPacked => false,
        SpecId => matches!(target.op, Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse),
        Block | BufferBlock => target.op == Op::TypeStruct,
        ArrayStride => matches!(target.op, Op::TypeArray | Op::TypeRuntimeArray | Op::TypePointer),
        BuiltIn if at.arg(2) == rspirv::spirv::BuiltIn::WorkgroupSize as u32 => {
            ensure!(at, BuiltIn, target.op.is_constant(), "WorkgroupSize decorates a constant, not a variable");
            true
        }
        BuiltIn => variable,
        Restrict | Aliased | Volatile | Coherent | RestrictPointer | AliasedPointer | Patch => object,
        NonWritable | NonReadable => object && may_restrict_access(target, kind),
        Flat | NoPerspective | Centroid | Sample | Component => object && staged,
        Invariant => variable && staged,
        // Ray tracing adds classes that take locations.
        Location => {
            variable && (staged || class.is_some_and(|class| class as u32 > StorageClass::StorageBuffer as u32))
        }
        Index => variable && class == Some(StorageClass::Output),
        Binding | DescriptorSet => descriptor_kind(target).is_some_and(|kind| kind != DescriptorKind::PushConstants),
        InputAttachmentIndex => variable && class == Some(StorageClass::UniformConstant),
        RelaxedPrecision => !target.op.is_type(),
        NoSignedWrap | NoUnsignedWrap => {
            matches!(target.op, Op::IAdd | Op::ISub | Op::IMul | Op::ShiftLeftLogical | Op::SNegate | Op::ExtInst)
        }
        _ => true,
    };
    ensure!(at, Decoration, fits, "{kind:?} cannot stand on %{}", target.id);
    Ok(())
}

fn may_restrict_access(target: Instruction, kind: Decoration) -> bool {
    let module = target.module;
    let Some((class, pointee)) = module.pointer(target.ty) else { return false };
    match class {
        StorageClass::Function | StorageClass::Private => {
            kind == Decoration::NonWritable && module.minor >= 4 && target.op == Op::Variable
        }
        StorageClass::UniformConstant => {
            matches!(module.ty(module.innermost(pointee)), Type::Image(image) if image.sampled == 2)
        }
        StorageClass::Input | StorageClass::Output | StorageClass::Workgroup | StorageClass::PushConstant => false,
        _ => true,
    }
}
