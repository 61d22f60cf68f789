//! Turns a module into a [`Program`], in one pass over its instructions.
//!
//! The module may be invalid, so the size of every operand is checked here. An instruction that cannot be decoded
//! becomes an operation that fails, and its result poisons its users: what never runs never matters.

mod arithmetic;
mod composite;
mod control;
mod extended;
mod group;
mod image;
mod pointer;
mod registers;
mod variable;

use rspirv::spirv::{ExecutionMode, ExecutionModel, Op};
use rustc_hash::{FxHashMap, FxHashSet};

use super::cell::Cell;
use super::code::{Failure, Operation, Program, Register};
use crate::module::{Entry, Id, Instruction, MatrixLayout, Module};
use crate::{Dispatch, ExecutionError, Limit, Options};

type Decoded<T = ()> = Result<T, Box<Failure>>;

/// More invocations in a group than any device allows.
const MAX_GROUP_SIZE: u128 = 1 << 16;

/// Keeps every register, offset and table index well within 32 bits, whatever the options allow.
const MAX_MEMORY: u64 = 4 << 30;

/// About what a failure takes, with its two copies of a message.
const FAILURE_BYTES: usize = 512;

/// Where an id's value lies. Values never change, so a part of one shares its registers.
#[derive(Clone, Copy, Default)]
struct Value {
    first: Register,
    count: u32,
    /// Whether the registers hold it from the start.
    constant: bool,
    view: View,
}

/// What is known of a pointer beyond its type.
#[derive(Clone, Copy, Default)]
struct View {
    matrix: MatrixLayout,
    read_only: bool,
    /// The length of the runtime array of descriptors that it points to.
    descriptors: u32,
}

#[derive(Clone, Copy, Default)]
enum Meaning {
    #[default]
    None,
    Value(Value),
    /// An index into [`Decoder::failures`].
    Failed(usize),
    /// A type of this many cells. A struct's members start at `member_starts[members..]`; `elements` counts those
    /// of an array over all its dimensions, and is 1 for any other type.
    Type {
        cells: u64,
        members: usize,
        elements: u64,
    },
    /// A label or a function.
    Code {
        address: u32,
    },
}

struct Decoder<'m> {
    module: &'m Module,
    dispatch: &'m Dispatch,
    entry: Entry<'m>,
    interface: FxHashSet<Id>,
    program: Program,
    /// By instruction.
    meanings: Vec<Meaning>,
    failures: Vec<Failure>,
    member_starts: Vec<u64>,
    /// Where the scalars of each laid-out type start in [`Program::scalars`].
    placed: FxHashMap<(Id, MatrixLayout), u32>,
    flow: control::Flow,
    /// The instruction being decoded.
    current: usize,
    /// Whether that is a constant, whose operations run at once.
    folding: bool,
    max_memory: u64,
    memory_left: u64,
}

#[cold]
fn fail<T>(error: ExecutionError) -> Decoded<T> {
    Err(Box::new(Failure::Error(error)))
}

#[cold]
fn unsupported<T>(what: impl Into<String>) -> Decoded<T> {
    fail(ExecutionError::Unsupported(what.into()))
}

