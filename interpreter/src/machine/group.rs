//! Starts groups and threads, takes turns among them, and lets them meet at barriers.

use std::collections::VecDeque;

use hlslsmith_hlsl::options::Stage;
use hlslsmith_hlsl::program::{Barrier, BuiltIn};

use super::race::Races;
use super::{Machine, Pause, Thread};
use crate::cell::Cell;
use crate::{Gap, Stop, StopKind, Undefined};

/// How many threads an order that interleaves groups keeps under way.
const RESIDENT_THREADS: u32 = 1024;
/// Two positions that no operation has.
const UNSTARTED: u32 = u32::MAX;
const ENDED: u32 = u32::MAX - 1;

/// An order in which threads run. A thread that is not interleaved runs until it ends or waits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// Groups, and the threads of each, in turn from this one on.
    From(u32),
    Backward,
    /// Threads of several groups take turns, one atomic or allowed race each.
    Lockstep,
    /// As `Lockstep`, with the next thread drawn from this seed.
    Random(u64),
}

impl Order {
    /// Which of `count` comes at `position`.
    fn pick(self, position: u32, count: u32) -> u32 {
        match self {
            Order::From(first) => (position + first % count) % count,
            Order::Backward => count - 1 - position,
            Order::Lockstep | Order::Random(_) => position,
        }
    }

    fn interleaves(self) -> bool {
        matches!(self, Order::Lockstep | Order::Random(_))
    }
}

/// The threads under way, group after group.
struct Batch {
    threads: Vec<Thread>,
    /// Threads in a group.
    size: u32,
    ready: VecDeque<u32>,
    /// For each group, its threads that wait or have ended, and the barrier at which the first waits.
    arrivals: Vec<(u32, Option<(u32, Barrier)>)>,
    /// The threads that wait for others of their wave.
    in_waves: Vec<u32>,
    order: Order,
}

impl Batch {
    fn take_ready(&mut self) -> Option<u32> {
        let Order::Random(seed) = &mut self.order else { return self.ready.pop_front() };
        // Knuth's linear congruential generator for MMIX.
        *seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        self.ready.swap_remove_back((*seed >> 33) as usize % self.ready.len().max(1))
    }

    fn wake(&mut self, group: u32) {
        self.arrivals[group as usize] = (0, None);
        self.ready.extend((0..self.size).map(|position| group * self.size + self.order.pick(position, self.size)));
    }
}

fn coordinates(index: u32, [width, height, _]: [u32; 3]) -> [u32; 3] {
    [index % width, index / width % height, index / width / height]
}

