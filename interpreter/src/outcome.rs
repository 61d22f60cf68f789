//! What a defined run leaves behind.

use std::fmt;

use hlslsmith_hlsl::case::{Case, Stored};
use hlslsmith_hlsl::source::Span;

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
}

/// One scalar after the run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Final {
    /// Zero-extended, and zero outside `meaningful`.
    pub bits: u64,
    /// The bits that every implementation must agree on. None, for an output that was never written.
    pub meaningful: u64,
    /// It is a device address, whose bits hold only where regions start at their virtual addresses.
    pub is_address: bool,
}

impl Final {
    /// Whether `bits` is a right result for this scalar.
    pub fn accepts(self, stored: Stored, bits: u64) -> bool {
        stored.same(self.bits, bits & self.meaningful)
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
                let index =
                    scalars.position(|((&bits, got), stored)| got.meaningful == 0 || !got.accepts(stored, bits))?;
                let got = match finals[index] {
                    Final { meaningful: 0, .. } => "no value".into(),
                    Final { bits, .. } => object.show(types, index, bits),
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

/// Behaviour that has one sensible result, which the interpreter gives, but which not every target promises.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Avoided {
    /// Signed arithmetic wrapped.
    SignedOverflow,
    /// An integer was converted to a signed type that cannot hold it, and wrapped.
    WrappingConversion,
    /// A shift count was negative or at least the width, and was taken modulo the width.
    OversizedShift,
    /// An `out` or `inout` argument overlapped another argument. Each parameter was a copy of its own.
    AliasedArguments,
    /// A callee wrote to what it had been given a copy of as an `in` argument. The copy kept its value.
    InArgumentWritten,
    /// A `static` with no initialiser was read as zero.
    ImplicitZero,
    /// An operation met a NaN or an infinity, and followed IEEE 754.
    NonFinite,
    /// An operation met a denormal, and did not flush it.
    Denormal,
    /// The bits of a computed zero were read, and had the sign that IEEE 754 gives.
    SignedZero,
    /// A float division or remainder had an exact result.
    FloatDivision,
    /// Arithmetic on doubles was exact, but would not be in single precision.
    DoublePrecision,
    /// Threads of one group indexed push constants, or resources without `NonUniformResourceIndex`, differently.
    NonUniformIndex,
    /// Threads could see the order of their atomics, and the results were the same in every order that was tried.
    ContendedAtomics,
    /// Under `allow races`: threads raced, and the results were the same in every order that was tried.
    AllowedRace,
}

impl Avoided {
    pub fn name(self) -> &'static str {
        match self {
            Self::SignedOverflow => "signed overflow",
            Self::WrappingConversion => "a wrapping conversion to a signed type",
            Self::OversizedShift => "a shift count outside the width",
            Self::AliasedArguments => "aliased `out` or `inout` arguments",
            Self::InArgumentWritten => "a write to the source of an `in` argument during the call",
            Self::ImplicitZero => "a `static` with no initialiser",
            Self::NonFinite => "NaN or infinity",
            Self::Denormal => "a denormal float",
            Self::SignedZero => "the sign of a computed zero",
            Self::FloatDivision => "float division",
            Self::DoublePrecision => "more than single precision",
            Self::NonUniformIndex => "a non-uniform index of resources or push constants",
            Self::ContendedAtomics => "atomics whose order threads can see",
            Self::AllowedRace => "a data race that the header allows",
        }
    }

    /// Whether Vulkan itself leaves the result open, so that another value is no compiler's fault in any dialect.
    pub fn is_open_in_vulkan(self) -> bool {
        use Avoided::*;
        matches!(
            self,
            NonFinite
                | Denormal
                | SignedZero
                | FloatDivision
                | DoublePrecision
                | NonUniformIndex
                | ContendedAtomics
                | AllowedRace
        )
    }
}
