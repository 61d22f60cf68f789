//! `hlslsmith.toml`: further targets, their flags, and known bugs.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use hlslsmith_hlsl::features::{Feature, FeatureSet};
use hlslsmith_hlsl::source;
use serde::Deserialize;
use toml::Spanned;

use crate::model::{Error, Level, Verdict};
use crate::system::files::trusted_ancestors;
use crate::target::{Descriptor, Target, Template};

const FILE: &str = "hlslsmith.toml";

#[derive(Clone, Debug, Default)]
pub struct Config {
    /// What relative paths start from.
    folder: PathBuf,
    targets: BTreeMap<String, Entry>,
    known: Vec<KnownBug>,
}

/// A bug that is already reported, and so fails no run.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct KnownBug {
    pub signature: String,
    /// A target's name or kind; any target if `None`.
    pub target: Option<String>,
    /// Any verdict if `None`.
    pub verdict: Option<Verdict>,
    pub link: Option<String>,
}

/// What the file says of one target.
#[derive(Clone, Debug, Default)]
pub(crate) struct Entry {
    kind: Option<&'static Descriptor>,
    path: Option<PathBuf>,
    command: Option<Vec<String>>,
    files: Vec<PathBuf>,
    pub flags: Vec<String>,
    pub levels: Option<Vec<Level>>,
    pub disable: FeatureSet,
    pub timeout: Option<Duration>,
    pub memory: Option<u64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    #[serde(default)]
    target: BTreeMap<Spanned<String>, WrittenEntry>,
    #[serde(default)]
    known: Vec<KnownBug>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct WrittenEntry {
    kind: Option<Spanned<String>>,
    path: Option<PathBuf>,
    command: Option<Spanned<Vec<String>>>,
    files: Vec<PathBuf>,
    flags: Vec<String>,
    levels: Vec<Spanned<String>>,
    disable: Vec<Spanned<String>>,
    timeout: Option<Spanned<String>>,
    memory_mib: Option<u32>,
}

/// A message, and the bytes of the file that it is about.
type Fault = (Range<usize>, String);

impl Config {
    /// Reads `path`; without one, the nearest `hlslsmith.toml` at or above the current folder, if there is any.
    pub fn load(path: Option<&Path>) -> Result<Config, Error> {
        let here = std::env::current_dir().unwrap_or_default();
        let nearest = || trusted_ancestors(&here).map(|folder| folder.join(FILE)).find(|path| path.exists());
        let Some(path) = path.map(Into::into).or_else(nearest) else { return Ok(Config::default()) };
        let text = source::read_text(&path).map_err(|error| Error::Failed(error.to_string()))?;
        let mut config = Config::parse(&text).map_err(|(range, message)| {
            let before = text.get(..range.start).unwrap_or_default();
            let (line, column) = (before.matches('\n').count() + 1, before.rsplit('\n').next().unwrap_or_default());
            let shown = path.strip_prefix(&here).unwrap_or(&path);
            Error::Failed(format!("{}:{line}:{}: {message}", shown.display(), column.chars().count() + 1))
        })?;
        config.folder = here.join(&path).parent().map(Into::into).unwrap_or_default();
        Ok(config)
    }

    fn parse(text: &str) -> Result<Config, Fault> {
        let written: Written =
            toml::from_str(text).map_err(|error| (error.span().unwrap_or_default(), reword(error.message())))?;
        let entry = |(name, written): (Spanned<String>, WrittenEntry)| {
            Ok::<_, Fault>((name.get_ref().clone(), written.check(&name)?))
        };
        let targets = written.target.into_iter().map(entry).collect::<Result<_, _>>()?;
        Ok(Config { folder: PathBuf::new(), targets, known: written.known })
    }

    /// The entry that lists a failure of the target with this name and kind, under any of its `signatures`.
    pub fn known_bug(&self, name: &str, kind: &str, verdict: Verdict, signatures: &[String]) -> Option<&KnownBug> {
        let is_about_it = |bug: &&KnownBug| {
            bug.target.as_deref().is_none_or(|target| target == name || target == kind)
                && bug.verdict.is_none_or(|listed| listed == verdict)
        };
        signatures
            .iter()
            .find_map(|signature| self.known.iter().filter(is_about_it).find(|bug| bug.signature == *signature))
    }

    /// Whether `spec` names a target without naming a program: a kind, or an entry of this file.
    pub fn knows(&self, spec: &str) -> bool {
        Descriptor::named(spec).is_some() || !spec.contains('=') && self.targets.contains_key(spec)
    }

    /// The names of the targets that the file has an entry for.
    pub fn target_names(&self) -> impl Iterator<Item = &str> {
        self.targets.keys().map(String::as_str)
    }

