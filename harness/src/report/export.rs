//! A finding as a test that its compiler's project could merge.

use std::path::Path;

use hlslsmith_hlsl::case::load;
use hlslsmith_hlsl::source::Sources;

use super::{inert, lit, one_line, title};
use crate::evaluate::{Evaluator, Runner, Settings};
use crate::model::{Artifact, Level, SHADER, Standing, Verdict};
use crate::oracle::offload;
use crate::store::{Entry, Finding, StoreError, record_named};
use crate::target::flags::vet_stored;
use crate::target::{Descriptor, read_output};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TestFormat {
    Lit,
    /// A file of LLVM's offload-test-suite.
    Offload,
}

#[derive(Debug, thiserror::Error)]
pub enum ExportError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("it counts against no compiler, so no test can be made of it")]
    NoBug,
    #[error("only DXC and Clang have tests for lit, and this is a finding in {0}")]
    NoLit(String),
    #[error("it was stored without what a test needs; `hlslsmith triage` with --target adds that")]
    Untriaged,
    #[error("it was found with `{0}`, which a finding cannot ask for")]
    Flag(String),
    #[error("{0}")]
    NoOffload(String),
}

/// The text of the test for the record that `name` stands for.
pub fn export(name: &Path, format: TestFormat) -> Result<String, ExportError> {
    let entry = Entry::read(&record_named(name)?)?;
    let (finding, case) = (&entry.finding, entry.case()?);
    match format {
        _ if finding.standing != Standing::Bug => Err(ExportError::NoBug),
        TestFormat::Lit => lit::test(finding, &title(finding, &entry.clues), &case),
        TestFormat::Offload => {
            vet_stored(&finding.flags, &finding.kind).map_err(|flag| ExportError::Flag(one_line(&flag)))?;
            let advice = if Descriptor::of_kind(&finding.kind).lit.is_some() { "; `--as lit` may do" } else { "" };
            offload_test(finding, &case).map_err(|why| ExportError::NoOffload(one_line(&why) + advice))
        }
    }
}

/// Fails with the reason why that suite cannot show the bug.
pub(crate) fn offload_test(finding: &Finding, case: &str) -> Result<String, String> {
    let maker = Descriptor::of_kind(&finding.kind);
    if maker.artifact == Artifact::Dxil
        || matches!(finding.verdict, Verdict::Invalid | Verdict::WrongInterface) && !fails_to_compile(finding)
    {
        return Err("a run on Vulkan need not show this failure".into());
    }
    let settings = Settings { flags: finding.flags.clone(), ..Settings::default() };
    let evaluator =
        Evaluator::new(Runner { maker: Some(maker), ..Runner::default() }, &settings).map_err(|it| it.to_string())?;
    let case = load(Sources::new(SHADER, &*lit::defused(case)), &evaluator.options()).well_formed();
    let case = case.map_err(|_| "a `.test` file cannot hold a shader that we cannot check")?;
    let outcome = hlslsmith_interpreter::run(&case).map_err(|_| "the shader has no values that we can vouch for")?;
    let level = finding.evidence.level.as_deref().and_then(Level::from_flag);
    offload::write(&case, &outcome, level).map(|test| inert(&test)).map_err(|error| error.to_string())
}

fn fails_to_compile(finding: &Finding) -> bool {
    read_output(&finding.evidence.output, "").reports_invalid_module()
}
