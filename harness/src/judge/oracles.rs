//! What a module is held to: our validator, `spirv-val`, and the reference's values.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::time::Duration;

use hlslsmith_hlsl::case::Case;
use hlslsmith_hlsl::layout::LayoutRules;
use hlslsmith_hlsl::options::{Language, Options, Vulkan};
use hlslsmith_interpreter::{Avoided, Outcome};
use hlslsmith_spirv::{self as spirv, BlockLayout, Environment, ExecutionError, TrapKind, Violation, VulkanVersion};

use super::hearing::Hearing;
use super::subject::Meaning;
use super::{JudgeError, refusal};
use crate::pack::{Packed, Source};
use crate::process::{self, Exit, Limits};
use crate::signature;
use crate::tools::Tool;
use crate::verdict::{Confirmation, Judgement, Verdict};
use crate::worker::{Answer, Library, Question, Workers};

/// The provisional signatures of the two verdicts on values.
const WRONG_CODE: &str = "values differ";
const WRONG_LAYOUT: &str = "layout differs";
/// A module may take this many steps for each of the reference's, and these at least, before it counts as endless.
const STEPS_PER_STEP: u64 = 500;
const LEAST_STEPS: u64 = 5_000_000;

pub(super) fn spirv_val() -> Option<&'static Path> {
    static FOUND: LazyLock<Option<PathBuf>> = LazyLock::new(|| Tool::SpirvVal.find());
    FOUND.as_deref()
}

