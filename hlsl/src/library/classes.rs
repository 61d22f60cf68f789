//! The built-in classes: resources, and the objects that live in a shader.

use spirv::Dim::{self, *};

use crate::features::Feature::{self, *};
use crate::types::{Dimension, Resource};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ClassId(u8);

#[derive(Debug)]
pub struct Class {
    pub name: &'static str,
    /// `None` for an object that no application binds.
    pub binding: Option<Binding>,
    pub content: Content,
    pub image: Option<ImageShape>,
    pub is_writable: bool,
    pub feature: Feature,
}

/// Vulkan's descriptor types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binding {
    Sampler,
    SampledImage,
    CombinedImage,
    StorageImage,
    UniformTexels,
    StorageTexels,
    UniformBuffer,
    StorageBuffer,
    InputAttachment,
    AccelerationStructure,
}

/// What a class takes as its template argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    Nothing,
    /// A scalar or a vector; `float4` if left out.
    Texel,
    /// Any type that has a layout.
    Data,
    /// The outputs of a geometry shader.
    Vertex,
    /// A number.
    Flags,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageShape {
    pub dim: Dim,
    pub is_arrayed: bool,
    pub is_multisampled: bool,
}

const fn plain(dim: Dim) -> ImageShape {
    ImageShape { dim, is_arrayed: false, is_multisampled: false }
}

const fn layered(dim: Dim) -> ImageShape {
    ImageShape { is_arrayed: true, ..plain(dim) }
}

const fn multisampled(shape: ImageShape) -> ImageShape {
    ImageShape { is_multisampled: true, ..shape }
}

const fn class(name: &'static str, binding: Option<Binding>, content: Content, feature: Feature) -> Class {
    Class { name, binding, content, image: None, is_writable: false, feature }
}

const fn image(name: &'static str, binding: Binding, shape: ImageShape, feature: Feature) -> Class {
    let is_writable = matches!(binding, Binding::StorageImage | Binding::StorageTexels);
    Class { image: Some(shape), is_writable, ..class(name, Some(binding), Content::Texel, feature) }
}

const fn buffer(name: &'static str, content: Content, is_writable: bool, feature: Feature) -> Class {
    Class { is_writable, ..class(name, Some(Binding::StorageBuffer), content, feature) }
}

static CLASSES: &[Class] = &[
    class("ConstantBuffer", Some(Binding::UniformBuffer), Content::Data, ConstantBuffer),
    buffer("StructuredBuffer", Content::Data, false, StructuredBuffer),
    buffer("RWStructuredBuffer", Content::Data, true, StructuredBuffer),
    buffer("ByteAddressBuffer", Content::Nothing, false, ByteAddress),
    buffer("RWByteAddressBuffer", Content::Nothing, true, ByteAddress),
    buffer("AppendStructuredBuffer", Content::Data, true, AppendConsume),
    buffer("ConsumeStructuredBuffer", Content::Data, true, AppendConsume),
    image("Buffer", Binding::UniformTexels, plain(DimBuffer), TypedBuffer),
    image("RWBuffer", Binding::StorageTexels, plain(DimBuffer), TypedBuffer),
    image("RWTexture1D", Binding::StorageImage, plain(Dim1D), Texture),
    image("RWTexture2D", Binding::StorageImage, plain(Dim2D), Texture),
    image("RWTexture3D", Binding::StorageImage, plain(Dim3D), Texture),
    image("RWTexture1DArray", Binding::StorageImage, layered(Dim1D), LayeredImage),
    image("RWTexture2DArray", Binding::StorageImage, layered(Dim2D), LayeredImage),
    image("Texture1D", Binding::SampledImage, plain(Dim1D), SampledTexture),
    image("Texture2D", Binding::SampledImage, plain(Dim2D), SampledTexture),
    image("Texture3D", Binding::SampledImage, plain(Dim3D), SampledTexture),
    image("TextureCube", Binding::SampledImage, plain(DimCube), SampledTexture),
    image("Texture1DArray", Binding::SampledImage, layered(Dim1D), SampledTexture),
    image("Texture2DArray", Binding::SampledImage, layered(Dim2D), SampledTexture),
    image("TextureCubeArray", Binding::SampledImage, layered(DimCube), SampledTexture),
    image("Texture2DMS", Binding::SampledImage, multisampled(plain(Dim2D)), Multisample),
    image("Texture2DMSArray", Binding::SampledImage, multisampled(layered(Dim2D)), Multisample),
    image("vk::SampledTexture1D", Binding::CombinedImage, plain(Dim1D), CombinedSampler),
    image("vk::SampledTexture2D", Binding::CombinedImage, plain(Dim2D), CombinedSampler),
    image("vk::SampledTexture3D", Binding::CombinedImage, plain(Dim3D), CombinedSampler),
    image("vk::SampledTextureCUBE", Binding::CombinedImage, plain(DimCube), CombinedSampler),
    image("vk::SampledTexture1DArray", Binding::CombinedImage, layered(Dim1D), CombinedSampler),
    image("vk::SampledTexture2DArray", Binding::CombinedImage, layered(Dim2D), CombinedSampler),
    image("vk::SampledTextureCUBEArray", Binding::CombinedImage, layered(DimCube), CombinedSampler),
    image("vk::SampledTexture2DMS", Binding::CombinedImage, multisampled(plain(Dim2D)), CombinedSampler),
    image("vk::SampledTexture2DMSArray", Binding::CombinedImage, multisampled(layered(Dim2D)), CombinedSampler),
    image("SubpassInput", Binding::InputAttachment, plain(DimSubpassData), Subpass),
    image("SubpassInputMS", Binding::InputAttachment, multisampled(plain(DimSubpassData)), Subpass),
    class("SamplerState", Some(Binding::Sampler), Content::Nothing, Sampling),
    class("SamplerComparisonState", Some(Binding::Sampler), Content::Nothing, Sampling),
    class("RaytracingAccelerationStructure", Some(Binding::AccelerationStructure), Content::Nothing, Acceleration),
    class("RayQuery", None, Content::Flags, RayQuery),
    class("PointStream", None, Content::Vertex, Geometry),
    class("LineStream", None, Content::Vertex, Geometry),
    class("TriangleStream", None, Content::Vertex, Geometry),
    class("vk::ext_type", None, Content::Flags, OtherInlineSpirv),
    class("string", None, Content::Nothing, Printf),
    // No shader can name these two types: that of a heap, and that of an entry, which converts to any resource.
    class("descriptor heap", None, Content::Nothing, DescriptorHeap),
    class("entry of a descriptor heap", None, Content::Nothing, DescriptorHeap),
];

