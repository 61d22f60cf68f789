//! Behaviour that the interpreter gives a value for, and notes.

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
            NonFinite | Denormal | SignedZero | DoublePrecision | NonUniformIndex | ContendedAtomics | AllowedRace
        )
    }
}
