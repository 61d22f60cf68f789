//! Tells a compiler's own words from the shader's, which it echoes and in which anything may stand.

use super::{Vocabulary, any_match};

/// What a compiler printed about one shader.
pub struct Output<'a> {
    pub(super) vocabulary: &'a Vocabulary,
    pub(super) shader: &'a str,
    pub(super) whole: &'a str,
    /// Without the lines that quote the shader.
    pub(super) diagnostics: String,
    /// Also without the messages that the shader dictates, as with `#error`.
    pub(super) own_words: String,
}

impl<'a> Output<'a> {
    pub fn new(printed: &'a str, shader: &'a str, vocabulary: &'a Vocabulary) -> Output<'a> {
        let lines: Vec<&str> = printed.lines().collect();
        let is_marker = |line: &&str| line.contains('^') && line.chars().all(|c| " \t^~".contains(c));
        let follows_place = |at: usize| at > 0 && is_located(lines[at - 1]);
        let is_excerpt = |at: usize| {
            pattern!(r"^\s*\d+ \| ").is_match(lines[at])
                || lines.get(at + 1).is_some_and(is_marker)
                || follows_place(at) && shader.lines().any(|line| line.trim() == lines[at].trim())
        };
        let kept = (0..lines.len()).filter(|&at| !is_excerpt(at)).map(|at| lines[at]);
        let diagnostics: String = kept.flat_map(|line| [line, "\n"]).collect();
        let dictated = if diagnostics.is_empty() { Vec::new() } else { dictated_texts(shader) };
        let own = |line: &str| match is_located(line) {
            true => dictated.iter().fold(line.to_owned(), |line, text| line.replace(text, "")),
            false => line.to_owned(),
        };
        let reworded = |text: String, (form, usual): &(regex::Regex, &str)| form.replace(&text, *usual).into_owned();
        let own_words = vocabulary.synonyms.iter().fold(diagnostics.split_inclusive('\n').map(own).collect(), reworded);
        Output { vocabulary, shader, whole: printed, diagnostics, own_words }
    }

    pub fn reports_full_disk(&self) -> bool {
        ["No space left on device", "not enough space on the disk"].iter().any(|words| self.own_words.contains(words))
    }

    /// Why the compiler can compile nothing, if it says so.
    pub fn unusable(&self) -> Option<&'static str> {
        self.vocabulary.unusable.iter().find(|(form, _)| form.is_match(&self.own_words)).map(|&(_, advice)| advice)
    }

    /// Whether the compiler says that its own validator refused its module.
    pub fn reports_invalid_module(&self) -> bool {
        any_match(&self.vocabulary.invalid_module, &self.own_words) || self.fails_validation()
    }
}

/// Whether the line starts a diagnostic about a shader or a file that it includes.
fn is_located(line: &str) -> bool {
    pattern!(r"^(?:(?:ERROR|WARNING): \S+:\d+: |.*?[:(]\d+[:,\d)]*:? (?:fatal )?(?:error|warning|note)\b|(?:error|warning)\[\w+\]: )")
        .is_match(line)
}

/// The texts of `#error`, `#warning` and string literals, which diagnostics repeat. Single words are left alone, since
/// the compiler's own sentences may share them.
fn dictated_texts(shader: &str) -> Vec<&str> {
    let found = pattern!(r#"(?m)^[ \t]*#[ \t]*(?:error|warning)[ \t]+(.+)$|"([^"\n]+)""#).captures_iter(shader);
    found
        .filter_map(|found| Some(found.get(1).or(found.get(2))?.as_str().trim()))
        .filter(|text| text.contains(' '))
        .collect()
}
