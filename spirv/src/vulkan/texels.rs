//! Texel buffers and images.
//!
//! A device wants the format that the module declares, which may have more components than the dispatch's texels,
//! and has no storage format of three. Texels are padded on the way in and cut on the way out.

use ash::vk::{self, FormatFeatureFlags2 as Use};
use rspirv::spirv::{Dim, ImageFormat, Op};

use super::device::Gpu;
use super::memory::{Buffer, allocate};
use super::{Ran, called};
use crate::module::{Image, Instruction, Module, Type};
use crate::{Component, Texels, VulkanError};

/// For each component type, the formats of one, two and four components.
const FORMATS: [(Component, [(vk::Format, ImageFormat); 3]); 8] = {
    use ImageFormat::*;
    use vk::Format as F;
    const NONE: (F, ImageFormat) = (F::UNDEFINED, Unknown);
    [
        (Component::I16, [(F::R16_SINT, R16i), (F::R16G16_SINT, Rg16i), (F::R16G16B16A16_SINT, Rgba16i)]),
        (Component::U16, [(F::R16_UINT, R16ui), (F::R16G16_UINT, Rg16ui), (F::R16G16B16A16_UINT, Rgba16ui)]),
        (Component::F16, [(F::R16_SFLOAT, R16f), (F::R16G16_SFLOAT, Rg16f), (F::R16G16B16A16_SFLOAT, Rgba16f)]),
        (Component::I32, [(F::R32_SINT, R32i), (F::R32G32_SINT, Rg32i), (F::R32G32B32A32_SINT, Rgba32i)]),
        (Component::U32, [(F::R32_UINT, R32ui), (F::R32G32_UINT, Rg32ui), (F::R32G32B32A32_UINT, Rgba32ui)]),
        (Component::F32, [(F::R32_SFLOAT, R32f), (F::R32G32_SFLOAT, Rg32f), (F::R32G32B32A32_SFLOAT, Rgba32f)]),
        (Component::I64, [(F::R64_SINT, R64i), NONE, NONE]),
        (Component::U64, [(F::R64_UINT, R64ui), NONE, NONE]),
    ]
};

/// How a resource's texels are kept on the device.
#[derive(Clone, Copy)]
pub(super) struct Stored {
    texels: Texels,
    declared: Image,
    format: vk::Format,
    components: usize,
}

/// An image, and the copy between it and its buffer.
#[derive(Clone, Copy)]
pub(super) struct DeviceImage {
    pub handle: vk::Image,
    pub view: vk::ImageView,
    pub whole: vk::ImageSubresourceRange,
    pub copy: vk::BufferImageCopy,
}

/// What the module does with images of this type.
fn uses(module: &Module, image: Image) -> Use {
    let is_buffer = image.dim == Dim::DimBuffer;
    let is_it = |ty| module.ty(module.pointer(ty).map_or(ty, |pointer| pointer.1)) == Type::Image(image);
    let has_no_format = image.format == ImageFormat::Unknown;
    let use_in = |at: Instruction| match at.op {
        Op::ImageTexelPointer if is_it(at.arg_type(0)) => {
            if is_buffer {
                Use::STORAGE_TEXEL_BUFFER_ATOMIC
            } else {
                Use::STORAGE_IMAGE_ATOMIC
            }
        }
        Op::ImageRead if has_no_format && is_it(at.arg_type(0)) => Use::STORAGE_READ_WITHOUT_FORMAT,
        Op::ImageWrite if has_no_format && is_it(at.arg_type(0)) => Use::STORAGE_WRITE_WITHOUT_FORMAT,
        _ => Use::empty(),
    };
    let basic = match (is_buffer, image.sampled) {
        (true, 1) => Use::UNIFORM_TEXEL_BUFFER,
        (true, _) => Use::STORAGE_TEXEL_BUFFER,
        (false, 1) => Use::SAMPLED_IMAGE | Use::TRANSFER_SRC | Use::TRANSFER_DST,
        (false, _) => Use::STORAGE_IMAGE | Use::TRANSFER_SRC | Use::TRANSFER_DST,
    };
    module.instructions().map(use_in).fold(basic, |all, one| all | one)
}

impl Stored {
    /// `features` gives what the device can do with a format, in a buffer and in an image.
    pub fn choose(
        features: impl Fn(vk::Format) -> [Use; 2],
        (module, declared): (&Module, Image),
        texels: Texels,
        length: usize,
    ) -> Ran<Self> {
        let count: u128 = texels.extent.into_iter().chain([texels.components]).map(u128::from).product();
        if count == 0 || count * texels.component.size() as u128 != length as u128 {
            return Err(VulkanError::Failed(format!("{length} bytes are not {texels:?}")));
        }
        let formats =
            FORMATS.iter().filter(|row| row.0 == texels.component).flat_map(|row| row.1.into_iter().zip([1, 2, 4]));
        let mut fitting = formats.filter(|&((_, named), components)| {
            components >= texels.components as usize && [named, ImageFormat::Unknown].contains(&declared.format)
        });
        let needed = uses(module, declared);
        let usable = fitting
            .find(|&((format, _), _)| features(format)[usize::from(declared.dim != Dim::DimBuffer)].contains(needed));
        let lacking = || {
            VulkanError::Unsupported(format!(
                "{needed:?} of {texels:?} in an image of the format {:?}",
                declared.format
            ))
        };
        usable.map(|((format, _), components)| Self { texels, declared, format, components }).ok_or_else(lacking)
    }

