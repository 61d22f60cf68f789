//! Campaigns: many cases, taken to their verdicts on all cores, with one stored finding for each bug.
//!
//! A campaign of so many cases is *exact*: case *k* depends on the seed, the probes and the [`Plan`] alone, and its
//! counts and findings are the same for any number of jobs, and however often it is stopped and started again. One
//! that is limited by time gives that up, to steer around the bugs that it knows, and so does one that follows coverage.

pub mod artifact;
mod corpus;
mod descent;
mod draft;
mod explain;
mod feedback;
mod filter;
mod generated;
mod investigate;
mod lessons;
mod mark;
mod mix;
mod queue;
mod replay;
mod resume;
mod review;
mod schedule;
mod seeds;
mod source;
mod state;
mod steering;
mod targets;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

pub use generated::{Generated, Selection};
use hlslsmith_hlsl::limits::STACK_BYTES;
pub use mark::{Marked, mark};
pub use mix::Mix;
pub use resume::random_seed;
pub use review::{Review, ReviewEvent, Reviewed, review};
use schedule::Schedule;
pub use seeds::Seeds;
pub use source::{CaseSource, Cases, Drawn};
use state::CampaignState;
use steering::Turned;
pub use targets::Targets;

use crate::config::Config;
use crate::model::{Error, Shard, Standing, Verdict};
use crate::report::{Listing, RENDER, Summary};
use crate::store::{self, Run, Store, StoreError};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Length {
    /// Cases 0 up to this number, of which a shard takes its share.
    Cases(u64),
    /// Counted from the end of the probing.
    Time(Duration),
}

/// What is done with the edges of an instrumented compiler. The targets must have been opened to count them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coverage {
    Off,
    Count,
    /// Cases that reach new edges are kept and mutated.
    Follow,
}

/// What the user asks of a campaign.
#[derive(Clone)]
pub struct Plan {
    pub length: Length,
    /// Without one: that of the same campaign if it is unfinished in `out`, else 0 for a shard, else a random one.
    pub seed: Option<u64>,
    /// At least 1.
    pub jobs: usize,
    pub source: Arc<dyn CaseSource>,
    /// Shaders to mutate, beside the cases of `source`.
    pub seeds: Option<Arc<Seeds>>,
    pub coverage: Coverage,
    pub shard: Shard,
    pub out: PathBuf,
    pub reduce: bool,
    /// The flags that the targets were opened with, and whether they run every module on a driver.
    pub flags: Vec<String>,
    pub vulkan: bool,
}

impl Plan {
    /// Generated cases with every feature, on all cores, with reduction.
    pub fn new(length: Length, out: impl Into<PathBuf>) -> Plan {
        Plan {
            length,
            seed: None,
            jobs: std::thread::available_parallelism().map_or(1, usize::from),
            source: Arc::new(Selection::default()),
            seeds: None,
            coverage: Coverage::Off,
            shard: Shard::default(),
            out: out.into(),
            reduce: true,
            flags: Vec::new(),
            vulkan: false,
        }
    }

    fn is_exact(&self) -> bool {
        matches!(self.length, Length::Cases(_))
    }
}

/// News from a running campaign.
#[derive(Clone, Debug)]
pub enum Event {
    /// A target is being probed, unless its results are cached.
    Probing { target: String, version: String },
    /// Something that limits what the campaign can find.
    Warning(String),
    /// `done` cases were tested by an earlier start.
    Started { seed: u64, done: u64 },
    /// The folder has something that it did not have.
    Found { standing: Standing, target: String, verdict: Verdict, signature: String },
    /// The campaign goes on with the new build of this target.
    Rebuilt(String),
    /// Several times a second.
    Progress(Progress),
}

#[derive(Clone, Debug)]
pub struct Progress {
    pub cases: u64,
    /// How many there will be, if that is known.
    pub total: Option<u64>,
    pub seconds: f64,
    pub verdicts: Vec<(Verdict, u64)>,
    pub findings: usize,
    /// How many have been reached, if they are counted.
    pub edges: Option<u64>,
    /// Failures that are being reduced right now.
    pub reducing: usize,
}