impl ClassId {
    pub const STRING: ClassId = ClassId(CLASSES.len() as u8 - 3);
    pub const HEAP: ClassId = ClassId(CLASSES.len() as u8 - 2);
    pub const HEAP_ENTRY: ClassId = ClassId(CLASSES.len() as u8 - 1);

    pub fn all() -> impl Iterator<Item = ClassId> + Clone {
        (0..CLASSES.len() as u8).map(ClassId)
    }

    pub fn named(name: &str) -> Option<ClassId> {
        Self::all().find(|class| class.name == name)
    }

    pub fn of(resource: Resource) -> ClassId {
        let choose = |writable, names: [&'static str; 2]| names[usize::from(writable)];
        let name = match resource {
            Resource::Object { class, .. } => return class,
            Resource::Constant(_) => "ConstantBuffer",
            Resource::Structured { writable, .. } => choose(writable, ["StructuredBuffer", "RWStructuredBuffer"]),
            Resource::ByteAddress { writable } => choose(writable, ["ByteAddressBuffer", "RWByteAddressBuffer"]),
            Resource::Image(image) => match image.dimension {
                Dimension::Buffer => choose(image.writable, ["Buffer", "RWBuffer"]),
                Dimension::D1 => choose(image.writable, ["Texture1D", "RWTexture1D"]),
                Dimension::D2 => choose(image.writable, ["Texture2D", "RWTexture2D"]),
                Dimension::D3 => choose(image.writable, ["Texture3D", "RWTexture3D"]),
            },
        };
        Self::named(name).expect("the table has it")
    }

    /// The class whose methods it has: its own, or for a texture with a sampler in it the plain texture's.
    pub(super) fn methods(self) -> ClassId {
        let is_plain = |other: &ClassId| other.binding == Some(Binding::SampledImage) && other.image == self.image;
        Self::all().filter(|_| self.binding == Some(Binding::CombinedImage)).find(is_plain).unwrap_or(self)
    }
}

impl std::ops::Deref for ClassId {
    type Target = Class;

    fn deref(&self) -> &Class {
        &CLASSES[usize::from(self.0)]
    }
}

impl Class {
    /// The letter of its registers.
    pub fn register(&self) -> char {
        match self.binding {
            Some(Binding::Sampler) => 's',
            Some(Binding::UniformBuffer) => 'b',
            _ if self.is_writable => 'u',
            _ => 't',
        }
    }
}

impl std::fmt::Display for Binding {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Sampler => "sampler",
            Self::SampledImage => "sampled image",
            Self::CombinedImage => "combined image sampler",
            Self::StorageImage => "storage image",
            Self::UniformTexels => "uniform texel buffer",
            Self::StorageTexels => "storage texel buffer",
            Self::UniformBuffer => "uniform buffer",
            Self::StorageBuffer => "storage buffer",
            Self::InputAttachment => "input attachment",
            Self::AccelerationStructure => "acceleration structure",
        })
    }
}

impl ImageShape {
    /// How many coordinates name a point of one layer.
    pub fn rank(self) -> u8 {
        match self.dim {
            Dim1D | DimBuffer => 1,
            Dim3D | DimCube => 3,
            _ => 2,
        }
    }

    pub fn is_cube(self) -> bool {
        self.dim == DimCube
    }

    /// The rank, with the layer.
    pub fn coordinates(self) -> u8 {
        self.rank() + u8::from(self.is_arrayed)
    }
}
