//! Command lines, read by tables of flags. [`DXC`] is the table for DXC's spelling, which case headers and users write.
//! Other compilers bring tables of their own.

mod dxc;

use std::path::Path;

pub use dxc::DXC;

/// One flag of a compiler.
#[derive(Debug)]
pub struct Flag {
    /// Its spellings, the usual one first. One that is listed with `/` may be written with `-` too.
    pub spellings: &'static [&'static str],
    pub takes: Takes,
    pub role: Role,
    /// Many builds pass it, so a bug that needs it is no rarer for that.
    pub is_everyday: bool,
}

/// How a flag takes its values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Takes {
    Nothing,
    /// The rest of its word, as in `-fspv-extension=KHR`.
    Rest,
    /// So many further words.
    Words(u8),
    /// The rest of its word or, if there is none, the next word.
    RestOrWord,
}

/// What a flag does, as far as hlslsmith has to know.
#[derive(Clone, Copy, Debug)]
pub enum Role {
    /// It changes what the shader means, in a way that [`Options`](crate::options::Options) can say.
    Modelled,
    /// Another compiler's way to say what DXC does with the words that this gives for its value. Where it gives none,
    /// the flag is [`Role::Unmodelled`].
    Synonym(fn(&str) -> Option<String>),
    /// It changes what the shader computes or how it is bound, in a way that the reference cannot follow.
    Unmodelled,
    /// It selects an optimisation level.
    Level,
    /// It leaves the meaning alone, and a compiler that lacks it loses nothing.
    Neutral,
    /// It leaves the meaning alone, but changes how the compiler works.
    Tuning,
    WarningsAsErrors,
    /// It names the file that the module is written to.
    Module,
    /// It names another file to write.
    Output,
    /// It names a file that takes the diagnostics away from the terminal.
    ErrorFile,
    /// The compiler makes no finished module.
    NoModule,
    /// It names something to load, or hands its value to another program, and so can do anything.
    Unbounded,
}

impl Role {
    /// Whether a case file or a findings folder may hold it: it names nothing to write and nothing to run.
    pub fn is_inert(self) -> bool {
        use Role::*;
        matches!(self, Modelled | Synonym(_) | Unmodelled | Level | Neutral | Tuning | WarningsAsErrors)
    }

    pub fn names_output(self) -> bool {
        matches!(self, Role::Module | Role::Output | Role::ErrorFile)
    }
}

impl Flag {
    pub const fn new(spellings: &'static [&'static str], takes: Takes, role: Role) -> Flag {
        Flag { spellings, takes, role, is_everyday: false }
    }

    const fn everyday(self) -> Flag {
        Flag { is_everyday: true, ..self }
    }

    /// What is left of `word` after the longest spelling that fits it.
    fn rest_of<'w>(&self, word: &'w str) -> Option<&'w str> {
        let after = |spelling: &&str| {
            let rest = word
                .strip_prefix(spelling)
                .or_else(|| word.strip_prefix('-')?.strip_prefix(spelling.strip_prefix('/')?))?;
            (rest.is_empty() || matches!(self.takes, Takes::Rest | Takes::RestOrWord)).then_some(rest)
        };
        let starts_alike = |spelling: &&&str| spelling.as_bytes().get(1) == word.as_bytes().get(1);
        self.spellings.iter().filter(starts_alike).filter_map(after).min_by_key(|rest| rest.len())
    }
}

/// A flag with its values, or a word that no table knows.
#[derive(Clone, Debug)]
pub struct Argument {
    /// The flag's usual spelling, with `-`; or else the word.
    pub name: String,
    pub values: Vec<String>,
    pub flag: Option<&'static Flag>,
    /// As it was given.
    pub written: Vec<String>,
}

impl Argument {
    pub fn role(&self) -> Option<Role> {
        self.flag.map(|flag| flag.role)
    }

    /// The first value, or nothing.
    pub fn value(&self) -> &str {
        self.values.first().map_or("", String::as_str)
    }

