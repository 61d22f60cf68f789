//! `finding.json`. Its keys are released: none may be renamed, and a new one needs a default.

use std::fmt;
use std::path::Path;

use hlslsmith_hlsl::features::{Feature, FeatureSet};
use serde::{Deserialize, Serialize};

use super::{FORMAT, StoreError, files};
use crate::target::Companion;
use crate::verdict::Verdict;

/// A hash of the target's kind, the verdict and the signature.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Id(String);

impl Id {
    pub(crate) fn of(kind: &str, verdict: Verdict, signature: &str) -> Id {
        Id(files::digest(&[kind, verdict.name(), signature]))
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// What has hit a finding.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Origin {
    /// Only probes.
    #[default]
    Probe,
    /// At least one generated case.
    Generated,
}

/// Whom a stored case counts against.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Standing {
    /// The target.
    #[default]
    Bug,
    /// Nobody yet: `spirv-val` or a driver contradicts our own tools.
    Disagreement,
    /// hlslsmith, which generated a case that is undefined or ill-formed.
    OwnFault,
}

impl Standing {
    pub(crate) const ALL: [Standing; 3] = [Self::Bug, Self::Disagreement, Self::OwnFault];

    /// Where in a findings folder such cases are kept.
    pub(super) fn subfolder(self) -> Option<&'static str> {
        match self {
            Self::Bug => None,
            Self::Disagreement => Some("disagreements"),
            Self::OwnFault => Some("own-faults"),
        }
    }
}

/// Which case of which campaign.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Place {
    pub seed: u64,
    pub number: u64,
}

/// One bug, as one build of one target showed it.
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
    /// Findings with the same one are variants of the first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) family: Option<String>,
    /// The features that the signature names, but for those that only came in with the reduction.
    pub(crate) needs: Vec<String>,
    pub(crate) detail: String,
    pub(crate) standing: Standing,
    pub(crate) origin: Origin,
    /// With those of its variants.
    pub(crate) hits: u64,
    /// RFC 3339, in UTC.
    pub(crate) found: String,
    /// Of `original.hlsl`; `None` for a probe.
    pub(crate) place: Option<Place>,
    pub(crate) reduced: bool,
    /// What `case.hlsl` uses.
    pub(crate) features: Vec<String>,
    /// Of `case.hlsl` as it was written.
    pub(crate) case_digest: String,
    /// The user's `--flag`s.
    pub flags: Vec<String>,
    /// The command that gives the verdict again, in the finding's folder.
    pub(crate) reproduce: String,
    pub(crate) version: String,
    pub(crate) build: String,
    pub(crate) evidence: Evidence,
    /// Keys of a later release, or the user's own, which are written back as they were.
    #[serde(flatten)]
    pub(crate) other_keys: serde_json::Map<String, serde_json::Value>,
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
}

/// What another target made of the same case.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Opinion {
    pub target: String,
    pub version: String,
    pub verdict: Verdict,
}

/// A finding that is not on disk yet.
#[derive(Clone, Debug)]
pub(crate) struct Draft {
    pub finding: Finding,
    pub case: String,
    pub original: String,
}

impl Finding {
    pub(super) const FILE: &str = "finding.json";

    /// Reads the `finding.json` in `dir`.
    pub fn read(dir: &Path) -> Result<Finding, StoreError> {
        files::read_json(&dir.join(Self::FILE))
    }

    pub(crate) fn new(kind: &str, verdict: Verdict, signature: &str) -> Finding {
        Finding {
            format: FORMAT,
            id: Id::of(kind, verdict, signature),
            kind: kind.into(),
            verdict,
            signature: signature.into(),
            hits: 1,
            found: humantime::format_rfc3339_seconds(std::time::SystemTime::now()).to_string(),
            ..Finding::default()
        }
    }

    /// Whether it stands for every failure of its class that could not be told apart.
    pub(crate) fn is_catch_all(&self) -> bool {
        self.class.as_ref() == Some(&self.signature)
    }

    pub(crate) fn needed(&self) -> FeatureSet {
        feature_set(&self.needs)
    }

    pub(crate) fn used(&self) -> FeatureSet {
        feature_set(&self.features)
    }

    pub(super) fn folder_name(&self) -> String {
        let plain = |text: &str| -> String {
            text.chars().take(40).map(|c| if c.is_ascii_alphanumeric() { c } else { '-' }).collect()
        };
        let verdict = if self.standing == Standing::Disagreement { "disputed" } else { self.verdict.name() };
        format!("{}-{verdict}-{}", plain(&self.kind).trim_start_matches('-'), plain(&self.id.0))
    }

    pub(super) fn to_json(&self) -> Vec<u8> {
        let mut json = serde_json::to_vec_pretty(self).expect("every key is a string");
        json.push(b'\n');
        json
    }
}

fn feature_set(names: &[String]) -> FeatureSet {
    names.iter().filter_map(|name| Feature::named(name)).collect()
}
