//! The layout rules themselves.

use super::{Layout, LayoutRules, Memory, Parts};
use crate::options::Options;
use crate::types::{Member, Offset, Orientation, Scalar, Shape, StructId, Type, Types};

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
    /// glslang's mixture. Vector members are packed, but a struct is as large as if they were not; and in a constant
    /// buffer the next member may use the padding at the end of a matrix or of an array of numbers.
    is_glslang: bool,
}

impl Rule {
    const DENSE: Rule = Rule {
        wide_vectors: false,
        packs_vectors: false,
        row_aggregates: false,
        shares_tail: false,
        is_glslang: false,
    };

    const UNPADDED: Rule = Rule { shares_tail: true, ..Rule::DENSE };

    /// That of DirectX's constant buffers.
    fn is_legacy(self) -> bool {
        self.row_aggregates && self.shares_tail
    }

    fn of(rules: LayoutRules, memory: Memory) -> Rule {
        let constant = memory == Memory::Constant;
        let strict = Rule { wide_vectors: true, row_aggregates: constant, ..Rule::DENSE };
        match rules {
            LayoutRules::DirectX | LayoutRules::SlangDirectX if constant => {
                Rule { packs_vectors: true, row_aggregates: true, ..Rule::UNPADDED }
            }
            LayoutRules::SlangDirectX | LayoutRules::SlangScalar | LayoutRules::UnpaddedScalar => Rule::UNPADDED,
            LayoutRules::Slang if memory == Memory::ByteAddress => Rule::UNPADDED,
            _ if memory == Memory::ByteAddress => Rule::DENSE,
            LayoutRules::Relaxed => Rule { packs_vectors: true, ..strict },
            LayoutRules::Glslang => Rule { packs_vectors: true, is_glslang: true, ..strict },
            LayoutRules::Gl | LayoutRules::Slang => strict,
            LayoutRules::DirectX | LayoutRules::Scalar => Rule::DENSE,
        }
    }
}

struct Packer<'a> {
    types: &'a Types,
    rule: Rule,
    /// Where it is not `rule`, the rule that places the members of structs and gives their size. DXC reads the arrays
    /// and matrices of a byte-address buffer densely, but finds a member where a structured buffer would have it.
    member_rule: Option<Rule>,
    /// Structs whose packed vectors would straddle a row somewhere in this buffer, and so are not packed.
    strict: Vec<StructId>,
}

/// The layout of `ty`, and its stride. As in `spirv-val`, only the first element of a buffer is held to the rule against
/// straddling, so that the layout is DXC's wherever DXC's module is accepted.
pub(super) fn lay_out(types: &Types, ty: Type, memory: Memory, options: &Options) -> (Layout, u32) {
    let orientation = match memory {
        Memory::ByteAddress if options.legacy_buffer_matrix_order => Orientation::RowMajor,
        Memory::ByteAddress => Orientation::ColumnMajor,
        _ => options.orientation,
    };
    let has_member_rule =
        memory == Memory::ByteAddress && matches!(options.layout, LayoutRules::Relaxed | LayoutRules::Gl);
    let member_rule = has_member_rule.then(|| Rule::of(options.layout, Memory::Storage));
    let mut packer = Packer { types, rule: Rule::of(options.layout, memory), member_rule, strict: Vec::new() };
    // glslang keeps to plain std140 in the block that gathers the loose uniform variables.
    if let (true, Type::Struct(id)) = (packer.rule.is_glslang, ty) {
        packer.strict.extend((types[id].name == "$Globals").then_some(id));
    }
    loop {
        let layout = packer.layout(ty, orientation);
        let stride = layout.size.next_multiple_of(layout.alignment);
        let may_straddle = options.layout == LayoutRules::Relaxed && memory != Memory::ByteAddress;
        let found = may_straddle.then(|| packer.straddling(ty, &layout, 0)).flatten();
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
            Type::Struct(id) => self.structure(id),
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
        // DirectX gives each stored vector a row of its own, even a vector of one scalar.
        if count == 1 || length == 1 && !self.rule.is_legacy() {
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

    fn under(&self, rule: Rule) -> Packer<'_> {
        Packer { types: self.types, rule, member_rule: None, strict: Vec::new() }
    }

    fn structure(&self, id: StructId) -> Layout {
        let mut layout = self.members(id);
        if self.rule.is_glslang {
            let unpacked = self.under(Rule { packs_vectors: false, is_glslang: false, ..self.rule }).members(id);
            layout.size = layout.size.max(unpacked.size);
        }
        let placed = self.member_rule.map(|rule| self.under(rule).members(id));
        if let (Some(Layout { size, parts: Parts::Struct(places), .. }), Parts::Struct(parts)) =
            (placed, &mut layout.parts)
        {
            parts.iter_mut().zip(places).for_each(|((offset, _), (place, _))| *offset = place);
            layout.size = size;
        }
        layout
    }

    /// The bytes at the end of a member that glslang lets the next one use: it takes each row to hold four scalars.
    fn glslang_tail(&self, member: &Member, layout: &Layout) -> u32 {
        let (scalar, length) = match self.types.innermost(member.ty).numeric() {
            _ if !(self.rule.is_glslang && self.rule.row_aggregates) || layout.parts == Parts::Dense => return 0,
            Some((scalar, Shape::Matrix(_, columns))) if member.orientation == Orientation::RowMajor => {
                (scalar, columns.into())
            }
            Some((scalar, Shape::Matrix(rows, _))) => (scalar, rows.into()),
            Some((scalar, shape)) => (scalar, shape.components()),
            None => return 0,
        };
        let used = scalar.bytes() * length;
        (scalar.bytes() * (4 - length)).min(used.next_multiple_of(ROW) - used)
    }

    fn members(&self, id: StructId) -> Layout {
        let packs = self.rule.packs_vectors && !self.strict.contains(&id);
        let (mut size, mut alignment, mut parts) = (0, 1, Vec::new());
        // In DirectX the members without `packoffset` follow all those with one.
        let apart = |member: &Member| match member.offset {
            Some(Offset::Packed(offset)) if self.rule.is_legacy() => Some(offset),
            _ => None,
        };
        let end_of = |member: &Member| Some(apart(member)? + self.layout(member.ty, member.orientation).size);
        let mut end = self.types[id].members.iter().filter_map(end_of).max().unwrap_or(0);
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
            let offset = member.offset.map_or(offset, Offset::bytes);
            if apart(member).is_none() {
                end = offset + layout.size - if packs { self.glslang_tail(member, &layout) } else { 0 };
            }
            size = size.max(offset + layout.size);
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
