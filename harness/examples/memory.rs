//! What a campaign of a million cases on `builtin` keeps resident, and in what. It needs Linux.
//!
//! `cargo run --release -p hlslsmith-harness --example memory -- [CASES]`

use std::sync::atomic::AtomicBool;

use hlslsmith_harness::campaign::{self, Event, Length, Plan, Targets};
use hlslsmith_harness::config::Config;
use hlslsmith_harness::evaluate::Settings;
use hlslsmith_harness::model::Verdict;
use hlslsmith_harness::probe::ProbedTarget;
use hlslsmith_harness::target::Builtin;
use hlslsmith_hlsl::limits::STACK_BYTES;

#[cfg(feature = "mimalloc")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const ROWS: u64 = 10;

/// In megabytes.
#[derive(Default)]
struct Reading {
    /// Of `heap`, if the allocator tells.
    in_use: Option<f64>,
    heap: f64,
    stacks: f64,
    files: f64,
}

impl Reading {
    fn now() -> Result<Reading> {
        let mut reading = Reading { in_use: heap_in_use(), ..Reading::default() };
        let (mut is_file, mut is_stack) = (false, false);
        for line in std::fs::read_to_string("/proc/self/smaps")?.lines() {
            if let Some(size) = megabytes(line, "Size:") {
                is_stack |= (size * 1e6 / STACK_BYTES as f64 - 1.0).abs() < 0.01;
            } else if let Some(resident) = megabytes(line, "Rss:") {
                match (is_file, is_stack) {
                    (true, _) => reading.files += resident,
                    (_, true) => reading.stacks += resident,
                    _ => reading.heap += resident,
                }
            } else if !line.starts_with(char::is_uppercase) {
                (is_file, is_stack) = (line.contains('/'), line.ends_with("[stack]"));
            }
        }
        Ok(reading)
    }

    fn resident(&self) -> f64 {
        self.heap + self.stacks + self.files
    }
}

fn megabytes(line: &str, label: &str) -> Option<f64> {
    let kilobytes = line.strip_prefix(label)?.split_whitespace().next()?;
    Some(kilobytes.parse::<f64>().ok()? * 1024.0 / 1e6)
}

#[cfg(all(target_os = "linux", target_env = "gnu", not(feature = "mimalloc")))]
#[allow(unsafe_code, reason = "only glibc knows what it has handed out, and counting would slow the campaign")]
fn heap_in_use() -> Option<f64> {
    // SAFETY: no pointers are involved.
    let info = unsafe { libc::mallinfo() };
    Some(f64::from(info.uordblks + info.hblkhd) / 1e6)
}

#[cfg(not(all(target_os = "linux", target_env = "gnu", not(feature = "mimalloc"))))]
fn heap_in_use() -> Option<f64> {
    None
}

/// Prints the means of `readings`, and gives that of all that is resident.
fn print_row(cases: u64, readings: &[Reading]) -> f64 {
    let mean = |part: fn(&Reading) -> f64| readings.iter().map(part).sum::<f64>() / readings.len() as f64;
    let (resident, heap) = (mean(Reading::resident), mean(|it| it.heap));
    let (stacks, files) = (mean(|it| it.stacks), mean(|it| it.files));
    let in_use: Option<f64> = readings.iter().map(|it| it.in_use).sum();
    let in_use = in_use.map_or("-".into(), |sum| format!("{:.1}", sum / readings.len() as f64));
    println!("{cases:9} {resident:9.1} {heap:9.1} {in_use:>9} {stacks:9.1} {files:9.1}");
    resident
}

fn main() -> Result<()> {
    let cases: u64 = std::env::args().nth(1).map_or(Ok(1_000_000), |word| word.parse())?;
    Reading::now().map_err(|error| format!("this system does not tell a process its memory: {error}"))?;
    println!("{:>9} {:>9} {:>9} {:>9} {:>9} {:>9}", "cases", "resident", "heap", "in use", "stacks", "files");

    // What is resident depends on the cases under way, so a row is the mean over the last tenth of its cases.
    let (step, mut readings, mut rows) = (cases / ROWS, Vec::new(), Vec::new());
    let mut watch = |event| {
        let Event::Progress(progress) = event else { return };
        let mark = step * (rows.len() as u64 + 1);
        if progress.cases >= mark - step / 10 {
            readings.extend(Reading::now());
        }
        if progress.cases >= mark {
            rows.push(print_row(progress.cases, &std::mem::take(&mut readings)));
        }
    };
    let mut out = tempfile::tempdir()?;
    let plan = Plan { seed: Some(1), jobs: 2, reduce: false, ..Plan::new(Length::Cases(cases), out.path()) };
    let targets = Targets { tested: vec![ProbedTarget::new(Builtin, &Settings::default())?], baseline: None };
    let summary = campaign::run(&plan, targets, &Config::default(), &AtomicBool::new(false), &mut watch)?;

    let status = std::fs::read_to_string("/proc/self/status")?;
    let peak = status.lines().find_map(|line| megabytes(line, "VmHWM:")).ok_or("this system tells no peak")?;
    let (first, last) = rows.first().zip(rows.last()).ok_or("there were too few cases")?;
    let passes = *summary.verdicts.get(&Verdict::Pass).unwrap_or(&0);
    println!("the last row over the first: {:.2}; at most {peak:.0} MB; {passes} cases pass", last / first);
    // A bug of our own is worth keeping.
    out.disable_cleanup(passes != cases);
    for fault in summary.findings.iter().chain(&summary.own_faults) {
        println!("  {}: {} ({})", fault.verdict, fault.signature, fault.dir);
    }
    Ok(())
}
