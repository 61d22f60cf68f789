//! Binds a dispatch's resources as the module declares them, and runs it.

use std::collections::BTreeMap;
use std::ffi::CString;

use ash::vk;

use super::admission::Admitted;
use super::descriptors::Declared;
use super::device::Gpu;
use super::memory::Buffer;
use super::texels::{DeviceImage, Stored};
use super::{Ran, called};
use crate::module::{Module, Type};
use crate::{Dispatch, Resource, Shape, Slot, VulkanError};

/// A resource on the device.
pub(super) struct Bound<'g> {
    /// An index into the dispatch's resources.
    pub resource: usize,
    buffer: Buffer<'g>,
    stored: Option<Stored>,
    image: Option<DeviceImage>,
}

impl Bound<'_> {
    pub fn read(&self) -> Vec<u8> {
        self.stored.map_or_else(|| self.buffer.read(), |stored| stored.cut(&self.buffer.read()))
    }
}

pub(super) struct Pipeline<'g> {
    gpu: &'g Gpu,
    dispatch: &'g Dispatch,
    layout: vk::PipelineLayout,
    handle: vk::Pipeline,
    sets: Vec<vk::DescriptorSet>,
    bound: Vec<Bound<'g>>,
}

impl<'g> Pipeline<'g> {
    pub fn new(gpu: &'g Gpu, admitted: Admitted, dispatch: &'g Dispatch) -> Ran<Self> {
        let ((module, entry, declared), device) = (admitted.into_parts(), &gpu.device);
        let name = CString::new(entry).map_err(|error| VulkanError::Failed(error.to_string()))?;
        let (set_layouts, sets) = allocate_sets(gpu, &declared)?;
        // A format that the device lacks must show before it sees the module.
        let mut bound = Vec::new();
        for (&(set, binding), &declared) in &declared {
            for slot in (0..declared.count).map(|index| Slot { set, binding, index }) {
                bound.push(bind(gpu, module, &dispatch.resources, (sets[set as usize], slot), declared)?);
            }
        }
        let pushed = [vk::PushConstantRange::default()
            .stage_flags(vk::ShaderStageFlags::COMPUTE)
            .size(gpu.abilities.limits.max_push_constants_size)];
        let layout = vk::PipelineLayoutCreateInfo::default().set_layouts(&set_layouts).push_constant_ranges(&pushed);
        let code = vk::ShaderModuleCreateInfo::default().code(&module.words);
        // SAFETY: the module is valid, the device has its capabilities, and the layout holds all that it uses.
        let (layout, handle) = unsafe {
            let layout = gpu.own(
                "vkCreatePipelineLayout",
                device.create_pipeline_layout(&layout, None),
                ash::Device::destroy_pipeline_layout,
            )?;
            let shader = gpu.own(
                "vkCreateShaderModule",
                device.create_shader_module(&code, None),
                ash::Device::destroy_shader_module,
            )?;
            let stage = vk::PipelineShaderStageCreateInfo::default()
                .stage(vk::ShaderStageFlags::COMPUTE)
                .module(shader)
                .name(&name);
            let description = [vk::ComputePipelineCreateInfo::default().stage(stage).layout(layout)];
            let made = device.create_compute_pipelines(vk::PipelineCache::null(), &description, None);
            let made = made.map(|pipelines| pipelines[0]).map_err(|(_, error)| error);
            (layout, gpu.own("vkCreateComputePipelines", made, ash::Device::destroy_pipeline)?)
        };
        Ok(Self { gpu, dispatch, layout, handle, sets, bound })
    }

