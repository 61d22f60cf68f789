//! How time and memory grow with the size of the input: `cargo run --release -p hlslsmith-harness --example scaling`.
//!
//! Each stage takes a shader of the usual size and one ten times as large, and the ratios are printed. Triage takes a
//! findings folder of the usual size and one with ten times the records.

use std::error::Error;
use std::hint::black_box;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use hlslsmith_compiler::{OptLevel, compile};
use hlslsmith_harness::campaign::{self, Length, Plan, Review, Targets};
use hlslsmith_harness::config::Config;
use hlslsmith_harness::evaluate::Settings;
use hlslsmith_harness::model::{Termination, Verdict};
use hlslsmith_harness::oracle::TestCase;
use hlslsmith_harness::probe::ProbedTarget;
use hlslsmith_harness::target::{Builtin, Compilation, Ending, Job, Target};
use hlslsmith_hlsl::case::{self, Case, Loaded};
use hlslsmith_hlsl::limits;
use hlslsmith_hlsl::options::Options;
use hlslsmith_hlsl::source::Sources;
use hlslsmith_mutator::{Request, mutate};
use hlslsmith_spirv::{Environment, validate};

#[global_allocator]
static HEAP: peak_alloc::PeakAlloc = peak_alloc::PeakAlloc;

/// A part has 15 lines, so this makes about 150.
const USUAL_PARTS: usize = 10;

/// Everything grows with `parts`: types, globals, functions, and the entry point.
fn shader(parts: usize) -> String {
    let declarations = (0..parts).map(|n| {
        format!(
            "#define STEP{n}(x) ((x) * 3u + {n}u)
struct S{n} {{
  uint3 v[2];
  float2x2 m;
  uint get(uint i) {{ return STEP{n}(v[i & 1u].y); }}
}};
[[vk::binding({n}, 1)]] RWStructuredBuffer<S{n}> buffer{n};
groupshared S{n} group{n};
void mix{n}(inout S{n} s) {{
  for (uint i = 0u; i < 2u; i++) if (s.get(i) & 1u) s.v[i].zx += s.v[0].yy;
}}
"
        )
    });
    let statements = (0..parts).map(|n| {
        format!(
            "  S{n} local{n} = buffer{n}[0];\n  mix{n}(local{n});\n  group{n} = local{n};\n  \
             buffer{n}[1].v[group{n}.get(1u) & 1u] = local{n}.v[1];\n"
        )
    });
    let (declarations, statements): (String, String) = (declarations.collect(), statements.collect());
    format!("{declarations}[numthreads(1, 1, 1)] void main() {{\n{statements}}}\n")
}

/// Each part leaves an interval, and not one value.
fn inexact_shader(parts: usize) -> String {
    let statement = |n| format!("  b[{n}] = sin(b[{n}] + 0.3) * exp2(b[{n}].wzyx) / sqrt(b[{n}] + 3.0);\n");
    let statements = String::from_iter((0..15 * parts).map(statement));
    format!(
        "// hlslsmith: input b = [{}]\nRWStructuredBuffer<float4> b;\n[numthreads(1, 1, 1)] void main() {{\n{statements}}}\n",
        vec!["0.5"; 60 * parts].join(", ")
    )
}

/// Dies on every shader, below one of so many stacks. Every three of those have their top frames in common, as a group does.
struct Crashes(usize);

impl Target for Crashes {
    fn name(&self) -> &str {
        "crashes"
    }

    fn compile(&self, job: &Job<'_>) -> Compilation {
        let name =
            |number: usize| String::from_iter(number.to_string().bytes().map(|digit| char::from(digit - b'0' + b'a')));
        let stack = job.source.bytes().map(usize::from).sum::<usize>() % self.0;
        let (top, caller) = (name(stack / 3), name(stack));
        let output = format!("#0 0x1 in fold_{top} ()\n#1 0x2 in run_{top} ()\n#2 0x3 in pass_{caller} ()\n");
        Compilation::new(Ending::Crashed(Termination::Signal("SIGSEGV".into())), output)
    }
}

type Failure = Box<dyn Error + Send + Sync>;

/// One stage on one input.
struct Stage<'a> {
    name: &'static str,
    run: Box<dyn Fn() + 'a>,
    /// The size that the input should have had, over the size that it has.
    scale: f64,
}

