//! Tells what each word of an instruction is, from `rspirv`'s copy of the SPIR-V grammar.

use std::sync::LazyLock;

use rspirv::dr::Operand;
use rspirv::grammar::{self, LogicalOperand, OperandKind, OperandQuantifier};
use rspirv::spirv;

/// Opcodes and enumerants that are handed out to vendors. New ones appear here without a new SPIR-V version.
pub(super) const VENDOR_RANGE: std::ops::Range<u32> = 4096..8192;

/// The lowest mask bit that is handed out to vendors.
const FIRST_VENDOR_BIT: u32 = 1 << 16;

/// `rspirv` searches its table linearly, which would take most of our time.
static BY_OPCODE: LazyLock<Vec<Option<&'static grammar::Instruction<'static>>>> = LazyLock::new(|| {
    let mut table = vec![None; VENDOR_RANGE.end as usize];
    for instruction in grammar::INSTRUCTION_TABLE.iter() {
        if let Some(slot) = table.get_mut(instruction.opcode as usize) {
            slot.get_or_insert(instruction);
        }
    }
    table
});

pub(super) fn lookup(opcode: u32) -> Option<&'static grammar::Instruction<'static>> {
    *BY_OPCODE.get(opcode as usize)?
}

/// Whether `count` words are these operands and all ids. That is so for most instructions, and needs no [`Labeller`].
#[inline]
pub(super) fn are_plain_ids(operands: &[LogicalOperand], count: usize) -> bool {
    for (index, operand) in operands.iter().enumerate() {
        match (operand.kind, operand.quantifier) {
            (OperandKind::IdRef, OperandQuantifier::One) => {}
            (OperandKind::IdRef, OperandQuantifier::ZeroOrMore) => return count >= index,
            (_, OperandQuantifier::ZeroOrOne) => return count == index,
            _ => return false,
        }
    }
    count == operands.len()
}

impl super::Instruction<'_> {
    /// The capabilities of which the opcode needs one.
    pub fn required_capabilities(&self) -> &'static [spirv::Capability] {
        lookup(self.op as u32).map_or(&[], |grammar| grammar.capabilities)
    }
}

macro_rules! enumerations {
    (values: $($value:ident)*; masks: $($mask:ident)*;) => {
        /// `None` if the kind is not an enumeration that we read; `Some(None)` if it has no such value.
        fn enumerant(kind: OperandKind, word: u32) -> Option<Option<Operand>> {
            match kind {
                $(OperandKind::$value => Some(spirv::$value::from_u32(word).map(Operand::$value)),)*
                $(OperandKind::$mask => Some(spirv::$mask::from_bits(word).map(Operand::$mask)),)*
                _ => None,
            }
        }

        fn is_mask(kind: OperandKind) -> bool {
            matches!(kind, $(OperandKind::$mask)|*)
        }
    };
}

enumerations! {
    values: ExecutionModel AddressingModel MemoryModel ExecutionMode StorageClass Dim ImageFormat FPRoundingMode
        LinkageType AccessQualifier FunctionParameterAttribute Decoration BuiltIn GroupOperation Capability
        PackedVectorFormat FPEncoding;
    masks: ImageOperands FPFastMathMode SelectionControl LoopControl FunctionControl MemoryAccess
        TensorAddressingOperands TensorOperands;
}

/// The value of an enumeration, or each set bit of a mask, lowest first.
fn parts(kind: OperandKind, word: u32) -> impl Iterator<Item = u32> {
    let mask = is_mask(kind);
    let mut rest = (!mask || word != 0).then_some(word);
    std::iter::from_fn(move || {
        let word = rest?;
        let part = if mask { word & word.wrapping_neg() } else { word };
        rest = (part != word).then_some(word ^ part);
        Some(part)
    })
}

/// The known enumerants that a word of this kind names.
pub(crate) fn enumerants(kind: OperandKind, word: u32) -> impl Iterator<Item = Operand> {
    parts(kind, word).filter_map(move |part| enumerant(kind, part).flatten())
}

/// Why an instruction's words could not be told apart.
pub(super) enum Unreadable {
    Malformed(String),
    /// A vendor's enumerant that the grammar lacks, whose operands are unknown.
    Newer,
}

