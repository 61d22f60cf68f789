//! The user's shaders, each made one self-contained case. The files are only read.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hlslsmith_hlsl::case::Header;
use hlslsmith_hlsl::flags::{self, DXC};
use hlslsmith_hlsl::options::Options;
use hlslsmith_hlsl::source::{self, Sources};
use hlslsmith_hlsl::syntax::{self, TokenKind};
use rayon::prelude::*;
use walkdir::WalkDir;

use crate::model::{Error, FINDING, Lineage, SHADER};
use crate::oracle::offload;
use crate::oracle::project::{self, entry_points, run_lines};
use crate::store::{Finding, SeedCounts};
use crate::system::digest;
use crate::system::files::{folder_of, is_same_file};

#[derive(Debug, PartialEq)]
pub struct Seed {
    pub(super) text: String,
    pub(super) lineage: Lineage,
}

#[derive(Debug, Default)]
pub struct Seeds {
    pub(super) all: Vec<Arc<Seed>>,
    /// For each reason, the files that cannot be used.
    unusable: BTreeMap<Unusable, Vec<String>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
enum Unusable {
    #[error("it cannot be read as text")]
    NotText,

    #[error("its header or its flags are wrong")]
    BadHeader,
    #[error("it cannot be preprocessed, as when an include is missing")]
    NotPreprocessed,
    #[error("it has no entry point")]
    NoEntryPoint,
}

/// A file, and the path that the user named it by or found it under.
struct Found<'a> {
    path: PathBuf,
    root: &'a Path,
}

impl Seeds {
    /// Reads files and folders, but for the findings folder `out`. `options` hold the user's `-I` and `-D`. The threads of
    /// the current pool need `limits::STACK_BYTES` of stack.
    pub fn read(paths: &[PathBuf], out: Option<&Path>, options: &Options) -> Result<Seeds, Error> {
        let (mut seeds, mut files) = (Seeds::default(), Vec::new());
        for root in paths {
            let whole = root
                .canonicalize()
                .map_err(|error| Error::io(format_args!("cannot read `{}`", root.display()), error))?;
            if let Some(out) = out.filter(|out| out.canonicalize().is_ok_and(|out| whole.starts_with(out))) {
                let (root, out) = (root.display(), out.display());
                return Err(Error::Failed(format!(
                    "seeds are never written to, and `{root}` is in `{out}`; choose another --out"
                )));
            }
            let is_walked = |entry: &walkdir::DirEntry| {
                let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
                let is_out = || entry.file_type().is_dir() && out.is_some_and(|out| is_same_file(entry.path(), out));
                entry.depth() == 0 || !is_hidden && !is_out()
            };
            for entry in WalkDir::new(root).sort_by_file_name().into_iter().filter_entry(is_walked) {
                let (path, is_unreadable) = match entry {
                    Ok(entry) => (entry.into_path(), false),
                    Err(error) => (error.path().unwrap_or(root).into(), true),
                };
                let is_seed = is_unreadable || !path.is_dir() && (path == *root || is_shader(&path));
                files.extend(is_seed.then_some(Found { path, root }));
            }
        }
        let read: Vec<_> = files.par_iter().map(|file| (file.name(), file.cases(options))).collect();
        let mut seen = HashSet::new();
        for (name, cases) in read {
            match cases {
                Ok(texts) => {
                    seeds.all.extend(texts.into_iter().filter(|text| seen.insert(digest(&[text]))).map(|text| {
                        Arc::new(Seed { text, lineage: Lineage { seed: name.clone(), mutations: Vec::new() } })
                    }))
                }
                Err(reason) => seeds.unusable.entry(reason).or_default().push(name),
            }
        }
        Ok(seeds)
    }

    pub(super) fn counts(&self) -> SeedCounts {
        let unusable = self.unusable.iter().map(|(reason, files)| (reason.to_string(), files.len() as u64));
        SeedCounts { used: self.all.len() as u64, unusable: unusable.collect() }
    }

    /// A sentence for each reason why some files cannot be used.
    pub fn warnings(&self) -> Vec<String> {
        let sentence = |(reason, files): (&Unusable, &Vec<String>)| match files.len() - 1 {
            0 => format!("the seed `{}` is left out: {reason}", files[0]),
            others => format!("the seed `{}` is left out: {reason}; so are {others} more", files[0]),
        };
        let none = self.all.is_empty().then(|| "there is no seed to mutate".into());
        self.unusable.iter().map(sentence).chain(none).collect()
    }

    pub(super) fn digest(&self) -> String {
        digest(&Vec::from_iter(self.all.iter().map(|seed| &seed.text)))
    }
}

/// A finding's other files are the same shader again.
fn is_shader(path: &Path) -> bool {
    match path.with_file_name(FINDING).exists() {
        true => path.ends_with(SHADER),
        false => project::is_shader(path),
    }
}

