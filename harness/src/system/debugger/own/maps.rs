//! Which files a process has loaded, and where.

use std::ops::Range;
use std::path::PathBuf;

/// A line of `/proc/*/maps`.
pub(super) struct Mapping {
    pub addresses: Range<u64>,
    pub is_code: bool,
    offset: u64,
    pub file: PathBuf,
}

impl Mapping {
    pub fn all(thread: libc::pid_t) -> Vec<Mapping> {
        let maps = std::fs::read(format!("/proc/{thread}/maps")).unwrap_or_default();
        String::from_utf8_lossy(&maps).lines().filter_map(Mapping::parse).collect()
    }

    fn parse(line: &str) -> Option<Mapping> {
        let [addresses, rights, offset, _, _, file] = line.splitn(6, ' ').collect::<Vec<_>>().try_into().ok()?;
        let (number, (start, end)) = (|text| u64::from_str_radix(text, 16).ok(), addresses.split_once('-')?);
        Some(Mapping {
            addresses: number(start)?..number(end)?,
            is_code: rights.contains('x'),
            offset: number(offset)?,
            file: file.trim_start().into(),
        })
    }

    /// The address of the start of its file.
    pub fn base(&self, all: &[Mapping]) -> Option<u64> {
        let is_start = |other: &&Mapping| {
            other.file == self.file && other.offset == 0 && other.addresses.start <= self.addresses.start
        };
        all.iter().rfind(is_start).map(|first| first.addresses.start)
    }
}
