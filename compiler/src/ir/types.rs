//! SPIR-V types, interned: equal types have equal handles.

use std::ops;

use hlslsmith_hlsl::types::{Orientation, Scalar, StructId, Texture, TypeId};
use hlslsmith_hlsl::{Arena, Handle};
use rspirv::spirv::{ImageFormat, Op, StorageClass};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Operand;
use crate::usual;

pub type TyId = Handle<Ty>;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Ty {
    Void,
    Scalar(Scalar),
    Vector(Scalar, u8),
    /// Of floats. Each HLSL row is one SPIR-V column, of type `row`.
    Matrix {
        row: TyId,
        rows: u8,
    },
    Array {
        element: TyId,
        /// `None` for a runtime array.
        length: Option<u32>,
        stride: Option<u32>,
        elements: Elements,
    },
    Struct(Struct),
    Pointer(StorageClass, TyId),
    /// A PhysicalStorageBuffer pointer. It names its target by the HLSL type, since the target may contain it.
    Address(TypeId),
    /// With the format that the source gives it.
    Image(Texture, Option<ImageFormat>),
    Sampler,
    /// An image of this type, with a sampler.
    Sampled(TyId),
    Spelled(Op, Vec<Operand>),
}

/// How the elements of an array relate to the parts of the plain type that it stands for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Elements {
    /// The plain type is an array too, of the same elements.
    Alike,
    /// They are the rows of a matrix, or the components of a vector.
    Split,
    /// They are the columns of a matrix.
    Transposed,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Struct {
    /// `None` for a struct that only wraps the contents of a buffer, or that stands for an array of empty structs.
    pub source: Option<StructId>,
    pub members: Vec<Member>,
    pub is_block: bool,
    pub is_read_only: bool,
}

