//! `finding.json`. Its keys are released: none may be renamed, and a new one needs a default.

use std::path::Path;

use hlslsmith_hlsl::features::{Feature, FeatureSet};
use serde::{Deserialize, Serialize};

use super::{FORMAT, Mark, OtherKeys, Retest, StoreError, files};
use crate::model::{
    Blame, Evaluation, FINDING, Failure, Form, Frame, Invalidity, Lineage, Outcome, Site, Standing, Verdict,
};
use crate::target::Companion;
use crate::triage::{
    self, BrokenRule, Class, Clues, Experiments, Id, Ingredients, Key, Priority, Signature, Symptom, Words,
};

/// What has hit a finding.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Origin {
    /// Only probes.
    #[default]
    Probe,
    /// A mutant, and none of those below.
    Mutated,
    /// A seed as it is.
    Seed,
    /// At least one generated case.
    Generated,
}

impl Origin {
    pub(crate) fn of(lineage: &Lineage) -> Origin {
        if lineage.mutations.is_empty() { Origin::Seed } else { Origin::Mutated }
    }
}

/// Which case of which campaign.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Place {
    pub seed: u64,
    pub number: u64,
}

/// A failure on one build.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Sighting {
    pub signature: String,
    pub site: Option<Site>,
    pub broken_rule: Option<BrokenRule>,
    pub version: String,
    pub build: String,
}

/// One failure, as one build of one target showed it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub(crate) format: u32,
    pub id: Id,
    /// As `--target` named it.
    pub target: String,
    pub kind: String,
    pub verdict: Verdict,
    pub signature: String,
    /// The provisional signature, where the final one comes from the reduced case. If the two are equal, the case
    /// was not reduced far enough to tell its bug from others of the class.
    pub class: Option<String>,
    /// The line of the check that failed, in the build that `version` names.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) site: Option<Site>,
    /// What a list of known bugs from an earlier release calls it, where that is not `signature`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) former_signature: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) broken_rule: Option<BrokenRule>,
    /// How the case failed when a later build, or a later release of ours, tried it again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) latest: Option<Sighting>,
    /// The features that the signature names, but for those that only came in with the reduction.
    pub(crate) needs: Vec<String>,
    pub(crate) detail: String,
    pub(crate) standing: Standing,
    pub(crate) origin: Origin,
    /// The seed and the mutations of a case that has hit it.
    #[serde(flatten)]
    pub(crate) lineage: Option<Lineage>,
    /// Of `case.hlsl`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) form: Option<Form>,
    /// With those of the records in its `variants` folder.
    pub(crate) hits: u64,
    /// RFC 3339, in UTC.
    pub(crate) found: String,
    /// Of `original.hlsl`; `None` for a probe.
    pub(crate) place: Option<Place>,
    pub(crate) reduced: bool,
    /// What `case.hlsl` uses.
    pub(crate) features: Vec<String>,
    /// Of `case.hlsl`, `original.hlsl` and `report.md` as they were written. A file that differs is the user's.
    pub(crate) case_digest: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) original_digest: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) report_digest: Option<String>,
    /// The user's `--flag`s.
    pub flags: Vec<String>,
    /// The command that gives the verdict again, in the finding's folder.
    pub(crate) reproduce: String,
    pub(crate) version: String,
    pub(crate) build: String,
    pub(crate) evidence: Evidence,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) experiments: Option<Experiments>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) mark: Option<Mark>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) retest: Option<Retest>,
    #[serde(flatten)]
    pub(crate) other_keys: OtherKeys,
}

/// What a report shows beside the shader. None of it names a local folder.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Evidence {
    /// The compiler's own command line.
    pub command: Vec<String>,
    /// The `spirv-val` command line that refuses the module.
    pub validation: Option<Vec<String>>,
    /// The `hlslsmith check` command line, for a reader who has the compiler on PATH.
    pub replay: String,
    /// The lowest optimisation level that fails, if several were tried.
    pub level: Option<String>,
    pub component: Option<String>,
    pub pass: Option<String>,
    pub output: String,
    pub spirv_val: Option<String>,
    pub frames: Vec<String>,
    /// The instruction at fault, after those that it refers to.
    pub spirv: Vec<String>,
    /// Where no one instruction is: the code or the decorations that give the wrong values.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub code: Vec<String>,
    /// What tells a right module from this one, where both are valid.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub check: Option<Check>,
    /// The shader in the target's dialect, if that differs.
    pub rewritten: Option<String>,
    /// A file beside the shader that the command needs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub companion: Option<Companion>,
    /// A nearly identical shader that passes.
    pub passing: Option<String>,
    /// The case as an offload-test-suite test.
    pub test: Option<String>,
    /// What an outside tool made of it.
    pub confirmation: Option<String>,
    pub notes: Vec<String>,
    pub others: Vec<Opinion>,
    pub host: String,
    /// The release that found it.
    pub hlslsmith: String,
    #[serde(flatten)]
    pub other_keys: OtherKeys,
}

