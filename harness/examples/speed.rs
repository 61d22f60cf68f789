//! The ratios of docs/performance.md, each measured side by side. Run it on an idle machine:
//!
//! `cargo run --release -p hlslsmith-harness --example speed -- [--memory] [TARGET]...`
//!
//! The targets are `glslang` and, if it is found, `dxc`, unless others are named. `--memory` adds a million cases.

use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use hlslsmith_harness::campaign::{self, Event, Length, Lineup, Plan, Recipe, Selection};
use hlslsmith_harness::config::Config;
use hlslsmith_harness::findings::Summary;
use hlslsmith_harness::judge::{Judge, Settings, Subject};
use hlslsmith_harness::tools::Tool;
use hlslsmith_harness::verdict::Verdict;
use hlslsmith_harness::worker;
use hlslsmith_hlsl::limits::STACK_BYTES;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

const SEED: u64 = 1;
const EMBEDDED_CASES: u64 = 4_000;
const OUTSIDE_CASES: u64 = 200;

fn main() -> Result<()> {
    let mut arguments: Vec<String> = std::env::args().skip(1).collect();
    if let [subcommand, library] = &arguments[..]
        && subcommand == worker::SUBCOMMAND
    {
        return Ok(worker::serve(Path::new(library))?);
    }
    worker::use_program(std::env::current_exe()?);
    let wants_memory = arguments.extract_if(.., |word| word == "--memory").count() > 0;
    if arguments.is_empty() && !wants_memory {
        arguments.push("glslang".into());
        arguments.extend(Tool::Dxc.find().map(|_| "dxc".into()));
    }
    let work = move || {
        if wants_memory {
            memory()?;
        }
        arguments.iter().try_for_each(|target| outside(target))
    };
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(work)?.join().map_err(|_| "the benchmark panicked")?
}

fn open(target: &str) -> Result<Judge> {
    Ok(Judge::open(target, &Config::default(), &Settings::default())?)
}

/// A campaign with every oracle and no reduction. Its `seconds` leave out the probes.
fn fuzz(target: &str, cases: u64, jobs: usize, observe: &mut dyn FnMut(Event)) -> Result<Summary> {
    let mut out = tempfile::tempdir()?;
    let plan = Plan { seed: Some(SEED), jobs, reduce: false, ..Plan::new(Length::Cases(cases), out.path()) };
    let lineup = Lineup { targets: vec![open(target)?], baseline: None };
    let summary = campaign::run(&plan, lineup, &Config::default(), &AtomicBool::new(false), observe)?;
    // A bug of our own is worth keeping.
    out.disable_cleanup(target == "builtin" && summary.verdicts.get(&Verdict::Pass) != Some(&cases));
    Ok(summary)
}

fn row(what: &str, ratio: f64, remark: String) {
    println!("{what:64} {ratio:6.2}  {remark}");
}

/// A shader, and each command that a campaign runs on it.
struct Sample {
    text: String,
    commands: Vec<Vec<String>>,
    passes: bool,
}

fn samples(judge: &Judge) -> Result<Vec<Sample>> {
    let recipe = Recipe::new(Selection::default(), std::slice::from_ref(judge))?;
    let sample = |number| {
        let case = recipe.case(SEED, number);
        let judgement = judge.judge(&Subject::new("case.hlsl", case.as_str()))?;
        let at_level = |level: &str| {
            judgement
                .command
                .iter()
                .map(|word| if word.starts_with("-O") { level.into() } else { word.clone() })
                .collect()
        };
        let commands = match judgement.compiles {
            0 => Vec::new(),
            1 => vec![judgement.command.clone()],
            _ => vec![at_level("-O0"), at_level("-O3")],
        };
        Ok(Sample { text: judgement.rewritten.unwrap_or(case), commands, passes: judgement.verdict == Verdict::Pass })
    };
    (0..OUTSIDE_CASES).map(sample).collect()
}

/// The seconds for one run of the compiler alone.
fn bare<'a>(judge: &Judge, samples: impl Iterator<Item = &'a Sample>) -> Result<f64> {
    let (folder, program) = (tempfile::tempdir()?, judge.program().ok_or("the target is not a program")?);
    let (start, mut runs) = (Instant::now(), 0);
    for sample in samples {
        std::fs::write(folder.path().join("case.hlsl"), &sample.text)?;
        for words in &sample.commands {
            let mut command = Command::new(program);
            command.args(&words[1..]).current_dir(&folder).stdout(Stdio::null()).stderr(Stdio::null()).status()?;
            runs += 1;
        }
    }
    Ok(start.elapsed().as_secs_f64() / f64::from(runs))
}

