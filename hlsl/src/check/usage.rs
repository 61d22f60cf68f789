//! The features that a type or a place implies.

use super::Checker;
use crate::features::Feature;
use crate::program::{Place, PlaceKind};
use crate::stage::Stage;
use crate::types::{Dimension, Orientation, Resource, Scalar, Shape, Space, Type};

/// What a type holds, at any depth. Pointers and resources are not followed.
#[derive(Clone, Copy, Default)]
pub(super) struct Contents {
    pub numbers: bool,
    pub bools: bool,
    pub matrices: bool,
    pub int_matrices: bool,
    /// Some of those are column-major.
    pub column_int_matrices: bool,
    pub resources: bool,
    pub logical_pointers: bool,
    /// Device pointers and spelled types that have a size.
    pub addresses: bool,
    pub opaque: bool,
    /// Arrays whose elements take no room.
    pub hollow_arrays: bool,
}

impl Contents {
    pub fn union(self, other: Contents) -> Contents {
        Contents {
            numbers: self.numbers || other.numbers,
            bools: self.bools || other.bools,
            matrices: self.matrices || other.matrices,
            int_matrices: self.int_matrices || other.int_matrices,
            column_int_matrices: self.column_int_matrices || other.column_int_matrices,
            resources: self.resources || other.resources,
            logical_pointers: self.logical_pointers || other.logical_pointers,
            addresses: self.addresses || other.addresses,
            opaque: self.opaque || other.opaque,
            hollow_arrays: self.hollow_arrays || other.hollow_arrays,
        }
    }

    /// Whether it can lie in a buffer.
    pub fn has_layout(self) -> bool {
        !(self.resources || self.logical_pointers || self.opaque)
    }

    pub fn is_numeric(self) -> bool {
        self.has_layout() && !self.addresses
    }
}