/// What holds of the text of a right module. Each pattern is an instruction, with `%` for any id.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Check {
    /// At this level it has all of these.
    Has { level: String, patterns: Vec<String> },
    /// This word is in it more than `times` times.
    HasMore { word: String, times: usize },
    /// It has none of these.
    Lacks(Vec<String>),
    /// It does not have all of these in a row. The opcode of the first occurs `earlier` times before them.
    LacksRun { earlier: usize, patterns: Vec<String> },
}

/// What another target made of the same case.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Opinion {
    pub target: String,
    pub version: String,
    pub verdict: Verdict,
    /// It is another back end of the same compiler.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_sibling: bool,
}

impl Finding {
    /// Reads the `finding.json` in `dir`.
    pub fn read(dir: &Path) -> Result<Finding, StoreError> {
        files::read_json(&dir.join(FINDING))
    }

    /// All that identifies what `evaluation` shows on a `kind` of target.
    pub(crate) fn new(kind: &str, evaluation: &Evaluation) -> Finding {
        let (verdict, Signature { text, former, site, .. }) = (evaluation.verdict(), Signature::of(evaluation));
        let broken_rule = match &evaluation.outcome {
            Outcome::Failed(Failure::Invalid(Invalidity::Breach(breach))) => Some(BrokenRule::of(breach, evaluation)),
            _ => None,
        };
        Finding {
            format: FORMAT,
            id: Id::of(kind, verdict, &text),
            kind: kind.into(),
            verdict,
            signature: text,
            site,
            former_signature: former,
            broken_rule,
            standing: evaluation.standing().unwrap_or_default(),
            form: evaluation.level.map(|_| evaluation.form),
            hits: 1,
            found: humantime::format_rfc3339_seconds(std::time::SystemTime::now()).to_string(),
            ..Finding::default()
        }
    }

    pub(crate) fn key(&self) -> Key {
        Key::of(&self.id, self.site.as_ref())
    }

    /// The latest one, which may be the first.
    pub(crate) fn sighting(&self) -> Sighting {
        let Finding { signature, site, broken_rule, version, build, .. } = self;
        self.latest.clone().unwrap_or_else(|| Sighting {
            signature: signature.clone(),
            site: site.clone(),
            broken_rule: broken_rule.clone(),
            version: version.clone(),
            build: build.clone(),
        })
    }

    /// Every way in which a list of known bugs may name it, the most exact first.
    pub(crate) fn spellings(&self) -> Vec<String> {
        let latest = self.latest.as_ref().map(|latest| (&latest.signature, &latest.site));
        let all = latest.into_iter().chain([(&self.signature, &self.site)]);
        let located = all.clone().filter_map(|(signature, site)| Some(triage::located(signature, site.as_ref()?)));
        located.chain(all.map(|(signature, _)| signature.clone())).chain(self.former_signature.clone()).collect()
    }

    /// Whether `evaluation`, of its own case on any build, shows its bug. For one case the class of a failure says as
    /// much as its whole signature, and does not change with the pass that gets the blame.
    pub fn is_shown_by(&self, evaluation: &Evaluation) -> bool {
        let is_of_class = evaluation.failure().is_some_and(|failure| self.class == Some(failure.to_string()));
        let is_still_refused = self.verdict == Verdict::RejectsValid && !evaluation.lacking().is_empty();
        let is_named = Signature::of(evaluation).spellings().contains(&self.signature);
        is_still_refused || self.verdict == evaluation.verdict() && (is_named || is_of_class)
    }

    /// What speaks against its case: a crash or an invalid module on a shader that is not known to be well-formed.
    pub(crate) fn flaw(&self) -> Option<Form> {
        let asks_for_a_module = matches!(self.verdict, Verdict::Crash | Verdict::Hang | Verdict::Invalid);
        self.form.filter(|&form| asks_for_a_module && form != Form::WellFormed)
    }

