//! Which run in the ledger a campaign is, and so where it starts.

use std::hash::{BuildHasher, RandomState};
use std::time::SystemTime;

use super::{Coverage, Length, Plan, Targets};
use crate::probe::ProbedTarget;
use crate::report::without_local_folders;
use crate::store::{Run, Store};
use crate::system::digest;

/// A campaign of so many cases goes on with the run of the same setup, seed and shard. If that run is complete but was
/// made with another build, it is done again and replaced. A campaign that is limited by time is always a new run, which
/// starts where those ended.
pub(super) fn run_for(plan: &Plan, targets: &Targets, store: &Store) -> Run {
    let (setup, builds, shard) = (setup(plan, targets), builds(targets), plan.shard);
    let limit = match plan.length {
        Length::Cases(limit) => Some(limit),
        Length::Time(_) => None,
    };
    let alike = || store.runs().filter(|run| run.setup == setup && run.shard == shard);
    let unfinished = alike().find(|run| run.limit == limit && run.builds == builds && !run.is_finished());
    // Shards must agree on a seed without talking to each other.
    let fresh = || if shard.count() > 1 { 0 } else { random_seed() };
    let seed = plan.seed.or(unfinished.map(|run| run.seed)).unwrap_or_else(fresh);

    let earlier = || alike().filter(|run| run.seed == seed);
    let is_within = |run: &&Run| run.limit.is_some() && limit.is_some_and(|limit| run.numbers.end <= limit);
    let now = SystemTime::now();
    let new_id = |distinction: String| digest(&[&setup, &seed.to_string(), &shard.to_string(), &distinction]);
    let (id, start) = match earlier().filter(is_within).max_by_key(|run| run.cases) {
        Some(run) if run.builds == builds || !run.is_finished() => return Run { limit, ..run.clone() },
        Some(run) => (run.id.clone(), 0),
        // A shard that starts afresh in another folder gets the same id, so that `merge` counts the two as one.
        None if limit.is_some() => (new_id(earlier().count().to_string()), 0),
        None => {
            let ends = earlier().filter(|run| run.builds == builds).map(|run| run.numbers.end);
            (new_id(humantime::format_rfc3339_nanos(now).to_string()), ends.max().unwrap_or(0))
        }
    };
    let versions =
        targets.tested.iter().map(|target| (target.kind().into(), without_local_folders(target.evaluator.version())));
    let started = humantime::format_rfc3339_seconds(now).to_string();
    Run {
        id,
        setup,
        builds,
        seed,
        shard,
        limit,
        numbers: start..start,
        started,
        targets: versions.collect(),
        ..Run::default()
    }
}

/// A seed that is short enough to type.
pub fn random_seed() -> u64 {
    RandomState::new().hash_one(()) % 1_000_000_000
}

/// Stored runs are found by this, so the form of what is hashed never changes.
fn setup(plan: &Plan, targets: &Targets) -> String {
    let flags: Vec<String> = plan.flags.iter().map(|flag| serde_json::Value::from(flag.as_str()).to_string()).collect();
    let (source, count) = (plan.source.identity(), targets.tested.len());
    let choices = format!("({source}, {}, {}, [{}], {count})", plan.reduce, plan.vulkan, flags.join(", "));
    let seeds = plan.seeds.as_ref().map(|seeds| seeds.digest());
    let later = seeds.as_deref().into_iter().chain((plan.coverage == Coverage::Follow).then_some("coverage"));
    digest(&targets.all().map(ProbedTarget::name).chain([choices.as_str()]).chain(later).collect::<Vec<_>>())
}

/// Our own program counts, since it holds the generator and any compiler that runs in this process.
fn builds(targets: &Targets) -> String {
    let describe = |file: std::fs::Metadata| {
        let age = file.modified().ok().and_then(|time| time.duration_since(SystemTime::UNIX_EPOCH).ok());
        format!("{} {}", file.len(), age.unwrap_or_default().as_nanos())
    };
    let program = std::env::current_exe().and_then(std::fs::metadata).map(describe).unwrap_or_default();
    digest(&targets.all().map(|target| target.evaluator.build()).chain([program.as_str()]).collect::<Vec<_>>())
}
