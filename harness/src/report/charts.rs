//! The numbers behind the charts on the page.

use std::collections::BTreeSet;
use std::time::{Duration, SystemTime};

use hlslsmith_hlsl::features::Feature;
use minijinja::{Value, context};

use super::Listed;
use crate::store::{FeatureCounts, Run, Store};

/// More findings than this are drawn as a line alone.
const MOST_DOTS: usize = 300;

fn whole_seconds(seconds: f64) -> Duration {
    Duration::from_secs(seconds.ceil() as u64)
}

pub(super) fn duration(seconds: f64) -> String {
    humantime::format_duration(whole_seconds(seconds)).to_string()
}

/// The count of findings against time, as points on a scale of 0 to 100 each way.
pub(super) fn timeline(store: &Store, findings: &[Listed]) -> Option<Value> {
    let parse = |text: &str| humantime::parse_rfc3339(text).ok();
    let dated =
        findings.iter().filter_map(|listed| Some((parse(&store.get(&listed.members[0].key)?.finding.found)?, listed)));
    let mut dated: Vec<(SystemTime, &Listed)> = dated.collect();
    dated.sort_by_key(|(time, _)| *time);
    let ends = store.runs().filter_map(|run| {
        let start = parse(&run.started)?;
        Some([start, start.checked_add(whole_seconds(run.seconds.min(1e9)))?])
    });
    let times: BTreeSet<SystemTime> = ends.flatten().chain(dated.iter().map(|(time, _)| *time)).collect();
    let (&start, &end) = (times.first()?, times.last()?);
    let since = |time: SystemTime| time.duration_since(start).unwrap_or_default().as_secs_f64();
    let point = |(index, (time, listed)): (usize, &(SystemTime, &Listed))| {
        let (x, y) =
            (100.0 * since(*time) / since(end).max(1.0), 100.0 - 100.0 * (index + 1) as f64 / dated.len() as f64);
        context! { x => format!("{x:.2}"), y => format!("{y:.2}"), id => listed.id, verdict => listed.verdict, title => listed.title }
    };
    let points: Vec<Value> = dated.iter().enumerate().map(point).collect();
    let label = |time| humantime::format_rfc3339_seconds(time).to_string().replace('T', " ").replace('Z', " UTC");
    (!points.is_empty())
        .then(|| context! { has_dots => points.len() <= MOST_DOTS, points, start => label(start), end => label(end) })
}

/// The count of edges against the time spent, one run after another, as points on a scale of 0 to 100 each way.
pub(super) fn edge_chart(runs: &[&Run]) -> Option<Value> {
    let mut runs: Vec<&Run> = runs.iter().copied().filter(|run| !run.edge_history.is_empty()).collect();
    runs.sort_by_key(|run| (&run.started, run.edges));
    let (mut points, mut spent) = (Vec::new(), 0.0);
    for run in runs {
        points.extend(run.edge_history.iter().map(|&(seconds, edges)| (spent + seconds, edges)));
        spent += run.seconds.min(1e9);
    }
    let most = points.iter().map(|&(_, edges)| edges).max()?;
    let scaled = |&(seconds, edges): &(f64, u64)| {
        format!("{:.2},{:.2}", 100.0 * seconds / spent.max(0.001), 100.0 - 100.0 * edges as f64 / most.max(1) as f64)
    };
    let duration = duration(spent);
    Some(context! { points => Vec::from_iter(points.iter().map(scaled)).join(" "), most, duration })
}

/// A row for each feature that was generated, with a count and a shade from 0 to 1 for each address space.
pub(super) fn feature_rows(runs: &[&Run]) -> Vec<Value> {
    let mut sum = FeatureCounts::default();
    runs.iter().for_each(|run| sum.add(&run.feature_counts));
    let most = Feature::spaces().iter().map(|&space| sum.cases(space)).max().unwrap_or(0).max(1);
    let row = |feature: Feature| {
        let counts = (0..Feature::spaces().len()).map(|space| sum.with_space(feature, space));
        let cells: Vec<_> =
            counts.map(|count| (count, format!("{:.2}", (count as f64 / most as f64).sqrt()))).collect();
        context! { name => feature.name(), summary => feature.summary(), cases => sum.cases(feature), cells }
    };
    Feature::all().filter(|&feature| sum.cases(feature) > 0).map(row).collect()
}
