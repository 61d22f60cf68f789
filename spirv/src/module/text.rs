//! Instructions as assembly, in the notation of `spirv-dis --raw-id`.

use std::fmt;

use rspirv::binary::Disassemble;
use rspirv::grammar::OperandKind;
use rspirv::spirv::{GlslStd450Op, Op, SourceLanguage};

use super::{Instruction, InstructionSet, Type, enumerants, grammar, sign_extend};

/// Such as `OpLoad`.
pub fn opcode_name(opcode: u32) -> String {
    grammar::lookup(opcode).map_or_else(|| format!("Op#{opcode}"), |grammar| format!("Op{}", grammar.opname))
}

impl Instruction<'_> {
    pub fn opcode_name(&self) -> String {
        opcode_name(self.words()[0] & 0xffff)
    }

    /// The instruction of GLSL.std.450 that this `OpExtInst` names.
    pub fn glsl(&self) -> Option<GlslStd450Op> {
        let glsl = self.op == Op::ExtInst && self.module.instruction_set(self.arg(0)) == InstructionSet::Glsl;
        GlslStd450Op::from_u32(self.arg(1)).filter(|_| glsl)
    }

    fn number(&self) -> String {
        let bits = self.literal();
        match self.module.ty(self.ty) {
            Type::Int { width, signed: true } => sign_extend(bits, width).to_string(),
            Type::Float { width: 16 } => half::f16::from_bits(bits as u16).to_string(),
            Type::Float { width: 32 } => f32::from_bits(bits as u32).to_string(),
            Type::Float { width: 64 } => f64::from_bits(bits).to_string(),
            _ => bits.to_string(),
        }
    }

    /// The text of the operand at `index`, and the index of the next.
    fn operand(&self, index: usize) -> (String, usize) {
        let (word, kind) = (self.args[index], self.kinds()[index]);
        let text = match kind {
            OperandKind::LiteralString => {
                let (text, next) = self.string(index);
                return (format!("{text:?}"), next);
            }
            OperandKind::LiteralContextDependentNumber => return (self.number(), self.args.len()),
            OperandKind::IdRef => Some(format!("%{word}")),
            OperandKind::LiteralExtInstInteger => self.glsl().map(|name| format!("{name:?}")),
            OperandKind::LiteralSpecConstantOpInteger => Op::from_u32(word).map(|name| format!("{name:?}")),
            OperandKind::SourceLanguage => SourceLanguage::from_u32(word).map(|name| format!("{name:?}")),
            OperandKind::LiteralInteger => None,
            _ => {
                let names: Vec<String> = enumerants(kind, word).map(|name| name.disassemble()).collect();
                (word == 0 || !names.is_empty()).then(|| if names.is_empty() { "None".into() } else { names.join("|") })
            }
        };
        (text.unwrap_or_else(|| word.to_string()), index + 1)
    }
}

impl fmt::Display for Instruction<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.id != 0 {
            write!(f, "%{} = ", self.id)?;
        }
        f.write_str(&self.opcode_name())?;
        if self.ty != 0 {
            write!(f, " %{}", self.ty)?;
        }
        let mut index = 0;
        while index < self.args.len() {
            let (text, next) = self.operand(index);
            write!(f, " {text}")?;
            index = next;
        }
        Ok(())
    }
}
