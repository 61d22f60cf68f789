//! Mutations of any text, for shaders that do not parse and for mistakes that people make.

use fastrand::Rng;
use hlslsmith_hlsl::library::{ClassId, SEMANTICS};
use hlslsmith_hlsl::source::Span;
use hlslsmith_hlsl::syntax::ast::Modifier;
use hlslsmith_hlsl::syntax::{Token, TokenKind, lex, numeric_type_name};

use super::expressions::OPERATORS;
use super::types::{SCALARS, SHAPES};

fn code_tokens(text: &str) -> Vec<Token<'_>> {
    lex(text).filter(|token| !token.is_trivia()).collect()
}

fn replaced(code: &str, span: Span, text: &str) -> String {
    let mut code = code.to_owned();
    code.replace_range(span.range(), text);
    code
}

/// Puts another word of the same sort in the place of one.
pub(super) fn swap_word(code: &str, donor: &str, rng: &mut Rng) -> Option<String> {
    let own = code_tokens(code);
    let is_swappable = |token: &&Token| match token.kind {
        TokenKind::Punctuation => OPERATORS.contains(&token.text) && ![",", "<"].contains(&token.text),
        _ => true,
    };
    let token = rng.choice(Vec::from_iter(own.iter().filter(is_swappable)))?;
    let keywords = Modifier::ALL.map(Modifier::keyword);
    let classes: Vec<&str> = ClassId::all().map(|class| class.name).filter(|name| !name.contains(' ')).collect();
    let word = match token.kind {
        TokenKind::Number => rng.choice(["0", "1", "2", "3", "4", "5", "8", "16", "33", "-1", "0.5", "true"])?.into(),
        TokenKind::Punctuation => rng.choice(OPERATORS)?.to_string(),
        _ if numeric_type_name(token.text).is_some() => match rng.u32(..8) {
            0 => rng.choice(classes)?.into(),
            1 => format!("{} {}", rng.choice(keywords)?, token.text),
            _ => format!("{}{}", rng.choice(SCALARS)?, rng.choice(SHAPES)?),
        },
        _ if classes.contains(&token.text) => rng.choice(classes)?.into(),
        _ if keywords.contains(&token.text) => rng.choice(keywords)?.into(),
        _ if token.text.starts_with("SV_") => rng.choice(SEMANTICS)?.name.into(),
        // What stands between the same two tokens elsewhere is likely to fit.
        _ => {
            let at = own.iter().position(|other| other.span == token.span)?;
            let neighbour =
                |at: usize| own.get(at).map(|token| (token.kind, if token.is_word() { "" } else { token.text }));
            let around = [neighbour(at.wrapping_sub(1)), neighbour(at + 1)];
            let others = if rng.u32(..4) == 0 { code_tokens(donor) } else { own.clone() };
            let fits = |window: &&[Token]| {
                let sides = [window[0], window[2]].map(|it| Some((it.kind, if it.is_word() { "" } else { it.text })));
                sides == around && window[1].kind == token.kind && window[1].text != token.text
            };
            rng.choice(Vec::from_iter(others.windows(3).filter(fits)))?[1].text.to_owned()
        }
    };
    Some(replaced(code, token.span, &word))
}

/// Takes out a qualifier, an argument or an attribute.
pub(super) fn drop_word(code: &str, _: &str, rng: &mut Rng) -> Option<String> {
    let tokens = code_tokens(code);
    let length = |at: usize| match tokens[at..] {
        [first, ..] if Modifier::ALL.iter().any(|modifier| modifier.keyword() == first.text) => Some(1),
        [Token { text: "," | ":" | ".", .. }, word, ..] if word.kind != TokenKind::Punctuation => Some(2),
        [Token { text: "[", .. }, ..] => Some(tokens[at..].iter().position(|token| token.text == "]")? + 1),
        _ => None,
    };
    let (at, length) = rng.choice(Vec::from_iter((0..tokens.len()).filter_map(|at| Some((at, length(at)?)))))?;
    Some(replaced(code, tokens[at].span.to(tokens[at + length - 1].span), " "))
}

/// Copies a declaration or a statement, of this shader or the donor, to another place.
pub(super) fn copy_line(code: &str, donor: &str, rng: &mut Rng) -> Option<String> {
    let source = if rng.bool() { donor } else { code };
    let line = rng.choice(Vec::from_iter(source.lines().filter(|line| line.ends_with(';') && !line.contains('}'))))?;
    let mut lines: Vec<&str> = code.lines().collect();
    let after = rng.choice(Vec::from_iter((0..lines.len()).filter(|&at| lines[at].ends_with([';', '{']))))?;
    lines.insert(after + 1, line);
    Some(lines.join("\n") + "\n")
}
