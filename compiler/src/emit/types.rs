//! Declaring types and constants. Two declarations with the same words get one id, however the source spelled them;
//! only structs are told apart by name.

use hlslsmith_hlsl::library::ImageShape;
use hlslsmith_hlsl::types::{Orientation, Scalar, StructId, Texture};
use rspirv::dr;
use rspirv::spirv::{Capability, Decoration, Dim, ImageFormat, Op, StorageClass, Word};
use rustc_hash::FxHashMap;
use smallvec::smallvec;

use super::Emitter;
use super::section::{self, Section, Words};
use crate::ir::{Constant, Struct, Ty, TyId, Value, sampled_scalar};

#[derive(Default)]
pub(super) struct Declarations {
    /// By type.
    ids: Vec<Option<Word>>,
    pointers: FxHashMap<(StorageClass, TyId), Word>,
    /// By opcode, operands and array stride.
    by_words: FxHashMap<(Op, Words, Option<u32>), Word>,
    /// The ids of the forms of each struct.
    pub forms: FxHashMap<StructId, Vec<Word>>,
    /// The annotations that inline SPIR-V put on structs.
    pub struct_decorations: Vec<(StructId, Op, Words)>,
    /// How many structs are waiting for the types of their members.
    open_structs: usize,
    /// Device pointers that are declared ahead, with the structs that they point to.
    forward: Vec<(Word, TyId)>,
}

impl Declarations {
    pub fn for_types(count: usize) -> Declarations {
        let mut declarations = Declarations { ids: vec![None; count], ..Declarations::default() };
        declarations.pointers.reserve(count);
        declarations.by_words.reserve(3 * count);
        declarations
    }
}

