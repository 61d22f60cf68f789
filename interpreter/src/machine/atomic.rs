//! Atomics.

use hlslsmith_hlsl::program::{AtomicOp, BinaryOp};
use hlslsmith_hlsl::types::Scalar;

use super::Machine;
use super::race::{Access, AtomicAccess};
use crate::Stop;
use crate::cell::Cell;
use crate::code::{Atomic, Part, Scope};
use crate::number::{self, Binary};

impl Machine<'_> {
    pub(super) fn atomic(&mut self, atomic: &Atomic) -> Result<(), Stop> {
        let address = self.resolve(atomic.place.address);
        let raw = match &atomic.place.part {
            Part::Raw(raw) => Some((self.spot(address, &raw.scalars[0])?, raw)),
            _ => None,
        };
        // A race is the better explanation of a missing value, so it is reported first.
        let old = match raw {
            _ if atomic.op == AtomicOp::Store => Ok(Cell::new(0)),
            Some((spot, raw)) => self.read_raw(spot, &raw.scalars[0]),
            None => self.read(address as u32, u64::MAX),
        };
        let new = match &old {
            Ok(old) => self.combine(atomic, *old)?,
            Err(_) => Some(Cell::UNSET),
        };
        let access = access(atomic, new.is_some());
        self.open.sees_atomics |= !atomic.is_blind;
        match raw {
            Some((_, raw)) => drop(self.reach(address, &raw.scalars[0], raw.via, access)?),
            None => self.touch(address as u32, 1, access)?,
        }
        self.set(atomic.dst, old?);
        match (new, raw) {
            (Some(new), Some((spot, raw))) => self.write_raw(spot, &raw.scalars[0], new),
            (Some(new), None) => self.cells[address as usize] = new,
            (None, _) => {}
        }
        Ok(())
    }

    /// What the atomic stores, if anything.
    fn combine(&mut self, atomic: &Atomic, old: Cell) -> Result<Option<Cell>, Stop> {
        let width = atomic.scalar.bytes() as usize / 4;
        let signed = [Scalar::I16, Scalar::I32, Scalar::I64][width];
        let unsigned = [Scalar::U16, Scalar::U32, Scalar::U64][width];
        // Atomic sums wrap, whatever the place's signedness.
        let summed = if atomic.scalar.is_float() { atomic.scalar } else { unsigned };
        let (op, scalar) = match atomic.op {
            AtomicOp::Load => return Ok(None),
            AtomicOp::Store | AtomicOp::Exchange => return Ok(Some(self.get(atomic.value))),
            AtomicOp::CompareExchange => {
                let (equal, comparand) = (Binary::Operator(BinaryOp::Equal), self.get(atomic.comparand));
                let matches = number::binary(&mut self.ledger, equal, unsigned, old, comparand)?;
                return Ok((self.ledger.definite(matches, "an exchange")? != 0).then(|| self.get(atomic.value)));
            }
            AtomicOp::Add => (Binary::Operator(BinaryOp::Add), summed),
            AtomicOp::Subtract => (Binary::Operator(BinaryOp::Subtract), summed),
            AtomicOp::And => (Binary::Operator(BinaryOp::And), unsigned),
            AtomicOp::Or => (Binary::Operator(BinaryOp::Or), unsigned),
            AtomicOp::Xor => (Binary::Operator(BinaryOp::Xor), unsigned),
            AtomicOp::SignedMin => (Binary::Min, signed),
            AtomicOp::SignedMax => (Binary::Max, signed),
            AtomicOp::UnsignedMin => (Binary::Min, unsigned),
            AtomicOp::UnsignedMax => (Binary::Max, unsigned),
            AtomicOp::FloatMin => (Binary::Min, atomic.scalar),
            AtomicOp::FloatMax => (Binary::Max, atomic.scalar),
        };
        let value = self.get(atomic.value);
        number::binary(&mut self.ledger, op, scalar, old, value).map(Some)
    }
}

fn access(atomic: &Atomic, writes: bool) -> Access {
    let family = match atomic.op {
        _ if !atomic.is_blind => None,
        AtomicOp::Load | AtomicOp::Store | AtomicOp::Exchange | AtomicOp::CompareExchange => None,
        AtomicOp::Subtract => Some((AtomicOp::Add, atomic.scalar.bytes() as u8)),
        op => Some((op, atomic.scalar.bytes() as u8)),
    };
    match atomic.scope {
        Scope::Thread if writes => Access::Write,
        Scope::Thread => Access::Read,
        scope => Access::Atomic(AtomicAccess { writes, family, is_group_scope: scope == Scope::Group }),
    }
}
