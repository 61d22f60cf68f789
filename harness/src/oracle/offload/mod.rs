//! The `.test` files of LLVM's offload-test-suite: shaders, a pipeline in YAML, and `RUN` lines.
//!
//! [`read_all`] turns one into ordinary cases, so that everything else judges and reduces them as it does any other.
//! [`write`] goes the other way, for reports.

mod bind;
mod data;
mod draw;
mod pipeline;
mod printed;
mod raster;
mod script;
mod shape;
mod write;

use hlslsmith_hlsl::case::{self, Case, Header};
use hlslsmith_hlsl::layout::LayoutRules;
use hlslsmith_hlsl::options::{Options, Stage};
use hlslsmith_hlsl::source::Sources;
use hlslsmith_interpreter::{Outcome, Undefined};
use pipeline::Pipeline;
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

/// One shader of a pipeline.
pub(super) struct Part {
    /// A case. The shader keeps its line numbers, and the header follows.
    pub text: String,
    /// The headers of its other runs.
    pub further: Vec<Header>,
}

/// A checked shader, with no inputs yet.
struct Loaded {
    case: Case,
    /// The rules by which its buffers are written down.
    layout: LayoutRules,

    constants: Vec<pipeline::Constant>,
}

impl Loaded {
    fn new(
        name: &str,
        compiled: &script::Shader,
        listed: &pipeline::Shader,
        groups: Option<[u32; 3]>,
        base: &Options,
    ) -> Result<Loaded, Error> {
        let stage = Stage::RUN.into_iter().find(|stage| stage.name().eq_ignore_ascii_case(&listed.stage));
        let stage = stage.ok_or_else(|| Error::Unsupported(format!("the stage {} is not run", listed.stage)))?;
        // Many tests let threads store one value to one place, or read beside an atomic, and record what every order gives.
        let mut header =
            Header { dispatch: groups, flags: compiled.flags.clone(), allows_races: true, ..Header::default() };
        header.stage = Some(stage).filter(|&stage| stage != Stage::Compute);
        let is_named = header.flags.iter().any(|flag| flag.starts_with("-E"));
        header.flags.extend(
            listed.entry.iter().filter(|&entry| entry != "main" && !is_named).map(|entry| format!("-E{entry}")),
        );
        let case = match case::load_with(Sources::new(name, compiled.text.as_str()), header, base) {
            case::Loaded::WellFormed(case) => *case,
            case::Loaded::IllFormed(refused) | case::Loaded::Outside(refused) => {
                return Err(Error::Unsupported(refused.rejection.errors[0].summary(&refused.sources)));
            }
            case::Loaded::BadHeader(bad) => return Err(Error::Unsupported(bad.error.summary(&bad.sources))),
        };
        case.program.require_run().map_err(|reason| Error::Unsupported(reason.summary(&case.sources)))?;
        Ok(Loaded { case, layout: compiled.layout, constants: listed.specialization_constants.clone() })
    }

    fn with(&self, header: &Header) -> Result<Case, Error> {
        let mut case = self.case.clone();
        case.set_header(header.clone()).map_err(|error| Error::Unsupported(error.message))?;
        Ok(case)
    }

    fn run(&self, header: &Header) -> Result<Outcome, Error> {
        hlslsmith_interpreter::run(&self.with(header)?)
            .map_err(|stop| Error::Unsupported(stop.diagnostic.summary(&self.case.sources)))
    }

    fn part(&self, mut headers: Vec<Header>) -> Part {
        let first = if headers.is_empty() { self.case.header.clone() } else { headers.remove(0) };
        Part { text: format!("{}{first}", self.case.sources.text()), further: headers }
    }
}

/// The last case that the test `name` stands for.
pub fn read(name: &str, text: &str, base: &Options) -> Result<String, Error> {
    Ok(read_all(name, text, base)?.pop().expect("a test runs a shader").text)
}

/// `base` serves to check the shaders. The buffers are unpacked by the layout that the test was written for, whatever the
/// target's is.
pub(super) fn read_all(name: &str, text: &str, base: &Options) -> Result<Vec<Part>, Error> {
    let mut parts = Vec::new();
    for run in script::runs(text)? {
        let pipeline = Pipeline::parse(&run.pipeline)?;
        if pipeline.shaders.len() != run.shaders.len() {
            return Err(Error::Malformed("`%offloader` is not given one shader for each of the pipeline's".into()));
        } else if pipeline.results.is_empty() && run.checks.is_empty() {
            return Err(Error::Unsupported("the test has neither `Results` nor `CHECK` lines".into()));
        }
        let load = |(compiled, listed)| Loaded::new(name, compiled, listed, pipeline.groups(), base);
        let shaders = run.shaders.iter().zip(&pipeline.shaders).map(load).collect::<Result<Vec<_>, _>>()?;
        let stages = Vec::from_iter(shaders.iter().map(|shader| shader.case.program.options.stage));
        match (&shaders[..], &stages[..]) {
            ([shader], [Stage::Compute]) => {
                let mut bound = bind::bind(shader, &pipeline)?;
                // The suite's devices make an access out of bounds harmless, and some tests count on that.
                let stop = hlslsmith_interpreter::run(&shader.with(&bound.header)?).err();
                bound.header.allows_undefined = stop.is_some_and(|stop| stop.kind == Undefined::OutOfBounds.into());
                bound.has_results(&pipeline, None)?;
                if pipeline.results.is_empty() {
                    printed::check(&run.checks, &bound.printed(&pipeline, &shader.run(&bound.header)?)?)?;
                }
                parts.push(shader.part(vec![bound.header]));
            }
            ([vertex, pixel], [Stage::Vertex, Stage::Pixel]) => {
                let ([of_vertices, of_pixels], printed) = draw::draw([vertex, pixel], &pipeline)?;
                if pipeline.results.is_empty() {
                    printed::check(&run.checks, &printed)?;
                }
                parts.extend([vertex.part(of_vertices), pixel.part(of_pixels)]);
            }
            _ => {
                return Err(Error::Unsupported(
                    "the pipeline is neither one compute shader nor a vertex and a pixel shader".into(),
                ));
            }
        }
    }
    Ok(parts)
}
