//! Reduces real failures with our reducer and with C-Vise, one job each, and prints a Markdown table.
//!
//! `cargo run -p hlslsmith-harness --example beside_cvise -- [--cut] TARGET FILE [TARGET FILE]...`
//!
//! Both use one test: the same verdict and signature. For C-Vise this program is that test. C-Vise needs
//! minutes for a case, so `--cut` stops it after ten times our runs, which the table marks with `>`.

use std::io::Write;
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};
use std::time::{Duration, Instant};

use hlslsmith_harness::config::Config;
use hlslsmith_harness::judge::{Judge, Settings, Subject};
use hlslsmith_harness::reduce::{Budget, reduce_finding};
use hlslsmith_harness::target::Level;
use hlslsmith_harness::verdict::{Judgement, Verdict};
use hlslsmith_hlsl::limits::STACK_BYTES;
use hlslsmith_hlsl::syntax::lex;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Set for the copy of this program that C-Vise runs: the target, the log, the verdict, the level and the signature.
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
    let mut arguments: Vec<String> = std::env::args().skip(1).collect();
    let cuts = arguments.extract_if(.., |word| word == "--cut").count() > 0;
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
        let (theirs, their_runs) = cvise(target, subject.text(), &known, cuts.then_some(10 * u64::from(ours.tests)))?;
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
fn cvise(target: &str, text: &str, known: &Judgement, cut: Option<u64>) -> Result<(String, String)> {
    let folder = tempfile::tempdir()?;
    let (case, log) = (folder.path().join("case.hlsl"), folder.path().join("runs"));
    std::fs::write(&case, text)?;
    let bug = format!("{target}\n{}\n{}\n{:?}\n{}", log.display(), known.verdict, known.level, known.signature);
    let mut command = Command::new("cvise");
    command.args(["--n", "1", "--not-c", "--tidy"]).arg(std::env::current_exe()?).arg("case.hlsl");
    command.env(TEST, bug).current_dir(folder.path()).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    let (mut child, runs) = (command.spawn()?, || std::fs::metadata(&log).map_or(0, |file| file.len()));
    loop {
        match child.try_wait()? {
            Some(status) if status.success() => return Ok((std::fs::read_to_string(case)?, runs().to_string())),
            Some(status) => return Err(format!("C-Vise failed: {status}").into()),
            None if cut.is_some_and(|cut| runs() > cut) => {
                let result = (std::fs::read_to_string(case)?, format!("> {}", cut.unwrap_or(0)));
                // Stopped first, so that it cannot replace the workers that are then ended.
                Command::new("kill").args(["-STOP", &child.id().to_string()]).status()?;
                Command::new("pkill").args(["-P", &child.id().to_string()]).status()?;
                child.kill()?;
                return Ok(child.wait().map(|_| result)?);
            }
            None => std::thread::sleep(Duration::from_millis(100)),
        }
    }
}

/// Logs a byte for each run of the compiler.
fn test(bug: &str) -> Result<ExitCode> {
    let [target, log, verdict, level, signature] = bug.splitn(5, '\n').collect::<Vec<_>>()[..] else {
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
    let judgement = open(target)?.judge_again(&Subject::read(Path::new("case.hlsl"))?, &known)?;
    std::fs::File::options()
        .create(true)
        .append(true)
        .open(log)?
        .write_all(&vec![b'.'; judgement.compiles as usize])?;
    Ok(if judgement.same_bug(&known) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
