//! Where the scalars of an explicitly laid-out type lie.

use rspirv::spirv::{Decoration, StorageClass};

use super::{Holds, Id, Module, Type};
use crate::Scalar;

/// How the matrices under a struct member are stored. It also places the components of a column taken from one.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct MatrixLayout {
    /// 0 where none is stated.
    pub stride: u32,
    pub row_major: bool,
}

impl MatrixLayout {
    /// The bytes from one column to the next.
    pub fn column_step(self, scalar_size: u32) -> u32 {
        if self.row_major { scalar_size } else { self.stride }
    }

    /// The bytes from one component of a vector to the next.
    pub fn component_step(self, scalar_size: u32) -> u32 {
        if self.row_major { self.stride } else { scalar_size }
    }
}

/// Why a walk over a type ended early.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stop {
    TooLarge,
    /// The type has no place in a buffer, for the reason given.
    Unplaced(&'static str),
}

struct Walk<'a> {
    module: &'a Module,
    length_of: &'a dyn Fn(Id) -> Option<u64>,
    scalars: &'a mut Vec<Scalar>,
    most: usize,
}

impl Module {
    pub fn matrix_layout(&self, parent: Id, member: usize, member_type: Id) -> MatrixLayout {
        // Compilers decorate some members that are no matrices, which must not spread a vector.
        if !self.holds(member_type, Holds::Matrix) {
            return MatrixLayout::default();
        }
        MatrixLayout {
            stride: self.member_decoration(parent, member, Decoration::MatrixStride).unwrap_or(0),
            row_major: self.member_decoration(parent, member, Decoration::RowMajor).is_some(),
        }
    }

    /// Appends up to `most` scalars of a type, in the order of its value. A runtime array gives its first element.
    pub fn place_scalars(
        &self,
        (ty, matrix): (Id, MatrixLayout),
        length_of: &dyn Fn(Id) -> Option<u64>,
        most: usize,
        scalars: &mut Vec<Scalar>,
    ) -> Result<(), Stop> {
        Walk { module: self, length_of, most: scalars.len() + most, scalars }.visit(ty, matrix, 0)
    }
}

impl Walk<'_> {
    fn visit(&mut self, ty: Id, matrix: MatrixLayout, offset: u64) -> Result<(), Stop> {
        let module = self.module;
        module.visit().ok_or(Stop::TooLarge)?;
        let size = module.largest_scalar(ty);
        let array_stride = || module.decoration(ty, Decoration::ArrayStride);
        let (element, count, step) = match module.ty(ty) {
            Type::Struct(_) | Type::Array { .. } if !module.holds(ty, Holds::Data) => return Ok(()),
            Type::Int { .. }
            | Type::Float { .. }
            | Type::Pointer { class: StorageClass::PhysicalStorageBuffer, .. } => {
                return self.scalar(offset, size);
            }
            Type::Struct(members) => {
                return members.iter().enumerate().try_for_each(|(index, &member)| {
                    let start = module.member_decoration(ty, index, Decoration::Offset);
                    let start = start.ok_or(Stop::Unplaced("a member without Offset"))?;
                    self.visit(member, module.matrix_layout(ty, index, member), offset + u64::from(start))
                });
            }
            Type::Vector { component, count } => (component, count.into(), matrix.component_step(size)),
            Type::Matrix { .. } if matrix.stride == 0 => return Err(Stop::Unplaced("a matrix without MatrixStride")),
            Type::Matrix { column, count } => (column, count.into(), matrix.column_step(size)),
            Type::Array { element, length } => {
                let count = (self.length_of)(length).ok_or(Stop::Unplaced("an array of unknown length"))?;
                (element, count, array_stride().ok_or(Stop::Unplaced("an array without ArrayStride"))?)
            }
            Type::RuntimeArray { element } => (element, 1, 0),
            _ => return Err(Stop::Unplaced("a type without a size")),
        };
        (0..count).try_for_each(|index| self.visit(element, matrix, offset + index * u64::from(step)))
    }

    fn scalar(&mut self, offset: u64, size: u32) -> Result<(), Stop> {
        if !matches!(size, 1 | 2 | 4 | 8) {
            return Err(Stop::Unplaced("a scalar of an unusual width"));
        }
        let offset = u32::try_from(offset).ok().filter(|_| self.scalars.len() < self.most).ok_or(Stop::TooLarge)?;
        self.scalars.push(Scalar { offset, size });
        Ok(())
    }
}
