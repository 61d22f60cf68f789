//! What may be held against a target when the case is a seed or a mutant.
//!
//! A generated case is well-formed and defined by construction. Of these only our checker says so, and it does not know
//! every rule. So a refusal needs a second witness, and so does an invalid module that the shader may have asked for.

use std::sync::Arc;

use hlslsmith_hlsl::case::load;
use hlslsmith_hlsl::options::Options;

use hlslsmith_hlsl::source::Sources;
use hlslsmith_spirv::words::Op;
use hlslsmith_spirv::{Rule, opcode_name};

use super::seeds::Seed;
use crate::evaluate::Settings;
use crate::model::{Breach, Error, Evaluation, Excuse, Failure, Form, Invalidity, Lineage, Outcome, SHADER, Verdict};
use crate::oracle::TestCase;
use crate::probe::ProbedTarget;
use crate::reduce::fails_alike;
use crate::target::Builtin;

#[derive(Debug)]
pub struct Descent {
    pub(super) lineage: Lineage,
    /// What a mutant was made from; `None` for a seed.
    pub(super) parent: Option<Arc<Seed>>,
    /// It means what its parent does.
    pub(super) keeps_meaning: bool,
    pub(super) is_well_formed: bool,
    /// A hang on an ill-formed mutant is already on record. Such hangs have one signature, so no other is waited for.
    pub(super) knows_hang: bool,
}

type FailingParent<'a> = (&'a Seed, Evaluation);

impl Descent {
    /// `evaluation` of `case`, without what is no finding for such a case, nor a fault of ours.
    pub(super) fn vet(
        &self,
        target: &ProbedTarget,
        case: &TestCase,
        mut evaluation: Evaluation,
    ) -> Result<Evaluation, Error> {
        if let Some(Failure::Invalid(Invalidity::Message(message))) = evaluation.failure()
            && target.evaluator.dialect().blames_undefined_in(message)
            && on_builtin(case)?.outcome != Outcome::Pass
        {
            evaluation.outcome = Outcome::excused(Excuse::Undecided, "behaviour that may be undefined");
        }
        if self.knows_hang && (evaluation.verdict(), evaluation.form) == (Verdict::Hang, Form::IllFormed) {
            evaluation.outcome = Outcome::excused(Excuse::Undecided, "a further time-out on an ill-formed mutant");
        }
        let needs_witness = match evaluation.failure() {
            Some(Failure::RejectsValid(_)) => true,
            Some(Failure::Invalid(invalidity)) => may_ask_for(invalidity, case.text()),
            _ => false,
        };
        if needs_witness && let Some(parent) = self.parent.as_ref().filter(|_| self.keeps_meaning) {
            let theirs = target.evaluate(&case.with_text(parent.text.as_str()))?;
            evaluation.compiles += theirs.compiles;
            if theirs.has_valid_module && !theirs.failure().is_some_and(Failure::is_unconditional) {
                return Ok(evaluation);
            }
        }
        let reason =
            evaluation.refusal.as_ref().map_or(evaluation.outcome.reason(), |refusal| &refusal.pattern).to_owned();
        evaluation.outcome = match evaluation.failure() {
            Some(Failure::RejectsValid(_)) => Outcome::Refused { reason },
            Some(Failure::Invalid(invalidity))
                if needs_witness && (is_spelled_out(invalidity, case) || !has_valid_translation(case)?) =>
            {
                Outcome::excused(Excuse::Undecided, "a module that may be invalid by the shader's own doing")
            }
            _ if !evaluation.verdict().faults_the_case() => return Ok(evaluation),
            _ if evaluation.has_valid_module => Outcome::Valid { reason },
            _ if evaluation.refusal.is_some() => Outcome::Refused { reason },
            _ => Outcome::excused(Excuse::Undecided, "a seed that is ill-formed"),
        };
        Ok(evaluation)
    }

    /// The parent and its evaluation, if it already has the failure that `evaluation` shows. Also counts the compiler's runs.
    pub(super) fn inherited(
        &self,
        target: &ProbedTarget,
        case: &TestCase,
        evaluation: &Evaluation,
    ) -> Result<(Option<FailingParent<'_>>, u32), Error> {
        let Some(parent) = self.parent.as_deref().filter(|_| evaluation.failure().is_some()) else {
            return Ok((None, 0));
        };
        let theirs = target.evaluate_like(&case.with_text(parent.text.as_str()), evaluation)?;
        let compiles = theirs.compiles;
        Ok((fails_alike(evaluation, &theirs).then_some((parent, theirs)), compiles))
    }
}

fn breaks(invalidity: &Invalidity, rules: &[Rule]) -> bool {
    matches!(invalidity, Invalidity::Breach(breach) if rules.contains(&breach.rule))
}

/// Whether the shader itself wrote the instruction at fault. The built-in compiler is no witness to these: it leaves out
/// unused types, and adds the extension of a capability.
fn is_spelled_out(invalidity: &Invalidity, case: &TestCase) -> bool {
    let Invalidity::Breach(breach @ Breach { rule: Rule::Capability | Rule::TypeDeclaration, .. }) = invalidity else {
        return false;
    };
    let Some(case) = load(Sources::new(SHADER, case.text()), &Options::default()).well_formed().ok() else {
        return false;
    };
    let asked = &case.program.requirements;
    let capability = (!asked.capabilities.is_empty()).then_some(Op::Capability as u32);
    asked.type_opcodes.iter().copied().chain(capability).any(|opcode| opcode_name(opcode) == breach.opcode)
}

/// A compiler takes inline SPIR-V and written offsets on trust, and compiles a library that has no entry point.
fn may_ask_for(invalidity: &Invalidity, text: &str) -> bool {
    let is_about_layout = breaks(invalidity, &[Rule::LayoutAlignment, Rule::LayoutOverlap, Rule::LayoutStraddle]);
    let inline = pattern!(
        r"\bext_(instruction|decorate|storage_class|type|builtin|execution_mode|capability|extension)|\bSpirv|spvexecutionmode"
    );
    let is_empty_library =
        pattern!(r"stage library|-T ?lib_").is_match(text) && !pattern!(r"(?i)\bshader\s*\(").is_match(text);
    inline.is_match(text)
        || is_empty_library && breaks(invalidity, &[Rule::EntryPoint])
        || is_about_layout && pattern!(r"vk::offset|packoffset").is_match(text)
}

/// Whether the built-in compiler shows that the shader can be a valid module.
fn has_valid_translation(case: &TestCase) -> Result<bool, Error> {
    on_builtin(case).map(|ours| ours.has_valid_module && ours.failure().is_none())
}

fn on_builtin(case: &TestCase) -> Result<Evaluation, Error> {
    ProbedTarget::new(Builtin, &Settings { validate_all: true, ..Settings::default() })?.evaluate(case)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_instruction_that_the_shader_wrote_is_its_own_doing() {
        let text = "using Byte = vk::SpirvType<21, 1, 1, vk::Literal<vk::integral_constant<uint, 8> >,
                vk::Literal<vk::integral_constant<uint, 0> > >; [numthreads(1, 1, 1)] void main() {}";
        let is_excused = |opcode: &str| {
            let breach = Breach { rule: Rule::Capability, opcode: opcode.into(), reason: String::new() };
            is_spelled_out(&Invalidity::Breach(breach), &TestCase::new(SHADER, text))
        };
        assert_eq!(["OpTypeInt", "OpTypeFloat", "OpCapability", "OpLoad"].map(is_excused), [true, false, false, false]);
    }
}