/// Labels the words of one instruction. Every kind of id becomes `IdRef`.
pub(super) struct Labeller<'a> {
    pub words: &'a [u32],
    pub kinds: &'a mut [OperandKind],
    pub next: usize,
    /// How many words a number of the instruction's type, or of a switch's selector, takes.
    pub number_words: usize,
}

impl Labeller<'_> {
    pub fn operands(&mut self, operands: &[LogicalOperand]) -> Result<(), Unreadable> {
        for operand in operands {
            match operand.quantifier {
                OperandQuantifier::One => self.operand(operand.kind)?,
                OperandQuantifier::ZeroOrOne if self.has_more() => self.operand(operand.kind)?,
                OperandQuantifier::ZeroOrOne => {}
                OperandQuantifier::ZeroOrMore => {
                    while self.has_more() {
                        self.operand(operand.kind)?;
                    }
                }
            }
        }
        Ok(())
    }

    pub fn has_more(&self) -> bool {
        self.next < self.words.len()
    }

    #[inline]
    fn take(&mut self, kind: OperandKind) -> Result<u32, Unreadable> {
        let Some(&word) = self.words.get(self.next) else {
            return Err(Unreadable::Malformed("an operand is missing".into()));
        };
        self.kinds[self.next] = kind;
        self.next += 1;
        Ok(word)
    }

    fn take_each(&mut self, kinds: impl IntoIterator<Item = OperandKind>) -> Result<(), Unreadable> {
        kinds.into_iter().try_for_each(|kind| self.take(kind).map(drop))
    }

    #[inline]
    fn operand(&mut self, kind: OperandKind) -> Result<(), Unreadable> {
        use OperandKind::{IdMemorySemantics, IdRef, IdScope};
        match kind {
            IdRef | IdScope | IdMemorySemantics => self.take(IdRef).map(drop),
            _ => self.compound_operand(kind),
        }
    }

    fn compound_operand(&mut self, kind: OperandKind) -> Result<(), Unreadable> {
        use OperandKind as Kind;
        let number_words = self.number_words;
        let number = |kind| std::iter::repeat_n(kind, number_words);
        match kind {
            Kind::LiteralString => {
                while !self.take(kind)?.to_le_bytes().contains(&0) {}
                Ok(())
            }
            Kind::LiteralContextDependentNumber => self.take_each(number(kind)),
            Kind::PairLiteralIntegerIdRef => self.take_each(number(Kind::LiteralInteger).chain([Kind::IdRef])),
            Kind::PairIdRefLiteralInteger => self.take_each([Kind::IdRef, Kind::LiteralInteger]),
            Kind::PairIdRefIdRef => self.take_each([Kind::IdRef; 2]),
            Kind::LiteralSpecConstantOpInteger => self.nested_operation(),
            _ => self.enumeration(kind),
        }
    }

    fn nested_operation(&mut self) -> Result<(), Unreadable> {
        let opcode = self.take(OperandKind::LiteralSpecConstantOpInteger)?;
        let operands = lookup(opcode).filter(|nested| nested.opcode != spirv::Op::SpecConstantOp);
        match operands.map(|nested| nested.operands) {
            Some([ty, _, rest @ ..]) if ty.kind == OperandKind::IdResultType => self.operands(rest),
            _ => Err(Unreadable::Malformed(format!("opcode {opcode} cannot make a constant"))),
        }
    }

    fn enumeration(&mut self, kind: OperandKind) -> Result<(), Unreadable> {
        let word = self.take(kind)?;
        let first_vendor_value = if is_mask(kind) { FIRST_VENDOR_BIT..u32::MAX } else { VENDOR_RANGE };
        for part in parts(kind, word) {
            match enumerant(kind, part) {
                None => {}
                Some(Some(known)) => self.operands(&known.additional_operands())?,
                Some(None) if first_vendor_value.contains(&part) => return Err(Unreadable::Newer),
                Some(None) => return Err(Unreadable::Malformed(format!("{part} is no {kind:?}"))),
            }
        }
        Ok(())
    }
}
