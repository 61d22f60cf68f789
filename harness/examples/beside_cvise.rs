//! Reduces real failures with our reducer and with C-Vise, one job each, and prints a Markdown table.
//!
//! `cargo run --release -p hlslsmith-harness --example beside_cvise -- TARGET FILE [TARGET FILE]...`
//!
//! Both keep the verdict and the signature. For C-Vise this program is the test. It gives every candidate of a crash or
//! an invalid module to the compiler, as a script would, so C-Vise's result need not be well-formed. Wrong code cannot be
//! judged without the reference, so there C-Vise too is spared the runs on candidates that are ill-formed or undefined.

use std::io::Write;
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};
use std::time::Instant;

use hlslsmith_harness::config::Config;
use hlslsmith_harness::judge::{Judge, Settings, Subject};
use hlslsmith_harness::reduce::{Budget, reduce_finding};
use hlslsmith_harness::target::Level;
use hlslsmith_harness::verdict::{Judgement, Verdict};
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

fn open(target: &str) -> Result<Judge> {
    Ok(Judge::open(target, &Config::default(), &Settings::default())?)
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
        let (judge, subject) = (open(target)?, Subject::read(Path::new(file))?);
        let known = judge.judge(&subject)?;
        if !known.verdict.is_finding() {
            return Err(format!("`{file}` does not fail on {target}").into());
        }
        let start = Instant::now();
        let ours = reduce_finding(&judge, &subject, &known, &Budget::default())?;
        let (our_time, start) = (start.elapsed(), Instant::now());
        let (theirs, their_runs) = cvise(target, subject.text(), &known)?;
        let sizes = [subject.text(), &ours.text, &theirs].map(size);
        println!(
            "| {} | {} | {} | {} | {their_runs} | {} | {} | {our_time:.0?} | {:.0?} |",
            judge.kind(),
            known.verdict,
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
fn cvise(target: &str, text: &str, known: &Judgement) -> Result<(String, u64)> {
    let folder = tempfile::tempdir()?;
    let (case, log) = (folder.path().join("case.hlsl"), folder.path().join("runs"));
    std::fs::write(&case, text)?;
    let is_setting = |line: &&str| ["flags", "stage"].iter().any(|key| line.contains(&format!("hlslsmith: {key} ")));
    let settings: String = text.split_inclusive('\n').filter(is_setting).collect();
    let bug =
        format!("{target}\n{}\n{}\n{:?}\n{}\n{settings}", log.display(), known.verdict, known.level, known.signature);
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
    let [target, log, verdict, level, signature, settings] = bug.splitn(6, '\n').collect::<Vec<_>>()[..] else {
        return Err(format!("{TEST} is malformed").into());
    };
    let mut known = Judgement::default();
    known.verdict = Verdict::ALL.into_iter().find(|it| it.name() == verdict).unwrap_or_default();
    known.level = [Level::O0, Level::O1, Level::O2, Level::O3]
        .map(Some)
        .into_iter()
        .find(|it| format!("{it:?}") == level)
        .flatten();
    known.signature = signature.into();
    let text = std::fs::read_to_string("case.hlsl")?;
    let subject = if matches!(known.verdict, Verdict::Crash | Verdict::Invalid) {
        let code = text.split_inclusive('\n').filter(|line| !line.starts_with("// hlslsmith:"));
        Subject::unread("case.hlsl", settings.to_owned() + &code.collect::<String>())
    } else {
        Subject::new("case.hlsl", text)
    };
    let judgement = open(target)?.judge_again(&subject, &known)?;
    std::fs::File::options()
        .create(true)
        .append(true)
        .open(log)?
        .write_all(&vec![b'.'; judgement.compiles as usize])?;
    Ok(if judgement.same_bug(&known) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