impl Struct {
    pub fn new(source: Option<StructId>, members: Vec<Member>) -> Struct {
        Struct { source, members, is_block: false, is_read_only: false }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Member {
    pub ty: TyId,
    pub offset: Option<u32>,
    /// The orientation and stride of the matrix, or array of matrices, that this member is.
    pub matrix: Option<(Orientation, u32)>,
}

/// What is stored somewhere inside a type.
#[derive(Clone, Copy, Default)]
pub struct Contents {
    pub has_bool: bool,
    pub has_16_bits: bool,
    /// A laid-out type that `OpCopyLogical` cannot turn into the plain one.
    pub differs_in_shape: bool,
    /// Something that `OpConstantNull` cannot make.
    pub lacks_null: bool,
    /// In bytes; 0 for a type that stores nothing.
    pub largest_scalar: u32,
    /// Scalars, vectors and the like, counting each element of an array.
    pub leaves: u32,
}

impl Contents {
    fn of_scalar(scalar: Scalar) -> Contents {
        let (has_bool, bytes) = (scalar == Scalar::Bool, scalar.bytes());
        Contents { has_bool, has_16_bits: bytes == 2, largest_scalar: bytes, leaves: 1, ..Contents::default() }
    }

    fn join(self, other: Contents) -> Contents {
        Contents {
            has_bool: self.has_bool || other.has_bool,
            has_16_bits: self.has_16_bits || other.has_16_bits,
            differs_in_shape: self.differs_in_shape || other.differs_in_shape,
            lacks_null: self.lacks_null || other.lacks_null,
            largest_scalar: self.largest_scalar.max(other.largest_scalar),
            leaves: self.leaves.saturating_add(other.leaves),
        }
    }
}

pub struct Types {
    all: Arena<Ty>,
    contents: Vec<Contents>,
    interned: FxHashMap<Ty, TyId>,
    /// The scalars and vectors among those, by [`Scalar`] and then by length. Most look-ups are for them.
    numbers: [[Option<TyId>; 5]; Scalar::F64 as usize + 1],
    /// What each [`Ty::Address`] points to.
    pub targets: FxHashMap<TypeId, TyId>,
}

/// With room for a generated case.
impl Default for Types {
    fn default() -> Types {
        Types {
            all: Arena::with_capacity(usual::TYPES),
            contents: Vec::with_capacity(usual::TYPES),
            interned: FxHashMap::with_capacity_and_hasher(usual::TYPES, FxBuildHasher),
            numbers: Default::default(),
            targets: FxHashMap::default(),
        }
    }
}

impl Types {
    #[inline]
    pub fn intern(&mut self, ty: Ty) -> TyId {
        let (scalar, lanes) = match ty {
            Ty::Scalar(scalar) => (scalar as usize, 0),
            Ty::Vector(scalar, lanes @ 1..=4) => (scalar as usize, usize::from(lanes)),
            _ => return self.look_up(ty),
        };
        self.numbers[scalar][lanes].unwrap_or_else(|| {
            let id = self.look_up(ty);
            *self.numbers[scalar][lanes].insert(id)
        })
    }

    fn look_up(&mut self, ty: Ty) -> TyId {
        if let Some(&id) = self.interned.get(&ty) {
            return id;
        }
        self.contents.push(self.survey(&ty));
        let id = self.all.push(ty.clone());
        self.interned.insert(ty, id);
        id
    }

    fn survey(&self, ty: &Ty) -> Contents {
        match *ty {
            Ty::Scalar(scalar) | Ty::Vector(scalar, _) => Contents::of_scalar(scalar),
            Ty::Matrix { row, .. } => self.contents(row),
            Ty::Array { element, length, elements, .. } => {
                let inner = self.contents(element);
                let leaves = inner.leaves.max(1).saturating_mul(length.unwrap_or(1));
                Contents { differs_in_shape: inner.differs_in_shape || elements != Elements::Alike, leaves, ..inner }
            }
            Ty::Struct(ref structure) => {
                let differs_in_shape = structure.source.is_none() && structure.members.is_empty();
                let members = structure.members.iter().map(|member| self.contents(member.ty));
                members.fold(Contents { differs_in_shape, ..Contents::default() }, Contents::join)
            }
            _ => Contents { lacks_null: true, ..Contents::of_scalar(Scalar::U64) },
        }
    }

    pub fn count(&self) -> usize {
        self.all.len()
    }

    pub fn contents(&self, ty: TyId) -> Contents {
        self.contents[ty.index()]
    }

    /// A scalar for one lane, else a vector.
    pub fn lanes(&mut self, scalar: Scalar, lanes: u8) -> TyId {
        self.intern(if lanes == 1 { Ty::Scalar(scalar) } else { Ty::Vector(scalar, lanes) })
    }

    pub fn array(&mut self, element: TyId, length: Option<u32>, stride: Option<u32>) -> TyId {
        self.intern(Ty::Array { element, length, stride, elements: Elements::Alike })
    }

    /// The type of one part of a composite. Only for a struct does the index matter.
    pub fn part(&mut self, ty: TyId, index: u32) -> TyId {
        match self[ty] {
            Ty::Vector(scalar, _) => self.intern(Ty::Scalar(scalar)),
            Ty::Matrix { row: element, .. } | Ty::Array { element, .. } => element,
            Ty::Struct(ref structure) => structure.members[index as usize].ty,
            _ => unreachable!("only composites have parts"),
        }
    }

    /// How many parts a composite is known to have.
    pub fn length(&self, ty: TyId) -> u32 {
        match self[ty] {
            Ty::Vector(_, length) | Ty::Matrix { rows: length, .. } => length.into(),
            Ty::Array { length, .. } => length.unwrap_or(0),
            Ty::Struct(ref structure) => structure.members.len() as u32,
            _ => 0,
        }
    }

    /// The type inside all the arrays around it.
    pub fn innermost(&self, mut ty: TyId) -> &Ty {
        while let Ty::Array { element, .. } = self[ty] {
            ty = element;
        }
        &self[ty]
    }
}

impl ops::Index<TyId> for Types {
    type Output = Ty;
    fn index(&self, id: TyId) -> &Ty {
        &self.all[id]
    }
}

/// The type in which instructions see an image's components: Vulkan has none narrower than 32 bits.
pub fn sampled_scalar(image: Texture) -> Scalar {
    match image.scalar {
        Scalar::Bool | Scalar::U16 => Scalar::U32,
        Scalar::I16 => Scalar::I32,
        Scalar::F16 => Scalar::F32,
        wide => wide,
    }
}
