//! From a location to the SPIR-V that reaches it.

use std::slice;

use hlslsmith_hlsl::diagnostic::Code;
use hlslsmith_hlsl::layout::Memory;
use hlslsmith_hlsl::program::{Count, DescriptorId};
use hlslsmith_hlsl::types::{Orientation, Resource, Scalar, Shape, Type, TypeId};
use rspirv::spirv::{Op, StorageClass};

use super::Lowerer;
use super::bytes::Bytes;
use super::image::Texel;
use super::location::{Location, Root, Step};
use super::variables::Home;
use crate::ir::{Access, Base, Elements, Struct, Ty, Value};

pub(super) enum Target {
    /// A real pointer leads here. Its type may be a laid-out one.
    Memory(Access),
    /// A row of a column-major matrix of integers, whose components do not lie together; or an element of an
    /// array of empty structs, which lies nowhere.
    Scattered,
    Bytes(Bytes),
    Texel(Texel),
}

impl Lowerer<'_> {
    /// The root of `location` is no handle.
    pub(super) fn target(&mut self, location: &Location) -> Target {
        let mut operands = location.operands.iter();
        let (access, ty) = match location.path.root {
            Root::Variable(home) => (self.access(home), self.type_at(home)),
            Root::Address(target, _) => {
                let address = *operands.next().expect("an address is its root's operand");
                (Access::new(Base::Address(address), self.address_target(target)), self.program.types[target])
            }
            Root::Descriptor(id) => {
                let element = if self.is_array(id) { operands.next().copied() } else { None };
                match (self.program.descriptors[id].resource.as_stored(), &location.path.steps[..]) {
                    (_, [Step::Bytes(ty), steps @ ..]) => {
                        return Target::Bytes(self.bytes(id, element, *ty, steps, operands.as_slice()));
                    }
                    (resource, [Step::Texel, ..]) if let Some(image) = self.program.types.texture(resource) => {
                        let descriptor = self.descriptor_access(id, element, Scalar::U32);
                        return Target::Texel(self.texel(descriptor, image, operands.as_slice()));
                    }
                    (Resource::Constant(contents), _) => {
                        (self.descriptor_access(id, element, Scalar::U32), Type::Struct(contents))
                    }
                    (resource, _) => (self.descriptor_access(id, element, Scalar::U32), Type::Resource(resource)),
                }
            }
            Root::Handle(_) => unreachable!("a handle is resolved before it is followed"),
        };
        self.follow(access, ty, location, operands)
    }

    fn follow(
        &mut self,
        mut access: Access,
        mut ty: Type,
        location: &Location,
        mut operands: slice::Iter<Value>,
    ) -> Target {
        if !matches!(ty, Type::Resource(_))
            && matches!(self.module.types[access.ty], Ty::Struct(Struct { source: None, .. }))
        {
            access = self.member(access, 0);
        }
        // The row of a transposed matrix, which goes into the chain after the column.
        let mut row = None;
        for (taken, &step) in location.path.steps.iter().enumerate() {
            self.note_pointer(&mut access, location.path.pointer == Some(taken));
            if let (Step::Member(index), Type::Struct(id)) = (step, ty) {
                ty = self.program.types[id].members[index as usize].ty;
                access = self.member(access, index);
                continue;
            }
            let index = *operands.next().expect("an index has an operand");
            if let Type::Resource(Resource::Structured { element, .. }) = ty {
                let elements = self.member(access, 0);
                (access, ty) = (self.element(elements, index), self.program.types[element]);
                continue;
            }
            if matches!(self.module.types[access.ty], Ty::Struct(_)) {
                return Target::Scattered;
            }
            let is_transposed =
                matches!(self.module.types[access.ty], Ty::Array { elements: Elements::Transposed, .. });
            if let Some(row) = row.take() {
                let column = self.element(access, index);
                access = self.element(column, row);
            } else if is_transposed {
                row = Some(index);
            } else if !matches!(ty, Type::Numeric(_, Shape::Vector(1) | Shape::Matrix(1, _))) {
                access = self.element(access, index);
            }
            ty = self.element_type(ty);
        }
        self.note_pointer(&mut access, location.path.pointer == Some(location.path.steps.len()));
        if row.is_some() { Target::Scattered } else { Target::Memory(access) }
    }

    /// A physical chain stays in one piece: one into a row-major matrix may only feed a load or a store.
    fn note_pointer(&self, access: &mut Access, is_held_here: bool) {
        if is_held_here && access.variable().is_some() {
            access.pointer = Some((access.indices.len(), access.ty));
        }
    }

    fn type_at(&self, home: Home) -> Type {
        match home {
            Home::Local(function, local) => self.program.functions[function].locals[local].ty,
            Home::Temporary(_, ty) => ty,
            Home::Global(global) => self.program.globals[global].ty,
            Home::Descriptor(id, _) => Type::Resource(self.program.descriptors[id].resource),
        }
    }

    pub(super) fn is_array(&self, descriptor: DescriptorId) -> bool {
        self.program.descriptors[descriptor].count != Count::One
    }

    pub(super) fn descriptor_access(&mut self, id: DescriptorId, element: Option<Value>, view: Scalar) -> Access {
        let whole = self.access(Home::Descriptor(id, view));
        match element {
            Some(index) => self.element(whole, index),
            None => whole,
        }
    }

    /// The device pointer, of a type that points to `target`, to a location in device memory.
    pub(super) fn device_address(&mut self, location: &Location, target: TypeId) -> Value {
        let expected = self.laid_out_in(location.ty, Memory::Storage);
        let (pointee, address) = (self.address_target(target), self.module.types.intern(Ty::Address(target)));
        let mut access = match self.target(location) {
            Target::Memory(access) if access.ty == expected.ty && self.matrix_at(&access, expected.matrix) => access,
            _ => {
                let message = "no device pointer can name this place: it is not laid out as its type alone would be";
                self.fail(Code::LogicalPointer, message);
                return self.module.undefined(address);
            }
        };
        if pointee == access.ty {
            return self.compute(Op::CopyObject, address, [access.into()]);
        }
        while self.is_matrix_array(access.ty) {
            access = self.member(access, 0);
        }
        let own_type = self.module.types.intern(Ty::Pointer(StorageClass::PhysicalStorageBuffer, access.ty));
        let pointer = self.compute(Op::CopyObject, own_type, [access.into()]);
        self.op(Op::Bitcast, address, &[pointer])
    }

    /// Whether what a physical chain leads to has this matrix layout, or lies densely if there is none.
    fn matrix_at(&mut self, access: &Access, expected: Option<(Orientation, u32)>) -> bool {
        let Base::Address(address) = access.base else { return false };
        let Ty::Address(target) = self.module.types[self.ty(address)] else { return false };
        let (mut ty, mut found) = (self.address_target(target), None);
        for &index in &access.indices {
            let index = self.module.values.bits(index).unwrap_or(0) as u32;
            if let Ty::Struct(structure) = &self.module.types[ty] {
                found = structure.members[index as usize].matrix;
            }
            ty = self.module.types.part(ty, index);
        }
        match self.module.types[ty] {
            Ty::Scalar(_) => true,
            Ty::Vector(..) => !matches!(found, Some((Orientation::ColumnMajor, _))),
            _ => found == expected,
        }
    }
}
