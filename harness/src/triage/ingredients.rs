//! What a case is made of. Once it is reduced, its bug needs nearly all of that.

use std::collections::BTreeSet;

use hlslsmith_hlsl::case::Header;
use hlslsmith_hlsl::features::{Chance, Feature, FeatureSet};
use hlslsmith_hlsl::flags::{self, DXC};
use hlslsmith_hlsl::options::Vulkan;
use hlslsmith_hlsl::syntax::{Token, TokenKind, is_builtin_type, lex};

use super::key_features;

/// `<` and `>` are left out, since they are brackets too.
const OPERATORS: [&str; 18] =
    ["+", "-", "*", "/", "%", "<<", ">>", "&", "|", "^", "~", "!", "==", "!=", "<=", ">=", "&&", "||"];
/// They say what to compile, and not how.
const SELECTORS: [&str; 2] = ["-T", "-E"];

/// Like its stage, these are what the reducer could not take from around the construct at fault.
const FRAME: FeatureSet = {
    use Feature::*;
    FeatureSet::of(&[StageStruct, Library, Acceleration, Patch, Prototype, OutOfLine])
};

/// What the text of a case shows, and its features do not.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Words {
    /// The intrinsics and built-in methods.
    pub calls: BTreeSet<String>,
    pub operators: BTreeSet<&'static str>,
    pub system_values: BTreeSet<String>,
    /// Of its header, each with its values.
    pub flags: BTreeSet<String>,
    pub has_rare_flag: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Ingredients {
    pub features: FeatureSet,
    /// Those that tell one bug from another, each as its kin.
    pub key: FeatureSet,
    pub words: Words,
}

impl Words {
    pub fn of(case: &str) -> Words {
        let tokens: Vec<Token> = lex(case).filter(|token| !token.is_trivia()).collect();
        let (mut words, mut declared) = (Words::default(), BTreeSet::new());
        for (at, token) in tokens.iter().enumerate() {
            let near = |offset: isize| tokens.get(at.checked_add_signed(offset)?);
            let text = |offset| near(offset).map_or("", |token| token.text);
            if token.kind == TokenKind::Name && !is_builtin_type(token.text) && matches!(text(1), "(" | "<") {
                let follows_type = near(-1).is_some_and(|it| it.kind == TokenKind::Name)
                    || matches!(text(-1), ">" | "void" | "struct");
                let is_attribute = matches!(text(-1), "[" | ":") && text(2) != ")" && !is_operand(&tokens[..at])
                    || text(-1) == "::" && text(-3) == "[";
                let is_type = text(1) == "<"
                    && text(-1) != "."
                    && !token.text.contains("RawBuffer")
                    && !token.text.ends_with("_cast");
                if follows_type {
                    declared.insert(token.text);
                } else if !is_attribute && !is_type {
                    words.calls.insert(token.text.into());
                }
            }
            words.system_values.extend((text(-1) == ":" && token.text.starts_with("SV_")).then(|| token.text.into()));
            let plain = if matches!(token.text, "++" | "--") { &token.text[1..] } else { token.text };
            if plain.starts_with(|first: char| first.is_ascii_punctuation()) {
                let spellings = [Some(plain), plain.strip_suffix('=')];
                words.operators.extend(OPERATORS.into_iter().find(|it| spellings.contains(&Some(it))));
            }
        }
        words.calls.retain(|name| !declared.contains(name.as_str()));
        let header = Header::parse(case).unwrap_or_default();
        for flag in flags::parse(&header.flags, &[DXC]).unwrap_or_default() {
            if !SELECTORS.contains(&flag.name.as_str()) {
                let is_odd_environment = flag.name == Vulkan::FLAG && !flag.value().starts_with("vulkan");
                words.has_rare_flag |= is_odd_environment || !flag.flag.is_some_and(|flag| flag.is_everyday);
                words.flags.insert(flag.written.join(" "));
            }
        }
        words
    }
}

/// Whether the `[` or `:` at the end of `before` is part of an expression, and does not lead to an attribute or a register.
fn is_operand(before: &[Token]) -> bool {
    matches!(before, [.., value, bracket] if bracket.text == "[" && value.kind == TokenKind::Name)
}

impl Ingredients {
    /// `needed` are those of `features` that the failure is known to have had from the start.
    pub fn new(features: FeatureSet, needed: FeatureSet, words: Words) -> Ingredients {
        Ingredients { features, key: key_features(needed).iter().map(Feature::kin).collect(), words }
    }

    pub(super) fn count(&self) -> usize {
        self.core().iter().count() + self.words.flags.len()
    }

    /// The key features, without those of the shader's frame if there are others.
    fn core(&self) -> FeatureSet {
        let core = self.key.difference(FRAME).iter().filter(|feature| feature.chance() != Chance::Stage);
        Some(FeatureSet::from_iter(core)).filter(|core| !core.is_empty()).unwrap_or(self.key)
    }

    /// A reducer does not always get rid of the same things, so a case that has all that another needs, and more, may
    /// show the same bug. One that needs no feature goes by its operations, since it would otherwise cover everything.
    pub fn covers(&self, larger: &Ingredients) -> bool {
        let (ours, theirs) = (&self.words, &larger.words);
        let has_its_operations = ours.calls.is_subset(&theirs.calls) && ours.operators.is_subset(&theirs.operators);
        ours.flags.is_subset(&theirs.flags)
            && match (self.key.is_empty(), ours.calls.is_empty() && ours.operators.is_empty()) {
                (false, _) => self.core().difference(larger.key).is_empty(),
                (true, false) => has_its_operations,
                (true, true) => larger.key.is_empty(),
            }
    }

    /// For a reason: what it needs.
    pub(super) fn list(&self) -> String {
        let Words { calls, operators, flags, .. } = &self.words;
        let operations =
            calls.iter().map(String::as_str).chain(operators.iter().copied()).filter(|_| self.key.is_empty());
        let quoted = operations.chain(flags.iter().map(String::as_str)).map(|word| format!("`{word}`"));
        let all = Vec::from_iter(self.core().iter().map(|feature| feature.name().to_owned()).chain(quoted));
        if all.is_empty() { "only plain features".into() } else { all.join(", ") }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn calls_are_those_of_functions_that_the_shader_does_not_declare() {
        let words = Words::of(
            "// hlslsmith: flags -T cs_6_8 -Zpr
            [[vk::binding(0)]] RWByteAddressBuffer b : register(u0); template <typename T> int f(T p) { return abs(p); }
            [numthreads(1, 1, 1)] void main() { int a[2]; a[min(0, 1)] -= f<int>(int2(b.Load<int>(0), 1).x); }",
        );
        assert_eq!(Vec::from_iter(&words.calls), ["Load", "abs", "min"]);
        assert_eq!(
            (Vec::from_iter(words.operators), Vec::from_iter(words.flags)),
            (vec!["-"], vec!["-Zpr".to_owned()])
        );
        assert!(!words.has_rare_flag && Words::of("// hlslsmith: flags -Gis\n").has_rare_flag);
    }
}
