//! The `.test` files of LLVM's offload-test-suite: a shader, a pipeline in YAML, and `RUN` lines.
//!
//! [`read`] turns one into the text of an ordinary case, so that everything else judges and reduces it as it does any
//! other. [`write`] goes the other way, for reports.

mod bind;
mod data;
mod pipeline;
mod script;
mod write;

use hlslsmith_hlsl::case::{self, Header, Loaded};
use hlslsmith_hlsl::options::Options;
use hlslsmith_hlsl::source::Sources;
pub(crate) use script::first_shader;
pub use write::write;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The test, or the case, needs something that the other form cannot say.
    #[error("{0}")]
    Unsupported(String),
    /// The file is no test of the suite.
    #[error("{0}")]
    Malformed(String),
}

/// The case that the test `name` stands for. Its shader keeps its line numbers, and its header follows.
///
/// `base` serves to check the shader. The buffers are unpacked by the layout that the test was written for, whatever
/// the target's is.
pub fn read(name: &str, text: &str, base: &Options) -> Result<String, Error> {
    let script = script::Script::parse(text)?;
    let pipeline = pipeline::Pipeline::parse(&script.pipeline)?;
    // Many tests let threads store one value to one place, or read beside an atomic, and record what every order gives.
    let mut header =
        Header { dispatch: pipeline.groups(), flags: script.flags, allows_races: true, ..Header::default() };
    header.flags.extend(pipeline.entry()?.filter(|&entry| entry != "main").map(|entry| format!("-E{entry}")));
    let case = match case::load_with(Sources::new(name, script.shader.as_str()), header.clone(), base) {
        Loaded::WellFormed(case) => case,
        Loaded::IllFormed(refused) | Loaded::Outside(refused) => {
            return Err(Error::Unsupported(refused.rejection.errors[0].summary(&refused.sources)));
        }
        Loaded::BadHeader(bad) => return Err(Error::Unsupported(bad.error.summary(&bad.sources))),
    };
    case.program.require_run().map_err(|reason| Error::Unsupported(reason.summary(&case.sources)))?;
    bind::fill(&mut header, &case, &pipeline, script.layout)?;
    Ok(format!("{}{header}", script.shader))
}
