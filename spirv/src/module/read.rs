//! Splits bytes into instructions.

use std::cell::Cell;
use std::collections::BTreeSet;

use rspirv::dr::Operand;
use rspirv::grammar::OperandKind;
use rspirv::spirv::{AddressingModel, Capability, MAGIC_NUMBER, Op};

use super::grammar::{self, Labeller, Unreadable, VENDOR_RANGE};
use super::{HEADER_WORDS, Module, Span, Type, Use};
use crate::{Position, Rule, Violation};

const MAX_BYTES: usize = 64 << 20;
const MAX_VISITS: u32 = 1 << 25;

/// SPIR-V's universal limit.
const MAX_BOUND: u32 = 0x3f_ffff;

/// The words in the machine's order, whichever order the file has.
fn words_of(bytes: &[u8]) -> Result<Vec<u32>, Violation> {
    if bytes.len() > MAX_BYTES {
        return Err(Violation::of_module(
            Rule::Limit,
            format!("the module exceeds the size limit of {MAX_BYTES} bytes"),
        ));
    }
    let (words, rest) = bytes.as_chunks::<4>();
    let words: Vec<u32> = match words.first() {
        Some(&first) if first == MAGIC_NUMBER.to_le_bytes() => words.iter().copied().map(u32::from_le_bytes).collect(),
        Some(&first) if first == MAGIC_NUMBER.to_be_bytes() => words.iter().copied().map(u32::from_be_bytes).collect(),
        None if rest.is_empty() => return Err(Violation::of_module(Rule::BinaryForm, "the module is empty")),
        _ => return Err(Violation::of_module(Rule::BinaryForm, "the file does not start with SPIR-V's magic number")),
    };
    if !rest.is_empty() || words.len() < HEADER_WORDS {
        return Err(Violation::of_module(
            Rule::BinaryForm,
            format!("the module is cut off after {} bytes", bytes.len()),
        ));
    }
    Ok(words)
}

impl Module {
    pub fn read(bytes: &[u8]) -> Result<Self, Violation> {
        let words = words_of(bytes)?;
        let [0, minor, 1, 0] = words[1].to_le_bytes() else {
            return Err(Violation::of_module(Rule::Version, format!("{:#010x} is no SPIR-V version", words[1])));
        };
        let bound = words[3];
        if bound > MAX_BOUND {
            return Err(Violation::of_module(
                Rule::Limit,
                format!("the id bound {bound} exceeds the limit of {MAX_BOUND}"),
            ));
        }
        let mut module = Self {
            minor,
            newer_than_grammar: None,
            addressing: None,
            first_function: 0,
            kinds: vec![OperandKind::IdRef; words.len()],
            spans: Vec::with_capacity(words.len() / 4),
            uses: Vec::with_capacity(words.len() / 2),
            definitions: vec![0; bound as usize],
            decorations: Vec::new(),
            decoration_starts: Vec::new(),
            facts: Vec::new(),
            capabilities: Vec::new(),
            extensions: BTreeSet::new(),
            visits_left: Cell::new(MAX_VISITS),
            words,
        };
        let mut start = HEADER_WORDS;
        while start < module.words.len() {
            start = module.read_instruction(start)?;
        }
        module.first_function = module.spans.iter().take_while(|span| span.op != Op::Function).count();
        let model = module.globals().find(|each| each.op == Op::MemoryModel).map(|model| model.arg(0));
        module.addressing = model.and_then(AddressingModel::from_u32);
        module.collect_decorations()?;
        module.collect_type_facts()?;
        Ok(module)
    }

    /// Returns where the next instruction starts.
    fn read_instruction(&mut self, start: usize) -> Result<usize, Violation> {
        let (count, opcode) = (self.words[start] as usize >> 16, self.words[start] & 0xffff);
        let end = start + count;
        if count == 0 || end > self.words.len() {
            let detail = if count == 0 { "the instruction has no words" } else { "the module is cut off" };
            return Err(self.unreadable(start, detail.into()));
        }
        let (args, first_use) = (start as u32 + 1, self.uses.len() as u32);
        let mut span = Span { op: Op::Nop, ty: 0, id: 0, start: start as u32, args, end: end as u32, first_use };
        match self.label_operands(&mut span, opcode) {
            Ok(()) => {}
            Err(Unreadable::Newer) => self.newer_than_grammar = self.newer_than_grammar.or(Some(self.len())),
            Err(Unreadable::Malformed(detail)) => return Err(self.unreadable(start, detail)),
        }
        self.note_uses(span);
        self.spans.push(span);
        if span.op == Op::Capability {
            Capability::from_u32(self.words[end - 1]).into_iter().for_each(|declared| self.enable(declared));
        } else if span.op == Op::Extension {
            self.extensions.insert(self.at(self.len() - 1).string(0).0);
        }
        if span.id != 0 {
            let detail = match self.definitions.get_mut(span.id as usize) {
                Some(slot @ 0) => {
                    *slot = self.spans.len() as u32;
                    return Ok(end);
                }
                Some(_) => format!("%{} is defined twice", span.id),
                None => format!("%{} is not below the bound of {}", span.id, self.definitions.len()),
            };
            return Err(self.at(self.len() - 1).violation(Rule::IdDefinition, detail));
        }
        Ok(end)
    }

