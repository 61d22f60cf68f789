//! A device's optional features and extensions, and which of them a module needs.

use std::ffi::CStr;

use ash::vk;
use rspirv::spirv::{Capability, Op, StorageClass};

use crate::module::{Class, Instruction, Module, Type};
use crate::reflect::descriptor_kind;
use crate::{BlockLayout, DescriptorKind, Environment};

/// The SPIR-V extensions that are part of Vulkan 1.3, after `SPV_`.
const CORE_EXTENSIONS: [&str; 17] = [
    "EXT_demote_to_helper_invocation",
    "EXT_descriptor_indexing",
    "EXT_shader_viewport_index_layer",
    "KHR_16bit_storage",
    "KHR_8bit_storage",
    "KHR_device_group",
    "KHR_float_controls",
    "KHR_integer_dot_product",
    "KHR_multiview",
    "KHR_no_integer_wrap_decoration",
    "KHR_non_semantic_info",
    "KHR_physical_storage_buffer",
    "KHR_shader_draw_parameters",
    "KHR_storage_buffer_storage_class",
    "KHR_terminate_invocation",
    "KHR_variable_pointers",
    "KHR_vulkan_memory_model",
];

/// Other SPIR-V extensions, each with the device's extension that allows it. The runner enables those that it finds.
pub(super) const EXTENSIONS: [(&str, &CStr); 12] = [
    ("KHR_compute_shader_derivatives", c"VK_KHR_compute_shader_derivatives"),
    ("NV_compute_shader_derivatives", ash::nv::compute_shader_derivatives::NAME),
    ("NV_shader_subgroup_partitioned", ash::nv::shader_subgroup_partitioned::NAME),
    ("KHR_quad_control", ash::khr::shader_quad_control::NAME),
    ("EXT_shader_atomic_float_add", ash::ext::shader_atomic_float::NAME),
    ("EXT_shader_atomic_float16_add", ash::ext::shader_atomic_float2::NAME),
    ("EXT_shader_atomic_float_min_max", ash::ext::shader_atomic_float2::NAME),
    ("EXT_shader_image_int64", ash::ext::shader_image_atomic_int64::NAME),
    ("KHR_maximal_reconvergence", ash::khr::shader_maximal_reconvergence::NAME),
    ("GOOGLE_decorate_string", ash::google::decorate_string::NAME),
    ("GOOGLE_hlsl_functionality1", ash::google::hlsl_functionality1::NAME),
    ("GOOGLE_user_type", ash::google::user_type::NAME),
];

#[derive(Clone, Default)]
pub(super) struct Features {
    pub core: vk::PhysicalDeviceFeatures,
    pub v11: vk::PhysicalDeviceVulkan11Features<'static>,
    pub v12: vk::PhysicalDeviceVulkan12Features<'static>,
    pub v13: vk::PhysicalDeviceVulkan13Features<'static>,
    pub float: vk::PhysicalDeviceShaderAtomicFloatFeaturesEXT<'static>,
    pub float2: vk::PhysicalDeviceShaderAtomicFloat2FeaturesEXT<'static>,
    pub image64: vk::PhysicalDeviceShaderImageAtomicInt64FeaturesEXT<'static>,
    pub reconvergence: vk::PhysicalDeviceShaderMaximalReconvergenceFeaturesKHR<'static>,
    /// KHR's structure is the same.
    pub derivatives: vk::PhysicalDeviceComputeShaderDerivativesFeaturesNV<'static>,
    pub quads: vk::PhysicalDeviceShaderQuadControlFeaturesKHR<'static>,
    pub waves: vk::PhysicalDeviceSubgroupProperties<'static>,
    /// Those that are enabled.
    pub extensions: Vec<&'static CStr>,
}

/// Fails with the name of what is lacking.
type Needed = Result<(), String>;

/// Needs one of these fields, and is named after the first.
macro_rules! need {
    ($group:ident.$field:ident $(or $others:ident.$other:ident)*) => {
        require(stringify!($field), $group.$field $(| $others.$other)*)
    };
}

/// Vulkan calls the field `shader_int64` shaderInt64.
pub(super) fn vulkan_name(field: &str) -> String {
    let capitalised = |word: &str| word[..1].to_uppercase() + &word[1..];
    field.split('_').enumerate().map(|(at, word)| if at == 0 { word.into() } else { capitalised(word) }).collect()
}

fn require(field: &str, value: vk::Bool32) -> Needed {
    if value == vk::FALSE { Err(format!("the feature {}", vulkan_name(field))) } else { Ok(()) }
}

