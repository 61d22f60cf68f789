//! Calls of `[[vk::ext_instruction]]` functions.
//!
//! Instructions on pointers become places, loads, stores and atomics, so that their types and their right to store are
//! checked here and not by a validator. Any other instruction is passed on as it is.

use spirv::Op;

use crate::check::declare::Callee;
use crate::check::expr::Term;
use crate::check::{Checker, Result, attributes, error, unsupported};
use crate::diagnostic::{Code, Diagnostic};
use crate::features::Feature;
use crate::program::{Atomic, AtomicOp, Direction, Expr, ExprKind, Instruction, Operand, Place, PlaceKind};
use crate::source::Span;
use crate::syntax::ast;
use crate::types::{Resource, Scalar, Shape, Space, Type};

/// One call, with its operands converted.
struct Inline {
    op: Op,
    operands: std::vec::IntoIter<Operand>,
    result: Type,
    span: Span,
}

impl Inline {
    fn next_value(&mut self) -> Result<Expr> {
        match self.operands.next() {
            Some(Operand::Value(value)) => Ok(value),
            Some(_) => {
                error(self.span, format!("Op{:?} needs a value where this call gives a literal or a type", self.op))
            }
            None => error(self.span, format!("Op{:?} needs more operands", self.op)),
        }
    }

    fn end(&mut self) -> Result<()> {
        self.operands.next().map_or(Ok(()), |_| error(self.span, format!("Op{:?} takes fewer operands", self.op)))
    }
}

fn atomic_op(op: Op) -> Option<AtomicOp> {
    Some(match op {
        Op::AtomicLoad => AtomicOp::Load,
        Op::AtomicStore => AtomicOp::Store,
        Op::AtomicExchange => AtomicOp::Exchange,
        Op::AtomicCompareExchange => AtomicOp::CompareExchange,
        Op::AtomicIAdd | Op::AtomicIIncrement | Op::AtomicFAddEXT => AtomicOp::Add,
        Op::AtomicISub | Op::AtomicIDecrement => AtomicOp::Subtract,
        Op::AtomicAnd => AtomicOp::And,
        Op::AtomicOr => AtomicOp::Or,
        Op::AtomicXor => AtomicOp::Xor,
        Op::AtomicSMin => AtomicOp::SignedMin,
        Op::AtomicSMax => AtomicOp::SignedMax,
        Op::AtomicUMin => AtomicOp::UnsignedMin,
        Op::AtomicUMax => AtomicOp::UnsignedMax,
        Op::AtomicFMinEXT => AtomicOp::FloatMin,
        Op::AtomicFMaxEXT => AtomicOp::FloatMax,
        _ => return None,
    })
}

/// Of a type that `OpBitcast` takes.
fn bytes_of(ty: Type) -> Option<u32> {
    let scalar = if matches!(ty, Type::DevicePointer(..)) { Type::scalar(crate::types::Scalar::U64) } else { ty };
    scalar.numeric().map(|(scalar, shape)| scalar.bytes() * shape.components())
}

impl<'a> Checker<'a> {
    pub(super) fn call_instruction(
        &mut self,
        callee: &Callee,
        attribute: &'a ast::Attribute,
        terms: Vec<Term>,
        span: Span,
    ) -> Result<Expr> {
        let syntax = self.declarations.functions[callee.declaration].syntax;
        let opcode = self.within_template(callee.scope, |checker| {
            checker.apply_attributes(&syntax.attributes)?;
            checker.attribute_number(attribute, 0)
        })?;
        let set = (attribute.arguments.len() > 1).then(|| attributes::string(attribute, 1)).transpose()?;
        let set = set.filter(|name| !name.is_empty());
        if set.is_some_and(|name| name.starts_with("NonSemantic.")) {
            self.only_checks(Feature::OtherInlineSpirv, span);
        }
        let parameters = syntax.parameters.iter().zip(&callee.signature.parameters);
        let mut operands = Vec::new();
        for (term, (parameter, &(ty, direction))) in terms.into_iter().zip(parameters) {
            self.within_template(callee.scope, |checker| checker.apply_attributes(&parameter.attributes))?;
            self.add_operand(term, parameter, ty, direction, &mut operands)?;
        }
        let result = callee.signature.result;
        let op = Op::from_u32(opcode).filter(|_| set.is_none());
        self.note_operands(op, &operands);
        if let Some(op) = op.filter(|&op| self.acts_on_pointers(op, &operands, result)) {
            return self.pointer_instruction(Inline { op, operands: operands.into_iter(), result, span });
        }
        if opcode > u16::MAX.into() && set.is_none() {
            return error(attribute.name.span, format!("{opcode} is not an opcode"));
        }
        if op == Some(Op::Bitcast) && self.has_logical_pointer(&operands, result) {
            return Err(Diagnostic::new(
                Code::LogicalPointer,
                span,
                "a logical pointer has no bits: OpBitcast can neither make nor take one",
            ));
        }
        if let (Some(Op::Bitcast), [Operand::Value(value)]) = (op, &operands[..]) {
            self.doubts_if(bytes_of(value.ty) != bytes_of(result), span);
        }
        let instruction = Instruction { opcode, set: set.map(Into::into), operands };
        Ok(Expr { kind: ExprKind::Instruction(Box::new(instruction)), ty: result, span })
    }