    /// Runs the dispatch and waits for it.
    pub fn run(self) -> Ran<Vec<Bound<'g>>> {
        let (gpu, device) = (self.gpu, &self.gpu.device);
        let pool = vk::CommandPoolCreateInfo::default().queue_family_index(gpu.queue_family);
        // SAFETY: the commands name only objects of this device, which outlive the wait for them.
        unsafe {
            let pool = gpu.own(
                "vkCreateCommandPool",
                device.create_command_pool(&pool, None),
                ash::Device::destroy_command_pool,
            )?;
            let description = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
            let commands = called("vkAllocateCommandBuffers", device.allocate_command_buffers(&description))?;
            called(
                "vkBeginCommandBuffer",
                device.begin_command_buffer(commands[0], &vk::CommandBufferBeginInfo::default()),
            )?;
            self.record(commands[0]);
            called("vkEndCommandBuffer", device.end_command_buffer(commands[0]))?;
            let queue = device.get_device_queue(gpu.queue_family, 0);
            called(
                "vkQueueSubmit",
                device.queue_submit(queue, &[vk::SubmitInfo::default().command_buffers(&commands)], vk::Fence::null()),
            )?;
            called("vkQueueWaitIdle", device.queue_wait_idle(queue))?;
        }
        Ok(self.bound)
    }

    /// # Safety
    ///
    /// `commands` belongs to the pipeline's device and is recording.
    unsafe fn record(&self, commands: vk::CommandBuffer) {
        let (device, general, compute) = (&self.gpu.device, vk::ImageLayout::GENERAL, vk::PipelineBindPoint::COMPUTE);
        let images = || self.bound.iter().filter_map(|each| Some((each.buffer.handle, each.image?)));
        let access = vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE | vk::AccessFlags::HOST_READ;
        let everything =
            [vk::MemoryBarrier::default().src_access_mask(vk::AccessFlags::MEMORY_WRITE).dst_access_mask(access)];
        let to_general = |(_, image): (_, DeviceImage)| {
            vk::ImageMemoryBarrier::default()
                .image(image.handle)
                .subresource_range(image.whole)
                .new_layout(general)
                .dst_access_mask(access)
        };
        let mut pushed = self.dispatch.push_constants.clone();
        pushed.resize(self.gpu.abilities.limits.max_push_constants_size as usize, 0);
        let (all, [x, y, z]) = (vk::PipelineStageFlags::ALL_COMMANDS, self.dispatch.groups);
        // SAFETY: the caller vouches for `commands`; each copy covers an image and a buffer of the same size.
        unsafe {
            let barrier = |images: &[vk::ImageMemoryBarrier]| {
                let after = all | vk::PipelineStageFlags::HOST;
                device.cmd_pipeline_barrier(
                    commands,
                    all,
                    after,
                    vk::DependencyFlags::empty(),
                    &everything,
                    &[],
                    images,
                );
            };
            barrier(&images().map(to_general).collect::<Vec<_>>());
            images().for_each(|(buffer, image)| {
                device.cmd_copy_buffer_to_image(commands, buffer, image.handle, general, &[image.copy])
            });
            barrier(&[]);
            device.cmd_bind_pipeline(commands, compute, self.handle);
            device.cmd_bind_descriptor_sets(commands, compute, self.layout, 0, &self.sets, &[]);
            device.cmd_push_constants(commands, self.layout, vk::ShaderStageFlags::COMPUTE, 0, &pushed);
            device.cmd_dispatch(commands, x, y, z);
            barrier(&[]);
            images().for_each(|(buffer, image)| {
                device.cmd_copy_image_to_buffer(commands, image.handle, general, buffer, &[image.copy])
            });
            barrier(&[]);
        }
    }
}

