//! Runs [`Code`]: one schedule of all the threads, on memory of its own.
//!
//! Memory is one list of cells: the objects, the group memory of the groups under way, and the areas of their threads.

mod access;
mod address;
mod arithmetic;
mod atomic;
mod group;
mod helper;
mod open;
mod race;
mod raw;
mod sequence;
mod state;
mod texture;
mod wave;

use std::ops::Range;

pub use group::Order;
use hlslsmith_hlsl::case::Case;
use hlslsmith_hlsl::program::Barrier;
use hlslsmith_hlsl::source::Span;
use hlslsmith_hlsl::types::{Scalar, Type};
use rustc_hash::FxHashMap;

use crate::cell::{Cell, Ledger, Mark};
use crate::code::{Code, Lanes, Op, Slot};
use crate::map::Map;
use crate::number::{self, mask};
use crate::{Avoided, Gap, Limits, Observations, Outcome, Seen, Stop, StopKind, Undefined, Use};

/// What all the runs of a case share.
#[derive(Clone, Copy)]
pub struct Plan<'a> {
    pub case: &'a Case,
    pub map: &'a Map,
    pub code: &'a Code<'a>,
    pub limits: Limits,
}

pub struct Finished {
    pub outcome: Outcome,
    /// An atomic whose result, or whose effect, another order of the threads could change.
    pub contended: Option<Span>,
    /// A race that the header allows, unless another order of the threads changes the outcome.
    pub race: Option<Stop>,
}

#[derive(Default)]
struct Thread {
    /// Among all the threads of the dispatch.
    id: u32,
    /// Where its area starts, and its group's memory.
    area: u32,
    group_memory: u32,
    next: u32,
    /// It runs only for the sake of the real pixel's derivatives.
    is_helper: bool,
    /// For a pixel of a quad, its stage inputs and outputs while another has its turn.
    stage: Vec<Cell>,
    returns: Vec<u32>,
    clock: race::Clock,
    sequence: sequence::Sequence,
    /// For cells of device memory, the `restrict` pointer that last reached each.
    restricted: FxHashMap<u32, raw::Grant>,
    /// How often it has passed each [`Op::Uniform`].
    uniform_passes: FxHashMap<u32, u32>,
}

/// Why a thread gives way.
enum Pause {
    Done,
    Barrier(Barrier),
    /// At an [`Op::Collective`].
    Wave,
    /// After an access whose effect the order of threads may change.
    Turn,
}

struct Machine<'a> {
    case: &'a Case,
    map: &'a Map,
    code: &'a Code<'a>,
    limits: Limits,
    cells: Vec<Cell>,
    /// For each cell, how many lives have ended there. Empty where nothing needs to know.
    lives: Vec<u32>,
    /// The cells that several threads may write. Empty if there is only one thread.
    shared: Range<u32>,
    threads_start: u32,
    races: race::Races,
    ledger: Ledger<'a>,
    thread: Thread,
    /// The index that the first thread of a group had at each pass of an [`Op::Uniform`].
    uniform: FxHashMap<(u32, u32, u32), u64>,
    /// The first read of a shared cell that had no value. The run goes on, since a write by a thread that has not had
    /// its turn yet would show that the fault is a race.
    early_read: Option<(u32, Stop)>,
    steps: u64,
    /// The thread has made a plain access that may race, and others may have a turn before its next one.
    gives_way: bool,
    discarded: bool,
    open: open::Openness,
    uses: Vec<Use>,
    depends_on_waves: bool,
    observations: &'a mut Observations,
}

pub fn execute(plan: Plan, order: Order, observations: &mut Observations) -> Result<Finished, Stop> {
    let Plan { case, map, code, limits } = plan;
    let mut machine = Machine {
        case,
        map,
        code,
        limits,
        cells: Vec::new(),
        lives: Vec::new(),
        shared: 0..0,
        threads_start: 0,
        races: race::Races::default(),
        ledger: Ledger::new(&code.spans),
        thread: Thread::default(),
        uniform: FxHashMap::default(),
        early_read: None,
        steps: 0,
        gives_way: false,
        discarded: false,
        open: open::Openness::new(map),
        uses: vec![Use::default(); case.objects.len()],
        depends_on_waves: false,
        observations,
    };
    machine.ledger.at = code.entry;
    let result = machine.dispatch(order);
    machine.early_read.take().map_or(result, |(_, stop)| Err(stop))?;
    let objects = machine.finals()?;
    let contended = machine.races.contended.map(|op| machine.ledger.span_of(op));
    let Machine { discarded, steps, uses, depends_on_waves, .. } = machine;
    let (avoided, coverage) = (machine.ledger.avoided, machine.open.coverage);
    let outcome = Outcome { objects, discarded, avoided, steps, uses, depends_on_waves, coverage };
    Ok(Finished { outcome, contended, race: machine.races.allowed })
}

