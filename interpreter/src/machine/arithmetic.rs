//! Arithmetic on logical pointers, which must stay within one array. The array is found from the type of the variable
//! or buffer that the pointer leads into.

use std::ops::Range;

use hlslsmith_hlsl::case::Extent;
use hlslsmith_hlsl::types::{Scalar, Type, Types};

use super::Machine;
use crate::code::Slot;
use crate::number::integer_value;
use crate::{Stop, StopKind, Undefined};

impl Machine<'_> {
    pub(super) fn neighbour(&self, pointer: Slot, ty: Type, distance: Slot, scalar: Scalar) -> Result<u64, Stop> {
        let size = self.case.program.types.stored_scalars(ty);
        let (cell, distance) = (self.follow(pointer, size)?, self.ledger.definite(self.get(distance), "an address")?);
        let reached = i128::from(cell) + integer_value(scalar, distance) * i128::from(size);
        let array = if distance == 0 { cell..cell + 1 } else { self.array_around(cell, ty)? };
        match u32::try_from(reached) {
            Ok(cell) if array.contains(&cell) => Ok(self.pointer_to(cell)),
            Ok(cell) if cell == array.end => {
                Err(self.ledger.stop(StopKind::Unsupported, "the interpreter has no pointer to the end of an array"))
            }
            _ => {
                let detail = format!("this step leaves the array that holds {}", self.name(cell));
                Err(self.ledger.stop(Undefined::OutOfBounds, detail))
            }
        }
    }

    pub(super) fn distance(&self, [left, right]: [Slot; 2], ty: Type) -> Result<i64, Stop> {
        let size = self.case.program.types.stored_scalars(ty);
        let (left, right) = (self.follow(left, size)?, self.follow(right, size)?);
        if !self.array_around(left, ty)?.contains(&right) {
            let detail = format!("{} and {} are not elements of one array", self.name(left), self.name(right));
            return Err(self.ledger.stop(Undefined::OutOfBounds, detail));
        }
        Ok((i64::from(left) - i64::from(right)) / i64::from(size))
    }

    /// The cells of the array whose element, a `ty`, starts at `cell`. What is no element is an array by itself.
    fn array_around(&self, cell: u32, ty: Type) -> Result<Range<u32>, Stop> {
        let types = &self.case.program.types;
        let found = match self.map.object_at(cell).map(|at| (&self.case.objects[at], self.map.blocks[at])) {
            Some((object, block)) if block.is_raw || matches!(object.extent, Extent::Texels(..)) => None,
            Some((object, block)) => search(types, block.start..block.start + block.cells, object.ty, cell, ty),
            None => self.variable_at(cell).and_then(|(variable, offset)| {
                let start = cell - offset;
                search(types, start..start + types.stored_scalars(variable.ty), variable.ty, cell, ty)
            }),
        };
        let detail = "the interpreter does arithmetic only on pointers to members and to elements of arrays";
        found.ok_or_else(|| self.ledger.stop(StopKind::Unsupported, detail))
    }
}

/// As [`Machine::array_around`], within `run`, which holds values of the type `element` and no others.
fn search(types: &Types, run: Range<u32>, element: Type, cell: u32, ty: Type) -> Option<Range<u32>> {
    let size = types.stored_scalars(element);
    let mut start = cell - (cell - run.start).checked_rem(size)?;
    match element {
        _ if element == ty => Some(run),
        Type::Array(inner, _) => search(types, start..start + size, types[inner], cell, ty),
        Type::Struct(id) => types[id].members.iter().find_map(|member| {
            let cells = start..start + types.stored_scalars(member.ty);
            start = cells.end;
            cells.contains(&cell).then(|| search(types, cells, member.ty, cell, ty))?
        }),
        _ => None,
    }
}
