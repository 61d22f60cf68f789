//! Opens a device with every feature that it has and a shader could need.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::ffi::CStr;
use std::path::Path;

use ash::vk;

use super::admission::Abilities;
use super::features::{EXTENSIONS, Features};
use super::{Ran, called};
use crate::VulkanError;

type Destroy = Box<dyn FnOnce(&ash::Device)>;

/// Outlives the device, and keeps the loader in memory.
struct Instance {
    handle: ash::Instance,
    _loader: ash::Entry,
}

pub(super) struct Gpu {
    pub abilities: Abilities,
    pub device: ash::Device,
    pub queue_family: u32,

    pub memory: vk::PhysicalDeviceMemoryProperties,
    physical: vk::PhysicalDevice,
    to_destroy: RefCell<Vec<Destroy>>,
    instance: Instance,
}

fn unavailable(why: impl ToString) -> VulkanError {
    VulkanError::Unavailable(why.to_string())
}

fn is_among(name: &CStr, offered: &[vk::ExtensionProperties]) -> bool {
    offered.iter().any(|each| each.extension_name_as_c_str() == Ok(name))
}

impl Instance {
    fn open(loader: Option<&Path>) -> Ran<Self> {
        // SAFETY: loading runs the library's initialisers; it is the system's loader, or the one that the user named.
        let loader = unsafe { loader.map_or_else(|| ash::Entry::load(), |path| ash::Entry::load_from(path)) };
        let loader = loader.map_err(unavailable)?;
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        let mut description = vk::InstanceCreateInfo::default().application_info(&application);
        // A driver that is not wholly conformant, such as MoltenVK, is listed only on request.
        let portability = ash::khr::portability_enumeration::NAME;
        let names = [portability.as_ptr()];
        // SAFETY: this only queries the loader.
        let offered = unsafe { loader.enumerate_instance_extension_properties(None) }.map_err(unavailable)?;
        if is_among(portability, &offered) {
            description =
                description.flags(vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR).enabled_extension_names(&names);
        }
        // SAFETY: the description is complete and borrows only what outlives the call.
        let handle = unsafe { loader.create_instance(&description, None) };
        Ok(Self { handle: handle.map_err(unavailable)?, _loader: loader })
    }

    /// The first Vulkan 1.3 device that can compute, the queue family for that, and whether it can draw too.
    fn choose(&self) -> Ran<(vk::PhysicalDevice, vk::PhysicalDeviceProperties, u32, bool)> {
        // SAFETY: these only query handles of this live instance.
        let found = unsafe {
            self.handle.enumerate_physical_devices().map_err(unavailable)?.into_iter().find_map(|physical| {
                let properties = self.handle.get_physical_device_properties(physical);
                let families = self.handle.get_physical_device_queue_family_properties(physical);
                let with = |flags| families.iter().position(|each| each.queue_flags.contains(flags));
                let drawing = with(vk::QueueFlags::COMPUTE | vk::QueueFlags::GRAPHICS);
                let family = drawing.or(with(vk::QueueFlags::COMPUTE))?;
                (properties.api_version >= vk::API_VERSION_1_3).then_some((
                    physical,
                    properties,
                    family as u32,
                    drawing.is_some(),
                ))
            })
        };
        found.ok_or_else(|| unavailable("no device has Vulkan 1.3 and a compute queue"))
    }

    fn create_device(&self, physical: vk::PhysicalDevice, family: u32, features: &mut Features) -> Ran<ash::Device> {
        // SAFETY: this only queries a device of this live instance.
        let offered = unsafe { self.handle.enumerate_device_extension_properties(physical) }.map_err(unavailable)?;
        let Features {
            core, v11, v12, v13, float, float2, image64, reconvergence, derivatives, quads, extensions, ..
        } = features;
        // A device that offers the subset must be told that we know of it.
        let wanted =
            BTreeSet::from_iter(EXTENSIONS.iter().map(|row| row.1).chain([ash::khr::portability_subset::NAME]));
        extensions.extend(wanted.into_iter().filter(|name| is_among(name, &offered)));
        let names = Vec::from_iter(extensions.iter().map(|name| name.as_ptr()));
        let mut chain = vk::PhysicalDeviceFeatures2::default().push_next(v11).push_next(v12).push_next(v13);
        let derivatives_name = EXTENSIONS[usize::from(!extensions.contains(&EXTENSIONS[0].1))].1;
        let optional: [(&mut dyn vk::ExtendsPhysicalDeviceFeatures2, _); 6] = [
            (derivatives, derivatives_name),
            (quads, ash::khr::shader_quad_control::NAME),
            (float, ash::ext::shader_atomic_float::NAME),
            (float2, ash::ext::shader_atomic_float2::NAME),
            (image64, ash::ext::shader_image_atomic_int64::NAME),
            (reconvergence, ash::khr::shader_maximal_reconvergence::NAME),
        ];
        for (link, _) in optional.into_iter().filter(|(_, name)| extensions.contains(name)) {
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
        let (physical, properties, queue_family, draws) = instance.choose()?;
        let (mut features, mut wave_sizes) =
            (Features::default(), vk::PhysicalDeviceSubgroupSizeControlProperties::default());
        let mut chain =
            vk::PhysicalDeviceProperties2::default().push_next(&mut features.waves).push_next(&mut wave_sizes);
        // SAFETY: this only queries a Vulkan 1.3 device of a live instance.
        unsafe { instance.handle.get_physical_device_properties2(physical, &mut chain) };
        let name = properties.device_name_as_c_str().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Self {
            device: instance.create_device(physical, queue_family, &mut features)?,
            abilities: Abilities { name, features, limits: properties.limits, wave_sizes, draws },
            queue_family,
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

    /// In a buffer, and in an image.
    pub fn format_features(&self, format: vk::Format) -> [vk::FormatFeatureFlags2; 2] {
        let mut features = vk::FormatProperties3::default();
        let mut chain = vk::FormatProperties2::default().push_next(&mut features);
        // SAFETY: this only queries a Vulkan 1.3 device of a live instance.
        unsafe { self.instance.handle.get_physical_device_format_properties2(self.physical, format, &mut chain) };
        [features.buffer_features, features.optimal_tiling_features]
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
