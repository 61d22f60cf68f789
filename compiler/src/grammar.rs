//! Quick look-ups in SPIR-V's grammar.

use std::sync::LazyLock;

use rspirv::grammar::{INSTRUCTION_TABLE, Instruction};
use rspirv::spirv::Op;

/// `rspirv` searches its table from the start for each instruction that it makes.
pub fn grammar(op: Op) -> &'static Instruction<'static> {
    static BY_OPCODE: LazyLock<Vec<Option<&'static Instruction<'static>>>> = LazyLock::new(|| {
        let mut table = vec![None; 1 + INSTRUCTION_TABLE.iter().map(|it| it.opcode as usize).max().unwrap_or(0)];
        INSTRUCTION_TABLE.iter().for_each(|instruction| table[instruction.opcode as usize] = Some(instruction));
        table
    });
    BY_OPCODE[op as usize].expect("the grammar has every opcode")
}
