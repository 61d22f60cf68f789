//! `hlslsmith gen`.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use hlslsmith_harness::campaign::{CaseSource, Mix, Seeds, Selection};
use hlslsmith_harness::config::Config;
use hlslsmith_harness::evaluate::Settings;
use hlslsmith_harness::probe::ProbedTarget;
use hlslsmith_harness::report::one_line;
use rayon::prelude::*;

use crate::{Error, Status, selection, terminal};

/// Print a generated case, or write many to a folder
///
/// They are the cases that `fuzz --cases` tests with the same seed, targets, features and seeds.
#[derive(clap::Args)]
pub struct Args {
    /// Which cases [default: a random seed, which is printed]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// How many cases to write
    #[arg(long, value_name = "N", requires = "out")]
    count: Option<u64>,
    /// The folder to write them to, as SEED-NUMBER.hlsl
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    selection: selection::Args,
    /// Mix in these shaders and their mutants [repeatable]
    #[arg(long, value_name = "PATH", num_args = 1..)]
    seeds: Vec<PathBuf>,
    /// Keep to what this compiler supports [repeatable; default: builtin]
    #[arg(long, value_name = "T")]
    target: Vec<String>,
    /// A flag for the compiler [repeatable]
    #[arg(long, value_name = "F", allow_hyphen_values = true)]
    flag: Vec<String>,
    /// The configuration [default: the nearest hlslsmith.toml]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

pub fn run(mut args: Args) -> Result<Status, Error> {
    let config = Config::load(args.config.as_deref())?;
    if args.target.is_empty() {
        args.target.push("builtin".into());
    }
    let settings = Settings { flags: args.flag, ..Settings::default() };
    let targets: Vec<ProbedTarget> =
        args.target.iter().map(|spec| ProbedTarget::open(spec, &config, &settings)).collect::<Result<_, _>>()?;
    let cases = Selection::from(args.selection).open(&targets)?;
    let seed = args.seed.unwrap_or_else(|| {
        let seed = hlslsmith_harness::campaign::random_seed();
        terminal::note(format_args!("seed {seed}"));
        seed
    });
    let seeds = Seeds::read(&args.seeds, args.out.as_deref(), &targets[0].evaluator.options())?;
    seeds.warnings().iter().filter(|_| !args.seeds.is_empty()).for_each(|warning| terminal::warning(one_line(warning)));
    let mix = Mutex::new(Mix::new(&seeds, &targets, seed));
    let text = |number| {
        let order = mix.lock().unwrap_or_else(PoisonError::into_inner).order(number, &cases);
        order.draw().text
    };
    let Some(out) = args.out else {
        terminal::print(text(0))?;
        return Ok(Status::Clean);
    };
    fs::create_dir_all(&out).map_err(|error| format!("cannot create the folder `{}`: {error}", out.display()))?;
    (0..args.count.unwrap_or(1)).into_par_iter().try_for_each(|number| {
        let path = out.join(format!("{seed}-{number:06}.hlsl"));
        write_new(&path, &text(number)).map_err(|error| format!("cannot write `{}`: {error}", path.display()))
    })?;
    Ok(Status::Clean)
}

/// Writes a file that does not exist yet, or that holds this very text.
fn write_new(path: &Path, text: &str) -> std::io::Result<()> {
    match File::create_new(path) {
        Ok(mut file) => file.write_all(text.as_bytes()).inspect_err(|_| drop(fs::remove_file(path))),
        Err(error) if error.kind() != ErrorKind::AlreadyExists => Err(error),
        Err(_) if fs::read(path)? == text.as_bytes() => Ok(()),
        Err(_) => Err(std::io::Error::other("it exists with other contents, and is left as it is")),
    }
}
