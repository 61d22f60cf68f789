//! Finds out which features a build has, by compiling a small case for each. Only a clean refusal makes a feature
//! unsupported: a probe that crashes or is miscompiled is a finding. Probes run when they are first needed.

mod cache;
mod table;

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock};

use hlslsmith_hlsl::features::{Feature, FeatureSet};
use hlslsmith_hlsl::limits::STACK_BYTES;
use hlslsmith_hlsl::options::Options;

use crate::flags::ENVIRONMENT;
use crate::judge::{Judge, JudgeError, hash};
use crate::signature;
use crate::verdict::{Judgement, Verdict};

/// The flags that a generated case may choose for itself.
const DRAWN_FLAGS: [&str; 10] = [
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

/// Those that would undo no choice of the user's.
fn open_flags(judge: &Judge) -> Vec<String> {
    let is_open = |flag: &&str| !(judge.flags.names_environment && flag.starts_with(ENVIRONMENT));
    DRAWN_FLAGS.into_iter().filter(is_open).map(String::from).collect()
}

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
    pub judgement: Judgement,
}

#[derive(Clone, Debug)]
enum Outcome {
    Works,
    Declined(String),
    Broken(Box<Judgement>),
}

impl Outcome {
    fn of(judgement: Judgement) -> Outcome {
        match judgement.verdict {
            Verdict::RejectsValid => Outcome::Declined(signature::one_line(signature::first_error(&judgement.output))),
            verdict if verdict.is_finding() => Outcome::Broken(Box::new(judgement)),
            verdict if verdict.faults_the_case() || judgement.is_declined => Outcome::Declined(judgement.detail),
            _ => Outcome::Works,
        }
    }

    fn reason(&self) -> Option<&String> {
        if let Outcome::Declined(reason) = self { Some(reason) } else { None }
    }
}

#[derive(Default)]
pub(crate) struct Probes {
    /// By the hash of the text; `None` until the cache has been read. Locked while probes run, so that none runs twice.
    outcomes: Mutex<Option<HashMap<u64, Outcome>>>,
    support: OnceLock<Result<Support, JudgeError>>,
}

impl Probes {
    fn outcomes(&self, judge: &Judge, texts: &[&str]) -> Result<Vec<Outcome>, JudgeError> {
        let mut known = self.outcomes.lock().unwrap_or_else(|poison| poison.into_inner());
        let cached = |(key, reason): (u64, Option<String>)| (key, reason.map_or(Outcome::Works, Outcome::Declined));
        let known = known.get_or_insert_with(|| cache::read(judge).into_iter().map(cached).collect());
        let new: Vec<&str> = texts.iter().copied().filter(|text| !known.contains_key(&hash(text))).collect();
        if !new.is_empty() {
            known.extend(in_parallel(&new, |text| Ok((hash(text), Outcome::of(judge.judge_probe(text)?))))?);
            // A finding needs its evidence, so its probe runs every time.
            let lasting = known.iter().filter(|(_, outcome)| !matches!(outcome, Outcome::Broken(_)));
            cache::write(judge, lasting.map(|(&key, outcome)| (key, outcome.reason().cloned())).collect());
        }
        Ok(texts.iter().map(|text| known[&hash(text)].clone()).collect())
    }

    fn outcome(&self, judge: &Judge, text: &str) -> Result<Outcome, JudgeError> {
        Ok(self.outcomes(judge, &[text])?.remove(0))
    }

    /// Where even the plainest shader fails, no probe can tell anything about a feature.
    pub fn are_telling(&self, judge: &Judge) -> Result<bool, JudgeError> {
        Ok(!judge.target.dialect().is_complete && matches!(self.outcome(judge, &table::plain(&[]))?, Outcome::Works))
    }

    /// Fails if the user has given flags with which the compiler refuses even the plainest compute shader.
    pub fn check_flags(&self, judge: &Judge) -> Result<(), JudgeError> {
        let is_plain = judge.flags.profile.is_none() && judge.flags.options.entry == "main";
        if judge.flags.passed.is_empty() || !is_plain {
            return Ok(());
        }
        self.outcome(judge, &table::plain(&[]))?.reason().map_or(Ok(()), |reason| Err(unusable(judge, reason)))
    }

    /// Why the target refuses a header's `flags` whatever the shader is.
    pub fn refuses_flags(&self, judge: &Judge, flags: &[String]) -> Result<Option<String>, JudgeError> {
        if flags.is_empty() || !self.are_telling(judge)? {
            return Ok(None);
        }
        Ok(self.outcome(judge, &table::plain(flags))?.reason().cloned())
    }

    pub fn gives_locations(&self, judge: &Judge) -> Result<bool, JudgeError> {
        let outcome = self.outcome(judge, &table::mistake())?;
        Ok(!matches!(outcome, Outcome::Broken(judgement) if judgement.verdict == Verdict::BadDiagnostic))
    }

