//! Takes one case and one target to a verdict.

mod build;
mod examine;
mod hearing;
mod oracles;
mod panics;
mod patience;
mod refusal;
mod run;
mod subject;

use std::collections::HashSet;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use hlslsmith_hlsl::features::Feature;
pub(crate) use oracles::environment;
pub use oracles::{Validity, validate};
pub use run::{Ran, Runner, Values, run};
pub use subject::Subject;

use crate::config::{Config, Entry};
use crate::flags::Flags;
use crate::probe::Probes;
pub use crate::probe::{ProbeFinding, Support};
use crate::target::{Companion, Level, Target};
use crate::verdict::{Judgement, Verdict};
use build::Build;
pub(crate) use build::{hash, stamp};
use hearing::{Effort, Hearing};
use patience::Patience;

/// Why there is no verdict. None of these is the fault of a case or a finding against a target.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum JudgeError {
    /// A bad file, flag or configuration, a compiler that cannot be run, a full disk.
    #[error("{0}")]
    Failed(String),
    /// The compiler's files changed. The case was not judged; [`Judge::reopen`] gives a judge for the new build.
    #[error("`{0}` was rebuilt while it was being tested")]
    Rebuilt(String),
    /// [`interrupt`] was called.
    #[error("interrupted")]
    Interrupted,
}

/// Ends every compiler that this process is running, and makes all further runs of one fail. For a Ctrl-C handler.
pub fn interrupt() {
    crate::process::interrupt();
}

/// How cases are judged.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// The user's flags for the compiler, a word each.
    pub flags: Vec<String>,
    /// For one run of the compiler. `None` adapts to the target's usual speed.
    pub timeout: Option<Duration>,
    /// `spirv-val` sees the passing modules of an in-process target too. It always sees those of an outside one.
    pub validate_all: bool,
    /// Every module that passes is also run on a Vulkan driver.
    pub vulkan: bool,
    /// The compiler is started anew for each compile, even where a long-lived worker could stand in.
    pub without_workers: bool,
}

/// One build of one target with one set of flags. Share it between threads; each needs `limits::STACK_BYTES` of stack.
pub struct Judge {
    pub(crate) target: Arc<dyn Target>,
    settings: Settings,
    /// What `hlslsmith.toml` says of the target.
    pub(crate) entry: Entry,
    /// The target's own flags, the file's and the user's.
    pub(crate) flags: Flags,
    pub(crate) build: Build,
    pub(crate) probes: Probes,
    levels: Vec<Level>,
    patience: Patience,
    version: OnceLock<String>,
    /// The failures of workers that the compiler's own command has shown too.
    confirmed: Mutex<HashSet<(Verdict, String)>>,
    /// The time that the quickest run under a debugger took.
    debugger_time: Mutex<Duration>,
}

impl Judge {
    /// The target that `--target` names: a kind, `KIND=PATH`, or a name in `config`.
    pub fn open(spec: &str, config: &Config, settings: &Settings) -> Result<Judge, JudgeError> {
        let (target, entry) = config.target(spec).map_err(JudgeError::Failed)?;
        Judge::configured(target, entry, settings)
    }

    pub fn new(target: impl Target + 'static, settings: &Settings) -> Result<Judge, JudgeError> {
        Judge::configured(Arc::new(target), Entry::default(), settings)
    }

    /// A judge of the same target as it is now, after [`JudgeError::Rebuilt`]. Waits until its files stop changing.
    pub fn reopen(&self) -> Result<Judge, JudgeError> {
        Build::await_quiet(&*self.target)?;
        Judge::configured(self.target.clone(), self.entry.clone(), &self.settings)
    }

    fn configured(target: Arc<dyn Target>, entry: Entry, settings: &Settings) -> Result<Judge, JudgeError> {
        let failed = |message| JudgeError::Failed(format!("{}: {message}", target.name()));
        let (dialect, words) = (target.dialect(), [&entry.flags[..], &settings.flags].concat());
        let mut flags = Flags::default();
        flags.add_users(&target.own_flags(), dialect).map_err(failed)?;
        flags.passed.clear();
        flags.add_users(&words, dialect).map_err(failed)?;
        (dialect.adapt)(&mut flags.options.clone()).map_err(|flag| failed(format!("it has nothing like `{flag}`")))?;
        if dialect.is_complete {
            flags.refuse_unknown().map_err(failed)?;
        }
        Ok(Judge {
            build: Build::of(&*target, &words),
            levels: entry.levels.clone().unwrap_or_else(|| target.levels()),
            patience: Patience::new(settings.timeout.or(entry.timeout)),
            settings: settings.clone(),
            probes: Probes::default(),
            version: OnceLock::new(),
            confirmed: Mutex::default(),
            debugger_time: Mutex::default(),
            target,
            entry,
            flags,
        })
    }

