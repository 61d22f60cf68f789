//! Takes one test case on one target to an evaluation: its optimisation levels, second tries and blame.
//!
//! It runs no probe. What a target is known to lack comes in as [`Capabilities`].

mod assess;
mod build;
mod builds;
mod capabilities;
mod examine;
mod panics;
mod prepared;
mod refusal;
mod run;
mod timeout;
mod values;

use std::collections::HashSet;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use build::Build;
pub(crate) use capabilities::Capabilities;
use hlslsmith_hlsl::layout::LayoutRules;
use hlslsmith_hlsl::options::Options;
pub(crate) use prepared::{Effort, PreparedCase, Product};
pub use run::{Ran, Runner, Values, run};
use timeout::AdaptiveTimeout;

use crate::config::{Config, Entry};
use crate::model::{Artifact, Error, Failure, Invalidity, Level, SHADER, Verdict};
use crate::oracle::{self, TestCase};
use crate::system::{debugger, lock, process};
use crate::target::dialect::Dialect;
use crate::target::flags::{self, Flags};
use crate::target::{Companion, Descriptor, Job, Target};

/// How cases are evaluated.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// The user's flags for the compiler.
    pub flags: Vec<String>,
    /// For one run of the compiler. `None` adapts to the target's usual speed.
    pub timeout: Option<Duration>,
    /// `spirv-val` sees the passing modules of an in-process target too. It always sees those of an outside one.
    pub validate_all: bool,
    /// Every module that passes is also run on a Vulkan driver.
    pub vulkan: bool,
    /// The compiler is started anew for each case, even where a long-lived worker could stand in.
    pub without_workers: bool,
    /// An evaluation has the edges that an instrumented compiler reached.
    pub counts_edges: bool,
}

/// One build of one target with one set of flags. Share it between threads; each needs `limits::STACK_BYTES` of stack.
pub struct Evaluator {
    target: Arc<dyn Target>,
    settings: Settings,
    /// What `hlslsmith.toml` says of the target.
    pub(crate) entry: Entry,
    /// The target's own flags, the file's and the user's.
    pub(crate) flags: Flags,
    pub(crate) build: Build,
    levels: Vec<Level>,
    timeout: AdaptiveTimeout,
    version: OnceLock<String>,
    has_former_layout: OnceLock<bool>,
    /// The failures of workers that the compiler's own command has shown too.
    confirmed: Mutex<HashSet<Failure>>,
    /// The time that the quickest run under a debugger took.
    debugger_time: Mutex<Duration>,
}

impl Evaluator {
    /// The target that `--target` names: a kind, `KIND=PATH`, or a name in `config`.
    pub fn open(spec: &str, config: &Config, settings: &Settings) -> Result<Evaluator, Error> {
        let (target, entry) = config.target(spec).map_err(Error::Failed)?;
        Evaluator::configured(target, entry, settings)
    }

    pub fn new(target: impl Target + 'static, settings: &Settings) -> Result<Evaluator, Error> {
        Evaluator::configured(Arc::new(target), Entry::default(), settings)
    }

    /// The same target as it is now, after [`Error::Rebuilt`]. Waits until its files stop changing.
    pub(crate) fn reopen(&self) -> Result<Evaluator, Error> {
        Build::await_quiet(&*self.target)?;
        Evaluator::configured(self.target.clone(), self.entry.clone(), &self.settings)
    }

