//! Finds accesses to the same memory that nothing orders.
//!
//! Two accesses are ordered if one invocation made both, or if a barrier of their group, with semantics for that
//! memory, lies between them. Compilers may load more than they use, so a racing load is no fault in itself: it
//! yields an undefined value.

/// No invocation or group has either number.
const NOBODY: u32 = u32::MAX;
const SEVERAL: u32 = u32::MAX - 1;

/// Who accesses memory, and after how many barriers.
#[derive(Clone, Copy)]
pub(super) struct Moment {
    pub group: u32,
    pub invocation: u32,
    pub barriers: u32,
}

impl Moment {
    const NEVER: Self = Self { group: NOBODY, invocation: NOBODY, barriers: 0 };

    #[inline]
    fn races_with(self, now: Self) -> bool {
        self.group != NOBODY
            && (self.group != now.group || (self.barriers == now.barriers && self.invocation != now.invocation))
    }

    /// Keeps enough of both to race with whatever races with either.
    #[inline]
    fn add(&mut self, now: Self) {
        *self = match self.races_with(now) {
            false => now,
            true if self.group == now.group => Self { invocation: SEVERAL, ..now },
            true => Self { group: SEVERAL, ..now },
        };
    }
}

/// The latest accesses to one smallest unit of memory.
#[derive(Clone, Copy)]
pub(super) struct History {
    write: Moment,
    atomic_write: Moment,
    read: Moment,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Touch {
    Read,
    Write,
    AtomicRead,
    AtomicWrite,
}

/// What an access ran into, the gravest last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Conflict {
    None,
    /// An atomic saw another invocation's atomic, which is how fences can order other accesses.
    Handshake,
    /// A write changed what another invocation had read, and that one may or may not have used.
    OverwroteRead,
    /// A read saw an unordered write.
    ReadWritten,
    TwoWrites,
}

impl History {
    pub const EMPTY: Self = Self { write: Moment::NEVER, atomic_write: Moment::NEVER, read: Moment::NEVER };

    #[inline]
    pub fn record(&mut self, touch: Touch, now: Moment) -> Conflict {
        let (written, written_atomically) = (self.write.races_with(now), self.atomic_write.races_with(now));
        let conflict = match touch {
            Touch::Read if written || written_atomically => Conflict::ReadWritten,
            Touch::AtomicRead if written => Conflict::ReadWritten,
            Touch::Write if written || written_atomically => Conflict::TwoWrites,
            Touch::AtomicWrite if written => Conflict::TwoWrites,
            Touch::Write | Touch::AtomicWrite if self.read.races_with(now) => Conflict::OverwroteRead,
            Touch::AtomicRead | Touch::AtomicWrite if written_atomically => Conflict::Handshake,
            _ => Conflict::None,
        };
        match touch {
            Touch::Read => self.read.add(now),
            Touch::Write => self.write = now,
            Touch::AtomicWrite => self.atomic_write.add(now),
            Touch::AtomicRead => {}
        }
        conflict
    }
}
