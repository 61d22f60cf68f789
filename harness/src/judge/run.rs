//! Runs one case and shows its values: on the reference, on the executor or on a driver.

use hlslsmith_hlsl::case::{Case, Object};
use hlslsmith_spirv as spirv;

use super::hearing::Hearing;
use super::subject::Meaning;
use super::{Judge, JudgeError, Settings, Subject};
use crate::dialect::Dialect;
use crate::pack::Source;
use crate::target::{Builtin, Compilation, Ending, Job, Kind, Level, Target};
use crate::verdict::{Judgement, Verdict};
use crate::vulkan;

/// What runs the case. With neither a module nor `vulkan`, the reference does.
#[derive(Clone, Debug, Default)]
pub struct Runner {
    /// Without one, a driver gets the built-in compiler's.
    pub module: Option<Vec<u8>>,
    /// The compiler that made the module, whose layout rule the buffers follow.
    pub maker: Option<Kind>,
    pub vulkan: bool,
    pub flags: Vec<String>,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Ran {
    /// `pass` if there is no module, or if its values are the reference's.
    pub judgement: Judgement,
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
        self.maker.map_or("builtin", Kind::name)
    }

    fn compile(&self, job: &Job<'_>) -> Compilation {
        self.module.clone().map_or_else(|| Builtin.compile(job), |bytes| Compilation::new(Ending::Module(bytes), ""))
    }

    fn dialect(&self) -> &Dialect {
        self.maker.map_or(Builtin.dialect(), Kind::dialect)
    }
}

/// Runs `subject`. A case that has no values to show gets `unsupported`, `undefined` or `bad-case`.
pub fn run(subject: &Subject, runner: &Runner) -> Result<Ran, JudgeError> {
    let settings = Settings { flags: runner.flags.clone(), validate_all: true, ..Settings::default() };
    let judge = Judge::new(runner.clone(), &settings)?;
    let only = |judgement| Ok(Ran { judgement, values: Vec::new() });
    let hearing = match Hearing::open(&judge, subject) {
        Ok(hearing) => hearing,
        Err(judgement) => return only(*judgement),
    };
    let (case, expected) = match &*hearing.meaning {
        Meaning::Defined(case, expected) => (case, expected),
        Meaning::Opaque(_, judgement) | Meaning::Foreign(judgement) | Meaning::Unfit(judgement) => {
            return only(judgement.clone());
        }
        Meaning::IllFormed(refused) => {
            let error = &refused.rejection.errors[0];
            let judgement = Judgement::new(Verdict::BadCase, "ill-formed", error.summary(&refused.sources));
            return only(Judgement { output: error.render(&refused.sources, false), ..judgement });
        }
    };
    if runner.module.is_none() && !runner.vulkan {
        let scalars = |index: usize| {
            expected.objects[index].iter().map(|one| (one.meaningful != 0).then_some(one.bits)).collect()
        };
        return Ok(Ran { judgement: Judgement::default(), values: shown(case, |index| Some(scalars(index))) });
    }
    let compilation = hearing.run(&hearing.job(Level::O3))?;
    let ending = compilation.ending.clone();
    let mut judgement = hearing.assess(compilation, Level::O3, super::hearing::Effort::Usual)?;
    let (Ending::Module(module), false) = (ending, judgement.verdict == Verdict::Invalid) else {
        return only(judgement);
    };
    let Ok(packed) = hearing.pack(&module, case) else { return only(judgement) };
    let outcome = if runner.vulkan {
        let outcome = vulkan::run(&module, &packed.dispatch).map_err(|error| JudgeError::Failed(error.to_string()))?;
        let wrong = if judgement.verdict == Verdict::WrongLayout { Verdict::WrongLayout } else { Verdict::WrongCode };
        let difference = packed.first_difference(expected, &outcome, Source::Driver);
        judgement = difference.map_or_else(Judgement::default, |found| {
            Judgement::new(wrong, "values differ", found.mismatch.to_string())
        });
        Some(outcome)
    } else {
        spirv::execute(&module, &packed.dispatch, &super::oracles::limits(expected)).ok()
    };
    let scalars = |index| {
        Some(
            packed
                .unpack(index, outcome.as_ref()?)?
                .iter()
                .map(|got| (got.undefined == 0).then_some(got.bits))
                .collect(),
        )
    };
    Ok(Ran { values: shown(case, scalars), judgement })
}

fn shown(case: &Case, bits: impl Fn(usize) -> Option<Vec<Option<u64>>>) -> Vec<Values> {
    let show = |(index, object): (usize, &Object)| {
        let scalars = bits(index)?.into_iter().zip(object.stored(&case.program.types));
        let scalars = scalars.map(|(bits, stored)| Some(stored.value(bits?).to_string())).collect();
        Some(Values { name: object.name.clone(), scalars })
    };
    case.objects.iter().enumerate().filter(|(_, object)| object.writable).filter_map(show).collect()
}
