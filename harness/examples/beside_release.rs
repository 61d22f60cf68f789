//! Two builds of hlslsmith side by side, through their command lines. Run it on an idle machine:
//!
//! `cargo run --release -p hlslsmith-harness --example beside_release -- NEW OLD [DXC [MINUTES]]`
//!
//! It times the `core` profile on `builtin`. Given a `dxc`, it instead counts the groups that each finds over time.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use serde_json::Value;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// The builds take turns, since a shared machine's speed drifts.
const TURNS: u32 = 6;
const CASES_PER_TURN: u32 = 1_000;
const MINUTES: [u64; 8] = [1, 2, 5, 10, 20, 30, 45, 60];

fn main() -> Result<()> {
    match &Vec::from_iter(std::env::args().skip(1))[..] {
        [new, old] => speed([new, old]),
        [new, old, dxc] => groups([new, old], dxc, 10),
        [new, old, dxc, minutes] => groups([new, old], dxc, minutes.parse()?),
        _ => Err("give the new binary, the old one, and perhaps a dxc and a number of minutes".into()),
    }
}

/// What `program` prints for these words, with `last` after them.
fn run(program: &str, words: &str, last: &Path) -> Result<String> {
    let output = Command::new(program).args(words.split(' ')).arg(last).stderr(Stdio::null()).output()?;
    match output.status.code() {
        Some(0 | 1) => Ok(String::from_utf8(output.stdout)?),
        _ => Err(format!("`{program} {words} {}` failed: {}", last.display(), output.status).into()),
    }
}

fn number(object: &Value, key: &str) -> Result<f64> {
    Ok(object[key].as_f64().ok_or_else(|| format!("the summary has no `{key}`"))?)
}

fn speed(programs: [&str; 2]) -> Result<()> {
    let (mut seconds, mut lines) = ([0.0; 2], [0; 2]);
    for (seed, (at, program)) in (1..=TURNS).flat_map(|seed| programs.into_iter().enumerate().map(move |it| (seed, it)))
    {
        let (folder, cases) = (tempfile::tempdir()?, tempfile::tempdir()?);
        let words = format!("fuzz --profile core --seed {seed} --cases {CASES_PER_TURN} --jobs 1 --json --out");
        seconds[at] += number(&serde_json::from_str(&run(program, &words, folder.path())?)?, "seconds")?;
        run(program, &format!("gen --profile core --seed {seed} --count {CASES_PER_TURN} --out"), cases.path())?;
        for file in fs::read_dir(&cases)? {
            lines[at] += fs::read_to_string(file?.path())?.lines().count();
        }
    }
    let cases = f64::from(TURNS * CASES_PER_TURN);
    for (at, name) in ["new", "old"].into_iter().enumerate() {
        println!("{name}: {:.2} ms for a case of {:.0} lines", seconds[at] / cases * 1e3, lines[at] as f64 / cases);
    }
    println!("old time for a line over new: {:.2}", seconds[1] / lines[1] as f64 / (seconds[0] / lines[0] as f64));
    Ok(())
}

/// Both run at once, with one job each. The new build then groups both folders, so that one rule counts them.
fn groups(programs: [&str; 2], dxc: &str, minutes: u64) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let campaign = |name: &str, program: &str| -> Result<(Value, Vec<Duration>)> {
        let out = folder.path().join(name);
        let words = format!("fuzz --target dxc={dxc} --time {minutes}m --seed 1 --jobs 1 --json --out");
        let summary = serde_json::from_str(&run(program, &words, &out)?)?;
        Ok((summary, ages(&out, &run(programs[0], &format!("triage --json --target dxc={dxc}"), &out)?)?))
    };
    let (new, old) = std::thread::scope(|scope| {
        let old = scope.spawn(|| campaign("old", programs[1]));
        (campaign("new", programs[0]), old.join())
    });
    let marks = Vec::from_iter(MINUTES.into_iter().filter(|&mark| mark < minutes).chain([minutes]));
    println!("groups after {marks:?} minutes");
    for (name, (summary, ages)) in [("new", new?), ("old", old.map_err(|_| "a campaign panicked")??)] {
        // Reductions go on a little past the end, and what they tell apart then belongs to the last count.
        let count = |&mark: &u64| ages.iter().filter(|age| mark == minutes || age.as_secs() <= mark * 60).count();
        let runs = number(&summary, "compiles")? + number(&summary, "reduction_compiles")?;
        let repeats = number(&summary, "repeat_compiles")
            .map(|repeats| format!(", {:.1}% on known bugs", 100.0 * repeats / runs));
        let counts = Vec::from_iter(marks.iter().map(count));
        println!("{name}: {counts:?}; {} cases, {runs} runs{}", summary["cases"], repeats.unwrap_or_default());
    }
    Ok(())
}

/// For each group of bugs that `triage --json` has listed, how long after the campaign's start its first record was stored.
fn ages(folder: &Path, listing: &str) -> Result<Vec<Duration>> {
    let read = |path: &Path| -> Result<Value> { Ok(serde_json::from_slice(&fs::read(path)?)?) };
    let time = |value: &Value| humantime::parse_rfc3339(value.as_str().unwrap_or_default());
    let ledger = read(&folder.join("campaigns.json"))?;
    let run = ledger["runs"].as_object().and_then(|runs| runs.values().next()).ok_or("the ledger has no run")?;
    let mut ages: BTreeMap<String, Duration> = BTreeMap::new();
    for line in listing.lines() {
        let record: Value = serde_json::from_str(line)?;
        if let (Some("bug"), Some(dir)) = (record["standing"].as_str(), record["dir"].as_str()) {
            let found = time(&read(&Path::new(dir).join("finding.json"))?["found"])?;
            let age = found.duration_since(time(&run["started"])?).unwrap_or_default();
            ages.entry(record["group"].to_string()).and_modify(|first| *first = age.min(*first)).or_insert(age);
        }
    }
    Ok(ages.into_values().collect())
}
