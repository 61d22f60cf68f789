//! Byte-address buffers. A buffer is an array of words; a 16-bit scalar, and an atomic of another type than `uint`,
//! go through a second variable with the same binding, so that no access touches more bytes than it names.

use std::rc::Rc;

use hlslsmith_hlsl::diagnostic::Code;
use hlslsmith_hlsl::layout::{Layout, Memory, Parts};
use hlslsmith_hlsl::program::DescriptorId;
use hlslsmith_hlsl::types::{Orientation, Scalar, Shape, Type};
use rspirv::spirv::Op;

use super::Lowerer;
use super::location::Step;
use crate::ir::{Access, Value};

/// A position in a byte-address buffer.
pub(super) struct Bytes {
    descriptor: DescriptorId,
    /// Which of an array of descriptors.
    element: Option<Value>,
    offset: Value,
    /// Whether what lies here has parts, and must be moved by them.
    pub is_composite: bool,
}

impl Lowerer<'_> {
    /// Follows `steps` into the `ty` that lies at the offset which is the first operand.
    pub(super) fn bytes(
        &mut self,
        descriptor: DescriptorId,
        element: Option<Value>,
        mut ty: Type,
        steps: &[Step],
        operands: &[Value],
    ) -> Bytes {
        let whole = self.byte_layout(ty);
        let (mut layout, mut offset, mut indices) = (&*whole, operands[0], operands[1..].iter());
        let mut displacement = 0u32;
        for &step in steps {
            if let (Step::Member(index), Type::Struct(id), Parts::Struct(parts)) = (step, ty, &layout.parts) {
                let (start, part) = &parts[index as usize];
                displacement = displacement.wrapping_add(*start);
                (layout, ty) = (part, self.program.types[id].members[index as usize].ty);
                continue;
            }
            let (index, stride) = (*indices.next().expect("an index has an operand"), stride(layout, ty));
            if let Some(bits) = self.module.values.bits(index) {
                displacement = displacement.wrapping_add(stride.wrapping_mul(bits as u32));
            } else {
                let distance = self.with_constant(Op::IMul, index, stride.into());
                offset = self.same(Op::IAdd, &[offset, distance]);
            }
            if let Parts::Array { element, .. } = &layout.parts {
                layout = element;
            }
            ty = self.element_type(ty);
        }
        if displacement != 0 {
            offset = self.with_constant(Op::IAdd, offset, displacement.into());
        }
        let is_composite =
            matches!(ty, Type::Array(..) | Type::Struct(_) | Type::Numeric(_, Shape::Vector(_) | Shape::Matrix(..)));
        Bytes { descriptor, element, offset, is_composite }
    }

    fn byte_layout(&mut self, ty: Type) -> Rc<Layout> {
        let lay_out = || Layout::of(&self.program.types, ty, Memory::ByteAddress, &self.program.options).into();
        self.byte_layouts.entry(ty).or_insert_with(lay_out).clone()
    }

    /// The `view` that lies `ahead` such scalars past this position.
    pub(super) fn viewed(&mut self, bytes: &Bytes, view: Scalar, ahead: u64) -> Access {
        let mut index = self.with_constant(Op::ShiftRightLogical, bytes.offset, view.bytes().ilog2().into());
        if ahead != 0 {
            index = self.with_constant(Op::IAdd, index, ahead);
        }
        let buffer = self.descriptor_access(bytes.descriptor, bytes.element, view);
        let scalars = self.member(buffer, 0);
        self.element(scalars, index)
    }

    /// The words, or the half word, that hold a scalar of type `ty`.
    fn units(&mut self, bytes: &Bytes, ty: Type) -> Vec<Access> {
        if matches!(ty, Type::Spirv(_) | Type::Resource(_) | Type::Pointer(..)) {
            let name = self.program.types.name(ty);
            self.fail(Code::Unsupported, format!("a byte-address buffer cannot hold a `{name}`"));
        }
        match ty.numeric().map_or(8, |(scalar, _)| scalar.bytes()) {
            2 => vec![self.viewed(bytes, Scalar::U16, 0)],
            size => (0..u64::from(size) / 4).map(|word| self.viewed(bytes, Scalar::U32, word)).collect(),
        }
    }

    pub(super) fn load_bytes(&mut self, bytes: &Bytes, ty: Type) -> Value {
        let units: Vec<Value> = self.units(bytes, ty).into_iter().map(|unit| self.read(unit)).collect();
        let (bits, plain) = (self.vector(&units), self.plain(ty));
        match ty.numeric() {
            Some((Scalar::Bool, _)) => self.cast(bits, Scalar::Bool),
            Some(_) => self.reinterpret(bits, plain),
            None => {
                let address = self.plain(Type::scalar(Scalar::U64));
                let address = self.reinterpret(bits, address);
                self.op(Op::ConvertUToPtr, plain, &[address])
            }
        }
    }

    pub(super) fn store_bytes(&mut self, bytes: &Bytes, ty: Type, value: Value) {
        let units = self.units(bytes, ty);
        let number = match ty.numeric() {
            Some((Scalar::Bool, _)) => self.cast(value, Scalar::U32),
            Some(_) => value,
            None => self.address_bits(value),
        };
        let pair = self.module.types.lanes(Scalar::U32, 2);
        let bits = self.reinterpret(number, if units.len() == 2 { pair } else { units[0].ty });
        for (unit, bits) in units.into_iter().zip(self.components(bits)) {
            self.write(unit, bits);
        }
    }
}

/// The distance between the parts of `ty`. For a row of a matrix, `layout` is still the matrix's.
fn stride(layout: &Layout, ty: Type) -> u32 {
    let (scalar, shape) = ty.numeric().unwrap_or((Scalar::U32, Shape::Scalar));
    match (&layout.parts, shape) {
        (&Parts::Array { stride, .. }, _)
        | (&Parts::Matrix { orientation: Orientation::RowMajor, stride }, Shape::Matrix(..))
        | (&Parts::Matrix { orientation: Orientation::ColumnMajor, stride }, Shape::Vector(_)) => stride,
        _ => scalar.bytes(),
    }
}