impl Emitter<'_> {
    #[inline]
    pub(super) fn ty(&mut self, ty: TyId) -> Word {
        self.declarations.ids[ty.index()].unwrap_or_else(|| self.declare_type(ty))
    }

    fn declare_type(&mut self, ty: TyId) -> Word {
        let id = match self.module.types[ty] {
            Ty::Void => self.declare(Op::TypeVoid, Words::new(), None),
            Ty::Scalar(scalar) => self.scalar(scalar),
            Ty::Vector(scalar, lanes) => {
                let operands = smallvec![self.scalar(scalar), lanes.into()];
                self.declare(Op::TypeVector, operands, None)
            }
            Ty::Matrix { row, rows } => {
                let operands = smallvec![self.ty(row), rows.into()];
                self.declare(Op::TypeMatrix, operands, None)
            }
            Ty::Array { element, length, stride, .. } => {
                let mut operands: Words = smallvec![self.ty(element)];
                operands.extend(length.map(|length| self.number(Scalar::U32, length.into())));
                self.declare(if length.is_some() { Op::TypeArray } else { Op::TypeRuntimeArray }, operands, stride)
            }
            Ty::Struct(ref structure) => self.structure(structure),
            Ty::Pointer(class, target) => self.pointer(class, target),
            Ty::Address(target) => {
                self.pointer(StorageClass::PhysicalStorageBuffer, self.module.types.targets[&target])
            }
            Ty::Image(image, format) => self.image(image, format),
            Ty::Sampler => self.declare(Op::TypeSampler, Words::new(), None),
            Ty::Sampled(image) => {
                let operands = smallvec![self.ty(image)];
                self.declare(Op::TypeSampledImage, operands, None)
            }
            Ty::Spelled(op, ref operands) => {
                let operands = operands.iter().map(|operand| self.operand(operand)).collect();
                self.declare(op, operands, None)
            }
        };
        self.declarations.ids[ty.index()] = Some(id);
        self.complete_pointers();
        id
    }

    pub(super) fn global(&mut self, op: Op, ty: Option<Word>, id: Word, operands: &[Word]) -> Word {
        self.add(Section::Globals, op, ty, Some(id), operands);
        id
    }

    pub(super) fn declare(&mut self, op: Op, operands: Words, stride: Option<u32>) -> Word {
        let key = (op, operands, stride);
        if let Some(&id) = self.declarations.by_words.get(&key) {
            return id;
        }
        let id = self.id();
        // A constant's first operand is its type, which stands before its id.
        let (ty, operands) = key.1.split_at(op.is_constant().into());
        self.global(op, ty.first().copied(), id, operands);
        stride.into_iter().for_each(|stride| self.decorate(id, None, Decoration::ArrayStride, &[stride]));
        self.declarations.by_words.insert(key, id);
        id
    }

    fn scalar(&mut self, scalar: Scalar) -> Word {
        match scalar {
            Scalar::I16 | Scalar::U16 => self.needs.add(Capability::Int16),
            Scalar::I64 | Scalar::U64 => self.needs.add(Capability::Int64),
            Scalar::F16 => self.needs.add(Capability::Float16),
            Scalar::F64 => self.needs.add(Capability::Float64),
            Scalar::Bool | Scalar::I32 | Scalar::U32 | Scalar::F32 => {}
        }
        let width = scalar.bits();
        match scalar {
            Scalar::Bool => self.declare(Op::TypeBool, Words::new(), None),
            _ if scalar.is_float() => self.declare(Op::TypeFloat, smallvec![width], None),
            _ => self.declare(Op::TypeInt, smallvec![width, scalar.is_signed().into()], None),
        }
    }

    fn structure(&mut self, structure: &Struct) -> Word {
        self.declarations.open_structs += 1;
        self.limit(self.declarations.open_structs, 255, "structs inside one another");
        self.limit(structure.members.len(), 16_383, "members of a struct");
        let members: Words = structure.members.iter().map(|member| self.ty(member.ty)).collect();
        self.declarations.open_structs -= 1;
        let id = self.id();
        self.global(Op::TypeStruct, None, id, &members);
        if structure.is_block {
            self.decorate(id, None, Decoration::Block, &[]);
        }
        for (index, member) in (0..).map(Some).zip(&structure.members) {
            member.offset.into_iter().for_each(|offset| self.decorate(id, index, Decoration::Offset, &[offset]));
            if let Some((orientation, stride)) = member.matrix {
                // HLSL's rows are SPIR-V's columns.
                let major =
                    if orientation == Orientation::RowMajor { Decoration::ColMajor } else { Decoration::RowMajor };
                self.decorate(id, index, major, &[]);
                self.decorate(id, index, Decoration::MatrixStride, &[stride]);
            }
            if structure.is_read_only {
                self.decorate(id, index, Decoration::NonWritable, &[]);
            }
        }
        structure.source.into_iter().for_each(|source| self.describe_struct(id, source));
        id
    }

    fn describe_struct(&mut self, id: Word, source: StructId) {
        self.declarations.forms.entry(source).or_default().push(id);
        self.name(id, None, &self.program.types[source].name);
        for (index, member) in (0..).zip(&self.program.types[source].members) {
            self.name(id, Some(index), &member.name);
        }
        for (_, member, decoration) in
            self.program.requirements.member_decorations.iter().filter(|(of, ..)| *of == source)
        {
            self.decorate_as_written(id, Some(*member), decoration);
        }
    }

    pub(super) fn pointer(&mut self, class: StorageClass, target: TyId) -> Word {
        if let Some(&id) = self.declarations.pointers.get(&(class, target)) {
            return id;
        }
        self.require_class(class, target);
        let may_be_open = class == StorageClass::PhysicalStorageBuffer
            && self.declarations.open_structs > 0
            && matches!(self.module.types[target], Ty::Struct(_))
            && self.declarations.ids[target.index()].is_none();
        let id = if may_be_open {
            let id = self.id();
            self.add(Section::Globals, Op::TypeForwardPointer, None, None, &[id, class as Word]);
            self.declarations.forward.push((id, target));
            id
        } else {
            let operands = smallvec![class as Word, self.ty(target)];
            self.declare(Op::TypePointer, operands, None)
        };
        self.declarations.pointers.insert((class, target), id);
        id
    }

    fn complete_pointers(&mut self) {
        while self.declarations.open_structs == 0
            && let Some((id, target)) = self.declarations.forward.pop()
        {
            // Counting as open keeps a long list of structs, each pointing to the next, from recursing.
            self.declarations.open_structs += 1;
            let operands: Words = smallvec![StorageClass::PhysicalStorageBuffer as Word, self.ty(target)];
            self.declarations.open_structs -= 1;
            self.declarations.by_words.insert((Op::TypePointer, operands.clone(), None), id);
            self.global(Op::TypePointer, None, id, &operands);
        }
    }

    fn require_class(&mut self, class: StorageClass, target: TyId) {
        use StorageClass::*;
        match class {
            StorageBuffer => self.needs.extension("SPV_KHR_storage_buffer_storage_class"),
            PhysicalStorageBuffer => self.needs.add(Capability::PhysicalStorageBufferAddresses),
            _ => {}
        }
        match class {
            _ if !self.module.types.contents(target).has_16_bits => {}
            StorageBuffer | PhysicalStorageBuffer => self.needs.add(Capability::StorageBuffer16BitAccess),
            Uniform => self.needs.add(Capability::UniformAndStorageBuffer16BitAccess),
            PushConstant => self.needs.add(Capability::StoragePushConstant16),
            Input | Output => self.needs.add(Capability::StorageInputOutput16),
            _ => {}
        }
    }

    fn image(&mut self, image: Texture, stated: Option<ImageFormat>) -> Word {
        let ImageShape { dim, is_arrayed, is_multisampled } = image.shape;
        let capabilities = match dim {
            Dim::DimBuffer => [Capability::SampledBuffer, Capability::ImageBuffer],
            Dim::Dim1D => [Capability::Sampled1D, Capability::Image1D],
            Dim::DimCube if is_arrayed => [Capability::SampledCubeArray; 2],
            Dim::DimSubpassData => [Capability::InputAttachment; 2],
            _ => [Capability::Shader; 2],
        };
        self.needs.add(capabilities[usize::from(image.is_writable())]);
        let format = stated.unwrap_or(format(image));
        dr::Operand::ImageFormat(format).required_capabilities().into_iter().for_each(|each| self.needs.add(each));
        if image.is_writable() && format == ImageFormat::Unknown {
            self.needs.add(Capability::StorageImageReadWithoutFormat);
            self.needs.add(Capability::StorageImageWriteWithoutFormat);
        }
        if image.scalar.bits() == 64 {
            self.needs.add(Capability::Int64ImageEXT);
        }
        // As in DXC, whether it holds depths is not known.
        let is_read = image.is_writable() || dim == Dim::DimSubpassData;
        let words =
            [dim as u32, 2, is_arrayed.into(), is_multisampled.into(), if is_read { 2 } else { 1 }, format as u32];
        let sampled = self.scalar(sampled_scalar(image));
        self.declare(Op::TypeImage, [sampled].into_iter().chain(words).collect(), None)
    }

    fn number(&mut self, scalar: Scalar, bits: u64) -> Word {
        let (ty, op) = (self.scalar(scalar), if bits == 0 { Op::ConstantFalse } else { Op::ConstantTrue });
        match literal(scalar, bits) {
            Some(literal) => self.declare(Op::Constant, [ty].into_iter().chain(literal).collect(), None),
            None => self.declare(op, smallvec![ty], None),
        }
    }

    pub(super) fn specialized(&mut self, number: u32, scalar: Scalar, default: u64) -> Word {
        let (ty, id, literal) = (self.scalar(scalar), self.id(), literal(scalar, default));
        let op = match (&literal, default) {
            (Some(_), _) => Op::SpecConstant,
            (None, 0) => Op::SpecConstantFalse,
            (None, _) => Op::SpecConstantTrue,
        };
        self.global(op, Some(ty), id, &literal.unwrap_or_default());
        self.decorate(id, None, Decoration::SpecId, &[number]);
        if let Some(known) = self.program.specialized.iter().find(|known| known.id == number) {
            self.name(id, None, &known.name);
        }
        id
    }

    pub(super) fn value(&mut self, value: Value) -> Word {
        if self.values[value.index()] == 0 {
            self.values[value.index()] = match self.module.values.constant(value) {
                Some(constant) => self.constant(self.module.values.ty(value), constant),
                None => self.id(),
            };
        }
        self.values[value.index()]
    }

    fn constant(&mut self, ty: TyId, constant: &Constant) -> Word {
        let (op, parts) = match (constant, &self.module.types[ty]) {
            (&Constant::Scalar(bits), &Ty::Scalar(scalar)) => return self.number(scalar, bits),
            (Constant::Composite(parts), _) => (Op::ConstantComposite, &parts[..]),
            (Constant::Null, _) => (Op::ConstantNull, &[][..]),
            _ => (Op::Undef, &[][..]),
        };
        let operands: Words = parts.iter().map(|&part| self.value(part)).collect();
        let (ty, id) = (self.ty(ty), self.id());
        self.global(op, Some(ty), id, &operands)
    }
}

