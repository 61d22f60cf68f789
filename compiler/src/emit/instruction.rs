//! Instructions, their operands and access chains.

use hlslsmith_hlsl::features::Feature;
use hlslsmith_hlsl::library::{Binding, ClassId};
use hlslsmith_hlsl::types::{Resource, Scalar};

use rspirv::spirv::{Capability, Decoration, Op, Word};

use super::Emitter;
use super::section::{Section, Words};
use crate::ir::{Access, Base, Instruction, Operand, Role, Struct, Ty, TyId, Value};

impl Emitter<'_> {
    pub(super) fn instruction(&mut self, instruction: &Instruction) {
        let op = instruction.op;
        if op.is_annotation() || (op.is_debug() && !matches!(op, Op::Line | Op::NoLine)) || op == Op::Extension {
            return self.annotate(instruction);
        }
        if let (Op::Capability, &[Operand::Literal(number)]) = (op, &instruction.operands[..]) {
            return self.needs.add_number(number);
        }
        let mut operands: Words = instruction.operands.iter().map(|operand| self.operand(operand)).collect();
        for variable in instruction.callee().map_or(Vec::new(), |callee| self.sharing.passed_to(callee)) {
            operands.push(self.variable(variable));
        }
        let ty = instruction.result.map(|result| self.ty(self.module.values.ty(result)));
        let id = instruction.result.map(|result| self.value(result));
        self.require_atomic(instruction);
        // Whatever may feed a precise value is precise. It is always right to say so of more.
        if let Some(id) = id.filter(|_| self.program.features.contains(Feature::Precise) && is_float_arithmetic(op)) {
            self.decorate(id, None, Decoration::NoContraction, &[]);
        }
        // A loaded image, and a texel pointer, differ between threads as their descriptor does.
        let result = instruction.result.map(|result| &self.module.types[self.module.values.ty(result)]);
        if let (Some(id), Some(Ty::Image(..) | Ty::Sampler | Ty::Sampled(_) | Ty::Pointer(..)), Some(access)) =
            (id, result, instruction.accesses().next())
        {
            self.note_descriptor_index(id, access);
        }
        let is_non_uniform = |id: &Word| self.non_uniform.contains(id);
        if let Some(id) =
            id.filter(|_| matches!(op, Op::SampledImage | Op::Image) && operands.iter().any(is_non_uniform))
        {
            self.decorate(id, None, Decoration::NonUniform, &[]);
        }
        match id {
            Some(id) if op.is_constant() => _ = self.global(op, ty, id, &operands),
            _ => self.append(op, ty, id, operands),
        }
    }

    /// An instruction of inline SPIR-V that belongs before the types.
    fn annotate(&mut self, instruction: &Instruction) {
        let op = instruction.op;
        let literals_from = if matches!(op, Op::DecorateId) { usize::MAX } else { 1 };
        let operands = instruction.operands.iter().enumerate().map(|(index, operand)| match operand {
            Operand::Pointer(access) if access.indices.is_empty() => self.base(access.base),
            // These operands can only be literals, whether or not the declaration says so.
            &Operand::Value(value) if index >= literals_from => match self.module.values.bits(value) {
                Some(bits) => bits as u32,
                None => self.operand(operand),
            },
            _ => self.operand(operand),
        });
        let operands: Words = operands.collect();
        let position = if matches!(op, Op::MemberDecorate | Op::MemberDecorateString) { 2 } else { 1 };
        if let (true, Some(&decoration)) = (op.is_annotation(), operands.get(position)) {
            self.needs.decoration(decoration);
            if let Operand::Type(ty) = instruction.operands[0]
                && let Ty::Struct(Struct { source: Some(source), .. }) = self.module.types[ty]
                && !is_about_layout(decoration)
            {
                self.declarations.struct_decorations.push((source, op, operands.clone()));
            }
        }
        self.state(op, operands);
    }

    pub(super) fn operand(&mut self, operand: &Operand) -> Word {
        match operand {
            &Operand::Literal(word) => word,
            &Operand::Value(value) => self.value(value),
            &Operand::Type(ty) => self.ty(ty),
            Operand::Pointer(access) => self.access(access),
            Operand::Function(function) => self.functions[function],
            Operand::Glsl => self.set("GLSL.std.450"),
            Operand::Set(name) => self.set(name),
        }
    }

    fn set(&mut self, name: &str) -> Word {
        if let Some(&id) = self.sets.get(name) {
            return id;
        }
        if name.starts_with("NonSemantic.") {
            self.needs.extension("SPV_KHR_non_semantic_info");
        }
        let (id, text) = (self.id(), Words::from_iter(self.text(name)));
        self.add(Section::Imports, Op::ExtInstImport, None, Some(id), &text);
        self.sets.insert(name.into(), id);
        id
    }

    fn base(&mut self, base: Base) -> Word {
        match base {
            Base::Variable(variable) => self.variable(variable),
            Base::Address(address) => self.value(address),
        }
    }

    fn access(&mut self, access: &Access) -> Word {
        let base = self.base(access.base);
        let Some((count, ty)) = access.pointer else { return self.chain(access, base, &access.indices, access.ty) };
        let (before, after) = access.indices.split_at(count);
        let place = self.chain(access, base, before, ty);
        let pointer = self.derive(access, Op::CopyObject, ty, &[place]);
        self.chain(access, pointer, after, access.ty)
    }

    fn chain(&mut self, access: &Access, base: Word, indices: &[Value], ty: TyId) -> Word {
        if indices.is_empty() {
            return base;
        }
        self.limit(indices.len(), 255, "indices of an access chain");
        let operands: Words = [base].into_iter().chain(indices.iter().map(|&index| self.value(index))).collect();
        self.derive(access, Op::AccessChain, ty, &operands)
    }

    /// Appends an instruction that gives a pointer to `ty` on the way of `access`.
    fn derive(&mut self, access: &Access, op: Op, ty: TyId, operands: &[Word]) -> Word {
        let (ty, id) = (self.pointer(self.module.class_of(access), ty), self.id());
        self.append(op, Some(ty), Some(id), operands);
        self.note_descriptor_index(id, access);
        id
    }

    /// Declares what it takes for `id` to come from a computed element of an array of descriptors, if it does.
    fn note_descriptor_index(&mut self, id: Word, access: &Access) {
        let Some(variable) = access.variable().map(|variable| &self.module.variables[variable]) else { return };
        let (Role::Descriptor(descriptor), Ty::Array { .. }) = (variable.role, &self.module.types[variable.ty]) else {
            return;
        };
        if access.indices.first().is_none_or(|&index| self.module.values.bits(index).is_some()) {
            return;
        }
        let [dynamic, non_uniform] = indexing_capabilities(self.program.descriptors[descriptor].resource);
        self.needs.add(dynamic);
        if self.module.non_uniform {
            self.needs.add(Capability::ShaderNonUniform);
            self.needs.add(non_uniform);
            self.non_uniform.insert(id);
            self.decorate(id, None, Decoration::NonUniform, &[]);
        }
    }

    /// The grammar lists these capabilities for each atomic, but which one it needs goes by the type.
    fn require_atomic(&mut self, instruction: &Instruction) {
        use Capability::*;
        let op = instruction.op;
        let by_width = match op {
            Op::AtomicFAddEXT => [AtomicFloat16AddEXT, AtomicFloat32AddEXT, AtomicFloat64AddEXT],
            Op::AtomicFMinEXT | Op::AtomicFMaxEXT => {
                [AtomicFloat16MinMaxEXT, AtomicFloat32MinMaxEXT, AtomicFloat64MinMaxEXT]
            }
            _ if (Op::AtomicLoad as u32..=Op::AtomicXor as u32).contains(&(op as u32)) => {
                [Shader, Shader, Int64Atomics]
            }
            _ => return,
        };
        let value = match (instruction.result, instruction.operands.last()) {
            (Some(value), _) | (None, Some(&Operand::Value(value))) => value,
            _ => return,
        };
        match self.module.types[self.module.values.ty(value)] {
            Ty::Scalar(Scalar::F64) if by_width[2] == Int64Atomics => {}
            Ty::Scalar(scalar) => self.needs.add(by_width[scalar.bytes() as usize / 4]),
            _ => {}
        }
    }
}