pub(super) fn decode(module: &Module, dispatch: &Dispatch, options: &Options) -> Result<Program, ExecutionError> {
    if module.newer_than_grammar.is_some() {
        return Err(ExecutionError::Unsupported("an extension that is newer than its grammar".into()));
    }
    let entry = module.entries().find(|entry| dispatch.entry.as_ref().is_none_or(|name| *name == entry.name));
    let entry = entry.ok_or_else(|| match &dispatch.entry {
        Some(name) => ExecutionError::Mismatch(format!("the module has no entry point `{name}`")),
        None => ExecutionError::Malformed("it has no entry point".into()),
    })?;
    if !matches!(entry.model, Some(ExecutionModel::GLCompute | ExecutionModel::Vertex | ExecutionModel::Fragment)) {
        let stage = entry.model.map_or("unknown".into(), |model| format!("{model:?}"));
        return Err(ExecutionError::Unsupported(format!("the {stage} stage")));
    }
    let max_memory = options.max_memory.min(MAX_MEMORY);
    let mut registers = Vec::with_capacity(2 * module.len());
    registers.push(Cell::ZERO);
    let mut decoder = Decoder {
        module,
        dispatch,
        interface: entry.interface.iter().copied().collect(),
        entry,
        program: Program {
            registers,
            used: vec![false; module.len()],
            operations: Vec::with_capacity(module.len()),
            origins: Vec::with_capacity(module.len()),
            ..Program::default()
        },
        meanings: vec![Meaning::None; module.len()],
        failures: Vec::new(),
        member_starts: Vec::new(),
        placed: FxHashMap::default(),
        flow: control::Flow::default(),
        current: 0,
        folding: false,
        max_memory,
        memory_left: max_memory,
    };
    match decoder.decode_all().map_err(|failure| *failure) {
        Ok(()) => Ok(decoder.program),
        Err(Failure::Error(error)) => Err(error),
        Err(Failure::ReadOnlyStore) => Err(ExecutionError::Malformed("it stores outside a function".into())),
    }
}