    fn add_operand(
        &mut self,
        term: Term,
        parameter: &ast::Variable,
        ty: Type,
        direction: Direction,
        operands: &mut Vec<Operand>,
    ) -> Result<()> {
        let span = term.span();
        let reference = attributes::find(&parameter.attributes, "vk::ext_reference");
        if let Term::TypeId(ty, _) = term {
            operands.push(Operand::Type(ty));
        } else if attributes::find(&parameter.attributes, "vk::ext_literal").is_some() {
            let value = self.convert(term, ty)?;
            let (ExprKind::Constant(bits), Some((scalar, _))) = (self.folded(value).kind, ty.numeric()) else {
                return error(span, "a `vk::ext_literal` argument must be a constant");
            };
            operands.push(Operand::Literal(bits as u32));
            operands.extend((scalar.bytes() == 8).then_some(Operand::Literal((bits >> 32) as u32)));
        } else if reference.is_some() || direction != Direction::In {
            self.note_reference(reference);
            let term = match (term.ty(), ty) {
                (Type::Struct(_) | Type::Resource(Resource::Constant(_)), Type::Struct(base)) => {
                    let place = self.place(term)?;
                    Term::Place(self.base_part(place, base))
                }
                _ => term,
            };
            if term.ty() != ty {
                return error(
                    span,
                    format!("a reference to {} cannot name a {}", self.quote(ty), self.quote(term.ty())),
                );
            }
            operands.push(Operand::Value(self.address_of(term)?));
        } else {
            let value = self.convert(term, ty)?;
            operands.push(Operand::Value(self.folded(value)));
        }
        Ok(())
    }

    fn note_operands(&mut self, op: Option<Op>, operands: &[Operand]) {
        let takes =
            |test: fn(Type) -> bool| operands.iter().any(|it| matches!(it, Operand::Value(value) if test(value.ty)));
        let calculates = matches!(op, Some(Op::PtrAccessChain | Op::PtrDiff | Op::PtrEqual | Op::PtrNotEqual));
        self.uses_if(calculates && takes(|ty| matches!(ty, Type::Pointer(..))), Feature::PointerArithmetic);
        let takes_image = takes(|ty| matches!(ty, Type::Resource(Resource::Image(_))));
        self.uses_if(takes_image && op != Some(Op::CopyObject), Feature::ImageOperand);
    }

    fn note_reference(&mut self, attribute: Option<&ast::Attribute>) {
        self.uses(Feature::Reference);
        let Some(span) = attribute.map(|attribute| attribute.name.span).filter(|_| self.options.warn_deprecated) else {
            return;
        };
        if self.warnings.iter().all(|warning| warning.span != span) {
            let message = "`vk::ext_reference` is deprecated: take a pointer, and pass `vk::addrof(place)`";
            self.warnings.push(Diagnostic::new(Code::Deprecated, span, message));
        }
    }

    fn folded(&self, value: Expr) -> Expr {
        match (self.evaluate(&value), value.ty.numeric()) {
            (Some(constant), Some((scalar, _))) => Expr::constant(scalar.wrap(constant), value.ty, value.span),
            _ => value,
        }
    }

    fn has_logical_pointer(&self, operands: &[Operand], result: Type) -> bool {
        let types = operands
            .iter()
            .filter_map(|operand| if let Operand::Value(value) = operand { Some(value.ty) } else { None });
        types.chain([result]).any(|ty| self.contents(ty).logical_pointers)
    }