impl Features {
    pub fn suffice_for(&self, module: &Module) -> Needed {
        module.capabilities().iter().try_for_each(|&capability| self.for_capability(capability))?;
        module.extensions().iter().try_for_each(|name| self.for_extension(name))?;
        module.instructions().try_for_each(|instruction| self.for_instruction(instruction))?;
        let (v12, relaxed) = (&self.v12, Environment { layout: BlockLayout::Relaxed, ..Environment::default() });
        need!(v12.scalar_block_layout).or_else(|lack| crate::validate::validate(module, &relaxed).map_err(|_| lack))
    }

    pub fn for_stage(&self, module: &Module, stage: vk::ShaderStageFlags) -> Needed {
        let (Features { core, v12, v13, waves, .. }, has) = (self, |capability| module.has(capability));
        let lacks_quads = stage == vk::ShaderStageFlags::VERTEX && waves.quad_operations_in_all_stages == vk::FALSE;
        if has(Capability::GroupNonUniform) && !waves.supported_stages.contains(stage)
            || has(Capability::GroupNonUniformQuad) && lacks_quads
        {
            return Err("subgroups in this stage".into());
        }
        if has(Capability::GroupNonUniform)
            && [Capability::Int8, Capability::Int16, Capability::Int64, Capability::Float16].into_iter().any(has)
        {
            need!(v12.shader_subgroup_extended_types)?;
        }
        match stage {
            vk::ShaderStageFlags::COMPUTE => Ok(()),
            vk::ShaderStageFlags::VERTEX => {
                need!(core.vertex_pipeline_stores_and_atomics).and(need!(v13.dynamic_rendering))
            }
            _ => need!(core.fragment_stores_and_atomics).and(need!(v13.dynamic_rendering)),
        }
    }

    pub fn for_mirroring_once(&self) -> Needed {
        let v12 = &self.v12;
        need!(v12.sampler_mirror_clamp_to_edge)
    }

    pub fn for_addresses(&self) -> Needed {
        self.for_capability(Capability::PhysicalStorageBufferAddresses)
    }

    fn for_extension(&self, name: &str) -> Needed {
        let (short, reconvergence) = (name.trim_start_matches("SPV_"), &self.reconvergence);
        match EXTENSIONS.iter().find(|row| row.0 == short) {
            Some((_, own)) if !self.extensions.contains(own) => Err(format!("the extension {}", own.to_string_lossy())),
            Some(("KHR_maximal_reconvergence", _)) => need!(reconvergence.shader_maximal_reconvergence),
            None if !CORE_EXTENSIONS.contains(&short) => Err(format!("the extension {name}")),
            _ => Ok(()),
        }
    }

    /// What no capability stands for.
    fn for_instruction(&self, at: Instruction) -> Needed {
        let v13 = &self.v13;
        match at.op {
            Op::TerminateInvocation => need!(v13.shader_terminate_invocation),
            Op::ExecutionModeId => need!(v13.maintenance4),
            Op::Variable if at.arg(0) == StorageClass::Workgroup as u32 && at.args.len() > 1 => {
                need!(v13.shader_zero_initialize_workgroup_memory)
            }
            Op::AccessChain | Op::InBoundsAccessChain => self.for_indexing(at),
            _ if is_atomic(at.op) => self.for_atomic(at),
            _ => Ok(()),
        }
    }

    /// Compilers seldom declare these capabilities.
    fn for_indexing(&self, chain: Instruction) -> Needed {
        use Capability::*;
        let module = chain.module;
        let is_array = module.pointer(chain.arg_type(0)).is_some_and(|(_, pointee)| module.element(pointee).is_some());
        let is_computed = chain.args.len() > 1 && module.default_value(chain.arg(1)).is_none();
        let variable = module.definition(chain.arg(0)).filter(|it| it.op == Op::Variable && is_array && is_computed);
        self.for_capability(match variable.and_then(descriptor_kind) {
            Some(DescriptorKind::UniformBuffer) => UniformBufferArrayDynamicIndexing,
            Some(DescriptorKind::StorageBuffer) => StorageBufferArrayDynamicIndexing,
            Some(DescriptorKind::UniformTexelBuffer) => UniformTexelBufferArrayDynamicIndexing,
            Some(DescriptorKind::StorageTexelBuffer) => StorageTexelBufferArrayDynamicIndexing,
            Some(DescriptorKind::StorageImage) => StorageImageArrayDynamicIndexing,
            Some(DescriptorKind::SampledImage | DescriptorKind::Sampler | DescriptorKind::CombinedImageSampler) => {
                SampledImageArrayDynamicIndexing
            }
            Some(DescriptorKind::PushConstants | DescriptorKind::InputAttachment | DescriptorKind::Other) | None => {
                Shader
            }
        })
    }

