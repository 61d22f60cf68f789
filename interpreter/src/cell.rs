//! One scalar of memory, with what is known about its value, and the ledger that explains the marks on cells.

use std::fmt;

use hlslsmith_hlsl::source::Span;
use hlslsmith_hlsl::types::Scalar;
use rustc_hash::FxHashMap;

use crate::{Avoided, Gap, Stop, StopKind, Undefined};

#[derive(Clone, Copy, Debug, Default)]
pub struct Cell {
    /// Zero-extended.
    pub bits: u64,
    /// For a computed float, the bits of the units of its terms, and for an inexact one those of their magnitude. For a
    /// device address, where it came from.
    pub history: u32,
    /// For a computed float, the biased exponent of its terms, and for an inexact one its roundings; else 0.
    pub exponent: u16,
    pub mark: Mark,
    /// For an inexact float, what it would lie between if none of those roundings were made.
    pub bounds: [f32; 2],
}

/// Values in flight are clean, inexact, addresses or unspecified. The other marks stay in memory: a load resolves them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mark(u16);

impl Mark {
    pub const CLEAN: Mark = Mark(0);
    /// A device address, or in a cell narrower than 64 bits a part of one.
    pub const ADDRESS: Mark = Mark(1);
    /// The zero of a `static` with no initialiser.
    pub const ZEROED: Mark = Mark(2);
    pub const UNSET: Mark = Mark(3);
    const FIRST_INEXACT: u16 = 4;
    const FLOATS: [Scalar; 3] = [Scalar::F16, Scalar::F32, Scalar::F64];
    const FIRST_FLAW: u16 = 7;

    /// The bits are those of one likely value of a float of this type, whatever type the cell is read as.
    pub fn inexact(scalar: Scalar) -> Mark {
        Mark(Self::FIRST_INEXACT + scalar.bytes() as u16 / 4)
    }

    /// The type of an inexact float.
    pub fn float(self) -> Option<Scalar> {
        Self::FLOATS.get(usize::from(self.0.checked_sub(Self::FIRST_INEXACT)?)).copied()
    }

    /// Whether it is that of a number, exact or not.
    pub fn is_number(self) -> bool {
        self.is_clean() || self.float().is_some()
    }

    pub fn is_clean(self) -> bool {
        self == Mark::CLEAN
    }
}

impl Cell {
    pub const UNSET: Cell = Cell::marked(0, Mark::UNSET);

    pub const fn new(bits: u64) -> Cell {
        Cell::marked(bits, Mark::CLEAN)
    }

    pub const fn marked(bits: u64, mark: Mark) -> Cell {
        Cell { bits, history: 0, exponent: 0, mark, bounds: [0.0; 2] }
    }
}

enum Flaw {
    /// These bits hold no value.
    Partial(u64),
    /// The value is unspecified, and this is what to report if it comes to matter.
    Unspecified(Stop),
}

#[derive(PartialEq, Eq, Hash)]
enum FlawKey {
    Partial(u64),
    Unspecified(u32, StopKind),
}

/// Records what a run meets on its way, each thing with the operation at which it happened.
pub struct Ledger<'a> {
    /// The operation being executed.
    pub at: u32,
    spans: &'a [Span],
    pub avoided: Vec<(Avoided, Span)>,
    avoided_set: u32,
    flaws: Vec<Flaw>,
    marks: FxHashMap<FlawKey, Mark>,
    /// The first thing in the running thread's turn that may go another way on a device, with its operation.
    pub opened: std::cell::Cell<Option<(Gap, u32)>>,
}

impl<'a> Ledger<'a> {
    pub fn new(spans: &'a [Span]) -> Self {
        let (avoided, flaws, marks, opened) = Default::default();
        Ledger { at: 0, spans, avoided, avoided_set: 0, flaws, marks, opened }
    }

    pub fn span_of(&self, op: u32) -> Span {
        self.spans[op as usize]
    }

    pub fn span(&self) -> Span {
        self.span_of(self.at)
    }

    #[cold]
    pub fn stop(&self, kind: impl Into<StopKind>, detail: impl fmt::Display) -> Stop {
        Stop::new(kind, self.span(), detail)
    }