    fn acts_on_pointers(&self, op: Op, operands: &[Operand], result: Type) -> bool {
        let is_address = |ty| matches!(ty, Type::DevicePointer(..));
        match (op, operands) {
            (Op::Bitcast | Op::ConvertPtrToU | Op::ConvertUToPtr, [Operand::Value(value)]) => {
                let pair = [value.ty, result];
                pair.into_iter().any(is_address)
                    && pair.into_iter().all(|ty| is_address(ty) || ty == Type::scalar(Scalar::U64))
            }
            (Op::PtrAccessChain, [Operand::Value(base), ..]) => matches!(base.ty, Type::Pointer(..)),
            (Op::Select, _) => matches!(result, Type::Pointer(..)),
            (Op::Load | Op::Store | Op::CopyMemory | Op::CopyObject | Op::CopyLogical, _) => true,
            (Op::AccessChain | Op::InBoundsAccessChain | Op::ImageTexelPointer, _) => true,
            _ => atomic_op(op).is_some(),
        }
    }

    fn pointer_instruction(&mut self, mut call: Inline) -> Result<Expr> {
        let (first, span) = (call.next_value()?, call.span);
        let value = match call.op {
            Op::Bitcast | Op::ConvertPtrToU | Op::ConvertUToPtr => first.converted(call.result),
            Op::CopyObject | Op::CopyLogical => call.end().map(|()| first)?,
            Op::Select => self.select_pointer(first, &mut call)?,
            Op::AccessChain | Op::InBoundsAccessChain => self.access_chain(first, &mut call)?,
            Op::PtrAccessChain => self.neighbour(first, &mut call)?,
            Op::ImageTexelPointer => self.texel_pointer(first, &mut call)?,
            // What may follow a load's or a store's operands says how to access memory, which the compiler decides.
            Op::Load => {
                let place = self.plain_memory(first, call.op)?;
                self.value(Term::Place(place))?
            }
            Op::Store | Op::CopyMemory => {
                let (place, mut value) = (self.plain_memory(first, call.op)?, call.next_value()?);
                if call.op == Op::CopyMemory {
                    value = Expr::load(self.plain_memory(value, call.op)?);
                }
                self.check_store(&place, span)?;
                let value = self.exactly(value, place.ty, call.op)?;
                Expr::assign(place, value).converted(Type::Void)
            }
            _ => self.inline_atomic(first, &mut call)?,
        };
        self.exactly(Expr { span, ..value }, call.result, call.op)
    }

    /// SPIR-V converts nothing, so an operand or a result must have the very type (pointer rule 6).
    fn exactly(&self, value: Expr, ty: Type, op: Op) -> Result<Expr> {
        match (value.ty, ty) {
            (given, wanted) if given == wanted => Ok(value),
            // Alignments are no part of a SPIR-V pointer type.
            (Type::DevicePointer(given, _), Type::DevicePointer(wanted, _)) if given == wanted => {
                Ok(value.converted(ty))
            }
            (given, wanted) => {
                let code = if matches!(given, Type::Pointer(..)) { Code::LogicalPointer } else { Code::Type };
                let message =
                    format!("Op{op:?} has {} here, where {} is required", self.quote(given), self.quote(wanted));
                Err(Diagnostic::new(code, value.span, message))
            }
        }
    }

    fn plain_memory(&mut self, pointer: Expr, op: Op) -> Result<Place> {
        let place = self.deref(pointer)?;
        if place.space == Space::Image {
            let message = format!("Op{op:?} cannot use a pointer to a texel: only atomics can");
            return Err(Diagnostic::new(Code::LogicalPointer, place.span, message));
        }
        Ok(place)
    }

    fn select_pointer(&mut self, condition: Expr, call: &mut Inline) -> Result<Expr> {
        self.uses(Feature::PointerChoice);
        let mut steps = Vec::new();
        let mut held = |checker: &mut Self, value, ty| {
            checker.exactly(value, ty, Op::Select).map(|value| checker.hold(&mut steps, value))
        };
        let condition = held(self, condition, Type::BOOL)?;
        let (then, otherwise) =
            (held(self, call.next_value()?, call.result)?, held(self, call.next_value()?, call.result)?);
        call.end()?;
        Ok(Expr::conditional(condition, then, otherwise).after(steps))
    }

