//! Moves stage inputs into variables and stage outputs out of them.

use super::cell::Cell;
use super::code::Program;
use crate::module::{StagePart, mask};
use crate::{Dispatch, StageOutput};

/// Gives the inputs what they hold in one lane of the quad.
pub(super) fn fill_inputs(program: &Program, registers: &mut [Cell], dispatch: &Dispatch, lane: usize) {
    for (first, parts) in &program.inputs {
        for (cell, (slot, index, width)) in registers[*first as usize..].iter_mut().zip(StagePart::scalars(parts)) {
            *cell = Cell::new(dispatch.input(lane, slot, index) & mask(width));
        }
    }
}

pub(super) fn outputs(program: &Program, registers: &[Cell]) -> Vec<StageOutput> {
    let cells = program
        .outputs
        .iter()
        .flat_map(|(first, parts)| registers[*first as usize..].iter().zip(StagePart::scalars(parts)));
    StageOutput::gather(cells.filter_map(|(cell, (slot, index, _))| Some((slot?, index, cell.defined()))))
}
