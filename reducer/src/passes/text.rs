//! Passes for code that does not parse. They know only tokens, lines and brackets.

use hlslsmith_hlsl::source::Span;
use hlslsmith_hlsl::syntax::{Token, TokenKind, is_builtin_type, lex};
use rustc_hash::FxHashSet;

use super::rename::Namer;
use crate::tree::{Edit, Step};

/// Deleting single tokens seldom works, so it waits until there are no more than this.
const FEW_TOKENS: usize = 400;

fn code_tokens(code: &str) -> Vec<Token<'_>> {
    lex(code).filter(|token| !token.is_trivia()).collect()
}

fn replace(span: Span, text: &str) -> Step {
    vec![Edit::Text(span, text.into())]
}

/// Applies replacements, of which one that overlaps an earlier one is left out, and drops the lines left blank.
pub(crate) fn apply(code: &str, edits: &[(Span, &str)]) -> String {
    let mut edits = edits.to_vec();
    edits.sort_by_key(|(span, _)| (span.start, std::cmp::Reverse(span.end)));
    let (mut text, mut done) = (String::new(), 0);
    let is_word = |character: char| character.is_alphanumeric() || character == '_';
    for (span, replacement) in edits {
        if span.start as usize >= done {
            text += &code[done..span.start as usize];
            done = span.end as usize;
            let would_fuse = replacement.is_empty() && text.ends_with(is_word) && code[done..].starts_with(is_word);
            text += if would_fuse { " " } else { replacement };
        }
    }
    text += &code[done..];
    let mut is_continued = false;
    let lines = text.lines().map(str::trim_end);
    let kept = lines.filter(|line| std::mem::replace(&mut is_continued, line.ends_with('\\')) || !line.is_empty());
    kept.flat_map(|line| [line, "\n"]).collect()
}

/// What a compiler would surely miss: that brackets and conditionals pair up, and that what is used is declared.
pub(crate) struct Outline {
    balance: [i64; 4],
    declared: FxHashSet<String>,
}

impl Outline {
    pub(crate) fn of(code: &str) -> Outline {
        let tokens = code_tokens(code);
        Outline { balance: balance(&tokens), declared: declared(&tokens).map(Into::into).collect() }
    }

    pub(crate) fn is_kept_by(&self, code: &str) -> bool {
        let tokens = code_tokens(code);
        let still: FxHashSet<&str> = declared(&tokens).collect();
        let is_orphan = |pair: &[Token]| {
            pair[0].text != "." && self.declared.contains(pair[1].text) && !still.contains(pair[1].text)
        };
        balance(&tokens) == self.balance && !tokens.windows(2).any(is_orphan)
    }
}

fn balance(tokens: &[Token]) -> [i64; 4] {
    let mut balance = [0; 4];
    for (index, token) in tokens.iter().enumerate() {
        let is_directive = index > 0 && tokens[index - 1].text == "#";
        let (kind, change) = match token.text {
            "(" | ")" => (0, token.text == "("),
            "[" | "]" => (1, token.text == "["),
            "{" | "}" => (2, token.text == "{"),
            "if" | "ifdef" | "ifndef" | "endif" if is_directive => (3, token.text != "endif"),
            _ => continue,
        };
        balance[kind] += if change { 1 } else { -1 };
    }
    balance
}

/// The names that stand where a declaration would have them.
fn declared<'t, 'a>(tokens: &'t [Token<'a>]) -> impl Iterator<Item = &'a str> + use<'t, 'a> {
    let name = |three: &'t [Token<'a>]| {
        let [before, name, after] = three else { return None };
        let is_declared = match before.text {
            "define" | "struct" | "class" | "enum" | "namespace" | "cbuffer" | "typename" => true,
            "pragma" | "ifdef" | "ifndef" | "undef" | "defined" | "elif" | "endif" => false,
            ">" => matches!(after.text, ";" | ":" | "="),
            _ => before.kind == TokenKind::Name && matches!(after.text, "(" | "{" | "=" | ";" | ":" | "[" | "," | ")"),
        };
        (is_declared && name.kind == TokenKind::Name && !is_builtin_type(name.text)).then_some(name.text)
    };
    tokens.windows(3).filter_map(name)
}

pub(super) fn comments(code: &str, _: &str) -> Vec<Step> {
    let comments = lex(code).filter(|token| token.kind == TokenKind::Comment).map(|token| replace(token.span, ""));
    // Any step drops the blank lines.
    comments.chain([replace(Span::default(), "")]).collect()
}

/// Each directive, and each run of tokens up to a `;` or a `}`, with the braces that are open round it.
fn chunks(code: &str) -> Vec<(Span, usize)> {
    let (mut chunks, mut starts, mut parentheses) = (Vec::new(), vec![None::<u32>], 0u32);
    let mut tokens = lex(code).filter(|token| token.kind != TokenKind::Comment).peekable();
    while let Some(token) = tokens.next() {
        if token.text == "#" {
            let line = std::iter::from_fn(|| tokens.next_if(|next| next.kind != TokenKind::Newline));
            chunks.push((line.fold(token.span, |span, next| span.to(next.span)), starts.len() - 1));
        }
        if token.text == "#" || token.is_trivia() {
            continue;
        }
        if token.text == "}" && starts.len() > 1 {
            starts.pop();
        }
        let depth = starts.len() - 1;
        let start = *starts[depth].get_or_insert(token.span.start);
        let goes_on = tokens.peek().is_some_and(|next| matches!(next.text, ";" | "," | "else"));
        match token.text {
            "(" => parentheses += 1,
            ")" => parentheses = parentheses.saturating_sub(1),
            "{" => starts.push(None),
            ";" | "}" if parentheses == 0 && !(token.text == "}" && goes_on) => {
                chunks.push((Span { start, end: token.span.end }, depth));
                starts[depth] = None;
            }
            _ => {}
        }
    }
    chunks.sort_by_key(|(span, _)| span.start);
    chunks
}

