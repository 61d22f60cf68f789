//! Source files, and positions in them.

/// A range of bytes in [`Sources`], which lays all its files end to end. The default is nowhere.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

/// The main file and the files that it includes.
#[derive(Clone, Debug)]
pub struct Sources {}
