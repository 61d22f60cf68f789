//! What the front end and the reference make of a test case.

use hlslsmith_hlsl::case::{self, Case, Header, Loaded, Refused};
use hlslsmith_hlsl::diagnostic::{Code, Diagnostic};
use hlslsmith_hlsl::features::{Feature, FeatureSet};
use hlslsmith_hlsl::options::Options;
use hlslsmith_hlsl::program::Program;
use hlslsmith_hlsl::source::Sources;
use hlslsmith_hlsl::types::Space;
use hlslsmith_hlsl::{Rejection, analyze};
use hlslsmith_interpreter::{self as interpreter, StopKind};

use super::drawn;
use crate::diagnose::generalised;
use crate::model::{Evaluation, Excuse, Form, Level, Outcome, Verdict};

/// A shader with one set of inputs, and what the reference makes of them.
pub(crate) struct Trial {
    pub case: Case,
    pub expected: interpreter::Outcome,
}

impl Trial {
    /// Whether a wrong value could show.
    pub fn is_telling(&self) -> bool {
        let coverage = &self.expected.coverage;
        coverage.compared > 0 || coverage.gap.is_none() && !self.case.header.allows_undefined
    }
}

/// The inputs that a shader is run on.
#[derive(Clone, Default)]
pub(super) enum Inputs {
    /// Those of its header.
    #[default]
    Given,
    /// Those of its header, and then of each of these.
    Several(Vec<Header>),
    /// Where its header gives none, zeros and so many random sets.
    Drawn(u32),
}

/// Of a text under some options.
pub(crate) enum Expectation {
    /// With each set of inputs, of which there is at least one.
    Defined(Vec<Trial>),
    /// Well-formed, but the reference gives no values. The evaluation says why, and is that of any valid module.
    Opaque(Box<Case>, Evaluation),
    /// With `expect error at`.
    IllFormed(Box<Refused>),
    /// Refused by our front end, though it may be HLSL. The evaluation is `unsupported` for what the front end knows
    /// that it lacks, and `bad-case` for what it takes for a mistake.
    Foreign(Evaluation),
    /// It is meant to be a case, and is none. No compiler is asked.
    Unfit(Evaluation),
}

impl Expectation {
    pub(super) fn of(sources: Sources, header: Header, options: &Options, inputs: &Inputs) -> Expectation {
        let expects_error = (!header.error_lines.is_empty()).then(|| (sources.clone(), header.clone()));
        match case::load_with(sources, header, options) {
            Loaded::WellFormed(case) => match inputs {
                &Inputs::Drawn(runs @ 1..) if case.header.leaves_inputs_open() && case.program.unrun.is_none() => {
                    on_drawn_inputs(case, runs)
                }
                Inputs::Several(headers) => on_several(case, headers),
                _ => interpret(case),
            },
            Loaded::IllFormed(refused) => Self::IllFormed(refused),
            Loaded::Outside(refused) => outside(&refused),
            Loaded::BadHeader(bad) => expects_error
                .and_then(|(sources, header)| refused_by_back_end(sources, header, options))
                .map_or_else(|| Self::Unfit(located(bad_case, &bad.error, &bad.sources)), Self::IllFormed),
        }
    }

    pub fn case(&self) -> Option<&Case> {
        match self {
            Self::Defined(trials) => Some(&trials[0].case),
            Self::Opaque(case, _) => Some(case),
            _ => None,
        }
    }

    pub fn features(&self) -> FeatureSet {
        match self {
            Self::Defined(trials) => trials[0].case.program.features,
            Self::Opaque(case, _) => case.program.features,
            Self::IllFormed(refused) => refused.rejection.features,
            Self::Foreign(evaluation) | Self::Unfit(evaluation) => evaluation.features,
        }
    }

    pub fn form(&self) -> Form {
        let is_checked_whole = |program: &Program| {
            program.unchecked.is_empty()
                && program.doubts.is_empty()
                && !program.features.contains(Feature::OtherInlineSpirv)
                // Only SPIR-V's own rules say whether a type that HLSL lacks is spelled rightly.
                && program.types.spirv.is_empty()
        };
        match self {
            _ if self.case().is_some_and(|case| is_checked_whole(&case.program)) => Form::WellFormed,
            Self::Foreign(ours) | Self::Unfit(ours) if ours.verdict() == Verdict::BadCase => Form::IllFormed,
            Self::IllFormed(_) => Form::IllFormed,
            _ => Form::Unchecked,
        }
    }

    /// What is wrong with the case itself, if anything is known to be.
    pub fn fault(&self) -> Option<&Evaluation> {
        match self {
            Self::Opaque(_, evaluation) | Self::Unfit(evaluation) => {
                Some(evaluation).filter(|it| it.verdict().faults_the_case())
            }
            _ => None,
        }
    }
}

pub(super) fn bad_case(reason: String) -> Outcome {
    Outcome::BadCase { reason }
}

/// `outcome` takes the reason that `error` gives.
pub(super) fn located(outcome: impl FnOnce(String) -> Outcome, error: &Diagnostic, sources: &Sources) -> Evaluation {
    let outcome = outcome(generalised(&error.message, sources.text()));
    Evaluation { output: error.render(sources, false), ..Evaluation::new(outcome, error.summary(sources)) }
}

