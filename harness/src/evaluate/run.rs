//! Runs one case and shows its values: on the reference, on the executor or on a driver.

use hlslsmith_hlsl::case::{Case, Object};
use hlslsmith_spirv::{Binary, VulkanError};

use super::{Effort, Evaluator, PreparedCase, Settings};
use crate::model::{Error, Evaluation, Excuse, Failure, Level, Outcome, Verdict};
use crate::oracle::{Comparison, Driver, Executor, Expectation, TestCase, Trial};
use crate::target::{Builtin, Compilation, Descriptor, Ending, Job, Target};

/// What runs the case. With neither a module nor `vulkan`, the reference does.
#[derive(Clone, Debug, Default)]
pub struct Runner {
    /// Without one, a driver gets the built-in compiler's.
    pub module: Option<Vec<u8>>,
    /// The compiler that made the module, whose layout rule the buffers follow.
    pub maker: Option<&'static Descriptor>,
    pub vulkan: bool,
    pub flags: Vec<String>,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Ran {
    /// `pass` if there is no module, or if its values are the reference's.
    pub evaluation: Evaluation,
    /// Of each object that the shader can write; empty if the run gave none.
    pub values: Vec<Values>,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Values {
    pub name: String,
    /// As a header spells them; `None` where there is no defined value.
    pub scalars: Vec<Option<String>>,
}

impl Target for Runner {
    fn name(&self) -> &str {
        self.descriptor().name
    }

    fn compile(&self, job: &Job<'_>) -> Compilation {
        self.module.clone().map_or_else(|| Builtin.compile(job), |bytes| Compilation::new(Ending::Module(bytes), ""))
    }

    fn descriptor(&self) -> &'static Descriptor {
        self.maker.unwrap_or(Builtin.descriptor())
    }
}

/// Runs `case`. One that has no values to show gets `unsupported`, `undefined` or `bad-case`.
pub fn run(case: &TestCase, runner: &Runner) -> Result<Ran, Error> {
    let settings = Settings { flags: runner.flags.clone(), validate_all: true, ..Settings::default() };
    let evaluator = Evaluator::new(runner.clone(), &settings)?;
    let only = |mut evaluation: Evaluation| {
        if let Outcome::Valid { reason } = evaluation.outcome {
            evaluation.outcome = Outcome::excused(Excuse::Undecided, reason);
        }
        Ok(Ran { evaluation, values: Vec::new() })
    };
    let prepared = match PreparedCase::new(&evaluator, case) {
        Ok(prepared) => prepared,
        Err(evaluation) => return only(*evaluation),
    };
    let trial @ Trial { case, expected } = match &*prepared.expectation {
        Expectation::Defined(trials) => &trials[0],
        Expectation::Opaque(_, evaluation) | Expectation::Foreign(evaluation) | Expectation::Unfit(evaluation) => {
            return only(evaluation.clone());
        }
        Expectation::IllFormed(refused) => {
            let error = &refused.rejection.errors[0];
            let evaluation =
                Evaluation::new(Outcome::BadCase { reason: "ill-formed".into() }, error.summary(&refused.sources));
            return only(Evaluation { output: error.render(&refused.sources, false), ..evaluation });
        }
    };
    if runner.module.is_none() && !runner.vulkan {
        let scalars = |index: usize| {
            expected.objects[index].iter().map(|one| (one.meaningful != 0).then_some(one.bits)).collect()
        };
        return Ok(Ran { evaluation: Evaluation::default(), values: shown(case, |index| Some(scalars(index))) });
    }
    let compilation = prepared.run(&prepared.job(Level::O3))?;
    let ending = compilation.ending.clone();
    let mut evaluation = prepared.assess(compilation, Level::O3, Effort::Usual)?;
    let (Ending::Module(module), false) = (ending, evaluation.verdict() == Verdict::Invalid) else {
        return only(evaluation);
    };
    let module = Binary::new(&module);
    let Ok(comparison) = Comparison::new(&module, trial, evaluator.dialect()) else { return only(evaluation) };
    let run = if runner.vulkan {
        let run = match comparison.run::<Driver>() {
            Err(lack @ (VulkanError::Unsupported(_) | VulkanError::WaveSize(_))) => {
                return only(Evaluation::new(Outcome::excused(Excuse::Undecided, "the device"), lack.to_string()));
            }
            run => run.map_err(Error::failed)?,
        };
        let wrong =
            if evaluation.verdict() == Verdict::WrongLayout { Failure::WrongLayout } else { Failure::WrongCode(None) };
        evaluation = run
            .difference
            .as_ref()
            .map_or_else(Evaluation::default, |found| Evaluation::failed(wrong, found.mismatch.to_string()));
        prepared.excuse_by_dialect(&mut evaluation);
        run
    } else {
        let Ok(run) = comparison.run::<Executor>() else { return only(evaluation) };
        run
    };
    Ok(Ran { values: shown(case, |index| comparison.scalars(index, &run)), ..only(evaluation)? })
}

fn shown(case: &Case, bits: impl Fn(usize) -> Option<Vec<Option<u64>>>) -> Vec<Values> {
    let show = |(index, object): (usize, &Object)| {
        let scalars = bits(index)?.into_iter().zip(object.stored(&case.program.types));
        let scalars = scalars.map(|(bits, stored)| Some(stored.value(bits?).to_string())).collect();
        Some(Values { name: object.name.clone(), scalars })
    };
    case.objects.iter().enumerate().filter(|(_, object)| object.writable).filter_map(show).collect()
}
