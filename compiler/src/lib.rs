//! The built-in HLSL-to-SPIR-V compiler: a typed program is lowered to an intermediate form, optimised, and emitted
//! as words.
//!
//! The module is valid for the Vulkan version in the program's options, at every level, unless inline SPIR-V in the
//! source makes it otherwise. What cannot be compiled gets a located diagnostic. The same program gives the same words.

mod emit;
mod grammar;
mod ir;
mod lower;
mod optimize;
mod usual;

use std::fmt;

use hlslsmith_hlsl::diagnostic::Diagnostic;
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
    /// `-O0` to `-O3`.
    pub fn flag(self) -> &'static str {
        ["-O0", "-O1", "-O2", "-O3"][self as usize]
    }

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
pub fn compile(program: &Program, level: OptLevel) -> Result<Vec<u32>, Diagnostic> {
    Levels::default().compile(program, level)
}

/// Compiles one program at several levels. `-O0` changes nothing in the lowered form, and so leaves it for the next.
#[derive(Default)]
pub struct Levels(Option<ir::Module>);

impl fmt::Debug for Levels {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Levels").finish_non_exhaustive()
    }
}

impl Levels {
    /// As [`compile`]. Every call must be for the same program.
    pub fn compile(&mut self, program: &Program, level: OptLevel) -> Result<Vec<u32>, Diagnostic> {
        let mut module = self.0.take().map_or_else(|| lower::lower(program), Ok)?;
        optimize::optimize(&mut module, level);
        let words = emit::emit(program, &module);
        self.0 = Some(module).filter(|_| level == OptLevel::O0);
        words
    }
}
