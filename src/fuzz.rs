//! `hlslsmith fuzz`.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use hlslsmith_harness::campaign::{self, Coverage, Length, Plan, Seeds, Selection, Targets};
use hlslsmith_harness::config::Config;
use hlslsmith_harness::evaluate::Settings;
use hlslsmith_harness::model::Shard;
use hlslsmith_harness::probe::ProbedTarget;

use crate::progress::Display;
use crate::{Error, Status, selection, summary, terminal};

const DEFAULT_TIME: Duration = Duration::from_secs(600);

/// Test compilers on generated and mutated shaders, and keep one reduced case for each bug
#[derive(clap::Args)]
pub struct Args {
    /// builtin, dxc, dxil, clang, clang-dxil, slang, glslang, spirv-opt, KIND=PATH, or a name from hlslsmith.toml [repeatable]
    #[arg(long, value_name = "T", default_value = "builtin")]
    target: Vec<String>,
    /// How long to fuzz, steering around the bugs that are met often [default: 10m]
    #[arg(long, value_name = "TIME", value_parser = duration, conflicts_with = "cases")]
    time: Option<Duration>,
    /// How many cases to test, in all shards together; the result depends on the seed alone
    #[arg(long, value_name = "N")]
    cases: Option<u64>,
    /// Which cases [default: that of an unfinished campaign in --out, 0 for a shard, else random]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// How many threads [default: one for each core]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096))]
    jobs: Option<u16>,
    #[command(flatten)]
    selection: selection::Args,
    /// Also mutate these shaders: a file, a folder of shaders or tests, or a findings folder [repeatable]
    #[arg(long, value_name = "PATH", num_args = 1..)]
    seeds: Vec<PathBuf>,
    /// Keep and mutate the cases that reach new edges of a compiler that is built with SanitizerCoverage
    #[arg(long)]
    coverage: bool,
    /// Count those edges, but do not follow them
    #[arg(long, conflicts_with = "coverage")]
    count_edges: bool,
    /// Take only the cases whose number leaves I when divided by N
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// The findings folder; a campaign that is started on it again goes on
    #[arg(long, value_name = "DIR", default_value = "findings")]
    out: PathBuf,
    /// Store failing cases as they are; wrong code then gives one finding for all its bugs
    #[arg(long)]
    no_reduce: bool,
    /// The limit for one run of a compiler [default: adapts to its usual speed]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    timeout: Option<Duration>,
    /// A flag for the compilers [repeatable]
    #[arg(long, value_name = "F", allow_hyphen_values = true)]
    flag: Vec<String>,
    /// An older build; only what it gets right and a target does not is a finding
    #[arg(long, value_name = "T")]
    baseline: Option<String>,
    /// Also run every module on a Vulkan driver, and list its disagreements apart
    #[arg(long)]
    vulkan: bool,
    /// The configuration [default: the nearest hlslsmith.toml]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    #[command(flatten)]
    output: summary::Args,
}

/// `90s`, `10m` or `1h 30m`; a bare number is seconds.
pub fn duration(text: &str) -> Result<Duration, String> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    match seconds.map_or_else(|| humantime::parse_duration(text), Ok) {
        Ok(Duration::ZERO) => Err("it must be more than zero".into()),
        Ok(duration) if duration.as_secs() > u64::from(u32::MAX) => Err("it must be less than a century".into()),
        Ok(duration) => Ok(duration),
        Err(error) => Err(format!("{error}; write a time such as 90s, 10m or 8h")),
    }
}

pub fn run(args: Args) -> Result<Status, Error> {
    let stop = terminal::interrupted();
    let config = Config::load(args.config.as_deref())?;
    let targets = targets(&args, &config)?;
    let length = args.cases.map_or(Length::Time(args.time.unwrap_or(DEFAULT_TIME)), Length::Cases);
    let read_seeds = || Seeds::read(&args.seeds, Some(&args.out), &targets.tested[0].evaluator.options());
    let seeds = (!args.seeds.is_empty()).then(read_seeds).transpose()?.map(Arc::new);
    let usual = Plan::new(length, args.out);
    let plan = Plan {
        seed: args.seed,
        jobs: args.jobs.map_or(usual.jobs, usize::from),
        source: Arc::new(Selection::from(args.selection)),
        seeds,
        coverage: match (args.coverage, args.count_edges) {
            (true, _) => Coverage::Follow,
            (_, true) => Coverage::Count,
            _ => Coverage::Off,
        },
        shard: args.shard.unwrap_or_default(),
        reduce: !args.no_reduce,
        flags: args.flag,
        vulkan: args.vulkan,
        ..usual
    };
    let mut display = Display::new(length);
    let summary = campaign::run(&plan, targets, &config, stop, &mut |event| display.show(event));
    drop(display);
    let summary = summary?;
    let status = args.output.print(&summary, &plan.out)?;
    if !summary.finished {
        terminal::error("interrupted; the same command goes on from here");
        return Ok(Status::Failed);
    }
    Ok(status)
}

fn targets(args: &Args, config: &Config) -> Result<Targets, Error> {
    if let Some((_, twice)) = args.target.iter().enumerate().find(|(index, spec)| args.target[..*index].contains(spec))
    {
        return Err(format!("`--target {twice}` is given twice").into());
    }
    let settings = Settings {
        flags: args.flag.clone(),
        timeout: args.timeout,
        vulkan: args.vulkan,
        counts_edges: args.coverage || args.count_edges,
        ..Settings::default()
    };
    let open = |spec: &String| ProbedTarget::open(spec, config, &settings);
    Ok(Targets {
        tested: args.target.iter().map(open).collect::<Result<_, _>>()?,
        baseline: args.baseline.as_ref().map(open).transpose()?,
    })
}
