//! `hlslsmith doctor`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use hlslsmith_harness::config::Config;
use hlslsmith_harness::evaluate::Settings;
use hlslsmith_harness::probe::{ProbedTarget, Support};
use hlslsmith_harness::system::debugger;
use hlslsmith_harness::system::tools::Tool;
use hlslsmith_harness::system::vulkan;
use hlslsmith_harness::target::Descriptor;
use hlslsmith_hlsl::features::{Feature, FeatureSet};

use crate::{Error, Status, terminal};

const WIDTH: usize = 100;

/// Show each tool, its version, and the features that each compiler supports, lacks or breaks
#[derive(clap::Args)]
pub struct Args {
    /// Only this target [repeatable; default: all that are installed or configured]
    #[arg(long, value_name = "T")]
    target: Vec<String>,
    /// A flag for the compilers [repeatable]
    #[arg(long, value_name = "F", allow_hyphen_values = true)]
    flag: Vec<String>,
    /// Give the reason for each feature that is lacking
    #[arg(long, short)]
    verbose: bool,
    /// The configuration [default: the nearest hlslsmith.toml]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<Status, Error> {
    terminal::interrupted();
    let config = Config::load(args.config.as_deref())?;
    let configured = config.target_names().filter(|name| Descriptor::named(name).is_none());
    let all: Vec<&str> = Descriptor::ALL.map(|kind| kind.name).into_iter().chain(configured).collect();
    let specs = if args.target.is_empty() { all } else { args.target.iter().map(String::as_str).collect() };
    let mut status = Status::Clean;
    for spec in specs {
        let settings = Settings { flags: args.flag.clone(), ..Settings::default() };
        let described = ProbedTarget::open(spec, &config, &settings)
            .map_err(Error::from)
            .and_then(|target| describe(&target, args.verbose));
        match described {
            Ok(()) => {}
            // A tool that nobody asked for may be absent.
            Err(error) if args.target.is_empty() => terminal::line(format_args!("{spec}: {error}"))?,
            Err(error) => {
                terminal::error(error);
                status = Status::Failed;
            }
        }
    }
    helpers().iter().try_for_each(terminal::line)?;
    Ok(status)
}

fn describe(target: &ProbedTarget, verbose: bool) -> Result<(), Error> {
    let version = Some(target.evaluator.version()).filter(|version| !version.is_empty()).unwrap_or("no version");
    let place = target.evaluator.program().map(|path| format!(" ({})", path.display())).unwrap_or_default();
    terminal::line(format_args!("{}: {version}{place}", target.name()))?;
    let Support { features, broken, lacking, findings, .. } = target.support()?;
    let working = features.difference(*broken);
    if working.iter().count() == Feature::COUNT && findings.is_empty() {
        return terminal::line(format_args!("  supports all {} features", Feature::COUNT));
    }
    list("supports", working)?;
    if verbose {
        lacking.iter().try_for_each(|(feature, reason)| terminal::line(format_args!("  lacks {feature}: {reason}")))?;
    } else {
        list("lacks", lacking.iter().map(|&(feature, _)| feature).collect())?;
    }
    let mut bugs = BTreeMap::<_, Vec<_>>::new();
    for probe in findings {
        let name = probe.feature.map_or("the plainest shader", Feature::name);
        bugs.entry((probe.evaluation.verdict(), &probe.evaluation.detail)).or_default().push(name);
    }
    bugs.iter().try_for_each(|((verdict, detail), names)| {
        terminal::line(format_args!("  breaks {}: {verdict}: {detail}", names.join(", ")))
    })
}

/// Wrapped, under a label with the count.
fn list(label: &str, features: FeatureSet) -> Result<(), Error> {
    let mut lines = vec![format!("  {label} {}:", features.iter().count())];
    for feature in features.iter() {
        match lines.last_mut().filter(|line| line.len() + feature.name().len() < WIDTH) {
            Some(line) => *line += &format!(" {feature}"),
            None => lines.push(format!("    {feature}")),
        }
    }
    if features.is_empty() { Ok(()) } else { terminal::line(lines.join("\n")) }
}

/// The tools that confirm and explain findings.
fn helpers() -> [String; 3] {
    let validator = Tool::SpirvVal
        .find()
        .map(|path| format!("{} ({})", Tool::SpirvVal.version(&path).unwrap_or_default(), path.display()));
    let no_validator = || format!("none of 2025 or later was found: {}", Tool::SpirvVal.advice());
    let no_debugger = || "neither gdb nor lldb was found, so silent crashes are told apart by their features".into();
    [
        format!("spirv-val: {}", validator.unwrap_or_else(no_validator)),
        format!(
            "vulkan: {}",
            vulkan::device().map_or_else(|error| format!("{error}; `hlslsmith setup` installs lavapipe"), Into::into)
        ),
        format!("debugger: {}", debugger::name().unwrap_or_else(no_debugger)),
    ]
}
