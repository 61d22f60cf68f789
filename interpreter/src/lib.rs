//! The reference: what a case means, or why it means nothing.
//!
//! [`run`] executes every thread of every group and gives the final memory, or a located [`Stop`]. An inexact float
//! comes with its interval, and a value that the language leaves open says so. It never panics on a checked program, ends
//! within its [`Limits`], and shares no evaluation code with the compiler or the SPIR-V executor. docs/undefined.md lists
//! what it reports.

mod avoided;
mod cell;
mod code;
mod lower;
mod machine;
mod map;
mod number;
mod observe;
mod orders;
mod outcome;
mod sampling;
mod stop;

pub use avoided::Avoided;
use hlslsmith_hlsl::case::Case;
pub use observe::{Observations, Seen};
pub use outcome::{Coverage, Final, Gap, Interval, Mismatch, Outcome, Promise, Use};
pub use stop::{Stop, StopKind, Undefined};

/// How much a run may take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// In all threads together. A step is about one operation on a scalar or a vector.
    pub steps: u64,
    /// Scalars held at once: resources, group memory and the variables of the threads that are under way.
    pub scalars: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Limits { steps: 50_000_000, scalars: 1 << 24 }
    }
}

/// Runs `case` within the default limits.
pub fn run(case: &Case) -> Result<Outcome, Stop> {
    run_within(case, Limits::default())
}

pub fn run_within(case: &Case, limits: Limits) -> Result<Outcome, Stop> {
    interpret(case, limits, None)
}

/// Runs `case`, more slowly, and also tells what each expression gave.
pub fn observe(case: &Case, limits: Limits) -> Result<(Outcome, Observations), Stop> {
    let mut observations = Observations::default();
    Ok((interpret(case, limits, Some(&mut observations))?, observations))
}

fn interpret(case: &Case, limits: Limits, observations: Option<&mut Observations>) -> Result<Outcome, Stop> {
    case.program.require_run().map_err(|reason| Stop { kind: StopKind::Unsupported, diagnostic: Box::new(reason) })?;
    let map = map::Map::new(case, limits)?;
    let code = lower::lower(case, &map, limits, observations.is_some())?;
    let plan = machine::Plan { case, map: &map, code: &code, limits };
    orders::run(plan, observations.unwrap_or(&mut Observations::default()))
}
