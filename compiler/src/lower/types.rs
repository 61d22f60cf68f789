//! HLSL types as SPIR-V types.
//!
//! Each has a *plain* form, for values and for memory without a layout, and a *laid-out* form for each layout that it
//! is given. SPIR-V has no one-component vectors and only matrices of floats, so thin shapes become scalars or vectors
//! and other matrices become arrays of vectors.

use hlslsmith_hlsl::diagnostic::Code;
use hlslsmith_hlsl::layout::{Layout, Memory, Parts};
use hlslsmith_hlsl::types::{Orientation, Scalar, Shape, SpirvType, Type, TypeId, TypeOperand};
use rspirv::spirv::Op;

use super::Lowerer;
use crate::ir::{Member, Operand, Struct, Ty, TyId};

/// The rows and columns of a matrix that has several of each.
pub(super) fn full_matrix(shape: Shape) -> Option<(u8, u8)> {
    match shape {
        Shape::Matrix(rows @ 2.., columns @ 2..) => Some((rows, columns)),
        _ => None,
    }
}

/// The type that holds a scalar in a buffer or an image.
pub(super) fn stored(scalar: Scalar) -> Scalar {
    if scalar == Scalar::Bool { Scalar::U32 } else { scalar }
}

impl Lowerer<'_> {
    pub(super) fn plain(&mut self, ty: Type) -> TyId {
        if let Some(&known) = self.plain_types.get(&ty) {
            return known;
        }
        let types = &self.program.types;
        let plain = match ty {
            Type::Void => self.module.types.intern(Ty::Void),
            Type::Numeric(scalar, shape) => self.numeric(scalar, shape),
            Type::Enum(_, scalar) => self.numeric(scalar, Shape::Scalar),
            Type::Array(element, length) => {
                let element = self.plain(types[element]);
                self.module.types.array(element, Some(length), None)
            }
            Type::Struct(id) => {
                let members = types[id].members.iter();
                let members = members.map(|member| Member { ty: self.plain(member.ty), offset: None, matrix: None });
                let plain =
                    Struct { source: Some(id), members: members.collect(), is_block: false, is_read_only: false };
                self.module.types.intern(Ty::Struct(plain))
            }
            Type::Resource(_) | Type::Pointer(..) => self.handle_type(ty),
            Type::DevicePointer(target, _) => self.address_type(target),
            Type::Spirv(id) => self.spelled(&types.spirv[id]),
        };
        self.plain_types.insert(ty, plain);
        plain
    }

    pub(super) fn numeric(&mut self, scalar: Scalar, shape: Shape) -> TyId {
        let types = &mut self.module.types;
        let Some((rows, columns)) = full_matrix(shape) else { return types.lanes(scalar, shape.components() as u8) };
        let row = types.lanes(scalar, columns);
        if scalar.is_float() {
            types.intern(Ty::Matrix { row, rows })
        } else {
            types.array(row, Some(rows.into()), None)
        }
    }

    /// `ty` with the offsets and strides of `layout`, as a member at offset 0.
    pub(super) fn laid_out(&mut self, ty: Type, layout: &Layout) -> Member {
        let types = &self.program.types;
        let mut matrix = None;
        let laid_out = match (ty, &layout.parts) {
            // An array of empty structs has no stride, which SPIR-V does not allow.
            (_, Parts::Array { stride: 0, .. }) => self.module.types.intern(Ty::Struct(Struct {
                source: None,
                members: Vec::new(),
                is_block: false,
                is_read_only: false,
            })),
            (Type::Array(inner, length), Parts::Array { element, stride }) => {
                let element = self.laid_out(types[inner], element);
                matrix = element.matrix;
                self.module.types.array(element.ty, Some(length), Some(*stride))
            }
            (Type::Struct(id), Parts::Struct(parts)) => {
                let members = types[id].members.iter().zip(parts);
                let members = members
                    .map(|(member, (offset, part))| Member { offset: Some(*offset), ..self.laid_out(member.ty, part) });
                let form =
                    Struct { source: Some(id), members: members.collect(), is_block: false, is_read_only: false };
                self.module.types.intern(Ty::Struct(form))
            }
            (Type::Numeric(scalar, shape), &Parts::Matrix { stride, .. }) if full_matrix(shape).is_none() => {
                let (element, length) = (self.module.types.lanes(stored(scalar), 1), Some(shape.components()));
                self.module.types.intern(Ty::Array { element, length, stride: Some(stride), is_reshaped: true })
            }
            (Type::Numeric(scalar, _), &Parts::Matrix { orientation, stride }) if scalar.is_float() => {
                matrix = Some((orientation, stride));
                self.plain(ty)
            }
            (Type::Numeric(scalar, Shape::Matrix(rows, columns)), &Parts::Matrix { orientation, stride }) => {
                let is_reshaped = orientation == Orientation::ColumnMajor;
                let (count, lanes) = if is_reshaped { (columns, rows) } else { (rows, columns) };
                let element = self.module.types.lanes(stored(scalar), lanes);
                let (length, stride) = (Some(count.into()), Some(stride));
                self.module.types.intern(Ty::Array { element, length, stride, is_reshaped })
            }
            (Type::Numeric(scalar, shape), _) => self.numeric(stored(scalar), shape),
            _ => self.plain(ty),
        };
        Member { ty: laid_out, offset: Some(0), matrix }
    }

    pub(super) fn laid_out_in(&mut self, ty: Type, memory: Memory) -> Member {
        self.laid_out(ty, &Layout::of(&self.program.types, ty, memory, &self.program.options))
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

    fn address_type(&mut self, target: TypeId) -> TyId {
        let address = self.module.types.intern(Ty::Address(target));
        // The entry is made first, which ends the recursion through a struct that points to itself.
        if let std::collections::hash_map::Entry::Vacant(entry) = self.module.types.targets.entry(target) {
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

    /// The type that inline SPIR-V means by `ty`: a real image or pointer, where a value would be a handle.
    pub(super) fn native(&mut self, ty: Type) -> TyId {
        match ty {
            Type::Resource(resource) => self.resource_type(resource, Scalar::U32),
            Type::Pointer(space, target) => {
                let target = self.program.types[target];
                let target = match super::variables::memory_of(space) {
                    Some(memory) if !matches!(target, Type::Resource(_)) => self.laid_out_in(target, memory).ty,
                    _ => self.native(target),
                };
                self.module.types.intern(Ty::Pointer(space.storage_class(), target))
            }
            _ => self.plain(ty),
        }
    }

    fn spelled(&mut self, spelled: &SpirvType) -> TyId {
        let Some(op) = Op::from_u32(spelled.opcode).filter(|op| op.is_type()) else {
            self.fail(Code::Unsupported, format!("opcode {} declares no SPIR-V type", spelled.opcode));
            return self.module.types.intern(Ty::Scalar(Scalar::U32));
        };
        let operands = spelled.operands.iter().map(|&operand| match operand {
            TypeOperand::Type(ty) => Operand::Type(self.native(ty)),
            TypeOperand::Constant(scalar, bits) => Operand::Value(self.module.scalar(scalar, bits)),
            TypeOperand::Literal(word) => Operand::Literal(word),
        });
        let operands = operands.collect();
        self.module.types.intern(Ty::Spelled(op, operands))
    }
}
