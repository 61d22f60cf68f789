//! The types of a checked program. A type is a small value, and equal types are `==`: aliases, template instances and
//! types spelled with `vk::SpirvType` have all been resolved to the type that they stand for.

use std::ops;

use rustc_hash::FxHashMap;

use spirv::Dim;

use crate::library::{Binding, ClassId, Content, ImageShape};
use crate::source::Span;
use crate::{Arena, Handle};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Scalar {
    Bool,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F16,
    F32,
    F64,
}

impl Scalar {
    /// The size in a buffer, where a bool takes a word.
    pub fn bytes(self) -> u32 {
        match self {
            Self::I16 | Self::U16 | Self::F16 => 2,
            Self::Bool | Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    pub fn bits(self) -> u32 {
        self.bytes() * 8
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64)
    }

    /// A signed integer.
    pub fn is_signed(self) -> bool {
        matches!(self, Self::I16 | Self::I32 | Self::I64)
    }

    pub fn is_integer(self) -> bool {
        !self.is_float() && self != Self::Bool
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Bool => "bool",
            Self::I16 => "int16_t",
            Self::U16 => "uint16_t",
            Self::I32 => "int",
            Self::U32 => "uint",
            Self::I64 => "int64_t",
            Self::U64 => "uint64_t",
            Self::F16 => "float16_t",
            Self::F32 => "float",
            Self::F64 => "double",
        }
    }
}

/// Lengths are 1 to 4. `float1` and `float1x3` keep their shape here, though SPIR-V has no such types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    Scalar,
    Vector(u8),
    /// Rows, then columns.
    Matrix(u8, u8),
}

impl Shape {
    pub fn components(self) -> u32 {
        match self {
            Shape::Scalar => 1,
            Shape::Vector(length) => length.into(),
            Shape::Matrix(rows, columns) => u32::from(rows) * u32::from(columns),
        }
    }
}

/// Where a place lives. Each is one SPIR-V storage class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Space {
    Function,
    Private,
    Workgroup,
    Uniform,
    PushConstant,
    StorageBuffer,
    /// PhysicalStorageBuffer: memory reached by a device address.
    Device,
    /// A texel.
    Image,
    /// The descriptor of an image.
    UniformConstant,
    Input,
    Output,
}

impl Space {
    pub fn storage_class(self) -> spirv::StorageClass {
        use spirv::StorageClass as Class;
        match self {
            Self::Function => Class::Function,
            Self::Private => Class::Private,
            Self::Workgroup => Class::Workgroup,
            Self::Uniform => Class::Uniform,
            Self::PushConstant => Class::PushConstant,
            Self::StorageBuffer => Class::StorageBuffer,
            Self::Device => Class::PhysicalStorageBuffer,
            Self::Image => Class::Image,
            Self::UniformConstant => Class::UniformConstant,
            Self::Input => Class::Input,
            Self::Output => Class::Output,
        }
    }

    pub(crate) fn of_storage_class(number: u32) -> Option<Space> {
        use Space::*;
        [
            Function,
            Private,
            Workgroup,
            Uniform,
            PushConstant,
            StorageBuffer,
            Device,
            Image,
            UniformConstant,
            Input,
            Output,
        ]
        .into_iter()
        .find(|space| space.storage_class() as u32 == number)
    }
}

pub type TypeId = Handle<Type>;
pub type StructId = Handle<Struct>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    Numeric(Scalar, Shape),
    /// Stored as its scalar. Operators and intrinsics never see one: it is converted first.
    Enum(Handle<Enum>, Scalar),
    /// The length is at least 1.
    Array(TypeId, u32),
    Struct(StructId),
    /// A value that names one descriptor.
    Resource(Resource),
    /// A logical pointer; the space is never [`Space::Device`]. The target has the layout of its space.
    Pointer(Space, TypeId),
    /// A 64-bit device address, with the alignment in bytes that it promises: `vk::BufferPointer<T, A>`.
    DevicePointer(TypeId, u32),
    /// A type spelled in inline SPIR-V that is none of the above.
    Spirv(Handle<SpirvType>),
}

impl Type {
    pub const BOOL: Type = Type::scalar(Scalar::Bool);
    pub const INT: Type = Type::scalar(Scalar::I32);
    pub const UINT: Type = Type::scalar(Scalar::U32);
    pub const FLOAT: Type = Type::scalar(Scalar::F32);

    pub const fn scalar(scalar: Scalar) -> Type {
        Type::Numeric(scalar, Shape::Scalar)
    }

    /// A scalar for length 1, else a vector.
    pub const fn vector_or_scalar(scalar: Scalar, length: u8) -> Type {
        Type::Numeric(scalar, if length == 1 { Shape::Scalar } else { Shape::Vector(length) })
    }

