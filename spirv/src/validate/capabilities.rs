//! Versions, capabilities and extensions.

use rspirv::dr::Operand;
use rspirv::grammar::OperandKind;
use rspirv::spirv::{
    AddressingModel, BuiltIn, Capability, Decoration, ExecutionMode, ImageOperands, MemoryModel, Op, StorageClass,
};

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::Checked;
use crate::module::{Instruction, InstructionSet, Module, enumerants};
use crate::{Environment, Rule, Violation, VulkanVersion};

pub(super) fn check_version(module: &Module, environment: &Environment) -> Checked {
    if module.minor > environment.vulkan.newest_spirv() {
        let detail = format!("{} does not take SPIR-V 1.{}", environment.vulkan.name(), module.minor);
        return Err(Violation::of_module(Rule::Version, detail));
    }
    Ok(())
}

/// Whether the module has a capability under which core instructions take other types, or sections other instructions.
pub(super) fn changes_the_rules(module: &Module) -> bool {
    use Capability::*;
    module.capabilities().iter().any(|capability| {
        matches!(
            capability,
            UntypedPointersKHR
                | DescriptorHeapEXT
                | BindlessTextureNV
                | LongVectorEXT
                | CooperativeMatrixKHR
                | CooperativeMatrixNV
                | CooperativeVectorNV
                | BFloat16TypeKHR
                | Float8EXT
                | AtomicFloat16VectorNV
                | PushConstantBanksNV
                | ShaderEnqueueAMDX
                | TileShadingQCOM
                | TensorsARM
                | GraphARM
                | FunctionPointersINTEL
                | MaskedGatherScatterINTEL
                | ArbitraryPrecisionIntegersALTERA
                | Int4TypeINTEL
                | AsmINTEL
                | MemoryAccessAliasingINTEL
                | LongCompositesINTEL
                | SpecConditionalINTEL
        )
    })
}

/// New opcodes and enumerants come with an extension, which is either new itself or has gained a capability.
pub(super) fn may_be_newer_than_grammar(module: &Module) -> bool {
    let new_capability =
        module.globals().any(|at| at.op == Op::Capability && Capability::from_u32(at.arg(0)).is_none());
    module.extensions().iter().any(|name| new_capability || !is_known_extension(name))
}

pub(super) fn check(module: &Module, environment: &Environment) -> Checked {
    let mut allowed = FxHashSet::with_capacity_and_hasher(50, FxBuildHasher);
    for instruction in module.instructions() {
        let needed = instruction.required_capabilities();
        let by_extension = || module.has_any_extension(&["SPV_AMD_shader_ballot"]);
        let enabled = needed.is_empty() || needed.iter().any(|&each| module.has(each)) || by_extension();
        ensure!(instruction, Capability, enabled, "it needs the capability {:?}", needed[0]);
        check_opcode(instruction)?;
        if instruction.op == Op::ExecutionModeId && instruction.arg(1) == ExecutionMode::LocalSizeId as u32 {
            ensure!(instruction, Version, environment.vulkan >= VulkanVersion::V1_3, "LocalSizeId needs Vulkan 1.3");
        }
        if instruction.has_only_ids() {
            continue;
        }
        for (&word, &kind) in instruction.args.iter().zip(instruction.kinds()) {
            use OperandKind::{IdRef, LiteralContextDependentNumber, LiteralInteger, LiteralString};
            if !matches!(kind, IdRef | LiteralInteger | LiteralString | LiteralContextDependentNumber)
                && allowed.insert((kind, word))
            {
                enumerants(kind, word).try_for_each(|operand| check_operand(instruction, &operand))?;
            }
        }
    }
    Ok(())
}

fn check_opcode(instruction: Instruction) -> Checked {
    let module = instruction.module;
    let (since, enablers): (u8, &[&str]) = match instruction.op {
        Op::ModuleProcessed => (1, &[]),
        Op::ExecutionModeId => (2, &[]),
        Op::DecorateId => (2, &["SPV_GOOGLE_hlsl_functionality1"]),
        Op::CopyLogical | Op::PtrEqual | Op::PtrNotEqual => (4, &[]),
        Op::DecorateString | Op::MemberDecorateString => {
            (4, &["SPV_GOOGLE_decorate_string", "SPV_GOOGLE_hlsl_functionality1"])
        }
        Op::TerminateInvocation => (6, &["SPV_KHR_terminate_invocation"]),
        Op::ExtInstImport if module.instruction_set(instruction.id) == InstructionSet::NonSemantic => {
            (6, &["SPV_KHR_non_semantic_info"])
        }
        Op::MemoryModel => return check_memory_model(instruction),
        _ => return Ok(()),
    };
    let available = module.minor >= since || module.has_any_extension(enablers);
    ensure!(instruction, Version, available, "it needs SPIR-V 1.{since}");
    Ok(())
}

fn check_memory_model(model: Instruction) -> Checked {
    let addressing = AddressingModel::from_u32(model.arg(0));
    let allowed = matches!(addressing, Some(AddressingModel::Logical | AddressingModel::PhysicalStorageBuffer64));
    ensure!(model, Capability, allowed, "Vulkan does not allow this addressing model");
    let consistent = model.arg(1) == MemoryModel::Vulkan as u32 || !model.module.has(Capability::VulkanMemoryModel);
    ensure!(model, Capability, consistent, "the VulkanMemoryModel capability needs the Vulkan memory model");
    Ok(())
}

