//! Foreign text, made fit for a shell, for Markdown and for other people's eyes.

use std::path::Path;
use std::sync::LazyLock;

use regex::{Captures, Regex};

/// `words` as a POSIX shell would need them typed.
pub(crate) fn shell_line<S: AsRef<str>>(words: &[S]) -> String {
    let quote = |word: &S| {
        let word = word.as_ref();
        let is_plain = !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_./=:,+@".contains(c));
        if is_plain { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
    };
    words.iter().map(quote).collect::<Vec<_>>().join(" ")
}

/// A line for each command in `words`, where the word `&&` separates several.
pub(super) fn shell_lines(words: &[String]) -> String {
    words.split(|word| word == "&&").map(shell_line).collect::<Vec<_>>().join("\n")
}

/// `text` with a space for each control character, so that it can neither break a line nor drive a terminal.
pub fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// Cuts each path on this machine down to its last part. Paths of the machine that built the compiler stay.
pub(crate) fn without_local_folders(text: &str) -> String {
    static PATH: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?m)(^|[\s"'`(\[<=,:]|-[A-Za-z])((?:/|[A-Za-z]:[\\/])[^\s"'`()\[\]<>:,]+)"#).expect("it is valid")
    });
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
    PATH.replace_all(&text, shorten).into_owned()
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
    fn a_command_survives_the_shell() {
        assert_eq!(shell_line(&["dxc", "-D", "A=it's $x", ""]), r"dxc -D 'A=it'\''s $x' ''");
        assert_eq!(shell_lines(&["as", "a b", "&&", "opt"].map(String::from)), "as 'a b'\nopt");
    }

    #[test]
    #[cfg(unix)]
    fn only_local_folders_are_cut() {
        let here = std::env::temp_dir().join("build/lib");
        let text = format!("{0}/Emit.cpp:7: -I{0} /builder/ci/Emit.cpp a/b https://llvm.org/x", here.display());
        assert_eq!(without_local_folders(&text), "Emit.cpp:7: -Ilib /builder/ci/Emit.cpp a/b https://llvm.org/x");
    }
}