/// The format that DXC infers from the texel's type. It gives a read-only texture none.
fn format(image: Texture) -> ImageFormat {
    use ImageFormat::*;
    let by_components = match image.scalar {
        _ if !image.is_writable() && image.shape.dim != Dim::DimBuffer => return Unknown,
        Scalar::I16 => [R16i, Rg16i, Unknown, Rgba16i],
        Scalar::U16 => [R16ui, Rg16ui, Unknown, Rgba16ui],
        Scalar::F16 => [R16f, Rg16f, Unknown, Rgba16f],
        Scalar::I32 => [R32i, Rg32i, Unknown, Rgba32i],
        Scalar::U32 | Scalar::Bool => [R32ui, Rg32ui, Unknown, Rgba32ui],
        Scalar::F32 => [R32f, Rg32f, Unknown, Rgba32f],
        Scalar::I64 => [R64i, Unknown, Unknown, Unknown],
        Scalar::U64 => [R64ui, Unknown, Unknown, Unknown],
        Scalar::F64 => return Unknown,
    };
    by_components[usize::from(image.components) - 1]
}

/// `None` for a bool.
fn literal(scalar: Scalar, bits: u64) -> Option<Words> {
    match scalar {
        Scalar::Bool => None,
        Scalar::I16 => Some(smallvec![bits as i16 as Word]),
        _ => Some(section::number(bits, scalar.bits() == 64).collect()),
    }
}
