//! One test case made ready for one target, and its compilation at each level.

use std::sync::{Arc, Mutex};
use std::time::Instant;

use hlslsmith_compiler::Levels;
use hlslsmith_hlsl::case::Header;
use hlslsmith_hlsl::layout::LayoutRules;
use hlslsmith_hlsl::options::Stage;

use super::{Evaluator, panics};
use crate::model::{
    Edges, Error, Evaluation, Excuse, Failure, Form, Hang, Invalidity, Level, Outcome, Termination, Verdict,
};
use crate::oracle::{End, Expectation, TestCase};
use crate::system::process::Limits;
use crate::system::{hash, lock};
use crate::target::flags::Flags;
use crate::target::{self, Compilation, DecodedIncludes, Ending, Job};

pub(crate) struct PreparedCase<'a> {
    pub(super) evaluator: &'a Evaluator,
    pub(super) case: &'a TestCase,
    pub header: &'a Header,
    /// The evaluator's and the header's, with options as the target will take them.
    pub(super) flags: Flags,
    pub(super) expectation: Arc<Expectation>,
    /// How the case leans on something that the target defines otherwise.
    pub(super) other_dialect: Option<OtherDialect>,
    profile: String,
    pub(super) rewritten: Option<String>,
    includes: Result<Option<DecodedIncludes>, Error>,
    levels: Mutex<Levels>,
    /// No driver is asked about a probe.
    pub is_probe: bool,
}

pub(crate) struct Product {
    /// The shader in the target's dialect.
    pub source: String,
    pub module: Option<Vec<u8>>,
}

pub(super) struct OtherDialect {
    pub reason: String,
    pub detail: String,
}

/// How much trouble is taken over one compilation.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Effort {
    /// Enough to recognise a failure with this verdict.
    Like(Verdict),
    /// The same by the short cuts, which have shown the failure before: a worker even for a crash, and no validator but ours.
    Quick(Verdict),
    /// Enough to see a crash and what it prints, with no debugger.
    Glance,
    Usual,
    /// Only the compiler's own command will do, and a debugger may take its time.
    Full,
}

impl<'a> PreparedCase<'a> {
    /// Fails with the evaluation where no compiler can be asked.
    pub fn new(evaluator: &'a Evaluator, case: &'a TestCase) -> Result<Self, Box<Evaluation>> {
        Self::with_layout(evaluator, case, |layout| evaluator.layout_for(layout))
    }

    /// `rules` gives the layout rules that the target follows when it is asked for some.
    pub(super) fn with_layout(
        evaluator: &'a Evaluator,
        case: &'a TestCase,
        rules: impl Fn(LayoutRules) -> LayoutRules,
    ) -> Result<Self, Box<Evaluation>> {
        let (header, dialect) = (case.header.as_ref().map_err(Clone::clone)?, evaluator.dialect());
        let mut flags = evaluator.flags.clone();
        let unmatched = flags.add_headers(&header.flags, evaluator.descriptor()).err();
        let stage = header.stage.or_else(|| guessed_stage(case.text()).filter(|_| flags.profile.is_none()));
        flags.options.stage = stage.unwrap_or(flags.options.stage);
        let plain = flags.options.clone();
        let unmatched = unmatched.or((dialect.adapt)(&mut flags.options).err().map(String::from));
        if !case.is_unread {
            flags.options.layout = rules(flags.options.layout);
        }
        let mut expectation = case.expectation(header, if unmatched.is_some() { &plain } else { &flags.options });

        let mut other_dialect = OtherDialect::in_features(evaluator, &expectation);
        if let Some(fault) = expectation.fault().filter(|_| flags.unmodelled.is_none()) {
            let as_written = case.expectation(header, &plain);
            match (&*as_written, as_written.fault()) {
                (Expectation::Unfit(evaluation), _) => return Err(Box::new(evaluation.clone())),
                (_, Some(_)) => {}
                (_, None) => other_dialect = Some(OtherDialect::in_layout_or_literals(fault)),
            }
            expectation = as_written;
        }
        let features = expectation.features();
        let declined = |reason: String, detail| {
            let excused =
                || Evaluation { features, ..Evaluation::new(Outcome::excused(Excuse::Dialect, reason), detail) };
            Box::new(expectation.fault().cloned().unwrap_or_else(excused))
        };
        if let Some(flag) = unmatched {
            return Err(declined(flag.clone(), format!("{} has nothing like `{flag}`", evaluator.kind())));
        } else if let Some(feature) = features.intersection(evaluator.entry.disable).iter().next() {
            return Err(declined(
                feature.name().into(),
                format!("{feature} ({}): hlslsmith.toml disables it", feature.summary()),
            ));
        }

        let profile = match &flags.profile {
            Some(profile) if stage.is_none() => profile.clone(),
            profile => {
                format!("{}{}", flags.options.stage.prefix(), profile.as_deref().and_then(model).unwrap_or("_6_6"))
            }
        };
        let program = expectation.case().map(|case| &case.program);
        let rewritten =
            (!case.is_unread).then(|| (dialect.rewrite)(case.name(), case.text(), &flags.options, program)).flatten();
        let has_files = evaluator.program().is_some() && !case.is_unread;
        let files = if has_files { target::files_of(case.name(), case.text(), &flags.options) } else { Vec::new() };
        let includes = DecodedIncludes::of(&files).map_err(|error| Error::io("cannot write a temporary file", error));
        let (levels, is_probe) = Default::default();
        Ok(PreparedCase {
            evaluator,
            case,
            header,
            flags,
            expectation,
            other_dialect,
            profile,
            rewritten,
            includes,
            levels,
            is_probe,
        })
    }

