//! Plain instructions, types spelled out that must merge with the compiler's own, and decorations.

use hlslsmith_hlsl::features::Feature;
use hlslsmith_hlsl::options::Vulkan;
use hlslsmith_hlsl::syntax::ast::{Attribute, BinaryOp, Expr, TemplateArgument, TypeName};
use hlslsmith_hlsl::syntax::build;
use hlslsmith_hlsl::types::{Scalar, Shape};
use spirv::{Capability, Decoration, Dim, GlslStd450Op as Glsl, ImageFormat, MemorySemantics, Op, Scope};

use super::{Signature, capability, literal_operand, number, opaque_type, parameter, with_attribute};
use crate::expr::{Value, Want, arithmetic_range};
use crate::place::{Borrow, Constness, HandleKind, Objects};
use crate::range::Range;
use crate::state::Generator;
use crate::types::{Num, Ty};

/// Each operator, and its instruction for integers and for floats.
const ARITHMETIC: [(BinaryOp, Op, Op); 3] = [
    (BinaryOp::Add, Op::IAdd, Op::FAdd),
    (BinaryOp::Subtract, Op::ISub, Op::FSub),
    (BinaryOp::Multiply, Op::IMul, Op::FMul),
];

fn is_spellable(num: Num) -> bool {
    !num.is_matrix() && !num.is_thin() && num.scalar != Scalar::Bool
}

fn literal(value: u32) -> TemplateArgument {
    literal_operand(number(value))
}

impl Generator {
    fn short_name(&mut self, ty: TypeName) -> TypeName {
        if self.has_aliases() { self.alias(ty, 0) } else { ty }
    }

    /// `OpTypeInt`, `OpTypeFloat` or `OpTypeVector`.
    fn spelled_number(&mut self, num: Num) -> TypeName {
        let (bits, bytes) = (num.scalar.bits(), num.scalar.bytes());
        let (op, operands) = match num.shape {
            Shape::Vector(length) => {
                (Op::TypeVector, vec![Ty::Num(num.shaped(Shape::Scalar)).argument(), literal(length.into())])
            }
            _ if num.scalar.is_float() => (Op::TypeFloat, vec![literal(bits)]),
            _ => (Op::TypeInt, vec![literal(bits), literal(num.scalar.is_signed().into())]),
        };
        let ty = if num.shape == Shape::Scalar {
            let sizes = [op as u32, bytes, bytes].map(|value| TemplateArgument::Value(number(value)));
            build::template("vk::SpirvType", sizes.into_iter().chain(operands).collect()).into()
        } else {
            opaque_type(op, operands)
        };
        self.short_name(ty)
    }

    /// How pointer types name `ty`. It is the same throughout a case, since to DXC the two spellings are two types.
    pub(super) fn pointee_name(&mut self, ty: &Ty) -> TypeName {
        let is_spelled =
            |num: &Num| is_spellable(*num) && self.palette.spells_pointees && self.has(Feature::SpelledType);
        match ty.num().filter(is_spelled) {
            Some(num) => self.spelled_number(num),
            None => ty.name(),
        }
    }

    /// `OpIAdd` and the like in place of an operator.
    pub fn instruction(&mut self, want: &Want) -> Option<Value> {
        self.arithmetic_instruction(want, false).map(|(value, _)| value)
    }

    /// `UMin` and the like, from GLSL.std.450.
    pub fn extended_instruction(&mut self, want: &Want) -> Option<Value> {
        let num = Some(want.num).filter(|num| is_spellable(*num))?;
        let kind = if num.scalar.is_float() { 0 } else { 1 + usize::from(num.scalar.is_signed()) };
        let op = self.dice.pick(&[[Glsl::FMin, Glsl::UMin, Glsl::SMin], [Glsl::FMax, Glsl::UMax, Glsl::SMax]])[kind];
        let ([left, right], ty) = (self.comparable_operands(want), Ty::Num(num).name());
        let parameters = vec![parameter(ty.clone(), "left"), parameter(ty.clone(), "right")];
        let signature = Signature { extended: Some(op), ..Signature::new(Op::ExtInst, "extremum", ty, parameters, 0) };
        let num = num.within(left.num.range.hull(right.num.range));
        Some(Value { expr: self.instruction_call(signature, None, vec![left.expr, right.expr]), num })
    }