fn bind<'g>(
    gpu: &'g Gpu,
    module: &Module,
    resources: &[Resource],
    (set, slot): (vk::DescriptorSet, Slot),
    declared: Declared,
) -> Ran<Bound<'g>> {
    use vk::BufferUsageFlags as Usage;
    let found =
        resources.iter().enumerate().find_map(|(index, each)| match (each.shape, module.ty(declared.element)) {
            _ if each.slot != slot => None,
            (Shape::Buffer, Type::Struct(_)) => Some((index, None)),
            (Shape::Texels(texels), Type::Image(image)) => Some((
                index,
                Some(Stored::choose(|format| gpu.format_features(format), (module, image), texels, each.bytes.len())),
            )),
            _ => None,
        });
    let (resource, stored) =
        found.ok_or_else(|| VulkanError::Failed(format!("no resource of the right shape is at {slot:?}")))?;
    let (stored, bytes) = (stored.transpose()?, &resources[resource].bytes);
    let usage =
        Usage::UNIFORM_BUFFER | Usage::STORAGE_BUFFER | Usage::UNIFORM_TEXEL_BUFFER | Usage::STORAGE_TEXEL_BUFFER;
    let contents = stored.map_or_else(|| bytes.clone(), |stored| stored.pad(bytes));
    let buffer = Buffer::holding(gpu, &contents, usage | Usage::TRANSFER_SRC | Usage::TRANSFER_DST)?;
    let is_image = matches!(declared.kind, vk::DescriptorType::STORAGE_IMAGE | vk::DescriptorType::SAMPLED_IMAGE);
    let image = stored.filter(|_| is_image).map(|stored| stored.image(gpu)).transpose()?;
    let view = stored.filter(|_| !is_image).map(|stored| stored.buffer_view(gpu, &buffer)).transpose()?;
    let whole = [vk::DescriptorBufferInfo::default().buffer(buffer.handle).range(buffer.length.max(1) as u64)];
    let seen = image
        .map(|image| vk::DescriptorImageInfo::default().image_view(image.view).image_layout(vk::ImageLayout::GENERAL));
    let write = vk::WriteDescriptorSet::default()
        .dst_set(set)
        .dst_binding(slot.binding)
        .dst_array_element(slot.index)
        .descriptor_type(declared.kind);
    let write = match (&seen, &view) {
        (Some(_), _) => write.image_info(seen.as_slice()),
        (_, Some(_)) => write.texel_buffer_view(view.as_slice()),
        _ => write.buffer_info(&whole),
    };
    // SAFETY: the set's layout has this element, of this type, and the object lives as long as the device.
    unsafe { gpu.device.update_descriptor_sets(&[write], &[]) };
    Ok(Bound { resource, buffer, stored, image })
}

/// One set for every number up to the highest in use, and at least one.
fn allocate_sets(
    gpu: &Gpu,
    declared: &BTreeMap<(u32, u32), Declared>,
) -> Ran<(Vec<vk::DescriptorSetLayout>, Vec<vk::DescriptorSet>)> {
    let (device, last) = (&gpu.device, declared.keys().next_back().map_or(0, |place| place.0));

    let layout_of = |set| {
        let bindings = declared.range((set, 0)..=(set, u32::MAX)).map(|(place, each)| {
            let binding = vk::DescriptorSetLayoutBinding::default().binding(place.1).descriptor_type(each.kind);
            binding.descriptor_count(each.count).stage_flags(vk::ShaderStageFlags::COMPUTE)
        });
        let bindings: Vec<_> = bindings.collect();
        // SAFETY: the bindings have distinct numbers.
        let made = unsafe {
            device.create_descriptor_set_layout(&vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings), None)
        };
        gpu.own("vkCreateDescriptorSetLayout", made, ash::Device::destroy_descriptor_set_layout)
    };
    let layouts = (0..=last).map(layout_of).collect::<Ran<Vec<_>>>()?;
    let sizes: Vec<_> =
        declared.values().map(|each| vk::DescriptorPoolSize { ty: each.kind, descriptor_count: each.count }).collect();
    let pool = vk::DescriptorPoolCreateInfo::default().max_sets(last + 1).pool_sizes(&sizes);
    // SAFETY: the pool has room for exactly these sets.
    let sets = unsafe {
        let pool = gpu.own(
            "vkCreateDescriptorPool",
            device.create_descriptor_pool(&pool, None),
            ash::Device::destroy_descriptor_pool,
        )?;
        device.allocate_descriptor_sets(
            &vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&layouts),
        )
    };
    Ok((layouts, called("vkAllocateDescriptorSets", sets)?))
}
