//! One scalar of a running module, with the bits of it that are undefined.

use crate::module::mask;

/// A scalar, a pointer or an image handle.
///
/// A pointer holds the number of an object, from 1, in its upper half and an offset into it in its lower half. The
/// storage class says what is numbered. This is also the form of a device address.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Cell {
    /// Zero above the scalar's width.
    pub bits: u64,
    /// May be set above the scalar's width only if all of it is undefined.
    pub undefined: u64,
}

/// Marks, in the bits of an undefined pointer, that an access chain left its bounds.
const STRAYED: u64 = 1 << 63;

impl Cell {
    pub const ZERO: Self = Self::new(0);
    pub const UNDEFINED: Self = Self { bits: 0, undefined: u64::MAX };

    #[inline]
    pub const fn new(bits: u64) -> Self {
        Self { bits, undefined: 0 }
    }

    /// The bits, if all are defined.
    #[inline]
    pub fn defined(self) -> Option<u64> {
        (self.undefined == 0).then_some(self.bits)
    }

    #[inline]
    pub fn cut_to(self, width: u32) -> Self {
        self.map(|bits| bits & mask(width))
    }

    /// Moves the bits and their definedness alike.
    #[inline]
    pub fn map(self, rearrange: impl Fn(u64) -> u64) -> Self {
        Self { bits: rearrange(self.bits), undefined: rearrange(self.undefined) }
    }

    /// Joins two cells whose bits do not overlap.
    #[inline]
    pub fn beside(self, other: Self) -> Self {
        Self { bits: self.bits | other.bits, undefined: self.undefined | other.undefined }
    }

    /// Points into the object with this index.
    pub fn pointer(object: usize, offset: u32) -> Self {
        Self::new(crate::device_address(object) | u64::from(offset))
    }

    /// The result of an access chain that left its bounds. It is harmless until used, and remembers why not then.
    pub fn strayed(instruction: u32, index: i64) -> Self {
        let index = index.clamp(i32::MIN.into(), i32::MAX.into()) as u32;
        Self { bits: STRAYED | u64::from(instruction) << 32 | u64::from(index), undefined: u64::MAX }
    }

    /// The access chain and the index that made this pointer stray.
    pub fn strayed_at(self) -> Option<(usize, i32)> {
        let strayed = self.undefined == u64::MAX && self.bits & STRAYED != 0;
        strayed.then_some((((self.bits & !STRAYED) >> 32) as usize, self.bits as i32))
    }
}

/// The widths in bits of an operation's first two operands and of its result.
#[derive(Clone, Copy)]
pub(super) struct Widths {
    pub a: u32,
    pub b: u32,
    pub result: u32,
}

impl Widths {
    pub fn all(width: u32) -> Self {
        Self { a: width, b: width, result: width }
    }

    pub fn converting(from: u32, result: u32) -> Self {
        Self { a: from, b: from, result }
    }
}

/// Computes one component from the same component of up to four operands; absent ones are zero.
/// The caller cuts the result to its width.
pub(super) type Lane = fn(&[Cell; 4], Widths) -> Cell;

/// The result of an operation that needs every bit of its operands, and is undefined where `compute` gives `None`.
#[inline]
pub(super) fn strict(cells: &[Cell; 4], compute: impl FnOnce(u64, u64, u64) -> Option<u64>) -> Cell {
    let [a, b, c, d] = cells;
    if a.undefined | b.undefined | c.undefined | d.undefined != 0 {
        return Cell::UNDEFINED;
    }
    compute(a.bits, b.bits, c.bits).map_or(Cell::UNDEFINED, Cell::new)
}