    /// `OpImageQuerySize`, which takes an image and not a pointer to one.
    pub fn image_size(&mut self, want: &Want) -> Option<Value> {
        let rank = Some(want.num).filter(|num| num.scalar == Scalar::U32 && is_spellable(*num))?.shape.components();
        let image = self.borrow_handle(|view| match view.kind() {
            Some(HandleKind::Texture(sides)) => sides as u32 == rank,
            kind => kind == Some(HandleKind::Typed) && rank == 1,
        })?;
        let (num, parameters) = (want.num.within(Range::unsigned(20)), vec![parameter(image.type_name(), "image")]);
        let mut signature = Signature::new(Op::ImageQuerySize, "sizeOf", Ty::Num(num).name(), parameters, 0);
        signature.needs.push(capability(Capability::ImageQuery));
        Some(Value { expr: self.instruction_call(signature, None, vec![image.expr]), num })
    }

    /// An instruction whose result has a spelled type, which `OpCopyObject` hands back as the native one.
    pub fn through_spelled_type(&mut self, want: &Want) -> Option<Value> {
        let (value, spelled) = self.arithmetic_instruction(want, true)?;
        let signature =
            Signature::new(Op::CopyObject, "native", Ty::Num(value.num).name(), vec![parameter(spelled?, "value")], 0);
        Some(Value { expr: self.instruction_call(signature, None, vec![value.expr]), ..value })
    }

    fn arithmetic_instruction(&mut self, want: &Want, is_spelled: bool) -> Option<(Value, Option<TypeName>)> {
        let num = Some(want.num).filter(|num| is_spellable(*num))?;
        let (operator, for_integers, for_floats) = self.dice.pick(&ARITHMETIC);
        let operands = num.within(if num.is_unsigned() { Range::of(num.scalar) } else { Range::modest(num.scalar) });
        let [left, right] = [want.depth, 0].map(|depth| self.value(operands, depth));
        let range =
            Some(arithmetic_range(operator, left.num.range, right.num.range)).filter(|range| range.fits(num.scalar));
        let (native, spelled) = (Ty::Num(num).name(), is_spelled.then(|| self.spelled_number(num)));
        let parameters = vec![parameter(native.clone(), "left"), parameter(native.clone(), "right")];
        let op = if num.scalar.is_float() { for_floats } else { for_integers };
        let signature = Signature::new(op, "calculate", spelled.clone().unwrap_or(native), parameters, 0);
        let expr = self.instruction_call(signature, None, vec![left.expr, right.expr]);
        Some((Value { expr, num: num.within(range.unwrap_or(Range::of(num.scalar))) }, spelled))
    }

    /// A storage image of one component, copied to its spelled type and back. Any other handle is left alone.
    pub fn through_spelled_image(&mut self, borrow: &Borrow) -> Expr {
        let texel = borrow.view.ty.innermost().num().filter(|num| num.shape == Shape::Scalar);
        let (dimension, texel) = match (borrow.view.kind(), texel) {
            (Some(HandleKind::Texture(rank)), Some(texel)) => ([Dim::Dim1D, Dim::Dim2D, Dim::Dim3D][rank - 1], texel),
            (Some(HandleKind::Typed), Some(texel)) if borrow.view.constness == Constness::Mutable => {
                (Dim::DimBuffer, texel)
            }
            _ => return borrow.expr.clone(),
        };
        let format = match texel.scalar {
            Scalar::F32 => ImageFormat::R32f,
            Scalar::I32 => ImageFormat::R32i,
            _ => ImageFormat::R32ui,
        };
        // Depth unknown, no layers, no samples, for storage.
        let words = [dimension as u32, 2, 0, 0, 2, format as u32].map(literal);
        let spelled = self.short_name(opaque_type(Op::TypeImage, [Ty::Num(texel).argument()].into_iter().chain(words)));
        let copy = |prefix, to: &TypeName, from: &TypeName| {
            Signature::new(Op::CopyObject, prefix, to.clone(), vec![parameter(from.clone(), "image")], 0)
        };
        let there =
            self.instruction_call(copy("spelled", &spelled, &borrow.type_name()), None, vec![borrow.expr.clone()]);
        self.instruction_call(copy("native", &borrow.type_name(), &spelled), None, vec![there])
    }

