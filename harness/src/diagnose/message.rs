//! Messages without what varies from case to case: no ids, names, addresses, paths or line numbers survive.

use regex::Captures;

use crate::model::one_line;

/// A message without what varies from case to case: quoted text, numbers, paths, types, and the `shader`'s own names.
pub(crate) fn generalised(text: &str, shader: &str) -> String {
    let text = pattern!(r" \(aka '[^']*'\)| \[-W[\w-]+\]| \[with .*\]| \(vector of [^)]*\)").replace_all(text, "");
    let text = pattern!(r#"(^|[^\w])('[^']*'|"[^"]*"|`[^`]*`)"#).replace_all(&text, "$1'_'");
    let text = without_numbers(&text);

    let type_name = pattern!(r"^(bool|u?int|float|half|double|min16\w+?)(\d\d_t)?([1-4](x[1-4])?)?$");
    let plain = |found: &Captures<'_>| {
        let is_variable = is_declared_name(&found[0], shader) || type_name.is_match(&found[0]);
        if is_variable { "_".to_owned() } else { found[0].to_owned() }
    };
    one_line(&pattern!(r"[A-Za-z_]\w*").replace_all(&text, plain))
}

/// Without paths, ids, addresses and numbers.
pub(super) fn without_numbers(text: &str) -> String {
    let text = pattern!(r"(?:[A-Za-z]:)?[\w.+~-]*(?:[/\\][\w.+~-]+)*[/\\]([\w+-]+\.\w+)").replace_all(text, "$1");
    let text = pattern!(r"\d+\[%[^\]]*\]|%[\w.]+").replace_all(&text, "%_");
    pattern!(r"-?\b(0[xX][0-9a-fA-F]+|\d+(\.\d+)?)\b").replace_all(&text, "N").into_owned()
}

/// Whether it is an identifier of the shader that cannot be a word of a sentence: one with a digit, or a capital inside. Plain
/// words are left alone, or a signature would depend on which of them a shader happens to use.
fn is_declared_name(word: &str, shader: &str) -> bool {
    let is_camel = word.starts_with(char::is_lowercase) && word.contains(char::is_uppercase);
    let is_coined = is_camel || word.contains(|c: char| c.is_ascii_digit()) && !word.starts_with("RW");
    let lines = shader.lines().filter(|line| line.contains(word));
    is_coined && lines.flat_map(|line| pattern!(r"[A-Za-z_]\w*").find_iter(line)).any(|found| found.as_str() == word)
}
