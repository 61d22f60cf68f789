//! `hlslsmith check`.

mod inputs;
mod print;

use std::collections::HashMap;
use std::path::PathBuf;

use hlslsmith_harness::campaign::artifact;
use hlslsmith_harness::config::Config;
use hlslsmith_harness::evaluate::Settings;
use hlslsmith_harness::model::{self, Verdict};
use hlslsmith_harness::oracle::TestCase;
use hlslsmith_harness::probe::ProbedTarget;
use hlslsmith_harness::reduce::examine_with_challenge;
use hlslsmith_harness::target::flags;
use hlslsmith_harness::triage::Signature;
use inputs::Input;
use print::{Row, Tally};
use rayon::prelude::*;

use crate::{Error, Status, terminal};

/// Give the verdict of each target on each case
#[derive(clap::Args)]
pub struct Args {
    /// Shaders, offload-test-suite .test files, cargo fuzz artifacts, findings, or folders of them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// builtin, dxc, clang, slang, glslang, spirv-opt, KIND=PATH, or a name from hlslsmith.toml [repeatable; default: builtin]
    #[arg(long, value_name = "T")]
    target: Vec<String>,
    /// A flag for the compilers [repeatable; default: for a finding, those that it was found with]
    #[arg(long, value_name = "F", allow_hyphen_values = true)]
    flag: Vec<String>,
    /// An older build; only what it gets right and a target does not is a finding
    #[arg(long, value_name = "T")]
    baseline: Option<String>,
    /// Exit as `git bisect run` wants: 1 for the finding's signature, 0 for a pass, 125 for anything else
    #[arg(long, conflicts_with = "baseline")]
    bisect: bool,
    /// The limit for one run of a compiler [default: adapts to its usual speed]
    #[arg(long, value_name = "TIME", value_parser = crate::fuzz::duration)]
    timeout: Option<std::time::Duration>,
    /// Also run every module that passes on a Vulkan driver
    #[arg(long)]
    vulkan: bool,
    /// The configuration [default: the nearest hlslsmith.toml]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Print an object a line: file, target, verdict, signature, detail
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Status, Error> {
    terminal::interrupted();
    let result = check(&args);
    if !args.bisect {
        return result;
    }
    // To Git every other status would mark the commit as bad.
    result.or_else(|error| {
        terminal::error(error);
        Ok(Status::Skip)
    })
}

fn check(args: &Args) -> Result<Status, Error> {
    let gathered = inputs::gather(&args.paths)?;
    if args.bisect && (gathered.len() != 1 || args.target.len() > 1) {
        return Err("--bisect takes one finding and one target".into());
    }
    let is_alone = gathered.len() == 1;
    let (mut checker, mut tally, mut inputs) = (Checker::open(args)?, Tally::default(), Vec::new());
    for input in gathered {
        match input.map_err(Error::from).and_then(|input| checker.admit(&input).map(|()| input)) {
            Ok(input) => inputs.push(input),
            Err(error) if is_alone => return Err(error),
            Err(error) => tally.fail(error),
        }
    }
    for batch in inputs.chunks(8 * rayon::current_num_threads()) {
        for rows in batch.par_iter().map(|input| checker.rows(input)).collect::<Vec<_>>() {
            match rows {
                Ok(rows) => rows.iter().try_for_each(|row| tally.print(row, args, is_alone))?,
                Err(model::Error::Failed(reason)) if !is_alone => tally.fail(reason),
                Err(error) => return Err(error.into()),
            }
        }
        if terminal::interrupted().load(std::sync::atomic::Ordering::SeqCst) {
            return Err(model::Error::Interrupted.into());
        }
    }
    Ok(tally.finish())
}

/// A target as the user named it, and its flags.
type Key = (String, Vec<String>);

struct Checker<'a> {
    args: &'a Args,
    config: Config,
    opened: HashMap<Key, ProbedTarget>,
}

impl<'a> Checker<'a> {
    /// Opens the user's targets first, so that a bad one stops the run before it prints anything.
    fn open(args: &'a Args) -> Result<Self, Error> {
        let mut checker = Checker { args, config: Config::load(args.config.as_deref())?, opened: HashMap::new() };
        let default = (args.target.is_empty() && !args.bisect).then_some("builtin");
        for spec in args.target.iter().chain(&args.baseline).map(String::as_str).chain(default) {
            checker.open_target((spec.into(), args.flag.clone()))?;
        }
        Ok(checker)
    }

