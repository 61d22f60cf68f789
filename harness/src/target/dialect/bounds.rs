//! In Slang the bounds that follow a type apply from the inside out: `int[3][5]` is five arrays of three. Those that
//! follow a declared name are as in HLSL.

use std::ops::Range;

use hlslsmith_hlsl::syntax::ast::{File, TypeName};
use hlslsmith_hlsl::syntax::walk::Visit;
use hlslsmith_hlsl::syntax::{self, Token};

/// Turns `T[2][3]` into `T[3][2]`. All else stays at its offset.
pub(crate) fn reverse_bounds_of_types(file: &File, text: &str) -> Option<String> {
    let tokens = syntax::lex(text).filter(|token| !token.is_trivia()).collect();
    let mut reverser = Reverser { tokens, text: text.to_owned() };
    reverser.file(file);
    Some(reverser.text).filter(|reversed| reversed != text)
}

struct Reverser<'a> {
    tokens: Vec<Token<'a>>,
    text: String,
}

impl Reverser<'_> {
    /// Where each `[n]` is, if they directly follow the type in the main file.
    fn bounds(&self, ty: &TypeName) -> Option<Vec<Range<usize>>> {
        let [Some(first), _, ..] = &ty.dimensions[..] else { return None };
        let name = self.tokens.binary_search_by_key(&ty.path.last().name.span.start, |token| token.span.start).ok()?;
        let inside = self.tokens.partition_point(|token| token.span.start < first.span.start);
        let mut open = (name + 1..inside).rfind(|&at| self.tokens[at].text == "[")?;
        if open != name + 1 && !self.tokens[open - 1].text.ends_with('>') {
            return None;
        }
        let mut next = || {
            let (rest, mut depth) = (self.tokens.get(open..).filter(|rest| rest.first().is_some_and(is_opening))?, 0);
            let close = rest.iter().position(|token| {
                depth += i32::from(is_opening(token)) - i32::from(token.text == "]");
                depth == 0
            })?;
            open += close + 1;
            Some(rest[0].span.start as usize..rest[close].span.end as usize)
        };
        ty.dimensions.iter().map(|_| next()).collect()
    }
}

fn is_opening(token: &Token) -> bool {
    token.text == "["
}

impl Visit<'_> for Reverser<'_> {
    fn type_name(&mut self, ty: &TypeName) {
        self.walk_type_name(ty);
        let Some(bounds) = self.bounds(ty) else { return };
        let whole = bounds[0].start..bounds[bounds.len() - 1].end;
        let gaps = bounds.windows(2).map(|pair| &self.text[pair[0].end..pair[1].start]).chain([""]);
        let parts = bounds.iter().rev().zip(gaps).flat_map(|(bound, gap)| [&self.text[bound.clone()], gap]);
        let reversed: String = parts.collect();
        self.text.replace_range(whole, &reversed);
    }
}

#[cfg(test)]
mod tests {
    use hlslsmith_hlsl::options::Options;
    use hlslsmith_hlsl::source::Sources;

    use super::*;

    fn reversed(text: &str) -> Option<String> {
        reverse_bounds_of_types(
            &syntax::parse(&mut Sources::new("case.hlsl", text), &Options::default()).unwrap(),
            text,
        )
    }

    #[test]
    fn bounds_after_a_type_are_reversed() {
        for template in [
            "RWStructuredBuffer<int@> b;",
            "RWStructuredBuffer<vector<int, 2>@> b;",
            "using A = int@;",
            "ByteAddressBuffer b; void f() { b.Load<uint@>(0)[1][0][0]; }",
            "void f(int a[2][30][4]) { (uint@)a; }",
        ] {
            let [ours, theirs] = ["[(1 + 1)] [30][4]", "[4] [30][(1 + 1)]"].map(|bounds| template.replace('@', bounds));
            assert_eq!(reversed(&ours), Some(theirs));
        }
    }

    #[test]
    fn bounds_after_a_name_and_subscripts_stay() {
        let text = "typedef int A[2][3]; vector<int, 2> v[2][3], w[4][5]; RWStructuredBuffer<A[4]> b[1][2];
            int f(int a[2][3])[4][5] { return a[1][2]; }";
        assert_eq!(reversed(text), None);
    }
}
