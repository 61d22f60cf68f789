//! From an evaluation to the finding that stores it.

use hlslsmith_hlsl::features::FeatureSet;

use super::Context;
use super::targets::{FailingCase, label};
use crate::model::{Evaluation, MODULE, SHADER, Verdict};
use crate::oracle::TestCase;
use crate::probe::ProbedTarget;
use crate::report::{Disassembly, without_local_folders};
use crate::store::{Draft, Evidence, Finding, Origin, Place};
use crate::system::shell::Shell;
use crate::triage::Signature;

/// Of what a compiler prints, a report keeps this many bytes from each end.
const QUOTED_BYTES: usize = 6_000;

impl Context<'_> {
    /// The finding for a failure as it was met.
    pub(super) fn draft_as_met(&self, failure: &FailingCase) -> Draft {
        self.draft(failure, failure)
    }

    /// The finding for the failure that was `met`, with the case and the evaluation of `shown`.
    pub(super) fn draft(&self, met: &FailingCase, shown: &FailingCase) -> Draft {
        let (target, evaluation) = (&self.targets.tested[met.target], &shown.evaluation);
        let names = |features: FeatureSet| features.iter().map(|feature| feature.name().to_owned()).collect();
        let replay = without_local_folders(&self.check_command(label(target), shown));
        let mut finding = Finding {
            target: target.name().into(),
            class: met.evaluation.is_provisional().then(|| Signature::of(&met.evaluation).text),
            needs: names(Signature::of(evaluation).needed.intersection(met.evaluation.features)),
            detail: without_local_folders(&evaluation.detail),
            origin: match (&met.lineage, met.number) {
                (Some(lineage), _) => Origin::of(lineage),
                (None, Some(_)) => Origin::Generated,
                (None, None) => Origin::Probe,
            },
            lineage: met.lineage.clone(),
            place: met.number.map(|number| Place { seed: self.seed, number }),
            features: names(evaluation.features),
            flags: self.plan.flags.clone(),
            reproduce: self.check_command(&spec_from_anywhere(target), shown),
            version: without_local_folders(target.evaluator.version()),
            build: target.evaluator.build().into(),
            evidence: Evidence {
                others: shown.others.clone(),
                replay,
                companion: target.evaluator.companion(&TestCase::new(SHADER, shown.text.as_str()), ""),
                validation: validation(evaluation),
                ..evidence(target, evaluation)
            },
            ..Finding::new(shown.kind(self.targets), evaluation)
        };
        if evaluation.verdict() == Verdict::WrongCode && self.is_unanimous(shown) {
            let note =
                "Every other compiler that ran this case also differs from hlslsmith's reference, which may be wrong.";
            finding.evidence.notes.push(note.into());
        }
        Draft { finding, case: shown.text.clone(), original: met.text.clone() }
    }

    fn check_command(&self, spec: &str, shown: &FailingCase) -> String {
        let mut words = ["hlslsmith", "check", SHADER, "--target", spec].map(String::from).to_vec();
        words.extend(self.plan.flags.iter().map(|flag| format!("--flag={flag}")));
        if let Some(baseline) = self.targets.baseline.as_ref().filter(|_| shown.is_lost_feature()) {
            words.extend(["--baseline".into(), spec_from_anywhere(baseline)]);
        }
        Shell::HERE.line(&words)
    }

    /// Whether other outside compilers ran the case, and all got it wrong too.
    fn is_unanimous(&self, shown: &FailingCase) -> bool {
        let own = self.targets.tested[shown.target].kind();
        let others = self.targets.all().enumerate().filter(|(index, _)| *index != shown.target).zip(&shown.others);
        let independent =
            others.filter(|((_, other), _)| other.evaluator.descriptor().is_independent && other.kind() != own);
        let verdicts: Vec<Verdict> = independent.map(|(_, opinion)| opinion.verdict).collect();
        verdicts.contains(&Verdict::WrongCode) && !verdicts.contains(&Verdict::Pass)
    }
}

/// The target's `--target` argument, with a relative path made absolute.
fn spec_from_anywhere(target: &ProbedTarget) -> String {
    let absolute = |(kind, path): (&str, &str)| {
        let path = std::path::absolute(path).ok().filter(|path| path.exists())?;
        Some(format!("{kind}={}", path.display()))
    };
    target.name().split_once('=').and_then(absolute).unwrap_or_else(|| target.name().into())
}

/// The `spirv-val` command that refuses the module, if there is one.
fn validation(evaluation: &Evaluation) -> Option<Vec<String>> {
    let words = ["spirv-val"].into_iter().chain(evaluation.environment.spirv_val_arguments()).chain([MODULE]);
    (evaluation.module.is_some() && evaluation.verdict() == Verdict::Invalid).then(|| words.map(String::from).collect())
}

fn evidence(target: &ProbedTarget, evaluation: &Evaluation) -> Evidence {
    let public = |lines: &[String]| lines.iter().map(|line| without_local_folders(line)).collect();
    let module = evaluation.module.as_deref().map(Disassembly::of);
    let spoiled = module.as_ref().zip(evaluation.failure());
    let is_in_values =
        matches!(evaluation.verdict(), Verdict::WrongCode | Verdict::WrongLayout) && evaluation.instruction.is_none();
    Evidence {
        command: public(&evaluation.command),
        level: evaluation.level.filter(|_| target.evaluator.levels().len() > 1).map(|level| level.flag().into()),
        component: evaluation.blame.component.clone(),
        pass: evaluation.blame.pass.clone(),
        output: quoted(&evaluation.output),
        spirv_val: evaluation.spirv_val.as_deref().map(quoted),
        frames: evaluation.frames.iter().map(|frame| without_local_folders(&frame.function)).collect(),
        spirv: module.as_ref().zip(evaluation.instruction).map_or_else(Vec::new, |(module, at)| module.at_fault(at)),
        code: spoiled.filter(|_| is_in_values).map_or_else(Vec::new, |(module, failure)| module.code(failure, None)),
        check: spoiled.and_then(|(module, failure)| module.check(failure, evaluation.instruction)),
        rewritten: evaluation.rewritten.clone(),
        confirmation: evaluation.confirmation.sentence().map(without_local_folders),
        notes: public(&evaluation.notes),
        host: format!("{} ({})", std::env::consts::OS, std::env::consts::ARCH),
        hlslsmith: env!("CARGO_PKG_VERSION").into(),
        ..Evidence::default()
    }
}

/// `output` word for word, but for local folders and the middle of a flood.
fn quoted(output: &str) -> String {
    if output.len() <= 3 * QUOTED_BYTES {
        return without_local_folders(output);
    }
    let (head, tail) =
        (output.floor_char_boundary(QUOTED_BYTES), output.ceil_char_boundary(output.len() - QUOTED_BYTES));
    without_local_folders(&format!("{}\n[{} bytes left out]\n{}", &output[..head], tail - head, &output[tail..]))
}
