//! Our own compiler, in this process.

use hlslsmith_hlsl::diagnostic::{Code, Diagnostic};
use hlslsmith_hlsl::source::Sources;

use super::descriptor::UNKNOWN;
use super::dialect::Dialect;
use super::flags::dxc_flags;
use super::{Compilation, Descriptor, Ending, Job, Target};
use crate::model::{Level, MODULE, SHADER};
use crate::system::lock;

pub(super) const DESCRIPTOR: Descriptor = Descriptor {
    name: "builtin",
    dialect: Dialect { is_complete: true, ..Dialect::PLAIN },
    is_independent: false,
    ..UNKNOWN
};

/// The built-in compiler. To plant a bug for a test, wrap it and change the module or the source.
#[derive(Clone, Copy, Debug, Default)]
pub struct Builtin;

impl Target for Builtin {
    fn name(&self) -> &str {
        DESCRIPTOR.name
    }

    fn compile(&self, job: &Job<'_>) -> Compilation {
        let mut compilation = match job.program.map(|program| lock(job.levels).compile(program, job.level)) {
            Some(Ok(words)) => Compilation::module(&words),
            Some(Err(error)) if let Some(sources) = job.sources.filter(|it| it.name() == SHADER) => {
                refusal(&[error], sources)
            }
            _ => from_text(job),
        };
        let start = ["hlslsmith", "compile", "-T", job.profile, "-E", &job.options.entry, "-spirv"];
        compilation.command.extend(start.map(String::from));
        compilation.command.extend(dxc_flags(job.options).into_iter().chain(job.preprocessor_flags()));
        compilation.command.extend([job.level.flag(), SHADER, "-Fo", MODULE].map(String::from));
        compilation
    }

    fn levels(&self) -> Vec<Level> {
        vec![Level::O0, Level::O3]
    }

    fn descriptor(&self) -> &'static Descriptor {
        &DESCRIPTOR
    }
}

fn from_text(job: &Job<'_>) -> Compilation {
    let mut sources = Sources::new(SHADER, job.source);
    let mut options = job.options.clone();
    options.include_dirs.splice(..0, job.folder.map(Into::into));
    match hlslsmith_hlsl::analyze(&mut sources, &options) {
        Ok(program) => match hlslsmith_compiler::compile(&program, job.level) {
            Ok(words) => Compilation::module(&words),
            Err(error) => refusal(&[error], &sources),
        },
        Err(rejection) => refusal(&rejection.errors, &sources),
    }
}

fn refusal(errors: &[Diagnostic], sources: &Sources) -> Compilation {
    let is_limit = |error: &&Diagnostic| matches!(error.code, Code::Unsupported | Code::Limit);
    let ending = errors.iter().find(is_limit).map_or(Ending::Refused, |error| Ending::Lacks(error.message.clone()));
    Compilation::new(ending, errors.iter().map(|error| error.render(sources, false)).collect::<String>())
}
