//! Puts a dispatch's resources on the device, and into descriptor sets.

use std::collections::BTreeMap;

use ash::vk;
use rspirv::spirv::Dim;

use super::descriptors::Declared;
use super::device::Gpu;
use super::memory::Buffer;
use super::texels::{DeviceImage, Stored};
use super::{Ran, called};
use crate::module::{Image, Module, Type};
use crate::{Dispatch, Sampler, Shape, Slot, Texels, VulkanError};

/// Enough for the first element of most buffers. Nothing reads a blank.
const BLANK_BYTES: usize = 256;

/// A resource on the device.
pub(super) struct Bound<'g> {
    /// An index into the dispatch's resources, if the module can change it.
    pub resource: Option<usize>,
    pub buffer: Buffer<'g>,
    stored: Option<Stored>,
    pub image: Option<DeviceImage>,
}

impl Bound<'_> {
    pub fn read(&self) -> Vec<u8> {
        self.stored.map_or_else(|| self.buffer.read(), |stored| stored.cut(&self.buffer.read()))
    }
}

pub(super) struct Sets<'g> {
    gpu: &'g Gpu,
    pub layouts: Vec<vk::DescriptorSetLayout>,
    pub handles: Vec<vk::DescriptorSet>,
    pub bound: Vec<Bound<'g>>,
}

