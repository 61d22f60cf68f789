//! Types, and what each holds at any depth. The latter is worked out once, since types share their parts.

use rspirv::spirv::{Decoration, Dim, ImageFormat, Op, StorageClass};

use super::{Id, Instruction, Module};
use crate::{Rule, Violation};

/// Bounds every recursion over a type. SPIR-V's own limit for structs is 255.
const MAX_DEPTH: u16 = 512;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Type<'m> {
    Void,
    Bool,
    Int {
        width: u32,
        signed: bool,
    },
    Float {
        width: u32,
    },
    Vector {
        component: Id,
        count: u32,
    },
    Matrix {
        column: Id,
        count: u32,
    },
    /// `length` names a constant.
    Array {
        element: Id,
        length: Id,
    },
    RuntimeArray {
        element: Id,
    },
    Struct(&'m [Id]),
    Pointer {
        class: StorageClass,
        pointee: Id,
    },
    Image(Image),
    Sampler,
    SampledImage {
        image: Id,
    },
    Function {
        result: Id,
        parameters: &'m [Id],
    },
    /// A type that we do not look into.
    Other,
    /// The id is not a type.
    None,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Image {
    pub texel: Id,
    pub dim: Dim,
    pub arrayed: bool,
    pub multisampled: bool,
    /// 1 for a sampled image, 2 for a storage image.
    pub sampled: u32,
    pub format: ImageFormat,
}

impl Image {
    /// How many coordinates address a texel, the layer included.
    pub fn coordinates(&self) -> u32 {
        match self.dim {
            Dim::Dim1D | Dim::DimBuffer => 1 + u32::from(self.arrayed),
            Dim::DimCube => 3,
            Dim::Dim3D => 3 + u32::from(self.arrayed),
            _ => 2 + u32::from(self.arrayed),
        }
    }

    /// How many of its dimensions halve from one mip level to the next.
    pub fn shrinking(&self) -> usize {
        match self.dim {
            _ if self.multisampled => 0,
            Dim::Dim1D => 1,
            Dim::Dim2D | Dim::DimCube => 2,
            Dim::Dim3D => 3,
            _ => 0,
        }
    }

    /// How many coordinates a sample takes, apart from the layer.
    pub fn directions(&self) -> u32 {
        self.shrinking() as u32 + u32::from(self.dim == Dim::DimCube)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Class {
    Bool,
    Int,
    Float,
}

/// A scalar or a vector.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Numeric {
    pub class: Class,
    /// 1 for a bool.
    pub width: u32,
    pub signed: bool,
    /// 1 for a scalar.
    pub count: u32,
    /// The scalar type.
    pub component: Id,
}

/// Things that a type may be or hold, not looking through pointers.
#[derive(Clone, Copy)]
pub(crate) enum Holds {
    Bool,
    Int8,
    Int16,
    Float16,
    Matrix,
    RuntimeArray,
    /// An image or a sampler.
    Handle,
    Block,
    /// An offset, a stride or a block decoration.
    Layout,
    DevicePointer,
    StorageBufferPointer,
    WorkgroupPointer,
    /// A logical pointer of a class that can never be a variable pointer.
    FixedPointer,
    /// Anything that takes up room: not so for an empty struct or an array of them.
    Data,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Facts {
    holds: u16,
    depth: u16,
    /// In bytes.
    largest_scalar: u32,
    /// For an array.
    innermost: Id,
}

impl Module {
    #[inline]
    pub fn ty(&self, id: Id) -> Type<'_> {
        let Some(definition) = self.definition(id) else { return Type::None };
        match (definition.op, definition.args) {
            (Op::TypeVoid, _) => Type::Void,
            (Op::TypeBool, _) => Type::Bool,
            (Op::TypeInt, &[width, signed]) => Type::Int { width, signed: signed != 0 },
            (Op::TypeFloat, &[width]) => Type::Float { width },
            (Op::TypeVector, &[component, count]) => Type::Vector { component, count },
            (Op::TypeMatrix, &[column, count]) => Type::Matrix { column, count },
            (Op::TypeArray, &[element, length]) => Type::Array { element, length },
            (Op::TypeRuntimeArray, &[element]) => Type::RuntimeArray { element },
            (Op::TypeStruct, members) => Type::Struct(members),
            (Op::TypePointer, &[class, pointee]) => {
                StorageClass::from_u32(class).map_or(Type::Other, |class| Type::Pointer { class, pointee })
            }
            (Op::TypeImage, _) => image(&definition).map_or(Type::Other, Type::Image),
            (Op::TypeSampler, _) => Type::Sampler,
            (Op::TypeSampledImage, &[image]) => Type::SampledImage { image },
            (Op::TypeFunction, &[result, ref parameters @ ..]) => Type::Function { result, parameters },
            (op, _) if op.is_type() => Type::Other,
            _ => Type::None,
        }
    }

    #[inline]
    pub fn numeric(&self, ty: Id) -> Option<Numeric> {
        let mut scalar = self.definition(ty)?;
        let mut count = 1;
        if scalar.op == Op::TypeVector {
            count = scalar.arg(1);
            scalar = self.definition(scalar.arg(0))?;
        }
        let (class, width, signed) = match (scalar.op, scalar.args) {
            (Op::TypeBool, _) => (Class::Bool, 1, false),
            (Op::TypeInt, &[width, signed]) => (Class::Int, width, signed != 0),
            (Op::TypeFloat, &[width]) => (Class::Float, width, false),
            _ => return None,
        };
        Some(Numeric { class, width, signed, count, component: scalar.id })
    }

    /// A scalar or vector of one class.
    #[inline]
    pub fn numeric_of(&self, ty: Id, class: Class) -> Option<Numeric> {
        self.numeric(ty).filter(|numeric| numeric.class == class)
    }

    /// The width of a scalar of one class.
    pub fn scalar_width(&self, ty: Id, class: Class) -> Option<u32> {
        self.numeric_of(ty, class).filter(|numeric| numeric.component == ty).map(|numeric| numeric.width)
    }

    /// A matrix's column and its number of columns.
    pub fn matrix(&self, ty: Id) -> Option<(Numeric, u32)> {
        let Type::Matrix { column, count } = self.ty(ty) else { return None };
        Some((self.numeric(column)?, count))
    }

    /// A pointer type's storage class and pointee.
    #[inline]
    pub fn pointer(&self, ty: Id) -> Option<(StorageClass, Id)> {
        let pointer = self.definition(ty).filter(|pointer| pointer.op == Op::TypePointer)?;
        Some((StorageClass::from_u32(pointer.arg(0))?, pointer.arg(1)))
    }

    /// The element of an array or a runtime array.
    pub fn element(&self, ty: Id) -> Option<Id> {
        match self.ty(ty) {
            Type::Array { element, .. } | Type::RuntimeArray { element } => Some(element),
            _ => None,
        }
    }

    /// What is left of a type when all its array dimensions are taken away.
    pub fn innermost(&self, ty: Id) -> Id {
        if self.element(ty).is_some() { self.facts_of(ty).innermost } else { ty }
    }

    #[inline]
    pub fn holds(&self, ty: Id, what: Holds) -> bool {
        self.facts_of(ty).holds & 1 << what as u16 != 0
    }

    /// The size in bytes of the largest scalar or device address in a type.
    pub fn largest_scalar(&self, ty: Id) -> u32 {
        self.facts_of(ty).largest_scalar
    }

    #[inline]
    fn facts_of(&self, ty: Id) -> Facts {
        self.index_of(ty).and_then(|index| self.facts.get(index)).copied().unwrap_or_default()
    }

    pub(super) fn collect_type_facts(&mut self) -> Result<(), Violation> {
        self.facts.reserve(self.first_function);
        for index in 0..self.len() {
            if self.spans[index].op.is_type() && self.spans[index].id != 0 {
                let facts = self.facts_from_parts(self.at(index))?;
                self.facts.resize(index, Facts::default());
                self.facts.push(facts);
            }
        }
        Ok(())
    }

    fn facts_from_parts(&self, ty: Instruction) -> Result<Facts, Violation> {
        let parts = match ty.op {
            Op::TypeStruct => ty.args,
            Op::TypeVector | Op::TypeMatrix | Op::TypeArray | Op::TypeRuntimeArray => &ty.args[..1],
            _ => &[],
        };
        let mut facts = self.own_facts(ty.id);
        for &part in parts {
            let inner = match self.definition(part) {
                Some(earlier) if earlier.index < ty.index => self.facts_of(part),
                Some(later) if later.op == Op::TypePointer => self.own_facts(part),
                Some(later) if later.op == Op::TypeUntypedPointerKHR => continue,
                None if self.newer_than_grammar.is_some() => continue,
                _ => return Err(ty.violation(Rule::IdDefinition, format!("%{part} is not defined before this use"))),
            };
            facts.innermost = self.innermost(part);
            facts.holds |= inner.holds;
            facts.depth = facts.depth.max(inner.depth + 1);
            facts.largest_scalar = facts.largest_scalar.max(inner.largest_scalar);
        }
        if facts.depth > MAX_DEPTH {
            return Err(ty.violation(Rule::Limit, format!("types exceed the nesting limit of {MAX_DEPTH}")));
        }
        Ok(facts)
    }

    /// The facts of a type, leaving out its parts.
    fn own_facts(&self, id: Id) -> Facts {
        let ty = self.ty(id);
        let what = match ty {
            Type::Bool => Some(Holds::Bool),
            Type::Int { width: 8, .. } => Some(Holds::Int8),
            Type::Int { width: 16, .. } => Some(Holds::Int16),
            Type::Float { width: 16 } => Some(Holds::Float16),
            Type::Matrix { .. } => Some(Holds::Matrix),
            Type::RuntimeArray { .. } => Some(Holds::RuntimeArray),
            Type::Image(_) | Type::Sampler | Type::SampledImage { .. } => Some(Holds::Handle),
            Type::Struct(_) if self.is_block(id) => Some(Holds::Block),
            Type::Pointer { class: StorageClass::PhysicalStorageBuffer, .. } => Some(Holds::DevicePointer),
            Type::Pointer { class: StorageClass::StorageBuffer, .. } => Some(Holds::StorageBufferPointer),
            Type::Pointer { class: StorageClass::Workgroup, .. } => Some(Holds::WorkgroupPointer),
            Type::Pointer { .. } => Some(Holds::FixedPointer),
            _ => None,
        };
        let aggregate = matches!(ty, Type::Struct(_) | Type::Array { .. } | Type::RuntimeArray { .. });
        let places = |kind| {
            use Decoration::{ArrayStride, Block, BufferBlock, ColMajor, MatrixStride, Offset, RowMajor};
            matches!(kind, Block | BufferBlock | Offset | ArrayStride | MatrixStride | RowMajor | ColMajor)
        };
        let laid_out = aggregate && self.decorations(id).iter().any(|each| places(each.kind));
        let all = [what, laid_out.then_some(Holds::Layout), (!aggregate).then_some(Holds::Data)];
        let largest_scalar = match ty {
            Type::Int { width, .. } | Type::Float { width } => width / 8,
            Type::Pointer { .. } => 8,
            _ => 0,
        };
        Facts {
            holds: all.into_iter().flatten().map(|what| 1 << what as u16).sum(),
            largest_scalar,
            ..Facts::default()
        }
    }
}

fn image(definition: &Instruction) -> Option<Image> {
    Some(Image {
        texel: definition.arg(0),
        dim: Dim::from_u32(definition.arg(1))?,
        arrayed: definition.arg(3) != 0,
        multisampled: definition.arg(4) != 0,
        sampled: definition.arg(5),
        format: ImageFormat::from_u32(definition.arg(6))?,
    })
}
