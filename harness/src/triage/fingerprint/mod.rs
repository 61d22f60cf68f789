//! A case as a set of small facts, fine enough that those which several hits on a bug share describe its cause.
//!
//! A fact is a feature, a flag, a word, or a node of the typed program with its type or a neighbour. Only its hash is kept.
//! Another release may hash a fact otherwise, and a stored fingerprint then merely matches nothing.

mod nodes;

use std::hash::{BuildHasher, Hash};

use hlslsmith_hlsl::case::{Loaded, load};
use hlslsmith_hlsl::features::Feature;
use hlslsmith_hlsl::options::Options;
use hlslsmith_hlsl::source::Sources;
use hlslsmith_hlsl::syntax::{Token, lex};
use rustc_hash::{FxBuildHasher, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::model::SHADER;

pub(super) type Fact = u32;

fn fact(value: impl Hash) -> Fact {
    (FxBuildHasher.hash_one(value) >> 16) as Fact
}

/// Sorted.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Fingerprint(Vec<Fact>);

impl Fingerprint {
    /// Of any text, as a target with these `options` takes it.
    pub fn of(text: &str, options: &Options) -> Fingerprint {
        let tokens: Vec<Token> = lex(text).filter(|token| !token.is_trivia()).collect();
        let is_literal = |token: &&Token| token.text.starts_with(|first: char| first.is_ascii_digit());
        let mut facts: FxHashSet<Fact> = tokens.iter().filter(|it| !is_literal(it)).map(|it| fact(it.text)).collect();
        let (header, features) = match load(Sources::new(SHADER, text), options) {
            Loaded::WellFormed(case) => {
                nodes::describe(&case.program, &tokens, &mut facts);
                (case.header, case.program.features)
            }
            Loaded::IllFormed(refused) | Loaded::Outside(refused) => {
                facts.insert(fact(std::mem::discriminant(&refused.rejection.errors[0].code)));
                (refused.header, refused.rejection.features)
            }
            Loaded::BadHeader(_) => Default::default(),
        };
        facts.extend(header.flags.iter().map(|flag| fact(("flag", flag))).chain(features.iter().map(of_feature)));
        facts.into_iter().collect()
    }

    /// What every case has that uses this word.
    pub fn of_word(word: &str) -> Fingerprint {
        Fingerprint(vec![fact(word)])
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub(super) fn facts(&self) -> impl Iterator<Item = Fact> {
        self.0.iter().copied()
    }

    fn has(&self, fact: Fact) -> bool {
        self.0.binary_search(&fact).is_ok()
    }

    pub fn has_feature(&self, feature: Feature) -> bool {
        self.has(of_feature(feature))
    }

    pub fn is_within(&self, other: &Fingerprint) -> bool {
        self.0.iter().all(|&fact| other.has(fact))
    }

    pub fn shared_with(&self, other: &Fingerprint) -> Fingerprint {
        Fingerprint(self.0.iter().copied().filter(|&fact| other.has(fact)).collect())
    }

    pub fn without(&self, other: &Fingerprint) -> Fingerprint {
        Fingerprint(self.0.iter().copied().filter(|&fact| !other.has(fact)).collect())
    }
}

impl FromIterator<Fact> for Fingerprint {
    fn from_iter<I: IntoIterator<Item = Fact>>(facts: I) -> Fingerprint {
        let mut facts = Vec::from_iter(facts);
        facts.sort_unstable();
        facts.dedup();
        Fingerprint(facts)
    }
}

fn of_feature(feature: Feature) -> Fact {
    fact(("feature", feature.name()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(body: &str) -> Fingerprint {
        let text = format!("RWStructuredBuffer<float> b; [numthreads(1, 1, 1)] void main() {{ {body} }}");
        Fingerprint::of(&text, &Options::default())
    }

    #[test]
    fn what_two_hits_share_is_in_a_third_and_not_in_a_case_with_the_same_parts_elsewhere() {
        let cause = of("float2x2 m = 1; b[0] = abs(m)[0][0];").shared_with(&of("float3x3 k = b[1]; k = abs(k);"));
        assert!(cause.is_within(&of("float4x2 z = 2; float4x2 y = abs(z) + 1; b[2] = y[1][1];")));
        assert!(!cause.is_within(&of("float2x2 m = 1; m = sqrt(m); b[0] = abs(m[0][0]);")));
    }

    #[test]
    fn a_shader_that_does_not_parse_still_has_its_words() {
        assert!(of("abs(").shared_with(&of("1 + abs(")).without(&of("sqrt(")).len() == 1);
    }
}
