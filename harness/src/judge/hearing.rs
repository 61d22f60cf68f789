//! One case before one target: prepares it for the dialect, compiles it at each level, and ranks what happened.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use hlslsmith_compiler::Levels;
use hlslsmith_hlsl::case::Header;
use hlslsmith_hlsl::options::{Options, Stage};

use super::subject::Meaning;
use super::{Judge, JudgeError, Subject, panics};
use crate::flags::Flags;
use crate::process::{self, Limits};
use crate::signature::{self, Crash};
use crate::target::{Compilation, Ending, Job, Level};
use crate::verdict::{Judgement, Verdict};

/// A debugger that takes longer than this is kept for the final look at a reduced case.
const QUICK_DEBUGGER: Duration = Duration::from_secs(8);
const DEBUGGER_TIME: Duration = Duration::from_secs(120);

pub(super) struct Hearing<'a> {
    pub judge: &'a Judge,
    pub subject: &'a Subject,
    pub header: &'a Header,
    /// The judge's and the header's, with options as the target will take them.
    pub flags: Flags,
    pub meaning: Arc<Meaning>,
    profile: String,
    rewritten: Option<String>,
    levels: Mutex<Levels>,
    pub is_probe: bool,
}

/// How much trouble is taken over one compilation.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Effort {
    /// Enough to recognise a failure with this verdict.
    Like(Verdict),
    /// Enough to see a crash and what it prints, with no debugger.
    Glance,
    Usual,
    /// Only the compiler's own command will do, and a debugger may take its time.
    Full,
}

impl<'a> Hearing<'a> {
    /// Fails with the verdict where that is settled before any compiler runs.
    pub fn open(judge: &'a Judge, subject: &'a Subject) -> Result<Self, Box<Judgement>> {
        let (header, dialect) = (subject.header.as_ref().map_err(Clone::clone)?, judge.target.dialect());
        let mut flags = judge.flags.clone();
        let unmatched = flags.add_headers(&header.flags, dialect).err();
        let stage = header.stage.or_else(|| guessed_stage(subject.text()).filter(|_| flags.profile.is_none()));
        flags.options.stage = stage.unwrap_or(flags.options.stage);
        let plain = flags.options.clone();
        let unmatched = unmatched.or((dialect.adapt)(&mut flags.options).err().map(String::from));
        let meaning = subject.meaning(header, if unmatched.is_some() { &plain } else { &flags.options });
        let features = meaning.features();
        let with_features = |judgement| Box::new(Judgement { features, ..judgement });
        if let Some(judgement) = unfit(subject, header, &meaning, &plain).filter(|_| flags.unmodelled.is_none()) {
            return Err(with_features(judgement));
        } else if let Some(flag) = unmatched {
            return Err(with_features(Judgement::declined(
                &flag,
                format!("{} has nothing like `{flag}`", judge.kind()),
            )));
        } else if let Some(judgement) = other_dialect(judge, &meaning) {
            return Err(with_features(judgement));
        }
        let profile = match &flags.profile {
            Some(profile) if stage.is_none() => profile.clone(),
            profile => {
                format!("{}{}", flags.options.stage.prefix(), profile.as_deref().and_then(model).unwrap_or("_6_6"))
            }
        };
        let program = meaning.case().map(|case| &case.program);
        let rewritten = (dialect.rewrite)(&subject.name, subject.text(), &flags.options, program);
        Ok(Hearing {
            judge,
            subject,
            header,
            flags,
            meaning,
            profile,
            rewritten,
            levels: Mutex::default(),
            is_probe: false,
        })
    }

    pub fn into_probe(self) -> Self {
        Hearing { is_probe: true, ..self }
    }

