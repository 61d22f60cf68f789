//! Our own compiler, in this process.

use std::sync::PoisonError;

use hlslsmith_hlsl::diagnostic::{Code, Diagnostic};
use hlslsmith_hlsl::source::Sources;

use super::{Compilation, Ending, Job, Level, MODULE, SHADER, Target, level_flag};
use crate::dialect::Dialect;
use crate::flags::dxc_flags;

/// The built-in compiler. To plant a bug for a test, wrap it and change the module or the source.
#[derive(Clone, Copy, Debug, Default)]
pub struct Builtin;

impl Target for Builtin {
    fn name(&self) -> &str {
        "builtin"
    }

    fn compile(&self, job: &Job<'_>) -> Compilation {
        let levels = || job.levels.lock().unwrap_or_else(PoisonError::into_inner);
        let checked = job.program.and_then(|program| levels().compile(program, job.level).ok());
        let mut compilation = checked.map_or_else(|| from_text(job), |words| Compilation::module(&words));
        let start = ["hlslsmith", "compile", "-T", job.profile, "-E", &job.options.entry, "-spirv"];
        compilation.command.extend(start.map(String::from));
        compilation.command.extend(dxc_flags(job.options).into_iter().chain(job.preprocessor_flags()));
        compilation.command.extend([level_flag(job.level), SHADER, "-Fo", MODULE].map(String::from));
        compilation
    }

    fn levels(&self) -> Vec<Level> {
        vec![Level::O0, Level::O3]
    }

    fn version(&self) -> String {
        concat!("hlslsmith ", env!("CARGO_PKG_VERSION")).into()
    }

    fn dialect(&self) -> &Dialect {
        &Dialect { is_complete: true, ..Dialect::PLAIN }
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