    /// There is a feature for each kind of memory, of number and of operation.
    fn for_atomic(&self, at: Instruction) -> Needed {
        use StorageClass::{Image, Workgroup};
        let Features { v12, float, float2, image64, .. } = self;
        let Some((class, pointee)) = at.module.pointer(at.arg_type(0)) else { return Ok(()) };
        let Some(width) = at.module.scalar_width(pointee, Class::Float) else {
            return match (at.module.ty(pointee), class) {
                (Type::Int { width: 64, .. }, Image) => need!(image64.shader_image_int64_atomics),
                (Type::Int { width: 64, .. }, Workgroup) => need!(v12.shader_shared_int64_atomics),
                (Type::Int { width: 64, .. }, _) => need!(v12.shader_buffer_int64_atomics),
                (Type::Int { width: 32, .. }, _) => Ok(()),
                _ => Err("atomics on such a type".into()),
            };
        };
        let [plain, add, min_max] = match (class, width) {
            (Image, 32) => [
                need!(float.shader_image_float32_atomics),
                need!(float.shader_image_float32_atomic_add),
                need!(float2.shader_image_float32_atomic_min_max),
            ],
            (Image, _) => return Err("atomics on such texels".into()),
            (Workgroup, 16) => [
                need!(float2.shader_shared_float16_atomics),
                need!(float2.shader_shared_float16_atomic_add),
                need!(float2.shader_shared_float16_atomic_min_max),
            ],
            (Workgroup, 32) => [
                need!(float.shader_shared_float32_atomics),
                need!(float.shader_shared_float32_atomic_add),
                need!(float2.shader_shared_float32_atomic_min_max),
            ],
            (Workgroup, _) => [
                need!(float.shader_shared_float64_atomics),
                need!(float.shader_shared_float64_atomic_add),
                need!(float2.shader_shared_float64_atomic_min_max),
            ],
            (_, 16) => [
                need!(float2.shader_buffer_float16_atomics),
                need!(float2.shader_buffer_float16_atomic_add),
                need!(float2.shader_buffer_float16_atomic_min_max),
            ],
            (_, 32) => [
                need!(float.shader_buffer_float32_atomics),
                need!(float.shader_buffer_float32_atomic_add),
                need!(float2.shader_buffer_float32_atomic_min_max),
            ],
            _ => [
                need!(float.shader_buffer_float64_atomics),
                need!(float.shader_buffer_float64_atomic_add),
                need!(float2.shader_buffer_float64_atomic_min_max),
            ],
        };
        match at.op {
            Op::AtomicFAddEXT => add,
            Op::AtomicFMinEXT | Op::AtomicFMaxEXT => min_max,
            _ => plain,
        }
    }

