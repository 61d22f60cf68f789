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
        let checked = job.program.and_then(|program| lock(job.levels).compile(program, job.level).ok());
        let mut compilation = checked.map_or_else(|| from_text(job), |words| Compilation::module(&words));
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
    let errors = match hlslsmith_hlsl::analyze(&mut sources, &options) {
        Ok(program) => match hlslsmith_compiler::compile(&program, job.level) {
            Ok(words) => return Compilation::module(&words),
            Err(error) => vec![error],
        },
        Err(rejection) => rejection.errors,
    };
    let is_limit = |error: &&Diagnostic| matches!(error.code, Code::Unsupported | Code::Limit);
    let ending = errors.iter().find(is_limit).map_or(Ending::Refused, |error| Ending::Lacks(error.message.clone()));
    Compilation::new(ending, errors.iter().map(|error| error.render(&sources, false)).collect::<String>())
}