    /// The scalar and shape of a number, vector, matrix or enum.
    pub fn numeric(self) -> Option<(Scalar, Shape)> {
        match self {
            Type::Numeric(scalar, shape) => Some((scalar, shape)),
            Type::Enum(_, scalar) => Some((scalar, Shape::Scalar)),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Resource {
    /// `ConstantBuffer<T>`, or a `cbuffer` as the struct of its members.
    Constant(StructId),
    Structured {
        element: TypeId,
        writable: bool,
    },
    ByteAddress {
        writable: bool,
    },
    Image(Image),
    /// Of a class whose methods come from the library's table. Some classes are no descriptors, but live in a shader.
    Object {
        class: ClassId,
        /// `void` where it has none.
        element: TypeId,
    },
}

impl Resource {
    /// What it is in memory, where an append or a consume buffer is a structured one.
    pub fn as_stored(self) -> Resource {
        match self {
            Resource::Object { class, element } if class.content == Content::Data => {
                Resource::Structured { element, writable: true }
            }
            other => other,
        }
    }

    pub fn is_sampler(self) -> bool {
        matches!(self, Resource::Object { class, .. } if class.binding == Some(Binding::Sampler))
    }
}

/// Any resource that holds texels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Texture {
    pub shape: ImageShape,
    pub binding: Binding,
    pub scalar: Scalar,
    pub components: u8,
}

impl Texture {
    pub fn texel(self) -> Type {
        Type::vector_or_scalar(self.scalar, self.components)
    }

    pub fn is_writable(self) -> bool {
        matches!(self.binding, Binding::StorageImage | Binding::StorageTexels)
    }

    pub fn has_levels(self) -> bool {
        matches!(self.binding, Binding::SampledImage | Binding::CombinedImage) && !self.shape.is_multisampled
    }
}

impl From<Image> for Texture {
    fn from(Image { dimension, scalar, components, writable }: Image) -> Texture {
        let (dim, bindings) = match dimension {
            Dimension::Buffer => (Dim::DimBuffer, [Binding::UniformTexels, Binding::StorageTexels]),
            Dimension::D1 => (Dim::Dim1D, [Binding::SampledImage, Binding::StorageImage]),
            Dimension::D2 => (Dim::Dim2D, [Binding::SampledImage, Binding::StorageImage]),
            Dimension::D3 => (Dim::Dim3D, [Binding::SampledImage, Binding::StorageImage]),
        };
        let shape = ImageShape { dim, is_arrayed: false, is_multisampled: false };
        Texture { shape, binding: bindings[usize::from(writable)], scalar, components }
    }
}

/// `(RW)Buffer<T>` and `(RW)TextureND<T>`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Image {
    pub dimension: Dimension,
    pub scalar: Scalar,
    pub components: u8,
    pub writable: bool,
}

impl Image {
    pub fn texel(self) -> Type {
        Type::vector_or_scalar(self.scalar, self.components)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dimension {
    Buffer,
    D1,
    D2,
    D3,
}

impl Dimension {
    /// How many coordinates name a texel.
    pub fn rank(self) -> u8 {
        match self {
            Self::Buffer | Self::D1 => 1,
            Self::D2 => 2,
            Self::D3 => 3,
        }
    }
}

/// How a matrix lies in memory, in HLSL's terms. It changes nothing else.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Orientation {
    #[default]
    ColumnMajor,
    RowMajor,
}

#[derive(Clone, Debug)]
pub struct Struct {
    pub name: String,
    /// What is stored, in order. A base struct is the first member. May be empty.
    pub members: Vec<Member>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Member {
    /// For a base, the name of its struct; for a word of bit-fields, the name of the first.
    pub name: String,
    pub ty: Type,
    /// Of the matrix, or array of matrices, that this member is. The default has been filled in.
    pub orientation: Orientation,
    pub offset: Option<Offset>,
    pub is_base: bool,
    /// Not empty where this member is an integer word that holds bit-fields.
    pub bit_fields: Vec<BitField>,
    pub span: Span,
}

/// Where the source puts a member, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Offset {
    /// By `[[vk::offset]]`.
    Vulkan(u32),
    /// By `packoffset`.
    Packed(u32),
}

impl Offset {
    pub fn bytes(self) -> u32 {
        let (Self::Vulkan(bytes) | Self::Packed(bytes)) = self;
        bytes
    }
}

#[derive(Clone, Debug)]
pub struct BitField {
    pub name: String,
    /// An integer or an enum as wide as the word.
    pub ty: Type,
    pub bits: Bits,
}

/// A run of bits in a word, counted from the least significant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bits {
    pub offset: u8,
    pub width: u8,
}

impl Bits {
    pub fn mask(self) -> u64 {
        (u64::MAX >> (64 - self.width)) << self.offset
    }
}

#[derive(Clone, Debug)]
pub struct Enum {
    pub name: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SpirvType {
    pub opcode: u32,
    pub operands: Vec<TypeOperand>,
    /// Size and alignment; `None` for `vk::SpirvOpaqueType`.
    pub storage: Option<(u32, u32)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TypeOperand {
    Type(Type),
    /// The id of a constant with these bits.
    Constant(Scalar, u64),
    Literal(u32),
}

/// What the handles inside types name.
#[derive(Clone, Debug, Default)]
pub struct Types {
    inner: Arena<Type>,
    interned: FxHashMap<Type, TypeId>,
    pub structs: Arena<Struct>,
    pub enums: Arena<Enum>,
    pub spirv: Arena<SpirvType>,
}

impl Types {
    pub fn intern(&mut self, ty: Type) -> TypeId {
        *self.interned.entry(ty).or_insert_with(|| self.inner.push(ty))
    }

    /// The type as HLSL spells it.
    pub fn name(&self, ty: Type) -> String {
        let rw = |writable| if writable { "RW" } else { "" };
        match ty {
            Type::Void => "void".into(),
            Type::Numeric(scalar, Shape::Scalar) => scalar.name().into(),
            Type::Numeric(scalar, Shape::Vector(length)) => format!("{}{length}", scalar.name()),
            Type::Numeric(scalar, Shape::Matrix(rows, columns)) => format!("{}{rows}x{columns}", scalar.name()),
            Type::Enum(id, _) => self.enums[id].name.clone(),
            Type::Array(..) => {
                let (mut element, mut sizes) = (ty, String::new());
                while let Type::Array(inner, length) = element {
                    sizes += &format!("[{length}]");
                    element = self[inner];
                }
                self.name(element) + &sizes
            }
            Type::Struct(id) => self[id].name.clone(),
            Type::Resource(Resource::Constant(id)) => format!("ConstantBuffer<{}>", self[id].name),
            Type::Resource(Resource::Structured { element, writable }) => {
                format!("{}StructuredBuffer<{}>", rw(writable), self.name(self[element]))
            }
            Type::Resource(Resource::ByteAddress { writable }) => format!("{}ByteAddressBuffer", rw(writable)),
            Type::Resource(Resource::Image(image)) => {
                let kind = match image.dimension {
                    Dimension::Buffer => "Buffer".into(),
                    other => format!("Texture{}D", other.rank()),
                };
                format!("{}{kind}<{}>", rw(image.writable), self.name(image.texel()))
            }
            Type::Resource(Resource::Object { class, element }) => match self[element] {
                Type::Void => class.name.into(),
                element => format!("{}<{}>", class.name, self.name(element)),
            },
            Type::Pointer(space, to) => format!("{:?} pointer to {}", space.storage_class(), self.name(self[to])),
            Type::DevicePointer(to, alignment) => format!("vk::BufferPointer<{}, {alignment}>", self.name(self[to])),
            Type::Spirv(id) => format!("vk::SpirvType<{}, ...>", self.spirv[id].opcode),
        }
    }

    pub fn texture(&self, resource: Resource) -> Option<Texture> {
        match resource {
            Resource::Image(image) => Some(image.into()),
            Resource::Object { class, element } => {
                let (scalar, shape) = self[element].numeric()?;
                Some(Texture {
                    shape: class.image?,
                    binding: class.binding?,
                    scalar,
                    components: shape.components() as u8,
                })
            }
            _ => None,
        }
    }

    /// The type inside all the arrays around it.
    pub fn innermost(&self, mut ty: Type) -> Type {
        while let Type::Array(element, _) = ty {
            ty = self[element];
        }
        ty
    }

    /// Whether `test` holds for `ty`, or for a type stored inside it. Pointers and resources are not followed.
    pub fn contains(&self, ty: Type, test: &impl Fn(Type) -> bool) -> bool {
        test(ty)
            || match ty {
                Type::Array(element, _) => self.contains(self[element], test),
                Type::Struct(id) => self[id].members.iter().any(|member| self.contains(member.ty, test)),
                _ => false,
            }
    }

    /// How many scalars are stored in a `ty`. A word of bit-fields, a pointer and a resource count as one each.
    pub fn stored_scalars(&self, ty: Type) -> u32 {
        match ty {
            Type::Void => 0,
            Type::Numeric(_, shape) => shape.components(),
            Type::Array(element, length) => self.stored_scalars(self[element]) * length,
            Type::Struct(id) => self[id].members.iter().map(|member| self.stored_scalars(member.ty)).sum(),
            _ => 1,
        }
    }
}

impl ops::Index<TypeId> for Types {
    type Output = Type;
    fn index(&self, id: TypeId) -> &Type {
        &self.inner[id]
    }
}

impl ops::Index<StructId> for Types {
    type Output = Struct;
    fn index(&self, id: StructId) -> &Struct {
        &self.structs[id]
    }
}
