//! Waves and quads: which lanes act together.
//!
//! A wave is a run of threads in the order of their indices. Lanes come together as early as the source's structure allows,
//! which is maximal reconvergence: of those that wait, the ones that are furthest behind act first.

mod action;

use hlslsmith_hlsl::options::Stage;
use hlslsmith_hlsl::program::{BuiltIn, Wave};

use super::{Machine, Thread};
use crate::cell::Cell;
use crate::code::{Collective, Op, Slot, Together};
use crate::{Gap, Stop};

/// A thread that takes part in an operation.
#[derive(Clone, Copy)]
struct Lane {
    /// In its wave.
    index: u32,
    thread: u32,
    area: u32,
}

impl Machine<'_> {
    /// Whether quads are two rows high, so that the order of lanes is not that of threads.
    fn has_square_quads(&self) -> bool {
        let (entry, [width, height, _]) = (&self.case.program.entry, self.case.program.entry.threads);
        entry.takes_derivatives && width % 2 == 0 && height % 2 == 0
    }

    /// The place of a thread among the lanes of its group.
    fn position_of(&self, thread: u32) -> u32 {
        let (index, width) = (thread % self.group_size(), self.case.program.entry.threads[0]);
        let (x, y) = (index % width, index / width);
        if self.has_square_quads() { (y / 2 * (width / 2) + x / 2) * 4 + y % 2 * 2 + x % 2 } else { index }
    }

    /// In a group with rows of more than two, Direct3D and Vulkan make other quads, and derivatives reorder the lanes.
    fn leaves_lanes_open(&self, is_of_quad: bool) -> bool {
        let [width, height, _] = self.case.program.entry.threads;
        width > 2 && height > 1 && (is_of_quad || self.has_square_quads())
    }

    /// Runs an operation for which the running thread need not wait.
    pub(super) fn alone(&mut self, collective: &Collective) -> bool {
        let size = self.case.wave_size();
        let value = match collective.action {
            Together::Wave(Wave::IsHelper) => self.thread.is_helper.into(),
            Together::Wave(Wave::LaneCount) => size,
            Together::Wave(Wave::LaneIndex) => {
                if self.leaves_lanes_open(false) {
                    self.ledger.open(Gap::Lanes);
                }
                self.position_of(self.thread.id) % size
            }
            _ => return false,
        };
        self.depends_on_waves |= !matches!(collective.action, Together::Wave(Wave::IsHelper));
        self.set(collective.dst, Cell::new(value.into()));
        true
    }

    pub(super) fn set_wave_builtin(&mut self, builtin: BuiltIn, slot: Slot, count: u32) {
        let (size, position) = (self.case.wave_size(), self.position_of(self.thread.id));
        let (own, all) = (1u128 << (position % size), u128::MAX >> (128 - size));
        let words = match builtin {
            BuiltIn::SubgroupSize => size.into(),
            BuiltIn::SubgroupLocalInvocationId => (position % size).into(),
            BuiltIn::SubgroupId => (position / size).into(),
            BuiltIn::NumSubgroups => self.group_size().div_ceil(size).into(),
            BuiltIn::SubgroupEqMask => own,
            BuiltIn::SubgroupLtMask => own - 1,
            BuiltIn::SubgroupLeMask => own | (own - 1),
            BuiltIn::SubgroupGeMask => all & !(own - 1),
            _ => all & !(own | (own - 1)),
        };
        self.depends_on_waves = true;
        (0..count).for_each(|word| self.set(slot + word, Cell::new((words >> (32 * word)) as u32 as u64)));
    }

    /// Where a thread waits: for each call and each loop on the way, its place in the code and its round.
    fn place_of(&self, thread: &Thread) -> Vec<(u32, u64)> {
        let mut place = Vec::new();
        for op in thread.returns.iter().chain([&thread.next]).map(|next| next - 1) {
            let loops = self.code.waiting_loops.iter().rev().filter(|(ops, _)| ops.contains(&op));
            place.extend(loops.map(|(ops, rounds)| (ops.start, self.cells[(thread.area + rounds) as usize].bits)));
            place.push((op, 0));
        }
        place
    }

    /// Serves one set of lanes in each wave that has some among `waiting`, and returns them. Both index `threads`.
    pub(super) fn serve_waves(&mut self, threads: &[Thread], waiting: &mut Vec<u32>) -> Result<Vec<u32>, Stop> {
        let (group_size, size) = (self.group_size(), self.case.wave_size());
        let key = |index: u32| {
            let (thread, position) = (&threads[index as usize], self.position_of(index));
            ((index / group_size, position / size), self.place_of(thread), position % size, index)
        };
        let mut keys = Vec::from_iter(waiting.drain(..).map(key));
        keys.sort_unstable();
        self.steps += 4 * keys.len() as u64;
        let mut served = Vec::new();
        for wave in keys.chunk_by(|a, b| a.0 == b.0) {
            let (first, later) = wave.split_at(wave.partition_point(|key| key.1 == wave[0].1));
            waiting.extend(later.iter().map(|key| key.3));
            served.extend(first.iter().map(|key| key.3));
            let lane = |&(_, _, index, at): &(_, _, u32, u32)| {
                let thread = &threads[at as usize];
                Lane { index, thread: thread.id, area: thread.area }
            };
            self.serve(&Vec::from_iter(first.iter().map(lane)), &threads[first[0].3 as usize])?;
        }
        Ok(served)
    }

    /// `lanes`, of which `first` is one, wait at the same operation.
    fn serve(&mut self, lanes: &[Lane], first: &Thread) -> Result<(), Stop> {
        self.ledger.at = first.next - 1;
        let Op::Collective(collective) = self.code.ops[self.ledger.at as usize] else {
            unreachable!("they wait at one")
        };
        let (is_of_quad, is_derivative) = match collective.action {
            Together::Wave(wave) => (wave.is_of_quad(), false),
            Together::Derivative(_) => (true, true),
        };
        let (width, options) = (if is_of_quad { 4 } else { self.case.wave_size() }, &self.case.program.options);
        let skips_helpers = options.stage == Stage::Pixel && !is_of_quad;
        self.depends_on_waves |= !is_of_quad;
        for mut lanes in lanes.chunk_by(|a, b| a.index / width == b.index / width) {
            let everyone = if skips_helpers { vec![0] } else { self.threads_beside(lanes[0].thread, width) };
            if skips_helpers {
                let helpers;
                (lanes, helpers) = lanes.split_at(usize::from(lanes[0].index == 0));
                for helper in helpers {
                    self.act(&collective, std::slice::from_ref(helper))?;
                    self.ledger.open(Gap::Lanes);
                    self.collect_opened([helper.thread]);
                }
            }
            // Under maximal reconvergence Vulkan has helpers take part, and Direct3D does not.
            let is_promised = (lanes.len() == everyone.len() || options.reconverges || is_derivative)
                && !(skips_helpers && options.reconverges)
                && (is_derivative || !self.leaves_lanes_open(is_of_quad) && !self.meet_in_a_switch(lanes, first));
            if !is_promised || everyone.iter().any(|&thread| self.open.has(thread)) {
                self.ledger.open(Gap::Lanes);
            }
            self.act(&collective, lanes)?;
            self.collect_opened(lanes.iter().map(|lane| lane.thread));
        }
        Ok(())
    }

    /// The threads in the same run of `width` lanes as this one.
    fn threads_beside(&self, thread: u32, width: u32) -> Vec<u32> {
        let (size, run) = (self.group_size(), self.position_of(thread) / width);
        let start = thread - thread % size;
        match self.has_square_quads() {
            true => {
                let reach = 2 * self.case.program.entry.threads[0] + width;
                let near = thread.saturating_sub(reach).max(start)..(thread + reach).min(start + size);
                near.filter(|&other| self.position_of(other) / width == run).collect()
            }
            false => (start + run * width..(start + (run + 1) * width).min(start + size)).collect(),
        }
    }

    /// Whether lanes with different selectors are together inside a switch, which nothing promises.
    fn meet_in_a_switch(&self, lanes: &[Lane], first: &Thread) -> bool {
        let is_inside = |ops: &std::ops::Range<u32>| {
            first.returns.iter().chain([&first.next]).any(|next| ops.contains(&(next - 1)))
        };
        self.code.waiting_switches.iter().filter(|(ops, _)| is_inside(ops)).any(|(_, selector)| {
            let of = |lane: &Lane| self.cells[(lane.area + selector) as usize].bits;
            lanes.iter().any(|lane| of(lane) != of(&lanes[0]))
        })
    }
}
