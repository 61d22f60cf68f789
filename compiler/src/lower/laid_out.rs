//! The laid-out forms of types, for buffers and device memory.

use std::collections::hash_map::Entry;

use hlslsmith_hlsl::layout::{Layout, Memory, Parts};
use hlslsmith_hlsl::types::{Orientation, Scalar, Shape, StructId, Type, TypeId};

use super::Lowerer;
use crate::ir::{Elements, Member, Struct, Ty, TyId};

/// The type that holds a scalar in a buffer.
fn stored(scalar: Scalar) -> Scalar {
    if scalar == Scalar::Bool { Scalar::U32 } else { scalar }
}

impl Lowerer<'_> {
    /// `ty` with the offsets and strides of `layout`, as a member at offset 0. Something else starts after `room` bytes.
    pub(super) fn laid_out(&mut self, ty: Type, layout: &Layout, room: u32) -> Member {
        let mut matrix = None;
        let laid_out = match (ty, &layout.parts) {
            // An array of empty structs has no stride, which SPIR-V does not allow.
            (_, Parts::Array { stride: 0, .. }) => self.module.types.intern(Ty::Struct(Struct::new(None, Vec::new()))),
            (Type::Array(inner, length), Parts::Array { element, stride }) => {
                let element =
                    self.laid_out(self.program.types[inner], element, room.saturating_sub(stride * (length - 1)));
                matrix = element.matrix;
                self.module.types.array(element.ty, Some(length), Some(*stride))
            }
            (Type::Struct(id), Parts::Struct(parts)) => self.laid_out_struct(id, parts, room),
            (Type::Numeric(scalar, Shape::Matrix(rows, columns)), &Parts::Matrix { orientation, stride }) => {
                // SPIR-V takes the last row to be a whole stride long, but DirectX lets the next member share it.
                let is_crowded = orientation == Orientation::RowMajor && stride * u32::from(rows) > room;
                let (count, lanes, elements) = match orientation {
                    _ if rows == 1 || columns == 1 => (rows * columns, 1, Elements::Split),
                    _ if scalar.is_float() && !is_crowded => {
                        return Member { ty: self.plain(ty), offset: Some(0), matrix: Some((orientation, stride)) };
                    }
                    Orientation::RowMajor if scalar.is_float() => (rows, columns, Elements::Split),
                    Orientation::RowMajor => (rows, columns, Elements::Alike),
                    Orientation::ColumnMajor => (columns, rows, Elements::Transposed),
                };
                let element = self.module.types.lanes(stored(scalar), lanes);
                self.module.types.intern(Ty::Array {
                    element,
                    length: Some(count.into()),
                    stride: Some(stride),
                    elements,
                })
            }
            (Type::Numeric(scalar, shape), _) => self.numeric(stored(scalar), shape),
            _ => self.plain(ty),
        };
        Member { ty: laid_out, offset: Some(0), matrix }
    }

    fn laid_out_struct(&mut self, id: StructId, parts: &[(u32, Layout)], room: u32) -> TyId {
        // Explicit offsets need not ascend.
        let mut starts: Vec<u32> = parts.iter().map(|&(offset, _)| offset).collect();
        starts.sort_unstable();
        let members = self.program.types[id].members.iter().zip(parts).map(|(member, &(offset, ref part))| {
            let end = starts.get(starts.partition_point(|&start| start <= offset)).copied().unwrap_or(room);
            Member { offset: Some(offset), ..self.laid_out(member.ty, part, end.saturating_sub(offset)) }
        });
        let form = Struct::new(Some(id), members.collect());
        self.module.types.intern(Ty::Struct(form))
    }

    /// No physical pointer may point to such a type: without a member to state the matrices' layout, validators
    /// assume one, and refuse the array's stride.
    pub(super) fn is_matrix_array(&self, ty: TyId) -> bool {
        let types = &self.module.types;
        matches!((&types[ty], types.innermost(ty)), (Ty::Array { .. }, Ty::Matrix { .. }))
    }

    pub(super) fn laid_out_in(&mut self, ty: Type, memory: Memory) -> Member {
        if let Some(&known) = self.laid_out_types.get(&(ty, memory)) {
            return known;
        }
        let form = self.laid_out(ty, &Layout::of(&self.program.types, ty, memory, &self.program.options), u32::MAX);
        self.laid_out_types.insert((ty, memory), form);
        form
    }

    pub(super) fn wrapper(&mut self, member: Member, is_block: bool, is_read_only: bool) -> TyId {
        self.module.types.intern(Ty::Struct(Struct { source: None, members: vec![member], is_block, is_read_only }))
    }

    /// The type of a constant buffer or of push constants.
    pub(super) fn block_type(&mut self, ty: Type, memory: Memory) -> TyId {
        let contents = self.laid_out_in(ty, memory);
        match &self.module.types[contents.ty] {
            Ty::Struct(form) => self.module.types.intern(Ty::Struct(Struct { is_block: true, ..form.clone() })),
            _ => self.wrapper(contents, true, false),
        }
    }

    pub(super) fn address_type(&mut self, target: TypeId) -> TyId {
        let address = self.module.types.intern(Ty::Address(target));
        // The entry is made first, which ends the recursion through a struct that points to itself.
        if let Entry::Vacant(entry) = self.module.types.targets.entry(target) {
            entry.insert(address);
            self.unresolved_targets.push(target);
        }
        address
    }

    /// Lays out what the addresses met so far point to. That may bring up more of them, but needs no deep recursion.
    pub(super) fn resolve_addresses(&mut self) {
        while let Some(target) = self.unresolved_targets.pop() {
            let contents = self.laid_out_in(self.program.types[target], Memory::Storage);
            // Only a member can state a matrix's stride, and only a pointer to a struct can be declared ahead.
            let may_refer_back = matches!(self.module.types[contents.ty], Ty::Array { .. })
                && matches!(self.module.types.innermost(contents.ty), Ty::Struct(_) | Ty::Address(_));
            let wraps = contents.matrix.is_some() || may_refer_back;
            let ty = if wraps { self.wrapper(contents, false, false) } else { contents.ty };
            self.module.types.targets.insert(target, ty);
        }
    }

    /// What a device pointer to `target` points to.
    pub(super) fn address_target(&mut self, target: TypeId) -> TyId {
        self.address_type(target);
        self.resolve_addresses();
        self.module.types.targets[&target]
    }
}