    /// As the user gave it: `dxc=/opt/dxc`.
    pub fn name(&self) -> &str {
        self.target.name()
    }

    /// `dxc`.
    pub fn kind(&self) -> &str {
        self.target.kind()
    }

    /// One line, as the compiler prints it; empty if it prints none.
    pub fn version(&self) -> &str {
        self.version.get_or_init(|| self.target.version())
    }

    /// A short hash of the binary, its libraries and its flags, as they are on this machine.
    pub fn build(&self) -> &str {
        &self.build.id
    }

    /// The optimisation levels that each case is judged at, lowest first.
    pub(crate) fn levels(&self) -> &[Level] {
        &self.levels
    }

    /// The compiler's program, unless it is in this process.
    pub fn program(&self) -> Option<&std::path::Path> {
        self.build.program()
    }

    /// What the user should hear before a run: that a flag rules out comparing values, that `spirv-val` is missing.
    pub fn warnings(&self) -> Vec<String> {
        let flag = self.flags.unmodelled.as_ref().map(|flag| {
            format!("the reference cannot follow `{flag}`, so only crashes and invalid modules will be found")
        });
        let validator = (self.program().is_some() && oracles::spirv_val().is_none())
            .then(|| "no recent spirv-val was found to confirm findings; `hlslsmith setup` installs one".to_owned());
        flag.into_iter().chain(validator).collect()
    }

    /// Probes every feature, in parallel, unless this build's results are cached.
    pub fn support(&self) -> Result<&Support, JudgeError> {
        self.probes.support(self)
    }

    /// The text of the probe for `feature`: of several, one that this target declines if there is any.
    pub fn probe(&self, feature: Feature) -> Option<String> {
        self.probes.text(feature)
    }

    /// The verdict, at the least cost. For campaigns.
    pub fn judge(&self, subject: &Subject) -> Result<Judgement, JudgeError> {
        Hearing::open(self, subject).map_or_else(|early| Ok(*early), |hearing| hearing.verdict())
    }

    /// The verdict as far as is needed to tell, by [`Judgement::same_bug`], whether `subject` shows what [`Self::judge`]
    /// gave as `known`. The compiler runs once, at the level that failed. For a reducer's predicate.
    pub fn judge_again(&self, subject: &Subject, known: &Judgement) -> Result<Judgement, JudgeError> {
        Hearing::open(self, subject).map_or_else(|early| Ok(*early), |hearing| hearing.verdict_like(known))
    }

    /// Whether `subject` crashes at `level`, and with what words. Spares the debugger, and so gives no frames of its own.
    pub(crate) fn glance(&self, subject: &Subject, level: Level) -> Result<Judgement, JudgeError> {
        Hearing::open(self, subject)
            .map_or_else(|early| Ok(*early), |hearing| hearing.at_levels(&[level], Effort::Glance))
    }

    /// The file that the command for `subject` needs beside it.
    pub(crate) fn companion(&self, subject: &Subject) -> Option<Companion> {
        self.target.companion(&Hearing::open(self, subject).ok()?.job(self.levels[0]))
    }

    /// How long a run of the compiler takes, once that is known.
    pub(crate) fn usual_time(&self) -> Option<Duration> {
        self.patience.usual()
    }

    /// The verdict, and for a finding all that can be found out: whether it repeats, the blame, a driver's confirmation
    /// and the final signature. Costs many runs. For `check`, and for a finding once it is reduced.
    pub fn examine(&self, subject: &Subject) -> Result<Judgement, JudgeError> {
        Hearing::open(self, subject).map_or_else(|early| Ok(*early), |hearing| hearing.examine())
    }

    /// As [`Self::judge`], but no refusal is excused by a probe.
    pub(crate) fn judge_probe(&self, text: &str) -> Result<Judgement, JudgeError> {
        let subject = Subject::new("probe.hlsl", text);
        Hearing::open(self, &subject).map_or_else(|early| Ok(*early), |hearing| hearing.into_probe().verdict())
    }
}