impl Checker<'_> {
    pub(super) fn contents(&self, ty: Type) -> Contents {
        self.oriented_contents(ty, self.options.orientation)
    }

    /// `orientation` is that of matrices outside structs.
    pub(super) fn oriented_contents(&self, ty: Type, orientation: Orientation) -> Contents {
        let none = Contents::default();
        match self.types.innermost(ty) {
            Type::Numeric(scalar, shape) => {
                let matrices = matches!(shape, Shape::Matrix(..));
                let (bools, int_matrices) = (scalar == Scalar::Bool, matrices && !scalar.is_float());
                let column_int_matrices = int_matrices && orientation == Orientation::ColumnMajor;
                Contents { numbers: true, bools, matrices, int_matrices, column_int_matrices, ..none }
            }
            Type::Enum(..) => Contents { numbers: true, ..none },
            Type::Struct(id) => {
                let own = self.declarations.structs[id.index()].contents;
                let hollow_arrays = matches!(ty, Type::Array(..)) && own.is_numeric() && !own.numbers;
                own.union(Contents { hollow_arrays, ..none })
            }
            Type::Resource(Resource::Object { class, .. }) if class.binding.is_none() => {
                Contents { opaque: true, ..none }
            }
            Type::Resource(_) => Contents { resources: true, ..none },
            Type::Pointer(..) => Contents { logical_pointers: true, ..none },
            Type::DevicePointer(..) => Contents { addresses: true, ..none },
            Type::Spirv(id) if self.types.spirv[id].storage.is_some() => Contents { addresses: true, ..none },
            Type::Spirv(_) | Type::Void | Type::Array(..) => Contents { opaque: true, ..none },
        }
    }

    /// For a type that is named or computed. The types inside it have been noted already.
    pub(super) fn note_type(&mut self, ty: Type) {
        match ty {
            Type::Numeric(scalar, shape) => self.note_numeric(scalar, shape),
            Type::Array(element, _) => {
                self.uses(Feature::Array);
                self.uses_if(matches!(self.types[element], Type::Array(..)), Feature::NestedArray);
            }
            Type::Resource(Resource::Constant(_)) => self.uses(Feature::ConstantBuffer),
            Type::Resource(Resource::Structured { element, writable }) => {
                self.uses_if(!writable, Feature::StructuredBuffer);
                self.uses_if(
                    matches!(self.types.innermost(self.types[element]), Type::Struct(_)),
                    Feature::BufferStruct,
                );
            }
            Type::Resource(Resource::ByteAddress { .. }) => self.uses(Feature::ByteAddress),
            Type::Resource(Resource::Image(image)) => {
                self.uses(if image.dimension == Dimension::Buffer { Feature::TypedBuffer } else { Feature::Texture });
            }
            _ => {}
        }
    }

    fn note_numeric(&mut self, scalar: Scalar, shape: Shape) {
        match scalar {
            Scalar::I16 | Scalar::U16 => self.uses(Feature::Int16),
            Scalar::I64 | Scalar::U64 => self.uses(Feature::Int64),
            Scalar::F16 => self.uses(Feature::Float16),
            Scalar::F32 => self.uses(Feature::Float),
            Scalar::F64 => self.uses(Feature::Float64),
            Scalar::Bool | Scalar::I32 | Scalar::U32 => {}
        }
        match shape {
            Shape::Scalar => {}
            Shape::Vector(length) => {
                self.uses(Feature::Vector);
                self.uses_if(length == 1, Feature::ThinShape);
            }
            Shape::Matrix(rows, columns) => {
                self.uses(Feature::Matrix);
                self.uses_if(rows == 1 || columns == 1, Feature::ThinShape);
                self.uses_if(scalar.is_integer(), Feature::IntMatrix);
                self.uses_if(scalar == Scalar::Bool, Feature::BoolMatrix);
            }
        }
    }

    /// For the type of any variable, member or parameter.
    pub(super) fn note_stored(&mut self, ty: Type) {
        self.uses_if(matches!(self.types.innermost(ty), Type::Numeric(Scalar::Bool, _)), Feature::Bool);
    }

    /// For the type of a local or a static.
    pub(super) fn note_variable(&mut self, ty: Type) {
        let contents = self.contents(ty);
        self.note_stored(ty);
        self.note_held(ty);
        self.uses_if(contents.resources, Feature::ResourceVariable);
        self.uses_if(contents.logical_pointers, Feature::PointerVariable);
    }

    /// For what a thread holds for itself: a local, a static, a parameter or a copy.
    pub(super) fn note_held(&mut self, ty: Type) {
        const SHORT: u32 = 32;
        // Other stages are given arrays of vertices, whatever their size.
        let is_long = matches!(ty, Type::Array(..)) && self.extent(ty).scalars > SHORT;
        self.uses_if(is_long && Stage::RUN.contains(&self.options.stage), Feature::LongArray);
    }

    pub(super) fn note_laid_out(&mut self, ty: Type) {
        let contents = self.contents(ty);
        self.uses_if(contents.bools, Feature::BufferBool);
        self.uses_if(contents.matrices, Feature::BufferMatrix);
        self.uses_if(contents.int_matrices, Feature::BufferIntMatrix);
    }

    /// For a value that is picked from several at run time.
    pub(super) fn note_choice(&mut self, ty: Type) {
        let contents = self.contents(ty);
        self.uses_if(contents.resources, Feature::ResourceChoice);
        self.uses_if(contents.logical_pointers, Feature::PointerChoice);
    }

    /// For the type that an operator computes in.
    pub(super) fn note_operator(&mut self, ty: Type) {
        self.uses_if(matches!(ty, Type::Numeric(_, Shape::Matrix(..))), Feature::MatrixOperator);
    }

    /// For a place that is loaded or stored whole.
    pub(super) fn note_copy(&mut self, ty: Type) {
        self.uses_if(matches!(ty, Type::Array(..) | Type::Struct(_)), Feature::AggregateCopy);
        self.note_held(ty);
    }

    pub(super) fn note_store(&mut self, place: &Place) {
        self.note_copy(place.ty);
        self.body.effects += 1;
        let root = &place.root().kind;
        // A pointer leads to another function's variable only if it was passed in.
        let is_given_pointers =
            || self.body.locals.values().take(self.body.parameters).any(|it| self.contents(it.ty).logical_pointers);
        let is_own = matches!(root, PlaceKind::Local(_) | PlaceKind::This)
            || place.space == Space::Function && !is_given_pointers();
        self.body.facts.has_effects |= !is_own;
        self.body.facts.writes_object |= matches!(root, PlaceKind::This);
        self.uses_if(matches!(root, PlaceKind::This), Feature::MutatingMethod);
        self.uses_if(place.steps().any(|step| matches!(step.kind, PlaceKind::Swizzle(..))), Feature::SwizzleStore);
        self.uses_if(matches!(root, PlaceKind::Texel { .. }) && place.steps().count() > 1, Feature::TexelPart);
        let declared_at = match root {
            PlaceKind::Local(local) => self.body.declared_at.get(local).copied().unwrap_or(0),
            _ => 0,
        };
        if self.body.branches > declared_at {
            self.note_choice(place.ty);
        }
    }
}
