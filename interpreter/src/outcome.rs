//! What a defined run leaves behind.

use std::fmt;

use hlslsmith_hlsl::case::{Case, Stored, Tolerance};
use hlslsmith_hlsl::source::Span;
use hlslsmith_hlsl::types::Scalar;

use crate::number::{Bounds, Precision, decode, mask};
use crate::{Avoided, Undefined};

#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    /// The final scalars of each of the case's objects, laid out like its `initial`.
    pub objects: Vec<Vec<Final>>,
    /// Whether the pixel was discarded, which leaves its stage outputs without meaning.
    pub discarded: bool,
    /// Each kind that happened, with the first place where it did.
    pub avoided: Vec<(Avoided, Span)>,
    /// The work done, in the unit of [`crate::Limits::steps`].
    pub steps: u64,
    /// What the run did with each of the case's objects.
    pub uses: Vec<Use>,
    /// Whether the result may change with the size of a wave.
    pub depends_on_waves: bool,
    pub coverage: Coverage,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Use {
    /// It was picked from its array.
    pub is_picked: bool,
    /// A sampler compared its texels.
    pub is_compared: bool,
    /// A texel of it was read, other than for that.
    pub is_read: bool,
    /// The greatest index past the end on each axis, or 0.
    pub overrun: [u32; 3],
    /// For the first of an array of resources, the same of that array.
    pub array_overrun: u32,
}

/// How much of what a run did is compared.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Coverage {
    pub invocations: u32,
    /// Nothing that these do is compared.
    pub left_out: u32,
    /// Of the scalars that were written, those that a wrong value would show in. A discard counts as one.
    pub compared: usize,
    pub uncompared: usize,
    /// The first reason why something is not compared, and its place.
    pub gap: Option<(Gap, Span)>,
    /// A device may discard the pixel or not.
    pub leaves_discard_open: bool,
}

/// Why something is not compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gap {
    /// An interval leaves a branch, an index or a conversion open.
    Rounding,
    /// A result's interval is wide or unbounded.
    Interval,
    /// Nothing promises which lanes take part.
    Lanes,
    /// Under `allow undefined`.
    Undefined(Undefined),
}

impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Gap::Rounding => "a decision that rounding leaves open",
            Gap::Interval => "a float that Vulkan promises little of",
            Gap::Lanes => "a wave operation whose lanes Vulkan does not promise",
            Gap::Undefined(kind) => kind.name(),
        })
    }
}

/// One scalar after the run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Final {
    /// Zero-extended, and zero outside `meaningful`. Unless the value is exact, it is what rounding to the nearest gives.
    pub bits: u64,
    /// The bits that every implementation must agree on. None, for an output that was never written.
    pub meaningful: u64,
    /// It is a device address, whose bits hold only where regions start at their virtual addresses.
    pub is_address: bool,
    /// For the bits of an inexact float, whatever type they are stored as.
    pub interval: Option<Interval>,
    pub promise: Promise,
}

/// The values that a float may have.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub scalar: Scalar,
    pub low: f32,
    pub high: f32,
}

/// Who says that a scalar has its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Promise {
    Specification,
    /// Only an `expect` line, which the likely result agrees with. Another value is no compiler's fault.
    Expectation,
    Nobody,
}

impl Interval {
    pub(crate) fn new(scalar: Scalar, bounds: Bounds) -> Interval {
        let single = bounds.snapped(|end| Precision::of(Scalar::F32).last_place(end));
        Interval { scalar, low: single.low as f32, high: single.high as f32 }
    }

    pub(crate) fn bounds(self) -> Bounds {
        Bounds { low: self.low.into(), high: self.high.into() }
    }

    /// Whether most wrong values would lie outside it.
    pub(crate) fn is_telling(self) -> bool {
        self.bounds().is_bounded() && self.bounds().width() <= self.bounds().magnitude().max(0.125) / 4.0
    }
}

impl Final {
    /// Whether `bits` is a right result for this scalar.
    pub fn accepts(self, stored: Stored, bits: u64) -> bool {
        match self.interval {
            _ if self.promise == Promise::Nobody => true,
            Some(Interval { scalar, .. }) if bits & !mask(scalar) != 0 => false,
            Some(interval) => interval.bounds().contains(decode(interval.scalar, bits)),
            None => stored.same(self.bits, bits & self.meaningful),
        }
    }

    /// Whether an `expect` line that gives these bits can hold.
    pub(crate) fn meets(self, stored: Stored, bits: u64, tolerance: Tolerance) -> bool {
        let is_near = || {
            let [low, high] = tolerance.around(stored.scalar, bits);
            let own = self.interval.map_or(Bounds::point(decode(stored.scalar, self.bits)), Interval::bounds);
            own.is_bounded() && own.low <= high && low <= own.high
        };
        self.meaningful != 0 && (self.accepts(stored, bits) || stored.scalar.is_float() && is_near())
    }

    /// As a message spells it: `0.5 (0.49 to 0.51)`.
    pub fn show(self, stored: Stored) -> String {
        let value = stored.value(self.bits);
        match self.interval {
            Some(Interval { scalar, low, high }) if scalar == stored.scalar => format!("{value} ({low:?} to {high:?})"),
            Some(Interval { low, high, .. }) => format!("{value} (the bits of {low:?} to {high:?})"),
            None => value.to_string(),
        }
    }
}

/// A scalar whose value is not the expected one. It prints as `sink[1].b[2].y: expected 7, got 0`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mismatch {
    pub place: String,
    pub expected: String,
    pub got: String,
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: expected {}, got {}", self.place, self.expected, self.got)
    }
}

impl Outcome {
    /// The first scalar on which this outcome of `case` contradicts the case's `expect` lines.
    pub fn contradiction(&self, case: &Case) -> Option<Mismatch> {
        let types = &case.program.types;
        case.objects.iter().zip(&self.objects).filter(|(object, _)| !object.expected.is_empty()).find_map(
            |(object, finals)| {
                let mut scalars = object.expected.iter().zip(finals).zip(object.stored(types));
                let index = scalars.position(|((&bits, got), stored)| !got.meets(stored, bits, object.tolerance))?;
                let got = match finals[index] {
                    Final { meaningful: 0, .. } => "no value".into(),
                    got => got.show(object.stored(types).nth(index)?),
                };
                let expected = object.show(types, index, object.expected[index]);
                Some(Mismatch { place: object.place(types, index), expected, got })
            },
        )
    }

    pub fn has(&self, kind: Avoided) -> bool {
        self.avoided.iter().any(|&(known, _)| known == kind)
    }
}
