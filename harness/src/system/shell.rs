//! Command lines as text: how each system's shells quote words and split lines.

use std::borrow::Cow;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shell {
    Posix,
    /// `cmd`. PowerShell reads the same lines, unless a word holds `$`, a backtick or a double quote.
    Windows,
}

impl Shell {
    pub const HERE: Shell = if cfg!(windows) { Shell::Windows } else { Shell::Posix };

    /// `host` starts with a system's name, as [`std::env::consts::OS`] gives it.
    pub fn of_host(host: &str) -> Shell {
        if host.starts_with("windows") { Shell::Windows } else { Shell::Posix }
    }

    /// What Markdown calls it.
    pub fn language(self) -> &'static str {
        match self {
            Shell::Posix => "sh",
            Shell::Windows => "bat",
        }
    }

    /// `words` as they must be typed.
    pub fn line<S: AsRef<str>>(self, words: &[S]) -> String {
        let quote = match self {
            Shell::Posix => quote_for_posix,
            Shell::Windows => quote_for_windows,
        };
        words.iter().map(|word| quote(word.as_ref())).collect::<Vec<_>>().join(" ")
    }

    /// A line for each command in `words`, where the word `&&` separates several.
    pub fn lines(self, words: &[String]) -> String {
        words.split(|word| word == "&&").map(|command| self.line(command)).collect::<Vec<_>>().join("\n")
    }

    /// The words of a command or a response file; `None` if a quote is left open.
    pub fn split(self, text: &str) -> Option<Vec<String>> {
        match self {
            Shell::Posix => shell_words::split(text).ok(),
            Shell::Windows => {
                let joined = pattern!(r"[ \t][\^`]\r?\n|\r?\n").replace_all(text, " ");
                // PowerShell also has single quotes, which to `cmd` are letters.
                let quoted =
                    pattern!(r#"("[^"]*")|(^|\s)'([^'"]*)'"#).replace_all(&joined, |found: &regex::Captures| {
                        found.get(3).map_or_else(
                            || found[0].to_owned(),
                            |inner| format!(" {}", quote_for_windows(inner.as_str())),
                        )
                    });
                Some(winsplit::split(quoted.trim()))
            }
        }
    }

    /// The command that a user pasted: as its words, or whole as one word, as a build log has it.
    pub fn pasted(self, given: &[String]) -> Vec<String> {
        let words = match given {
            // MSBuild numbers the lines of each project.
            [line] => self.split(&pattern!(r"^\s*\d+>").replace(line, "")).unwrap_or_else(|| given.to_vec()),
            _ => given.to_vec(),
        };
        if self == Shell::Posix {
            return words;
        }
        let mut command: Vec<String> = Vec::new();
        for word in words {
            match command.last_mut() {
                // PowerShell's call operator, and its mark for the end of parsing.
                None if word == "&" => {}
                _ if word == "--%" => {}
                // It also cuts a flag at a full stop, as in `-fspv-target-env=vulkan1.3`.
                Some(flag)
                    if flag.starts_with('-')
                        && flag.contains('=')
                        && pattern!(r"^\.\d\w*(\.\d+)?$").is_match(&word) =>
                {
                    *flag += &word
                }
                _ => command.push(word),
            }
        }
        command
    }
}

fn quote_for_posix(word: &str) -> String {
    // The library also quotes `=`, which only matters in a command's first word, and would clutter most flags.
    match shell_words::quote(&word.replace('=', "-")) {
        Cow::Borrowed(_) => word.to_owned(),
        _ => shell_words::quote(word).into_owned(),
    }
}

fn quote_for_windows(word: &str) -> String {
    let is_cut_by_powershell = word.starts_with('-') && word.contains(['.', ':']);
    if pattern!(r"^[\w+=:./\\-]+$").is_match(word) && !is_cut_by_powershell {
        return word.into();
    }
    // Backslashes count double before a quote. A doubled quote, unlike `\"`, leaves `cmd` inside the quotes.
    let inner = pattern!(r#"(\\*)("|$)"#).replace_all(word, "$1$1$2$2");
    format!("\"{inner}\"")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn a_command_survives_the_shell() {
        assert_eq!(Shell::Posix.line(&["dxc", "-D", "A=it's $x", ""]), r"dxc -D 'A=it'\''s $x' ''");
        assert_eq!(Shell::Posix.lines(&["as", "a b", "&&", "opt"].map(String::from)), "as 'a b'\nopt");
        let words = ["dxc", "-fspv-target-env=vulkan1.3", r"C:\my shaders\", r#"A="a&b""#, r"C:\é\a.hlsl"];
        assert_eq!(
            Shell::Windows.line(&words),
            r#"dxc "-fspv-target-env=vulkan1.3" "C:\my shaders\\" "A=""a&b""" C:\é\a.hlsl"#
        );
    }

    #[test]
    fn a_command_is_the_same_from_cmd_powershell_and_a_build_log() {
        let words = [r"C:\Program Files\dxc.exe", "/T", "cs_6_6", "-fspv-target-env=vulkan1.3", r".\it's\a.hlsl"];
        for pasted in [
            &["\"C:\\Program Files\\dxc.exe\" /T cs_6_6 ^\r\n  -fspv-target-env=vulkan1.3 .\\it's\\a.hlsl"][..],
            &["& 'C:\\Program Files\\dxc.exe' /T cs_6_6 `\n --% -fspv-target-env=vulkan1.3 .\\it's\\a.hlsl"],
            &[r#"  12>  "C:\Program Files\dxc.exe" /T cs_6_6 -fspv-target-env=vulkan1.3 ".\it's\a.hlsl""#],
            &[words[0], "/T", "cs_6_6", "-fspv-target-env=vulkan1", ".3", words[4]],
        ] {
            assert_eq!(
                Shell::Windows.pasted(&Vec::from_iter(pasted.iter().map(|&word| word.into()))),
                words,
                "{pasted:?}"
            );
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn quoted_words_split_into_themselves(words in proptest::collection::vec(r#"[aé .'"\\&=-]{1,6}"#, 1..5)) {
            for shell in [Shell::Posix, Shell::Windows] {
                prop_assert_eq!(shell.split(&shell.line(&words)), Some(words.clone()));
            }
        }
    }
}
