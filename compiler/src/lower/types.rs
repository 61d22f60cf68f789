//! HLSL types as SPIR-V types.
//!
//! Each has a *plain* form, for values and for memory without a layout, and a *laid-out* form for each layout that it
//! is given. SPIR-V has no one-component vectors and only matrices of floats, so thin shapes become scalars or vectors
//! and other matrices become arrays of vectors.

use hlslsmith_hlsl::diagnostic::Code;
use hlslsmith_hlsl::types::{Scalar, Shape, SpirvType, Type, TypeOperand};
use rspirv::spirv::Op;

use super::Lowerer;
use super::variables::memory_of;
use crate::ir::{Member, Operand, Struct, Ty, TyId};

/// The rows and columns of a matrix that has several of each.
pub(super) fn full_matrix(shape: Shape) -> Option<(u8, u8)> {
    match shape {
        Shape::Matrix(rows @ 2.., columns @ 2..) => Some((rows, columns)),
        _ => None,
    }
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
                let plain = Struct::new(Some(id), members.collect());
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

    /// The type that inline SPIR-V means by `ty`: a real image or pointer, where a value would be a handle.
    pub(super) fn native(&mut self, ty: Type) -> TyId {
        match ty {
            Type::Resource(resource) => self.resource_type(resource, Scalar::U32),
            Type::Pointer(space, target) => {
                let target = self.program.types[target];
                let target = match memory_of(space) {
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
