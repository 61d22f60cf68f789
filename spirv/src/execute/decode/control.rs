//! Decodes functions, branches, phis and barriers.
//!
//! Until [`Decoder::resolve_labels`], an operation's targets are ids. A phi has a second set of registers, which each
//! predecessor fills before it branches, so that all phis of a block take their values at once.

use rspirv::spirv::{MemorySemantics, Op, Scope};
use rustc_hash::FxHashMap;

use super::{Decoded, Decoder, Meaning, Value, unsupported};
use crate::ExecutionError;
use crate::execute::code::{Address, Failure, Operation, Ordered};
use crate::execute::progress::Block;
use crate::module::{Id, Instruction, mask};

/// Where the operation lies that every jump to no label leads to.
const NOWHERE: Address = 0;

#[derive(Default)]
pub(super) struct Flow {
    function: Id,
    block: Id,
    /// Whether instructions now make operations.
    emitting: bool,
    signatures: FxHashMap<Id, Signature>,
    /// By phi: the registers that its predecessors fill.
    arriving: FxHashMap<Id, Value>,
    /// By block: each value that it hands to a phi, and where to.
    leaving: FxHashMap<Id, Vec<(Id, Value)>>,
    /// What the module's memory barriers order. A control barrier next to one orders that too.
    fenced: Ordered,
    /// Empty unless the module has collective operations.
    pub blocks: FxHashMap<Id, Block>,
}

struct Signature {
    result: Value,
    parameters: Vec<Value>,
}

impl Flow {
    pub fn in_function(&self) -> bool {
        self.emitting
    }
}

fn broken(detail: &str) -> Operation {
    Operation::Fail(Box::new(Failure::Error(ExecutionError::Malformed(detail.into()))))
}

