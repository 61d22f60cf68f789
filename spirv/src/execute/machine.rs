//! Runs one invocation until it ends or waits at a barrier.

use super::access::chain;
use super::cell::Cell;
use super::code::{Address, Failure, Operation, Ordered, Program};
use super::memory::Storage;
use super::pure::span;
use super::race::Conflict;
use super::{Halt, trap};
use crate::{ExecutionError, Limit, Options, TrapKind};

/// An operation costs one step, and one more for every `1 << CELLS_PER_STEP_SHIFT` cells that it moves.
pub(super) const CELLS_PER_STEP_SHIFT: u32 = 2;

pub(super) struct Invocation {
    pub registers: Vec<Cell>,
    /// The local invocation index.
    pub index: u32,
    /// The next operation.
    pub next: Address,
    /// For each call under way: the function, and where to return to.
    pub calls: Vec<(Address, Address)>,
    /// Whether it is a fragment that has been discarded.
    pub is_discarded: bool,
}

pub(super) struct Machine<'a> {
    pub program: &'a Program,
    pub options: &'a Options,
    pub storage: Storage<'a>,
    pub steps: u64,
    /// The first instruction that read memory while another invocation was writing it.
    pub racing_read: Option<u32>,
    /// Whether a write came after a read that nothing ordered it with.
    pub overwrote_read: bool,
}

fn decided(cell: Cell) -> Result<u64, Halt> {
    cell.defined().ok_or_else(|| trap(TrapKind::UndefinedValue, "an undefined value decides the branch"))
}

impl Machine<'_> {
    #[inline]
    pub fn spend(&mut self, steps: u64) -> Result<(), Halt> {
        self.steps += steps;
        if self.steps > self.options.max_steps {
            return Err(ExecutionError::Limit(Limit::Steps(self.options.max_steps)).into());
        }
        Ok(())
    }

    /// Returns the barrier at which the invocation waits, or `None` once it has ended.
    pub fn run(&mut self, invocation: &mut Invocation) -> Result<Option<Ordered>, Halt> {
        let program = self.program;
        let operations = program.operations.as_slice();
        self.storage.invocation = invocation.index;
        loop {
            let at = invocation.next as usize;
            invocation.next += 1;
            let registers = invocation.registers.as_mut_slice();
            let mut cells = 0;
            match &operations[at] {
                Operation::Pure(pure) => cells = pure.run(registers),
                Operation::Chain { to, base, offset, steps } => {
                    let steps = &program.steps[steps.start as usize..steps.end as usize];
                    registers[*to as usize] = chain(registers, *base, *offset, steps, program.origins[at]);
                    cells = steps.len() as u32;
                }
                Operation::Jump(target) => invocation.next = *target,
                Operation::Branch { condition, then, otherwise } => {
                    invocation.next = if decided(registers[*condition as usize])? != 0 { *then } else { *otherwise };
                }
                Operation::Switch { selector, default, cases } => {
                    let cases = &program.cases[cases.start as usize..cases.end as usize];
                    let found = cases.binary_search_by_key(&decided(registers[*selector as usize])?, |case| case.0);
                    invocation.next = found.map_or(*default, |index| cases[index].1);
                }
                Operation::Call(function) => cells = invocation.call(*function)?,
                Operation::Return => match invocation.calls.pop() {
                    Some((_, back)) => invocation.next = back,
                    None => return Ok(None),
                },
                Operation::Barrier(ordered) => return Ok(Some(*ordered)),
                Operation::Kill => {
                    invocation.is_discarded = true;
                    return Ok(None);
                }
                other => cells = self.run_on_memory(other, invocation, program.origins[at])?,
            }
            self.spend(1 + u64::from(cells >> CELLS_PER_STEP_SHIFT))?;
        }
    }

    /// Returns how many cells it moved.
    fn run_on_memory(&mut self, operation: &Operation, invocation: &mut Invocation, origin: u32) -> Result<u32, Halt> {
        let registers = invocation.registers.as_mut_slice();
        match operation {
            Operation::Load(access) => self.load(registers, access)?,
            Operation::Store(access) => self.store(registers, access)?,
            Operation::Atomic(atomic) => self.atomic(registers, atomic, self.program.used[origin as usize])?,
            Operation::ArrayLength { to, pointer, offset, stride } => {
                registers[*to as usize] = self.array_length(registers[*pointer as usize], *offset, *stride)?;
            }
            Operation::ImageRead { to, count, texel } => self.read_texel(registers, (*to, *count), texel, origin)?,
            Operation::ImageWrite { from, count, texel } => {
                self.write_texel(registers, (*from, *count), texel, origin)?;
            }
            Operation::TexelPointer { to, texel } => {
                registers[*to as usize] = self.texel_pointer(registers, texel, origin)?;
            }
            Operation::ImageSize { to, count, image } => {
                self.image_size(registers[*image as usize], &mut registers[span(*to, *count)])?;
            }
            Operation::IsHelper { to } => registers[*to as usize] = Cell::ZERO,
            Operation::Unreachable => return Err(trap(TrapKind::Unreachable, "the module reaches OpUnreachable")),
            Operation::Fail(failure) => {
                return Err(match failure.as_ref() {
                    Failure::Error(error) => error.clone().into(),
                    Failure::ReadOnlyStore => trap(TrapKind::ReadOnlyStore, "the memory is read-only"),
                });
            }
            _ => {}
        }
        match std::mem::replace(&mut self.storage.conflict, Conflict::None) {
            Conflict::ReadWritten => self.racing_read = self.racing_read.or(Some(origin)),
            Conflict::OverwroteRead => self.overwrote_read = true,
            _ => {}
        }
        Ok(if let Operation::Load(access) | Operation::Store(access) = operation { access.count } else { 0 })
    }
}

impl Invocation {
    /// Returns the depth of the call, which is its cost.
    fn call(&mut self, function: Address) -> Result<u32, Halt> {
        if self.calls.iter().any(|call| call.0 == function) {
            return Err(ExecutionError::Malformed("a function calls itself".into()).into());
        }
        self.calls.push((function, self.next));
        self.next = function;
        Ok(self.calls.len() as u32)
    }
}