    fn for_capability(&self, capability: Capability) -> Needed {
        use Capability::*;
        use vk::SubgroupFeatureFlags as Waves;
        let Features { core, v11, v12, v13, float, float2, image64, derivatives, quads, .. } = self;
        let waves = |kind| match self.waves.supported_operations.contains(kind) {
            true => Ok(()),
            false => Err(format!("the capability {capability:?}")),
        };
        match capability {
            GroupNonUniformVote => waves(Waves::VOTE),
            GroupNonUniformArithmetic => waves(Waves::ARITHMETIC),
            GroupNonUniformBallot => waves(Waves::BALLOT),
            GroupNonUniformShuffle => waves(Waves::SHUFFLE),
            GroupNonUniformShuffleRelative => waves(Waves::SHUFFLE_RELATIVE),
            GroupNonUniformClustered => waves(Waves::CLUSTERED),
            GroupNonUniformQuad => waves(Waves::QUAD),
            GroupNonUniformPartitionedEXT => waves(Waves::PARTITIONED_NV),
            QuadControlKHR => need!(quads.shader_quad_control),
            ComputeDerivativeGroupQuadsKHR => need!(derivatives.compute_derivative_group_quads),
            ComputeDerivativeGroupLinearKHR => need!(derivatives.compute_derivative_group_linear),
            DemoteToHelperInvocation => need!(v13.shader_demote_to_helper_invocation),
            ImageGatherExtended => need!(core.shader_image_gather_extended),
            MinLod => need!(core.shader_resource_min_lod),
            SampledCubeArray | ImageCubeArray => need!(core.image_cube_array),
            Matrix | Shader | Sampled1D | Image1D | SampledBuffer | ImageBuffer | ImageQuery | DeviceGroup => Ok(()),
            StorageImageExtendedFormats | ShaderNonUniform | GroupNonUniform | DerivativeControl => Ok(()),
            // In Vulkan 1.3 these depend on the format.
            StorageImageReadWithoutFormat | StorageImageWriteWithoutFormat => Ok(()),
            Int8 => need!(v12.shader_int8),
            Int16 => need!(core.shader_int16),
            Int64 => need!(core.shader_int64),
            Float16 => need!(v12.shader_float16),
            Float64 => need!(core.shader_float64),
            Int64Atomics => {
                need!(v12.shader_buffer_int64_atomics or v12.shader_shared_int64_atomics or image64.shader_image_int64_atomics)
            }
            Int64ImageEXT => need!(image64.shader_image_int64_atomics),
            AtomicFloat16AddEXT => {
                need!(float2.shader_buffer_float16_atomic_add or float2.shader_shared_float16_atomic_add)
            }
            AtomicFloat32AddEXT => {
                need!(float.shader_buffer_float32_atomic_add or float.shader_shared_float32_atomic_add or float.shader_image_float32_atomic_add)
            }
            AtomicFloat64AddEXT => {
                need!(float.shader_buffer_float64_atomic_add or float.shader_shared_float64_atomic_add)
            }
            AtomicFloat16MinMaxEXT => {
                need!(float2.shader_buffer_float16_atomic_min_max or float2.shader_shared_float16_atomic_min_max)
            }
            AtomicFloat32MinMaxEXT => {
                need!(float2.shader_buffer_float32_atomic_min_max or float2.shader_shared_float32_atomic_min_max or float2.shader_image_float32_atomic_min_max)
            }
            AtomicFloat64MinMaxEXT => {
                need!(float2.shader_buffer_float64_atomic_min_max or float2.shader_shared_float64_atomic_min_max)
            }
            StorageBuffer8BitAccess => need!(v12.storage_buffer8_bit_access),
            UniformAndStorageBuffer8BitAccess => need!(v12.uniform_and_storage_buffer8_bit_access),
            StoragePushConstant8 => need!(v12.storage_push_constant8),
            StorageBuffer16BitAccess => need!(v11.storage_buffer16_bit_access),
            UniformAndStorageBuffer16BitAccess => need!(v11.uniform_and_storage_buffer16_bit_access),
            StoragePushConstant16 => need!(v11.storage_push_constant16),
            VariablePointers => need!(v11.variable_pointers),
            VariablePointersStorageBuffer => need!(v11.variable_pointers_storage_buffer),
            PhysicalStorageBufferAddresses => need!(v12.buffer_device_address),
            VulkanMemoryModel => need!(v12.vulkan_memory_model),
            VulkanMemoryModelDeviceScope => need!(v12.vulkan_memory_model_device_scope),
            RuntimeDescriptorArray => need!(v12.runtime_descriptor_array),
            UniformBufferArrayDynamicIndexing => need!(core.shader_uniform_buffer_array_dynamic_indexing),
            StorageBufferArrayDynamicIndexing => need!(core.shader_storage_buffer_array_dynamic_indexing),
            SampledImageArrayDynamicIndexing => need!(core.shader_sampled_image_array_dynamic_indexing),
            StorageImageArrayDynamicIndexing => need!(core.shader_storage_image_array_dynamic_indexing),
            UniformTexelBufferArrayDynamicIndexing => need!(v12.shader_uniform_texel_buffer_array_dynamic_indexing),
            StorageTexelBufferArrayDynamicIndexing => need!(v12.shader_storage_texel_buffer_array_dynamic_indexing),
            UniformBufferArrayNonUniformIndexing => need!(v12.shader_uniform_buffer_array_non_uniform_indexing),
            StorageBufferArrayNonUniformIndexing => need!(v12.shader_storage_buffer_array_non_uniform_indexing),
            SampledImageArrayNonUniformIndexing => need!(v12.shader_sampled_image_array_non_uniform_indexing),
            StorageImageArrayNonUniformIndexing => need!(v12.shader_storage_image_array_non_uniform_indexing),
            UniformTexelBufferArrayNonUniformIndexing => {
                need!(v12.shader_uniform_texel_buffer_array_non_uniform_indexing)
            }
            StorageTexelBufferArrayNonUniformIndexing => {
                need!(v12.shader_storage_texel_buffer_array_non_uniform_indexing)
            }
            DotProduct | DotProductInputAll | DotProductInput4x8Bit | DotProductInput4x8BitPacked => {
                need!(v13.shader_integer_dot_product)
            }
            _ => Err(format!("the capability {capability:?}")),
        }
    }
}

fn is_atomic(op: Op) -> bool {
    (Op::AtomicLoad as u32..=Op::AtomicXor as u32).contains(&(op as u32))
        || matches!(op, Op::AtomicFAddEXT | Op::AtomicFMinEXT | Op::AtomicFMaxEXT)
}
