//! Fuzzes an HLSL-to-SPIR-V compiler that runs in your own process. For any other, use the `hlslsmith` binary.
//!
//! A [`Campaign`] generates shaders, hands each to your function, validates and executes the module that comes back,
//! and compares its results with a reference interpreter's. Each bug is reduced, and stored with a report.
//!
//! ```no_run
#![doc = include_str!("../examples/in_process.rs")]
//! ```
//!
//! This crate is the only stable interface. The `hlslsmith-*` crates behind it may change in any release.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use hlslsmith_harness::campaign::{self, Length, Plan, Targets};
use hlslsmith_harness::config::Config;
use hlslsmith_harness::evaluate::Settings;
use hlslsmith_harness::probe::ProbedTarget;
use hlslsmith_harness::report::Listed;
use hlslsmith_harness::target::{Builtin, Compilation, Ending, Job, Target};
use hlslsmith_hlsl::limits::STACK_BYTES;

/// A shader to compile. Its entry point is `main`, and the module is for Vulkan 1.3.
#[derive(Clone, Copy, Debug)]
pub struct Shader<'a>(Job<'a>);

impl Shader<'_> {
    /// The HLSL text. Diagnostics should locate errors in it as `case.hlsl:LINE:COLUMN: error: ...`.
    pub fn source(&self) -> &str {
        self.0.source
    }

    /// The profile, as DXC's `-T` takes it: `cs_6_6`, `vs_6_6` or `ps_6_6`.
    pub fn profile(&self) -> &str {
        self.0.profile
    }

    /// The DXC flags that the shader's meaning depends on, such as `-Zpr`. Refuse the shader if you lack one.
    pub fn flags(&self) -> Vec<String> {
        hlslsmith_hlsl::case::Header::parse(self.0.source).map(|header| header.flags).unwrap_or_default()
    }

    /// What hlslsmith's own compiler makes of the shader: a start for testing a tool that transforms SPIR-V.
    pub fn compile_with_builtin(&self) -> Result<Vec<u32>, String> {
        let compilation = Builtin.compile(&self.0);
        match compilation.ending {
            Ending::Module(bytes) => Ok(bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()),
            _ => Err(compilation.output),
        }
    }
}

type Compile = dyn Fn(&Shader) -> Result<Vec<u32>, String> + Send + Sync;

struct InProcess {
    name: String,
    compile: Box<Compile>,
}

impl Target for InProcess {
    fn name(&self) -> &str {
        &self.name
    }

    fn compile(&self, job: &Job<'_>) -> Compilation {
        (self.compile)(&Shader(*job)).map_or_else(Compilation::refused, |words| Compilation::module(&words))
    }
}

/// A campaign against one compiler. By default it tests 1,000 cases of a random seed, on all cores, into `findings/`.
#[must_use]
pub struct Campaign {
    target: InProcess,
    plan: Plan,
}

impl Campaign {
    /// `compile` gives a module's words or the diagnostics, and is called from several threads. A panic counts as a
    /// crash; an abort or an endless loop takes the campaign with it. Features that it refuses are found out first,
    /// and left out. It is held to the meaning and the buffer layout that DXC documents.
    pub fn new(name: &str, compile: impl Fn(&Shader) -> Result<Vec<u32>, String> + Send + Sync + 'static) -> Self {
        let target = InProcess { name: name.into(), compile: Box::new(compile) };
        Campaign { target, plan: Plan::new(Length::Cases(1_000), "findings") }
    }

    /// Tests this many cases. The result then depends on the seed and the compiler alone.
    pub fn cases(mut self, cases: u64) -> Self {
        self.plan.length = Length::Cases(cases);
        self
    }

    /// Fuzzes for this long instead, steering around the bugs that are met often.
    pub fn time(mut self, time: Duration) -> Self {
        self.plan.length = Length::Time(time);
        self
    }

    /// Chooses the cases.
    pub fn seed(mut self, seed: u64) -> Self {
        self.plan.seed = Some(seed);
        self
    }

    /// Uses this many threads, and at least one.
    pub fn jobs(mut self, jobs: usize) -> Self {
        self.plan.jobs = jobs.max(1);
        self
    }

    /// Stores findings in this folder, beside those that it already has.
    pub fn out(mut self, folder: impl Into<PathBuf>) -> Self {
        self.plan.out = folder.into();
        self
    }

    /// Runs the campaign, and gives the bugs that it met. It prints nothing.
    pub fn run(self) -> Result<Vec<Finding>, Error> {
        let thread =
            std::thread::Builder::new().stack_size(STACK_BYTES).spawn(|| self.run_here()).map_err(Error::new)?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }

    fn run_here(self) -> Result<Vec<Finding>, Error> {
        let target = ProbedTarget::new(self.target, &Settings::default()).map_err(Error::new)?;
        let targets = Targets { tested: vec![target], baseline: None };
        let summary = campaign::run(&self.plan, targets, &Config::default(), &AtomicBool::new(false), &mut drop);
        let summary = summary.map_err(Error::new)?;
        match summary.own_faults.first() {
            Some(fault) => Err(Error(format!("hlslsmith generated a faulty case, which is in `{}`", fault.dir))),
            None if summary.findings.is_empty() && summary.tested_nothing() => {
                Err(Error::new("every case was unsupported"))
            }
            None => Ok(summary.findings.into_iter().map(Finding).collect()),
        }
    }
}

/// One bug. It displays as a line with its verdict, signature and folder.
#[derive(Clone, Debug)]
pub struct Finding(Listed);

impl Finding {
    /// `crash`, `invalid`, `wrong-code` and so on.
    pub fn verdict(&self) -> &str {
        self.0.verdict.name()
    }

    /// What tells this bug from others.
    pub fn signature(&self) -> &str {
        &self.0.signature
    }

    /// The folder with its `case.hlsl` and `report.md`.
    pub fn dir(&self) -> &Path {
        Path::new(&self.0.dir)
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {} ({})", self.verdict(), self.signature(), self.0.dir)
    }
}

/// Why a campaign could not be run.
#[derive(Debug)]
pub struct Error(String);

impl Error {
    fn new(reason: impl fmt::Display) -> Error {
        Error(reason.to_string())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}
