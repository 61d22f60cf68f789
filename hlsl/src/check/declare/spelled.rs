//! The types in `vk::`. A type spelled in inline SPIR-V becomes the native type that it describes (pointer rule 1).

use spirv::{Dim, ImageFormat, Op};

use super::TemplateValue;
use crate::check::{Checker, Result, error, unsupported};
use crate::features::Feature;
use crate::layout::{Layout, Memory};
use crate::source::Span;
use crate::syntax::ast;
use crate::types::{Dimension, Image, Resource, Scalar, Shape, Space, SpirvType, Type, TypeOperand};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::check) enum VkType {
    Sized,
    Opaque,
    Literal,
    IntegralConstant,
    BufferPointer,
}

impl VkType {
    pub(super) const ALL: [(&'static str, VkType); 5] = [
        ("SpirvType", VkType::Sized),
        ("SpirvOpaqueType", VkType::Opaque),
        ("Literal", VkType::Literal),
        ("integral_constant", VkType::IntegralConstant),
        ("BufferPointer", VkType::BufferPointer),
    ];
}

/// The size of a device address.
const ADDRESS_BYTES: u32 = 8;

impl<'a> Checker<'a> {
    pub(super) fn vk_type(&mut self, kind: VkType, arguments: &'a [ast::TemplateArgument], span: Span) -> Result<Type> {
        use TemplateValue::{Integer, Type as Of};
        let word =
            |value: i128| u32::try_from(value).or_else(|_| error(span, format!("{value} does not fit in a word")));
        match (kind, &self.template_values(arguments)?[..]) {
            (VkType::IntegralConstant, &[Of(ty), Integer(value)]) => match ty.numeric() {
                Some((scalar, Shape::Scalar)) if !scalar.is_float() => {
                    Ok(self.operand_type(TypeOperand::Constant(scalar, scalar.wrap(value))))
                }
                _ => error(span, "`vk::integral_constant` takes an integer type"),
            },
            (VkType::Literal, &[Of(ty)]) => match self.as_operand(ty) {
                TypeOperand::Constant(_, bits) => Ok(self.operand_type(TypeOperand::Literal(word(bits.into())?))),
                _ => error(span, "`vk::Literal` takes a `vk::integral_constant`"),
            },
            (VkType::BufferPointer, &[Of(target)] | &[Of(target), Integer(0)]) => {
                self.buffer_pointer(target, None, span)
            }
            (VkType::BufferPointer, &[Of(target), Integer(alignment)]) => {
                self.buffer_pointer(target, Some(alignment), span)
            }
            (VkType::Opaque, &[Integer(opcode), ref operands @ ..]) => {
                self.spelled_type(word(opcode)?, None, operands, span)
            }
            (
                VkType::Sized,
                &[Integer(opcode), Integer(size @ 0..=0xffff), Integer(alignment @ 0..=0xffff), ref operands @ ..],
            ) => self.spelled_type(word(opcode)?, Some((size as u32, alignment.max(1) as u32)), operands, span),
            _ => error(span, "these are not the template arguments that this type takes"),
        }
    }

    /// `vk::Literal<...>` and `vk::integral_constant<...>` are empty structs that stand for an operand.
    pub(super) fn operand_type(&mut self, operand: TypeOperand) -> Type {
        let known =
            self.types.structs.iter().zip(&self.declarations.structs).find(|(_, info)| info.operand == Some(operand));
        if let Some(((id, _), _)) = known {
            return Type::Struct(id);
        }
        let name = match operand {
            TypeOperand::Constant(scalar, bits) => format!("vk::integral_constant<{}, {bits}>", scalar.name()),
            TypeOperand::Literal(word) => format!("vk::Literal<vk::integral_constant<uint, {word}>>"),
            TypeOperand::Type(ty) => return ty,
        };
        let id = self.new_struct(name, self.root, Span::default());
        self.declarations.structs[id.index()].operand = Some(operand);
        Type::Struct(id)
    }

