//! Which threads may go another way on a device, and so which scalars cannot be compared.
//!
//! A thread is *open* once it has taken a decision that the specifications leave open, or under `allow undefined` once it
//! has done something undefined. On its other way it might have written anything. So a scalar is then compared only if
//! another thread has written it, since a write to that by the open one would be a race.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Machine;
use super::race::Access;
use crate::map::Map;
use crate::{Coverage, Gap, Undefined};

#[derive(Clone, Copy, PartialEq)]
enum Writer {
    Nobody,
    /// This thread, after so many barriers.
    Thread(u32, u32),
    Atomics,
}

pub struct Openness {
    threads: FxHashSet<u32>,
    groups: FxHashSet<u32>,
    /// Every thread is open.
    is_total: bool,
    /// For each cell of a writable object, who wrote it last.
    writers: Vec<Writer>,
    /// For each group, the barriers that it has passed.
    barriers: FxHashMap<u32, u32>,
    /// The cells that threads have raced to write.
    contested: FxHashSet<u32>,
    /// Some thread has used the old value of an atomic.
    pub sees_atomics: bool,
    pub coverage: Coverage,
}

impl Openness {
    pub fn new(map: &Map) -> Openness {
        let (threads, groups, barriers, contested, coverage) = Default::default();
        let writers = vec![Writer::Nobody; (map.end - map.writable_start) as usize];
        Openness { threads, groups, is_total: false, writers, barriers, contested, sees_atomics: false, coverage }
    }

    pub fn has(&self, thread: u32) -> bool {
        self.is_total || self.threads.contains(&thread)
    }

    pub fn pass_barrier(&mut self, group: u32) {
        *self.barriers.entry(group).or_default() += 1;
    }

    fn barriers_of(&self, group: u32) -> u32 {
        self.barriers.get(&group).copied().unwrap_or(0)
    }
}

impl Machine<'_> {
    /// Whether undefined behaviour of the running thread is no fault of the case's.
    pub(super) fn tolerates_undefined(&self) -> bool {
        self.case.header.allows_undefined
            || self.thread.is_helper
            || self.ledger.opened.get().is_some()
            || self.open.has(self.thread.id)
    }

    /// Opens these threads, if the ledger says that something is open.
    pub(super) fn collect_opened(&mut self, threads: impl IntoIterator<Item = u32>) {
        if let Some((gap, op)) = self.ledger.opened.take() {
            threads.into_iter().for_each(|thread| self.open_thread(thread, gap, op));
        }
    }

    pub(super) fn open_thread(&mut self, thread: u32, gap: Gap, op: u32) {
        self.open.threads.insert(thread);
        if thread < self.open.coverage.invocations {
            self.open.groups.insert(thread / self.group_size());
            self.open.coverage.gap.get_or_insert((gap, self.ledger.span_of(op)));
        }
    }

    #[inline]
    pub(super) fn note_write(&mut self, start: u32, count: u32, access: Access) {
        let writer = match access {
            _ if self.thread.is_helper => return,
            Access::Atomic(_) => Writer::Atomics,
            _ => Writer::Thread(self.thread.id, self.open.barriers_of(self.thread.clock.group)),
        };
        let first = start.wrapping_sub(self.map.writable_start) as usize;
        self.open.writers.get_mut(first..first + count as usize).unwrap_or_default().fill(writer);
    }

    /// The running thread races for a cell. `readers` are the thread and the group that have read it, if any has, with
    /// `None` for several.
    pub(super) fn contest(&mut self, cell: u32, access: Access, readers: Option<(Option<u32>, Option<u32>)>) {
        let (gap, op, size) = (Gap::Undefined(Undefined::DataRace), self.ledger.at, self.group_size());
        self.open.contested.insert(cell);
        self.open.coverage.gap.get_or_insert((gap, self.ledger.span()));
        self.beware_of_contested(cell, access);
        match readers {
            Some((Some(thread), _)) => self.open_thread(thread, gap, op),
            Some((None, Some(group))) if !self.open.has(group * size) || !self.open.has((group + 1) * size - 1) => {
                (group * size..(group + 1) * size).for_each(|thread| self.open_thread(thread, gap, op));
            }
            Some((None, None)) => self.open.is_total = true,
            _ => {}
        }
    }

    #[inline]
    pub(super) fn beware_of_contested(&mut self, cell: u32, access: Access) {
        if !self.open.contested.is_empty() && !matches!(access, Access::Write) && self.open.contested.contains(&cell) {
            self.ledger.open(Gap::Undefined(Undefined::DataRace));
        }
    }

    /// Counts the open threads, once all have ended.
    pub(super) fn close(&mut self) {
        let open = &mut self.open;
        let count = open.threads.iter().filter(|&&thread| thread < open.coverage.invocations).count() as u32;
        open.is_total |= count > 0 && open.sees_atomics;
        open.coverage.left_out = if open.is_total { open.coverage.invocations } else { count };
    }

    pub(super) fn was_written(&self, cell: u32) -> bool {
        self.writer(cell).is_some_and(|writer| writer != Writer::Nobody)
    }

    fn writer(&self, cell: u32) -> Option<Writer> {
        self.open.writers.get(cell.checked_sub(self.map.writable_start)? as usize).copied()
    }

    /// Whether a cell of an object may end otherwise on a device.
    pub(super) fn is_unsure(&self, cell: u32) -> bool {
        let open = &self.open;
        match self.writer(cell) {
            None => false,
            _ if open.contested.contains(&cell) => true,
            _ if open.coverage.left_out == 0 => false,
            Some(Writer::Thread(thread, barriers)) => {
                let group = thread / self.group_size();
                open.has(thread) || open.groups.contains(&group) && barriers != open.barriers_of(group)
            }
            Some(Writer::Nobody | Writer::Atomics) => true,
        }
    }
}
