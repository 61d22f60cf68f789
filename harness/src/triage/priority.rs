//! Which bugs a compiler's maintainers should hear of first.

use hlslsmith_hlsl::features::Role;
use hlslsmith_spirv::Rule;
use serde::{Serialize, Serializer};

use super::{BrokenRule, Clues};
use crate::model::{Form, Verdict};

/// It serialises as its number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Priority {
    /// In plain HLSL, at default flags.
    SilentlyWrong = 1,
    /// An ordinary release build shows it, with everyday flags.
    Ordinary,
    /// It needs assertions, rare flags or inline SPIR-V, or is a refusal.
    #[default]
    Rare,
    IllFormed,
    /// It asks for more than the compiler promises.
    Request,
}

impl Priority {
    pub const ALL: [Priority; 5] = [Self::SilentlyWrong, Self::Ordinary, Self::Rare, Self::IllFormed, Self::Request];

    pub fn number(self) -> u8 {
        self as u8
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::SilentlyWrong => "silent wrong code",
            Self::Ordinary => "shows in a release build",
            Self::Rare => "a refusal, or needs assertions, rare flags or inline SPIR-V",
            Self::IllFormed => "ill-formed input",
            Self::Request => "feature request",
        }
    }

    /// `flaw` is what speaks against the case, and `is_failed_check` says that an assertion stopped the compiler.
    pub(crate) fn of(
        clues: &Clues,
        flaw: Option<Form>,
        broken: Option<&BrokenRule>,
        is_failed_check: bool,
    ) -> Priority {
        let (features, words) = (clues.ingredients.features, &clues.ingredients.words);
        let is_inline = !features.with_needs().intersection(Role::Inline.features()).is_empty();
        // A compiler emits the types and pointers that inline SPIR-V spells, and leaves the rest to the validator.
        let is_as_spelled = broken.is_some_and(|it| it.is(Rule::DuplicateType) || it.is(Rule::LogicalPointer));
        let admits_lack = || {
            pattern!(r"(?i)unimplemented|unsupported|unable to|not (?:yet )?(?:implemented|supported)")
                .is_match(&clues.signature)
        };
        let is_default = words.flags.is_empty() && clues.experiments.as_ref().is_none_or(|it| !it.needs_other_level);
        match clues.verdict {
            Verdict::AcceptsInvalid | Verdict::BadDiagnostic if is_inline => Self::Request,
            Verdict::Invalid if is_inline && is_as_spelled => Self::Request,
            Verdict::RejectsValid | Verdict::Invalid if broken.is_none() && admits_lack() => Self::Request,
            Verdict::AcceptsInvalid | Verdict::BadDiagnostic => Self::IllFormed,
            _ if flaw == Some(Form::IllFormed) => Self::IllFormed,
            Verdict::RejectsValid => Self::Rare,
            _ if is_inline || is_failed_check || words.has_rare_flag || flaw.is_some() => Self::Rare,
            Verdict::WrongCode | Verdict::WrongLayout | Verdict::WrongInterface if is_default => Self::SilentlyWrong,
            _ => Self::Ordinary,
        }
    }
}

impl Serialize for Priority {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u8(self.number())
    }
}
