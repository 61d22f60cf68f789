//! Decodes access chains, loads, stores and atomics.
//!
//! A chain with constant indices from a variable is worked out here, and a load or store through such a pointer to
//! a local is a plain copy. That covers most of an unoptimised module.

use rspirv::spirv::{Decoration, MemoryAccess, Op, StorageClass};

use super::{Decoded, Decoder, Value, View, fail, unsupported};
use crate::execute::cell::{Cell, Lane, Widths, strict};
use crate::execute::code::{Access, Atomic, Failure, Operation, Register, Source, Space, Step, Update};
use crate::execute::{access, float, integer};
use crate::module::{Holds, Id, Instruction, MatrixLayout, Stop, Type, sign_extend};
use crate::{ExecutionError, Limit, Scalar};

#[derive(Clone, Copy)]
struct Pointer {
    value: Value,
    class: StorageClass,
    space: Space,
    pointee: Id,
}

impl Pointer {
    fn in_bytes(&self) -> bool {
        matches!(self.space, Space::Bindings | Space::Device)
    }
}

/// The alignment that memory operands state, or 0, and the operands after them.
fn memory_operands(words: &[u32]) -> (u32, &[u32]) {
    let Some((&mask, rest)) = words.split_first() else { return (0, words) };
    let mask = MemoryAccess::from_bits_truncate(mask);
    let with_operand =
        MemoryAccess::ALIGNED | MemoryAccess::MAKE_POINTER_AVAILABLE | MemoryAccess::MAKE_POINTER_VISIBLE;
    let alignment = rest.first().copied().filter(|_| mask.contains(MemoryAccess::ALIGNED)).unwrap_or(0);
    (alignment, rest.get((mask & with_operand).bits().count_ones() as usize..).unwrap_or_default())
}

