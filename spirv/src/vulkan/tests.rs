//! Each optional feature and each limit in turn is taken from a device that has them all.

use ash::vk::{self, FormatFeatureFlags2 as Use};
use rspirv::binary::Assemble;
use rspirv::dr::{Builder, InsertPoint, Instruction, Operand};
use rspirv::spirv::*;

use super::admission::Abilities;
use super::features::{EXTENSIONS, vulkan_name};
use super::texels::Stored;
use crate::module::{Module, Type};
use crate::{Component, Dispatch, Resource, Shape, Slot, Texels, Usage, VulkanError};

/// What a module has, beside an empty compute shader.
#[derive(Clone, Copy, Debug)]
enum Has {
    Cap(Capability),
    Extension(&'static str),
    /// On a number of this width: an integer for `AtomicIAdd`, and else a float.
    Atomic(Op, StorageClass, u32),
    /// An array of two, with a computed index.
    Descriptors(Bound),
    /// On an image without a format.
    Access(Op),
    SizeById,
    ZeroedGroupMemory,
    /// A vector that straddles 16 bytes.
    Straddle,
}

#[derive(Clone, Copy, Debug)]
enum Bound {
    Block(StorageClass),
    /// 1 if it is read-only, and else 2.
    Image(Dim, u32),
}

const UNIFORM: Has = Has::Descriptors(Bound::Block(StorageClass::Uniform));
const STORAGE: Has = Has::Descriptors(Bound::Block(StorageClass::StorageBuffer));
const TEXELS: Texels = Texels::plain([2, 1, 1], Component::U32, 1);

const fn images(dim: Dim, sampled: u32) -> Has {
    Has::Descriptors(Bound::Image(dim, sampled))
}

fn module(has: Has) -> Module {
    let mut b = Builder::new();
    b.set_version(1, 3);
    b.capability(Capability::Shader);
    b.memory_model(AddressingModel::Logical, MemoryModel::GLSL450);
    let (void, uint, float) = (b.type_void(), b.type_int(32, 0), b.type_float(32, None));
    let (two, signature) = (b.constant_bit32(uint, 2), b.type_function(void, []));
    let global = |b: &mut Builder, class, ty, initializer| {
        let pointer = b.type_pointer(None, class, ty);
        let id = b.variable(pointer, None, class, initializer);
        if class != StorageClass::Workgroup {
            for kind in [Decoration::DescriptorSet, Decoration::Binding] {
                b.decorate(id, kind, [Operand::LiteralBit32(0)]);
            }
        }
        id
    };
    let block = |b: &mut Builder, members: &[(Word, u32)]| {
        let id = b.type_struct(members.iter().map(|member| member.0));
        b.decorate(id, Decoration::Block, []);
        (0..)
            .zip(members)
            .for_each(|(at, member)| b.member_decorate(id, at, Decoration::Offset, [Operand::LiteralBit32(member.1)]));
        id
    };
    let image = |b: &mut Builder, dim, sampled| b.type_image(uint, dim, 0, 0, 0, sampled, ImageFormat::Unknown, None);
    // The opcode, the type and the operands of the one instruction that matters.
    let mut code = None;
    match has {
        Has::Cap(capability) => b.capability(capability),
        Has::Extension(name) => b.extension(name),
        Has::Atomic(op, class, width) => {
            let ty = if op == Op::AtomicIAdd { b.type_int(width, 0) } else { b.type_float(width, None) };
            code = Some((op, Some(ty), vec![global(&mut b, class, ty, None), two, two, two]));
        }
        Has::Descriptors(bound) => {
            let (class, element) = match bound {
                Bound::Block(class) => (class, block(&mut b, &[(uint, 0)])),
                Bound::Image(dim, sampled) => (StorageClass::UniformConstant, image(&mut b, dim, sampled)),
            };
            let (array, pointer) = (b.type_array(element, two), b.type_pointer(None, class, element));
            code =
                Some((Op::AccessChain, Some(pointer), vec![global(&mut b, class, array, None), b.undef(uint, None)]));
        }
        Has::Access(op) => {
            let ty = image(&mut b, Dim::Dim1D, 2);
            let operands = [b.undef(ty, None), two, two];
            code = Some((
                op,
                (op != Op::ImageWrite).then_some(uint),
                operands[..if op == Op::ImageRead { 2 } else { 3 }].into(),
            ));
        }
        Has::ZeroedGroupMemory => {
            let zero = b.constant_null(uint);
            global(&mut b, StorageClass::Workgroup, uint, Some(zero));
        }
        Has::Straddle => {
            let vector = b.type_vector(float, 3);
            let ty = block(&mut b, &[(vector, 0), (vector, 12)]);
            global(&mut b, StorageClass::StorageBuffer, ty, None);
        }
        Has::SizeById => {}
    }
    let main = b.begin_function(void, None, FunctionControl::NONE, signature).unwrap();
    b.begin_block(None).unwrap();
    if let Some((op, ty, operands)) = code {
        let instruction =
            Instruction::new(op, ty, ty.map(|_| b.id()), operands.into_iter().map(Operand::IdRef).collect());
        b.insert_into_block(InsertPoint::End, instruction).unwrap();
    }
    b.ret().and_then(|()| b.end_function()).unwrap();
    b.entry_point(ExecutionModel::GLCompute, main, "main", []);
    match has {
        Has::SizeById => b.execution_mode_id(main, ExecutionMode::LocalSizeId, [two; 3]),
        _ => b.execution_mode(main, ExecutionMode::LocalSize, [2, 1, 1]),
    }
    Module::read(&Vec::from_iter(b.module().assemble().into_iter().flat_map(u32::to_le_bytes))).unwrap()
}

/// The name of a field, the way to it, and a module that needs it.
type Row = (&'static str, fn(&mut Abilities) -> &mut u32, Has);

macro_rules! rows {
    ($($($group:ident).+ : $field:ident $([$axis:literal])? => $has:expr,)*) => {
        vec![$((stringify!($field), |device| &mut device.$($group).+.$field$([$axis])?, $has)),*]
    };
}

fn features() -> Vec<Row> {
    use Capability::*;
    use Has::*;
    use Op::{AtomicExchange as Plain, AtomicFAddEXT as Add, AtomicFMaxEXT as Max, AtomicIAdd};
    use StorageClass::{Image as Texel, StorageBuffer as Buffer, Workgroup as Shared};
    rows![
        features.core: shader_int16 => Cap(Int16),
        features.core: shader_int64 => Cap(Int64),
        features.core: shader_float64 => Cap(Float64),
        features.v12: shader_int8 => Cap(Int8),
        features.core: shader_image_gather_extended => Cap(ImageGatherExtended),
        features.core: shader_resource_min_lod => Cap(MinLod),
        features.core: image_cube_array => Cap(SampledCubeArray),
        features.v13: shader_demote_to_helper_invocation => Cap(DemoteToHelperInvocation),
        features.quads: shader_quad_control => Cap(QuadControlKHR),
        features.derivatives: compute_derivative_group_quads => Cap(ComputeDerivativeGroupQuadsKHR),
        features.derivatives: compute_derivative_group_linear => Cap(ComputeDerivativeGroupLinearKHR),
        features.v12: shader_float16 => Cap(Float16),
        features.v13: shader_integer_dot_product => Cap(DotProduct),
        features.v12: storage_buffer8_bit_access => Cap(StorageBuffer8BitAccess),
        features.v12: uniform_and_storage_buffer8_bit_access => Cap(UniformAndStorageBuffer8BitAccess),
        features.v12: storage_push_constant8 => Cap(StoragePushConstant8),
        features.v11: storage_buffer16_bit_access => Cap(StorageBuffer16BitAccess),
        features.v11: uniform_and_storage_buffer16_bit_access => Cap(UniformAndStorageBuffer16BitAccess),
        features.v11: storage_push_constant16 => Cap(StoragePushConstant16),
        features.v11: variable_pointers => Cap(VariablePointers),
        features.v11: variable_pointers_storage_buffer => Cap(VariablePointersStorageBuffer),
        features.v12: buffer_device_address => Cap(PhysicalStorageBufferAddresses),
        features.v12: vulkan_memory_model => Cap(VulkanMemoryModel),
        features.v12: vulkan_memory_model_device_scope => Cap(VulkanMemoryModelDeviceScope),
        features.v12: runtime_descriptor_array => Cap(RuntimeDescriptorArray),
        features.v12: shader_uniform_buffer_array_non_uniform_indexing => Cap(UniformBufferArrayNonUniformIndexing),
        features.v12: shader_storage_buffer_array_non_uniform_indexing => Cap(StorageBufferArrayNonUniformIndexing),
        features.v12: shader_sampled_image_array_non_uniform_indexing => Cap(SampledImageArrayNonUniformIndexing),
        features.v12: shader_storage_image_array_non_uniform_indexing => Cap(StorageImageArrayNonUniformIndexing),
        features.v12: shader_uniform_texel_buffer_array_non_uniform_indexing => Cap(UniformTexelBufferArrayNonUniformIndexing),
        features.v12: shader_storage_texel_buffer_array_non_uniform_indexing => Cap(StorageTexelBufferArrayNonUniformIndexing),
        features.core: shader_uniform_buffer_array_dynamic_indexing => UNIFORM,
        features.core: shader_storage_buffer_array_dynamic_indexing => STORAGE,
        features.core: shader_sampled_image_array_dynamic_indexing => images(Dim::Dim2D, 1),
        features.core: shader_storage_image_array_dynamic_indexing => images(Dim::Dim2D, 2),
        features.v12: shader_uniform_texel_buffer_array_dynamic_indexing => images(Dim::DimBuffer, 1),
        features.v12: shader_storage_texel_buffer_array_dynamic_indexing => images(Dim::DimBuffer, 2),
        features.v12: scalar_block_layout => Straddle,
        features.v13: maintenance4 => SizeById,
        features.v13: shader_zero_initialize_workgroup_memory => ZeroedGroupMemory,
        features.reconvergence: shader_maximal_reconvergence => Extension("SPV_KHR_maximal_reconvergence"),
        features.v12: shader_buffer_int64_atomics => Atomic(AtomicIAdd, Buffer, 64),
        features.v12: shader_shared_int64_atomics => Atomic(AtomicIAdd, Shared, 64),
        features.image64: shader_image_int64_atomics => Atomic(AtomicIAdd, Texel, 64),
        features.float2: shader_buffer_float16_atomics => Atomic(Plain, Buffer, 16),
        features.float2: shader_buffer_float16_atomic_add => Atomic(Add, Buffer, 16),
        features.float2: shader_buffer_float16_atomic_min_max => Atomic(Max, Buffer, 16),
        features.float: shader_buffer_float32_atomics => Atomic(Plain, Buffer, 32),
        features.float: shader_buffer_float32_atomic_add => Atomic(Add, Buffer, 32),
        features.float2: shader_buffer_float32_atomic_min_max => Atomic(Max, Buffer, 32),
        features.float: shader_buffer_float64_atomics => Atomic(Plain, Buffer, 64),
        features.float: shader_buffer_float64_atomic_add => Atomic(Add, Buffer, 64),
        features.float2: shader_buffer_float64_atomic_min_max => Atomic(Max, Buffer, 64),
        features.float2: shader_shared_float16_atomics => Atomic(Plain, Shared, 16),
        features.float2: shader_shared_float16_atomic_add => Atomic(Add, Shared, 16),
        features.float2: shader_shared_float16_atomic_min_max => Atomic(Max, Shared, 16),
        features.float: shader_shared_float32_atomics => Atomic(Plain, Shared, 32),
        features.float: shader_shared_float32_atomic_add => Atomic(Add, Shared, 32),
        features.float2: shader_shared_float32_atomic_min_max => Atomic(Max, Shared, 32),
        features.float: shader_shared_float64_atomics => Atomic(Plain, Shared, 64),
        features.float: shader_shared_float64_atomic_add => Atomic(Add, Shared, 64),
        features.float2: shader_shared_float64_atomic_min_max => Atomic(Max, Shared, 64),
        features.float: shader_image_float32_atomics => Atomic(Plain, Texel, 32),
        features.float: shader_image_float32_atomic_add => Atomic(Add, Texel, 32),
        features.float2: shader_image_float32_atomic_min_max => Atomic(Max, Texel, 32),
    ]
}

fn limits() -> Vec<Row> {
    rows![
        limits: max_compute_work_group_count[0] => STORAGE,
        limits: max_compute_work_group_count[1] => STORAGE,
        limits: max_compute_work_group_count[2] => STORAGE,
        limits: max_compute_work_group_size[0] => STORAGE,
        limits: max_compute_work_group_size[1] => STORAGE,
        limits: max_compute_work_group_size[2] => STORAGE,
        limits: max_compute_work_group_invocations => STORAGE,
        limits: max_compute_shared_memory_size => Has::ZeroedGroupMemory,
        limits: max_push_constants_size => STORAGE,
        limits: max_bound_descriptor_sets => STORAGE,
        limits: max_per_stage_descriptor_uniform_buffers => UNIFORM,
        limits: max_per_stage_descriptor_storage_buffers => STORAGE,
        limits: max_per_stage_descriptor_sampled_images => images(Dim::DimBuffer, 1),
        limits: max_per_stage_descriptor_storage_images => images(Dim::Dim2D, 2),
        limits: max_descriptor_set_uniform_buffers => UNIFORM,
        limits: max_descriptor_set_storage_buffers => STORAGE,
        limits: max_descriptor_set_sampled_images => images(Dim::Dim2D, 1),
        limits: max_descriptor_set_storage_images => images(Dim::DimBuffer, 2),
        limits: max_per_stage_resources => STORAGE,
        limits: max_uniform_buffer_range => UNIFORM,
        limits: max_storage_buffer_range => STORAGE,
        limits: max_texel_buffer_elements => images(Dim::DimBuffer, 2),
        limits: max_image_dimension1_d => images(Dim::Dim1D, 2),
        limits: max_image_dimension2_d => images(Dim::Dim2D, 2),
        limits: max_image_dimension3_d => images(Dim::Dim3D, 2),
        limits: max_image_array_layers => images(Dim::Dim2D, 2),
        limits: max_memory_allocation_count => STORAGE,
    ]
}

fn complete_device() -> Abilities {
    let mut device = Abilities { name: "the device".into(), ..Abilities::default() };
    features().into_iter().for_each(|(_, field, _)| *field(&mut device) = vk::TRUE);
    limits().into_iter().for_each(|(_, field, _)| *field(&mut device) = 64);
    device.features.extensions = EXTENSIONS.map(|row| row.1).into();
    device
}

fn lack(device: &Abilities, has: Has) -> Option<VulkanError> {
    let resource = |shape| Resource { slot: Slot::default(), shape, usage: Usage::Writable, bytes: vec![0; 8] };
    let resources = [Shape::Buffer, Shape::Texels(TEXELS)].map(resource).into();
    device.admit(&module(has), &Dispatch { resources, push_constants: vec![0; 4], ..Dispatch::default() }).err()
}

#[track_caller]
fn assert_names(error: Option<VulkanError>, name: &str) {
    assert!(matches!(&error, Some(VulkanError::Unsupported(what)) if what.contains(name)), "{name}: {error:?}");
}

#[test]
fn no_module_is_admitted_to_a_device_that_lacks_a_feature_or_the_room_that_it_needs() {
    for (name, field, has) in features().into_iter().chain(limits()) {
        let mut device = complete_device();
        assert_eq!(lack(&device, has), None, "{name}");
        *field(&mut device) = 0;
        assert_names(lack(&device, has), &format!(" {} ", vulkan_name(name)));
    }
}

#[test]
fn a_feature_that_a_module_does_not_need_may_be_lacking() {
    let mut device = complete_device();
    features().into_iter().for_each(|(_, field, _)| *field(&mut device) = vk::FALSE);
    assert_eq!(lack(&device, Has::Cap(Capability::ImageQuery)), None);
    assert_eq!(vulkan_name("shader_shared_int64_atomics"), "shaderSharedInt64Atomics");
}

#[test]
fn an_extension_must_be_the_devices_or_part_of_vulkan() {
    let (mut device, reflecting) = (complete_device(), Has::Extension("SPV_GOOGLE_user_type"));
    assert_eq!(lack(&device, reflecting), None);
    device.features.extensions.clear();
    assert_names(lack(&device, reflecting), "VK_GOOGLE_user_type");
    assert_names(lack(&device, Has::Extension("SPV_AMD_gcn_shader")), "SPV_AMD_gcn_shader");
    assert_eq!(lack(&device, Has::Extension("SPV_KHR_non_semantic_info")), None);
}

#[test]
fn a_format_must_allow_all_that_the_module_does_with_it() {
    for (op, needed) in [
        (Op::ImageTexelPointer, Use::STORAGE_IMAGE_ATOMIC),
        (Op::ImageRead, Use::STORAGE_READ_WITHOUT_FORMAT),
        (Op::ImageWrite, Use::STORAGE_WRITE_WITHOUT_FORMAT),
        (Op::ImageWrite, Use::STORAGE_IMAGE),
    ] {
        let module = module(Has::Access(op));
        let image =
            module.globals().find_map(|at| if let Type::Image(image) = module.ty(at.id) { Some(image) } else { None });
        let without = |lacking: Use| Stored::choose(|_| [!lacking; 2], (&module, image.unwrap()), TEXELS, 8).err();
        assert_eq!(without(Use::empty()), None);
        assert_names(without(needed), &format!("{needed:?}"));
    }
}