    pub(super) fn job(&self, level: Level) -> Job<'_> {
        let source = self.rewritten.as_deref().unwrap_or(self.case.text());
        Job {
            source,
            folder: self.case.folder.as_deref(),
            options: &self.flags.options,
            profile: &self.profile,
            flags: &self.flags.passed,
            level,
            timeout: self.evaluator.timeout.limit(source),
            memory: self.evaluator.entry.memory.unwrap_or(Limits::MEMORY),
            program: self.expectation.case().map(|case| &case.program),
            sources: self.expectation.case().map(|case| &case.sources),
            includes: self.includes.as_ref().ok().and_then(Option::as_ref),
            levels: &self.levels,
            debug: false,
            switch: None,
            allows_worker: false,
            skips_validator: false,
            counts_edges: false,
        }
    }

    pub(super) fn levels(&self) -> &[Level] {
        self.flags.level.as_ref().map_or(self.evaluator.levels(), std::slice::from_ref)
    }

    /// At every level, and at the least cost.
    pub fn evaluate(&self) -> Result<Evaluation, Error> {
        let first = self.sample()?;
        // A worker's word makes no finding, so the compiler's own command is asked the first time that each is met.
        let is_new = |failure: &&Failure| first.is_from_worker && !lock(&self.evaluator.confirmed).contains(failure);
        let (Some(failure), Some(level)) = (first.failure().filter(is_new), first.level) else { return Ok(first) };
        let again = self.at_levels(&[level], Effort::Full)?;
        lock(&self.evaluator.confirmed).extend(again.failure().filter(|again| *again == failure).cloned());
        // That run is not counted, or the count would depend on the order of the cases.
        Ok(Evaluation {
            compiles: first.compiles,
            has_valid_module: first.has_valid_module,
            edges: first.edges,
            ..again
        })
    }

    /// What the target makes of it at `level`, whatever the verdict.
    pub fn product(&self, level: Level) -> Result<Product, Error> {
        let ending = self.run(&Job { allows_worker: true, ..self.job(level) })?.ending;
        let module = if let Ending::Module(module) = ending { Some(module) } else { None };
        Ok(Product { source: self.job(level).source.into(), module })
    }

    /// A failure is the same as if the case were not sampled.
    fn sample(&self) -> Result<Evaluation, Error> {
        let (level, is_lowest) = match (self.case.sampled, self.levels()) {
            (Some(End::Lowest), &[lowest, _, ..]) => (lowest, true),
            (Some(End::Highest), &[_, .., highest]) => (highest, false),
            (_, all) => return self.at_levels(all, Effort::Usual),
        };
        let one = self.at_levels(&[level], Effort::Usual)?;
        let is_last = is_lowest && matches!(one.verdict(), Verdict::Crash | Verdict::Hang | Verdict::RejectsValid);
        if one.failure().is_none() || is_last {
            return Ok(one);
        }
        let all = self.at_levels(self.levels(), Effort::Usual)?;
        Ok(Evaluation { compiles: one.compiles + all.compiles, ..all })
    }

    /// The worst of the evaluations at `levels`.
    pub fn at_levels(&self, levels: &[Level], effort: Effort) -> Result<Evaluation, Error> {
        let rank = |evaluation: &Evaluation| {
            (
                evaluation.verdict().precedence(),
                evaluation.suspected_failure().is_none(),
                evaluation.outcome == Outcome::Pass,
            )
        };
        let (mut worst, mut compiles, mut last_module, mut has_valid_module) = (None::<Evaluation>, 0, None, false);
        let (mut edges, counts_edges) =
            (Edges::default(), self.evaluator.settings.counts_edges && effort == Effort::Usual);
        for &level in levels {
            // Once a module is invalid, only a crash or a hang at another level could change the verdict.
            let skips_validator = effort == Effort::Quick(Verdict::Invalid)
                || worst.as_ref().is_some_and(|worst| worst.verdict() == Verdict::Invalid);
            let (compilation, runs) = self.compile(Job { counts_edges, skips_validator, ..self.job(level) }, effort)?;
            compiles += runs;
            edges.merge(&compilation.edges);
            // Nothing outranks a crash, and a refusal comes before any optimisation.
            let is_last = !matches!(compilation.ending, Ending::Module(_) | Ending::SelfInvalid(_));
            let module = if let Ending::Module(bytes) = &compilation.ending { Some(hash(bytes)) } else { None };
            if module.is_none() || module != last_module {
                let evaluation = self.assess(compilation, level, effort)?;
                let evaluation = self.with_repair(evaluation, level, effort, &mut compiles)?;
                has_valid_module |= evaluation.has_valid_module;
                worst = worst.filter(|worst| rank(worst) <= rank(&evaluation)).or(Some(evaluation));
            }
            last_module = module;
            if is_last {
                break;
            }
        }
        let evaluation = worst.ok_or_else(|| Error::failed("the target has no optimisation level"))?;
        Ok(Evaluation { compiles, has_valid_module, edges, ..evaluation })
    }

    /// Where an invalid module may be the shader's own doing, what counts is how the target does without that fault.
    fn with_repair(
        &self,
        first: Evaluation,
        level: Level,
        effort: Effort,
        compiles: &mut u32,
    ) -> Result<Evaluation, Error> {
        let job = self.job(level);
        let (Some(Failure::Invalid(Invalidity::Breach(breach))), Some(program)) = (first.failure(), job.program) else {
            return Ok(first);
        };
        let Some(repair) = (self.evaluator.dialect().repair)(job.source, program, breach) else { return Ok(first) };
        let (compilation, runs) = self.compile(Job { source: &repair.text, ..job }, effort)?;
        *compiles += runs;
        let mut again = self.assess(compilation, level, effort)?;
        if again.refusal.as_ref().is_some_and(|refusal| !refusal.is_by_validator) {
            return Ok(first);
        } else if again.verdict().is_good() {
            let detail = format!("{}; with that it passes, and without: {}", repair.reason, first.detail);
            (again.outcome, again.detail) = (Outcome::excused(Excuse::Dialect, repair.reason), detail);
        }
        again.notes.push(format!("{}, so that was added.", repair.reason));
        Ok(Evaluation { rewritten: Some(repair.text), is_repaired: true, ..again })
    }

    /// Runs the compiler, and again where a time-out or a kill may be the machine's doing. Also counts the runs.
    fn compile(&self, job: Job<'_>, effort: Effort) -> Result<(Compilation, u32), Error> {
        let allows_worker = match effort {
            Effort::Full | Effort::Glance | Effort::Like(Verdict::Crash | Verdict::Hang) => false,
            Effort::Like(_) | Effort::Quick(_) => true,
            Effort::Usual => !self.evaluator.settings.without_workers,
        };
        let timeout = if effort == Effort::Like(Verdict::Hang) {
            self.evaluator.timeout.shorter(job.timeout)
        } else {
            job.timeout
        };
        let first = self.run(&Job { allows_worker, timeout, ..job })?;
        let is_spared = self.case.spares_ill_formed_hang && self.expectation.form() == Form::IllFormed;
        match &first.ending {
            Ending::Hung(Hang::TimeOut) if !is_spared && matches!(effort, Effort::Usual | Effort::Full) => {
                Ok((self.run(&Job { timeout: self.evaluator.timeout.longer(job.timeout), ..job })?, 2))
            }
            Ending::Crashed(Termination::Killed(_)) => Ok((self.run(&job)?, 2)),
            _ => Ok((first, 1)),
        }
    }

    pub(super) fn run(&self, job: &Job<'_>) -> Result<Compilation, Error> {
        let (includes, start) = (self.includes.as_ref().map_err(Clone::clone)?, Instant::now());
        let mut compilation = panics::guarded(|| self.evaluator.target.compile(job));
        if matches!(compilation.ending, Ending::Module(_)) {
            self.evaluator.timeout.record(start.elapsed());
        }
        self.evaluator.is_undisturbed()?;
        includes.iter().for_each(|includes| includes.hide_in(&mut compilation));
        match compilation.ending {
            Ending::NotRun(reason) => Err(Error::Failed(reason)),
            _ => Ok(compilation),
        }
    }
}

impl OtherDialect {
    fn in_features(evaluator: &Evaluator, expectation: &Expectation) -> Option<OtherDialect> {
        let dialect = evaluator.dialect();
        if let Some((feature, reason)) = dialect.rules_out(expectation.features()) {
            return Some(OtherDialect {
                reason: feature.name().into(),
                detail: format!("{feature} ({}): {reason}", feature.summary()),
            });
        }
        let Expectation::Defined(trials) = expectation else { return None };
        let case = &trials[0].case;
        let (kind, span) = trials
            .iter()
            .flat_map(|trial| &trial.expected.avoided)
            .find(|(kind, _)| dialect.undefined.contains(kind))?;
        let line = case.sources.location(*span).map(|place| format!(" (line {})", place.line)).unwrap_or_default();
        let detail = format!("{} does not define {}{line}", evaluator.kind(), kind.name());
        Some(OtherDialect { reason: kind.name().into(), detail })
    }

    /// For a case that has this `fault` under the target's options, and none as it was written.
    fn in_layout_or_literals(fault: &Evaluation) -> OtherDialect {
        let detail =
            format!("the case relies on DXC's buffer layout or literal types; with this target's, {}", fault.detail);
        OtherDialect { reason: "layout or literals".into(), detail }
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
