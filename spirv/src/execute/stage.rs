//! Moves stage inputs into variables and stage outputs out of them.

use std::collections::BTreeMap;

use super::cell::Cell;
use super::code::Program;
use crate::module::{StagePart, mask};
use crate::{StageOutput, StageSlot, StageValue};

/// For each cell of a variable: its slot, its index among that slot's scalars, and its width.
fn scalars(parts: &[StagePart]) -> impl Iterator<Item = (Option<StageSlot>, usize, u32)> {
    let mut previous = (None, 0);
    parts.iter().flat_map(move |part| {
        let first = match part.slot {
            Some(StageSlot::BuiltIn(_)) if previous.0 == part.slot => previous.1,
            _ => part.component / part.width.div_ceil(32).max(1),
        };
        previous = (part.slot, first + part.count);
        (first..first + part.count).map(|index| (part.slot, index as usize, part.width))
    })
}

pub(super) fn fill_input(cells: &mut [Cell], parts: &[StagePart], inputs: &[StageValue]) {
    for (cell, (slot, index, width)) in cells.iter_mut().zip(scalars(parts)) {
        let given = inputs.iter().find(|input| Some(input.slot) == slot).and_then(|input| input.scalars.get(index));
        *cell = Cell::new(given.map_or(0, |bits| bits & mask(width)));
    }
}

pub(super) fn outputs(program: &Program, registers: &[Cell]) -> Vec<StageOutput> {
    let mut by_slot = BTreeMap::<StageSlot, Vec<Option<u64>>>::new();
    for (first, parts) in &program.outputs {
        for (cell, (slot, index, _)) in registers[*first as usize..].iter().zip(scalars(parts)) {
            let Some(slot) = slot else { continue };
            let scalars = by_slot.entry(slot).or_default();
            scalars.resize(scalars.len().max(index + 1), None);
            scalars[index] = cell.defined();
        }
    }
    by_slot.into_iter().map(|(slot, scalars)| StageOutput { slot, scalars }).collect()
}
