//! Opens a device with every feature that it has and a shader could need.

use std::cell::RefCell;
use std::ffi::CStr;
use std::path::Path;

use ash::vk;
use rspirv::spirv::Capability;

use super::{Ran, called};
use crate::module::Module;
use crate::{BlockLayout, Environment, VulkanError};

const EXTENSIONS: [&CStr; 3] = [
    ash::ext::shader_atomic_float::NAME,
    ash::ext::shader_atomic_float2::NAME,
    ash::ext::shader_image_atomic_int64::NAME,
];

#[derive(Default)]
pub(super) struct Features {
    core: vk::PhysicalDeviceFeatures,
    v11: vk::PhysicalDeviceVulkan11Features<'static>,
    pub v12: vk::PhysicalDeviceVulkan12Features<'static>,
    v13: vk::PhysicalDeviceVulkan13Features<'static>,
    float: vk::PhysicalDeviceShaderAtomicFloatFeaturesEXT<'static>,
    float2: vk::PhysicalDeviceShaderAtomicFloat2FeaturesEXT<'static>,
    image64: vk::PhysicalDeviceShaderImageAtomicInt64FeaturesEXT<'static>,
}

type Destroy = Box<dyn FnOnce(&ash::Device)>;

/// Outlives the device, and keeps the loader in memory.
struct Instance {
    handle: ash::Instance,
    _loader: ash::Entry,
}

pub(super) struct Gpu {
    pub name: String,
    pub device: ash::Device,
    pub queue_family: u32,
    pub features: Features,
    pub limits: vk::PhysicalDeviceLimits,
    pub memory: vk::PhysicalDeviceMemoryProperties,
    physical: vk::PhysicalDevice,
    to_destroy: RefCell<Vec<Destroy>>,
    instance: Instance,
}

fn unavailable(why: impl ToString) -> VulkanError {
    VulkanError::Unavailable(why.to_string())
}

impl Instance {
    fn open(loader: Option<&Path>) -> Ran<Self> {
        // SAFETY: loading runs the library's initialisers; it is the system's loader, or the one that the user named.
        let loader = unsafe { loader.map_or_else(|| ash::Entry::load(), |path| ash::Entry::load_from(path)) };
        let loader = loader.map_err(unavailable)?;
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        // SAFETY: the description is complete and borrows only what outlives the call.
        let handle =
            unsafe { loader.create_instance(&vk::InstanceCreateInfo::default().application_info(&application), None) };
        Ok(Self { handle: handle.map_err(unavailable)?, _loader: loader })
    }

    /// The first Vulkan 1.3 device that can compute, and the queue family for that.
    fn choose(&self) -> Ran<(vk::PhysicalDevice, vk::PhysicalDeviceProperties, u32)> {
        // SAFETY: these only query handles of this live instance.
        let found = unsafe {
            self.handle.enumerate_physical_devices().map_err(unavailable)?.into_iter().find_map(|physical| {
                let properties = self.handle.get_physical_device_properties(physical);
                let families = self.handle.get_physical_device_queue_family_properties(physical);
                let family = families.iter().position(|each| each.queue_flags.contains(vk::QueueFlags::COMPUTE))?;
                (properties.api_version >= vk::API_VERSION_1_3).then_some((physical, properties, family as u32))
            })
        };
        found.ok_or_else(|| unavailable("no device has Vulkan 1.3 and a compute queue"))
    }

    fn create_device(&self, physical: vk::PhysicalDevice, family: u32, features: &mut Features) -> Ran<ash::Device> {
        // SAFETY: this only queries a device of this live instance.
        let offered = unsafe { self.handle.enumerate_device_extension_properties(physical) }.map_err(unavailable)?;
        let has = EXTENSIONS.map(|name| offered.iter().any(|each| each.extension_name_as_c_str() == Ok(name)));
        let names: Vec<_> = EXTENSIONS.iter().zip(has).filter(|each| each.1).map(|each| each.0.as_ptr()).collect();
        let Features { core, v11, v12, v13, float, float2, image64 } = features;
        let mut chain = vk::PhysicalDeviceFeatures2::default().push_next(v11).push_next(v12).push_next(v13);
        let optional: [&mut dyn vk::ExtendsPhysicalDeviceFeatures2; 3] = [float, float2, image64];
        for (link, _) in optional.into_iter().zip(has).filter(|each| each.1) {
            chain = chain.push_next(link);
        }
        // SAFETY: the chain holds only structures of the device's version and extensions.
        unsafe { self.handle.get_physical_device_features2(physical, &mut chain) };
        *core = chain.features;
        let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
        let description = vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_extension_names(&names);
        // SAFETY: it asks for exactly what the device has just reported.
        unsafe { self.handle.create_device(physical, &description.push_next(&mut chain), None) }.map_err(unavailable)
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: its device, if there was one, is gone: `Gpu` destroys that before its fields drop.
        unsafe { self.handle.destroy_instance(None) }
    }
}

impl Gpu {
    pub fn open(loader: Option<&Path>) -> Ran<Self> {
        let instance = Instance::open(loader)?;
        let (physical, properties, queue_family) = instance.choose()?;
        let mut features = Features::default();
        Ok(Self {
            name: properties.device_name_as_c_str().unwrap_or_default().to_string_lossy().into_owned(),
            device: instance.create_device(physical, queue_family, &mut features)?,
            queue_family,
            features,
            limits: properties.limits,
            // SAFETY: this only queries a device of this live instance.
            memory: unsafe { instance.handle.get_physical_device_memory_properties(physical) },
            physical,
            to_destroy: RefCell::default(),
            instance,
        })
    }

