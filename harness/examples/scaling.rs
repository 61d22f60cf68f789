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
use hlslsmith_hlsl::options::Options;
use hlslsmith_hlsl::source::Sources;
use hlslsmith_hlsl::{case, limits};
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

fn triage(records: usize) -> Result<Cost, Failure> {
    let (out, config, stop) = (tempfile::tempdir()?, Config::default(), AtomicBool::new(false));
    let targets = Targets { tested: vec![ProbedTarget::new(Crashes(records), &Settings::default())?], baseline: None };
    let plan = Plan { seed: Some(1), reduce: false, ..Plan::new(Length::Cases(3 * records as u64), out.path()) };
    campaign::run(&plan, targets, &config, &stop, &mut drop)?;
    let review =
        Review { folder: out.path(), targets: &[], flags: None, jobs: 1, config: &config, stop: &stop, observe: &drop };
    let stored = campaign::review(&review)?.rows.len();
    // Not every stack is hit.
    let (Cost { seconds, bytes }, scale) = (cost(|| campaign::review(&review)), records as f64 / stored as f64);
    Ok(Cost { seconds: seconds * scale, bytes: (bytes as f64 * scale) as usize })
}

struct Cost {
    seconds: f64,
    bytes: usize,
}

/// The best time of 40 runs, or of as many as fit into three seconds, and the most memory that a run adds.
fn cost<T>(run: impl Fn() -> T) -> Cost {
    let before = HEAP.current_usage();
    HEAP.reset_peak_usage();
    let once = |_| {
        let start = Instant::now();
        black_box(run());
        start.elapsed().as_secs_f64()
    };
    let start = Instant::now();
    Cost {
        seconds: (0..40).take_while(|_| start.elapsed().as_secs() < 3).map(once).fold(f64::INFINITY, f64::min),
        bytes: HEAP.peak_usage() - before,
    }
}

type Failure = Box<dyn Error + Send + Sync>;

fn stages(parts: usize) -> Result<Vec<(&'static str, Cost)>, Failure> {
    let text = shader(parts);
    let load = || case::load(Sources::new("case.hlsl", text.as_str()), &Options::default()).well_formed();
    let case = load()?;
    let words = compile(&case.program, OptLevel::O0).map_err(|error| error.message)?;
    let module: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    // Without its last instruction, so that all of it is read before it is refused.
    let malformed = &module[..module.len() - 4];
    let (environment, probed) = (Environment::default(), ProbedTarget::new(Builtin, &Settings::default())?);
    let whole = || probed.evaluate(&TestCase::new("case.hlsl", text.as_str())).map(|evaluation| evaluation.verdict());
    if whole()? != Verdict::Pass || validate(malformed, &environment).is_ok() {
        return Err("the benchmark's inputs are not what it means to measure".into());
    }
    let inexact = inexact_shader(parts);
    let within_intervals = || probed.evaluate(&TestCase::new("case.hlsl", inexact.as_str())).map(|it| it.verdict());
    if within_intervals()? != Verdict::Pass {
        return Err("the benchmark's inexact shader does not pass".into());
    }
    let (seed, options) = (text.as_str(), &Options::default());
    let mutant = |random_seed| mutate(&Request { seed, donor: seed, options, weight: &|_| 1.0, random_seed });
    Ok(vec![
        ("front end", cost(load)),
        ("interpreter", cost(|| hlslsmith_interpreter::run(&case))),
        ("compiler, -O0", cost(|| compile(&case.program, OptLevel::O0))),
        ("compiler, -O3", cost(|| compile(&case.program, OptLevel::O3))),
        ("validator", cost(|| validate(&module, &environment))),
        ("validator, malformed module", cost(|| validate(malformed, &environment))),
        ("whole case, with execution", cost(whole)),
        ("whole case, with intervals", cost(within_intervals)),
        ("ten mutations", cost(|| (0..10).filter_map(mutant).count())),
        ("triage", triage(10 * parts)?),
    ])
}

fn report() -> Result<(), Failure> {
    println!("{:30} {:>6} {:>7}", "ten times the shader", "time", "memory");
    for ((stage, usual), (_, large)) in stages(USUAL_PARTS)?.into_iter().zip(stages(10 * USUAL_PARTS)?) {
        println!("{stage:30} {:>6.1} {:>7.1}", large.seconds / usual.seconds, large.bytes as f64 / usual.bytes as f64);
    }
    Ok(())
}

fn main() -> Result<(), Failure> {
    let thread = std::thread::Builder::new().stack_size(limits::STACK_BYTES).spawn(report)?;
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
