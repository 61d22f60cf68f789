//! `hlslsmith check`.

mod inputs;
mod print;
mod tally;

use std::collections::HashMap;
use std::path::PathBuf;

use hlslsmith_harness::campaign::artifact;
use hlslsmith_harness::config::Config;
use hlslsmith_harness::evaluate::Settings;
use hlslsmith_harness::model::{self, Verdict};
use hlslsmith_harness::oracle::project::Whereabouts;
use hlslsmith_harness::oracle::{TestCase, USUAL_RUNS};
use hlslsmith_harness::probe::ProbedTarget;
use hlslsmith_harness::reduce::examine_with_challenge;
use hlslsmith_harness::target::flags;
use hlslsmith_harness::triage::Signature;
use inputs::Input;
use print::Row;
use rayon::prelude::*;
use tally::Tally;

use crate::{Error, Status, terminal};

/// Give the verdict of each target on each case
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hlslsmith check shaders --target dxc --flag '-I include'
  hlslsmith check --commands compile_commands.json --target dxc=new/dxc --baseline dxc=old/dxc
  hlslsmith check -- dxc -T ps_6_6 -E PSMain -spirv -D SHADOWS lighting.hlsl")]
pub struct Args {
    /// Shaders, offload-test-suite .test files, cargo fuzz artifacts, findings, or folders of them
    #[arg(required_unless_present_any = ["commands", "command"], value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// builtin, dxc, clang, slang, glslang, spirv-opt, KIND=PATH, or a name from hlslsmith.toml [repeatable; default: a command's own program, or else builtin]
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
    /// Shaders to check at once [default: the cores]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<std::num::NonZeroUsize>,
    /// Sets of random inputs for a shader whose header gives none; 0 leaves them all zero
    #[arg(long, value_name = "N", default_value_t = USUAL_RUNS, value_parser = clap::value_parser!(u32).range(..=10_000))]
    runs: u32,
    /// Check what these commands compile: a file with one a line, or a compile_commands.json
    #[arg(long, value_name = "FILE")]
    commands: Option<PathBuf>,
    /// Check what this command compiles, or give its flags to each PATH; it may be one quoted line
    #[arg(last = true, value_name = "COMMAND")]
    command: Vec<String>,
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
    let gathered = inputs::gather(args)?;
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
    tally.start(inputs.len());
    let bar = tally.bar.clone();
    let rows = |input| {
        let rows = checker.rows(input);
        bar.iter().for_each(|bar| bar.inc(1));
        rows
    };
    for batch in inputs.chunks(16 * rayon::current_num_threads()) {
        for rows in batch.par_iter().with_max_len(1).map(rows).collect::<Vec<_>>() {
            match rows {
                Ok(rows) if rows.is_empty() => tally.included += 1,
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
            if self.args.target.is_empty()
                && input.compile.is_none()
                && !self.config.knows(spec)
                && Some(spec) != self.args.baseline.as_ref()
            {
                return Err(format!(
                    "{file} was found on `{spec}`, and a finding cannot name a program; give one with --target"
                )
                .into());
            }
            if let Some(finding) =
                input.finding.as_ref().filter(|_| *words != self.args.flag && input.compile.is_none())
            {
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
            ([], _) if let Some(compile) = &input.compile => vec![&compile.target],
            ([], Some(finding)) if self.args.bisect => vec![&finding.target],
            ([], _) => vec!["builtin"],
            (targets, _) => targets.iter().map(String::as_str).collect(),
        }
    }

    /// A finding is replayed with its own flags on the compiler that it was found in.
    fn key(&self, spec: &str, input: &Input) -> Key {
        let name = |spec: &str| spec.split('=').next().map(String::from);
        if let Some(compile) = &input.compile {
            let own = compile.own_flags.iter().filter(|_| name(&compile.target) == name(spec));
            return (spec.into(), own.chain(&self.args.flag).cloned().collect());
        }
        let own = input.finding.as_ref().filter(|found| [name(&found.target), name(&found.kind)].contains(&name(spec)));
        let flags = own.filter(|_| self.args.flag.is_empty()).map_or(&self.args.flag, |finding| &finding.flags);
        (spec.into(), flags.clone())
    }

    /// For each way in which `input` is compiled, its cases: a `.test` file may have several.
    fn cases(&self, input: &Input, target: &ProbedTarget) -> Result<Vec<Vec<TestCase>>, model::Error> {
        if let Some(text) = artifact::case_text(&input.path, target)? {
            return Ok(vec![vec![TestCase::new("case.hlsl", text)]]);
        }
        let mut cases = TestCase::read_all(&input.path)?;
        if input.finding.is_some() || input.path.extension().is_some_and(|it| it.eq_ignore_ascii_case("test")) {
            return Ok(vec![cases]);
        }
        let flags = input.compile.as_ref().map_or(&[][..], |compile| &compile.flags);
        let case = cases.remove(0).with_drawn_inputs(self.args.runs).with_flags(flags);
        let (options, has_profile) = (&target.evaluator.options(), target.evaluator.has_profile());
        let place = Whereabouts { path: &input.path, root: input.root.as_deref(), options, has_profile };
        Ok(if input.compile.is_some() {
            vec![vec![case]]
        } else {
            place.ways(case).into_iter().map(|case| vec![case]).collect()
        })
    }

    fn rows<'i>(&'i self, input: &'i Input) -> Result<Vec<Row<'i>>, model::Error> {
        let mut rows = Vec::new();
        for spec in self.targets(input) {
            let target = &self.opened[&self.key(spec, input)];
            let ways = self.cases(input, target)?;
            for cases in &ways {
                let all = cases.iter().map(|case| self.row(input, target, case)).collect::<Result<Vec<_>, _>>()?;
                let worst = all
                    .into_iter()
                    .min_by_key(|row| (row.is_regression() != Some(true), row.evaluation.verdict().precedence()));
                let header = cases[0].compilation();
                let words = header.stage.map(|stage| stage.name().to_owned()).into_iter().chain(header.flags);
                let way = (ways.len() > 1 || input.compile.is_some()).then(|| Vec::from_iter(words).join(" "));
                rows.extend(worst.map(|row| Row { way, ..row }));
            }
        }
        Ok(rows)
    }

    fn row<'i>(&'i self, input: &'i Input, target: &'i ProbedTarget, case: &TestCase) -> Result<Row<'i>, model::Error> {
        let mut evaluation = examine_with_challenge(target, case)?;
        let old = self.args.baseline.as_deref().map(|old| &self.opened[&self.key(old, input)]);
        let baseline = old.map(|old| old.evaluate(case)).transpose()?;
        if let Some((old, before)) = old.zip(baseline.as_ref())
            && evaluation.verdict() == Verdict::Valid
            && before.verdict().is_good()
        {
            evaluation = target.evaluator.compare_with(&old.evaluator, case, self.args.runs, evaluation)?;
        }
        let (verdict, signature) = (evaluation.verdict(), Signature::of(&evaluation));
        let known = self.config.known_bug(target.name(), target.kind(), verdict, &signature.spellings());
        Ok(Row {
            input,
            way: None,
            target,
            evaluation,
            signature,
            baseline,
            known: known.filter(|_| verdict.is_finding()),
        })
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

    fn is_cured(&self) -> bool {
        self.evaluation.clears(self.input.finding.as_ref().map_or(Verdict::Crash, |finding| finding.verdict))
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
