//! The DirectX Shader Compiler, and anything that takes its flags.

use std::path::PathBuf;

use hlslsmith_hlsl::features::Feature;

use super::executable::{Executable, scratch};
use super::shortcut::{self, Shortcut};
use super::{Compilation, Ending, Job, Level, MODULE, SHADER, Target, Trial, level_flag};
use crate::dialect::Dialect;
use crate::flags::dxc_flags;
use crate::verdict::Blame;
use crate::worker::{Library, Question, Workers};

pub(super) static DIALECT: Dialect = Dialect {
    differs: &[(
        &[Feature::ResourceChoice, Feature::PointerChoice],
        "DXC's SPIR-V cookbook says that it cannot legalise a choice made at run time",
    )],
    limits: &[
        ("Multi-dimensional arrays of RW/append/consume", "DXC has no arrays of arrays of writable structured buffers"),
        (
            "cannot handle associated counter variable assignment",
            "DXC documents limits to copying buffers that may have counters",
        ),
        ("input semantic '\\w+' used more than once", "DXC lets a vertex or pixel shader name each input only once"),
        ("intrinsic (function|'\\w+' method) unimplemented", "DXC lacks this intrinsic for SPIR-V"),
        (
            "externally initialized non-floating-point column-major matrices not supported",
            "DXC documents that it has no column-major matrices of integers or bools in buffers",
        ),
    ],
    takes_dxc_flags: true,
    ..Dialect::PLAIN
};

pub(super) struct Dxc {
    executable: Executable,
    shortcut: Shortcut,
}

impl Dxc {
    pub fn new(executable: Executable) -> Self {
        Dxc { shortcut: Shortcut::new(Library::Dxcompiler, &executable), executable }
    }

    /// `passes` takes the place of the optimisation level.
    fn run(&self, job: &Job<'_>, passes: &[&str]) -> Compilation {
        let mut arguments = Vec::from(["-T", job.profile, "-E", &job.options.entry, "-spirv"].map(String::from));
        arguments.extend(dxc_flags(job.options).into_iter().chain(job.preprocessor_flags()));
        // DXC refuses a list of passes together with a level.
        let has_own_passes = job.flags.iter().any(|flag| flag.starts_with("-Oconfig"));
        let passes = passes.iter().filter(|flag| !(has_own_passes && flag.starts_with("-O")));
        arguments.extend(job.flags.iter().cloned().chain(passes.map(|&flag| flag.into())));
        let with_files = [&arguments[..], &[scratch(SHADER), "-Fo".into(), scratch(MODULE)]].concat();
        let quick = |workers: &Workers| {
            arguments.push(SHADER.into());
            let answer = workers.ask(&Question { arguments, input: job.source.into() }, job.limits())?;
            shortcut::compilation(answer, self.executable.shown(&with_files))
        };
        self.shortcut.compile(job, quick, || self.executable.compile(job, with_files.clone()))
    }
}

impl Target for Dxc {
    fn name(&self) -> &str {
        &self.executable.name
    }

    fn kind(&self) -> &str {
        "dxc"
    }

    fn compile(&self, job: &Job<'_>) -> Compilation {
        let level = level_flag(job.level);
        let mut compilation = self.run(job, &[level]);
        if compilation.ending == Ending::SelfInvalid(None)
            && let Ending::Module(bytes) = self.run(job, &[level, "-Vd"]).ending
        {
            compilation.ending = Ending::SelfInvalid(Some(bytes));
        }
        compilation
    }

    /// `-O1` to `-O3` are alike, and optimisation removes many invalid instructions before anything sees them.
    fn levels(&self) -> Vec<Level> {
        vec![Level::O0, Level::O3]
    }

    fn version(&self) -> String {
        self.executable.version()
    }

    fn files(&self) -> Vec<PathBuf> {
        self.executable.files()
    }

    fn dialect(&self) -> &Dialect {
        &DIALECT
    }

    /// `-fcgl` stops before SPIRV-Tools runs. What it gives need not be valid yet, so a fault that is absent there is
    /// only put down to SPIRV-Tools when that module is right in every way.
    fn blame(&self, job: &Job<'_>, trial: &dyn Fn(Compilation) -> Trial) -> Blame {
        let component = match trial(self.run(job, &["-fcgl", "-Vd"])) {
            Trial::Fails => "front end",
            Trial::Passes => "SPIRV-Tools",
            Trial::Unclear => return Blame::default(),
        };
        Blame { component: Some(component.into()), pass: None }
    }
}
