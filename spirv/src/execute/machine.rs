//! Runs one invocation until it ends or waits for others.

use super::access::chain;
use super::cell::Cell;
use super::code::{Address, Failure, Operation, Program, Space};
use super::memory::Storage;
use super::progress::Progress;
use super::pure::span;
use super::race::Conflict;
use super::{Cause, Halt, trap};
use crate::{ExecutionError, Limit, Options, TrapKind};

/// An operation costs one step, and one more for every `1 << CELLS_PER_STEP_SHIFT` cells that it moves.
pub(super) const CELLS_PER_STEP_SHIFT: u32 = 2;

pub(super) struct Invocation {
    pub registers: Vec<Cell>,
    /// The local invocation index.
    pub index: u32,
    /// Its place among the lanes of its group.
    pub position: u32,
    pub progress: Progress,
    /// A helper changes no memory that others see.
    pub is_helper: bool,
    /// The next operation.
    pub next: Address,
    /// For each call under way: the function, and where to return to.
    pub calls: Vec<(Address, Address)>,
    /// Whether it is a fragment that has been discarded.
    pub is_discarded: bool,
}

/// Why an invocation does not go on for now.
#[derive(Clone, Copy)]
pub(super) enum Pause {
    End,
    Barrier,
    Collective,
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

    pub fn run(&mut self, invocation: &mut Invocation) -> Result<Pause, Halt> {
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
                Operation::Call(function) => {
                    if program.has_collectives {
                        invocation.progress.call(invocation.next);
                    }
                    cells = invocation.call(*function)?;
                }
                Operation::Return => {
                    let Some((_, back)) = invocation.calls.pop() else { return Ok(Pause::End) };
                    invocation.next = back;
                    invocation.progress.give_back();
                }
                Operation::Enter(block) => invocation.progress.enter(*block),
                Operation::Barrier(_) => return Ok(Pause::Barrier),
                Operation::Collective(_) => {
                    invocation.progress.wait_at(invocation.next);
                    return Ok(Pause::Collective);
                }
                Operation::Demote if invocation.is_helper => {}
                // Once the real fragment is demoted, nothing that it or its helpers do shows.
                Operation::Kill | Operation::Demote => {
                    invocation.is_discarded = true;
                    return Ok(Pause::End);
                }
                other if invocation.is_helper && other.changes_shared_memory() => other.give_nothing(registers),
                other => match self.run_on_memory(other, invocation, program.origins[at]) {
                    Ok(moved) => cells = moved,
                    Err(halt) if (self.options.is_lenient || invocation.is_helper) && other.survives(&halt) => {
                        other.give_nothing(&mut invocation.registers)
                    }
                    Err(halt) => return Err(halt),
                },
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
            Operation::ImageSize { to, count, image, shape, level } => {
                let (image, level) = (registers[*image as usize], registers[*level as usize]);
                self.image_size(image, *shape, level, &mut registers[span(*to, *count)])?;
            }
            Operation::ImageLevels { to, image, shape } => {
                registers[*to as usize] = Cell::new(self.texels(registers[*image as usize], *shape)?.1.levels.into());
            }
            Operation::Lookup(lookup) => self.look_up(registers, lookup)?,
            Operation::IsHelper { to } => registers[*to as usize] = Cell::new(invocation.is_helper.into()),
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
            Conflict::ReadWritten | Conflict::TwoWrites => self.racing_read = self.racing_read.or(Some(origin)),
            Conflict::OverwroteRead => self.overwrote_read = true,
            _ => {}
        }
        Ok(if let Operation::Load(access) | Operation::Store(access) = operation { access.count } else { 0 })
    }
}

impl Operation {
    fn changes_shared_memory(&self) -> bool {
        match self {
            Self::Store(access) => access.space != Space::Registers,
            _ => matches!(self, Self::Atomic(_) | Self::ImageWrite { .. }),
        }
    }

    /// Whether a device with robust access would go on.
    fn survives(&self, halt: &Halt) -> bool {
        match *halt.0 {
            Cause::Trap(TrapKind::OutOfBounds, _) => true,
            Cause::Trap(TrapKind::UndefinedValue, _) => {
                matches!(self, Self::Load(_) | Self::ImageRead { .. } | Self::Lookup(_))
            }
            _ => false,
        }
    }

    fn give_nothing(&self, registers: &mut [Cell]) {
        let (to, count) = match self {
            Self::Load(access) => (access.value, access.count),
            Self::Atomic(atomic) => (atomic.to, 1),
            Self::Lookup(lookup) => (lookup.to, lookup.result.count),
            Self::ImageRead { to, count, .. } | Self::ImageSize { to, count, .. } => (*to, *count),
            Self::ArrayLength { to, .. } | Self::ImageLevels { to, .. } | Self::TexelPointer { to, .. } => (*to, 1),
            _ => return,
        };
        registers[span(to, count)].fill(Cell::UNDEFINED);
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
