//! `hlslsmith reduce`.

use std::cell::{Cell, RefCell};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use hlslsmith_harness::campaign::artifact;
use hlslsmith_harness::config::Config;
use hlslsmith_harness::evaluate::Settings;
use hlslsmith_harness::model;
use hlslsmith_harness::oracle::project::Whereabouts;
use hlslsmith_harness::oracle::{TestCase, USUAL_RUNS};
use hlslsmith_harness::probe::ProbedTarget;
use hlslsmith_harness::reduce::{self, Budget, Event, Reduction};
use hlslsmith_harness::system::files::{draft_for, is_same_file, write_atomically};
use hlslsmith_harness::system::shell::Shell;
use hlslsmith_harness::target::flags::include_folders;
use hlslsmith_harness::target::possible_includes;
use hlslsmith_hlsl::source;

use crate::{Error, Status, terminal};

/// Shrink a shader to a few lines that still fail in the same way
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("failure").required(true).args(["target", "test", "command"]))]
#[command(after_help = "Examples:
  hlslsmith reduce case.hlsl --target dxc
  hlslsmith reduce big.hlsl -- dxc -T ps_6_6 -E main -spirv -I inc big.hlsl
  hlslsmith reduce big.hlsl --test interesting.sh")]
pub struct Args {
    /// The shader, which is never changed; with --target, also a .test file or a cargo fuzz artifact
    file: PathBuf,
    /// Keep this target's verdict and signature: a kind, KIND=PATH, or a name in hlslsmith.toml
    #[arg(long, value_name = "T")]
    target: Option<String>,
    /// Keep this script exiting with 0; as with C-Reduce, it runs in a folder that holds a copy of the file
    #[arg(long, value_name = "SCRIPT")]
    test: Option<PathBuf>,
    /// An extra flag for the target [repeatable]
    #[arg(long, value_name = "F", allow_hyphen_values = true, conflicts_with_all = ["test", "command"])]
    flag: Vec<String>,
    /// The configuration, for --target [default: the nearest hlslsmith.toml]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Where the best shader so far is kept [default: FILE with `.reduced` before its extension]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Stop after this long, and keep the best so far
    #[arg(long, value_name = "10m", value_parser = humantime::parse_duration)]
    time: Option<Duration>,
    /// Stop after trying this many candidates, and keep the best so far
    #[arg(long, value_name = "N")]
    tests: Option<u32>,
    /// The limit for one run of the compiler or the script
    #[arg(long, value_name = "10s", value_parser = humantime::parse_duration)]
    timeout: Option<Duration>,
    /// Candidates to test at once; the result is the same for any number [default: the cores, up to 4]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Print the sizes, the number of tests and the time as JSON
    #[arg(long)]
    json: bool,
    /// Keep this command failing as it does now; it must name FILE, and may be one quoted line
    #[arg(last = true, value_name = "COMMAND")]
    command: Vec<String>,
}

/// Running further ahead than this mostly wastes tests.
const DEFAULT_JOBS: usize = 4;

pub fn run(args: Args) -> Result<Status, Error> {
    let args = Args { command: Shell::HERE.pasted(&args.command), ..args };
    let start = Instant::now();
    let size =
        std::fs::metadata(&args.file).map_err(|error| format!("cannot read `{}`: {error}", args.file.display()))?.len();
    let settings = Settings { flags: args.flag.clone(), timeout: args.timeout, ..Settings::default() };
    let open = |spec: &String| ProbedTarget::open(spec, &Config::load(args.config.as_deref())?, &settings);
    let target = args.target.as_ref().map(open).transpose()?;
    target.iter().flat_map(|target| target.evaluator.warnings()).for_each(terminal::warning);
    let output = Output::choose(&args, &inputs(&args, target.as_ref()))?;
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let jobs = args.jobs.map_or(cores.min(DEFAULT_JOBS), usize::from);
    let deadline = args.time.and_then(|time| start.checked_add(time));
    let budget = Budget { tests: args.tests, deadline, jobs, stop: Some(terminal::interrupted()) };
    let reduction =
        reduce(&args, target.as_ref(), &budget, &|event| output.show(event)).map_err(|error| {
            match output.has_written.get() {
                true => format!("{error}\nthe best so far is in `{}`", output.path.display()).into(),
                false => error,
            }
        })?;
    output.write(&reduction.text)?;
    let Reduction { text, tests, is_minimal } = reduction;
    let seconds = start.elapsed().as_secs_f64();
    let (path, lines, early) =
        (output.path.display(), text.lines().count(), if is_minimal { "" } else { " (stopped early)" });
    terminal::note(format_args!(
        "wrote `{path}`: {size} bytes down to {} in {lines} lines, after {tests} tests in {seconds:.1} s{early}",
        text.len()
    ));
    if args.json {
        terminal::json(&serde_json::json!({
            "bytes_before": size, "bytes_after": text.len(), "tests": tests, "seconds": seconds,
            "output": output.path.to_string_lossy(), "complete": is_minimal,
        }))?;
    }
    Ok(Status::Clean)
}

