//! Room for a generated case. Tables start with it, so that most never grow.

pub const TYPES: usize = 56;
pub const VALUES: usize = 1024;
pub const CONSTANTS: usize = 100;
pub const VARIABLES: usize = 64;
pub const DECORATIONS: usize = 100;
pub const STATEMENTS_IN_A_BLOCK: usize = 16;
pub const WORDS_IN_A_SECTION: usize = 256;