impl<'g> Sets<'g> {
    /// One set for every number up to the highest in use, and at least one.
    pub fn new(gpu: &'g Gpu, declared: &BTreeMap<(u32, u32), Declared>, stage: vk::ShaderStageFlags) -> Ran<Self> {
        let (device, last) = (&gpu.device, declared.keys().next_back().map_or(0, |place| place.0));
        let layout_of = |set| {
            let bindings = Vec::from_iter(declared.range((set, 0)..=(set, u32::MAX)).map(|(place, each)| {
                let binding = vk::DescriptorSetLayoutBinding::default().binding(place.1).descriptor_type(each.kind);
                binding.descriptor_count(each.count).stage_flags(stage)
            }));
            let description = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            // SAFETY: the bindings have distinct numbers.
            let made = unsafe { device.create_descriptor_set_layout(&description, None) };
            gpu.own("vkCreateDescriptorSetLayout", made, ash::Device::destroy_descriptor_set_layout)
        };
        let layouts = (0..=last).map(layout_of).collect::<Ran<Vec<_>>>()?;
        let sizes = Vec::from_iter(
            declared.values().map(|each| vk::DescriptorPoolSize { ty: each.kind, descriptor_count: each.count }),
        );
        let pool = vk::DescriptorPoolCreateInfo::default().max_sets(last + 1).pool_sizes(&sizes);
        // SAFETY: the pool has room for exactly these sets.
        let handles = unsafe {
            let pool = gpu.own(
                "vkCreateDescriptorPool",
                device.create_descriptor_pool(&pool, None),
                ash::Device::destroy_descriptor_pool,
            )?;
            device.allocate_descriptor_sets(
                &vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&layouts),
            )
        };
        Ok(Self { gpu, layouts, handles: called("vkAllocateDescriptorSets", handles)?, bound: Vec::new() })
    }

    pub fn bind(&mut self, module: &Module, dispatch: &Dispatch, slot: Slot, declared: &Declared) -> Ran {
        use vk::DescriptorType as Kind;
        let (gpu, held) = (self.gpu, declared.held.get(&slot.index).copied().unwrap_or_default());
        let missing = || VulkanError::Failed(format!("no resource of the right shape is at {slot:?}"));
        let mut seen = vk::DescriptorImageInfo::default().image_layout(vk::ImageLayout::GENERAL);
        if matches!(declared.kind, Kind::SAMPLER | Kind::COMBINED_IMAGE_SAMPLER) {
            seen.sampler = match held.sampler.map(|index| dispatch.resources[index].shape) {
                Some(Shape::Sampler(given)) => sampler(gpu, given)?,
                _ if declared.is_open => sampler(gpu, Sampler::default())?,
                _ => return Err(missing()),
            };
        }
        let (mut whole, mut view) = (None, None);
        if declared.kind != Kind::SAMPLER {
            let uploaded =
                held.memory.ok_or_else(missing).and_then(|index| self.upload(module, dispatch, index, declared));
            // An entry of a heap may be of another variable's type. One that may be compared through this variable is in
            // use, so a blank would mislead.
            let is_compared = held.memory.map(|index| &dispatch.resources[index]).is_some_and(|resource| {
                matches!((resource.shape, module.ty(declared.element)), (Shape::Texels(texels), Type::Image(image))
                    if super::texels::may_be_compared_in(image, texels, resource.bytes.len()))
            });
            let at = match uploaded {
                Err(_) if declared.is_open && !is_compared => self.blank(module, declared)?,
                uploaded => uploaded?,
            };
            let Bound { buffer, stored, image, .. } = &self.bound[at];
            match (image, stored) {
                (Some(image), _) => seen.image_view = image.view,
                (None, Some(stored)) => view = Some(stored.buffer_view(gpu, buffer)?),
                _ => {
                    whole = Some(
                        vk::DescriptorBufferInfo::default().buffer(buffer.handle).range(buffer.length.max(1) as u64),
                    )
                }
            }
        }
        let write =
            vk::WriteDescriptorSet::default().dst_set(self.handles[slot.set as usize]).dst_binding(slot.binding);
        let (write, seen) = (write.dst_array_element(slot.index).descriptor_type(declared.kind), [seen]);
        let write = match (&whole, &view) {
            (Some(_), _) => write.buffer_info(whole.as_slice()),
            (_, Some(_)) => write.texel_buffer_view(view.as_slice()),
            _ => write.image_info(&seen),
        };
        // SAFETY: the set's layout has this element, of this type, and the object lives as long as the device.
        unsafe { gpu.device.update_descriptor_sets(&[write], &[]) };
        Ok(())
    }

    /// Like the next two, gives an index into `bound`. Variables that alias a buffer share it.
    fn upload(&mut self, module: &Module, dispatch: &Dispatch, index: usize, declared: &Declared) -> Ran<usize> {
        let resource = &dispatch.resources[index];
        let stored = match (resource.shape, module.ty(declared.element)) {
            (Shape::Texels(texels), Type::Image(image)) => {
                Some(self.stored((module, image), texels, resource.bytes.len())?)
            }
            _ => None,
        };
        let index = Some(index).filter(|_| stored.is_none_or(|stored| stored.is_writable()));
        let known =
            self.bound.iter().position(|each| index.is_some() && (each.resource, each.stored) == (index, stored));
        known.map_or_else(|| self.add(index, stored, &resource.bytes), Ok)
    }

    fn blank(&mut self, module: &Module, declared: &Declared) -> Ran<usize> {
        let Type::Image(image) = module.ty(declared.element) else { return self.add(None, None, &[0; BLANK_BYTES]) };
        let faces = if image.dim == Dim::DimCube { 6 } else { 1 };
        let texels = Texels { extent: [1, 1, faces], ..super::texels::of_format(module, image) };
        let bytes = vec![0; (faces * texels.components) as usize * texels.component.size()];
        self.add(None, Some(self.stored((module, image), texels, bytes.len())?), &bytes)
    }

    fn add(&mut self, resource: Option<usize>, stored: Option<Stored>, bytes: &[u8]) -> Ran<usize> {
        use vk::BufferUsageFlags as Usage;
        let usage =
            Usage::UNIFORM_BUFFER | Usage::STORAGE_BUFFER | Usage::UNIFORM_TEXEL_BUFFER | Usage::STORAGE_TEXEL_BUFFER;
        let contents = stored.map_or_else(|| Ok(bytes.to_vec()), |stored| stored.pad(bytes))?;
        let buffer = Buffer::holding(self.gpu, &contents, usage | Usage::TRANSFER_SRC | Usage::TRANSFER_DST)?;
        let image = stored.filter(|stored| !stored.is_buffer()).map(|stored| stored.image(self.gpu)).transpose()?;
        self.bound.push(Bound { resource, buffer, stored, image });
        Ok(self.bound.len() - 1)
    }

    fn stored(&self, declared: (&Module, Image), texels: Texels, length: usize) -> Ran<Stored> {
        Stored::choose(|format| self.gpu.format_features(format), declared, texels, length)
    }
}

fn sampler(gpu: &Gpu, sampler: Sampler) -> Ran<vk::Sampler> {
    let filter = |is_linear: bool| vk::Filter::from_raw(is_linear.into());
    let address = vk::SamplerAddressMode::from_raw(sampler.address as i32);
    let description = vk::SamplerCreateInfo::default()
        .mag_filter(filter(sampler.magnifies_linearly))
        .min_filter(filter(sampler.minifies_linearly))
        .mipmap_mode(vk::SamplerMipmapMode::from_raw(sampler.blends_levels.into()))
        .address_mode_u(address)
        .address_mode_v(address)
        .address_mode_w(address)
        .compare_enable(sampler.compares)
        .compare_op(vk::CompareOp::from_raw((sampler.comparison % 8).into()))
        .mip_lod_bias(sampler.bias)
        .min_lod(sampler.min_lod)
        .max_lod(sampler.max_lod);
    // SAFETY: admission has checked the bias, the range of levels and the address mode.
    gpu.own("vkCreateSampler", unsafe { gpu.device.create_sampler(&description, None) }, ash::Device::destroy_sampler)
}