    /// Takes the origin and the lineage of a further hit, if they say more than its own.
    pub(super) fn trace_to(&mut self, origin: Origin, lineage: Option<&Lineage>) {
        if origin > self.origin {
            (self.origin, self.lineage) = (origin, lineage.or(self.lineage.as_ref()).cloned());
        }
    }

    pub(crate) fn used(&self) -> FeatureSet {
        feature_set(&self.features)
    }

    /// Takes the experiments of a `later` look at the same case, and what that adds to the evidence.
    pub(crate) fn learn_from(&mut self, later: &Finding) {
        let (ours, theirs) = (&mut self.evidence, later.evidence.clone());
        (self.experiments, ours.check) = (later.experiments.clone(), theirs.check);
        // A report is about one build.
        if self.version == later.version {
            (ours.passing, ours.code) = (theirs.passing, theirs.code);
            ours.companion = theirs.companion.or(ours.companion.take());
            ours.component = theirs.component.or(ours.component.take());
            if ours.frames.is_empty() {
                ours.frames = theirs.frames;
            }
        }
    }

    pub(crate) fn stack(&self) -> Vec<Frame> {
        self.evidence.frames.iter().map(Frame::new).collect()
    }

    /// Whether the build that last ran its case gets that right.
    pub(crate) fn is_fixed(&self) -> bool {
        self.retest.as_ref().is_some_and(|retest| retest.is_fixed)
    }

    /// `words` are those of its case.
    pub(crate) fn clues(&self, words: &Words) -> Clues {
        let Evidence { component, pass, level, output, .. } = &self.evidence;
        let Sighting { signature, site, broken_rule, version, .. } = self.sighting();
        let class = self.class.clone().map(|name| Class { name, needed: feature_set(&self.needs), used: self.used() });
        let experiments = self.experiments.as_ref();
        let ingredients = match experiments.and_then(|it| it.plain_case.as_ref()) {
            Some(plain) => {
                Ingredients::new(feature_set(&plain.features), feature_set(&plain.features), Words::of(&plain.text))
            }
            None => Ingredients::new(self.used(), class.as_ref().map_or(self.used(), |it| it.needed), words.clone()),
        };
        let of_crash = (self.verdict == Verdict::Crash && class.is_none())
            .then(|| Symptom::of_crash(&self.kind, output, &self.stack()));
        let is_failed_check = of_crash == Some(Symptom::FailedCheck);
        let early_fault = experiments.and_then(|it| it.early_fault.as_ref());
        let symptom = of_crash.filter(|_| early_fault.is_none()).unwrap_or_else(|| {
            Symptom::of(self.verdict, &signature, self.class.as_deref(), early_fault.or(broken_rule.as_ref()))
        });
        let clues = Clues {
            key: self.key(),
            kind: self.kind.clone(),
            verdict: self.verdict,
            standing: self.standing,
            signature,
            site,
            version,
            is_reduced: self.reduced || experiments.is_some(),
            symptom,
            component: component.clone().or_else(|| early_fault.map(|_| Blame::FRONT_END.into())),
            pass: pass.clone(),
            level: level.clone(),
            class,
            ingredients,
            experiments: self.experiments.clone(),
            priority: Priority::default(),
        };
        Clues { priority: Priority::of(&clues, self.flaw(), broken_rule.as_ref(), is_failed_check), ..clues }
    }

    /// What its folder may be called, in order of preference.
    pub(super) fn folder_names(&self) -> [String; 2] {
        let verdict = if self.standing == Standing::Disagreement { "disputed" } else { self.verdict.name() };
        let name = |id: &Id| {
            format!("{}-{verdict}-{}", plain_name(&self.kind).trim_start_matches('-'), plain_name(&id.to_string()))
        };
        [name(&self.id), name(self.key().as_id())]
    }

    pub(super) fn to_json(&self) -> Vec<u8> {
        let mut json = serde_json::to_vec_pretty(self).expect("every key is a string");
        json.push(b'\n');
        json
    }
}

/// `text`, made fit to name a folder.
pub(super) fn plain_name(text: &str) -> String {
    text.chars().take(40).map(|c| if c.is_ascii_alphanumeric() { c } else { '-' }).collect()
}

fn feature_set(names: &[String]) -> FeatureSet {
    names.iter().filter_map(|name| Feature::named(name)).collect()
}