impl<'a> Stage<'a> {
    fn new<T>(name: &'static str, run: impl Fn() -> T + 'a) -> Stage<'a> {
        Stage { name, run: Box::new(move || drop(black_box(run()))), scale: 1.0 }
    }

    /// The mean of so many runs.
    fn seconds(&self, runs: u32) -> f64 {
        let start = Instant::now();
        (0..runs).for_each(|_| (self.run)());
        self.scale * start.elapsed().as_secs_f64() / f64::from(runs)
    }

    /// The most memory that a run adds.
    fn bytes(&self) -> f64 {
        let before = HEAP.current_usage();
        HEAP.reset_peak_usage();
        (self.run)();
        self.scale * (HEAP.peak_usage() - before) as f64
    }
}

fn triage(records: usize) -> Result<Stage<'static>, Failure> {
    let (out, config, stop) = (tempfile::tempdir()?, Config::default(), AtomicBool::new(false));
    let targets = Targets { tested: vec![ProbedTarget::new(Crashes(records), &Settings::default())?], baseline: None };
    let plan = Plan { seed: Some(1), reduce: false, ..Plan::new(Length::Cases(3 * records as u64), out.path()) };
    campaign::run(&plan, targets, &config, &stop, &mut drop)?;
    let review = move || {
        let (folder, config, stop) = (out.path(), &config, &stop);
        campaign::review(&Review { folder, targets: &[], flags: None, jobs: 1, config, stop, observe: &drop })
    };
    // Not every stack is hit.
    let scale = records as f64 / review()?.rows.len() as f64;
    Ok(Stage { scale, ..Stage::new("triage", review) })
}

struct Inputs {
    parts: usize,
    text: String,
    inexact: String,
    case: Case,
    module: Vec<u8>,
    builtin: ProbedTarget,
}

fn load(text: &str) -> Loaded {
    case::load(Sources::new("case.hlsl", text), &Options::default())
}

impl Inputs {
    fn new(parts: usize) -> Result<Inputs, Failure> {
        let (text, inexact) = (shader(parts), inexact_shader(parts));
        let case = load(&text).well_formed()?;
        let words = compile(&case.program, OptLevel::O0).map_err(|error| error.message)?;
        let module = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        Ok(Inputs { parts, text, inexact, case, module, builtin: ProbedTarget::new(Builtin, &Settings::default())? })
    }

    fn stages(&self) -> Result<Vec<Stage<'_>>, Failure> {
        let Inputs { parts, text, inexact, case, module, builtin } = self;
        // Without its last instruction, so that all of it is read before it is refused.
        let malformed = &module[..module.len() - 4];
        let is_valid = |module| validate(module, &Environment::default()).is_ok();
        let passes = |text: &str| {
            builtin.evaluate(&TestCase::new("case.hlsl", text)).is_ok_and(|it| it.verdict() == Verdict::Pass)
        };
        if !passes(text) || !passes(inexact) || is_valid(malformed) {
            return Err("the benchmark's inputs are not what it means to measure".into());
        }
        let mutant = |random_seed| {
            mutate(&Request { seed: text, donor: text, options: &Options::default(), weight: &|_| 1.0, random_seed })
        };
        Ok(vec![
            Stage::new("front end", || load(text)),
            Stage::new("interpreter", || hlslsmith_interpreter::run(case)),
            Stage::new("compiler, -O0", || compile(&case.program, OptLevel::O0)),
            Stage::new("compiler, -O3", || compile(&case.program, OptLevel::O3)),
            Stage::new("validator", move || is_valid(module)),
            Stage::new("validator, malformed module", move || is_valid(malformed)),
            Stage::new("whole case, with execution", move || passes(text)),
            Stage::new("whole case, with intervals", move || passes(inexact)),
            // Which mutations are drawn differs with the shader, and they differ in cost.
            Stage::new("50 mutants", move || (0..50).filter_map(mutant).count()),
            triage(10 * parts)?,
        ])
    }
}

fn report() -> Result<(), Failure> {
    const TURNS: usize = 7;
    println!("{:30} {:>6} {:>7}", "ten times the shader", "time", "memory");
    let [usual, large] = [Inputs::new(USUAL_PARTS)?, Inputs::new(10 * USUAL_PARTS)?];
    for (usual, large) in usual.stages()?.iter().zip(large.stages()?) {
        let memory = large.bytes() / usual.bytes();
        // The sizes take turns of about one length, since a shared machine's speed drifts.
        let mut times = [(); TURNS].map(|()| large.seconds(1) / usual.seconds(10));
        times.sort_by(f64::total_cmp);
        println!("{:30} {:>6.1} {memory:>7.1}", usual.name, times[TURNS / 2]);
    }
    Ok(())
}

fn main() -> Result<(), Failure> {
    let thread = std::thread::Builder::new().stack_size(limits::STACK_BYTES).spawn(report)?;
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