    /// The target that `--target` names, with the file's settings for it.
    pub(crate) fn target(&self, spec: &str) -> Result<(Arc<dyn Target>, Entry), String> {
        let (name, path) = spec.split_once('=').map_or((spec, None), |(name, path)| (name, Some(Path::new(path))));
        let entry = self.targets.get(name).cloned().unwrap_or_default();
        let target = match (&entry.command, entry.kind.or(Descriptor::named(name))) {
            (Some(_), _) if path.is_some() => return Err(format!("`{name}` is a command, and takes no path")),
            (Some(command), like) => {
                let files = entry.files.iter().map(|file| self.folder.join(file));
                Arc::new(Template::new(spec, command, like.unwrap_or(Descriptor::of_kind(name)), &self.folder, files)?)
            }
            (None, Some(kind)) => {
                let configured = entry.path.as_ref().map(|path| self.folder.join(path));
                kind.open(spec, path.or(configured.as_deref()))?
            }
            (None, None) => {
                let names: Vec<&str> =
                    Descriptor::ALL.map(|kind| kind.name).into_iter().chain(self.target_names()).collect();
                return Err(unknown("target", name, &names));
            }
        };
        Ok((target, entry))
    }
}

impl WrittenEntry {
    fn check(self, name: &Spanned<String>) -> Result<Entry, Fault> {
        let kind =
            self.kind.map(|word| one_of("kind", &word, Descriptor::ALL.map(|kind| (kind.name, kind)))).transpose()?;
        let has_kind = kind.or(Descriptor::named(name.get_ref())).is_some();
        match &self.command {
            None if !has_kind => {
                return Err((name.span(), format!("the target `{name}` needs a `kind` or a `command`")));
            }
            Some(command) if self.path.is_some() => {
                return Err((command.span(), "a target has a `command` or a `path`, not both".into()));
            }
            Some(command) => check_command(command.get_ref()).map_err(|message| (command.span(), message))?,
            None => {}
        }
        let levels = [Level::O0, Level::O1, Level::O2, Level::O3].map(|level| (level.flag(), level));
        let mut levels = self.levels.iter().map(|word| one_of("level", word, levels)).collect::<Result<Vec<_>, _>>()?;
        levels.sort();
        let feature = |word| one_of("feature", word, Feature::all().map(|feature| (feature.name(), feature)));
        let timeout = |word: Spanned<String>| {
            let duration = humantime::parse_duration(word.get_ref()).ok().filter(|duration| !duration.is_zero());
            duration.ok_or_else(|| (word.span(), format!("`timeout` takes a time such as \"10s\", not \"{word}\"")))
        };
        Ok(Entry {
            kind,
            path: self.path,
            command: self.command.map(Spanned::into_inner),
            files: self.files,
            flags: self.flags,
            levels: (!levels.is_empty()).then_some(levels),
            disable: self.disable.iter().map(feature).collect::<Result<_, _>>()?,
            timeout: self.timeout.map(timeout).transpose()?,
            memory: self.memory_mib.map(|mib| u64::from(mib) << 20),
        })
    }
}

fn check_command(words: &[String]) -> Result<(), String> {
    for word in words {
        let starts = word.match_indices('{').map(|(at, _)| &word[at..]);
        for placeholder in starts.filter_map(|rest| Some(&rest[..=rest.find('}')?])) {
            let is_name = placeholder[1..placeholder.len() - 1].chars().all(|c| c.is_ascii_lowercase());
            if is_name && !Template::PLACEHOLDERS.contains(&placeholder) {
                return Err(unknown("placeholder", placeholder, &Template::PLACEHOLDERS));
            }
        }
        if word.contains("{flags}") && word != "{flags}" {
            return Err("`{flags}` stands for several words, so it must be a word of its own".into());
        }
    }
    let missing =
        ["{input}", "{output}"].into_iter().find(|name| !words.iter().skip(1).any(|word| word.contains(name)));
    missing.map_or(Ok(()), |name| Err(format!("the command needs `{name}` among its arguments")))
}

fn one_of<T>(what: &str, word: &Spanned<String>, all: impl IntoIterator<Item = (&'static str, T)>) -> Result<T, Fault> {
    let (names, values): (Vec<&str>, Vec<T>) = all.into_iter().unzip();
    let found = names.iter().zip(values).find(|(name, _)| *name == word.get_ref());
    found.map(|(_, value)| value).ok_or_else(|| (word.span(), unknown(what, word.get_ref(), &names)))
}

/// Says that there is no such `word`, and which of `known` may be meant.
fn unknown(what: &str, word: &str, known: &[&str]) -> String {
    let distance = |name: &&&str| strsim::damerau_levenshtein(&word.to_lowercase(), name);
    let is_near = |name: &&&str| distance(name) <= (word.len() / 3).max(1) || word.starts_with(**name);
    match known.iter().filter(is_near).min_by_key(distance) {
        Some(name) => format!("unknown {what} `{word}`; did you mean `{name}`?"),
        None if known.len() > 12 => format!("unknown {what} `{word}`"),
        None => format!("unknown {what} `{word}`; choose from `{}`", known.join("`, `")),
    }
}

/// Adds a suggestion to serde's "unknown field `a`, expected one of `b`, `c`".
fn reword(message: &str) -> String {
    let quoted: Vec<&str> = message.split('`').skip(1).step_by(2).collect();
    match quoted.split_first() {
        Some((word, known)) if message.starts_with("unknown field") => unknown("key", word, known),
        Some((word, known)) if message.starts_with("unknown variant") => unknown("verdict", word, known),
        _ => message.trim_end().into(),
    }
}