impl Machine<'_> {
    fn group_counts(&self) -> [u32; 3] {
        if self.case.program.options.stage == Stage::Compute { self.case.header.groups() } else { [1; 3] }
    }

    /// A pixel's helpers count.
    pub(super) fn group_size(&self) -> u32 {
        let has_helpers = self.code.has_quads && self.case.program.options.stage == Stage::Pixel;
        if has_helpers { 4 } else { self.case.program.entry.threads.iter().product() }
    }

    pub(super) fn dispatch(&mut self, order: Order) -> Result<(), Stop> {
        let (size, is_compute) = (self.group_size(), self.case.program.options.stage == Stage::Compute);
        let groups = self.group_counts().iter().fold(1u64, |all, &count| all.saturating_mul(count.into()));
        let threads = groups.saturating_mul(size.into());
        if threads > self.limits.steps.min(u32::MAX.into()) {
            let detail = format!("{threads} threads take more than {} steps", self.limits.steps);
            return Err(self.ledger.stop(StopKind::StepLimit, detail));
        }
        let groups = groups as u32;
        self.open.coverage.invocations = if is_compute { threads as u32 } else { 1 };
        let resident = if order.interleaves() { (RESIDENT_THREADS / size).clamp(1, groups) } else { 1 };
        // Threads that never pause can use one area, one after the other.
        let area_step = if self.code.waits || order.interleaves() { self.code.thread_cells } else { 0 };
        self.allocate(resident, u64::from(resident * size - 1) * u64::from(area_step), is_compute && threads > 1)?;
        let (threads, ready, arrivals, in_waves) = Default::default();
        let mut batch = Batch { threads, size, ready, arrivals, in_waves, order };
        for first in (0..groups).step_by(resident as usize) {
            batch.threads.clear();
            batch.arrivals = vec![(0, None); resident.min(groups - first) as usize];
            self.uniform.clear();
            for place in 0..batch.arrivals.len() as u32 {
                let (group, group_memory) = (order.pick(first + place, groups), self.fresh_group_memory(place));
                for index in 0..size {
                    let area = self.threads_start + (place * size + index) * area_step;
                    let mut thread = Thread { id: group * size + index, area, group_memory, ..Thread::default() };
                    (thread.next, thread.clock.group) = (UNSTARTED, group);
                    if !is_compute && index > 0 {
                        (thread.is_helper, thread.stage) = (true, self.stage_of(index));
                    }
                    batch.threads.push(thread);
                }
                batch.wake(place);
            }
            self.run_batch(&mut batch)?;
        }
        self.close();
        Ok(())
    }

    /// `last_area` is how far the last thread's area lies from the first's.
    fn allocate(&mut self, groups: u32, last_area: u64, is_shared: bool) -> Result<(), Stop> {
        let threads_start = u64::from(self.map.end) + u64::from(groups) * u64::from(self.code.group_cells);
        let total = threads_start + last_area + u64::from(self.code.thread_cells);
        if total > self.limits.scalars.into() {
            let detail = format!("a group of threads needs {total} scalars, more than {}", self.limits.scalars);
            return Err(self.ledger.stop(StopKind::MemoryLimit, detail));
        }
        self.threads_start = threads_start as u32;
        self.cells = vec![Cell::UNSET; total as usize];
        self.steps += total / 16;
        if self.code.has_lifetimes {
            self.lives = vec![0; total as usize];
        }
        if is_shared {
            self.shared = self.map.writable_start..self.threads_start;
            self.races = Races::new(self.shared.len());
        }
        self.initialise()
    }

    fn fresh_group_memory(&mut self, place: u32) -> u32 {
        let (start, count) = (self.map.end + place * self.code.group_cells, self.code.group_cells as usize);
        self.steps += count as u64 / 4;
        self.cells[start as usize..][..count].fill(Cell::UNSET);
        let first = (start - self.map.writable_start) as usize;
        self.races.forget(first..first + count);
        start
    }

    fn run_batch(&mut self, batch: &mut Batch) -> Result<(), Stop> {
        while let Some(index) = self.next_thread(batch)? {
            std::mem::swap(&mut self.thread, &mut batch.threads[index as usize]);
            let pause = self.guarded_turn(batch.order)?;
            if matches!(pause, Pause::Done) {
                self.thread = Thread { next: ENDED, ..Thread::default() };
            }
            std::mem::swap(&mut self.thread, &mut batch.threads[index as usize]);
            let group = index / batch.size;
            let (arrived, first) = &mut batch.arrivals[group as usize];
            match pause {
                Pause::Turn => {
                    batch.ready.push_back(index);
                    continue;
                }
                Pause::Wave => {
                    batch.in_waves.push(index);
                    continue;
                }
                Pause::Barrier(barrier) => *first = first.or(Some((index, barrier))),
                Pause::Done => {}
            }
            *arrived += 1;
            if let (true, Some((first, barrier))) = (*arrived == batch.size, *first) {
                let members = &mut batch.threads[(group * batch.size) as usize..][..batch.size as usize];
                if self.release(members, (first % batch.size) as usize, barrier)? {
                    batch.wake(group);
                }
            }
        }
        Ok(())
    }

    /// Once no thread can go on by itself, those of each wave that are furthest behind act together.
    fn next_thread(&mut self, batch: &mut Batch) -> Result<Option<u32>, Stop> {
        if self.case.program.options.stage == Stage::Pixel && batch.threads[0].next == ENDED {
            batch.in_waves.clear();
            batch.ready.clear();
        } else if batch.ready.is_empty() && !batch.in_waves.is_empty() {
            let served = self.serve_waves(&batch.threads, &mut batch.in_waves)?;
            batch.ready.extend(served);
        }
        Ok(batch.take_ready())
    }

    /// Ends a thread whose undefined behaviour is tolerated.
    fn guarded_turn(&mut self, order: Order) -> Result<Pause, Stop> {
        if self.thread.is_helper {
            self.swap_stage();
        }
        let pause = self.take_turn(order).or_else(|stop| match stop.kind {
            StopKind::Undefined(kind) if self.tolerates_undefined() => {
                self.ledger.open(Gap::Undefined(kind));
                Ok(Pause::Done)
            }
            _ => Err(stop),
        });
        if self.thread.is_helper {
            self.swap_stage();
        }
        self.collect_opened([self.thread.id]);
        pause
    }

    fn take_turn(&mut self, order: Order) -> Result<Pause, Stop> {
        self.steps += 8;
        self.gives_way = false;
        if self.thread.next == UNSTARTED {
            self.start();
        }
        loop {
            match self.resume()? {
                Pause::Turn if !order.interleaves() => {}
                pause => return Ok(pause),
            }
        }
    }

    fn start(&mut self) {
        (self.thread.next, self.ledger.at) = (self.code.entry, self.code.entry);
        let statics = self.slots(0, self.code.statics.len() as u32);
        self.cells[statics].copy_from_slice(&self.code.statics);
        let (sides, counts) = (self.case.program.entry.threads, self.group_counts());
        let index = self.thread.id % sides.iter().product::<u32>();
        let (local, group) = (coordinates(index, sides), coordinates(self.thread.clock.group, counts));
        for &(slot, builtin, count) in &self.code.builtins {
            let values = match builtin {
                BuiltIn::GlobalInvocationId => [0, 1, 2].map(|axis| group[axis] * sides[axis] + local[axis]),
                BuiltIn::LocalInvocationId => local,
                BuiltIn::LocalInvocationIndex => [index; 3],
                BuiltIn::WorkgroupId => group,
                BuiltIn::NumWorkgroups => counts,
                BuiltIn::WorkgroupSize => sides,
                BuiltIn::DeviceIndex => [0; 3],
                _ => {
                    self.set_wave_builtin(builtin, slot, count);
                    continue;
                }
            };
            (slot..slot + count).zip(values).for_each(|(slot, value)| self.set(slot, Cell::new(value.into())));
        }
    }

    pub(super) fn fence(&mut self, barrier: Barrier) -> Result<(), Stop> {
        self.claim_loans()?;
        self.thread.clock.fence(barrier);
        Ok(())
    }

    /// Says whether a group goes on, once none of its threads can. The thread at `first` waits at `barrier`.
    fn release(&mut self, members: &mut [Thread], first: usize, barrier: Barrier) -> Result<bool, Stop> {
        let (size, group) = (members.len() as u32, members[first].clock.group);
        let (threads, op) = (group * size..(group + 1) * size, members[first].next - 1);
        let is_open = threads.clone().any(|thread| self.open.has(thread));
        let divergence = self.divergence(members, first);
        if let Some(detail) = divergence.filter(|_| !is_open && !self.case.header.allows_undefined) {
            return Err(self.ledger.stop(Undefined::DivergentBarrier, detail));
        } else if is_open || divergence.is_some() {
            threads.for_each(|thread| self.open_thread(thread, Gap::Undefined(Undefined::DivergentBarrier), op));
        }
        self.open.pass_barrier(group);
        let released = [0, 1].map(|memory| members.iter().all(|thread| !thread.clock.unreleased[memory]));
        for thread in members {
            thread.clock.epoch = [0, 1].map(|memory| thread.clock.epoch[memory] + u32::from(released[memory]));
            thread.clock.fence(barrier);
        }
        Ok(divergence.is_none())
    }

    /// How a thread fails to wait where the one at `first` does.
    fn divergence(&mut self, members: &[Thread], first: usize) -> Option<&'static str> {
        let first = &members[first];
        self.ledger.at = first.next - 1;
        let is_inside = |ops: &std::ops::Range<u32>| {
            first.returns.iter().chain([&first.next]).any(|next| ops.contains(&(next - 1)))
        };
        let counters: Vec<u32> =
            self.code.waiting_loops.iter().filter(|(ops, _)| is_inside(ops)).map(|&(_, slot)| slot).collect();
        self.steps += (self.code.waiting_loops.len() + counters.len() * members.len()) as u64;
        let rounds = |thread: &Thread, slot: u32| self.cells[(thread.area + slot) as usize].bits;
        members.iter().find_map(|other| match other.next {
            ENDED => Some("another thread of the group ends without reaching this barrier"),
            next if next != first.next => Some("another thread of the group waits at a different barrier"),
            _ if other.returns != first.returns => Some("threads reach this barrier through different calls"),
            _ => (counters.iter().any(|&slot| rounds(first, slot) != rounds(other, slot)))
                .then_some("threads reach this barrier in different rounds of a loop"),
        })
    }
}