impl Decoder<'_> {
    fn decode_all(&mut self) -> Decoded {
        let module = self.module;
        self.program.operations.reserve(module.len());
        self.program.origins.reserve(module.len());
        self.start_code();
        self.program.is_fragment = self.entry.model == Some(ExecutionModel::Fragment);
        let in_squares = (self.entry.function, ExecutionMode::DerivativeGroupQuadsKHR);
        self.program.has_square_quads = module.modes().any(|(function, mode, _)| (function, mode) == in_squares);
        let globals = module.first_function;
        for index in 0..globals {
            self.attempt(module.at(index), Self::global)?;
        }
        self.current = self.entry.instruction.index;
        if self.entry.model == Some(ExecutionModel::GLCompute) {
            let size @ [x, y, _] = self.local_size()?;
            self.expect(
                !self.program.has_square_quads || x % 2 == 0 && y % 2 == 0,
                "the workgroup cannot be cut into squares",
            )?;
            self.program.local_size = Some(size);
        }
        self.call_entry_point();
        for index in globals..module.len() {
            self.attempt(module.at(index), Self::declare)?;
        }
        if self.program.has_collectives {
            self.flow.blocks = super::progress::rank_blocks(module);
        }
        for index in globals..module.len() {
            self.attempt(module.at(index), Self::instruction)?;
        }
        self.resolve_labels();
        Ok(())
    }

    /// Decodes one instruction. Only a limit ends decoding.
    #[inline]
    fn attempt(&mut self, instruction: Instruction, decode: fn(&mut Self, Instruction) -> Decoded) -> Decoded {
        self.current = instruction.index;
        let before = self.program.operations.len();
        let Err(failure) = decode(self, instruction) else {
            return self.charge((self.program.operations.len() - before) as u64, size_of::<Operation>());
        };
        if matches!(*failure, Failure::Error(ExecutionError::Limit(_))) {
            return Err(failure);
        }
        self.charge(1, FAILURE_BYTES)?;
        self.folding = false;
        self.meanings[instruction.index] = Meaning::Failed(self.failures.len());
        self.failures.push((*failure).clone());
        if self.flow.in_function() {
            self.emit(Operation::Fail(failure));
        }
        Ok(())
    }

    fn global(&mut self, instruction: Instruction) -> Decoded {
        match instruction.op {
            Op::Variable => self.global_variable(instruction),
            op if op.is_type() => self.measure_type(instruction),
            op if op.is_constant() || op == Op::Undef => self.constant(instruction),
            _ if instruction.ty != 0 => unsupported(instruction.opcode_name()),
            _ => Ok(()),
        }
    }

    fn instruction(&mut self, instruction: Instruction) -> Decoded {
        use Op::*;
        match instruction.op {
            Load
            | Store
            | CopyMemory
            | AccessChain
            | InBoundsAccessChain
            | PtrAccessChain
            | InBoundsPtrAccessChain
            | ArrayLength
            | PtrDiff => self.pointer_instruction(instruction),
            Function
            | FunctionParameter
            | FunctionEnd
            | FunctionCall
            | Label
            | Phi
            | Branch
            | BranchConditional
            | Switch
            | Return
            | ReturnValue
            | Kill
            | TerminateInvocation
            | DemoteToHelperInvocation
            | Unreachable
            | IsHelperInvocationEXT
            | ControlBarrier => self.control_instruction(instruction),
            CompositeConstruct
            | CompositeConstructReplicateEXT
            | CompositeExtract
            | CompositeInsert
            | VectorShuffle
            | VectorExtractDynamic
            | VectorInsertDynamic
            | CopyObject
            | CopyLogical
            | ExpectKHR
            | Select => self.composite_instruction(instruction),
            ImageRead
            | ImageFetch
            | ImageWrite
            | ImageTexelPointer
            | ImageQuerySize
            | ImageQuerySizeLod
            | ImageQueryLevels
            | ImageQuerySamples
            | ImageQueryLod
            | Image
            | SampledImage
            | ImageSampleImplicitLod
            | ImageSampleExplicitLod
            | ImageSampleDrefImplicitLod
            | ImageSampleDrefExplicitLod
            | ImageGather
            | ImageDrefGather => self.image_instruction(instruction),
            op if group::is_group(op) => self.group_instruction(instruction),
            op if group::is_derivative(op) => self.derivative_instruction(instruction),
            AtomicLoad
            | AtomicStore
            | AtomicExchange
            | AtomicCompareExchange
            | AtomicIIncrement
            | AtomicIDecrement
            | AtomicIAdd
            | AtomicISub
            | AtomicSMin
            | AtomicUMin
            | AtomicSMax
            | AtomicUMax
            | AtomicAnd
            | AtomicOr
            | AtomicXor
            | AtomicFAddEXT
            | AtomicFMinEXT
            | AtomicFMaxEXT => self.atomic(instruction),
            Variable => self.local_variable(instruction).map(drop),
            Undef => self.constant(instruction),
            SelectionMerge | LoopMerge | MemoryBarrier | Nop | AssumeTrueKHR | LifetimeStart | LifetimeStop => Ok(()),
            _ if instruction.is_note() => Ok(()),
            ExtInst => self.extended_instruction(instruction),
            _ => self.arithmetic_instruction(instruction),
        }
    }

    fn local_size(&self) -> Decoded<[u32; 3]> {
        let value_of = |id| self.constant_value(id);
        let mut modes = self.module.modes().filter(|mode| mode.0 == self.entry.function);
        let stated = || modes.find_map(|(_, mode, at)| Module::local_size((mode, at), &value_of));
        let Some(size) = self.module.forced_local_size(&value_of).or_else(stated) else {
            return self.malformed("the entry point has no workgroup size");
        };
        match size.into_iter().map(u128::from).product() {
            0 => self.malformed("the workgroup size is zero"),
            1..=MAX_GROUP_SIZE => Ok(size),
            _ => unsupported(format!("a workgroup above the limit of {MAX_GROUP_SIZE} invocations")),
        }
    }

    /// The text of the instruction is left out, since every user of its result repeats the message.
    #[cold]
    fn malformed<T>(&self, detail: &str) -> Decoded<T> {
        let opcode = self.module.at(self.current).opcode_name();
        fail(ExecutionError::Malformed(format!("{detail} (instruction {}: {opcode})", self.current)))
    }

    #[inline]
    fn expect(&self, holds: bool, detail: &str) -> Decoded {
        if holds { Ok(()) } else { self.malformed(detail) }
    }

    #[inline]
    fn charge(&mut self, count: u64, size: usize) -> Decoded {
        match self.memory_left.checked_sub(count.saturating_mul(size as u64)) {
            Some(left) => self.memory_left = left,
            None => return fail(ExecutionError::Limit(Limit::Memory(self.max_memory))),
        }
        Ok(())
    }
}
