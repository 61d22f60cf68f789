//! The ratios of docs/performance.md, each measured side by side. Run it on an idle machine:
//!
//! `cargo run --release -p hlslsmith-harness --features mimalloc --example speed -- [TARGET]...`
//!
//! The targets are `glslang` and, if it is found, `dxc`, unless others are named.

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use hlslsmith_harness::campaign::{self, CaseSource, Cases, Drawn, Length, Plan, Selection, Targets};
use hlslsmith_harness::config::Config;
use hlslsmith_harness::evaluate::Settings;
use hlslsmith_harness::model::{Error, Verdict};
use hlslsmith_harness::oracle::TestCase;
use hlslsmith_harness::probe::ProbedTarget;
use hlslsmith_harness::report::Summary;
use hlslsmith_harness::system::tools::Tool;
use hlslsmith_harness::system::worker;
use hlslsmith_hlsl::features::Role;
use hlslsmith_hlsl::limits::STACK_BYTES;

#[cfg(feature = "mimalloc")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

const SEED: u64 = 1;
const EMBEDDED_CASES: u64 = 4_000;
const OUTSIDE_CASES: u64 = 500;
/// Of those, for the rows on cases that pass.
const PASSING_CASES: usize = 100;
/// A case that takes longer is left out of the outside rows: one hang would outweigh all the others, and the bare compiler
/// has no limit.
const LONGEST_CASE: Duration = Duration::from_secs(2);

fn main() -> Result<()> {
    let mut arguments: Vec<String> = std::env::args().skip(1).collect();
    if let [subcommand, library] = &arguments[..]
        && subcommand == worker::SUBCOMMAND
    {
        return Ok(worker::serve(Path::new(library))?);
    }
    worker::use_program(std::env::current_exe()?);
    if arguments.is_empty() {
        arguments.push("glslang".into());
        arguments.extend(Tool::Dxc.find().map(|_| "dxc".into()));
    }
    let work = move || arguments.iter().try_for_each(|target| outside(target));
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(work)?.join().map_err(|_| "the benchmark panicked")?
}

fn open(target: &str) -> Result<ProbedTarget> {
    Ok(ProbedTarget::open(target, &Config::default(), &Settings::default())?)
}

/// A campaign with every oracle and no reduction. Its `seconds` leave out the probes.
fn fuzz(target: &str, cases: u64, jobs: usize) -> Result<Summary> {
    fuzz_from(Arc::new(Selection::default()), target, cases, jobs)
}

fn fuzz_from(source: Arc<dyn CaseSource>, target: &str, cases: u64, jobs: usize) -> Result<Summary> {
    let mut out = tempfile::tempdir()?;
    let plan = Plan { seed: Some(SEED), jobs, source, reduce: false, ..Plan::new(Length::Cases(cases), out.path()) };
    let targets = Targets { tested: vec![open(target)?], baseline: None };
    let summary = campaign::run(&plan, targets, &Config::default(), &AtomicBool::new(false), &mut drop)?;
    // A bug of our own is worth keeping.
    out.disable_cleanup(target == "builtin" && summary.verdicts.get(&Verdict::Pass) != Some(&cases));
    Ok(summary)
}

fn row(what: &str, ratio: f64, remark: String) {
    println!("{what:64} {ratio:6.2}  {remark}");
}

/// A shader, and each command that a campaign runs on it.
struct Sample {
    number: u64,
    is_slow: bool,
    text: String,
    commands: Vec<Vec<String>>,
    passes: bool,
}

/// The generated cases that these samples came from.
#[derive(Clone)]
struct Chosen {
    cases: Arc<dyn Cases>,
    samples: Arc<[Sample]>,
    /// If given, it compiles each sample as that is drawn, so that a campaign and the bare compiler take turns.
    program: Option<PathBuf>,
    bare_time: Arc<Mutex<Duration>>,
}

impl CaseSource for Chosen {
    fn identity(&self) -> String {
        "chosen".into()
    }

    fn open(&self, _: &[ProbedTarget]) -> std::result::Result<Arc<dyn Cases>, Error> {
        Ok(Arc::new(self.clone()))
    }
}

impl Cases for Chosen {
    fn draw(&self, seed: u64, number: u64) -> Drawn {
        let (sample, start) = (&self.samples[number as usize], Instant::now());
        if let Some(program) = &self.program {
            bare(program, sample).expect("the compiler ran before");
            *self.bare_time.lock().expect("no holder panics") += start.elapsed();
        }
        self.cases.draw(seed, sample.number)
    }
}

fn samples(probed: &ProbedTarget) -> Result<Vec<Sample>> {
    let cases = Selection::default().open(std::slice::from_ref(probed))?;
    let sample = |number| {
        let (case, start) = (cases.draw(SEED, number).text, Instant::now());
        let evaluation = probed.evaluate(&TestCase::new("case.hlsl", case.as_str()))?;
        let at_level = |level: &str| {
            evaluation
                .command
                .iter()
                .map(|word| if word.starts_with("-O") { level.into() } else { word.clone() })
                .collect()
        };
        let commands = match evaluation.compiles {
            0 => Vec::new(),
            1 => vec![evaluation.command.clone()],
            _ => vec![at_level("-O0"), at_level("-O3")],
        };
        Ok(Sample {
            number,
            is_slow: start.elapsed() > LONGEST_CASE,
            passes: evaluation.verdict() == Verdict::Pass,
            text: evaluation.rewritten.unwrap_or(case),
            commands,
        })
    };
    (0..OUTSIDE_CASES).map(sample).collect()
}