impl Decoder<'_> {
    pub(super) fn start_code(&mut self) {
        self.emit(broken("a branch or a call leads nowhere"));
        self.program.start = NOWHERE + 1;
    }

    /// Follows the operations that initialise global variables.
    pub(super) fn call_entry_point(&mut self) {
        self.emit(Operation::Jump(self.entry.function));
    }

    /// Notes what an instruction may be asked about before its turn comes.
    pub(super) fn declare(&mut self, instruction: Instruction) -> Decoded {
        match instruction.op {
            Op::Function => {
                self.flow.function = instruction.id;
                let result = self.allocate_value(instruction.ty)?;
                self.flow.signatures.insert(instruction.id, Signature { result, parameters: Vec::new() });
            }
            Op::FunctionParameter => {
                let parameter = self.result(instruction)?;
                self.flow.signatures.entry(self.flow.function).and_modify(|each| each.parameters.push(parameter));
            }
            Op::Phi => {
                let arriving = self.allocate_value(instruction.ty)?;
                self.flow.arriving.insert(instruction.id, arriving);
                for pair in instruction.args.chunks_exact(2) {
                    self.flow.leaving.entry(pair[1]).or_default().push((pair[0], arriving));
                }
            }
            Op::MemoryBarrier => {
                self.flow.fenced = self.ordered_by(instruction.arg(1));
                self.program.has_fences = true;
            }
            op => self.program.has_collectives |= super::group::is_collective(op),
        }
        Ok(())
    }

    pub(super) fn control_instruction(&mut self, instruction: Instruction) -> Decoded {
        let here = Meaning::Code { address: self.program.operations.len() as Address };
        let operation = match instruction.op {
            Op::Function => {
                (self.flow.function, self.flow.emitting) = (instruction.id, true);
                self.meaning(instruction.id)?;
                self.meanings[instruction.index] = here;
                return Ok(());
            }
            Op::Label => {
                self.flow.block = instruction.id;
                self.meanings[instruction.index] = here;
                let Some(&block) = self.flow.blocks.get(&instruction.id) else { return Ok(()) };
                Operation::Enter(block)
            }
            Op::FunctionParameter => return self.meaning(instruction.id).map(drop),
            Op::Phi => {
                let own = self.result(instruction)?;
                let arriving = self.flow.arriving.get(&instruction.id).copied().unwrap_or(own);
                self.copy(own.first, arriving.first, own.count);
                return Ok(());
            }
            Op::FunctionCall => return self.call(instruction),
            Op::Branch | Op::BranchConditional | Op::Switch => self.branch(instruction)?,
            Op::ReturnValue => {
                let result = self.flow.signatures.get(&self.flow.function).map(|each| each.result).unwrap_or_default();
                let value = self.operand(instruction.arg(0), result.count)?;
                self.copy(result.first, value, result.count);
                Operation::Return
            }
            Op::Return => Operation::Return,
            Op::Kill | Op::TerminateInvocation => Operation::Kill,
            Op::DemoteToHelperInvocation => Operation::Demote,
            Op::IsHelperInvocationEXT => {
                let to = self.allocate(1)?;
                self.define_registers(instruction, to, 1)?;
                Operation::IsHelper { to }
            }
            Op::ControlBarrier => self.barrier(instruction)?,
            Op::Unreachable => Operation::Unreachable,
            _ => broken("a function ends without a return"),
        };
        self.emit(operation);
        Ok(())
    }

    fn call(&mut self, instruction: Instruction) -> Decoded {
        let (function, arguments) = (instruction.arg(0), instruction.args_from(1));
        self.meaning(function)?;
        let values = arguments.iter().map(|&argument| self.value(argument)).collect::<Decoded<Vec<_>>>()?;
        let fits = |signature: &&Signature| {
            signature.parameters.iter().map(|each| each.count).eq(values.iter().map(|each| each.count))
        };
        let Some(signature) = self.flow.signatures.get(&function).filter(fits) else {
            return self.malformed("the arguments do not fit the function");
        };
        let result = signature.result;
        for (parameter, value) in signature.parameters.clone().into_iter().zip(values) {
            self.copy(parameter.first, value.first, value.count);
        }
        self.emit(Operation::Call(function));
        let to = self.allocate(result.count.into())?;
        self.copy(to, result.first, result.count);
        self.define_registers(instruction, to, result.count)
    }

    fn branch(&mut self, instruction: Instruction) -> Decoded<Operation> {
        for (id, arriving) in self.flow.leaving.remove(&self.flow.block).unwrap_or_default() {
            let value = self.operand(id, arriving.count)?;
            self.copy(arriving.first, value, arriving.count);
        }
        Ok(match instruction.op {
            Op::Branch => Operation::Jump(instruction.arg(0)),
            Op::BranchConditional => {
                let condition = self.operand(instruction.arg(0), 1)?;
                Operation::Branch { condition, then: instruction.arg(1), otherwise: instruction.arg(2) }
            }
            _ => {
                let (selector, numeric) = self.numbers(instruction.arg(0))?;
                let start = self.program.cases.len();
                self.program
                    .cases
                    .extend(instruction.cases().map(|(value, label)| (value & mask(numeric.width), label)));
                self.program.cases[start..].sort_by_key(|case| case.0);
                let cases = start as u32..self.program.cases.len() as u32;
                Operation::Switch { selector, default: instruction.arg(1), cases }
            }
        })
    }

    /// What these memory semantics order, together with the module's memory barriers.
    fn ordered_by(&self, semantics: Id) -> Ordered {
        let semantics = MemorySemantics::from_bits_truncate(self.constant_value(semantics).unwrap_or(0) as u32);
        Ordered {
            shared: self.flow.fenced.shared || semantics.contains(MemorySemantics::WORKGROUP_MEMORY),
            buffers: self.flow.fenced.buffers
                || semantics.intersects(MemorySemantics::UNIFORM_MEMORY | MemorySemantics::IMAGE_MEMORY),
        }
    }

    fn barrier(&mut self, instruction: Instruction) -> Decoded<Operation> {
        let is_workgroup = |scope| self.constant_value(scope) == Some(Scope::Workgroup as u64);
        if !is_workgroup(instruction.arg(0)) {
            return unsupported("barriers for other than the workgroup");
        }
        self.program.has_fences |= !is_workgroup(instruction.arg(1));
        Ok(Operation::Barrier(self.ordered_by(instruction.arg(2))))
    }

    pub(super) fn resolve_labels(&mut self) {
        self.emit(broken("the module ends inside a function"));
        let resolve = |target: &mut Address| {
            *target = match self.module.index_of(*target).map(|index| self.meanings[index]) {
                Some(Meaning::Code { address }) => address,
                _ => NOWHERE,
            }
        };
        self.program.cases.iter_mut().for_each(|case| resolve(&mut case.1));
        for operation in &mut self.program.operations {
            match operation {
                Operation::Jump(target) | Operation::Call(target) | Operation::Switch { default: target, .. } => {
                    resolve(target);
                }
                Operation::Branch { then, otherwise, .. } => [then, otherwise].into_iter().for_each(resolve),
                _ => {}
            }
        }
    }
}
