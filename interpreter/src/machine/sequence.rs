//! What one thread may not do to itself: unsequenced writes, and second routes to arguments.

use std::ops::Range;

use hlslsmith_hlsl::source::Span;

use super::Machine;
use super::race::Access;
use crate::code::{Lent, Reference, Slot};
use crate::{Avoided, Stop, Undefined};

/// How long the log may grow before its repeats are removed.
const SLACK: usize = 1024;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    start: u32,
    end: u32,
    writes: bool,
    /// Of the innermost open group.
    operand: u32,
    op: u32,
}

/// A group of unsequenced operands that is being evaluated.
struct Group {
    /// Where its entries start in the log.
    first: usize,
    operand: u32,
    /// The cells of callees, whose lives end within one operand.
    ignored: Range<u32>,
    compact_at: usize,
}

struct Loan {
    cells: Range<u32>,
    is_out: bool,
    span: Span,
}

#[derive(Default)]
pub struct Sequence {
    groups: Vec<Group>,
    log: Vec<Entry>,
    loans: Vec<Loan>,
    /// For each call under way that has loans, where they start.
    calls: Vec<usize>,
    is_watching: bool,
}

impl Sequence {
    #[inline(always)]
    pub fn is_watching(&self) -> bool {
        self.is_watching
    }

    fn update(&mut self) {
        self.is_watching = !(self.groups.is_empty() && self.loans.is_empty());
    }

    pub fn next_operand(&mut self) {
        if let Some(group) = self.groups.last_mut() {
            group.operand += 1;
        }
    }

    pub fn reclaim(&mut self) {
        self.loans.truncate(self.calls.pop().unwrap_or(0));
        self.update();
    }

    /// Adds an entry to the current operand.
    fn log(&mut self, entry: Entry) {
        let Some(group) = self.groups.last_mut().filter(|group| !group.ignored.contains(&entry.start)) else { return };
        self.log.push(Entry { operand: group.operand, ..entry });
        if self.log.len() > group.compact_at {
            let entries = compact(self.log.split_off(group.first));
            group.compact_at = group.first + 2 * entries.len() + SLACK;
            self.log.extend(entries);
        }
    }
}

/// Sorts by first cell, and removes repeats.
fn compact(mut entries: Vec<Entry>) -> Vec<Entry> {
    entries.sort_unstable();
    entries.dedup_by_key(|entry| Entry { op: 0, ..*entry });
    entries
}

fn overlap(left: &Range<u32>, right: &Range<u32>) -> bool {
    left.start.max(right.start) < left.end.min(right.end)
}

impl Machine<'_> {
    pub(super) fn watch(&mut self, start: u32, count: u32, writes: bool) -> Result<(), Stop> {
        let cells = start..start + count;
        self.steps += 1 + self.thread.sequence.loans.len() as u64 / 8;
        for loan in &self.thread.sequence.loans {
            if !overlap(&loan.cells, &cells) {
                continue;
            }
            if loan.is_out {
                let place = self.name(start.max(loan.cells.start));
                let detail = format!("the callee reaches {place}, which it was also given as `out` or `inout`");
                return Err(self.ledger.stop(Undefined::SecondRoute, detail).with_note(loan.span, "it is passed here"));
            }
            if writes {
                self.ledger.avoid(Avoided::InArgumentWritten);
            }
        }
        if count > 0 {
            self.thread.sequence.log(Entry { start, end: cells.end, writes, operand: 0, op: self.ledger.at });
        }
        Ok(())
    }

    pub(super) fn fork(&mut self, frame: Slot) {
        let ignored = self.thread.area + self.code.statics.len() as u32..self.thread.area + frame;
        let sequence = &mut self.thread.sequence;
        let first = sequence.log.len();
        sequence.groups.push(Group { first, operand: 0, ignored, compact_at: first + SLACK });
        sequence.update();
    }

    pub(super) fn join(&mut self) -> Result<(), Stop> {
        let sequence = &mut self.thread.sequence;
        let first = sequence.groups.pop().map_or(0, |group| group.first);
        sequence.update();
        let entries = compact(sequence.log.split_off(first));
        for (position, entry) in entries.iter().enumerate() {
            self.steps += 2;
            for other in entries[position + 1..].iter().take_while(|other| other.start < entry.end) {
                self.steps += 1;
                if other.operand != entry.operand && (other.writes || entry.writes) {
                    let (write, access) = if entry.writes { (entry, other) } else { (other, entry) };
                    let detail = format!("one operand writes {}, and another uses it too", self.name(other.start));
                    let stop = self.ledger.stop(Undefined::Unsequenced, detail);
                    let stop = stop.with_note(self.ledger.span_of(write.op), "it is written here");
                    return Err(stop.with_note(self.ledger.span_of(access.op), "and used here"));
                }
            }
            self.thread.sequence.log(*entry);
        }
        Ok(())
    }

    pub(super) fn distinct(&self, [incremented, stored]: &[Reference; 2]) -> Result<(), Stop> {
        let mut shared = None;
        self.runs(incremented, |first, count| {
            self.runs(stored, |second, length| {
                if overlap(&(first..first + count), &(second..second + length)) {
                    shared = Some(first.max(second));
                }
            });
        });
        let Some(cell) = shared else { return Ok(()) };
        let detail = format!("{} is assigned while a postfix operator also writes it", self.name(cell));
        Err(self.ledger.stop(Undefined::Unsequenced, detail))
    }

    pub(super) fn lend(&mut self, arguments: &[Lent]) {
        let mut loans = std::mem::take(&mut self.thread.sequence.loans);
        let first = loans.len();
        for &Lent { ref place, is_out, span } in arguments {
            let own = loans.len();
            self.runs(place, |start, count| match loans[own..].last_mut() {
                Some(last) if last.cells.end == start => last.cells.end += count,
                _ => loans.push(Loan { cells: start..start + count, is_out, span }),
            });
            let (earlier, new) = loans[first..].split_at(own - first);
            self.steps += (earlier.len() * new.len()) as u64 / 8;
            let meets = |loan: &Loan| (loan.is_out || is_out) && new.iter().any(|new| overlap(&new.cells, &loan.cells));
            if self.steps <= self.limits.steps && earlier.iter().any(meets) {
                self.ledger.avoid(Avoided::AliasedArguments);
            }
        }
        let sequence = &mut self.thread.sequence;
        sequence.loans = loans;
        sequence.calls.push(first);
        sequence.update();
    }

    /// A compiler may pass the address of an `out` argument, so the callee may write it on either side of a barrier.
    pub(super) fn claim_loans(&mut self) -> Result<(), Stop> {
        for index in 0..self.thread.sequence.loans.len() {
            let loan = &self.thread.sequence.loans[index];
            if loan.is_out {
                self.check_race(loan.cells.start, loan.cells.len() as u32, Access::Write)?;
            }
        }
        Ok(())
    }
}
