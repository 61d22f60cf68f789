//! Quick look-ups in SPIR-V's grammar.

use std::sync::LazyLock;

use rspirv::grammar::{INSTRUCTION_TABLE, Instruction};
use rspirv::spirv::Op;
use rustc_hash::FxHashMap;

/// `rspirv` searches its table from the start for each instruction that it makes.
pub fn grammar(op: Op) -> &'static Instruction<'static> {
    static BY_OPCODE: LazyLock<FxHashMap<Op, &'static Instruction<'static>>> =
        LazyLock::new(|| INSTRUCTION_TABLE.iter().map(|instruction| (instruction.opcode, instruction)).collect());
    BY_OPCODE[&op]
}
