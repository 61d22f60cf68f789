//! The three pixels that run beside the real one, for the sake of its derivatives. They change no memory.

use hlslsmith_hlsl::case::Home;

use super::Machine;
use crate::Undefined;
use crate::cell::Cell;
use crate::code::{Op, Reference};

impl Machine<'_> {
    /// The inputs and outputs of the stage, and the push constants: each with its position, and its first cell.
    fn stage_objects(&self) -> impl Iterator<Item = (usize, usize)> + use<> {
        let objects = self.case.objects.iter().zip(&self.map.blocks).enumerate();
        let staged = objects.filter(|(_, (object, _))| matches!(object.home, Home::Global(_)));
        Vec::from_iter(staged.map(|(at, (_, block))| (at, block.start as usize))).into_iter()
    }

    /// What the helper in this lane starts with.
    pub(super) fn stage_of(&self, lane: u32) -> Vec<Cell> {
        let cells = |(at, start): (usize, usize)| {
            let object = &self.case.objects[at];
            match object.neighbours.get(lane as usize - 1) {
                Some(own) => Vec::from_iter(own.iter().map(|&bits| Cell::new(bits))),
                None => self.cells[start..][..object.initial.len()].to_vec(),
            }
        };
        self.stage_objects().flat_map(cells).collect()
    }

    /// Before and after the turn of a helper.
    pub(super) fn swap_stage(&mut self) {
        let mut taken = 0;
        for (at, start) in self.stage_objects() {
            let count = self.case.objects[at].initial.len();
            self.cells[start..][..count].swap_with_slice(&mut self.thread.stage[taken..][..count]);
            taken += count;
        }
    }

    /// Whether a helper's operation is on memory that a shader can write. It then does nothing, and gives no value.
    pub(super) fn is_barred(&mut self, op: &Op) -> bool {
        let (place, dst): (&Reference, _) = match op {
            Op::Load { dst, place } => (place, Some(*dst)),
            Op::Store { place, .. } => (place, None),
            Op::Atomic(atomic) => (&atomic.place, Some(atomic.dst)),
            _ => return false,
        };
        let mut is_shared = false;
        self.runs(place, |start, _| {
            let object =
                (self.map.writable_start..self.map.end).contains(&start).then(|| self.map.object_at(start)).flatten();
            is_shared |= object.is_some_and(|at| !matches!(self.case.objects[at].home, Home::Global(_)));
        });
        if let Some(dst) = dst.filter(|_| is_shared) {
            let nothing =
                self.ledger.unspecified(Undefined::DataRace, "a helper lane reads what the real pixel may write");
            self.fill(dst, place.part.scalars(), nothing);
        }
        is_shared
    }
}