    /// An instruction with no result that changes no value: `OpNop`, or a barrier that waits for nobody.
    pub fn idle_instruction(&mut self) -> Option<()> {
        let semantics = MemorySemantics::ACQUIRE_RELEASE | MemorySemantics::UNIFORM_MEMORY;
        let (op, words) = match self.frame.has_effects && self.wants(Feature::Barrier, 60) {
            true => (Op::MemoryBarrier, vec![("scope", Scope::Device as u32), ("semantics", semantics.bits())]),
            false => (Op::Nop, Vec::new()),
        };
        let parameters = words.iter().map(|(name, _)| parameter(build::ty("uint"), name)).collect();
        let signature = Signature::new(op, "idle", build::ty("void"), parameters, 0);
        let call = self.instruction_call(signature, None, words.iter().map(|&(_, word)| number(word)).collect());
        self.emit(call);
        Some(())
    }

    /// Now and then, a decoration for a writable resource or a member that changes no value.
    pub fn memory_decoration(&mut self) -> Option<Attribute> {
        if self.options.vulkan >= Vulkan::V1_1Spirv1_4 && self.wants(Feature::Decorate, 10) {
            return Some(build::attribute(
                "vk::ext_decorate_string",
                vec![number(Decoration::UserSemantic as u32), build::string("MEANING")],
            ));
        }
        let decoration = self.dice.pick(&[Decoration::Coherent, Decoration::Volatile]);
        self.wants(Feature::Decorate, 30).then(|| build::attribute("vk::ext_decorate", vec![number(decoration as u32)]))
    }

    /// An instruction that says something of a struct, and changes no value.
    pub fn decorate_type(&mut self) -> Option<()> {
        let undecorated = self.palette.records.iter().filter(|record| !self.palette.decorated.contains(&record.number));
        let record = self.dice.pick_from(undecorated).filter(|_| self.frame.depth == 0)?.clone();
        self.palette.decorated.push(record.number);
        let (member, name) = (self.dice.pick(&record.fields).chain[0], u32::from_le_bytes(*b"abc\0"));
        let (op, words) = match self.dice.below(10) {
            0..5 => {
                (Op::MemberDecorate, vec![member, self.dice.pick(&[Decoration::Coherent, Decoration::Volatile]) as u32])
            }
            5..8 => (Op::Decorate, vec![Decoration::NoContraction as u32]),
            8 => (Op::MemberName, vec![member, name]),
            _ => (Op::Name, vec![name]),
        };
        // Such operands can only be literals, so the declaration need not say so.
        let is_marked = self.dice.chance(70);
        let word = |at| {
            let plain = parameter(build::ty("uint"), &format!("word{at}"));
            if is_marked { with_attribute("vk::ext_literal", plain) } else { plain }
        };
        let parameters = [parameter(build::ty("uint"), "type")].into_iter().chain((0..words.len()).map(word)).collect();
        let ty = build::call(build::template("vk::type_id", vec![Ty::Record(record).argument()]), Vec::new());
        let arguments = [ty].into_iter().chain(words.into_iter().map(number)).collect();
        let call =
            self.instruction_call(Signature::new(op, "decorate", build::ty("void"), parameters, 0), None, arguments);
        self.frame.writes |= Objects::SINKS;
        self.emit(call);
        if self.dice.chance(10) {
            let text = vec![with_attribute("vk::ext_literal", parameter(build::ty("uint"), "text"))];
            let signature = Signature::new(Op::SourceExtension, "remark", build::ty("void"), text, 0);
            let call = self.instruction_call(signature, None, vec![number(name)]);
            self.emit(call);
        }
        Some(())
    }
}