    fn configured(target: Arc<dyn Target>, entry: Entry, settings: &Settings) -> Result<Evaluator, Error> {
        let failed = |message| Error::Failed(format!("{}: {message}", target.name()));
        let (descriptor, words) = (target.descriptor(), [&entry.flags[..], &settings.flags].concat());
        let mut flags = Flags::of_command(target.own_arguments(), descriptor);
        flags.add_users(&words, descriptor).map_err(failed)?;
        (descriptor.dialect.adapt)(&mut flags.options.clone())
            .map_err(|flag| failed(format!("it has nothing like `{flag}`")))?;
        Ok(Evaluator {
            build: Build::of(&*target, &words),
            levels: entry.levels.clone().unwrap_or_else(|| target.levels()),
            timeout: AdaptiveTimeout::new(settings.timeout.or(entry.timeout)),
            settings: settings.clone(),
            version: OnceLock::new(),
            has_former_layout: OnceLock::new(),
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

    /// The compiler that it is a build of, such as `dxc`; for one that we know nothing of, its name.
    pub fn kind(&self) -> &str {
        if self.descriptor().is_known() { self.descriptor().name } else { self.name() }
    }

    pub(crate) fn descriptor(&self) -> &'static Descriptor {
        self.target.descriptor()
    }

    pub(crate) fn dialect(&self) -> &'static Dialect {
        &self.descriptor().dialect
    }

    /// One line, as the compiler prints it; empty if it prints none.
    pub fn version(&self) -> &str {
        self.version.get_or_init(|| match self.target.executable() {
            Some(executable) => executable.version(),
            None if self.dialect().is_complete => concat!("hlslsmith ", env!("CARGO_PKG_VERSION")).into(),
            None => String::new(),
        })
    }

    /// A short hash of the binary, its libraries and its flags, as they are on this machine.
    pub fn build(&self) -> &str {
        &self.build.id
    }

    /// The optimisation levels that each case is compiled at, lowest first.
    pub(crate) fn levels(&self) -> &[Level] {
        &self.levels
    }

    /// The compiler's program, unless it is in this process.
    pub fn program(&self) -> Option<&Path> {
        self.target.executable().map(|executable| executable.path.as_path())
    }

    /// What the user should hear before a run: that a flag is left out or rules out comparing values, that `spirv-val`
    /// is missing.
    pub fn warnings(&self) -> Vec<String> {
        let outputs = flags::outputs_in(&[&self.entry.flags[..], &self.settings.flags].concat(), self.descriptor());
        let outputs = outputs.into_iter().map(|flag| format!("`{flag}` names a file to write, and is left out"));
        let unmodelled = self.flags.unmodelled.as_ref().map(|flag| {
            format!("the reference cannot follow `{flag}`, so only crashes and invalid modules will be found")
        });
        let validator = (self.program().is_some()
            && self.descriptor().artifact == Artifact::SpirV
            && oracle::spirv_val().is_none())
        .then(|| "no recent spirv-val was found to confirm findings; `hlslsmith setup` installs one".to_owned());
        outputs.chain(unmodelled).chain(validator).collect()
    }

    /// For a target that shows no edges.
    pub fn why_no_edges(&self) -> String {
        let name = self.name();
        match self.program() {
            None => format!(
                "`{name}` is part of this program, and has no coverage to read; `cargo fuzz run differential` follows its edges"
            ),
            Some(_) if !debugger::can_trace() => format!(
                "the coverage of `{name}` cannot be read here: that takes x86-64 Linux, and the right to trace a child"
            ),
            Some(_) => format!(
                "`{name}` is not instrumented: compile and link it with Clang's `-fsanitize-coverage=inline-8bit-counters`, and link its shared libraries without `-z defs`"
            ),
        }
    }

    /// As the user gave them.
    pub(crate) fn user_flags(&self) -> &[String] {
        &self.settings.flags
    }

    /// Whether the user has given `-T`.
    pub fn has_profile(&self) -> bool {
        self.flags.profile.is_some()
    }

    /// What a case with no `flags` line means to this target.
    pub fn options(&self) -> Options {
        let mut options = self.flags.options.clone();
        // A flag that the target has no match for was refused when it was opened.
        let _ = (self.dialect().adapt)(&mut options);
        Options { layout: self.layout_for(options.layout), ..options }
    }

    /// The rules that this build follows when it is asked for `layout`.
    fn layout_for(&self, layout: LayoutRules) -> LayoutRules {
        let Some(former) = self.dialect().former_layout.filter(|former| former.now == layout) else { return layout };
        let has_it = self.has_former_layout.get_or_init(|| {
            let case = TestCase::new(SHADER, former.case);
            let passes = |layout| {
                let evaluation = PreparedCase::with_layout(self, &case, |_| layout).map(|prepared| prepared.evaluate());
                matches!(evaluation, Ok(Ok(evaluation)) if evaluation.verdict() == Verdict::Pass)
            };
            (former.may_be_older)(self.version()) && !passes(former.now) && passes(former.then)
        });
        if *has_it { former.then } else { layout }
    }

    /// The file that the command for `case` needs beside it, and that serves for the text of a `neighbour` too.
    pub(crate) fn companion(&self, case: &TestCase, neighbour: &str) -> Option<Companion> {
        let prepared = PreparedCase::new(self, case).ok()?;
        let job = prepared.job(self.levels[0]);
        self.target.companion(&Job { source: &[job.source, neighbour].concat(), ..job })
    }

    /// The level that a user gets who names none, unless one was named for this run.
    pub(crate) fn default_level(&self) -> Option<Level> {
        self.levels.last().copied().filter(|_| self.flags.level.is_none())
    }

    /// Whether [`Effort::Quick`] finds `failure` as the compiler's own command would, and at less cost.
    pub(crate) fn has_short_cut_to(&self, failure: &Failure) -> bool {
        matches!(failure, Failure::Crash(_) | Failure::Invalid(Invalidity::Breach(_)))
            && lock(&self.confirmed).contains(failure)
    }

    /// How long a run of the compiler takes, once that is known.
    pub(crate) fn usual_time(&self) -> Option<Duration> {
        self.timeout.usual()
    }

    /// Fails if what a run of the compiler just gave cannot be trusted.
    fn is_undisturbed(&self) -> Result<(), Error> {
        if self.program().is_some() && process::is_interrupted() {
            Err(Error::Interrupted)
        } else if self.build.has_changed() {
            Err(Error::Rebuilt(self.name().into()))
        } else {
            Ok(())
        }
    }
}
