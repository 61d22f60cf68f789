//! The built-in HLSL-to-SPIR-V compiler.

use hlslsmith_hlsl::diagnostic::{Code, Diagnostic};
use hlslsmith_hlsl::program::Program;

/// How hard the compiler optimises, as in `-O0` to `-O3`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum OptLevel {
    O0,
    O1,
    O2,
    /// The default, as in DXC.
    #[default]
    O3,
}

impl OptLevel {
    /// The level that a DXC flag selects: `-O0` to `-O3`, or `-Od`.
    pub fn from_flag(flag: &str) -> Option<OptLevel> {
        match flag {
            "-O0" | "-Od" => Some(Self::O0),
            "-O1" => Some(Self::O1),
            "-O2" => Some(Self::O2),
            "-O3" => Some(Self::O3),
            _ => None,
        }
    }
}

/// Translates a program into the words of a SPIR-V module.
pub fn compile(program: &Program, _level: OptLevel) -> Result<Vec<u32>, Diagnostic> {
    Err(Diagnostic::new(Code::Unsupported, program.functions[program.entry.function].span, "there is no back end yet"))
}