    fn access_chain(&mut self, base: Expr, call: &mut Inline) -> Result<Expr> {
        self.uses(Feature::ManualChain);
        let mut place = self.deref(base)?;
        while call.operands.len() > 0 {
            let index = call.next_value()?;
            let span = index.span;
            self.integer_scalar(&Term::Value(index.clone()), "an access chain")?;
            // SPIR-V has no vectors of one component and no matrices of one row or column: they take fewer indices.
            place = match place.ty {
                Type::Struct(id) => match self.evaluate(&index) {
                    Some(at) if (0..self.types[id].members.len() as i128).contains(&at) => {
                        self.member_at(place, at as u32, span)
                    }
                    _ => {
                        return error(
                            span,
                            format!("this must be the constant index of a member of {}", self.quote(place.ty)),
                        );
                    }
                },
                Type::Numeric(_, Shape::Vector(1) | Shape::Matrix(1, _) | Shape::Matrix(_, 1)) => {
                    return unsupported(span, format!("a hand-made chain into {}", self.quote(place.ty)));
                }
                _ => self.subscript(place, Term::Value(index))?,
            };
        }
        Ok(self.pointer_expr(place))
    }

    /// The step along the array stays an instruction, and the indices after it become a chain.
    fn neighbour(&mut self, base: Expr, call: &mut Inline) -> Result<Expr> {
        let (ty, distance) = (base.ty, call.next_value()?);
        self.integer_scalar(&Term::Value(distance.clone()), "an access chain")?;
        let operands = vec![Operand::Value(base), Operand::Value(distance)];
        let step = Instruction { opcode: Op::PtrAccessChain as u32, set: None, operands };
        let pointer = Expr { kind: ExprKind::Instruction(Box::new(step)), ty, span: call.span };
        if call.operands.len() == 0 { Ok(pointer) } else { self.access_chain(pointer, call) }
    }

    fn texel_pointer(&mut self, pointer: Expr, call: &mut Inline) -> Result<Expr> {
        self.uses(Feature::TexelPointer);
        let image = self.deref(pointer)?;
        let Type::Resource(Resource::Image(kind)) = image.ty else {
            return error(
                image.span,
                format!("OpImageTexelPointer needs a pointer to an image, not to {}", self.quote(image.ty)),
            );
        };
        let (coordinate, sample) = (call.next_value()?, call.next_value()?);
        call.end()?;
        let rank = kind.dimension.rank();
        if ![Scalar::U32, Scalar::I32].into_iter().any(|scalar| coordinate.ty == Type::vector_or_scalar(scalar, rank)) {
            return error(coordinate.span, format!("a texel of this image is named by {rank} integer(s)"));
        }
        if self.evaluate(&sample) != Some(0) {
            return error(sample.span, "the sample must be the constant 0");
        }
        let (image, coordinate) =
            (Box::new(self.value(Term::Place(image))?), Box::new(coordinate.each_to(Scalar::U32)));
        let texel = Place {
            kind: PlaceKind::Texel { image, coordinate },
            ty: kind.texel(),
            space: Space::Image,
            span: call.span,
        };
        self.address_of(Term::Place(texel))
    }

    fn inline_atomic(&mut self, pointer: Expr, call: &mut Inline) -> Result<Expr> {
        let (name, span) = (call.op, call.span);
        let op = atomic_op(name).expect("every other instruction on pointers has been handled");
        let place = self.deref(pointer)?;
        let is_float = self.atomic_scalar(&place)?.is_float();
        let takes_either = matches!(op, AtomicOp::Load | AtomicOp::Store | AtomicOp::Exchange);
        if !takes_either && is_float != matches!(name, Op::AtomicFAddEXT | Op::AtomicFMinEXT | Op::AtomicFMaxEXT) {
            return error(place.span, format!("Op{name:?} cannot act on {}", self.quote(place.ty)));
        }
        let mut word = |call: &mut Inline| Ok(self.constant_term(Term::Value(call.next_value()?))? as u32);
        let ordering = Some((word(call)?, word(call)?));
        if op == AtomicOp::CompareExchange {
            word(call)?;
        }
        let operand = |call: &mut Inline| self.exactly(call.next_value()?, place.ty, name);
        let value = match name {
            Op::AtomicLoad => None,
            Op::AtomicIIncrement | Op::AtomicIDecrement => Some(Expr::filled(1.0, place.ty, span)),
            _ => Some(operand(call)?),
        };
        let comparand = (op == AtomicOp::CompareExchange).then(|| operand(call)).transpose()?;
        call.end()?;
        let atomic = self.atomic(Atomic { op, place, value, comparand, ordering }, span);
        Ok(if op == AtomicOp::Store { atomic.converted(Type::Void) } else { atomic })
    }
}
