//! Makes the pipeline, and runs the dispatch or draws the one point that stands for it.

use std::ffi::{CStr, CString};

use ash::vk;

use super::admission::Admitted;
use super::bind::{Bound, Sets};
use super::device::Gpu;
use super::texels::DeviceImage;
use super::{Ran, called, staging};
use crate::{Dispatch, Slot, VulkanError};

type Made = Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)>;

const ONE_PIXEL: vk::Rect2D =
    vk::Rect2D { offset: vk::Offset2D { x: 0, y: 0 }, extent: vk::Extent2D { width: 1, height: 1 } };

pub(super) struct Pipeline<'g> {
    gpu: &'g Gpu,
    dispatch: &'g Dispatch,
    stage: vk::ShaderStageFlags,
    layout: vk::PipelineLayout,
    handle: vk::Pipeline,
    sets: Sets<'g>,
}

/// # Safety
///
/// The module is valid, and the device has its capabilities.
unsafe fn shader<'a>(
    gpu: &Gpu,
    words: &[u32],
    stage: vk::ShaderStageFlags,
    name: &'a CStr,
) -> Ran<vk::PipelineShaderStageCreateInfo<'a>> {
    // SAFETY: the caller vouches for the module.
    let made = unsafe { gpu.device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(words), None) };
    let module = gpu.own("vkCreateShaderModule", made, ash::Device::destroy_shader_module)?;
    Ok(vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(name))
}

/// Draws points, into no attachment. Fragments are made only for a fragment shader.
///
/// # Safety
///
/// The layout holds all that the shader uses, and the shader has no inputs or outputs but builtins.
unsafe fn graphics(gpu: &Gpu, own: vk::PipelineShaderStageCreateInfo, layout: vk::PipelineLayout) -> Ran<Made> {
    let is_vertex = own.stage == vk::ShaderStageFlags::VERTEX;
    let stages = match is_vertex {
        true => vec![own],
        // SAFETY: that module needs no optional capability.
        false => vec![unsafe { shader(gpu, &staging::point()?, vk::ShaderStageFlags::VERTEX, c"main") }?, own],
    };
    let (viewports, scissors) = ([vk::Viewport::default().width(1.0).height(1.0).max_depth(1.0)], [ONE_PIXEL]);
    let viewport = vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissors(&scissors);
    let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::POINT_LIST);
    let raster =
        vk::PipelineRasterizationStateCreateInfo::default().rasterizer_discard_enable(is_vertex).line_width(1.0);
    let samples = vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);
    let (input, mut rendering) = (Default::default(), vk::PipelineRenderingCreateInfo::default());
    let description = vk::GraphicsPipelineCreateInfo::default()
        .stages(&stages)
        .vertex_input_state(&input)
        .input_assembly_state(&assembly)
        .viewport_state(&viewport)
        .rasterization_state(&raster)
        .multisample_state(&samples)
        .layout(layout)
        .push_next(&mut rendering);
    // SAFETY: the caller vouches for the shader, and every state that it needs is given.
    Ok(unsafe { gpu.device.create_graphics_pipelines(vk::PipelineCache::null(), &[description], None) })
}

