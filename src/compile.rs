//! `hlslsmith compile`: the built-in compiler behind DXC's command line.

use std::path::{Path, PathBuf};
use std::{fs, io};

use hlslsmith_compiler::OptLevel;
use hlslsmith_harness::system::files::{is_same_file, write_atomically};
use hlslsmith_harness::target::environment;
use hlslsmith_hlsl::diagnostic::Diagnostic;
use hlslsmith_hlsl::flags::{self, Argument, Role};
use hlslsmith_hlsl::options::{Options, Stage};
use hlslsmith_hlsl::source::Sources;

use crate::{Error, Status, terminal};

const FLAGS: &str = "\
Flags, in any of DXC's spellings:
  -T PROFILE                cs_6_6 (the default), vs_6_6, ps_6_6, or another shader model
  -E NAME                   the entry point [default: main]
  -Fo FILE                  write the module
  -Fc FILE                  write its disassembly; with neither flag, that goes to standard output
  -O0 -O1 -O2 -O3 -Od       how hard to optimise [default: -O3]; -fcgl is -O0
  -Vd                       do not validate the module
  -D NAME[=TEXT], -I DIR    for the preprocessor
  -HV 2021|202x             the version of the language
  -enable-16bit-types       make `half` 16 bits wide, and allow the other 16-bit types
  -Zpr -Zpc                 make matrices row-major, or column-major
  -fspv-target-env=ENV      vulkan1.0, vulkan1.1, vulkan1.1spirv1.4, vulkan1.2 or vulkan1.3 (the default)
  -fvk-use-{gl,dx,scalar}-layout, -fspv-use-legacy-buffer-matrix-order
  -fvk-{b,s,t,u}-shift N SPACE, -auto-binding-space N
  -Wdeprecated, -WX, -no-warnings
  -spirv, and flags for debug information and other warnings, are accepted and change nothing.

Exit status: 0 compiled; 1 the shader is refused; 2 the job could not be done.";

/// Compile a shader to SPIR-V with the built-in compiler; takes DXC's flags
#[derive(clap::Args)]
#[command(after_help = FLAGS, override_usage = "hlslsmith compile FILE [FLAG]...")]
pub struct Args {
    /// The shader and the flags, in any order
    #[arg(value_name = "FILE | FLAG", required = true, allow_hyphen_values = true, trailing_var_arg = true)]
    words: Vec<String>,
}

#[derive(Default)]
struct Request {
    options: Options,
    level: OptLevel,
    inputs: Vec<PathBuf>,
    module: Option<PathBuf>,
    listing: Option<PathBuf>,
    skips_validation: bool,
    hides_warnings: bool,
    warnings_are_errors: bool,
}

pub fn run(args: Args) -> Result<Status, Error> {
    if args.words.iter().any(|word| word == "--version") {
        terminal::line(concat!("hlslsmith ", env!("CARGO_PKG_VERSION")))?;
        return Ok(Status::Clean);
    }
    let request = Request::parse(&args.words)?;
    let mut sources = match &request.inputs[..] {
        [input] => Sources::read(input)?,
        [] => return Err("no shader to compile is named".into()),
        [first, second, ..] => {
            return Err(format!("one shader at a time, not `{}` and `{}`", first.display(), second.display()).into());
        }
    };
    let Some(module) = request.compile(&mut sources) else { return Ok(Status::Found) };
    request.write(&module, &sources)?;
    Ok(Status::Clean)
}

impl Request {
    fn parse(words: &[String]) -> Result<Request, Error> {
        let mut request = Request::default();
        for argument in flags::parse(words, &[flags::DXC])? {
            if !request.options.apply(&argument)? {
                request.apply(&argument)?;
            } else if !Stage::RUN.contains(&request.options.stage) {
                return Err(format!("`{}` is no compute, vertex or pixel profile", argument.value()).into());
            }
        }
        Ok(request)
    }

    fn apply(&mut self, argument: &Argument) -> Result<(), Error> {
        match (argument.name.as_str(), argument.role()) {
            (name, _) if let Some(level) = OptLevel::from_flag(name) => self.level = level,
            ("-Fo", _) => self.module = Some(argument.value().into()),
            ("-Fc", _) => self.listing = Some(argument.value().into()),
            ("-fcgl", _) => self.level = OptLevel::O0,
            ("-Vd", _) => self.skips_validation = true,
            ("-no-warnings", _) => self.hides_warnings = true,
            ("-WX", _) => self.warnings_are_errors = true,
            (_, Some(Role::Neutral | Role::WarningsAsErrors)) => {}
            (name, Some(Role::Modelled)) => {
                return Err(format!("`{name}` cannot be `{}` here", argument.value()).into());
            }
            (word, None) if !word.starts_with('-') => self.inputs.push(word.into()),
            _ => {
                let word = &argument.written[0];
                return Err(format!("unknown flag `{word}`; `hlslsmith compile --help` lists the flags").into());
            }
        }
        Ok(())
    }

    /// The module's bytes; or nothing, once the reason has been printed.
    fn compile(&self, sources: &mut Sources) -> Option<Vec<u8>> {
        let analyzed = hlslsmith_hlsl::analyze(sources, &self.options);
        let show = |diagnostic: &Diagnostic| match terminal::colour() {
            true => terminal::styled_note(diagnostic.render(sources, true).trim_end()),
            false => terminal::note(diagnostic.render(sources, false).trim_end()),
        };
        let program = analyzed.inspect_err(|rejection| rejection.errors.iter().for_each(show)).ok()?;
        if !self.hides_warnings && !program.warnings.is_empty() {
            program.warnings.iter().for_each(show);
            if self.warnings_are_errors {
                terminal::error("warnings are treated as errors");
                return None;
            }
        }
        let words = hlslsmith_compiler::compile(&program, self.level).inspect_err(show).ok()?;
        let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        if !self.skips_validation
            && let Err(violation) = hlslsmith_spirv::validate(&bytes, &environment(&self.options))
        {
            // In DXC's words, which its users' tools look for.
            terminal::note(format_args!("fatal error: generated SPIR-V is invalid: {violation}"));
            return None;
        }
        Some(bytes)
    }

    fn write(&self, module: &[u8], sources: &Sources) -> Result<(), Error> {
        let listing = || hlslsmith_spirv::disassemble(module).map(|lines| lines.join("\n") + "\n");
        let mut outputs = Vec::from_iter(self.module.as_deref().map(|path| (path, module.to_vec())));
        match &self.listing {
            Some(path) if Some(path) == self.module.as_ref() => return Err("`-Fo` and `-Fc` name the same file".into()),
            Some(path) => outputs.push((path, listing()?.into_bytes())),
            None if outputs.is_empty() => return terminal::print(listing()?),
            None => {}
        }
        let is_input = |path: &Path| sources.names().any(|name| is_same_file(name.as_ref(), path));
        if let Some((path, _)) = outputs.iter().find(|(path, _)| is_input(path)) {
            return Err(format!("`{}` is an input, and is not overwritten", path.display()).into());
        }
        outputs.iter().try_for_each(|(path, bytes)| {
            replace(path, bytes).map_err(|error| format!("cannot write `{}`: {error}", path.display()).into())
        })
    }
}

/// Gives `path` these contents or leaves it as it was. A device or a pipe is written to, not replaced.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    if fs::metadata(path).is_ok_and(|existing| !existing.is_file()) {
        return fs::write(path, bytes);
    }
    write_atomically(&fs::canonicalize(path).unwrap_or_else(|_| path.into()), bytes)
}