impl Machine<'_> {
    #[inline(always)]
    fn get(&self, slot: Slot) -> Cell {
        self.cells[(self.thread.area + slot) as usize]
    }

    #[inline(always)]
    fn set(&mut self, slot: Slot, cell: Cell) {
        self.cells[(self.thread.area + slot) as usize] = cell;
    }

    /// Counts the work of an operation on many cells, and returns their indices.
    #[inline(always)]
    fn slots(&mut self, start: Slot, count: u32) -> Range<usize> {
        self.steps += u64::from(count / 4);
        let start = (self.thread.area + start) as usize;
        start..start + count as usize
    }

    fn fill(&mut self, start: Slot, count: u32, cell: Cell) {
        let range = self.slots(start, count);
        self.cells[range].fill(cell);
    }

    fn jump(&mut self, by: i32) {
        self.thread.next = self.thread.next.wrapping_add_signed(by);
    }

    #[cold]
    fn out_of_steps(&self) -> Stop {
        self.ledger.stop(StopKind::StepLimit, format!("the shader is still running after {} steps", self.limits.steps))
    }

    /// Runs the current thread until it pauses.
    fn resume(&mut self) -> Result<Pause, Stop> {
        let ops = self.code.ops.as_slice();
        loop {
            self.ledger.at = self.thread.next;
            self.thread.next += 1;
            self.steps += 1;
            if self.steps > self.limits.steps {
                return Err(self.out_of_steps());
            }
            match &ops[self.ledger.at as usize] {
                &Op::Constant { dst, bits } => self.set(dst, Cell::new(bits)),
                &Op::Copy { dst, src, count } => self.copy(dst, src, count),
                Op::Load { .. } | Op::Store { .. } | Op::Atomic(_) if std::mem::take(&mut self.gives_way) => {
                    self.thread.next -= 1;
                    return Ok(Pause::Turn);
                }
                op @ (Op::Load { .. } | Op::Store { .. } | Op::Atomic(_))
                    if self.thread.is_helper && self.is_barred(op) => {}
                Op::Load { dst, place } => self.load(*dst, place)?,
                Op::Store { src, place } => self.store(*src, place)?,
                &Op::Binary { op, scalar, dst, left, right, count } => {
                    for lane in 0..count {
                        let (left, right) = (self.get(left.at(lane)), self.get(right.at(lane)));
                        let result = number::binary(&mut self.ledger, op, scalar, left, right)?;
                        self.set(dst + lane, result);
                    }
                }
                &Op::Jump(by) => self.jump(by),
                &Op::JumpUnless { condition, by } => {
                    if self.ledger.definite(self.get(condition), "a branch")? == 0 {
                        self.jump(by);
                    }
                }
                &Op::Call(callee) => {
                    let entry = self.code.entries[callee as usize];
                    self.thread.returns.push(std::mem::replace(&mut self.thread.next, entry));
                }
                Op::Return => match self.thread.returns.pop() {
                    Some(next) => self.thread.next = next,
                    None => return Ok(Pause::Done),
                },
                Op::Collective(collective) if !self.alone(collective) => return Ok(Pause::Wave),
                Op::Collective(_) => {}
                // Whether it goes on to help depends on how the compiler says it.
                Op::Discard if self.thread.is_helper => {
                    self.ledger.open(Gap::Lanes);
                    return Ok(Pause::Done);
                }
                Op::Discard => {
                    self.discarded = true;
                    return Ok(Pause::Done);
                }
                &Op::Barrier(barrier) => {
                    self.fence(barrier)?;
                    if barrier.sync {
                        return Ok(Pause::Barrier(barrier));
                    }
                }
                Op::Atomic(atomic) => return self.atomic(atomic).map(|()| Pause::Turn),
                op => self.compute(op)?,
            }
        }
    }

    /// The operations that are too rare for the main loop.
    fn compute(&mut self, op: &Op) -> Result<(), Stop> {
        match *op {
            Op::Clear { dst, count } => self.fill(dst, count, Cell::UNSET),
            Op::Expire { .. } if self.lives.is_empty() => {}
            Op::Expire { start, count } => {
                let range = self.slots(start, count);
                self.lives[range].iter_mut().for_each(|lives| *lives = lives.wrapping_add(1));
            }
            Op::Unspecified { dst, count, kind, ref detail } => {
                let cell = self.ledger.unspecified(kind, detail);
                self.fill(dst, count, cell);
            }
            Op::Unary { op, scalar, dst, src, count } => {
                self.steps += u64::from(count / 2);
                for lane in 0..count {
                    let operand = self.get(src + lane);
                    let result = number::unary(&mut self.ledger, op, scalar, operand)?;
                    self.set(dst + lane, result);
                }
            }
            Op::Select { dst, condition, then, otherwise, count } => {
                self.select(dst, condition, [otherwise, then], count)
            }
            Op::Regroup { dst, src, from, to, bits } => self.regroup(dst, src, (from, to), bits),
            Op::Agree { dst, src, count } => self.agree(dst, src, count),
            Op::Switch { selector, ref cases, default } => {
                let selector = self.ledger.definite(self.get(selector), "a branch")?;
                self.jump(cases.binary_search_by_key(&selector, |case| case.0).map_or(default, |found| cases[found].1));
            }
            Op::CountRound(slot) => self.set(slot, Cell::new(self.get(slot).bits + 1)),
            Op::Uniform(slot) => self.note_uniform(slot),
            Op::Trap(ref stop) => return Err(stop.clone()),
            Op::Observe { src, ty, count } => self.observe(src, ty, count),
            Op::Fork { frame } => self.fork(frame),
            Op::Next => self.thread.sequence.next_operand(),
            Op::Join => self.join()?,
            Op::Distinct(ref places) => self.distinct(places)?,
            Op::Lend(ref arguments) => self.lend(arguments),
            Op::Reclaim => self.thread.sequence.reclaim(),
            Op::Written { start, count } => self.written(start, count)?,
            Op::Claim { address, count } => {
                self.check_race(self.resolve(address) as u32, count, race::Access::Write)?
            }
            Op::Writable(address) => self.writable(address)?,
            Op::Texture(ref call) => self.texture(call)?,
            Op::Keep { address, count } => self.keep(self.resolve(address) as u32, count),
            _ => self.compute_address(op)?,
        }
        Ok(())
    }

    #[inline]
    fn copy(&mut self, dst: Slot, src: Lanes, count: u32) {
        if count == 1 {
            self.set(dst, self.get(src.start));
        } else if src.step == 0 {
            self.fill(dst, count, self.get(src.start));
        } else {
            let (from, to) = (self.slots(src.start, count), self.thread.area + dst);
            self.cells.copy_within(from, to as usize);
        }
    }

    fn select(&mut self, dst: Slot, condition: Lanes, sides: [Lanes; 2], count: u32) {
        self.steps += u64::from(count / 4);
        for lane in 0..count {
            let chosen = match self.get(condition.at(lane)) {
                Cell { bits, mark: Mark::CLEAN, .. } => self.get(sides[usize::from(bits != 0)].at(lane)),
                Cell { mark, .. } => self.ledger.derived(mark),
            };
            self.set(dst + lane, chosen);
        }
    }

    fn regroup(&mut self, dst: Slot, src: Slot, (from, to): (Scalar, Scalar), bits: u32) {
        for lane in 0..bits / to.bits() {
            let (low, mut result) = (lane * to.bits(), Cell::new(0));
            let (first, mut is_mixed) = (low / from.bits(), false);
            for piece in 0..to.bits().div_ceil(from.bits()) {
                let cell = self.ledger.pinned(self.get(src + first + piece));
                if from.is_float() && number::is_computed_zero(from, cell) {
                    self.ledger.avoid(Avoided::SignedZero);
                }
                result.bits |= cell.bits >> (low % from.bits()) << (piece * from.bits()) & mask(to);
                is_mixed |= piece > 0 && cell.mark != result.mark;
                result.mark = result.mark.max(cell.mark);
            }
            let result = if is_mixed { self.ledger.derived(result.mark) } else { result };
            self.set(dst + lane, result);
        }
    }

    fn agree(&mut self, dst: Slot, src: Slot, count: u32) {
        self.steps += u64::from(count / 4);
        for lane in 0..count {
            let (now, stored) = (self.get(dst + lane), self.get(src + lane));
            if (now.bits, now.mark, now.bounds) != (stored.bits, stored.mark, stored.bounds) {
                let detail = "two `out` or `inout` arguments name one place and end with different values";
                let cell = self.ledger.unspecified(Undefined::WriteBackOrder, detail);
                self.set(dst + lane, cell);
            }
        }
    }

    fn note_uniform(&mut self, slot: Slot) {
        let (index, at) = (self.get(slot).bits, self.ledger.at);
        let pass = self.thread.uniform_passes.entry(at).or_default();
        // Late passes add little, and would let a long loop fill memory.
        if *pass < 64 {
            *pass += 1;
            if *self.uniform.entry((self.thread.group_memory, at, *pass)).or_insert(index) != index {
                self.ledger.avoid(Avoided::NonUniformIndex);
            }
        }
    }

    fn observe(&mut self, src: Slot, ty: Type, count: u32) {
        let range = self.slots(src, count);
        let cells = &self.cells[range];
        let is_opaque = |ty| matches!(ty, Type::Void | Type::Resource(_) | Type::Pointer(..) | Type::Spirv(_));
        let is_plain =
            cells.iter().all(|cell| cell.mark.is_clean()) && !self.case.program.types.contains(ty, &is_opaque);
        let seen = is_plain.then(|| Seen { ty, scalars: cells.iter().map(|cell| cell.bits).collect() });
        self.observations.record(self.ledger.span(), seen);
    }
}
