//! The layout rules themselves.

use super::{Layout, LayoutRules, Memory, Parts};
use crate::options::Options;
use crate::types::{Orientation, Scalar, Shape, StructId, Type, Types};

/// The size of a constant register, which a vector may not straddle.
const ROW: u32 = 16;

#[derive(Clone, Copy)]
struct Rule {
    /// Vectors align to two or four elements.
    wide_vectors: bool,
    /// A vector member aligns to its element, unless it would then straddle a row.
    packs_vectors: bool,
    /// Arrays, matrices and structs start on a row.
    row_aggregates: bool,
    /// The next member may use the padding at the end of an aggregate.
    shares_tail: bool,
}

impl Rule {
    fn of(rules: LayoutRules, memory: Memory) -> Rule {
        let constant = memory == Memory::Constant;
        let dense = Rule { wide_vectors: false, packs_vectors: false, row_aggregates: false, shares_tail: false };
        match rules {
            _ if memory == Memory::ByteAddress => dense,
            LayoutRules::Relaxed => Rule { wide_vectors: true, packs_vectors: true, row_aggregates: constant, ..dense },
            LayoutRules::Gl => Rule { wide_vectors: true, row_aggregates: constant, ..dense },
            LayoutRules::DirectX if constant => {
                Rule { packs_vectors: true, row_aggregates: true, shares_tail: true, ..dense }
            }
            LayoutRules::DirectX | LayoutRules::Scalar => dense,
        }
    }
}

struct Packer<'a> {
    types: &'a Types,
    rule: Rule,
    /// Structs whose packed vectors would straddle a row somewhere in this buffer, and so are not packed.
    strict: Vec<StructId>,
}

/// The layout of `ty`, and its stride. With `repeats` it is an element of a buffer, and must be valid at every index.
pub(super) fn lay_out(types: &Types, ty: Type, memory: Memory, options: &Options, repeats: bool) -> (Layout, u32) {
    let orientation = match memory {
        Memory::ByteAddress if options.legacy_buffer_matrix_order => Orientation::RowMajor,
        Memory::ByteAddress => Orientation::ColumnMajor,
        _ => options.orientation,
    };
    let mut packer = Packer { types, rule: Rule::of(options.layout, memory), strict: Vec::new() };
    loop {
        let layout = packer.layout(ty, orientation);
        let stride = layout.size.next_multiple_of(layout.alignment);
        let may_straddle = packer.rule.wide_vectors && packer.rule.packs_vectors;
        let copies = if repeats { ROW } else { 1 };
        let found = may_straddle.then(|| packer.straddling_in_array(ty, &layout, 0, stride, copies)).flatten();
        match found {
            Some(id) => packer.strict.push(id),
            None => return (layout, stride),
        }
    }
}

/// A type that is no aggregate, as the scalars that store it.
pub(super) fn dense_scalars(types: &Types, ty: Type) -> (Scalar, Shape) {
    match ty {
        Type::Spirv(id) if types.spirv[id].storage.is_some_and(|(size, _)| size <= 4) => (Scalar::U32, Shape::Scalar),
        _ => ty.numeric().unwrap_or((Scalar::U64, Shape::Scalar)),
    }
}

fn straddles(offset: u32, size: u32) -> bool {
    if size <= ROW { offset % ROW + size > ROW } else { !offset.is_multiple_of(ROW) }
}

