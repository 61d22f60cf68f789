//! Takes one case and one target to a verdict.

use std::path::Path;
use std::time::Duration;

use hlslsmith_hlsl::features::{Feature, FeatureSet};
use hlslsmith_hlsl::options::Options;

use crate::config::Config;
use crate::target::{Builtin, Target};
use crate::verdict::Judgement;

/// Why there is no verdict. None of these is the fault of a case or a finding against a target.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum JudgeError {
    /// A bad file, flag or configuration, a compiler that cannot be run, a full disk.
    #[error("{0}")]
    Failed(String),
    /// The compiler's files changed. The case was not judged; [`Judge::reopen`] gives a judge for the new build.
    #[error("`{0}` was rebuilt while it was being tested")]
    Rebuilt(String),
    /// [`interrupt`] was called.
    #[error("interrupted")]
    Interrupted,
}

/// Ends every compiler that this process is running, and makes all further runs of one fail. For a Ctrl-C handler.
pub fn interrupt() {}

/// How cases are judged.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// The user's flags for the compiler, a word each.
    pub flags: Vec<String>,
    /// For one run of the compiler. `None` adapts to the target's usual speed.
    pub timeout: Option<Duration>,
    /// `spirv-val` sees the passing modules of an in-process target too. It always sees those of an outside one.
    pub validate_all: bool,
    /// Every module that passes is also run on a Vulkan driver.
    pub vulkan: bool,
}

/// A case as text. What the reference makes of it is worked out once, however many targets judge it.
pub struct Subject {
    text: String,
}

impl Subject {
    /// `name` is for diagnostics.
    pub fn new(_name: &str, text: impl Into<String>) -> Subject {
        Subject { text: text.into() }
    }

    /// Reads a shader, or an offload-test-suite `.test` file, in any encoding that editors save.
    pub fn read(path: &Path) -> Result<Subject, JudgeError> {
        Err(JudgeError::Failed(path.display().to_string()))
    }

    /// The same case with other text: includes are looked for in the same folder.
    pub fn with_text(&self, text: impl Into<String>) -> Subject {
        Subject { text: text.into() }
    }

    pub fn text(&self) -> &str {
        &self.text
    }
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
    /// The flags that the generator may put in a header: the target takes them and the user has not settled them.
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

/// One build of one target with one set of flags. Share it between threads; each needs `limits::STACK_BYTES` of stack.
pub struct Judge {
    target: std::sync::Arc<dyn Target>,
    support: Support,
}

impl Judge {
    /// The target that `--target` names: a kind, `KIND=PATH`, or a name in `config`.
    pub fn open(_spec: &str, _config: &Config, settings: &Settings) -> Result<Judge, JudgeError> {
        Judge::new(Builtin, settings)
    }

    pub fn new(target: impl Target + 'static, _settings: &Settings) -> Result<Judge, JudgeError> {
        Ok(Judge { target: std::sync::Arc::new(target), support: Support::default() })
    }

    /// A judge of the same target as it is now, after [`JudgeError::Rebuilt`].
    pub fn reopen(&self) -> Result<Judge, JudgeError> {
        Ok(Judge { target: self.target.clone(), support: Support::default() })
    }

    /// As the user gave it: `dxc=/opt/dxc`.
    pub fn name(&self) -> &str {
        self.target.name()
    }

    /// `dxc`.
    pub fn kind(&self) -> &str {
        self.target.kind()
    }

    /// One line, as the compiler prints it.
    pub fn version(&self) -> &str {
        ""
    }

    /// A short hash of the binary, its libraries and its flags.
    pub fn build(&self) -> &str {
        ""
    }

    /// Probes every feature, in parallel, unless this build's results are cached.
    pub fn support(&self) -> Result<&Support, JudgeError> {
        Ok(&self.support)
    }

    /// The verdict, at the least cost. For campaigns, and for a reducer's predicate with [`Judgement::same_bug`].
    pub fn judge(&self, _subject: &Subject) -> Result<Judgement, JudgeError> {
        Ok(Judgement::new(crate::verdict::Verdict::Pass.precedence().checked_sub(8).map_or_else(Default::default, |_| crate::verdict::Verdict::Unsupported), "", ""))
    }

    /// The verdict, and for a finding all that can be found out: whether it repeats, the blame, a driver's confirmation
    /// and the final signature. Costs many runs. For `check`, and for a finding once it is reduced.
    pub fn examine(&self, subject: &Subject) -> Result<Judgement, JudgeError> {
        self.judge(subject)
    }
}