    /// Those of `features` whose probes the target declines.
    pub fn lacking(&self, judge: &Judge, features: FeatureSet) -> Result<FeatureSet, JudgeError> {
        if !self.are_telling(judge)? {
            return Ok(FeatureSet::default());
        }
        let outcomes = self.of_features(judge, features)?;
        Ok(outcomes.iter().filter(|(_, outcome)| outcome.reason().is_some()).map(|(probe, _)| probe.0).collect())
    }

    fn of_features(
        &self,
        judge: &Judge,
        features: FeatureSet,
    ) -> Result<Vec<(&'static table::Probe, Outcome)>, JudgeError> {
        let probes: Vec<_> = table::all().iter().filter(|(feature, _)| features.contains(*feature)).collect();
        let texts: Vec<&str> = probes.iter().map(|(_, text)| text.as_str()).collect();
        Ok(probes.iter().copied().zip(self.outcomes(judge, &texts)?).collect())
    }

    pub fn text(&self, feature: Feature) -> Option<String> {
        let known = self.outcomes.lock().unwrap_or_else(|poison| poison.into_inner());
        let is_declined = |text: &str| known.as_ref().and_then(|known| known.get(&hash(text))?.reason()).is_some();
        let probes = table::all().iter().filter(|(probed, _)| *probed == feature);
        probes.min_by_key(|(_, text)| !is_declined(text)).map(|(_, text)| text.clone())
    }

    pub fn support(&self, judge: &Judge) -> Result<&Support, JudgeError> {
        self.support.get_or_init(|| self.survey(judge)).as_ref().map_err(Clone::clone)
    }

    fn survey(&self, judge: &Judge) -> Result<Support, JudgeError> {
        let dialect = judge.target.dialect();
        let mut support = Support { options: judge.flags.options.clone(), ..Support::default() };
        (dialect.adapt)(&mut support.options).map_err(|flag| unusable(judge, flag))?;
        for feature in Feature::all() {
            let disabled = judge.entry.disable.contains(feature).then_some("hlslsmith.toml disables it");
            let reason = dialect.rules_out([feature].into_iter().collect()).map(|(_, reason)| reason).or(disabled);
            match reason {
                Some(reason) => support.lacking.push((feature, reason.into())),
                None => support.features.insert(feature),
            }
        }
        if dialect.is_complete {
            support.drawn_flags = open_flags(judge);
            return Ok(support);
        }
        let text = table::plain(&[]);
        match self.outcome(judge, &text)? {
            Outcome::Declined(reason) => return Err(unusable(judge, &reason)),
            Outcome::Broken(judgement) => {
                support.findings.push(ProbeFinding { feature: None, text, judgement: *judgement })
            }
            Outcome::Works => self.probe_all(judge, &mut support)?,
        }
        Ok(support)
    }

    fn probe_all(&self, judge: &Judge, support: &mut Support) -> Result<(), JudgeError> {
        for (&(feature, ref text), outcome) in self.of_features(judge, support.features)? {
            match outcome {
                Outcome::Declined(reason) if support.features.contains(feature) => {
                    support.features.remove(feature);
                    support.lacking.push((feature, reason));
                }
                Outcome::Broken(judgement) => {
                    support.broken.insert(feature);
                    support.findings.push(ProbeFinding {
                        feature: Some(feature),
                        text: text.clone(),
                        judgement: *judgement,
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
        let flags = open_flags(judge);
        let texts: Vec<String> = flags.iter().map(|flag| table::plain(std::slice::from_ref(flag))).collect();
        let outcomes = self.outcomes(judge, &texts.iter().map(String::as_str).collect::<Vec<_>>())?;
        let taken = flags.into_iter().zip(outcomes).filter(|(_, outcome)| outcome.reason().is_none());
        support.drawn_flags = taken.map(|(flag, _)| flag).collect();
        Ok(())
    }
}

fn unusable(judge: &Judge, reason: &str) -> JudgeError {
    JudgeError::Failed(format!("`{}` refuses even the plainest shader; check its flags: {reason}", judge.name()))
}

/// On threads of its own: a pool's thread that waited here could pick up a case that needs these very probes.
fn in_parallel<T: Send>(
    texts: &[&str],
    work: impl Fn(&str) -> Result<T, JudgeError> + Sync,
) -> Result<Vec<T>, JudgeError> {
    let next = AtomicUsize::new(0);
    let drain =
        || std::iter::from_fn(|| texts.get(next.fetch_add(1, Ordering::Relaxed))).map(|text| work(text)).collect();
    std::thread::scope(|scope| {
        let spawn = |_| std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, drain).ok();
        let helpers: Vec<_> = (1..rayon::current_num_threads().min(texts.len())).filter_map(spawn).collect();
        let own: Result<Vec<T>, JudgeError> = drain();
        let theirs =
            helpers.into_iter().map(|helper| helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        Ok(std::iter::once(own).chain(theirs).collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect())
    })
}
