//! The DirectX Shader Compiler, and anything that takes its flags.

use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};

use hlslsmith_hlsl::features::Feature;

use super::executable::{Executable, scratch};
use super::{Compilation, Ending, Job, Level, MODULE, SHADER, Target, Trial, level_flag};
use crate::dialect::Dialect;
use crate::flags::dxc_flags;
use crate::process::Limits;
use crate::signature;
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

/// One in this many of the workers' modules is compared with the command's, the first among them.
const CHECK_PERIOD: u32 = 100;

pub(super) struct Dxc {
    executable: Executable,
    workers: Option<Workers>,
    /// How many modules the workers have made.
    made: AtomicU32,
    /// Set for good once the workers have shown that they do not stand for the command.
    distrusts_workers: AtomicBool,
}

impl Dxc {
    pub fn new(executable: Executable) -> Self {
        let workers = Workers::of(Library::Dxcompiler, &executable.path);
        Dxc { executable, workers, made: 0.into(), distrusts_workers: false.into() }
    }

    /// `passes` takes the place of the optimisation level.
    fn run(&self, job: &Job<'_>, passes: &[&str]) -> Compilation {
        let mut arguments = Vec::from(["-T", job.profile, "-E", &job.options.entry, "-spirv"].map(String::from));
        arguments.extend(dxc_flags(job.options).into_iter().chain(job.preprocessor_flags()));
        // DXC refuses a list of passes together with a level.
        let has_own_passes = job.flags.iter().any(|flag| flag.starts_with("-Oconfig"));
        let passes = passes.iter().filter(|flag| !(has_own_passes && flag.starts_with("-O")));
        arguments.extend(job.flags.iter().cloned().chain(passes.map(|&flag| flag.into())));
        let plain = || {
            let files = [scratch(SHADER), "-Fo".into(), scratch(MODULE)];
            self.executable.compile(job, [&arguments[..], &files].concat())
        };
        let is_fit = job.allows_worker && !job.source.contains("include") && !self.distrusts_workers.load(Relaxed);
        let Some(workers) = self.workers.as_ref().filter(|_| is_fit) else { return plain() };
        let quick = ask(workers, job, &arguments);
        let is_module = |compilation: &Compilation| matches!(compilation.ending, Ending::Module(_));
        match quick {
            Some(quick) if !is_module(&quick) || !self.made.fetch_add(1, Relaxed).is_multiple_of(CHECK_PERIOD) => quick,
            quick => {
                let plain = plain();
                let is_unlike = match quick {
                    Some(quick) => quick.ending != plain.ending,
                    None => is_module(&plain) && self.made.load(Relaxed) == 0,
                };
                self.distrusts_workers.fetch_or(is_unlike, Relaxed);
                plain
            }
        }
    }
}

/// `None` where the library crashes, of which only the command can tell the details.
fn ask(workers: &Workers, job: &Job<'_>, arguments: &[String]) -> Option<Compilation> {
    let question = Question { arguments: [arguments, &[SHADER.into()]].concat(), input: job.source.into() };
    let answer = workers.ask(&question, Limits { time: job.timeout, memory: job.memory })?;
    let ending = match answer.output {
        _ if signature::reports_crash(&answer.diagnostics) => return None,
        Some(module) => Ending::Module(module),
        None if signature::reports_invalid_module(&answer.diagnostics) => Ending::SelfInvalid(None),
        None => Ending::Refused,
    };
    let command = ["dxc".into()].into_iter().chain(question.arguments).chain(["-Fo".into(), MODULE.into()]).collect();
    Some(Compilation { ending, output: answer.diagnostics, command, is_from_worker: true })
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