impl<'g> Pipeline<'g> {
    pub fn new(gpu: &'g Gpu, admitted: Admitted, dispatch: &'g Dispatch) -> Ran<Self> {
        let (plan, device) = (admitted.into_plan(), &gpu.device);
        let name = CString::new(plan.entry).map_err(|error| VulkanError::Failed(error.to_string()))?;
        // A format that the device lacks must show before it sees the module.
        let (mut sets, mut words) = (Sets::new(gpu, &plan.declared, plan.stage)?, plan.module.words.clone());
        for (&(set, binding), declared) in &plan.declared {
            (0..declared.count)
                .try_for_each(|index| sets.bind(plan.module, dispatch, Slot { set, binding, index }, declared))?;
            declared.binding_word.into_iter().for_each(|word| words[word] = binding);
        }
        let pushed = [vk::PushConstantRange::default()
            .stage_flags(plan.stage)
            .size(gpu.abilities.limits.max_push_constants_size)];
        let layout = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets.layouts).push_constant_ranges(&pushed);
        let data = Vec::from_iter(dispatch.specializations.iter().flat_map(|(_, bits)| bits.to_le_bytes()));
        let entries = Vec::from_iter(dispatch.specializations.iter().zip((0..).step_by(8)).filter_map(
            |(&(constant_id, _), offset)| {
                Some(vk::SpecializationMapEntry {
                    constant_id,
                    offset,
                    size: plan.module.size_of_specialization(constant_id)?,
                })
            },
        ));
        let specialization = vk::SpecializationInfo::default().map_entries(&entries).data(&data);
        let mut size =
            vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo::default().required_subgroup_size(dispatch.wave_size);
        // SAFETY: the module is valid, the device has its capabilities, and the layout holds all that it uses.
        let (layout, made) = unsafe {
            let layout = gpu.own(
                "vkCreatePipelineLayout",
                device.create_pipeline_layout(&layout, None),
                ash::Device::destroy_pipeline_layout,
            )?;
            let mut own = shader(gpu, &words, plan.stage, &name)?.specialization_info(&specialization);
            if let Some(flags) = plan.sized_waves {
                own = own.flags(flags).push_next(&mut size);
            }
            let description = [vk::ComputePipelineCreateInfo::default().stage(own).layout(layout)];
            match plan.stage {
                vk::ShaderStageFlags::COMPUTE => {
                    (layout, device.create_compute_pipelines(vk::PipelineCache::null(), &description, None))
                }
                _ => (layout, graphics(gpu, own, layout)?),
            }
        };
        let made = made.map(|pipelines| pipelines[0]).map_err(|(_, error)| error);
        let handle = gpu.own("making the pipeline", made, ash::Device::destroy_pipeline)?;
        Ok(Self { gpu, dispatch, stage: plan.stage, layout, handle, sets })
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
        Ok(self.sets.bound)
    }

    /// # Safety
    ///
    /// `commands` belongs to the pipeline's device and is recording.
    unsafe fn record(&self, commands: vk::CommandBuffer) {
        let (device, general, is_compute) =
            (&self.gpu.device, vk::ImageLayout::GENERAL, self.stage == vk::ShaderStageFlags::COMPUTE);
        let point = if is_compute { vk::PipelineBindPoint::COMPUTE } else { vk::PipelineBindPoint::GRAPHICS };
        let images = || self.sets.bound.iter().filter_map(|each| Some((each.buffer.handle, each.image.as_ref()?)));
        let access = vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE | vk::AccessFlags::HOST_READ;
        let everything =
            [vk::MemoryBarrier::default().src_access_mask(vk::AccessFlags::MEMORY_WRITE).dst_access_mask(access)];
        let to_general = |(_, image): (_, &DeviceImage)| {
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
                device.cmd_copy_buffer_to_image(commands, buffer, image.handle, general, &image.copies)
            });
            barrier(&[]);
            device.cmd_bind_pipeline(commands, point, self.handle);
            device.cmd_bind_descriptor_sets(commands, point, self.layout, 0, &self.sets.handles, &[]);
            device.cmd_push_constants(commands, self.layout, self.stage, 0, &pushed);
            if is_compute {
                device.cmd_dispatch(commands, x, y, z);
            } else {
                device
                    .cmd_begin_rendering(commands, &vk::RenderingInfo::default().render_area(ONE_PIXEL).layer_count(1));
                device.cmd_draw(commands, 1, 1, 0, 0);
                device.cmd_end_rendering(commands);
            }
            barrier(&[]);
            images().for_each(|(buffer, image)| {
                device.cmd_copy_image_to_buffer(commands, image.handle, general, buffer, &image.copies)
            });
            barrier(&[]);
        }
    }
}