    pub fn job(&self, level: Level) -> Job<'_> {
        let source = self.rewritten.as_deref().unwrap_or(self.subject.text());
        Job {
            source,
            folder: self.subject.folder.as_deref(),
            options: &self.flags.options,
            profile: &self.profile,
            flags: &self.flags.passed,
            level,
            timeout: self.judge.patience.limit(source),
            memory: self.judge.entry.memory.unwrap_or(Limits::MEMORY),
            program: self.meaning.case().map(|case| &case.program),
            levels: &self.levels,
            debug: false,
            switch: None,
            allows_worker: false,
        }
    }

    pub fn verdict(&self) -> Result<Judgement, JudgeError> {
        let levels = self.flags.level.as_ref().map_or(&self.judge.levels[..], std::slice::from_ref);
        let first = self.at_levels(levels, Effort::Usual)?;
        if first.is_from_worker && first.verdict.is_finding() { self.by_own_command(first) } else { Ok(first) }
    }

    /// A worker's word makes no finding, so the compiler's own command is asked the first time that each is met. That run
    /// is not counted, or the count would depend on the order of the cases.
    fn by_own_command(&self, first: Judgement) -> Result<Judgement, JudgeError> {
        let confirmed = || self.judge.confirmed.lock().unwrap_or_else(|poison| poison.into_inner());
        let key = (first.verdict, first.signature.clone());
        let Some(level) = first.level.filter(|_| !confirmed().contains(&key)) else { return Ok(first) };
        let again = self.at_levels(&[level], Effort::Full)?;
        confirmed().extend(again.same_bug(&first).then_some(key));
        Ok(Judgement { compiles: first.compiles, ..again })
    }

    pub fn verdict_like(&self, known: &Judgement) -> Result<Judgement, JudgeError> {
        known.level.map_or_else(|| self.verdict(), |level| self.at_levels(&[level], Effort::Like(known.verdict)))
    }

    pub fn at_levels(&self, levels: &[Level], effort: Effort) -> Result<Judgement, JudgeError> {
        let (mut worst, mut compiles, mut last_module) = (None::<Judgement>, 0, None);
        for &level in levels {
            let (compilation, runs) = self.compile(level, effort)?;
            compiles += runs;
            // Nothing outranks a crash, and a refusal comes before any optimisation.
            let is_last = !matches!(compilation.ending, Ending::Module(_) | Ending::SelfInvalid(_));
            let module = if let Ending::Module(bytes) = &compilation.ending { Some(super::hash(bytes)) } else { None };
            if module.is_none() || module != last_module {
                let judgement = self.assess(compilation, level, effort)?;
                let rank = |judgement: &Judgement| (judgement.verdict.precedence(), judgement.signature.is_empty());
                worst = worst.filter(|worst| rank(worst) <= rank(&judgement)).or(Some(judgement));
            }
            last_module = module;
            if is_last {
                break;
            }
        }
        let judgement = worst.ok_or_else(|| JudgeError::Failed("the target has no optimisation level".into()))?;
        Ok(Judgement { compiles, ..judgement })
    }

    /// Runs the compiler, and again where a time-out or a kill may be the machine's doing. Also counts the runs.
    fn compile(&self, level: Level, effort: Effort) -> Result<(Compilation, u32), JudgeError> {
        let job = self.job(level);
        let allows_worker = !self.judge.settings.without_workers
            && !matches!(effort, Effort::Full | Effort::Glance | Effort::Like(Verdict::Crash | Verdict::Hang));
        let first = self.run(&Job { allows_worker, ..job })?;
        match &first.ending {
            Ending::TimedOut if matches!(effort, Effort::Usual | Effort::Full) => {
                Ok((self.run(&Job { timeout: self.judge.patience.longer(job.timeout), ..job })?, 2))
            }
            Ending::Crashed(cause) if cause == "SIGKILL" || cause == "SIGTERM" => Ok((self.run(&job)?, 2)),
            _ => Ok((first, 1)),
        }
    }

    pub fn run(&self, job: &Job<'_>) -> Result<Compilation, JudgeError> {
        let start = Instant::now();
        let compilation = panics::guarded(|| self.judge.target.compile(job));
        if matches!(compilation.ending, Ending::Module(_)) {
            self.judge.patience.record(start.elapsed());
        }
        self.judge.is_undisturbed()?;
        match compilation.ending {
            Ending::NotRun(reason) => Err(JudgeError::Failed(reason)),
            _ => Ok(compilation),
        }
    }

    /// What one compilation says of the target, with the evidence.
    pub fn assess(&self, compilation: Compilation, level: Level, effort: Effort) -> Result<Judgement, JudgeError> {
        let Compilation { ending, output, command, is_from_worker } = compilation;
        let wants_crash = matches!(effort, Effort::Glance | Effort::Like(Verdict::Crash | Verdict::Hang));
        let hang = |signature, detail: &str| Judgement {
            provisional: true,
            ..Judgement::new(Verdict::Hang, signature, detail)
        };
        let mut judgement = match ending {
            Ending::Crashed(cause) => self.crash(&cause, &output, level, effort)?,
            Ending::TimedOut => hang("time-out", "the compiler did not end, even with a longer limit"),
            Ending::Flooded => hang("endless output", "the compiler printed without end"),
            _ if wants_crash => Judgement::default(),
            Ending::NotRun(reason) => return Err(JudgeError::Failed(reason)),
            Ending::Lacks(what) => self.lack(&what),
            Ending::Refused => self.refusal(&output, false)?,
            Ending::SelfInvalid(_) if self.expects_error() => self.refusal(&output, true)?,
            Ending::SelfInvalid(module) => self.self_invalid(module, &output)?,
            Ending::Module(module) => self.module(module)?,
        };
        judgement.features = self.meaning.features();
        judgement.level = Some(level);
        if judgement.verdict != Verdict::Pass || !judgement.signature.is_empty() {
            judgement.rewritten.clone_from(&self.rewritten);
            judgement.notes.extend(self.judge.target.notes());
        }
        Ok(Judgement {
            command,
            is_from_worker,
            output: if judgement.output.is_empty() { output } else { judgement.output },
            ..judgement
        })
    }

    fn crash(&self, cause: &str, output: &str, level: Level, effort: Effort) -> Result<Judgement, JudgeError> {
        let mut frames = signature::frames(output);
        let mut crash = Crash::read(cause, output, &frames, self.subject.text());
        if crash.wants_frames && matches!(effort, Effort::Like(Verdict::Crash) | Effort::Usual | Effort::Full) {
            frames = self.backtrace(level, effort)?;
            crash = Crash::read(cause, output, &frames, self.subject.text());
        }
        frames.truncate(12);
        let detail = if crash.signature.starts_with(cause) || cause.starts_with("exit") {
            crash.signature.clone()
        } else {
            format!("{cause}: {}", crash.signature)
        };
        let mut judgement = Judgement::new(Verdict::Crash, crash.signature, detail);
        judgement.blame.pass = crash.pass;
        Ok(Judgement { provisional: crash.is_vague, family: crash.family, frames, ..judgement })
    }

    fn backtrace(&self, level: Level, effort: Effort) -> Result<Vec<String>, JudgeError> {
        let time = || self.judge.debugger_time.lock().unwrap_or_else(|poison| poison.into_inner());
        let is_affordable = effort == Effort::Full || *time() < QUICK_DEBUGGER;
        if self.judge.program().is_none() || !is_affordable {
            return Ok(Vec::new());
        }
        let (job, start) = (self.job(level), Instant::now());
        let run =
            self.judge.target.compile(&Job { debug: true, timeout: DEBUGGER_TIME, memory: job.memory * 4, ..job });
        let mut quickest = time();
        *quickest = if quickest.is_zero() { start.elapsed() } else { start.elapsed().min(*quickest) };
        self.judge.is_undisturbed()?;
        Ok(signature::frames(&run.output))
    }
}