impl Packer<'_> {
    fn layout(&self, ty: Type, orientation: Orientation) -> Layout {
        match ty {
            Type::Array(element, length) => {
                let element = self.layout(self.types[element], orientation);
                let (size, alignment, stride) = self.repeated(&element, length);
                Layout { size, alignment, parts: Parts::Array { element: Box::new(element), stride } }
            }
            Type::Struct(id) => self.members(id),
            Type::Numeric(scalar, Shape::Matrix(rows, columns)) => self.matrix(scalar, rows, columns, orientation),
            Type::Spirv(id) => {
                let (size, alignment) = self.types.spirv[id].storage.unwrap_or((0, 1));
                Layout { size, alignment, parts: Parts::Dense }
            }
            _ => {
                let (scalar, shape) = dense_scalars(self.types, ty);
                self.vector(scalar, shape.components())
            }
        }
    }

    fn vector(&self, scalar: Scalar, length: u32) -> Layout {
        let elements = if self.rule.wide_vectors { length.next_power_of_two() } else { 1 };
        Layout { size: scalar.bytes() * length, alignment: scalar.bytes() * elements, parts: Parts::Dense }
    }

    fn matrix(&self, scalar: Scalar, rows: u8, columns: u8, orientation: Orientation) -> Layout {
        let (count, length) = if orientation == Orientation::RowMajor { (rows, columns) } else { (columns, rows) };
        if count == 1 || length == 1 {
            return self.vector(scalar, (count * length).into());
        }
        let (size, alignment, stride) = self.repeated(&self.vector(scalar, length.into()), count.into());
        Layout { size, alignment, parts: Parts::Matrix { orientation, stride } }
    }

    /// The size, alignment and stride of `count` elements.
    fn repeated(&self, element: &Layout, count: u32) -> (u32, u32, u32) {
        let alignment = self.aggregate_alignment(element.alignment);
        let stride = element.size.next_multiple_of(alignment);
        let last = if self.rule.shares_tail { element.size } else { stride };
        (stride * (count - 1) + last, alignment, stride)
    }

    fn aggregate_alignment(&self, alignment: u32) -> u32 {
        if self.rule.row_aggregates { alignment.max(ROW) } else { alignment }
    }

    fn members(&self, id: StructId) -> Layout {
        let packs = self.rule.packs_vectors && !self.strict.contains(&id);
        let (mut end, mut size, mut alignment, mut parts) = (0u32, 0, 1, Vec::new());
        for member in &self.types[id].members {
            let layout = self.layout(member.ty, member.orientation);
            let mut offset = end.next_multiple_of(layout.alignment);
            if let (true, Parts::Dense, Some((scalar, _))) = (packs, &layout.parts, member.ty.numeric()) {
                if scalar.bytes() <= 4 {
                    offset = end.next_multiple_of(scalar.bytes());
                }
                if straddles(offset, layout.size) {
                    offset = offset.next_multiple_of(ROW);
                }
            }
            let offset = member.offset.unwrap_or(offset);
            end = offset + layout.size;
            size = size.max(end);
            alignment = alignment.max(layout.alignment);
            parts.push((offset, layout));
        }
        let alignment = self.aggregate_alignment(alignment);
        let size = if self.rule.shares_tail { size } else { size.next_multiple_of(alignment) };
        Layout { size, alignment, parts: Parts::Struct(parts) }
    }

    /// Offsets repeat modulo a row, so a row's worth of elements shows every case.
    fn straddling_in_array(&self, ty: Type, layout: &Layout, start: u32, stride: u32, count: u32) -> Option<StructId> {
        let period = ROW >> stride.trailing_zeros().min(ROW.trailing_zeros());
        (0..count.min(period)).find_map(|index| self.straddling(ty, layout, (start + index * (stride % ROW)) % ROW))
    }

    /// A struct inside `ty`, not yet strict, with a vector that straddles a row when `ty` lies at `start`.
    fn straddling(&self, ty: Type, layout: &Layout, start: u32) -> Option<StructId> {
        match (&layout.parts, ty) {
            (Parts::Array { element, stride }, Type::Array(inner, length)) => {
                self.straddling_in_array(self.types[inner], element, start, *stride, length)
            }
            (Parts::Struct(parts), Type::Struct(id)) => {
                parts.iter().zip(&self.types[id].members).find_map(|((offset, part), member)| match part.parts {
                    Parts::Dense => (straddles(start + offset, part.size) && !self.strict.contains(&id)).then_some(id),
                    _ => self.straddling(member.ty, part, start + offset),
                })
            }
            _ => None,
        }
    }
}