impl Decoder<'_> {
    pub(super) fn pointer_instruction(&mut self, instruction: Instruction) -> Decoded {
        match instruction.op {
            Op::Load => {
                let (first, count) = self.load(instruction.arg(0), memory_operands(instruction.args_from(1)).0)?;
                self.define_registers(instruction, first, count)
            }
            Op::Store => {
                let value = self.value(instruction.arg(1))?;
                self.store(instruction.arg(0), (value.first, value.count), memory_operands(instruction.args_from(2)).0)
            }
            Op::CopyMemory => {
                let (to_alignment, rest) = memory_operands(instruction.args_from(2));
                let from_alignment = if rest.is_empty() { to_alignment } else { memory_operands(rest).0 };
                let value = self.load(instruction.arg(1), from_alignment)?;
                self.store(instruction.arg(0), value, to_alignment)
            }
            Op::ArrayLength => self.array_length(instruction),
            Op::PtrDiff => self.difference(instruction),
            _ => self.chain(instruction),
        }
    }

    #[inline]
    fn pointer(&mut self, id: Id) -> Decoded<Pointer> {
        use StorageClass::*;
        let value = self.value(id)?;
        let Some((class, pointee)) = self.module.pointer(self.module.type_of(id)) else {
            return self.malformed("a pointer is needed");
        };
        let space = match class {
            Function | Private | Input | Output => Space::Registers,
            Workgroup => Space::Shared,
            Uniform | StorageBuffer | PushConstant | UniformConstant | Image => Space::Bindings,
            PhysicalStorageBuffer => Space::Device,
            _ => return unsupported(format!("the {class:?} storage class")),
        };
        Ok(Pointer { value, class, space, pointee })
    }

    pub(super) fn pointee(&mut self, id: Id) -> Decoded<Id> {
        Ok(self.pointer(id)?.pointee)
    }

    /// The registers that a pointer is known to lead to.
    #[inline]
    fn known_local(&self, pointer: &Pointer, count: u32) -> Option<Register> {
        let bits = self.program.registers[pointer.value.first as usize].defined()?;
        let first = bits.checked_sub(Cell::pointer(0, 0).bits)?;
        let known = pointer.value.constant && pointer.space == Space::Registers;
        (known && first + u64::from(count) <= self.program.registers.len() as u64).then_some(first as Register)
    }

    fn access(&mut self, pointer: &Pointer, (value, count): (Register, u32), alignment: u32) -> Decoded<Access> {
        let scalars =
            if pointer.in_bytes() { self.place(pointer.pointee, pointer.value.view.matrix, count)? } else { 0 };
        Ok(Access { pointer: pointer.value.first, value, space: pointer.space, count, scalars, alignment })
    }

    /// Where the program's table starts to place the `count` scalars of a type.
    fn place(&mut self, ty: Id, matrix: MatrixLayout, count: u32) -> Decoded<u32> {
        if let Some(&start) = self.placed.get(&(ty, matrix)) {
            return Ok(start);
        }
        self.charge(count.into(), size_of::<Scalar>())?;
        let mut scalars = Vec::new();
        match self.module.place_scalars((ty, matrix), &|id| self.constant_value(id), count as usize + 1, &mut scalars) {
            Ok(()) => self.expect(scalars.len() == count as usize, "the type has no fixed size")?,
            Err(Stop::Unplaced(what)) => return unsupported(format!("{what} in a buffer")),
            Err(Stop::TooLarge) if self.module.holds(ty, Holds::RuntimeArray) => {
                return self.malformed("the type has no fixed size");
            }
            Err(Stop::TooLarge) => return fail(ExecutionError::Limit(Limit::Memory(self.max_memory))),
        }
        let start = self.program.scalars.len() as u32;
        self.program.scalars.extend(scalars);
        self.placed.insert((ty, matrix), start);
        Ok(start)
    }

    pub(super) fn load(&mut self, id: Id, alignment: u32) -> Decoded<(Register, u32)> {
        let pointer = self.pointer(id)?;
        if pointer.class == StorageClass::UniformConstant {
            return self.handles(&pointer);
        }
        let Value { first, count, .. } = self.allocate_value(pointer.pointee)?;
        if let Some(from) = self.known_local(&pointer, count) {
            self.copy(first, from, count);
        } else {
            let access = self.access(&pointer, (first, count), alignment)?;
            self.emit(Operation::Load(access));
        }
        Ok((first, count))
    }

    /// An image's handle is the pointer to its binding.
    fn handles(&mut self, pointer: &Pointer) -> Decoded<(Register, u32)> {
        let Value { first, count, .. } = self.allocate_value(pointer.pointee)?;
        let one_object = self.allocate_constant(Cell::pointer(0, 0))?.first;
        self.copy(first, pointer.value.first, count.min(1));
        let sources = [Source::dense(first), Source::scalar(one_object)];
        self.lanes_into(first + 1, integer::ADD, Widths::all(64), count.saturating_sub(1), &sources);
        Ok((first, count))
    }

    fn writable(&mut self, id: Id) -> Decoded<Pointer> {
        let pointer = self.pointer(id)?;
        if pointer.value.view.read_only || matches!(pointer.class, StorageClass::Input | StorageClass::UniformConstant)
        {
            return Err(Box::new(Failure::ReadOnlyStore));
        }
        Ok(pointer)
    }

    pub(super) fn store(&mut self, id: Id, (first, count): (Register, u32), alignment: u32) -> Decoded {
        let pointer = self.writable(id)?;
        self.expect(self.cells(pointer.pointee)? == count.into(), "the value does not fit the pointer")?;
        if let Some(to) = self.known_local(&pointer, count) {
            self.copy(to, first, count);
        } else {
            let access = self.access(&pointer, (first, count), alignment)?;
            self.emit(Operation::Store(access));
        }
        Ok(())
    }

    fn chain(&mut self, instruction: Instruction) -> Decoded {
        let mut pointer = self.pointer(instruction.arg(0))?;
        let (base, first_step) = (pointer.value, self.program.steps.len() as u32);
        let mut indices = instruction.args_from(1);
        if matches!(instruction.op, Op::PtrAccessChain | Op::InBoundsPtrAccessChain) {
            if self.constant_value(instruction.arg(1)) != Some(0) {
                let stride = self.element_stride(instruction.arg_type(0), &pointer)?;
                self.step(instruction.arg(1), stride, i64::MIN..i64::MAX, false)?;
            }
            indices = instruction.args_from(2);
        }
        let mut offset = 0_u64;
        for &index in indices {
            offset = offset.saturating_add(self.descend(&mut pointer, index)?);
        }
        let expected = Some((pointer.class, pointer.pointee));
        self.expect(self.module.pointer(instruction.ty) == expected, "the result type is not what the indices give")?;
        let offset = u32::try_from(offset).unwrap_or(u32::MAX);
        let steps = first_step..self.program.steps.len() as u32;
        let value = if steps.is_empty() && offset == 0 {
            base
        } else if steps.is_empty() && base.constant {
            let origin = instruction.index as u32;
            self.allocate_constant(access::chain(&self.program.registers, base.first, offset, &[], origin))?
        } else {
            let to = self.allocate(1)?;
            self.emit(Operation::Chain { to, base: base.first, offset, steps });
            Value { first: to, constant: false, ..base }
        };
        self.define(instruction, Value { view: pointer.value.view, ..value })
    }

    /// The distance between neighbours of what a pointer leads to.
    fn element_stride(&self, pointer_type: Id, pointer: &Pointer) -> Decoded<u64> {
        match (pointer.space, self.module.decoration(pointer_type, Decoration::ArrayStride)) {
            (Space::Shared, _) => self.cells(pointer.pointee),
            (Space::Bindings | Space::Device, Some(stride)) => Ok(stride.into()),
            _ => unsupported("pointer arithmetic without a stride"),
        }
    }

    fn step(&mut self, index: Id, stride: u64, allowed: std::ops::Range<i64>, across_objects: bool) -> Decoded {
        let (index, numeric) = self.numbers(index)?;
        let stride = u32::try_from(stride).unwrap_or(u32::MAX);
        self.charge(1, size_of::<Step>())?;
        self.program.steps.push(Step { index, width: numeric.width, stride, allowed, across_objects });
        Ok(())
    }

    /// Takes a pointer one index deeper. Returns the constant part of the distance.
    fn descend(&mut self, pointer: &mut Pointer, index: Id) -> Decoded<u64> {
        let (module, ty, view) = (self.module, pointer.pointee, pointer.value.view);
        let size = module.largest_scalar(ty);
        let (element, length, bytes) = match module.ty(ty) {
            Type::Struct(_) => return self.enter_member(pointer, index),
            Type::Vector { component, count } => (component, count.into(), Some(view.matrix.component_step(size))),
            Type::Matrix { column, count } => {
                (column, count.into(), (view.matrix.stride != 0).then(|| view.matrix.column_step(size)))
            }
            Type::Array { element, length } => (element, self.constant_value(length).unwrap_or(0), None),
            Type::RuntimeArray { element } => (element, u64::MAX, None),
            _ => return self.malformed("there are too many indices"),
        };
        pointer.pointee = element;
        let among_descriptors = pointer.space == Space::Bindings
            && (pointer.class == StorageClass::UniformConstant || module.is_block(module.innermost(element)));
        let (stride, length) = if among_descriptors {
            if length == u64::MAX && view.descriptors == 0 {
                return unsupported("a runtime array of descriptors that is passed on");
            }
            (self.descriptors_in(element), if length == u64::MAX { view.descriptors.into() } else { length })
        } else if pointer.in_bytes() {
            let stride = bytes.or_else(|| module.decoration(ty, Decoration::ArrayStride));
            let Some(stride) = stride else { return unsupported("an array or a matrix without a stride in a buffer") };
            (stride.into(), length)
        } else {
            (self.cells(element)?, length)
        };
        let length = i64::try_from(length).unwrap_or(i64::MAX);
        let constant = self.constant_value(index).zip(module.numeric(module.type_of(index)));
        match constant.map(|(bits, numeric)| sign_extend(bits, numeric.width)) {
            Some(index) if (0..length).contains(&index) && !among_descriptors => {
                Ok(stride.saturating_mul(index as u64))
            }
            _ => self.step(index, stride, 0..length, among_descriptors).map(|()| 0),
        }
    }

    fn enter_member(&mut self, pointer: &mut Pointer, index: Id) -> Decoded<u64> {
        let (module, parent) = (self.module, pointer.pointee);
        let Some(member) = self.constant_value(index) else { return self.malformed("a member needs a constant index") };
        let (ty, first_cell) = self.child(parent, member)?;
        pointer.pointee = ty;
        if !pointer.in_bytes() {
            return Ok(first_cell);
        }
        let decoration = |kind| module.member_decoration(parent, member as usize, kind);
        let read_only = pointer.value.view.read_only || decoration(Decoration::NonWritable).is_some();
        pointer.value.view =
            View { matrix: module.matrix_layout(parent, member as usize, ty), read_only, descriptors: 0 };
        decoration(Decoration::Offset)
            .map_or_else(|| unsupported("a member without Offset in a buffer"), |at| Ok(at.into()))
    }

    fn array_length(&mut self, instruction: Instruction) -> Decoded {
        let (pointer, member) = (self.pointer(instruction.arg(0))?, instruction.arg(1));
        let (array, _) = self.child(pointer.pointee, member.into())?;
        let offset = self.module.member_decoration(pointer.pointee, member as usize, Decoration::Offset);
        let stride = self.module.decoration(array, Decoration::ArrayStride);
        let (Some(offset), Some(stride), Space::Bindings) = (offset, stride, pointer.space) else {
            return unsupported("the length of an array outside a laid-out buffer");
        };
        let to = self.allocate(1)?;
        self.emit(Operation::ArrayLength { to, pointer: pointer.value.first, offset, stride });
        self.define_registers(instruction, to, 1)
    }

    fn difference(&mut self, instruction: Instruction) -> Decoded {
        let (a, b) = (self.pointer(instruction.arg(0))?, self.operand(instruction.arg(1), 1)?);
        let stride = self.element_stride(instruction.arg_type(0), &a)?;
        let sources = [a.value.first, b, self.allocate_constant(Cell::new(stride))?.first].map(Source::scalar);
        let lane: Lane = |c, _| {
            strict(c, |a, b, stride| {
                let apart = (a >> 32 == b >> 32).then_some(a.wrapping_sub(b) as i64)?;
                apart.checked_div(stride as i64).map(|elements| elements as u64)
            })
        };
        let to = self.lanes(lane, Widths::converting(64, self.numeric(instruction.ty)?.width), 1, &sources)?;
        self.define_registers(instruction, to, 1)
    }

    pub(super) fn atomic(&mut self, instruction: Instruction) -> Decoded {
        let (op, id) = (instruction.op, instruction.arg(0));
        let pointer = if op == Op::AtomicLoad { self.pointer(id)? } else { self.writable(id)? };
        let numeric = self.numeric(pointer.pointee)?;
        if numeric.count != 1 {
            return unsupported("atomics on vectors");
        }
        self.expect(
            pointer.space != Space::Registers && numeric.width >= 8,
            "an atomic needs a number in shared memory",
        )?;
        self.program.has_fences |= self.constant_value(instruction.arg(2)) != Some(0);
        let value = match op {
            Op::AtomicLoad | Op::AtomicIIncrement | Op::AtomicIDecrement => self.allocate_constant(Cell::new(1))?.first,
            Op::AtomicCompareExchange => self.operand(instruction.arg(4), 1)?,
            _ => self.operand(instruction.arg(3), 1)?,
        };
        let update = match op {
            Op::AtomicLoad => Update::Load,
            Op::AtomicStore => Update::Store,
            Op::AtomicExchange => Update::Exchange,
            Op::AtomicCompareExchange => Update::CompareExchange { comparator: self.operand(instruction.arg(5), 1)? },
            Op::AtomicIAdd | Op::AtomicIIncrement => Update::Combine(integer::ADD),
            Op::AtomicISub | Op::AtomicIDecrement => Update::Combine(integer::SUBTRACT),
            Op::AtomicSMin => Update::Combine(integer::SIGNED_MIN),
            Op::AtomicSMax => Update::Combine(integer::SIGNED_MAX),
            Op::AtomicUMin => Update::Combine(integer::UNSIGNED_MIN),
            Op::AtomicUMax => Update::Combine(integer::UNSIGNED_MAX),
            Op::AtomicAnd => Update::Combine(integer::AND),
            Op::AtomicOr => Update::Combine(integer::OR),
            Op::AtomicXor => Update::Combine(integer::XOR),
            Op::AtomicFAddEXT => Update::Combine(float::ADD),
            Op::AtomicFMinEXT => Update::Combine(float::MIN),
            _ => Update::Combine(float::MAX),
        };
        let (to, space, width) = (self.allocate(1)?, pointer.space, numeric.width);
        self.emit(Operation::Atomic(Atomic { to, pointer: pointer.value.first, space, value, width, update }));
        if op == Op::AtomicStore { Ok(()) } else { self.define_registers(instruction, to, 1) }
    }
}