    /// Takes charge of an object that has just been made on this device.
    pub fn own<T: Copy + 'static>(
        &self,
        call: &str,
        made: Result<T, vk::Result>,
        destroy: unsafe fn(&ash::Device, T, Option<&vk::AllocationCallbacks>),
    ) -> Ran<T> {
        let handle = called(call, made)?;
        // SAFETY: it runs once, on an idle device, after everything that was made later.
        self.to_destroy.borrow_mut().push(Box::new(move |device| unsafe { destroy(device, handle, None) }));
        Ok(handle)
    }

    pub fn format_properties(&self, format: vk::Format) -> vk::FormatProperties {
        // SAFETY: this only queries a device of a live instance.
        unsafe { self.instance.handle.get_physical_device_format_properties(self.physical, format) }
    }

    pub fn check_supports(&self, module: &Module) -> Ran {
        if let Some(lacking) = module.capabilities().iter().find(|&&each| self.feature_for(each) == vk::FALSE) {
            return Err(VulkanError::Unsupported(format!("the capability {lacking:?} on {}", self.name)));
        }
        let relaxed = Environment { layout: BlockLayout::Relaxed, ..Environment::default() };
        if self.features.v12.scalar_block_layout == vk::FALSE && crate::validate::validate(module, &relaxed).is_err() {
            return Err(VulkanError::Unsupported(format!("the scalar block layout on {}", self.name)));
        }
        Ok(())
    }

    fn feature_for(&self, capability: Capability) -> vk::Bool32 {
        use Capability::*;
        let Features { core, v11, v12, v13, float, float2, image64 } = &self.features;
        match capability {
            Matrix | Shader | Sampled1D | Image1D | SampledBuffer | ImageBuffer | ImageQuery | DeviceGroup => vk::TRUE,
            StorageImageExtendedFormats | ShaderNonUniform | GroupNonUniform => vk::TRUE,
            StorageImageReadWithoutFormat | StorageImageWriteWithoutFormat => vk::TRUE,
            Int8 => v12.shader_int8,
            Int16 => core.shader_int16,
            Int64 => core.shader_int64,
            Float16 => v12.shader_float16,
            Float64 => core.shader_float64,
            Int64Atomics => v12.shader_buffer_int64_atomics,
            Int64ImageEXT => image64.shader_image_int64_atomics,
            AtomicFloat16AddEXT => float2.shader_buffer_float16_atomic_add,
            AtomicFloat32AddEXT => float.shader_buffer_float32_atomic_add,
            AtomicFloat64AddEXT => float.shader_buffer_float64_atomic_add,
            AtomicFloat16MinMaxEXT => float2.shader_buffer_float16_atomic_min_max,
            AtomicFloat32MinMaxEXT => float2.shader_buffer_float32_atomic_min_max,
            AtomicFloat64MinMaxEXT => float2.shader_buffer_float64_atomic_min_max,
            StorageBuffer8BitAccess => v12.storage_buffer8_bit_access,
            UniformAndStorageBuffer8BitAccess => v12.uniform_and_storage_buffer8_bit_access,
            StoragePushConstant8 => v12.storage_push_constant8,
            StorageBuffer16BitAccess => v11.storage_buffer16_bit_access,
            UniformAndStorageBuffer16BitAccess => v11.uniform_and_storage_buffer16_bit_access,
            StoragePushConstant16 => v11.storage_push_constant16,
            VariablePointers => v11.variable_pointers,
            VariablePointersStorageBuffer => v11.variable_pointers_storage_buffer,
            PhysicalStorageBufferAddresses => v12.buffer_device_address,
            VulkanMemoryModel => v12.vulkan_memory_model,
            VulkanMemoryModelDeviceScope => v12.vulkan_memory_model_device_scope,
            RuntimeDescriptorArray => v12.runtime_descriptor_array,
            UniformBufferArrayDynamicIndexing => core.shader_uniform_buffer_array_dynamic_indexing,
            StorageBufferArrayDynamicIndexing => core.shader_storage_buffer_array_dynamic_indexing,
            SampledImageArrayDynamicIndexing => core.shader_sampled_image_array_dynamic_indexing,
            StorageImageArrayDynamicIndexing => core.shader_storage_image_array_dynamic_indexing,
            UniformTexelBufferArrayDynamicIndexing => v12.shader_uniform_texel_buffer_array_dynamic_indexing,
            StorageTexelBufferArrayDynamicIndexing => v12.shader_storage_texel_buffer_array_dynamic_indexing,
            UniformBufferArrayNonUniformIndexing => v12.shader_uniform_buffer_array_non_uniform_indexing,
            StorageBufferArrayNonUniformIndexing => v12.shader_storage_buffer_array_non_uniform_indexing,
            SampledImageArrayNonUniformIndexing => v12.shader_sampled_image_array_non_uniform_indexing,
            StorageImageArrayNonUniformIndexing => v12.shader_storage_image_array_non_uniform_indexing,
            UniformTexelBufferArrayNonUniformIndexing => v12.shader_uniform_texel_buffer_array_non_uniform_indexing,
            StorageTexelBufferArrayNonUniformIndexing => v12.shader_storage_texel_buffer_array_non_uniform_indexing,
            DotProduct | DotProductInputAll | DotProductInput4x8Bit | DotProductInput4x8BitPacked => {
                v13.shader_integer_dot_product
            }
            _ => vk::FALSE,
        }
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        // SAFETY: nothing else uses the device. If it is lost, waiting fails, and destroying is still allowed.
        let _ = unsafe { self.device.device_wait_idle() };
        self.to_destroy.take().into_iter().rev().for_each(|destroy| destroy(&self.device));
        // SAFETY: every object made on it has just been destroyed.
        unsafe { self.device.destroy_device(None) }
    }
}
