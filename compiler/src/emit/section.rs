//! The parts of a module, each as its words. An instruction is assembled as it is made, and needs no allocation of its own.

use rspirv::spirv::{Op, Word};
use smallvec::SmallVec;

pub(super) type Words = SmallVec<[Word; 8]>;

/// In the order that they have in a module.
#[derive(Clone, Copy)]
pub(super) enum Section {
    Capabilities,
    Extensions,
    Imports,
    MemoryModel,
    EntryPoints,
    Modes,
    Sources,
    Names,
    Processes,
    Annotations,
    Globals,
    Functions,
}

impl Section {
    pub const COUNT: usize = Section::Functions as usize + 1;

    /// For an instruction that has no result and stands before the types.
    pub fn of(op: Op) -> Section {
        match op {
            Op::Capability => Section::Capabilities,
            Op::Extension => Section::Extensions,
            Op::MemoryModel => Section::MemoryModel,
            Op::EntryPoint => Section::EntryPoints,
            Op::ExecutionMode => Section::Modes,
            Op::Name | Op::MemberName => Section::Names,
            Op::ModuleProcessed => Section::Processes,
            _ if op.is_annotation() => Section::Annotations,
            _ => Section::Sources,
        }
    }
}

#[inline]
pub(super) fn assemble(words: &mut Vec<Word>, op: Op, ty: Option<Word>, id: Option<Word>, operands: &[Word]) {
    let count = 1 + usize::from(ty.is_some()) + usize::from(id.is_some()) + operands.len();
    words.push(op as Word | (count as Word) << 16);
    words.extend(ty);
    words.extend(id);
    words.extend_from_slice(operands);
}

/// With at least one zero byte at its end.
pub(super) fn string(text: &str) -> impl Iterator<Item = Word> {
    let (whole, rest) = text.as_bytes().as_chunks();
    let mut last = [0; 4];
    last[..rest.len()].copy_from_slice(rest);
    whole.iter().copied().chain([last]).map(Word::from_le_bytes)
}

/// One word, or two with the low one first.
pub(super) fn number(bits: u64, is_wide: bool) -> impl Iterator<Item = Word> {
    [bits as Word].into_iter().chain(is_wide.then_some((bits >> 32) as Word))
}
