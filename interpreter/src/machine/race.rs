//! Finds data races, whatever the order in which the threads happen to run.
//!
//! Two accesses are ordered if one thread makes both, or if they are in one group with a barrier between them that
//! waits and that covers their kind of memory. Nothing orders two groups. A group counts such barriers in *epochs*,
//! and each cell remembers, for each kind of access, who made it in the latest epoch.

use hlslsmith_hlsl::program::{AtomicOp, Barrier};

use super::Machine;
use crate::cell::Cell;
use crate::{Stop, StopKind, Undefined};

#[derive(Clone, Copy)]
pub enum Access {
    Read,
    Write,
    Atomic(AtomicAccess),
}

#[derive(Clone, Copy)]
pub struct AtomicAccess {
    pub writes: bool,
    /// The operation and the width, if its old value is unused and it commutes with others of its kind.
    pub family: Option<(AtomicOp, u8)>,
    pub is_group_scope: bool,
}

impl Access {
    pub fn writes(self) -> bool {
        matches!(self, Access::Write | Access::Atomic(AtomicAccess { writes: true, .. }))
    }

    /// Its place in a [`History`]: bit 0 for a write, bit 1 for an atomic.
    fn kind(self) -> usize {
        usize::from(self.writes()) | usize::from(matches!(self, Access::Atomic(_))) << 1
    }
}

/// What a thread knows of time, in device memory and in group memory.
#[derive(Clone, Copy, Default)]
pub struct Clock {
    pub group: u32,
    /// The group's epoch.
    pub epoch: [u32; 2],
    /// Accesses from before this epoch come before the thread's next one.
    acquired: [u32; 2],
    /// It has made an access since its last fence.
    pub unreleased: [bool; 2],
}

impl Clock {
    pub fn fence(&mut self, barrier: Barrier) {
        for (memory, covered) in [barrier.device_memory, barrier.group_memory].into_iter().enumerate() {
            if covered {
                (self.acquired[memory], self.unreleased[memory]) = (self.epoch[memory], false);
            }
        }
    }
}

/// Who has made one kind of access to a cell.
#[derive(Clone, Copy)]
struct Record {
    /// `None` for several.
    thread: Option<u32>,
    group: Option<u32>,
    epoch: u32,
    op: u32,
    family: Option<(AtomicOp, u8)>,
    is_group_scope: bool,
}

type History = [Option<Record>; 4];

/// How many cells take as much memory as a history.
const HISTORY_CELLS: usize = size_of::<History>() / size_of::<Cell>();

#[derive(Default)]
pub struct Races {
    /// For each shared cell, one more than the index of its history; 0 until it is touched.
    index: Vec<u32>,
    histories: Vec<History>,
    pub contended: Option<u32>,
    /// The first race, where the header allows them.
    pub allowed: Option<Stop>,
}

impl Races {
    pub fn new(cells: usize) -> Races {
        Races { index: vec![0; cells], ..Races::default() }
    }

    pub fn forget(&mut self, cells: std::ops::Range<usize>) {
        for &index in self.index.get(cells).unwrap_or_default().iter().filter(|&&index| index != 0) {
            self.histories[index as usize - 1] = History::default();
        }
    }

    /// Records an access, and returns one that it races with.
    fn record(&mut self, cell: usize, kind: usize, new: Record, acquired: u32) -> Option<(usize, Record)> {
        if self.index[cell] == 0 {
            self.histories.push(History::default());
            self.index[cell] = self.histories.len() as u32;
        }
        let history = &mut self.histories[self.index[cell] as usize - 1];
        let is_earlier = |old: &Record| old.group == new.group && old.epoch < acquired;
        for (other, old) in history.iter().enumerate() {
            let Some(old) = old else { continue };
            if (kind | other) & 1 == 0 || old.thread == new.thread || is_earlier(old) {
                continue;
            }
            let is_too_narrow = (old.is_group_scope || new.is_group_scope) && old.group != new.group;
            if kind & other & 2 == 0 || is_too_narrow {
                return Some((other, *old));
            }
            if new.family.is_none() || new.family != old.family {
                self.contended.get_or_insert(new.op);
            }
        }
        history[kind] = Some(match history[kind] {
            Some(old) if !is_earlier(&old) => Record {
                thread: new.thread.filter(|_| old.thread == new.thread),
                group: new.group.filter(|_| old.group == new.group),
                family: new.family.filter(|_| old.family == new.family),
                is_group_scope: old.is_group_scope || new.is_group_scope,
                op: if old.thread == new.thread { new.op } else { old.op },
                epoch: new.epoch,
            },
            _ => new,
        });
        None
    }
}

impl Machine<'_> {
    #[inline(always)]
    pub(super) fn check_race(&mut self, start: u32, count: u32, access: Access) -> Result<(), Stop> {
        if start >= self.shared.end || start < self.shared.start {
            Ok(())
        } else {
            self.shared_access(start, count, access)
        }
    }

    fn shared_access(&mut self, start: u32, count: u32, access: Access) -> Result<(), Stop> {
        let (memory, clock) = (usize::from(start >= self.map.end), &mut self.thread.clock);
        clock.unreleased[memory] = true;
        let (family, is_group_scope) = match access {
            Access::Atomic(atomic) => (atomic.family, atomic.is_group_scope),
            _ => (None, false),
        };
        let (thread, group, epoch) = (Some(self.thread.id), Some(clock.group), clock.epoch[memory]);
        let (record, acquired) =
            (Record { thread, group, epoch, op: self.ledger.at, family, is_group_scope }, clock.acquired[memory]);
        if self.races.histories.len() * HISTORY_CELLS > self.limits.scalars as usize {
            let detail = format!("threads share more than {} scalars", self.limits.scalars as usize / HISTORY_CELLS);
            return Err(self.ledger.stop(StopKind::MemoryLimit, detail));
        }
        self.steps += u64::from(count);
        self.gives_way = self.case.header.allows_races;
        for cell in start..(start + count).min(self.shared.end) {
            self.beware_of_contested(cell, access);
            if let Some(other) = self.races.record((cell - self.shared.start) as usize, access.kind(), record, acquired)
            {
                if self.tolerates_undefined() && !self.case.header.allows_races {
                    let Record { thread, group, .. } = other.1;
                    self.contest(cell, access, (other.0 != Access::Write.kind()).then_some((thread, group)));
                    continue;
                }
                if self.early_read.take_if(|(early, _)| *early == cell).is_some() || !self.case.header.allows_races {
                    return Err(self.race(cell, access, other));
                }
                if self.races.allowed.is_none() {
                    self.races.allowed = Some(self.race(cell, access, other));
                }
            }
        }
        Ok(())
    }

    #[cold]
    fn race(&self, cell: u32, access: Access, (kind, other): (usize, Record)) -> Stop {
        let verbs = ["reads", "writes", "atomically reads", "atomically writes"];
        let (verb, other_verb, place) = (verbs[access.kind()], verbs[kind], self.name(cell));
        let why = match other.group == Some(self.thread.clock.group) {
            false if access.kind() & kind & 2 != 0 => "from another group, with only workgroup scope",
            false => "from another group",
            true if cell < self.map.end => "with no barrier for device memory between them",
            true => "with no barrier for group memory between them",
        };
        let detail = format!("one thread {verb} {place}, and a second {other_verb} it {why}");
        let stop = self.ledger.stop(Undefined::DataRace, detail);
        stop.with_note(self.ledger.span_of(other.op), format!("the second thread {other_verb} it here"))
    }
}
