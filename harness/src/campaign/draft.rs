//! From a judgement to the finding that stores it.

use std::collections::BTreeSet;

use hlslsmith_hlsl::case::Header;
use hlslsmith_hlsl::features::FeatureSet;

use super::Context;
use super::lineup::{Failure, label, standing};
use crate::findings::{Draft, Evidence, Finding, Id, Opinion, Origin, Place, Standing, digest};
use crate::judge::{Judge, Subject, environment};
use crate::report::{shell_line, without_local_folders};
use crate::target::{MODULE, level_flag};
use crate::verdict::{Confirmation, Judgement, Verdict};

/// Of what a compiler prints, a report keeps this many bytes from each end.
const QUOTED_BYTES: usize = 6_000;
/// How many instructions a report shows before the one at fault.
const SPIRV_LINES: usize = 12;

impl Context<'_> {
    /// The kind and the signature that `judgement` on this target is filed under.
    fn heading<'a>(&'a self, target: usize, judgement: &'a Judgement) -> (&'a str, &'a str) {
        let kind = self.lineup.targets[target].kind();
        match standing(judgement) {
            Some(Standing::OwnFault) => ("hlslsmith", &judgement.signature),
            _ => (kind, &judgement.signature),
        }
    }

    pub(super) fn id(&self, failure: &Failure) -> Id {
        let (kind, signature) = self.heading(failure.target, &failure.judgement);
        Id::of(kind, failure.judgement.verdict, signature)
    }

    /// The finding for a failure as it was met.
    pub(super) fn draft_as_met(&self, failure: &Failure) -> Draft {
        self.draft(failure, failure)
    }

    /// The finding for the failure that was `met`, with the case and the judgement of `shown`.
    pub(super) fn draft(&self, met: &Failure, shown: &Failure) -> Draft {
        let (judge, judgement) = (&self.lineup.targets[met.target], &shown.judgement);
        let (kind, signature) = self.heading(met.target, judgement);
        let names = |features: FeatureSet| features.iter().map(|feature| feature.name().to_owned()).collect();
        let replay = without_local_folders(&self.check_command(label(judge), judgement));
        let mut finding = Finding {
            target: judge.name().into(),
            class: met.judgement.provisional.then(|| met.judgement.signature.clone()),
            family: judgement.family.clone(),
            needs: names(judgement.needed.intersection(met.judgement.features)),
            detail: without_local_folders(&judgement.detail),
            standing: standing(judgement).unwrap_or_default(),
            origin: if met.number.is_some() { Origin::Generated } else { Origin::Probe },
            place: met.number.map(|number| Place { seed: self.seed, number }),
            features: names(judgement.features),
            case_digest: digest(&[&shown.text]),
            flags: self.plan.flags.clone(),
            reproduce: self.check_command(&spec_from_anywhere(judge), judgement),
            version: without_local_folders(judge.version()),
            build: judge.build().into(),
            evidence: Evidence {
                others: shown.others.clone(),
                replay,
                companion: judge.companion(&Subject::new("case.hlsl", shown.text.as_str())),
                validation: validation(judge, shown),
                ..evidence(judge, judgement)
            },
            ..Finding::new(kind, judgement.verdict, signature)
        };
        if judgement.verdict == Verdict::WrongCode && is_unanimous(judge, &shown.others) {
            let note =
                "Every other compiler that ran this case also differs from hlslsmith's reference, which may be wrong.";
            finding.evidence.notes.push(note.into());
        }
        Draft { finding, case: shown.text.clone(), original: met.text.clone() }
    }

    fn check_command(&self, target: &str, judgement: &Judgement) -> String {
        let mut words = ["hlslsmith", "check", "case.hlsl", "--target", target].map(String::from).to_vec();
        words.extend(self.plan.flags.iter().map(|flag| format!("--flag={flag}")));
        if let Some(baseline) = self.lineup.baseline.as_ref().filter(|_| !judgement.lacking.is_empty()) {
            words.extend(["--baseline".into(), spec_from_anywhere(baseline)]);
        }
        shell_line(&words)
    }
}

/// Whether other outside compilers ran the case, and all got it wrong too.
fn is_unanimous(judge: &Judge, others: &[Opinion]) -> bool {
    let is_independent =
        |other: &&Opinion| !["builtin", "spirv-opt", label(judge)].iter().any(|name| other.target.starts_with(name));
    let verdicts: Vec<Verdict> = others.iter().filter(is_independent).map(|other| other.verdict).collect();
    verdicts.contains(&Verdict::WrongCode) && !verdicts.contains(&Verdict::Pass)
}

/// The target's `--target` argument, with a relative path made absolute.
fn spec_from_anywhere(judge: &Judge) -> String {
    let absolute = |(kind, path): (&str, &str)| {
        let path = std::path::absolute(path).ok().filter(|path| path.exists())?;
        Some(format!("{kind}={}", path.display()))
    };
    judge.name().split_once('=').and_then(absolute).unwrap_or_else(|| judge.name().into())
}

/// The `spirv-val` command that refuses the module, if there is one.
fn validation(judge: &Judge, shown: &Failure) -> Option<Vec<String>> {
    shown.judgement.module.as_ref().filter(|_| shown.judgement.verdict == Verdict::Invalid)?;
    let mut options = judge.support().ok()?.options.clone();
    options.apply_flags(&Header::parse(&shown.text).ok()?.flags).ok()?;
    let words = ["spirv-val"].into_iter().chain(environment(&options).spirv_val_arguments()).chain([MODULE]);
    Some(words.map(String::from).collect())
}

fn evidence(judge: &Judge, judgement: &Judgement) -> Evidence {
    let public = |lines: &[String]| lines.iter().map(|line| without_local_folders(line)).collect();
    let confirmation = match &judgement.confirmation {
        Confirmation::Confirmed(sentence) | Confirmation::Disputed(sentence) => Some(without_local_folders(sentence)),
        Confirmation::None => None,
    };
    Evidence {
        command: public(&judgement.command),
        level: judgement.level.filter(|_| judge.levels().len() > 1).map(|level| level_flag(level).into()),
        component: judgement.blame.component.clone(),
        pass: judgement.blame.pass.clone(),
        output: quoted(&judgement.output),
        spirv_val: judgement.spirv_val.as_deref().map(quoted),
        frames: public(&judgement.frames),
        spirv: judgement
            .module
            .as_ref()
            .zip(judgement.instruction)
            .map_or_else(Vec::new, |(module, at)| at_fault(module, at)),
        rewritten: judgement.rewritten.clone(),
        confirmation,
        notes: public(&judgement.notes),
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

/// The instruction with this index, after the nearest of those that define what it refers to.
fn at_fault(module: &[u8], index: usize) -> Vec<String> {
    let lines = hlslsmith_spirv::disassemble(module).unwrap_or_default();
    let Some(last) = lines.get(index) else { return Vec::new() };
    let definition = |id: &str| {
        lines.iter().position(|line| line.trim_start().split_once(" = ").is_some_and(|(defined, _)| defined == id))
    };
    let (mut wanted, mut next) = (vec![index], 0);
    while next < wanted.len() && wanted.len() <= SPIRV_LINES {
        for found in lines[wanted[next]].split(' ').filter(|word| word.starts_with('%')).filter_map(definition) {
            wanted.extend((!wanted.contains(&found)).then_some(found));
        }
        next += 1;
    }
    let before: BTreeSet<usize> = wanted.into_iter().skip(1).take(SPIRV_LINES).collect();
    before.into_iter().map(|index| &lines[index]).chain([last]).cloned().collect()
}
