//! The order of a module's sections, and its division into functions and blocks.

use std::ops::Range;

use rspirv::grammar::reflect::is_block_terminator;
use rspirv::spirv::Op;

use super::Checked;
use crate::module::{Instruction, InstructionSet, Module};
use crate::{Rule, Violation};

pub(super) struct Structure {
    pub functions: Vec<Function>,
    /// By instruction: the number of its block within its function, or [`NO_BLOCK`].
    pub block_of: Vec<u32>,
}

pub(super) const NO_BLOCK: u32 = u32::MAX;

pub(super) struct Function {
    /// From its `OpFunction` to before its `OpFunctionEnd`.
    pub instructions: Range<usize>,
    /// Each from its label to its terminator. There is at least one.
    pub blocks: Vec<Range<usize>>,
}

impl Structure {
    /// The number of the function that an instruction lies in.
    pub fn function_of(&self, index: usize) -> Option<usize> {
        let number = self.functions.partition_point(|function| function.instructions.end <= index);
        self.functions.get(number).filter(|function| function.instructions.contains(&index)).map(|_| number)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Section {
    Capabilities,
    Extensions,
    Imports,
    MemoryModel,
    EntryPoints,
    ExecutionModes,
    Sources,
    Names,
    Processes,
    Annotations,
    Declarations,
    Functions,
}

/// The first section that may hold an opcode.
fn section(op: Op) -> Section {
    match op {
        Op::Capability => Section::Capabilities,
        Op::Extension => Section::Extensions,
        Op::ExtInstImport => Section::Imports,
        Op::MemoryModel => Section::MemoryModel,
        Op::EntryPoint => Section::EntryPoints,
        Op::ExecutionMode | Op::ExecutionModeId => Section::ExecutionModes,
        Op::Source | Op::SourceContinued | Op::SourceExtension | Op::String => Section::Sources,
        Op::Name | Op::MemberName => Section::Names,
        Op::ModuleProcessed => Section::Processes,
        _ if op.is_annotation() => Section::Annotations,
        _ if op.is_type() || op.is_constant() || is_also_local(op) => Section::Declarations,
        _ => Section::Functions,
    }
}

/// Whether a declaration may stand in a function too.
fn is_also_local(op: Op) -> bool {
    matches!(op, Op::Variable | Op::Undef | Op::Line | Op::NoLine | Op::ExtInst | Op::ExtInstWithForwardRefsKHR)
}

fn is_terminator(op: Op) -> bool {
    is_block_terminator(op) || op == Op::EmitMeshTasksEXT
}

pub(super) fn check(module: &Module) -> Checked<Structure> {
    let mut index = check_globals(module)?;
    let mut structure = Structure { functions: Vec::new(), block_of: vec![NO_BLOCK; module.len()] };
    while index < module.len() {
        let instruction = module.at(index);
        if instruction.op == Op::Function {
            let function = read_function(module, index, &mut structure.block_of)?;
            index = function.instructions.end;
            structure.functions.push(function);
        } else {
            ensure!(instruction, SectionOrder, instruction.is_note(), "it stands between functions");
        }
        index += 1;
    }
    Ok(structure)
}

/// Returns how many instructions come before the first function.
fn check_globals(module: &Module) -> Checked<usize> {
    let (mut current, mut count, mut has_model) = (Section::Capabilities, 0, false);
    for instruction in module.globals() {
        let own = section(instruction.op);
        let computes = own == Section::Functions || (instruction.op == Op::ExtInst && !instruction.is_note());
        ensure!(instruction, SectionOrder, !computes, "it must stand in a function");
        ensure!(instruction, SectionOrder, own >= current, "it comes after its section has ended");
        if own == Section::MemoryModel {
            ensure!(instruction, SectionOrder, !has_model, "the module has two memory models");
            has_model = true;
        }
        (current, count) = (own, count + 1);
    }
    if has_model { Ok(count) } else { Err(Violation::of_module(Rule::SectionOrder, "the module has no OpMemoryModel")) }
}

fn read_function(module: &Module, start: usize, block_of: &mut [u32]) -> Checked<Function> {
    let mut blocks = Vec::new();
    let mut open = None;
    for (index, block) in block_of.iter_mut().enumerate().skip(start + 1) {
        let instruction = module.at(index);
        match (instruction.op, open) {
            (Op::Label, None) => open = Some(index),
            (Op::FunctionParameter, None) if blocks.is_empty() => {}
            (Op::FunctionEnd, None) => {
                ensure!(module.at(start), Function, !blocks.is_empty(), "the function has no body");
                return Ok(Function { instructions: start..index, blocks });
            }
            (Op::Label | Op::FunctionEnd, Some(_)) => {
                refuse!(instruction, ControlFlow, "the block before has no terminator")
            }
            (Op::Function | Op::FunctionParameter, _) => {
                refuse!(instruction, SectionOrder, "it stands in a function's body")
            }
            (_, None) => ensure!(instruction, SectionOrder, instruction.is_note(), "it stands outside any block"),
            (op, Some(_)) => {
                let local = is_also_local(op) || section(op) == Section::Functions;
                ensure!(instruction, SectionOrder, local, "it may not stand in a function");
            }
        }
        if let Some(label) = open {
            *block = blocks.len() as u32;
            if is_terminator(instruction.op) {
                check_block(module, label..index + 1, blocks.is_empty())?;
                blocks.push(label..index + 1);
                open = None;
            }
        }
    }
    refuse!(module.at(start), SectionOrder, "the function has no OpFunctionEnd")
}

/// Variables open the first block, phis open any other, and a merge comes just before its branch.
fn check_block(module: &Module, block: Range<usize>, first: bool) -> Checked {
    let mut opening = true;
    for index in block.start + 1..block.end - 1 {
        let instruction = module.at(index);
        match instruction.op {
            Op::Variable => ensure!(instruction, SectionOrder, opening && first, "variables must open the first block"),
            Op::Phi => ensure!(instruction, SectionOrder, opening && !first, "phis must open a block after the first"),
            Op::SelectionMerge => check_merge(instruction, [Op::BranchConditional, Op::Switch])?,
            Op::LoopMerge => check_merge(instruction, [Op::BranchConditional, Op::Branch])?,
            Op::Line | Op::NoLine => {}
            Op::ExtInst if module.instruction_set(instruction.arg(0)) == InstructionSet::Debug => {}
            _ => opening = false,
        }
    }
    Ok(())
}

fn check_merge(merge: Instruction, branches: [Op; 2]) -> Checked {
    let fits = branches.contains(&merge.module.at(merge.index + 1).op);
    ensure!(merge, StructuredControlFlow, fits, "it must come just before Op{:?} or Op{:?}", branches[0], branches[1]);
    Ok(())
}