fn reduce(
    args: &Args,
    target: Option<&ProbedTarget>,
    budget: &Budget,
    tell: &dyn Fn(Event),
) -> Result<Reduction, Error> {
    let file = args.file.as_path();
    let result = if let Some(target) = target {
        let case = match artifact::case_text(file, target)? {
            Some(text) => TestCase::new(&file.to_string_lossy(), text),
            None => failing_case(file, target)?,
        };
        reduce::reduce_case(target, &case, budget, tell)
    } else if let Some(script) = &args.test {
        reduce::reduce_script(script, (file, &source::read_text(file)?), args.timeout, budget, tell)
    } else {
        source::read_text(file)?;
        reduce::reduce_command(&args.command, (file, &TestCase::read(file)?), args.timeout, budget, tell)
    };
    result.map_err(|error| {
        if error == model::Error::Interrupted { "interrupted before the first result".into() } else { error.into() }
    })
}

/// Of the cases that `check` makes of the file, the first that fails.
fn failing_case(file: &Path, target: &ProbedTarget) -> Result<TestCase, model::Error> {
    let (options, has_profile) = (&target.evaluator.options(), target.evaluator.has_profile());
    let place = Whereabouts { path: file, root: None, options, has_profile };
    let mut cases = Vec::from_iter(
        TestCase::read_all(file)?.into_iter().flat_map(|case| place.ways(case.with_drawn_inputs(USUAL_RUNS))),
    );
    while cases.len() > 1 && !target.evaluate(&cases[0])?.verdict().is_finding() {
        cases.remove(0);
    }
    Ok(cases.swap_remove(0))
}

/// The file that always holds the best shader so far.
struct Output {
    path: PathBuf,
    has_written: Cell<bool>,
    last_shown: RefCell<Option<Instant>>,
}

impl Output {
    /// The default never names a file that exists, and no choice names an input.
    fn choose(args: &Args, inputs: &[PathBuf]) -> Result<Output, Error> {
        let numbered = |number| {
            let extension = args.file.extension().filter(|extension| *extension != "test").unwrap_or("hlsl".as_ref());
            let tag = if number == 1 { "reduced".into() } else { format!("reduced-{number}") };
            args.file.with_extension(format!("{tag}.{}", extension.to_string_lossy()))
        };
        let path =
            args.output.clone().or_else(|| (1u32..).map(numbered).find(|path| !path.exists())).unwrap_or_default();
        if let Some(input) = inputs.iter().find(|input| is_same_file(input, &path)) {
            return Err(
                format!("`{}` is an input, and is never overwritten; choose another with -o", input.display()).into()
            );
        }
        let output = Output { path, has_written: Cell::new(false), last_shown: RefCell::new(None) };
        if output.path.is_dir() {
            return Err(format!("`{}` is a folder; -o takes a file", output.path.display()).into());
        }
        if !output.is_stream() {
            draft_for(&output.path).map_err(|error| output.cannot_write(error))?;
        }
        Ok(output)
    }

    /// Such as `/dev/stdout`, which is written once and never replaced.
    fn is_stream(&self) -> bool {
        self.path.exists() && !self.path.is_file() || self.path.starts_with("/dev")
    }

    fn cannot_write(&self, error: std::io::Error) -> Error {
        format!("cannot write `{}`: {}", self.path.display(), error.kind()).into()
    }

    fn write(&self, text: &str) -> Result<(), Error> {
        let written = if self.is_stream() {
            std::fs::write(&self.path, text)
        } else {
            write_atomically(&self.path, text.as_bytes())
        };
        written.map(|()| self.has_written.set(true)).map_err(|error| self.cannot_write(error))
    }

    fn show(&self, event: Event) {
        match event {
            Event::Failure(failure) => terminal::note(format_args!("keeping {failure}")),
            Event::Best { text, pass, tests } => {
                if !self.is_stream() {
                    // If the fault lasts, the final write reports it.
                    let _ = self.write(text);
                }
                if self.last_shown.borrow().is_none_or(|last| last.elapsed() >= Duration::from_secs(1)) {
                    self.last_shown.replace(Some(Instant::now()));
                    terminal::note(format_args!(
                        "{:>8} bytes {:>6} lines {tests:>6} tests  {pass}",
                        text.len(),
                        text.lines().count()
                    ));
                }
            }
        }
    }
}

/// The shader and all that it may include, the script, the configuration and the program.
fn inputs(args: &Args, target: Option<&ProbedTarget>) -> Vec<PathBuf> {
    let mut folders = include_folders(&args.command);
    folders.extend(target.into_iter().flat_map(|target| target.evaluator.options().include_dirs));
    let named = [&args.file].into_iter().chain(&args.test).chain(&args.config).cloned();
    named.chain(possible_includes(&args.file, folders)).chain(args.command.first().map(Into::into)).collect()
}