pub(super) fn outer_chunks(code: &str, _: &str) -> Vec<Step> {
    chunks(code).into_iter().filter(|&(_, depth)| depth == 0).map(|(span, _)| replace(span, "")).collect()
}

/// A `return`, or a declaration that is used, cannot go, but its value can.
pub(super) fn inner_chunks(code: &str, _: &str) -> Vec<Step> {
    let mut steps = Vec::new();
    for (span, _) in chunks(code).into_iter().filter(|&(_, depth)| depth > 0) {
        let tokens = code_tokens(&code[span.range()]);
        let is_return = tokens.len() > 2 && tokens[0].text == "return";
        steps.extend((!is_return).then(|| replace(span, "")));
        let before_value = if is_return { tokens.first() } else { tokens.get(2).filter(|token| token.text == "=") };
        if let Some(before) = before_value.filter(|_| code[span.range()].ends_with(';')) {
            steps.push(replace(Span { start: span.start + before.span.end, end: span.end - 1 }, " 0"));
        }
    }
    steps
}

pub(super) fn lines(code: &str, _: &str) -> Vec<Step> {
    let mut start = 0;
    let line = |line: &str| {
        start += line.len() as u32;
        replace(Span { start: start - line.len() as u32, end: start }, "")
    };
    code.split_inclusive('\n').map(line).collect()
}

/// Drops what brackets hold, the brackets with it, or the brackets and the words that lead up to them.
pub(super) fn brackets(code: &str, _: &str) -> Vec<Step> {
    let tokens = code_tokens(code);
    let (mut open, mut pairs) = (Vec::new(), Vec::new());
    for (index, token) in tokens.iter().enumerate() {
        match token.text {
            "(" | "[" | "{" => open.push(index),
            ")" | "]" | "}" => pairs.extend(open.pop().map(|first| (first, index))),
            _ => {}
        }
    }
    pairs.sort_unstable();
    let mut steps = Vec::new();
    for (first, last) in pairs {
        let (left, right) = (tokens[first].span, tokens[last].span);
        let inside = Span { start: left.end, end: right.start };
        let run = |is_part: fn(&Token) -> bool| {
            tokens[..first].iter().rev().take_while(|it| is_part(it)).last().map_or(left, |it| it.span)
        };
        let unwrap = |head: Span| vec![Edit::Text(head.to(left), String::new()), Edit::Text(right, String::new())];
        match tokens[first].text {
            "{" => steps.extend([replace(inside, ""), unwrap(run(|token| !matches!(token.text, ";" | "{" | "}")))]),
            "[" => steps.extend([replace(left.to(right), ""), replace(inside, "0")]),
            _ => {
                let callee = run(|token| token.kind == TokenKind::Name || matches!(token.text, "." | "::"));
                steps.extend([
                    replace(callee.to(right), "0"),
                    replace(inside, ""),
                    replace(inside, "0"),
                    unwrap(callee),
                ]);
            }
        }
    }
    steps
}

/// Drops short runs of tokens, and puts 0 for operands.
pub(super) fn tokens(code: &str, _: &str) -> Vec<Step> {
    let tokens = code_tokens(code);
    if tokens.len() > FEW_TOKENS {
        return Vec::new();
    }
    let mut steps = Vec::new();
    for index in 0..tokens.len() {
        let runs = [4, 3, 2, 1].into_iter().filter_map(|length| tokens.get(index..index + length));
        let is_whole = |run: &&[Token]| balance(run) == [0; 4] && run.iter().all(|token| token.text != ";");
        steps.extend(runs.filter(is_whole).map(|run| replace(run[0].span.to(run[run.len() - 1].span), "")));
        let is_operand =
            index > 0 && matches!(tokens[index - 1].text, "=" | "(" | "," | "[" | "+" | "-" | "*" | "return");
        if is_operand
            && matches!(tokens[index].kind, TokenKind::Name | TokenKind::Number)
            && !is_builtin_type(tokens[index].text)
        {
            steps.push(replace(tokens[index].span, "0"));
        }
    }
    steps
}

pub(super) fn names(code: &str, entry: &str) -> Vec<Step> {
    let tokens = code_tokens(code);
    let (mut namer, mut seen) = (Namer::new(code), FxHashSet::default());
    let names: Vec<_> = declared(&tokens)
        .filter(|name| name.len() > 1 && ![entry, "main"].contains(name) && seen.insert(*name))
        .collect();
    let rename = |name: &str| {
        let new = namer.next("cdefhijklmnopqstuv");
        tokens.iter().filter(|token| token.text == name).map(|token| Edit::Text(token.span, new.clone())).collect()
    };
    names.into_iter().map(rename).collect()
}
