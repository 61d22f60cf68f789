//! Runs a whole dispatch: group after group, and within a group each invocation from one barrier to the next.

use rspirv::spirv::BuiltIn;

use super::cell::Cell;
use super::code::{Ordered, Program};
use super::machine::{CELLS_PER_STEP_SHIFT, Invocation, Machine};
use super::memory::Storage;
use super::pure::span;
use super::{Cause, Halt, stage, trap};
use crate::module::Module;
use crate::{Dispatch, ExecutionError, Limit, Options, Outcome, Trap, TrapKind};

pub(super) struct Scheduler<'a> {
    module: &'a Module,
    machine: Machine<'a>,
    reverse: bool,
    groups: [u32; 3],
    size: [u32; 3],
    group: [u32; 3],
    /// Finished invocations. Their registers are used again as they are: a value is written before it is read.
    idle: Vec<Invocation>,
    memory_left: u64,
}

fn volume(extent: [u32; 3]) -> u128 {
    extent.into_iter().map(u128::from).product()
}

/// The coordinates of the item with this number, x first.
fn coordinates(number: u128, extent: [u32; 3]) -> [u32; 3] {
    let [x, y, _] = extent.map(u128::from);
    [number % x, number / x % y, number / x / y].map(|coordinate| coordinate as u32)
}

impl<'a> Scheduler<'a> {
    pub fn new(module: &'a Module, program: &'a Program, dispatch: &'a Dispatch, options: &'a Options) -> Self {
        let (groups, size) = program.local_size.map_or(([1; 3], [1; 3]), |size| (dispatch.groups, size));
        let watching = !options.ignore_races && (volume(groups) > 1 || volume(size) > 1);
        let storage = Storage::new(module, program, dispatch, watching);
        let machine = Machine { program, options, storage, steps: 0, racing_read: None, overwrote_read: false };
        let (reverse, memory_left) = (options.reverse, options.max_memory);
        Self { module, machine, reverse, groups, size, group: [0; 3], idle: Vec::new(), memory_left }
    }

    /// Also returns whether the opposite order could show a race that this one hid.
    pub fn run(mut self) -> Result<(Outcome, bool), ExecutionError> {
        let count = volume(self.groups);
        for number in 0..count {
            self.group = coordinates(if self.reverse { count - 1 - number } else { number }, self.groups);
            self.run_group()?;
        }
        let racing_read = self.racing_read();
        let Machine { program, storage, overwrote_read, .. } = self.machine;
        let mut resources = storage.buffers;
        let device_memory = resources.split_off(storage.dispatch.resources.len() + 1);
        resources.pop();
        let last = self.idle.pop();
        let outputs = last.as_ref().map(|last| stage::outputs(program, &last.registers)).unwrap_or_default();
        let discarded = last.is_some_and(|last| last.is_discarded);
        Ok((Outcome { resources, device_memory, outputs, discarded, racing_read }, overwrote_read))
    }

    fn run_group(&mut self) -> Result<(), ExecutionError> {
        self.machine.storage.start_group();
        self.machine.steps += (self.machine.program.shared.len() >> CELLS_PER_STEP_SHIFT) as u64;
        let count = volume(self.size) as u32;
        let mut waiting = Vec::new();
        let mut ordered = None;
        for number in 0..count {
            let invocation = self.start(if self.reverse { count - 1 - number } else { number })?;
            ordered = self.advance(invocation, &mut waiting, number == 0)?;
        }
        while let Some(barrier) = ordered {
            self.machine.storage.pass_barrier(barrier);
            for (number, invocation) in std::mem::take(&mut waiting).into_iter().enumerate() {
                ordered = self.advance(invocation, &mut waiting, number == 0)?;
            }
        }
        Ok(())
    }

    /// Runs an invocation, which must stop where the first of its group did.
    fn advance(
        &mut self,
        mut invocation: Invocation,
        waiting: &mut Vec<Invocation>,
        first: bool,
    ) -> Result<Option<Ordered>, ExecutionError> {
        let stopped = self.machine.run(&mut invocation).and_then(|barrier| self.machine.spend(1).map(|()| barrier));
        let barrier = stopped.map_err(|halt| self.error(halt, &invocation))?;
        let diverged = match (waiting.first(), barrier) {
            (None, Some(_)) if !first => Some(&invocation),
            (Some(other), None) => Some(other),
            (Some(other), Some(_)) if (other.next, &other.calls) != (invocation.next, &invocation.calls) => Some(other),
            _ => None,
        };
        if let Some(stuck) = diverged {
            return Err(self.error(trap(TrapKind::DivergentBarrier, "not all of the group reach this barrier"), stuck));
        }
        if barrier.is_some() { waiting } else { &mut self.idle }.push(invocation);
        Ok(barrier)
    }

    fn start(&mut self, index: u32) -> Result<Invocation, ExecutionError> {
        let program = self.machine.program;
        let mut registers = match self.idle.pop() {
            Some(finished) => finished.registers,
            None => {
                let bytes = size_of_val(program.registers.as_slice()) + size_of::<Invocation>();
                let limit = ExecutionError::Limit(Limit::Memory(self.machine.options.max_memory));
                self.memory_left = self.memory_left.checked_sub(bytes as u64).ok_or(limit)?;
                program.registers.clone()
            }
        };
        let local = coordinates(index.into(), self.size);
        let global = |axis: usize| self.group[axis].wrapping_mul(self.size[axis]).wrapping_add(local[axis]);
        for &(builtin, first, count) in &program.builtins {
            let value = match builtin {
                BuiltIn::GlobalInvocationId => [0, 1, 2].map(global),
                BuiltIn::LocalInvocationId => local,
                BuiltIn::WorkgroupId => self.group,
                BuiltIn::NumWorkgroups => self.groups,
                BuiltIn::WorkgroupSize => self.size,
                BuiltIn::LocalInvocationIndex => [index, 0, 0],
                _ => [0; 3],
            };
            let cells = registers[span(first, count)].iter_mut();
            cells.zip(value).for_each(|(cell, number)| *cell = Cell::new(number.into()));
        }
        self.machine.steps += program.builtins.len() as u64;
        Ok(Invocation { registers, index, next: program.start, calls: Vec::new(), is_discarded: false })
    }

    fn racing_read(&self) -> Option<String> {
        let load = self.module.at(self.machine.racing_read? as usize).position();
        Some(format!("a load races with another invocation's store ({load})"))
    }

    /// Places a halt at the operation that the invocation ran last.
    fn error(&self, halt: Halt, invocation: &Invocation) -> ExecutionError {
        let (kind, detail) = match (*halt.0, self.racing_read()) {
            (Cause::Error(error), _) => return error,
            (Cause::Trap(TrapKind::UndefinedValue, detail), Some(race)) => {
                (TrapKind::UndefinedValue, format!("{detail}, after {race}"))
            }
            (Cause::Trap(kind, detail), _) => (kind, detail),
        };
        let position = self.module.at(self.machine.program.origins[invocation.next as usize - 1] as usize).position();
        ExecutionError::Trap(Box::new(Trap { kind, detail, position, group: self.group, invocation: invocation.index }))
    }
}