/// Runs the compiler alone on a sample.
fn bare(program: &Path, sample: &Sample) -> Result<()> {
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("case.hlsl"), &sample.text)?;
    for words in &sample.commands {
        let mut command = Command::new(program);
        command.args(&words[1..]).current_dir(&folder).stdout(Stdio::null()).stderr(Stdio::null()).status()?;
    }
    Ok(())
}

/// Takes a sample to its verdict, with all oracles.
fn evaluated(probed: &ProbedTarget, sample: &Sample) -> Result<()> {
    Ok(probed.evaluate(&TestCase::new("case.hlsl", sample.text.as_str())).map(drop)?)
}

type Way<'a> = &'a dyn Fn(&Sample) -> Result<()>;

/// The seconds for a compile in each of these ways. They take turns, since a shared machine's speed drifts.
fn side_by_side<'a, const N: usize>(samples: impl Iterator<Item = &'a Sample>, ways: [Way; N]) -> Result<[f64; N]> {
    let (mut seconds, mut compiles) = ([0.0; N], 0);
    for sample in samples {
        for (total, way) in seconds.iter_mut().zip(ways) {
            let start = Instant::now();
            way(sample)?;
            *total += start.elapsed().as_secs_f64();
        }
        compiles += sample.commands.len();
    }
    Ok(seconds.map(|total| total / compiles as f64))
}

fn outside(target: &str) -> Result<()> {
    let probed = open(target)?;
    if !["dxc", "glslang", "slang"].contains(&probed.kind()) {
        return Err(format!("the command of `{target}` needs more files than the shader").into());
    }
    let program = probed.evaluator.program().ok_or("the target is not a program")?;
    let samples: Arc<[Sample]> = samples(&probed)?.into_iter().filter(|sample| !sample.is_slow).collect();
    let cases = Selection::default().open(std::slice::from_ref(&probed))?;
    let chosen = Chosen { cases, samples: samples.clone(), program: None, bare_time: Arc::default() };
    let campaign = |source, jobs| fuzz_from(Arc::new(source), target, samples.len() as u64, jobs);
    let passing = || samples.iter().filter(|sample| sample.passes).take(PASSING_CASES);
    let times = |bare: f64, ours: f64| format!("{:.1} ms and {:.1} ms for a compile", bare * 1e3, ours * 1e3);

    let (alone, with_oracles): (Way, Way) = (&|sample| bare(program, sample), &|sample| evaluated(&probed, sample));
    if probed.kind() == "glslang" {
        embedded(passing(), alone)?;
    }
    let what = format!("{target}: our rate over the bare compiler's");
    let [theirs, ours] = side_by_side(passing(), [alone, with_oracles])?;
    row(&format!("{what}, on cases that pass"), theirs / ours, times(theirs, ours));

    let one = campaign(Chosen { program: Some(program.into()), ..chosen.clone() }, 1)?;
    let bare_seconds = chosen.bare_time.lock().map_err(|_| "a job panicked")?.as_secs_f64();
    let (seconds, crashes) = (one.seconds - bare_seconds, one.verdicts.get(&Verdict::Crash).unwrap_or(&0));
    let bare_compiles: usize = samples.iter().map(|sample| sample.commands.len()).sum();
    let (theirs, ours) = (bare_seconds / bare_compiles as f64, seconds / one.compiles as f64);
    let remark = format!("{}; {crashes} crashes in {}", times(theirs, ours), one.cases);
    row(&format!("{what}, in a campaign"), theirs / ours, remark);
    row(&format!("{target}: two jobs over one"), seconds / campaign(chosen.clone(), 2)?.seconds, String::new());

    if probed.kind() != "glslang" {
        let settings = Settings { without_workers: true, ..Settings::default() };
        let plain = ProbedTarget::open(target, &Config::default(), &settings)?;
        let [slow, quick] = side_by_side(passing(), [&|sample| evaluated(&plain, sample), with_oracles])?;
        row(&format!("{target}: workers over a process for each compile"), slow / quick, times(slow, quick));
    }
    Ok(())
}

/// Between any two compiles by `glslang`, a few cases are generated for it and taken through the built-in compiler.
fn embedded<'a>(samples: impl Iterator<Item = &'a Sample>, glslang: Way) -> Result<()> {
    const BATCH: u64 = 20;
    // A case with one of these would end after the type checker.
    let whole = Selection { disabled: Role::Unrun.features(), ..Selection::default() };
    let cases = whole.open(&[open("glslang")?])?;
    let at_o3 = Settings { flags: vec!["-O3".into()], ..Settings::default() };
    let batch_for = |builtin: ProbedTarget| {
        let (cases, next) = (&cases, Cell::new(0));
        move |_: &Sample| -> Result<()> {
            let first = next.replace(next.get() + BATCH);
            let case = |number| builtin.evaluate(&TestCase::new("case.hlsl", cases.draw(SEED, number).text)).map(drop);
            Ok((first..first + BATCH).try_for_each(case)?)
        }
    };
    let [once, twice] = [ProbedTarget::open("builtin", &Config::default(), &at_o3)?, open("builtin")?].map(batch_for);
    let [theirs, once, twice] = side_by_side(samples, [glslang, &once, &twice])?;
    for (levels, ours) in [("-O3", once / BATCH as f64), ("-O0 and -O3", twice / BATCH as f64)] {
        let remark = format!("{:.1} ms and {:.2} ms", theirs * 1e3, ours * 1e3);
        row(&format!("a compile by glslang over an embedded case at {levels}"), theirs / ours, remark);
    }
    let [one, two] = [1, 2].map(|jobs| fuzz("builtin", EMBEDDED_CASES, jobs));
    let (one, two) = (one?.seconds, two?.seconds);
    row("builtin: two jobs over one", one / two, format!("{:.0} cases a second", EMBEDDED_CASES as f64 / two));
    Ok(())
}