/// The device that a module compiled with `options` may count on.
pub(crate) fn environment(options: &Options) -> Environment {
    let vulkan = match options.vulkan {
        Vulkan::V1_0 => VulkanVersion::V1_0,
        Vulkan::V1_1 => VulkanVersion::V1_1,
        Vulkan::V1_1Spirv1_4 => VulkanVersion::V1_1Spirv1_4,
        Vulkan::V1_2 => VulkanVersion::V1_2,
        Vulkan::V1_3 => VulkanVersion::V1_3,
    };
    let layout = match options.layout {
        LayoutRules::Relaxed | LayoutRules::Gl | LayoutRules::Slang => BlockLayout::Relaxed,
        LayoutRules::DirectX | LayoutRules::Scalar | LayoutRules::Glslang => BlockLayout::Scalar,
    };
    Environment { vulkan, layout }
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
pub fn validate(module: &[u8], environment: &Environment) -> Result<Validity, JudgeError> {
    Ok(Validity { ours: spirv::validate(module, environment), spirv_val: ask_spirv_val(module, environment, false)? })
}

/// A worker's refusal stands only where `trusts_refusal`. Else the command is asked too.
fn ask_spirv_val(
    module: &[u8],
    environment: &Environment,
    trusts_refusal: bool,
) -> Result<Option<Result<(), String>>, JudgeError> {
    let Some(program) = spirv_val() else { return Ok(None) };
    static WORKERS: LazyLock<Option<Workers>> = LazyLock::new(|| Workers::of(Library::SpirvTools, spirv_val()?));
    let limits = Limits::of_time(Duration::from_secs(60));
    let question =
        || Question { arguments: environment.spirv_val_arguments().map(String::from).into(), input: module.into() };
    match WORKERS.as_ref().and_then(|workers| workers.ask(&question(), limits)) {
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
        let finished = process::run(&mut command, limits)?;
        let output = finished.output().replace(&*file.path().to_string_lossy(), crate::target::MODULE);
        std::io::Result::Ok((finished.exit, output))
    };
    match run() {
        Ok((Exit::Code(0), _)) => Ok(Some(Ok(()))),
        Ok((Exit::Code(1), output)) => Ok(Some(Err(output))),
        Ok(_) => Ok(None),
        Err(_) if process::is_interrupted() => Err(JudgeError::Interrupted),
        Err(error) => Err(JudgeError::Failed(format!("cannot run {}: {error}", program.display()))),
    }
}

impl Validity {
    /// `invalid`, or the dispute over it; `None` for a valid module.
    fn judgement(self) -> Option<Judgement> {
        let by_rule = |violation: &Violation| {
            let signature = format!("{}: {}", violation.rule.name(), violation.opcode());
            let instruction = violation.position.as_ref().map(|position| position.index);
            let family = signature::family_of(violation);
            Judgement { instruction, family, ..Judgement::new(Verdict::Invalid, signature, violation.to_string()) }
        };
        let (mut judgement, words) = match (&self.ours, self.spirv_val) {
            (Ok(()), None | Some(Ok(()))) => return None,
            (Err(violation), None) => return Some(by_rule(violation)),
            (Err(violation), Some(Ok(()))) => {
                let mut judgement = by_rule(violation);
                judgement.dispute("spirv-val accepts the module".into());
                return Some(judgement);
            }
            (Err(violation), Some(Err(words))) => (by_rule(violation), words),
            (Ok(()), Some(Err(words))) => {
                let detail = format!("spirv-val: {}", signature::one_line(words.trim_start_matches("error: ")));
                (Judgement::new(Verdict::Invalid, signature::validator_message(&words), detail), words)
            }
        };
        judgement.instruction = judgement.instruction.or_else(|| signature::instruction_index(&words));
        let confirmation = Confirmation::Confirmed("spirv-val refuses the module".into());
        Some(Judgement { spirv_val: Some(words), confirmation, ..judgement })
    }
}

impl Hearing<'_> {
    /// `None` for a valid module. Unless `is_suspect`, `spirv-val` is spared where it would cost most of the time.
    fn invalidity(&self, module: &[u8], is_suspect: bool) -> Result<Option<Judgement>, JudgeError> {
        if module.is_empty() {
            return Ok(Some(Judgement::new(
                Verdict::Invalid,
                "no module",
                "the compiler succeeded, but its module is empty or missing",
            )));
        }
        let environment = environment(&self.flags.options);
        let ours = spirv::validate(module, &environment);
        let is_asked =
            is_suspect || ours.is_err() || self.judge.program().is_some() || self.judge.settings.validate_all;
        let spirv_val = if is_asked { ask_spirv_val(module, &environment, ours.is_err())? } else { None };
        Ok(Validity { ours, spirv_val }.judgement())
    }

    /// The compiler's own validator has the last word on whether the module is invalid; ours only name the rule.
    pub fn self_invalid(&self, module: Option<Vec<u8>>, output: &str) -> Result<Judgement, JudgeError> {
        let message = signature::one_line(signature::first_error(output));
        if let Some(judgement) = self.stated_limit(&message) {
            return Ok(judgement);
        }
        let ours = module.as_deref().map(|module| self.invalidity(module, true)).transpose()?.flatten();
        let theirs = || Judgement::new(Verdict::Invalid, signature::validator_message(output), message);
        Ok(Judgement { module, ..ours.filter(|ours| ours.verdict == Verdict::Invalid).unwrap_or_else(theirs) })
    }

    pub fn module(&self, module: Vec<u8>) -> Result<Judgement, JudgeError> {
        let judgement = match &*self.meaning {
            Meaning::IllFormed(refused) => self.unjudged(false).unwrap_or_else(|| refusal::acceptance(refused)),
            meaning => match self.invalidity(&module, false)?.or_else(|| self.unjudged(false)) {
                Some(judgement) => judgement,
                None => match meaning {
                    Meaning::Defined(case, expected) => self.values(&module, case, expected)?,
                    Meaning::Opaque(_, judgement) | Meaning::Foreign(judgement) | Meaning::Unfit(judgement) => {
                        judgement.clone()
                    }
                    Meaning::IllFormed(refused) => refusal::acceptance(refused),
                },
            },
        };
        let is_evidence = judgement.verdict.is_finding() || judgement.confirmation != Confirmation::None;
        Ok(Judgement { module: is_evidence.then_some(module), ..judgement })
    }

    pub fn pack<'c>(&self, module: &[u8], case: &'c Case) -> Result<Packed<'c>, String> {
        let reflection = self.binds_by_name(case).then(|| spirv::reflect(module).ok()).flatten();
        Packed::new(case, reflection.as_ref())
    }

    fn binds_by_name(&self, case: &Case) -> bool {
        self.judge.target.dialect().own_bindings && case.program.descriptors.values().any(|one| !one.is_explicit)
    }

    fn values(&self, module: &[u8], case: &Case, expected: &Outcome) -> Result<Judgement, JudgeError> {
        let packed = match self.pack(module, case) {
            Ok(packed) => packed,
            Err(reason) => return Ok(Judgement::new(Verdict::Unsupported, "buffers that cannot be bound", reason)),
        };
        let mut judgement = self.execute(module, case, &packed, expected);
        if judgement.verdict == Verdict::WrongCode {
            return self.explain(judgement, module, &packed, expected);
        } else if judgement.verdict == Verdict::Pass && expected.has(Avoided::AllowedRace) {
            judgement.detail = "the shader races, as its header allows; every order tried gives these values".into();
        }
        if judgement.verdict == Verdict::Pass && self.judge.settings.vulkan && !self.is_probe {
            self.second_pass(&mut judgement, module, &packed, expected)?;
        }
        Ok(judgement)
    }

    /// Values that differ are wrong code only where nothing else accounts for them.
    fn explain(
        &self,
        wrong: Judgement,
        module: &[u8],
        packed: &Packed<'_>,
        expected: &Outcome,
    ) -> Result<Judgement, JudgeError> {
        // `spirv-val` has not seen the module of a compiler in this process yet.
        if self.judge.program().is_none()
            && let Some(invalid) = self.invalidity(module, true)?
        {
            return Ok(invalid);
        }
        let dialect = self.judge.target.dialect();
        let literals = || self.turns_on_literals(expected).then_some("the target types literals in its own way");
        if let Some(reason) = (dialect.may_differ)(self.meaning.features(), &self.flags.options).or_else(literals) {
            return Ok(Judgement::declined(reason, format!("{reason}, and {}", wrong.detail)));
        }
        let reflection = spirv::reflect(module).ok();
        if let Some(place) = reflection.and_then(|found| packed.layout_difference(&found, dialect.keeps_matrices)) {
            let detail = format!("{}; {place}", wrong.detail);
            let signature = WRONG_LAYOUT.into();
            return Ok(Judgement { verdict: Verdict::WrongLayout, signature, provisional: true, detail, ..wrong });
        }
        Ok(match expected.avoided.iter().find(|(kind, _)| kind.is_open_in_vulkan()) {
            Some((kind, _)) => {
                let detail = format!("Vulkan leaves {} open, and {}", kind.name(), wrong.detail);
                Judgement::new(Verdict::Unsupported, kind.name(), detail)
            }
            None => wrong,
        })
    }

    /// Whether the target has literals of its own, and the case's values depend on which rules literals follow.
    fn turns_on_literals(&self, expected: &Outcome) -> bool {
        let agrees = |language| {
            let meaning = self.subject.meaning(self.header, &Options { language, ..self.flags.options.clone() });
            matches!(&*meaning, Meaning::Defined(_, other) if other.objects == expected.objects)
        };
        self.judge.target.dialect().own_literals && !(agrees(Language::Hlsl2021) && agrees(Language::Hlsl202x))
    }

    fn execute(&self, module: &[u8], case: &Case, packed: &Packed<'_>, expected: &Outcome) -> Judgement {
        let wrong = |detail: String, is_undefined| Judgement {
            provisional: true,
            is_undefined,
            ..Judgement::new(Verdict::WrongCode, WRONG_CODE, detail)
        };
        match spirv::execute(module, &packed.dispatch, &limits(expected)) {
            Ok(run) => {
                packed.first_difference(expected, &run, Source::Executor).map_or_else(Judgement::default, |found| {
                    let race = run.racing_read.as_ref().filter(|_| found.is_undefined).map(|race| format!("; {race}"));
                    wrong(format!("{}{}", found.mismatch, race.unwrap_or_default()), found.is_undefined)
                })
            }
            Err(ExecutionError::Trap(trap)) => {
                let judgement = Judgement { instruction: Some(trap.position.index), ..wrong(trap.to_string(), true) };
                match trap.kind {
                    // Any wrong value can lead to the other traps, but these two name their cause.
                    TrapKind::Misaligned | TrapKind::ReadOnlyStore => {
                        Judgement { signature: trap.kind.name().into(), provisional: false, ..judgement }
                    }
                    _ => judgement,
                }
            }
            Err(ExecutionError::Limit(spirv::Limit::Steps(steps))) if steps < spirv::Options::default().max_steps => {
                wrong(
                    format!("the module is still running after {steps} steps; the source took {}", expected.steps),
                    true,
                )
            }
            Err(error @ ExecutionError::Mismatch(_)) if !self.binds_by_name(case) => wrong(error.to_string(), true),
            Err(error) => {
                let detail = error.to_string();
                Judgement::new(Verdict::Unsupported, signature::message(&detail, ""), detail)
            }
        }
    }
}

/// Enough for any right module, as far as the executor goes.
pub(super) fn limits(expected: &Outcome) -> spirv::Options {
    let (most, enough) = (spirv::Options::default(), LEAST_STEPS + expected.steps.saturating_mul(STEPS_PER_STEP));
    spirv::Options { max_steps: enough.min(most.max_steps), ignore_races: expected.has(Avoided::AllowedRace), ..most }
}