    pub fn avoid(&mut self, kind: Avoided) {
        let bit = 1 << kind as u32;
        if self.avoided_set & bit == 0 {
            self.avoided_set |= bit;
            self.avoided.push((kind, self.span()));
        }
    }

    /// The running thread goes on in one likely way, and nothing that it does is compared.
    #[cold]
    pub fn open(&self, gap: Gap) {
        self.opened.set(self.opened.get().or(Some((gap, self.at))));
    }

    /// For an operation that needs the very bits of a cell that may be inexact.
    pub fn pinned(&self, cell: Cell) -> Cell {
        if cell.mark.float().is_none() {
            return cell;
        }
        self.open(Gap::Rounding);
        Cell::new(cell.bits)
    }

    /// A value that is reported only if it reaches an output, a branch or an address.
    #[cold]
    pub fn unspecified(&mut self, kind: impl Into<StopKind>, detail: &str) -> Cell {
        let (kind, span) = (kind.into(), self.span());
        let flaw = || Flaw::Unspecified(Stop::new(kind, span, detail));
        Cell::marked(0, self.intern(FlawKey::Unspecified(self.at, kind), flaw))
    }

    /// The mark of a cell in which the bits of `unset` hold no value.
    pub fn partial(&mut self, unset: u64) -> Mark {
        if unset == 0 { Mark::CLEAN } else { self.intern(FlawKey::Partial(unset), || Flaw::Partial(unset)) }
    }

    fn intern(&mut self, key: FlawKey, flaw: impl FnOnce() -> Flaw) -> Mark {
        if let Some(&mark) = self.marks.get(&key) {
            return mark;
        }
        let last = usize::from(u16::MAX - Mark::FIRST_FLAW);
        if self.flaws.len() > last {
            return Mark(u16::MAX);
        }
        let mark = Mark(Mark::FIRST_FLAW + self.flaws.len() as u16);
        let too_many = || Flaw::Unspecified(self.stop(StopKind::MemoryLimit, "too many kinds of unspecified values"));
        let flaw = if self.flaws.len() == last { too_many() } else { flaw() };
        self.flaws.push(flaw);
        self.marks.insert(key, mark);
        mark
    }

    fn flaw(&self, mark: Mark) -> Option<&Flaw> {
        self.flaws.get(usize::from(mark.0.checked_sub(Mark::FIRST_FLAW)?))
    }

    /// The bits that hold no value in a cell with this mark.
    pub fn unset_bits(&self, mark: Mark) -> u64 {
        match self.flaw(mark) {
            Some(&Flaw::Partial(unset)) => unset,
            _ if mark == Mark::UNSET => u64::MAX,
            _ => 0,
        }
    }

    /// Why a value with this mark is unspecified, if it is.
    pub fn reason(&self, mark: Mark) -> Option<&Stop> {
        match self.flaw(mark)? {
            Flaw::Unspecified(stop) => Some(stop),
            Flaw::Partial(_) => None,
        }
    }

    /// The bits of a value that decides `what`, and so must be specified.
    #[inline]
    pub fn definite(&self, cell: Cell, what: &str) -> Result<u64, Stop> {
        match cell.mark {
            Mark::CLEAN => Ok(cell.bits),
            mark if mark.is_number() => Ok(self.pinned(cell).bits),
            mark => Err(self.indefinite(mark, what)),
        }
    }

    #[cold]
    pub fn indefinite(&self, mark: Mark, what: &str) -> Stop {
        match self.reason(mark) {
            Some(stop) => stop.clone().with_note(self.span(), format!("the value decides {what} here")),
            None => self.stop(Undefined::AddressBits, format!("a device address decides {what}")),
        }
    }

    /// The result of an operation on values of which one, with this mark, is not clean.
    #[cold]
    pub fn derived(&mut self, mark: Mark) -> Cell {
        if mark == Mark::ADDRESS {
            return self.unspecified(Undefined::AddressBits, "this value depends on where the driver puts memory");
        }
        Cell::marked(0, mark)
    }
}