impl Found<'_> {
    /// With none of the folders above the one that the user named.
    fn name(&self) -> String {
        let top = self.root.canonicalize().ok().and_then(|root| Some(root.file_name()?.to_owned()));
        let parts = top.as_deref().into_iter().chain(self.path.strip_prefix(self.root).into_iter().flatten());
        Vec::from_iter(parts.map(|part| part.to_string_lossy())).join("/")
    }

    /// A case for each way in which the file is meant to be compiled.
    fn cases(&self, options: &Options) -> Result<Vec<String>, Unusable> {
        // Reading a pipe may never end, and a findings folder may be someone else's.
        let finding = Finding::read(folder_of(&self.path)).ok();
        let is_plain = self.path.is_file() && !(finding.is_some() && self.path.is_symlink());
        let whole = is_plain.then(|| source::read_text(&self.path).ok()).flatten().ok_or(Unusable::NotText)?;
        // A test whose pipeline cannot be followed still has a shader.
        let is_test = self.path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("test"));
        let with_inputs = is_test.then(|| offload::read(&self.path.to_string_lossy(), &whole, options).ok()).flatten();
        let text = with_inputs.or_else(|| offload::first_shader(&whole)).unwrap_or_else(|| whole.clone());
        let mut header = Header::parse(&text).map_err(|_| Unusable::BadHeader)?;
        if !header.error_lines.is_empty() {
            return Ok(vec![text]);
        }
        let is_case = header != Header::default();
        header.flags.extend(finding.into_iter().flat_map(|finding| finding.flags));
        let mut commands = if is_case { Vec::new() } else { run_lines::commands(&whole, &self.path) };
        if commands.is_empty() {
            commands.push(Vec::new());
        }
        let cases = commands.iter().map(|words| self.under(&text, &header, is_case, words, options));
        let (cases, errors): (Vec<_>, Vec<_>) = cases.partition(Result::is_ok);
        if cases.is_empty() {
            errors.into_iter().next().unwrap_or(Ok(Vec::new()))
        } else {
            Ok(cases.into_iter().flatten().flatten().collect())
        }
    }

    /// The cases that `text` gives with the further flags `words`.
    fn under(
        &self,
        text: &str,
        header: &Header,
        is_case: bool,
        words: &[String],
        options: &Options,
    ) -> Result<Vec<String>, Unusable> {
        let words = [&header.flags[..], words].concat();
        let mut options = Options { stage: header.stage.unwrap_or(options.stage), ..options.clone() };
        options.apply_flags(&words).map_err(|_| Unusable::BadHeader)?;
        let above = folder_of(&self.path).ancestors().take_while(|folder| folder.starts_with(self.root));
        options.include_dirs.extend(above.map(Into::into));

        let code = match pattern!(r"(?m)^\s*#\s*include").is_match(text) || !options.defines.is_empty() {
            true => syntax::preprocessed(&mut Sources::new(self.path.to_string_lossy(), text), &options)
                .map_err(|_| Unusable::NotPreprocessed)?,
            false => without_comments(text),
        };
        let arguments = flags::parse(&words, &[DXC]).map_err(|_| Unusable::BadHeader)?;
        let kept =
            arguments.iter().filter(|argument| belongs_in_header(argument)).flat_map(|argument| argument.words());
        let header = Header { flags: kept.collect(), ..header.clone() };
        let headers = match arguments.iter().any(|argument| argument.name == "-T") {
            true => vec![Header { stage: header.stage.or(Some(options.stage)), ..header }],
            false if is_case && header.stage.is_some() => vec![header],
            false => entry_points::headers(&self.path, &code, &header, &options),
        };
        let cases = Vec::from_iter(headers.iter().map(|header| format!("{header}{code}")));
        if cases.is_empty() { Err(Unusable::NoEntryPoint) } else { Ok(cases) }
    }
}

/// Whether the flag bears on the module, can be written in a header, and is neither folded into the text nor the
/// campaign's to choose.
fn belongs_in_header(argument: &flags::Argument) -> bool {
    let is_about_module = project::bears_on_module(argument) && !["-D", "-I"].contains(&argument.name.as_str());
    is_about_module && !argument.values.iter().any(|value| value.contains(char::is_whitespace))
}

/// Also without blank lines. Most of a lit test is its `CHECK` comments.
fn without_comments(text: &str) -> String {
    let (mut code, mut end) = (String::new(), 0);
    for comment in syntax::lex(text).filter(|token| token.kind == TokenKind::Comment).map(|token| token.span.range()) {
        code.extend([&text[end..comment.start], " "]);
        end = comment.end;
    }
    code += &text[end..];
    code.lines().map(str::trim_end).filter(|line| !line.is_empty()).flat_map(|line| [line, "\n"]).collect()
}
