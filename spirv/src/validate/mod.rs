//! The structural validator.
//!
//! It refuses only what `spirv-val` refuses too: an instruction, a decoration or a builtin that no rule here names
//! passes. The passes run in a fixed order, and each relies on those before it.

/// Returns a violation of a rule at an instruction.
macro_rules! refuse {
    ($at:expr, $rule:ident, $($detail:tt)+) => {
        return Err($at.violation($crate::Rule::$rule, format!($($detail)+)))
    };
}

/// Returns a violation unless the condition holds.
macro_rules! ensure {
    ($at:expr, $rule:ident, $holds:expr, $($detail:tt)+) => {{
        let holds: bool = $holds;
        if !holds {
            refuse!($at, $rule, $($detail)+);
        }
    }};
}

mod atomics;
mod builtins;
mod capabilities;
mod composites;
mod declarations;
mod decorations;
mod entries;
mod extended;
mod flow;
mod functions;
mod graph;
mod ids;
mod images;
mod layout;
mod locations;
mod logical;
mod memory;
mod narrow;
mod operands;
mod sections;
mod structured;
mod variables;

use std::cell::Cell;

use rspirv::spirv::Op;

use crate::module::{Instruction, Module};
use crate::{Environment, Rule, Violation};

type Checked<T = ()> = Result<T, Violation>;

/// Bounds the few checks whose work is not linear in the module, such as one walk for each entry point.
struct Budget(Cell<u64>);

impl Budget {
    const STEPS: u64 = 200_000_000;

    #[inline]
    fn spend(&self, steps: usize) -> Checked {
        let left = self.0.get().checked_sub(steps as u64).ok_or_else(|| {
            Violation::of_module(Rule::Limit, format!("validation exceeds its limit of {} steps", Self::STEPS))
        })?;
        self.0.set(left);
        Ok(())
    }
}

pub(crate) fn validate(module: &Module, environment: &Environment) -> Checked {
    capabilities::check_version(module, environment)?;
    if let Some(index) = module.newer_than_grammar {
        let announced = capabilities::may_be_newer_than_grammar(module);
        ensure!(module.at(index), BinaryForm, announced, "no extension of the module has this opcode or enumerant");
        return Ok(());
    }
    if capabilities::changes_the_rules(module) {
        return ids::check_all_are_defined(module);
    }
    let budget = Budget(Cell::new(Budget::STEPS));
    let structure = sections::check(module)?;
    capabilities::check(module, environment)?;
    ids::check(module)?;
    declarations::check(module)?;
    decorations::check(module, &budget)?;
    module.instructions().try_for_each(|instruction| check_instruction(instruction, environment, &budget))?;
    for function in &structure.functions {
        functions::check(module, function)?;
        flow::check(module, &structure, function, &budget)?;
    }
    narrow::check(module)?;
    logical::check(module, &budget)?;
    layout::check(module, environment.layout, &budget)?;
    builtins::check_declarations(module)?;
    entries::check(module, &structure, &budget)
}

/// The rules that look at one instruction and the types of its operands.
#[inline]
fn check_instruction(instruction: Instruction, environment: &Environment, budget: &Budget) -> Checked {
    use Op::*;
    match instruction.op {
        Load | Store | CopyMemory => memory::check_access(instruction, environment, budget),
        AccessChain | InBoundsAccessChain | PtrAccessChain | InBoundsPtrAccessChain => memory::check_chain(instruction),
        ArrayLength => memory::check_array_length(instruction),
        PtrEqual | PtrNotEqual | PtrDiff => memory::check_comparison(instruction),
        Variable => variables::check(instruction),
        CompositeConstruct | CompositeExtract | CompositeInsert | VectorShuffle | VectorExtractDynamic
        | VectorInsertDynamic | CopyObject | CopyLogical | Transpose | Select => composites::check(instruction, budget),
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
        | AtomicFMaxEXT => atomics::check_atomic(instruction, environment),
        ControlBarrier | MemoryBarrier => atomics::check_barrier(instruction, environment),
        ImageRead | ImageWrite | ImageFetch | ImageQuerySize | ImageQuerySizeLod | Image => images::check(instruction),
        ImageTexelPointer => images::check_texel_pointer(instruction),
        FunctionCall => functions::check_call(instruction),
        ExtInst => extended::check(instruction),
        _ => operands::check(instruction),
    }
}
