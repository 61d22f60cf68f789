//! Reduces real failures with our reducer and with C-Vise, one job each, and prints a Markdown table.
//!
//! `cargo run --release -p hlslsmith-harness --example beside_cvise -- TARGET FILE [TARGET FILE]...`
//!
//! Both keep the verdict and the signature. For C-Vise this program is the test. It gives every candidate of a crash or
//! an invalid module to the compiler, as a script would, so C-Vise's result need not be well-formed. Wrong code cannot be
//! judged without the reference, so there C-Vise too is spared the runs on candidates that are ill-formed or undefined.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::time::Instant;

use hlslsmith_harness::config::Config;
use hlslsmith_harness::evaluate::Settings;
use hlslsmith_harness::model::{Evaluation, Verdict};
use hlslsmith_harness::oracle::TestCase;
use hlslsmith_harness::probe::ProbedTarget;
use hlslsmith_harness::reduce::{Budget, reduce_finding};
use hlslsmith_harness::triage::Signature;
use hlslsmith_hlsl::case::Header;
use hlslsmith_hlsl::limits::STACK_BYTES;
use hlslsmith_hlsl::syntax::lex;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Set for the copy of this program that C-Vise runs: the target, the log, the verdict, the level, the signature, and
/// the header lines that a script would have as flags.
const TEST: &str = "HLSLSMITH_BENCHMARK_TEST";

fn main() -> Result<ExitCode> {
    let work = || std::env::var(TEST).map_or_else(|_| compare_all(), |bug| test(&bug));
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(work)?.join().map_err(|_| "the benchmark panicked")?
}

fn open(target: &str) -> Result<ProbedTarget> {
    Ok(ProbedTarget::open(target, &Config::default(), &Settings::default())?)
}

/// Characters, without comments and white space.
fn size(text: &str) -> usize {
    lex(text).filter(|token| !token.is_trivia()).map(|token| token.text.len()).sum()
}

fn compare_all() -> Result<ExitCode> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    println!(
        "| target | verdict | size | our runs | C-Vise's runs | our size | C-Vise's size | our time | C-Vise's time |"
    );
    println!("|---|---|---|---|---|---|---|---|---|");
    for [target, file] in arguments.as_chunks().0 {
        let (probed, case) = (open(target)?, TestCase::read(Path::new(file))?);
        let known = probed.evaluate(&case)?;
        if !known.verdict().is_finding() {
            return Err(format!("`{file}` does not fail on {target}").into());
        }
        let start = Instant::now();
        let ours = reduce_finding(&probed, &case, &known, &Budget::default())?;
        let (our_time, start) = (start.elapsed(), Instant::now());
        let (theirs, their_runs) = cvise(target, case.text(), &known)?;
        let sizes = [case.text(), &ours.text, &theirs].map(size);
        println!(
            "| {} | {} | {} | {} | {their_runs} | {} | {} | {our_time:.0?} | {:.0?} |",
            probed.kind(),
            known.verdict(),
            sizes[0],
            ours.tests,
            sizes[1],
            sizes[2],
            start.elapsed()
        );
        eprintln!("{file}\nours:\n{}\nC-Vise's:\n{theirs}", ours.text);
    }
    Ok(ExitCode::SUCCESS)
}

/// C-Vise's result, and how often the compiler ran for it.
fn cvise(target: &str, text: &str, known: &Evaluation) -> Result<(String, u64)> {
    let folder = tempfile::tempdir()?;
    let (case, log) = (folder.path().join("case.hlsl"), folder.path().join("runs"));
    std::fs::write(&case, text)?;
    // C-Vise may delete the header, so the compiler gets what that says as flags.
    let header = Header::parse(text).unwrap_or_default();
    let profile = header.stage.map(|stage| format!("-T{}_6_6", stage.prefix()));
    let level = known.level.map(|level| level.flag().into());
    let flags: Vec<String> = header.flags.into_iter().chain(profile).chain(level).collect();
    let bug = serde_json::to_string(&(target, &log, known.verdict(), Signature::of(known).text, flags))?;
    let mut command = Command::new("cvise");
    command.args(["--n", "1", "--not-c", "--tidy"]).arg(std::env::current_exe()?).arg("case.hlsl");
    command.env(TEST, bug).current_dir(folder.path()).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    let status = command.status()?;
    if !status.success() {
        return Err(format!("C-Vise failed: {status}").into());
    }
    Ok((std::fs::read_to_string(case)?, std::fs::metadata(log)?.len()))
}

/// Logs a byte for each run of the compiler.
fn test(bug: &str) -> Result<ExitCode> {
    let (target, log, verdict, signature, flags): (String, PathBuf, Verdict, String, Vec<String>) =
        serde_json::from_str(bug)?;
    let case = TestCase::new("case.hlsl", std::fs::read_to_string("case.hlsl")?);
    let case = if matches!(verdict, Verdict::Crash | Verdict::Invalid) { case.into_unread() } else { case };
    let evaluation =
        ProbedTarget::open(&target, &Config::default(), &Settings { flags, ..Settings::default() })?.evaluate(&case)?;
    std::fs::File::options()
        .create(true)
        .append(true)
        .open(log)?
        .write_all(&vec![b'.'; evaluation.compiles as usize])?;
    let is_alike = evaluation.verdict() == verdict && Signature::of(&evaluation).text == signature;
    Ok(if is_alike { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
