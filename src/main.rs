//! The `hlslsmith` binary: a file per subcommand, each with its `Args` and a `run`. They parse and print; the work is
//! done in the other crates.

mod check;
mod compile;
mod completions;
mod doctor;
mod export;
mod fuzz;
mod r#gen;
mod listing;
mod mark;
mod merge;
mod progress;
mod reduce;
mod report;
mod run;
mod selection;
mod setup;
mod summary;
mod terminal;
mod triage;
mod validate;
mod vulkan_child;
mod worker;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use hlslsmith_hlsl::limits::STACK_BYTES;

#[cfg(feature = "mimalloc")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// A differential fuzzer and reducer for HLSL-to-SPIR-V compilers.
#[derive(Parser)]
#[command(version, after_help = "Exit status: 0 nothing found; 1 findings; 2 the job could not be done.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Fuzz(fuzz::Args),
    Gen(r#gen::Args),
    Check(check::Args),
    Compile(compile::Args),
    Reduce(reduce::Args),
    Run(run::Args),
    Validate(validate::Args),
    Triage(triage::Args),
    Report(report::Args),
    Export(export::Args),
    Mark(mark::Args),
    Merge(merge::Args),
    Doctor(doctor::Args),
    Setup(setup::Args),
    Completions(completions::Args),
    #[command(name = hlslsmith_harness::system::vulkan::SUBCOMMAND, hide = true)]
    VulkanChild(vulkan_child::Args),
    #[command(name = hlslsmith_harness::system::worker::SUBCOMMAND, hide = true)]
    Worker(worker::Args),
}

impl Command {
    fn run(self) -> Result<Status, Error> {
        match self {
            Self::Fuzz(args) => fuzz::run(args),
            Self::Gen(args) => r#gen::run(args),
            Self::Compile(args) => compile::run(args),
            Self::Report(args) => report::run(args),
            Self::Merge(args) => merge::run(args),
            Self::Triage(args) => triage::run(args),
            Self::Export(args) => export::run(args),
            Self::Mark(args) => mark::run(args),
            Self::Check(args) => check::run(args),
            Self::Reduce(args) => reduce::run(args),
            Self::Run(args) => run::run(args),
            Self::Validate(args) => validate::run(args),
            Self::Doctor(args) => doctor::run(args),
            Self::VulkanChild(args) => vulkan_child::run(args),
            Self::Worker(args) => worker::run(args),
            Self::Setup(args) => setup::run(args),
            Self::Completions(args) => completions::run(args),
        }
    }
}

/// How a subcommand ended. Of several outcomes, the greatest counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    /// Nothing was found.
    Clean = 0,
    /// There are findings, or the input is refused.
    Found = 1,
    /// The job could not be done, and the reason has been printed.
    Failed = 2,
    /// `git bisect run` should skip this commit.
    Skip = 125,
}

/// Why the job could not be done. It is printed after `error: `, and the exit status is [`Status::Failed`].
type Error = Box<dyn std::error::Error + Send + Sync>;

fn main() -> ExitCode {
    let command = Cli::parse().command;
    if let Ok(program) = std::env::current_exe() {
        hlslsmith_harness::system::worker::use_program(program);
    }
    hlslsmith_harness::report::use_catalogue(include!(concat!(env!("OUT_DIR"), "/found.rs")));
    let status = with_large_stack(command).unwrap_or_else(|error| {
        terminal::error(error);
        Status::Failed
    });
    ExitCode::from(status as u8)
}

/// The front end recurses as deeply as its input nests, and the main thread's stack has no portable size.
fn with_large_stack(command: Command) -> Result<Status, Error> {
    // A stack for each core is address space that a cap on memory may not leave, so only those who use them get them.
    if matches!(command, Command::Gen(_) | Command::Check(_)) {
        let jobs = if let Command::Check(args) = &command { args.jobs.map_or(0, usize::from) } else { 0 };
        rayon::ThreadPoolBuilder::new().num_threads(jobs).stack_size(STACK_BYTES).build_global()?;
    }
    let thread =
        std::thread::Builder::new().name("hlslsmith".into()).stack_size(STACK_BYTES).spawn(|| command.run())?;
    thread.join().unwrap_or_else(|_| Err("this is a bug in hlslsmith; please report it with the message above".into()))
}
