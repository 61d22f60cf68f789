//! Foreign text, made fit for Markdown and for other people's eyes.

use std::borrow::Cow;
use std::path::Path;

use regex::{Captures, Regex};

use crate::system::process::without_escapes;

/// The first character of what a CI service takes for a command when it sees it in a log, and what comes before it.
fn ci_command() -> &'static Regex {
    pattern!(
        r"(?i)(?<before>^|[^\w:>)\]]|\\n):(?<rest>:(?:error|warning|notice|debug|group|endgroup|echo|stop-commands|(?:add|set|save|remove)-\w+)(?:::| .*::))|#(?<tail>#(?:vso|teamcity)?\[)"
    )
}

/// Characters that change the order in which text is shown.
fn is_bidirectional(c: char) -> bool {
    matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` with nothing left that drives a terminal or a CI service.
pub fn inert(text: &str) -> String {
    let mut text = without_escapes(text).replace(is_bidirectional, " ");
    let apart = |found: &Captures| match found.name("rest") {
        Some(rest) => format!("{}: {}", &found["before"], rest.as_str()),
        None => format!("# {}", &found["tail"]),
    };
    // One command may hold another.
    while let Cow::Owned(changed) = ci_command().replace_all(&text, apart) {
        text = changed;
    }
    text
}

/// The same JSON value, spelled so that it drives neither.
pub fn inert_json(json: &str) -> String {
    let escaped = |found: &Captures| match found.name("rest") {
        Some(rest) => format!(r"{}\u003a{}", &found["before"], rest.as_str().replace("::", r":\u003a")),
        None => format!(r"\u0023{}", &found["tail"]),
    };
    let is_hidden = |c: char| c.is_control() || is_bidirectional(c);
    let spell = |c: char| if is_hidden(c) { format!(r"\u{:04x}", c as u32) } else { c.into() };
    ci_command().replace_all(json, escaped).replace("##[", r"#\u0023[").chars().map(spell).collect()
}

/// `text` as a single inert line.
pub fn one_line(text: &str) -> String {
    inert(text).replace(char::is_control, " ")
}

/// Cuts each path on this machine down to its last part. Paths of the machine that built the compiler stay.
pub(crate) fn without_local_folders(text: &str) -> String {
    let absolute = pattern!(r#"(?m)(^|[\s"'`(\[<=,:]|-[A-Za-z])((?:/|[A-Za-z]:[\\/])[^\s"'`()\[\]<>:,]+)"#);
    // These may have spaces in their names, which would end a match of the pattern.
    let mut text = text.to_owned();
    for folder in [std::env::current_dir().ok(), std::env::home_dir()].into_iter().flatten() {
        if let Some(folder) = folder.to_str().filter(|folder| folder.contains(' ')) {
            text = text.replace(&format!("{folder}{}", std::path::MAIN_SEPARATOR), "");
        }
    }
    let shorten = |found: &Captures| {
        let path = Path::new(&found[2]);
        // A root such as /home is on every machine; what is directly below it is not.
        let top: std::path::PathBuf = path.components().take(if cfg!(windows) { 4 } else { 3 }).collect();
        let is_local = !found[2].starts_with("//") && (top.exists() || path.starts_with(std::env::temp_dir()));
        match path.file_name().filter(|_| is_local) {
            Some(name) => format!("{}{}", &found[1], name.to_string_lossy()),
            None => found[0].to_owned(),
        }
    };
    absolute.replace_all(&text, shorten).into_owned()
}

/// A run of backticks that is longer than any in `text`.
fn fence(text: &str, at_least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(at_least.max(longest + 1))
}

/// A Markdown code block.
pub(super) fn block(language: &str, text: &str) -> String {
    let fence = fence(text, 3);
    format!("{fence}{language}\n{}\n{fence}", text.trim_end_matches(['\n', '\r']))
}

/// A Markdown code span.
pub(super) fn span(text: &str) -> String {
    let (text, fence) = (one_line(text), fence(text, 1));
    let pad = if text.is_empty() || text.starts_with('`') || text.ends_with('`') { " " } else { "" };
    format!("{fence}{pad}{text}{pad}{fence}")
}

/// Markdown prose that reads as `text`, except that its code spans stay code.
pub(super) fn prose(text: &str) -> String {
    let escape = |part: &str| {
        part.chars().fold(String::new(), |mut escaped, c| {
            match c {
                '<' => escaped.push_str("&lt;"),
                '&' => escaped.push_str("&amp;"),
                '\\' | '`' | '*' | '_' | '[' | ']' | '#' | '|' | '~' | '$' | '@' => escaped.extend(['\\', c]),
                _ => escaped.push(c),
            }
            escaped
        })
    };
    let text = one_line(text);
    if text.matches('`').count() % 2 == 1 || text.contains("``") {
        return escape(&text);
    }
    text.split('`').enumerate().map(|(index, part)| if index % 2 == 1 { span(part) } else { escape(part) }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_close_its_fence() {
        assert_eq!(block("", "a\n```\n<b>\n"), "````\na\n```\n<b>\n````");
        assert_eq!(span("`x' failed\n# y"), "`` `x' failed # y ``");
        assert_eq!(prose("<i> [a](b) `<c>` @d"), r"&lt;i> \[a\](b) `<c>` \@d");
    }

    #[test]
    fn nothing_drives_a_terminal_or_a_ci_service() {
        let text =
            "\x1b]0;title\x07\x1b[2Ja\0b\u{202e}\n::error file=x::y ::warning::z\n##[group] llvm::error::make ::g = 1;";
        assert_eq!(inert(text), "ab \n: :error file=x::y : :warning::z\n# #[group] llvm::error::make ::g = 1;");
        let json = inert_json(&serde_json::json!({ "detail": text }).to_string());
        assert!(json.is_ascii() && !json.contains("::error ") && !json.contains("##["), "{json}");
        assert_eq!(serde_json::from_str::<serde_json::Value>(&json).unwrap()["detail"], text);
    }

    #[test]
    #[cfg(unix)]
    fn only_local_folders_are_cut() {
        let here = std::env::temp_dir().join("build/lib");
        let text = format!("{0}/Emit.cpp:7: -I{0} /builder/ci/Emit.cpp a/b https://llvm.org/x", here.display());
        assert_eq!(without_local_folders(&text), "Emit.cpp:7: -Ilib /builder/ci/Emit.cpp a/b https://llvm.org/x");
    }
}
