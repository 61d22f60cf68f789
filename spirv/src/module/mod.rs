//! A module as words, with the tables that every other part looks things up in.
//!
//! [`Module::read`] promises that each instruction has the operands of its opcode, that each id has at most one
//! definition, and that types form no cycle except through a pointer and nest to a bounded depth. It promises nothing
//! else: every accessor here answers for any id, defined or not.

mod decorations;
mod grammar;
mod layout;
mod read;
mod stage;
pub(crate) mod text;
mod types;

use std::cell::Cell;
use std::collections::BTreeSet;
use std::ops::Range;

use rspirv::grammar::OperandKind;
use rspirv::spirv::{AddressingModel, Capability, Op};

pub(crate) use decorations::Decorated;
pub(crate) use grammar::enumerants;
pub(crate) use layout::{MatrixLayout, Stop};
pub(crate) use read::InstructionSet;
pub(crate) use stage::{Entry, StagePart, StageScalar};
pub(crate) use types::{Class, Holds, Image, Numeric, Type};

use crate::{Position, Rule, Violation};

/// A SPIR-V id. No valid one is 0, which accessors return for "none".
pub(crate) type Id = u32;

/// The words before the first instruction.
pub(crate) const HEADER_WORDS: usize = 5;

pub(crate) struct Module {
    pub words: Vec<u32>,
    /// The `x` of SPIR-V 1.x.
    pub minor: u8,
    /// The first instruction with a vendor's opcode or enumerant that our grammar lacks. Its operands are unknown.
    pub newer_than_grammar: Option<usize>,
    pub addressing: Option<AddressingModel>,
    /// The index of the first `OpFunction`, or the number of instructions if there is none.
    pub first_function: usize,
    /// What each word is, in step with `words`.
    kinds: Vec<OperandKind>,
    spans: Vec<Span>,
    /// In the order of the words.
    uses: Vec<Use>,
    /// By id: one more than the index of the instruction that defines it, or 0.
    definitions: Vec<u32>,
    /// Sorted.
    decorations: Vec<Decorated>,
    /// Where those of each id start, and then where they end.
    decoration_starts: Vec<u32>,
    /// By instruction index, up to the last type.
    facts: Vec<types::Facts>,
    /// Declared and implied.
    capabilities: Vec<Capability>,
    extensions: BTreeSet<String>,
    /// Types share their parts, so a walk over one can be far longer than the module. All walks draw on this.
    visits_left: Cell<u32>,
}

/// Where an instruction lies in the words.
#[derive(Clone, Copy)]
struct Span {
    op: Op,
    ty: Id,
    id: Id,
    start: u32,
    /// The first word after the result type and the result id.
    args: u32,
    end: u32,
    /// Where its own start among the module's uses.
    first_use: u32,
}

/// An instruction's mention of an id. One loop over these spares a pass the inner loop over each instruction's ids, whose
/// length the processor cannot foresee.
#[derive(Clone, Copy)]
pub(crate) struct Use {
    pub id: Id,
    user: u32,
    /// One more than the index of the argument, or 0.
    place: u32,
}

impl Use {
    /// The index of the instruction.
    #[inline]
    pub fn user(self) -> usize {
        self.user as usize
    }

    /// `None` for the result type.
    #[inline]
    pub fn argument(self) -> Option<usize> {
        (self.place as usize).checked_sub(1)
    }
}

/// One instruction. An opcode that is newer than the grammar reads as `Op::Nop`.
#[derive(Clone, Copy)]
pub(crate) struct Instruction<'m> {
    pub module: &'m Module,
    pub index: usize,
    pub op: Op,
    /// The result type, or 0.
    pub ty: Id,
    /// The result id, or 0.
    pub id: Id,
    /// The words after the result type and the result id.
    pub args: &'m [u32],
}

impl Module {
    pub fn len(&self) -> usize {
        self.spans.len()
    }

