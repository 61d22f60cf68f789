//! Instructions of inline SPIR-V that the checker gave no meaning to. They come out as written, with real pointers
//! and images in the place of handles.

use hlslsmith_hlsl::diagnostic::Code;
use hlslsmith_hlsl::program::{self, Instruction};
use hlslsmith_hlsl::types::{Resource, Type};
use rspirv::grammar::{OperandKind, reflect};
use rspirv::spirv::Op;

use super::Lowerer;
use super::handle::is_handle;
use super::location::Location;
use crate::grammar::grammar;
use crate::ir::{Operand, Statement, Value};

/// An evaluated operand.
enum Argument {
    Ready(Operand),
    Pointer(Location),
    /// Passed by value, and so loaded.
    Image(Location),
}

impl Lowerer<'_> {
    pub(super) fn inline_instruction(&mut self, instruction: &Instruction, result: Type) -> Value {
        let op = if instruction.set.is_some() { Some(Op::ExtInst) } else { Op::from_u32(instruction.opcode) };
        let Some(op) = op else {
            return self.refuse(Code::Unsupported, format!("SPIR-V has no opcode {}", instruction.opcode), result);
        };
        if let Some(value) = self.variable_pointer_instruction(op, &instruction.operands, result) {
            return value;
        }
        let name = grammar(op).opname;
        let takes_pointer = |operand: &_| matches!(operand, program::Operand::Value(value) if is_handle(value.ty));
        let casts = matches!(op, Op::Bitcast | Op::ConvertPtrToU) && instruction.operands.iter().any(takes_pointer);
        if casts || self.program.types.contains(result, &is_handle) {
            let message = format!("Op{name} cannot be used on a logical pointer or a resource: neither has an address");
            return self.refuse(Code::LogicalPointer, message, result);
        }
        if reflect::is_abort(op) && instruction.operands.is_empty() {
            self.push(Statement::Stop(op));
            return self.undefined(result);
        }
        if shapes_the_module(op) {
            return self.refuse(Code::Unsupported, format!("Op{name} cannot be written as an intrinsic"), result);
        }
        let mut operands = Vec::new();
        if let Some(set) = &instruction.set {
            operands.extend([Operand::Set(set.clone().into()), Operand::Literal(instruction.opcode)]);
        }
        let arguments: Vec<Argument> = instruction.operands.iter().map(|operand| self.argument(operand)).collect();
        self.with_real_operands(op, result, &arguments, operands)
    }

    fn undefined(&mut self, ty: Type) -> Value {
        let ty = self.plain(ty);
        self.module.undefined(ty)
    }

    fn refuse(&mut self, code: Code, message: String, result: Type) -> Value {
        self.fail(code, message);
        self.undefined(result)
    }

    fn argument(&mut self, operand: &program::Operand) -> Argument {
        match operand {
            program::Operand::Literal(word) => Argument::Ready(Operand::Literal(*word)),
            program::Operand::Type(ty) => Argument::Ready(Operand::Type(self.native(*ty))),
            program::Operand::Value(value) => match value.ty {
                Type::Resource(Resource::Image(_)) => Argument::Image(self.referent(value)),
                ty if is_handle(ty) => Argument::Pointer(self.referent(value)),
                _ => Argument::Ready(self.value(value).into()),
            },
        }
    }

    /// Appends the instruction once for each thing that its handles may name.
    fn with_real_operands(
        &mut self,
        op: Op,
        result: Type,
        arguments: &[Argument],
        mut operands: Vec<Operand>,
    ) -> Value {
        for (index, argument) in arguments.iter().enumerate() {
            let location = match argument {
                Argument::Ready(operand) => {
                    operands.push(operand.clone());
                    continue;
                }
                Argument::Pointer(location) | Argument::Image(location) => location,
            };
            return self.with_known_root(location, result, &mut |this, location| {
                let real = match (this.pointer(location), argument) {
                    (Operand::Pointer(image), Argument::Image(_)) => this.read(*image).into(),
                    (pointer, _) => pointer,
                };
                let operands = operands.iter().cloned().chain([real]).collect();
                this.with_real_operands(op, result, &arguments[index + 1..], operands)
            });
        }
        if grammar(op).operands.iter().any(|operand| operand.kind == OperandKind::IdResultType) {
            let ty = self.plain(result);
            return self.perform(op, Some(ty), operands);
        }
        self.perform(op, None, operands);
        self.undefined(result)
    }
}

/// Whether an instruction is part of the frame of a module or of its control flow, which the compiler makes.
fn shapes_the_module(op: Op) -> bool {
    let operands = grammar(op).operands;
    let defines_no_value = operands.first().is_some_and(|operand| operand.kind == OperandKind::IdResult);
    defines_no_value
        || reflect::is_block_terminator(op)
        || matches!(op, Op::Phi | Op::LoopMerge | Op::SelectionMerge | Op::Variable | Op::TypeForwardPointer)
        || matches!(op, Op::Function | Op::FunctionParameter | Op::FunctionEnd | Op::FunctionCall)
        || matches!(op, Op::MemoryModel | Op::EntryPoint | Op::ExecutionMode | Op::ExecutionModeId)
}
