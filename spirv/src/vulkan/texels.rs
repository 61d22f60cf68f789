//! Texel buffers and images.
//!
//! A device wants the format that the module declares, which may have more components than the dispatch's texels,
//! and has no storage format of three. Texels are padded on the way in and cut on the way out.

use ash::vk::{self, FormatFeatureFlags2 as Use};
use rspirv::spirv::{Dim, ImageFormat, Op};

use super::device::Gpu;
use super::memory::{Buffer, allocate};
use super::{Ran, called};
use crate::dispatch::number;
use crate::module::{Image, Instruction, Module, Type};
use crate::{Channel, Compared, Component, Narrow, Texels, VulkanError};

/// The formats of one, two and four components.
type Formats = [(vk::Format, ImageFormat); 3];

const FORMATS: [(Component, Channel, Formats); 17] = {
    use vk::Format as F;
    use {Channel::*, Component::*, ImageFormat::*, Narrow::*};
    const NONE: (F, ImageFormat) = (F::UNDEFINED, Unknown);
    const SHORTS: Formats = [(F::R16_SINT, R16i), (F::R16G16_SINT, Rg16i), (F::R16G16B16A16_SINT, Rgba16i)];
    const UNSIGNED_SHORTS: Formats = [(F::R16_UINT, R16ui), (F::R16G16_UINT, Rg16ui), (F::R16G16B16A16_UINT, Rgba16ui)];
    const HALVES: Formats = [(F::R16_SFLOAT, R16f), (F::R16G16_SFLOAT, Rg16f), (F::R16G16B16A16_SFLOAT, Rgba16f)];
    [
        (I32, Whole, [(F::R32_SINT, R32i), (F::R32G32_SINT, Rg32i), (F::R32G32B32A32_SINT, Rgba32i)]),
        (U32, Whole, [(F::R32_UINT, R32ui), (F::R32G32_UINT, Rg32ui), (F::R32G32B32A32_UINT, Rgba32ui)]),
        (F32, Whole, [(F::R32_SFLOAT, R32f), (F::R32G32_SFLOAT, Rg32f), (F::R32G32B32A32_SFLOAT, Rgba32f)]),
        (I64, Whole, [(F::R64_SINT, R64i), NONE, NONE]),
        (U64, Whole, [(F::R64_UINT, R64ui), NONE, NONE]),
        (I16, Whole, SHORTS),
        (U16, Whole, UNSIGNED_SHORTS),
        (F16, Whole, HALVES),
        (I32, Signed(Short), SHORTS),
        (U32, Unsigned(Short), UNSIGNED_SHORTS),
        (F32, Half, HALVES),
        (I32, Signed(Byte), [(F::R8_SINT, R8i), (F::R8G8_SINT, Rg8i), (F::R8G8B8A8_SINT, Rgba8i)]),
        (U32, Unsigned(Byte), [(F::R8_UINT, R8ui), (F::R8G8_UINT, Rg8ui), (F::R8G8B8A8_UINT, Rgba8ui)]),
        (F32, Unorm(Byte), [(F::R8_UNORM, R8), (F::R8G8_UNORM, Rg8), (F::R8G8B8A8_UNORM, Rgba8)]),
        (F32, Snorm(Byte), [(F::R8_SNORM, R8Snorm), (F::R8G8_SNORM, Rg8Snorm), (F::R8G8B8A8_SNORM, Rgba8Snorm)]),
        (F32, Unorm(Short), [(F::R16_UNORM, R16), (F::R16G16_UNORM, Rg16), (F::R16G16B16A16_UNORM, Rgba16)]),
        (
            F32,
            Snorm(Short),
            [(F::R16_SNORM, R16Snorm), (F::R16G16_SNORM, Rg16Snorm), (F::R16G16B16A16_SNORM, Rgba16Snorm)],
        ),
    ]
};

/// One texel that an image of this type can hold.
pub(super) fn of_format(module: &Module, image: Image) -> Texels {
    let named =
        FORMATS.iter().find(|row| image.format != ImageFormat::Unknown && row.2.iter().any(|it| it.1 == image.format));
    let (component, channel) = match (named, module.ty(image.texel)) {
        (Some(row), _) => (row.0, row.1),
        (_, Type::Int { signed, .. }) => (if signed { Component::I32 } else { Component::U32 }, Channel::Whole),
        _ => (Component::F32, Channel::Whole),
    };
    Texels { channel, ..Texels::plain([1; 3], component, 1) }
}

