//! How time and memory grow with the size of the input: `cargo run --release -p hlslsmith-harness --example scaling`.
//!
//! Each stage takes a shader of the usual size and one ten times as large, and the ratios are printed.

use std::error::Error;
use std::hint::black_box;
use std::time::Instant;

use hlslsmith_compiler::{OptLevel, compile};
use hlslsmith_harness::evaluate::Settings;
use hlslsmith_harness::model::Verdict;
use hlslsmith_harness::oracle::TestCase;
use hlslsmith_harness::probe::ProbedTarget;
use hlslsmith_harness::target::Builtin;
use hlslsmith_hlsl::options::Options;
use hlslsmith_hlsl::source::Sources;
use hlslsmith_hlsl::{case, limits};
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

struct Cost {
    seconds: f64,
    bytes: usize,
}

/// The best time of many runs, and the most memory that a run adds.
fn cost<T>(run: impl Fn() -> T) -> Cost {
    let before = HEAP.current_usage();
    HEAP.reset_peak_usage();
    let once = |_| {
        let start = Instant::now();
        black_box(run());
        start.elapsed().as_secs_f64()
    };
    Cost { seconds: (0..40).map(once).fold(f64::INFINITY, f64::min), bytes: HEAP.peak_usage() - before }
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
    Ok(vec![
        ("front end", cost(load)),
        ("interpreter", cost(|| hlslsmith_interpreter::run(&case))),
        ("compiler, -O0", cost(|| compile(&case.program, OptLevel::O0))),
        ("compiler, -O3", cost(|| compile(&case.program, OptLevel::O3))),
        ("validator", cost(|| validate(&module, &environment))),
        ("validator, malformed module", cost(|| validate(malformed, &environment))),
        ("whole case, with execution", cost(whole)),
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