fn is_float_arithmetic(op: Op) -> bool {
    use Op::*;
    matches!(
        op,
        FAdd | FSub
            | FMul
            | FDiv
            | FRem
            | Dot
            | VectorTimesScalar
            | MatrixTimesScalar
            | VectorTimesMatrix
            | MatrixTimesVector
            | MatrixTimesMatrix
    )
}

/// The decorations that set the forms of a struct apart, and so are not copied from one to the others.
fn is_about_layout(decoration: u32) -> bool {
    use Decoration::{ArrayStride, Block, BufferBlock, ColMajor, MatrixStride, Offset, RowMajor};
    matches!(
        Decoration::from_u32(decoration),
        Some(Block | BufferBlock | RowMajor | ColMajor | ArrayStride | MatrixStride | Offset)
    )
}

/// For an index that is computed, and for one that also differs between threads.
fn indexing_capabilities(resource: Resource) -> [Capability; 2] {
    use Capability::*;
    match ClassId::of(resource).binding {
        Some(Binding::UniformBuffer) => [UniformBufferArrayDynamicIndexing, UniformBufferArrayNonUniformIndexing],
        Some(Binding::StorageBuffer) => [StorageBufferArrayDynamicIndexing, StorageBufferArrayNonUniformIndexing],
        Some(Binding::StorageTexels) => {
            [StorageTexelBufferArrayDynamicIndexing, StorageTexelBufferArrayNonUniformIndexing]
        }
        Some(Binding::UniformTexels) => {
            [UniformTexelBufferArrayDynamicIndexing, UniformTexelBufferArrayNonUniformIndexing]
        }
        Some(Binding::StorageImage) => [StorageImageArrayDynamicIndexing, StorageImageArrayNonUniformIndexing],
        Some(Binding::InputAttachment) => [InputAttachmentArrayDynamicIndexing, InputAttachmentArrayNonUniformIndexing],
        _ => [SampledImageArrayDynamicIndexing, SampledImageArrayNonUniformIndexing],
    }
}
