//! One HTML page about a findings folder. It has no script and loads nothing; the template escapes every value.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::SystemTime;

use hlslsmith_hlsl::features::Feature;
use minijinja::{Environment, Value, context};

use super::text::inert;
use super::{Listed, Listing, Summary, explorer, markdown};
use crate::config::Config;
use crate::model::Verdict;
use crate::store::{Entry, FeatureCounts, Run, Store, StoreError};
use crate::system::files::write_atomically;
use crate::system::shell::Shell;

/// In the head of every page that we write, and so may write again.
const MARK: &str = r#"<meta name="generator" content="hlslsmith">"#;

/// Writes the page about `folder` to `path`, and returns its summary.
pub fn write_page(folder: &Path, path: &Path, config: &Config) -> Result<Summary, StoreError> {
    let store = Store::read(folder, markdown)?;
    let is_foreign = |old: Vec<u8>| !old.is_empty() && !String::from_utf8_lossy(&old).contains(MARK);
    if path.exists() && (!path.is_file() || std::fs::read(path).map_or(true, is_foreign)) {
        return Err(StoreError::Foreign(path.to_owned()));
    }
    let mut environment = Environment::new();
    environment.set_trim_blocks(true);
    let runs: Vec<&Run> = store.runs().collect();
    let summary = Summary::new(&Listing::new(&store, config), &runs, store.entries().map(Entry::key));
    let page = environment.render_named_str("page.html", include_str!("page.html"), values(&store, &runs, &summary));
    write_atomically(path, inert(&page.expect("the template takes any values")).as_bytes())
        .map_err(StoreError::io("write", path))?;
    Ok(summary)
}

fn values(store: &Store, runs: &[&Run], summary: &Summary) -> Value {
    let mut groups: BTreeMap<&str, BTreeMap<Verdict, Vec<Value>>> = BTreeMap::new();
    let mut findings: Vec<&Listed> = summary.findings.iter().collect();
    findings.sort_by_key(|listed| (listed.known, listed.flaw, !listed.reduced, Reverse(listed.hits)));
    for listed in findings {
        let Some(entry) = store.get(&listed.members[0].key) else { continue };
        groups.entry(&entry.finding.kind).or_default().entry(listed.verdict).or_default().push(card(store, listed));
    }
    let targets: Vec<Value> =
        groups.into_iter().map(|(kind, verdicts)| context! { kind, verdicts => Vec::from_iter(verdicts) }).collect();
    let cards = |list: &[Listed]| list.iter().map(|listed| card(store, listed)).collect::<Vec<_>>();
    context! {
        cases => summary.cases,
        duration => humantime::format_duration(whole_seconds(summary.seconds)).to_string(),
        verdicts => Vec::from_iter(summary.verdicts.clone()),
        count => summary.findings.len(),
        versions => runs.iter().flat_map(|run| &run.targets).collect::<BTreeSet<_>>(),
        features_off => Vec::from_iter(summary.features_off.iter()),
        targets,
        disagreements => cards(&summary.disagreements),
        own_faults => cards(&summary.own_faults),
        timeline => timeline(store, &summary.findings), edges => edge_chart(runs), sources => summary.lines_on_sources(),
        spaces => Vec::from_iter(Feature::spaces().iter().map(|space| space.name())),
        feature_rows => feature_rows(runs),
    }
}

fn whole_seconds(seconds: f64) -> std::time::Duration {
    std::time::Duration::from_secs(seconds.ceil() as u64)
}

fn card(store: &Store, listed: &Listed) -> Value {
    let mut members = listed.members.iter().filter_map(|member| {
        let entry = store.get(&member.key)?;
        let case = entry.case().unwrap_or_else(|_| "// case.hlsl cannot be read".into());
        Some((member, &entry.finding, entry.finding.evidence.rewritten.clone().unwrap_or(case)))
    });
    let Some((_, finding, shader)) = members.next() else { return Value::UNDEFINED };
    context! {
        id => listed.id,
        verdict => finding.verdict,
        signature => listed.signature,
        detail => finding.detail,
        found => finding.found,
        reduced => finding.reduced,
        evidence => finding.evidence,
        hits => listed.hits,
        origin => listed.origin, lineage => listed.lineage, flaw => listed.flaw,
        known => listed.known,
        tracker => listed.link.as_ref().filter(|link| link.starts_with("https://") || link.starts_with("http://")),
        command => Shell::of_host(&finding.evidence.host).lines(&finding.evidence.command),
        explorer => explorer::link(finding, &shader).map(|(link, _)| link),
        reason => listed.reason,
        others => members.map(|(member, _, shader)| (&member.signature, member.known, shader)).collect::<Vec<_>>(),
        shader,
    }
}

/// The count of findings against time, as points on a scale of 0 to 100 each way.
fn timeline(store: &Store, findings: &[Listed]) -> Option<Value> {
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
        context! { x => format!("{x:.2}"), y => format!("{y:.2}"), id => listed.id, verdict => listed.verdict, signature => listed.signature }
    };
    let points: Vec<Value> = dated.iter().enumerate().map(point).collect();
    let label = |time| humantime::format_rfc3339_seconds(time).to_string().replace('T', " ").replace('Z', " UTC");
    (!points.is_empty()).then(|| context! { points, start => label(start), end => label(end) })
}

/// The count of edges against the time spent, one run after another, as points on a scale of 0 to 100 each way.
fn edge_chart(runs: &[&Run]) -> Option<Value> {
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
    let duration = humantime::format_duration(whole_seconds(spent)).to_string();
    Some(context! { points => Vec::from_iter(points.iter().map(scaled)).join(" "), most, duration })
}

/// A row for each feature that was generated, with a count and a shade from 0 to 1 for each address space.
fn feature_rows(runs: &[&Run]) -> Vec<Value> {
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
