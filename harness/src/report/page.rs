//! One HTML page about a findings folder, which loads nothing. The findings are data in it, and its script shows as many
//! at a time as one can look at. The template escapes every value, and the script only ever sets text.

use std::collections::BTreeSet;
use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use hlslsmith_hlsl::features::Feature;
use minijinja::{Environment, Value, context};
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::text::{inert, inert_json};
use super::{Listed, Listing, RENDER, Summary, charts, explorer};
use crate::config::Config;
use crate::model::Standing;
use crate::store::{Entry, Run, Store, StoreError};
use crate::system::files::write_atomically;
use crate::triage::Priority;

/// In the head of every page that we write, and so may write again.
const MARK: &str = r#"<meta name="generator" content="hlslsmith">"#;
const SCRIPT: &str = include_str!("page.js");

/// A group, as `page.js` takes it.
#[derive(Serialize)]
struct Card<'a> {
    #[serde(flatten)]
    listed: Listed,
    kind: &'a str,
    standing: Standing,
    found: &'a str,
    detail: String,
    report: String,
    explorer: Option<String>,
    /// One for each member.
    shaders: Vec<String>,
}

/// Writes the page about `folder` to `path`, and returns its summary.
pub fn write_page(folder: &Path, path: &Path, config: &Config) -> Result<Summary, StoreError> {
    let store = Store::read(folder, RENDER)?;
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
    let all = summary.agenda().into_iter().chain(&summary.disagreements).chain(&summary.own_faults);
    let cards = serde_json::to_string(&Vec::from_iter(all.filter_map(|listed| card(store, listed))));
    let cards = inert_json(&cards.expect("every key is a string")).replace('<', r"\u003c");
    // A checkout on Windows may have other line ends, which a browser changes before it takes the digest.
    let script = SCRIPT.replace('\r', "");
    context! {
        cards => Value::from_safe_string(cards),
        script_digest => Value::from_safe_string(STANDARD.encode(Sha256::digest(&script))),
        script => Value::from_safe_string(script),
        priorities => Priority::ALL.map(|priority| (priority.number(), priority.name())),
        cases => summary.cases,
        duration => charts::duration(summary.seconds),
        verdicts => Vec::from_iter(summary.verdicts.clone()),
        count => summary.findings.len(),
        versions => runs.iter().flat_map(|run| &run.targets).collect::<BTreeSet<_>>(),
        features_off => Vec::from_iter(summary.features_off.iter()),
        sources => summary.lines_on_sources(),
        timeline => charts::timeline(store, &summary.findings),
        edges => charts::edge_chart(runs),
        spaces => Vec::from_iter(Feature::spaces().iter().map(|space| space.name())),
        feature_rows => charts::feature_rows(runs),
    }
}

fn card<'a>(store: &'a Store, listed: &Listed) -> Option<Card<'a>> {
    let entries = Vec::from_iter(listed.members.iter().filter_map(|member| store.get(&member.key)));
    let case = |entry: &Entry| entry.case().unwrap_or_else(|_| "// case.hlsl cannot be read".into());
    let shaders = entries.iter().map(|entry| entry.finding.evidence.rewritten.clone().unwrap_or_else(|| case(entry)));
    let (shaders, first) = (Vec::from_iter(shaders.map(|shader| inert(&shader))), *entries.first()?);
    // The page may be published, and the folders are this machine's.
    let mut listed = Listed { dir: String::new(), target: String::new(), ..listed.clone() };
    listed.members.iter_mut().for_each(|member| member.dir.clear());
    let finding = &first.finding;
    Some(Card {
        listed,
        kind: &finding.kind,
        standing: finding.standing,
        found: &finding.found,
        detail: inert(&finding.detail),
        report: inert(&first.report(&case(first), RENDER)),
        explorer: explorer::link(finding, &shaders[0]).map(|(link, _)| link),
        shaders,
    })
}
