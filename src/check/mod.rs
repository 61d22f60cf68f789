//! `hlslsmith check`.

mod inputs;
mod print;

use std::collections::HashMap;
use std::path::PathBuf;

use hlslsmith_harness::campaign::artifact;
use hlslsmith_harness::config::Config;
use hlslsmith_harness::judge::{Judge, JudgeError, Settings, Subject};
use hlslsmith_harness::verdict::{Judgement, Verdict};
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
    let inputs = inputs::gather(&args.paths)?;
    if args.bisect && (inputs.len() != 1 || args.target.len() > 1) {
        return Err("--bisect takes one finding and one target".into());
    }
    let checker = Checker::open(args, &inputs)?;
    let mut tally = Tally::default();
    for batch in inputs.chunks(8 * rayon::current_num_threads()) {
        for rows in batch.par_iter().map(|input| checker.rows(input)).collect::<Vec<_>>() {
            match rows {
                Ok(rows) => rows.iter().try_for_each(|row| tally.print(row, args, inputs.len() == 1))?,
                Err(JudgeError::Failed(reason)) if inputs.len() > 1 => tally.fail(&reason),
                Err(error) => return Err(error.into()),
            }
        }
        if terminal::interrupted().load(std::sync::atomic::Ordering::SeqCst) {
            return Err(JudgeError::Interrupted.into());
        }
    }
    Ok(tally.finish())
}

/// A target as the user named it, and its flags.
type Key = (String, Vec<String>);

struct Checker<'a> {
    args: &'a Args,
    config: Config,
    judges: HashMap<Key, Judge>,
}

impl<'a> Checker<'a> {
    /// Opens every target first, so that a bad one stops the run before it prints anything.
    fn open(args: &'a Args, inputs: &[Input]) -> Result<Self, Error> {
        let mut checker = Checker { args, config: Config::load(args.config.as_deref())?, judges: HashMap::new() };
        let specs =
            |input| checker.targets(input).into_iter().chain(args.baseline.as_deref()).map(move |spec| (spec, input));
        let keys: Vec<Key> = inputs.iter().flat_map(specs).map(|(spec, input)| checker.key(spec, input)).collect();
        let plain = args.target.iter().map(|spec| (spec.clone(), args.flag.clone()));
        for key in keys.into_iter().chain(plain) {
            if !checker.judges.contains_key(&key) {
                let settings = Settings {
                    flags: key.1.clone(),
                    timeout: args.timeout,
                    validate_all: true,
                    vulkan: args.vulkan,
                    without_workers: true,
                };
                let judge = Judge::open(&key.0, &checker.config, &settings)?;
                judge.warnings().iter().for_each(|warning| terminal::note(format_args!("warning: {warning}")));
                checker.judges.insert(key, judge);
            }
        }
        Ok(checker)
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

    fn rows<'i>(&'i self, input: &'i Input) -> Result<Vec<Row<'i>>, JudgeError> {
        let judge = |spec: &str| &self.judges[&self.key(spec, input)];
        let file = (!artifact::is_artifact(&input.path)).then(|| Subject::read(&input.path)).transpose()?;
        let row = |spec: &str| {
            let judge = judge(spec);
            let generated = artifact::case_text(&input.path, judge)?.map(|text| Subject::new("case.hlsl", text));
            let subject = generated.as_ref().or(file.as_ref()).expect("a file is an artifact or it is not");
            let judgement = judge.examine(subject)?;
            let baseline = self.args.baseline.as_deref().map(|old| self.judges[&self.key(old, input)].judge(subject));
            let known = self.config.known_bug(judge.name(), judge.kind(), judgement.verdict, &judgement.signature);
            Ok(Row {
                input,
                judge,
                baseline: baseline.transpose()?,
                known: known.filter(|_| judgement.verdict.is_finding()),
                judgement,
            })
        };
        self.targets(input).into_iter().map(row).collect()
    }
}

impl Row<'_> {
    /// Whether the stored finding's bug showed again. For one case, the class of a signature says as much as all of it,
    /// and does not change with the pass that gets the blame.
    fn is_same_bug(&self) -> bool {
        let Judgement { verdict, signature, .. } = &self.judgement;
        self.input.finding.as_ref().map_or(verdict.is_finding(), |finding| {
            let is_of_class = finding.class.as_ref().is_some_and(|class| signature.starts_with(class));
            let is_still_refused = finding.verdict == Verdict::RejectsValid && !self.judgement.lacking.is_empty();
            is_still_refused || finding.verdict == *verdict && (finding.signature == *signature || is_of_class)
        })
    }

    fn is_regression(&self) -> Option<bool> {
        self.baseline.as_ref().map(|old| self.judgement.is_worse_than(old))
    }

    fn status(&self, bisect: bool) -> Status {
        let verdict = self.judgement.verdict;
        if bisect && verdict != Verdict::Pass {
            if self.is_same_bug() { Status::Found } else { Status::Skip }
        } else if verdict.faults_the_case() {
            Status::Failed
        } else if self.is_regression().unwrap_or(verdict.is_finding()) && self.known.is_none() {
            Status::Found
        } else {
            Status::Clean
        }
    }
}
