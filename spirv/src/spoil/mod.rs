//! Spoils valid modules at random, to hold the validator to `spirv-val`. For tests only.
//!
//! A spoiled module is usually invalid, but need not be: what counts is that both validators say the same.

mod kinds;

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};
use rspirv::spirv::Op;

use crate::Rule;
use crate::module::{HEADER_WORDS, Id, Instruction, Module};

/// A module with one thing changed.
pub struct Spoiled {
    pub bytes: Vec<u8>,
    /// What was changed.
    pub kind: &'static str,
    /// The rule that the change aims at. Another may well notice it first.
    pub aim: Rule,
}

/// The same bytes and seed give the same result. `None` if the bytes are no module.
pub fn spoil(bytes: &[u8], seed: u64) -> Option<Spoiled> {
    let module = Module::read(bytes).ok()?;
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    // Most kinds need something that only some modules have.
    (0..20 * kinds::KINDS.len()).find_map(|_| {
        let mut spoiler = Spoiler {
            module: &module,
            header: module.words[..HEADER_WORDS].to_vec(),
            replaced: Vec::new(),
            random: &mut random,
        };
        let &(aim, kind, change) = spoiler.choose(kinds::KINDS)?;
        change(&mut spoiler)?;
        Some(Spoiled { bytes: spoiler.finish(), kind, aim }).filter(|spoiled| spoiled.bytes != bytes)
    })
}

struct Spoiler<'m, 'r> {
    module: &'m Module,
    header: Vec<u32>,
    /// The words that stand in for some instructions.
    replaced: Vec<(usize, Vec<u32>)>,
    random: &'r mut ChaCha8Rng,
}

fn encode(op: Op, operands: &[u32]) -> Vec<u32> {
    [&[(operands.len() as u32 + 1) << 16 | op as u32], operands].concat()
}

impl<'m> Spoiler<'m, '_> {
    fn choose<T>(&mut self, items: impl IntoIterator<Item = T>) -> Option<T> {
        let mut items: Vec<T> = items.into_iter().collect();
        let index = (self.random.next_u32() as usize).checked_rem(items.len())?;
        Some(items.swap_remove(index))
    }

    fn find(&mut self, fits: impl Fn(&Instruction<'m>) -> bool) -> Option<Instruction<'m>> {
        self.choose(self.module.instructions().filter(fits))
    }

    fn any(&mut self, ops: &[Op]) -> Option<Instruction<'m>> {
        self.find(|each| ops.contains(&each.op))
    }

    /// A global, or something defined earlier in the same block as `user`.
    fn visible(&mut self, user: Instruction, fits: impl Fn(&Instruction<'m>) -> bool) -> Option<Id> {
        let module = self.module;
        let block = (0..user.index).rev().map(|index| module.at(index)).take_while(|each| each.op != Op::Label);
        let globals = module.globals().take(user.index);
        self.choose(globals.chain(block).filter(|each| each.id != 0 && fits(each))).map(|found| found.id)
    }

    fn fresh_id(&mut self) -> Id {
        self.header[3] += 1;
        self.header[3] - 1
    }

    fn replace(&mut self, old: Instruction, words: Vec<u32>) -> Option<()> {
        self.replaced.push((old.index, words));
        Some(())
    }

    fn remove(&mut self, old: Instruction) -> Option<()> {
        self.replace(old, Vec::new())
    }

    fn insert_after(&mut self, old: Instruction, words: &[u32]) -> Option<()> {
        self.replace(old, [old.words(), words].concat())
    }

    /// Changes the words after the opcode.
    fn edit(&mut self, old: Instruction, change: impl FnOnce(&mut Vec<u32>)) -> Option<()> {
        let mut operands = old.words()[1..].to_vec();
        change(&mut operands);
        self.replace(old, encode(old.op, &operands))
    }

    fn set_arg(&mut self, old: Instruction, index: usize, word: u32) -> Option<()> {
        let position = old.words().len() - 1 - old.args.len() + index;
        old.args.get(index)?;
        self.edit(old, |operands| operands[position] = word)
    }

    fn decorate(&mut self, operands: &[u32]) -> Option<()> {
        let neighbour = self.any(&[Op::Decorate, Op::MemberDecorate])?;
        self.insert_after(neighbour, &encode(Op::Decorate, operands))
    }

    fn finish(self) -> Vec<u8> {
        let body = self.module.instructions().flat_map(|instruction| {
            let replacement = self.replaced.iter().find(|each| each.0 == instruction.index);
            replacement.map_or(instruction.words(), |each| &each.1)
        });
        self.header.iter().chain(body).flat_map(|word| word.to_le_bytes()).collect()
    }
}