    pub(super) fn as_operand(&self, ty: Type) -> TypeOperand {
        let marked = if let Type::Struct(id) = ty { self.declarations.structs[id.index()].operand } else { None };
        marked.unwrap_or(TypeOperand::Type(ty))
    }

    pub(in crate::check) fn buffer_pointer(
        &mut self,
        target: Type,
        alignment: Option<i128>,
        span: Span,
    ) -> Result<Type> {
        self.uses(Feature::BufferPointer);
        self.device_pointer(target, alignment, span)
    }

    /// The target may be incomplete, as in a linked list.
    pub(in crate::check) fn device_pointer(
        &mut self,
        target: Type,
        alignment: Option<i128>,
        span: Span,
    ) -> Result<Type> {
        let is_complete = self.require_complete(target, span).is_ok();
        if is_complete || target == Type::Void {
            self.require_layout(target, span)?;
        } else {
            self.uses(Feature::LinkedStruct);
        }
        let alignment = match alignment {
            Some(given) => match u32::try_from(given) {
                Ok(alignment) if alignment.is_power_of_two() => alignment,
                _ => return error(span, format!("the alignment {given} is not a power of two")),
            },
            None => *self.declarations.default_alignments.entry(target).or_insert_with(|| match is_complete {
                true => Layout::of(&self.types, target, Memory::Storage, self.options).alignment,
                false => ADDRESS_BYTES,
            }),
        };
        Ok(Type::DevicePointer(self.types.intern(target), alignment))
    }

    /// The type of a pointer to a place.
    pub(in crate::check) fn pointer_to(&mut self, space: Space, target: Type) -> Type {
        let id = self.types.intern(target);
        match space {
            // All that is known of a part of an object is that its scalars are aligned.
            Space::Device => Type::DevicePointer(id, self.extent(target).widest_scalar),
            _ => Type::Pointer(space, id),
        }
    }

    fn spelled_type(
        &mut self,
        opcode: u32,
        storage: Option<(u32, u32)>,
        values: &[TemplateValue],
        span: Span,
    ) -> Result<Type> {
        let operands = values.iter().map(|value| match *value {
            TemplateValue::Type(ty) => Ok(self.as_operand(ty)),
            _ => error(span, "an operand must be a type, a `vk::Literal` or a `vk::integral_constant`"),
        });
        let operands = operands.collect::<Result<Vec<_>>>()?;
        self.requirements.type_opcodes.insert(opcode);
        if let (Some(Op::TypePointer), &[TypeOperand::Literal(class), TypeOperand::Type(target)]) =
            (Op::from_u32(opcode), &operands[..])
        {
            return self.spelled_pointer(class, target, span);
        }
        self.uses(Feature::SpelledType);
        if let Some(ty) = self.native_type(opcode, &operands, span)? {
            self.note_type(ty);
            return Ok(ty);
        }
        let spelled = SpirvType { opcode, operands, storage };
        let known = self.types.spirv.iter().find(|(_, known)| **known == spelled).map(|(id, _)| id);
        self.spend(self.types.spirv.len(), span)?;
        Ok(Type::Spirv(known.unwrap_or_else(|| self.types.spirv.push(spelled))))
    }

    fn spelled_pointer(&mut self, class: u32, target: Type, span: Span) -> Result<Type> {
        self.uses(Feature::SpelledPointer);
        let Some(space) = Space::of_storage_class(class) else {
            return unsupported(span, format!("a pointer in storage class {class}"));
        };
        if matches!(space, Space::Uniform | Space::StorageBuffer | Space::PushConstant | Space::Device) {
            self.require_layout(target, span)?;
            let is_aggregate =
                matches!(target, Type::Struct(_) | Type::Array(..) | Type::Numeric(_, Shape::Matrix(..)));
            self.uses_if(is_aggregate, Feature::LaidOutPointer);
        }
        self.require_complete(target, span)?;
        if self.extent(target).depth >= crate::limits::TYPE_DEPTH {
            return crate::check::past_limit(span, crate::limits::TYPE_DEPTH, "types inside one another");
        }
        Ok(self.pointer_to(space, target))
    }