/// How a resource's texels are kept on the device.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Stored {
    texels: Texels,
    declared: Image,
    format: vk::Format,
    components: usize,
}

/// An image, and the copies between its levels and its buffer.
pub(super) struct DeviceImage {
    pub handle: vk::Image,
    pub view: vk::ImageView,
    pub whole: vk::ImageSubresourceRange,
    pub copies: Vec<vk::BufferImageCopy>,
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
        Op::ImageSampleImplicitLod | Op::ImageSampleExplicitLod
            if module.op_of(image.texel) == Op::TypeFloat
                && module.definition(at.arg_type(0)).is_some_and(|ty| is_it(ty.arg(0))) =>
        {
            Use::SAMPLED_IMAGE_FILTER_LINEAR
        }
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

/// The types of the image and of its view, the size of a layer, and the number of layers.
fn geometry(declared: Image, extent: [u32; 3]) -> Option<(vk::ImageType, vk::ImageViewType, [u32; 3], u32)> {
    use vk::{ImageType as Type, ImageViewType as View};
    Some(match (declared.dim, declared.arrayed, extent) {
        (Dim::DimCube, false, [x, y, 6]) if x == y => (Type::TYPE_2D, View::CUBE, [x, y, 1], 6),
        (Dim::DimCube, true, [x, y, faces]) if x == y && faces % 6 == 0 => {
            (Type::TYPE_2D, View::CUBE_ARRAY, [x, y, 1], faces)
        }
        (Dim::Dim1D, false, [x, 1, 1]) => (Type::TYPE_1D, View::TYPE_1D, [x, 1, 1], 1),
        (Dim::Dim1D, true, [x, layers, 1]) => (Type::TYPE_1D, View::TYPE_1D_ARRAY, [x, 1, 1], layers),
        (Dim::Dim2D, false, [x, y, 1]) => (Type::TYPE_2D, View::TYPE_2D, [x, y, 1], 1),
        (Dim::Dim2D, true, [x, y, layers]) => (Type::TYPE_2D, View::TYPE_2D_ARRAY, [x, y, 1], layers),
        (Dim::Dim3D, false, extent) => (Type::TYPE_3D, View::TYPE_3D, extent, 1),
        _ => return None,
    })
}

/// Whether so many bytes are the levels of `texels` in an image of this type.
fn has_levels(declared: Image, texels: Texels, length: usize) -> bool {
    let most_levels = texels.extent[..declared.shrinking()].iter().map(|side| 32 - side.leading_zeros()).max();
    texels.fills(declared.shrinking(), length) && texels.levels <= most_levels.unwrap_or(1)
}

/// Whether a sampler could compare these texels in an image of this type.
pub(super) fn may_be_compared_in(declared: Image, texels: Texels, length: usize) -> bool {
    texels.compared != Compared::Never
        && declared.sampled == 1
        && geometry(declared, texels.extent).is_some()
        && has_levels(declared, texels, length)
}

impl Stored {
    /// `features` gives what the device can do with a format, in a buffer and in an image.
    pub fn choose(
        features: impl Fn(vk::Format) -> [Use; 2],
        (module, declared): (&Module, Image),
        texels: Texels,
        length: usize,
    ) -> Ran<Self> {
        if declared.multisampled {
            return Err(VulkanError::Unsupported("multisampled images".into()));
        }
        if !has_levels(declared, texels, length) {
            return Err(VulkanError::Failed(format!("{length} bytes are not {texels:?}")));
        }
        let rows = FORMATS.iter().filter(|row| (row.0, row.1) == (texels.component, texels.channel));
        let mut fitting = Vec::from_iter(rows.flat_map(|row| row.2.into_iter().zip([1, 2, 4])).filter(
            |&((_, named), components)| {
                components >= texels.components as usize && [named, ImageFormat::Unknown].contains(&declared.format)
            },
        ));
        let mut needed = uses(module, declared);
        if texels.compared == Compared::Sometimes {
            return Err(VulkanError::Unsupported("an image that is both compared and read".into()));
        } else if texels.compared == Compared::Always {
            fitting = Vec::from_iter(
                (texels.component == Component::F32).then_some(((vk::Format::D32_SFLOAT, ImageFormat::Unknown), 1)),
            );
            needed |= Use::SAMPLED_IMAGE_DEPTH_COMPARISON;
        }
        let usable = fitting
            .into_iter()
            .find(|&((format, _), _)| features(format)[usize::from(declared.dim != Dim::DimBuffer)].contains(needed));
        let lacking = || {
            VulkanError::Unsupported(format!(
                "{needed:?} of {texels:?} in an image of the format {:?}",
                declared.format
            ))
        };
        usable.map(|((format, _), components)| Self { texels, declared, format, components }).ok_or_else(lacking)
    }

