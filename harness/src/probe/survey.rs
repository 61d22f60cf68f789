//! All that the probes say of a target, for the generator and for `doctor`.

use hlslsmith_generator::OTHER_FLAGS;
use hlslsmith_hlsl::features::{Feature, FeatureSet, Role};
use hlslsmith_hlsl::options::{Options, Vulkan};

use super::results::{Answer, unusable};
use super::{ProbedTarget, table};
use crate::model::{Artifact, Error, Evaluation};
use crate::target::flags::is_for_spirv;

/// The flags that a generated case may choose for itself.
const DRAWN_FLAGS: [&str; 13] = [
    "-fvk-u-shift 10 0",
    "-auto-binding-space 1",
    "-T cs_6_8",
    "-fvk-use-gl-layout",
    "-fvk-use-dx-layout",
    "-fvk-use-scalar-layout",
    "-Zpr",
    "-HV 202x",
    "-enable-16bit-types",
    "-fspv-target-env=vulkan1.0",
    "-fspv-target-env=vulkan1.1",
    "-fspv-target-env=vulkan1.1spirv1.4",
    "-fspv-target-env=vulkan1.2",
];

/// What a target's probes and dialect say of the features.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Support {
    /// What the generator may use. Includes `broken`.
    pub features: FeatureSet,
    /// The features whose probe is a finding. A campaign that wants to get past them uses them rarely.
    pub broken: FeatureSet,
    /// Each other feature, with the refusal or the dialect's reason.
    pub lacking: Vec<(Feature, String)>,
    pub findings: Vec<ProbeFinding>,
    /// What a case with no `flags` line means to this target, with the user's flags.
    pub options: Options,
    /// The flags that the generator may put in a header, since the target takes them.
    pub drawn_flags: Vec<String>,
}

/// A probe that crashed or was miscompiled.
#[derive(Clone, Debug)]
pub struct ProbeFinding {
    /// `None` for the probe that uses no feature.
    pub feature: Option<Feature>,
    pub text: String,
    pub evaluation: Evaluation,
}

impl ProbedTarget {
    pub(super) fn survey(&self) -> Result<Support, Error> {
        let (evaluator, dialect) = (&self.evaluator, self.evaluator.dialect());
        let mut support = Support { options: evaluator.options(), ..Support::default() };
        for feature in Feature::all() {
            let disabled = evaluator.entry.disable.contains(feature).then_some("hlslsmith.toml disables it");
            let is_unrun = dialect.is_complete && Role::Unrun.features().contains(feature);
            let unrun = is_unrun.then_some("it is type-checked, but not compiled");
            match dialect.rules_out(FeatureSet::of(&[feature])).map(|(_, reason)| reason).or(disabled).or(unrun) {
                Some(reason) => support.lacking.push((feature, reason.into())),
                None => support.features.insert(feature),
            }
        }
        if dialect.is_complete {
            support.drawn_flags = self.open_flags();
            return Ok(support);
        }
        let text = table::plain(&[]);
        match self.answer(&text)? {
            Answer::Declined(declined) => return Err(unusable(evaluator, &declined.reason)),
            Answer::Broken(evaluation) => {
                support.findings.push(ProbeFinding { feature: None, text, evaluation: *evaluation })
            }
            Answer::Works => self.probe_all(&mut support)?,
        }
        Ok(support)
    }

    fn probe_all(&self, support: &mut Support) -> Result<(), Error> {
        for (&(feature, ref text), answer) in self.answers_for(support.features)? {
            match answer {
                Answer::Declined(declined) if support.features.contains(feature) => {
                    support.features.remove(feature);
                    support.lacking.push((feature, declined.reason));
                }
                Answer::Broken(evaluation) => {
                    support.broken.insert(feature);
                    support.findings.push(ProbeFinding {
                        feature: Some(feature),
                        text: text.clone(),
                        evaluation: *evaluation,
                    });
                }
                _ => {}
            }
        }
        let usable = support.features.without_unmet();
        for feature in support.features.difference(usable).iter() {
            let unmet: FeatureSet = feature.needs().iter().copied().filter(|&need| !usable.contains(need)).collect();
            support.lacking.push((feature, format!("it needs {unmet}")));
        }
        (support.features, support.broken) = (usable, support.broken.intersection(usable));
        support.lacking.sort();
        let flags = self.open_flags();
        let texts: Vec<String> = flags.iter().map(|flag| table::with_flag(flag)).collect();
        let answers = self.results.answers(&self.evaluator, &texts.iter().map(String::as_str).collect::<Vec<_>>())?;
        let taken = flags.into_iter().zip(answers).filter(|(_, answer)| !matches!(answer, Answer::Declined(_)));
        support.drawn_flags = taken.map(|(flag, _)| flag).collect();
        Ok(())
    }

    /// Those of [`DRAWN_FLAGS`] that would undo no choice of the user's.
    fn open_flags(&self) -> Vec<String> {
        let dialect = self.evaluator.dialect();
        let is_open = |flag: &&str| !(self.evaluator.flags.names_environment && flag.starts_with(Vulkan::FLAG));
        let others = OTHER_FLAGS
            .iter()
            .map(|flag| flag.words)
            .filter(|&flag| dialect.takes_dxc_flags || dialect.is_complete && flag == Options::RECONVERGE);
        let is_users_profile = |flag: &&str| flag.starts_with("-T") && self.evaluator.flags.profile.is_some();
        let open = DRAWN_FLAGS.into_iter().filter(|flag| is_open(flag) && !is_users_profile(flag));
        let has_effect = |flag: &&str| self.evaluator.descriptor().artifact == Artifact::SpirV || !is_for_spirv(flag);
        open.chain(others).filter(has_effect).map(String::from).collect()
    }
}