fn check_operand(instruction: Instruction, operand: &Operand) -> Checked {
    let module = instruction.module;
    match operand {
        Operand::Capability(capability) => {
            ensure!(instruction, Capability, vulkan_allows(*capability), "Vulkan does not allow {operand}");
        }
        // A block of builtins names these whether or not the shader uses them.
        Operand::BuiltIn(BuiltIn::PointSize | BuiltIn::ClipDistance | BuiltIn::CullDistance) => {}
        Operand::Decoration(Decoration::BufferBlock) => {
            ensure!(instruction, Version, module.minor <= 3, "BufferBlock ended with SPIR-V 1.3");
        }
        _ => {
            let needed = operand.required_capabilities();
            let enabled = needed.is_empty() || needed.iter().any(|&each| module.has(each));
            ensure!(instruction, Capability, enabled, "{operand} needs the capability {:?}", needed[0]);
        }
    }
    let since = core_since(operand);
    if since.is_some_and(|since| since <= module.minor) {
        return Ok(());
    }
    let enablers = operand.required_extensions();
    match (since, enablers.first()) {
        (Some(since), None) => refuse!(instruction, Version, "{operand} needs SPIR-V 1.{since}"),
        (_, Some(enabler)) if !module.has_any_extension(&enablers) => {
            // A vendor's extension may since have been promoted under a name that the grammar lacks.
            let settled = module.extensions().iter().all(|name| is_known_extension(name));
            ensure!(instruction, Capability, !settled, "{operand} needs the extension {enabler}");
        }
        _ => {}
    }
    Ok(())
}

fn is_known_extension(name: &str) -> bool {
    static KNOWN: std::sync::LazyLock<Vec<&str>> = std::sync::LazyLock::new(|| {
        let kinds = [OperandKind::Capability, OperandKind::Decoration, OperandKind::StorageClass];
        let operands = kinds.into_iter().flat_map(|kind| (0..8192).flat_map(move |word| enumerants(kind, word)));
        operands.flat_map(|operand| operand.required_extensions()).collect()
    });
    KNOWN.contains(&name)
}

fn vulkan_allows(capability: Capability) -> bool {
    use Capability::*;
    let for_kernels = matches!(capability, Vector16 | Float16Buffer | ImageBasic | ImageReadWrite | ImageMipmap);
    let for_kernels = for_kernels || matches!(capability, Pipes | DeviceEnqueue | LiteralSampler | GenericPointer);
    let for_kernels = for_kernels || matches!(capability, SubgroupDispatch | NamedBarrier | PipeStorage);
    !for_kernels && !matches!(capability, Addresses | Linkage | Kernel | AtomicStorage | ImageRect | SampledRect)
}

/// The minor version from which an enumerant needs no extension. `None` if that is all versions or none.
fn core_since(operand: &Operand) -> Option<u8> {
    use Capability as C;
    use Decoration as D;
    Some(match operand {
        Operand::Capability(capability) => match *capability as u32 {
            each if (C::GroupNonUniform as u32..=C::GroupNonUniformQuad as u32).contains(&each) => 3,
            each if (C::StorageBuffer16BitAccess as u32..=C::StorageInputOutput16 as u32).contains(&each) => 3,
            each if (C::DenormPreserve as u32..=C::RoundingModeRTZ as u32).contains(&each) => 4,
            each if (C::StorageBuffer8BitAccess as u32..=C::StoragePushConstant8 as u32).contains(&each) => 5,
            each if (C::ShaderNonUniform as u32..=C::StorageTexelBufferArrayNonUniformIndexing as u32)
                .contains(&each) =>
            {
                5
            }
            each if (C::VulkanMemoryModel as u32..=C::PhysicalStorageBufferAddresses as u32).contains(&each) => 5,
            each if (C::DotProductInputAll as u32..=C::DotProduct as u32).contains(&each) => 6,
            _ => match capability {
                C::Groups => 0,
                C::DrawParameters | C::DeviceGroup | C::MultiView => 3,
                C::VariablePointers | C::VariablePointersStorageBuffer => 3,
                C::ShaderLayer | C::ShaderViewportIndex => 5,
                C::UniformDecoration | C::DemoteToHelperInvocation => 6,
                _ => return None,
            },
        },
        Operand::StorageClass(StorageClass::StorageBuffer) => 3,
        Operand::StorageClass(StorageClass::PhysicalStorageBuffer) => 5,
        Operand::Decoration(
            D::UniformId | D::NoSignedWrap | D::NoUnsignedWrap | D::CounterBuffer | D::UserSemantic,
        ) => 4,
        Operand::Decoration(D::UserTypeGOOGLE) => return None,
        Operand::ExecutionMode(ExecutionMode::LocalSizeId) => 2,
        Operand::ImageOperands(bit) if bit.intersects(ImageOperands::SIGN_EXTEND | ImageOperands::ZERO_EXTEND) => 4,
        // The capability that any other enumerant needs has been checked, and stands for it.
        _ => 0,
    })
}