impl Judge {
    /// Fails if what a run of the compiler just gave cannot be trusted.
    pub(super) fn is_undisturbed(&self) -> Result<(), JudgeError> {
        if self.program().is_some() && process::is_interrupted() {
            Err(JudgeError::Interrupted)
        } else if self.build.has_changed() {
            Err(JudgeError::Rebuilt(self.name().into()))
        } else {
            Ok(())
        }
    }
}

/// `_6_6` in `cs_6_6`.
fn model(profile: &str) -> Option<&str> {
    profile.find('_').map(|at| &profile[at..])
}

/// For a shader with no `stage` line that cannot be a compute shader.
fn guessed_stage(text: &str) -> Option<Stage> {
    let lower = (!text.contains("numthreads")).then(|| text.to_ascii_lowercase())?;
    let has = |word| lower.contains(word);
    if has("numthreads") {
        None
    } else if has("sv_target") || has("sv_depth") {
        Some(Stage::Pixel)
    } else {
        has("sv_position").then_some(Stage::Vertex)
    }
}

/// The verdict on a case that is unfit under the target's options. If it is fit under the `plain` ones, then it leans on
/// a layout or on literals that the target defines otherwise.
fn unfit(subject: &Subject, header: &Header, meaning: &Meaning, plain: &Options) -> Option<Judgement> {
    let Meaning::Unfit(judgement) = meaning else { return None };
    Some(match &*subject.meaning(header, plain) {
        Meaning::Unfit(judgement) => judgement.clone(),
        _ => Judgement::declined(
            "layout or literals",
            format!(
                "the case relies on DXC's buffer layout or literal types; with this target's, {}",
                judgement.detail
            ),
        ),
    })
}

fn other_dialect(judge: &Judge, meaning: &Meaning) -> Option<Judgement> {
    let (dialect, features) = (judge.target.dialect(), meaning.features());
    let disabled =
        features.intersection(judge.entry.disable).iter().next().map(|one| (one, "hlslsmith.toml disables it"));
    if let Some((feature, reason)) = dialect.rules_out(features).or(disabled) {
        return Some(Judgement::declined(feature.name(), format!("{feature} ({}): {reason}", feature.summary())));
    }
    let Meaning::Defined(case, outcome) = meaning else { return None };
    let (kind, span) = outcome.avoided.iter().find(|(kind, _)| dialect.undefined.contains(kind))?;
    let line = case.sources.location(*span).map(|place| format!(" (line {})", place.line)).unwrap_or_default();
    Some(Judgement::declined(kind.name(), format!("{} does not define {}{line}", judge.kind(), kind.name())))
}
