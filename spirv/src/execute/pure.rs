//! Runs the operations that touch only registers.

use super::cell::{Cell, Widths};
use super::code::{Pure, Register};
use super::float;

pub(super) fn span(first: Register, count: u32) -> std::ops::Range<usize> {
    first as usize..first as usize + count as usize
}

impl Pure {
    /// Returns how many cells it wrote.
    #[inline(always)]
    pub fn run(&self, registers: &mut [Cell]) -> u32 {
        match *self {
            Self::Copy { to, from, count: 1 } => registers[to as usize] = registers[from as usize],
            Self::Copy { to, from, count } => {
                registers.copy_within(span(from, count), to as usize);
                return count;
            }
            Self::Undefine { to, count } => {
                registers[span(to, count)].fill(Cell::UNDEFINED);
                return count;
            }
            Self::Lanes { to, count, sources: [a, b, c, d], widths, lane } => {
                let mut i = 0;
                while i < count {
                    let cells = [registers[a.at(i)], registers[b.at(i)], registers[c.at(i)], registers[d.at(i)]];
                    registers[(to + i) as usize] = lane(&cells, widths).cut_to(widths.result);
                    i += 1;
                }
                return count;
            }
            Self::Dot { to, a, b, count, width } => {
                let apply = |lane: super::cell::Lane, x, y| lane(&[x, y, Cell::ZERO, Cell::ZERO], Widths::all(width));
                let products = (0..count).map(|i| apply(float::MULTIPLY, registers[a.at(i)], registers[b.at(i)]));
                registers[to as usize] =
                    products.reduce(|sum, next| apply(float::ADD, sum, next)).unwrap_or(Cell::ZERO);
            }
            Self::Repack { to, from, count, widths } => {
                for i in 0..count {
                    registers[(to + i) as usize] = gather_bits(&registers[from as usize..], i, widths);
                }
            }
            Self::Extract { to, vector, count, index } => {
                let index = registers[index as usize].defined().filter(|&index| index < count.into());
                registers[to as usize] = index.map_or(Cell::UNDEFINED, |i| registers[vector as usize + i as usize]);
            }
            Self::Insert { to, count, value, index } => {
                match registers[index as usize].defined().filter(|&index| index < count.into()) {
                    Some(index) => registers[to as usize + index as usize] = registers[value as usize],
                    None => registers[span(to, count)].fill(Cell::UNDEFINED),
                }
            }
        }
        1
    }
}

/// Component `index` of the cells when their bits, lowest first, are cut to another width.
fn gather_bits(cells: &[Cell], index: u32, widths: Widths) -> Cell {
    let start = index * widths.result;
    let pieces = (0..widths.result).step_by(widths.a as usize).map(|filled| {
        let (cell, skipped) = ((start + filled) / widths.a, (start + filled) % widths.a);
        cells[cell as usize].cut_to(widths.a).map(|bits| bits >> skipped << filled)
    });
    pieces.fold(Cell::ZERO, Cell::beside).cut_to(widths.result)
}