    /// Fills missing components as reading a narrower format would: with 0, and 1 for the fourth.
    pub fn pad(&self, bytes: &[u8]) -> Vec<u8> {
        let size = self.texels.component.size();
        let one = match self.texels.component {
            Component::F16 => half::f16::ONE.to_bits().into(),
            Component::F32 => 1.0_f32.to_bits().into(),
            _ => 1_u64,
        };
        let blank = [vec![0; 3 * size], one.to_le_bytes()[..size].to_vec()].concat();
        let given = self.texels.components as usize * size;
        bytes.chunks(given).flat_map(|texel| [texel, &blank[given..self.components * size]].concat()).collect()
    }

    pub fn cut(&self, bytes: &[u8]) -> Vec<u8> {
        let size = self.texels.component.size();
        bytes
            .chunks(self.components * size)
            .flat_map(|texel| &texel[..self.texels.components as usize * size])
            .copied()
            .collect()
    }

    pub fn buffer_view(&self, gpu: &Gpu, buffer: &Buffer) -> Ran<vk::BufferView> {
        let description =
            vk::BufferViewCreateInfo::default().buffer(buffer.handle).format(self.format).range(buffer.length as u64);
        // SAFETY: the buffer holds whole texels of a format that the device has for this use.
        gpu.own(
            "vkCreateBufferView",
            unsafe { gpu.device.create_buffer_view(&description, None) },
            ash::Device::destroy_buffer_view,
        )
    }

    pub fn image(&self, gpu: &Gpu) -> Ran<DeviceImage> {
        use vk::{ImageType as Type, ImageViewType as View};
        let (ty, view_type, [width, height, depth], layers) =
            match (self.declared.dim, self.declared.arrayed, self.texels.extent) {
                _ if self.declared.multisampled => return Err(VulkanError::Unsupported("multisampled images".into())),
                (Dim::Dim1D, false, [x, 1, 1]) => (Type::TYPE_1D, View::TYPE_1D, [x, 1, 1], 1),
                (Dim::Dim1D, true, [x, layers, 1]) => (Type::TYPE_1D, View::TYPE_1D_ARRAY, [x, 1, 1], layers),
                (Dim::Dim2D, false, [x, y, 1]) => (Type::TYPE_2D, View::TYPE_2D, [x, y, 1], 1),
                (Dim::Dim2D, true, [x, y, layers]) => (Type::TYPE_2D, View::TYPE_2D_ARRAY, [x, y, 1], layers),
                (Dim::Dim3D, false, extent) => (Type::TYPE_3D, View::TYPE_3D, extent, 1),
                (dim, _, extent) => {
                    return Err(VulkanError::Unsupported(format!("a {dim:?} image of {extent:?} texels")));
                }
            };
        let usage =
            if self.declared.sampled == 1 { vk::ImageUsageFlags::SAMPLED } else { vk::ImageUsageFlags::STORAGE };
        let (extent, color) = (vk::Extent3D { width, height, depth }, vk::ImageAspectFlags::COLOR);
        let description = vk::ImageCreateInfo::default()
            .image_type(ty)
            .format(self.format)
            .extent(extent)
            .mip_levels(1)
            .array_layers(layers)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(usage | vk::ImageUsageFlags::TRANSFER_SRC | vk::ImageUsageFlags::TRANSFER_DST);
        let whole = vk::ImageSubresourceRange::default().aspect_mask(color).level_count(1).layer_count(layers);
        let level = vk::ImageSubresourceLayers::default().aspect_mask(color).layer_count(layers);
        let device = &gpu.device;
        // SAFETY: the device has the format for this use, and each call takes objects that the ones before it made.
        unsafe {
            let handle =
                gpu.own("vkCreateImage", device.create_image(&description, None), ash::Device::destroy_image)?;
            let needs = device.get_image_memory_requirements(handle);
            let memory = allocate(gpu, needs, vk::MemoryPropertyFlags::empty(), vk::MemoryAllocateFlags::empty())?;
            called("vkBindImageMemory", device.bind_image_memory(handle, memory, 0))?;
            let view = vk::ImageViewCreateInfo::default()
                .image(handle)
                .view_type(view_type)
                .format(self.format)
                .subresource_range(whole);
            let view =
                gpu.own("vkCreateImageView", device.create_image_view(&view, None), ash::Device::destroy_image_view)?;
            Ok(DeviceImage {
                handle,
                view,
                whole,
                copy: vk::BufferImageCopy::default().image_subresource(level).image_extent(extent),
            })
        }
    }
}