    fn note_uses(&mut self, span: Span) {
        let (user, args) = (self.len() as u32, span.args as usize..span.end as usize);
        if span.ty != 0 {
            self.uses.push(Use { id: span.ty, user, place: 0 });
        }
        for ((&id, kind), place) in self.words[args.clone()].iter().zip(&self.kinds[args]).zip(1..) {
            if matches!(kind, OperandKind::IdRef) {
                self.uses.push(Use { id, user, place });
            }
        }
    }

    fn label_operands(&mut self, span: &mut Span, opcode: u32) -> Result<(), Unreadable> {
        let Some(grammar) = grammar::lookup(opcode) else {
            self.kinds[span.args as usize..span.end as usize].fill(OperandKind::LiteralInteger);
            let vendor = VENDOR_RANGE.contains(&opcode);
            return Err(if vendor { Unreadable::Newer } else { Unreadable::Malformed("no such opcode".into()) });
        };
        span.op = grammar.opcode;
        let mut operands = grammar.operands;
        for (kind, field) in [(OperandKind::IdResultType, &mut span.ty), (OperandKind::IdResult, &mut span.id)] {
            if operands.first().is_some_and(|operand| operand.kind == kind) {
                if span.args == span.end || self.words[span.args as usize] == 0 {
                    return Err(Unreadable::Malformed("the result or its type is missing".into()));
                }
                *field = self.words[span.args as usize];
                span.args += 1;
                operands = &operands[1..];
            }
        }
        let range = span.args as usize..span.end as usize;
        if grammar::are_plain_ids(operands, range.len()) {
            return Ok(());
        }
        self.kinds[range.clone()].fill(OperandKind::LiteralInteger);
        let first = self.words[range.clone()].first().copied().unwrap_or(0);
        let number_words = match span.op {
            Op::Constant | Op::SpecConstant => self.number_words(span.ty)?,
            Op::Switch => self.number_words(self.type_of(first))?,
            _ => 1,
        };
        let mut labeller =
            Labeller { words: &self.words[range.clone()], kinds: &mut self.kinds[range], next: 0, number_words };
        labeller.operands(operands)?;
        if matches!(span.op, Op::ExtInst | Op::ExtInstWithForwardRefsKHR) {
            labeller.kinds[2..].fill(OperandKind::IdRef);
            if !self.instruction_set(first).takes_only_ids() {
                self.kinds[span.args as usize + 2..span.end as usize].fill(OperandKind::LiteralInteger);
            }
        } else if labeller.has_more() {
            return Err(Unreadable::Malformed("the instruction has too many operands".into()));
        }
        Ok(())
    }

    fn number_words(&self, ty: u32) -> Result<usize, Unreadable> {
        match self.definition(ty) {
            Some(ty) if matches!(ty.op, Op::TypeInt | Op::TypeFloat) => Ok(ty.arg(0).div_ceil(32).max(1) as usize),
            _ if self.newer_than_grammar.is_some() || self.ty(ty) == Type::Other => Err(Unreadable::Newer),
            _ => Err(Unreadable::Malformed("a number needs an integer or float type".into())),
        }
    }

    fn enable(&mut self, capability: Capability) {
        if !self.has(capability) {
            self.capabilities.push(capability);
            Operand::Capability(capability).required_capabilities().into_iter().for_each(|more| self.enable(more));
        }
    }

    #[cold]
    fn unreadable(&self, start: usize, detail: String) -> Violation {
        let opcode = super::text::opcode_name(self.words[start] & 0xffff);
        let position = Position { index: self.len(), text: format!("{opcode} at word {start}"), opcode };
        Violation { position: Some(Box::new(position)), ..Violation::of_module(Rule::BinaryForm, detail) }
    }

    /// What an `OpExtInstImport` imports.
    pub fn instruction_set(&self, id: u32) -> InstructionSet {
        let Some(import) = self.definition(id).filter(|import| import.op == Op::ExtInstImport) else {
            return InstructionSet::Other;
        };
        let starts_with = |name: &[u8]| {
            import.args.iter().flat_map(|word| word.to_le_bytes()).take(name.len()).eq(name.iter().copied())
        };
        if starts_with(b"GLSL.std.450\0") {
            InstructionSet::Glsl
        } else if starts_with(b"NonSemantic.") {
            InstructionSet::NonSemantic
        } else if starts_with(b"OpenCL.DebugInfo.100\0") || starts_with(b"DebugInfo\0") {
            InstructionSet::Debug
        } else {
            InstructionSet::Other
        }
    }
}

/// A set of extended instructions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum InstructionSet {
    Glsl,
    NonSemantic,
    /// The older debug sets, which mix ids and literals.
    Debug,
    Other,
}

impl InstructionSet {
    fn takes_only_ids(self) -> bool {
        matches!(self, Self::Glsl | Self::NonSemantic)
    }
}

impl super::Instruction<'_> {
    /// Whether it is a line or an extended instruction that has no effect.
    #[inline]
    pub fn is_note(&self) -> bool {
        match self.op {
            Op::Line | Op::NoLine => true,
            Op::ExtInst | Op::ExtInstWithForwardRefsKHR => {
                matches!(self.module.instruction_set(self.arg(0)), InstructionSet::NonSemantic | InstructionSet::Debug)
            }
            _ => false,
        }
    }
}