    #[inline]
    pub fn at(&self, index: usize) -> Instruction<'_> {
        let span = &self.spans[index];
        let args = &self.words[span.args as usize..span.end as usize];
        Instruction { module: self, index, op: span.op, ty: span.ty, id: span.id, args }
    }

    pub fn instructions(&self) -> impl Iterator<Item = Instruction<'_>> {
        (0..self.len()).map(|index| self.at(index))
    }

    /// The instructions before the first function.
    pub fn globals(&self) -> impl Iterator<Item = Instruction<'_>> {
        (0..self.first_function).map(|index| self.at(index))
    }

    /// Of the instructions with these indices.
    #[inline]
    pub fn uses(&self, instructions: Range<usize>) -> &[Use] {
        let first = |index| self.spans.get(index).map_or(self.uses.len(), |span: &Span| span.first_use as usize);
        &self.uses[first(instructions.start)..first(instructions.end)]
    }

    /// Sets `is_used`, by instruction, for all that is named by those of `users` whose opcode `counts`.
    #[inline]
    pub fn mark_uses(&self, users: Range<usize>, counts: impl Fn(Op) -> bool, is_used: &mut [bool]) {
        for used in self.uses(users) {
            if let Some(index) = self.index_of(used.id) {
                is_used[index] |= counts(self.spans[used.user()].op);
            }
        }
    }

    /// The index of the instruction that defines `id`.
    #[inline]
    pub fn index_of(&self, id: Id) -> Option<usize> {
        (*self.definitions.get(id as usize)? as usize).checked_sub(1)
    }

    #[inline]
    pub fn definition(&self, id: Id) -> Option<Instruction<'_>> {
        self.index_of(id).map(|index| self.at(index))
    }

    /// The opcode that defines `id`; `Op::Nop` if none does.
    #[inline]
    pub fn op_of(&self, id: Id) -> Op {
        self.index_of(id).map_or(Op::Nop, |index| self.spans[index].op)
    }

    /// The type of the value `id`, or 0.
    #[inline]
    pub fn type_of(&self, id: Id) -> Id {
        self.index_of(id).map_or(0, |index| self.spans[index].ty)
    }

    pub fn has(&self, capability: Capability) -> bool {
        self.capabilities.contains(&capability)
    }

    pub fn capabilities(&self) -> &[Capability] {
        &self.capabilities
    }

    pub fn extensions(&self) -> &BTreeSet<String> {
        &self.extensions
    }

    pub fn has_any_extension(&self, names: &[&str]) -> bool {
        names.iter().any(|&name| self.extensions.contains(name))
    }

    /// Pays for one step of a walk over a type; `None` once there have been too many.
    pub fn visit(&self) -> Option<()> {
        self.visits_left.get().checked_sub(1).map(|left| self.visits_left.set(left))
    }

    /// The bits of an integer constant that cannot be specialised.
    pub fn constant(&self, id: Id) -> Option<u64> {
        self.default_value(id).filter(|_| self.op_of(id) != Op::SpecConstant)
    }

    /// The bits of an integer constant, or the default of a specialisation constant.
    pub fn default_value(&self, id: Id) -> Option<u64> {
        let constant = self.definition(id)?;
        let Type::Int { width, .. } = self.ty(constant.ty) else { return None };
        match constant.op {
            Op::Constant | Op::SpecConstant => Some(constant.literal() & mask(width)),
            Op::ConstantNull => Some(0),
            _ => None,
        }
    }
}

impl<'m> Instruction<'m> {
    /// An argument word, or 0 past the end.
    #[inline]
    pub fn arg(&self, index: usize) -> u32 {
        self.args.get(index).copied().unwrap_or(0)
    }

    /// The argument words from `index` on.
    pub fn args_from(&self, index: usize) -> &'m [u32] {
        self.args.get(index..).unwrap_or_default()
    }

    /// The type of the value that an argument names, or 0.
    #[inline]
    pub fn arg_type(&self, index: usize) -> Id {
        self.module.type_of(self.arg(index))
    }

    /// The value of an `OpConstant`.
    pub fn literal(&self) -> u64 {
        u64::from(self.arg(0)) | u64::from(self.arg(1)) << 32
    }

    /// The string that starts at an argument, and the index of the argument after it.
    pub fn string(&self, index: usize) -> (String, usize) {
        let bytes = self.args_from(index).iter().flat_map(|word| word.to_le_bytes());
        let bytes: Vec<u8> = bytes.take_while(|&byte| byte != 0).collect();
        (String::from_utf8_lossy(&bytes).into_owned(), index + bytes.len() / 4 + 1)
    }

    /// What each word of `args` is.
    #[inline]
    pub fn kinds(&self) -> &'m [OperandKind] {
        let end = self.end();
        &self.module.kinds[end - self.args.len()..end]
    }

    /// The arguments that are ids, each with its index.
    #[inline]
    pub fn ids(&self) -> impl Iterator<Item = (usize, Id)> + use<'m> {
        let words = self.args.iter().zip(self.kinds()).enumerate();
        words.filter(|(_, (_, kind))| matches!(kind, OperandKind::IdRef)).map(|(index, (&id, _))| (index, id))
    }

    #[inline]
    pub fn has_only_ids(&self) -> bool {
        self.module.uses(self.index..self.index + 1).len() == self.args.len() + usize::from(self.ty != 0)
    }

    /// All its words, the opcode first.
    pub fn words(&self) -> &'m [u32] {
        let span = &self.module.spans[self.index];
        &self.module.words[span.start as usize..span.end as usize]
    }

    /// Where in the module's words it ends.
    pub fn end(&self) -> usize {
        self.module.spans[self.index].end as usize
    }

    /// The (value, label) pairs of an `OpSwitch`.
    pub fn cases(&self) -> impl Iterator<Item = (u64, Id)> + use<'m> {
        let wide = self.kinds().get(3) == Some(&OperandKind::LiteralInteger);
        self.args_from(2).chunks_exact(2 + usize::from(wide)).map(move |case| {
            let high = if wide { u64::from(case[1]) << 32 } else { 0 };
            (u64::from(case[0]) | high, case[case.len() - 1])
        })
    }

    pub fn position(&self) -> Position {
        Position { index: self.index, opcode: self.opcode_name(), text: self.to_string() }
    }

    #[cold]
    pub fn violation(&self, rule: Rule, detail: String) -> Violation {
        let reason = crate::reason::of(self.module, rule, &detail);
        Violation { rule, detail, reason, position: Some(Box::new(self.position())) }
    }
}

/// The low `width` bits.
#[inline]
pub(crate) fn mask(width: u32) -> u64 {
    if width >= 64 { u64::MAX } else { (1 << width) - 1 }
}

/// The low `width` bits of `bits` as a signed number.
#[inline]
pub(crate) fn sign_extend(bits: u64, width: u32) -> i64 {
    let spare = 64 - width.clamp(1, 64);
    (bits << spare) as i64 >> spare
}
