//! Source files, and positions in them.
//!
//! Text is UTF-8 with `\n` line ends once it has been through [`decode`], however the editor saved it.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::limits;

/// A range of bytes in [`Sources`], which lays all its files end to end. The main file comes first, so its spans are
/// offsets into its text. The default is nowhere.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn is_nowhere(self) -> bool {
        self == Span::default()
    }

    /// The smallest span that holds both.
    pub fn to(self, other: Span) -> Span {
        match (self.is_nowhere(), other.is_nowhere()) {
            (true, _) => other,
            (_, true) => self,
            _ => Span { start: self.start.min(other.start), end: self.end.max(other.end) },
        }
    }

    pub fn contains(self, other: Span) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// Where a span starts. It prints as `file:line:column`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location<'a> {
    pub file: &'a str,
    pub in_main_file: bool,
    /// Counted from 1.
    pub line: u32,
    /// In bytes, counted from 1, as DXC and Clang count it.
    pub column: u32,
    /// The whole line, without its end.
    pub line_text: &'a str,
}

impl std::fmt::Display for Location<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

#[derive(Clone, Debug)]
struct SourceFile {
    name: String,
    text: Arc<str>,
    start: u32,
    /// Offsets in `text`. Most files never need them.
    line_starts: OnceLock<Vec<u32>>,
}

/// The main file and the files that it includes.
#[derive(Clone, Debug)]
pub struct Sources {
    files: Vec<SourceFile>,
}

impl Sources {
    /// `name` appears in diagnostics, and `#include "..."` looks in its folder.
    pub fn new(name: impl Into<String>, text: impl Into<Arc<str>>) -> Sources {
        let main = SourceFile { name: name.into(), text: text.into(), start: 0, line_starts: OnceLock::new() };
        Sources { files: vec![main] }
    }

    pub fn read(path: impl AsRef<Path>) -> Result<Sources, ReadError> {
        let path = path.as_ref();
        Ok(Sources::new(path.to_string_lossy(), read_text(path)?))
    }

    /// The name of the main file.
    pub fn name(&self) -> &str {
        &self.files[0].name
    }

    /// The names of the main file and of those that it includes.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(|file| file.name.as_str())
    }

    /// The text of the main file.
    pub fn text(&self) -> &str {
        &self.files[0].text
    }

    /// Whether the preprocessor has added other files.
    pub fn has_includes(&self) -> bool {
        self.files.len() > 1
    }

    /// `None` for a span that is nowhere.
    pub fn location(&self, span: Span) -> Option<Location<'_>> {
        if span.is_nowhere() {
            return None;
        }
        let file = self.file(span);
        let offset = (span.start - file.start).min(file.text.len() as u32);
        let starts = file.line_starts.get_or_init(|| {
            std::iter::once(0).chain(file.text.match_indices('\n').map(|(at, _)| at as u32 + 1)).collect()
        });
        let line = starts.partition_point(|&start| start <= offset);
        let end = starts.get(line).map_or(file.text.len(), |&next| next as usize - 1);
        Some(Location {
            file: &file.name,
            in_main_file: file.start == 0,
            line: line as u32,
            column: offset - starts[line - 1] + 1,
            line_text: file.text[starts[line - 1] as usize..end].trim_end_matches('\r'),
        })
    }

    /// The text under `span`, as far as it lies in one file.
    pub fn slice(&self, span: Span) -> &str {
        let file = self.file(span);
        let end = (span.end.saturating_sub(file.start) as usize).min(file.text.len());
        file.text.get((span.start - file.start) as usize..end).unwrap_or("")
    }

    pub(crate) fn shared_text(&self) -> Arc<str> {
        Arc::clone(&self.files[0].text)
    }

    /// Adds an included file, and returns the offset at which its spans start.
    pub(crate) fn add(&mut self, name: String, text: &str) -> u32 {
        if let Some(known) = self.files.iter().find(|file| file.name == name && *file.text == *text) {
            return known.start;
        }
        let last = &self.files[self.files.len() - 1];
        // The gap gives the end of each file a position of its own.
        let start = last.start + last.text.len() as u32 + 1;
        self.files.push(SourceFile { name, text: text.into(), start, line_starts: OnceLock::new() });
        start
    }

    fn file(&self, span: Span) -> &SourceFile {
        &self.files[self.files.partition_point(|file| file.start <= span.start) - 1]
    }
}

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("cannot read {}: {error}", path.display())]
    Io { path: PathBuf, error: io::Error },
    #[error("{}: {error}", path.display())]
    Decode { path: PathBuf, error: DecodeError },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    #[error("this is a binary file, not text")]
    Binary,
    #[error("the file is larger than the limit of {} MiB", limits::FILE_BYTES >> 20)]
    TooLarge,
}

/// Reads and [`decode`]s a text file. It stops reading at the size limit.
pub fn read_text(path: &Path) -> Result<String, ReadError> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(limits::FILE_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| ReadError::Io { path: path.into(), error })?;
    decode(&bytes).map_err(|error| ReadError::Decode { path: path.into(), error })
}

/// Decodes UTF-8, UTF-16 or Latin-1, and makes every line end `\n`.
pub fn decode(bytes: &[u8]) -> Result<String, DecodeError> {
    // A byte-order mark overrides this. Without one, a shader's first two characters are ASCII.
    let unmarked = match bytes {
        _ if bytes.len() > limits::FILE_BYTES => return Err(DecodeError::TooLarge),
        [1..=255, 0, _, 0, ..] => UTF_16LE,
        [0, 1..=255, 0, ..] => UTF_16BE,
        _ => str::from_utf8(bytes).map_or(WINDOWS_1252, |_| UTF_8),
    };
    let (text, ..) = unmarked.decode(bytes);
    // Some tools end a text file with NUL or Ctrl-Z.
    let text = text.trim_end_matches(['\0', '\x1a']);
    let controls = text.bytes().filter(|byte| *byte < b' ' && !byte.is_ascii_whitespace() && *byte != 0x0b).count();
    if text.contains('\0') || controls > text.len() / 20 || (text.is_empty() && bytes.len() > 4) {
        return Err(DecodeError::Binary);
    }
    Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.into() })
}
