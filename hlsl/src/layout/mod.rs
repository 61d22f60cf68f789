//! Where the scalars of a type lie in a buffer.
//!
//! The compiler and the packer share these rules, so the harness's tests hold them to offsets recorded from real compilers.

mod rule;

use crate::options::Options;
use crate::types::{Orientation, Scalar, Shape, Type, Types};

/// A family of layout rules, one for each kind of [`Memory`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum LayoutRules {
    /// DXC's default: std140 and std430, with vectors aligned to their elements.
    #[default]
    Relaxed,
    /// Strict std140 and std430.
    Gl,
    DirectX,
    Scalar,
    /// glslang's own, which no flag selects.
    Glslang,
    /// Slang's default, which no flag selects: strict std140 and std430, and dense byte-address buffers.
    Slang,
    /// Slang's under the flags for DirectX's layout and for the scalar one. As in its byte-address buffers, a struct
    /// has no padding at its end.
    SlangDirectX,
    SlangScalar,
    /// DXC's scalar layout before 1.9.2602, in which a struct has no padding at its end.
    UnpaddedScalar,
}

impl LayoutRules {
    /// The flag that asks a compiler for these rules, if one does.
    pub fn flag(self) -> Option<&'static str> {
        match self {
            Self::Gl => Some("-fvk-use-gl-layout"),
            Self::DirectX | Self::SlangDirectX => Some("-fvk-use-dx-layout"),
            Self::Scalar | Self::SlangScalar | Self::UnpaddedScalar => Some("-fvk-use-scalar-layout"),
            Self::Relaxed | Self::Glslang | Self::Slang => None,
        }
    }

    /// The memory whose rule push constants follow.
    pub fn of_push_constants(self) -> Memory {
        if self == Self::SlangDirectX { Memory::Constant } else { Memory::Storage }
    }

    /// Whether a device needs `scalarBlockLayout` for some buffers under these rules.
    pub fn needs_scalar_block_layout(self) -> bool {
        !matches!(self, Self::Relaxed | Self::Gl | Self::Slang)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Memory {
    Constant,
    /// Structured buffers, device memory and, under most rules, push constants.
    Storage,
    /// What templated loads and stores of byte-address buffers see.
    ByteAddress,
}

/// The layout of one type, shaped like it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Layout {
    pub size: u32,
    pub alignment: u32,
    pub parts: Parts,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Parts {
    /// Scalars side by side: a scalar, a vector, an address, or a matrix with one row or one column. In a DirectX
    /// constant buffer, such a matrix that stores several vectors of one scalar is a [`Parts::Matrix`].
    Dense,
    /// `stride` separates the rows of a row-major matrix, and the columns of a column-major one.
    Matrix {
        orientation: Orientation,
        stride: u32,
    },
    Array {
        element: Box<Layout>,
        stride: u32,
    },
    /// The offset and layout of each member.
    Struct(Vec<(u32, Layout)>),
}

/// One stored scalar. A device pointer is a `uint64_t`; bit-fields are their word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    pub offset: u32,
    pub scalar: Scalar,
}

impl Layout {
    /// The layout of a constant buffer's struct, of push constants, or of what an address or an offset points to.
    pub fn of(types: &Types, ty: Type, memory: Memory, options: &Options) -> Layout {
        rule::lay_out(types, ty, memory, options).0
    }

    /// The layout of a structured buffer's element, and the stride between elements.
    pub fn of_element(types: &Types, element: Type, options: &Options) -> (Layout, u32) {
        rule::lay_out(types, element, Memory::Storage, options)
    }

    /// The stored scalars of `ty`, which this is the layout of, in declaration order and matrices row by row.
    pub fn slots(&self, types: &Types, ty: Type) -> Vec<Slot> {
        let mut slots = Vec::new();
        self.collect(types, ty, 0, &mut slots);
        slots
    }

    fn collect(&self, types: &Types, ty: Type, start: u32, slots: &mut Vec<Slot>) {
        match (&self.parts, ty) {
            (Parts::Array { element, stride }, Type::Array(inner, length)) => {
                (0..length).for_each(|index| element.collect(types, types[inner], start + index * stride, slots));
            }
            (Parts::Struct(parts), Type::Struct(id)) => {
                for ((offset, layout), member) in parts.iter().zip(&types[id].members) {
                    layout.collect(types, member.ty, start + offset, slots);
                }
            }
            (&Parts::Matrix { orientation, stride }, Type::Numeric(scalar, Shape::Matrix(rows, columns))) => {
                let (row_step, column_step) = match orientation {
                    Orientation::RowMajor => (stride, scalar.bytes()),
                    Orientation::ColumnMajor => (scalar.bytes(), stride),
                };
                for row in 0..u32::from(rows) {
                    let at = |column| Slot { offset: start + row * row_step + column * column_step, scalar };
                    slots.extend((0..u32::from(columns)).map(at));
                }
            }
            _ => {
                let (scalar, shape) = rule::dense_scalars(types, ty);
                slots.extend(
                    (0..shape.components()).map(|index| Slot { offset: start + index * scalar.bytes(), scalar }),
                );
            }
        }
    }
}