/// The seconds for one run of the compiler with all oracles.
fn judged<'a>(judge: &Judge, samples: impl Iterator<Item = &'a Sample>) -> Result<f64> {
    let (start, mut runs) = (Instant::now(), 0);
    for sample in samples {
        runs += judge.judge(&Subject::new("case.hlsl", sample.text.as_str()))?.compiles;
    }
    Ok(start.elapsed().as_secs_f64() / f64::from(runs))
}

fn outside(target: &str) -> Result<()> {
    let judge = open(target)?;
    if !["dxc", "glslang", "slang"].contains(&judge.kind()) {
        return Err(format!("the command of `{target}` needs more files than the shader").into());
    }
    let samples = samples(&judge)?;
    let passing = || samples.iter().filter(|sample| sample.passes);
    let times = |bare: f64, ours: f64| format!("{:.1} ms and {:.1} ms for a compile", bare * 1e3, ours * 1e3);

    let (bare_passing, judged_passing) = (bare(&judge, passing())?, judged(&judge, passing())?);
    if judge.kind() == "glslang" {
        embedded(bare_passing, passing().map(|sample| sample.text.len()).sum::<usize>() / passing().count().max(1))?;
    }
    let what = format!("{target}: our rate over the bare compiler's");
    row(&format!("{what}, on cases that pass"), bare_passing / judged_passing, times(bare_passing, judged_passing));

    let (bare_all, one) = (bare(&judge, samples.iter())?, fuzz(target, OUTSIDE_CASES, 1, &mut drop)?);
    let whole = one.seconds / one.compiles as f64;
    let crashes = one.verdicts.get(&Verdict::Crash).unwrap_or(&0);
    row(&format!("{what}, in a campaign"), bare_all / whole, format!("{}; {crashes} crashes", times(bare_all, whole)));
    let two = fuzz(target, OUTSIDE_CASES, 2, &mut drop)?;
    row(&format!("{target}: two jobs over one"), one.seconds / two.seconds, String::new());

    if judge.kind() == "dxc" {
        let settings = Settings { without_workers: true, ..Settings::default() };
        let plain = judged(&Judge::open(target, &Config::default(), &settings)?, passing())?;
        row(
            &format!("{target}: workers over a process for each compile"),
            plain / judged_passing,
            times(plain, judged_passing),
        );
    }
    Ok(())
}

/// `glslang` is its seconds for a shader of so many `bytes`.
fn embedded(glslang: f64, bytes: usize) -> Result<()> {
    let recipe = Recipe::new(Selection::default(), &[])?;
    let own_bytes =
        (0..OUTSIDE_CASES).map(|number| recipe.case(SEED, number).len()).sum::<usize>() / OUTSIDE_CASES as usize;
    let [one, two] = [1, 2].map(|jobs| fuzz("builtin", EMBEDDED_CASES, jobs, &mut drop));
    let (one, two) = (one?.seconds, two?.seconds);
    let case = one / EMBEDDED_CASES as f64;
    let remark = format!("{:.1} ms for {bytes} bytes, and {:.2} ms for {own_bytes}", glslang * 1e3, case * 1e3);
    row("a compile by glslang over a whole embedded case", glslang / case, remark);
    row("builtin: two jobs over one", one / two, format!("{:.0} cases a second", EMBEDDED_CASES as f64 / two));
    Ok(())
}

/// The most that this process has held so far, in megabytes. Only Linux tells.
fn peak_memory() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kilobytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.split_whitespace().next()?;
    Some(kilobytes.parse::<f64>().ok()? * 1024.0 / 1e6)
}

fn memory() -> Result<()> {
    let mut early = None;
    let mut watch = |event| {
        if early.is_none() && matches!(event, Event::Progress(progress) if progress.cases >= 100_000) {
            early = peak_memory();
        }
    };
    let summary = fuzz("builtin", 1_000_000, 2, &mut watch)?;
    let (early, late) = early.zip(peak_memory()).ok_or("this system does not tell a process its memory")?;
    let passes = summary.verdicts.get(&Verdict::Pass).unwrap_or(&0);
    let remark = format!("{late:.0} MB and {early:.0} MB; {passes} pass");
    row("peak memory after 1,000,000 cases over that after 100,000", late / early, remark);
    for fault in summary.findings.iter().chain(&summary.own_faults) {
        println!("  {}: {} ({})", fault.verdict, fault.signature, fault.dir);
    }
    Ok(())
}
