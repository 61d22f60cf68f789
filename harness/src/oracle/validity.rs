//! Whether a module is valid, by our validator and by `spirv-val`.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::time::Duration;

use hlslsmith_spirv::{self as spirv, Binary, Environment, Violation};

use crate::diagnose::instruction_index;
use crate::model::{Confirmation, Error, Evaluation, Failure, Invalidity, MODULE, Outcome, one_line};
use crate::system::process::{self, Exit, Limits};
use crate::system::tools::Tool;
use crate::system::worker::{Answer, Library, Question, Workers};
use crate::target::read_output;

pub(crate) fn spirv_val() -> Option<&'static Path> {
    static FOUND: LazyLock<Option<PathBuf>> = LazyLock::new(|| Tool::SpirvVal.find());
    FOUND.as_deref()
}

/// The time of `spirv-val` grows with the square of the blocks. Past so many, it only sees a suspect module.
const MOST_BLOCKS: usize = 16_384;

pub(crate) fn why_no_spirv_val(module: &Binary) -> Option<String> {
    (module.blocks() > MOST_BLOCKS).then(|| format!("spirv-val is not asked past {MOST_BLOCKS} blocks"))
}

/// What the two validators say of a module.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Validity {
    pub ours: Result<(), Violation>,
    /// With its words on a refusal. `None` if it is not installed, or could not tell.
    pub spirv_val: Option<Result<(), String>>,
}

/// Asks our validator, and `spirv-val` if it is installed.
pub fn validate(module: &[u8], environment: &Environment) -> Result<Validity, Error> {
    Ok(Validity { ours: spirv::validate(module, environment), spirv_val: ask_spirv_val(module, environment, false)? })
}

/// A worker's refusal stands only where `trusts_refusal`. Else the command is asked too.
fn ask_spirv_val(
    module: &[u8],
    environment: &Environment,
    trusts_refusal: bool,
) -> Result<Option<Result<(), String>>, Error> {
    let Some(program) = spirv_val() else { return Ok(None) };
    static WORKERS: LazyLock<Option<Workers>> = LazyLock::new(|| Workers::of(Library::SpirvTools, spirv_val()?));
    let limits = Limits::of_time(Duration::from_secs(60));
    let question =
        || Question { arguments: environment.spirv_val_arguments().map(String::from).into(), input: module.into() };
    match WORKERS.as_ref().and_then(|workers| workers.ask(&question(), limits)?.ok()) {
        Some(Answer { output: Some(_), .. }) => return Ok(Some(Ok(()))),
        Some(Answer { diagnostics, .. }) if trusts_refusal && !diagnostics.is_empty() => {
            return Ok(Some(Err(diagnostics)));
        }
        _ => {}
    }
    let run = || {
        let mut file = tempfile::Builder::new().prefix("hlslsmith-").suffix(".spv").tempfile()?;
        std::io::Write::write_all(&mut file, module)?;
        let mut command = Command::new(program);
        command.args(environment.spirv_val_arguments()).arg(file.path());
        let finished = process::run(command, limits)?;
        let output = finished.output().replace(&*file.path().to_string_lossy(), MODULE);
        std::io::Result::Ok((finished.exit, output))
    };
    match run() {
        Ok((Exit::Code(0), _)) => Ok(Some(Ok(()))),
        Ok((Exit::Code(1), output)) => Ok(Some(Err(output))),
        Ok(_) => Ok(None),
        Err(error) => Err(Error::io(format_args!("cannot run {}", program.display()), error)),
    }
}

/// `invalid`, or the dispute over it; `None` for a valid module. Unless `asks_both`, `spirv-val` only sees a module
/// that our validator refuses.
pub(crate) fn invalidity(
    module: &Binary,
    environment: &Environment,
    asks_both: bool,
) -> Result<Option<Evaluation>, Error> {
    let invalid = |invalidity, detail: String| Evaluation::failed(Failure::Invalid(invalidity), detail);
    if module.bytes().is_empty() {
        return Ok(Some(invalid(
            Invalidity::NoModule,
            "the compiler succeeded, but its module is empty or missing".into(),
        )));
    }
    let ours = module.validate(environment).err().map(|violation| Evaluation {
        instruction: violation.position.as_ref().map(|position| position.index),
        ..invalid(Invalidity::Breach((&violation).into()), violation.to_string())
    });
    let theirs =
        if asks_both || ours.is_some() { ask_spirv_val(module.bytes(), environment, ours.is_some())? } else { None };
    let (evaluation, words) = match (ours, theirs) {
        (None, None | Some(Ok(()))) => return Ok(None),
        (ours, None) => return Ok(ours),
        (Some(mut ours), Some(Ok(()))) => {
            ours.dispute("spirv-val accepts the module".into());
            return Ok(Some(ours));
        }
        (Some(ours), Some(Err(words))) => (ours, words),
        (None, Some(Err(words))) => {
            let detail = format!("spirv-val: {}", one_line(words.trim_start_matches("error: ")));
            (invalid(Invalidity::Message(read_output(&words, "").validator_message()), detail), words)
        }
    };
    Ok(Some(Evaluation {
        instruction: evaluation.instruction.or_else(|| instruction_index(&words)),
        spirv_val: Some(words),
        confirmation: Confirmation::Confirmed("spirv-val refuses the module".into()),
        ..evaluation
    }))
}

/// Of what a compiler gives as DXIL. Its own validator has seen that, and we look no further than the container's mark.
pub(crate) fn dxil(container: &[u8]) -> Evaluation {
    if !container.starts_with(b"DXBC") {
        return Evaluation::failed(
            Failure::Invalid(Invalidity::NoModule),
            "the compiler succeeded, but wrote no DXIL container",
        );
    }
    let outcome = Outcome::Valid { reason: "DXIL".into() };
    Evaluation { has_valid_module: true, ..Evaluation::new(outcome, "values are not compared in DXIL") }
}