#[derive(Debug, thiserror::Error)]
pub enum CampaignError {
    #[error(transparent)]
    Evaluation(#[from] Error),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("cannot start the threads: {0}")]
    Threads(#[from] rayon::ThreadPoolBuildError),
    #[error("{0}; this is a bug in hlslsmith")]
    Internal(String),
}

/// What stays the same for as long as no target is rebuilt.
struct Context<'a> {
    plan: &'a Plan,
    targets: &'a Targets,
    seed: u64,
}

/// Runs a campaign until it is over or `stop` is set. `config` tells which bugs are known.
pub fn run(
    plan: &Plan,
    mut targets: Targets,
    config: &Config,
    stop: &AtomicBool,
    observe: &mut dyn FnMut(Event),
) -> Result<Summary, CampaignError> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(plan.jobs).stack_size(STACK_BYTES).build()?;
    plan.source.open(&[])?;
    if plan.coverage != Coverage::Off {
        pool.install(|| feedback::require_instrumentation(&targets.tested))?
            .into_iter()
            .map(Event::Warning)
            .for_each(&mut *observe);
    }
    plan.seeds.iter().flat_map(|seeds| seeds.warnings()).map(Event::Warning).for_each(&mut *observe);
    let mut store = Store::open(&plan.out, RENDER)?;
    store.lock_warning().map(Event::Warning).into_iter().for_each(&mut *observe);
    for target in targets.all() {
        observe(Event::Probing { target: target.name().into(), version: target.evaluator.version().into() });
        target.evaluator.warnings().into_iter().map(Event::Warning).for_each(&mut *observe);
        pool.install(|| target.support().map(drop))?;
    }
    let mut run = resume::run_for(plan, &targets, &store);
    run.seeds = plan.seeds.as_ref().map(|seeds| seeds.counts());
    observe(Event::Started { seed: run.seed, done: run.cases });

    let mut rebuilds = Vec::new();
    loop {
        let context = Context { plan, targets: &targets, seed: run.seed };
        match context.run_one_build(&mut store, &mut run, &pool, stop, observe)? {
            Ending::Over(steering) => {
                let mut summary = Summary::new(&Listing::new(&store, config), &[&run], run.hit_keys());
                summary.steering = steering.into_iter().map(|turned| turned.listed(&summary)).collect();
                summary.warnings.extend(rebuilds);
                return Ok(summary);
            }
            Ending::Rebuilt(target) => {
                rebuilds
                    .push(format!("`{target}` was rebuilt after {} cases; each finding names its build", run.cases));
                observe(Event::Rebuilt(target));
                targets = targets.reopen()?;
                run.probed = false;
            }
        }
    }
}

/// Adds the findings and campaigns of `folders` to `out`, and sums up those of `folders`.
pub fn merge(folders: &[PathBuf], out: &Path, config: &Config) -> Result<Summary, StoreError> {
    let merged = store::merge(folders, out, RENDER)?;
    let mut summary =
        Summary::new(&Listing::new(&merged.store, config), &Vec::from_iter(&merged.runs), merged.keys.iter());
    summary.warnings.extend(merged.warnings.into_iter().chain(merged.store.lock_warning()));
    Ok(summary)
}

enum Ending {
    Over(Vec<Turned>),
    Rebuilt(String),
}

impl Context<'_> {
    fn run_one_build(
        &self,
        store: &mut Store,
        run: &mut Run,
        pool: &rayon::ThreadPool,
        stop: &AtomicBool,
        observe: &mut dyn FnMut(Event),
    ) -> Result<Ending, CampaignError> {
        let probe =
            || self.targets.all().try_for_each(|target| target.support().map(drop)).map_err(CampaignError::from);
        let mut state = match pool.install(|| probe().and_then(|()| CampaignState::open(self, store, run))) {
            Err(CampaignError::Evaluation(Error::Rebuilt(target))) => return Ok(Ending::Rebuilt(target)),
            state => state?,
        };
        state.save()?;
        let (mut state, error) = Schedule::run(self, state, pool, stop, observe);
        let ending = match error {
            // The state may be half-way through a case. The ledger on disk is not.
            Some(error @ (CampaignError::Store(_) | CampaignError::Internal(_))) => return Err(error),
            None | Some(CampaignError::Evaluation(Error::Interrupted)) => Ok(Ending::Over(state.turned_down())),
            Some(CampaignError::Evaluation(Error::Rebuilt(target))) => Ok(Ending::Rebuilt(target)),
            Some(error) => Err(error),
        };
        if !self.plan.is_exact() || matches!(ending, Ok(Ending::Rebuilt(_))) {
            state.give_up_waiting()?;
        }
        state.note_lessons();
        state.save()?;
        state.publish_hits()?;
        ending
    }
}