fn interpret(case: Box<Case>) -> Expectation {
    let features = case.program.features;
    match interpreter::run(&case) {
        Ok(outcome) => match outcome.contradiction(&case) {
            None => Expectation::Defined(vec![Trial { case: *case, expected: outcome }]),
            Some(mismatch) => {
                let detail = format!("the reference contradicts an `expect` line: {mismatch}");
                Expectation::Unfit(Evaluation {
                    features,
                    ..Evaluation::new(bad_case("contradicts `expect`".into()), detail)
                })
            }
        },
        Err(stop) => stopped(case, &stop),
    }
}

fn stopped(case: Box<Case>, stop: &interpreter::Stop) -> Expectation {
    let outcome = |reason| match stop.kind {
        StopKind::Undefined(_) => Outcome::excused(Excuse::Undefined, stop.kind.name()),
        StopKind::StepLimit | StopKind::MemoryLimit => bad_case(stop.kind.name().into()),
        StopKind::Unsupported => Outcome::Valid { reason },
    };
    let evaluation =
        Evaluation { features: case.program.features, ..located(outcome, &stop.diagnostic, &case.sources) };
    Expectation::Opaque(case, evaluation)
}

fn on_several(case: Box<Case>, headers: &[Header]) -> Expectation {
    let mut all = Vec::new();
    for header in [&case.header].into_iter().chain(headers) {
        let mut case = case.clone();
        match case.set_header(Header { stage: None, flags: Vec::new(), ..header.clone() }) {
            Err(error) => return Expectation::Unfit(located(bad_case, &error, &case.sources)),
            Ok(()) => match interpret(case) {
                Expectation::Defined(trials) => all.extend(trials),
                other => return other,
            },
        }
    }
    Expectation::Defined(all)
}

fn on_drawn_inputs(case: Box<Case>, runs: u32) -> Expectation {
    match drawn::trials(&case, runs) {
        Ok(trials) => match drawn::inevitable_stop(&trials) {
            Some(stop) => stopped(case, &stop),
            None => Expectation::Defined(trials),
        },
        // With nothing to read, it is not our numbers that keep it running.
        Err(_) if case.objects.iter().all(|object| object.writable) => interpret(case),
        Err(stop) => {
            let valid = |_| Outcome::Valid { reason: format!("{} on made-up inputs", stop.kind.name()) };
            let mut evaluation =
                Evaluation { features: case.program.features, ..located(valid, &stop.diagnostic, &case.sources) };
            evaluation.detail = format!("no made-up inputs could be run: {}", evaluation.detail);
            Expectation::Opaque(case, evaluation)
        }
    }
}

/// Our front end cannot always tell a mistake from HLSL that it does not know. A file that gives inputs or results
/// means to be a case, so there a mistake is taken for one; elsewhere the target has a say.
fn outside(refused: &Refused) -> Expectation {
    let errors = &refused.rejection.errors;
    let means_to_be_a_case = !(refused.header.inputs.is_empty() && refused.header.expects.is_empty());
    let mistake = || located(bad_case, &errors[0], &refused.sources);
    match (errors.iter().find(|error| error.code == Code::Unsupported), errors[0].code) {
        (Some(error), _) => {
            Expectation::Foreign(located(|reason| Outcome::excused(Excuse::Undecided, reason), error, &refused.sources))
        }
        (None, Code::Syntax | Code::Type) if !means_to_be_a_case => Expectation::Foreign(mistake()),
        (None, _) => Expectation::Unfit(mistake()),
    }
}

/// Whether logical addressing can express a use of a pointer only shows once the calls are resolved.
fn refused_by_back_end(mut sources: Sources, header: Header, options: &Options) -> Option<Box<Refused>> {
    let program = analyze(&mut sources, options).ok()?;
    let error =
        hlslsmith_compiler::compile(&program, Level::O0).err().filter(|error| error.code == Code::LogicalPointer)?;
    let rejection = Rejection { errors: vec![error], features: program.features };
    Some(Box::new(Refused { sources, header, options: options.clone(), rejection }))
}

/// The kind of mistake that makes a case ill-formed.
pub(crate) fn kind_of_mistake(refused: &Refused) -> String {
    // A compiler has one check, or lacks it, for the spaces that share a name here.
    let memory = |space| match space {
        Space::Function | Space::Private => "a local or static",
        Space::Workgroup => "group memory",
        Space::Uniform | Space::PushConstant => "a constant buffer",
        Space::StorageBuffer => "a read-only buffer",
        Space::Device => "device memory",
        Space::Image | Space::UniformConstant => "a read-only image",
        Space::Input => "a stage input",
        Space::Output => "a stage output",
    };
    match refused.rejection.errors[0].code {
        Code::ReadOnlyStore { space, through_this: true } => format!("store through `this` to {}", memory(space)),
        Code::ReadOnlyStore { space, .. } => format!("store to {}", memory(space)),
        Code::BadAtomic { space, .. } => format!("atomic on {}", memory(space)),
        Code::BuiltinStage => "builtin of another stage".into(),
        Code::BuiltinDirection => "builtin in the wrong direction".into(),
        Code::BuiltinType => "builtin of the wrong type".into(),
        Code::LogicalPointer => "logical pointer that no module can express".into(),
        Code::Syntax => "syntax error".into(),
        _ => "mistake of names or types".into(),
    }
}
