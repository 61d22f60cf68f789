//! Runs a whole dispatch: group after group, and within a group each invocation until it waits for others.

use rspirv::spirv::BuiltIn;

use super::cell::Cell;
use super::code::{Operation, Program};
use super::collective::Tangle;
use super::machine::{CELLS_PER_STEP_SHIFT, Invocation, Machine, Pause};
use super::memory::Storage;
use super::progress::Progress;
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
    first_trap: Option<Box<Trap>>,
}

/// The invocations of a group that are under way.
#[derive(Default)]
struct Waiting {
    at_barriers: Vec<Invocation>,
    in_subgroups: Vec<Invocation>,
    /// Whether one has come to its end, and so will reach no barrier.
    has_ended: bool,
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
        let mut storage = Storage::new(module, program, dispatch, watching);
        storage.is_lenient = options.is_lenient;
        let machine = Machine { program, options, storage, steps: 0, racing_read: None, overwrote_read: false };
        let (reverse, memory_left) = (options.reverse, options.max_memory);
        Self { module, machine, reverse, groups, size, group: [0; 3], idle: Vec::new(), memory_left, first_trap: None }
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
        let last = self.idle.iter().rfind(|invocation| !invocation.is_helper);
        let outputs = last.map(|last| stage::outputs(program, &last.registers)).unwrap_or_default();
        let discarded = last.is_some_and(|last| last.is_discarded);
        Ok((
            Outcome { resources, device_memory, outputs, discarded, racing_read, trap: self.first_trap },
            overwrote_read,
        ))
    }

    fn run_group(&mut self) -> Result<(), ExecutionError> {
        self.machine.storage.start_group();
        self.machine.steps += (self.machine.program.shared.len() >> CELLS_PER_STEP_SHIFT) as u64;
        let program = self.machine.program;
        let count = if program.is_fragment && program.has_quads { 4 } else { volume(self.size) as u32 };
        let mut waiting = Waiting::default();
        for number in 0..count {
            let invocation = self.start(if self.reverse { count - 1 - number } else { number })?;
            self.advance(invocation, &mut waiting)?;
        }
        loop {
            let ready = match waiting.in_subgroups.is_empty() {
                true => self.pass_barrier(&mut waiting)?,
                false => self.serve(&mut waiting.in_subgroups),
            };
            if ready.is_empty() {
                return Ok(());
            }
            ready.into_iter().try_for_each(|invocation| self.advance(invocation, &mut waiting))?;
        }
    }

    fn advance(&mut self, mut invocation: Invocation, waiting: &mut Waiting) -> Result<(), ExecutionError> {
        match self.machine.run(&mut invocation).and_then(|pause| self.machine.spend(1).map(|()| pause)) {
            Ok(Pause::Barrier) => waiting.at_barriers.push(invocation),
            Ok(Pause::Collective) => waiting.in_subgroups.push(invocation),
            Ok(Pause::End) => {
                waiting.has_ended = true;
                self.idle.push(invocation);
            }
            Err(halt) => self.abandon(halt, &invocation)?,
        }
        Ok(())
    }

    /// Fails, unless the run goes on without the invocation. What a helper runs into is no fault: it follows undefined values.
    fn abandon(&mut self, halt: Halt, invocation: &Invocation) -> Result<(), ExecutionError> {
        match self.error(halt, invocation) {
            ExecutionError::Trap(_) | ExecutionError::Mismatch(_) if invocation.is_helper => {}
            ExecutionError::Trap(trap) if self.machine.options.is_lenient => _ = self.first_trap.get_or_insert(trap),
            error => return Err(error),
        }
        Ok(())
    }

    fn last_operation(&self, invocation: &Invocation) -> &'a Operation {
        &self.machine.program.operations[invocation.next as usize - 1]
    }

    /// Gives those that go on. All of the group must wait at the same barrier.
    fn pass_barrier(&mut self, waiting: &mut Waiting) -> Result<Vec<Invocation>, ExecutionError> {
        let all = std::mem::take(&mut waiting.at_barriers);
        let Some(first) = all.first() else { return Ok(all) };
        if waiting.has_ended || all.iter().any(|other| (other.next, &other.calls) != (first.next, &first.calls)) {
            self.abandon(trap(TrapKind::DivergentBarrier, "not all of the group reach this barrier"), first)?;
            return Ok(Vec::new());
        }
        if let Operation::Barrier(ordered) = self.last_operation(first) {
            self.machine.storage.pass_barrier(*ordered);
        }
        Ok(all)
    }

    /// In each subgroup, lets the lanes that are furthest behind act. Gives those.
    fn serve(&mut self, waiting: &mut Vec<Invocation>) -> Vec<Invocation> {
        let size = self.machine.storage.dispatch.wave_size;
        let (mut all, mut served) = (std::mem::take(waiting), Vec::<Invocation>::new());
        all.sort_by(|a, b| {
            (a.position / size, &a.progress, a.next, a.position).cmp(&(
                b.position / size,
                &b.progress,
                b.next,
                b.position,
            ))
        });
        for lane in all {
            let is_behind = |other: &Invocation| {
                other.position / size == lane.position / size
                    && (&other.progress, other.next) != (&lane.progress, lane.next)
            };
            if served.last().is_some_and(is_behind) { &mut *waiting } else { &mut served }.push(lane);
        }
        self.machine.steps += waiting.len() as u64;
        for lanes in served.chunk_by_mut(|a, b| a.position / size == b.position / size) {
            let Operation::Collective(collective) = self.last_operation(&lanes[0]) else { continue };
            // Helpers take part only in what a quad does.
            let are_together = |a: &Invocation, b: &Invocation| match collective.is_of_quad {
                true => a.position / 4 == b.position / 4,
                false => !a.is_helper && !b.is_helper,
            };
            for lanes in lanes.chunk_by_mut(are_together) {
                self.machine.steps += (lanes.len().pow(2) >> CELLS_PER_STEP_SHIFT) as u64;
                Tangle { lanes, size }.act(collective);
            }
        }
        if self.reverse {
            served.reverse();
        }
        served
    }

    fn start(&mut self, index: u32) -> Result<Invocation, ExecutionError> {
        let program = self.machine.program;
        // A fragment keeps its registers, which hold its outputs.
        let mut registers = match self.idle.pop_if(|_| !program.is_fragment) {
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
        let dispatch = self.machine.storage.dispatch;
        let (is_helper, [x, y, _], width) = (program.is_fragment && index > 0, local, self.size[0]);
        let in_squares = program.has_square_quads && !program.is_fragment;
        let position = if in_squares { index - y % 2 * width - x + 4 * (x / 2) + 2 * (y % 2) + x % 2 } else { index };
        let (lanes, own) = (dispatch.wave_size, 1_u128 << (position % dispatch.wave_size));
        let (one, three) = (|number| [number, 0, 0, 0], |[x, y, z]: [u32; 3]| [x, y, z, 0]);
        let words = |mask: u128| [0, 32, 64, 96].map(|shift| ((mask & u128::MAX >> (128 - lanes)) >> shift) as u32);
        for &(builtin, first, count) in &program.builtins {
            let value = match builtin {
                BuiltIn::GlobalInvocationId => three([0, 1, 2].map(global)),
                BuiltIn::LocalInvocationId => three(local),
                BuiltIn::WorkgroupId => three(self.group),
                BuiltIn::NumWorkgroups => three(self.groups),
                BuiltIn::WorkgroupSize => three(self.size),
                BuiltIn::LocalInvocationIndex => one(index),
                BuiltIn::SubgroupSize => one(lanes),
                BuiltIn::SubgroupId => one(position / lanes),
                BuiltIn::NumSubgroups => one((volume(self.size) as u32).div_ceil(lanes)),
                BuiltIn::SubgroupLocalInvocationId => one(position % lanes),
                BuiltIn::SubgroupEqMask => words(own),
                BuiltIn::SubgroupLtMask => words(own - 1),
                BuiltIn::SubgroupLeMask => words(own | (own - 1)),
                BuiltIn::SubgroupGeMask => words(!(own - 1)),
                BuiltIn::SubgroupGtMask => words(!(own | (own - 1))),
                _ => [0; 4],
            };
            let cells = registers[span(first, count)].iter_mut();
            cells.zip(value).for_each(|(cell, number)| *cell = Cell::new(number.into()));
        }
        stage::fill_inputs(program, &mut registers, dispatch, if is_helper { index as usize } else { 0 });
        self.machine.steps += (program.builtins.len() + program.inputs.len()) as u64;
        let (next, calls, progress) = (program.start, Vec::new(), Progress::default());
        Ok(Invocation { registers, index, position, progress, is_helper, next, calls, is_discarded: false })
    }

    fn racing_read(&self) -> Option<String> {
        let load = self.module.at(self.machine.racing_read? as usize).position();
        Some(format!("an access races with another invocation's store ({load})"))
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
