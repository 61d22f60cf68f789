//! What "smaller" means. Every step that is taken lowers the weight, so reduction ends.

use hlslsmith_hlsl::case::{Header, Value};
use hlslsmith_hlsl::options::Stage;
use hlslsmith_hlsl::syntax::{Token, TokenKind, is_builtin_type, lex};

/// More than `[numthreads(1, 1, 1)]`, which takes its place.
const OTHER_STAGE: usize = 40;

/// Compared field by field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Weight {
    pub code: usize,
    header: usize,
    bytes: usize,
}

impl Weight {
    pub(crate) fn of(header: &Header, code: &str) -> Weight {
        let stage = if header.stage.is_some_and(|stage| stage != Stage::Compute) { OTHER_STAGE } else { 0 };
        Weight { code: stage + lex(code).map(token).sum::<usize>(), header: header_weight(header), bytes: code.len() }
    }
}

/// About two a character. All names weigh alike, since they are replaced in the end; a small number weighs less than a
/// name, and 0 least of all.
fn token(token: Token) -> usize {
    match (token.kind, token.text) {
        _ if token.is_trivia() => 0,
        (TokenKind::Name, name) if !is_builtin_type(name) => 6,
        (TokenKind::Number, "0") => 2,
        (TokenKind::Number, "1") => 3,
        (TokenKind::Number, digits) => 3 + digits.len(),
        (TokenKind::Keyword, "class") => 13,
        (_, text) => 2 * text.len(),
    }
}

/// `expect` lines follow from the rest, and weigh nothing.
fn header_weight(header: &Header) -> usize {
    let value = |value: &Value| match *value {
        Value::Integer(0) | Value::Float(0.0) => 0,
        _ => 1 + value.to_string().len(),
    };
    let lines = header.inputs.iter().chain(&header.sizes).map(|line| 1 + line.values.iter().map(value).sum::<usize>());
    let counts = header.dispatch.into_iter().flatten().chain(header.regions.iter().map(|region| region.count));
    let switches = [header.stage.is_some(), header.wave.is_some(), header.allows_undefined];
    let settings = switches.into_iter().map(usize::from).sum::<usize>() + header.flags.len() + header.samplers.len();
    lines.sum::<usize>() + counts.map(|count| count as usize).sum::<usize>() + settings
}