    pub fn is_buffer(&self) -> bool {
        self.declared.dim == Dim::DimBuffer
    }

    pub fn is_writable(&self) -> bool {
        self.declared.sampled != 1
    }

    /// The bytes of a component in the dispatch, and on the device.
    fn sizes(&self) -> (usize, usize) {
        let given = self.texels.component.size();
        (given, self.texels.channel.size().unwrap_or(given))
    }

    /// Fills missing components as reading a narrower format would: with 0, and 1 for the fourth.
    pub fn pad(&self, bytes: &[u8]) -> Ran<Vec<u8>> {
        let ((given, kept), mut padded) = (self.sizes(), Vec::new());
        let one = match self.texels.component {
            Component::F16 => half::f16::ONE.to_bits().into(),
            Component::F32 => 1.0_f32.to_bits().into(),
            _ => 1_u64,
        };
        for texel in bytes.chunks(self.texels.components as usize * given) {
            let missing = [0, 0, 0, one].into_iter().skip(self.texels.components as usize);
            for bits in texel.chunks(given).map(number).chain(missing).take(self.components) {
                if self.texels.compared != Compared::Never && !(0.0..=1.0).contains(&f32::from_bits(bits as u32)) {
                    return Err(VulkanError::Unsupported("depths outside 0 to 1".into()));
                }
                padded.extend(&self.texels.channel.narrow(bits).to_le_bytes()[..kept]);
            }
        }
        Ok(padded)
    }

    pub fn cut(&self, bytes: &[u8]) -> Vec<u8> {
        let (given, kept) = self.sizes();
        let components = bytes
            .chunks(self.components * kept)
            .flat_map(|texel| texel.chunks(kept).take(self.texels.components as usize));
        components
            .flat_map(|bytes| self.texels.channel.widen(number(bytes)).to_le_bytes().into_iter().take(given))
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
        let (dim, extent) = (self.declared.dim, self.texels.extent);
        let (ty, view_type, [width, height, depth], layers) = geometry(self.declared, extent)
            .ok_or_else(|| VulkanError::Unsupported(format!("a {dim:?} image of {extent:?} texels")))?;
        let usage =
            if self.declared.sampled == 1 { vk::ImageUsageFlags::SAMPLED } else { vk::ImageUsageFlags::STORAGE };
        let aspect = if self.texels.compared != Compared::Never {
            vk::ImageAspectFlags::DEPTH
        } else {
            vk::ImageAspectFlags::COLOR
        };
        let flags =
            if self.declared.dim == Dim::DimCube { vk::ImageCreateFlags::CUBE_COMPATIBLE } else { Default::default() };
        let extent = |level| {
            let [width, height, depth] = [width, height, depth].map(|side: u32| side.unbounded_shr(level).max(1));
            vk::Extent3D { width, height, depth }
        };
        let description = vk::ImageCreateInfo::default()
            .image_type(ty)
            .format(self.format)
            .flags(flags)
            .extent(extent(0))
            .mip_levels(self.texels.levels)
            .array_layers(layers)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(usage | vk::ImageUsageFlags::TRANSFER_SRC | vk::ImageUsageFlags::TRANSFER_DST);
        let whole = vk::ImageSubresourceRange::default()
            .aspect_mask(aspect)
            .level_count(self.texels.levels)
            .layer_count(layers);
        let copy = |level: u32| {
            let part = vk::ImageSubresourceLayers::default().aspect_mask(aspect).mip_level(level).layer_count(layers);
            let start =
                self.texels.before(self.declared.shrinking(), level) * (self.components * self.sizes().1) as u64;
            vk::BufferImageCopy::default().buffer_offset(start).image_subresource(part).image_extent(extent(level))
        };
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
            Ok(DeviceImage { handle, view, whole, copies: (0..self.texels.levels).map(copy).collect() })
        }
    }
}