    /// The type that the compiler would declare with this very instruction.
    fn native_type(&mut self, opcode: u32, operands: &[TypeOperand], span: Span) -> Result<Option<Type>> {
        use TypeOperand::{Constant, Literal, Type as Of};
        let scalar = |scalar| Some(Type::scalar(scalar));
        let Some(op) = Op::from_u32(opcode) else { return Ok(None) };
        Ok(match (op, operands) {
            (Op::TypeVoid, []) => Some(Type::Void),
            (Op::TypeBool, []) => scalar(Scalar::Bool),
            (Op::TypeInt, [Literal(16), Literal(0)]) => scalar(Scalar::U16),
            (Op::TypeInt, [Literal(16), Literal(1)]) => scalar(Scalar::I16),
            (Op::TypeInt, [Literal(32), Literal(0)]) => scalar(Scalar::U32),
            (Op::TypeInt, [Literal(32), Literal(1)]) => scalar(Scalar::I32),
            (Op::TypeInt, [Literal(64), Literal(0)]) => scalar(Scalar::U64),
            (Op::TypeInt, [Literal(64), Literal(1)]) => scalar(Scalar::I64),
            (Op::TypeFloat, [Literal(16)]) => scalar(Scalar::F16),
            (Op::TypeFloat, [Literal(32)]) => scalar(Scalar::F32),
            (Op::TypeFloat, [Literal(64)]) => scalar(Scalar::F64),
            (Op::TypeVector, &[Of(Type::Numeric(scalar, Shape::Scalar)), Literal(length @ 2..=4)]) => {
                Some(Type::Numeric(scalar, Shape::Vector(length as u8)))
            }
            // A SPIR-V column is an HLSL row.
            (Op::TypeMatrix, &[Of(Type::Numeric(scalar, Shape::Vector(columns @ 2..))), Literal(rows @ 2..=4)])
                if scalar.is_float() =>
            {
                Some(Type::Numeric(scalar, Shape::Matrix(rows as u8, columns)))
            }
            (Op::TypeArray, &[Of(element), Constant(_, length)]) => {
                Some(self.array_of(element, length.into(), span)?)
            }
            // Sampled type, dimension, depth, arrayed, multisampled, sampled, format.
            (
                Op::TypeImage,
                &[
                    Of(Type::Numeric(scalar, Shape::Scalar)),
                    Literal(dim),
                    Literal(2),
                    Literal(0),
                    Literal(0),
                    Literal(2),
                    Literal(format),
                ],
            ) => storage_image(scalar, dim, format).map(|image| Type::Resource(Resource::Image(image))),
            _ => None,
        })
    }
}

fn storage_image(scalar: Scalar, dim: u32, format: u32) -> Option<Image> {
    use ImageFormat::*;
    let dimension = match Dim::from_u32(dim)? {
        Dim::Dim1D => Dimension::D1,
        Dim::Dim2D => Dimension::D2,
        Dim::Dim3D => Dimension::D3,
        Dim::DimBuffer => Dimension::Buffer,
        _ => return None,
    };
    let components = match (scalar, ImageFormat::from_u32(format)?) {
        (Scalar::F32, R32f)
        | (Scalar::I32, R32i)
        | (Scalar::U32, R32ui)
        | (Scalar::I64, R64i)
        | (Scalar::U64, R64ui) => 1,
        (Scalar::F32, Rg32f) | (Scalar::I32, Rg32i) | (Scalar::U32, Rg32ui) => 2,
        (Scalar::F32, Rgba32f) | (Scalar::I32, Rgba32i) | (Scalar::U32, Rgba32ui) => 4,
        _ => return None,
    };
    Some(Image { dimension, scalar, components, writable: true })
}