    fn open_target(&mut self, key: Key) -> Result<(), Error> {
        if !self.opened.contains_key(&key) {
            let Args { timeout, vulkan, .. } = *self.args;
            let settings = Settings {
                flags: key.1.clone(),
                timeout,
                validate_all: true,
                vulkan,
                without_workers: true,
                counts_edges: false,
            };
            let target = ProbedTarget::open(&key.0, &self.config, &settings)?;
            target.evaluator.warnings().iter().for_each(terminal::warning);
            self.opened.insert(key, target);
        }
        Ok(())
    }

    /// Opens what `input` needs. A finding is data: it can name no program, and no flag that loads or writes anything.
    fn admit(&mut self, input: &Input) -> Result<(), Error> {
        let file = input.path.display();
        let specs: Vec<&str> = self.targets(input).into_iter().chain(self.args.baseline.as_deref()).collect();
        for key @ (spec, words) in &specs.iter().map(|spec| self.key(spec, input)).collect::<Vec<_>>() {
            if self.args.target.is_empty() && !self.config.knows(spec) && Some(spec) != self.args.baseline.as_ref() {
                return Err(format!(
                    "{file} was found on `{spec}`, and a finding cannot name a program; give one with --target"
                )
                .into());
            }
            if let Some(finding) = input.finding.as_ref().filter(|_| *words != self.args.flag) {
                flags::vet_stored(words, &finding.kind).map_err(|flag| {
                    format!("{file} was found with `{flag}`, which a finding cannot ask for; if you trust it, give its flags with --flag")
                })?;
            }
            self.open_target(key.clone())?;
        }
        Ok(())
    }

    fn targets<'i>(&self, input: &'i Input) -> Vec<&'i str>
    where
        'a: 'i,
    {
        match (&self.args.target[..], &input.finding) {
            ([], Some(finding)) if self.args.bisect => vec![&finding.target],
            ([], _) => vec!["builtin"],
            (targets, _) => targets.iter().map(String::as_str).collect(),
        }
    }

    /// A finding is replayed with its own flags on the compiler that it was found in.
    fn key(&self, spec: &str, input: &Input) -> Key {
        let name = |spec: &str| spec.split('=').next().map(String::from);
        let own = input.finding.as_ref().filter(|found| [name(&found.target), name(&found.kind)].contains(&name(spec)));
        let flags = own.filter(|_| self.args.flag.is_empty()).map_or(&self.args.flag, |finding| &finding.flags);
        (spec.into(), flags.clone())
    }

    fn rows<'i>(&'i self, input: &'i Input) -> Result<Vec<Row<'i>>, model::Error> {
        let opened = |spec: &str| &self.opened[&self.key(spec, input)];
        let file = (!artifact::is_artifact(&input.path)).then(|| TestCase::read(&input.path)).transpose()?;
        let row = |spec: &str| {
            let target = opened(spec);
            let generated = artifact::case_text(&input.path, target)?.map(|text| TestCase::new("case.hlsl", text));
            let case = generated.as_ref().or(file.as_ref()).expect("a file is an artifact or it is not");
            let evaluation = examine_with_challenge(target, case)?;
            let (verdict, signature) = (evaluation.verdict(), Signature::of(&evaluation));
            let known = self.config.known_bug(target.name(), target.kind(), verdict, &signature.spellings());
            let baseline = self.args.baseline.as_deref().map(|old| opened(old).evaluate(case)).transpose()?;
            Ok(Row { input, target, evaluation, signature, baseline, known: known.filter(|_| verdict.is_finding()) })
        };
        self.targets(input).into_iter().map(row).collect()
    }
}

impl Row<'_> {
    /// Whether the stored finding's bug showed again; without one, any bug.
    fn is_same_bug(&self) -> bool {
        self.input
            .finding
            .as_ref()
            .map_or(self.evaluation.verdict().is_finding(), |finding| finding.is_shown_by(&self.evaluation))
    }

    /// A valid module shows that a bug is gone, unless that was in its values.
    fn is_cured(&self) -> bool {
        let was_in_values = self
            .input
            .finding
            .as_ref()
            .is_some_and(|it| matches!(it.verdict, Verdict::WrongCode | Verdict::WrongLayout));
        if was_in_values { self.evaluation.verdict() == Verdict::Pass } else { self.evaluation.verdict().is_good() }
    }

    fn is_regression(&self) -> Option<bool> {
        self.baseline.as_ref().map(|old| self.evaluation.is_worse_than(old))
    }

    fn status(&self, bisect: bool) -> Status {
        let verdict = self.evaluation.verdict();
        if bisect && !self.is_cured() {
            if self.is_same_bug() { Status::Found } else { Status::Skip }
        } else if self.is_regression().unwrap_or(verdict.is_finding()) && self.known.is_none() {
            Status::Found
        } else if verdict.faults_the_case() || verdict == Verdict::Refused {
            Status::Failed
        } else {
            Status::Clean
        }
    }
}