    /// In the usual spelling.
    pub fn words(&self) -> Vec<String> {
        match self.flag.map(|flag| flag.takes) {
            Some(Takes::Rest) => vec![format!("{}{}", self.name, self.value())],
            _ => std::iter::once(&self.name).chain(&self.values).cloned().collect(),
        }
    }

    /// The same flag with another value.
    pub fn with_value(&self, value: impl Into<String>) -> Vec<String> {
        Argument { values: vec![value.into()], ..self.clone() }.words()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FlagError {
    #[error("`{0}` needs a value")]
    MissingValue(String),
    #[error("`{0}` needs a file name")]
    MissingFile(String),
    #[error("`{flag}` takes {expected}, not `{value}`")]
    BadValue { flag: String, value: String, expected: &'static str },
}

/// Reads `words` by `tables`. The longest spelling wins, and of equal ones that of the earlier table.
pub fn parse<S: AsRef<str>>(words: &[S], tables: &[&'static [Flag]]) -> Result<Vec<Argument>, FlagError> {
    let mut words = words.iter().map(AsRef::as_ref);
    let mut arguments = Vec::new();
    while let Some(word) = words.next() {
        let flags = tables.iter().copied().flatten().filter_map(|flag| Some((flag, flag.rest_of(word)?)));
        // `/Data/a.hlsl` is a file rather than a definition.
        let is_path = |rest: &str| word.starts_with('/') && rest.contains('/') && Path::new(word).exists();
        let Some((flag, rest)) = flags.min_by_key(|(_, rest)| rest.len()).filter(|(_, rest)| !is_path(rest)) else {
            arguments.push(Argument { name: word.into(), values: Vec::new(), flag: None, written: vec![word.into()] });
            continue;
        };
        let following = match flag.takes {
            Takes::Words(count) => count.into(),
            Takes::RestOrWord => usize::from(rest.is_empty()),
            Takes::Nothing | Takes::Rest => 0,
        };
        let written: Vec<String> = [word].into_iter().chain(words.by_ref().take(following)).map(Into::into).collect();
        if written.len() <= following {
            let missing = if flag.role.names_output() { FlagError::MissingFile } else { FlagError::MissingValue };
            return Err(missing(word.into()));
        }
        let values = if rest.is_empty() { written[1..].to_vec() } else { vec![rest.into()] };
        arguments.push(Argument { name: flag.spellings[0].replace('/', "-"), values, flag: Some(flag), written });
    }
    Ok(arguments)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn usual(line: &str) -> String {
        let arguments = parse(&line.split(' ').collect::<Vec<_>>(), &[DXC]).unwrap();
        arguments.iter().map(|argument| argument.words().join(" ")).collect::<Vec<_>>().join(" | ")
    }

    #[test]
    fn every_spelling_comes_out_as_the_usual_one() {
        assert_eq!(
            usual("/Zpr /DA=1 /D B -Tcs_6_0 /enable-16bit-types"),
            "-Zpr | -D A=1 | -D B | -T cs_6_0 | -enable-16bit-types"
        );
        assert_eq!(usual("-vkbr u0 0 1 2 a.hlsl"), "-fvk-bind-register u0 0 1 2 | a.hlsl");
        assert_eq!(
            usual("-Fcmine.txt /Fc -Zpr -Wall -WX -Od -Odump"),
            "-Fc mine.txt | -Fc -Zpr | -Wall | -WX | -Od | -Odump"
        );
        assert_eq!(usual("/spirv -Zprx"), "/spirv | -Zprx");
    }

    #[test]
    fn no_spelling_is_listed_twice_or_hidden_by_another() {
        for flag in DXC {
            for spelling in flag.spellings {
                let found = parse(&[spelling, "1", "2", "3", "4"], &[DXC]).unwrap()[0].flag;
                assert!(found.is_some_and(|found| found.spellings == flag.spellings), "{spelling}");
            }
        }
    }
}
